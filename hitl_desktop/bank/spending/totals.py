"""Totals of transactions. SQL adds them up, one currency at a time."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Select, case, func, literal, select, true
from sqlmodel import Session, col

from hitl_desktop.bank.accounts import own_accounts
from hitl_desktop.bank.entries import EntryFilter, accounts_of, conditions, is_best_read_by_account
from hitl_desktop.bank.spending.merchants import display_name
from hitl_desktop.bank.tables import EntryRow
from hitl_desktop.core.money import Money
from hitl_desktop.core.when.period import Period, months_ending
from hitl_desktop.engine.storage.memo import remembered, reused

GroupBy = Literal["category", "merchant", "month", "day", "account"]

_DAY, _AMOUNT = col(EntryRow.day), col(EntryRow.amount_minor)
_ACCOUNT, _CATEGORY = col(EntryRow.account_id), col(EntryRow.category)
_COLUMNS: dict[GroupBy, Any] = {
    "category": _CATEGORY,
    "merchant": col(EntryRow.merchant),
    "month": _DAY,
    "day": _DAY,
    "account": _ACCOUNT,
}


class _Sum(NamedTuple):
    key: Any
    total: int
    rows: int
    before: int
    refunded: int


@dataclass(frozen=True, slots=True)
class Group:
    name: str
    total: Money
    count: int
    compared_total: Money
    rows: EntryFilter
    """Picks exactly the transactions that make up `total`."""


@dataclass(frozen=True, slots=True)
class Breakdown:
    """Amounts are sizes, whichever way the money went. Refunds can take one below zero."""

    total: Money
    count: int
    compared_total: Money
    groups: list[Group]
    """The largest first or, for months, the latest ones in calendar order."""
    groups_left_out: int
    monthly_average: Money | None
    rows: EntryFilter
    refunded: Money | None = None
    """What came back, and was taken off `total`."""
    highest_month: tuple[str, Money] | None = None
    lowest_month: tuple[str, Money] | None = None
    """Of all months with a transaction, also those that `groups` leaves out."""


def currencies(session: Session) -> list[str]:
    return list(dict.fromkeys(account.currency for account in own_accounts(session)))


@remembered
def latest_day(session: Session, matching: EntryFilter) -> date | None:
    def newest() -> Select[date]:
        return select(_DAY).where(*conditions(session, matching)).order_by(_DAY.desc()).limit(1)

    accounts = [(each.id, each.currency) for each in accounts_of(session, matching)]
    return session.connection().scalar(reused(session, (latest_day, matching), accounts, newest))


def breakdowns(
    session: Session,
    matching: EntryFilter,
    group_by: GroupBy,
    *,
    max_groups: int,
    compared: Period | None = None,
) -> list[Breakdown]:
    """One for each currency that has such transactions. `matching` must name a direction."""
    sums = _sums(session, matching, group_by, compared)
    return [
        _breakdown(session, replace(matching, currency=code), code, group_by, found, max_groups)
        for code, found in sums.items()
        if found
    ]


def _sums(
    session: Session, rows: EntryFilter, group_by: GroupBy, compared: Period | None
) -> dict[str, list[_Sum]]:
    now: ColumnElement[bool] = true()
    total: ColumnElement[int] = func.sum(_AMOUNT)
    count: ColumnElement[int] = func.count()
    before: ColumnElement[int] = literal(0)
    wanted: ColumnElement[bool] = true()
    if compared:
        first, last = rows.first_day or date.min, rows.last_day or date.max
        now = _DAY.between(first, last)
        then = _DAY.between(compared.first, compared.last)
        total, count = func.sum(_AMOUNT).filter(now), func.count().filter(now)
        before, wanted = func.sum(_AMOUNT).filter(then), now | then
        rows = replace(
            rows, first_day=min(first, compared.first), last_day=max(last, compared.last)
        )
    back = func.sum(_AMOUNT).filter(now, _AMOUNT > 0) if rows.direction == "out" else literal(0)
    columns, by_account = _walk(rows, group_by)
    figures = {"total": total, "n": count, "before": before, "back": back}
    parts = (
        select(*columns, *(figure.label(name) for name, figure in figures.items()))
        .where(*conditions(session, rows, by_account=by_account), wanted)
        .group_by(*columns)
        .subquery()
    )
    column = parts.c[_COLUMNS[group_by].key]
    key = func.substr(column, 1, 7) if group_by == "month" else column
    currency_of = {each.id: each.currency for each in accounts_of(session, rows)}
    found: dict[str, list[_Sum]] = {each: [] for each in currency_of.values()}
    if not found:
        return found
    currency = case(currency_of, value=parts.c.account_id).label("currency")
    sums = (func.coalesce(func.sum(parts.c[name]), 0) for name in figures)
    groups = select(currency, key, *sums).group_by(key, currency)
    sign = -1 if rows.direction == "out" else 1
    for code, part, minor, number, earlier, refunded in session.connection().execute(groups).all():
        found[code].append(_Sum(part, sign * minor, number, sign * earlier, refunded))
    return found


def _walk(rows: EntryFilter, group_by: GroupBy) -> tuple[list[Any], bool]:
    """The columns to add up by first, and whether to read the rows by account.

    In the order of an index, SQLite walks that instead of sorting every row.
    """
    column, by_account = _COLUMNS[group_by], is_best_read_by_account(rows)
    if rows.has_search:  # No index has the memos, so the table's own order is the fastest.
        unindexed = [(_ACCOUNT + 0).label("account_id")]
        return unindexed + [column] * (group_by != "account"), by_account
    if group_by in ("category", "merchant") and not by_account:
        return [_CATEGORY, _COLUMNS["merchant"], _ACCOUNT], False
    is_narrowed = rows.category or rows.merchants is not None
    return [_ACCOUNT] + [column] * (group_by != "account"), by_account or not is_narrowed


def _breakdown(
    session: Session,
    rows: EntryFilter,
    currency: str,
    group_by: GroupBy,
    sums: list[_Sum],
    max_groups: int,
) -> Breakdown:
    total, refunded = sum(each.total for each in sums), sum(each.refunded for each in sums)
    average, months = None, []
    if group_by == "month":
        sums.sort()
        first, last = (date.fromisoformat(f"{each.key}-01") for each in (sums[0], sums[-1]))
        count = (last.year - first.year) * 12 + last.month - first.month + 1
        average = Money((total + count // 2) // count, currency)
        months = [(each.key, Money(each.total, currency)) for each in sums if each.rows]
        shown = sums[-max_groups:]
    else:
        shown = sorted(sums, key=lambda each: (-each.total, -each.before, each.key))[:max_groups]
    groups = []
    for each in shown:
        name, narrowed = _narrow(session, rows, group_by, each.key)
        size, before = Money(each.total, currency), Money(each.before, currency)
        groups.append(Group(name, size, each.rows, before, narrowed))
    return Breakdown(
        total=Money(total, currency),
        count=sum(each.rows for each in sums),
        compared_total=Money(sum(each.before for each in sums), currency),
        groups=groups,
        groups_left_out=len(sums) - len(groups),
        monthly_average=average,
        rows=rows,
        refunded=Money(refunded, currency) if refunded else None,
        highest_month=max(months, key=lambda each: each[1].minor, default=None),
        lowest_month=min(months, key=lambda each: each[1].minor, default=None),
    )


def _narrow(
    session: Session, rows: EntryFilter, group_by: GroupBy, key: Any
) -> tuple[str, EntryFilter]:
    """A group's name, and the filter for its transactions."""
    if group_by == "category":
        return key, replace(rows, category=key)
    if group_by == "merchant":
        return display_name(session, key), replace(rows, merchant=key, merchants=None)
    if group_by == "account":
        name = next(account.name for account in own_accounts(session) if account.id == key)
        return name, replace(rows, account=name)
    if group_by == "day":
        return key.isoformat(), replace(rows, first_day=key, last_day=key)
    month = months_ending(date.fromisoformat(f"{key}-01"), 1)
    first = max(month.first, rows.first_day or date.min)
    return key, replace(rows, first_day=first, last_day=min(month.last, rows.last_day or date.max))
