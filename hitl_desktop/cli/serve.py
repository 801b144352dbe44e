"""`serve`: the HTTP flow, by itself or beside the window."""

import asyncio
import sys
from argparse import ArgumentTypeError
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from hitl_desktop.cli.command import Command, Subcommands, add_command
from hitl_desktop.core.errors import HitlError
from hitl_desktop.engine.workspace.workspace import Workspace
from hitl_desktop.serve.http.token import Token
from hitl_desktop.ui.app import run_window

_MAX_PORT = 65_535


def register(subcommands: Subcommands) -> None:
    parser = add_command(subcommands, "serve", "serve the practice bank over HTTP", serve)
    parser.add_argument("--port", type=_port, default=8080, metavar="N", help="(8080; 0 picks one)")
    parser.add_argument("--window", action="store_true", help="also show the window")


def serve(command: Command) -> int:
    options = command.options(via="http", uses_servers=False)
    if options.workspace != "practice":
        raise HitlError("Only the practice workspace is served: a caller can approve payments.")

    from hitl_desktop.serve.http.server import serving  # aiohttp is slow to import.

    def tell(token: str) -> None:
        line = f"The model is on another computer, so callers need Authorization: Bearer {token}"
        print(line, file=sys.stderr if command.json else sys.stdout, flush=True)

    @asynccontextmanager
    async def announced(workspace: Workspace) -> AsyncIterator[None]:
        token, value = Token(tell), {}
        is_needed = await workspace.sending.leaves_this_computer()
        async with serving(workspace, command.port, token) as port:
            value["url"] = url = f"http://localhost:{port}/transferFlow"
            if is_needed and not token.is_set:
                value["token"] = token.value
            command.report(value, [f"Serving {url} (Ctrl+C stops it)"])
            sys.stdout.flush()
            if is_needed:
                token.needed()
            yield

    if command.window:
        return run_window(replace(options, via="window"), beside=announced)

    async def until_stopped() -> int:
        async with Workspace.open(options) as workspace, announced(workspace):
            return await asyncio.Future[int]()

    return asyncio.run(until_stopped())


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) <= _MAX_PORT):
        raise ArgumentTypeError(f"a port is a number from 0 to {_MAX_PORT}")
    return int(text)
