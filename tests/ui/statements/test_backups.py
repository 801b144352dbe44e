import shutil
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QFileDialog, QLineEdit

from hitl_desktop.app.kept_backups import kept_backups
from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.services.banking import Banking
from hitl_desktop.core.clock import DAY_MS
from hitl_desktop.core.window_address import STARTING
from hitl_desktop.engine.storage import thinning
from hitl_desktop.testing.widgets import click, texts, until, wait
from hitl_desktop.ui.kit.dialogs import MessageDialog
from hitl_desktop.ui.kit.formats import format_time
from hitl_desktop.ui.shell.instance import raise_running_window
from hitl_desktop.ui.statements.backups import RestoreDialog
from tests.support.billing import Routine, debit
from tests.support.harness import MovableClock, bank_options, command_line
from tests.support.ui import choose, dialog, rows, sees


@pytest.fixture
def clock():
    return MovableClock()


@pytest.fixture
def own(open_window, clock):
    return open_window(workspace="own", clock=clock)


def import_rows(window, folder, amounts):
    booked = (debit("2024-03-01", f"{1000 + each}.00") for each in amounts)
    wait(Routine(window.context.workspace, folder).import_rows(*booked))


def count_rows(window):
    return len(wait(Banking(window.context.workspace).transactions(EntryFilter())))


def restore(window):
    click(dialog(RestoreDialog), "Restore")
    assert dialog(MessageDialog).windowTitle() == "Restored"
    click(dialog(), "Close")


def test_a_deleted_account_comes_back_from_the_backup_that_is_offered(own, tmp_path, clock):
    import_rows(own, tmp_path, range(50))
    wait(Banking(own.context.workspace).delete_account("Account 3201"))
    wait(own.context.workspace.backups.make())
    choose(own, "Restore a backup…")
    made = format_time(clock())
    assert rows(dialog(RestoreDialog).table, 0, 2, 3, 4) == [
        (made, "0", "0", "0"),
        (made, "1", "50", "0"),
    ]
    restore(own)
    assert count_rows(own) == 50


def test_a_restore_prunes_nothing_not_even_the_next_to_go(own, tmp_path, clock, monkeypatch):
    for day in range(7):
        import_rows(own, tmp_path, [day])
        wait(own.context.workspace.backups.make())
        clock.now_ms += DAY_MS
    import_rows(own, tmp_path, [7])
    monkeypatch.setattr(thinning, "worth_keeping", lambda series: {series[0]})
    choose(own, "Restore a backup…")
    dialog(RestoreDialog).table.selectRow(6)
    own.view.backing_up.timer.timeout.emit()
    restore(own)
    assert count_rows(own) == 1
    assert [e.rows for e in kept_backups(own.context.workspace.options)] == [8, 7, 6, 5, 4, 3, 2, 1]


def test_a_missing_database_offers_its_backups_or_a_fresh_start(own, data_dir, tmp_path):
    import_rows(own, tmp_path, range(50))
    wait(own.open_workspace("practice"))
    (data_dir / "own.sqlite3").unlink()
    own.switch_to("own")
    assert "is missing" in texts(dialog(RestoreDialog))
    assert rows(dialog().table, 3) == [("50",)]
    click(dialog(), "Start afresh…")
    click(dialog(MessageDialog), "Start afresh")
    until(lambda: own.open_view and own.context.workspace.name == "own")
    assert count_rows(own) == 0


def test_a_failed_backup_is_shown_with_the_last_good_one_until_one_works(
    own, open_window, data_dir, tmp_path, clock
):
    import_rows(own, tmp_path, [1])
    wait(own.context.workspace.backups.make())
    made, clock.now_ms = format_time(clock()), clock.now_ms + DAY_MS
    import_rows(own, tmp_path, [2])
    (data_dir / "backups").rename(data_dir / "away")
    (data_dir / "backups").touch()
    wait(own.aclose())
    (data_dir / "backups").unlink()
    (data_dir / "away").rename(data_dir / "backups")

    window = open_window(workspace="own", clock=clock)
    sees(window.view.backing_up, f"The last good backup was made on {made}.")
    assert "Cannot write to" in window.view.backing_up.text()
    window.view.backing_up.timer.timeout.emit()
    until(window.view.backing_up.isHidden)
    assert [each.rows for each in kept_backups(window.context.workspace.options)] == [2, 1]


def test_a_second_folder_is_named_and_says_when_it_was_written(own, data_dir, tmp_path, clock):
    import_rows(own, tmp_path, [1])
    (tmp_path / "stick").mkdir()
    page = own.show_screen("settings")
    page.show_tab("Backups")
    click(page, "Choose a folder…")
    dialog(QFileDialog).findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / "stick"))
    dialog().accept()
    sees(page, written := f"last written on {format_time(clock())}")
    assert len(list(tmp_path.glob("stick/*/*.backup"))) == 1

    shutil.rmtree(tmp_path / "stick")
    clock.now_ms += 8 * DAY_MS
    click(page, "Back up now")
    sees(own.view.backing_up, "is not there")
    sees(page, "is not there")
    assert written in texts(page)
    assert not (tmp_path / "stick").exists()
    click(page, "Stop using it")
    until(own.view.backing_up.isHidden)


@pytest.mark.skipif(sys.platform == "win32", reason="It has no SIGTERM")
def test_sigterm_closes_the_window_with_a_backup(own, data_dir, tmp_path):
    import_rows(own, tmp_path, range(3))
    wait(own.aclose())
    shutil.rmtree(data_dir / "backups")

    def has_opened():
        socket = raise_running_window(data_dir)
        return socket and socket.waitForReadyRead() and socket.readLine().data() != STARTING

    with subprocess.Popen(command_line(data_dir, "--workspace", "own")) as window:
        try:
            until(has_opened, timeout_s=90)
            window.terminate()
            until(lambda: window.poll() is not None)
        finally:
            window.kill()
    assert window.returncode == 0
    assert [
        each.rows for each in kept_backups(bank_options(data_dir=data_dir, workspace="own"))
    ] == [3]
