"""One copy of a workspace's file: making it, checking it, and telling what it holds."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from hitl_desktop.engine.storage.engine import connect, open_file
from hitl_desktop.engine.storage.errors import Damaged, StorageError, explained

_NO_WORKSPACE = "it holds no workspace"
_HEADER_BYTES = 100
_CHUNK_BYTES = 2**20
# Plain SQL, which fits every format.
_CONTENTS = """
    WITH held AS (SELECT id, kind FROM account WHERE kind != 'outside')
    SELECT EXISTS (SELECT 1 FROM held WHERE kind = 'practice'), (SELECT count(*) FROM held),
        (SELECT count(*) FROM entry WHERE account_id IN (SELECT id FROM held)),
        (SELECT count(*) FROM bill), EXISTS (SELECT 1 FROM audit_event)
    FROM alembic_version"""


@dataclass(frozen=True, slots=True)
class Contents:
    workspace: str
    accounts: int
    rows: int
    bills: int
    was_used: bool


def contents_of(path: Path) -> Contents | None:
    """None if it cannot be read as a workspace."""
    try:
        with closing(connect(path, read_only=True)) as connection:
            found = connection.execute(_CONTENTS).fetchone()
    except sqlite3.Error:
        return None
    if found is None:
        return None
    is_practice, accounts, rows, bills, was_used = found
    return Contents("practice" if is_practice else "own", accounts, rows, bills, bool(was_used))


def damage_in(path: Path) -> str | None:
    """Reads every page. A failure of the disk, and not of the file, is raised."""
    try:
        with explained(path), closing(connect(path, read_only=True)) as connection:
            (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
    except Damaged as error:
        return str(error.__cause__)
    if verdict != "ok":
        return " ".join(verdict.split())
    return None if contents_of(path) else _NO_WORKSPACE


def copy_database(source: Path, target: Path) -> None:
    """A consistent, private copy in one file, also of a file that is being written."""
    with explained(source):
        original = connect(source, read_only=True)
    with closing(original):
        target.touch(mode=0o600)
        with closing(open_file(target)) as copy:
            original.backup(copy)
            # Otherwise even reading the copy leaves two more files beside it.
            copy.execute("PRAGMA journal_mode = DELETE")


def copy_checked(database: Path, draft: Path, destination: Path) -> None:
    """Raises unless `draft` has become a sound copy. An error names the side that is at fault."""
    try:
        copy_database(database, draft)
    except sqlite3.Error as error:
        if not (damage := damage_in(database)):
            raise StorageError(f"Cannot write to {destination}: {error}.") from error
    else:
        damage = damage_in(draft)
    if damage:
        raise Damaged(
            database,
            f"The database {database} is damaged ({damage}), so no backup was made and any "
            "earlier one is kept.",
        )


def are_alike(copy: Path, other: Path) -> bool:
    """Byte for byte, but for the header, which counts the times that a file was written."""
    try:
        with copy.open("rb") as one, other.open("rb") as two:
            one.seek(_HEADER_BYTES)
            two.seek(_HEADER_BYTES)
            while (chunk := one.read(_CHUNK_BYTES)) == two.read(_CHUNK_BYTES):
                if not chunk:
                    return True
    except OSError:
        pass
    return False
