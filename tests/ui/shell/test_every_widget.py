"""Walks every widget of every screen, with hostile text in all that a stranger can write."""

import asyncio

import pytest
from PySide6.QtWidgets import (
    QLabel,
    QLineEdit,
    QTabWidget,
    QWidget,
)

from hitl_desktop.core.paths import WORKSPACE_NAMES
from hitl_desktop.testing import ScriptedModel, tool_call
from hitl_desktop.testing.widgets import click, say, wait
from hitl_desktop.ui.kit.text import tooltip
from hitl_desktop.ui.shell.screens import SCREENS
from tests.support.harness import transfer, turn
from tests.support.ui import dialog, sees
from tests.support.widget_faults import faults

HOSTILE = "<b>M&S</b><img src=x>"


def settled(window):
    for _ in range(6):
        wait(window.context.assistant.pending())
        wait(asyncio.sleep(0.002))
    return window


def test_the_walk_finds_what_it_looks_for():
    root = QWidget()
    QLabel(HOSTILE, root)
    QLineEdit(root).setToolTip(HOSTILE)
    QWidget(root).setToolTip(tooltip(HOSTILE))
    assert [each.split(": ")[1] for each in faults(root)] == [
        f"{HOSTILE!r} may be markup",
        "a tooltip that may be markup",
        "no accessible name",
    ]


@pytest.mark.parametrize("workspace", WORKSPACE_NAMES)
def test_every_screen_is_plain_named_and_fits_the_smallest_window(open_window, workspace):
    calls = (
        tool_call("add_payee", name=HOSTILE, account_number="DE89370400440532013000"),
        transfer(20, "alice", memo=HOSTILE),
        tool_call("summarize_spending"),
        tool_call("list_transactions"),
        tool_call(HOSTILE),
    )
    model = ScriptedModel(turn(*calls, text=HOSTILE))
    window = open_window((800, 600), model=model, workspace=workspace)
    window.view.requests.opens_by_itself = False
    run = wait(window.context.assistant.ask(f"Send $20 to alice for “{HOSTILE}”"))
    wait(window.context.assistant.approve(run.pending[0].id, run.pending[0].fingerprint))
    window.context.open_chat(run.conversation)
    sees(window, "Trace")
    for screen in SCREENS:
        page = window.show_screen(screen.name)
        assert faults(settled(window)) == [], screen.name
        for tabs in page.findChildren(QTabWidget):
            for position in range(tabs.count()):
                tabs.setCurrentIndex(position)
                assert faults(settled(window)) == [], (screen.name, position)
        assert window.size().toTuple() == (800, 600), screen.name
    window.context.open_trace(run.pending[0].run_id)
    assert faults(settled(window)) == []


@pytest.mark.parametrize(
    "pausing",
    [
        transfer(1500, "bob", memo=HOSTILE, reason=HOSTILE),
        tool_call("ask_user", question=HOSTILE, choices=[HOSTILE, HOSTILE * 9]),
        tool_call("user_approval", action=HOSTILE, details=HOSTILE),
    ],
    ids=lambda each: each.name,
)
def test_every_request_dialog_is_plain_and_named(open_window, pausing):
    window = open_window((800, 600), model=ScriptedModel(pausing))
    say(window, HOSTILE)
    sees(dialog(), HOSTILE)
    if pausing.name == "transfer_money":
        click(dialog(), "Edit…")
    assert faults(settled(window)) == []
