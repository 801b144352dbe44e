"""Outside agents reach only the servers that the person offers, and always through the gate."""

import asyncio
from datetime import timedelta
from decimal import Decimal

import pytest

from hitl_desktop.app.backups import back_up, restore
from hitl_desktop.app.offered_tools import OfferedTools
from hitl_desktop.core.errors import Refusal
from hitl_desktop.engine.mcp.permissions import Rule
from hitl_desktop.engine.services.access import set_access
from hitl_desktop.engine.services.allowances import Allowances
from hitl_desktop.engine.services.mcp_servers import McpServers
from hitl_desktop.testing import ScriptedModel, tool_call
from tests.faults.test_outside_agents import Agent, approve, refuses_elsewhere
from tests.support.harness import open_app
from tests.support.servers import PAY, FakeServer, add_servers, eventually, first_tool


@pytest.fixture
def server(tmp_path):
    return FakeServer(tmp_path / "server")


@pytest.fixture
async def app(data_dir, server):
    async with open_app(data_dir, ScriptedModel(tool_call("shop__pay")), via="window") as app:
        await (await add_servers(app.workspace, shop=server.entry)).offer("shop")
        yield app


async def test_no_permission_of_the_assistant_lets_an_agent_through(app, server):
    servers, agent = McpServers(app.workspace), Agent(app)
    for done, permission in enumerate(["ask", "read", Rule(argument="amount", above=Decimal(50))]):
        await servers.permit(await first_tool(servers), permission)
        asked = await agent("shop__pay", amount=1)
        request = await refuses_elsewhere(app)
        assert (asked["id"], request.reasons[0]) == (request.id, "outside_agent")
        assert len(server.calls) == done
        await approve(app)
        told = await agent.status(asked)
        assert (told["status"], told["result"]) == ("completed", "Served with None")
    assert len(await app.audit.entries(event="performed")) == len(server.calls) == 3
    await servers.permit(await first_tool(servers), "off")
    assert (await agent("shop__pay"))["code"] == "unknown_tool"


async def test_an_allowance_is_for_all_agents_or_for_the_assistant_and_never_both(app, server):
    async def allow():
        (request,) = await app.pending()
        await app.approve(request.id, request.fingerprint, allow_for=timedelta(hours=1))

    agent, another = Agent(app), Agent(app, "Another")
    await app.ask("Pay")
    await allow()
    await agent("shop__pay")
    await allow()
    for amount in range(3):
        await app.decline((await agent("shop__pay", amount=amount))["id"])
        assert (await agent("shop__pay", amount=amount))["code"] == "already_declined"
    assert (await agent("shop__pay", amount=9))["code"] == "already_declined"

    told = await another.status(await another("shop__pay"), wait_seconds=30)
    assert (told["status"], len(server.calls), await app.pending()) == ("completed", 3, [])
    await McpServers(app.workspace).offer("shop", on=False)
    (left,) = await Allowances(app.workspace).in_force()
    assert (left.callers, left.uses) == ("assistant", 0)


async def test_taking_the_offer_back_voids_only_the_agents_requests(app, server):
    agent, (own,) = Agent(app), (await app.ask("Pay")).pending
    asked = await agent("shop__pay", amount=1)
    await McpServers(app.workspace).offer("SHOP", on=False)
    assert "no longer offered" in (await agent.status(asked))["receipt"]
    assert (await agent("shop__pay"))["code"] == "unknown_tool"
    assert ([each.id for each in await app.pending()], server.calls) == ([own.id], [])
    assert {"server_offered", "server_withdrawn"} <= {e.event for e in await app.audit.entries()}


async def test_a_repeat_joins_a_call_that_is_running_or_in_doubt(app, server):
    agent = Agent(app)
    asked = await agent("shop__pay", how="hang")
    (request,) = await app.pending()
    approving = asyncio.create_task(approve(app))
    await eventually(lambda: server.calls)
    assert "still running" in (await agent("shop__pay", how="hang"))["message"]
    await app.cancel(request.conversation)
    await approving
    assert (await agent("shop__pay", how="hang"))["status"] == "pending"
    (question,) = await app.pending()
    await app.answer(question.id, "It happened")
    assert ((await agent.status(asked))["status"], len(server.calls)) == ("completed", 1)


async def test_calls_that_differ_in_any_argument_are_not_joined(app, server):
    server.offer(PAY | {"inputSchema": {"type": "object"}})
    await McpServers(app.workspace).refresh()
    for arguments in ({"reason": "Rent"}, {"reason": "Gift"}, {"all": 1}, {"all": True}):
        await Agent(app)("shop__pay", **arguments)
    assert len(await app.pending()) == 4


async def test_an_offer_needs_the_person_and_no_restore_brings_it_back(data_dir, server, tmp_path):
    async with open_app(data_dir, via="window", workspace="own") as app:
        options, backup = app.workspace.options, tmp_path / "offered.backup"
        servers, listed = await add_servers(app.workspace, shop=server.entry), OfferedTools(options)
        await servers.offer("shop")
        assert (await listed.read(), (await Agent(app)("shop__pay"))["code"]) == ([], "not_allowed")
        await set_access(app.workspace, agents_allowed=True)
        assert [each.name for each in await listed.read()] == ["shop__pay"]
        await back_up(options, backup)
        await servers.offer("shop", on=False)
    await restore(options, backup)
    assert await listed.read() == []
    async with open_app(data_dir, workspace="own") as app:
        with pytest.raises(Refusal, match="Only the window may offer"):
            await McpServers(app.workspace).offer("shop")
