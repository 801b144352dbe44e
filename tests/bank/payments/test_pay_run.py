"""Several bills under one approval."""

from decimal import Decimal

import pytest

from hitl_desktop.bank.bills.store import EMPTY_FORM
from hitl_desktop.bank.services.bills import Bills
from hitl_desktop.core.errors import Refusal
from hitl_desktop.engine.services.audit_log import AuditLog
from hitl_desktop.testing import ScriptedModel, tool_call
from tests.support.billing import Routine, debit, routine_practice_bill
from tests.support.harness import open_app
from tests.support.invoices import OTHER_IBAN


async def routine_bills(own, count=3, **more):
    values = (
        {"amount": f"10{n}.00", "number": f"RE-10{n}", "reference": f"RE-10{n}"}
        for n in range(count)
    )
    return [(await own.add(**{"due": str(own.day(2))} | each | more)).id for each in values]


async def made(own):
    return [each.amount.minor for each in await own.payments.listed()]


async def test_one_yes_covers_exactly_what_is_ticked(own):
    ids = await routine_bills(own)
    (request,) = (await own.bills.pay_several(ids)).pending
    facts = {each.label: each.value for each in request.review.facts}
    assert facts["Total"].minor == 303_00
    assert [facts[f"Bill {n} › Reference"] for n in (1, 2, 3)] == ["RE-100", "RE-101", "RE-102"]
    for wrong in (["bill_0"], ids):
        with pytest.raises(Refusal):
            await own.assistant.approve(request.id, request.fingerprint, without=wrong)
    run = await own.assistant.approve(request.id, request.fingerprint, without=[ids[1]])
    assert (run.status, await made(own)) == ("done", [100_00, 102_00])
    assert (await own.bills.bill(ids[1])).status == "due"
    with pytest.raises(Refusal):
        await own.assistant.approve(request.id, request.fingerprint)
    assert (await AuditLog(own.workspace).verify()).problem is None


@pytest.mark.parametrize(
    "odd",
    [
        {"payee": "Acme BV", "iban": "NL91ABNA0417164300"},
        {"iban": OTHER_IBAN},
        {"amount": "900.00"},
        {"amount": "100.00", "number": "RE-100", "reference": "Reminder RE-100"},
    ],
)
async def test_a_bill_that_is_not_routine_gets_its_own_dialog(own, odd):
    ids = [*await routine_bills(own, 2), (await own.add(**odd)).id]
    (shared,) = (await own.bills.pay_several(ids)).pending
    assert shared.arguments["bill_ids"] == ids[:2]
    (alone,) = (await own.assistant.approve(shared.id, shared.fingerprint)).pending
    assert (alone.tool, alone.details["bill_id"]) == ("pay_bill", ids[2])


async def test_a_model_cannot_hide_such_a_bill_in_a_run(data_dir, tmp_path):
    async with open_app(data_dir, model := ScriptedModel(), workspace="own") as app:
        own = Routine(app.workspace, tmp_path)
        await own.open_account()
        ids = [*await routine_bills(own, 2), (await own.add(iban=OTHER_IBAN)).id]
        model.turns.append(tool_call("pay_bills", bill_ids=ids))
        assert ((await app.ask("Pay my bills")).pending, model.results[0]["code"]) == (
            [],
            "not_routine",
        )


@pytest.mark.parametrize("without", [0, 1])
@pytest.mark.parametrize("change", ["edited", "paid"])
async def test_a_change_to_one_bill_during_the_wait_stops_them_all(own, change, without):
    ids = await routine_bills(own)
    (request,) = (await own.bills.pay_several(ids)).pending
    if change == "edited":
        await own.bills.change(ids[2], {"amount": "102.50"})
    else:
        await own.import_rows(debit(own.day(-40), "102.00", "RE-102"))
    try:
        await own.assistant.approve(request.id, request.fingerprint, without=ids[:without])
    except Refusal as refusal:
        assert refusal.code == "not_payable"  # noqa: PT017
    assert await made(own) == []


async def test_the_practice_bank_pays_a_run_at_once_or_not_at_all(data_dir):
    async with open_app(data_dir) as app:
        bills, first = Bills(app.workspace), await routine_practice_bill(app.workspace)
        second = await bills.add(
            EMPTY_FORM, {"payee": "Tunewell", "amount": "3.00", "currency": "USD"}
        )
        (request,) = (await bills.pay_several([first.id, second.id])).pending
        await app.approve_first(
            await app.call("transfer_money", amount=11_987, to_account="Savings")
        )
        assert (await app.approve(request.id, request.fingerprint)).receipts[0].status == "rejected"
        await app.approve_first(
            await app.call(
                "transfer_money", amount=2, from_account="Savings", to_account="Checking"
            )
        )
        run = await bills.pay_several([first.id, second.id])
        while run.pending:
            run = await app.approve_first(run)
        assert (await app.balance(), (await app.audit.verify()).problem) == (0, None)
        assert [(await bills.bill(each.id)).status for each in (first, second)] == ["paid"] * 2


async def test_what_is_due_leaves_out_later_bills_and_asks_for_the_account_first(own):
    await own.open_account(iban="DE75512108001245126199")
    await routine_bills(own, 2)
    await own.add(due=str(own.day(8)))
    run = await own.assistant.ask("Pay what is due")
    assert (run.receipts, run.pending[0].choices) == ([], ["Account 3201", "Account 6199"])
    (request,) = (await own.assistant.answer(run.pending[0].id, "Account 6199")).pending
    assert (request.review.amount.decimal, len(request.review.parts)) == (Decimal(201), 2)
