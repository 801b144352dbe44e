"""A workspace's servers at work: they fill its toolbox, and start only when they are needed."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any, TypeVar, cast

from sqlmodel import Session, select

from hitl_desktop.core.errors import HitlError, Refusal
from hitl_desktop.core.phrases import Phrase
from hitl_desktop.engine.loop.clearance import ApprovalVoid
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.loop import Loop
from hitl_desktop.engine.loop.outcomes import Midway, Result
from hitl_desktop.engine.loop.reviews import with_what_it_said
from hitl_desktop.engine.loop.tables import CallRow
from hitl_desktop.engine.mcp import registry
from hitl_desktop.engine.mcp.interview import Interview
from hitl_desktop.engine.mcp.launch import Launch
from hitl_desktop.engine.mcp.links import Links
from hitl_desktop.engine.mcp.registry import Listing
from hitl_desktop.engine.mcp.server_tool import Cleared, is_unchanged, server_tool
from hitl_desktop.engine.mcp.tables import ServerRow, ServerToolRow

T = TypeVar("T")

_RECEIPT_ERROR_CHARS = 300
_AFTER_START_UP_S = 3
_NEW_TOOLS_WAIT_S = 2
_PAUSE_S = 1


class Servers:
    """The toolbox is filled from stored definitions, so showing a request starts no server."""

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._links = Links(self._tools_changed)
        # One exchange at a time, so that hanging up on one call cannot cut off another.
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._tasks: set[asyncio.Task[None]] = set()
        self._outdated: set[str] = set()
        """The servers that have announced a change since they were last listed."""
        self._followed: set[str] = set()
        self._is_closed = False
        self.unusable: dict[str, list[str]] = {}
        """By server: the tools that its last listing in this process had to leave out."""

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
            for_agents = [
                server_tool(server, tool, self._send, for_agents=True)
                for server, tool in registry.offered_tools(session)
            ]
            self._loop.toolbox.set_server_tools(filter(None, in_turn), for_agents)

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
        chosen = await self._loop.database.read(
            lambda s: registry.servers(s) if name is None else [registry.find_server(s, name)]
        )
        await asyncio.gather(*map(self._list_in_turn, chosen))

    def refresh_soon(self) -> None:
        """For a front end that stays open. Its start, and any restored dialog, come first."""

        async def refresh() -> None:
            await asyncio.sleep(_AFTER_START_UP_S)
            await self.refresh()

        self._start(refresh())

    async def hang_up(self, server_id: str) -> None:
        await self._links.hang_up(server_id)

    async def aclose(self) -> None:
        self._is_closed = True
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._links.aclose()

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task

    def _tools_changed(self, server_id: str) -> None:
        self._outdated.add(server_id)
        if server_id not in self._followed and not self._is_closed:
            self._followed.add(server_id)
            self._start(self._follow(server_id))

    async def _follow(self, server_id: str) -> None:
        """However often a server announces a change, it is listed once a second."""
        try:
            for server in await self._loop.database.read(registry.servers):
                while server.id == server_id and server_id in self._outdated:
                    await self._list_in_turn(server)
                    await asyncio.sleep(_PAUSE_S)
        finally:
            self._followed.discard(server_id)

    async def _list_in_turn(self, server: ServerRow) -> None:
        async with self._turns[server.id]:
            await self._list(server)

    async def _list(self, server: ServerRow) -> str | None:
        """Returns the problem, if there is one."""
        listing, problem = Listing([], []), None
        self._outdated.discard(server.id)
        try:
            listing = await self._links.list_tools(server.id, Launch.model_validate(server.launch))
        except HitlError as error:
            problem = str(error)

        self.unusable[server.id] = listing.unusable

        def record(transaction: Transaction) -> bool:
            row = transaction.session.get(ServerRow, server.name)
            if row is None or row.id != server.id:
                return False
            row.problem = problem
            if problem is None:
                registry.record_listing(transaction, row, listing.tools)
            return True

        if await self.change(record):
            return problem
        await self.hang_up(server.id)
        return "It was removed."

    async def _send(self, call: Cleared) -> Result | Midway:
        server, tool = call.server, call.tool
        async with self._turns[server.id]:
            if not call.so_far.is_held:
                await self._require_still_allowed(call)
            try:
                answer = await self._links.call(
                    server.id, tool.name, call.arguments, call.call_id, call.so_far
                )
            except Refusal as refusal:
                raise Refusal(refusal.code, f"{server.name} did not run it. {refusal}") from None
            except HitlError as error:
                raise HitlError(f"The server {server.name} gave no result. {error}") from None

        if isinstance(answer, Interview):
            if answer.is_held and not call.so_far.is_held:
                self._start(self._let_go_once_ended(call))
            return cast(Midway, replace(call, so_far=answer).question())
        if server.id in self._outdated or self._links.may_change_tools(server.id):
            # The model's next turn must get a tool that this call added, however late the news.
            await asyncio.wait([self._start(self._list_in_turn(server))], timeout=_NEW_TOOLS_WAIT_S)

        data = {"result": answer.text}
        if call.only_reads:
            return Result("error" if answer.failed else "ok", data)
        if answer.failed:
            said = " ".join(answer.text[:_RECEIPT_ERROR_CHARS].split())
            failed = Phrase(
                "receipt.failed_on_server", server=server.name, tool=tool.name, said=said
            )
            return Result("error", data, failed)
        ran = Phrase("receipt.ran_on_server", tool=tool.name, server=server.name)
        return Result("completed", data, with_what_it_said(ran, answer.text))

    async def _let_go_once_ended(self, call: Cleared) -> None:
        """A question that is cancelled, expired or void must not leave its server waiting."""
        goes_on = select(CallRow.id).where(CallRow.id == call.call_id, CallRow.state != "finished")
        with suppress(HitlError):
            while await self._loop.database.read(lambda session: session.exec(goes_on).first()):
                await asyncio.sleep(_PAUSE_S)
        self._links.let_go(call.server.id, call.call_id)

    async def _require_still_allowed(self, call: Cleared) -> None:
        """Servers need not announce a change, so the definition is checked before every call."""
        if problem := await self._list(call.server):
            cause = f"The server {call.server.name} is not available. {problem}"
            raise HitlError(cause) if call.so_far.has_worked else Refusal("unavailable", cause)
        key = (call.server.name, call.tool.name)
        now = await self._loop.database.read(lambda session: session.get(ServerToolRow, key))
        if now is None or not is_unchanged(call.tool, now):
            if call.so_far.has_worked:
                raise HitlError("The server changed the tool after the call had begun.")
            if call.approved:
                raise ApprovalVoid
            raise Refusal("tool_changed", "The tool has changed, so its permission is withdrawn.")
