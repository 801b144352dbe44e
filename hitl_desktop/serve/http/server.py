"""Listens on loopback, and turns away whatever a web page could send."""

import errno
import os
import re
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from functools import partial

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from hitl_desktop.core.errors import HitlError
from hitl_desktop.engine.workspace.workspace import Workspace
from hitl_desktop.serve.http.flows import Decision, Flows, Transfer
from hitl_desktop.serve.http.token import Token
from hitl_desktop.serve.http.wire import code_of, error_response, read_data, respond

MAX_BODY_BYTES = 256 * 1024
MAX_REQUESTS_AT_ONCE = 200

_OUR_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_ROUTES = "POST /transferFlow and POST /decideFlow"
_SHUTDOWN_S = 1


@asynccontextmanager
async def serving(workspace: Workspace, port: int, token: Token) -> AsyncIterator[int]:
    """Yields the port, which the system picks if `port` is 0."""
    if workspace.name != "practice" or workspace.options.uses_servers:
        raise HitlError("Only the practice workspace is served, and only with the built-in tools.")
    runner = web.AppRunner(
        _app(workspace, token), access_log=None, auto_decompress=False, shutdown_timeout=_SHUTDOWN_S
    )
    with _loopback_sockets(port) as sockets:
        await runner.setup()
        try:
            for each in sockets:
                await web.SockSite(runner, each, backlog=MAX_REQUESTS_AT_ONCE).start()
            yield sockets[0].getsockname()[1]
        finally:
            await runner.cleanup()


def _app(workspace: Workspace, token: Token) -> web.Application:
    async def admitted(request: web.Request) -> Flows:
        flows = Flows(workspace, token, request.headers.get("Authorization", ""))
        await flows.admit()
        return flows

    async def greet(_: web.Request) -> web.Response:
        return web.Response(text=f"HITL Desktop serves its practice bank at {_ROUTES}.\n")

    async def transfer(request: web.Request) -> web.StreamResponse:
        flows = await admitted(request)
        return await respond(request, partial(flows.transfer, await read_data(request, Transfer)))

    async def decide(request: web.Request) -> web.StreamResponse:
        flows = await admitted(request)
        return await respond(request, partial(flows.decide, await read_data(request, Decision)))

    app = web.Application(
        client_max_size=MAX_BODY_BYTES, middlewares=[_no_web_pages, _limited(), _errors_as_json]
    )
    app.router.add_get("/", greet)
    app.router.add_post("/transferFlow", transfer)
    app.router.add_post("/decideFlow", decide)
    return app


@web.middleware
async def _no_web_pages(request: web.Request, handler: Handler) -> web.StreamResponse:
    """A page gives itself away by its Host (DNS rebinding), its Origin or its form's type."""
    host = request.headers.get("Host", "")
    if not _OUR_HOST.fullmatch(host):
        return error_response(403, "The Host must be localhost, 127.0.0.1 or [::1].")
    if any(origin != f"http://{host}" for origin in request.headers.getall("Origin", ())):
        return error_response(403, "A request from another Origin is refused.")
    if request.method == "POST" and request.content_type != "application/json":
        return error_response(415, "The Content-Type must be application/json.")
    return await handler(request)


def _limited() -> Middleware:
    under_way = 0

    @web.middleware
    async def limit(request: web.Request, handler: Handler) -> web.StreamResponse:
        nonlocal under_way
        if under_way >= MAX_REQUESTS_AT_ONCE:
            return error_response(429, f"{MAX_REQUESTS_AT_ONCE} requests are under way already.")
        under_way += 1
        try:
            return await handler(request)
        finally:
            under_way -= 1

    return limit


@web.middleware
async def _errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except HitlError as error:
        return error_response(code_of(error), str(error))
    except web.HTTPRequestEntityTooLarge:
        return error_response(413, f"The body is larger than {MAX_BODY_BYTES // 1024} KiB.")
    except (web.HTTPNotFound, web.HTTPMethodNotAllowed) as error:
        return error_response(error.status, f"{error.reason}. The routes are {_ROUTES}.")


@contextmanager
def _loopback_sockets(port: int) -> Iterator[list[socket.socket]]:
    """`localhost` may mean either address, so no other program may hold the port on the other."""
    with ExitStack() as opened:
        sockets = []
        for family, host in ((socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::1")):
            try:
                listening = socket.create_server((host, port), family=family)
            except OSError as error:
                number = error.errno or errno.EINVAL
                if family == socket.AF_INET6 and number != errno.EADDRINUSE:
                    continue  # This system has no IPv6.
                message = f"Cannot listen on port {port}: {os.strerror(number)}. Try --port N."
                raise HitlError(message) from None
            sockets.append(opened.enter_context(listening))
            port = listening.getsockname()[1]
        yield sockets
