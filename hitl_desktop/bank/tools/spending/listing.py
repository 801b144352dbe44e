"""`list_transactions`: one page of the transactions that match."""

from collections import Counter
from typing import Annotated, Any, Literal

from pydantic import Field
from sqlalchemy import ColumnElement, func, select
from sqlmodel import Session, col

from hitl_desktop.bank.accounts import own_accounts
from hitl_desktop.bank.entries import EntryFilter, accounts_of, conditions, is_best_read_by_account
from hitl_desktop.bank.spending import cards
from hitl_desktop.bank.tables import EntryRow
from hitl_desktop.bank.tools.fields import AnyCase
from hitl_desktop.bank.tools.spending.selection import (
    MAX_PAGE_ROWS,
    Selection,
    described_amount,
    selected,
)
from hitl_desktop.bank.tools.spending.survey import Survey, shortened, with_latest_day
from hitl_desktop.core.money import Money
from hitl_desktop.engine.loop.outcomes import Result
from hitl_desktop.engine.loop.tools import Context, Risk, Tool

_ID, _DAY, _AMOUNT = col(EntryRow.id), col(EntryRow.day), col(EntryRow.amount_minor)
_NEWEST = (_DAY.desc(), _ID.desc())
_ORDERS: dict[str, tuple[Any, ...]] = {
    "newest": _NEWEST,
    "oldest": (_DAY, _ID),
    "largest": (func.abs(_AMOUNT).desc(), *_NEWEST),
    "smallest": (func.abs(_AMOUNT), *_NEWEST),
}


class ListArguments(Selection):
    order: Annotated[Literal["newest", "oldest", "largest", "smallest"], AnyCase] = "newest"
    limit: int = Field(default=10, ge=1, le=MAX_PAGE_ROWS)
    page: int = Field(default=1, ge=1, le=1_000_000)


def list_transactions(arguments: ListArguments, context: Context) -> Result:
    session, chosen = context.session, selected(arguments, context)
    matched, sums = _sums(session, chosen.rows)
    lines = _page(session, chosen.rows, arguments) if matched else []
    data = {
        "matched": matched,
        "sums": sums,
        "page": arguments.page,
        "pages": -(-matched // arguments.limit),
        "transactions": list(map(_described_line, lines)),
    }
    survey = Survey(chosen, context)
    if not lines:
        nothing = None if matched else cards.NothingCard(scope=survey.scope)
        return survey.result(with_latest_day(session, data), nothing)
    card = cards.TransactionsCard(
        lines=lines, matched=matched, rows=chosen.rows, looked=survey.scope
    )
    return survey.result(data, card)


def _where(session: Session, rows: EntryFilter) -> list[ColumnElement[bool]]:
    is_narrowed = rows.has_search or rows.category or rows.merchants is not None
    return conditions(session, rows, by_account=not is_narrowed or is_best_read_by_account(rows))


def _sums(session: Session, rows: EntryFilter) -> tuple[int, list[dict[str, str]]]:
    """How many rows match, and what went out and came in with them."""
    figures = func.count(), func.sum(_AMOUNT), func.sum(_AMOUNT).filter(_AMOUNT > 0)
    account = col(EntryRow.account_id) + 0 if rows.has_search else col(EntryRow.account_id)
    query = select(account, *figures).where(*_where(session, rows)).group_by(account)
    found = {each[0]: each[1:] for each in session.connection().execute(query)}
    went_out, came_in = Counter[str](), Counter[str]()
    for each in accounts_of(session, rows):
        if each.id in found:
            _, net, received = found[each.id]
            came_in[each.currency] += received or 0
            went_out[each.currency] += (received or 0) - net
    return sum(each[0] for each in found.values()), [
        {
            "currency": currency,
            "out": str(Money(minor, currency).decimal),
            "in": str(Money(came_in[currency], currency).decimal),
        }
        for currency, minor in went_out.items()
    ]


def _page(session: Session, rows: EntryFilter, arguments: ListArguments) -> list[cards.Line]:
    order = _ORDERS[arguments.order]
    # A search in the order of days can stop when the page is full.
    ends_early = rows.has_search and arguments.order in ("newest", "oldest")
    where = conditions(session, rows) if ends_early else _where(session, rows)
    # Sorting only ids spares reading every row's texts.
    ids = select(_ID).where(*where).order_by(*order).correlate(None)
    ids = ids.offset((arguments.page - 1) * arguments.limit).limit(arguments.limit)
    page = select(EntryRow).where(_ID.in_(ids)).order_by(*order)
    accounts = {each.id: each for each in own_accounts(session)}
    return [
        cards.Line(
            id=row.id,
            account=accounts[row.account_id].name,
            day=row.day,
            amount=Money(row.amount_minor, accounts[row.account_id].currency),
            counterparty=shortened(row.counterparty),
            memo=shortened(row.memo),
            category=row.category,
        )
        for row in session.connection().execute(page)
    ]


def _described_line(line: cards.Line) -> dict[str, str]:
    return {
        "id": str(line.id),
        "account": line.account,
        "date": line.day.isoformat(),
        **described_amount(line.amount),
        "counterparty": line.counterparty,
        "memo": line.memo,
        "category": line.category,
    }


TOOL = Tool(
    list_transactions,
    Risk.READ,
    "Single transactions, a page at a time. For totals use summarize_spending.",
)
