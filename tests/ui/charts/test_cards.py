import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.services.banking import Banking
from hitl_desktop.testing.widgets import click, control, say, until, wait
from hitl_desktop.ui.charts.chart import Chart
from hitl_desktop.ui.kit.tables import Table
from tests.support.spending import HISTORY, add_entries, mid_june_2026
from tests.support.ui import sees


@pytest.fixture
def own(open_window):
    window = open_window(workspace="own", clock=mid_june_2026)
    wait(window.context.workspace.write(lambda t: add_entries(t.session, HISTORY)))
    window.show_screen("chat")
    return window


def amounts_on_accounts_screen(window):
    rows = control(window, "Transactions", Table).rows
    return [rows.row_at(index).money.minor for index in range(rows.rowCount())]


def test_a_bar_in_the_chat_opens_the_transactions_that_it_adds_up(own):
    say(own, "what did I spend last month?")
    chart = control(own, "Spent · May 2026", Chart)
    assert chart.accessibleDescription() == "Groceries: Spent $50.30. Dining: Spent $8.00"
    sees(own, "€40.00")
    QTest.mouseClick(chart, Qt.MouseButton.LeftButton, pos=chart.item_rect(0).center())
    until(lambda: amounts_on_accounts_screen(own) == [-3020, -2010])


def test_a_comparison_says_that_the_month_is_not_over(own):
    say(own, "compare this month with last month")
    sees(own, "June 2026 so far")
    sees(own, "$31.70 more than in May 2026")


def test_a_list_links_to_all_its_matches(own):
    say(own, "show my last 2 aldi transactions")
    sees(own, "−$70.00")
    click(own, "Show 4 transactions")
    until(lambda: amounts_on_accounts_screen(own) == [-7000, -3020, -2010, -1000])


def test_recurring_charges_are_drawn(window):
    say(window, "what subscriptions do I have?")
    chart = control(window, "Recurring charges in USD", Chart)
    assert "Reelhouse: Per month $15.49" in chart.accessibleDescription()


def test_a_correction_has_undo_on_its_card(own):
    def moved():
        banking = Banking(own.context.workspace)
        return len(wait(banking.transactions(EntryFilter(category="shopping"))))

    say(own, "put aldi under shopping")
    sees(own, "Moved 4 transactions to shopping")
    assert moved() == 4
    click(own, "Undo")
    until(lambda: moved() == 0)
