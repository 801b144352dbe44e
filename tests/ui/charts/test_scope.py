"""The three buttons above a look-up's card."""

import asyncio

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit

from hitl_desktop.testing import ScriptedModel, tool_call
from hitl_desktop.testing.widgets import click, control, say, texts, until, wait
from hitl_desktop.ui.charts.cards import result_view
from hitl_desktop.ui.kit.drop_down import DropDown
from tests.support.spending import HISTORY, add_entries, entry, mid_june_2026
from tests.support.ui import dialog, is_on_screen, open_dialogs, sees
from tests.support.widget_faults import faults

HOSTILE = "<b>m&s</b>"


@pytest.fixture
def model():
    return ScriptedModel()


@pytest.fixture
def look(open_window, model):
    window = open_window((800, 600), workspace="own", clock=mid_june_2026, model=model)
    rows = [*HISTORY, entry("2026-06-02", "-1", "Shop", category=HOSTILE)]
    wait(window.context.workspace.write(lambda t: add_entries(t.session, rows)))
    window.show_screen("chat")

    def look(tool="summarize_spending", **arguments):
        model.turns = [tool_call(tool, **arguments)]
        say(window, "Go")
        sees(window, "Done.")
        return window

    return look


def values(root):
    return [each.accessibleName() for each in root.findChildren(DropDown)]


def options(window, button):
    click(window, button)
    return {each.text(): each for each in until(QApplication.activePopupWidget).actions()}


def choose(window, button, option):
    item = options(window, button)[option]
    menu = QApplication.activePopupWidget()
    menu.setActiveAction(item)
    QTest.keyClick(menu, Qt.Key.Key_Return)


def test_each_choice_adds_a_card_with_only_that_changed(look):
    window = look(period="last month", category="groceries")
    assert values(window) == ["Period: May 2026", "Accounts: All accounts", "Filter: Groceries"]
    choose(window, "Accounts:", "Checking")
    sees(window, "The same for Checking")
    control(window, "Accounts: Checking")
    choose(window, "Period:", "Later: June 2026")
    sees(window, "Your statements end on Jun 3, 2026.")
    choose(window, "Filter:", "<b>m&&s</b>")
    sees(window, "$1.00")
    assert values(window)[-3:] == [
        *("Period: June 2026 so far", "Accounts: Checking", f"Filter: {HOSTILE}")
    ]
    until(lambda: is_on_screen(window.findChildren(DropDown)[-1]))
    assert faults(window) == []


def test_the_keyboard_opens_a_menu_that_marks_what_is_shown(look):
    window = look("list_transactions", period="May", any_of=["aldi", "dining", "bob"], amount=8)
    assert values(window)[2] == "Filter: Dining, Aldi, Bob · amount 8"
    QTest.keyClick(control(window, "Period:", QAbstractButton), Qt.Key.Key_Down)
    menu = until(QApplication.activePopupWidget)
    assert [each.text() for each in menu.actions() if each.isChecked()] == ["Last month"]


def test_other_days_and_a_merchant_are_typed_and_a_mistake_stays_in_the_dialog(look):
    window = look(period="May")
    choose(window, "Period:", "Other…")
    control(dialog(), "From", QLineEdit).setText("6/20/2026")
    click(dialog(), "Show")
    sees(dialog(), "the earlier one first")
    control(dialog(), "From", QLineEdit).setText("5/10/2026")
    click(dialog(), "Show")
    control(window, "Period: 10 May 2026 to 31 May 2026")
    until(lambda: not open_dialogs())
    choose(window, "Filter:", "Merchant…")
    for name, root, outcome in (
        ("Alde", dialog(), "Did you mean Aldi?"),
        ("Aldi", window, "for Aldi"),
    ):
        control(dialog(), "Name", QLineEdit).setText(name)
        click(dialog(), "Show")
        sees(root, outcome)


@pytest.mark.parametrize(
    ("period", "says"),
    [("June", "Nothing found"), ("March", "No statement covers this period")],
)
def test_an_empty_look_up_says_why_and_can_be_changed(look, period, says):
    window = look(period=period, merchant="Starbucks")
    sees(window, says)
    assert ("Nothing found" in texts(window)) == (says == "Nothing found")
    choose(window, "Period:", "All time")
    sees(window, "$8.00")


def test_while_the_chat_works_a_menu_only_says_so(look, model, monkeypatch):
    window = look()
    monkeypatch.setattr(model, "reply", lambda *_: asyncio.Event().wait())
    say(window, "Think")
    sees(window, "Working…")
    (only,) = options(window, "Period:").values()
    assert ("still working" in only.text(), only.isEnabled()) == (True, False)


def test_cards_of_earlier_versions_are_drawn_with_their_scope(window):
    rows = {"first_day": "2026-05-01", "last_day": "2026-05-31", "merchants": ["aldi"]}
    money = {"minor": 5030, "currency": "USD"}
    figures = {"total": money, "count": 2, "compared_total": money, "rows": rows}
    found = figures | {"groups": [], "groups_left_out": 0, "monthly_average": None}
    spending = {"kind": "spending", "subject": "Aldi", "so_far": False, "compared": None}
    spending |= {"period": {"first": "2026-05-01", "last": "2026-05-31"}}
    for stored in (
        spending | {"group_by": "merchant", "breakdowns": [found]},
        {"kind": "transactions", "lines": [], "matched": 2, "rows": rows},
    ):
        view = result_view(window.context, "call_1", stored)
        assert values(view) == ["Period: May 2026", "Accounts: All accounts", "Filter: Aldi"]
