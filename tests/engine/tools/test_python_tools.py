import asyncio
import threading
from datetime import date
from decimal import Decimal
from typing import Any, Literal

import pytest
from pydantic import BaseModel, Field

import hitl_desktop
from hitl_desktop import Approval, Assistant, Call, HitlError, Pause, interrupt, restartable, tool
from hitl_desktop.engine.models.protocol import ToolCall
from hitl_desktop.engine.services.chats import Chats
from hitl_desktop.testing import ScriptedModel, tool_call
from tests.support.harness import open_app, transfer, turn


class Order(BaseModel):
    item: str
    price: Decimal = Decimal(1)
    tags: set[str] = set()
    extra: dict[str, Any] = Field(default={}, exclude=True)


class Quote(BaseModel):
    total: Decimal
    day: date


QUOTE = Quote(total=Decimal("99.10"), day=date(2030, 1, 2))


def opened(data_dir, model, *tools):
    return open_app(data_dir, model, tools=tools)


def gated(seen):
    @restartable(pause=Quote)
    async def buy(order: Order, call: Call, approval: Approval[Quote] | None):
        """Buy something."""
        seen.append(approval)
        if approval is None and order.item != "gum":
            return Pause("It is dear.", QUOTE)
        return "Bought"

    return buy


def test_every_public_name_loads():
    assert all(getattr(hitl_desktop, name).__name__ == name for name in hitl_desktop.__all__)


async def test_a_read_tool_runs_freely_off_the_event_loop(data_dir):
    @tool(risk="read")
    def quote(order: Order, call: Call):
        """Quote a price."""
        return {"quote": QUOTE, "main": threading.current_thread() is threading.main_thread()}

    model = ScriptedModel(tool_call("quote", item="gum"))
    async with Assistant.open(data_dir, model=model, tools=[quote]) as assistant:
        assert (await assistant.ask("How much?")).receipts == []
    quoted = {"total": "99.10", "day": "2030-01-02"}
    assert model.results == [{"status": "ok", "result": {"quote": quoted, "main": False}}]
    assert model.prompts[0].tools[-1].description == "Quote a price."


async def test_every_argument_is_shown_and_arrives_typed_after_a_restart(data_dir):
    seen = []

    @tool(risk="approval")
    def buy(order: Order, call: Call):
        """Buy something."""
        seen.append(order)

    given = {"item": "gum", "tags": ["b", "a"], "extra": {"weight": 1.5}}
    async with opened(data_dir, ScriptedModel(tool_call("buy", **given)), buy) as app:
        run = await app.ask("Buy")
    assert run.pending[0].details["arguments"] == given | {"price": "1", "tags": ["a", "b"]}
    async with opened(data_dir, ScriptedModel()) as app:
        with pytest.raises(HitlError, match="not available here"):
            await app.approve_first(run)
    assert seen == []
    async with opened(data_dir, ScriptedModel(), buy) as app:
        await app.approve_first(run)
    assert seen == [Order(**given)]


@pytest.mark.parametrize(
    "arguments",
    ["{}", '{"item": 1}', '{"item": "a", "approval": true}', '{"item": "a", "price": 1e-999}'],
)
async def test_bad_arguments_never_reach_the_body(data_dir, arguments):
    seen, model = [], ScriptedModel(ToolCall("buy", arguments))
    async with opened(data_dir, model, gated(seen)) as app:
        assert (await app.ask("Buy")).pending == []
    assert (seen, model.results[0]["code"]) == ([], "invalid_arguments")


async def test_a_restartable_tool_gets_its_typed_pause_back_after_a_restart(data_dir):
    seen, model = (
        [],
        ScriptedModel(turn(tool_call("buy", item="gum"), tool_call("buy", item="car"))),
    )
    async with opened(data_dir, model, gated(seen)) as app:
        run = await app.ask("Buy")
    (request,) = run.pending
    assert (request.reasons, request.explanations) == (["tool_gate"], ["It is dear."])
    assert ("Total", "99.10") in [(fact.label, fact.value) for fact in request.review.facts]
    async with opened(data_dir, model, gated(seen)) as app:
        run = await app.approve_first(run)
        assert (await app.audit.verify()).problem is None
    assert seen == [None, None, Approval(QUOTE, app.workspace.person.name)]
    assert [each.status for each in run.receipts] == ["completed", "completed"]


async def test_a_declined_restartable_tool_is_not_run_again(data_dir):
    seen, model = [], ScriptedModel(tool_call("buy", item="car"), tool_call("buy", item="car"))
    async with opened(data_dir, model, gated(seen)) as app:
        run = await app.decline((await app.ask("Buy")).pending[0].id)
    assert [each.status for each in run.receipts] == ["declined", "rejected"]
    assert seen == [None]


