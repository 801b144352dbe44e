"""`servers`: add MCP servers, list their tools, and say what each may do."""

import sys
from collections.abc import Container, Iterator
from contextlib import nullcontext
from pathlib import Path

from hitl_desktop.cli.command import Command, Subcommands, add_command, say, table
from hitl_desktop.core.errors import HitlError
from hitl_desktop.engine.mcp.launch import MAX_CONFIG_CHARS, read_config
from hitl_desktop.engine.mcp.permissions import Rule, read_limit
from hitl_desktop.engine.services.left_out import left_out_tools
from hitl_desktop.engine.services.mcp_servers import McpServers, Permission, Server, ServerTool
from hitl_desktop.engine.workspace.workspace import Workspace


def register(subcommands: Subcommands) -> None:
    parser = add_command(subcommands, "servers", "list MCP servers and their tools", show)
    actions = parser.add_subparsers(metavar="ACTION")

    parser = add_command(actions, "add", "add the servers of an mcpServers JSON file", add)
    parser.add_argument("file", metavar="FILE", help="- reads standard input")

    add_command(actions, "remove", "remove a server, its permissions and secrets", remove, "name")
    add_command(actions, "refresh", "ask every server for its tools", refresh)

    parser = add_command(actions, "offer", "let outside agents ask to run its tools", offer, "name")
    parser.add_argument("--off", action="store_true", help="take the offer back")

    parser = add_command(actions, "permit", "say when one tool asks", permit)
    parser.add_argument("tool", metavar="TOOL", help="as listed, such as git__git_status")
    choice = parser.add_mutually_exclusive_group(required=True)
    for mode, text in (("ask", "always ask"), ("read", "never ask"), ("off", "switch it off")):
        choice.add_argument(f"--{mode}", dest="mode", action="store_const", const=mode, help=text)
    choice.add_argument("--ask-above", nargs=2, metavar=("ARGUMENT", "N"))
    choice.add_argument("--ask-unless", nargs=2, metavar=("ARGUMENT", "TEXT"))


async def show(command: Command) -> int:
    async with command.open_to_read() as workspace:
        return await _report(command, workspace)


async def add(command: Command) -> int:
    launches = read_config(_read(command.file))
    async with command.open() as workspace:
        if warning := await McpServers(workspace).add(launches):
            say([warning], error=True)
        for name in launches:
            await McpServers(workspace).refresh(name)
        return await _report(command, workspace, contacted=launches)


async def remove(command: Command) -> int:
    async with command.open() as workspace:
        await McpServers(workspace).remove(command.name)
        return await _report(command, workspace)


async def refresh(command: Command) -> int:
    async with command.open() as workspace:
        mcp = McpServers(workspace)
        await mcp.refresh()
        return await _report(command, workspace, [each.name for each in await mcp.servers()])


async def offer(command: Command) -> int:
    async with command.open() as workspace:
        await McpServers(workspace).offer(command.name, on=not command.off)
        return await _report(command, workspace)


async def permit(command: Command) -> int:
    permission: Permission = command.mode
    if command.ask_above:
        permission = Rule(argument=command.ask_above[0], above=read_limit(command.ask_above[1]))
    elif command.ask_unless:
        permission = Rule(argument=command.ask_unless[0], is_not=command.ask_unless[1])
    async with command.open() as workspace:
        mcp = McpServers(workspace)
        tools = {t.name_for_model: t for server in await mcp.servers() for t in server.tools}
        if command.tool not in tools:
            raise HitlError(f"There is no tool {command.tool!r}. See: hitl-desktop servers")
        await mcp.permit(tools[command.tool], permission)
        return await _report(command, workspace)


def _read(file: str) -> bytes:
    try:
        with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as source:
            return source.read(MAX_CONFIG_CHARS + 1)
    except OSError as error:
        raise HitlError(f"Cannot read that file: {error.strerror}.") from None


async def _report(command: Command, workspace: Workspace, contacted: Container[str] = ()) -> int:
    servers = await McpServers(workspace).servers()
    command.report(servers, _lines(servers))
    if left_out := await left_out_tools(workspace):
        say([f"{left_out.summary} {left_out.cause}"], error=True)
    failed = [each for each in servers if each.problem and each.name in contacted]
    say((f"hitl-desktop: {each.name}: {each.problem}" for each in failed), error=True)
    return 1 if failed else 0


def _permission(tool: ServerTool) -> str:
    return f"{tool.permission} (left out)" if tool.left_out else tool.permission


def _lines(servers: list[Server]) -> Iterator[str]:
    if not servers:
        yield "No servers yet. Add some with: hitl-desktop servers add FILE"
    for server in servers:
        yield ""
        yield f"{server.name}: {server.address}"
        if server.offered:
            yield "  Offered to outside agents. Their calls ask, whatever a tool's permission."
        if server.problem:
            yield f"  Not available. {server.problem}"
        if server.unusable:
            yield f"  {server.about_unusable}"
        if server.tools:
            rows = ((t.name_for_model, _permission(t), ", ".join(t.hints)) for t in server.tools)
            lines = table(("Tool", "Permission", "Server's hints (unverified)"), rows)
            yield from (f"  {line}" for line in lines)
