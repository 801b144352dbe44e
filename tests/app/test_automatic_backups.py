import os
import shutil
from dataclasses import replace

import pytest

from hitl_desktop.app.backups import back_up, restore, start_afresh
from hitl_desktop.app.kept_backups import backup_status, kept_backups, set_second_folder
from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.services.statements import Statements
from hitl_desktop.core.clock import DAY_MS, MINUTE_MS
from hitl_desktop.core.errors import Refusal
from hitl_desktop.engine.storage.errors import Damaged
from hitl_desktop.engine.workspace import automatic_backups
from hitl_desktop.engine.workspace.workspace import Workspace
from tests.support.billing import Routine, debit
from tests.support.harness import App, MovableClock, bank_options, sql
from tests.support.paths import ROOT

RELEASED = ROOT / "tests" / "old_databases" / "format-0001-payments" / "own.backup"


class Owner:
    """Uses My money, one opening at a time."""

    def __init__(self, data_dir, files):
        self.clock, self.files, self.imported = MovableClock(), files, 0
        self.options = bank_options(
            data_dir=data_dir, workspace="own", via="window", clock=self.clock
        )

    async def import_rows(self, count=1, **options):
        rows = [debit("2024-03-01", f"{1000 + self.imported + n}.00") for n in range(count)]
        self.imported += count
        async with Workspace.open(replace(self.options, **options)) as workspace:
            await Routine(workspace, self.files).import_rows(*rows)

    async def rows(self):
        async with Workspace.open(self.options) as workspace:
            return len(await App(workspace).banking.transactions(EntryFilter()))

    def held(self, *, second=False):
        return [e.rows for e in kept_backups(self.options) if e.in_second_folder == second]

    def files_kept(self):
        return {each.file: each.file.read_bytes() for each in kept_backups(self.options)}


@pytest.fixture
def owner(data_dir, tmp_path):
    return Owner(data_dir, tmp_path)


@pytest.fixture
def stick(data_dir, tmp_path):
    data_dir.mkdir(exist_ok=True)
    (tmp_path / "stick").mkdir()
    set_second_folder(data_dir, tmp_path / "stick")
    return tmp_path / "stick"


async def test_only_a_change_makes_a_backup_and_none_is_rewritten(owner):
    assert (await owner.rows(), owner.held()) == (0, [])
    await owner.import_rows(2)
    first = owner.files_kept()
    owner.clock.now_ms += DAY_MS
    await owner.rows()
    assert owner.files_kept() == first
    owner.clock.now_ms -= DAY_MS  # The very same time again.
    await owner.import_rows(3)
    assert owner.held() == [5, 2]
    assert owner.files_kept().items() > first.items()


@pytest.mark.parametrize(("is_large", "held"), [(False, [4, 3, 2, 1]), (True, [4, 3, 1])])
async def test_commands_copy_a_large_workspace_once_an_hour(owner, monkeypatch, is_large, held):
    if is_large:
        monkeypatch.setattr(automatic_backups, "_SLOW_TO_COPY_BYTES", 0)
    for minutes in (0, 30, 31, -120):
        owner.clock.now_ms += minutes * MINUTE_MS
        await owner.import_rows(via="command")
    assert owner.held() == held


async def test_a_last_backup_that_has_rotted_is_made_again(owner, data_dir):
    await owner.import_rows()
    ((path, whole),) = owner.files_kept().items()
    path.write_bytes(whole[:-4096] + b"\xff" * 4096)
    assert backup_status(data_dir).last_good is None
    await owner.rows()
    assert backup_status(data_dir).last_good is not None


async def test_both_folders_are_thinned_and_keep_what_an_undone_import_held(owner, stick):
    async with Workspace.open(owner.options) as workspace:
        own = Routine(workspace, owner.files)
        rows = (debit("2024-03-01", f"{1000 + n}.00") for n in range(50))
        await own.statements.undo(await own.import_rows(*rows))
        for number in range(20):
            await own.add(typed={"number": f"RE-{number}"})
            await workspace.backups.make()
    assert owner.held() == owner.held(second=True)
    assert len(owner.held()) < 12
    assert 50 in owner.held()


