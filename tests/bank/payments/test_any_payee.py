"""Payments and bills outside SEPA, and the rows that pay them."""

import pytest

from hitl_desktop.bank.bills.store import EMPTY_FORM
from hitl_desktop.bank.payments.booking_types import _RETURN_REASONS
from hitl_desktop.core.errors import Refusal
from tests.support.billing import Routine, debit, duplicates
from tests.support.harness import MovableClock, open_app

WATER = {"payee": "Aire Valley Water Services Ltd", "iban": "57-49-57 70114486", "amount": "214.37"}
WATER |= {"currency": "GBP", "due": "2027-01-08", "reference": "5123456789012"}


@pytest.fixture
async def uk(data_dir, tmp_path):
    async with open_app(data_dir, workspace="own", clock=MovableClock("2026-12-31")) as app:
        routine = Routine(app.workspace, tmp_path)
        await routine.import_csv(["2026-12-01,BAKERY,-3.00,"], "GBP")
        yield routine


async def add(own, mark=None, **changes):
    return await own.bills.add(EMPTY_FORM, WATER | changes, mark)


@pytest.mark.parametrize("account", [WATER["iban"], ""])
async def test_the_persons_word_pays_a_bill_until_they_take_it_back(uk, account):
    order = await uk.approve((await uk.bills.pay((await add(uk, iban=account)).id)).pending[0])
    assert (await uk.payments.confirm(order.id)).confirmed
    assert await uk.states() == ["paid"]
    copy = await add(uk, iban=account)
    assert [level for _, level in duplicates((await uk.bills.pay(copy.id)).pending[0])] != []
    reopened = await uk.payments.reopen(order.id)
    assert (reopened.status, bool(reopened.exported_at)) == ("prepared", True)


@pytest.mark.parametrize("first", [WATER["iban"], ""])
async def test_another_account_of_a_payee_is_a_danger_for_every_kind(uk, first):
    await uk.approve((await uk.bills.pay((await add(uk, iban=first)).id)).pending[0])
    other = await add(uk, iban="20-11-11 55500123", amount="9.00", reference="X")
    assert [(each.code, each.level) for each in other.findings] == [("iban_changed", "danger")]


@pytest.mark.parametrize("is_prepared", [True, False])
@pytest.mark.parametrize(
    ("row", "state", "asks"),
    [
        ("2027-01-04,AIRE VALLEY WATER 5123456789012,-214.37,", "paid", False),
        ("2027-01-04,FASTER PAYMENT,-214.37,5123456789012", "paid", False),
        ("2027-01-04,AIRE VALLEY WATER,-214.37,", "paid", False),
        ("2027-01-04,AIRE VALLEY WATER 777,-214.37,", None, True),
        ("2027-03-04,AIRE VALLEY WATER 5123456789012,-214.37,", None, True),
        ("2027-01-04,KIRKSTALL MOTORS,-214.37,", None, None),
    ],
)
async def test_a_row_is_sure_only_with_more_than_an_amount_and_a_day(
    uk, is_prepared, row, state, asks
):
    bill = await add(uk)
    if is_prepared:
        await uk.approve((await uk.bills.pay(bill.id)).pending[0])
    uk.workspace.options.clock.set(row[:10])
    await uk.import_csv([row], "GBP")
    assert (await uk.states() == ["paid"]) == (state == "paid")
    assert bool(await uk.matches.questions()) == (is_prepared if asks is None else asks)


async def test_a_match_shows_its_reasons_and_is_not_made_again_once_taken_back(uk):
    bill = await add(uk)
    await uk.import_csv(["2026-12-31,AIRE VALLEY WATER 5123456789012,-214.37,"], "GBP")
    (match,) = (await uk.bills.bill(bill.id)).matches
    assert match.reasons == ["name", "long_reference", "amount", "timely"]
    await uk.matches.reopen(bill.id)
    await uk.import_csv(["2026-12-31,BAKERY,-4.00,"], "GBP")
    assert (await uk.states(), await uk.matches.questions()) == (["due"], [])
    await uk.matches.answer(bill.id, match.transaction)
    assert await uk.states() == ["paid"]


async def test_a_bill_that_was_paid_without_the_app_is_owed_again_after_a_return_or_an_undo(own):
    await own.add(due=str(own.day(9)))
    await own.import_rows(debit(own.day(), memo="Kunde 7 RE-1"))
    assert await own.states() == ["paid"]
    back = await own.import_rows(debit(own.day(), memo="Kunde 7 RE-1", returned="RR02"))
    (bill,) = await own.bills.listed()
    assert (bill.status, bill.return_reason) == ("due", f"{_RETURN_REASONS['RR02']} (RR02)")
    await own.statements.undo(back)
    assert await own.states() == ["paid"]


async def test_check_digits_are_enough_with_no_name(own):
    await own.prepare(reference="RF18539007547034")
    await own.import_rows(debit(own.day(), memo="RF18 5390 0754 7034", name="", iban=""))
    assert await own.states() == ["paid"]


async def test_a_bill_on_autopay_is_watched_and_never_prepared(uk):
    bill = await add(uk, "direct_debit")
    with pytest.raises(Refusal, match="collected"):
        await uk.bills.pay(bill.id)
    await uk.import_csv(["2027-01-08,AIRE VALLEY WATER,-214.37,"], "GBP")
    assert await uk.states() == ["paid"]


async def test_a_friend_is_paid_by_first_name_and_the_rent_is_scheduled(data_dir, tmp_path):
    async with open_app(data_dir, workspace="own", clock=MovableClock("2026-12-31")) as app:
        own = Routine(app.workspace, tmp_path)
        await own.import_csv(["2026-12-20,KROGER,-20.00,"], "USD", "Visa")
        rows = ["2026-12-19,Zelle payment to Priya Raman JPM99a12,-42.50,"]
        await own.import_csv([*rows, "2026-12-01,ELM COURT RENT WEB ID: 90,-1450.00,"], "USD")
        (friend,) = (await app.ask("Pay Priya $40")).pending
        assert (friend.details["to_name"], friend.details["from_name"]) == (
            "Priya Raman",
            "Current",
        )
        (who,) = (await app.ask("Pay my rent of $1,450 on the 1st of every month")).pending
        run = await app.approve_first(await app.answer(who.id, who.choices[0]))
        assert run.receipts[0].status == "scheduled"
        assert [(e.payee, e.amount.minor) for e in await own.payments.listed()] == [
            ("Elm Court Rent", 1450_00)
        ]
