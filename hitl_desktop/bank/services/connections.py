"""Feeds and folders that bring things into My money. No tool or model reaches this."""

import asyncio
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from sqlmodel import Session, col, delete, select

from hitl_desktop.bank.connections import folder, periods
from hitl_desktop.bank.connections.tables import ConnectionRow, FolderFileRow, Kind
from hitl_desktop.bank.formats.statements.questions import Answers, Interview
from hitl_desktop.bank.formats.statements.records import Reading
from hitl_desktop.bank.statements.plans import File
from hitl_desktop.bank.statements.tables import ImportRow
from hitl_desktop.core.clock import DAY_MS, to_datetime
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.ids import new_id
from hitl_desktop.core.text import storable
from hitl_desktop.engine.approvals import audit
from hitl_desktop.engine.approvals.requests import Decider
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.models import keys
from hitl_desktop.engine.services.service import Service

if TYPE_CHECKING:
    from hitl_desktop.bank.services.folders import Scan
    from hitl_desktop.bank.services.statements import Preview

MAX_CONNECTIONS = 10
MAX_REQUESTS_A_DAY = 24
"""SimpleFIN's limit."""
SYNC_EVERY_MS = DAY_MS // 3

_MAX_REQUESTS_A_SYNC = 5
_NO_KEYRING = (
    "The link is a password, and only the system's keyring may keep it. Unlock or install one. "
    "Your token has not been used."
)


@dataclass(frozen=True, slots=True)
class Connection:
    id: str
    kind: str
    name: str
    last_sync: datetime | None
    error: str | None
    needs_answer: bool


@dataclass(frozen=True, slots=True)
class Synced:
    connection: Connection
    result: "Preview | None"
    """None if nothing could be fetched. With open questions, nothing was imported."""
    scan: "Scan | None" = None
    """Of a folder, which has no result."""


@dataclass(frozen=True, slots=True)
class WaitingStatement:
    id: int
    path: Path


class Connections(Service):
    async def listed(self) -> list[Connection]:
        return await self._workspace.read(lambda t: list(map(_view, _all(t.session))))

    async def waits_ms(self) -> dict[str, int]:
        """How long until each feed is to be synced unasked. A failed try counts too."""

        def read(t: Transaction) -> dict[str, int]:
            feeds = (each for each in _all(t.session) if each.kind == "simplefin")
            last = {each.id: max(each.requests_ms, default=0) for each in feeds}
            ago = {each: abs(t.now_ms - time_ms) for each, time_ms in last.items()}
            return {each: max(SYNC_EVERY_MS - passed, 0) for each, passed in ago.items()}

        return await self._workspace.read(read)

    async def add_simplefin(self, token: str) -> Connection:
        from hitl_desktop.bank.connections import simplefin  # Its HTTP client is slow to import.

        connection_id = await self._new_id()
        # A token works once, so the keyring is tried first.
        if not await asyncio.to_thread(_keep, connection_id, "not claimed yet"):
            raise Refusal("no_keyring", _NO_KEYRING)
        try:
            link = await simplefin.claim(token)
            if not await asyncio.to_thread(_keep, connection_id, link):
                raise Refusal("no_keyring", "The keyring did not keep the link. Use a new token.")
            return await self._change(_add, connection_id, "simplefin", simplefin.host_of(link))
        except Refusal:
            await asyncio.to_thread(keys.forget_secret, connection_id)
            raise

    async def add_folder(self, path: Path) -> Connection:
        connection_id, path = (
            await self._new_id(),
            await asyncio.to_thread(path.expanduser().resolve),
        )
        await asyncio.to_thread(folder.entries, path)
        # Opening a database's file a second time would drop the locks on it.
        if path == self._workspace.options.data_dir.resolve():
            raise Refusal("bad_target", "That is the app's own folder. Choose another.")
        if storable(str(path)) != str(path):
            raise Refusal("bad_target", "The folder's name is not valid text. Rename it.")
        if any(each.name == str(path) for each in await self.listed()):
            raise Refusal("added_before", f"{path} is watched already.")
        return await self._change(_add, connection_id, "folder", str(path))

    async def _new_id(self) -> str:
        if self._workspace.name != "own":
            raise Refusal("practice_bank", "Only My money can have a connection.")
        if len(await self.listed()) >= MAX_CONNECTIONS:
            raise Refusal("too_many", f"There can be {MAX_CONNECTIONS} connections. Remove one.")
        return new_id("con")

    async def remove(self, connection_id: str) -> Connection:
        """What it brought stays."""
        if (await self._connection(connection_id)).kind == "simplefin":
            await asyncio.to_thread(keys.forget_secret, connection_id)
        return await self._change(_remove, connection_id)

    async def sync(self, connection_id: str, answers: Answers | None = None) -> Synced:
        if (connection := await self._connection(connection_id)).kind == "folder":
            return await self._scan(connection)
        from hitl_desktop.bank.services.statements import Statements  # It would slow every launch.

        statements, result = Statements(self._workspace), None
        try:
            file = await self._fetch(connection_id)
            result = await statements.preview(file, answers or {})
            if not result.open_questions:
                result = await statements.apply(result)
        except Refusal as refusal:
            return Synced(await self._note(connection_id, [str(refusal)]), None)
        if result.open_questions:
            asked = f"The new rows wait for your answer. {result.open_questions[0].text}"
            return Synced(await self._note(connection_id, [asked], needs_answer=True), result)
        return Synced(await self.note_imported(connection_id, result), result)

    async def _connection(self, connection_id: str) -> Connection:
        return await self._workspace.read(lambda t: _view(_find(t.session, connection_id)))

    async def _scan(self, connection: Connection) -> Synced:
        from hitl_desktop.bank.services.folders import Folders  # It would slow every launch.

        try:
            scan = await Folders(self._workspace).scan(connection.id, Path(connection.name))
        except Refusal as refusal:
            return Synced(await self._note(connection.id, [str(refusal)]), None)
        return Synced(await self._note(connection.id, [], is_done=True), None, scan)

    async def waiting_statements(self) -> list[WaitingStatement]:
        rows = select(FolderFileRow.id, ConnectionRow.name, FolderFileRow.name).join(ConnectionRow)
        is_new = col(FolderFileRow.sha256).not_in(select(ImportRow.file_sha256))
        waiting = rows.where(FolderFileRow.is_waiting, is_new).order_by(col(FolderFileRow.id))
        found = await self._workspace.read(lambda t: t.session.exec(waiting).all())
        return [WaitingStatement(its_id, Path(path) / name) for its_id, path, name in found]

    async def note_imported(self, connection_id: str, result: "Preview") -> Connection:
        """The server's own messages stay, such as that a bank wants a new login."""
        return await self._note(connection_id, result.file.reading.warnings, is_done=True)

    async def _note(
        self, its_id: str, said: Sequence[str], *, is_done: bool = False, needs_answer: bool = False
    ) -> Connection:
        def write(t: Transaction) -> Connection:
            row = _find(t.session, its_id)
            row.error, row.needs_answer = " ".join(said) or None, needs_answer
            row.synced_ms = t.now_ms if is_done else row.synced_ms
            return _view(row)

        return await self._workspace.write(write)

    async def _fetch(self, connection_id: str) -> File:
        from hitl_desktop.bank.connections import simplefin

        known, row = await self._workspace.read(
            lambda t: (periods.reached(t.session), _view(_find(t.session, connection_id)))
        )

        async def request(first_day: date, last_day: date) -> Reading:
            await self._workspace.write(lambda t: _count_request(t, connection_id))
            if (link := await asyncio.to_thread(keys.read_secret, connection_id)) is None:
                cause = "The keyring does not have its link. Unlock it, or add a new connection."
                raise Refusal("no_link", cause)
            return await simplefin.fetch(link, first_day, last_day)

        today = to_datetime(self._workspace.options.clock()).astimezone(UTC).date()
        first = today - (periods.USUAL if row.last_sync else periods.LONGEST)
        reading = await request(first, today)
        wanted = periods.first_wanted(reading, known, today)
        for _ in range(_MAX_REQUESTS_A_SYNC - 1):
            if wanted < first:
                last = first - timedelta(1)
                first = max(wanted, last - periods.LONGEST)
                periods.add_earlier(reading, await request(first, last), first)
        if wanted < first:
            reading.warnings.append(f"Rows from before {first} were not fetched. Import a file.")
        sha256 = hashlib.sha256(repr(reading.statements).encode()).hexdigest()
        return File(row.name, sha256, reading, Interview(), None)


