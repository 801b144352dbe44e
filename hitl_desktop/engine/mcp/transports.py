"""The two ways to a server, with a limit on what it can send. The SDK's own have none."""

import asyncio
import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import Any, cast

import anyio
import httpx2
import mcp_types as types
from anyio.abc import ByteReceiveStream, ByteSendStream, Process
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.client.stdio import get_default_environment
from mcp.client.streamable_http import streamable_http_client
from mcp.os.win32.utilities import create_windows_process, terminate_windows_process_tree
from mcp.shared.message import SessionMessage

from hitl_desktop.core.errors import HitlError
from hitl_desktop.engine.mcp.launch import Launch

MAX_EXCHANGE_BYTES = 16 * 2**20
# Parsing a message costs more than its bytes say, so a flood of tiny ones must run out too.
_BYTES_PER_MESSAGE = 1024
_PROGRESS_BYTES_A_SECOND = 256 * 1024
_KEPT_ERROR_BYTES = 4096
_CANCELLED = "notifications/cancelled"
# With any other, such as 408 or 503, a proxy may have passed the call on.
_TURNED_AWAY = {
    301,
    307,
    308,
    *range(400, 408),
    *range(410, 418),
    421,
    422,
    426,
    428,
    429,
    431,
    451,
}
_EXIT_GRACE_S = 1
_SHELL_START_S = 10
_FINDER_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"
_STREAM_ENDED = (anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)


class Wire:
    """What a transport tells its connection, besides the messages."""

    def __init__(self) -> None:
        self.closing = anyio.CancelScope()
        self.fault: str | None = None
        self.error_output = b""
        self.cancel_sent = asyncio.Event()
        self.begin_exchange()

    def begin_exchange(self) -> None:
        self.bad_status: str | None = None
        self.turned_away: str | None = None
        """Why HTTP refused the call before any tool could run."""
        self._bytes_left = MAX_EXCHANGE_BYTES

    def allow_for(self, seconds: float) -> None:
        """So that steady reports of progress do not use up a long call's data."""
        more = round(seconds * _PROGRESS_BYTES_A_SECOND)
        self._bytes_left = min(self._bytes_left + more, MAX_EXCHANGE_BYTES)

    async def count(self, chunk: bytes, messages: int) -> None:
        self._bytes_left -= len(chunk) + messages * _BYTES_PER_MESSAGE
        if self._bytes_left < 0:
            await self.cut_off(f"It sent more than {MAX_EXCHANGE_BYTES >> 20} MiB at a time.")

    async def cut_off(self, fault: str) -> None:
        self.fault = fault
        self.closing.cancel()
        await anyio.lowlevel.checkpoint()

    def last_words(self) -> str:
        lines = self.error_output.decode(errors="replace").strip().splitlines()
        # The first line of a full buffer may start in the middle of a secret.
        lines = lines[len(self.error_output) == _KEPT_ERROR_BYTES :]
        return f"Its last words: “{lines[-1]}”." if lines else ""


def transport(launch: Launch, wire: Wire) -> AbstractAsyncContextManager[Any]:
    return _over_http(launch, wire) if launch.url else _over_pipes(launch, wire)


@asynccontextmanager
async def _over_http(launch: Launch, wire: Wire) -> AsyncIterator[Any]:
    async def watch(response: httpx2.Response) -> None:
        if response.request.method == "POST":
            wire.bad_status = f"HTTP status {response.status_code}" if response.is_error else None
            method = json.loads(await response.request.aread()).get("method")
            if method == "tools/call":
                wire.turned_away = _why_turned_away(response)
            elif method == _CANCELLED:
                wire.cancel_sent.set()
        if response.headers.get("content-encoding", "identity") != "identity":
            await wire.cut_off("It compressed a reply, although it was asked not to.")
        response.stream = _Counted(cast(httpx2.AsyncByteStream, response.stream), wire)

    client = httpx2.AsyncClient(
        headers={**launch.headers, "Accept-Encoding": "identity"},
        timeout=None,  # The connection times the whole exchange.
        event_hooks={"response": [watch]},
    )
    reached = streamable_http_client(launch.url, http_client=client, max_sse_event_size=None)
    async with client, reached as streams:
        yield streams


def _why_turned_away(response: httpx2.Response) -> str | None:
    if (status := response.status_code) not in _TURNED_AWAY:
        return None
    cause = f"It turned the call away with HTTP status {status}."
    if status in (401, 403):
        return f"{cause} Check its key or token."
    if status == 429:
        wait = response.headers.get("retry-after", "")
        return f"{cause} Try again {f'in {wait} seconds' if wait.isdecimal() else 'later'}."
    return cause


