"""What changes how much of a bill is owed."""

import json
from decimal import Decimal

import pytest

from hitl_desktop.core.errors import Refusal
from hitl_desktop.testing import ScriptedModel, tool_call
from tests.support.billing import Routine, debit, duplicates
from tests.support.harness import open_app
from tests.support.invoices import OTHER_IBAN
from tests.support.paths import ROOT

REPORTED = ROOT.parent / "shared" / "reported"


async def outstanding(own):
    return {each.number: str(each.outstanding.decimal) for each in await own.bills.listed()}


def codes(view):
    return {each.code for each in view.findings if each.level != "note"}


async def test_a_part_leaves_the_rest_and_paying_that_is_no_duplicate(own):
    bill = await own.add(amount="2420.00")
    order = await own.approve((await own.bills.pay(bill.id, amount=Decimal(1000))).pending[0])
    assert await outstanding(own) == {"RE-1": "2420.00"}, "Prepared is not paid."
    await own.import_rows(debit(own.day(), "1000.00", end_to_end=order.end_to_end_id))
    lines = [(label, each.minor) for label, each in (await own.bills.bill(bill.id)).sum_lines]
    assert lines == [("Bill's total", 2420_00), ("Paid so far", 1000_00), ("Outstanding", 1420_00)]
    (rest,) = (await own.bills.pay(bill.id)).pending
    assert (rest.details["amount_minor"], duplicates(rest)) == (1420_00, [])


async def test_more_than_is_owed_is_a_finding(own):
    (request,) = (await own.bills.pay((await own.add()).id, amount=Decimal("119.01"))).pending
    assert "overpaid" in codes(request)


async def test_a_model_cannot_choose_the_amount_of_a_bill(data_dir, tmp_path):
    async with open_app(data_dir, model := ScriptedModel(), workspace="own") as app:
        own = Routine(app.workspace, tmp_path)
        await own.open_account()
        model.turns.append(tool_call("pay_bill", bill_id=(await own.add()).id, amount=900))
        run = await app.ask("Pay the bill")
        assert (run.pending, model.results[0]["code"]) == ([], "invalid_arguments")


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("second", "left"),
    [
        ({"type_code": "381", "amount": "19.00"}, {"RE-1": "100.00", "RE-2": "0.00"}),
        ({"type_code": "381"}, {"RE-1": "0.00", "RE-2": "0.00"}),
        ({"type_code": "384", "amount": "99.00"}, {"RE-1": "0.00", "RE-2": "99.00"}),
        (
            {"type_code": "381", "payee": "Acme", "iban": OTHER_IBAN},
            {"RE-1": "119.00", "RE-2": "0.00"},
        ),
    ],
)
async def test_a_credit_or_correction_counts_whichever_came_first(own, second, left, order):
    for each in ({}, {"number": "RE-2", "reference": "RE-2", "earlier": "RE-1"} | second)[::order]:
        await own.add(**each)
    assert await outstanding(own) == left


@pytest.mark.parametrize("code", ["502", "503", "471", "473", "500", "501", "527"])
async def test_credit_notes_and_self_billed_invoices_cannot_be_paid(own, code):
    with pytest.raises(Refusal, match="nothing to pay"):
        await own.bills.pay((await own.add(type_code=code)).id)


async def test_a_credit_during_the_wait_voids_the_yes(own):
    request = await own.request()
    await own.add(type_code="381", amount="19.00", number="G-1", earlier="RE-1")
    run = await own.assistant.approve(request.id, request.fingerprint)
    assert await own.payments.listed() == []
    assert [each.details["amount_minor"] for each in run.pending] in ([], [100_00])


async def test_a_correction_with_another_account_is_a_danger(own):
    await own.add()
    new = await own.add(type_code="384", number="RE-2", earlier="RE-1", iban=OTHER_IBAN)
    assert "iban_changed" in codes(new)


async def test_a_credit_note_that_names_no_bill_is_a_warning(own):
    await own.add(type_code="381", amount="19.00", number="G-1", reference="G-1")
    assert "open_credit" in codes(await own.request())


async def test_instalments_fall_due_one_after_another(own):
    own.workspace.options.clock.set("2027-01-10")
    terms = [("2027-01-15", "40.00"), ("2027-02-15", "79.00")]
    bill = await own.add(instalments=terms)
    assert [(str(bill.due), str(bill.amount.decimal))] == terms[:1]
    await own.payments.confirm((await own.approve((await own.bills.pay(bill.id)).pending[0])).id)
    bill = await own.bills.bill(bill.id)
    assert [(str(bill.due), str(bill.outstanding.decimal))] == terms[1:]


@pytest.mark.parametrize(("today", "minor"), [("2026-12-29", 116_62), ("2026-12-30", 119_00)])
async def test_a_discount_is_offered_until_its_last_day_and_settles_the_bill(own, today, minor):
    own.workspace.options.clock.set(today)
    order = await own.prepare(terms="#SKONTO#TAGE=14#PROZENT=2.00#\n")
    await own.payments.confirm(order.id)
    assert (order.amount.minor, await outstanding(own)) == (minor, {"RE-1": "0.00"})


@pytest.mark.parametrize(
    ("holder", "payee"), [("Müller & Söhne", "Müller & Söhne GmbH"), ("Petra Beispiel", None)]
)
async def test_an_account_in_another_name_is_a_question(own, holder, payee):
    assert (await own.add(holder=holder)).payee == payee


@pytest.mark.skipif(not REPORTED.exists(), reason="needs the shared test files")
@pytest.mark.parametrize(
    "name", ["cancelled-a-2.xml", "corrected-a-2.xml", "instalment-terms-a.xml"]
)
async def test_reported_e_invoices_need_no_question(own, name):
    own.workspace.options.clock.set("2026-12-31")
    cases = json.loads((REPORTED / "expected.json").read_text("utf-8"))
    case = next(each for each in cases if each["file"] == name)
    added = [await own.add((REPORTED / each).read_bytes()) for each in case.get("sequence", [name])]
    bills = await own.bills.listed()
    payable = sum(each.outstanding.decimal for each in bills)
    found = added[-1].model_dump(mode="json") | {"payable": str(payable)}
    assert case["expected"].items() <= found.items()
    assert not any(each.questions for each in bills)
