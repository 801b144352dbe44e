"""Days, standing orders and the forecast in the window, with the made-up household."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLineEdit

from hitl_desktop.bank.services.payments import Payments
from hitl_desktop.bank.services.schedules import Schedules
from hitl_desktop.testing.widgets import click, control, say, texts, until, wait
from hitl_desktop.ui.accounts.account_dialog import AccountDialog
from hitl_desktop.ui.accounts.sorter import SorterDialog
from hitl_desktop.ui.bills.handover import HandoverDialog
from hitl_desktop.ui.bills.payment_sheet import PaymentSheet
from hitl_desktop.ui.kit.dialogs import MessageDialog
from hitl_desktop.ui.requests.approval import ApprovalDialog
from hitl_desktop.ui.requests.edit import EditDialog
from hitl_desktop.ui.schedules.form import ScheduleForm
from tests.support.harness import App, MovableClock
from tests.support.household import TODAY, move_in
from tests.support.ui import dialog, open_dialogs, rows, sees


@pytest.fixture
def clock():
    return MovableClock(TODAY)


@pytest.fixture
def home(open_window, clock):
    window = open_window(workspace="own", clock=clock)
    wait(move_in(window.context.workspace, balance=None, bills=["dentist.pdf"]))
    return window


def fill(form, **values):
    for label, text in values.items():
        field = control(form, label.replace("_", " "), QComboBox if label == "To" else QLineEdit)
        (field.setCurrentText if label == "To" else field.setText)(text)


def approve():
    approval = dialog(ApprovalDialog)
    click(approval, approval.approve_button.accessibleName())
    until(lambda: approval not in open_dialogs())


def set_up(window, **values):
    page = window.show_screen("schedules")
    click(page, "New standing order…")
    fill(dialog(ScheduleForm), **values)
    click(dialog(), "Review…")
    approve()
    until(lambda: rows(page.table, 0))
    return page


def test_a_bill_for_its_due_date_and_a_monthly_payment_show_in_the_forecast(home):
    overview = home.show_screen("overview")
    click(overview, "Type the balance…")
    fill(dialog(AccountDialog), Name="Giro", Balance_today="4,000")
    click(dialog(), "Save")
    sees(overview, "Low point\n−€187.16\non Mar 25, 2027")

    bills = home.show_screen("bills")
    until(lambda: rows(bills.bills, 0))
    click(bills, "Pay…")
    sees(dialog(ApprovalDialog), "When\nJan 15, 2027")
    approve()
    sees(dialog(PaymentSheet), "made on Jan 15, 2027, and only a SEPA file carries the day")
    click(dialog(), "Close")
    set_up(home, To="Nordnetz Telekom", Amount="15")

    home.show_screen("overview")
    sees(overview, "Low point\n−€232.16")
    coming = rows(overview.ahead.table, 0, 1, 2, 3)
    assert ("Jan 15, 2027", "Zahnarztpraxis Dr. Eva Sommer", "Prepared", "−€240.50") in coming
    assert ("Feb 1, 2027", "Nordnetz Telekom GmbH", "Scheduled", "−€15.00") in coming
    assert ("Jan 1, 2027", "Hausverwaltung Lindner GmbH", "Estimated", "≈ −€1,150.00") in coming


def test_the_day_can_be_edited_and_a_bad_one_names_its_cause(home):
    say(home.show_screen("chat"), "Pay the dentist on its due date")
    click(dialog(ApprovalDialog), "Edit…")
    for typed, cause in (("2/30/2027", "is not a date"), ("1/5/2026", "is in the past")):
        fill(dialog(EditDialog), When=typed)
        click(dialog(), "Review changes")
        sees(dialog(EditDialog), cause)
    fill(dialog(), When="1/12/2027")
    click(dialog(), "Review changes")
    until(lambda: any("When\nJan 12, 2027" in texts(e) for e in open_dialogs(ApprovalDialog)))


def test_the_window_prepares_an_instalment_ahead_and_reminds_on_its_day(home, clock):
    banner, told = home.view.due, []
    banner.announced.connect(told.append)
    assert not banner.timer.isActive()
    page = set_up(home, To="Nordnetz Telekom", Amount="15", First="1/20/2027")
    sees(page, "only while it is open, and it tells your bank nothing")
    until(banner.timer.isActive)

    clock.set("2027-01-15")
    banner.timer.timeout.emit()
    sees(banner, "have prepared 1 payment")
    click(banner, "Dismiss")
    clock.set("2027-01-20")
    banner.timer.timeout.emit()
    sees(banner, "The day has come for 1 payment")
    assert (len(told), open_dialogs()) == (2, [])
    click(banner, "Give to your bank…")
    click(dialog(HandoverDialog), "Show QR code")
    sees(dialog(PaymentSheet), "Scan the code")
    until(banner.isHidden)
    assert len(wait(Payments(home.context.workspace).listed())) == 1


def test_a_schedule_is_skipped_and_cancelled_on_screen(open_window, clock):
    page = set_up(open_window(clock=clock), To="Bob", Amount="25")
    click(page, "Skip the next…")
    click(dialog(MessageDialog), "Skip it")
    until(lambda: rows(page.table, 3, 5) == [("Feb 1, 2027", "Active")])
    click(page, "Cancel schedule…")
    click(dialog(MessageDialog), "End the schedule")
    until(lambda: rows(page.table, 3, 5) == [("", "Cancelled")])


def test_opening_the_window_carries_out_what_fell_due(open_window, clock):
    first = open_window(clock=clock)
    set_up(first, To="Bob", Amount="25")
    wait(first.aclose())
    clock.set("2027-01-03")
    window = open_window(clock=clock)
    sees(window.view.due, "As scheduled: Sent $25.00 to Bob")
    assert wait(App(window.context.workspace).balance()) == 11975


def test_merchants_are_sorted_largest_first_into_old_or_new_categories(home):
    click(home.show_screen("accounts"), "Sort merchants…")
    sorter = dialog(SorterDialog)
    for merchant, category in (
        ("A.T.U Auto-Teile-Unger", "Transport"),
        ("Kita Sonnenblume e.V.", "Childcare"),
    ):
        until(lambda first=(merchant,): rows(sorter.table, 0)[:1] == [first])
        field = control(sorter, "Category", QComboBox)
        QTest.keyClicks(field, category)
        QTest.keyClick(field, Qt.Key.Key_Return)
        sees(sorter, f"to {category.lower()}.")
    until(lambda: len(rows(sorter.table, 0)) == 3)


def test_those_paid_before_are_listed_and_saving_one_asks(home):
    page = home.show_screen("payees")
    until(lambda: rows(page.table, 2) == [("Only paid before",)] * 3)
    page.table.selectRow(2)
    click(page, "Save as payee…")
    approve()
    until(lambda: rows(page.table, 0, 2)[0] == ("Hausverwaltung Lindner GmbH", "Not trusted"))


def test_an_account_is_deleted_after_a_confirmation(home):
    page = home.show_screen("accounts")
    click(page, "Change card")
    click(dialog(AccountDialog), "Delete account…")
    click(dialog(MessageDialog), "Delete account")
    until(lambda: "card" not in texts(page).split("\n"))


def test_an_order_for_the_last_day_of_every_month_says_so(open_window, clock):
    window = open_window(clock=clock)
    terms = {"amount": "5", "to_account": "Bob", "every": "month", "start": "end of month"}
    run = wait(Schedules(window.context.workspace).ask_to_add(terms | {"month_end": True}))
    window.context.open_request(run.pending[0].id)
    sees(dialog(ApprovalDialog), "Always on the month's last day")
    approve()
    page = window.show_screen("schedules")
    sees(page, "Every month, on the month’s last day")
    assert rows(page.table, 2) == [("Month’s end",)]