class _Counted(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, wire: Wire) -> None:
        self._stream, self._wire = stream, wire

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            await self._wire.count(chunk, messages=chunk.count(b"\ndata:"))
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


@asynccontextmanager
async def _over_pipes(launch: Launch, wire: Wire) -> AsyncIterator[Any]:
    to_us, incoming = anyio.create_memory_object_stream[SessionMessage]()
    outgoing, from_us = anyio.create_memory_object_stream[SessionMessage]()
    process = await _start(launch)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(_read_messages, cast(ByteReceiveStream, process.stdout), to_us, wire)
        tasks.start_soon(_write_messages, cast(ByteSendStream, process.stdin), from_us, wire)
        tasks.start_soon(_read_errors, cast(ByteReceiveStream, process.stderr), wire)
        try:
            with incoming, outgoing:
                yield incoming, outgoing
        finally:
            with anyio.CancelScope(shield=True):
                await _stop(process)
            tasks.cancel_scope.cancel()


async def _start(launch: Launch) -> Process:
    """The server gets a few harmless variables and its own, never our API keys."""
    environment = await _inherited_environment() | launch.env
    command = os.path.expanduser(launch.command)  # noqa: PTH111 - Path would drop a leading ./
    command = shutil.which(command, path=environment.get("PATH")) or command
    try:
        if sys.platform == "win32":  # In a Job Object, and with no console window.
            errors = cast(Any, subprocess.PIPE)
            started = create_windows_process(
                command, [*launch.args], environment, errors, launch.cwd
            )
            return cast(Process, await started)
        return await anyio.open_process(
            [command, *launch.args], env=environment, cwd=launch.cwd, start_new_session=True
        )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise HitlError(f"Cannot start {launch.command}: {cause}.") from None


async def _inherited_environment() -> dict[str, str]:
    """An app opened from Finder lacks the PATH that leads to `npx` or `uvx`. The shell has it."""
    environment = get_default_environment()
    if sys.platform == "darwin" and environment.get("PATH", _FINDER_PATH) == _FINDER_PATH:
        with suppress(OSError), anyio.move_on_after(_SHELL_START_S):
            shell = await anyio.run_process(
                [environment.get("SHELL", "/bin/zsh"), "-i", "-l", "-c", "/usr/bin/env"],
                stdin=subprocess.DEVNULL,
                env=environment,
                check=False,
                start_new_session=True,
            )
            for line in os.fsdecode(shell.stdout).splitlines():
                if line.startswith("PATH="):
                    environment["PATH"] = line.removeprefix("PATH=")
    return environment


async def _stop(process: Process) -> None:
    """Close its input, then end it and whatever it started, gently at first."""

    async def exits() -> None:
        with anyio.move_on_after(_EXIT_GRACE_S):
            while process.returncode is None:  # `wait` would also wait for its children's pipes.
                await anyio.sleep(0.01)

    with suppress(*_STREAM_ENDED):
        await cast(ByteSendStream, process.stdin).aclose()
    await exits()
    if sys.platform == "win32":
        await terminate_windows_process_tree(process)
    else:
        for ending in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, ending)
            await exits()
    with anyio.move_on_after(_EXIT_GRACE_S):
        await process.aclose()


async def _read_messages(
    pipe: ByteReceiveStream, to_us: MemoryObjectSendStream[SessionMessage], wire: Wire
) -> None:
    unread = bytearray()
    with to_us, suppress(*_STREAM_ENDED):
        async for chunk in pipe:
            await wire.count(chunk, messages=chunk.count(b"\n"))
            unread += chunk
            if b"\n" in chunk:
                *lines, unread = unread.split(b"\n")
                for line in lines:
                    with suppress(ValueError):  # Some servers print a banner or a log here.
                        message = types.jsonrpc_message_adapter.validate_json(line, by_name=False)
                        await to_us.send(SessionMessage(message))
        await anyio.sleep(0.1)  # A dying server's error output may come after this pipe's end.


async def _write_messages(
    pipe: ByteSendStream, from_us: MemoryObjectReceiveStream[SessionMessage], wire: Wire
) -> None:
    with from_us:
        async for each in from_us:
            line = each.message.model_dump_json(by_alias=True, exclude_unset=True) + "\n"
            with suppress(*_STREAM_ENDED):  # The reader reports a server that has gone.
                await pipe.send(line.encode())
            if getattr(each.message, "method", None) == _CANCELLED:
                wire.cancel_sent.set()


async def _read_errors(pipe: ByteReceiveStream, wire: Wire) -> None:
    with suppress(*_STREAM_ENDED):
        async for chunk in pipe:
            wire.error_output = (wire.error_output + chunk)[-_KEPT_ERROR_BYTES:]
            await anyio.sleep(0.01)  # Slows a flood down to what costs us nothing.
