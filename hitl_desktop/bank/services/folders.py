"""Reads what has come into a watched folder. Nobody chose these files, so none changes a debt."""

import asyncio
import hashlib
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from sqlmodel import Session, col, select

from hitl_desktop.bank.bills import store
from hitl_desktop.bank.bills.standing import find_bill
from hitl_desktop.bank.connections import folder
from hitl_desktop.bank.connections.folder import Entry
from hitl_desktop.bank.connections.tables import ConnectionRow, FolderFileRow
from hitl_desktop.bank.formats.statements.records import MAX_FILE_BYTES
from hitl_desktop.bank.services.bill_files import STATEMENT, BillFinder, Found, looks_like_statement
from hitl_desktop.bank.services.bills import Taken, take_in
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.files import load_file
from hitl_desktop.core.text import storable
from hitl_desktop.engine.approvals import audit
from hitl_desktop.engine.approvals.requests import Decider
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.services.service import Service

_LISTED_FILES = 1_000
_WAITS = Refusal(STATEMENT, "It is a statement, and waits for your preview.")


@dataclass(frozen=True, slots=True)
class Scan:
    taken: list[Taken] = field(default_factory=list)
    recent: list[Path] = field(default_factory=list)
    """Files that may yet change."""
    is_complete: bool = True
    """False if one is still being written."""


class Folders(Service):
    async def scan(self, connection_id: str, path: Path) -> Scan:
        rows = await self._workspace.read(lambda t: _seen(t.session, connection_id))
        listed = await asyncio.to_thread(folder.entries, path)
        new = [each for each in listed if _stored(each) not in rows]
        steady = new
        if any(each.is_fresh for each in new):
            await asyncio.sleep(folder.SETTLE_SECONDS)
            again = set(await asyncio.to_thread(folder.entries, path))
            steady = [each for each in new if each in again]
        taken: list[Taken] = []
        with closing(BillFinder()) as finder:
            for entry in steady:
                taken += await self._take(finder, connection_id, path, entry)
        if gone := {each for each, waits in rows.items() if waits} - set(map(_stored, listed)):
            await self._workspace.write(lambda t: _forget(t.session, connection_id, gone))
        return Scan(taken, [path / e.name for e in listed if e.is_recent], steady == new)

    async def files(self, connection_id: str) -> list[Taken]:
        """Newest first."""
        rows = select(FolderFileRow.taken).where(FolderFileRow.connection_id == connection_id)
        newest = rows.order_by(col(FolderFileRow.id).desc()).limit(_LISTED_FILES)
        found = await self._workspace.read(lambda t: t.session.exec(newest).all())
        return [Taken(**each) for taken in found for each in taken]

    async def put_aside(self, statement_id: int) -> None:
        """After its import, or instead of one."""

        def write(t: Transaction) -> None:
            if row := t.session.get(FolderFileRow, statement_id):
                row.is_waiting = False
                row.taken = [each | {"reason": "It is a statement."} for each in row.taken]

        await self._workspace.write(write)

    async def _take(self, finder: BillFinder, its_id: str, path: Path, entry: Entry) -> list[Taken]:
        name, data, found = storable(entry.name), b"", list[Found]()
        try:
            data = await asyncio.to_thread(load_file, path / entry.name, MAX_FILE_BYTES)
        except Refusal as refusal:
            if refusal.code != "file_too_large":
                return [Taken(name, "no_bill", str(refusal))]  # It may be locked just now.
            found = [Found(name, refusal=refusal)]
        if not found and len(data) != entry.size:
            return []  # It has changed since the listing, and the next scan sees that.
        row = FolderFileRow(connection_id=its_id, taken=[], sha256="", **_stored(entry)._asdict())
        row.sha256 = (await asyncio.to_thread(hashlib.sha256, data)).hexdigest() if data else ""
        twin = await self._workspace.read(lambda t: _same_content(t.session, row.sha256))
        if twin and not twin[1]:
            found = [Found(name, refusal=Refusal("same_bill", f"It was read as {twin[0]}."))]
        elif not found and await looks_like_statement(path / entry.name):
            found, row.is_waiting = [Found(name, refusal=_WAITS)], True
        elif not found:
            found = [_held(each) async for each in finder.in_data(data, name)]
        for each in found:
            if each.refusal and each.refusal.code == "broken_install":
                return [Taken(name, "no_bill", str(each.refusal))]  # It is not the file's fault.
        by = Decider(audit.APP, "folder")
        return await self._workspace.write(lambda t: _store(t, row, data, found, by))


