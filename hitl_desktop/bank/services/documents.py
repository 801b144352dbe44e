"""Reads untrusted files in a child process, which is killed at a limit or on cancel."""

import asyncio
import base64
import math
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

import psutil

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.pipes import Event
from hitl_desktop.core.process import WorkerProcess

MAX_MEMORY_BYTES = 1536 * 2**20

_POLL_SECONDS = 0.05
_MAX_WAIT_SECONDS = 600  # For a reader that hangs without using the processor.

OnProgress = Callable[[str], object]


class Reader:
    """One process for a pile of files, since starting it takes longer than most files do."""

    def __init__(self) -> None:
        self._process: WorkerProcess | None = None
        self._meter = _Meter()

    def close(self) -> None:
        if self._process:
            self._meter.kill()
            self._process.kill()
        self._process, self._meter = None, _Meter()

    async def read(
        self, job: str, data: bytes, on_progress: OnProgress = lambda _: None
    ) -> tuple[Any, list[bytes]]:
        """The job's result, and the parts that it sent before."""
        self._process = self._process or WorkerProcess("--document-worker")
        parts, is_idle = [], False
        self._meter.pause()
        try:
            with self._process.request({"job": job}, data) as events:
                async with asyncio.timeout(_MAX_WAIT_SECONDS):
                    while True:
                        event = await _next_event(events, self._meter)
                        is_idle = event["type"] in ("done", "refused")
                        match event:
                            case {"type": "step"}:
                                self._meter.begin_step(event["pid"], event["cpu_seconds"])
                                on_progress(event["text"])
                            case {"type": "part"}:
                                parts.append(base64.b64decode(event["data"]))
                            case {"type": "done"}:
                                return event["result"], parts
                            case {"type": "refused"}:
                                raise Refusal(event["code"], event["cause"])
                            case _:
                                message = f"It stopped the reader (exit status {event['status']})."
                                raise Refusal("damaged_file", message)
        except TimeoutError:
            raise Refusal("file_too_large", "The reader did not finish.") from None
        finally:
            if not is_idle:
                self.close()


async def read_in_subprocess(job: str, data: bytes) -> tuple[Any, list[bytes]]:
    with closing(Reader()) as reader:
        return await reader.read(job, data)


async def _next_event(events: asyncio.Queue[Event], meter: "_Meter") -> Event:
    while True:
        with suppress(TimeoutError):
            async with asyncio.timeout(_POLL_SECONDS):
                return await events.get()
        meter.check()


class _Meter:
    """Counts the processor's time and not the clock's, so a busy computer refuses nothing."""

    def __init__(self) -> None:
        self._reader: psutil.Process | None = None
        self._allowed = self._used_before = 0.0

    def pause(self) -> None:
        """Until its first step a job loads its libraries, which is not the file's doing."""
        self._allowed = math.inf

    def begin_step(self, pid: int, cpu_seconds: float) -> None:
        with suppress(psutil.NoSuchProcess):
            # The reader names itself, since on Windows the child may be only its launcher.
            self._reader = self._reader or psutil.Process(pid)
            self._allowed, self._used_before = cpu_seconds, sum(self._reader.cpu_times()[:2])

    def check(self) -> None:
        if self._reader is None:
            return
        with suppress(psutil.NoSuchProcess):
            if self._reader.memory_info().rss > MAX_MEMORY_BYTES:
                message = f"Reading it needs more than {MAX_MEMORY_BYTES // 2**20:,} MiB of memory."
                raise Refusal("file_too_large", message)
            if sum(self._reader.cpu_times()[:2]) - self._used_before > self._allowed:
                message = f"One step of reading it takes more than {self._allowed:g} seconds."
                raise Refusal("file_too_large", message)

    def kill(self) -> None:
        if self._reader:
            with suppress(psutil.NoSuchProcess):
                self._reader.kill()
