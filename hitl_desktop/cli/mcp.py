"""`mcp`: the built-in tools and the offered servers, for an outside agent."""

from argparse import ArgumentTypeError
from contextlib import suppress

from hitl_desktop.app.agent_calls import MAX_WAIT_SECONDS
from hitl_desktop.cli.command import Command, Subcommands, add_command
from hitl_desktop.core.version import VERSION


def register(subcommands: Subcommands) -> None:
    parser = add_command(subcommands, "mcp", "serve the tools to an outside agent over MCP", mcp)
    about = 'how long a paused call waits before it returns "pending" (45)'
    parser.add_argument("--wait", type=_seconds, default=45, metavar="SECONDS", help=about)


async def mcp(command: Command) -> None:
    from hitl_desktop.serve.mcp.server import serve  # The SDK is slow to import.

    await serve(command.options(), command.wait, VERSION)


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) <= MAX_WAIT_SECONDS:
            return float(text)
    raise ArgumentTypeError(f"give a number of seconds from 0 to {MAX_WAIT_SECONDS}")
