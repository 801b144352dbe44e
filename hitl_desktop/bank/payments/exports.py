"""Hands orders to the outside, and records each time before anything leaves."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from sqlmodel import Session

from hitl_desktop.bank.payments.checks import check_order
from hitl_desktop.bank.payments.epc_qr import epc_png
from hitl_desktop.bank.payments.orders import FailedExports, Order, find_order
from hitl_desktop.bank.payments.pain001 import message_id, pain001_xml
from hitl_desktop.bank.payments.payer import address_for
from hitl_desktop.bank.payments.tables import ConfirmationRow, ExportFormat, ExportRow
from hitl_desktop.core.clock import local_date, to_datetime
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.review import Finding
from hitl_desktop.engine.approvals import audit
from hitl_desktop.engine.approvals.requests import Decider

_HOW: dict[ExportFormat, str] = {
    "epc-qr": "was exported before, as a QR code",
    "pain.001": "was exported before, in a SEPA file",
    "details": "was exported before, as details",
    "restored": "may have been exported before a backup was restored",
}


@dataclass(frozen=True, slots=True)
class Export:
    data: bytes
    """Empty for details."""
    warnings: tuple[str, ...]
    """One for each order that was exported before."""
    findings: dict[str, list[Finding]]
    """By the order's id."""
    record_ids: list[int]


def export_orders(
    session: Session, order_ids: Sequence[str], form: ExportFormat, by: Decider, now_ms: int
) -> Export:
    orders = [find_order(session, each) for each in dict.fromkeys(order_ids)]
    if not orders:
        raise Refusal("no_payments", "There is no prepared payment to export.")
    if len(orders) > 1 and form != "pain.001":
        raise Refusal("one_payment", "A QR code holds one payment. Only a SEPA file holds several.")
    file_id = message_id(each.row.end_to_end_id for each in orders) if form == "pain.001" else None
    same_file = [each for each in orders[0].exports if file_id and each.message_id == file_id]
    for order in orders:
        # A copy of a file that the bank already has is harmless: its id gives it away.
        if not (order.state == "paid" and same_file):
            order.require("export")

    data, today = b"", local_date(now_ms)
    if form == "epc-qr":
        data = epc_png(orders[0].payment)
    elif form == "pain.001":
        payments = {each.row.end_to_end_id: each.payment for each in orders}
        created_ms = same_file[0].time_ms if same_file else now_ms
        addresses = {key: address_for(session, each) for key, each in payments.items()}
        data = pain001_xml(payments, created_ms, today, addresses)
    findings = {each.row.id: check_order(session, today, each) for each in orders}
    if form != "pain.001" and orders[0].payment.is_later(today):
        findings[orders[0].row.id].append(day_is_lost(orders[0].day))
    warnings = tuple(_exported_before(each) for each in orders if each.exports)
    record_ids = record_export(session, orders, form, by, now_ms, file_id)
    return Export(data, warnings, findings, record_ids)


def confirm_order(session: Session, order_id: str, by: Decider, now_ms: int) -> None:
    """The person has paid it. So the bank may have it, even if they take that back."""
    order = find_order(session, order_id)
    order.require("confirm")
    if not order.exports:
        record_export(session, [order], "details", by, now_ms)
    session.add(ConfirmationRow(order_id=order_id, time_ms=now_ms))
    details = {"payment": order_id, "via": by.via}
    audit.record(session, now_ms, by.name, "payment_confirmed", details)


def record_failure(session: Session, made: Export, by: Decider, now_ms: int) -> None:
    """Its file could not be written, so its orders are as they were before it."""
    FailedExports(ids=FailedExports.load(session).ids.union(made.record_ids)).save(session)
    details = {"payments": list(made.findings), "via": by.via}
    audit.record(session, now_ms, by.name, "payment_export_failed", details)


def day_is_lost(day: date) -> Finding:
    return Finding.of("day_not_carried", "warning", day=day)


def record_export(
    session: Session,
    orders: Sequence[Order],
    form: ExportFormat,
    by: Decider,
    now_ms: int,
    file_id: str | None = None,
) -> list[int]:
    ids = [each.row.id for each in orders]
    rows = [ExportRow(order_id=e, time_ms=now_ms, format=form, message_id=file_id) for e in ids]
    session.add_all(rows)
    session.flush()
    details = {"payments": ids, "format": form, "message_id": file_id, "via": by.via}
    audit.record(session, now_ms, by.name, "payment_exported", details)
    return [each.id for each in rows]


def _exported_before(order: Order) -> str:
    first, payment = order.exports[0], order.payment
    return (
        f"{payment.amount} to {payment.to_name} {_HOW[first.format]} on "
        f"{to_datetime(first.time_ms).astimezone():%Y-%m-%d at %H:%M}. Do not pay it twice."
    )
