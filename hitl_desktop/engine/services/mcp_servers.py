"""A workspace's MCP servers, and what the person allows their tools. No tool can reach this."""

import asyncio
from collections.abc import Container, Mapping
from typing import Literal

from pydantic import Field

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.ids import new_id
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.mcp_callers import Access
from hitl_desktop.engine.mcp import registry, secrets
from hitl_desktop.engine.mcp.launch import Launch
from hitl_desktop.engine.mcp.permissions import Rule, in_words
from hitl_desktop.engine.mcp.tables import Mode, ServerRow, ServerToolRow
from hitl_desktop.engine.services.views import View
from hitl_desktop.engine.workspace.workspace import Workspace

Permission = Literal["ask", "read", "off"] | Rule


class ServerTool(View):
    server: str
    name: str
    name_for_model: str
    description: str
    arguments: list[str]
    hints: list[str]
    """The server's own claims. They lower nothing."""
    mode: Mode
    rule: Rule | None
    changed: bool
    left_out: bool = False
    """It is switched on, but the model has no room for it."""
    permission: str = Field(exclude=True)
    definition: str = Field(exclude=True)

    @property
    def is_standing(self) -> bool:
        """Whether it may run without asking."""
        return self.mode in ("read", "rule")


class Server(View):
    name: str
    address: str
    problem: str | None
    offered: bool
    """Whether outside agents may ask to run its tools."""
    tools: list[ServerTool]
    unusable: list[str]
    """Tools whose definition is malformed or too large, if this program has listed the server."""

    @property
    def about_unusable(self) -> str:
        return f"Left out, as malformed or too large: {', '.join(self.unusable)}."


class McpServers:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.available = workspace.options.uses_servers

    async def servers(self) -> list[Server]:
        """As last seen. It starts no server."""

        def read(transaction: Transaction) -> list[Server]:
            session, left_out = transaction.session, set(transaction.toolbox.left_out())
            return [
                Server(
                    name=server.name,
                    address=Launch.model_validate(server.launch).address,
                    problem=server.problem,
                    offered=registry.is_offered(session, server),
                    tools=[_view(t, left_out) for t in registry.tools_of(session, server.name)],
                    unusable=self._workspace.servers.unusable.get(server.id, []),
                )
                for server in registry.servers(session)
            ]

        return await self._workspace.read(read)

    async def add(self, launches: Mapping[str, Launch]) -> str | None:
        """Add all of these or none. `refresh` then lists their tools, which all ask.

        Returns a warning if there were secrets and no keyring took them.
        """
        rows, kept = [], {}
        for name, launch in launches.items():
            stored, found = secrets.conceal(name, launch)
            row = ServerRow(name=name, id=new_id("mcp"), launch=stored.model_dump(mode="json"))
            rows.append(row)
            kept[row.id] = found

        def add(transaction: Transaction) -> None:
            for row in rows:
                registry.add(transaction, row, self._workspace.person)

        await self._workspace.servers.change(add)
        fleeting = await asyncio.to_thread(
            lambda: [name for each in kept.items() for name in secrets.store(*each)]
        )
        if not fleeting:
            return None
        return (
            "No keyring took the secrets, so they last only until this program ends. "
            f"Next time, set these environment variables: {', '.join(fleeting)}."
        )

    async def refresh(self, name: str | None = None) -> None:
        """Start one server, or all, and list its tools. A failure becomes its `problem`."""
        await self._workspace.servers.refresh(name)

    async def remove(self, name: str) -> None:
        servers, person = self._workspace.servers, self._workspace.person
        server = await self._workspace.read(lambda t: registry.find_server(t.session, name))
        # The secrets go first: without the server, nothing could remove them later.
        await asyncio.to_thread(secrets.forget, server.id, Launch.model_validate(server.launch))
        await servers.change(lambda t: registry.remove(t, name, person))
        await servers.hang_up(server.id)

    async def offer(self, name: str, *, on: bool = True) -> None:
        """To outside agents. Taking it back voids their waiting requests."""
        person = self._workspace.person
        await self._workspace.servers.change(lambda t: registry.offer(t, name, person, on=on))

    async def permit(self, shown: ServerTool, permission: Permission) -> None:
        """A permission is for the definition that the person saw. `"ask"` revokes it."""

        def permit(transaction: Transaction) -> None:
            tool = transaction.session.get(ServerToolRow, (shown.server, shown.name))
            lowers = permission not in ("ask", "off")
            if lowers:  # It approves calls in advance.
                access = Access.load(transaction.session)
                access.require(self._workspace.person, "let a tool run without asking")
            if tool is None or (lowers and registry.definition(tool) != shown.definition):
                raise Refusal("tool_changed", f"{shown.name} has just changed. Look at it again.")
            registry.permit(transaction, tool, permission, self._workspace.person)

        await self._workspace.servers.change(permit)


def addresses(launches: Mapping[str, Launch]) -> dict[str, str]:
    """What each server would run or reach, without its secrets, to show before it is added."""
    return {name: secrets.conceal(name, each)[0].address for name, each in launches.items()}


def _view(tool: ServerToolRow, left_out: Container[str]) -> ServerTool:
    name_for_model = registry.name_for_model(tool.server, tool.name)
    return ServerTool(
        server=tool.server,
        name=tool.name,
        name_for_model=name_for_model,
        description=tool.description,
        arguments=registry.argument_names(tool),
        hints=tool.hints,
        mode=tool.mode,
        rule=Rule.model_validate(tool.rule) if tool.rule else None,
        changed=tool.changed,
        left_out=name_for_model in left_out,
        permission=in_words(tool.mode, tool.rule),
        definition=registry.definition(tool),
    )
