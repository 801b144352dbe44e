import pytest

from hitl_desktop.bank.bills.store import EMPTY_FORM
from hitl_desktop.bank.services.bill_files import looks_like_statement, read_draft
from hitl_desktop.bank.services.bills import Bills
from hitl_desktop.core.errors import Refusal
from hitl_desktop.testing import tool_call
from tests.support.billing import MY_IBAN, MY_NAME, debit, statement
from tests.support.harness import open_app, sql, transfer, turn
from tests.support.invoices import IBAN, OTHER_IBAN, cii, letter, pdf, ubl

LOOKALIKE = "DE62370400440532013001"


def script(own, *turns):
    model = own.workspace.options.model
    model.turns += turns
    return model


async def test_a_practice_bill_is_paid_from_the_ledger_once_and_only_after_a_yes(data_dir):
    async with open_app(data_dir) as app:
        bills = Bills(app.workspace)
        bill = (await bills.listed())[0]
        run = await bills.pay(bill.id)
        assert (bill.status, run.pending[0].reasons) == ("overdue", ["always_asks"])
        assert (await bills.pay(bill.id)).pending == run.pending
        assert await app.balance() == 12_000

        assert (await app.approve_first(run)).receipts[0].status == "completed"
        assert await app.balance() == 12_000 - bill.amount.decimal
        with pytest.raises(Refusal, match="already paid"):
            await bills.pay(bill.id)
        assert (await app.audit.verify()).problem is None


async def test_each_due_sample_gets_its_own_request_and_the_fraud_is_flagged(data_dir):
    async with open_app(data_dir) as app:
        run, checks = await app.ask("Pay what is due"), {}
        while run.pending:
            (request,) = run.pending
            checks[request.details["to_name"]] = [each.code for each in request.findings]
            run = await app.decline(request.id)
        assert checks == {
            "Brightline Energy": [],
            "Hillside Plumbing": ["new_payee"],
            "Maple Court Rentals": ["iban_changed", "iban_near_match", "unusual_amount"],
        }
        assert await app.balance() == 12_000


async def test_an_approval_on_a_real_account_makes_an_order_and_moves_nothing(own, data_dir):
    await own.open_account()
    request = await own.request()
    assert (request.reasons, request.findings) == (["real_money", "always_asks"], [])
    assert await own.payments.listed() == []

    (receipt,) = (await own.assistant.approve(request.id, request.fingerprint)).receipts
    assert receipt.status == "prepared"
    assert "sent" not in receipt.message.lower()
    assert await own.states() == ["prepared"]
    assert sql(data_dir, "SELECT count(*) FROM entry", workspace="own") == [(1,)]


@pytest.mark.parametrize("extra", [{"iban": OTHER_IBAN}, {"amount": 1}, {"approved": True}])
async def test_a_model_cannot_give_a_bills_details(own, extra):
    await own.open_account()
    script(own, tool_call("pay_bill", bill_id=(await own.add()).id, **extra))
    run = await own.assistant.ask("Pay it")
    assert (run.pending, run.receipts[0].status) == ([], "rejected")


async def test_a_declined_bill_cannot_be_asked_for_again_in_that_run(own):
    await own.open_account()
    pay = tool_call("pay_bill", bill_id=(await own.add()).id)
    script(own, pay, pay)
    run = await own.assistant.decline((await own.assistant.ask("Pay it")).pending[0].id)
    assert [each.status for each in run.receipts] == ["declined", "rejected"]


async def test_one_bill_named_twice_in_a_turn_is_prepared_once(own):
    await own.open_account()
    pay = tool_call("pay_bill", bill_id=(await own.add()).id)
    script(own, turn(pay, pay))
    (request,) = (await own.assistant.ask("Pay it")).pending
    run = await own.assistant.approve(request.id, request.fingerprint)
    assert [each.status for each in run.receipts] == ["prepared", "rejected"]


async def test_a_bill_that_changes_during_the_pause_voids_the_approval(own):
    await own.open_account()
    request = await own.request()
    await own.bills.change(request.arguments["bill_id"], {"iban": OTHER_IBAN})
    run = await own.assistant.approve(request.id, request.fingerprint)
    assert "void" in run.receipts[0].message
    assert await own.payments.listed() == []


