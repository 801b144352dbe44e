"""A file that has been read, and what importing it would do to each account."""

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from hitl_desktop.bank.formats.statements.questions import Interview
from hitl_desktop.bank.formats.statements.records import Reading, Row, Statement
from hitl_desktop.bank.statements.same import Seen, Source
from hitl_desktop.bank.tables import AccountRow
from hitl_desktop.core.money import Money


@dataclass(frozen=True)
class File:
    """With what the person said about it."""

    name: str
    sha256: str
    reading: Reading
    interview: Interview
    account: str | None

    @cached_property
    def has_several_accounts(self) -> bool:
        return len({each.identity for each in self.reading.statements}) > 1

    @property
    def style(self) -> tuple[str, str]:
        return self.reading.format, self.interview.layout


@dataclass(slots=True)
class AccountPlan:
    about: Statement
    """The account's first statement in the file."""
    number: str
    source: Source
    name: str = ""
    existing: AccountRow | None = None
    rows: list[Row] = field(default_factory=list)
    seen: list[Seen] = field(default_factory=list)
    """The same rows, as they are compared."""
    duplicates: dict[int, int | None] = field(default_factory=dict)
    """The stored entry by the position of the row that repeats it. None if the bank withdrew it."""
    batches: dict[int, tuple[int, ...]] = field(default_factory=dict)
    """Of those rows, the ones that are a part or the sum of stored entries, with those entries."""
    outdated: dict[int, int | None] = field(default_factory=dict)
    """The entries to remove, each with the position of the row that takes its place."""
    withdrawn: dict[str, str] = field(default_factory=dict)
    closing: Money | None = None
    closing_day: date | None = None
    typed: tuple[date, int] | None = None
    """The day of a typed balance, and that balance after the day's rows that it lacked."""
    warnings: list[str] = field(default_factory=list)

    @property
    def currency(self) -> str:
        return self.about.currency

    @property
    def oldest_first(self) -> range:
        """The rows' positions."""
        is_newest_first = bool(self.rows) and self.rows[0].day > self.rows[-1].day
        return range(len(self.rows))[:: -1 if is_newest_first else 1]
