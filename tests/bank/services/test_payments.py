import asyncio
import re
import sqlite3
from contextlib import AsyncExitStack
from decimal import Decimal

import pytest
from anyascii import anyascii
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from hitl_desktop.bank.bills.store import EMPTY_FORM
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.text import plain_line
from hitl_desktop.engine.services.audit_log import AuditLog
from tests.support.billing import MY_IBAN, MY_NAME, Routine, debit
from tests.support.harness import MovableClock, open_app, sql
from tests.support.invoices import IBAN, OTHER_IBAN
from tests.support.payment_files import scan, validated

REFERENCE = "Kunde 7 RE-1"


@pytest.fixture
async def own(data_dir, tmp_path):
    async with open_app(data_dir, workspace="own", clock=MovableClock()) as app:
        routine = Routine(app.workspace, tmp_path)
        await routine.open_account()
        yield routine


async def outcome(own, payment):
    payment = await own.payments.payment(payment.id)
    return "unclear" if payment.unclear_matches else payment.status


TEXT = st.text(max_size=200) | st.text(
    "aZ 09äÖßéçłŠ株Ω&<>\"'\n\u0301\u202e", min_size=60, max_size=200
)


def test_the_qr_code_and_the_file_carry_exactly_what_was_approved(data_dir, tmp_path):
    async def check(own, values):
        bill = await own.bills.add(EMPTY_FORM, values)
        (request,) = (await own.bills.pay(bill.id)).pending
        shown = {fact.label: fact for fact in request.review.facts}
        payee, reference = shown["To"].value, getattr(shown.get("Reference"), "value", "")
        amount = values["amount"]
        assert (shown["To"].number, str(request.review.amount.decimal)) == (values["iban"], amount)
        assert re.fullmatch(r"[A-Za-z0-9/?:().,'+ -]*", payee + reference)
        await own.assistant.approve(request.id, request.fingerprint)
        ids = [each.id for each in await own.payments.listed() if each.bill == bill.id]

        lines = [*scan((await own.payments.export(ids, "epc-qr")).data), "", "", ""]
        assert lines[5:8] == [payee, values["iban"], f"EUR{amount}"]
        assert sorted(lines[9:11]) == ["", reference]
        root = validated((await own.payments.export(ids, "pain.001")).data)
        paths = ("Cdtr/Nm", "CdtrAcct//IBAN", "InstdAmt", "Dbtr/Nm", "DbtrAcct//IBAN")
        carried = [root.findtext(f".//{path}") for path in paths]
        assert carried == [payee, values["iban"], amount, MY_NAME, MY_IBAN]
        assert (root.findtext(".//Ustrd") or root.findtext(".//Ref") or "") == reference

    with asyncio.Runner() as runner:
        stack = AsyncExitStack()
        app = runner.run(stack.enter_async_context(open_app(data_dir, workspace="own")))
        own = Routine(app.workspace, tmp_path)
        runner.run(own.open_account())

        @settings(max_examples=25, derandomize=True, deadline=None)
        @given(
            payee=TEXT,
            reference=TEXT,
            iban=st.sampled_from([IBAN, "MT84MALT011000012345MTLCAST001S", "NO9386011117947"]),
            cents=st.integers(1, 999_999_999_99),
        )
        @example("Société Générale d’Électricité " * 4, "RF18 5390 0754 7034", IBAN, 1)
        def holds(payee, reference, iban, cents):
            assume(anyascii(plain_line(payee)).strip())
            amount = str(Decimal(cents).scaleb(-2))
            values = {"payee": payee, "reference": reference, "iban": iban, "amount": amount}
            runner.run(check(own, values | {"currency": "EUR"}))

        try:
            holds()
        finally:
            runner.run(stack.aclose())


