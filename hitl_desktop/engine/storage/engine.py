"""How a connection to a workspace's file is set up."""

import os
import sqlite3
from pathlib import Path
from urllib.parse import quote

from sqlalchemy import Engine, StaticPool, create_engine


def open_file(path: Path, how: str = "mode=rw") -> sqlite3.Connection:
    """A plain connection to a file that exists, such as a backup."""
    # With its slashes quoted too, SQLite cannot take the start of a UNC path for a host.
    uri = f"file:{quote(bytes(path.absolute()), safe='')}?{how}"
    # The driver's own transaction handling begins too late, after the reads that a write rests on.
    connection = sqlite3.connect(uri, uri=True, isolation_level=None)
    # On macOS, a plain fsync leaves the data in the drive's cache. Other systems ignore these.
    connection.execute("PRAGMA fullfsync = ON")
    connection.execute("PRAGMA checkpoint_fullfsync = ON")
    return connection


def connect(path: Path, *, read_only: bool) -> sqlite3.Connection:
    if read_only:
        return _reader(path)
    connection = open_file(path)
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")
    # Without this, INSERT OR REPLACE slips past the append-only triggers.
    connection.execute("PRAGMA recursive_triggers = ON")
    # What is deleted leaves the file. Builds of SQLite differ in their default.
    connection.execute("PRAGMA secure_delete = ON")
    return connection


def engine_for(driver: sqlite3.Connection) -> Engine:
    return create_engine(
        "sqlite://", creator=lambda: driver, poolclass=StaticPool, hide_parameters=True
    )


def _reader(path: Path) -> sqlite3.Connection:
    """Even a reader makes a log and a shared index beside the file, if the disk lets it."""
    connection = open_file(path, "mode=ro")
    try:
        connection.execute("PRAGMA schema_version")
        return connection
    except sqlite3.Error as error:
        connection.close()
        if error.sqlite_errorname.startswith("SQLITE_IOERR_SHM"):
            how = "mode=rw"  # The disk is full.
        elif error.sqlite_errorname not in ("SQLITE_CANTOPEN", "SQLITE_READONLY_DIRECTORY"):
            raise
        elif not Path(f"{path.resolve()}-wal").exists():
            how = "mode=ro&immutable=1"  # Nobody is writing, and the file has every commit.
        elif not os.access(path.resolve().parent, os.W_OK):
            how = "mode=ro&vfs=unix-none"  # Reads a crash's log, and takes no lock.
        else:
            raise
    connection = open_file(path, how)
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # A sole user needs no shared index.
    connection.execute("PRAGMA query_only = ON")
    return connection
