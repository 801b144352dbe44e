"""Installs and removes the built-in model. One in use is replaced only once the new one answers."""

import asyncio
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from hitl_desktop.core.pipes import Event
from hitl_desktop.core.process import WorkerProcess
from hitl_desktop.engine.models.local import catalog
from hitl_desktop.engine.models.local.query import Query
from hitl_desktop.engine.models.local.runner import WORKER_FLAG, Runner, run_job
from hitl_desktop.engine.models.local.store import CACHE_FILES, MODEL_FILE, Store
from hitl_desktop.engine.models.protocol import ModelError
from hitl_desktop.engine.workspace.model_pool import ModelPool

Origin = Literal["gguf", "weights"] | Path


@dataclass(frozen=True, slots=True)
class Progress:
    stage: Literal["downloading", "reconnecting", "checking", "converting", "copying", "preparing"]
    done: int = 0
    total: int = 0
    """Bytes while downloading. Zero where there is nothing to count."""


@dataclass(frozen=True, slots=True)
class Status:
    installed: bool
    name: str
    bytes: int


def status() -> Status:
    model = Store.default().installed()
    return Status(True, model.name, model.size_bytes) if model else Status(False, catalog.NAME, 0)


async def is_sound() -> bool:
    try:
        await asyncio.to_thread(Store.default().verified)
    except ModelError:
        return False
    return True


def unfinished_download() -> Origin | None:
    begun = Store.default().downloads()
    if catalog.GGUF.files[0].name in begun:
        return "gguf"
    return "weights" if begun else None


async def install(origin: Origin, on_progress: Callable[[Progress], None]) -> None:
    """Cancelling keeps what was downloaded. Raises `NotServed` if the hub lacks the file."""
    trial, expected = await asyncio.to_thread(_trial)
    store, file = Store.default(), origin if isinstance(origin, Path) else None
    job = {
        "job": "install",
        "incoming": str(store.incoming),
        "file": file and str(file.absolute()),
        "converts": origin == "weights",
        "download": asdict(catalog.WEIGHTS if origin == "weights" else catalog.GGUF),
    }

    def report(event: Event) -> None:
        on_progress(Progress(event["stage"], event["done"], event["total"]))

    with store.changing():
        store.incoming.mkdir(exist_ok=True)
        runner = Runner.acquire()
        try:
            done = await _in_new_worker(job | asdict(trial), report)
            _require_answer(done["text"], expected)
            await runner.unload()  # Windows cannot replace a file that is in use.
            name = file.stem if file else catalog.NAME
            await asyncio.to_thread(store.adopt_incoming, name, done["sha256"])
        finally:
            await asyncio.to_thread(_discard_unfinished, store, origin)
            await runner.release()


async def check_processor() -> None:
    """Raises `ModelError` if the runtime cannot run here. It needs no model."""
    await _in_new_worker({"job": "check"}, lambda _: None)


async def _in_new_worker(job: Event, on_progress: Callable[[Event], None]) -> Event:
    process = WorkerProcess(WORKER_FLAG)
    try:
        return await run_job(process, job, on_progress)
    finally:
        process.kill()
        await process.ended.wait()


async def try_out(pool: ModelPool) -> None:
    query, expected = await asyncio.to_thread(_trial)
    _require_answer((await pool.complete(query)).text, expected)


def _trial() -> tuple[Query, str]:
    from hitl_desktop.bank.chat.local import prompt  # Slow to import, so use a thread.

    return prompt.trial(), prompt.TRIAL_ANSWER


async def remove() -> None:
    runner = Runner.acquire()
    try:
        await runner.unload()
        await asyncio.to_thread(Store.default().remove)
    finally:
        await runner.release()


def _require_answer(answer: str, expected: str) -> None:
    if expected not in answer:
        raise ModelError(
            "The model loads, but gave a wrong answer to a simple request. Its file is damaged, "
            "or it is not a model that follows instructions."
        )


def _discard_unfinished(store: Store, origin: Origin) -> None:
    for cache in store.incoming.glob(CACHE_FILES):
        cache.unlink()
    staged = store.incoming / MODEL_FILE
    if origin == "gguf" and staged.exists():  # It is the download itself.
        staged.replace(store.incoming / "download" / catalog.GGUF.files[0].name)
    staged.unlink(missing_ok=True)
