import base64
import json
import logging
import os
import subprocess
from dataclasses import replace
from datetime import date, timedelta

import pytest
from simplefin4py import SimpleFin

from hitl_desktop.bank.connections import simplefin
from hitl_desktop.bank.services.connections import Connections
from hitl_desktop.core.clock import DAY_MS
from hitl_desktop.core.errors import Refusal
from tests.support.feed_server import PASSWORD, FeedAccount, FeedServer
from tests.support.harness import MovableClock, command_json, command_line, open_app
from tests.support.importing import Own
from tests.support.keyrings import MemoryKeyring, using_keyring
from tests.support.paths import ROOT
from tests.support.statements import entry

TODAY = date(2027, 1, 15)


def row(days_ago, amount, name, id):
    return entry(str(TODAY - timedelta(days_ago)), amount, name, id=id)


ROWS = [
    row(60, "1800.00", "MOSS PAYROLL", "TRN-1"),
    row(9, "-61.20", "HILLTOP GROCER", "TRN-2"),
    row(3, "-3.50", "CORNER CAFE", "TRN-3"),
    row(3, "-3.50", "CORNER CAFE", "TRN-4"),
]
AMOUNTS = ["-3.50", "-3.50", "-61.20", "1800.00"]


class Linked(Own):
    async def link(self):
        self.connections = Connections(self.app.workspace)
        self.id = (await self.connections.add_simplefin(self.server.token())).id

    async def sync(self, **answers):
        return await self.connections.sync(self.id, answers)

    def wait(self, days):
        self.app.workspace.options.clock.now_ms += days * DAY_MS


@pytest.fixture(params=[1, 2], ids=["version 1", "version 2"])
def server(request):
    with FeedServer(FeedAccount("Checking", "ACT-1", TODAY, [*ROWS]), version=request.param) as it:
        yield it


@pytest.fixture
async def own(data_dir, tmp_path, server, caplog):
    """Whatever a test did, the secret is in no file, log or error."""
    caplog.set_level(logging.DEBUG)
    with using_keyring(MemoryKeyring()) as keyring:
        async with open_app(data_dir, workspace="own", clock=MovableClock(TODAY)) as app:
            own = Linked(app, tmp_path)
            own.server, own.keyring = server, keyring
            await own.link()
            yield own
            await app.workspace.backups.make()
    assert PASSWORD not in "".join(each.getMessage() for each in caplog.get_records("call"))
    files = [each for each in data_dir.rglob("*") if each.is_file()]
    assert not [each for each in files if PASSWORD.encode() in each.read_bytes()]


async def test_an_independent_client_reads_the_test_server(server):
    link = await SimpleFin.claim_setup_token(server.token())
    (account,) = (await SimpleFin(link).fetch_data()).accounts
    assert (account.name, account.balance, len(account.transactions)) == ("Checking", "2244.14", 4)


async def test_a_pending_row_is_booked_once_when_it_posts_and_a_sync_can_be_undone(own, server):
    (account,) = server.accounts
    account.pending = [row(0, "-20.00", "SQ *DINER", "PENDING-1")]
    first = await own.sync()
    assert (first.result.added, first.result.not_booked, first.connection.error) == (4, 1, None)
    assert [name for name, _ in await own.accounts()] == ["Tarn Bank Checking"]
    assert (await own.sync()).result.added == 0
    own.wait(2)
    account.pending, account.updated = [], TODAY + timedelta(2)
    account.rows.append(row(-2, "-24.00", "DINER", "TRN-5"))
    posted = (await own.sync()).result
    assert (posted.added, posted.warnings) == (1, [])
    await own.statements.undo(posted.import_id)
    assert await own.amounts() == AMOUNTS


async def test_a_new_link_with_new_ids_doubles_nothing(own, server):
    await own.sync()
    await own.connections.remove(own.id)
    assert own.keyring.secrets == {}
    rows = [replace(each, id=f"NEW-{n}") for n, each in enumerate(ROWS)]
    server.accounts = [
        FeedAccount("Everyday", "ACT-9", TODAY, [*rows, row(0, "-1.00", "BUS", "N")])
    ]
    await own.link()
    assert (await own.sync()).result.added == 1
    assert len(await own.accounts()) == 1


async def test_it_goes_on_in_the_account_of_earlier_files_or_asks(own, server):
    lines = "".join(f"{e.day - timedelta(1)},{e.name.title()} 22,{e.amount}\n" for e in ROWS[:3])
    await own.add(f"Date,Text,Amount\n{lines}", account="Mine", currency="USD")
    await own.add("Date,Text,Amount\n2025-01-13,Shop,-1.00\n", account="Old", currency="USD")
    server.accounts.append(FeedAccount("Saver", "ACT-2", TODAY, [row(1, "0.11", "INTEREST", "I")]))
    asked = await own.sync()
    assert [each.key for each in asked.result.open_questions] == ["into 2"]
    assert (asked.connection.needs_answer, len(await own.entries())) == (True, 4)
    done = await own.sync(into="new")
    assert [(e.name, e.added) for e in done.result.accounts] == [
        ("Mine", 1),
        ("Tarn Bank Saver", 1),
    ]
    assert (done.connection.error, done.connection.needs_answer) == (None, False)


