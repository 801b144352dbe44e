"""In My money a script can look, ask and decline. The rest needs the person, or their leave."""

import json
import shutil

import pytest
from pydantic import BaseModel

from hitl_desktop import Assistant, Refusal, tool
from hitl_desktop.app.backups import back_up, restore, start_afresh
from hitl_desktop.cli.main import run
from hitl_desktop.engine.mcp.permissions import Rule
from hitl_desktop.engine.services.access import access_of, set_access
from hitl_desktop.engine.services.mcp_servers import McpServers
from tests.support.billing import Routine
from tests.support.harness import bank_options, open_app, run_command, sql, terminal
from tests.support.invoices import OTHER_IBAN
from tests.support.servers import FakeServer, add_servers

OWN = ("--workspace", "own")


class Mail(BaseModel):
    to: str


def as_script(data_dir, **options):
    return open_app(data_dir, workspace="own", at_terminal=False, **options)


def in_window(data_dir, **options):
    return open_app(data_dir, workspace="own", via="window", **options)


async def waiting_payment(data_dir):
    async with as_script(data_dir) as app:
        await Routine(app.workspace, data_dir).open_account()
        (request,) = (await app.call("transfer_money", amount=40, to_account=OTHER_IBAN)).pending
    return request


async def refusal(deed):
    with pytest.raises(Refusal) as refused:
        await deed
    return refused.value.code


def logged(data_dir, event):
    found = sql(data_dir, "SELECT actor FROM audit_event WHERE event = ?", event, workspace="own")
    return [actor.partition(":")[0] for (actor,) in found]


def approve(data_dir, request, **how):
    words = ("approve", request.id, "--fingerprint", request.fingerprint, "--json")
    return run_command(data_dir, *OWN, *words, **how)


async def test_a_command_approves_only_at_a_terminal(data_dir):
    request = await waiting_payment(data_dir)
    assert (approve(data_dir, request).returncode, logged(data_dir, "approved")) == (1, [])
    with terminal() as stdin:
        done = approve(data_dir, request, stdin=stdin)
    assert json.loads(done.stdout)["receipts"][0]["status"] == "prepared"
    assert logged(data_dir, "approved") == ["person"]


async def test_python_can_only_decline_even_at_a_terminal(data_dir, monkeypatch):
    request = await waiting_payment(data_dir)
    with terminal() as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        async with Assistant.open(data_dir, workspace="own") as script:
            for deed in (
                script.approve(request.id, request.fingerprint),
                script.edit(request.id, request.fingerprint, {"amount": "900"}),
            ):
                assert await refusal(deed) == "scripts_not_allowed"
            assert await script.pending() == [request]
            await script.decline(request.id)
    assert logged(data_dir, "declined") == ["script"]


async def test_a_script_neither_approves_an_own_tool_nor_runs_it_again(data_dir):
    sent = []

    @tool(risk="approval")
    def send_mail(mail: Mail, call):
        """Send a mail."""
        sent.append(mail.to)
        raise ConnectionError

    tools = [send_mail]
    async with as_script(data_dir, tools=tools) as script:
        paused = await script.call("send_mail", to="Kim")
        assert await refusal(script.approve_first(paused)) == "scripts_not_allowed"
    async with in_window(data_dir, tools=tools) as window:
        (doubt,) = (await window.approve_first(paused)).pending
    async with as_script(data_dir, tools=tools) as script:
        for choice in doubt.review.choices:
            assert await refusal(script.answer(doubt.id, choice)) == "scripts_not_allowed"
    assert sent == ["Kim"]


async def test_a_script_cannot_approve_a_servers_tool_in_advance(data_dir, tmp_path):
    async with as_script(data_dir) as script:
        await add_servers(script.workspace, shop=FakeServer(tmp_path / "server").entry)
        outside = McpServers(script.workspace)
        pay = (await outside.servers())[0].tools[0]
        for permission in ("read", Rule(argument="amount", above=50)):
            assert await refusal(outside.permit(pay, permission)) == "scripts_not_allowed"
        await outside.permit(pay, "off")
    assert logged(data_dir, "permission_changed") == ["script"]


async def test_the_window_allows_scripts_and_takes_that_back(data_dir):
    request = await waiting_payment(data_dir)
    async with in_window(data_dir) as window:
        await set_access(window.workspace, scripts_allowed=True)
    async with as_script(data_dir) as script:
        await script.approve(request.id, request.fingerprint)
        paused = await script.call("transfer_money", amount=41, to_account=OTHER_IBAN)
    async with in_window(data_dir) as window:
        await set_access(window.workspace, scripts_allowed=False)
    async with as_script(data_dir) as script:
        assert await refusal(script.approve_first(paused)) == "scripts_not_allowed"
    events = ("scripts_allowed", "approved", "scripts_revoked")
    assert [logged(data_dir, each) for each in events] == [["person"], ["script"], ["person"]]


