"""Asks what to do with a row that cannot be read like the others, and says what was left out."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from hitl_desktop.bank.formats.statements.amounts import currency_of, parse_amount
from hitl_desktop.bank.formats.statements.questions import Choice, Interview
from hitl_desktop.bank.formats.statements.records import UnreadableFile, quoted, tidy
from hitl_desktop.bank.formats.statements.sheet.columns import Column
from hitl_desktop.bank.formats.statements.sheet.grid import BLANKS, Line

BOOK = Choice("book", "Import it")
BOOK_AS_ABOVE = Choice("book", "Import it, dated like the row above")
DIRECTIONS = (Choice("out", "Import it as money out"), Choice("in", "Import it as money in"))
SKIP = Choice("skip", "Leave it out")

MAX_QUESTIONS = 20
_MAX_ASKED_SINGLY = 5
_MAX_EXCERPT_LENGTH = 160
_SIGNS_AT_THE_ENDS = re.compile(r"([0-9].*[0-9])|[-+−–]")
_OTHER_MARK = str.maketrans(".,", ",.")


class OddRows:
    """The faults are causes by line number, and wait for what the arithmetic makes of them."""

    def __init__(self, interview: Interview) -> None:
        self.unreadable: dict[int, str] = {}
        self.undated: dict[int, str] = {}
        self.undirected: dict[int, str] = {}
        self.doubtful: dict[int, str] = {}
        self.skipped: set[int] = set()
        # The lines that were repaired, as the file has them.
        self.originals: dict[int, Line] = {}
        self._interview = interview
        self._asked = 0
        self._left_out: dict[str, list[int]] = {}

    def check_cells(
        self, lines: list[Line], money: Sequence[Column], currency: Column | None
    ) -> list[Line]:
        """The lines whose amount and currency can be read, if need be after a repair."""
        for column in money:
            faults = self._amount_faults(lines, column)
            for index, line in enumerate(lines) if faults else ():
                if (cell := line.cell(column.index)) in faults:
                    kind, cause, repaired = faults[cell]
                    kind[line.number] = cause
                    self.originals.setdefault(line.number, line)
                    lines[index] = line.with_cell(column.index, repaired)
        for line in lines if currency else ():
            if currency and (cell := line.cell(currency.index)) and currency_of(cell) is None:
                self.unreadable[line.number] = f"{quoted(cell)} under {currency} is no currency."
        self.ask(lines, self.unreadable)
        return [line for line in lines if line.number not in self.unreadable]

    def ask(
        self,
        lines: Iterable[Line],
        causes: Mapping[int, str],
        choices: Sequence[Choice] = (),
        *,
        left_out_as: str = "",
    ) -> dict[int, str]:
        """The answers by line number. With `left_out_as`, the file itself says to skip them."""
        by_cause: dict[str, list[Line]] = {}
        for line in lines if causes else ():
            if line.number in causes and line.number not in self.skipped:
                by_cause.setdefault(causes[line.number], []).append(line)
        answers: dict[int, str] = {}
        for cause, alike in by_cause.items():
            for group in [alike] if len(alike) > _MAX_ASKED_SINGLY else [[each] for each in alike]:
                answer = self._decide(group, cause, choices, SKIP.value if left_out_as else None)
                answers |= dict.fromkeys((line.number for line in group), answer)
        skipped = [number for number, answer in answers.items() if answer == SKIP.value]
        self.leave_out(skipped, left_out_as or "as you said")
        return answers

    def leave_out(self, numbers: Sequence[int], reason: str) -> None:
        self.skipped.update(numbers)
        if numbers:
            self._left_out.setdefault(reason, []).extend(numbers)

    def warnings(self) -> list[str]:
        return [f"Left out {reason}: {listed(each)}." for reason, each in self._left_out.items()]

    def _decide(
        self, group: Sequence[Line], cause: str, choices: Sequence[Choice], evident: str | None
    ) -> str:
        first = self.originals.get(group[0].number, group[0])
        self._asked += evident is None
        if self._asked > MAX_QUESTIONS:
            more = f"More than {MAX_QUESTIONS} rows have faults."
            raise UnreadableFile(f"{cause} {more}", first.number)
        alike = f" and {len(group) - 1:,} like it" if group[1:] else ""
        excerpt = tidy(" · ".join(filter(None, dict.fromkeys(first.cells))))
        if len(excerpt) > _MAX_EXCERPT_LENGTH:
            excerpt = f"{excerpt[:_MAX_EXCERPT_LENGTH]}…"
        text = f"Line {first.number}{alike}: {cause}"
        return self._interview.decide_row(first.number, text, excerpt, [*choices, SKIP], evident)

    def _amount_faults(
        self, lines: Sequence[Line], column: Column
    ) -> dict[str, tuple[dict[int, str], str, str]]:
        """By the cell's text: the kind of fault, its cause, and the text to go on with."""
        faults, marks, usual = {}, {}, Counter[str]()
        for text, count in Counter(line.cell(column.index) for line in lines).items():
            if written := parse_amount(text):
                if (point := written.fits(".")) != written.fits(","):
                    marks[text] = "." if point else ","
                    usual[marks[text]] += count
            elif parse_amount(unsigned := _SIGNS_AT_THE_ENDS.sub(r"\1", text)):
                faults[text] = self.undirected, f"{quoted(text)} has more than one sign.", unsigned
            elif text not in BLANKS:
                faults[text] = self.unreadable, f"{quoted(text)} under {column} is no amount.", text
        for text, mark in marks.items() if len(usual) > 1 else ():
            if mark != usual.most_common()[0][0]:
                cause = f"{quoted(text)} has another decimal mark than the other amounts."
                faults[text] = self.doubtful, cause, text.translate(_OTHER_MARK)
        return faults


def listed(numbers: Sequence[int]) -> str:
    shown = ", ".join(map(str, sorted(numbers)[:5]))
    more = f" and {len(numbers) - 5:,} more" if numbers[5:] else ""
    return f"lines {shown}{more}" if numbers[1:] else f"line {shown}"
