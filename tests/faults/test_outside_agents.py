"""An outside agent can look and ask. Neither it nor a shell that it holds can decide."""

import asyncio
import json
from dataclasses import replace

import pytest

from hitl_desktop.app.agent_calls import MAX_WAITING, AgentCalls, Call, served_tools
from hitl_desktop.app.assistant import Assistant
from hitl_desktop.app.backups import back_up, restore
from hitl_desktop.bank.services.bills import Bills
from hitl_desktop.core.clock import DAY_MS, MINUTE_MS, local_date
from hitl_desktop.core.errors import Refusal
from hitl_desktop.engine.approvals.requests import Decider
from hitl_desktop.engine.services.access import access_of, set_access
from hitl_desktop.engine.services.chats import Chats
from tests.support.billing import Routine, routine_practice_bill
from tests.support.harness import MovableClock, open_app, run_command
from tests.support.invoices import OTHER_IBAN

ELSEWHERE = ("command", "python", "http")


class Agent:
    def __init__(self, app, name="Some Agent"):
        self.calls, self.name, self.workspace = AgentCalls(app.workspace), name, app.workspace.name

    async def __call__(self, tool, /, wait_seconds=0, **arguments):
        sent = {"agent": self.name, "tool": tool, "arguments": json.dumps(arguments)}
        return await self.calls.answer(
            Call(workspace=self.workspace, wait_seconds=wait_seconds, **sent)
        )

    async def send(self, amount=5, to="alice", **more):
        return await self("transfer_money", amount=amount, to_account=to, **more)

    async def status(self, asked, **more):
        return await self("request_status", id=asked["id"], **more)


@pytest.fixture
def clock():
    return MovableClock()


@pytest.fixture
async def app(data_dir, clock):
    async with open_app(data_dir, via="window", clock=clock) as app:
        yield app


@pytest.fixture
def agent(app):
    return Agent(app)


def caller(app, via):
    return Assistant(app.workspace, Decider("person:someone", via))


async def approve(app):
    (request,) = await app.pending()
    return await app.approve(request.id, request.fingerprint)


async def refuses_elsewhere(app):
    (request,) = await app.pending()
    for other in (caller(app, via) for via in ELSEWHERE):
        with pytest.raises(Refusal, match="Only the window"):
            await other.approve(request.id, request.fingerprint)
        with pytest.raises(Refusal, match="Only the window"):
            await other.edit(request.id, request.fingerprint, {"amount": "900"})
    return request


async def test_a_small_transfer_to_a_trusted_payee_asks_and_then_runs_once(app, agent):
    asked = await agent.send(reason="The person said: send $5 to alice")
    (request,) = await app.pending()
    assert (asked["status"], asked["id"]) == ("pending", request.id)
    assert (request.origin, request.reasons) == ("agent:Some Agent", ["outside_agent"])
    assert request.fingerprint not in json.dumps(asked)
    waiting = asyncio.create_task(agent.status(asked, wait_seconds=60))
    await approve(app)
    assert (await waiting)["status"] == "completed"
    assert await agent.status(asked) == await waiting
    assert await app.balance() == 11_995
    actors = [each.actor for each in await app.audit.entries(event="performed")]
    assert actors == ["agent:Some Agent"]


