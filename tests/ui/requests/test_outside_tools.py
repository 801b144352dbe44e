import pytest
from pydantic import BaseModel
from PySide6.QtWidgets import QLineEdit

from hitl_desktop import Call, tool
from hitl_desktop.testing import ScriptedModel, tool_call
from hitl_desktop.testing.widgets import click, control, say, texts, until
from hitl_desktop.ui.kit.text import TextBlock
from hitl_desktop.ui.requests.approval import ApprovalDialog
from hitl_desktop.ui.requests.respond import QuestionDialog
from tests.support.ui import dialog, is_on_screen, sees

BODY = "A line of a long letter.\n" * 200 + "W" * 20_000


class Mail(BaseModel):
    body: str


@tool(risk="approval")
def send_mail(mail: Mail, call: Call) -> None:
    """Send an e-mail."""
    raise ConnectionResetError


@pytest.fixture
def window(open_window, data_dir):
    tools = [send_mail]
    window = open_window(
        (800, 600), model=ScriptedModel(tool_call("send_mail", body=BODY)), tools=tools
    )
    say(window, "Write to Bob")
    return window


def test_it_is_not_called_practice_and_long_arguments_hide_no_reason(window):
    approval = dialog(ApprovalDialog)
    assert "acts for real" in texts(approval)
    assert "practice bank" not in texts(approval)
    assert approval.rows == {"Body": BODY}
    until(lambda: is_on_screen(control(approval, approval.request.explanations[0], TextBlock)))


def test_an_unknown_outcome_offers_only_its_three_answers(window):
    approval = dialog(ApprovalDialog)
    until(lambda: approval.show_more() or approval.is_all_seen)
    click(approval, "Run send_mail")
    question = dialog(QuestionDialog)
    assert "Your answer" not in [each.accessibleName() for each in question.findChildren(QLineEdit)]
    for answer in ("It happened", "It did not", "Run it again"):
        until(lambda answer=answer: is_on_screen(control(question, answer)))
    click(question, "It did not")
    sees(window, "Not done, as you confirmed")
