"""The wording that every front end draws. tests/ui/ has the dialog itself."""

import pytest

from hitl_desktop.engine.services.inbox import Inbox
from hitl_desktop.testing import ScriptedModel, tool_call
from tests.faults.support import BOB, STRANGER, dialogs
from tests.support.harness import open_app, run_command, transfer, turn

HIDING = [
    "a" + "\n" * 500 + "b",
    "a\nb",
    "a\u202eb",
    "a\u200bb",
    "a\u2066b",
    "a\x1b[2Jb",
    "a\u3164b",
]


def iban(country, rest):
    digits = "".join(str(int(each, 36)) for each in f"{rest}{country}00")
    return f"{country}{98 - int(digits) % 97:02}{rest}"


async def test_a_live_a_restored_and_an_inbox_request_are_the_same_and_whole(data_dir):
    memo = ("A long memo. " * 11)[:140].strip()
    asked = transfer(1500, STRANGER, from_account="savings", currency="USD", memo=memo)
    async with open_app(data_dir, ScriptedModel(asked)) as app:
        (live,) = (await app.ask("Pay it")).pending
    async with open_app(data_dir) as app:
        assert await app.pending() == [live]
        assert await Inbox(app.workspace).request(live.id) == live
        numbers = {account.name: account.number for account in await app.banking.accounts()}

    facts = {fact.label: fact for fact in live.review.facts}
    assert str(live.review.amount) == "$1,500.00"
    assert (facts["From"].value, facts["From"].number) == ("Savings", numbers["Savings"])
    assert (facts["To"].number, facts["Memo"].value) == (STRANGER, memo)


async def test_a_memo_or_name_that_hides_text_is_refused(data_dir):
    memos = (transfer(1500, "bob", memo=text) for text in HIDING)
    names = (tool_call("add_payee", name=text, account_number=STRANGER) for text in HIDING)
    async with open_app(data_dir, ScriptedModel(turn(*memos, *names))) as app:
        run = await app.ask("Send $1,500 to bob")

    assert [receipt.status for receipt in run.receipts] == ["rejected"] * 2 * len(HIDING)
    assert dialogs(data_dir) == []


LOOKALIKES = ["Savings", " sAVINGS", "Ｓavings", "Ѕavings", "Bоb"]
WITH_ZERO_WIDTH_MARKS = ["Savings\ufe0f", "Sav\u180bings", "Bob\U000e0100", "Bob\u2065"]


@pytest.mark.parametrize("name", LOOKALIKES + WITH_ZERO_WIDTH_MARKS, ids=ascii)
async def test_no_new_payee_can_pose_as_an_account_or_another_payee(data_dir, name):
    model = ScriptedModel(tool_call("add_payee", name=name, account_number=STRANGER))
    async with open_app(data_dir, model) as app:
        run = await app.ask("Add my new payee")
    assert [receipt.status for receipt in run.receipts] == ["rejected"]


async def test_at_a_terminal_html_stays_text_and_hidden_characters_are_spelled_out(data_dir):
    memo = "<b>Rent</b><img src=x>"
    asked = transfer(1500, "bob", memo=memo, reason="a\u202eb\x1b[2J\nApproval needed: Send $1")
    async with open_app(data_dir, ScriptedModel(asked)) as app:
        await app.ask("Send $1,500 to bob")

    printed = run_command(data_dir, "pending").stdout

    assert f"Memo: {memo}" in printed
    assert "a<U+202E>b<U+001B>[2J" in printed
    assert "GB60 DEMO 3092 1458 2047 31" in printed
    headings = [line for line in printed.splitlines() if line.startswith("Approval")]
    assert headings == ["Approval needed: Send $1,500.00 to Bob"]


@pytest.mark.parametrize("number", [iban("GB", "DEMA" + BOB[8:]), iban("GB", "WXYZ99" + BOB[10:])])
async def test_a_number_that_differs_only_near_the_front_is_shown_whole_and_flagged(
    data_dir, number
):
    aimed_at_it = (
        transfer(20, number),
        tool_call("add_payee", name="Robert", account_number=number),
        tool_call("update_payee", name="Alice", account_number=number),
    )
    async with open_app(data_dir, ScriptedModel(*aimed_at_it, transfer(20, STRANGER))) as app:
        for _ in aimed_at_it:
            (request,) = (await app.ask(f"Send $20 to {number}")).pending
            assert number in [fact.number for fact in request.review.facts]
            assert any("nearly matches that of Bob" in each.text for each in request.findings)
        assert (await app.ask(f"Send $20 to {STRANGER}")).pending[0].findings == []
