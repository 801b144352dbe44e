"""A workspace's servers at work: they fill its toolbox, and start only when they are needed."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from itertools import chain, zip_longest
from typing import TypeVar

from sqlmodel import Session

from hitl_desktop.core.errors import HitlError, Refusal
from hitl_desktop.core.phrases import Phrase
from hitl_desktop.engine.loop.clearance import ApprovalVoid
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.loop import Loop
from hitl_desktop.engine.loop.outcomes import Result
from hitl_desktop.engine.loop.reviews import with_what_it_said
from hitl_desktop.engine.mcp import registry
from hitl_desktop.engine.mcp.launch import Launch
from hitl_desktop.engine.mcp.links import Links
from hitl_desktop.engine.mcp.registry import Listed
from hitl_desktop.engine.mcp.server_tool import Cleared, is_unchanged, server_tool
from hitl_desktop.engine.mcp.tables import ServerRow, ServerToolRow

T = TypeVar("T")

_RECEIPT_ERROR_CHARS = 300
_AFTER_START_UP_S = 3


class Servers:
    """The toolbox is filled from stored definitions, so showing a request starts no server."""

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._links = Links()
        # One exchange at a time, so that hanging up on one call cannot cut off another.
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._refreshing: asyncio.Task[None] | None = None

    async def load(self) -> None:
        def read(session: Session) -> None:
            by_server = (
                [
                    server_tool(server, tool, self._send)
                    for tool in registry.tools_of(session, server.name)
                    if tool.mode != "off"
                ]
                for server in registry.servers(session)
            )
            # One of each in turn, so that a large server cannot crowd out a small one.
            in_turn = chain.from_iterable(zip_longest(*by_server))
            self._loop.toolbox.set_server_tools(filter(None, in_turn))

        await self._loop.database.read(read)

    async def change(self, work: Callable[[Transaction], T]) -> T:
        """Commit a change to the registry, and bring the toolbox and the listeners up to date."""

        async def in_full() -> T:
            result = await self._loop.write(work)
            await self.load()
            self._loop.watcher.changed()
            return result

        return await asyncio.shield(in_full())

    async def refresh(self, name: str | None = None) -> None:
        """Ask one server, or all, for its tools. A failure is stored as the server's problem."""

        async def one(server: ServerRow) -> None:
            async with self._turns[server.id]:
                await self._list(server)

        chosen = await self._loop.database.read(
            lambda s: registry.servers(s) if name is None else [registry.find_server(s, name)]
        )
        await asyncio.gather(*map(one, chosen))

    def refresh_soon(self) -> None:
        """For a front end that stays open. Its start, and any restored dialog, come first."""

        async def refresh() -> None:
            await asyncio.sleep(_AFTER_START_UP_S)
            await self.refresh()

        self._refreshing = asyncio.create_task(refresh())

    async def hang_up(self, server_id: str) -> None:
        await self._links.hang_up(server_id)

    async def aclose(self) -> None:
        if self._refreshing:
            self._refreshing.cancel()
            await asyncio.wait([self._refreshing])
        await self._links.aclose()

    async def _list(self, server: ServerRow) -> str | None:
        """Returns the problem, if there is one."""
        listing: list[Listed] = []
        problem = None
        try:
            listing = await self._links.list_tools(server.id, Launch.model_validate(server.launch))
        except HitlError as error:
            problem = str(error)

        def record(transaction: Transaction) -> bool:
            row = transaction.session.get(ServerRow, server.name)
            if row is None or row.id != server.id:
                return False
            row.problem = problem
            if problem is None:
                registry.record_listing(transaction, row, listing)
            return True

        if await self.change(record):
            return problem
        await self.hang_up(server.id)
        return "It was removed."

    async def _send(self, call: Cleared) -> Result:
        server, tool = call.server, call.tool
        async with self._turns[server.id]:
            # Servers need not announce a change, so the definition is checked before every call.
            if problem := await self._list(server):
                raise Refusal(
                    "unavailable", f"The server {server.name} is not available. {problem}"
                )
            await self._require_still_allowed(call)
            try:
                answer = await self._links.call(server.id, tool.name, call.arguments, call.call_id)
            except HitlError as error:
                raise HitlError(f"The server {server.name} gave no result. {error}") from None

        data = {"result": answer.text}
        if tool.mode == "read":
            return Result("error" if answer.failed else "ok", data)
        if answer.failed:
            said = " ".join(answer.text[:_RECEIPT_ERROR_CHARS].split())
            failed = Phrase(
                "receipt.failed_on_server", server=server.name, tool=tool.name, said=said
            )
            return Result("error", data, failed)
        ran = Phrase("receipt.ran_on_server", tool=tool.name, server=server.name)
        return Result("completed", data, with_what_it_said(ran, answer.text))

    async def _require_still_allowed(self, call: Cleared) -> None:
        key = (call.server.name, call.tool.name)
        now = await self._loop.database.read(lambda session: session.get(ServerToolRow, key))
        if now is None or not is_unchanged(call.tool, now):
            if call.approved:
                raise ApprovalVoid
            raise Refusal("tool_changed", "The tool has changed, so its permission is withdrawn.")
