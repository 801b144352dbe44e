"""Somebody's suite, which `test_plugin.py` runs in this order, in a process of its own."""

import asyncio
import gc
import logging
import os
import signal
import sys

import keyring
import pytest
import pytest_asyncio
from PySide6.QtCore import QLocale, QTimer
from PySide6.QtWidgets import QApplication, QLabel, QMainWindow

from hitl_desktop import HitlError, open_window
from hitl_desktop.engine.models import keys
from hitl_desktop.testing import ScriptedModel


class TheirKeyring(keyring.backend.KeyringBackend):
    priority = 1

    def get_password(self, *_):
        return "theirs"

    def set_password(self, *_):
        pytest.exit("The person's keyring was written to")


def state():
    app = QApplication.instance()
    return (
        (app.styleSheet(), app.style().name(), app.font(), app.palette().window().color()),
        (app.quitOnLastWindowClosed(), QLocale(), len(app.topLevelWidgets())),
        (asyncio._get_running_loop(), signal.getsignal(signal.SIGINT), sys.getswitchinterval()),
        (logging.raiseExceptions, gc.isenabled(), os.environ.get("HITL_MODEL_DIR")),
    )


@pytest.fixture(scope="module")
def before(qapp):
    keyring.set_keyring(TheirKeyring())
    QApplication.setStyle("Windows")
    own = QLabel("Theirs")
    yield state()
    assert own.text() == "Theirs"


@pytest_asyncio.fixture
async def answer():
    yield await asyncio.sleep(0, 42)
    await asyncio.sleep(0)


@pytest.mark.asyncio
async def test_async_before(answer):
    assert answer == 42


def test_hitl_beside_an_async_fixture(before, hitl, answer):
    app = hitl.open(model=ScriptedModel(f"It is {answer}."), bank=False)
    assert app.say("What is it?").reply == "It is 42."
    assert (keys.read_secret("key"), keys.store_secret("key", "ours")) == (None, False)
    with pytest.raises(HitlError, match="use the hitl fixture"):
        open_window()


@pytest.mark.asyncio
async def test_async_after(before):
    assert await asyncio.to_thread(keys.read_secret, "key") == "theirs"


def test_open_window_under_qtbot(before, qtbot, tmp_path):
    assert state() == before

    def close():
        if isinstance(window := QApplication.activeWindow(), QMainWindow):
            window.close()

    closing = QTimer(interval=5)
    closing.timeout.connect(close)
    closing.start()
    assert [open_window(tmp_path, bank=False) for _ in range(2)] == [0, 0]
    closing.stop()
    qtbot.waitUntil(lambda: state() == before)


def test_hitl_again_with_its_windows_given_to_qtbot(qtbot, hitl):
    app = hitl.open(model=ScriptedModel(), bank=False)
    qtbot.addWidget(app.window)
    app.restart()
    qtbot.addWidget(app.window)
    assert app.say("Hello").reply == "Done."


@pytest.mark.asyncio
async def test_hitl_in_an_async_test(hitl):
    raise AssertionError("The fixture lets no such test begin")
