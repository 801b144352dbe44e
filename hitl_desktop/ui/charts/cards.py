"""The tables and charts that answer a spending question in the chat.

They are drawn from the tool's stored result, never from the model's prose, and every figure opens
the transactions behind it.
"""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLayout, QWidget

from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.spending.cards import RecurringCard, SpendingCard, TransactionsCard
from hitl_desktop.bank.spending.totals import Breakdown
from hitl_desktop.core.money import Money
from hitl_desktop.ui.charts.bars import BarChart
from hitl_desktop.ui.charts.chart import Chart, Item
from hitl_desktop.ui.charts.columns import ColumnChart, month_item
from hitl_desktop.ui.kit.formats import format_count, format_date, format_money, plural
from hitl_desktop.ui.kit.layout import STRETCH, boxed, column, row
from hitl_desktop.ui.kit.text import Button, ElidedLabel, Label

OpenRows = Callable[[EntryFilter], object]


def result_view(card: Mapping[str, Any], open_rows: OpenRows) -> QWidget | None:
    """The widget for a call's card, or None if its kind is not about spending."""
    match card.get("kind"):
        case "spending":
            spending = SpendingCard.model_validate(card)
            parts = (_breakdown(spending, each, open_rows) for each in spending.breakdowns)
            return boxed(column(*parts, spacing=20))
        case "recurring":
            return boxed(_recurring(RecurringCard.model_validate(card), open_rows))
        case "transactions":
            return boxed(_transactions(TransactionsCard.model_validate(card), open_rows))
    return None


def _breakdown(card: SpendingCard, found: Breakdown, open_rows: OpenRows) -> QLayout:
    what = "Received" if found.rows.direction == "in" else "Spent"
    period = f"{card.period} so far" if card.so_far else str(card.period or "all time")
    heading = " · ".join(filter(None, (what, card.subject, found.rows.account, period)))
    layout = column(_headline(heading, format_money(found.total), _change(card, found)), spacing=6)
    if len(found.groups) > 1 or card.compared:
        chart = _chart(card, found, f"{heading}, by {card.group_by}", what)
        chart.activated.connect(open_rows)
        layout.addWidget(chart)
    left_out = (
        f"{format_count(found.groups_left_out)} more not drawn" if found.groups_left_out else ""
    )
    link = f"Show {plural(found.count, 'transaction')}"
    layout.addLayout(_footer(link, lambda: open_rows(found.rows), left_out))
    return layout


def _chart(card: SpendingCard, found: Breakdown, name: str, what: str) -> Chart:
    series = [str(card.period), str(card.compared)] if card.compared else [what]
    items = []
    for group in found.groups:
        values = (group.total, group.compared_total)[: len(series)]
        rows = group.rows if group.count else None
        if card.group_by == "month":
            items.append(month_item(date.fromisoformat(f"{group.name}-01"), values, rows))
        else:
            label = group.name.capitalize() if card.group_by == "category" else group.name
            items.append(Item(label, values, rows))
    return (ColumnChart if card.group_by == "month" else BarChart)(name, series, items)


def _change(card: SpendingCard, found: Breakdown) -> str:
    if card.compared is None:
        average = found.monthly_average
        return f"{format_money(average)} a month on average" if average else ""
    change = found.total.minor - found.compared_total.minor
    size = format_money(Money(abs(change), found.total.currency))
    difference = f"{size} {'more' if change > 0 else 'less'} than" if change else "The same as"
    return f"{difference} in {card.compared}"


def _recurring(card: RecurringCard, open_rows: OpenRows) -> QLayout:
    total = " + ".join(map(format_money, card.per_month))
    layout = column(_headline("Recurring charges", total, "a month"), spacing=6)
    for currency in (each.currency for each in card.per_month):
        items = [
            Item(_with_cadence(name, each.amount, each.every), (each.per_month,), each.rows)
            for name, each in card.charges
            if each.amount.currency == currency
        ]
        chart = BarChart(f"Recurring charges in {currency}", ["Per month"], items)
        chart.activated.connect(open_rows)
        layout.addWidget(chart)
    return layout


def _with_cadence(name: str, amount: Money, every: str) -> str:
    return name if every == "month" else f"{name} ({format_money(amount)} a {every})"


def _transactions(card: TransactionsCard, open_rows: OpenRows) -> QLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(14)
    grid.setVerticalSpacing(7)
    grid.setColumnStretch(1, 1)
    for position, line in enumerate(card.lines):
        amount = Label(
            format_money(line.amount, signed=True),
            tone="positive" if line.amount.minor > 0 else "text",
        )
        who = " · ".join(filter(None, (line.counterparty, line.memo)))
        grid.addWidget(Label(format_date(line.day), tone="muted"), position, 0)
        grid.addWidget(ElidedLabel(who), position, 1)
        grid.addWidget(ElidedLabel(line.category.capitalize(), tone="muted"), position, 2)
        grid.addWidget(amount, position, 3, Qt.AlignmentFlag.AlignRight)
    link = f"Show {plural(card.matched, 'transaction')}"
    return column(grid, _footer(link, lambda: open_rows(card.rows), ""))


def _headline(heading: str, figure: str, remark: str) -> QLayout:
    note = ElidedLabel(remark, tone="muted")
    line = row(Label(figure, "title"), note, STRETCH, spacing=10)
    note.setContentsMargins(0, 6, 0, 0)
    return column(ElidedLabel(heading, tone="muted"), line, spacing=0)


def _footer(link: str, on_click: Callable[[], object], remark: str) -> QLayout:
    return row(Button(link, on_click, "link"), STRETCH, Label(remark, "small", "muted"))
