"""The tables and charts that answer a spending question in the chat.

They are drawn from the tool's stored result, never from the model's prose, and every figure opens
the transactions behind it.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLayout, QVBoxLayout, QWidget

from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.spending.cards import (
    NothingCard,
    RecurringCard,
    Scope,
    SpendingCard,
    TransactionsCard,
    look_up_card,
)
from hitl_desktop.bank.spending.totals import Breakdown
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.money import Money
from hitl_desktop.ui.charts.bars import BarChart
from hitl_desktop.ui.charts.chart import Chart, Item
from hitl_desktop.ui.charts.columns import ColumnChart, month_item
from hitl_desktop.ui.charts.scope import ScopeBar, filter_words
from hitl_desktop.ui.context import Context
from hitl_desktop.ui.kit.formats import format_count, format_date, format_money, plural
from hitl_desktop.ui.kit.layout import STRETCH, boxed, column, row
from hitl_desktop.ui.kit.text import Button, ElidedLabel, Label
from hitl_desktop.ui.kit.theme import set_style

OpenRows = Callable[[EntryFilter], object]


def result_view(context: Context, call_id: str, stored: Mapping[str, Any]) -> QWidget | None:
    """The widget for a call's card, or None if its kind is not about spending."""
    open_rows = context.show_transactions
    if stored.get("kind") == "recurring":
        return boxed(_recurring(RecurringCard.model_validate(stored), open_rows))
    match card := look_up_card(stored):
        case SpendingCard():
            body = column(*(_breakdown(card, e, open_rows) for e in card.breakdowns), spacing=20)
        case TransactionsCard():
            body = _transactions(card, open_rows)
        case NothingCard():
            body = _nothing(card.scope)
        case None:
            return None
    so_far = card.kind == "spending" and card.so_far
    layout = column(ScopeBar(context, call_id, card.scope, so_far=so_far), body, spacing=10)
    if card.kind != "nothing" and (lacking := _lacking(card.scope)):
        layout.addWidget(Label(lacking, "small", "muted", wrap=True))
    return boxed(layout)


def _nothing(scope: Scope) -> QVBoxLayout:
    if scope.statements is None:
        title, why = "No transactions yet", "Import a statement to see them here."
    elif scope.coverage == "none":
        title, why = "No statement covers this period", _lacking(scope)
    else:
        title, why = "Nothing found", _lacking(scope)
    remarks = [Label(why, "small", "muted", wrap=True)] if why else []
    return column(Label(title, "strong", wrap=True), *remarks, spacing=2)


def _lacking(scope: Scope) -> str:
    reach, period = scope.statements, scope.period
    if scope.coverage == "whole" or not (reach and period):
        return ""
    first, last = format_date(reach.first), format_date(reach.last)
    if date.min < period.first < reach.first:
        ends = f" and end on {last}" if period.last > reach.last else ""
        return f"Your statements begin on {first}{ends}."
    if period.last > reach.last:
        return f"Your statements end on {last}."
    return f"A statement is missing between {first} and {last}."


def _breakdown(card: SpendingCard, found: Breakdown, open_rows: OpenRows) -> QLayout:
    what = "Received" if found.rows.direction == "in" else "Spent"
    if found.rows.direction == "out" and not found.rows.without_transfers:
        what = "Paid out"
    remarks = " · ".join(filter(None, (what.lower(), *_remarks(card, found))))
    layout = column(_figure(format_money(found.total), remarks), spacing=6)
    if len(found.groups) > 1 or card.compared:
        about = (what, filter_words(card.scope), found.rows.account, str(card.period or "all time"))
        chart = _chart(card, found, f"{' · '.join(filter(None, about))}, by {card.group_by}", what)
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
        elif card.group_by == "day":
            items.append(Item(format_date(date.fromisoformat(group.name)), values, rows))
        else:
            label = group.name.capitalize() if card.group_by == "category" else group.name
            items.append(Item(label, values, rows))
    return (ColumnChart if card.group_by == "month" else BarChart)(name, series, items)


def _remarks(card: SpendingCard, found: Breakdown) -> Iterator[str]:
    """After a click on a card there is no reply, so the card has all that was asked."""
    total = found.total
    if card.compared:
        yield f"{_against(total, found.compared_total)} in {card.compared}"
    if card.threshold:
        with suppress(Refusal):  # It may have more decimals than this currency.
            threshold = Money.from_decimal(card.threshold, total.currency)
            yield f"{_against(total, threshold)} {format_money(threshold)}"
    if average := next((each for each in card.averages if each.currency == total.currency), None):
        yield f"{format_money(average)} a {card.average_per} on average"
    elif found.monthly_average and not card.compared:
        yield f"{format_money(found.monthly_average)} a month on average"
    if found.refunded:
        yield f"after {format_money(found.refunded)} of refunds"


def _against(total: Money, other: Money) -> str:
    change = total.minor - other.minor
    size = format_money(Money(abs(change), total.currency))
    return f"{size} {'more' if change > 0 else 'less'} than" if change else "the same as"


def _recurring(card: RecurringCard, open_rows: OpenRows) -> QLayout:
    heading = ElidedLabel("Recurring charges", tone="muted")
    total = " + ".join(map(format_money, card.per_month))
    layout = column(column(heading, _figure(total, "a month"), spacing=0), spacing=6)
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


def _transactions(card: TransactionsCard, open_rows: OpenRows) -> QVBoxLayout:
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
    only = f"Only money {card.rows.direction}" if card.rows.direction else ""
    return column(grid, _footer(link, lambda: open_rows(card.rows), only))


def _figure(figure: str, remark: str) -> QLayout:
    note = Label(remark, tone="muted", wrap=True)
    note.setContentsMargins(0, 6, 0, 0)
    return row(Label(figure, "title"), note, spacing=8, grows=1)


def _footer(link: str, on_click: Callable[[], object], remark: str) -> QLayout:
    button = Button(link, on_click, "link")
    set_style(button, flush=True)
    return row(button, STRETCH, Label(remark, "small", "muted"))
