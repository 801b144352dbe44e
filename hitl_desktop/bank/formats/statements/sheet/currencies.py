"""Finds each row's currency: in its amount, the heading, a column, or above the table."""

from collections.abc import Sequence

from hitl_desktop.bank.formats.statements.amounts import Written, currency_of
from hitl_desktop.bank.formats.statements.records import UnreadableFile
from hitl_desktop.bank.formats.statements.sheet.columns import Column, Columns, currency_in_name
from hitl_desktop.bank.formats.statements.sheet.grid import Line
from hitl_desktop.bank.formats.statements.sheet.margins import Margins
from hitl_desktop.bank.formats.statements.sheet.money_columns import Source


def currency_column(columns: Columns, source: Source) -> Column | None:
    """The one nearest to the amounts."""
    anchor = source.columns[0].index
    return min(
        columns.all("currency"), key=lambda each: abs(each.index - anchor - 0.1), default=None
    )


def row_currencies(
    columns: Columns,
    source: Source,
    lines: Sequence[Line],
    written: Sequence[Sequence[Written | None]],
    margins: Margins,
) -> list[str]:
    in_heading = next(filter(None, (currency_in_name(each.name) for each in source.columns)), "")
    column = currency_column(columns, source)
    in_balance = [currency_in_name(each.name) for each in columns.all("balance")]
    found = []
    for line, *amounts in zip(lines, *written, strict=True):
        in_cell = next((each.currency for each in amounts if each and each.currency), "")
        in_column = currency_of(line.cell(column.index)) if column else ""
        found.append(in_cell or in_heading or in_column or "")
    named = set(found) - {""}
    if len(named) > 1 and "" in found:
        cause = "The file has several currencies, and this row names none."
        raise UnreadableFile(cause, lines[found.index("")].number)
    default = next(filter(None, (*named, *in_balance, margins.currency)), "")
    return [currency or default for currency in found]
