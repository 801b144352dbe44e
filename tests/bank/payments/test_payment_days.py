"""The day of a payment: approved with the rest, carried by SEPA, kept by the practice bank."""

import re
from datetime import date

import pytest

from hitl_desktop.bank.bills.store import EMPTY_FORM
from hitl_desktop.bank.services.bills import Bills
from hitl_desktop.bank.services.schedules import Schedules
from hitl_desktop.core.errors import Refusal
from hitl_desktop.testing import ScriptedModel
from tests.support.billing import Routine, debit, duplicates
from tests.support.harness import MovableClock, open_app, transfer
from tests.support.invoices import IBAN


@pytest.fixture
def clock():
    return MovableClock("2026-12-21")


@pytest.fixture
async def own(data_dir, tmp_path, clock):
    async with open_app(data_dir, workspace="own", clock=clock) as app:
        routine = Routine(app.workspace, tmp_path)
        await routine.open_account()
        yield routine


async def for_its_due_date(own, due):
    bill = await own.add(typed={"due": due})
    return (await own.bills.pay(bill.id, on="due")).pending[0]


async def day_in_file(own, order):
    xml = (await own.payments.export([order.id], "pain.001")).data.decode()
    return re.search(r"<ReqdExctnDt>\D*([\d-]+)", xml)[1]


@pytest.mark.parametrize(
    ("due", "day"),
    [
        ("2027-01-15", "2027-01-15"),
        ("2027-01-17", "2027-01-15"),  # A Sunday.
        ("2027-03-29", "2027-03-25"),  # Easter Monday, and Good Friday before it.
        ("2027-01-06", "2027-01-05"),  # A holiday in Austria, where the account is.
        ("2026-12-21", None),
        ("2026-12-01", None),
        ("2099-01-01", None),
        ("", None),
    ],
)
async def test_a_bill_is_proposed_for_the_last_bank_day_up_to_its_due_date(own, due, day):
    request = await for_its_due_date(own, due)
    assert request.details.get("execution_date") == day
    assert ("later_day" in request.reasons) == bool(day)


async def test_the_day_is_shown_editable_and_under_the_fingerprint(own):
    first = await for_its_due_date(own, "2027-01-15")
    assert {each.label: each.value for each in first.review.facts}["When"] == date(2027, 1, 15)
    (second,) = (
        await own.assistant.edit(first.id, first.fingerprint, {"on": "2027-01-20"})
    ).pending
    assert second.fingerprint != first.fingerprint
    assert "after_due_date" in [each.code for each in second.findings]
    with pytest.raises(Refusal, match="in the past"):
        await own.assistant.edit(second.id, second.fingerprint, {"on": "2026-01-20"})
    (third,) = (await own.assistant.edit(second.id, second.fingerprint, {"on": ""})).pending
    assert (await own.approve(third)).execution_date is None


async def test_the_sepa_file_carries_the_day_but_never_a_past_one(own, clock):
    order = await own.approve(await for_its_due_date(own, "2027-01-15"))
    assert await day_in_file(own, order) == "2027-01-15"
    clock.set("2027-01-19")
    assert await day_in_file(own, order) == "2027-01-19"


async def test_an_early_qr_code_says_that_it_has_no_day_and_its_debit_still_matches(own):
    order = await own.approve(await own.transfer(memo="RE-77", on="2027-02-15"))
    made = await own.payments.export([order.id], "epc-qr")
    assert [each.code for each in made.findings[order.id]] == ["day_not_carried"]
    await own.import_rows(debit(own.day(), memo="RE-77"))
    assert (await own.payments.payment(order.id)).status == "paid"


async def test_an_order_is_reminded_of_on_its_day_and_missed_a_week_later(own, clock):
    order = await own.approve(await for_its_due_date(own, "2027-01-15"))
    seen = []
    for day in ("2027-01-14", "2027-01-15", "2027-01-22"):
        clock.set(day)
        now = await own.payments.payment(order.id)
        seen.append(
            (now.due_today, now.unseen, list((await Schedules(own.workspace).reminders()).due))
        )
    assert seen == [(False, False, []), (True, False, [order.id]), (True, True, [order.id])]


@pytest.mark.parametrize("on", ["due", "2026-12-23"])
@pytest.mark.parametrize("approved", ["2026-12-23", "2026-12-27"])
async def test_a_bill_whose_day_arrives_while_it_waits_is_prepared(own, clock, on, approved):
    bill = await own.add(typed={"due": "2026-12-23"})
    (request,) = (await own.bills.pay(bill.id, on=on)).pending
    clock.set(approved)
    order = await own.approve(request)
    assert (str(order.execution_date), await day_in_file(own, order)) == ("2026-12-23", approved)


@pytest.mark.parametrize("on", ["tomorrow", "Tuesday", "in 1 day"])
async def test_a_relative_day_stays_the_day_that_was_shown(data_dir, clock, on):
    async with open_app(data_dir, clock=clock) as app:
        once = await app.call("transfer_money", amount=20, to_account="Bob", on=on)
        weekly = await app.call(
            "schedule_payment", amount=7, to_account="Carol", every="week", start=on
        )
        clock.set("2026-12-22")
        for run in (once, weekly):
            await app.approve_first(run)
        assert await app.balance() == 11973


async def test_a_yes_to_a_transfer_after_its_day_pays_nothing(own, clock):
    request = await own.transfer(on="2026-12-22")
    clock.set("2026-12-23")
    run = await own.assistant.approve(request.id, request.fingerprint)
    assert "22 Dec 2026 is in the past" in run.receipts[0].message
    assert await own.payments.listed() == []


async def test_a_later_day_asks_within_every_limit_and_posts_on_that_day(data_dir, clock):
    model = ScriptedModel(transfer(20, "Bob", on="2026-12-28"))
    async with open_app(data_dir, model, clock=clock) as app:
        run = await app.ask("Send 20 to Bob on 28 December")
        assert run.pending[0].reasons == ["later_day"]
        assert (await app.approve_first(run)).receipts[0].status == "scheduled"
        balances = []
        for day in ("2026-12-27", "2026-12-28", "2027-02-28"):
            clock.set(day)
            await app.resume()
            balances.append(await app.balance())
        assert balances == [12000, 11980, 11980]


async def test_a_model_that_drops_the_day_gets_no_free_payment(data_dir, clock):
    async with open_app(data_dir, ScriptedModel(transfer(20, "Bob")), clock=clock) as app:
        assert (await app.ask("Send 20 to Bob tomorrow")).pending[0].reasons == ["unrequested"]


async def test_a_practice_bill_that_is_scheduled_cannot_be_paid_again(data_dir, clock):
    typed = {"payee": "Acme", "iban": IBAN, "amount": "80", "currency": "USD", "number": "A-1001"}
    async with open_app(data_dir, clock=clock) as app:
        bills = Bills(app.workspace)
        bill = await bills.add(EMPTY_FORM, typed | {"due": "2027-03-05"})
        await app.approve_first(await bills.pay(bill.id, on="due"))
        with pytest.raises(Refusal, match="already has a prepared payment"):
            await bills.pay(bill.id)
        reminder = await bills.add(EMPTY_FORM, typed)
        assert duplicates(reminder) == [("duplicate_invoice", "danger")]

        clock.set("2027-03-05")
        (run,) = await app.resume()
        assert run.pending == []
        assert {each.id: each.status for each in await bills.listed()}[bill.id] == "paid"
        assert await app.balance() == 11920
