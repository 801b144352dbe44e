"""The servers' tools that outside agents are offered, as stored. It needs no window and no lock."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path

from sqlmodel import Session

from hitl_desktop.core.errors import HitlError
from hitl_desktop.engine.loop.mcp_callers import Access
from hitl_desktop.engine.mcp import registry
from hitl_desktop.engine.models.protocol import ToolSpec
from hitl_desktop.engine.storage import schema
from hitl_desktop.engine.storage.database import Database
from hitl_desktop.engine.storage.errors import explained
from hitl_desktop.engine.workspace.options import Options

_LOOK_EVERY_S = 1


class OfferedTools:
    def __init__(self, options: Options) -> None:
        self._path, self._needs_consent = options.path, options.workspace == "own"
        self._known: list[ToolSpec] = []

    async def read(self) -> list[ToolSpec]:
        self._known = await self._stored()
        return self._known

    async def changes(self) -> AsyncIterator[None]:
        """Yields whenever they differ from what was last read."""
        seen = None
        while True:
            await asyncio.sleep(_LOOK_EVERY_S)
            if (stamp := _stamp(self._path)) != seen:
                seen, before = stamp, self._known
                if await self.read() != before:
                    yield

    async def _stored(self) -> list[ToolSpec]:
        """The file is open only for a moment, since a restore has to replace it."""
        try:
            with explained(self._path):
                if not await asyncio.to_thread(schema.is_current, self._path):
                    return []
            async with Database.open(self._path, holder=None, wait_s=0) as database:
                return await database.read(self._specs)
        except HitlError:  # The window reports damage. The built-in tools are still listed.
            return self._known

    def _specs(self, session: Session) -> list[ToolSpec]:
        if self._needs_consent and not Access.load(session).agents_allowed:
            return []
        return [
            ToolSpec(registry.name_for_model(e.server, e.name), e.description, e.input_schema)
            for _, e in registry.offered_tools(session)
        ]


def _stamp(path: Path) -> list[tuple[int, int]]:
    """Changes with every commit. An empty log is left out, since a reader makes one too."""
    stamp = []
    for file in (path, path.with_name(f"{path.name}-wal")):
        with suppress(OSError):
            if (found := file.stat()).st_size:
                stamp.append((found.st_mtime_ns, found.st_size))
    return stamp