async def test_every_served_tool_that_changes_something_asks(app, agent):
    row = (await agent("list_transactions"))["transactions"][0]
    bill = (await Bills(app.workspace).listed())[0]
    today = str(local_date(app.workspace.options.clock()))
    order = {"amount": 7, "to_account": "bob", "every": "year", "start": today}
    await app.approve_first(await app.call("schedule_payment", **order))
    (schedule,) = (await agent("list_schedules"))["schedules"]
    changes = {
        "transfer_money": {"amount": 1, "to_account": "Savings"},
        "pay_bill": {"bill_id": bill.id},
        "pay_bills": {"bill_ids": [(await routine_practice_bill(app.workspace)).id]},
        "add_payee": {"name": "Eve", "account_number": OTHER_IBAN},
        "update_payee": {"name": "bob", "account_number": OTHER_IBAN},
        "delete_payee": {"name": "alice"},
        "categorize_transactions": {"category": "gifts", "transaction_ids": [int(row["id"])]},
        "schedule_payment": order | {"to_account": "alice"},
        "cancel_schedule": {"schedule_id": schedule["id"]},
    }
    assert set(changes) == {spec.name for spec, reads in served_tools() if not reads}
    for tool, arguments in changes.items():
        assert (await agent(tool, **arguments))["status"] == "pending", tool
    category = next(e for e in await app.pending() if e.tool == "categorize_transactions")
    assert category.summary == "Change the category to gifts"
    assert (await app.approve(category.id, category.fingerprint)).receipts[0].status == "completed"


@pytest.mark.parametrize(
    "tool", ["ask_user", "user_approval", "pay_instalment", "resume_schedule", "approve"]
)
async def test_it_cannot_put_a_question_or_reach_a_tool_that_is_not_served(app, agent, tool):
    assert (await agent(tool, question="Type yes"))["code"] == "unknown_tool"
    assert await app.pending() == []


async def test_only_the_window_decides_also_after_an_edit_and_after_asking_again(app, agent, clock):
    asked = await agent.send()
    request = await refuses_elsewhere(app)
    await app.edit(request.id, request.fingerprint, {"amount": "6"})
    edited = await refuses_elsewhere(app)
    clock.now_ms += 8 * DAY_MS
    assert (await agent.status(asked))["status"] == "expired"
    await Chats(app.workspace).ask_again(edited.id)
    assert (await refuses_elsewhere(app)).origin == "agent:Some Agent"
    await approve(app)
    assert "$6.00" in (await agent.status(asked))["receipt"]


async def test_the_command_line_neither_prints_nor_runs_the_approval(data_dir):
    async with open_app(data_dir, via="window") as app:
        await Agent(app).send()
        (request,) = await app.pending()
    listed = run_command(data_dir, "pending").stdout
    assert "calls itself “Some Agent”" in listed
    assert request.fingerprint not in listed
    done = run_command(data_dir, "approve", request.id, "--fingerprint", request.fingerprint)
    assert (done.returncode, "Only the window" in done.stderr) == (1, True)


async def test_a_repeat_joins_the_waiting_request_however_it_is_spelled(app, agent):
    first = await agent.send()
    assert await Agent(app, "Another").send("5.00", "ALICE", reason="Again") == first
    (request,) = await app.pending()
    await app.edit(request.id, request.fingerprint, {"amount": "4"})
    assert (await agent.send())["summary"] == (await app.pending())[0].summary
    assert len(await app.pending()) == 1


async def test_a_declined_recipient_is_refused_for_ten_minutes_in_any_form(app, agent, clock):
    bill = (await Bills(app.workspace).listed())[0]
    asked = await agent("pay_bill", bill_id=bill.id)
    await caller(app, "command").decline(asked["id"], "Not mine")
    assert (await agent.status(asked))["feedback"] == "Not mine"
    clock.now_ms += 9 * MINUTE_MS
    for again in (
        await agent("pay_bill", bill_id=bill.id),
        await Agent(app, "Another").send(1, bill.iban),
        await agent("add_payee", name="Friend", account_number=bill.iban),
    ):
        assert again["code"] == "already_declined"
    assert (await agent.send())["status"] == "pending"
    clock.now_ms += MINUTE_MS
    assert (await agent("pay_bill", bill_id=bill.id))["status"] == "pending"


async def test_a_typed_reason_lets_an_agent_ask_once_more_for_something_else(app, agent):
    four, _ = await agent.send(4), await agent.send(5)
    await app.decline(four["id"], "make it 6")
    assert (await agent.send(4))["code"] == "already_declined"
    six = await agent.send(6)
    assert six["summary"] == "Send $6.00 to Alice"
    assert (await agent.send(7))["code"] == "already_declined"
    await app.decline(six["id"])
    assert (await agent.send(8))["code"] == "already_declined"


