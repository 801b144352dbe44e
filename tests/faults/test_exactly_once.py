"""Kills, double clicks and races. tests/crash/ kills at every commit in between."""

import asyncio
import subprocess

import pytest

from hitl_desktop import HitlError
from hitl_desktop.cli.main import run as run_here
from hitl_desktop.engine.services.chats import Chats
from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.testing import ScriptedModel
from tests.faults.support import dialogs, doomed_process, paid, results
from tests.support.harness import command_json, command_line, open_app, sql, transfer, turn


def test_a_free_and_a_gated_transfer_in_one_turn_are_each_paid_once_across_a_kill(data_dir):
    both = turn(transfer(20, "alice"), transfer(5000, "bob"))
    with doomed_process(data_dir, "Send $20 to alice and $5,000 to bob", both):
        (request,) = command_json(data_dir, "pending")
    assert paid(data_dir) == [(20, "Alice")]

    approve = ("approve", request["id"], "--fingerprint", request["fingerprint"])
    run = command_json(data_dir, *approve, "--model", "offline")

    assert [receipt["status"] for receipt in run["receipts"]] == ["completed", "completed"]
    assert paid(data_dir) == [(20, "Alice"), (5000, "Bob")]


async def test_a_kill_between_the_decision_and_the_reply_pays_once_and_asks_no_more(data_dir):
    with doomed_process(data_dir, "Send $5,000 to bob", transfer(5000, "bob"), approve=True):
        pass

    async with open_app(data_dir, ScriptedModel()) as app:
        assert await app.pending() == []
        (run,) = await app.resume()

    assert (run.status, [receipt.status for receipt in run.receipts]) == ("done", ["completed"])
    assert paid(data_dir) == [(5000, "Bob")]
    assert dialogs(data_dir) == ["approved"]


async def test_a_double_click_pays_once_and_the_second_hears_why(data_dir):
    async with open_app(data_dir, ScriptedModel(transfer(1500, "bob"))) as app:
        run = await app.ask("Send $1,500 to bob")
        first, second = await asyncio.gather(
            app.approve_first(run), app.approve_first(run), return_exceptions=True
        )

    assert first.status == "done"
    assert isinstance(second, HitlError)
    assert "already decided" in str(second)
    assert paid(data_dir) == [(1500, "Bob")]


@pytest.mark.parametrize("decline_first", [True, False])
async def test_of_a_yes_and_a_no_at_once_only_the_first_counts(data_dir, decline_first):
    async with open_app(data_dir, ScriptedModel(transfer(1500, "bob"))) as app:
        run = await app.ask("Send $1,500 to bob")
        clicks = [app.approve_first(run), app.decline(run.pending[0].id)]
        _, loser = await asyncio.gather(
            *(clicks[::-1] if decline_first else clicks), return_exceptions=True
        )

    assert "already decided" in str(loser)
    assert paid(data_dir) == ([] if decline_first else [(1500, "Bob")])


async def test_two_processes_that_approve_at_once_pay_once_and_the_loser_hears_why(data_dir):
    async with open_app(data_dir) as app:
        (request,) = (await app.ask("Send $1,500 to bob")).pending
    approve = command_line(data_dir, "approve", request.id, "--fingerprint", request.fingerprint)

    racers = [
        subprocess.Popen(approve, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        for _ in range(2)
    ]
    winner, loser = sorted((each.communicate()[1], each.returncode) for each in racers)

    assert (winner, loser[1]) == (("", 0), 1)
    assert "already decided" in loser[0]
    assert paid(data_dir) == [(1500, "Bob")]


def test_the_loser_hears_that_it_was_decided_while_the_winner_still_waits_for_its_model(
    data_dir, monkeypatch, capsys
):
    monkeypatch.setitem(Options.__init__.__kwdefaults__, "lock_wait_s", 0)
    with doomed_process(data_dir, "Send $1,500 to bob", transfer(1500, "bob"), approve=True):
        ((request_id, fingerprint),) = sql(data_dir, "SELECT id, fingerprint FROM request")
        assert run_here(["approve", request_id, "--fingerprint", fingerprint]) == 1

    assert "already decided" in capsys.readouterr().err
    assert paid(data_dir) == [(1500, "Bob")]


@pytest.mark.parametrize("resume", [True, False], ids=["resumed", "left"])
async def test_a_kill_while_a_reply_streams_shows_as_interrupted_and_the_chat_goes_on(
    data_dir, resume
):
    with doomed_process(data_dir, "Send $20 to alice", transfer(20, "alice")):
        pass

    async with open_app(data_dir, ScriptedModel()) as app:
        chats = Chats(app.workspace)
        (chat,) = await chats.newest_first()
        (exchange,) = await chats.exchanges(chat.id)
        assert exchange.state == "failed"
        assert "interrupted" in exchange.error
        if resume:
            assert [run.reply for run in await app.resume()] == ["Done."]
        assert (await app.ask("Thanks", chat.id)).status == "done"
        assert await app.resume() == []

    assert paid(data_dir) == [(20, "Alice")]


async def test_two_retries_at_once_run_a_failed_run_once(data_dir):
    model = ScriptedModel(HitlError("The server is down."), transfer(20, "alice"))
    async with open_app(data_dir, model) as app:
        await app.ask("Send $20 to alice")
        await asyncio.gather(app.resume(), app.resume())

    assert len(model.prompts) == 3
    assert results(data_dir) == ["completed"]


async def test_a_stop_straight_after_the_message_is_not_lost(data_dir):
    async with open_app(data_dir, ScriptedModel(transfer(20, "alice"))) as app:
        chat = await Chats(app.workspace).create()
        await asyncio.gather(app.ask("Send $20 to alice", chat), app.cancel(chat))

    assert paid(data_dir) == []
    assert sql(data_dir, "SELECT state FROM run") == [("cancelled",)]
