"""An order is an approved payment from a real account. It never changes.

Its state follows from the steps that are recorded beside it.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property, partial
from typing import ClassVar, Literal

from sqlalchemy import RowMapping
from sqlmodel import Session, col, select

from hitl_desktop.bank.accounts import accounts_by_id
from hitl_desktop.bank.payments.matches import Match, matches_by_debt, with_verdict
from hitl_desktop.bank.payments.matching import SAME_PERIOD
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.tables import (
    CancellationRow,
    ConfirmationRow,
    ExportRow,
    OrderRow,
    Verdict,
)
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.ids import new_id
from hitl_desktop.engine.approvals import audit
from hitl_desktop.engine.approvals.requests import Decider
from hitl_desktop.engine.storage.memo import remembered, reused, snapshot
from hitl_desktop.engine.storage.settings import StoredSetting
from hitl_desktop.engine.storage.tables import untracked

OrderState = Literal["prepared", "exported", "paid", "returned", "cancelled"]
OrderStep = Literal["export", "confirm", "cancel", "reopen"]

OPEN: tuple[OrderState, ...] = ("prepared", "exported")
UNSEEN_AFTER = timedelta(7)

# The person's steps. A statement has the last word, so it can pay or return an order in any state.
_POSSIBLE_FROM: dict[OrderStep, tuple[OrderState, ...]] = {
    "export": OPEN,
    "confirm": OPEN,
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
    payment: Payment
    exports: Sequence[ExportRow]
    matches: Sequence[Match]
    was_cancelled: bool
    confirmed_on: date | None
    """When the person said that it is paid. It stays open until a statement shows that."""

    def matched(self, verdict: Verdict) -> list[Match]:
        return with_verdict(self.matches, verdict)

    @property
    def is_confirmed(self) -> bool:
        return self.confirmed_on is not None and self.state in OPEN

    @property
    def times_paid(self) -> int:
        return len(self.matched("paid")) - len(self.matched("returned"))

    @cached_property
    def state(self) -> OrderState:
        if self.times_paid > 0:
            return "paid"
        if self.matched("returned"):
            return "returned"
        if self.was_cancelled:
            return "cancelled"
        return "exported" if self.exports else "prepared"

    @property
    def shown_state(self) -> Literal["prepared", "paid", "returned", "cancelled"]:
        return (
            "paid" if self.is_confirmed else "prepared" if self.state == "exported" else self.state
        )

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
        undated = [local_date(each.time_ms) for each in self.exports if each.format != "pain.001"]
        if self.row.bill_id and not self.exports:  # People also type from the bill itself.
            undated.append(max(local_date(self.row.created_ms), self.day - SAME_PERIOD))
        return min([self.day, *undated])

    def needs_handing_over(self, today: date) -> bool:
        """Its day has come, and nothing says that the bank has it."""
        is_due = self.row.execution_date is not None and self.day <= today
        return is_due and self.state == "prepared"

    def is_unseen(self, today: date) -> bool:
        since = max(self.day, local_date(self.row.created_ms))
        return self.shown_state == "prepared" and today - since >= UNSEEN_AFTER

    def require(self, step: OrderStep) -> None:
        if step == "reopen" if self.is_confirmed else self.state in _POSSIBLE_FROM[step]:
            return
        if step == "reopen":
            raise Refusal("not_matched", f"Payment {self.row.id} has no match to take back.")
        raise Refusal("not_prepared", f"Payment {self.row.id} is already {self.shown_state}.")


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


@remembered
def all_orders(session: Session) -> Sequence[Order]:
    """Oldest first."""
    if not (approved := _approved(session)):
        return ()
    exports: dict[str, list[ExportRow]] = defaultdict(list)
    failed = FailedExports.load(session).ids
    for export in snapshot(session, select(ExportRow).order_by(col(ExportRow.id))):
        if export.id not in failed:
            exports[export.order_id].append(export)
    matches, cancelled = (
        matches_by_debt(session),
        set(session.exec(select(CancellationRow.order_id))),
    )
    said = {e.order_id: local_date(e.time_ms) for e in snapshot(session, select(ConfirmationRow))}

    def order(row: OrderRow, payment: Payment) -> Order:
        its = exports[row.id], matches.get(row.id, ()), row.id in cancelled, said.get(row.id)
        return reused(session, (Order, row.id), its, lambda: Order(row, payment, *its))

    return [order(*each) for each in approved]


@remembered
def _approved(session: Session) -> list[tuple[OrderRow, Payment]]:
    """An order's row never changes."""

    def loaded(values: RowMapping) -> tuple[OrderRow, Payment]:
        return (row := untracked(OrderRow, dict(values).items())), _payment_of(row)

    rows = session.connection().execute(select(OrderRow).order_by(col(OrderRow.created_ms)))
    return [reused(session, e["id"], None, partial(loaded, e)) for e in rows.mappings()]


def _payment_of(row: OrderRow) -> Payment:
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


def find_order(session: Session, order_id: str) -> Order:
    found = next((each for each in all_orders(session) if each.row.id == order_id), None)
    if found is None:
        raise Refusal("unknown_payment", f"There is no payment {order_id!r} in this workspace.")
    return found


def recent_orders(session: Session, like: Payment, since_ms: int) -> list[Order]:
    """Those of the same amount to the same recipient that the bank has or may get."""
    recent = (e for e in all_orders(session) if e.row.created_ms >= since_ms and not e.is_withdrawn)
    same = like.recipient, like.amount
    return [each for each in recent if (each.payment.recipient, each.payment.amount) == same]


@remembered
def open_orders_of(session: Session, account_id: int, until: date = date.max) -> dict[str, int]:
    """What each will take from the account's balance, by its id."""
    account = accounts_by_id(session)[account_id]
    # A later balance has allowed for what the person paid, even if no row could be matched.
    settled_by = (account.balance_day or date.min + UNSEEN_AFTER) - UNSEEN_AFTER
    return {
        each.row.id: each.row.amount_minor
        for each in all_orders(session)
        if each.state in OPEN and each.day <= until and each.row.currency == account.currency
        if not (each.confirmed_on and max(each.confirmed_on, each.day) < settled_by)
        if account.is_called(each.row.account_name)
    }


def cancel_order(session: Session, order_id: str, by: Decider, now_ms: int) -> None:
    order = find_order(session, order_id)
    order.require("cancel")
    session.add(CancellationRow(order_id=order_id, time_ms=now_ms))
    details = {"payment": order_id, "exported": bool(order.exports), "via": by.via}
    audit.record(session, now_ms, by.name, "payment_cancelled", details)


def as_logged(row: OrderRow) -> dict[str, object]:
    """Without the day where there is none, as orders were logged before they could have one."""
    return row.model_dump(mode="json", exclude=None if row.execution_date else {"execution_date"})
