"""A card's look-up once more, with one thing changed."""

import json
from datetime import date

import pytest

from hitl_desktop.bank.services.look_again import LookAgain
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.when.period import Period
from hitl_desktop.engine.services.chats import Chats
from hitl_desktop.testing import ScriptedModel, tool_call
from tests.support.harness import MovableClock, open_app
from tests.support.spending import HISTORY, add_entries

MAY = "2026-05-01 to 2026-05-31"


@pytest.fixture
async def app(data_dir):
    clock, model = MovableClock("2026-06-15"), ScriptedModel()
    async with open_app(data_dir, model, workspace="own", clock=clock) as app:
        await app.workspace.write(lambda t: add_entries(t.session, HISTORY))

        async def exchanges():
            return await Chats(app.workspace).exchanges(app.chat, limit=9)

        async def look(tool="summarize_spending", **arguments):
            """The call that it made."""
            model.turns = [tool_call(tool, **arguments)]
            app.chat = (await app.ask("Go")).conversation
            return (await exchanges())[-1].turns[0].calls[0]

        app.clock, app.model, app.look, app.exchanges = clock, model, look, exchanges
        app.again = LookAgain(app.workspace)
        yield app


async def test_it_is_the_persons_own_call_in_that_chat_and_a_model_sees_it_later(app):
    first = await app.look(period="last month", category="groceries", min_amount=1)
    asked = len(app.model.prompts)
    await app.again.for_period(first.id, Period(date(2026, 4, 1), date(2026, 4, 30)))
    again = (await app.exchanges())[-1]
    assert (again.message, again.origin, again.state) == (
        "The same for April 2026",
        "person",
        "done",
    )
    assert len(app.model.prompts) == asked

    await app.ask("And?", app.chat)
    said, made, result, _ = app.model.prompts[-1].messages[-4:]
    assert (said.text, made.calls[0].name) == ("The same for April 2026", "summarize_spending")
    assert json.loads(result.text)["totals"][0]["total"] == "10.00"


async def test_the_period_stays_that_of_the_card_when_time_has_passed(app):
    first = await app.look("list_transactions", period="last month", page=2, limit=1)
    app.clock.set("2026-09-01")
    (made,) = (await app.again.for_account(first.id, "Card")).calls
    assert made.arguments == {"period": MAY, "limit": 1, "account": "Card"}


async def test_a_filter_replaces_the_names_and_everything_lifts_the_amounts_too(app):
    first = await app.look(any_of=["aldi"], excluding=["bob"], min_amount=5, direction="out")
    kept = {"min_amount": "5.00", "direction": "out"}
    for look, value, arguments in (
        (app.again.for_category, "dining", kept | {"category": "dining"}),
        (app.again.for_category, "income", {"min_amount": "5.00", "category": "income"}),
        (app.again.for_merchant, " Bob ", kept | {"merchant": "Bob"}),
        (app.again.for_category, None, {"direction": "out"}),
    ):
        assert (await look(first.id, value)).calls[0].arguments == arguments


async def test_a_comparison_is_dropped_where_it_makes_no_sense(app):
    first = await app.look(period="June", compare_with="May")
    for period in (None, Period(date(2026, 5, 1), date(2026, 5, 31))):
        (made,) = (await app.again.for_period(first.id, period)).calls
        assert (made.status, "compare_with" in made.arguments) == ("ok", False)


async def test_an_unknown_name_has_no_card_and_cannot_be_chosen(app):
    assert (await app.look(merchant="Starbuks")).card is None
    empty = await app.look(merchant="Starbucks", period="April")
    assert empty.card["kind"] == "nothing"
    with pytest.raises(Refusal, match="Did you mean Starbucks"):
        await app.again.for_merchant(empty.id, "Starbuks")
    assert len(await app.exchanges()) == 1


async def test_a_request_that_waits_in_the_chat_is_left_alone(app):
    first = await app.look()
    app.model.turns = [tool_call("ask_user", question="Which?")]
    (request,) = (await app.ask("Go on", app.chat)).pending
    assert "waits" in (await app.again.offer(first.id)).obstacle
    with pytest.raises(Refusal, match="waits"):
        await app.again.for_account(first.id, "Card")
    assert (await app.answer(request.id, "This")).status == "done"
    assert (await app.again.offer(first.id)).obstacle is None
