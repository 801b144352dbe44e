import os
import sqlite3
import stat
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest
from sqlalchemy import text
from sqlalchemy.exc import IntegrityError

from hitl_desktop.engine.approvals import audit
from hitl_desktop.engine.services.chats import Chats
from hitl_desktop.engine.storage.backups import damage_in
from hitl_desktop.engine.storage.errors import StorageError
from hitl_desktop.engine.storage.lock import WorkspaceBusy
from hitl_desktop.engine.storage.series import back_up
from hitl_desktop.engine.workspace.workspace import Workspace
from hitl_desktop.testing import ScriptedModel
from tests.support.harness import App, bank_options, open_app, run_command


async def pragma(app, statement):
    return await app.workspace.read(lambda t: t.session.scalar(text(f"PRAGMA {statement}")))


@pytest.mark.first_use
async def test_commits_are_durable_and_off_the_callers_thread(data_dir):
    async with open_app(data_dir) as app:
        assert await pragma(app, "journal_mode") == "wal"
        assert await pragma(app, "synchronous") == 2
        assert await pragma(app, "fullfsync") == await pragma(app, "checkpoint_fullfsync") == 1
        assert await app.workspace.read(lambda _: threading.get_ident()) != threading.get_ident()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
@pytest.mark.first_use
async def test_the_folder_and_its_files_are_private(data_dir):
    data_dir.mkdir(mode=0o755)
    async with open_app(data_dir):
        paths = [data_dir, *data_dir.glob("*.sqlite3*")]
        assert {stat.S_IMODE(path.stat().st_mode) for path in paths} == {0o700, 0o600}


async def test_a_second_writer_is_told_who_holds_the_workspace_and_readers_go_on(data_dir):
    async with open_app(data_dir, via="window") as app:
        paused = await app.ask("Send $1,500 to bob")
        with pytest.raises(WorkspaceBusy, match=rf"window \(process {os.getpid()}\)"):
            async with open_app(data_dir, lock_wait_s=0):
                pass
        async with Workspace.open_to_read(bank_options(data_dir=data_dir)) as reader:
            assert await App(reader).pending() == paused.pending
        async with open_app(data_dir, workspace="own") as own:
            assert await own.banking.accounts() == []


async def test_a_full_disk_loses_nothing_and_pays_nothing_by_halves(data_dir):
    async with open_app(data_dir) as app:
        paused = await app.ask("Send $1,500 to bob")
        # SQLite treats its page limit exactly as it treats a full disk.
        await pragma(app, "max_page_count = 1")
        with pytest.raises(StorageError, match="disk is full"):
            await app.decline(paused.pending[0].id, "no " * 6_000)
        with pytest.raises(StorageError, match="disk is full"):
            await app.ask("hello " * 3_000)
        assert await app.pending() == paused.pending

        await pragma(app, "max_page_count = 1000000")
        await app.approve_first(paused)
        assert await app.balance() == 10_500
        assert (await app.audit.verify()).problem is None


async def test_a_run_that_a_full_disk_cut_off_does_not_block_its_chat(data_dir):
    class FillsTheDisk(ScriptedModel):
        async def reply(self, prompt, on_text):
            if len(prompt.messages) == 1:
                await pragma(app, "max_page_count = 1")
                await app.workspace.write(refuse_to_record_the_failure)
            return await super().reply(prompt, on_text)

    def refuse_to_record_the_failure(transaction):
        grow = "UPDATE conversation SET title = zeroblob(100000)"
        trigger = f"CREATE TEMP TRIGGER full BEFORE UPDATE ON run BEGIN {grow}; END"
        transaction.session.exec(text(trigger))

    async with open_app(data_dir, FillsTheDisk()) as app:
        chat = await Chats(app.workspace).create()
        with pytest.raises(StorageError, match="disk is full"):
            await app.ask("hello", chat)
        await app.workspace.write(lambda t: t.session.exec(text("DROP TRIGGER full")))

        assert (await app.ask("hello again", chat)).reply == "Done."


@pytest.mark.parametrize("command", [["accounts"], ["ask", "hello"]])
@pytest.mark.parametrize("kept_bytes", [0, 6_000])
async def test_a_damaged_file_is_named_and_kept(data_dir, command, kept_bytes):
    async with open_app(data_dir):
        pass
    path = data_dir / "practice.sqlite3"
    damaged = path.read_bytes()[:kept_bytes] + b"junk" * 5_000
    path.write_bytes(damaged)

    done = run_command(data_dir, *command)

    assert done.returncode == 1
    assert "damaged" in done.stderr
    assert "Traceback" not in done.stderr
    assert path.read_bytes() == damaged


@pytest.mark.first_use
async def test_a_folder_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StorageError, match=r"Cannot write to the data folder .*file"):
        async with open_app(tmp_path / "file" / "data"):
            pass


async def test_work_that_swallows_a_rollback_commits_nothing(data_dir):
    def careless(transaction):
        session = transaction.session
        audit.record(session, 0, "test", "before", {})
        with suppress(IntegrityError):
            session.exec(text("INSERT OR ROLLBACK INTO payee SELECT * FROM payee"))
        audit.record(session, 0, "test", "after", {})

    async with open_app(data_dir) as app:
        with pytest.raises(StorageError, match="rolled back"):
            await app.workspace.write(careless)
        assert await app.audit.event_names() == ["bank_opened"]


async def test_a_callers_slip_is_not_blamed_on_the_file(data_dir):
    async with open_app(data_dir, "Offline") as app:
        (request,) = (await app.ask("Send $1,500 to bob")).pending
        with pytest.raises(sqlite3.ProgrammingError):
            await app.approve(request, request.fingerprint)
    with pytest.raises(StorageError, match="workspace is closed"):
        await app.pending()


async def test_a_path_that_begins_like_a_network_share_is_a_path(data_dir, tmp_path):
    async with open_app(data_dir):
        pass
    two_slashes = "\\\\?\\" if os.name == "nt" else "/"
    backup = Path(f"{two_slashes}{tmp_path / 'Zoë #1 100%25.backup'}")
    back_up(data_dir / "practice.sqlite3", backup)
    assert damage_in(backup) is None
    assert (tmp_path / backup.name).stat().st_size


async def test_a_deleted_chat_leaves_the_file_whatever_sqlite_defaults_to(data_dir, monkeypatch):
    class Careless(sqlite3.Connection):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            self.execute("PRAGMA secure_delete = OFF")

    monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Careless))
    async with open_app(data_dir) as app:
        chat = await Chats(app.workspace).create()
        await app.ask("hello, xylophone " * 500, chat)
    assert b"xylophone" in (data_dir / "practice.sqlite3").read_bytes()
    async with open_app(data_dir) as app:
        await Chats(app.workspace).delete(chat)
    assert b"xylophone" not in (data_dir / "practice.sqlite3").read_bytes()
