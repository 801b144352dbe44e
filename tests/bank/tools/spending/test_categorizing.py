import pytest

from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.engine.services.chats import Chats
from tests.support.harness import sql
from tests.support.spending import entry


async def categories(app, merchant="aldi"):
    return [
        each.category for each in await app.banking.transactions(EntryFilter(merchant=merchant))
    ]


async def correct(app, **arguments):
    """Returns the call's id."""
    assert (await app.use("categorize_transactions", **arguments))["status"] == "completed"
    chats = Chats(app.workspace)
    return (await chats.exchanges(app.run.conversation))[-1].turns[0].calls[0].id


async def test_a_correction_needs_no_dialog_and_is_logged_and_remembered(app):
    await correct(app, merchant="ALDI", category="shopping")
    assert app.run.status == "done"
    assert "performed" in await app.audit.event_names()
    await app.add([entry("2026-06-09", "-1", "Aldi 0099 Oak Park")])
    assert await categories(app) == ["shopping"] * 5


async def test_undo_restores_each_row_s_own_category_and_forgets_the_rule(app, data_dir):
    await app.add([entry("2026-06-09", "-1", "Aldi", category="health")])
    before = await categories(app)
    await Chats(app.workspace).undo(await correct(app, merchant="aldi", category="other"))
    assert await categories(app) == before
    assert sql(data_dir, "SELECT * FROM category_rule", workspace="own") == []


async def test_undoing_an_earlier_correction_leaves_a_later_one(app):
    first = await correct(app, merchant="aldi", category="other")
    await correct(app, merchant="aldi", category="dining")
    await Chats(app.workspace).undo(first)
    await app.add([entry("2026-06-09", "-1", "Aldi")])
    assert set(await categories(app)) == {"dining"}


async def test_single_transactions_change_without_a_rule(app):
    (newest,) = (await app.use("list_transactions", limit=1))["transactions"]
    await correct(app, transaction_ids=[newest["id"]], category="health")
    await app.add([entry("2026-06-09", "-1", "Aldi")])
    assert await categories(app) == ["groceries", "health", *["groceries"] * 3]


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"merchant": "Nobody"},
        {"merchant": "%"},
        {"transaction_ids": [1, 999]},
        {"transaction_ids": [10**30]},
        {"merchant": "aldi", "transaction_ids": [1]},
    ],
)
async def test_a_correction_that_names_nothing_clearly_changes_nothing(app, arguments):
    result = await app.use("categorize_transactions", category="other", **arguments)
    assert result["status"] == "rejected"
    assert set(await categories(app)) == {"groceries"}
