"""`bank=False`: only the program's tools, in the window and from Python."""

import re

import pytest
from pydantic import BaseModel
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPlainTextEdit

from hitl_desktop import Assistant, Refusal, tool
from hitl_desktop.app.agent_calls import AgentCalls, Call
from hitl_desktop.testing import ScriptedModel, tool_call
from hitl_desktop.testing.widgets import click, control, say, texts
from hitl_desktop.ui.model_settings.consent import ConsentDialog
from tests.support.harness import open_app, sql, transfer
from tests.support.ui import dialog, sees
from tests.support.widget_faults import faults

OF_THE_BANK = re.compile(
    r"bank|money\b|practice|pay|bill|account|balance|statement|ledger|offline|built-in", re.I
)


class Move(BaseModel):
    amount: int
    to_account: str


@tool(risk="approval")
def transfer_money(move: Move, call):
    """Move <b>points</b> to a player."""
    return f"{move.to_account} has {move.amount} more points."


@tool(risk="read")
def get_balance(move: Move, call):
    """Count a player's points."""


def test_the_window_has_only_the_programs_tools_screens_and_words(hitl):
    model = ScriptedModel([tool_call("get_balance", amount=1, to_account="b"), transfer(5, "Bo")])
    tools = [transfer_money, get_balance]
    app = hitl.open(model=model, tools=tools, bank=False, instructions="Keep the score.")
    window = app.window
    sees(window, "transfer_money\nMove <b>points</b> to a player.\nAsks first")
    seen = [texts(window), window.windowTitle()]
    seen += [each.text() for each in window.findChildren(QAction)]
    seen += [control(window, "Message", QPlainTextEdit).placeholderText()]

    app.say("Give Bo five")
    assert "acts for real" in texts(app.dialog().widget)
    app.dialog().approve()
    sees(window, "Bo has 5 more points.")
    seen.append(texts(window))
    assert [each.name for each in model.prompts[0].tools] == ["transfer_money", "get_balance"]
    assert model.prompts[0].instructions == "Keep the score."

    click(window.show_screen("audit"), "Verify")
    sees(window, "the chain is whole.")
    seen.append(texts(window))
    settings = window.show_screen("settings")
    for position in range(settings.tabs.count()):
        settings.tabs.setCurrentIndex(position)
        hitl.until(settings.tabs.currentWidget().isVisible)
        # What an agent is to run names the workspace's file.
        seen += [settings.tabs.tabText(position), texts(window).partition("Connect\n")[0]]
    said = re.sub("transfer_money|get_balance", "", "\n".join(seen))
    assert [line for line in said.splitlines() if OF_THE_BANK.search(line)] == []
    assert faults(window) == []
    assert not window.acceptDrops()
    assert sql(app.data_dir, "SELECT * FROM account") == []
    asked = Call(workspace="practice", agent="a", tool="get_balance", arguments="{}")
    assert hitl.wait(AgentCalls(window.context.workspace).answer(asked))["code"] == "unknown_tool"


def test_with_no_model_it_says_so_and_a_hosted_one_needs_consent(hitl, litellm, monkeypatch):
    app = hitl.open(tools=[transfer_money], bank=False)
    sees(app.window, "No model\nChoose one in Settings")
    click(app.window, "Choose a model…")
    sees(app.window, "No model is chosen")
    run = app.say("Give Bo five")
    assert (run.status, run.calls) == ("failed", [])
    assert "No model is chosen" in run.error

    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    app.restart(model="anthropic/claude-x")
    say(app.window, "Give Bo five")
    assert not OF_THE_BANK.search(texts(dialog(ConsentDialog)))
    click(dialog(), "Allow sending")
    sees(app.window, "Done.")


def test_the_expiry_can_be_set(hitl):
    app = hitl.open(model=ScriptedModel(transfer(5, "Bo")), tools=[transfer_money], bank=False)
    page = app.window.show_screen("settings")
    days = control(page, "Expiry in days")
    hitl.until(lambda: days.value() > 1)
    days.setValue(2)
    click(page, "Save")
    hitl.until(lambda: "Save" not in texts(page))
    (request,) = app.say("Give Bo five").pending
    assert (request.expires_at - request.created_at).days == 2


async def test_a_banks_request_is_left_alone_and_no_tool_inherits_it(data_dir):
    async with open_app(data_dir, ScriptedModel(transfer(1500, "bob"))) as app:
        (request,) = (await app.ask("Pay")).pending
    with pytest.raises(Refusal, match=r"waits .* for the built-in tool transfer_money"):
        await Assistant.open(data_dir, tools=[transfer_money], bank=False).__aenter__()
    model = ScriptedModel(transfer(5, "alice"))
    async with Assistant.open(data_dir, model=model, bank=False) as assistant:
        await assistant.ask("Send $5 to Alice")
        assert model.results[0]["code"] == "unknown_tool"
        with pytest.raises(Refusal):
            await assistant.approve(request.id, request.fingerprint)
    async with open_app(data_dir, ScriptedModel()) as app:
        await app.approve(request.id, request.fingerprint)
        assert await app.balance() == 10_500


async def test_the_bank_pays_nothing_on_a_yes_to_a_programs_tool_of_its_name(data_dir):
    model = ScriptedModel(transfer(5, "alice"))
    async with Assistant.open(data_dir, model=model, tools=[transfer_money], bank=False) as theirs:
        (request,) = (await theirs.ask("Give Alice five")).pending
    async with open_app(data_dir, ScriptedModel()) as app:
        assert [each.id for each in await app.pending()] == [request.id]
        run = await app.approve(request.id, request.fingerprint)
        assert [each.status for each in run.receipts] == ["rejected"]
        assert await app.balance() == 12_000


async def test_my_money_does_not_open_without_the_bank(data_dir):
    with pytest.raises(Refusal, match="needs the bank"):
        await Assistant.open(data_dir, workspace="own", bank=False).__aenter__()
    assert not data_dir.exists()
