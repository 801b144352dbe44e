"""The child process that runs litellm. It relays each stream and leaves judging it to the client.

In:  `{id, arguments}` starts a request and `{id, cancel}` ends it.
Out: `{id, type}` with `started`, any number of `piece`, then `finished` or `failed`.
"""

import asyncio
import contextlib
import os
import socket
import ssl
from collections.abc import AsyncIterator, Iterator
from functools import cache
from typing import Any, NoReturn

from hitl_desktop.core.pipes import Event, connect
from hitl_desktop.engine.models import environment
from hitl_desktop.engine.models.wire import Wire, confine, watch

# Above the client's own limits, which are the ones that count.
_LIBRARY_TIMEOUT_S = 1_000
_MAX_DETAIL_LENGTH = 100_000
_NO_KEY = "none"  # Most routes insist on one, or look for a sign-in on disk.
# Where litellm puts what a provider wants back: of a message, of its extras, and of a call.
_STATE_FIELDS = ("thinking_blocks", "reasoning_items", "reasoning_details")
_EXTRA_STATE_FIELDS = ("thought_signatures", "phase")
_CALL_STATE_FIELDS = ("provider_specific_fields", "extra_content")


class _UnknownProvider(Exception):
    pass


def main() -> NoReturn:
    environment.withhold()
    asyncio.run(_serve())


async def _serve() -> NoReturn:
    loop = asyncio.get_running_loop()
    inbox = asyncio.Queue[Event]()
    send = connect(lambda request: loop.call_soon_threadsafe(inbox.put_nowait, request))

    async def answer(request: Event) -> None:
        async for event in _events(request["arguments"]):
            send({"id": request["id"], **event})

    # Load first, so that a request cancelled meanwhile is never sent. Each reports a failure.
    with contextlib.suppress(Exception):
        _litellm()
    running: dict[int, asyncio.Task[None]] = {}
    while True:
        request = await inbox.get()
        if request.get("cancel"):
            running.pop(request["id"]).cancel()
        else:
            running[request["id"]] = asyncio.create_task(answer(request))


@cache
def _litellm() -> Any:
    """Libraries read the environment as they load, and one that fails to must be reported."""
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # Else it downloads a price list.
    os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"
    os.environ["LITELLM_MODE"] = "PRODUCTION"  # Else it loads any .env file that it finds.
    _keep_loopback_off_proxies()
    _load_no_vocabulary()
    import httpx
    import httpx2
    import litellm

    for http in (httpx, httpx2):
        watch(http.Response)
        confine(http)
    library: Any = litellm
    library.disable_hf_tokenizer_download = True
    library.disable_token_counter = True  # Report the server's counts, never an estimate.
    library.suppress_debug_info = True
    library.telemetry = False
    return library


def _load_no_vocabulary() -> None:
    """litellm loads one although it counts no tokens here.

    In its Windows wheel the file fails its hash, and tiktoken would download another.
    """
    import tiktoken

    ranks = {bytes([each]): each for each in range(256)}
    by_byte = tiktoken.Encoding("bytes", pat_str="(?s).", mergeable_ranks=ranks, special_tokens={})
    tiktoken.registry.ENCODINGS.update(cl100k_base=by_byte, o200k_base=by_byte)


def _keep_loopback_off_proxies() -> None:
    if any(name.lower() in ("http_proxy", "https_proxy", "all_proxy") for name in os.environ):
        direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
        if direct != "*":
            os.environ["no_proxy"] = f"localhost,127.0.0.1,::1,{direct}"


async def _events(arguments: Event) -> AsyncIterator[Event]:
    try:
        litellm = _litellm()
    except Exception as error:
        yield {"type": "failed", "kind": "broken_worker", "status": None, "detail": repr(error)}
        return
    yield {"type": "started"}
    wire = Wire(None if arguments["is_providers_own"] else arguments["api_base"])
    try:
        async for event in _completion(litellm, arguments, wire):
            yield event
    except Exception as error:
        yield _failure(litellm, error, wire)


