"""The longest stall of the window from a long call's arrival until its dialog is drawn whole."""

import asyncio
import os
import tempfile
import time
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from hitl_desktop import Call, tool
from hitl_desktop.testing import ScriptedModel, tool_call
from hitl_desktop.ui.app import run_qt
from tests.benchmarks.stalls import launched, watching
from tests.support.harness import bank_options

CHARS = 200_000
CODE = "".join(f"total_{n} = price({n}) * count + tax\n" for n in range(9000))[:CHARS]
CALLS = {
    "lines of code": {"content": CODE},
    "one word": {"content": "W" * CHARS},
    "short lines": {"content": "a\n" * (CHARS // 2)},
    "Russian prose": {"content": ("Съешь же ещё этих мягких булок. " * CHARS)[:CHARS]},
    "hidden characters": {"content": "a\u200b" * (CHARS // 2)},
    "a diff": {"old": CODE, "new": CODE.replace("00) *", "00) /")},
    "100 values": {f"key_{n}": CODE[: CHARS // 100] for n in range(100)},
    "a list of objects": {"rows": [{"id": n, "ok": True} for n in range(CHARS // 24)]},
}


class Anything(BaseModel):
    values: dict[str, Any]


@tool(risk="approval")
def store(arguments: Anything, call: Call) -> None:
    """Store anything."""


async def in_the_window(data_dir):
    model = ScriptedModel(*(tool_call("store", values=each) for each in CALLS.values()))
    options = bank_options(data_dir=data_dir, model=model, tools=[store], via="window")
    async with launched(options) as window:
        presenter = window.view.requests
        for what in CALLS:
            with watching(window, f"{CHARS:,} characters open as {what}"):
                began = time.perf_counter()
                run = await window.context.assistant.ask("Store it")
                assert run.pending
                assert not run.receipts
                while not (presenter.dialog and presenter.dialog.isVisible()):
                    await asyncio.sleep(0.005)
                shown = time.perf_counter()
                while not presenter.dialog.is_all_seen:
                    bar = presenter.dialog.scroller.verticalScrollBar()
                    bar.setValue(bar.maximum() * presenter.dialog.steps.is_finished)
                    await asyncio.sleep(0.02)
            whole = time.perf_counter()
            print(f"  shown after {shown - began:.2f} s, whole after {whole - began:.2f} s")
            presenter.dialog.reject()
            await window.context.assistant.cancel(run.conversation)
            await asyncio.sleep(0.5)
    return 0


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as folder:
        run_qt(lambda: in_the_window(Path(folder)), Path(folder))


if __name__ == "__main__":
    main()
