"""Takes the other party, the memo and the ids from a row's text columns."""

from collections.abc import Iterable

from hitl_desktop.bank.formats.statements.records import Row, iban_in, tidy, tidy_id, tidy_name
from hitl_desktop.bank.formats.statements.sheet import vocabulary as words
from hitl_desktop.bank.formats.statements.sheet.columns import Column, Columns, direction_of
from hitl_desktop.bank.formats.statements.sheet.grid import Line
from hitl_desktop.core.iban import looks_like_iban


class Wording:
    def __init__(self, columns: Columns) -> None:
        def indices(*roles: str) -> list[int]:
            return [column.index for column in columns.all(*roles) if column.values]

        def worded(role: str) -> list[int]:
            return [column.index for column in columns.all(role) if column.mostly(_has_words)]

        names, payees, payers = worded("name"), worded("payee"), worded("payer")
        # Beside "Counterparty name", a plain "Name" is the holder's.
        if theirs := [each.index for each in columns.all("name") if _is_their_name(each.name)]:
            names = [index for index in names if index in theirs]
        descriptions = [each for each in columns.all("description") if each.values]
        if descriptions and len(names) == 1 and not (payees or payers):
            (named,) = (each for each in columns.all("name") if each.index in names)
            if named.mostly(_is_booking_type):
                names, descriptions = [], [*descriptions, named]
        # With both sides named, one of them is the person. A lone column serves both directions.
        self._paid = names + (payees if columns.all("payee") else payers)
        self._paying = names + (payers if columns.all("payer") else payees)
        # Beside a real description, a column of words such as DEBIT is the type, and no memo.
        types = [each for each in descriptions if each.only(_is_booking_type)]
        types = types if len(types) < len(descriptions) else []
        descriptions = [each for each in descriptions if each not in types]
        most = max(map(_variety, descriptions), default=0)
        descriptions.sort(key=lambda each: _describes_the_kind(each, most))
        self._descriptions = [column.index for column in descriptions]
        self._memo_is_name = all(each.mostly(_is_booking_type) for each in descriptions) and any(
            each.mostly(_has_words) for each in columns.all("memo")
        )
        self._memos = indices("memo")
        if not (names or payees or descriptions):
            # One of these has to serve as the name, and a short code would not.
            memos = sorted((each for each in columns.all("memo") if each.values), key=_length)
            self._memos = [column.index for column in reversed(memos)]
        self._notes = indices("note")
        self._kinds = indices("kind") + [each.index for each in types]
        self._categories = worded("category")
        if not (names or payees or descriptions or self._memos):
            unnamed = [each for each in columns.all("unknown") if each.mostly(_has_words)]
            self._descriptions = [each.index for each in sorted(unnamed, key=_length, reverse=True)]
        self._ibans = indices("their_account")
        self._end_to_end_ids = indices("end_to_end_id")
        self._references = indices("reference")
        self._bank_ids = indices("bank_id")
        self._cards = [each.index for each in columns.all("other", "holder") if _is_card(each)]

    def describe(self, row: Row, line: Line, more: Iterable[str]) -> None:
        name = _first(line, self._paid if row.amount < 0 else self._paying)
        descriptions = [cell for index in self._descriptions if (cell := line.cell(index))]
        memos = [cell for index in self._memos if (cell := line.cell(index))]
        if not (descriptions or memos) and (note := _first(line, self._notes)):
            memos = [note]
        if not name and (descriptions or memos):
            name = ((self._memo_is_name and memos) or descriptions or memos).pop(0)
        row.counterparty = tidy(name or _first(line, self._kinds))
        row.memo = tidy(" ".join([text for text in (*memos, *descriptions, *more) if text != name]))
        if self._kinds:
            row.booking_type = tidy_name(_first(line, self._kinds))
        if self._categories:
            row.category = tidy_name(_first(line, self._categories))
        if self._ibans:
            row.counterparty_iban = iban_in(_first(line, self._ibans))
        if self._end_to_end_ids:
            row.end_to_end_id = tidy_id(_first(line, self._end_to_end_ids))
        if self._references:
            row.reference = tidy_id(_first(line, self._references))
        if self._bank_ids:
            row.bank_id = tidy_id(_first(line, self._bank_ids))
        if self._cards:
            row.card = tidy_name(_first(line, self._cards)).removesuffix(".0")[-4:]


def _first(line: Line, indices: list[int]) -> str:
    for index in indices:
        if cell := line.cell(index):
            return cell
    return ""


def _describes_the_kind(column: Column, most_variety: int) -> bool:
    """Such a column repeats a few words, while the one with the names goes on changing."""
    few = len(column.values) == 1 or 3 * _variety(column) <= most_variety
    codes = column.only(lambda value: len(value) <= 3 and value.isupper())
    return few or codes or column.mostly(_is_booking_type)


def _variety(column: Column) -> int:
    return len(set(map(words.fold, column.values)))


def _is_booking_type(text: str) -> bool:
    parts = words.fold(text).split()
    known = (direction_of(each) or words.BOOKING_TYPE.equal(each) for each in parts)
    return bool(parts) and not any(map(str.isdigit, text)) and all(known)


def _is_card(column: Column) -> bool:
    """Its last four characters are enough to tell a household's cards apart."""
    return words.CARD.within(column.name) and bool(column.values)


def _is_their_name(heading: str) -> bool:
    return words.OTHER_SIDE.within(heading) and words.NAME.within(heading)


def _has_words(text: str) -> bool:
    return any(map(str.isalpha, text)) and not (looks_like_iban(text) and text.isupper())


def _length(column: Column) -> float:
    return sum(map(len, column.values)) / len(column.values) + len(column.values)
