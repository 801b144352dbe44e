"""Reads, verifies and exports the audit log."""

import csv
import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from sqlalchemy import ColumnElement, or_
from sqlmodel import Session, col, func, select

from hitl_desktop.core.clock import to_datetime
from hitl_desktop.core.files import replacing
from hitl_desktop.core.text import spreadsheet_safe
from hitl_desktop.engine.approvals.audit import check_chain
from hitl_desktop.engine.approvals.tables import AuditRow
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.services.search import spellings
from hitl_desktop.engine.services.service import Service
from hitl_desktop.engine.services.views import View


class AuditEntry(View):
    sequence: int
    time: datetime
    actor: str
    event: str
    request: str | None
    details: dict[str, Any]
    hash: str


class Verification(View):
    entries: int
    head: str
    """The last good entry's hash. Kept elsewhere, it shows even a full rewrite."""
    problem: str | None
    """The first thing that is wrong, or None."""


class AuditLog(Service):
    async def count(self, *, search: str = "", event: str | None = None) -> int:
        counted = select(func.count(col(AuditRow.sequence))).where(*_conditions(search, event))
        return await self._workspace.read(lambda t: t.session.exec(counted).one())

    async def entries(
        self,
        *,
        search: str = "",
        event: str | None = None,
        newest_first: bool = False,
        offset: int = 0,
        limit: int | None = None,
    ) -> list[AuditEntry]:
        order = col(AuditRow.sequence).desc() if newest_first else col(AuditRow.sequence).asc()
        matching = select(AuditRow).where(*_conditions(search, event)).order_by(order)
        page = matching.offset(offset).limit(limit)
        return await self._workspace.read(
            lambda t: [_entry(row) for row in t.session.connection().execute(page)]
        )

    async def event_names(self) -> list[str]:
        names = select(AuditRow.event).distinct().order_by(col(AuditRow.event))
        return await self._workspace.read(lambda t: list(t.session.exec(names)))

    async def verify(self) -> Verification:
        def verify(transaction: Transaction) -> Verification:
            chain = check_chain(transaction.session)
            problems = self._workspace.options.application.problems(transaction.session)
            problem = chain.problem or next(iter(problems), None)
            return Verification(entries=chain.entries, head=chain.head, problem=problem)

        return await self._workspace.read(verify)

    async def export(self, path: Path, form: Literal["csv", "json"]) -> None:
        write = _write_csv if form == "csv" else _write_json

        def export(transaction: Transaction) -> None:
            with replacing(path, self._workspace.options.data_dir) as draft:
                write(draft, _all_as_json(transaction.session))

        await self._workspace.read(export)


def _conditions(search: str, event: str | None) -> list[ColumnElement[bool]]:
    searched = (AuditRow.actor, AuditRow.event, AuditRow.request_id, AuditRow.details)
    found = [
        or_(
            *(
                col(column).contains(spelling, autoescape=True)
                for column in searched
                for spelling in _spellings(word)
            )
        )
        for word in search.split()
    ]
    return [*found, col(AuditRow.event) == event] if event else found


def _spellings(word: str) -> set[str]:
    """Details are stored as ASCII JSON: `M\\u00fcller`."""
    plain = spellings(word)
    return plain | {json.dumps(each)[1:-1] for each in plain if not each.isascii()}


def _entry(row: Any) -> AuditEntry:
    try:
        details = dict(json.loads(row.details))
    except (ValueError, TypeError):  # A log that was tampered with must still be readable.
        details = {"unreadable": row.details}
    return AuditEntry(
        sequence=row.sequence,
        time=to_datetime(row.time_ms),
        actor=row.actor,
        event=row.event,
        request=row.request_id,
        details=details,
        hash=row.hash,
    )


def _all_as_json(session: Session) -> Iterator[dict[str, Any]]:
    for row in session.connection().execute(select(AuditRow).order_by(col(AuditRow.sequence))):
        yield _entry(row).model_dump(mode="json")


def _write_json(path: Path, entries: Iterator[dict[str, Any]]) -> None:
    with path.open("w", encoding="utf-8") as file:
        json.dump(list(entries), file, indent=2)


def _write_csv(path: Path, entries: Iterator[dict[str, Any]]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(AuditEntry.model_fields))
        writer.writeheader()
        for entry in entries:
            cells = {**entry, "details": json.dumps(entry["details"])}
            writer.writerow({name: spreadsheet_safe(str(c or "")) for name, c in cells.items()})
