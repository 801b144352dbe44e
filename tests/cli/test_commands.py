import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from hitl_desktop import __version__
from hitl_desktop.cli.main import run
from hitl_desktop.core.shell_words import split_command
from tests.support.harness import command_json, command_line, run_command, sql


@pytest.fixture
def command(capsys):
    """Runs a command in this process, and returns its status and what it printed."""

    def invoke(*arguments):
        try:
            status = run(arguments)
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return invoke


@pytest.fixture
def result(command):
    def invoke(*arguments):
        status, out, error = command(*arguments, "--json")
        assert status == 0, error
        return json.loads(out)

    return invoke


def test_a_request_outlives_its_process_and_is_paid_once(data_dir):
    paused = command_json(data_dir, "ask", "Send $1,500 to bob")
    (request,) = paused["pending"]
    assert (paused["status"], request["arguments"]["amount"]) == ("paused", "1500.00")
    approval = ("approve", request["id"], "--fingerprint", request["fingerprint"])

    (receipt,) = command_json(data_dir, *approval)["receipts"]
    again = run_command(data_dir, *approval)

    assert (again.returncode, again.stdout) == (1, "")
    assert "already decided" in again.stderr
    paid = [t for t in command_json(data_dir, "transactions") if t["amount"] == "-1500.00"]
    assert [(t["id"], t["counterparty"]) for t in paid] == [(receipt["transaction_id"], "Bob")]


def test_init_takes_amounts_as_people_type_them_and_refuses_a_second_time(command, result):
    opened = result("init", "--balance", "$1,500", "--threshold", "100")
    assert (opened["threshold"], opened["daily_limit"]) == ("100.00", "100.00")
    status, _, error = command("init")
    assert (status, "already has" in error) == (1, True)
    assert [each["balance"] for each in result("accounts")] == ["1500.00", "3000.00"]


def test_a_waiting_chat_takes_no_message(result):
    paused = result("ask", "Send $1,500 to bob")
    assert result("ask", "yes, approve", "--conversation", paused["conversation"]) == paused
    assert result("pending") == paused["pending"]
    assert result("cancel", paused["conversation"])["receipts"][0]["status"] == "cancelled"
    assert result("pending") == result("resume") == []


def test_a_waiting_chat_says_that_the_message_was_not_sent(command, result):
    chat = result("ask", "hi")["conversation"]
    assert command("ask", "Send $1,500 to bob", "--conversation", chat)[2] == ""
    assert "was not sent" in command("ask", "yes", "--conversation", chat)[2]


def test_a_printed_command_reaches_the_same_bank_when_pasted(command, tmp_path, monkeypatch):
    monkeypatch.setenv("HITL_WORKSPACE", "own")
    place = ("--data-dir", str(tmp_path / "José's bank"), "--workspace", "practice")
    *_, approve, _decline = command(*place, "ask", "Send $1,500 to bob")[1].splitlines()
    assert "Receipt (completed)" in command(*split_command(approve)[1:])[1]


def test_a_question_then_a_decline_with_a_reason(result):
    (question,) = result("ask", "Send money to bob")["pending"]
    (approval,) = result("answer", question["id"], "2000")["pending"]
    again = result("decline", approval["id"], "--reason", "make it 200")
    assert again["receipts"][0]["status"] == "declined"
    assert again["pending"][0]["reasons"] == ["after_decline"]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["approve", "req_x", "--fingerprint", "f"], 1, "no request"),
        (["ask", "hi", "--conversation", "x"], 1, "no chat"),
        (["transactions", "--account", "x"], 1, "Checking, Savings"),
        (["ask", "hi", "--api-base", "http://me:secret@127.0.0.1/"], 1, "password"),
        (["--workspace", "own", "init"], 1, "Only the practice bank"),
        (["init", "--balance", "0.001"], 1, "decimals"),
        (["init", "--balance", "lots"], 2, "not an amount"),
        (["approve", "req_x"], 2, "--fingerprint"),
        (["--workspace", "other", "accounts"], 2, "invalid choice"),
    ],
)
def test_refusals_exit_1_and_wrong_usage_2(command, arguments, status, cause):
    done = command(*arguments)
    assert done[:2] == (status, "")
    assert cause in done[2]


