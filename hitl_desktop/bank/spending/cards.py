"""Answers as the window draws them. They are stored with the chat, so old ones must stay valid."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from pydantic import BaseModel, ConfigDict

from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.spending.periods import Period
from hitl_desktop.bank.spending.recurring import RecurringCharge
from hitl_desktop.bank.spending.totals import Breakdown, GroupBy
from hitl_desktop.core.money import Money


@dataclass(frozen=True, slots=True)
class Line:
    id: int
    account: str
    day: date
    amount: Money
    counterparty: str
    memo: str
    category: str


class _Card(BaseModel):
    model_config = ConfigDict(frozen=True)


class TransactionsCard(_Card):
    kind: Literal["transactions"] = "transactions"
    lines: list[Line]
    matched: int
    rows: EntryFilter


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


class RecurringCard(_Card):
    kind: Literal["recurring"] = "recurring"
    charges: list[tuple[str, RecurringCharge]]
    """Each with its merchant's name."""
    per_month: list[Money]
