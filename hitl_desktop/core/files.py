"""Reading a file up to a limit, and the one way to write one: whole, or not at all."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.paths import WORKSPACE_NAMES

_DATABASE_HEADER = b"SQLite format 3\0"
_WORKSPACE_FILES = frozenset(
    f"{name}.sqlite3{side}" for name in WORKSPACE_NAMES for side in ("", "-wal", "-shm")
)


def load_file(path: Path, max_bytes: int) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise Refusal("unreadable_file", f"{path} is not a file.")
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise Refusal("unreadable_file", f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > max_bytes:
        raise Refusal("file_too_large", f"{path.name} is larger than {max_bytes // 2**20} MiB.")
    return data


def is_database(path: Path) -> bool:
    """Never ask this of an open workspace: closing a file drops the process's locks on it."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(len(_DATABASE_HEADER)) == _DATABASE_HEADER
    except OSError:
        return False


@contextmanager
def replacing(
    target: Path,
    data_dir: Path | None = None,
    *,
    may_replace: Callable[[Path], bool] = lambda _: False,
) -> Iterator[Path]:
    """A private draft that becomes `target` when it is complete.

    It never replaces a workspace's file, nor a backup unless `may_replace` says so.
    """
    try:
        real = target.resolve()
        if data_dir and real.parent == data_dir.resolve() and real.name.lower() in _WORKSPACE_FILES:
            raise Refusal("bad_target", f"{target} is a workspace itself. Choose another file.")
        if is_database(real) and not may_replace(real):
            raise Refusal(
                "bad_target",
                f"{target} is a backup or database that this would destroy. Choose another file.",
            )
        if target.is_dir():
            raise Refusal("unwritable_file", f"Cannot write {target}: it is a folder.")
        if target.exists() and not target.is_file():  # A pipe or a device, such as /dev/stdout.
            yield target
            return
        with draft_in(real.parent) as draft:
            yield draft
            put_in_place(draft, real)
    except OSError as error:
        raise Refusal("unwritable_file", f"Cannot write {target}: {error.strerror}.") from error


@contextmanager
def draft_in(folder: Path, prefix: str = ".hitl-") -> Iterator[Path]:
    """A private file that is removed again unless it is put in place."""
    with tempfile.TemporaryDirectory(dir=folder, prefix=prefix) as private:
        draft = Path(private) / "draft"
        draft.touch(mode=0o600)
        yield draft


def put_in_place(draft: Path, target: Path) -> None:
    """The content reaches the disk before the name does, so a power cut leaves no part file."""
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    draft.replace(target)
    with suppress(OSError):  # Windows and some network shares cannot sync a folder.
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
