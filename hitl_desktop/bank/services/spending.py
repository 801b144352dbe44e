"""The figures of the Overview screen, and the spending cards of the chat."""

from dataclasses import dataclass, replace
from datetime import date

from sqlmodel import Session

from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.spending.categories import all_categories
from hitl_desktop.bank.spending.totals import Breakdown, Group, breakdowns, currencies, latest_day
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.money import Money
from hitl_desktop.core.when.period import Period, months_ending
from hitl_desktop.engine.services.service import Service

_MAX_CATEGORIES = 30
_MAX_UNSORTED = 100


@dataclass(frozen=True, slots=True)
class Month:
    first_day: date
    money_out: Money
    money_in: Money
    rows: EntryFilter


@dataclass(frozen=True, slots=True)
class Overview:
    """One currency's figures, without transfers between own accounts."""

    currency: str
    period: Period
    money_out: Money
    money_in: Money
    months: list[Month]
    categories: Breakdown | None


class Spending(Service):
    async def overview(self, months: int) -> list[Overview]:
        """For each currency with transactions, its latest months. Statements may be old."""

        def read(session: Session, today: date) -> list[Overview]:
            found = (_overview(session, each, months, today) for each in currencies(session))
            return [each for each in found if each]

        return await self._workspace.read(lambda t: read(t.session, local_date(t.now_ms)))

    async def categories(self) -> list[str]:
        return await self._workspace.read(lambda t: all_categories(t.session))

    async def unsorted(self) -> list[Group]:
        """The merchants whose spending is in `other`, the largest first within each currency."""
        rows = EntryFilter(category="other", direction="out", without_transfers=True)
        found = await self._workspace.read(
            lambda t: breakdowns(t.session, rows, "merchant", max_groups=_MAX_UNSORTED)
        )
        return [group for each in found for group in each.groups if group.rows.merchant]


def _overview(session: Session, currency: str, count: int, today: date) -> Overview | None:
    rows = EntryFilter(currency=currency, without_transfers=True)
    end = latest_day(session, replace(rows, last_day=today)) or latest_day(session, rows)
    if end is None:
        return None
    period = months_ending(end, count)
    rows = replace(rows, first_day=period.first, last_day=period.last)
    outgoing, incoming = replace(rows, direction="out"), replace(rows, direction="in")
    total_out, out_by_month = _by_month(session, outgoing, currency, count)
    total_in, in_by_month = _by_month(session, incoming, currency, count)

    nothing = Money(0, currency)
    months: list[Month] = []
    for back in range(count, 0, -1):
        month = months_ending(months_ending(end, back).first, 1)
        key = month.first.isoformat()[:7]
        # Months before the history begins are unknown, not empty.
        if months or key in out_by_month or key in in_by_month or back == 1:
            money = out_by_month.get(key, nothing), in_by_month.get(key, nothing)
            in_month = replace(rows, first_day=month.first, last_day=month.last)
            months.append(Month(month.first, *money, in_month))
    categories = breakdowns(session, outgoing, "category", max_groups=_MAX_CATEGORIES)
    shown = Period(months[0].first_day, end)
    return Overview(currency, shown, total_out, total_in, months, next(iter(categories), None))


def _by_month(
    session: Session, rows: EntryFilter, currency: str, count: int
) -> tuple[Money, dict[str, Money]]:
    for found in breakdowns(session, rows, "month", max_groups=count):
        return found.total, {group.name: group.total for group in found.groups}
    return Money(0, currency), {}