@pytest.mark.parametrize("fate", ["damaged", "deleted"])
@pytest.mark.skipif(os.name == "nt", reason="An open file cannot be changed or deleted there")
async def test_nothing_is_made_or_pruned_while_the_workspace_is_unsound(owner, data_dir, fate):
    for _ in range(7):
        await owner.import_rows()
    before, path = owner.files_kept(), data_dir / "own.sqlite3"
    ((page,),) = sql(
        data_dir, "SELECT rootpage FROM sqlite_master WHERE name = 'payee'", workspace="own"
    )
    async with Workspace.open(owner.options):
        if fate == "deleted":
            path.unlink()
        else:
            with path.open("r+b") as file:
                file.seek((page - 1) * 4096)
                file.write(b"\xff" * 4096)
    assert owner.files_kept() == before
    status = backup_status(data_dir)
    assert str(path) in status.problem
    assert status.last_good == kept_backups(owner.options)[0].time


async def test_a_missing_database_is_damage_until_the_person_starts_afresh(owner, data_dir):
    await owner.import_rows(50)
    before = owner.files_kept()
    with pytest.raises(Refusal, match="is sound"):
        await start_afresh(owner.options)
    (data_dir / "own.sqlite3").unlink()
    for attempt in (owner.import_rows(), back_up(owner.options, owner.files / "copy")):
        with pytest.raises(Damaged, match="is missing"):
            await attempt
    assert not (data_dir / "own.sqlite3").exists()
    await start_afresh(owner.options)
    await owner.import_rows()
    assert owner.held() == [1, 50]
    assert owner.files_kept().items() > before.items()


async def test_backups_of_the_release_are_listed_kept_and_restored(owner, data_dir):
    await owner.import_rows()
    names = [
        "own-daily-2025-03-03.backup",
        "own-before-restore-20250302-101500-123456.backup",
        "own-format-0001-20250301-101500.backup",
    ]
    for name in names:
        shutil.copy(RELEASED, data_dir / "backups" / name)
    (data_dir / "backups" / "own-format-0001-20250304-101500.backup").touch()  # Of a full disk.
    for _ in range(6):
        await owner.import_rows()
    old = [each for each in kept_backups(owner.options) if each.time.year == 2025]
    assert [each.file.name for each in old] == names
    for each in old:
        await restore(owner.options, each.file)
        assert await owner.rows() == each.rows > 0


async def test_nothing_that_the_person_writes_replaces_an_automatic_backup(owner, stick):
    await owner.import_rows()
    before = owner.files_kept()
    async with Workspace.open(owner.options) as workspace:
        for path in before:
            with pytest.raises(Refusal, match="automatic backup"):
                await back_up(owner.options, path)
            with pytest.raises(Refusal, match="would destroy"):
                await Statements(workspace).export(path, EntryFilter())
    assert owner.files_kept() == before


async def test_a_missing_stick_is_reported_not_recreated_and_catches_up(owner, stick, data_dir):
    await owner.import_rows()
    written = backup_status(data_dir).second_written
    assert written == kept_backups(owner.options)[-1].time
    away = stick.rename(stick.with_name("away"))
    stick.mkdir()  # An empty mount point.
    owner.clock.now_ms += DAY_MS
    await owner.import_rows()
    status = backup_status(data_dir)
    assert (status.problem, status.second_written) == (None, written)
    assert "is not there" in status.second_problem
    stick.rmdir()  # It is still empty.
    away.rename(stick)
    await owner.rows()
    assert backup_status(data_dir).second_problem is None
    assert owner.held(second=True) == [2, 1]


async def test_the_second_folder_is_written_when_the_first_cannot_be(owner, stick, data_dir):
    (data_dir / "backups").touch()
    await owner.import_rows(3)
    assert "Cannot write to" in backup_status(data_dir).problem
    (data_dir / "backups").unlink()
    (data_dir / "own.sqlite3").unlink()
    with pytest.raises(Damaged, match="is missing"):
        await owner.rows()
    await restore(owner.options, kept_backups(owner.options)[0].file)
    assert await owner.rows() == 3


async def test_two_computers_share_a_folder_and_prune_only_their_own(owner, stick, tmp_path):
    await owner.import_rows(50)
    before, other = owner.files_kept(), Owner(tmp_path / "other", tmp_path)
    await other.rows()
    set_second_folder(tmp_path / "other", stick)
    for _ in range(8):
        await other.import_rows()
    assert owner.files_kept().items() > before.items()
    assert 50 in other.held(second=True)
