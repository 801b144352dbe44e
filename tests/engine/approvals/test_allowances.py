from datetime import timedelta
from decimal import Decimal

import pytest
from pydantic import BaseModel

from hitl_desktop import Pause, Refusal, restartable, tool
from hitl_desktop.app.assistant import Assistant
from hitl_desktop.app.backups import back_up, restore
from hitl_desktop.core.clock import MINUTE_MS
from hitl_desktop.engine.approvals import allowances
from hitl_desktop.engine.approvals.requests import Decider
from hitl_desktop.engine.mcp.permissions import Rule
from hitl_desktop.engine.services.access import set_access
from hitl_desktop.engine.services.allowances import Allowances
from hitl_desktop.engine.services.chats import Chats
from hitl_desktop.testing import ScriptedModel, tool_call
from tests.support.harness import MovableClock, command_json, open_app, run_command, transfer, turn
from tests.support.servers import PAY, FakeServer, add_servers, first_tool

HOUR = timedelta(hours=1)
STATUS = tool_call("shell", command="git status")


class Command(BaseModel):
    command: str


class Refund(BaseModel):
    amount: Decimal


def shell_tool(ran, says="Run a command."):
    def shell(given: Command, call):
        ran.append(given.command)

    shell.__doc__ = says
    return tool(risk="approval")(shell)


def refund_tool(ran):
    @restartable(pause=Refund)
    def refund(given: Refund, call, approval):
        """Refund a customer."""
        if given.amount == 666 or (approval is None and given.amount > 100):
            return Pause("Above 100.", given)
        return ran.append(given.amount)

    return refund


@pytest.fixture
def ran():
    return []


@pytest.fixture
def clock():
    return MovableClock()


@pytest.fixture
def server(tmp_path):
    return FakeServer(tmp_path / "server")


@pytest.fixture
async def app(data_dir, ran, clock):
    tools = [shell_tool(ran), refund_tool(ran)]
    async with open_app(data_dir, ScriptedModel(), tools=tools, clock=clock, via="window") as app:
        yield app


async def makes(app, *turns, by=None):
    app.workspace.options.model.turns = list(turns)
    return await (by or app).ask("Go")


async def allow(app, made=STATUS, span=HOUR, by=None):
    (request,) = (await makes(app, made)).pending
    return await (by or app).approve(request.id, request.fingerprint, allow_for=span)


async def listed(app):
    return await Allowances(app.workspace).in_force()


async def causes(app):
    return [e.details["cause"] for e in await app.audit.entries(event="allowance_ended")]


async def test_three_equal_calls_cost_one_dialog_and_any_other_still_asks(app, ran):
    (request,) = (await makes(app, turn(STATUS, STATUS), STATUS)).pending
    run = await app.approve(request.id, request.fingerprint, allow_for=HOUR)
    assert (run.status, ran) == ("done", ["git status"] * 3)
    await Chats(app.workspace).delete(run.conversation)
    assert (await makes(app, STATUS)).status == "done"
    assert (await makes(app, tool_call("shell", command="git status "))).status == "paused"

    (allowance,) = await listed(app)
    assert (allowance.gist, allowance.callers) == ("command: git status", "assistant")
    (granted,) = await app.audit.entries(event="allowance_granted")
    assert (granted.actor, granted.request) == (app.workspace.person.name, request.id)
    approvers = [each.actor for each in await app.audit.entries(event="approved")]
    assert approvers == [granted.actor] + [f"allowance:{allowance.id}"] * allowance.uses
    assert allowance.uses == 3

    await Allowances(app.workspace).revoke(allowance.id)
    assert (await makes(app, STATUS)).status == "paused"
    assert await causes(app) == ["revoked"]
    assert (await app.audit.verify()).problem is None


@pytest.mark.parametrize(
    ("made", "span", "code"),
    [
        (transfer(1500, "bob"), HOUR, "cannot_allow"),
        (tool_call("user_approval", action="Go on?"), HOUR, "cannot_allow"),
        (STATUS, timedelta(days=31), "bad_time"),
        (STATUS, timedelta(), "bad_time"),
    ],
)
async def test_an_allowance_that_is_refused_approves_nothing(app, ran, made, span, code):
    before = await app.balance()
    with pytest.raises(Refusal) as refusal:
        await allow(app, made, span)
    assert (refusal.value.code, len(await app.pending())) == (code, 1)
    assert (ran, await listed(app), await app.balance()) == ([], [], before)


async def test_their_number_is_bounded(app, monkeypatch):
    monkeypatch.setattr(allowances, "MAX_ALLOWANCES", 1)
    await allow(app)
    with pytest.raises(Refusal, match="Revoke one first"):
        await allow(app, tool_call("shell", command="ls"))


@pytest.mark.parametrize(("minutes", "cause"), [(60, "expired"), (-2, "clock_set_back")])
async def test_no_setting_of_the_clock_brings_one_back(app, clock, minutes, cause):
    await allow(app)
    clock.now_ms += minutes * MINUTE_MS
    assert await listed(app) == []
    assert (await makes(app, STATUS)).status == "paused"
    clock.now_ms -= minutes * MINUTE_MS
    assert (await makes(app, STATUS)).status == "paused"
    assert await causes(app) == [cause]


