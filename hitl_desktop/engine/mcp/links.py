"""The thread on which the SDK is imported and every server is spoken to.

It has a plain asyncio loop of its own, so neither the import nor a flood reaches the window's.
"""

import asyncio
import sys
import threading
from collections.abc import Callable, Coroutine
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from hitl_desktop.core.errors import HitlError
from hitl_desktop.engine.mcp.interview import Interview
from hitl_desktop.engine.mcp.launch import Launch
from hitl_desktop.engine.mcp.registry import Listing

if TYPE_CHECKING:
    from hitl_desktop.engine.mcp.connection import Connection
    from hitl_desktop.engine.mcp.server_call import Answer

T = TypeVar("T")


class Links:
    """Its methods raise only `HitlError`, and nothing that leaves it holds a server's secret."""

    def __init__(self, on_change: Callable[[str], None]) -> None:
        """`on_change` gets the id of a server that says that its tools have changed."""
        self._on_change = on_change
        self._loop: asyncio.AbstractEventLoop | None = None
        self._connections: dict[str, Connection] = {}

    async def list_tools(self, server_id: str, stored: Launch) -> Listing:
        """Connects if need be."""
        tell = partial(asyncio.get_running_loop().call_soon_threadsafe, self._on_change, server_id)

        async def work() -> Listing:
            from hitl_desktop.engine.mcp.connection import Connection

            if server_id not in self._connections:
                self._connections[server_id] = Connection(server_id, stored, tell)
            return await self._connections[server_id].list_tools()

        return await self._run(work)

    async def call(
        self, server_id: str, tool: str, arguments: dict[str, Any], call_id: str, so_far: Interview
    ) -> "Answer | Interview":
        """Goes only to the very process or session that gave the last listing or holds the call."""
        if (connection := self._connections.get(server_id)) is None:
            raise HitlError("Its call had ended before you answered.")
        return await self._run(lambda: connection.call(tool, arguments, call_id, so_far))

    def may_change_tools(self, server_id: str) -> bool:
        return self._connections[server_id].may_change_tools

    def let_go(self, server_id: str, call_id: str) -> None:
        """End a call that its server holds open for a question."""
        if self._loop is not None:
            self._loop.call_soon_threadsafe(self._connections[server_id].let_go, call_id)

    async def hang_up(self, server_id: str) -> None:
        if server_id in self._connections:
            await self._run(self._connections[server_id].hang_up)

    async def aclose(self) -> None:
        if self._loop is None:
            return

        async def close_all() -> None:
            await asyncio.gather(*(each.hang_up() for each in self._connections.values()))

        try:
            await self._run(close_all)
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)

    async def _run(self, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        if self._loop is None:
            self._loop = _plain_loop()
            threading.Thread(target=_serve, args=[self._loop], name="mcp", daemon=True).start()
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work(), self._loop))


def _plain_loop() -> asyncio.AbstractEventLoop:
    """Not `new_event_loop`, which may make one of Qt's."""
    if sys.platform == "win32":
        return asyncio.ProactorEventLoop()
    return asyncio.SelectorEventLoop()


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.get_loop().run_forever()
