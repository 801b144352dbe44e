"""What the loop forgives, explains and marks, whichever model it runs."""

import pytest
from pydantic import BaseModel

from hitl_desktop import Call, tool
from hitl_desktop.engine.models.protocol import Reply
from hitl_desktop.testing import ScriptedModel, tool_call
from tests.support.harness import open_app


async def result_of(data_dir, made):
    model = ScriptedModel(made)
    async with open_app(data_dir, model) as app:
        await app.ask("Look")
    return model.results[0]


@pytest.mark.parametrize(
    ("name", "harmless"),
    [
        ("summarize_spending", {"category": "All", "merchant": "any", "recurring": None}),
        ("summarize_spending", {"account": "all", "direction": "", "compare_with": "none"}),
        ("list_transactions", {"limit": None, "order": "Newest", "min_amount": 0, "page": ""}),
        ("get_balance", {"account": "all"}),
        ("list_bills", {"status": "ALL"}),
    ],
)
async def test_harmless_arguments_are_taken_as_left_out(data_dir, name, harmless):
    plain = await result_of(data_dir, tool_call(name))
    assert plain["status"] == "ok"
    assert await result_of(data_dir, tool_call(name, **harmless)) == plain


class Page(BaseModel):
    size: int = 10


@tool(risk="approval")
def print_page(page: Page, call: Call) -> int:
    """Prints a page."""
    return page.size


async def test_null_for_an_own_tools_argument_is_its_default_and_is_shown_so(data_dir):
    model = ScriptedModel(tool_call("print_page", size=None))
    async with open_app(data_dir, model, tools=[print_page]) as app:
        run = await app.ask("Print it")
        assert run.pending[0].details["arguments"] == {"size": 10}
        await app.approve_first(run)
    assert 10 in model.results[0].values()


@pytest.mark.parametrize(
    ("made", "valid"),
    [
        (tool_call("summarize_spending", category="food"), "'groceries', 'dining'"),
        (tool_call("summarize_spending", shop="Aldi"), "takes period, category, merchant"),
        (tool_call("summarize_spending", period="soon"), "last 30 days"),
        (tool_call("get_balance", account="main"), "Checking, Savings"),
        (tool_call("transfer_money", amount=5), "amount, to_account"),
        (
            tool_call("transfer_money", amount=5, to_account="bob", from_account="all"),
            "Checking, Savings",
        ),
        (tool_call("pay_bill", bill_id="power"), "(Brightline Energy)"),
        (tool_call("send_money"), "transfer_money, get_balance"),
    ],
)
async def test_an_argument_error_lists_what_is_valid(data_dir, made, valid):
    assert valid in (await result_of(data_dir, made))["message"]


@pytest.mark.parametrize(
    ("prose", "stored"),
    [
        ("You have $12,000 and 3.000,00 $, so $45 is fine.", None),
        ("Your 2 accounts were opened in 2019.", None),
        (
            "That is $15,000.00, or 497.52 a day.",
            "That is $15,000.00 (unchecked), or 497.52 (unchecked) a day.",
        ),
        ("About **nine hundred euros**.", "About **nine hundred euros (unchecked)**."),
    ],
)
async def test_an_amount_from_no_result_or_message_is_marked(data_dir, prose, stored):
    model = ScriptedModel(tool_call("get_balance"), Reply(prose), Reply(stored or prose))
    async with open_app(data_dir, model) as app:
        run = await app.ask("Can I spend forty-five dollars?")
        assert run.reply == (stored or prose)
        assert (await app.ask("Say that again", run.conversation)).reply == (stored or prose)
