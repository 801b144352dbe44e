"""Installing and removing the built-in model."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from hitl_desktop.engine.models.local import catalog
from hitl_desktop.engine.models.local import install as installing
from hitl_desktop.engine.models.local.install import Origin, Progress
from hitl_desktop.engine.models.local.query import Query
from hitl_desktop.engine.models.local.runner import Runner
from hitl_desktop.engine.models.local.store import Store
from hitl_desktop.engine.models.protocol import ModelError
from hitl_desktop.engine.workspace.model_pool import ModelPool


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
    """It changes no setting. Raises `NotServed` if the hub lacks the file."""
    await installing.install(origin, *await asyncio.to_thread(_trial), on_progress)


async def try_out(pool: ModelPool) -> None:
    query, expected = await asyncio.to_thread(_trial)
    installing.require_answer((await pool.runner.complete(query)).text, expected)


def _trial() -> tuple[Query, str]:
    from hitl_desktop.bank.chat.local import prompt

    return prompt.trial(), prompt.TRIAL_ANSWER


async def remove() -> None:
    runner = Runner.acquire()
    try:
        await runner.unload()
        await asyncio.to_thread(Store.default().remove)
    finally:
        await runner.release()
