import pytest

from hitl_desktop.app.backups import back_up, restore, start_afresh
from hitl_desktop.core.errors import HitlError
from hitl_desktop.engine.storage.lock import WorkspaceBusy
from tests.support.harness import bank_options, open_app, sql


@pytest.fixture
async def backup(data_dir, tmp_path):
    """Made after a transfer of 20."""
    path = tmp_path / "out" / "practice.backup"
    path.parent.mkdir()
    async with open_app(data_dir) as app:
        await app.ask("Send $20 to Bob")
        await back_up(app.workspace.options, path)
        await app.ask("Send $30 to Alice")
    return path


async def balance(data_dir):
    async with open_app(data_dir) as app:
        return await app.balance()


async def test_a_restore_goes_back_is_logged_and_can_itself_be_taken_back(data_dir, backup):
    kept = await restore(bank_options(data_dir=data_dir), backup)
    async with open_app(data_dir) as app:
        assert await app.balance() == 11_980
        assert await app.audit.count(event="backup_restored") == 1
        assert (await app.audit.verify()).problem is None
    assert list(backup.parent.iterdir()) == [backup]
    await restore(bank_options(data_dir=data_dir), kept)
    assert await balance(data_dir) == 11_950


async def test_a_request_that_waited_in_the_backup_cannot_be_approved_again(data_dir, tmp_path):
    async with open_app(data_dir) as app:
        run = await app.ask("Send $1,500 to Bob")
        await back_up(app.workspace.options, tmp_path / "waiting.backup")
        await app.approve_first(run)
    await restore(bank_options(data_dir=data_dir), tmp_path / "waiting.backup")
    async with open_app(data_dir) as app:
        assert await app.pending() == []
        with pytest.raises(HitlError):
            await app.approve_first(run)


async def test_a_damaged_workspace_is_restored_and_its_bytes_are_kept(data_dir, backup):
    (data_dir / "practice.sqlite3").write_bytes(b"damaged" * 1000)
    kept = await restore(bank_options(data_dir=data_dir), backup)
    assert kept.read_bytes() == b"damaged" * 1000
    assert await balance(data_dir) == 11_980


@pytest.mark.parametrize(
    "spoil", [lambda data: b"", lambda data: b"text" * 99, lambda data: data[: len(data) // 2]]
)
async def test_a_bad_backup_changes_nothing(data_dir, backup, spoil):
    backup.write_bytes(spoil(backup.read_bytes()))
    with pytest.raises(HitlError, match=r"empty|no backup"):
        await restore(bank_options(data_dir=data_dir), backup)
    assert await balance(data_dir) == 11_950


async def test_the_practice_bank_is_never_restored_over_the_own_accounts(data_dir, backup):
    with pytest.raises(HitlError, match="backup of the practice workspace"):
        await restore(bank_options(data_dir=data_dir, workspace="own"), backup)


async def test_an_open_workspace_is_neither_replaced_nor_overwritten(data_dir, backup):
    async with open_app(data_dir) as app:
        with pytest.raises(WorkspaceBusy):
            await restore(bank_options(data_dir=data_dir, lock_wait_s=0), backup)
        with pytest.raises(HitlError, match="a workspace itself"):
            await back_up(app.workspace.options, data_dir / "practice.sqlite3")
        with pytest.raises(HitlError, match="Cannot write"):
            await back_up(app.workspace.options, data_dir / "missing" / "copy")
        assert await app.balance() == 11_950


async def test_a_damaged_workspace_never_replaces_a_good_backup(data_dir, backup):
    path, good = data_dir / "practice.sqlite3", backup.read_bytes()
    ((page,),) = sql(data_dir, "SELECT rootpage FROM sqlite_master WHERE name = 'payee'")
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    with pytest.raises(HitlError, match=r"is damaged .* no backup was made"):
        await back_up(bank_options(data_dir=data_dir), backup)
    assert backup.read_bytes() == good


async def test_a_file_that_lost_its_content_does_not_open_as_new(data_dir, backup):
    (data_dir / "practice.sqlite3").write_bytes(b"")
    with pytest.raises(HitlError, match="is empty"):
        await balance(data_dir)
    with pytest.raises(HitlError, match="is empty"):
        await back_up(bank_options(data_dir=data_dir), backup)
    await start_afresh(bank_options(data_dir=data_dir))
    assert await balance(data_dir) == 12_000


async def test_the_next_start_removes_what_a_killed_restore_left(data_dir, backup):
    for name in (".restore-practice-x", ".restore-own-x"):
        (data_dir / name).mkdir()
    await balance(data_dir)
    assert [each.name for each in data_dir.glob(".restore-*")] == [".restore-own-x"]


async def test_play_money_never_replaces_a_real_backup(data_dir, tmp_path):
    own, path = bank_options(data_dir=data_dir, workspace="own"), tmp_path / "f"
    await back_up(own, path)
    await back_up(own, path)
    real = path.read_bytes()
    with pytest.raises(HitlError, match="would destroy"):
        await back_up(bank_options(data_dir=data_dir), path)
    assert path.read_bytes() == real


async def test_the_log_of_a_file_that_was_moved_away_is_set_aside(data_dir):
    path, log = data_dir / "practice.sqlite3", data_dir / "practice.sqlite3-wal"
    await balance(data_dir)
    async with open_app(data_dir) as app:
        await app.ask("Send $20 to Bob")
        left_by_a_crash = log.read_bytes()
    path.unlink()
    log.write_bytes(left_by_a_crash)
    assert await balance(data_dir) == 12_000
    assert sql(data_dir, "PRAGMA integrity_check") == [("ok",)]
    assert [each.read_bytes() for each in (data_dir / "backups").iterdir()] == [left_by_a_crash]


async def test_a_backup_never_replaces_the_workspace_of_another_data_folder(data_dir, tmp_path):
    await balance(tmp_path / "other")
    with pytest.raises(HitlError, match="would destroy"):
        await back_up(bank_options(data_dir=data_dir), tmp_path / "other" / "practice.sqlite3")