async def test_a_warning_that_arises_during_the_pause_is_put_to_the_person_anew(own):
    await own.open_account()
    waiting = await own.request()
    await own.prepare(data=ubl())
    run = await own.assistant.approve(waiting.id, waiting.fingerprint)
    assert (run.status, run.receipts, len(await own.payments.listed())) == ("paused", [], 1)
    assert "Invoice RE-1 was already prepared" in run.pending[0].findings[0].text
    assert [each.code for each in run.pending[0].findings] == ["duplicate_invoice"]


async def test_a_warning_that_goes_during_the_pause_voids_nothing(own):
    await own.open_account()
    new = {"payee": "Other Ltd", "iban": OTHER_IBAN}
    waiting = await own.request(**new)
    await own.prepare(**new, number="2", reference="2")
    run = await own.assistant.approve(waiting.id, waiting.fingerprint)
    assert run.receipts[0].status == "prepared"


@pytest.mark.parametrize(
    ("changes", "checks"),
    [
        ({"iban": OTHER_IBAN}, ["iban_changed"]),
        ({"iban": LOOKALIKE}, ["iban_changed", "iban_near_match"]),
        ({"payee": "Other Ltd", "iban": OTHER_IBAN}, ["new_payee"]),
        ({"number": "RE-0"}, ["duplicate_invoice"]),
        (
            {"amount": "100.00", "reference": "Kunde 7 RE-0", "due": "2020-01-01"},
            ["duplicate_payment"],
        ),
        ({"amount": "900.00"}, ["unusual_amount"]),
        ({"reference": "long " * 30}, ["shortened"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
async def test_the_request_warns_from_what_statements_show(own, changes, checks):
    await own.open_account()
    request = await own.request(**changes)
    assert [each.code for each in request.findings] == checks


async def test_a_file_that_disagrees_is_a_question_and_stays_a_danger_once_answered(own):
    await own.open_account()
    bill = await own.add(pdf(f"IBAN {OTHER_IBAN}", attachments={"x.xml": cii()}))
    assert (bill.status, list(bill.questions)) == ("incomplete", ["iban"])
    assert [(each.code, each.level) for each in bill.findings] == [("file_disagrees", "danger")]
    await own.bills.change(bill.id, {"iban": IBAN})
    (request,) = (await own.bills.pay(bill.id)).pending
    assert [each.code for each in request.findings] == ["file_disagrees"]


async def test_a_bill_that_may_be_paid_cannot_be_paid_until_the_person_says_so(own):
    await own.open_account()
    bill = await own.add(letter(more="Thank you for your payment."))
    with pytest.raises(Refusal, match="may be paid already"):
        await own.bills.pay(bill.id)
    assert (await own.bills.change(bill.id, {}, "unpaid")).questions == {}
    assert (await own.bills.pay(bill.id)).pending


async def test_a_bill_that_calls_itself_paid_vouches_for_no_account(own):
    await own.open_account()
    await own.add(iban=OTHER_IBAN, amount="0.00")
    request = await own.request(iban=OTHER_IBAN)
    assert [each.code for each in request.findings] == ["iban_changed", "duplicate_invoice"]


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({"type_code": "381"}, "credit_note"),
        ({"amount": "0.00"}, "paid"),
        ({"means": "59"}, "direct_debit"),
        ({"iban": IBAN[:-1] + "1"}, "incomplete"),
        ({"reference": "RF19539007547034"}, "incomplete"),
        ({"amount": "1.234"}, "incomplete"),
        ({"currency": "EURO"}, "incomplete"),
    ],
)
async def test_a_bill_that_must_not_be_paid_is_not_offered(own, changes, status):
    await own.open_account()
    bill = await own.add(**changes)
    model = script(
        own, turn(tool_call("list_bills", status="due"), tool_call("pay_bill", bill_id=bill.id))
    )
    run = await own.assistant.ask("Pay what is due")
    assert (bill.status, run.pending) == (status, [])
    assert model.results[0]["bills"] == []
    assert model.results[1]["code"] == "not_payable"


async def test_two_candidates_are_a_question_until_the_person_chooses(own):
    bill = await own.add(letter(more=f"Our new account is {OTHER_IBAN}.", due="2099-01-01"))
    assert (bill.status, bill.iban) == ("incomplete", None)
    assert bill.questions == {"iban": f"The account could be {IBAN} or {OTHER_IBAN}."}
    with pytest.raises(Refusal, match="not a valid IBAN"):
        await own.bills.change(bill.id, {"iban": IBAN[:-1] + "1"})
    settled = await own.bills.change(bill.id, {"iban": IBAN})
    assert (settled.status, settled.iban, settled.questions) == ("due", IBAN, {})


async def test_the_same_file_gives_one_bill(own):
    first = await own.add()
    draft = await read_draft(own.file(cii()))
    assert (await own.bills.added_before(draft)).id == first.id
    with pytest.raises(Refusal, match="already among"):
        await own.bills.add(draft)


async def test_a_typed_bill_needs_its_values(own):
    typed = {"payee": "Acme", "iban": IBAN, "currency": "eur"}
    with pytest.raises(Refusal, match="amount is missing"):
        await own.bills.add(EMPTY_FORM, typed)
    with pytest.raises(Refusal, match="above zero"):
        await own.bills.add(EMPTY_FORM, typed | {"amount": "-5"})
    assert str((await own.bills.add(EMPTY_FORM, typed | {"amount": "5"})).amount) == "€5.00"


async def test_a_prepared_bill_can_be_neither_changed_nor_removed(own):
    await own.open_account()
    bill_id = (await own.prepare()).bill
    with pytest.raises(Refusal, match="cannot change"):
        await own.bills.change(bill_id, {"amount": "1"})
    with pytest.raises(Refusal, match="Cancel that first"):
        await own.bills.remove(bill_id)


@pytest.mark.parametrize(
    ("has_statement", "answer"),
    [
        (True, MY_NAME),
        (False, f"{MY_NAME}, AT61 1904 3002 3457 3201"),
        (False, f"IBAN: {MY_IBAN.lower()} {MY_NAME}"),
    ],
)
async def test_the_payer_is_asked_for_once(own, has_statement, answer):
    if has_statement:
        await own.open_account(holder="")
    question = await own.request()
    assert question.kind == "question"
    with pytest.raises(Refusal, match="name"):
        await own.assistant.answer(question.id, MY_IBAN)
    (request,) = (await own.assistant.answer(question.id, answer)).pending
    assert (request.details["payer"], request.details["from_number"]) == (MY_NAME, MY_IBAN)
    assert (await own.request(number="RE-2")).kind == "approval"


async def test_several_fitting_accounts_need_a_choice(own):
    await own.open_account()
    await own.open_account(iban="NL91ABNA0417164300")
    bill = await own.add()
    with pytest.raises(Refusal, match="which account"):
        await own.bills.pay(bill.id)
    run = await own.bills.pay(bill.id, "NL91 ABNA 0417 1643 00")
    assert run.pending[0].details["from_number"] == "NL91ABNA0417164300"


async def test_the_smallest_transfer_from_a_real_account_asks_and_is_only_prepared(own):
    await own.open_account()
    cent = transfer("0.01", IBAN, memo="Tip")
    script(own, turn(cent, cent))
    (request,) = (await own.assistant.ask(f"Send 0.01 to {IBAN}")).pending
    assert request.reasons == ["real_money", "untrusted_payee"]
    run = await own.assistant.approve(request.id, request.fingerprint)
    assert run.receipts[0].status == "prepared"
    assert "repeat" in run.pending[0].reasons
    assert [(p.iban, p.reference) for p in await own.payments.listed()] == [(IBAN, "Tip")]


@pytest.mark.parametrize(
    ("data", "suffix", "is_bill"),
    [
        (cii(), ".xml", True),
        (ubl(), ".xml", True),
        (pdf(), ".pdf", True),
        (letter(), ".txt", True),
        (statement(debit("2026-01-02")), ".xml", False),
        (b":20:1\n:25:2\n:60F:C260101EUR0,00\n", ".txt", False),
        (b"Date;Name;Amount\n01.02.2026;Aldi;-1,00\n02.02.2026;Lidl;-2,00\n", ".txt", False),
        (b"Date,Amount\n", ".csv", False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_dropped_bill_is_told_from_a_statement(tmp_path, data, suffix, is_bill):
    path = tmp_path / f"dropped{suffix}"
    path.write_bytes(data)
    assert await looks_like_statement(path) != is_bill
