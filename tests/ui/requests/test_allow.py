from datetime import timedelta

from pydantic import BaseModel

from hitl_desktop import tool
from hitl_desktop.core.clock import to_datetime
from hitl_desktop.engine.services.allowances import Allowances
from hitl_desktop.testing import ScriptedModel, tool_call
from hitl_desktop.testing.widgets import click, control, say, texts, until, wait
from hitl_desktop.ui.requests.approval import ApprovalDialog
from tests.support.harness import MovableClock
from tests.support.tables import cells
from tests.support.ui import dialog, sees


class Command(BaseModel):
    command: str


def test_one_tick_answers_the_same_call_until_it_is_revoked(open_window):
    ran, clock, status = [], MovableClock(), tool_call("shell", command="git status")

    @tool(risk="approval")
    def shell(given: Command, call):
        """Run a command."""
        ran.append(given.command)

    model = ScriptedModel(status, status, status, status, "Clean.", status)
    window = open_window(tools=[shell], model=model, clock=clock)
    allowances = Allowances(window.context.workspace)
    say(window, "Is it clean?")
    first = dialog(ApprovalDialog).request.id
    click(dialog(), "Run shell")
    until(lambda: ran and dialog(ApprovalDialog).request.id != first)
    assert wait(allowances.in_force()) == []

    click(dialog(), "Allow this exact call")
    control(dialog(), "How long").setCurrentText("8 hours")
    sees(dialog(), "the assistant can make this call")
    click(dialog(), "Run shell")
    sees(window, "Clean.")
    assert (len(ran), texts(window).count("You allowed this in advance")) == (4, 2)
    assert wait(allowances.in_force())[0].until == to_datetime(clock()) + timedelta(hours=8)

    inbox = window.show_screen("inbox")
    sees(inbox, "Decided (4)")
    newest = cells(inbox.decided, "Request", "Asked by", "Outcome")[0]
    assert newest == ("Run shell · command: git status", "The assistant", "Allowed")
    click(inbox, "1 call allowed in advance")
    sees(window, "Used 2 times")
    click(window, "Revoke Run shell")
    until(lambda: "Used 2 times" not in texts(window))
    assert wait(window.context.assistant.ask("And now?")).status == "paused"


def test_a_payment_is_never_offered_one(window):
    say(window, "Send $1,500 to Bob")
    assert "Allow this" not in texts(dialog(ApprovalDialog))