def test_init_allows_scripts_only_in_a_new_my_money(data_dir, tmp_path):
    (statement := tmp_path / "a.csv").write_text("Date,Text,Amount (EUR)\n2024-03-14,Shop,-9.00\n")
    assert run(["import", str(statement)]) == 0
    assert (run([*OWN, "init", "--allow-scripts"]), logged(data_dir, "scripts_allowed")) == (1, [])
    new = ("--data-dir", str(tmp_path / "new"), "init", "--allow-scripts")
    assert [run(new), run([*OWN, *new, "--balance", "5"]), run([*OWN, *new])] == [1, 1, 0]
    assert logged(tmp_path / "new", "scripts_allowed") == ["script"]


async def rules(data_dir):
    async with as_script(data_dir) as app:
        return await access_of(app.workspace)


async def test_a_command_restores_only_at_a_terminal_and_no_backup_lets_scripts_in(data_dir):
    backup = data_dir / "scripts.backup"
    async with in_window(data_dir) as window:
        await set_access(window.workspace, scripts_allowed=True)
        await back_up(window.workspace.options, backup)
        await set_access(window.workspace, scripts_allowed=False)
    assert "a script may not" in run_command(data_dir, *OWN, "restore", backup).stderr
    with terminal() as stdin:
        assert run_command(data_dir, *OWN, "restore", backup, stdin=stdin).returncode == 0
    assert not (await rules(data_dir)).scripts_allowed


async def test_deleting_the_file_lifts_no_rule(data_dir):
    await waiting_payment(data_dir)
    at_terminal = bank_options(data_dir=data_dir, workspace="own", via="command", at_terminal=True)
    await back_up(at_terminal, backup := data_dir / "before.backup")
    async with in_window(data_dir) as window:
        await set_access(window.workspace, window_only=True)
    (data_dir / "own.sqlite3").unlink()
    assert run_command(data_dir, *OWN, "init", "--allow-scripts").returncode == 1
    for deed in (restore(at_terminal, backup), start_afresh(at_terminal)):
        assert await refusal(deed) == "window_only"
    await start_afresh(window.workspace.options)
    assert (await rules(data_dir)).window_only


async def test_a_script_that_starts_over_cannot_approve_in_what_it_brings_back(data_dir, tmp_path):
    await waiting_payment(data_dir)
    script = bank_options(data_dir=data_dir, workspace="own")
    await back_up(script, backup := tmp_path / "real.backup")
    shutil.rmtree(data_dir)
    assert run_command(data_dir, *OWN, "init", "--allow-scripts").returncode == 0
    await restore(script, backup)
    assert not (await rules(data_dir)).scripts_allowed


async def test_scripts_that_were_allowed_can_restore_a_missing_file(data_dir):
    assert run_command(data_dir, *OWN, "init", "--allow-scripts").returncode == 0
    script = bank_options(data_dir=data_dir, workspace="own")
    await back_up(script, backup := data_dir / "own.backup")
    (data_dir / "own.sqlite3").unlink()
    await restore(script, backup)
    assert (await rules(data_dir)).scripts_allowed


async def test_letting_agents_in_leaves_approving_to_the_window_each_time(data_dir):
    async with in_window(data_dir) as window:
        for change, window_only in (
            ({"scripts_allowed": True}, False),
            ({"agents_allowed": True}, True),
            ({"scripts_allowed": False}, True),
            ({"window_only": False}, False),
            ({"agents_allowed": False}, False),
            ({"agents_allowed": True}, True),
            ({"agents_allowed": False}, True),
        ):
            await set_access(window.workspace, **change)
            assert (await access_of(window.workspace)).window_only == window_only, change
    assert len(logged(data_dir, "window_only_on")) == 2


async def test_with_agents_let_in_the_terminal_approves_only_once_the_window_says_so(data_dir):
    request = await waiting_payment(data_dir)
    async with in_window(data_dir) as window:
        await set_access(window.workspace, agents_allowed=True)
    async with open_app(data_dir, workspace="own", via="command") as person:
        assert await refusal(person.approve(request.id, request.fingerprint)) == "window_only"
    async with in_window(data_dir) as window:
        await set_access(window.workspace, window_only=False)
    async with open_app(data_dir, workspace="own", via="command") as person:
        done = await person.approve(request.id, request.fingerprint)
    assert done.receipts[0].status == "prepared"
