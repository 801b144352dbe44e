import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton

from hitl_desktop.testing import ScriptedModel, tool_call
from hitl_desktop.testing.widgets import click, control, say, texts, until
from hitl_desktop.ui.requests.approval import ApprovalDialog
from hitl_desktop.ui.requests.respond import ConfirmationDialog, QuestionDialog
from tests.support.harness import transfer
from tests.support.ui import dialog, sees

LONG_CHOICE = "The account that the rent for the flat by the river has always been paid from"


@pytest.fixture
def model():
    return ScriptedModel(tool_call("ask_user", question="Which?", choices=["A & B", LONG_CHOICE]))


@pytest.mark.parametrize("choice", ["A & B", LONG_CHOICE])
def test_a_clicked_choice_is_the_answer(open_window, model, choice):
    window = open_window(model=model)
    say(window, "Pay the rent")
    assert choice in texts(dialog(QuestionDialog))
    assert "The assistant has a question" in texts(dialog())
    click(dialog(), choice)
    sees(window, "Done.")
    assert model.results[-1]["answer"] == choice
    assert choice in texts(window)


def test_the_first_choice_stands_out_but_takes_neither_the_focus_nor_enter(open_window, model):
    say(open_window(model=model), "Pay the rent")
    question = dialog(QuestionDialog)
    until(question.isActiveWindow)
    first, second = (control(question, each, QAbstractButton) for each in ("A & B", LONG_CHOICE))
    assert (first.property("likeliest"), second.property("likeliest")) == (True, False)
    assert not any((first.isDefault(), first.autoDefault(), first.hasFocus()))


def test_enter_sends_a_typed_answer_but_never_an_empty_one(open_window, model):
    window = open_window(model=model)
    say(window, "Pay the rent")
    question = dialog(QuestionDialog)
    until(question.isActiveWindow)
    until(control(question, "Answer", QAbstractButton).isEnabled)
    QTest.keyClick(question.focusWidget(), Qt.Key.Key_Return)
    QTest.keyClicks(question.focusWidget(), "Savings")
    QTest.keyClick(question.focusWidget(), Qt.Key.Key_Return)
    sees(window, "Done.")
    assert model.results[-1]["answer"] == "Savings"


def test_a_confirmation_cannot_pose_as_an_approval_or_stand_in_for_one(open_window):
    action_label = "Send $1,500.00 to Bob"
    model = ScriptedModel(
        tool_call("user_approval", action=action_label, details="Now"), transfer(1500, "bob")
    )
    window = open_window(model=model)
    say(window, "Send $1,500 to bob")
    confirmation = dialog(ConfirmationDialog)
    buttons = [each.text() for each in confirmation.findChildren(QAbstractButton)]
    assert buttons == ["Later", "No", "Yes, go on"]
    assert "A yes is not an approval" in texts(confirmation)
    click(confirmation, "Yes, go on")
    assert dialog(ApprovalDialog).request.summary == action_label


def test_a_no_to_a_confirmation_reaches_the_model(open_window):
    model = ScriptedModel(tool_call("user_approval", action="Move $500"))
    window = open_window(model=model)
    say(window, "Move $500 to savings")
    click(dialog(ConfirmationDialog), "No")
    sees(window, "Done.")
    assert model.results[-1]["approved"] is False
