"""Keeps a restored backup from forgetting what the bank may have been given since."""

from datetime import date

from sqlmodel import Session

from hitl_desktop.bank.payments.exports import record_export
from hitl_desktop.bank.payments.gaps import add_gaps, open_gaps
from hitl_desktop.bank.payments.history import Restored
from hitl_desktop.bank.payments.order_rows import ids_in
from hitl_desktop.bank.payments.orders import Order, all_orders
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.tables import EntryRow
from hitl_desktop.engine.approvals.requests import Decider


def handed_over(session: Session) -> Restored:
    """Read from the workspace that is about to be replaced."""
    before = Restored.load(session)
    orders: dict[str, tuple[date, Payment]] = {
        each.row.id: (each.day, each.payment)
        for each in all_orders(session)
        if (each.exports or each.matches) and not _came_back(session, each)
    }
    return Restored(lost=before.lost | orders, gaps=open_gaps(session))


def _came_back(session: Session, order: Order) -> bool:
    """A return without the order's id may be that of a like payment made by hand."""
    returns = (session.get(EntryRow, each.entry_id) for each in order.matched("returned"))
    return order.state == "returned" and all(each and ids_in(each) for each in returns)


def record_restore(session: Session, replaced: Restored | None, by: Decider, now_ms: int) -> None:
    """`replaced` is None if there was no workspace, or it could not be read."""
    add_gaps(session, replaced.gaps if replaced else None, now_ms)
    restored, replaced = Restored.load(session), replaced or Restored()
    orders = all_orders(session)
    kept = {each.row.id for each in orders}
    handed = restored.lost | replaced.lost
    lost = {order_id: each for order_id, each in handed.items() if order_id not in kept}
    restored.model_copy(update={"lost": lost}).save(session)
    if unexported := [each for each in orders if each.state == "prepared"]:
        record_export(session, unexported, "restored", by, now_ms)
