"""The person's limits. No tool can reach `set_limits`."""

from decimal import Decimal
from typing import ClassVar

from sqlmodel import Session

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.money import Money
from hitl_desktop.engine.approvals import audit
from hitl_desktop.engine.approvals.requests import Decider
from hitl_desktop.engine.storage.settings import StoredSetting

PRACTICE_CURRENCY = "USD"


class Limits(StoredSetting):
    """In whole units of the paying account's currency."""

    key: ClassVar[str] = "limits"

    threshold: Decimal = Decimal("1000.00")
    daily_limit: Decimal = Decimal("1000.00")

    @classmethod
    def checked(cls, threshold: Decimal, daily_limit: Decimal) -> "Limits":
        return cls(
            threshold=practice_amount(threshold, "threshold").decimal,
            daily_limit=practice_amount(daily_limit, "daily limit").decimal,
        )

    def loosens(self, before: "Limits") -> bool:
        return self.threshold > before.threshold or self.daily_limit > before.daily_limit


def practice_amount(amount: Decimal, what: str) -> Money:
    money = Money.from_decimal(amount, PRACTICE_CURRENCY)
    if money.minor < 0:
        raise Refusal("bad_amount", f"The {what} cannot be negative.")
    return money


def set_limits(session: Session, limits: Limits, by: Decider, now_ms: int) -> None:
    before = Limits.load(session)
    if limits == before:
        return
    limits.save(session)
    details = {
        "before": before.model_dump(mode="json"),
        "after": limits.model_dump(mode="json"),
        "loosened": limits.loosens(before),
        "via": by.via,
    }
    audit.record(session, now_ms, by.name, "limits_changed", details)
