"""The ordinary ways to prepare one debt a second time."""

import pytest

from hitl_desktop.bank.bills.store import EMPTY_FORM
from hitl_desktop.bank.services.bills import Bills
from hitl_desktop.core.clock import DAY_MS
from hitl_desktop.engine.services.inbox import Inbox
from hitl_desktop.testing import ScriptedModel
from tests.support.billing import MY_IBAN, debit, duplicates, statement
from tests.support.harness import MovableClock, open_app, transfer
from tests.support.invoices import IBAN

INVOICE, PAYMENT = ("duplicate_invoice", "danger"), ("duplicate_payment", "danger")
MAYBE = ("duplicate_payment", "warning")


async def again(own, payment):
    return (await own.bills.pay(payment.bill)).pending[0]


async def test_a_cancelled_order_counts_only_if_it_was_exported(own):
    first = await own.prepare()
    await own.payments.cancel(first.id)
    request = await again(own, first)
    assert duplicates(request) == []

    second = await own.approve(request)
    await own.payments.export([second.id], "pain.001")
    await own.payments.cancel(second.id)
    (finding,) = (await again(own, first)).findings
    assert (finding.code, finding.record) == ("duplicate_invoice", f"payment:{second.id}")
    assert "your bank may still have it" in finding.text


async def test_the_second_order_warns_at_export_once_the_first_is_on_a_statement(own):
    first = await own.prepare()
    await own.payments.export([first.id], "pain.001")
    await own.payments.cancel(first.id)
    second = await own.approve(await again(own, first))
    await own.import_rows(debit(own.day(), end_to_end=first.end_to_end_id))

    (finding,) = (await own.payments.export([second.id], "pain.001")).findings[second.id]
    assert (finding.may_pay_twice, "already paid" in finding.text) == (True, True)
    await own.import_rows(debit(own.day(1), end_to_end=second.end_to_end_id))
    assert "two orders" in (await own.payments.payment(second.id)).findings[0].text


async def test_of_two_like_transfers_that_wait_the_second_is_asked_anew(data_dir):
    async with open_app(data_dir) as app:
        first, second = [await app.ask("Send $1,500 to Bob") for _ in range(2)]
        await app.approve_first(first)
        (shown,) = await app.pending()
        assert (duplicates(shown), shown.fingerprint) == ([PAYMENT], second.pending[0].fingerprint)

        run = await app.approve_first(second)
        (new,) = run.pending
        assert (run.status, run.receipts, await app.balance()) == ("paused", [], 10_500)
        assert {"repeat", "new_finding"} <= set(new.reasons)
        assert (duplicates(new), "findings" in new.details) == ([PAYMENT], False)
        assert (await Inbox(app.workspace).request(shown.id)).status == "void"

        await app.approve_first(run)
        assert await app.balance() == 9_000
        assert (await app.audit.verify()).problem is None


async def test_a_transfer_and_then_the_bill(own):
    await own.approve(await own.transfer())
    assert duplicates(await own.request()) == [PAYMENT]


async def test_a_bare_iban_is_known_by_the_name_on_its_bill(own):
    await own.add(typed={"payee": "Acme BV", "iban": "NL91ABNA0417164300"})
    await own.import_rows(debit(own.day(), name="ACME", iban=""))
    assert duplicates(await own.transfer(to="NL91ABNA0417164300")) == [PAYMENT]


@pytest.mark.parametrize(
    ("days", "amount", "iban", "found"),
    [
        (-3, "60.00", "", [("duplicate_payment", "warning")]),
        (-40, "60.00", "", []),
        (-3, "61.00", "", []),
        (-3, "60.00", IBAN, []),
    ],
)
async def test_an_iban_with_no_name_may_be_a_name_with_no_iban(own, days, amount, iban, found):
    await own.import_rows(debit(own.day(days), amount, name="ACME", iban=iban))
    assert duplicates(await own.transfer("60.00", to="NL91ABNA0417164300")) == found


@pytest.mark.parametrize("days", [2, 200])
async def test_the_bill_and_then_a_transfer_with_its_reference(own, days):
    await own.prepare()
    own.wait(days)
    assert duplicates(await own.transfer(memo="Kunde 7 RE-1")) == [INVOICE]


async def test_a_small_transfer_to_a_trusted_payee_does_not_pay_a_bill_again_unasked(data_dir):
    model = ScriptedModel(transfer(40, "Bob", memo="Invoice 5512"))
    async with open_app(data_dir, model, clock=(clock := MovableClock())) as app:
        bob, bills = (await app.banking.payees())[1], Bills(app.workspace)
        values = {"payee": "Bob", "iban": bob.number, "amount": "40", "currency": "USD"}
        bill = await bills.add(EMPTY_FORM, values | {"number": "5512"})
        await app.approve_first(await bills.pay(bill.id))
        clock.now_ms += 2 * DAY_MS
        (request,) = (await app.ask("Send $40 to Bob")).pending
        assert (request.reasons, duplicates(request)) == (["repeat"], [INVOICE])


