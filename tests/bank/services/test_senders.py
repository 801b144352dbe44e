"""What the workspace knows settles a bill's questions, and hides no danger."""

import json
from dataclasses import replace

import pytest

from hitl_desktop.bank.services.bill_files import Found
from tests.support.billing import MY_IBAN, MY_NAME, debit
from tests.support.harness import sql
from tests.support.invoices import IBAN, OTHER_IBAN, cii, epc_code, letter, pdf_with_code, picture
from tests.support.readings import draft_of

PAYEE = "Müller & Söhne GmbH"
THIRD_IBAN = "NL91ABNA0417164300"


def unsigned(number, account=f"IBAN: {IBAN}", customer="77123456", more=""):
    """Its sender is only a logo."""
    return (
        f"Invoice number: RE-{number}\nCustomer number: {customer}\n"
        f"Amount due: EUR 5{number}.00\n{account}\n{more}\n"
    ).encode()


async def take(own, data):
    (taken,) = await own.bills.take_in([Found("bill", draft_of(data))])
    return await own.bills.bill(taken.bill_id)


async def dangers(own, bill):
    (request,) = (await own.bills.pay(bill.id)).pending
    return [each.code.partition(".")[0] for each in request.findings if each.level == "danger"]


async def test_the_persons_own_name_is_not_the_payee(own):
    await own.open_account()
    bill = await take(own, letter(payee=MY_NAME, iban=OTHER_IBAN))
    assert (bill.payee, list(bill.questions)) == (None, ["payee"])
    assert MY_NAME not in bill.questions["payee"]


async def test_the_persons_own_account_is_not_the_payees(own):
    await own.open_account()
    both = await take(own, letter(more=f"IBAN: {MY_IBAN}"))
    assert (both.iban, both.questions) == (IBAN, {})
    alone = await take(own, letter(iban=MY_IBAN, number="RE-2"))
    assert (alone.iban, alone.status) == (None, "incomplete")


@pytest.mark.parametrize(
    "make",
    [
        lambda: cii(payee=MY_NAME, iban=MY_IBAN),
        lambda: picture(code=epc_code(payee=MY_NAME, iban=MY_IBAN)),
    ],
    ids=["e-invoice", "code"],
)
async def test_an_invoice_that_the_person_wrote_is_asked_about(own, make):
    await own.open_account()
    bill = await take(own, make())
    assert (bill.payee, bill.iban) == (None, None)
    assert "is your own" in bill.questions["iban"]


async def test_an_account_that_was_paid_before_names_its_payee(own):
    await own.open_account()
    assert (await take(own, unsigned(1))).payee == PAYEE
    stranger = await take(own, unsigned(2, f"IBAN: {OTHER_IBAN}", customer="5"))
    assert (stranger.payee, list(stranger.questions)) == (None, ["payee"])


@pytest.mark.parametrize(("days_ago", "status"), [(20, "incomplete"), (200, "due")])
async def test_a_recent_direct_debit_raises_the_question(own, days_ago, status):
    await own.import_rows(debit(own.day(-days_ago), "40.00", kind="ESDD"))
    bill = await take(own, b"%s\nInvoice number: 8812\nAmount due: GBP 51.00\n" % PAYEE.encode())
    assert bill.status == status
    assert ("shows a direct debit" in bill.questions.get("mark", "")) == (status == "incomplete")


async def test_a_direct_debit_on_a_statement_settles_a_bill_that_shows_the_persons_account(own):
    await own.import_rows(debit(own.day(-20), "40.00", kind="ESDD"))
    bill = await take(own, letter(iban=MY_IBAN))
    assert (bill.status, bill.iban, bill.stored.needs_answer) == ("direct_debit", None, False)


@pytest.mark.parametrize("state", ["open", "prepared", "marked as paid"])
async def test_one_answer_serves_the_next_bill_and_a_changed_account_is_a_danger(own, state):
    await own.import_rows(debit(own.day(-30), "9.00", name="Baker", iban=""))
    first = await take(own, unsigned(1))
    assert list(first.questions) == ["payee"]
    await own.bills.change(first.id, {"payee": PAYEE})
    if state == "prepared":
        await own.approve((await own.bills.pay(first.id)).pending[0])
    second = await take(own, unsigned(2))
    assert (second.payee, second.questions, await dangers(own, second)) == (PAYEE, {}, [])
    for each in (first, second) if state == "marked as paid" else ():
        await own.bills.change(each.id, {}, "paid")
    for number in (3, 4):  # A forger who writes twice is no more to be trusted.
        forged = await take(own, unsigned(number, f"IBAN: {OTHER_IBAN}"))
        assert (forged.payee, forged.iban) == (PAYEE, OTHER_IBAN)
        assert await dangers(own, forged) == ["iban_changed"]


