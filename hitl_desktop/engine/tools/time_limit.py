"""Runs other people's functions off our threads, and stops waiting for them in time."""

import asyncio
import inspect
import threading
from collections.abc import Callable
from concurrent import futures
from contextvars import copy_context

from hitl_desktop.core.errors import HitlError


async def await_within(limit_s: float, work: Callable[[], object]) -> object:
    """A plain function runs on a thread. An async one only makes its coroutine there.

    A generator of either kind runs to its end, and gives the list of what it yielded.
    """
    try:
        async with asyncio.timeout(limit_s) as limit:
            value = await asyncio.wrap_future(_on_thread(work))
            while inspect.isawaitable(value):
                value = await value
            if inspect.isgenerator(value):
                return await asyncio.wrap_future(_on_thread(lambda: list(value)))
            return [each async for each in value] if inspect.isasyncgen(value) else value
    except TimeoutError:
        if limit.expired():
            raise HitlError(f"The tool did not finish within {limit_s:g} seconds.") from None
        raise
    except (SystemExit, BaseExceptionGroup) as error:  # These would end the event loop or the run.
        raise RuntimeError(repr(error)) from error


def _on_thread(work: Callable[[], object]) -> futures.Future[object]:
    """Not in a pool: Python waits for a pool's threads at exit, and this one may never end."""
    future: futures.Future[object] = futures.Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            # Raised as they are, these two would end the event loop or never reach it.
            fits = isinstance(error, Exception) and not isinstance(error, StopIteration)
            future.set_exception(error if fits else RuntimeError(repr(error)))

    threading.Thread(target=copy_context().run, args=[run], name="tool", daemon=True).start()
    return future
