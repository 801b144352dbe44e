from decimal import Decimal

import pytest

from hitl_desktop.bank.practice import PracticeSetup
from hitl_desktop.core.clock import DAY_MS
from hitl_desktop.testing import ScriptedModel
from tests.support.harness import MovableClock, open_app, transfer

STRANGER = "DE89370400440532013000"


async def reasons(app, message):
    run = await app.ask(message)
    if not run.pending:
        assert [receipt.status for receipt in run.receipts] == ["completed"]
        return []
    assert all(run.pending[0].explanations)
    return run.pending[0].reasons


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Transfer $500 to savings.", []),
        ("Send $1,000 to bob", []),
        ("Send $1,000.01 to bob", ["over_threshold", "over_daily_limit"]),
        ("Move $1,200 to savings", ["over_threshold", "over_daily_limit"]),
        ("Send $5 to carol", ["untrusted_payee"]),
        (f"Send $5 to {STRANGER}", ["untrusted_payee"]),
    ],
)
async def test_the_defaults(data_dir, message, expected):
    async with open_app(data_dir) as app:
        assert await reasons(app, message) == expected


async def test_the_daily_limit_counts_unapproved_transfers_across_chats_and_restarts(data_dir):
    clock = MovableClock()
    async with open_app(data_dir, clock=clock) as app:
        await app.approve_first(await app.ask("Send $3,000 to bob"))
        assert await reasons(app, "Send $600 to bob") == []
    async with open_app(data_dir, clock=clock) as app:
        assert await reasons(app, "Send $400.01 to alice") == ["over_daily_limit"]
        assert await reasons(app, "Send $400 to alice") == []
        clock.now_ms -= 30 * DAY_MS
        assert await reasons(app, "Send $1 to alice") == ["over_daily_limit"]
        clock.now_ms += 31 * DAY_MS + 1
        assert await reasons(app, "Send $1,000 to alice") == []


async def test_a_repeat_asks_for_a_day(data_dir):
    clock = MovableClock()
    async with open_app(data_dir, clock=clock) as app:
        assert await reasons(app, "Send $20 to bob") == []
        assert await reasons(app, "Send $20 to alice") == []
        assert await reasons(app, "Send $20 to BOB") == ["repeat"]
        clock.now_ms += DAY_MS + 1
        assert await reasons(app, "Send $20 to bob") == []


async def test_paid_before_is_not_trusted_and_a_new_number_clears_trust(data_dir):
    async with open_app(data_dir) as app:
        await app.approve_first(await app.ask("Send $5 to carol"))
        assert await reasons(app, "Send $6 to carol") == ["untrusted_payee"]
        carol = next(each for each in await app.banking.payees() if each.name == "Carol")
        await app.banking.set_trust(carol, trusted=True)
        assert await reasons(app, "Send $7 to carol") == []
        await app.approve_first(await app.ask(f"Change carol's account number to {STRANGER}"))
        assert await reasons(app, "Send $8 to carol") == ["untrusted_payee"]


@pytest.mark.parametrize(
    ("made", "code"),
    [
        (transfer(5000, "nobody"), "unknown_recipient"),
        (transfer(5000, "DE89370400440532013001"), "invalid_iban"),
        (transfer(5000, "bob", currency="eur"), "wrong_currency"),
        (transfer(12_000.01, "bob"), "insufficient_funds"),
        (transfer(5000, "bob", from_account="bob"), "unknown_account"),
        (transfer(5000, "Outside"), "unknown_recipient"),
        (transfer(2000, "savings", from_account="savings"), "same_account"),
        (transfer(5000, "bob", memo="a\u202eb"), "hidden_characters"),
        (transfer(5000, "bob", memo="a" * 141), "text_too_long"),
    ],
)
async def test_what_cannot_be_made_is_refused_with_no_dialog(data_dir, made, code):
    model = ScriptedModel(made)
    async with open_app(data_dir, model) as app:
        run = await app.ask("Go ahead")
        assert (run.pending, run.receipts[0].status) == ([], "rejected")
        assert model.results[0]["code"] == code
        assert await app.balance() == 12_000


async def test_a_small_bank_from_decline_to_refusal(data_dir):
    small = PracticeSetup(balance=Decimal(150), threshold=Decimal(100))
    async with open_app(data_dir, new_bank=small) as app:
        await app.decline((await app.ask("Send $120 to bob")).pending[0].id)
        assert await app.balance() == 150
        await app.approve_first(await app.ask("Send $120 to bob"))
        assert await app.balance() == 30
        assert await reasons(app, "Send $20 to alice") == []
        assert await app.balance() == 10
        run = await app.ask("Send $120 to bob")
        assert (run.pending, run.receipts[0].status) == ([], "rejected")
        assert await app.balance() == 10
        assert (await app.audit.verify()).problem is None


async def test_a_change_of_limits_takes_effect_and_is_logged(data_dir):
    async with open_app(data_dir) as app:
        await app.banking.set_limits(Decimal(2000), Decimal(2000))
        (entry,) = await app.audit.entries(event="limits_changed")
        assert (entry.details["loosened"], entry.details["after"]["threshold"]) == (True, "2000.00")
        assert await reasons(app, "Send $1,500 to bob") == []
