import asyncio
from collections import Counter

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from hitl_desktop.core.errors import HitlError
from hitl_desktop.core.settings import Settings
from hitl_desktop.testing.widgets import click, control, say, texts, until, wait
from hitl_desktop.ui.kit.colors import colors_for
from hitl_desktop.ui.kit.text import Button
from hitl_desktop.ui.kit.theme import colors
from hitl_desktop.ui.requests.approval import ApprovalDialog
from hitl_desktop.ui.shell.crash_log import logging_crashes
from tests.support.ui import choose, dialog, open_dialogs, sees


def test_switching_changes_the_look_and_counts_what_waits_in_the_other(window, data_dir):
    say(window, "Send $1,500 to bob")
    dialog(ApprovalDialog).close()
    click(window, "My money workspace")
    sees(window, "Your real accounts")
    assert colors() == colors_for("own", dark=False)
    assert "Checking" not in texts(window)
    assert Settings.load(data_dir).last_workspace == "own"
    click(window, "Practice workspace, 1 request waiting")
    assert "Send $1,500.00 to Bob" in texts(dialog(ApprovalDialog))


def test_a_busy_workspace_is_explained_and_the_open_one_stays(open_window):
    open_window(workspace="own").hide()
    window = open_window()
    click(window, "My money workspace")
    assert "in use by the HITL Desktop window" in texts(dialog())
    click(dialog(), "Close")
    say(window, "What's my balance?")
    sees(window, "Checking has")


def test_the_workspace_reopens_after_work_that_failed_while_it_was_closed(window):
    async def failing():
        raise HitlError("Not a backup.")

    with pytest.raises(HitlError, match="Not a backup"):
        wait(window.open_workspace("practice", failing))
    sees(window, "$12,000.00")


def test_the_size_of_the_window_is_remembered(open_window):
    first = open_window(size=(780, 560))
    first.close()
    assert first.closed.is_set()
    wait(first.aclose())
    assert open_window(size=None).size().toTuple() == (780, 560)


def test_no_two_commands_share_a_shortcut(window):
    shortcuts = Counter(each.shortcut().toString() for each in window.findChildren(QAction))
    assert [keys for keys, count in shortcuts.items() if keys and count > 1] == []


def test_screens_are_reached_by_keyboard(window):
    QTest.keyClick(window, Qt.Key.Key_2, Qt.KeyboardModifier.ControlModifier)
    screens = window.view.sidebar.screens
    assert screens.marked == "inbox"
    QTest.keyClick(screens, Qt.Key.Key_Up)
    QTest.keyClick(screens, Qt.Key.Key_Return)
    assert control(window, "Message").isVisible()


def test_review_next_request_opens_the_oldest(window):
    say(window, "Send $1,500 to bob")
    dialog(ApprovalDialog).close()
    choose(window, "Review next request")
    assert "to Bob" in texts(dialog(ApprovalDialog))


def test_unexpected_errors_are_logged_and_shown_once_and_the_app_goes_on(window, data_dir):
    loop, log_file = asyncio.get_running_loop(), data_dir / "window.log"
    with logging_crashes(loop, log_file):
        Button("Break", lambda: 1 / 0).click()
        loop.call_soon({}.pop, "nothing")
        until(lambda: "KeyError" in log_file.read_text())
    assert "ZeroDivisionError" in log_file.read_text()
    (message,) = open_dialogs()
    assert str(log_file) in texts(message)
    click(message, "Close")
    say(window, "What's my balance?")
    sees(window, "Checking has")


def test_a_statement_dropped_on_the_window_opens_its_preview(window, tmp_path):
    statement = tmp_path / "giro.csv"
    statement.write_text("Date,Description,Amount,Currency\n2025-01-31,Bakery,-4.50,EUR\n")
    dragged = QMimeData()
    dragged.setUrls([QUrl.fromLocalFile(statement)])
    how = (
        Qt.DropAction.CopyAction,
        dragged,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    QApplication.sendEvent(window, QDragEnterEvent(QPointF(400, 300), *how))
    QApplication.sendEvent(window, QDropEvent(QPointF(400, 300), *how))
    until(lambda: any("giro" in texts(each) for each in open_dialogs()))


@pytest.mark.parametrize(
    "item",
    [
        "Import statements…",
        "Imported files…",
        "Add bills…",
        "Export transactions…",
        "Back up this workspace…",
        "Restore a backup…",
        "About HITL Desktop",
    ],
)
def test_a_menu_item_opens_its_dialog(window, item):
    choose(window, item)
    assert "did not work" not in dialog().windowTitle()
