"""Workspaces that the release of format 0002 wrote, with a run paused in every way that it could.

Each line of `waiting.jsonl` names a request, the answers to give, and the receipts and effects
that the release itself produced from them. Models' turns were scripted.
"""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from sqlmodel import select

from hitl_desktop.app.backups import restore
from hitl_desktop.app.kept_backups import kept_backups
from hitl_desktop.core.clock import DAY_MS, local_date
from hitl_desktop.core.settings import Settings
from hitl_desktop.engine.loop.mcp_callers import Access
from hitl_desktop.engine.loop.tables import CallRow
from hitl_desktop.engine.services.access import access_of
from hitl_desktop.engine.services.driver import carry_out_due
from hitl_desktop.engine.services.inbox import Inbox
from hitl_desktop.engine.storage import schema
from hitl_desktop.testing import ScriptedModel
from tests.bank.chat.local.test_conversation import with_replies
from tests.old_databases.make import SAVED_AT_MS
from tests.old_databases.own_tools import own_tools
from tests.support.harness import bank_options, open_app, sql
from tests.support.servers import PAY, FakeServer

KEPT = Path(__file__).parent / "format-0002-paused"
CASES = list(map(json.loads, (KEPT / "waiting.jsonl").read_text(encoding="utf-8").splitlines()))
# The release stored no meanings, so the model reads a message again if nothing was done yet.
READ_AGAIN = {
    "local: the wish to be asked": ['order transfer(46, "bob")'],
    "local: which recipient, by the rules": ["order transfer(48, None)"],
    "local: which bill": ['order pay_bill("gas")'],
    "local: a Python tool's missing argument": ["order send_mail(to=None)"],
}


@pytest.fixture(autouse=True)
def _copied(data_dir):
    shutil.copytree(KEPT, data_dir)


@pytest.fixture(scope="module")
def migrated(tmp_path_factory):
    """Once for all the cases. The other tests migrate as they open."""
    folder = shutil.copytree(KEPT, tmp_path_factory.mktemp("migrated") / "data")
    for path in folder.glob("*.sqlite3"):
        schema.upgrade(path)
    return folder


@pytest.fixture
def server(tmp_path, monkeypatch):
    server = FakeServer(tmp_path / "server")
    server.offer(PAY, PAY | {"name": "tip"})
    monkeypatch.setenv("TEST_PYTHON", server.entry["command"])
    monkeypatch.setenv("TEST_SERVER", server.entry["args"][1])
    monkeypatch.setenv("TEST_FOLDER", str(server.folder))
    return server


def open_kept(data_dir, workspace, model=None, ran=None):
    tools, now_ms = own_tools(ran), SAVED_AT_MS + DAY_MS
    return open_app(
        data_dir, model, workspace=workspace, via="window", tools=tools, clock=lambda: now_ms
    )


def rows_of(path):
    """How many each table has, and the whole log."""
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as file:
        names = [name for (name,) in file.execute("SELECT name FROM sqlite_master WHERE rootpage")]
        tables = [name for name in names if file.execute(f"PRAGMA table_info({name})").fetchone()]
        counts = {name: file.execute(f"SELECT count(*) FROM {name}").fetchone() for name in tables}
        return counts, file.execute("SELECT * FROM audit_event").fetchall()


def assert_holds_all_of(kept, path):
    (counts, log), (counts_now, log_now) = rows_of(kept), rows_of(path)
    assert [name for name in counts if counts_now[name] < counts[name]] == []
    assert log_now[: len(log)] == log


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
async def test_a_yes_ends_as_it_did_in_the_release(data_dir, migrated, server, case):
    name, workspace, ran = case["name"], case["workspace"], []
    answers = iter(case.get("answers", ()))
    if sys.platform == "win32" and name.startswith("model: an MCP tool"):
        pytest.skip("What was approved holds the server's command line, quoted as on Linux.")
    shutil.copytree(migrated, data_dir, dirs_exist_ok=True)
    asked = "SELECT conversation_id FROM request WHERE id = ?"
    ((chat,),) = sql(data_dir, asked, case["request"], workspace=workspace)
    model = ScriptedModel() if name.startswith("model") else None
    async with open_kept(data_dir, workspace, model, ran) as app:
        if name.startswith("local"):
            with_replies(app, *READ_AGAIN.get(name, ()), *case.get("replies", ()))
        waits = "SELECT id FROM request WHERE status = 'pending' AND conversation_id = ?"
        ((request_id,),) = sql(data_dir, waits, chat, workspace=workspace)
        pending = [await Inbox(app.workspace).request(request_id)]
        while pending:
            (request,) = pending
            if request.kind == "question":
                run = await app.answer(request.id, next(answers))
            else:
                run = await app.approve(request.id, request.fingerprint)
            pending = run.pending

    assert run.status == "done"
    assert [f"{each.tool} {each.status}" for each in run.receipts] == case.get("receipts", [])
    assert ran + [each["arguments"] for each in server.calls] == case.get("ran", [])


