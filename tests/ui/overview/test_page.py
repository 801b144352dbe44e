from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox

from hitl_desktop.testing.widgets import control, texts, until, wait
from hitl_desktop.ui.charts.chart import Chart
from tests.support.spending import HISTORY, add_entries, entry, mid_june_2026
from tests.support.ui import sees


def add(window, entries):
    wait(window.context.workspace.write(lambda t: add_entries(t.session, entries)))


def chart_says(page, name, description):
    until(lambda: control(page, name, Chart).accessibleDescription() == description)


def test_an_empty_workspace_offers_an_import_and_fills_in_when_rows_arrive(open_window):
    window = open_window(size=(800, 600), workspace="own", clock=mid_june_2026)
    page = window.show_screen("overview")
    sees(page, "Import statements…")
    add(window, HISTORY)
    chart_says(
        page,
        "Money in and out",
        "Apr 2026: In $0.00, Out $10.00. May 2026: In $2,000.00, Out $58.30. "
        "Jun 2026: In $0.00, Out $90.00",
    )
    assert "Unknown" in texts(page)
    assert "+$1,841.70" in texts(page)
    assert window.width() == 800


def test_the_period_and_the_currency_can_be_chosen(open_window):
    window = open_window(workspace="own", clock=mid_june_2026)
    add(window, HISTORY)
    page = window.show_screen("overview")
    control(page, "Period", QComboBox).setCurrentText("Latest month")
    chart_says(page, "Spending by category", "Groceries: Spent $70.00. Other: Spent $20.00")
    QTest.keyClick(control(page, "Currency", QComboBox), Qt.Key.Key_Down)
    chart_says(page, "Spending by category", "Groceries: Spent €40.00")


def test_an_old_statement_is_charted_where_it_ends_with_its_quiet_months(open_window):
    window = open_window(workspace="own", clock=mid_june_2026)
    add(window, [entry("2019-11-05", "-1", "Aldi"), entry("2020-01-05", "-2", "Aldi")])
    chart = control(window.show_screen("overview"), "Money in and out", Chart)
    assert [item.label for item in chart.items] == ["Nov 2019", "Dec 2019", "Jan 2020"]


def test_a_transfer_shows_in_the_balances_at_once(window):
    page = window.show_screen("overview")
    sees(page, "$12,000.00")
    wait(window.context.assistant.ask("move 75 into savings"))
    sees(page, "$3,075.00")
