"""What was shown is what runs, or nothing does."""

import pytest

from hitl_desktop import HitlError
from hitl_desktop.core.clock import DAY_MS
from hitl_desktop.engine.services.chats import Chats
from hitl_desktop.engine.services.inbox import Inbox
from hitl_desktop.testing import ScriptedModel, tool_call
from tests.faults.support import STRANGER, dialogs, paid, results
from tests.support.harness import MovableClock, open_app, sql, transfer, turn


async def test_a_new_number_for_the_payee_voids_the_approval(data_dir):
    model = ScriptedModel(
        transfer(1500, "bob"), tool_call("update_payee", name="Bob", account_number=STRANGER)
    )
    async with open_app(data_dir, model) as app:
        waiting = await app.ask("Send $1,500 to bob")
        await app.approve_first(await app.ask("Bob has a new number"))
        (receipt,) = (await app.approve_first(waiting)).receipts

    assert receipt.status == "rejected"
    assert "void" in receipt.message
    assert dialogs(data_dir) == ["void", "approved"]
    assert paid(data_dir) == []


@pytest.mark.parametrize(
    ("column", "name", "value"),
    [
        ("arguments", "amount", "9000"),
        ("arguments", "amount", "15"),
        ("arguments", "to_account", "Carol"),
        ("arguments", "from_account", "Savings"),
        ("arguments", "memo", "The PIN is 1234"),
        ("details", "amount_minor", 15_00),
        ("details", "to_name", "Alice"),
    ],
)
async def test_a_change_to_the_stored_request_voids_the_approval(data_dir, column, name, value):
    async with open_app(data_dir, ScriptedModel(transfer(1500, "bob"))) as app:
        await app.ask("Send $1,500 to bob")
        sql(data_dir, f"UPDATE request SET {column} = json_set({column}, ?, ?)", f"$.{name}", value)
        (shown,) = await app.pending()
        await app.approve(shown.id, shown.fingerprint)

    assert dialogs(data_dir) == ["void"]
    assert paid(data_dir) == []


async def test_a_change_to_the_transcript_cannot_change_what_is_paid(data_dir):
    async with open_app(data_dir, ScriptedModel(transfer(1500, "bob"))) as app:
        run = await app.ask("Send $1,500 to bob")
        sql(data_dir, "UPDATE call SET arguments = ?", transfer(9000, "carol").arguments)
        await app.approve_first(run)
    assert paid(data_dir) == [(1500, "Bob")]


async def test_a_balance_that_fell_gives_a_plain_refusal_and_no_overdraft(data_dir):
    model = ScriptedModel(transfer(8000, "bob"), transfer(7000, "alice"))
    async with open_app(data_dir, model) as app:
        waiting = await app.ask("Send $8,000 to bob")
        await app.approve_first(await app.ask("Send $7,000 to alice"))
        run = await app.approve_first(waiting)
        assert await app.balance() == 5000
        assert (await app.audit.verify()).problem is None

    assert (run.status, run.receipts[0].status) == ("done", "rejected")
    assert "Checking holds $5,000.00, which is not enough" in run.receipts[0].message


async def test_past_its_expiry_a_request_is_expired_not_declined_and_can_be_asked_again(data_dir):
    clock = MovableClock()
    model = ScriptedModel(turn(transfer(1500, "bob"), transfer(20, "alice")))
    async with open_app(data_dir, model, clock=clock) as app:
        (request,) = (await app.ask("Send $1,500 to bob and $20 to alice")).pending
        clock.now_ms += 7 * DAY_MS - 1
        assert len(await app.pending()) == 1
        clock.now_ms += 1
        assert await app.pending() == []
        assert (await Inbox(app.workspace).request(request.id)).status == "expired"
        with pytest.raises(HitlError, match=r"expired.*Ask again"):
            await app.approve(request.id, request.fingerprint)
        assert (paid(data_dir), results(data_dir)) == ([], ["expired", "cancelled"])

        await app.approve_first(await Chats(app.workspace).ask_again(request.id))

    assert dialogs(data_dir) == ["expired", "approved"]
    assert paid(data_dir) == [(1500, "Bob")]


async def test_turning_the_clock_back_revives_no_expired_request(data_dir):
    clock = MovableClock()
    async with open_app(data_dir, ScriptedModel(transfer(1500, "bob")), clock=clock) as app:
        run = await app.ask("Send $1,500 to bob")
    clock.now_ms += 365 * DAY_MS
    async with open_app(data_dir, clock=clock) as app:
        clock.now_ms -= 365 * DAY_MS
        with pytest.raises(HitlError, match="expired"):
            await app.approve_first(run)
    assert paid(data_dir) == []
