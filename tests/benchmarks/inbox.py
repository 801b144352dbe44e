"""How the Inbox opens, searches and stalls with 10,000 decided and 1,000 waiting requests.

python -m tests.benchmarks.inbox
"""

import asyncio
import os
import tempfile
from pathlib import Path

from pydantic import BaseModel

from hitl_desktop import tool
from hitl_desktop.bank.application import Bank
from hitl_desktop.engine.approvals import requests
from hitl_desktop.engine.loop import runs
from hitl_desktop.engine.loop.decisions import Decline, decide
from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.engine.workspace.workspace import Workspace
from hitl_desktop.ui.app import run_qt
from tests.benchmarks.accounts_screen import timed_ms
from tests.benchmarks.stalls import launched, watching

DECIDED, WAITING = 10_000, 1_000


class Command(BaseModel):
    command: str
    cwd: str


@tool(risk="approval")
def shell(given: Command, call):
    """Run a command."""


async def fill(options):
    def add(t):
        for number in range(DECIDED + WAITING):
            given = {"command": f"make target{number}.o", "cwd": "/home/me/project"}
            step = runs.start_at_once(t, f"agent:Agent {number % 8}", "Run it", "shell", given)
            if number < DECIDED:
                (request,) = requests.of_run(t.session, step.run.id)
                decide(t, request.id, Decline(), options.person)

    async with Workspace.open(options) as workspace:
        await workspace.write(add)


async def measure(folder):
    from hitl_desktop.testing.widgets import control
    from tests.support.ui import open_dialogs

    options = Options(application=Bank(), data_dir=folder, via="window", tools=[shell])
    await fill(options)
    async with launched(options) as window:
        await timed_ms(open_dialogs)
        open_dialogs()[0].reject()
        await asyncio.sleep(2)
        with watching(window, "it opens"):
            page = window.show_screen("inbox")
            rows, bar = page.decided.rows, page.decided.verticalScrollBar()
            print(f"First rows:      {await timed_ms(rows.rowCount):6.0f} ms")
            await asyncio.sleep(1)
        with watching(window, "it jumps and searches"):
            bar.setValue(bar.maximum())
            print(f"Jump to the end: {await timed_ms(lambda: rows.row_at(DECIDED - 1)):6.0f} ms")
            control(page, "Search requests").setText("make target7777.o")
            print(f"Search:          {await timed_ms(lambda: rows.rowCount() == 1):6.0f} ms")
            await asyncio.sleep(1)
    return 0


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as temporary:
        run_qt(lambda: measure(Path(temporary)), Path(temporary))
