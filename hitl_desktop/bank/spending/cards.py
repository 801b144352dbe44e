"""Answers as the window draws them. They are stored with the chat, so old ones must stay valid."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.spending.coverage import Extent
from hitl_desktop.bank.spending.recurring import RecurringCharge
from hitl_desktop.bank.spending.totals import Breakdown, GroupBy
from hitl_desktop.core.money import Money
from hitl_desktop.core.when.period import Period


@dataclass(frozen=True, slots=True)
class Line:
    id: int
    account: str
    day: date
    amount: Money
    counterparty: str
    memo: str
    category: str


@dataclass(frozen=True, slots=True)
class Scope:
    """Where a look-up looked."""

    rows: EntryFilter
    names: list[str] = field(default_factory=list)
    """What narrowed it besides `rows.category`: categories, merchants and searched words."""
    names_left_out: int = 0
    excluded: list[str] = field(default_factory=list)
    statements: Period | None = None
    coverage: Extent = "whole"

    @property
    def period(self) -> Period | None:
        first, last = self.rows.first_day, self.rows.last_day
        return Period(first or date.min, last or date.max) if first or last else None


class _Card(BaseModel):
    model_config = ConfigDict(frozen=True)


class TransactionsCard(_Card):
    kind: Literal["transactions"] = "transactions"
    lines: list[Line]
    matched: int
    rows: EntryFilter
    looked: Scope | None = None
    """Earlier versions stored none."""

    @property
    def scope(self) -> Scope:
        names = self.rows.merchants or filter(None, [self.rows.search])
        return self.looked or Scope(self.rows, list(names))


class SpendingCard(_Card):
    kind: Literal["spending"] = "spending"
    subject: str | None
    """The category or merchant that was asked about."""
    period: Period | None
    so_far: bool
    """The period had not ended when this was asked."""
    compared: Period | None
    group_by: GroupBy
    breakdowns: list[Breakdown]
    looked: Scope | None = None
    threshold: Decimal | None = None
    average_per: str | None = None
    averages: list[Money] = []

    @property
    def scope(self) -> Scope:
        rows = self.breakdowns[0].rows
        is_named = self.subject and (rows.merchants or rows.search)
        return self.looked or Scope(rows, [str(self.subject)] if is_named else [])


class NothingCard(_Card):
    kind: Literal["nothing"] = "nothing"
    scope: Scope
    compared: Period | None = None


class RecurringCard(_Card):
    kind: Literal["recurring"] = "recurring"
    charges: list[tuple[str, RecurringCharge]]
    """Each with its merchant's name."""
    per_month: list[Money]


LookUpCard = SpendingCard | TransactionsCard | NothingCard


def look_up_card(stored: Mapping[str, Any]) -> LookUpCard | None:
    """None unless it is of a kind that has a period, accounts and a filter."""
    kinds: dict[object, type[LookUpCard]] = {
        "spending": SpendingCard,
        "transactions": TransactionsCard,
        "nothing": NothingCard,
    }
    kind = kinds.get(stored.get("kind"))
    return kind.model_validate(stored) if kind else None
