"""Sorts the table's lines into booked entries and all the rest. No line with money on it is
dropped in silence: it is an entry, is counted as left out, or is asked about."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hitl_desktop.bank.formats.statements.amounts import parse_amount
from hitl_desktop.bank.formats.statements.records import (
    ROWS_PER_REPORT,
    Progress,
    UnreadableFile,
    quoted,
)
from hitl_desktop.bank.formats.statements.sheet import vocabulary as words
from hitl_desktop.bank.formats.statements.sheet.columns import Column, Columns, direction_of
from hitl_desktop.bank.formats.statements.sheet.dates import date_readings
from hitl_desktop.bank.formats.statements.sheet.grid import BLANKS, Line, looks_like_transaction
from hitl_desktop.bank.formats.statements.sheet.margins import Margins
from hitl_desktop.bank.formats.statements.sheet.odd_rows import OddRows
from hitl_desktop.bank.formats.statements.sheet.tables import Table

LABEL_ROLES = ("name", "payee", "description", "memo", "kind", "unknown")


@dataclass(slots=True)
class Entries:
    lines: list[Line] = field(default_factory=list)
    # Text that ran on to further lines, by the number of the entry's first line.
    continued: dict[int, list[str]] = field(default_factory=dict)
    not_booked: int = 0
    without_amount: list[int] = field(default_factory=list)


class Sorter:
    def __init__(
        self,
        table: Table,
        columns: Columns,
        day: Column,
        money: Sequence[Column],
        margins: Margins,
        odd: OddRows,
    ) -> None:
        self._table, self._columns, self._margins, self._odd = table, columns, margins, odd
        self._day = day.index
        self._money = [column.index for column in money]
        self._status = [column.index for column in columns.all("status")]
        self._memos = _memo_marks(columns)
        self._labels = [column.index for column in columns.all(*LABEL_ROLES)]
        dated = (line.number for line in reversed(table.body) if self._is_dated(line))
        self._last_dated = next(dated, 0)
        self._last_day = next(
            (each.cells[day.index] for each in table.body if self._is_dated(each)), ""
        )
        self._entries = Entries()
        self._previous = -1
        self._in_summary = False

    def sort(self, progress: Progress) -> Entries:
        for count, line in enumerate(self._table.body):
            if count % ROWS_PER_REPORT == 0:
                progress(count / len(self._table.body))
            if self._is_dated(line):
                self._dated(line)
            else:
                self._undated(line)
        self._check_ending()
        return self._entries

    def _is_dated(self, line: Line) -> bool:
        return bool(date_readings(line.cell(self._day), True))

    def _dated(self, line: Line) -> None:
        has_money = not BLANKS.issuperset(map(line.cell, self._money))
        is_label = _is_only_a_balance_label if has_money else _has_a_balance_label
        self._last_day = line.cells[self._day]
        if len(line.cells) > self._columns.width and (cause := self._overflow(line)):
            self._unreadable(line, cause)
        elif any(map(words.NOT_BOOKED.within, map(line.cell, self._status))) or (
            self._memos and any(line.cell(index) == mark for index, mark in self._memos)
        ):
            self._entries.not_booked += 1
        elif label := next(filter(is_label, map(line.cell, self._labels)), ""):
            self._read_balance(line, label, has_money)
        elif has_money:
            self._entries.lines.append(line)
            self._previous = line.number
        elif not any(line.cell(column.index) for column in self._columns.all("foreign")):
            # With an amount in another column, it itemises an entry that is counted already.
            self._entries.without_amount.append(line.number)

    def _read_balance(self, line: Line, label: str, has_money: bool) -> None:
        cells = [cell for cell in line.cells if cell]
        if has_money:
            sides = (*self._columns.all("balance"), *self._columns.all("debit"))
            stated = next((each for each in sides if line.cell(each.index) not in BLANKS), None)
            amount = max(map(line.cell, [stated.index] if stated else self._money), key=len)
            is_debit = stated in self._columns.all("debit") or any(
                direction_of(line.cell(each.index)) < 0 for each in self._columns.all("direction")
            )
            cells = [label, amount, "D" if is_debit else ""]
        self._margins.read_balance(cells)

    def _undated(self, line: Line) -> None:
        written = line.cell(self._day)
        filled = [cell for cell in line.cells if cell]
        has_money = any(parse_amount(line.cell(index)) for index in self._money)
        below = line.number > self._last_dated
        is_bad_date = written[:1].isdigit() and not (below and parse_amount(written))
        cause = f"{quoted(written)} is no date." if written else "The row has no date."
        if has_money and self._is_pending(line):
            self._entries.not_booked += 1
        elif not (has_money or written) and self._continues(line):
            self._previous = line.number
        elif not is_bad_date and (
            self._margins.read_balance(filled) or words.TOTAL.within(filled[0])
        ):
            self._in_summary = self._in_summary or (below and not has_money)
        elif not has_money:
            self._in_summary = below
            if not below and is_bad_date:
                self._unreadable(line, cause)
            elif (
                not below
                and len(line.cells) != self._columns.width
                and looks_like_transaction(line)
            ):
                self._unreadable(line, "The row's cells are not under their headings.")
        elif (
            not is_bad_date
            and below
            and (self._in_summary or not (written or any(map(line.cell, self._labels))))
        ):
            self._odd.leave_out([line.number], "as a summary below the table")
        elif not self._last_day:
            raise UnreadableFile(cause, line.number)
        else:
            self._odd.undated[line.number] = cause
            self._odd.originals[line.number] = line
            self._entries.lines.append(line.with_cell(self._day, self._last_day))

    def _unreadable(self, line: Line, cause: str) -> None:
        self._odd.unreadable[line.number] = cause
        self._entries.lines.append(line)

    def _is_pending(self, line: Line) -> bool:
        written = line.cell(self._day)
        if any(words.NOT_BOOKED.within(line.cell(index)) for index in (self._day, *self._status)):
            return True
        # Made, by the date in another column, but not yet booked.
        return written in BLANKS and any(
            date_readings(line.cell(column.index)) for column in self._columns.all("date")
        )

    def _continues(self, line: Line) -> bool:
        filled = [index for index, cell in enumerate(line.cells) if cell]
        if line.number != self._previous + 1 or any(each not in self._labels for each in filled):
            return False
        more = self._entries.continued.setdefault(self._entries.lines[-1].number, [])
        more.extend(line.cells[index] for index in filled)
        return True

    def _overflow(self, line: Line) -> str:
        """Extra cells are harmless after free text, but a separator in an amount shifts them."""
        width = self._columns.width
        if not any(line.cells[width:]):
            return ""
        shifted = any(line.cell(index + 1)[:2].isdigit() for index in self._money)
        if width - 1 not in self._labels or shifted:
            return (
                f"The row has {len(line.cells)} cells under {width} headings. "
                f"A cell that holds {self._table.style!r} must be in quotes."
            )
        self._entries.continued[line.number] = list(line.cells[width:])
        return ""

    def _check_ending(self) -> None:
        """A download that broke off ends in the middle of a row."""
        last = self._table.body[-1]
        others = [line for line in self._entries.lines[-20:] if line.number != last.number]
        if last.number != self._table.unfinished_line or not others:
            return
        begins_like_a_row = self._is_dated(last) or last.cells[0][:1].isdigit()
        short = begins_like_a_row and len(last.cells) < min(len(line.cells) for line in others)
        if len(last.cells) - 1 in self._money and len(others) >= 3 and self._is_dated(last):
            places = {_decimals(line.cell(len(last.cells) - 1)) for line in others}
            short = short or (places == {2} and _decimals(last.cells[-1]) < 2)
        if short:
            raise UnreadableFile("The file is cut off in the middle of this row.", last.number)


def _memo_marks(columns: Columns) -> list[tuple[int, str]]:
    """PayPal gives each row's effect on the balance: debit, credit, or a word for neither."""
    marks = []
    for column in columns.all("kind", "unknown", "direction"):
        others = [value for value in column.values if not direction_of(value)]
        is_effect = words.BALANCE.within(column.name) or "memo" in map(words.fold, others)
        if is_effect and len(others) == 1 < len(column.values):
            marks.append((column.index, others[0]))
    return marks


def _has_a_balance_label(text: str) -> bool:
    return words.OPENING.within(text) or words.CLOSING.within(text)


def _is_only_a_balance_label(text: str) -> bool:
    """Beside an amount, any more text may be a shop's name. So may "New Balance" by itself."""
    if len(text) > 32 or not text.replace(" ", "").isalpha() or text.lower() == "new balance":
        return False
    return words.OPENING.equal(text) or words.CLOSING.equal(text)


def _decimals(text: str) -> int:
    written = parse_amount(text)
    digits = written.digits.replace(",", ".") if written else ""
    return len(digits.rpartition(".")[2]) if "." in digits else 0
