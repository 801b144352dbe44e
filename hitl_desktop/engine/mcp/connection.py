"""One server, through the SDK. Every wait has a limit, and every failure a plain message."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

import mcp_types as types
from mcp import Client
from mcp.shared.exceptions import ConnectionClosedError, MCPError

from hitl_desktop.core.errors import HitlError, Refusal
from hitl_desktop.core.text import storable
from hitl_desktop.engine.loop.arguments import parse_object
from hitl_desktop.engine.loop.limits import MAX_RESULT_CHARS
from hitl_desktop.engine.mcp import secrets
from hitl_desktop.engine.mcp.interview import Interview
from hitl_desktop.engine.mcp.launch import Launch
from hitl_desktop.engine.mcp.registry import Listed, Listing
from hitl_desktop.engine.mcp.server_call import Answer, ServerCall
from hitl_desktop.engine.mcp.session import Session, TimedOut
from hitl_desktop.engine.mcp.transports import Wire
from hitl_desktop.engine.models.keys import redact

T = TypeVar("T")

MAX_TOOLS = 500
MAX_DEFINITION_CHARS = 200_000
MAX_HELD_CALLS = 10
_CAUSE_CHARS = 400
_NAME_CHARS = 80
_HINTS = {
    "read_only_hint": "only reads",
    "destructive_hint": "may destroy data",
    "idempotent_hint": "safe to repeat",
    "open_world_hint": "reaches other systems",
}

# These quote URLs and whatever a server sent, secrets included. "client" is the SDK's too.
for _name in ("mcp", "client", "httpx2", "httpcore2"):
    logging.getLogger(_name).setLevel(logging.CRITICAL + 1)


class Connection:
    def __init__(self, server_id: str, stored: Launch, on_change: Callable[[], object]) -> None:
        self._server_id, self._stored, self._on_change = server_id, stored, on_change
        self._hidden: list[str] = []
        self._session: Session | None = None
        self._probes = True
        self._held: dict[str, ServerCall] = {}
        """Calls that stay open while their question waits. Each keeps its session to itself."""
        self._closing: set[asyncio.Task[None]] = set()

    @property
    def may_change_tools(self) -> bool:
        return self._session is not None and self._session.may_change_tools

    async def list_tools(self) -> Listing:
        # A server may have exited, or forgotten our session, since it was last used.
        if self._session is not None:
            try:
                return await self._list(self._session)
            except TimedOut:
                raise
            except HitlError:
                pass
        await self._closed()
        launch, self._hidden = await asyncio.to_thread(
            secrets.reveal, self._server_id, self._stored
        )
        probes, self._probes = self._probes, True
        session = self._session = Session(launch, self._on_change, probes=probes)
        try:
            listing = await self._list(session)
        except HitlError as error:
            if not probes or session.has_connected or isinstance(error, TimedOut):
                raise
            # Some older servers exit on anything that comes before `initialize`.
            probes = False
            self._session = Session(launch, self._on_change, probes=False)
            listing = await self._list(self._session)
        self._probes = probes
        return listing

    async def call(
        self, tool: str, arguments: dict[str, Any], call_id: str, so_far: Interview
    ) -> Answer | Interview:
        if so_far.is_held:
            if (call := self._held.pop(call_id, None)) is None:
                raise HitlError("Its call had ended before you answered.")
            self._drop(self._session)
            self._session = call.session
        elif self._session is None:
            raise HitlError("The connection was closed.")
        else:
            call = ServerCall(self._session, tool, arguments, call_id, self._without_secrets)
        outcome = await self._exchange(call.session, call.carry_on(so_far))
        if call.needs_older_protocol:
            self._probes = False
            self._drop(call.session)
        if isinstance(outcome, Answer):
            return Answer(self._cut(outcome.text, MAX_RESULT_CHARS), outcome.failed)
        if outcome.is_held:
            self._held[call_id], self._session = call, None
            if len(self._held) > MAX_HELD_CALLS:
                self.let_go(next(iter(self._held)))
        return outcome

    def let_go(self, call_id: str) -> None:
        if call := self._held.pop(call_id, None):
            self._drop(call.session)

    async def hang_up(self) -> None:
        for call_id in list(self._held):
            self.let_go(call_id)
        self._drop(self._session)
        await self._closed()

    def _drop(self, session: Session | None) -> None:
        if session is not None:
            self._closing.add(closing := session.close())
            closing.add_done_callback(self._closing.discard)
        if session is self._session:
            self._session = None

    async def _closed(self) -> None:
        if self._closing:
            await asyncio.wait(self._closing)

    async def _list(self, session: Session) -> Listing:
        session.begin(partial(self._list_pages, session))
        listing: Listing = await self._exchange(session, session.wait())
        return listing

    async def _list_pages(self, session: Session, client: Client) -> Listing:
        """Only a missing cursor ends the list, but some servers send an empty one to end it."""
        tools: dict[str, types.Tool] = {}
        cursor, session.malformed = None, []
        for _ in range(MAX_TOOLS):
            try:
                page = await client.list_tools(cursor=cursor)
            except MCPError as error:
                if cursor != "" or error.code != types.INVALID_PARAMS:
                    raise
                break
            began_again = cursor == "" and all(tool.name in tools for tool in page.tools)
            tools |= {tool.name: tool for tool in page.tools}
            if len(tools) + len(set(session.malformed)) > MAX_TOOLS:
                raise HitlError(f"It lists more than {MAX_TOOLS} tools.")
            if (cursor := page.next_cursor) is None or (began_again and (page.tools or not cursor)):
                break
        else:
            raise HitlError(f"Its list of tools has more than {MAX_TOOLS} pages.")
        listed = {name: self._listed(tool) for name, tool in tools.items()}
        unusable = {*session.malformed, *(name for name, tool in listed.items() if tool is None)}
        names = sorted(self._cut(name, _NAME_CHARS) for name in unusable)
        return Listing(list(filter(None, listed.values())), names)

    def _listed(self, tool: types.Tool) -> Listed | None:
        given = {"name": tool.name, "text": tool.description or "", "schema": tool.input_schema}
        if len(written := json.dumps(given)) > MAX_DEFINITION_CHARS:
            return None
        try:
            parse_object(written)  # For its limit of depth.
        except Refusal:
            return None
        clean = self._without_secrets(given)
        hints = [text for hint, text in _HINTS.items() if getattr(tool.annotations, hint, None)]
        return Listed(tool.name, clean["text"], clean["schema"], hints)

    async def _exchange(self, session: Session, work: Awaitable[T]) -> T:
        """After any failure but a refusal, the server's state is unknown, so the session ends."""
        try:
            return await work
        except asyncio.CancelledError:
            # After Stop, the call must not finish while the person checks whether it did.
            self._drop(session)
            raise
        except Refusal as refusal:
            raise Refusal(refusal.code, self._cut(str(refusal), _CAUSE_CHARS)) from None
        except Exception as error:
            self._drop(session)
            await self._closed()
            if isinstance(error, TimedOut):
                raise
            cause = session.wire.fault or _cause(error, session.wire)
            raise HitlError(self._cut(cause, _CAUSE_CHARS)) from None

    def _cut(self, text: str, max_chars: int) -> str:
        return storable(redact(text, self._hidden)[:max_chars])

    def _without_secrets(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._without_secrets(each) for name, each in value.items()}
        if isinstance(value, list):
            return [self._without_secrets(each) for each in value]
        is_suspect = isinstance(value, str) and any(each in value for each in self._hidden)
        return redact(value, self._hidden) if is_suspect else value


def _cause(error: BaseException, wire: Wire) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, HitlError):
        return str(error)
    if isinstance(error, ConnectionClosedError):
        return f"It closed the connection. {wire.last_words()}".strip()
    if isinstance(error, MCPError):
        return f"It answered with an error: {wire.bad_status or error.message}."
    if isinstance(error, ValueError | RuntimeError):  # Their text quotes pieces of the reply.
        return "It sent a reply that this app cannot use."
    return f"The connection failed ({type(error).__name__})."