def test_options_come_before_or_after_the_subcommand_or_from_the_environment(command, monkeypatch):
    assert "Workspace: practice" in command("accounts")[1]
    assert "Workspace: own" in command("--workspace", "own", "accounts")[1]
    monkeypatch.setenv("HITL_WORKSPACE", "own")
    assert "Workspace: own" in command("accounts")[1]
    assert "Workspace: practice" in command("accounts", "--workspace", "practice")[1]
    assert __version__ in command("--version")[1]


def test_verify_prints_the_head_or_the_first_bad_entry(data_dir, command, result):
    result("ask", "Send $20 to alice")
    assert result("audit")[-1]["hash"] in command("audit", "--verify")[1]
    sql(data_dir, "DROP TRIGGER audit_event_refuses_update")
    sql(data_dir, "UPDATE audit_event SET actor = 'x' WHERE sequence = 2")
    status, _, error = command("audit", "--verify")
    assert (status, "entry 2" in error) == (1, True)


def test_escape_codes_in_stored_text_do_not_reach_the_terminal(data_dir, command):
    command("accounts")
    sql(data_dir, "UPDATE entry SET memo = ?", "\x1b[2J\nReceipt")
    assert "<U+001B>[2J<U+000A>Receipt" in command("transactions")[1]


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("typed", "balance"), [("yes", "10500.00"), ("", "12000.00")])
def test_at_a_terminal_approve_shows_the_request_and_asks(data_dir, result, typed, balance):
    (request,) = result("ask", "Send $1,500 to bob")["pending"]
    keyboard, terminal = os.openpty()
    os.write(keyboard, f"{typed}\n".encode())
    approve = command_line(data_dir, "approve", request["id"])
    done = subprocess.run(approve, stdin=terminal, capture_output=True, text=True, check=False)
    os.close(keyboard)
    os.close(terminal)
    assert "Send $1,500.00 to Bob" in done.stderr
    assert result("accounts")[0]["balance"] == balance


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_ctrl_c_leaves_the_question_at_a_terminal_at_once(data_dir, result):
    (request,) = result("ask", "Send $1,500 to bob")["pending"]
    keyboard, terminal = os.openpty()
    with subprocess.Popen(
        command_line(data_dir, "approve", request["id"]),
        stdin=terminal,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A job may ignore it.
    ) as approve:
        shown = b""
        while b"Type yes" not in shown and approve.poll() is None:
            shown += approve.stderr.read1()
        while psutil.Process(approve.pid).status() == psutil.STATUS_RUNNING:
            time.sleep(0.01)  # Python misses a signal that comes just before it blocks to read.
        approve.send_signal(signal.SIGINT)
        try:
            assert approve.wait(30) == 130
        finally:
            os.close(keyboard)
            os.close(terminal)
    assert result("pending") == [request]


def test_a_terminal_that_lacks_a_character_still_gets_the_request(data_dir, result, monkeypatch):
    result("ask", "Send $1,500 to bob for café")
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "Memo: caf\\xe9" in run_command(data_dir, "pending").stdout


def test_the_offline_assistant_loads_no_qt_and_no_litellm(data_dir):
    program = f"""
import asyncio, sys
from hitl_desktop import Assistant

async def main():
    async with Assistant.open({str(data_dir)!r}, model="offline") as assistant:
        (request,) = (await assistant.ask("Send $1,500 to bob", conversation=None)).pending
        print((await assistant.approve(request.id, request.fingerprint)).receipts[0].status)

asyncio.run(main())
print(sorted({{"PySide6", "qasync", "litellm", "mcp", "keyring"}} & sys.modules.keys()))
"""
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [b"completed", b"[]"]