async def test_an_answer_settles_the_senders_other_bills_and_nobody_elses(own):
    first, second = [await take(own, unsigned(number)) for number in (1, 2)]
    other = await take(own, unsigned(3, f"IBAN: {OTHER_IBAN}", customer="99887766"))
    await own.bills.change(first.id, {"payee": PAYEE})
    assert [(await own.bills.bill(each.id)).payee for each in (second, other)] == [PAYEE, None]


async def test_a_chosen_account_holds_only_among_the_same_accounts(own):
    first = await take(own, letter(more=f"Or use {OTHER_IBAN}."))
    await own.bills.change(first.id, {"iban": OTHER_IBAN})
    same = await take(own, letter(number="RE-2", more=f"Or use {OTHER_IBAN}."))
    assert (same.iban, same.questions) == (OTHER_IBAN, {})
    changed = await take(own, letter(number="RE-3", iban=THIRD_IBAN, more=f"Or {OTHER_IBAN}."))
    assert (changed.iban, list(changed.questions)) == (None, ["iban"])


async def test_no_answer_settles_a_later_file_that_disagrees_with_itself(own):
    def forged(number):
        return pdf_with_code(letter(number=number).decode(), epc_code(iban=OTHER_IBAN))

    await own.bills.change((await take(own, forged("RE-1"))).id, {"iban": IBAN})
    second = await take(own, forged("RE-2"))
    assert (second.iban, [each.code for each in second.findings]) == (None, ["file_disagrees"])


async def test_an_account_that_the_person_rejected_as_forged_stays_a_danger(own):
    await own.import_rows(debit(own.day(-30), "9.00", name="Baker", iban=""))
    first = await take(own, pdf_with_code(letter().decode(), epc_code(iban=OTHER_IBAN)))
    await own.bills.change(first.id, {"iban": IBAN})
    second = await take(own, letter(number="RE-2", reference="2", amount="7.00", iban=OTHER_IBAN))
    assert await dangers(own, second) == ["iban_changed"]


async def test_the_persons_word_that_a_sender_collects_holds_for_the_next_bill(own):
    await own.bills.change((await take(own, letter())).id, {}, "direct_debit")
    assert (await take(own, letter(number="RE-2"))).status == "direct_debit"


async def test_a_bill_that_the_person_paid_says_nothing_of_the_next(own):
    await own.bills.change((await take(own, letter())).id, {"due": "2099-01-01"}, "paid")
    second = await take(own, letter(number="RE-2", due="2099-02-02"))
    assert (second.status, str(second.due)) == ("due", "2099-02-02")


async def test_bills_of_an_earlier_release_open_teach_and_learn(own, data_dir):
    await own.open_account()
    accounts = [{"value": each, "passage": each} for each in (IBAN, OTHER_IBAN)]
    values = {"payee": PAYEE, "amount": "119.00", "currency": "EUR"}
    proposals = {name: [{"value": value, "passage": value}] for name, value in values.items()}
    old = {"source": "text", "proposals": proposals | {"iban": accounts}, "warnings": []}
    old |= {"exemption": None, "suspected": None, "terms": {}}
    drafts = [draft_of(letter(number=n, more=f"Or use {OTHER_IBAN}.")) for n in ("R-1", "R-2")]
    first, second = [await own.bills.add(each) for each in drafts]
    code_only = await own.bills.add(replace(drafts[0], file_sha256="0"))
    update = "UPDATE bill SET reading = ? WHERE id != ?"
    sql(data_dir, update, json.dumps(old | {"proposals": {"iban": accounts}}), "", workspace="own")
    sql(data_dir, update, json.dumps(old), code_only.id, workspace="own")

    await own.bills.change(first.id, {"iban": OTHER_IBAN, "due": "2099-01-01"})
    assert (await own.bills.bill(second.id)).iban == OTHER_IBAN
    assert (await take(own, unsigned(3, f"IBAN: {OTHER_IBAN}"))).payee == PAYEE


async def test_a_shared_sign_is_the_currency_of_the_persons_account(own):
    text = "From: Wirecast <a@wirecast.example>\nCard ending in 5521\nAuto pay amount: $%s.99\n"
    text += "Total: $%s.99\nYour card will be charged automatically."
    assert (await take(own, (text % (5, 5)).encode())).stored.needs_answer
    await own.import_csv([f"{own.day(-3)},Baker,-4.00,"], "USD")
    assert (await take(own, (text % (6, 6)).encode())).amount.currency == "USD"
