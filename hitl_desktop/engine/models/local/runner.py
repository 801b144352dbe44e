"""The parent's handle on the built-in model: one worker, loaded on demand and freed when idle."""

import asyncio
import signal
from collections.abc import Callable
from dataclasses import asdict
from weakref import WeakKeyDictionary

from hitl_desktop.core.pipes import Event
from hitl_desktop.core.process import WorkerProcess
from hitl_desktop.engine.models.local.catalog import UNFIT_PROCESSOR
from hitl_desktop.engine.models.local.query import Completion, Query
from hitl_desktop.engine.models.local.store import Store
from hitl_desktop.engine.models.protocol import ModelError, NotServed

WORKER_FLAG = "--local-model-worker"
IDLE_S = 300
_REPLY_S = 900
_ILLEGAL_INSTRUCTION = (-signal.SIGILL, 0xC000001D)  # The second is Windows' exit status.


class Runner:
    """Shared by all workspaces of an event loop: two workers would fight for the same cores."""

    def __init__(self) -> None:
        self.process: WorkerProcess | None = None
        self.users = 0
        self._loaded: object = None
        self._one_at_a_time = asyncio.Lock()
        self._idle_timer: asyncio.TimerHandle | None = None

    @classmethod
    def acquire(cls) -> "Runner":
        runner = _runners.setdefault(asyncio.get_running_loop(), cls())
        runner.users += 1
        return runner

    async def release(self) -> None:
        self.users -= 1
        if not self.users:
            _runners.pop(asyncio.get_running_loop(), None)
            await self.unload()

    async def complete(self, query: Query) -> Completion:
        """Cancelling kills the worker, since llama.cpp would first finish its batch."""
        async with self._one_at_a_time:
            if self._idle_timer:
                self._idle_timer.cancel()
            store = Store.default()
            try:
                model = await asyncio.to_thread(store.verified)
                if not (self.process and self.process.alive and self._loaded == model.sha256):
                    self._kill()
                    self.process = WorkerProcess(WORKER_FLAG, ModelError)
                    self._loaded = model.sha256
                job = {"job": "complete", "model": str(store.model), "sha256": model.sha256}
                async with asyncio.timeout(_REPLY_S):
                    done = await run_job(self.process, job | asdict(query))
            except TimeoutError:
                self._kill()
                raise ModelError(f"The built-in model gave no reply in {_REPLY_S} s.") from None
            except asyncio.CancelledError:
                self._kill()
                raise
            finally:
                self._idle_timer = asyncio.get_running_loop().call_later(IDLE_S, self._kill)
        if done["is_cut"] and query.grammar:
            raise ModelError("The model's reply was cut off by its limit, so none of it was used.")
        return Completion(done["text"], done["input_tokens"], done["output_tokens"])

    async def unload(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        self._kill()
        if self.process:
            await self.process.ended.wait()

    def _kill(self) -> None:
        if self.process:
            self.process.kill()


_runners: WeakKeyDictionary[asyncio.AbstractEventLoop, Runner] = WeakKeyDictionary()


async def run_job(
    process: WorkerProcess, job: Event, on_progress: Callable[[Event], None] = lambda _: None
) -> Event:
    with process.request(job) as events:
        while (event := await events.get())["type"] == "progress":
            on_progress(event)
    if event["type"] == "died":
        if event["status"] in _ILLEGAL_INSTRUCTION:
            raise ModelError(UNFIT_PROCESSOR)
        raise ModelError(f"The model process stopped (exit status {event['status']}). Try again.")
    if event["type"] == "failed":
        raise (ModelError if event["served"] else NotServed)(event["cause"])
    return event
