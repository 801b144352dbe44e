"""Joins the tables, sheets or archived files of one file, and tells their accounts apart."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from hitl_desktop.bank.formats.statements.amounts import parse_amount
from hitl_desktop.bank.formats.statements.questions import Interview
from hitl_desktop.bank.formats.statements.records import (
    Reading,
    Statement,
    check_row_count,
    tidy,
)
from hitl_desktop.bank.formats.statements.sheet import vocabulary as words
from hitl_desktop.bank.formats.statements.sheet.dates import month_number
from hitl_desktop.core.errors import Refusal

_MAX_TITLE_LENGTH = 60
_PERIOD = re.compile(
    r"(?<![0-9])(?:[0-9]{1,4}(?:[-/.:][0-9]{1,4}){1,2}|(?:19|20)[0-9]{2}(?:[0-9]{2}){0,5})(?![0-9])"
    r"|\bQ[1-4]\b|\([0-9]+\)"
)
_COUNTER = re.compile(r"(?<![0-9])[0-9]{1,3}(?![0-9])")


@dataclass(frozen=True, slots=True)
class Part:
    reading: Reading
    layout: str
    titles: Sequence[str]
    source: str


def account_titles(texts: Iterable[str]) -> list[str]:
    """What headings and file names may call an account, without periods and page numbers."""
    titles = []
    for text in texts:
        for piece in _PERIOD.sub(" ", text.replace("_", " ")).split(":"):
            if not _names_account(piece):
                piece = _COUNTER.sub(" ", piece)
            kept = (word for word in re.split(r"\s+|-", piece) if any(map(str.isalnum, word)))
            title = tidy(" ".join(word for word in kept if not month_number(word)))
            is_section = words.SECTION.within(title) or words.BOOKED.within(title)
            is_note = len(title) > _MAX_TITLE_LENGTH or (title.count(" ") > 3 and title[-1] == ".")
            is_amount = parse_amount(piece.strip()) and not title.isdigit()
            if title and not (is_note or is_amount or (is_section and not _names_account(title))):
                titles.append(title)
    return titles


@contextmanager
def reading_part(interview: Interview, name: str) -> Iterator[None]:
    """Questions and errors inside the block name the sheet or archived file."""
    outer = interview.source
    interview.table += 1
    interview.source, interview.layout = ", ".join(filter(None, (outer, name))), ""
    try:
        yield
    except Refusal as refusal:
        refusal.args = (f"{name}: {refusal}",) if name else refusal.args
        raise
    finally:
        interview.source = outer


def join_parts(parts: Sequence[Part], interview: Interview) -> Reading:
    formats = {part.reading.format for part in parts}
    joined = Reading(formats.pop() if len(formats) == 1 else "ZIP")
    interview.layout = parts[0].layout
    _name_accounts(parts)
    for number, part in enumerate(parts):
        for each in part.reading.statements:
            each.part, each.style = number, each.style or (part.reading.format, part.layout)
        warnings = part.reading.warnings
        joined.warnings += [f"{part.source}: {each}" if part.source else each for each in warnings]
        joined.statements += part.reading.statements
        joined.left_out += part.reading.left_out
    check_row_count(sum(len(each.rows) for each in joined.statements))
    return joined


def _names_account(title: str) -> bool:
    return words.ACCOUNT.within(title) or words.CARD.within(title)


def _name_accounts(parts: Sequence[Part]) -> None:
    """A part with no account of its own continues an earlier one, or is named by its title."""
    shared = set.intersection(*(set(part.titles) for part in parts))
    named = []
    for position, part in enumerate(parts):
        unnamed = [each for each in part.reading.statements if not (each.number or each.name)]
        if not unnamed:
            continue
        earlier = (each for each in reversed(parts[:position]) if _continues(part, each))
        own = [title for title in part.titles if title not in shared]
        name = next(filter(_names_account, own), own[-1] if own else f"Table {position + 1}")
        account = next((each.reading.statements[0] for each in earlier), Statement(name=name))
        for statement in unnamed:
            statement.number, statement.name = account.number, account.name
        named += unnamed
    every = [each for part in parts for each in part.reading.statements]
    if len(named) == len(every) and len({each.name for each in every}) == 1:
        for statement in named:
            statement.name = ""


def _continues(part: Part, earlier: Part) -> bool:
    if part.layout != earlier.layout or not earlier.reading.statements:
        return False
    one, other = part.reading.statements[0], earlier.reading.statements[0]
    return set(part.titles) <= set(earlier.titles) or any(
        first.closing and first.closing.amount and first.closing.amount == second.opening
        for first, second in ((one, other), (other, one))
    )