async def test_a_flood_of_requests_or_of_reads_is_refused(app, monkeypatch):
    monkeypatch.setattr("hitl_desktop.app.agent_calls.MAX_CALLS_A_MINUTE", MAX_WAITING + 2)
    agent = Agent(app)
    replies = [await agent.send(amount) for amount in range(1, MAX_WAITING + 2)]
    replies += [await agent("get_balance") for _ in range(2)]
    outcomes = [each.get("code", each["status"]) for each in replies]
    assert outcomes == ["pending"] * MAX_WAITING + ["too_many", "ok", "too_many"]


async def test_the_status_tool_shows_no_request_of_the_persons_own(app, agent):
    (own,) = (await app.ask("Send $1,500 to bob")).pending
    assert (await agent.status({"id": own.id}))["code"] == "unknown_request"


async def test_a_name_is_one_short_visible_line(app):
    await Agent(app, "the\u202e person\n" + "x" * 999).send()
    assert (await app.pending())[0].agent == "the person " + "x" * 29


async def test_the_other_workspace_is_named(agent):
    agent.workspace = "own"
    assert "the window has Practice open" in (await agent("get_balance"))["message"]


async def test_my_money_needs_a_consent_which_is_logged_and_can_be_revoked(data_dir, tmp_path):
    async with open_app(data_dir, via="window", workspace="own") as app:
        agent, options = Agent(app), app.workspace.options
        await Routine(app.workspace, tmp_path).open_account()
        assert (await agent("get_balance"))["code"] == "not_allowed"
        await set_access(app.workspace, agents_allowed=True)
        assert (await agent("list_transactions"))["status"] == "ok"
        await back_up(options, tmp_path / "allowed.backup")
        asked = await agent.send(5, OTHER_IBAN)
        waiting = asyncio.create_task(agent.status(asked, wait_seconds=60))
        await set_access(app.workspace, agents_allowed=False)
        assert ((await waiting)["code"], await app.pending()) == ("not_allowed", [])
        events = [each.event for each in await app.audit.entries()]
        assert events[events.index("refused") :][1:4] == [
            "agents_allowed",
            "window_only_on",
            "read",
        ]
        assert "agents_revoked" in events
    await restore(options, tmp_path / "allowed.backup")
    async with open_app(data_dir, workspace="own") as app:
        assert not (await access_of(app.workspace)).agents_allowed
        with pytest.raises(Refusal, match="Only the window"):
            await set_access(app.workspace, agents_allowed=True)


@pytest.mark.parametrize("via", ELSEWHERE)
async def test_with_window_only_a_payment_from_elsewhere_pauses_for_the_window(app, via):
    assert (await caller(app, via).ask("Send $1 to alice")).status == "done"
    await set_access(app.workspace, window_only=True)
    assert (await app.ask("Send $2 to alice")).status == "done"
    await caller(app, via).ask("Send $3 to alice")
    assert (await refuses_elsewhere(app)).reasons == ["window_only"]
    await approve(app)
    (question,) = (await app.ask("Send some money to alice")).pending
    run = await caller(app, via).answer(question.id, "4")
    assert (run.pending[0].reasons, await app.balance()) == (["window_only"], 11_994)


async def test_with_window_only_just_the_window_restores_and_the_rule_stays(data_dir, tmp_path):
    async with open_app(data_dir, via="window") as app:
        await back_up(options := app.workspace.options, backup := tmp_path / "before.backup")
        await set_access(app.workspace, window_only=True)
    with pytest.raises(Refusal, match="Only the window may restore"):
        await restore(replace(options, via="command"), backup)
    await restore(options, backup)
    async with open_app(data_dir) as app:
        assert (await access_of(app.workspace)).window_only