def _keep(name: str, secret: str) -> bool:
    return keys.store_secret(name, secret, or_in_memory=False)


def _all(session: Session) -> Sequence[ConnectionRow]:
    return session.exec(select(ConnectionRow).order_by(col(ConnectionRow.created_ms))).all()


def _find(session: Session, connection_id: str) -> ConnectionRow:
    if row := session.get(ConnectionRow, connection_id):
        return row
    raise Refusal("unknown_connection", f"There is no connection {connection_id!r}.")


def _view(row: ConnectionRow) -> Connection:
    synced = to_datetime(row.synced_ms) if row.synced_ms else None
    return Connection(row.id, row.kind, row.name, synced, row.error, row.needs_answer)


def _add(
    session: Session, its_id: str, kind: Kind, name: str, by: Decider, now_ms: int
) -> Connection:
    row = ConnectionRow(id=its_id, kind=kind, name=name, created_ms=now_ms)
    session.add(row)
    details = {"id": row.id, "name": name, "kind": row.kind, "via": by.via}
    audit.record(session, now_ms, by.name, "connection_added", details)
    return _view(row)


def _remove(session: Session, connection_id: str, by: Decider, now_ms: int) -> Connection:
    session.exec(delete(FolderFileRow).where(col(FolderFileRow.connection_id) == connection_id))
    session.delete(row := _find(session, connection_id))
    details = {"id": row.id, "name": row.name, "via": by.via}
    audit.record(session, now_ms, by.name, "connection_removed", details)
    return _view(row)


def _count_request(t: Transaction, connection_id: str) -> None:
    row = _find(t.session, connection_id)
    recent = [each for each in row.requests_ms if abs(t.now_ms - each) < DAY_MS]
    if len(recent) >= MAX_REQUESTS_A_DAY:
        cause = f"SimpleFIN allows {MAX_REQUESTS_A_DAY} requests a day. Try again later."
        raise Refusal("too_often", cause)
    row.requests_ms = [*recent, t.now_ms]
