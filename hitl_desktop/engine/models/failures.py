"""Says in plain words why a model request failed, and what to do about it."""

import re

from hitl_desktop.core.text import visible
from hitl_desktop.engine.models.endpoint import OLLAMA, Endpoint
from hitl_desktop.engine.models.wire import MAX_LINE_BYTES, MAX_STREAM_BYTES

_MAX_DETAIL_LENGTH = 300
_LIBRARY_PREFIX = re.compile(r"^(\s*(litellm\.)?\w+(Error|Exception)\s*[:-]|\s*Error code: \d+ -)+")
_SERVER_MESSAGE = re.compile(r"""["'](?:message|error)["']: ?(["'])(.+?)(?<!\\)\1""")
_KEY_TROUBLE = re.compile(r"api[ _-]?key", re.IGNORECASE)


def explain(
    endpoint: Endpoint, *, kind: str = "", status: int | None = None, detail: str = ""
) -> str:
    """`kind` comes from the worker, and `detail` must already be free of keys."""
    server, model = endpoint.server, endpoint.model
    is_ollama = endpoint.provider == OLLAMA
    match kind:
        case "unknown_provider":
            return (
                f"The model {endpoint.litellm_name!r} is unknown. Write provider/model, such as "
                "ollama_chat/qwen3:8b, or give the address of its server."
            )
        case "unreachable":
            hint = "Is Ollama running?" if is_ollama else "Check that it runs and can be reached."
            return f"Cannot connect to the model server at {server}. {hint}"
        case "certificate":
            return f"Cannot connect securely to {server}. Check its certificate and the address."
        case "timeout":
            return f"The model server at {server} timed out."
        case "cut_off":
            return f"The connection to {server} ended before the reply was complete."
        case "oversized":
            return (
                f"The reply from {server} was stopped: the app takes {MAX_LINE_BYTES >> 20} MiB in "
                f"one line and {MAX_STREAM_BYTES >> 20} MiB in all, plain or as gzip."
            )
        case "unfinished":
            return f"The model's reply ended with “{_gist(detail)}”, so none of it was used."
        case "no_stream":
            hint = "" if is_ollama or not endpoint.address else " Most addresses end in /v1."
            return f"The server at {server} sent no streamed reply.{hint}"
        case "too_long":
            return f"This chat is too long for {model}. Start a new chat, or choose a larger model."
        case "broken_worker":
            return f"The model library did not load, so reinstall the app: {_gist(detail)}"
    if status == 401 or (status in (400, 403) and _KEY_TROUBLE.search(detail)):
        # No detail here: servers quote part of the key that they refuse.
        is_own = endpoint.is_providers_own
        variable = "the provider's variable" if is_own else "HITL_API_KEY for an --api-base"
        return (
            f"Authentication at {server} failed: the API key is wrong or missing. Enter it in "
            f"Settings, or set {variable}."
        )
    if status and 300 <= status < 400:
        return f"The model server at {server} points to another address. Give that one instead."
    if "does not support tools" in detail:
        return f"{model} cannot call tools, which the assistant needs. Choose another model."
    if status == 404:
        hint = "Download it in Settings." if is_ollama else "Check its name and the address."
        return f"The model {model!r} was not found at {server}. {hint} ({_gist(detail)})"
    if status == 429:
        return f"The rate limit or quota at {server} is used up. Try again later. ({_gist(detail)})"
    code = f" (HTTP {status})" if status else ""
    return f"The model server at {server} answered with an error{code}: {_gist(detail)}"


def _gist(detail: str) -> str:
    quoted = _SERVER_MESSAGE.search(detail)
    text = " ".join((quoted[2] if quoted else _LIBRARY_PREFIX.sub("", detail)).split())
    if len(text) > _MAX_DETAIL_LENGTH:
        text = f"{text[:_MAX_DETAIL_LENGTH]}…"
    return visible(text) or "no reason given"
