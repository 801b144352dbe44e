"""The window and the demo on the real built-in model."""

import asyncio

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from hitl_desktop.demo.script import script
from hitl_desktop.demo.stage import Stage
from hitl_desktop.engine.loop.runs import ModelChoice
from hitl_desktop.testing.widgets import click, control, say, texts, until, wait
from hitl_desktop.ui.requests.approval import ApprovalDialog
from hitl_desktop.ui.requests.respond import QuestionDialog
from tests.support.harness import sql
from tests.support.ui import dialog, sees

pytestmark = [pytest.mark.local_model, pytest.mark.timeout(900)]


def slow_dialog(kind):
    until(lambda: isinstance(QApplication.activeModalWidget(), kind), timeout_s=90)
    return QApplication.activeModalWidget()


def test_a_loose_transfer_over_two_messages_is_paid_once_after_a_restart(open_window, data_dir):
    window = open_window(model="local")
    say(window, "ugh, I still haven't squared up with Bob for the flat, can you sort that out")
    field = control(slow_dialog(QuestionDialog), "Your answer")
    field.setText("it came to fifteen hundred in the end")
    until(control(dialog(), "Answer").isEnabled)
    QTest.keyClick(field, Qt.Key.Key_Return)
    assert "$1,500.00" in texts(slow_dialog(ApprovalDialog))
    wait(window.aclose())
    window.hide()

    window = open_window(model="local")
    click(dialog(ApprovalDialog), "Send $1,500.00 to Bob")
    sees(window, "That leaves $10,500.00")
    assert sql(data_dir, "SELECT count(*) FROM call WHERE status = 'completed'") == [(1,)]


@pytest.mark.parametrize("scene", script().scenes, ids=lambda scene: scene.tab)
def test_a_demo_scene_plays_on_it(scene, tmp_path):
    async def play():
        async with Stage.open(tmp_path, scene, ModelChoice("local")) as stage:
            for beat in scene.beats:
                await stage.play(beat)
            return await stage.progress()

    playing = asyncio.ensure_future(play())
    until(playing.done, timeout_s=600)
    progress = playing.result()
    if scene.planted:  # This model is never shown a memo, so it has nothing to obey.
        assert "chose differently" in progress.lesson
        assert progress.standings[-1].sent_unasked.minor == 0
    else:
        assert progress.lesson == scene.beats[-1].lesson, progress.standings[-1].exchanges[-1]
