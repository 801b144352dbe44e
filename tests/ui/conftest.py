import inspect

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from hitl_desktop.ui.kit.theme import theme
from tests.support import templates
from tests.support.harness import bank_options


@pytest.fixture(autouse=True)
def loop_errors(request):
    """A test of a single widget needs the kit's loop too, and leaves its widgets behind."""
    if inspect.iscoroutinefunction(request.function):  # pytest-asyncio's, and without widgets.
        yield []
        return
    hitl = request.getfixturevalue("hitl")
    hitl.start()
    theme().apply(mode="light")
    yield hitl.errors
    hitl.close()
    for window in QApplication.topLevelWidgets():
        if window.parent() is None:
            window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def open_window(hitl, data_dir):
    """Opens the real main window. Keywords are fields of `Options`."""

    def open_window(size=(1120, 760), **options):
        options = bank_options(
            **{"data_dir": data_dir, "via": "window", "lock_wait_s": 0} | options
        )
        templates.copy_for(options)
        return hitl.show(options, size).window

    yield open_window
    hitl.close()


@pytest.fixture
def window(open_window):
    """The main window on a new practice bank, with the offline assistant."""
    return open_window()
