"""The append-only log. Each entry's hash covers the one before it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import text
from sqlmodel import Session, col, select

from hitl_desktop.engine.approvals.fingerprint import canonical_json, digest
from hitl_desktop.engine.approvals.tables import AuditRow
from hitl_desktop.engine.storage.prepared import Columns, insert

APP = "app"
"""The actor of what happens by itself, such as an expiry."""

_GENESIS = "0" * 64
# A shortened chain is still a chain, but SQLite remembers the highest number that it ever stored.
_HEAD = Columns(
    text(
        "SELECT (SELECT seq FROM sqlite_sequence WHERE name = 'audit_event'),"
        " (SELECT hash FROM audit_event ORDER BY sequence DESC LIMIT 1)"
    )
)


@dataclass(frozen=True, slots=True)
class ChainCheck:
    entries: int
    head: str
    problem: str | None


def record(
    session: Session,
    now_ms: int,
    actor: str,
    event: str,
    details: Mapping[str, Any],
    request_id: str | None = None,
) -> None:
    """Append an entry in the caller's transaction, so it commits with what it records."""
    ((highest, previous),) = _HEAD.all(session)
    entry: dict[str, Any] = {
        "sequence": (highest or 0) + 1,
        "time_ms": now_ms,
        "actor": actor,
        "event": event,
        "request_id": request_id,
        "details": canonical_json(details),
    }
    insert(session, AuditRow, **entry, hash=_link(previous or _GENESIS, entry))


def check_chain(session: Session) -> ChainCheck:
    """Walk the whole log, and name the first entry that was changed or removed."""
    count, head = 0, _GENESIS
    connection = session.connection()
    for row in connection.execute(select(AuditRow).order_by(col(AuditRow.sequence))).mappings():
        entry = dict(row)
        stored_hash = entry.pop("hash")
        if entry["sequence"] != count + 1:
            return ChainCheck(count, head, f"Audit entry {count + 1} is missing.")
        if stored_hash != _link(head, entry):
            return ChainCheck(count, head, f"Audit entry {count + 1} was changed.")
        count, head = count + 1, stored_hash
    ((highest, _),) = _HEAD.all(session)
    if (highest or 0) > count:
        return ChainCheck(count, head, f"Audit entry {count + 1} is missing.")
    return ChainCheck(count, head, None)


def _link(previous_hash: str, entry: Mapping[str, Any]) -> str:
    # Each value goes in as text, so that a column of any type, even a tampered one, can be hashed.
    return digest({name: str(value) for name, value in entry.items()} | {"previous": previous_hash})
