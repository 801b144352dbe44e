from datetime import date

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from hitl_desktop.core.money import Money
from hitl_desktop.testing.widgets import until
from hitl_desktop.ui.charts.bars import BarChart
from hitl_desktop.ui.charts.chart import Item
from hitl_desktop.ui.charts.columns import ColumnChart, grid_step, month_item
from hitl_desktop.ui.kit.theme import colors, theme


def shown(kind, *items):
    chart = kind("Spending", ["Spent"], items)
    chart.opened = []
    chart.activated.connect(chart.opened.append)
    chart.resize(400, chart.sizeHint().height())
    chart.show()
    return chart


def item(label, minor, key=None):
    return Item(label, (Money(minor, "USD"),), key, label)


def painted_pixels(chart, index):
    image = chart.grab(chart.item_rect(index)).toImage()
    accent = QColor(colors().accent).rgb()
    return sum(
        image.pixel(x, y) == accent for x in range(image.width()) for y in range(image.height())
    )


@pytest.mark.parametrize("mode", ["light", "dark"])
@pytest.mark.parametrize("kind", [BarChart, ColumnChart])
def test_bars_are_in_proportion_to_their_amounts(kind, mode):
    theme().apply(mode=mode)
    chart = shown(kind, item("A", 80_000), item("B", 40_000), item("C", 0))
    whole, half, nothing = (painted_pixels(chart, index) for index in range(3))
    assert half / whole == pytest.approx(0.5, abs=0.03)
    assert nothing == 0


@pytest.mark.parametrize("kind", [BarChart, ColumnChart])
def test_the_mouse_and_the_keyboard_both_open_an_item(kind):
    chart = shown(kind, item("Rent", 900, "rent"), item("Food", 250, "food"), item("None", 0))
    QTest.mouseClick(chart, Qt.MouseButton.LeftButton, pos=chart.item_rect(0).center())
    QTest.mouseClick(chart, Qt.MouseButton.LeftButton, pos=chart.item_rect(2).center())
    chart.activateWindow()
    chart.setFocus()
    until(chart.hasFocus)
    for key in (Qt.Key.Key_Up, Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(chart, key)
    assert chart.opened == ["rent", "food"]
    assert chart.accessibleName() == "Spending. Food: Spent $2.50"


def test_a_stranger_s_name_stays_text_in_the_description_and_the_tooltip():
    chart = shown(BarChart, item("<b>Shop\u202e", 100))
    QTest.keyClick(chart, Qt.Key.Key_Down)
    assert chart.accessibleDescription() == "<b>Shop<U+202E>: Spent $1.00"
    assert "&lt;b&gt;Shop" in chart.toolTip()


@pytest.mark.parametrize("minor", [0, 1, 10**14])
def test_many_months_of_any_size_fit_the_width(minor):
    months = [date(2025 + n // 12, n % 12 + 1, 1) for n in range(24)]
    chart = shown(ColumnChart, *(month_item(day, (Money(minor, "JPY"),), None) for day in months))
    assert chart.rect().contains(chart.item_rect(23))
    assert bool(painted_pixels(chart, 23)) == bool(minor)


def test_the_axis_has_round_steps():
    assert list(map(grid_step, [1, 5, 6, 99, 100, 4_300, 5_001])) == [1, 1, 2, 20, 20, 1000, 2000]
