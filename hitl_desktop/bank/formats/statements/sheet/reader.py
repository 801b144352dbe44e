"""Reads a bank's tables: columns, dates, amounts and signs, and then accounts."""

import hashlib
from collections.abc import Sequence
from datetime import date

from hitl_desktop.bank.formats.statements.parts import Part, join_parts, reading_part
from hitl_desktop.bank.formats.statements.questions import Choice, Interview
from hitl_desktop.bank.formats.statements.records import (
    Progress,
    Reading,
    UnreadableFile,
    check_row_count,
    quoted,
    share_of,
)
from hitl_desktop.bank.formats.statements.sheet import vocabulary as words
from hitl_desktop.bank.formats.statements.sheet.accounts import by_account
from hitl_desktop.bank.formats.statements.sheet.columns import Column, Columns, find_columns
from hitl_desktop.bank.formats.statements.sheet.currencies import currency_column, row_currencies
from hitl_desktop.bank.formats.statements.sheet.dates import choose_order, date_readings
from hitl_desktop.bank.formats.statements.sheet.entries import Sorter
from hitl_desktop.bank.formats.statements.sheet.fees import with_fees
from hitl_desktop.bank.formats.statements.sheet.grid import Line, looks_like_transaction
from hitl_desktop.bank.formats.statements.sheet.margins import Margins
from hitl_desktop.bank.formats.statements.sheet.money_columns import (
    choose_decimal_mark,
    choose_source,
    numbers_in,
    value_of,
    written_amounts,
)
from hitl_desktop.bank.formats.statements.sheet.odd_rows import OddRows, listed
from hitl_desktop.bank.formats.statements.sheet.signs import Evidence
from hitl_desktop.bank.formats.statements.sheet.tables import Table

_SAMPLE_LINES = 200


def read_tables(
    file_format: str, tables: Sequence[Table], interview: Interview, progress: Progress
) -> Reading:
    pending = [line for table in tables if table.is_pending for line in table.body]
    booked = [table for table in tables if not (table.is_pending or table.is_summary)]
    if len(booked) == 1:
        reading = _read_table(Reading(file_format), booked[0], set(), interview, progress)
    elif booked:
        # One program wrote all the tables, so a date in any of them can show their order.
        top = (line for table in booked for line in table.body[:_SAMPLE_LINES])
        dates = {cell for line in top for cell in line.cells if date_readings(cell)}
        parts, several_sheets = [], len({table.sheet for table in booked}) > 1
        for index, table in enumerate(booked):
            source, its_share = table.sheet * several_sheets, share_of(progress, index, len(booked))
            with reading_part(interview, source):
                part = _read_table(Reading(file_format), table, dates, interview, its_share)
            parts.append(Part(part, interview.layout, table.titles, source))
        reading = join_parts(parts, interview)
    else:
        reading = Reading(file_format)
    reading.left_out += sum(map(looks_like_transaction, pending))
    if summary := [line.number for table in tables if table.is_summary for line in table.body]:
        reading.warnings.append(f"Left out as a summary below the table: {listed(summary)}.")
    return reading


