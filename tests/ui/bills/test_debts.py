"""Pay runs, parts, payments with no file, and matches, in the window."""

import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QLineEdit
from schwifty import IBAN

from hitl_desktop.bank.bills.store import EMPTY_FORM
from hitl_desktop.testing.dialog import Dialog
from hitl_desktop.testing.widgets import click, control, texts, until, wait
from hitl_desktop.ui.bills.handover import HandoverDialog
from hitl_desktop.ui.bills.match_dialog import MatchDialog
from hitl_desktop.ui.bills.payment_sheet import PaymentSheet
from hitl_desktop.ui.requests.approval import ApprovalDialog
from tests.support.billing import Routine, debit
from tests.support.ui import dialog, open_dialogs, rows, sees

NAMES = "Alder Birch Cedar Damson Elder Fir Gorse Hazel Ivy Juniper Kauri Larch Maple".split()  # noqa: SIM905
WATER = {
    "payee": "Aire Valley Water",
    "iban": "57-49-57 70114486",
    "amount": "214.37",
    "currency": "GBP",
}


@pytest.fixture
def window(open_window):
    return open_window(workspace="own")


@pytest.fixture
def own(window, tmp_path):
    return Routine(window.context.workspace, tmp_path)


def firm(n):
    return {
        "payee": f"{NAMES[n]} BV",
        "iban": str(IBAN.generate("NL", "ABNA", str(7**12 * (n + 1))[-10:])),
    }


async def thirteen_bills(own):
    """Ten are routine. One has a changed account, one an unusual amount, and one a new payee."""
    paid = (
        debit(own.day(-40), "80.00", f"OLD-{n}", name=firm(n)["payee"], iban=firm(n)["iban"])
        for n in range(12)
    )
    await own.import_rows(*paid)
    odd = {10: {"iban": "DE02120300000000202051"}, 11: {"amount": "900.00"}}
    for n in range(13):
        values = {"amount": f"{70 + n}.50", "number": f"2027-{n:03}", "reference": f"2027-{n:03}"}
        await own.add(**firm(n) | values | {"due": str(own.day(n % 7))} | odd.get(n, {}))


def next_approval(window, after=None):
    def shown():
        modal = QApplication.activeModalWidget()
        return isinstance(modal, ApprovalDialog) and modal is not after and modal

    return Dialog(until(shown), window.context.workspace)


def test_thirteen_bills_take_five_dialogs_and_an_unticked_one_stays_due(window, own):
    wait(thirteen_bills(own))
    click(window.show_screen("bills"), "Pay what is due")
    run = next_approval(window)
    assert (run.summary, run.rows["Total"]) == ("Prepare €750.00 for 10 bills", "€750.00")
    assert not run.widget.is_all_seen
    click(run.widget, "Pay €70.50 to Alder BV")
    assert (run.widget.rows["Total"], run.widget.approve_button.text()) == (
        "€679.50",
        "Prepare €679.50 for 9 bills",
    )
    run.approve()
    for _ in range(3):
        run = next_approval(window, run.widget)
        assert run.request.tool == "pay_bill"
        run.approve()
    sees(dialog(HandoverDialog), "Save SEPA file of 12 payments…")
    assert [e.payee for e in wait(own.bills.listed()) if e.status == "due"] == ["Alder BV"]


def test_a_part_in_sterling_is_copied_field_by_field_and_paid_on_the_persons_word(window, own):
    wait(own.import_csv([f"{own.day(-9)},BAKERY,-3.00,"], "GBP"))
    wait(own.bills.add(EMPTY_FORM, WATER))
    page = window.show_screen("bills")
    click(page, "Pay a part…")
    control(dialog(), "Amount", QLineEdit).setText("100")
    click(dialog(), "Review…")
    approval = next_approval(window)
    assert "SEPA" not in texts(approval.widget)
    approval.approve()
    sheet = dialog(PaymentSheet)
    for field, copied in (("sort code", "574957"), ("account number", "70114486")):
        click(sheet, f"Copy {field}")
        assert QGuiApplication.clipboard().text() == copied
    assert "SEPA" not in texts(sheet)
    click(sheet, "I have paid it")
    sees(page, "Bill's total £214.37 · Paid so far £100.00 · Outstanding £114.37")
    until(lambda: rows(page.coming, 1, 3, 4) == [("Aire Valley Water", "£114.37", "Bill")])


def test_an_unclear_match_waits_in_the_inbox_and_can_be_taken_back(window, own):
    wait(own.import_csv([f"{own.day(-9)},BAKERY,-3.00,"], "GBP"))
    wait(own.bills.add(EMPTY_FORM, WATER | {"reference": "5123"}))
    wait(own.import_csv([f"{own.day()},AIRE VALLEY WATER 777,-214.37,"], "GBP"))
    inbox = window.show_screen("inbox")
    sees(inbox, "Your statement may show 1 payment")
    until(lambda: window.context.also_waiting.get("questions") == 1)
    assert "Nothing is waiting" not in texts(inbox)
    click(inbox, "Review…")
    sees(dialog(MatchDialog), "It has the payee's name, the same amount")
    click(dialog(MatchDialog), "This is it")
    until(lambda: not open_dialogs())
    assert wait(own.states()) == ["paid"]
    click(window.show_screen("bills"), "Take the match back…")
    click(dialog(), "Take it back")
    until(lambda: wait(own.states()) == ["due"])
