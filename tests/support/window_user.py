"""A program: opens the real window on My money, and does there what each line of its input says.

A line is JSON: the time, the step on files to die at, a function below and its arguments.
"""

import asyncio
import json
import os
import sys
import traceback
from pathlib import Path

from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from hitl_desktop.testing.widgets import click, control, until
from hitl_desktop.ui.app import run_qt
from hitl_desktop.ui.kit.dialogs import MessageDialog
from hitl_desktop.ui.shell.launch import show_until_closed
from hitl_desktop.ui.shell.window import MainWindow
from hitl_desktop.ui.statements.backups import RestoreDialog
from hitl_desktop.ui.statements.import_dialog import ImportDialog
from tests.support import dying
from tests.support.harness import MovableClock, bank_options
from tests.support.ui import choose, dialog, open_dialogs

clock = MovableClock()


def window():
    return until(lambda: [each for each in open_dialogs(MainWindow) if each.open_view])[0]


def pick_file(path):
    chooser = dialog(QFileDialog)
    chooser.findChild(QLineEdit, "fileNameEdit").setText(path)
    chooser.accept()


def close_message(title):
    assert dialog(MessageDialog).windowTitle() == title, dialog().message.text()
    click(dialog(), "Close")


def import_file(path):
    choose(window(), "Import statements…")
    pick_file(path)
    click(dialog(ImportDialog), "Import ")
    click(dialog(ImportDialog), "Done")


def delete_account(name):
    click(window().show_screen("accounts"), f"Change {name}")
    click(dialog(), "Delete account…")
    click(dialog(MessageDialog), "Delete account")
    until(lambda: not open_dialogs())


def back_up_now():
    page = window().show_screen("settings")
    page.show_tab("Backups")
    click(page, "Back up now")
    until(control(page, "Back up now").isEnabled)


def back_up_to(path):
    choose(window(), "Back up this workspace…")
    pick_file(path)
    close_message("Backed up")


def restore(path):
    choose(window(), "Restore a backup…")
    return _restore(path, "Restored")


def recover(path):
    return _restore(path, "It is open again")


def _restore(path, title):
    """Returns the accounts and rows that the list showed for it, if it is listed."""
    offer, shown = dialog(RestoreDialog), None
    listed = offer.table.rows if hasattr(offer, "table") else None
    for row in range(listed.rowCount() if listed else 0):
        if listed.row_at(row).file == Path(path):
            offer.table.selectRow(row)
            shown = [int(listed.index(row, column).data()) for column in (2, 3)]
    if shown:
        click(offer, "Restore")
    else:
        click(offer, "Choose a file…")
        pick_file(path)
        click(dialog(MessageDialog), "Restore")
    until(lambda: isinstance(front := QApplication.activeModalWidget(), MessageDialog) and front)
    close_message(title)
    return shown


def obey():
    try:
        for line in sys.stdin:
            clock.now_ms, death, name, *arguments = json.loads(line)
            dying.die_at(death)
            if name == "quit":
                return window().close()
            result = globals()[name](*arguments)
            dying.die_at(0)
            print(json.dumps(result), flush=True)
    except BaseException:
        traceback.print_exc()
    os._exit(1)


async def main(data_dir):
    asyncio.get_running_loop().call_soon(obey)
    options = bank_options(data_dir=data_dir, workspace="own", via="window", clock=clock)
    return await show_until_closed(options, None)


if __name__ == "__main__":
    QApplication.platformName = lambda: "xcb"  # With no screen, the app would offer no recovery.
    dying.watch_files()
    sys.exit(run_qt(lambda: main(Path(sys.argv[1])), Path(sys.argv[1])))
