"""A fee column may explain a part of the amount, or be charged on top of it."""

from decimal import Decimal

from hitl_desktop.bank.formats.statements.questions import Choice
from hitl_desktop.bank.formats.statements.records import quoted
from hitl_desktop.bank.formats.statements.sheet import vocabulary as words
from hitl_desktop.bank.formats.statements.sheet.balances import best_fit
from hitl_desktop.bank.formats.statements.sheet.money_columns import Source, numbers_in
from hitl_desktop.bank.formats.statements.sheet.signs import Evidence

_CHOICES = (
    Choice("included", "Yes, the amount includes it"),
    Choice("extra", "No, it comes on top"),
)


def with_fees(amounts: list[Decimal], source: Source, table: Evidence) -> list[Decimal]:
    column = next((each for each in table.columns.all("fee") if each.values), None)
    if column is None or words.NET.within(source.columns[0].name):
        return amounts
    fees = numbers_in(column, table.lines, table.mark)
    if not any(fees):
        return amounts
    charged = [each - abs(fee) if fee else each for each, fee in zip(amounts, fees, strict=True)]
    with_them, without = (best_fit(each, table.balances, table.days) for each in (charged, amounts))
    evident = None if with_them == without else "extra" if with_them > without else "included"
    line = next(line for line, fee in zip(table.lines, fees, strict=True) if fee)
    text = f"Is the fee of {quoted(line.cell(column.index))} on line {line.number} in the amount?"
    return (
        charged if table.interview.decide("fees", text, _CHOICES, evident) == "extra" else amounts
    )
