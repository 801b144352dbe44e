"""Cuts CSV text, or a workbook's rows, into lines of clean cells."""

import contextlib
import csv
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hitl_desktop.bank.formats.statements.amounts import parse_amount
from hitl_desktop.bank.formats.statements.records import (
    MAX_COLUMNS,
    MAX_ROWS,
    ROWS_PER_REPORT,
    Progress,
    UnreadableFile,
    check_row_count,
)
from hitl_desktop.bank.formats.statements.sheet import vocabulary as words
from hitl_desktop.bank.formats.statements.sheet.dates import date_readings

MAX_LINE_LENGTH = 100_000
MAX_LINES_ABOVE = 100
# What stands in the unused one of a debit and a credit column.
BLANKS = frozenset({"", "-", "--", "–", "—"})

_SEPARATORS = ",;\t|"
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_SPREADSHEET_QUOTING = re.compile(r"""="(.*)"|'(.*)'|'([-+=@].*)""")
_QUOTING_INSIDE = re.compile(r"""(?<=[;|\t\r\n])'(?=[\s"]*[-=+@])""")  # As in our own export.
_MONEY = (words.AMOUNT, words.DEBIT, words.CREDIT)
_HEADINGS = (words.DATE, *_MONEY, words.BALANCE, words.DESCRIPTION, words.REMITTANCE, words.PAYEE)
_END = "\x00end"


class Line(NamedTuple):
    number: int
    cells: tuple[str, ...]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def with_cell(self, column: int, text: str) -> "Line":
        cells = [*self.cells, *[""] * (column + 1 - len(self.cells))]
        cells[column] = text
        return Line(self.number, tuple(cells))


def csv_lines(text: str, progress: Progress) -> tuple[list[Line], str]:
    """The lines that hold anything, and the separator."""
    # Rows can run on and have empty lines between them, but not many.
    check_row_count(text.count("\n") // 4)
    separator = max(_SEPARATORS, key=lambda each: _likeness(text, each))
    lines: list[Line] = []
    for line in _split(text, separator, progress):
        if len(line.cells) > MAX_COLUMNS:
            raise UnreadableFile(f"The row has over {MAX_COLUMNS} columns.", line.number)
        lines.append(line)
        if len(lines) > MAX_ROWS + 2 * MAX_LINES_ABOVE:
            check_row_count(len(lines))
    return lines, separator


def sheet_lines(chunks: Sequence[bytes], progress: Progress) -> dict[str, list[Line]]:
    """The lines that hold anything, by sheet, from what `workbook_chunks` wrote."""
    sheets: dict[str, list[Line]] = {}
    known: dict[str, str] = {}
    for count, chunk in enumerate(chunks):
        progress(count / len(chunks))
        name, rows = json.loads(chunk)
        for number, cells in rows:
            if any(cleaned := tuple([known.get(cell) or _clean(cell, known) for cell in cells])):
                sheets.setdefault(name, []).append(Line(number, cleaned))
    return sheets


def looks_like_transaction(line: Line) -> bool:
    day = next((cell for cell in line.cells if date_readings(cell)), None)
    return day is not None and any(cell != day and parse_amount(cell) for cell in line.cells)


def _split(text: str, separator: str, progress: Progress) -> Iterator[Line]:
    """The lines that hold anything."""
    read_to = 0

    def physical_lines() -> Iterator[str]:
        nonlocal read_to
        for number, match in enumerate(_LINE.finditer(text), start=1):
            if match.end() - read_to > MAX_LINE_LENGTH:
                raise UnreadableFile(f"The line has over {MAX_LINE_LENGTH:,} characters.", number)
            read_to = match.end()
            yield match[0]
        # Banks write stray quotes that strict parsing would refuse. This line tells when a quote
        # was never closed: it then ends up inside the cell.
        yield _END

    reader = csv.reader(physical_lines(), delimiter=separator, skipinitialspace=True)
    # Most columns repeat a few values, which can share their memory.
    known: dict[str, str] = {}
    number = 1
    try:
        for count, cells in enumerate(reader):
            if cells == [_END]:
                return
            if count % ROWS_PER_REPORT == 0:
                progress(read_to / len(text))
            if len(cells) == 1 and separator in cells[0] and "\n" not in cells[0]:
                # A spreadsheet that expected another separator saved the whole row as one cell.
                cells = next(csv.reader(cells, delimiter=separator, skipinitialspace=True))
            if reader.line_num > number:
                _check_quotes(cells, separator, number)
            cleaned = tuple([known.get(cell) or _clean(cell, known) for cell in cells])
            if any(cleaned) or len(cleaned) > MAX_COLUMNS:
                yield Line(number, cleaned)
            number = reader.line_num + 1
    except csv.Error:
        raise UnreadableFile("A cell is too long, or its quote is never closed.", number) from None


def _clean(cell: str, known: dict[str, str]) -> str:
    text = cell.strip().strip("\x00\x1a\ufeff")
    if text.startswith(("=", "'")) and (match := _SPREADSHEET_QUOTING.fullmatch(text)):
        text = match[match.lastindex or 0].strip()
    if "'" in text:
        text = _QUOTING_INSIDE.sub("", text)
    if len(known) < 50_000:
        known[cell] = text
    return text


def _check_quotes(cells: list[str], separator: str, number: int) -> None:
    if cells[-1].endswith(_END):
        raise UnreadableFile("A quote is never closed. The file may be cut off.", number)
    for cell in cells:
        for swallowed in cell.split("\n")[1:]:
            pieces = tuple(piece.strip('" ') for piece in swallowed.split(separator))
            if len(pieces) > 1 and any(date_readings(piece) for piece in pieces[:-1]):
                raise UnreadableFile("A quote is not closed, and runs into the next row.", number)


def _likeness(text: str, separator: str) -> tuple[int, ...]:
    """How much the top of the file looks like a statement when it is cut at this separator."""
    top: list[Line] = []
    # If this is the separator, reading the whole file reports the fault.
    with contextlib.suppress(UnreadableFile):
        top.extend(itertools.islice(_split(text, separator, lambda done: None), MAX_LINES_ABOVE))
    top = [Line(each.number, each.cells[: MAX_COLUMNS + 1]) for each in top]
    return (
        max(map(header_score, top), default=0),
        sum(map(looks_like_transaction, top)),
        sum(len(line.cells) for line in top),
    )


def names_money(heading: str) -> bool:
    return any(each.within(heading) for each in _MONEY)


def header_score(line: Line) -> int:
    """How many cells name a column, if they include a date and, apart from it, an amount."""
    cells = [cell for cell in line.cells if cell]
    if len(cells) < 2 or any(parse_amount(cell) or date_readings(cell) for cell in cells):
        return 0
    dates = [cell for cell in cells if words.DATE.within(cell)]
    money = list(filter(names_money, cells))
    if not dates or not money or len({*dates, *money}) < 2:
        return 0
    return sum(any(each.within(cell) for each in _HEADINGS) for cell in cells)