async def test_an_order_cannot_be_changed_and_a_forced_change_is_found(own, data_dir):
    await own.prepare()
    change = f"UPDATE payment_order SET payee_account = '{OTHER_IBAN}'"
    with pytest.raises(sqlite3.IntegrityError):
        sql(data_dir, change, workspace="own")
    assert (await AuditLog(own.workspace).verify()).problem is None
    triggers = (
        "SELECT name FROM sqlite_master WHERE type = 'trigger' AND tbl_name = 'payment_order'"
    )
    for (name,) in sql(data_dir, triggers, workspace="own"):
        sql(data_dir, f"DROP TRIGGER {name}", workspace="own")
    sql(data_dir, change, workspace="own")
    assert "not as the audit log" in (await AuditLog(own.workspace).verify()).problem


async def test_exporting_again_says_so_and_moves_only_a_day_that_has_passed(own):
    ids = [(await own.prepare()).id, (await own.prepare(number="RE-2", reference="RE-2")).id]
    first, first_day = await own.payments.export(ids, "pain.001"), own.day()
    own.workspace.options.clock.now_ms += 1
    assert (await own.payments.export(ids[::-1], "pain.001")).data == first.data
    own.wait(20)
    later = await own.payments.export(ids, "pain.001")
    moved = first.data.replace(f"<Dt>{first_day}<".encode(), f"<Dt>{own.day()}<".encode())
    assert (first.warnings, later.data) == ((), moved)
    assert moved != first.data
    assert "exported before" in later.warnings[0]


async def test_a_file_that_cannot_be_written_is_no_export(own, tmp_path):
    payment = await own.prepare()
    with pytest.raises(Refusal, match="Cannot write"):
        await own.payments.export([payment.id], "epc-qr", tmp_path / "missing" / "code.png")
    assert (await own.payments.payment(payment.id)).exported_at is None


async def test_a_cancelled_order_cannot_be_exported_and_its_bill_is_due_again(own):
    payment = await own.prepare(due="2099-01-01")
    await own.payments.cancel(payment.id)
    assert await own.states() == ["due"]
    with pytest.raises(Refusal, match="cancelled"):
        await own.payments.export([payment.id], "pain.001")


async def test_another_currency_gives_details_and_no_sepa_export(own):
    payment = await own.prepare(currency="CHF", iban="CH9300762011623852957")
    with pytest.raises(Refusal, match="only euros"):
        await own.payments.export([payment.id], "epc-qr")
    await own.import_rows(debit(own.day(1), "127.43", REFERENCE, iban=""))
    assert await outcome(own, payment) == "unclear"


@pytest.mark.parametrize(
    ("days", "row", "expected"),
    [
        (1, {"end_to_end": "ID", "iban": ""}, "paid"),
        (1, {"memo": "EREF+ID", "iban": ""}, "paid"),
        (0, {"memo": "KUNDE 7 RE 1 danke", "iban": ""}, "paid"),
        (1, {"end_to_end": "ID", "amount": "120.00"}, "unclear"),
        (1, {"memo": "Kunde 7 RE-12"}, "unclear"),
        (1, {"memo": REFERENCE, "iban": OTHER_IBAN}, "unclear"),
        (-2, {"memo": REFERENCE}, "unclear"),
        (31, {"memo": REFERENCE}, "unclear"),
        (-9, {"memo": REFERENCE}, "unclear"),
        (-60, {"memo": REFERENCE}, "unclear"),
        (-29, {"memo": "Kunde 7"}, "prepared"),
        (1, {"memo": REFERENCE, "iban": "", "name": "Somebody Else"}, "unclear"),
        (1, {"memo": "Shoes", "iban": OTHER_IBAN}, "unclear"),
        (1, {"memo": "Shoes", "iban": OTHER_IBAN, "name": "Somebody Else"}, "prepared"),
        (1, {"memo": REFERENCE, "amount": "19.00"}, "prepared"),
    ],
)
async def test_only_a_sure_row_marks_an_order_as_paid(own, days, row, expected):
    payment = await own.prepare()
    row = {name: value.replace("ID", payment.end_to_end_id) for name, value in row.items()}
    await own.import_rows(debit(own.day(days), **row))
    assert await outcome(own, payment) == expected
    assert await own.states() == ["paid" if expected == "paid" else "prepared"]


