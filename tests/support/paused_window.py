"""A program: opens the real window, types a message, prints the dialog, and waits to be killed."""

import json
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from PySide6.QtCore import QLocale, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from hitl_desktop.bank.application import Bank
from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.testing.widgets import texts
from hitl_desktop.ui.app import run_window


def type_message():
    field = QApplication.focusWidget()
    if field is None:
        QTimer.singleShot(10, type_message)
        return
    QTest.keyClicks(field, sys.argv[2])
    QTest.keyClick(field, Qt.Key.Key_Return)
    print_dialog()


def print_dialog():
    dialog = QApplication.activeModalWidget()
    if dialog is None:
        QTimer.singleShot(10, print_dialog)
        return
    print(json.dumps(texts(dialog)), flush=True)


@asynccontextmanager
async def typist(_):
    QTimer.singleShot(0, type_message)
    yield


if __name__ == "__main__":
    QLocale.setDefault(QLocale("en_US"))  # As in the tests, whatever the system's is.
    run_window(Options(application=Bank(), data_dir=Path(sys.argv[1]), via="window"), beside=typist)
