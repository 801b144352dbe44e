"""Which days the statements show. On any other day, no row does not mean no spending."""

import calendar
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from fractions import Fraction
from itertools import pairwise
from typing import Literal

from sqlalchemy import Date, bindparam, func, select
from sqlmodel import Session, col

from hitl_desktop.bank.statements.tables import ImportedAccountRow, ImportedEntryRow
from hitl_desktop.bank.tables import AccountRow, EntryRow
from hitl_desktop.core.days import add_months
from hitl_desktop.core.when.period import Period

Extent = Literal["whole", "part", "none"]

_ONE_DAY = timedelta(1)
_DAY, _OF_ACCOUNT = col(EntryRow.day), col(EntryRow.account_id) == bindparam("account")

# Days with a row, up to four weeks apart: this finds every long gap without reading every row.
_HOP = select(func.min(_DAY).label("day")).where(_OF_ACCOUNT).cte(recursive=True)
_LATER = _OF_ACCOUNT & (_HOP.c.day < _DAY)
_NEXT = func.coalesce(
    select(func.max(_DAY))
    .where(_LATER, func.date(_HOP.c.day, "+28 days") >= _DAY)
    .scalar_subquery(),
    select(func.min(_DAY)).where(_LATER).scalar_subquery(),
    type_=Date,
)
_HOPS = select(_HOP.union_all(select(_NEXT).where(_HOP.c.day.is_not(None))))

_CLOSINGS = select(col(ImportedAccountRow.closing_day)).where(
    col(ImportedAccountRow.account_id) == bindparam("account")
)
_FILES_OF_DAY = select(col(ImportedEntryRow.import_id)).join(EntryRow).where(_OF_ACCOUNT)
_ONE_FILE_HAS_BOTH = _FILES_OF_DAY.where(bindparam("before") == _DAY).intersect(
    _FILES_OF_DAY.where(bindparam("after") == _DAY)
)


@dataclass(frozen=True, slots=True)
class Coverage:
    """What the statements of at least one of some accounts show."""

    stretches: list[Period]
    """In order, with days between any two."""
    today: date

    @classmethod
    def of(cls, stretches: Iterable[Period], today: date) -> "Coverage":
        joined: list[Period] = []
        for each in sorted(stretches, key=lambda each: each.first):
            if joined and (each.first - joined[-1].last).days <= 1:
                joined[-1] = Period(joined[-1].first, max(each.last, joined[-1].last))
            else:
                joined.append(each)
        return cls(joined, today)

    @property
    def reach(self) -> Period | None:
        return Period(self.stretches[0].first, self.stretches[-1].last) if self.stretches else None

    def within(self, period: Period | None) -> list[Period]:
        """The days of the period that are covered, up to today."""
        period = period or Period(date.min, date.max)
        last = min(period.last, self.today)
        parts = (Period(max(e.first, period.first), min(e.last, last)) for e in self.stretches)
        return [each for each in parts if each.first <= each.last]

    def extent(self, period: Period | None) -> Extent:
        if period is None:
            return "whole"
        if not (parts := self.within(period)):
            return "none"
        first = parts[0].first if period.first == date.min else period.first
        return "whole" if parts == [Period(first, min(period.last, self.today))] else "part"

    def count(self, unit: Literal["day", "week", "month"], period: Period | None) -> Fraction:
        """How many of these the covered days of the period make."""
        parts = self.within(period)
        if unit == "month":
            return sum(map(_months_in, parts), Fraction())
        days = sum((each.last - each.first).days + 1 for each in parts)
        return Fraction(days, 7 if unit == "week" else 1)


def stretches_shown(session: Session, account: AccountRow, today: date) -> Iterator[Period]:
    """A statement is taken to be missing where a month lies between two, with no row."""
    run, of_account = session.connection().scalars, {"account": account.id}
    days = set(filter(None, run(_HOPS, of_account)))
    if not days:
        return
    first = min(days)
    if account.kind == "practice":
        yield Period(first, max(*days, today))
        return
    closings = sorted(filter(None, run(_CLOSINGS, of_account)))
    for before, after in pairwise(sorted(days)):
        if _is_long(before, after):
            ends = of_account | {"before": before, "after": after}
            if run(_ONE_FILE_HAS_BOTH, ends).first() is None:
                last = max([before, *(each for each in closings if each < after)])
                if _is_long(last, after):
                    yield Period(first, last)
                    first = after
    yield Period(first, max([*days, *closings]))


def _is_long(before: date, after: date) -> bool:
    return (after - before).days > 28 and _months_in(
        Period(before + _ONE_DAY, after - _ONE_DAY)
    ) >= 1


def _months_in(period: Period) -> Fraction:
    """From its first day, so that 16 March to 15 June is exactly three."""
    first, end = period.first, period.last + _ONE_DAY
    whole = (end.year - first.year) * 12 + end.month - first.month
    whole -= add_months(first, whole) > end
    rest = add_months(first, whole)
    return whole + Fraction((end - rest).days, calendar.monthrange(rest.year, rest.month)[1])
