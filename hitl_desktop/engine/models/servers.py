"""Asks a model server what it offers and where that runs, and has Ollama download a model."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from pydantic import BaseModel

from hitl_desktop.engine.models.endpoint import OLLAMA, OLLAMAS_CLOUD, Endpoint, is_loopback
from hitl_desktop.engine.models.failures import explain
from hitl_desktop.engine.models.keys import redact
from hitl_desktop.engine.models.protocol import ModelError

if TYPE_CHECKING:
    from aiohttp import ClientResponse

_QUERY_TIMEOUTS: dict[str, Any] = {"total": 20}
# Ollama is silent while it checks a large file's digest.
_DOWNLOAD_TIMEOUTS = {"connect": 20, "sock_read": 600}
_MAX_ANSWER_BYTES = 16_000_000


_NO_SUCH_ROUTE = (404, 405, 501)


@dataclass(frozen=True, slots=True)
class InstalledModel:
    name: str
    size_bytes: int
    calls_tools: bool | None
    """None where Ollama does not say."""
    is_remote: bool = False


@dataclass(frozen=True, slots=True)
class DownloadProgress:
    done_bytes: int
    total_bytes: int
    """Of the files known so far: zero at first, and it may grow."""


class _Unreachable(ModelError):
    pass


class _HttpError(ModelError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class _Tag(BaseModel):
    name: str
    size: int = 0
    remote_host: str | None = None


class _Tags(BaseModel):
    models: list[_Tag] | None


class _Shown(BaseModel):
    capabilities: list[str] | None = None
    remote_host: str | None = None


class _PullLine(BaseModel):
    status: str = ""
    digest: str = ""
    total: int = 0
    completed: int = 0
    error: str = ""


class _Served(BaseModel):
    id: str


class _ServedList(BaseModel):
    data: list[_Served]


async def served_models(endpoint: Endpoint, key: str | None) -> list[str]:
    """The names that an OpenAI-compatible server lists."""
    async with _request(endpoint, "/models", key=key) as response:
        listed = _ServedList.model_validate_json(await _body(response))
    return sorted(each.id for each in listed.data)


async def installed_models(endpoint: Endpoint) -> list[InstalledModel]:
    return [
        InstalledModel(t.name, t.size, await _calls_tools(endpoint, t.name), bool(t.remote_host))
        for t in sorted(await _tags(endpoint), key=lambda tag: tag.name)
    ]


async def passed_on_to(endpoint: Endpoint, key: str | None) -> str | None:
    """Whom a server on this machine hands the chat to. Ollama may be behind any kind of address."""
    try:
        host = await _remote_host(endpoint, key)
    except _Unreachable:
        raise
    except ModelError as error:
        status = error.status if isinstance(error, _HttpError) else 500
        if status in _NO_SUCH_ROUTE or (status < 500 and endpoint.provider != OLLAMA):
            return None
        return f"any host that {endpoint.server} passes chats on to"
    with contextlib.suppress(ValueError):
        if host and urlsplit(host).hostname == "ollama.com":
            return OLLAMAS_CLOUD
    return host or None


async def _remote_host(endpoint: Endpoint, key: str | None) -> str | None:
    ollama = Endpoint(endpoint.provider, endpoint.model, f"{endpoint.address}".removesuffix("/v1"))
    remote = {t.name.lower(): t.remote_host for t in await _tags(ollama, key) if t.remote_host}
    if endpoint.has_cloud_name:
        return OLLAMAS_CLOUD
    name = endpoint.model.lower()
    host = remote.get(name) or remote.get(f"{name}:latest")
    if host or not (remote or endpoint.provider == OLLAMA):
        return host
    # Only Ollama knows every way to write a model's name.
    return (await _shown(ollama, endpoint.model, key)).remote_host


async def _tags(endpoint: Endpoint, key: str | None = None) -> list[_Tag]:
    async with _request(endpoint, "/api/tags", key=key) as response:
        return _Tags.model_validate_json(await _body(response)).models or []


async def _shown(endpoint: Endpoint, name: str, key: str | None = None) -> _Shown:
    async with _request(endpoint, "/api/show", {"model": name}, key=key) as response:
        return _Shown.model_validate_json(await _body(response))


async def _calls_tools(endpoint: Endpoint, name: str) -> bool | None:
    try:
        capabilities = (await _shown(endpoint, name)).capabilities
    except ModelError:  # One damaged model must not hide the others.
        return None
    return None if capabilities is None else "tools" in capabilities


async def download(endpoint: Endpoint, on_progress: Callable[[DownloadProgress], None]) -> None:
    """Cancelling hangs up, which stops Ollama. It resumes from there the next time."""
    layers: dict[str, _PullLine] = {}
    body = {"model": endpoint.model}
    async with _request(endpoint, "/api/pull", body, timeouts=_DOWNLOAD_TIMEOUTS) as response:
        async for raw in response.content:
            line = _PullLine.model_validate_json(raw)
            if "file does not exist" in line.error:
                raise ModelError(f"Ollama's library has no model called {endpoint.model!r}.")
            if line.error:
                raise ModelError(explain(endpoint, detail=line.error))
            if line.status == "success":
                return
            if line.digest:
                layers[line.digest] = line
            done_bytes = sum(layer.completed for layer in layers.values())
            total_bytes = sum(layer.total for layer in layers.values())
            on_progress(DownloadProgress(done_bytes, total_bytes))
    raise ModelError("The download stopped early. Start it again to carry on from there.")


@contextlib.asynccontextmanager
async def _request(
    endpoint: Endpoint,
    path: str,
    body: dict[str, Any] | None = None,
    *,
    key: str | None = None,
    timeouts: dict[str, Any] = _QUERY_TIMEOUTS,
) -> AsyncIterator["ClientResponse"]:
    await asyncio.to_thread(import_module, "aiohttp")  # Here it would stall the window.
    import aiohttp

    url, timeout = f"{endpoint.address}{path}", aiohttp.ClientTimeout(**timeouts)
    try:
        async with (
            aiohttp.ClientSession(timeout=timeout, trust_env=not is_loopback(url)) as session,
            session.request(
                "POST" if body else "GET",
                url,
                json=body,
                headers={"Authorization": f"Bearer {key}"} if key else None,
                allow_redirects=False,
            ) as response,
        ):
            if response.status == 404 and not body:
                raise _wrong_kind(endpoint)
            if response.status != 200:
                detail = redact((await _body(response)).decode(errors="replace"), [key])
                cause = explain(endpoint, status=response.status, detail=detail)
                raise _HttpError(cause, response.status)
            yield response
    except aiohttp.ClientSSLError:
        raise _Unreachable(explain(endpoint, kind="certificate")) from None
    except aiohttp.ClientConnectorError:
        raise _Unreachable(explain(endpoint, kind="unreachable")) from None
    except TimeoutError:
        raise ModelError(explain(endpoint, kind="timeout")) from None
    except (aiohttp.ClientConnectionError, aiohttp.ClientPayloadError):
        raise ModelError(explain(endpoint, kind="cut_off")) from None
    except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, ValueError):
        raise _wrong_kind(endpoint) from None


async def _body(response: "ClientResponse") -> bytes:
    try:
        await response.content.readexactly(_MAX_ANSWER_BYTES)
    except asyncio.IncompleteReadError as whole:
        return whole.partial
    raise ModelError(f"The server's answer is larger than {_MAX_ANSWER_BYTES:,} bytes.")


def _wrong_kind(endpoint: Endpoint) -> ModelError:
    if endpoint.provider == OLLAMA:
        return _HttpError(f"The server at {endpoint.server} does not answer as Ollama does.", 404)
    return _HttpError(
        f"The server at {endpoint.server} gave no list of models. Most addresses end in /v1.", 404
    )