def _stored(entry: Entry) -> Entry:
    return entry._replace(name=storable(entry.name))


def _seen(session: Session, connection_id: str, name: str = "") -> dict[Entry, bool]:
    """With whether each waits."""
    query = select(FolderFileRow).where(FolderFileRow.connection_id == connection_id)
    rows = session.exec(query.where(FolderFileRow.name == name) if name else query)
    return {Entry(e.name, e.size, e.modified_ns): e.is_waiting for e in rows}


def _forget(session: Session, connection_id: str, gone: set[Entry]) -> None:
    """A statement that went before its preview waits again if it comes back."""
    query = select(FolderFileRow).where(FolderFileRow.connection_id == connection_id)
    for row in session.exec(query.where(FolderFileRow.is_waiting)).all():
        if Entry(row.name, row.size, row.modified_ns) in gone:
            session.delete(row)


def _same_content(session: Session, sha256: str) -> tuple[str, bool] | None:
    """Its earlier name, and whether it still waits under that."""
    rows = select(FolderFileRow.name, FolderFileRow.is_waiting).where(
        FolderFileRow.sha256 == sha256
    )
    return (
        session.exec(rows.order_by(col(FolderFileRow.is_waiting).desc())).first()
        if sha256
        else None
    )


def _held(found: Found) -> Found:
    """Also one that only may be a credit note, which an earlier answer could settle."""
    if found.draft is None:
        return found
    reading = found.draft.reading
    is_held = "credit_note" in (reading.exemption, reading.suspected) or reading.terms.is_correction
    return replace(found, draft=replace(found.draft, reading=replace(reading, is_held=is_held)))


def _store(
    t: Transaction, row: FolderFileRow, data: bytes, found: list[Found], by: Decider
) -> list[Taken]:
    """The bills and the note that the file was read commit together."""
    session = t.session
    # Another scan may have been quicker.
    is_read = Entry(row.name, row.size, row.modified_ns) in _seen(
        session, row.connection_id, row.name
    )
    if is_read or session.get(ConnectionRow, row.connection_id) is None:
        return []
    same_name = select(FolderFileRow).where(
        FolderFileRow.connection_id == row.connection_id,
        (col(FolderFileRow.name) == row.name)
        | (col(FolderFileRow.is_waiting) & (col(FolderFileRow.sha256) == row.sha256)),
    )
    for earlier in session.exec(same_name).all():
        earlier.is_waiting = False
        is_start = earlier.size < row.size and earlier.sha256 in (
            "",
            hashlib.sha256(data[: earlier.size]).hexdigest(),
        )
        if is_start:  # Its writer had paused, so what was read of it goes.
            for each in earlier.taken:
                if each["outcome"] in ("added", "needs_answer"):
                    _withdraw(t, each["bill_id"], by)
            session.delete(earlier)
    taken = [take_in(t, each, by) for each in found]
    row.taken = [asdict(each) for each in taken]
    session.add(row)
    return taken


def _withdraw(t: Transaction, bill_id: str, by: Decider) -> None:
    with suppress(Refusal):  # The person has removed it.
        bill = find_bill(t.session, bill_id, t.now_ms)
        if not (bill.row.given or bill.has_payments):
            store.remove_bill(t.session, bill_id, by, t.now_ms)
