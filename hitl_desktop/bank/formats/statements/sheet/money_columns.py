"""Finds the column, or the pair of columns, that holds the amounts, and reads its numbers."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from hitl_desktop.bank.formats.statements.amounts import Written, parse_amount
from hitl_desktop.bank.formats.statements.questions import Choice, Interview
from hitl_desktop.bank.formats.statements.records import UnreadableFile, quoted
from hitl_desktop.bank.formats.statements.sheet import vocabulary as words
from hitl_desktop.bank.formats.statements.sheet.columns import Column, Columns
from hitl_desktop.bank.formats.statements.sheet.grid import Line
from hitl_desktop.core.money import decimal_places

_SAMPLE_LINES = 200
_MAX_UNNAMED = 8
_IDENTIFIER = re.compile(r"0[0-9]+|[0-9]{9,}")
_MARK_NAMES = {".": "point", ",": "comma"}


@dataclass(frozen=True, slots=True)
class Source:
    """One signed column, or a debit and a credit column, or one of those two alone."""

    signed: Column | None = None
    debit: Column | None = None
    credit: Column | None = None

    @property
    def columns(self) -> list[Column]:
        return [column for column in (self.signed, self.debit, self.credit) if column]

    @property
    def choice(self) -> Choice:
        value = ",".join(str(column.index + 1) for column in self.columns)
        if self.debit and self.credit:
            return Choice(value, f"{self.debit} is money out, {self.credit} money in")
        column = self.columns[0]
        example = f", such as {quoted(column.values[0])}" if column.values else ""
        return Choice(value, f"{column}{example}")

    def size(self, line: Line) -> Decimal:
        values = filter(None, (_rough(line.cell(each.index)) for each in self.columns))
        return sum((value.copy_abs() for value in values), Decimal(0))


def choose_source(
    columns: Columns, lines: Sequence[Line], interview: Interview
) -> tuple[Source, Column | None]:
    """The amounts, and the running balance if there is one."""
    sample = lines[:_SAMPLE_LINES]
    unnamed = _unnamed_money(columns)
    likely = _named_sources(columns) or _unnamed_sources(unnamed, sample)
    if not likely:
        raise UnreadableFile("No column holds amounts.")
    named = [
        each for each in columns.all("balance") if not words.UNBOOKED_BALANCE.within(each.name)
    ]
    balances = named or [
        column for column in unnamed if len(likely) > 1 or column not in likely[0].columns
    ]

    def balance_of(source: Source) -> Column | None:
        # Of the balances before and after a row, the second is the one to keep.
        apart = [column for column in reversed(balances) if column not in source.columns]
        return next((each for each in apart if _runs_with(source, each, sample)), None)

    proven = [source for source in likely if balance_of(source)] or likely
    alike = len({tuple(map(source.size, lines)) for source in proven}) == 1 if proven[1:] else True
    others = [Source(signed=each) for each in columns.all("amount", "foreign") if each.values]
    offered = {source.choice.value: source for source in (*proven, *likely, *others)}
    source = proven[0]
    if len(offered) > 1 or interview.answer_to("amount_column"):
        answer = interview.decide(
            "amount_column",
            "Which column holds the amount that was booked to the account?",
            [each.choice for each in offered.values()],
            source.choice.value if alike else None,
        )
        source = offered[answer]
    return source, balance_of(source) or (named[0] if len(named) == 1 else None)


def _named_sources(columns: Columns) -> list[Source]:
    debits, credits = columns.all("debit"), columns.all("credit")
    amounts = columns.all("amount")
    amounts = [column for column in amounts if column.values] or amounts
    if debits and credits and (any(each.values for each in debits + credits) or not amounts):
        return [Source(debit=out, credit=into) for out in debits[:3] for into in credits[:3]]
    net = [column for column in amounts if words.NET.within(column.name)]
    signed = [Source(signed=column) for column in net or amounts]
    halves = [Source(debit=each) for each in debits] + [Source(credit=each) for each in credits]
    return signed or halves or [Source(signed=each) for each in columns.all("foreign")]


def _unnamed_money(columns: Columns) -> list[Column]:
    numbers = [each for each in columns.all("number") if not each.mostly(_IDENTIFIER.fullmatch)]
    # Beside columns with decimals or signs, plain whole numbers are cheque or row numbers.
    return ([each for each in numbers if not each.only(str.isdigit)] or numbers)[:_MAX_UNNAMED]


def _unnamed_sources(numbers: list[Column], sample: Sequence[Line]) -> list[Source]:
    pairs = [
        Source(debit=first, credit=second)
        for first, second in itertools.combinations(numbers, 2)
        if all(
            bool(_rough(line.cell(first.index))) != bool(_rough(line.cell(second.index)))
            for line in sample
        )
    ]
    paired = [column for source in pairs for column in source.columns]
    single = [column for column in numbers if column not in paired]
    full = [column for column in single if column.always_filled]
    return pairs + [Source(signed=column) for column in (full if pairs else single)]


def _runs_with(source: Source, balance: Column, sample: Sequence[Line]) -> bool:
    """True if this column mostly moves by the size of each row's amount."""
    known = [(source.size(line), _rough(line.cell(balance.index))) for line in sample]
    steps = [
        abs(after - before) in (earlier, later)
        for (earlier, before), (later, after) in itertools.pairwise(known)
        if before is not None and after is not None and after != before
    ]
    return bool(steps) and 2 * sum(steps) > len(steps)


