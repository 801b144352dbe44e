"""Checks the ledger, orders and schedules against the audit log, and the ledger against itself."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from sqlmodel import Session, col, func, select

from hitl_desktop.bank.payments.orders import as_logged
from hitl_desktop.bank.payments.tables import OrderRow, ScheduleRow
from hitl_desktop.bank.tables import AccountRow, EntryRow, TransferRow
from hitl_desktop.engine.approvals.fingerprint import digest
from hitl_desktop.engine.approvals.tables import AuditRow

BANK_OPENED = "bank_opened"


def history_digest(session: Session) -> str:
    """One hash for the whole opening history, which has no audit entry for each transfer."""
    return digest([row for row in _transfers(session) if row["call_id"] is None])


def ledger_problems(session: Session) -> Iterator[str]:
    orders = session.exec(select(OrderRow))
    yield from _unlike_log(session, "order", "Payment", {e.id: as_logged(e) for e in orders})
    schedules = {each.id: each.model_dump() for each in session.exec(select(ScheduleRow))}
    yield from _unlike_log(session, "schedule", "Schedule", schedules)
    transfers = _transfers(session)
    yield from _against_log(session, {row["id"]: row for row in transfers if row["call_id"]})

    entries: dict[int | None, set[tuple[int, int]]] = defaultdict(set)
    halves = select(EntryRow.transfer_id, EntryRow.account_id, EntryRow.amount_minor)
    count = 0
    for transfer_id, account_id, minor in session.exec(halves.join(AccountRow).where(_IN_LEDGER)):
        entries[transfer_id].add((account_id, minor))
        count += 1
    for row in transfers:
        minor = row["amount_minor"]
        if entries[row["id"]] != {(row["from_account_id"], -minor), (row["to_account_id"], minor)}:
            yield f"The ledger's entries for transfer {row['id']} do not match it."
    if count != 2 * len(transfers):
        yield "The ledger has entries that belong to no transfer."

    total = func.coalesce(func.sum(EntryRow.amount_minor), 0)
    sums = select(AccountRow, total).outerjoin(EntryRow).where(_IN_LEDGER)
    for account, total_minor in session.exec(sums.group_by(col(AccountRow.id))):
        if account.balance_minor != total_minor:
            yield f"The balance of {account.name} is not the sum of its entries."


_IN_LEDGER = col(AccountRow.kind) != "real"


def _unlike_log(session: Session, key: str, noun: str, stored: dict[str, Any]) -> Iterator[str]:
    performed = session.exec(select(AuditRow.details).where(AuditRow.event == "performed"))
    recorded = (each for details in performed for each in _logged(json.loads(details), key))
    logged = {each["id"]: each for each in recorded}
    for each in sorted(stored.keys() | logged.keys()):
        if stored.get(each) != logged.get(each):
            yield f"{noun} {each} is not as the audit log records it."


def _logged(details: dict[str, Any], key: str) -> list[dict[str, Any]]:
    """A pay run's entry has a part for each payment."""
    return [each[key] for each in details.get("parts", [details]) if each.get(key)]


def _against_log(session: Session, unlogged: dict[int, dict[str, Any]]) -> Iterator[str]:
    events = select(AuditRow.sequence, AuditRow.event, AuditRow.details).where(
        col(AuditRow.event).in_(("performed", BANK_OPENED))
    )
    opening = digest([])
    for sequence, event, text in session.exec(events.order_by(col(AuditRow.sequence))):
        details = json.loads(text)
        if event == BANK_OPENED:
            opening = details["history"]
        elif [e for e in _logged(details, "transfer") if unlogged.pop(e["id"], None) != e]:
            yield f"Audit entry {sequence} records a transfer that the ledger lacks or has changed."
    if opening != history_digest(session):
        yield "The ledger's opening history is not the one that audit entry 1 records."
    for transfer_id in unlogged:
        yield f"Transfer {transfer_id} is in the ledger but not in the audit log."


def _transfers(session: Session) -> list[dict[str, Any]]:
    rows = session.connection().execute(select(TransferRow).order_by(col(TransferRow.id)))
    return [dict(row) for row in rows.mappings()]
