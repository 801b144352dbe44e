"""The one list of what is due, and those that read it."""

from decimal import Decimal

import pytest

from hitl_desktop.bank.bills.store import EMPTY_FORM
from hitl_desktop.bank.services.forecast import forecasts, what_is_due
from hitl_desktop.bank.services.schedules import Schedules
from tests.support.billing import Routine
from tests.support.harness import MovableClock, open_app

MONTHS = ("2026-10", "2026-11", "2026-12")
CURRENT = ("01,ELM COURT RENT,-1450.00,", "05,CAR LOAN,-312.44,", "09,SCIOTO GAS,-90.00,")


@pytest.fixture
async def app(data_dir, tmp_path):
    async with open_app(data_dir, workspace="own", clock=MovableClock("2026-12-31")) as app:
        own = app.own = Routine(app.workspace, tmp_path)
        await own.import_csv(
            [f"{m}-03,TARGET,-7{n}.00," for n, m in enumerate(MONTHS)], "USD", "Blue"
        )
        await own.import_csv([f"{m}-{each}" for m in MONTHS for each in CURRENT], "USD")
        await app.banking.change_account("Current", balance=Decimal(9000))
        await app.banking.change_account("Blue", balance=Decimal("-962.22"), kind="card")
        gas = {"payee": "Scioto Gas", "amount": "96.47", "currency": "USD", "due": "2027-01-08"}
        app.gas = await own.bills.add(EMPTY_FORM, gas)
        yield app


async def january(app):
    due = (each for each in await what_is_due(app.workspace) if each.day.month == 1)
    return [(each.day.day, -each.amount.minor, each.kind) for each in due]


async def test_a_debt_is_listed_once_as_estimate_bill_or_payment_and_a_habit_never(app):
    estimates = [(1, 1450_00, "recurring"), (5, 312_44, "recurring")]
    assert await january(app) == [*estimates, (8, 96_47, "bill")]
    order = await app.own.approve((await app.own.bills.pay(app.gas.id, on="2027-01-07")).pending[0])
    assert await january(app) == [*estimates, (7, 96_47, "order")]
    (ahead,) = (e for e in await forecasts(app.workspace, 30) if e.account == "Current")
    assert [(e.date.day, -e.amount.minor, e.kind) for e in ahead.events] == await january(app)
    await app.own.payments.confirm(order.id)
    assert await january(app) == estimates


async def test_the_chat_reads_that_list(app):
    reply = (await app.ask("What's due this week?")).reply
    assert "2 payments due by 6 Jan 2027, about $1,762.44" in reply
    assert (reply.count("estimated"), "Gas" in reply) == (2, False)


async def test_the_reminder_reads_it_too(app):
    assert not (await Schedules(app.workspace).reminders()).bills
    app.own.wait(5)
    assert (await Schedules(app.workspace).reminders()).bills == {app.gas.id}


async def test_a_card_owes_and_has_no_say_in_what_is_affordable(app):
    assert (await app.ask("How much do I owe on my credit card?")).reply == "Blue owes $962.22."
    reply = (await app.ask("Can I afford a $900 couch?")).reply
    assert reply.startswith("Yes: Current holds")
    assert "Blue" not in reply


async def test_with_no_card_no_other_account_answers_for_it(app):
    await app.banking.delete_account("Blue")
    for question in (
        "What do I owe on my credit card?",
        "What did I put on the credit card last month?",
    ):
        run = await app.ask(question)
        assert (run.calls, run.reply[:14]) == ([], "No credit card")
