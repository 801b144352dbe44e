"""One process of a server, or one session over HTTP, and the request that it is working on."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import mcp_types as types
from mcp import Client
from mcp_types.methods import validate_server_result
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from hitl_desktop.core.errors import HitlError
from hitl_desktop.engine.mcp.launch import Launch
from hitl_desktop.engine.mcp.transports import Wire, transport

MAX_CALL_S = 3600
_CANCEL_GRACE_S = 1


class TimedOut(HitlError):
    pass


@dataclass(frozen=True, slots=True)
class Asked:
    """Before protocol 2026-07-28, a server asks during a call, and keeps that call open."""

    params: types.ElicitRequestParams
    reply: asyncio.Future[types.ElicitResult]


class Session:
    """The SDK's client must be entered and left by one task, which this class keeps."""

    def __init__(self, launch: Launch, on_change: Callable[[], object], *, probes: bool) -> None:
        """With `probes`, it tries the newest protocol before it sends `initialize`."""
        self.wire = Wire()
        self.malformed: list[str] = []
        """The tools that the last listing left out."""
        self._launch, self._on_change = launch, on_change
        self._client: asyncio.Future[Client] = asyncio.Future()
        self._working: asyncio.Task[Any] | None = None
        self._closing: asyncio.Task[None] | None = None
        self._takes_questions = False
        self._questions: deque[Asked] = deque()
        self._woken: asyncio.Future[None] = asyncio.Future()
        self._heard_at = 0.0
        self._holder = asyncio.create_task(self._hold(probes=probes))

    @property
    def has_connected(self) -> bool:
        return self._client.done()

    @property
    def may_change_tools(self) -> bool:
        return self.has_connected and _announces_changes(self._client.result())

    def begin(self, work: Callable[[Client], Awaitable[Any]], *, is_call: bool = False) -> None:
        async def when_ready() -> Any:
            return await work(await asyncio.shield(self._client))

        self.wire.begin_exchange()
        self._takes_questions = is_call
        self._working = asyncio.create_task(when_ready())
        # Nobody collects the failure of a call whose question was never answered.
        self._working.add_done_callback(lambda done: done.cancelled() or done.exception())

    async def wait(self) -> Any:
        """What the work returns or, before that, something `Asked`."""
        working, now = self._working, asyncio.get_running_loop().time
        limit_s, self._heard_at = self._launch.timeout_s, now()
        last = now() + MAX_CALL_S
        while working and not working.done():
            if self._holder.done():
                raise self._holder.result()
            if self._questions:
                return self._questions.popleft()
            if now() >= self._heard_at + limit_s:
                raise TimedOut(f"It did not answer within {limit_s:g} seconds.")
            if now() >= last:
                raise TimedOut(f"It was still at work after {MAX_CALL_S:,} seconds.")
            self._woken = asyncio.Future()
            await asyncio.wait(
                [working, self._holder, self._woken],
                timeout=min(self._heard_at + limit_s, last) - now(),
                return_when=asyncio.FIRST_COMPLETED,
            )
        while self._questions:
            self._questions.popleft().reply.cancel()
        if working is None or working.cancelled():
            raise HitlError("The connection was closed.")
        return working.result()

    async def progressed(self, *_: object, **__: object) -> None:
        now = asyncio.get_running_loop().time()
        self.wire.allow_for(now - self._heard_at)
        self._heard_at = now

    def close(self) -> asyncio.Task[None]:
        """It goes on even if nobody waits for it."""
        self._closing = self._closing or asyncio.create_task(self._close())
        return self._closing

    async def _close(self) -> None:
        if self._working and self._working.cancel() and self._must_hear_of_cancel():
            # The SDK now sends `notifications/cancelled`, which closing at once would lose.
            with suppress(TimeoutError):
                await asyncio.wait_for(self.wire.cancel_sent.wait(), _CANCEL_GRACE_S)
        self.wire.closing.cancel()
        await asyncio.wait([self._holder])

    def _must_hear_of_cancel(self) -> bool:
        """Over HTTP, the newest protocol cancels a request by closing it."""
        if not self.has_connected or self._holder.done():
            return False
        return not (self._launch.url and _is_modern(self._client.result()))

    async def _hold(self, *, probes: bool) -> Exception:
        """Returns what ended the connection."""
        try:
            with self.wire.closing:
                client = Client(
                    transport(self._launch, self.wire),
                    mode="auto" if probes else "legacy",
                    cache=None,
                    validate_tool_results=False,
                    middleware=[self._without_malformed_tools],
                    message_handler=self._notified,
                    elicitation_callback=self._asked,
                    elicitation_capabilities=types.ElicitationCapability(
                        form=types.FormElicitationCapability()
                    ),
                )
                async with client:
                    self._client.set_result(client)
                    await self._listen(client)
                    await asyncio.Future()
        except Exception as error:
            return error
        return HitlError("The connection was closed.")

    async def _listen(self, client: Client) -> None:
        """If this fails, a change is still found before the next call."""
        if _is_modern(client) and _announces_changes(client):
            with suppress(Exception):
                async with client.listen(tools_list_changed=True) as changes:
                    async for _ in changes:
                        self._on_change()

    async def _notified(self, message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            self._on_change()

    async def _asked(
        self, context: object, params: types.ElicitRequestParams
    ) -> types.ElicitResult:
        if not self._takes_questions or self._working is None or self._working.done():
            return types.ElicitResult(action="cancel")  # Only a call that passed the gate may ask.
        self._questions.append(asked := Asked(params, asyncio.Future()))
        if not self._woken.done():
            self._woken.set_result(None)
        return await asked.reply

    async def _without_malformed_tools(self, message: Any, call_next: Any) -> dict[str, Any]:
        """The SDK refuses a whole page for one of them."""
        result: dict[str, Any] = await call_next(message)
        if message.method != "tools/list" or not isinstance(result.get("tools"), list):
            return result
        version, sound = message.context.protocol_version, []
        validate_server_result(message.method, version, result | {"tools": []})
        for tool in result["tools"]:
            try:
                validate_server_result(message.method, version, result | {"tools": [tool]})
            except ValueError:
                name = tool.get("name") if isinstance(tool, dict) else None
                self.malformed.append(name if isinstance(name, str) else "(no name)")
            else:
                sound.append(tool)
        return result | {"tools": sound}


def _is_modern(client: Client) -> bool:
    return client.protocol_version in MODERN_PROTOCOL_VERSIONS


def _announces_changes(client: Client) -> bool:
    tools = client.server_capabilities.tools
    return bool(tools and tools.list_changed)