def _read_table(
    reading: Reading, table: Table, dates: set[str], interview: Interview, progress: Progress
) -> Reading:
    margins, odd = Margins.of(table.above), OddRows(interview)
    for line in filter(_is_stray_row, table.above):
        reading.warnings.append(f"Line {line.number} is above the table, and was left out.")
    if not any(any(map(str.isdigit, "".join(line.cells))) for line in table.body):
        return reading  # At most a line such as "No transactions".
    columns = find_columns(table.header, table.body, file_names_account=bool(margins.number))
    interview.layout = _layout(table, columns)
    day = _choose_date_column(columns, table, interview)
    dated = (line for line in table.body if date_readings(line.cell(day.index), True))
    source, balance = choose_source(columns, list(dated), interview)

    sorter = Sorter(table, columns, day, source.columns, margins, odd)
    entries = sorter.sort(lambda done: progress(0.05 + 0.2 * done))
    table.body.clear()
    check_row_count(len(entries.lines))
    lines = odd.check_cells(entries.lines, source.columns, currency_column(columns, source))
    entries.lines.clear()
    if entries.without_amount:
        reading.warnings.append(_without_amount(entries.without_amount))

    days = _days(columns, day, lines, dates, interview)
    written = [written_amounts(column, lines) for column in source.columns]
    currencies = row_currencies(columns, source, lines, written, margins)
    mark = choose_decimal_mark(written, lines, balance, set(currencies) - {""}, interview)
    progress(0.4)
    balances = numbers_in(balance, lines, mark)
    opening, closing = value_of(margins.opening, mark), value_of(margins.closing, mark)
    change = None if opening is None or closing is None else closing - opening
    evidence = Evidence(columns, lines, days, balances, mark, interview, odd, table.is_card, change)
    amounts = with_fees(evidence.signed_amounts(source, written), source, evidence)
    del written

    reading.statements = by_account(
        evidence, amounts, currencies, margins, entries, lambda done: progress(0.55 + 0.45 * done)
    )
    for statement in reading.statements:
        statement.name = statement.name or table.name
        statement.kind = (
            "card" if table.is_card and not table.titles else None
        )  # A title only hints.
    reading.left_out = entries.not_booked
    reading.warnings += odd.warnings()
    return reading


def _is_stray_row(line: Line) -> bool:
    filled = [cell for cell in line.cells if cell]
    return len(filled) > 2 and looks_like_transaction(line) and not Margins().read_balance(filled)


def _without_amount(numbers: list[int]) -> str:
    if len(numbers) == 1:
        return f"Line {numbers[0]} has no amount, and was left out."
    return f"{len(numbers):,} rows have no amount, and were left out: {listed(numbers)}."


def _layout(table: Table, columns: Columns) -> str:
    """What the same bank's next file will share with this one."""
    parts = [words.fold(name) for name in table.header] or [
        str(columns.width),
        *(f"{role} {column.index}" for role in ("date", "unknown") for column in columns.all(role)),
    ]
    return hashlib.sha256(table.style.join(parts).encode()).hexdigest()[:16]


def _choose_date_column(columns: Columns, table: Table, interview: Interview) -> Column:
    def rank(column: Column) -> int:
        if words.BOOKING_DATE.within(column.name):
            return 0
        return 3 if words.VALUE_DATE.within(column.name) else 2 - words.DATE.within(column.name)

    dates = [column for column in columns.all("date") if column.values] or columns.all("date")
    if not dates:
        named = [index for index, name in enumerate(table.header) if words.DATE.within(name)]
        line = table.body[0]
        cause = f"{quoted(line.cell(named[0]))} is no date." if named else "No column holds dates."
        raise UnreadableFile(cause, line.number)
    dates.sort(key=rank)
    if len(dates) == 1 and not interview.answer_to("date_column"):
        return dates[0]
    best = dates[0]
    rivals = [each for each in dates[1:] if rank(each) == rank(best) == 2]
    choices = [
        Choice(str(each.index + 1), f"{each}, such as {quoted(next(iter(each.values), ''))}")
        for each in dates
    ]
    evident = choices[0].value if all(each.values == best.values for each in rivals) else None
    text = "Which column holds the day on which a row was booked?"
    answer = interview.decide("date_column", text, choices, evident)
    return next(each for each in dates if str(each.index + 1) == answer)


def _days(
    columns: Columns, day: Column, lines: Sequence[Line], dates: set[str], interview: Interview
) -> list[date]:
    first_lines: dict[str, int] = {}
    for line in lines:
        first_lines.setdefault(line.cells[day.index], line.number)
    others = {value for column in columns.all("date") if column != day for value in column.values}
    order = choose_order(first_lines, others | dates, interview)
    return [date_readings(line.cells[day.index], True)[order] for line in lines]
