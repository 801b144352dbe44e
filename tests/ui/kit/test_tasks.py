import asyncio

import pytest
from PySide6.QtWidgets import QWidget

from hitl_desktop.core.errors import HitlError
from hitl_desktop.testing.widgets import click, texts, until, wait
from hitl_desktop.ui.kit.dialogs import confirm
from hitl_desktop.ui.kit.tasks import start
from tests.support.ui import dialog


@pytest.fixture
def owner():
    widget = QWidget()
    widget.show()
    return widget


async def failing(error):
    raise error


def test_a_refusal_is_shown(owner):
    start(owner, failing(HitlError("The disk is full.")))
    assert "The disk is full." in texts(dialog())


def test_any_other_error_goes_to_the_loops_handler(owner, loop_errors):
    wait(start(owner, failing(ZeroDivisionError())))
    assert isinstance(loop_errors.pop()["exception"], ZeroDivisionError)


def test_a_task_ends_with_its_widget(owner):
    task = start(owner, asyncio.Event().wait())
    owner.deleteLater()
    until(task.cancelled)


def test_the_latest_task_of_a_name_replaces_the_one_before(owner):
    first = start(owner, asyncio.Event().wait(), replacing="load")
    second = start(owner, asyncio.Event().wait(), replacing="load")
    until(first.cancelled)
    assert not second.done()


@pytest.mark.parametrize(("button", "outcome"), [("Delete", True), ("Cancel", False)])
def test_confirm_gives_the_choice_and_starts_on_cancel(owner, button, outcome):
    asked = asyncio.ensure_future(confirm(owner, "Delete this?", "It is gone for good.", "Delete"))
    assert dialog().focusWidget().text() == "Cancel"
    click(dialog(), button)
    assert wait(asked) is outcome


def test_a_destroyed_confirmation_is_a_no(owner):
    asked = asyncio.ensure_future(confirm(owner, "Delete this?", "It is gone for good.", "Delete"))
    dialog()
    owner.deleteLater()
    assert wait(asked) is False