async def test_rows_of_a_long_pause_or_of_a_failing_bank_are_fetched_later(own, server):
    await own.sync()
    (account,) = server.accounts
    own.wait(40)
    server.errors, account.updated = [f"Log in again. {PASSWORD}\x1b[31m"], TODAY + timedelta(40)
    assert (await own.sync()).connection.error == "Log in again. [hidden]"
    own.wait(160)
    server.errors, account.updated = [], TODAY + timedelta(200)
    account.rows += [row(-days, "-7.00", f"SHOP {days}", f"L-{days}") for days in range(1, 200, 9)]
    done = await own.sync()
    assert (done.result.added, done.result.warnings, done.connection.error) == (23, [], None)
    assert max(int(e["end-date"]) - int(e["start-date"]) for e in server.asked) < 90 * 86_400


FAULTS = {
    403: "expired or was revoked. Make a new set-up token",
    402: "Renew your subscription",
    500: "status 500",
    "redirect": "status 302",
    "cut": "cut off",
    "hang": "did not answer within",
    "endless": "sent more than",
    b'{"accounts": [{"id": 1': "cut off, or is not SimpleFIN",
    b"[" * 100_000: "cut off, or is not SimpleFIN",
    b'{"accounts": [{"id": "1"}]}': "no valid accounts.0.name",
}


async def test_a_failed_sync_says_why_and_loses_nothing(own, server, monkeypatch):
    for server.fault, cause in FAULTS.items():
        monkeypatch.setattr(simplefin, "MAX_SECONDS", 0.3 if server.fault == "hang" else 60)
        failed = await own.sync()
        assert (failed.result, failed.connection.last_sync) == (None, None)
        assert cause in failed.connection.error
    server.fault = None
    assert (await own.sync()).connection.error is None
    assert await own.amounts() == AMOUNTS


async def test_points_and_parts_of_a_cent_stop_no_other_account(own, server):
    reply = server.account_set({})
    other = reply["accounts"][0] | {"transactions": []}
    reply["accounts"] += [other | {"id": "2", "currency": "https://tarn.example/miles"}]
    reply["accounts"] += [other | {"id": "3", "balance": "10.12345"}]
    server.fault = json.dumps(reply).encode()
    assert [each.added for each in (await own.sync()).result.accounts] == [4]


async def test_it_keeps_to_the_services_limit(own, server):
    errors = [(await own.sync()).connection.error for _ in range(25)]
    assert (len(server.asked), errors[-2]) == (24, None)
    assert "24 requests a day" in errors[-1]
    own.wait(1)
    assert (await own.sync()).connection.error is None


async def test_a_bad_token_or_a_missing_keyring_leaves_nothing(own, server):
    used = server.token()
    server.unclaimed.clear()
    tokens = {
        "no set-up token": "hello",
        "without TLS": base64.b64encode(b"http://feed.invalid/claim/1").decode(),
        "somebody else may have": used,
    }
    for cause, token in tokens.items():
        with pytest.raises(Refusal, match=cause):
            await own.connections.add_simplefin(token)
    assert list(own.keyring.secrets) == [own.id]
    own.keyring.is_locked = True
    with pytest.raises(Refusal, match="has not been used"):
        await own.connections.add_simplefin(server.token())
    assert (len(server.unclaimed), len(await own.connections.listed())) == (1, 1)
    assert "Unlock it" in (await own.sync()).connection.error


@pytest.mark.fresh_processes
def test_the_commands_need_no_terminal_and_a_kill_loses_nothing(data_dir, tmp_path):
    keyring = {"PYTHON_KEYRING_BACKEND": "tests.support.keyrings.FileKeyring"}
    env = os.environ | keyring | {"TEST_KEYRING": str(tmp_path), "PYTHONPATH": str(ROOT)}
    today = date.today()  # noqa: DTZ011
    rows = [replace(each, day=each.day - TODAY + today - timedelta(1)) for each in ROWS]

    def run(*arguments, typed=""):
        line = command_line(data_dir, *arguments, "--json")
        done = subprocess.run(
            line, input=typed, capture_output=True, text=True, env=env, check=True
        )
        assert PASSWORD not in done.stdout + done.stderr
        return json.loads(done.stdout)

    with FeedServer(FeedAccount("Checking", "ACT-1", today, rows)) as server:
        added = run("connections", "add", "simplefin", typed=f" {server.token()}\r\n")
        server.fault = "hang"
        with subprocess.Popen(command_line(data_dir, "sync"), env=env) as process:
            assert server.reached.wait(60)
            process.kill()
        server.fault = None
        assert run("sync")[0]["import"]["added"] == 4
    (listed,) = command_json(data_dir, "connections")
    assert (listed["kind"], listed["name"], listed["error"]) == ("simplefin", "127.0.0.1", None)
    run("connections", "remove", added["id"])
    assert len(command_json(data_dir, "--workspace", "own", "transactions")) == 4
