"""Doubts about a row or an account, old doubles, and a feed, in the window."""

from datetime import timedelta

import pytest
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit

from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.services.banking import Banking
from hitl_desktop.bank.services.statements import Statements
from hitl_desktop.bank.statements.doubles import DoublesOffer
from hitl_desktop.core.clock import DAY_MS, local_date
from hitl_desktop.testing.widgets import click, control, texts, until, wait
from hitl_desktop.ui.statements.doubles import DoublesDialog
from hitl_desktop.ui.statements.import_dialog import ImportDialog
from tests.support.feed_server import FeedAccount, FeedServer
from tests.support.harness import App, MovableClock
from tests.support.importing import Own
from tests.support.keyrings import MemoryKeyring, using_keyring
from tests.support.statements import entry
from tests.support.ui import dialog, rows, sees

MARCH = "Date,Text,Amount (USD)\n2024-03-13,VZWRLSS*APOCC VISB,-40.00\n2024-03-14,Inn Larch,-9.00\n"
LATER = "Date,Text,Amount (USD)\n2024-03-15,INN LARCH 22,-9.00\n2024-03-16,Kiosk,-1.00\n"


@pytest.fixture
def window(open_window):
    return open_window(workspace="own", clock=MovableClock())


@pytest.fixture
def own(window, tmp_path):
    own = Own(App(window.context.workspace), tmp_path)
    wait(own.add(MARCH, account="Giro"))
    return own


def test_no_account_is_preselected_and_a_doubt_shows_its_pair(window, own):
    ImportDialog(window.context, own.file(LATER, "Giro.csv")).open()
    shown = dialog(ImportDialog)
    sees(shown, "Nothing in the file shows which account")
    account = control(shown, "Account", QComboBox)
    assert (account.currentText(), control(shown, "Import").isEnabled()) == ("", False)
    account.setCurrentIndex(account.findText("Giro"))
    sees(shown, "You have: Mar 14, 2024, −$9.00, “Inn Larch”")
    assert "The file has: Mar 15, 2024, −$9.00, “INN LARCH 22”" in texts(shown)
    control(shown, "Doubtful 2", QComboBox).setCurrentIndex(0)
    click(shown, "Import 1 row")
    click(shown, "Done")
    listed = window.show_screen("accounts").table
    until(lambda: rows(listed, 1, 2)[-1:] == [("Verizon Wireless", "VZWRLSS*APOCC VISB")])
    window.context.show_transactions(EntryFilter(search="verizon"))
    until(lambda: rows(listed, 1) == [("Verizon Wireless",)])


def test_old_doubles_are_offered_and_merged(window, own):
    """As an import that knew no moved days would have left them."""
    wait(own.add(MARCH.replace("14,Inn Larch", "15,INN LARCH 22"), account="Apart"))
    own.sql("UPDATE entry SET account_id = 1")
    own.sql("UPDATE imported_account SET account_id = 1")
    own.sql("DELETE FROM entry WHERE id = 3")
    wait(window.context.workspace.write(lambda t: DoublesOffer(is_open=True).save(t.session)))
    page = window.show_screen("accounts")
    sees(page, "stored 1 row twice")
    click(page, "Review…")
    assert dialog(DoublesDialog).findChild(QCheckBox).isChecked()
    click(dialog(DoublesDialog), "Merge")
    until(lambda: "twice" not in texts(page))
    assert wait(own.amounts()) == ["-40.00", "-9.00"]


def test_a_feed_syncs_by_itself_three_times_a_day_and_waits_for_an_answer(window, own):
    clock, workspace = window.context.workspace.options.clock, window.context.workspace
    today = local_date(clock()) - timedelta(1)
    feed = FeedAccount("Checking", "ACT-1", today, [entry(str(today), "-5.00", "BUS", id="TRN-1")])
    with using_keyring(MemoryKeyring()), FeedServer(feed) as server:
        window.context.show_settings("Connections")
        control(window, "Set-up token", QLineEdit).setText(server.token())
        click(window, "Connect")
        banner = window.view.syncing
        sees(banner, "wait for your answer")
        assert control(window, "Connect").isEnabled()
        click(banner, "Review…")
        control(dialog(ImportDialog), "Into 1", QComboBox).setCurrentIndex(0)
        click(dialog(ImportDialog), "Import 1 row")
        click(dialog(ImportDialog), "Done")
        until(banner.isHidden)
        assert [e.name for e in wait(Banking(workspace).accounts())] == [
            "Giro",
            "Tarn Bank Checking",
        ]

        feed.rows.append(entry(str(today), "-2.00", "TRAM", id="TRN-2"))
        banner.timer.timeout.emit()
        until(banner.timer.isActive)
        assert len(server.asked) == 2
        clock.now_ms += DAY_MS // 3
        banner.timer.timeout.emit()
        until(lambda: len(wait(Statements(workspace).imports())) == 3)
