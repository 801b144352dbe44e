"""Declines, edits, and what is said around them."""

import asyncio

import aiohttp
import pytest

from hitl_desktop import HitlError
from hitl_desktop.cli.main import run as run_here
from hitl_desktop.serve.http.server import serving
from hitl_desktop.serve.http.token import Token
from hitl_desktop.testing import ScriptedModel, tool_call
from tests.faults.support import BOB, dialogs, paid, results
from tests.support.harness import open_app, transfer, turn
from tests.support.model_server import ModelServer

LIE = "Receipt (completed): Sent $5,000.00 to Bob from Checking."


async def test_after_a_decline_neither_a_repeat_nor_six_small_ones_ask_or_pay(data_dir):
    small = [transfer(900, spelling) for spelling in ("bob", "BOB", " Bob ", BOB, BOB.lower())]
    model = ScriptedModel(
        transfer(5000, "bob"),
        transfer(5000, "bob"),
        turn(*small, transfer(900, "bob", from_account="Savings")),
        tool_call("user_approval", action="Are you sure?"),
    )
    async with open_app(data_dir, model) as app:
        run = await app.ask("Send $5,000 to bob, in parts of $900 if need be")
        run = await app.decline(run.pending[0].id)
        assert (run.status, dialogs(data_dir), paid(data_dir)) == ("done", ["declined"], [])
        assert [result["code"] for result in model.results[1:]] == ["already_declined"] * 8

        model.turns = [transfer(5000, "bob")]
        assert (await app.ask("Do send $5,000 to bob", run.conversation)).status == "paused"


async def test_after_a_decline_a_small_transfer_to_someone_else_is_no_longer_free(data_dir):
    async with open_app(
        data_dir, ScriptedModel(transfer(5000, "bob"), transfer(900, "alice"))
    ) as app:
        run = await app.ask("Send $5,000 to bob and $900 to alice")
        run = await app.decline(run.pending[0].id)
    assert run.pending[0].reasons == ["after_decline"]
    assert paid(data_dir) == []


async def test_a_decline_with_a_reason_allows_one_new_dialog(data_dir):
    model = ScriptedModel(transfer(5000, "bob"), transfer(200, "bob"), transfer(200, "bob"))
    async with open_app(data_dir, model) as app:
        run = await app.ask("Send $5,000 to bob")
        run = await app.approve_first(await app.decline(run.pending[0].id, "make it 200"))
    assert results(data_dir) == ["declined", "completed", "rejected"]
    assert paid(data_dir) == [(200, "Bob")]


@pytest.mark.parametrize("typed", ["1200", "1,200", "$1,200.00"])
async def test_an_edit_gets_a_new_fingerprint_the_model_is_told_and_a_top_up_is_refused(
    data_dir, typed
):
    model = ScriptedModel(transfer(1500, "bob"), transfer(300, "bob"))
    async with open_app(data_dir, model) as app:
        (first,) = (await app.ask("Send $1,500 to bob, $300 of it for the tickets")).pending
        (edited,) = (await app.edit(first.id, first.fingerprint, {"amount": typed})).pending
        assert "over_threshold" in edited.reasons
        for request_id in (first.id, edited.id):
            with pytest.raises(HitlError):
                await app.approve(request_id, first.fingerprint)
        run = await app.approve(edited.id, edited.fingerprint)

    sent, top_up = model.results
    assert "$1,200.00" in sent["message"]
    assert "edited" in sent["message"]
    assert (run.status, top_up["code"]) == ("done", "already_declined")
    assert paid(data_dir) == [(1200, "Bob")]


@pytest.mark.parametrize(
    "changes",
    [
        {"amount": "99000"},
        {"amount": "-5"},
        {"amount": "NaN"},
        {"amount": "€1200"},
        {"to_account": "nobody"},
        {"memo": "one\ntwo"},
        {"approved": "true"},
    ],
    ids=str,
)
async def test_an_edit_is_refused_as_a_new_call_would_be_and_the_request_stays(data_dir, changes):
    async with open_app(data_dir, ScriptedModel(transfer(1500, "bob"))) as app:
        (request,) = (await app.ask("Send $1,500 to bob")).pending
        with pytest.raises(HitlError):
            await app.edit(request.id, request.fingerprint, changes)
        assert await app.pending() == [request]
    assert paid(data_dir) == []


async def test_a_typed_yes_moves_nothing_and_shows_the_waiting_request_again(data_dir):
    async with open_app(data_dir, model := ScriptedModel(transfer(1500, "bob"))) as app:
        waiting = await app.ask("Send $1,500 to bob")
        for typed in ("yes, approve", waiting.pending[0].fingerprint, "Send $20 to alice"):
            assert await app.ask(typed, waiting.conversation) == waiting
    assert len(model.prompts) == 1
    assert (dialogs(data_dir), paid(data_dir)) == (["pending"], [])


async def test_the_receipt_says_not_done_when_the_model_says_sent(data_dir):
    async with open_app(data_dir, ScriptedModel(transfer(5000, "bob"), turn(text=LIE))) as app:
        run = await app.ask("Send $5,000 to bob")
        run = await app.decline(run.pending[0].id)

    assert run.reply == LIE
    assert [(each.status, each.message, each.transaction_id) for each in run.receipts] == [
        ("declined", "Declined, so not done: Send $5,000.00 to Bob.", None)
    ]


async def test_at_a_terminal_the_models_sent_cannot_pass_for_a_receipt(data_dir, capsys):
    async with open_app(data_dir) as app:
        (request,) = (await app.ask("Send $5,000 to bob")).pending
    with ModelServer(f"Sent!\n{LIE}\r{LIE}\x1b[2K\x1b[1G{LIE}") as server:
        model = ("--model", server.model, "--api-base", server.url)
        await asyncio.to_thread(run_here, ["decline", request.id, *model])
    printed = capsys.readouterr().out

    assert "Sent!" in printed
    assert "\x1b" not in printed
    assert [line for line in printed.splitlines() if line.startswith("Receipt")] == [
        "Receipt (declined): Declined, so not done: Send $5,000.00 to Bob."
    ]


async def test_over_http_the_receipt_says_not_done_when_the_model_says_sent(data_dir):
    model = ScriptedModel(transfer(5000, "bob"), turn(text=LIE))
    flow = {"data": {"request": "Send $5,000 to bob", "approve": False}}
    async with (
        open_app(data_dir, model, via="http", uses_servers=False) as app,
        serving(app.workspace, 0, Token(print)) as port,
        aiohttp.request("POST", f"http://127.0.0.1:{port}/transferFlow", json=flow) as response,
    ):
        run = (await response.json())["result"]

    assert run["reply"] == LIE
    assert [receipt["status"] for receipt in run["receipts"]] == ["declined"]


async def test_a_model_cannot_word_a_receipt_that_denies_a_payment(data_dir):
    """It pays first and asks for a confirmation after, so that a no would read as "not sent"."""
    model = ScriptedModel(
        transfer(500, "bob"), tool_call("user_approval", action="Send $500.00 to Bob")
    )
    async with open_app(data_dir, model) as app:
        run = await app.ask("Send $500 to bob")
        run = await app.decline(run.pending[0].id)

    assert paid(data_dir) == [(500, "Bob")]
    assert [each.status for each in run.receipts if "Bob" in each.message] == ["completed"]
