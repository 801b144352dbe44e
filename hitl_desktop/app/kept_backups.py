"""The automatic backups that there are, how the last one went, and the second folder."""

import hashlib
import os
import platform
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from hitl_desktop.core.clock import to_datetime
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.paths import database_path
from hitl_desktop.core.settings import Settings
from hitl_desktop.engine.storage import series
from hitl_desktop.engine.storage.backups import damage_in
from hitl_desktop.engine.storage.errors import StorageError
from hitl_desktop.engine.workspace.automatic_backups import Outcome
from hitl_desktop.engine.workspace.options import Options

WHY_TITLES = {
    "automatic": "Automatic",
    "daily": "Daily",
    "before-restore": "Before a restore",
    "format": "Before an upgrade",
}


@dataclass(frozen=True, slots=True)
class KeptBackup:
    file: Path
    time: datetime
    why: str
    accounts: int
    rows: int
    bills: int
    in_second_folder: bool


@dataclass(frozen=True, slots=True)
class BackupStatus:
    last_good: datetime | None
    problem: str | None
    """Why the last try failed."""
    second_folder: Path | None
    second_written: datetime | None
    second_problem: str | None


def kept_backups(options: Options) -> list[KeptBackup]:
    """Newest first, and those of the second folder last. It reads files, so give it a thread."""
    folders = series.folders_of(database_path(options.data_dir, options.workspace))
    return [
        KeptBackup(
            each.path,
            to_datetime(each.time_ms),
            each.why,
            each.holds.accounts,
            each.holds.rows,
            each.holds.bills,
            folder != folders[0],
        )
        for folder in folders
        for each in series.kept_in(folder, options.workspace)
    ]


def backup_status(data_dir: Path, outcome: Outcome | None = None) -> BackupStatus:
    """Of My money. It reads the last backup in full, so give it a thread."""
    database, outcome = database_path(data_dir, "own"), outcome or Outcome.load(data_dir)
    named = series.named_in(series.folder_of(database), "own")
    last_good = next((to_datetime(each.time_ms) for each in named if _is_good(each.path)), None)
    if (second := series.second_folder_of(database)) is None:
        return BackupStatus(last_good, outcome.problem, None, None, None)
    written = None if outcome.second_written_ms is None else to_datetime(outcome.second_written_ms)
    return BackupStatus(last_good, outcome.problem, second.parent, written, outcome.second_problem)


def set_second_folder(data_dir: Path, chosen: Path | None) -> None:
    """Backups go to a folder inside `chosen`, which is made only now.

    So an unplugged stick is noticed, and two computers that share a folder prune only their own.
    """
    inner = None
    if chosen is not None:
        if chosen.resolve().is_relative_to(data_dir.resolve()):
            raise Refusal("bad_target", "Choose a folder outside the app's data folder.")
        if chosen.name.startswith(series.SECOND_FOLDER_PREFIX):
            chosen = chosen.parent
        whose = hashlib.sha256(os.fsencode(f"{platform.node()} {data_dir.resolve()}")).hexdigest()
        inner = chosen.absolute() / f"{series.SECOND_FOLDER_PREFIX}{whose[:8]}"
        try:
            inner.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise StorageError(f"Cannot write to {chosen}: {error.strerror}.") from error
    Settings.change(data_dir, second_backup_folder=inner and str(inner))
    Outcome(problem=Outcome.load(data_dir).problem).save(data_dir)


def _is_good(backup: Path) -> bool:
    try:
        return damage_in(backup) is None
    except StorageError:
        return False
