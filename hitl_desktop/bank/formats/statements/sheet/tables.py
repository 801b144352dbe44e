"""Finds the tables among a file's lines, each with the titles and balances that belong to it."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hitl_desktop.bank.formats.statements.amounts import parse_amount
from hitl_desktop.bank.formats.statements.parts import account_titles
from hitl_desktop.bank.formats.statements.records import FORMATS, NoStatement, UnreadableFile
from hitl_desktop.bank.formats.statements.sheet import vocabulary as words
from hitl_desktop.bank.formats.statements.sheet.dates import date_readings
from hitl_desktop.bank.formats.statements.sheet.grid import (
    MAX_LINES_ABOVE,
    Line,
    header_score,
    looks_like_transaction,
    names_money,
)
from hitl_desktop.bank.formats.statements.sheet.margins import Margins
from hitl_desktop.bank.formats.statements.sheet.years import with_years

MAX_TABLES = 200

_TEXT_HEADINGS = (words.DESCRIPTION, words.REMITTANCE, words.PAYEE, words.OTHER_SIDE, words.NAME)


@dataclass(slots=True)
class Table:
    # Tells layouts with the same headings apart. For CSV it is the separator.
    style: str
    above: list[Line]
    # Empty if the table has no header.
    header: tuple[str, ...]
    body: list[Line]
    sheet: str = ""
    # The account's, if the format states it.
    name: str = ""
    is_card: bool = False
    is_pending: bool = False
    is_summary: bool = False
    # The line on which the file ends with no line break.
    unfinished_line: int = 0

    @property
    def titles(self) -> list[str]:
        lines = (line for line in self.above if not _is_figure(line))
        return account_titles(
            [self.sheet, *(cell for line in lines for cell in line.cells if cell)]
        )


def find_tables(lines: list[Line], style: str, sheet: str = "") -> list[Table]:
    """A header that only repeats, as on each page, goes on with the same table."""
    tables: list[Table] = []
    sections = list(_sections(with_years(lines)))
    for above, header, body in sections:
        table = Table(style, above, header, body, sheet)
        table.is_pending = len(sections) > 1 and any(map(_is_pending_title, above[-1:]))
        table.is_summary = header != sections[0][1] and _heads_summary(header)
        table.is_card = any(map(words.CARD.within, table.titles))
        if tables and _goes_on(tables[-1], table):
            tables[-1].body += [*filter(_is_figure, above), *body]
            continue
        if tables and tables[-1].is_pending:
            # What the top of the file says of the account is meant for the booked rows too.
            table.above = [*tables[-1].above[:-1], *above]
        tables.append(table)
        if len(tables) > MAX_TABLES:
            raise UnreadableFile(f"The file has more than {MAX_TABLES} tables.")
    return tables


def _sections(lines: list[Line]) -> Iterator[tuple[list[Line], tuple[str, ...], list[Line]]]:
    start, has_header = _first_table(lines[:MAX_LINES_ABOVE])
    above, header, body = lines[:start], lines[start].cells if has_header else (), list[Line]()
    column = undated = 0  # Where the last date stood, and how many lines since have had none.
    for line in lines[start + has_header :]:
        if not date_readings(line.cell(column), True):
            column = next((at for at, cell in enumerate(line.cells) if date_readings(cell)), column)
        is_dated = bool(date_readings(line.cell(column), True))
        is_header = not is_dated and (line.cells == header or header_score(line) > 0)
        if is_header or (is_dated and undated and looks_like_transaction(line)):
            between = body[len(body) - undated :]
            titled = list(itertools.dropwhile(lambda each: not _is_title(each), between))
            if is_header or any(_opens_section(each, column) for each in titled):
                del body[len(body) - len(titled) :]
                if body or is_header:
                    yield above, header, body
                    above = []
                above, header, body = above + titled, line.cells if is_header else header, []
            undated = 0
        elif undated or not is_dated:
            undated += 1
        if not is_header:
            body.append(line)
    yield above, header, body


def _first_table(top: list[Line]) -> tuple[int, bool]:
    """Where it starts, and whether that line is a header."""
    scores = [header_score(line) for line in top]
    if not any(scores):
        return _start_by_content(top)
    best = scores.index(max(scores))
    return next((at for at, line in enumerate(top) if _heads_transactions(line)), best), True


def _heads_transactions(line: Line) -> bool:
    has_text = any(each.within(cell) for each in _TEXT_HEADINGS for cell in line.cells)
    return has_text and header_score(line) > 0 and not _heads_summary(line.cells)


def _heads_summary(headings: Sequence[str]) -> bool:
    """A summary's headings can name a date and amounts too."""
    money = filter(names_money, headings)
    return any(map(words.OPENING.within, headings)) or all(map(words.TOTAL.within, money))


def _is_figure(line: Line) -> bool:
    filled = [cell for cell in line.cells if cell]
    is_total = words.TOTAL.within(filled[0]) and any(map(parse_amount, filled))
    return is_total or Margins().read_balance(filled)


def _is_title(line: Line) -> bool:
    first, *others = line.cells
    has_money = any(not each.isdigit() and parse_amount(each) for each in others)
    return any(map(str.isalpha, first)) and not has_money and not _is_figure(line)


def _is_pending_title(line: Line) -> bool:
    cells = [cell for cell in line.cells if cell]
    return len(cells) == 1 and len(cells[0]) <= 40 and words.NOT_BOOKED.within(cells[0])


def _opens_section(line: Line, date_column: int) -> bool:
    """Under one header, a title can still begin another account, or the pending rows."""
    first, *others = line.cells
    if words.ACCOUNT.within(first):
        return date_column == 0 or bool(Margins.of([line]).number)
    return not any(others) and (_is_pending_title(line) or words.BOOKED.within(first))


def _goes_on(earlier: Table, table: Table) -> bool:
    if (earlier.header, earlier.is_pending) != (table.header, table.is_pending):
        return False
    if number := Margins.of(table.above).number:
        return number == Margins.of(earlier.above).number
    return set(table.titles) <= set(earlier.titles)


def _start_by_content(top: Sequence[Line]) -> tuple[int, bool]:
    """Where the table starts if no known words name its columns, and whether it has a header."""
    rows = [index for index, line in enumerate(top) if looks_like_transaction(line)]
    if not rows:
        raise NoStatement(
            f"This is no bank statement: none of its first {MAX_LINES_ABOVE} lines has a date "
            f"and an amount. {FORMATS}"
        )
    # A balance or a period above the table has a date and a number too, but in other places.
    typical = top[rows[len(rows) // 2]].cells
    column = next(index for index, cell in enumerate(typical) if date_readings(cell))
    start = next(index for index in rows if date_readings(top[index].cell(column)))
    while start:
        above = top[start - 1].cells
        if len(above) < len(typical) - 1 or sum(map(bool, above)) < 2:
            break
        if any(map(date_readings, above)):
            break
        if not any(map(parse_amount, above)):
            return start - 1, True
        # A row that is pending or damaged. It stays in the table, to be judged there.
        start -= 1
    return start, False
