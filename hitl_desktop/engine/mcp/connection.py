"""One server, through the SDK. Every wait has a limit, and every failure a plain message."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import mcp_types as types
from mcp import Client
from mcp.shared.exceptions import ConnectionClosedError, MCPError

from hitl_desktop.core.errors import HitlError, Refusal
from hitl_desktop.engine.loop.arguments import parse_object
from hitl_desktop.engine.loop.limits import MAX_RESULT_CHARS
from hitl_desktop.engine.mcp import secrets
from hitl_desktop.engine.mcp.launch import Launch
from hitl_desktop.engine.mcp.registry import Listed
from hitl_desktop.engine.mcp.transports import Wire, transport
from hitl_desktop.engine.models.keys import redact

T = TypeVar("T")

MAX_TOOLS = 500
IDEMPOTENCY_KEY = "hitl-desktop/idempotency-key"
_CAUSE_CHARS = 400
_HINTS = {
    "read_only_hint": "only reads",
    "destructive_hint": "may destroy data",
    "idempotent_hint": "safe to repeat",
    "open_world_hint": "reaches other systems",
}

# These quote URLs and whatever a server sent, secrets included. "client" is the SDK's too.
for _name in ("mcp", "client", "httpx2", "httpcore2"):
    logging.getLogger(_name).setLevel(logging.CRITICAL + 1)


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    failed: bool


class Connection:
    def __init__(self, server_id: str, stored: Launch) -> None:
        self._server_id, self._stored = server_id, stored
        self._hidden: list[str] = []
        self._session: _Session | None = None

    async def list_tools(self) -> list[Listed]:
        # A server may have exited, or forgotten our session, since it was last used.
        if self._session is not None:
            try:
                return await self._exchange(self._list_tools)
            except _TimedOut:
                raise
            except HitlError:
                pass
        launch, self._hidden = await asyncio.to_thread(
            secrets.reveal, self._server_id, self._stored
        )
        self._session = _Session(launch)
        return await self._exchange(self._list_tools)

    async def call(self, tool: str, arguments: dict[str, Any], call_id: str) -> Answer:
        async def call_once(client: Client) -> Answer:
            meta: Any = {IDEMPOTENCY_KEY: call_id}
            try:
                # Not `client.call_tool`, which sends a call again after some replies.
                result = await client.session.call_tool(tool, arguments, meta=meta)
            except MCPError as error:
                if error.code != types.INVALID_PARAMS:
                    raise
                return Answer(self._cut(error.message, MAX_RESULT_CHARS), failed=True)
            return Answer(self._cut(_text_of(result), MAX_RESULT_CHARS), result.is_error)

        return await self._exchange(call_once)

    async def hang_up(self) -> None:
        if session := self._session:
            await session.close()
            if self._session is session:
                self._session = None

    async def _list_tools(self, client: Client) -> list[Listed]:
        """Only a missing cursor ends the list, but some servers send an empty one to end it."""
        tools: dict[str, types.Tool] = {}
        cursor = None
        for _ in range(MAX_TOOLS):
            try:
                page = await client.list_tools(cursor=cursor)
            except MCPError as error:
                if cursor != "" or error.code != types.INVALID_PARAMS:
                    raise
                break
            began_again = cursor == "" and all(tool.name in tools for tool in page.tools)
            tools |= {tool.name: tool for tool in page.tools}
            if len(tools) > MAX_TOOLS:
                raise HitlError(f"It lists more than {MAX_TOOLS} tools.")
            if (cursor := page.next_cursor) is None or (began_again and (page.tools or not cursor)):
                break
        else:
            raise HitlError(f"Its list of tools has more than {MAX_TOOLS} pages.")
        return [self._listed(tool) for tool in tools.values()]

    def _listed(self, tool: types.Tool) -> Listed:
        given = {"name": tool.name, "text": tool.description or "", "schema": tool.input_schema}
        try:
            parse_object(json.dumps(given))  # For its limits of size and depth.
        except Refusal:
            raise HitlError(f"The definition of its tool {tool.name[:80]} is too large.") from None
        clean = self._without_secrets(given)
        hints = [text for hint, text in _HINTS.items() if getattr(tool.annotations, hint, None)]
        return Listed(tool.name, clean["text"], clean["schema"], hints)

    async def _exchange(self, work: Callable[[Client], Awaitable[T]]) -> T:
        """After any failure the server's state is unknown, so the connection is closed."""
        session, limit_s = self._session, self._stored.timeout_s
        if session is None:
            raise HitlError("The connection was closed.")
        try:
            async with asyncio.timeout(limit_s) as limit:
                return await session.run(work)
        except asyncio.CancelledError:
            # After Stop, the call must not finish while the person checks whether it did.
            session.wire.closing.cancel()
            raise
        except Exception as error:
            await self.hang_up()
            if limit.expired():
                raise _TimedOut(f"It did not answer within {limit_s:g} seconds.") from None
            cause = session.wire.fault or _cause(error, session.wire)
            raise HitlError(self._cut(cause, _CAUSE_CHARS)) from None

    def _cut(self, text: str, max_chars: int) -> str:
        return redact(text, self._hidden)[:max_chars]

    def _without_secrets(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._without_secrets(each) for name, each in value.items()}
        if isinstance(value, list):
            return [self._without_secrets(each) for each in value]
        is_suspect = isinstance(value, str) and any(each in value for each in self._hidden)
        return redact(value, self._hidden) if is_suspect else value


class _TimedOut(HitlError):
    pass


class _Session:
    """The SDK's client must be entered and left by one task, which this class keeps."""

    def __init__(self, launch: Launch) -> None:
        self.wire = Wire()
        self._client: asyncio.Future[Client] = asyncio.Future()
        self._holder = asyncio.create_task(self._hold(launch))

    async def run(self, work: Callable[[Client], Awaitable[T]]) -> T:
        async def when_ready() -> T:
            return await work(await asyncio.shield(self._client))

        self.wire.begin_exchange()
        working = asyncio.create_task(when_ready())
        try:
            await asyncio.wait([working, self._holder], return_when=asyncio.FIRST_COMPLETED)
            if working.done():
                return working.result()
            raise self._holder.result()
        finally:
            working.cancel()

    async def close(self) -> None:
        self.wire.closing.cancel()
        await asyncio.wait([self._holder])

    async def _hold(self, launch: Launch) -> Exception:
        """Returns what ended the connection."""
        try:
            with self.wire.closing:
                client = Client(
                    transport(launch, self.wire), cache=None, validate_tool_results=False
                )
                async with client:
                    self._client.set_result(client)
                    await asyncio.Future()
        except Exception as error:
            return error
        return HitlError("The connection was closed.")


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


def _text_of(result: types.CallToolResult) -> str:
    texts, structured = list(map(_block_text, result.content)), result.structured_content
    if structured is not None and not any(_says_the_same(text, structured) for text in texts):
        texts.append(json.dumps(structured, ensure_ascii=False))
    return "\n".join(texts)


def _says_the_same(text: str, structured: object) -> bool:
    """A server should repeat its data as text. The SDK wraps a bare value as `result`."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = text
    return structured in (value, {"result": value}, {"result": text})


def _block_text(block: types.ContentBlock) -> str:
    inner = block.resource if isinstance(block, types.EmbeddedResource) else block
    if isinstance(inner, types.TextContent | types.TextResourceContents):
        return inner.text
    return str(inner.uri) if isinstance(inner, types.ResourceLink) else f"[{block.type} left out]"