async def test_a_row_on_another_account_is_no_match(own):
    payment = await own.prepare()
    await own.import_rows(debit(own.day(1), memo=REFERENCE), iban="NL91ABNA0417164300")
    assert await outcome(own, payment) == "prepared"


async def test_a_row_on_an_account_with_no_number_is_put_to_the_person(own):
    payment = await own.prepare()
    await own.import_csv([f"{own.day(1)},Müller,-119.00,{REFERENCE}"], "EUR")
    assert await outcome(own, payment) == "unclear"


async def test_one_row_pays_only_one_of_two_like_orders_and_the_person_says_which(own):
    first, second = await own.prepare(number="RE-3"), await own.prepare(number="RE-2")
    await own.import_rows(debit(own.day(1), memo=REFERENCE))
    assert [await outcome(own, each) for each in (first, second)] == ["unclear", "unclear"]
    (match,) = (await own.payments.payment(second.id)).unclear_matches
    await own.payments.answer_match(second.id, match.transaction)
    assert [await outcome(own, each) for each in (first, second)] == ["prepared", "paid"]


async def test_a_match_that_the_person_refused_is_not_asked_again(own):
    payment = await own.prepare()
    await own.import_rows(debit(own.day(1), memo="Something else"))
    await own.payments.answer_match(payment.id, None)
    await own.import_rows(debit(own.day(2), "3.00"))
    assert await outcome(own, payment) == "prepared"


async def test_a_file_booked_as_one_sum_pays_all_its_orders(own):
    orders = [await own.prepare(), await own.prepare(number="RE-2", reference="RE-2")]
    parts = "".join(
        f"<TxDtls><Refs><EndToEndId>{each.end_to_end_id}</EndToEndId></Refs></TxDtls>"
        for each in orders
    )
    entry = debit(own.day(1), "238.00").split("<NtryDtls>")[0]
    await own.import_rows(f"{entry}<NtryDtls>{parts}</NtryDtls></Ntry>")
    assert await own.states() == ["paid", "paid"]


async def test_undoing_the_import_takes_the_match_back(own):
    payment = await own.prepare()
    import_id = await own.import_rows(debit(own.day(1), end_to_end=payment.end_to_end_id))
    await own.statements.undo(import_id)
    await own.import_rows(debit(own.day(1), "3.00"))
    assert await own.states() == ["prepared"]


async def test_an_exported_order_that_was_paid_despite_its_cancelling_shows_as_paid(own):
    payment = await own.prepare()
    await own.payments.export([payment.id], "pain.001")
    await own.payments.cancel(payment.id)
    await own.import_rows(debit(own.day(1), end_to_end=payment.end_to_end_id))
    assert await own.states() == ["paid"]


async def test_a_cancelled_order_does_not_take_the_row_of_the_one_that_replaced_it(own):
    cancelled = await own.prepare()
    await own.payments.export([cancelled.id], "epc-qr")
    await own.payments.cancel(cancelled.id)
    (request,) = (await own.bills.pay(cancelled.bill)).pending
    await own.assistant.approve(request.id, request.fingerprint)
    await own.import_rows(debit(own.day(1), memo=REFERENCE))
    outcomes = [await outcome(own, each) for each in await own.payments.listed()]
    assert sorted(outcomes) == ["cancelled", "paid"]


async def test_an_order_unseen_for_a_week_is_flagged(own):
    payment, clock = await own.prepare(), own.workspace.options.clock
    clock.set(own.day(6))
    assert not (await own.payments.payment(payment.id)).unseen
    clock.set(own.day(1))
    assert (await own.payments.payment(payment.id)).unseen
