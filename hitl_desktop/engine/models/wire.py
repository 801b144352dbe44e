"""Watches the bytes that litellm reads, for the size and the ending of a reply, and where it asks.

litellm buffers a line of any length, and reports a failed or unknown finish reason as "stop".
"""

import json
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing
from contextvars import ContextVar
from typing import Any

MAX_LINE_BYTES = 2 * 2**20
MAX_STREAM_BYTES = 32 * 2**20
# These expand a thousandfold at most. Others can make gigabytes of one packet.
_ENCODINGS = ("", "identity", "gzip", "deflate")

_current: ContextVar["Wire"] = ContextVar("wire")


class Wire:
    """What the server sent for one request, which is made in the task that made this."""

    def __init__(self, only_address: str | None = None) -> None:
        self.only_address = only_address
        self.finish_reasons: set[str] = set()
        self.error: str | None = None
        self.is_oversized = False
        self.thinking_field = "reasoning_content"
        """litellm renames `reasoning`, and a server takes back only the name that it used."""
        self._split_event = bytearray()
        _current.set(self)

    async def read(self, response: Any, chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        is_binary = "amazon.eventstream" in response.headers.get("content-type", "")
        limit = MAX_STREAM_BYTES if response.is_success else MAX_LINE_BYTES
        total, unfinished, is_after_cr = 0, b"", False
        try:
            _require_plain(response)
            async for chunk in chunks:
                if (total := total + len(chunk)) > limit:
                    raise _Oversized
                if chunk and response.is_success and not is_binary:
                    # A CR ends its line at once, as for litellm, which may read no further.
                    fresh = chunk.removeprefix(b"\n") if is_after_cr else chunk
                    is_after_cr = chunk.endswith(b"\r")
                    *lines, unfinished = (unfinished + fresh).splitlines(keepends=True) or [b""]
                    if unfinished.endswith((b"\n", b"\r")):
                        lines, unfinished = [*lines, unfinished], b""
                    _require_short(unfinished)
                    for line in lines:
                        self._read_line(line)
                yield chunk
            self._read_line(unfinished)
            self._read_line(b"")
        except _Oversized:
            self.is_oversized = True  # litellm wraps some exceptions and swallows others.
            raise

    def _read_line(self, line: bytes) -> None:
        """An event is one line of JSON, or several `data:` lines up to an empty one."""
        _require_short(line)
        data = line.removeprefix(b"data:").strip()
        if not line.strip():
            self._note(self._split_event)
            self._split_event.clear()
        elif not self._note(data) and line.startswith(b"data:"):
            self._split_event += data
            _require_short(self._split_event)

    def _note(self, data: bytes | bytearray) -> bool:
        try:
            event = json.loads(data)
        except (ValueError, RecursionError):
            return False
        self.finish_reasons.update(str(each)[:1000] for each in _finish_reasons(event) if each)
        self.error = self.error or _error(event)
        match event:
            case {"choices": [{"delta": {"reasoning": str(text)}}, *_]} if text:
                self.thinking_field = "reasoning"
        return isinstance(event, dict)


class _Oversized(ValueError):
    pass


def _require_plain(response: Any) -> None:
    if response.headers.get("content-encoding", "").lower() not in _ENCODINGS:
        raise _Oversized


def _require_short(line: bytes | bytearray) -> None:
    if len(line) > MAX_LINE_BYTES:
        raise _Oversized


def watch(response_class: Any) -> None:
    """litellm makes its own HTTP clients, which read every body through these two methods."""
    unwatched, unbounded = response_class.aiter_bytes, response_class.iter_bytes

    async def aiter_bytes(response: Any, *given: Any, **named: Any) -> AsyncIterator[bytes]:
        wire = _current.get(None)
        async with aclosing(unwatched(response, *given, **named)) as chunks:
            async for chunk in wire.read(response, chunks) if wire else chunks:
                yield chunk

    def iter_bytes(response: Any, *given: Any, **named: Any) -> Iterator[bytes]:
        """For what litellm looks up beside the chat, such as Ollama's facts about a model."""
        _require_plain(response)
        total = 0
        for chunk in unbounded(response, *given, **named):
            if (total := total + len(chunk)) > MAX_LINE_BYTES:
                raise _Oversized
            yield chunk

    response_class.aiter_bytes, response_class.iter_bytes = aiter_bytes, iter_bytes


def confine(http: Any) -> None:
    """Some of litellm's routes ignore the address, and a redirect takes a key's header along."""

    def server(url: Any) -> tuple[object, ...]:
        return url.scheme, url.host, url.port

    def confined(send: Any) -> Any:
        def checked(client: Any, request: Any, **named: Any) -> Any:
            address = (wire := _current.get(None)) and wire.only_address
            if address and server(request.url) != server(http.URL(address)):
                raise ValueError(f"This provider would send to {request.url.host} instead.")
            return send(client, request, **named)

        return checked

    def stays_here(response: Any) -> bool:
        if not is_redirect(response):
            return False
        return server(response.url.join(response.headers["location"])) == server(response.url)

    is_redirect = http.Response.has_redirect_location.fget
    http.Response.has_redirect_location = property(stays_here)
    for client_class in (http.Client, http.AsyncClient):
        client_class.send = confined(client_class.send)


def _finish_reasons(event: object) -> Iterator[object]:
    match event:
        case {"choices": [dict(choice), *_]}:
            yield choice.get("finish_reason")
            # OpenRouter passes its provider's own word on, and those for success are countless.
            if "MALFORMED" in (native := str(choice.get("native_finish_reason"))):
                yield native
        case {"candidates": [{"finishReason": reason}, *_]}:  # Gemini
            yield reason
        case {"delta": {"stop_reason": reason} | {"finish_reason": reason}}:  # Anthropic, Cohere
            yield reason
        case {"done": True, "done_reason": reason}:  # Ollama
            yield reason
        case {"response": {"incomplete_details": {"reason": reason}}}:  # OpenAI's Responses
            yield reason or "incomplete"
        case {"response": {"status": status}} if status not in ("queued", "in_progress"):
            yield status


def _error(event: object) -> str | None:
    match event:
        case {"error": error} if error:
            pass
        case {"choices": [{"error": error}, *_]} | {"response": {"error": error}} if error:
            pass
        case {"type": "error"}:
            error = event
        case _:
            return None
    return str(error.get("message") or error if isinstance(error, dict) else error)
