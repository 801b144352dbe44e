import json

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from hitl_desktop.app.agent_calls import AgentCalls, Call
from hitl_desktop.core.clock import DAY_MS
from hitl_desktop.testing.widgets import click, control, texts, until, wait
from hitl_desktop.ui.kit.text import Button
from hitl_desktop.ui.requests.approval import ApprovalDialog
from hitl_desktop.ui.trace.dialog import TraceDialog
from tests.support.harness import MovableClock
from tests.support.tables import cells
from tests.support.ui import dialog, open_dialogs, sees


def paused(window, message):
    window.view.requests.opens_by_itself = False
    return wait(window.context.assistant.ask(message)).pending[0]


def test_an_empty_inbox_says_what_it_is_for(window):
    sees(window.show_screen("inbox"), "the request waits here")


def test_each_waiting_request_has_its_age_its_expiry_and_its_own_dialog(open_window):
    clock = MovableClock()
    window = open_window(clock=clock)
    paused(window, "Send $1,500 to Bob")
    clock.now_ms += 2 * DAY_MS
    paused(window, "Send $2,500 to Alice")
    page = window.show_screen("inbox")
    sees(page, "Waiting (2)")
    assert "Asked 2 days ago · Expires in 5 days" in texts(page)
    assert "Asked just now · Expires in 7 days" in texts(page)
    assert "approve all" not in texts(page).lower()

    click(page, "Review: Send $1,500.00 to Bob")
    click(dialog(ApprovalDialog), "Send $1,500.00 to Bob")

    sees(page, "Waiting (1)")
    assert cells(page.decided, "Request", "Outcome") == [("Send $1,500.00 to Bob", "Approved")]


def test_decided_requests_come_latest_decision_first_and_open_by_keyboard(window):
    first, second = paused(window, "Send $1,500 to Bob"), paused(window, "Send $20 to Carol")
    wait(window.context.assistant.decline(second.id))
    wait(window.context.assistant.cancel(first.conversation))
    page = window.show_screen("inbox")
    sees(page, "Nothing is waiting for you.")
    assert cells(page.decided, "Outcome") == [("Cancelled",), ("Declined",)]

    page.decided.selectRow(1)
    QTest.keyClick(page.decided, Qt.Key.Key_Return)
    sees(dialog(ApprovalDialog), "Declined by")
    click(dialog(), "Close")
    click(page, "Trace")
    sees(dialog(TraceDialog), "Send $20 to Carol")


def test_an_agents_requests_name_it_have_no_chat_and_open_oldest_first(window):
    paused(window, "Send $1,500 to Bob")
    click(window.show_screen("inbox"), "Review: Send")
    covering, calls = dialog(ApprovalDialog), AgentCalls(window.context.workspace)
    window.view.requests.opens_by_itself = True
    for amount in range(1, 5):
        sent = json.dumps({"amount": amount, "to_account": "alice"})
        asked = Call(workspace="practice", agent="<b>Codex", tool="transfer_money", arguments=sent)
        wait(calls.answer(asked))
    page = window.show_screen("inbox")
    sees(page, "Waiting (5)")
    assert texts(page).count("Agent “<b>Codex”") == 4
    shown = [each.accessibleName() for each in page.findChildren(Button) if each.isVisible()]
    assert shown.count("Go to its chat") == 1

    click(covering, "Decline")
    for amount in range(1, 5):
        until(lambda n=amount: any(f"Send ${n}.00" in texts(each) for each in open_dialogs()))
        click(dialog(), "Decline")
    sees(page, "Decided (5)")

    control(page, "Asked by").setCurrentText("Agent “<b>Codex”")
    sees(page, "Decided (4)")
    QTest.keyClicks(control(page, "Search requests"), "alice 3.00")
    sees(page, "Decided (1)")
    assert cells(page.decided, "Request", "Asked by") == [
        ("Send $3.00 to Alice", "Agent “<b>Codex”")
    ]


def test_a_request_that_expires_moves_to_the_decided(open_window):
    clock = MovableClock()
    window = open_window(clock=clock)
    paused(window, "Send $1,500 to Bob")
    page = window.show_screen("inbox")
    sees(page, "Waiting (1)")

    clock.now_ms += 7 * DAY_MS
    window.context.workspace.events.changed()

    until(lambda: cells(page.decided, "Outcome") == [("Expired",)])
    sees(page, "Nothing is waiting for you.")