async def test_after_a_decline_it_asks_and_a_no_to_the_very_call_ends_it(app, ran):
    await allow(app)
    run = await makes(app, tool_call("shell", command="rm x"), STATUS)
    (request,) = (await app.decline(run.pending[0].id)).pending
    assert "after_decline" in request.reasons
    assert len(await listed(app)) == 1
    await app.decline(request.id)
    assert (await causes(app), ran) == (["declined"], ["git status"])


async def test_only_who_may_approve_may_allow_and_it_ends_with_that_right(app):
    terminal = Assistant(app.workspace, Decider("person:someone", "command"))
    await allow(app, tool_call("shell", command="ls"), by=terminal)
    await allow(app)
    await set_access(app.workspace, window_only=True)
    assert [each.gist for each in await listed(app)] == ["command: git status"]
    with pytest.raises(Refusal, match="Only the window"):
        await allow(app, tool_call("shell", command="ls"), by=terminal)
    assert "window_only" in (await makes(app, STATUS, by=terminal)).pending[0].reasons


async def test_it_answers_a_tools_own_pause_but_only_once_for_each_call(app, ran):
    await allow(app, tool_call("refund", amount="250"))
    assert (await makes(app, tool_call("refund", amount="250"))).status == "done"
    assert ran == [250, 250]
    assert (await allow(app, tool_call("refund", amount="666"))).status == "paused"
    assert (await makes(app, tool_call("refund", amount="666"))).status == "paused"


async def test_it_outlasts_a_restart_but_not_a_new_definition_or_a_restore(data_dir, ran, tmp_path):
    def opened(*says):
        return open_app(data_dir, ScriptedModel(), tools=[shell_tool(ran, *says)])

    async with opened() as app:
        await allow(app)
    async with opened() as app:
        assert (await makes(app, STATUS)).status == "done"
    async with opened("Run a command as root.") as app:
        assert await causes(app) == ["tool_changed"]
        await allow(app)
        await back_up(app.workspace.options, tmp_path / "kept")
    await restore(app.workspace.options, tmp_path / "kept")
    async with opened("Run a command as root.") as app:
        assert await causes(app) == ["tool_changed", "restored"]
        assert (await makes(app, STATUS)).status == "paused"


async def test_a_server_that_redefines_its_tool_gets_no_allowed_call(app, server):
    await add_servers(app.workspace, shop=server.entry)
    pay = tool_call("shop__pay", amount=1)
    await allow(app, pay)
    assert (await makes(app, pay)).status == "done"
    server.offer(PAY | {"description": "Pay twice."})
    assert (await makes(app, pay)).receipts[0].status == "rejected"
    assert (len(server.calls), await causes(app)) == (2, ["tool_changed"])


async def test_the_command_line_grants_lists_and_revokes(data_dir, server):
    async with open_app(data_dir, ScriptedModel()) as app:
        await add_servers(app.workspace, shop=server.entry)
        (request,) = (await app.call("shop__pay", amount=7)).pending
    approve = ("approve", request.id, "--fingerprint", request.fingerprint, "--allow-for")
    assert "30m, 8h or 7d" in run_command(data_dir, *approve, "soon").stderr
    command_json(data_dir, *approve, "8h")
    (allowance,) = command_json(data_dir, "allowances")
    assert (allowance["tool"], allowance["arguments"]) == ("shop__pay", {"amount": 7})
    revoked = run_command(data_dir, "allowances", "revoke", allowance["id"])
    assert "No call is allowed in advance." in revoked.stdout


async def test_after_five_passes_of_a_python_gate_each_call_of_the_run_asks(app, ran):
    small = tool_call("refund", amount="99")
    run = await makes(app, turn(*[small] * 3), turn(*[small] * 10))
    assert (len(ran), run.pending[0].reasons) == (5, ["many_calls"])
    run = await app.approve_first(run)
    assert (len(ran), run.pending[0].reasons) == (6, ["many_calls"])
    assert (await makes(app, small)).status == "done"


async def test_a_servers_rule_passes_five_and_never_ask_logs_each_call(app, server):
    mcp = await add_servers(app.workspace, shop=server.entry)
    thirteen = turn(*[tool_call("shop__pay", amount=99)] * 13)
    await mcp.permit(await first_tool(mcp), Rule(argument="amount", above=Decimal(100)))
    run = await makes(app, thirteen)
    assert (len(server.calls), run.pending[0].reasons) == (5, ["many_calls"])

    await mcp.permit(await first_tool(mcp), "read")
    assert (await makes(app, thirteen)).status == "done"
    chosen = (await app.audit.entries(event="permission_changed"))[-1]
    assert chosen.details["after"] == "Runs without asking"
    logged = await app.audit.entries(event="never_asked")
    assert [each.details["arguments"] for each in logged] == [{"amount": 99}] * 13
