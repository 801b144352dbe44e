"""What stands out: in one period against the usual month, and among single charges."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from itertools import pairwise
from statistics import median_low
from typing import Literal

from sqlalchemy import String, cast, func, select
from sqlmodel import Session, col

from hitl_desktop.bank.entries import EntryFilter, conditions
from hitl_desktop.bank.spending.recurring import find_series
from hitl_desktop.bank.tables import EntryRow
from hitl_desktop.core.money import Money
from hitl_desktop.core.when.period import Period, months_ending

Oddity = Literal["double", "above_usual", "large_and_new", "price_rise"]

_DAY, _AMOUNT = col(EntryRow.day), col(EntryRow.amount_minor)
_USUAL_MONTHS = 12
_MAX_LACKING_DAYS = 7
_KNOWN_FOR = timedelta(183)
_DOUBLE_WITHIN = timedelta(3)
_HABIT_CHARGES = 5
_ABOVE_MERCHANT = 3
_ABOVE_ALL = 8


@dataclass(frozen=True, slots=True)
class Against:
    name: str
    total: Money
    usual: Money


@dataclass(frozen=True, slots=True)
class OddCharge:
    why: Oddity
    merchant: str
    day: date
    amount: Money
    usual: Money | None = None
    other_day: date | None = None


def against_usual(
    session: Session, spending: EntryFilter, period: Period, end: date
) -> list[Against]:
    """The total, and then each category by its excess. Usual is the median of the other months.

    Empty unless the period is whole months and the year up to `end` has other whole ones.
    """
    count = (period.last.year - period.first.year) * 12 + period.last.month - period.first.month + 1
    if period.first == date.min or period != months_ending(period.last, count):
        return []
    first = min(months_ending(end, _USUAL_MONTHS).first, period.first)
    month = func.substr(_DAY, 1, 7)
    sums = (
        select(month, col(EntryRow.category), -func.sum(_AMOUNT))
        .where(*conditions(session, replace(spending, first_day=first, last_day=None)))
        .group_by(month, col(EntryRow.category))
    )
    spent: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for key, category, minor in session.connection().execute(sums):
        spent[""][key] += minor
        spent[category][key] += minor
    asked = {key for key in spent[""] if str(period.first)[:7] <= key <= str(period.last)[:7]}
    currency = spending.currency or ""
    others = spent[""].keys() - asked - _part_months(session, currency, end)
    found = [
        Against(
            name,
            Money(sum(months[key] for key in asked), currency),
            Money(count * median_low(months[key] for key in others), currency),
        )
        for name, months in spent.items()
        if others
    ]
    return sorted(found, key=lambda each: (bool(each.name), each.usual.minor - each.total.minor))


def _part_months(session: Session, currency: str, end: date) -> set[str]:
    """The months in which the history begins and ends, if it lacks more than a week of them."""
    oldest = select(_DAY).where(*conditions(session, EntryFilter(currency=currency)))
    start = session.connection().scalar(oldest.order_by(_DAY).limit(1)) or end
    lacking = [(start, start.day - 1), (end, (months_ending(end, 1).last - end).days)]
    return {str(day)[:7] for day, days in lacking if days > _MAX_LACKING_DAYS}


def odd_charges(session: Session, period: Period, currency: str) -> list[OddCharge]:
    """Doubles first, then by size. They are worth a look, and none is proof of anything."""
    since = max(period.first, date.min + _KNOWN_FOR) - _KNOWN_FOR
    spending = EntryFilter(currency=currency, first_day=since, without_transfers=True)
    where = [*conditions(session, spending), _AMOUNT < 0, col(EntryRow.category) != "cash"]
    # Few of the days are needed as dates, and converting them all would take most of the time.
    rows = select(col(EntryRow.merchant), cast(_DAY, String), -_AMOUNT).where(*where)
    charges = session.connection().execute(rows).all()
    if not charges:
        return []
    by_merchant: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for merchant, day, minor in charges:
        by_merchant[merchant].append((day, minor))
    typical = median_low(minor for _, _, minor in charges)
    found = [e for each in by_merchant.items() for e in _odd_among(*each, typical, currency)]
    end = min(period.last, date.fromisoformat(max(day for _, day, _ in charges)))
    for series in find_series(session, end, *where, end >= _DAY):
        *before, now = (Money(-minor, currency) for minor in series.amounts_minor)
        if len(set(before)) == 1 and now.minor > before[0].minor:
            found.append(OddCharge("price_rise", series.merchant, series.days[-1], now, before[0]))
    found = [each for each in found if period.first <= each.day <= period.last]
    return sorted(found, key=lambda each: (each.why != "double", -each.amount.minor))


def _odd_among(
    merchant: str, charges: list[tuple[str, int]], typical: int, currency: str
) -> Iterator[OddCharge]:
    """`charges` are its days and amounts. `typical` is the median of all merchants'."""
    usual, days_of = median_low(minor for _, minor in charges), defaultdict(list)
    for day, minor in charges:
        days_of[minor].append(day)
    for minor, texts in days_of.items():
        if len(texts) == 1 and minor < _ABOVE_MERCHANT * typical:
            continue
        days = sorted(map(date.fromisoformat, texts))
        odd = partial(OddCharge, merchant=merchant, amount=Money(minor, currency))
        close = [pair for pair in pairwise(days) if pair[1] - pair[0] <= _DOUBLE_WITHIN]
        if len(close) < _HABIT_CHARGES:  # The same coffee every morning is no double.
            yield from (odd("double", day=day, other_day=before) for before, day in close)
        if len(charges) == 1 and minor >= _ABOVE_ALL * typical:
            yield odd("large_and_new", day=days[0])
        elif len(charges) > 2 and minor >= _ABOVE_MERCHANT * max(usual, typical):
            yield from (odd("above_usual", day=day, usual=Money(usual, currency)) for day in days)
