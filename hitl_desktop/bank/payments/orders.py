"""An order is an approved payment from a real account. It never changes.

Its state follows from the steps that are recorded beside it.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import ClassVar, Literal

from sqlalchemy import ColumnElement, true
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar as Select

from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.tables import (
    CancellationRow,
    ExportRow,
    MatchRow,
    OrderRow,
    Verdict,
)
from hitl_desktop.bank.tables import AccountRow
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.ids import new_id
from hitl_desktop.core.money import Money
from hitl_desktop.engine.approvals import audit
from hitl_desktop.engine.approvals.requests import Decider
from hitl_desktop.engine.storage.settings import StoredSetting

OrderState = Literal["prepared", "exported", "paid", "returned", "cancelled"]
OrderStep = Literal["export", "cancel", "reopen"]

OPEN: tuple[OrderState, ...] = ("prepared", "exported")
UNSEEN_AFTER = timedelta(7)

# The person's steps. A statement has the last word, so it can pay or return an order in any state.
_POSSIBLE_FROM: dict[OrderStep, tuple[OrderState, ...]] = {
    "export": OPEN,
    "cancel": OPEN,
    "reopen": ("paid", "returned"),
}


class FailedExports(StoredSetting):
    """An export is recorded before its file is written. These are known to have left no file."""

    key: ClassVar[str] = "failed_exports"

    ids: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Order:
    row: OrderRow
    exports: list[ExportRow]
    matches: list[MatchRow]
    was_cancelled: bool

    def matched(self, verdict: Verdict) -> list[MatchRow]:
        return [each for each in self.matches if each.verdict == verdict]

    @property
    def times_paid(self) -> int:
        return len(self.matched("paid")) - len(self.matched("returned"))

    @property
    def state(self) -> OrderState:
        if self.times_paid > 0:
            return "paid"
        if self.matched("returned"):
            return "returned"
        if self.was_cancelled:
            return "cancelled"
        return "exported" if self.exports else "prepared"

    @property
    def is_withdrawn(self) -> bool:
        """Cancelled before the bank could have had it."""
        return self.state == "cancelled" and not self.exports

    @property
    def return_reason(self) -> str | None:
        return self.matched("returned")[-1].reason if self.state == "returned" else None

    @cached_property
    def day(self) -> date:
        return self.row.execution_date or local_date(self.row.created_ms)

    @property
    def earliest_day(self) -> date:
        """Only a SEPA file carries the day. Otherwise the bank may pay at once."""
        undated = (local_date(each.time_ms) for each in self.exports if each.format != "pain.001")
        return min([self.day, *undated])

    def needs_handing_over(self, today: date) -> bool:
        """Its day has come, and nothing says that the bank has it."""
        is_due = self.row.execution_date is not None and self.day <= today
        return is_due and self.state == "prepared"

    @cached_property
    def payment(self) -> Payment:
        row = self.row
        return Payment(
            amount_minor=row.amount_minor,
            currency=row.currency,
            from_name=row.account_name,
            from_number=row.payer_account,
            to_name=row.payee,
            to_number=row.payee_account,
            memo=row.reference,
            payer=row.payer,
            bill_id=row.bill_id,
            invoice_number=row.invoice_number,
            execution_date=row.execution_date,
        )

    def is_unseen(self, now_ms: int) -> bool:
        since = max(self.day, local_date(self.row.created_ms))
        return self.state in OPEN and local_date(now_ms) - since >= UNSEEN_AFTER

    def require(self, step: OrderStep) -> None:
        if self.state in _POSSIBLE_FROM[step]:
            return
        if step == "reopen":
            raise Refusal("not_matched", f"Payment {self.row.id} has no match to take back.")
        raise Refusal("not_prepared", f"Payment {self.row.id} is already {self.state}.")


def add_order(session: Session, payment: Payment, *, call_id: str, now_ms: int) -> OrderRow:
    order_id = new_id("pay")
    row = OrderRow(
        id=order_id,
        call_id=call_id,
        # Only letters and digits pass through every bank unchanged.
        end_to_end_id=order_id.replace("pay_", "HITL").upper(),
        created_ms=now_ms,
        bill_id=payment.bill_id,
        invoice_number=payment.invoice_number or "",
        account_name=payment.from_name,
        payer=payment.payer or "",
        payer_account=payment.from_number,
        payee=payment.to_name,
        payee_account=payment.to_number,
        amount_minor=payment.amount_minor,
        currency=payment.currency,
        reference=payment.memo,
        execution_date=payment.execution_date,
    )
    session.add(row)
    session.flush()
    return row


def _queries(
    where: ColumnElement[bool],
) -> tuple[Select[OrderRow], Select[ExportRow], Select[MatchRow]]:
    return (
        select(OrderRow).where(where).order_by(col(OrderRow.created_ms)),
        select(ExportRow).join(OrderRow).where(where).order_by(col(ExportRow.id)),
        select(MatchRow).join(OrderRow).where(where).order_by(col(MatchRow.entry_id)),
    )


# Every check reads all orders, and building a query takes longer than running it.
_OF_ALL, _CANCELLED = _queries(true()), select(CancellationRow.order_id)


def all_orders(session: Session, where: ColumnElement[bool] | None = None) -> list[Order]:
    """Oldest first."""
    chosen, exported, matched = _OF_ALL if where is None else _queries(where)
    if not (rows := session.exec(chosen).all()):
        return []
    exports: dict[str, list[ExportRow]] = defaultdict(list)
    recorded = session.exec(exported).all()
    failed = FailedExports.load(session).ids if recorded else ()
    for export in recorded:
        if export.id not in failed:
            exports[export.order_id].append(export)
    matches: dict[str, list[MatchRow]] = defaultdict(list)
    for match in session.exec(matched):
        matches[match.order_id].append(match)
    cancelled = set(session.exec(_CANCELLED))
    return [Order(row, exports[row.id], matches[row.id], row.id in cancelled) for row in rows]


def find_order(session: Session, order_id: str) -> Order:
    found = all_orders(session, col(OrderRow.id) == order_id) if order_id.isascii() else []
    if not found:
        raise Refusal("unknown_payment", f"There is no payment {order_id!r} in this workspace.")
    return found[0]


def recent_orders(session: Session, like: Payment, since_ms: int) -> list[Order]:
    """Those of the same amount to the same account that the bank has or may get."""
    same = (col(OrderRow.payee_account) == like.to_number) & (col(OrderRow.created_ms) >= since_ms)
    orders = all_orders(session, same)
    return [each for each in orders if each.payment.amount == like.amount and not each.is_withdrawn]


def prepared_from(account: AccountRow, orders: Iterable[Order]) -> Money:
    """What the open orders will take from the account's balance."""
    payments = (each.payment for each in orders if each.state in OPEN)
    mine = (
        p for p in payments if account.is_called(p.from_name) and p.currency == account.currency
    )
    return Money(sum(each.amount_minor for each in mine), account.currency)


def cancel_order(session: Session, order_id: str, by: Decider, now_ms: int) -> None:
    order = find_order(session, order_id)
    order.require("cancel")
    session.add(CancellationRow(order_id=order_id, time_ms=now_ms))
    details = {"payment": order_id, "exported": bool(order.exports), "via": by.via}
    audit.record(session, now_ms, by.name, "payment_cancelled", details)


def as_logged(row: OrderRow) -> dict[str, object]:
    """Without the day where there is none, as orders were logged before they could have one."""
    return row.model_dump(mode="json", exclude=None if row.execution_date else {"execution_date"})