@pytest.mark.parametrize(
    ("first", "days", "second", "expected"),
    [
        ({"due": "2030-01-01"}, 0, {"due": "2030-01-01"}, [PAYMENT]),
        ({"due": "2030-01-01"}, 60, {"due": "2030-01-01"}, [PAYMENT]),
        ({"reference": "Flat 4"}, 0, {"reference": "Flat 4"}, [PAYMENT]),
        ({"number": "1187"}, 40, {"reference": "Reminder 1187", "amount": "124.00"}, [INVOICE]),
        ({"number": "1187"}, 40, {"reference": "For 1187", "number": "M-3"}, [INVOICE]),
        ({"number": "1", "reference": "K 7"}, 3, {"number": "2", "reference": "K 7"}, [MAYBE]),
        ({"number": "1", "reference": "K 1"}, 30, {"number": "2", "reference": "K 1"}, []),
        ({"number": "A-17"}, 0, {"number": "A-18"}, []),
        ({"due": "2030-01-01"}, 30, {"due": "2030-02-01"}, []),
    ],
)
async def test_a_second_bill_is_told_from_a_new_one(own, first, days, second, expected):
    await own.prepare(typed=first)
    own.wait(days)
    assert duplicates(await own.request(typed=second)) == expected


async def test_a_new_invoice_a_month_after_a_statements_row_is_no_duplicate(own):
    await own.import_rows(debit(own.day(-29), memo="Customer 77"))
    assert duplicates(await own.request(typed={"number": "R-9", "reference": "Customer 77"})) == []


async def test_a_new_record_is_news_although_its_code_was_shown(own):
    await own.import_rows(debit(own.day(-30), memo="Rent"))
    waiting = await own.request(typed={"reference": "Rent"})
    assert duplicates(waiting) == [MAYBE]
    twin = await own.approve(await own.transfer(memo="Rent"))

    (new,) = (await own.assistant.approve(waiting.id, waiting.fingerprint)).pending
    assert new.findings[0].record == f"payment:{twin.id}"
    assert len(await own.payments.listed()) == 1


def _csv(own):
    rows = "".join(
        f"{MY_IBAN};{own.day(-n):%d.%m.%Y};DAUERAUFTRAG;Miete;Müller & Söhne;{IBAN};-115,00;EUR\n"
        for n in (24, 55)
    )
    header = "Auftragskonto;Buchungstag;Buchungstext;Verwendungszweck;Name;IBAN;Betrag;Waehrung"
    return f"{header}\n{rows}".encode()


def _mt940(own):
    rows = "".join(
        f":61:{own.day(-n):%y%m%d}D115,00NSTONONREF\n:86:152?20Miete?31{IBAN}?32Mueller\n"
        for n in (55, 24)
    )
    opening, closing = f"{own.day(-60):%y%m%d}EUR900,00", f"{own.day():%y%m%d}EUR670,00"
    return f":20:1\n:25:{MY_IBAN}\n:60F:C{opening}\n{rows}:62F:C{closing}\n".encode()


def _camt(own):
    return statement(*(debit(own.day(-n), "115.00", "Miete", kind="STDO") for n in (55, 24)))


@pytest.mark.parametrize("write", [_csv, _mt940, _camt])
async def test_a_standing_order_on_the_statement_already_pays_a_raised_rent(own, write):
    await own.import_file(write(own))
    await own.add(typed={"number": "2027-01"})
    (request,) = (await own.assistant.ask("pay what is due")).pending
    assert duplicates(request) == [("duplicate_automatic", "danger")]
    assert "Your bank already pays this every month: €115.00" in request.findings[0].text
    assert duplicates(await own.request(typed={"amount": "250.00"})) == []


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([(30, "RE-8", "ESDD")], [("duplicate_automatic", "danger")]),
        ([(200, "RE-8", "ESDD")], []),
        (
            [(90, "Rent", ""), (60, "Rent", ""), (30, "Rent", "")],
            [("duplicate_automatic", "warning")],
        ),
        ([(90, "RE-6", ""), (60, "RE-7", ""), (30, "RE-8", "")], []),
    ],
)
async def test_only_payments_that_the_bank_makes_by_itself_count_as_such(own, rows, expected):
    other = {"name": "Phone Co", "iban": "NL91ABNA0417164300"}
    await own.import_rows(*(debit(own.day(-n), memo=m, kind=k, **other) for n, m, k in rows))
    bill = {"payee": other["name"], "iban": other["iban"], "number": "RE-9"}
    assert duplicates(await own.request(typed=bill)) == expected


async def test_a_payment_by_hand_that_is_imported_after_the_approval_is_asked_about(own):
    payment = await own.prepare()
    await own.import_rows(debit(own.day(-9), memo="Kunde 7 RE-1"))
    payment = await own.payments.payment(payment.id)
    assert (len(payment.unclear_matches), duplicates(payment)) == (1, [INVOICE])
    assert (await own.payments.export([payment.id], "epc-qr")).findings[payment.id]
