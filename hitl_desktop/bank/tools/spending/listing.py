"""`list_transactions`: one page of the transactions that match."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field
from sqlalchemy import func, select
from sqlmodel import col

from hitl_desktop.bank.accounts import own_accounts
from hitl_desktop.bank.entries import conditions
from hitl_desktop.bank.spending import cards
from hitl_desktop.bank.tables import EntryRow
from hitl_desktop.bank.tools.fields import Amount, AnyCase, Filter
from hitl_desktop.bank.tools.spending.selection import (
    MAX_PAGE_ROWS,
    Selection,
    described_amount,
    nothing_found,
    selected,
)
from hitl_desktop.core.money import Money
from hitl_desktop.engine.loop.outcomes import Result
from hitl_desktop.engine.loop.tools import Context, Risk, Tool

_MAX_TEXT_CHARS = 120

_Bound = Annotated[Amount | None, Filter, BeforeValidator(lambda v: None if v in (0, "0") else v)]


class ListArguments(Selection):
    min_amount: _Bound = None
    max_amount: _Bound = None
    order: Annotated[Literal["newest", "largest"], AnyCase] = "newest"
    limit: int = Field(default=10, ge=1, le=MAX_PAGE_ROWS)
    page: int = Field(default=1, ge=1, le=1_000_000)


def list_transactions(arguments: ListArguments, context: Context) -> Result:
    session = context.session
    matching, period = selected(arguments, context)
    matching = replace(matching, min_amount=arguments.min_amount, max_amount=arguments.max_amount)
    where = conditions(session, matching)
    matched = session.connection().scalar(select(func.count(col(EntryRow.id))).where(*where)) or 0
    by_size = [func.abs(EntryRow.amount_minor).desc()] if arguments.order == "largest" else []
    page = (
        select(EntryRow)
        .where(*where)
        .order_by(*by_size, col(EntryRow.day).desc(), col(EntryRow.id).desc())
        .offset((arguments.page - 1) * arguments.limit)
        .limit(arguments.limit)
    )
    accounts = {each.id: each for each in own_accounts(session)}
    lines = [
        cards.Line(
            id=row.id,
            account=accounts[row.account_id].name,
            day=row.day,
            amount=Money(row.amount_minor, accounts[row.account_id].currency),
            counterparty=_shortened(row.counterparty),
            memo=_shortened(row.memo),
            category=row.category,
        )
        for row in session.connection().execute(page)
    ]
    data = {
        "period": period and str(period),
        "matched": matched,
        "page": arguments.page,
        "pages": -(-matched // arguments.limit),
        "transactions": list(map(_described_line, lines)),
    }
    if not lines:
        return nothing_found(session, data)
    card = cards.TransactionsCard(lines=lines, matched=matched, rows=matching)
    return Result(data=data, card=card.model_dump(mode="json"))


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


def _shortened(text: str) -> str:
    return text if len(text) <= _MAX_TEXT_CHARS else text[: _MAX_TEXT_CHARS - 1] + "…"


TOOL = Tool(
    list_transactions,
    Risk.READ,
    "Single transactions, a page at a time. For totals use summarize_spending.",
)
