"""What earlier files said of an account: each row as they showed it, and their balances."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

from sqlmodel import Session, col, func, select

from hitl_desktop.bank.statements.same import FAR_DAYS, Seen, Source
from hitl_desktop.bank.statements.tables import ImportedAccountRow, ImportedEntryRow, ImportRow
from hitl_desktop.bank.tables import AccountRow, EntryRow
from hitl_desktop.core.clock import local_date

# Plain SQL, because SQLAlchemy takes twice as long to give these rows.
_ORDINAL = "CAST(julianday({}) - 1721424.5 AS INTEGER)"
_SEEN = f"""
    SELECT entry.id, {_ORDINAL.format("coalesce(link.day, entry.day)")},
        coalesce(link.amount_minor, entry.amount_minor),
        coalesce(link.text, counterparty || ' ' || memo), bank_id, balance, card, import_id
    FROM entry JOIN imported_entry AS link ON link.entry_id = entry.id
    WHERE account_id = ? AND entry.day BETWEEN ? AND ? ORDER BY entry.day, entry.id"""
_NOT_IN_FILE = f"""
    SELECT id, {_ORDINAL.format("day")}, amount_minor FROM entry
    WHERE account_id = ? AND day BETWEEN ? AND ? AND NOT EXISTS (
        SELECT 1 FROM imported_entry WHERE entry_id = entry.id AND import_id = ?)"""


class Closing(NamedTuple):
    """A balance at the end of a day. Days are ordinals."""

    day: int
    minor: int
    first: int
    """The first day of the file that led to it."""
    import_id: int = 0
    """Zero if it was typed, or its file is not imported yet."""


@dataclass(frozen=True)
class Stored:
    session: Session
    account: AccountRow

    @cached_property
    def files(self) -> list[tuple[ImportedAccountRow, ImportRow]]:
        """Oldest first."""
        query = select(ImportedAccountRow, ImportRow).join(ImportRow).order_by(col(ImportRow.id))
        return list(
            self.session.exec(query.where(ImportedAccountRow.account_id == self.account.id))
        )

    @cached_property
    def sources(self) -> dict[int, Source]:
        """By the import's id."""
        return {
            file.id: Source((file.format, file.layout), *_ordinals(its.first_day, its.last_day))
            for its, file in self.files
        }

    @property
    def withdrawn(self) -> set[str]:
        return {each for its, _ in self.files for each in its.withdrawn}

    def around(self, first: int, last: int) -> list[Seen]:
        """All that a row of these days could be."""
        return [row for _, row in self.by_file(first, last)]

    def by_file(self, first: int, last: int) -> Iterator[tuple[int, Seen]]:
        """Each with the id of the import that showed it."""
        asked, sources = (
            (self.account.id, _day(first - FAR_DAYS), _day(last + FAR_DAYS)),
            self.sources,
        )
        for *values, import_id in self.session.connection().exec_driver_sql(_SEEN, asked):
            yield import_id, Seen._make((*values, sources[import_id]))

    def with_id(self, bank_id: str, file_format: str) -> int | None:
        """The latest row that a file of this format gave the id."""
        query = select(func.max(EntryRow.id)).join(ImportedEntryRow).join(ImportRow)
        query = query.where(EntryRow.account_id == self.account.id, ImportRow.format == file_format)
        return self.session.exec(query.where(ImportedEntryRow.bank_id == bank_id)).one()

    def total(self, entry_ids: Collection[int]) -> int:
        query = select(EntryRow.amount_minor).where(col(EntryRow.id).in_(list(entry_ids)))
        return sum(self.session.exec(query)) if entry_ids else 0

    def closings_beside(self, day: int) -> list[Closing]:
        """The last one up to that day and the first one after it, the nearer first."""
        found = []
        for its, file in self.files:
            if its.first_day and its.closing_day and its.closing_minor is not None:
                last, first = _ordinals(its.closing_day, its.first_day)
                found.append(Closing(last, its.closing_minor, first, file.id))
        if self.account.typed_ms and self.account.typed_minor is not None:
            typed = local_date(self.account.typed_ms).toordinal()
            found += [Closing(typed, self.account.typed_minor, typed)] * (typed < day)
        nearest = sorted(found, key=lambda each: (abs(each.day - day), -each.import_id))
        sides = {each.day > day: each for each in reversed(nearest)}
        return [each for each in nearest if each in sides.values()][:2]

    def not_in(self, older: Closing, until: int) -> list[tuple[int, int, int]]:
        """The id, day and amount of each row from the start of a file on, that the file lacks."""
        asked = self.account.id, _day(older.first), _day(until), older.import_id
        return list(map(tuple, self.session.connection().exec_driver_sql(_NOT_IN_FILE, asked)))


def _ordinals(one: date | None, other: date | None) -> tuple[int, int]:
    return (one.toordinal(), other.toordinal()) if one and other else (0, 0)


def _day(ordinal: int) -> str:
    return date.fromordinal(min(max(ordinal, 1), date.max.toordinal())).isoformat()
