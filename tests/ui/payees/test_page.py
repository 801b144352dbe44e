from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from hitl_desktop.engine.services.audit_log import AuditLog
from hitl_desktop.engine.services.chats import Chats
from hitl_desktop.testing.widgets import click, control, texts, until, wait
from hitl_desktop.ui.kit.dialogs import MessageDialog
from hitl_desktop.ui.payees.page import AddPayeeDialog
from hitl_desktop.ui.requests.approval import ApprovalDialog
from tests.support.harness import sql
from tests.support.tables import cells
from tests.support.ui import dialog, open_dialogs, sees

NEW_NUMBER = "DE89370400440532013000"


def trust(page):
    return dict(cells(page.table, "Name", "Trust"))


def with_selected(window, name):
    page = window.show_screen("payees")
    page.table.selectRow(list(until(lambda: trust(page))).index(name))
    return page


def logged(window, event):
    entries = wait(AuditLog(window.context.workspace).entries(event=event))
    return [entry.details["name"] for entry in entries]


def test_trusting_asks_first_shows_the_whole_number_and_is_logged(window):
    page = with_selected(window, "Carol")
    click(page, "Trust…")
    assert "GB88 DEMO 1183 6290 4155 27" in texts(dialog(MessageDialog))
    click(dialog(), "Cancel")
    assert logged(window, "payee_trusted") == []

    click(page, "Trust…")
    click(dialog(MessageDialog), "Trust this payee")

    until(lambda: trust(page)["Carol"] == "Trusted")
    assert page.table.selected_row().name == "Carol"
    assert logged(window, "payee_trusted") == ["Carol"]
    assert wait(window.context.assistant.ask("Send $20 to Carol")).status == "done"


def test_ending_trust_needs_no_confirmation(window):
    page = with_selected(window, "Bob")
    click(page, "Stop trusting")

    until(lambda: trust(page)["Bob"] == "Not trusted")
    assert (open_dialogs(), logged(window, "payee_untrusted")) == ([], ["Bob"])


def test_a_number_that_changes_behind_the_confirmation_is_not_trusted(window, data_dir):
    click(with_selected(window, "Carol"), "Trust…")
    asking = dialog(MessageDialog)
    sql(data_dir, "UPDATE payee SET number = ? WHERE name = 'Carol'", NEW_NUMBER)
    click(asking, "Trust this payee")

    until(lambda: any("has changed" in texts(each) for each in open_dialogs()))
    assert logged(window, "payee_trusted") == []


def test_a_new_payee_passes_the_usual_approval_and_is_not_trusted(open_window):
    window = open_window(workspace="own")
    page = window.show_screen("payees")
    sees(page, "No payees yet")
    click(page, "Add payee…")
    form = dialog(AddPayeeDialog)
    QTest.keyClicks(control(form, "Name", QLineEdit), "Erin & Co")
    control(form, "Account", QLineEdit).setText(NEW_NUMBER[:-1] + "1")
    click(form, "Review…")
    sees(form, "not a valid IBAN")
    assert wait(Chats(window.context.workspace).newest_first()) == []

    control(form, "Account", QLineEdit).setText(" de89 3704 0044 0532 0130 00 ")
    click(form, "Review…")
    dialog(ApprovalDialog)
    click(dialog(), dialog().request.summary)

    until(lambda: trust(page) == {"Erin & Co": "Not trusted"})


def test_removing_a_payee_passes_the_usual_approval(window):
    page = with_selected(window, "Dave")
    click(page, "Remove…")
    asking = dialog(ApprovalDialog)
    assert "Dave" in trust(page)

    click(asking, asking.request.summary)

    until(lambda: "Dave" not in trust(page))