def _rough(text: str) -> Decimal | None:
    """A cell's value before the decimal mark is settled: good enough to compare columns."""
    written = parse_amount(text)
    return written.value("." if written.fits(".") else ",") if written else None


def written_amounts(column: Column, lines: Sequence[Line]) -> list[Written | None]:
    # Amounts repeat, and each is taken apart and kept once.
    parse = cache(parse_amount)
    return [parse(line.cell(column.index)) for line in lines]


def numbers_in(column: Column | None, lines: Sequence[Line], mark: str) -> list[Decimal | None]:
    """For columns that only give evidence, where a cell that is no number says nothing."""
    if column is None:
        return [None] * len(lines)
    return [value_of(parse_amount(line.cell(column.index)), mark) for line in lines]


def value_of(written: Written | None, mark: str) -> Decimal | None:
    return written.value(mark) if written and written.fits(mark) else None


def choose_decimal_mark(
    amounts: Sequence[Sequence[Written | None]],
    lines: Sequence[Line],
    balance: Column | None,
    currencies: set[str],
    interview: Interview,
) -> str:
    marks, unclear = set(_MARK_NAMES), None
    for column in amounts:
        for line, written in zip(lines, column, strict=True):
            if written is None or written.digits.isdigit():
                continue
            if len(marks) == 1 and written.fits(*marks):
                continue
            if not (fitting := {mark for mark in marks if written.fits(mark)}):
                cause = f"{quoted(written.digits)} has another decimal mark than the other amounts."
                raise UnreadableFile(cause, line.number)
            marks = fitting
            if unclear is None and written.fits(".") and written.value(".") != _other(written):
                unclear = (line.number, written)
    for text in balance.values if balance else ():
        if stated := parse_amount(text):
            marks = {mark for mark in marks if stated.fits(mark)} or marks
    if len(marks) == 1 or unclear is None:
        return max(marks)
    number, written = unclear
    choices = {
        mark: Choice(name, f"{written.value(mark).normalize():f}, with a decimal {name}")
        for mark, name in _MARK_NAMES.items()
    }
    whole_units_only = bool(currencies) and not any(map(decimal_places, currencies))
    grouping = "comma" if "." in written.digits else "point"
    text = f"How much is {quoted(written.digits)} on line {number}?"
    answer = interview.decide(
        "decimal_mark", text, list(choices.values()), grouping if whole_units_only else None
    )
    return "." if answer == "point" else ","


def _other(written: Written) -> Decimal:
    return written.value("," if written.fits(",") else ".")
