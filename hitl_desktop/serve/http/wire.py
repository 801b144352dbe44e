"""Genkit's wire format: `{"data": …}` comes in, and `{"result": …}` or a stream goes out."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Generic, TypeVar

from aiohttp import web
from pydantic import BaseModel, ValidationError

from hitl_desktop.core.errors import HitlError, Refusal

Data = TypeVar("Data", bound=BaseModel)

OnText = Callable[[str], None]

_EVENT_STREAM = "text/event-stream"
_PROBLEMS_SHOWN = 5
_GENKIT_STATUSES = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    409: "ABORTED",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
}
_REFUSAL_CODES = {
    "token_needed": 401,
    "not_served": 403,
    "window_only": 403,
    "unknown_request": 404,
    "already_decided": 409,
    "expired": 409,
    "void": 409,
    "wrong_fingerprint": 409,
}


class _Envelope(BaseModel, Generic[Data]):
    data: Data


async def read_data(request: web.Request, kind: type[Data]) -> Data:
    try:
        envelope = _Envelope[kind].model_validate_json(await request.read())  # type: ignore[valid-type]
    except ValidationError as error:
        problems = (
            f"{'.'.join(map(str, each['loc']))[:80] or 'body'}: "
            + each["msg"].removeprefix("Value error, ")
            for each in error.errors()[:_PROBLEMS_SHOWN]
        )
        raise Refusal("bad_request", f"{'; '.join(problems)}.") from None
    return envelope.data


async def respond(
    request: web.Request, flow: Callable[[OnText], Awaitable[BaseModel]]
) -> web.StreamResponse:
    """The flow runs to its end even if the caller hangs up."""
    if not _wants_stream(request):
        return web.json_response(text=_json(_result(await flow(lambda _: None))) + "\n")

    texts: asyncio.Queue[str | None] = asyncio.Queue()
    flowing = asyncio.ensure_future(flow(texts.put_nowait))
    flowing.add_done_callback(lambda _: texts.put_nowait(None))
    response = web.StreamResponse(headers={"Content-Type": _EVENT_STREAM})

    async def send(prefix: str, payload: dict[str, Any]) -> None:
        with suppress(ConnectionError):
            await response.prepare(request)
            await response.write(f"{prefix}: {_json(payload)}\n\n".encode())

    while (text := await texts.get()) is not None:
        await send("data", {"message": text})
    try:
        await send("data", _result(flowing.result()))
    except HitlError as error:
        if not response.prepared:
            raise  # Nothing is sent yet, so it can still have a status of its own.
        await send("error", {"error": _error(code_of(error), str(error))})
    return response


def error_response(code: int, message: str) -> web.Response:
    headers = {"WWW-Authenticate": "Bearer"} if code == 401 else None
    return web.json_response(text=_json(_error(code, message)) + "\n", status=code, headers=headers)


def code_of(error: HitlError) -> int:
    return _REFUSAL_CODES.get(error.code, 400) if isinstance(error, Refusal) else 500


def _wants_stream(request: web.Request) -> bool:
    stream = request.query.get("stream", "false").lower()
    if stream not in ("true", "false"):
        raise Refusal("bad_request", "The query's stream is true or false.")
    return stream == "true" or _EVENT_STREAM in request.headers.get("Accept", "")


def _result(value: BaseModel) -> dict[str, Any]:
    return {"result": value.model_dump(mode="json")}


def _error(code: int, message: str) -> dict[str, Any]:
    status = _GENKIT_STATUSES.get(code, "INVALID_ARGUMENT")
    # Genkit's client prints `details`, and "undefined" where there is none.
    return {"code": code, "status": status, "message": message, "details": ""}


def _json(value: object) -> str:
    """ASCII only, since it may go straight to a terminal."""
    return json.dumps(value, ensure_ascii=True)