@pytest.mark.parametrize(("workspace", "waiting"), [("practice", 56), ("own", 11)])
async def test_it_opens_whole_and_a_no_ends_every_request(data_dir, server, workspace, waiting):
    ran = []
    async with open_kept(data_dir, workspace, ScriptedModel(), ran) as app:
        requests, balances = await app.pending(), await app.banking.accounts()
        assert len(requests) == waiting  # With the MCP call that was under way at the quit.
        for each in requests:
            await (
                app.cancel(each.conversation) if each.kind == "question" else app.decline(each.id)
            )
        assert {each.id for each in await app.pending()}.isdisjoint(each.id for each in requests)
        assert (ran, server.calls, await app.banking.accounts()) == ([], [], balances)
        assert (await app.audit.verify()).problem is None
    assert_holds_all_of(KEPT / f"{workspace}.sqlite3", data_dir / f"{workspace}.sqlite3")


async def test_agents_that_were_let_in_now_shut_out_the_terminal(data_dir):
    async with open_kept(data_dir, "own") as app:
        assert await access_of(app.workspace) == Access(agents_allowed=True, window_only=True)


async def test_a_gap_after_a_restore_gets_its_days_from_the_log(data_dir):
    stored = '{"lost": {}, "has_gap": true}'
    sql(data_dir, "UPDATE setting SET value = ? WHERE key = 'restored'", stored, workspace="own")
    async with open_kept(data_dir, "own") as app:
        bill = next(each for each in await app.pending() if each.tool == "pay_bill")
    (finding,) = (each for each in bill.findings if each.code == "restored")
    (days,), restored_on = finding.text.values["days"], local_date(SAVED_AT_MS - 20 * DAY_MS)
    assert days.values == {"first": restored_on, "last": restored_on}


async def test_an_instalment_that_was_declined_is_not_asked_again(data_dir):
    (instalment,) = (each for each in CASES if each["name"] == "an instalment that was missed")
    declined = "UPDATE request SET status = 'declined', decided_ms = created_ms WHERE id = ?"
    sql(data_dir, declined, instalment["request"])
    async with open_kept(data_dir, "practice") as app:
        await carry_out_due(app.workspace)
        waiting = [each for each in await app.pending() if each.tool == "pay_instalment"]
    assert [each.arguments["day"] for each in waiting] == ["2026-12-21"]


async def test_stored_sentences_read_as_they_did(data_dir):
    asked = (
        "SELECT id, reasons, details FROM request WHERE kind != 'approval' OR tool = 'add_payee'"
    )
    before = sql(data_dir, asked)
    receipts = {each for (each,) in sql(data_dir, "SELECT receipt FROM call") if each}
    async with open_kept(data_dir, "practice") as app:
        for request_id, reasons, details in before:
            request = await Inbox(app.workspace).request(request_id)
            assert request.explanations == [each["text"] for each in json.loads(reasons)]
            assert request.summary == json.loads(details).get("text", request.summary)
        now = await app.workspace.read(lambda t: set(t.session.exec(select(CallRow.receipt))))
        assert receipts <= now


def test_the_settings_keep_their_values(data_dir):
    kept = json.loads((KEPT / "settings.json").read_text(encoding="utf-8"))
    assert kept.items() <= Settings.load(data_dir).model_dump().items()


@pytest.mark.parametrize("kept", sorted(KEPT.glob("backups/*")), ids=lambda path: path.stem[:10])
async def test_a_backup_is_offered_and_restores_whole(data_dir, kept):
    options = bank_options(data_dir=data_dir, workspace="own", via="window")
    (offered,) = (each for each in kept_backups(options) if each.file.name == kept.name)
    await restore(options, offered.file)
    assert_holds_all_of(kept, data_dir / "own.sqlite3")
