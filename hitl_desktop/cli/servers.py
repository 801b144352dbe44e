"""`servers`: add MCP servers, list their tools, and say what each may do."""

import sys
from argparse import Namespace
from collections.abc import Container, Iterator
from contextlib import nullcontext
from pathlib import Path

from hitl_desktop.cli.command import Subcommands, add_command, options_from, report, say, table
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

    parser = add_command(actions, "permit", "say when one tool asks", permit)
    parser.add_argument("tool", metavar="TOOL", help="as listed, such as git__git_status")
    choice = parser.add_mutually_exclusive_group(required=True)
    for mode, text in (("ask", "always ask"), ("read", "never ask"), ("off", "switch it off")):
        choice.add_argument(f"--{mode}", dest="mode", action="store_const", const=mode, help=text)
    choice.add_argument("--ask-above", nargs=2, metavar=("ARGUMENT", "N"))
    choice.add_argument("--ask-unless", nargs=2, metavar=("ARGUMENT", "TEXT"))


async def show(arguments: Namespace) -> int:
    async with Workspace.open_to_read(options_from(arguments)) as workspace:
        return await _report(arguments, workspace)


async def add(arguments: Namespace) -> int:
    launches = read_config(_read(arguments.file))
    async with Workspace.open(options_from(arguments)) as workspace:
        if warning := await McpServers(workspace).add(launches):
            say([warning], error=True)
        for name in launches:
            await McpServers(workspace).refresh(name)
        return await _report(arguments, workspace, contacted=launches)


async def remove(arguments: Namespace) -> int:
    async with Workspace.open(options_from(arguments)) as workspace:
        await McpServers(workspace).remove(arguments.name)
        return await _report(arguments, workspace)


async def refresh(arguments: Namespace) -> int:
    async with Workspace.open(options_from(arguments)) as workspace:
        mcp = McpServers(workspace)
        await mcp.refresh()
        return await _report(arguments, workspace, [each.name for each in await mcp.servers()])


async def permit(arguments: Namespace) -> int:
    permission: Permission = arguments.mode
    if arguments.ask_above:
        permission = Rule(argument=arguments.ask_above[0], above=read_limit(arguments.ask_above[1]))
    elif arguments.ask_unless:
        permission = Rule(argument=arguments.ask_unless[0], is_not=arguments.ask_unless[1])
    async with Workspace.open(options_from(arguments)) as workspace:
        mcp = McpServers(workspace)
        tools = {t.name_for_model: t for server in await mcp.servers() for t in server.tools}
        if arguments.tool not in tools:
            raise HitlError(f"There is no tool {arguments.tool!r}. See: hitl-desktop servers")
        await mcp.permit(tools[arguments.tool], permission)
        return await _report(arguments, workspace)


def _read(file: str) -> bytes:
    try:
        with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as source:
            return source.read(MAX_CONFIG_CHARS + 1)
    except OSError as error:
        raise HitlError(f"Cannot read that file: {error.strerror}.") from None


async def _report(
    arguments: Namespace, workspace: Workspace, contacted: Container[str] = ()
) -> int:
    servers = await McpServers(workspace).servers()
    report(arguments, workspace.name, servers, _lines(servers))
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
        if server.problem:
            yield f"  Not available. {server.problem}"
        if server.tools:
            rows = ((t.name_for_model, _permission(t), ", ".join(t.hints)) for t in server.tools)
            lines = table(("Tool", "Permission", "Server's hints (unverified)"), rows)
            yield from (f"  {line}" for line in lines)
