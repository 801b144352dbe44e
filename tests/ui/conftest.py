import asyncio
import gc
import inspect

import pytest
import qasync
from PySide6.QtCore import QEvent, QLocale
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from hitl_desktop.ui.kit.theme import theme
from hitl_desktop.ui.requests import base
from hitl_desktop.ui.shell.window import MainWindow
from tests.support import templates
from tests.support.harness import bank_options
from tests.support.ui import until, wait


@pytest.fixture(scope="session")
def qt_loop(qapp):
    """One loop for the whole run: a qasync loop per test crashes Qt."""
    qapp.setQuitOnLastWindowClosed(False)
    loop = qasync.QEventLoop(qapp, already_running=True)
    asyncio._set_running_loop(None)
    yield loop
    loop.stop()
    loop.close()


@pytest.fixture(autouse=True)
def loop_errors(request, qt_loop):
    """Runs asyncio on Qt's loop for one test, which fails if errors are left in this list."""
    errors = []
    if inspect.iscoroutinefunction(request.function):  # pytest-asyncio's, and without widgets.
        yield errors
        return
    qt_loop.set_exception_handler(lambda _, context: errors.append(context))
    asyncio._set_running_loop(qt_loop)
    QLocale.setDefault(QLocale("en_US"))
    theme().apply(mode="light", workspace="practice", large_type=False)
    try:
        yield errors
        _delete_windows()
        for task in asyncio.all_tasks(qt_loop):
            task.cancel()
        until(lambda: not asyncio.all_tasks(qt_loop))
        gc.collect(1)  # A bare task reports its error when it is collected.
    finally:
        asyncio._set_running_loop(None)
    for context in errors:
        raise context.get("exception") or AssertionError(context["message"])


@pytest.fixture(autouse=True)
def quick_arming(monkeypatch):
    monkeypatch.setattr(base, "ARM_DELAY_MS", 0)


@pytest.fixture
def open_window(loop_errors, data_dir):
    """Opens the real main window. Keywords are fields of `Options`."""
    opened = []

    def open_window(size=(1120, 760), **options):
        options = bank_options(
            **{"data_dir": data_dir, "via": "window", "lock_wait_s": 0} | options
        )
        templates.copy_for(options)
        window = MainWindow(options)
        opened.append(window)
        if size:
            window.resize(*size)
        wait(window.open_workspace(options.workspace))
        window.show()
        until(QApplication.activeWindow)
        return window

    yield open_window
    for window in filter(isValid, opened):
        wait(window.aclose())


@pytest.fixture
def window(open_window):
    """The main window on a new practice bank, with the offline assistant."""
    return open_window()


def _delete_windows():
    for window in QApplication.topLevelWidgets():
        if window.parent() is None:
            window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
