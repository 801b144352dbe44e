import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy.exc import DBAPIError, OperationalError, ProgrammingError

from hitl_desktop.core.errors import HitlError

DATABASE_FAILURES = (OperationalError, sqlite3.OperationalError)
"""The database failed, not the work. The transaction is undone, and can be tried again."""


class StorageError(HitlError):
    """The workspace's file cannot be used. Whatever was committed is still in it."""


class Damaged(StorageError):
    """The file itself is at fault, so a backup would help."""

    def __init__(self, path: Path, fault: str) -> None:
        command = f"hitl-desktop --workspace {path.stem}"
        super().__init__(
            f"{fault} Restore a backup or start afresh, in the window or with "
            f"`{command} backups`, `restore FILE` and `start-afresh`."
        )
        self.fault = fault
        """Without the advice, for the window."""


_DAMAGED = "is damaged or is not a database"
_CAUSES = {
    sqlite3.SQLITE_FULL: "cannot grow, because the disk is full. Free some space and try again",
    sqlite3.SQLITE_IOERR: "cannot be read or written. The disk may be full or failing",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check the permissions of it and its folder",
    sqlite3.SQLITE_READONLY: "is not writable. Check the permissions of it and its folder",
    sqlite3.SQLITE_BUSY: "is locked by another program. Close that program and try again",
}


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn a failure of SQLite or of the disk into a message that names the cause."""
    try:
        yield
    except (sqlite3.ProgrammingError, ProgrammingError):
        raise  # The caller's mistake, such as an id that is no string. The file is fine.
    except (DBAPIError, sqlite3.Error) as error:
        raise _explain(error, path) from error
    except OSError as error:
        raise StorageError(f"Cannot use {error.filename or path}: {error.strerror}.") from error


def _explain(error: BaseException, path: Path) -> StorageError:
    # Rolling back after a failure can fail too. The first error is the one that names the cause.
    earlier: BaseException | None = error
    while earlier := earlier and earlier.__context__:
        error = earlier if isinstance(earlier, sqlite3.Error) else error
    # The low byte of an extended result code is its primary code.
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    cause = _CAUSES.get(code, "cannot be used")
    message = f"The database {path} {cause} ({error})."
    return Damaged(path, message) if cause == _DAMAGED else StorageError(message)
