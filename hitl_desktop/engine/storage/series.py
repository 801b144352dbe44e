"""The backups that the app makes by itself. Each gets a new name once it is whole and checked.

Whoever adds or removes one holds the workspace's lock.
"""

import re
import shutil
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path

from hitl_desktop.core.clock import local_date, to_datetime
from hitl_desktop.core.errors import HitlError, Refusal
from hitl_desktop.core.files import draft_in, put_in_place, replacing
from hitl_desktop.core.settings import Settings
from hitl_desktop.engine.storage.backups import (
    Contents,
    are_alike,
    contents_of,
    copy_checked,
    damage_in,
)
from hitl_desktop.engine.storage.engine import open_file
from hitl_desktop.engine.storage.errors import StorageError

SECOND_FOLDER_PREFIX = "hitl-desktop-backups-"
_STAMP = "%Y%m%d-%H%M%S"
_NAME = re.compile(
    r"(?P<workspace>\w+)-(?P<why>automatic|daily|before-restore|format)(-\d{4})?-"
    r"((?P<stamp>\d{8}-\d{6})(-n(?P<number>\d+)|-\d+)?|(?P<day>\d{4}-\d\d-\d\d))\.backup"
)


@dataclass(frozen=True, slots=True)
class Named:
    """What a backup's name says."""

    path: Path
    why: str
    number: int
    """Its place in its folder's series, whatever the clock said. 0 if it has none."""
    time_ms: int


@dataclass(frozen=True, slots=True)
class Kept(Named):
    holds: Contents
    size_bytes: int


def folder_of(database: Path) -> Path:
    return database.parent / "backups"


def second_folder_of(database: Path) -> Path | None:
    named = Settings.load(database.parent).second_backup_folder
    return Path(named) if named else None


def folders_of(database: Path) -> list[Path]:
    """With those that other computers keep in the second folder, which are only ever read."""
    folders = [folder_of(database)]
    with suppress(HitlError, OSError):
        if second := second_folder_of(database):
            others = set(second.parent.glob(f"{SECOND_FOLDER_PREFIX}*")) - {second}
            folders += [second, *sorted(others)]
    return folders


def has_backups(database: Path) -> bool:
    return any(kept_in(folder, database.stem) for folder in folders_of(database))


def named_in(folder: Path, workspace: str) -> list[Named]:
    """Newest first."""
    found = []
    with suppress(OSError):
        for path in folder.iterdir():
            if (name := _NAME.fullmatch(path.name)) and name["workspace"] == workspace:
                with suppress(OSError, ValueError):
                    number = int(name["number"] or 0)
                    found.append(Named(path, name["why"], number, _time_ms(path, name)))
    return sorted(found, key=lambda each: (each.number, each.time_ms), reverse=True)


def kept_in(folder: Path, workspace: str) -> list[Kept]:
    """Those that can be read, newest first."""
    found = []
    for each in named_in(folder, workspace):
        if holds := contents_of(each.path):
            with suppress(OSError):
                size = each.path.stat().st_size
                found.append(Kept(each.path, each.why, each.number, each.time_ms, holds, size))
    return found


def add(database: Path, why: str, now_ms: int, second_folder: Path | None = None) -> Named:
    """The new backup or, if nothing has changed since it, the last one."""
    folder, workspace = second_folder or folder_of(database), database.stem
    part = f".part-{workspace}-"
    try:
        if second_folder is None:
            folder.mkdir(mode=0o700, exist_ok=True)
        elif not folder.is_dir():  # Making it would fill the empty place where a stick belongs.
            raise StorageError("The folder is not there. Plug its disk in, or choose it again.")
        for left in folder.glob(f"{part}*"):  # By a process that was killed.
            shutil.rmtree(left, ignore_errors=True)
        with draft_in(folder, part) as draft:
            copy_checked(database, draft, folder)
            earlier = named_in(folder, workspace)
            # One made for a reason is kept longer, so a routine one cannot stand in for it.
            for last in earlier[:1]:
                is_as_safe = why == "automatic" or why.startswith(last.why)
                if is_as_safe and are_alike(draft, last.path) and contents_of(last.path):
                    return last
            number = earlier[0].number + 1 if earlier else 1
            target = folder / f"{workspace}-{why}-{to_datetime(now_ms):{_STAMP}}-n{number}.backup"
            put_in_place(draft, target)
    except OSError as error:
        raise StorageError(f"Cannot write to {folder}: {error.strerror}.") from error
    return Named(target, why, number, now_ms // 1000 * 1000)


def make_way(database: Path, now_ms: int) -> Path | None:
    """Keep all that is there, so that another file can take its place. Returns where it is kept.

    The file itself stays until then, and whole, in case this process is killed.
    """
    log = Path(f"{database}-wal")
    if database.exists() and database.stat().st_size and not damage_in(database):
        kept: Path | None = add(database, "before-restore", now_ms).path
        if log.exists() and log.stat().st_size:
            with closing(open_file(database)) as connection:
                if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    raise StorageError(f"Another program is reading {database}. Try again.")
    else:
        kept = _keep_bytes(database, log, now_ms)
    log.unlink(missing_ok=True)
    Path(f"{database}-shm").unlink(missing_ok=True)
    return kept


def back_up(database: Path, target: Path) -> None:
    """A backup that the person names. It replaces only an earlier such one of this workspace."""
    if _NAME.fullmatch(target.resolve().name) and any(
        target.resolve().parent == each.resolve() for each in folders_of(database)
    ):
        raise Refusal("bad_target", f"{target} is an automatic backup's name. Choose another.")

    def is_of_this_workspace(earlier: Path) -> bool:
        if earlier.name == database.name and earlier.with_suffix(".holder").exists():
            return False  # It is the workspace of another data folder.
        holds = contents_of(earlier)
        return holds is not None and holds.workspace == database.stem

    with replacing(target, database.parent, may_replace=is_of_this_workspace) as draft:
        copy_checked(database, draft, target)


def _keep_bytes(database: Path, log: Path, now_ms: int) -> Path | None:
    """Of a damaged file, and of a log that may have lost its file."""
    stem = f"{database.stem}-{to_datetime(now_ms):{_STAMP}}"
    folder, kept = folder_of(database), None
    while any(folder.glob(f"{stem}.damaged*")):
        stem += "+"
    for source, ending in ((log, "damaged-wal"), (database, "damaged")):
        if source.exists() and (source == database or source.stat().st_size):
            folder.mkdir(mode=0o700, exist_ok=True)
            with draft_in(folder, f".part-{database.stem}-") as draft:
                shutil.copyfile(source, draft)
                put_in_place(draft, kept := folder / f"{stem}.{ending}")
    return kept


def _time_ms(path: Path, name: re.Match[str]) -> int:
    if name["stamp"]:
        return int(datetime.fromisoformat(name["stamp"].replace("-", "T") + "Z").timestamp()) * 1000
    day, written_ms = date.fromisoformat(name["day"]), path.stat().st_mtime_ns // 1_000_000
    if local_date(written_ms) == day:
        return written_ms
    return int(datetime.combine(day, time()).timestamp()) * 1000  # It was copied here later.