async def _completion(litellm: Any, arguments: Event, wire: Wire) -> AsyncIterator[Event]:
    arguments = _routed(litellm, arguments)
    stream = await litellm.acompletion(
        **arguments,
        stream=True,
        stream_options={"include_usage": True},
        timeout=_LIBRARY_TIMEOUT_S,
        max_retries=0,
    )
    finish = usage = None
    try:
        async for chunk in stream:
            usage = getattr(chunk, "usage", None) or usage
            for choice in chunk.choices[:1]:
                finish = finish or choice.finish_reason
                if piece := _piece(choice.delta, wire):
                    yield piece
    finally:
        await stream.aclose()
    if wire.error or wire.is_oversized:
        raise ValueError("litellm let a failed stream pass.")
    # When a stream just ends, litellm makes up a "stop".
    finished = stream.received_finish_reason or stream.intermittent_finish_reason
    yield {
        "type": "finished",
        "finish_reasons": [*sorted(wire.finish_reasons), finish] if finished and finish else [],
        "input_tokens": getattr(usage, "prompt_tokens", None) or None,
        "output_tokens": getattr(usage, "completion_tokens", None) or None,
        "cost_usd": _cost_usd(usage),
    }


def _routed(litellm: Any, arguments: Event) -> Event:
    """A name with no known provider, at a given address, is on an OpenAI-style server."""
    model, key = arguments["model"], arguments["api_key"]
    provider, slash, _ = model.partition("/")
    if not slash or provider not in litellm.provider_list:
        if arguments["api_base"] is not None:
            model = f"openai/{model}"
        else:
            try:
                provider = litellm.get_llm_provider(model)[1]
            except litellm.BadRequestError:
                raise _UnknownProvider from None
    if model.startswith("ollama_chat/"):
        # Else litellm asks Ollama's default port about the model, and blocks while it does.
        litellm.model_cost.setdefault(model, {"litellm_provider": "ollama_chat", "mode": "chat"})
    if arguments.pop("is_providers_own"):
        environment.hand_back(provider, litellm.provider_list)
    elif provider != "ollama_chat":
        key = key or _NO_KEY
    return arguments | {"model": model, "api_key": key}


def _piece(delta: Any, wire: Wire) -> Event | None:
    text = delta.content or ""
    thinking = getattr(delta, "reasoning_content", None) or ""
    calls = [
        {
            "index": call.index or 0,
            "call_id": call.id or "",
            "name": call.function.name or "",
            "arguments": call.function.arguments or "",
            **_present(call, _CALL_STATE_FIELDS),
        }
        for call in delta.tool_calls or ()
    ]
    state = _present(delta, _STATE_FIELDS)
    if thinking and not state:
        state[wire.thinking_field] = str(thinking)
    extras = getattr(delta, "provider_specific_fields", None) or {}
    if kept := {name: extras[name] for name in _EXTRA_STATE_FIELDS if extras.get(name)}:
        state["provider_specific_fields"] = kept
    if not (text or thinking or calls or state):
        return None
    shown = {"text": str(text), "thinking": str(thinking)}
    return {"type": "piece", **shown, "calls": calls, "state": state}


def _present(source: Any, names: tuple[str, ...]) -> Event:
    return {name: value for name in names if (value := getattr(source, name, None))}


def _cost_usd(usage: Any) -> str | None:
    cost = getattr(usage, "cost", None)
    return f"{cost:.8f}" if isinstance(cost, float) and 0 < cost < float("inf") else None


def _failure(litellm: Any, error: Exception, wire: Wire) -> Event:
    import httpx

    if wire.is_oversized:
        return {"type": "failed", "kind": "oversized", "status": None, "detail": ""}
    kinds: dict[str, tuple[type[BaseException], ...]] = {
        "unknown_provider": (_UnknownProvider,),
        "too_long": (litellm.ContextWindowExceededError,),
        "certificate": (ssl.SSLError,),
        "unreachable": (httpx.ConnectError, ConnectionRefusedError, socket.gaierror),
        "timeout": (litellm.Timeout, httpx.TimeoutException),
        "cut_off": (httpx.RemoteProtocolError, httpx.ReadError),
    }
    causes = list(_causes(error))
    kind = next((k for k, types in kinds.items() if any(isinstance(c, types) for c in causes)), "")
    # litellm makes up a status where the server sent none, so the innermost one counts.
    statuses = [s for c in causes if isinstance(s := getattr(c, "status_code", None), int)]
    mid_stream = isinstance(error, litellm.exceptions.MidStreamFallbackError)
    # Some servers' `error` is plain text, which litellm leaves out of its message.
    said = next((b for c in causes if isinstance(b := getattr(c, "body", None), str)), None)
    detail = wire.error or said or str(getattr(error, "original_exception", None) or error)
    return {
        "type": "failed",
        "kind": "cut_off" if "before a finish_reason" in detail else kind,
        "status": statuses[-1] if statuses and not (mid_stream or wire.error) else None,
        "detail": detail[:_MAX_DETAIL_LENGTH],
        "finish_reasons": [] if wire.error else sorted(wire.finish_reasons),
    }


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen: set[int] = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__
