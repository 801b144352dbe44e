"""One payment: what a request shows, its fingerprint covers and an export carries."""

from datetime import date
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from hitl_desktop.core.account_ids import party_key
from hitl_desktop.core.days import Every
from hitl_desktop.core.money import Money
from hitl_desktop.core.phrases import Phrase


class Payment(BaseModel):
    """The fields are the keys of a request's `details`, and so part of the stored format."""

    model_config = ConfigDict(frozen=True)

    amount_minor: int
    currency: str
    from_name: str
    from_number: str
    to_name: str
    to_number: str
    """Empty for a payee who is known only by name."""
    memo: str
    payer: str | None = None
    """The holder of a real paying account. None in the practice bank."""
    bill_id: str | None = None
    invoice_number: str | None = None
    due: date | None = None
    execution_date: date | None = None
    """None means as soon as possible. For a standing order, its first day."""
    every: Every | None = None
    month_end: Literal[True] | None = None
    """Each date is its month's last day. Never False, which would change older details."""
    end: date | None = None
    schedule_id: str | None = None
    """The schedule that this is an instalment of."""

    @property
    def amount(self) -> Money:
        return Money(self.amount_minor, self.currency)

    @property
    def recipient(self) -> str:
        return party_key(self.to_name, self.to_number)

    @property
    def is_real(self) -> bool:
        return self.payer is not None

    @property
    def how_often(self) -> str:
        """What follows "every"."""
        every = self.every or ""
        return Phrase("schedule.month_end", every=every) if self.month_end else every

    def is_later(self, today: date) -> bool:
        return self.execution_date is not None and self.execution_date > today

    def details(self) -> dict[str, Any]:
        """What is absent stays out, so that a new field changes no waiting request."""
        details = self.model_dump(mode="json", exclude_none=True)
        if self.bill_id:
            details.setdefault("due", None)
        return details


def run_label(count: int, total: Money, *, is_real: bool) -> Phrase:
    deed = Phrase("action.prepare" if is_real else "action.pay", amount=total)
    return Phrase("action.for_bills" if count != 1 else "action.for_a_bill", deed=deed, count=count)