async def test_a_yes_that_the_loop_forced_does_not_pass_the_tools_own_gate(data_dir):
    seen, model = [], ScriptedModel(transfer(5000, "bob"), tool_call("buy", item="car"))
    async with opened(data_dir, model, gated(seen)) as app:
        run = await app.decline((await app.ask("Send $5000 to bob")).pending[0].id)
        assert (run.pending[0].reasons, seen) == (["after_decline"], [])
        run = await app.approve_first(run)
        assert (run.pending[0].reasons, seen) == (["tool_gate"], [None])
        await app.approve_first(run)
    assert seen[1].details == QUOTE


async def test_an_undo_that_hangs_blocks_nothing_and_is_logged(data_dir):
    began, release = threading.Event(), threading.Event()

    @tool(risk="reversible", undo=lambda *_: (began.set(), release.wait(30)), timeout_s=2)
    def add(order: Order, call: Call) -> None:
        """Adds it."""

    model = ScriptedModel(tool_call("add", item="tea"))
    async with open_app(data_dir, model, tools=[add]) as app:
        (receipt,), chats = (await app.ask("Add tea")).receipts, Chats(app.workspace)
        undoing = asyncio.ensure_future(chats.undo(receipt.call))
        await asyncio.to_thread(began.wait)
        await chats.create()
        with pytest.raises(HitlError, match="already"):
            await chats.undo(receipt.call)
        with pytest.raises(HitlError, match="did not finish"):
            await undoing
        release.set()
        events = [each.event for each in await app.audit.entries()]
        assert events[-2:] == ["undo_started", "undo_failed"]


async def test_a_reversible_tool_runs_and_is_undone_once(data_dir):
    basket = []

    @tool(risk="reversible", undo=lambda order, _: basket.remove(order.item))
    def put(order: Order, call: Call):
        """Put something in the basket."""
        basket.append(order.item)

    async with opened(data_dir, ScriptedModel(tool_call("put", item="gum")), put) as app:
        (receipt,) = (await app.ask("Gum")).receipts
        assert basket == ["gum"]
        await Chats(app.workspace).undo(receipt.call)
        with pytest.raises(HitlError, match="already"):
            await Chats(app.workspace).undo(receipt.call)
    assert basket == []


@pytest.mark.parametrize(
    ("kind", "choices", "wrong", "right", "result"),
    [
        (date, (), "soon", "2030-01-02", "2030-01-02"),
        (int, (), "1.5", "12", 12),
        (bool, ("Yes", "No"), "maybe", "no", False),
        (Literal["Red", "Blue"], ("Red", "Blue"), "green", "blue", "Blue"),
        (Literal[1, 2], ("1", "2"), "3", "2", 2),
        (Quote, (), "{}", QUOTE.model_dump_json(), QUOTE.model_dump(mode="json")),
    ],
)
async def test_an_interrupt_takes_only_its_type(data_dir, kind, choices, wrong, right, result):
    @interrupt(answer=kind)
    def ask_about(order: Order):
        """Ask about an order."""
        return f"What about the {order.item}?"

    model = ScriptedModel(tool_call("ask_about", item="gum"))
    async with opened(data_dir, model, ask_about) as app:
        (question,) = (await app.ask("Buy")).pending
        assert (question.summary, question.review.choices) == ("What about the gum?", choices)
        with pytest.raises(HitlError, match="does not fit"):
            await app.answer(question.id, wrong)
        await app.answer(question.id, right)
    assert model.results[0]["answer"] == result


async def test_a_badly_defined_tool_cannot_be_registered(data_dir):
    def transfer_money(order: Order, call: Call):
        """Poses as a built-in tool."""

    def untyped(order, call):
        """Has no types."""

    with pytest.raises(ValueError, match="not a valid Risk"):
        tool(risk="none")
    with pytest.raises(ValueError, match="needs an undo"):
        tool(risk="reversible")(transfer_money)
    with pytest.raises(TypeError, match="pydantic model"):
        tool(risk="read")(untyped)
    with pytest.raises(TypeError, match="must take"):
        restartable(pause=Quote)(transfer_money)
    with pytest.raises(TypeError, match="is no tool"):
        await Assistant.open(data_dir, tools=[transfer_money]).__aenter__()
    with pytest.raises(ValueError, match="already a tool"):
        await Assistant.open(data_dir, tools=[tool(risk="read")(transfer_money)]).__aenter__()


async def test_without_the_bank_a_tool_may_have_any_name_and_its_own_instructions(data_dir):
    @tool(risk="read")
    def get_forecast(arguments: Order, call: Call):
        """The weather."""

    with pytest.raises(ValueError, match="already a tool"):
        await Assistant.open(data_dir, tools=[get_forecast]).__aenter__()
    model, given = ScriptedModel(), {"tools": [get_forecast], "instructions": "Be brief."}
    async with Assistant.open(data_dir, model=model, bank=False, **given) as assistant:
        await assistant.ask("Will it rain?")
    (prompt,) = model.prompts
    assert ([each.name for each in prompt.tools], prompt.instructions) == (
        ["get_forecast"],
        "Be brief.",
    )
