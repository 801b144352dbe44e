"""The child process that installs or runs the built-in model. It is stopped by being killed.

In:  `{id, arguments}`, where `arguments.job` is `check`, `install` or `complete`.
Out: `{id, type}` with any number of `progress`, then `finished` or `failed`.
"""

import os
import queue
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from pydantic import TypeAdapter

from hitl_desktop.core.pipes import Event, connect
from hitl_desktop.engine.models.local import fetch
from hitl_desktop.engine.models.local.catalog import Download
from hitl_desktop.engine.models.local.store import MODEL_FILE, sha256_of
from hitl_desktop.engine.models.protocol import ModelError, NotServed

if TYPE_CHECKING:
    from hitl_desktop.engine.models.local.engine import Engine

_REPORT_EVERY_S = 0.1


def main() -> NoReturn:
    # Threads that spin while they wait all but stop on a busy machine.
    os.environ["OMP_WAIT_POLICY"] = "PASSIVE"
    inbox = queue.SimpleQueue[Event]()
    send, jobs = connect(inbox.put), _Jobs()

    def answer(request_id: int, event: Event) -> None:
        send({"id": request_id, **event})

    while True:
        request = inbox.get()
        if "arguments" in request:
            jobs.run(request["arguments"], partial(answer, request["id"]))


def _check_processor() -> None:
    from hitl_desktop.engine.models.local import engine  # Only once OpenMP is set up.

    engine.check_processor()


class _Jobs:
    def __init__(self) -> None:
        self._engine: Engine | None = None
        self._reported = ("", 0.0)

    def run(self, job: Event, answer: Callable[[Event], None]) -> None:
        try:
            if job["job"] == "check":
                _check_processor()
                answer({"type": "finished"})
            elif job["job"] == "install":
                answer({"type": "finished", **self._install(job, answer)})
            else:
                answer({"type": "finished", **self._complete(job)})
        except ModelError as error:
            answer({"type": "failed", "cause": str(error), "served": type(error) is not NotServed})
        except Exception as error:
            cause = f"The built-in model failed ({type(error).__name__}: {str(error)[:300]})."
            answer({"type": "failed", "cause": cause, "served": True})

    def _complete(self, job: Event, *, is_new: bool = False) -> Event:
        from hitl_desktop.engine.models.local.engine import Engine  # Only once OpenMP is set up.

        if self._engine is None:
            self._engine = Engine(Path(job["model"]), job["sha256"], job["fixed"], is_new=is_new)
        return self._engine.complete(job["chat"], job["grammar"], job["max_tokens"])

    def _install(self, job: Event, answer: Callable[[Event], None]) -> Event:
        """Fetches the file and tries it, which also saves its prompt cache."""

        def report(stage: str, done: int, total: int) -> None:
            if stage != self._reported[0] or time.monotonic() > self._reported[1]:
                self._reported = (stage, time.monotonic() + _REPORT_EVERY_S)
                answer({"type": "progress", "stage": stage, "done": done, "total": total})

        _check_processor()
        incoming = Path(job["incoming"])
        if job["file"]:
            fetch.copy_file(Path(job["file"]), incoming, report)
        else:
            get = fetch.convert_weights if job["converts"] else fetch.download_gguf
            get(TypeAdapter(Download).validate_python(job["download"]), incoming, report)
        report("preparing", 0, 0)
        model = {"model": incoming / MODEL_FILE, "sha256": sha256_of(incoming / MODEL_FILE)}
        return {"sha256": model["sha256"], **self._complete(job | model, is_new=True)}
