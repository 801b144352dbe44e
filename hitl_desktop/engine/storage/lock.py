"""One process owns a workspace. The system frees the lock however that process ends."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from hitl_desktop.engine.storage.errors import StorageError


class WorkspaceBusy(StorageError):
    """Another process owns the workspace."""


def make_private(folder: Path) -> None:
    """Create the folder if need be, and take away everyone else's access."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    mode = stat.S_IMODE(folder.stat().st_mode)
    # A sticky folder, such as /tmp, belongs to everyone. The files in it are private anyway.
    if mode & 0o077 and not mode & stat.S_ISVTX:
        folder.chmod(mode & 0o700)


@contextmanager
def own(database: Path, holder: str, wait_s: float) -> Iterator[None]:
    lock = FileLock(database.with_suffix(".lock"), mode=0o600, thread_local=False)
    # Windows lets nobody else read a locked file, so the holder's name has a file of its own.
    note = database.with_suffix(".holder")
    try:
        make_private(database.parent)
        lock.acquire(timeout=wait_s)
        note.write_text(f"{holder} (process {os.getpid()})", encoding="utf-8")
        # What a killed restore left. The next owner knows that none is under way.
        for left in database.parent.glob(".restore-*"):
            if (
                left.name.startswith(f".restore-{database.stem}-")
                or (left / database.name).exists()
            ):
                shutil.rmtree(left, ignore_errors=True)
    except Timeout:
        other = note.read_text(encoding="utf-8") if note.exists() else ""
        raise WorkspaceBusy(
            f"The {database.stem} workspace is in use by {other or 'another process'}. "
            "Use that one, or close it and try again."
        ) from None
    except OSError as error:
        lock.release()
        raise StorageError(
            f"Cannot write to the data folder {database.parent}: {error.strerror}."
        ) from error
    try:
        yield
    finally:
        lock.release()
