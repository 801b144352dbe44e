"""Backs up a workspace to one file, and restores it from one."""

import asyncio
import sqlite3
import tempfile
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path

from hitl_desktop.bank.payments.history import Restored
from hitl_desktop.bank.payments.restore import handed_over, record_restore
from hitl_desktop.bank.payments.schedules import suspend_all
from hitl_desktop.core.errors import HitlError, Refusal
from hitl_desktop.core.files import put_in_place
from hitl_desktop.core.paths import WorkspaceName
from hitl_desktop.core.text import storable
from hitl_desktop.engine.approvals import allowances, audit
from hitl_desktop.engine.loop import recovery
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.mcp_callers import Access
from hitl_desktop.engine.services.access import change_access, keep_the_stricter
from hitl_desktop.engine.storage import backups, lock, schema, series
from hitl_desktop.engine.storage.database import Database
from hitl_desktop.engine.storage.errors import explained
from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.engine.workspace.workspace import Workspace

_HOLDER = "the restoring of a backup"


async def back_up(options: Options, target: Path) -> None:
    """It only reads, so it works while a window or a command has the workspace open."""
    path = options.path
    if not path.exists() or not path.stat().st_size:
        async with Workspace.open_to_read(options):  # Makes a new one, or says what is wrong.
            pass
    await asyncio.to_thread(series.back_up, path, target)


async def restore(options: Options, backup: Path) -> Path | None:
    """Replace a workspace, which must not be open. Returns where its former state was kept.

    The backup is checked and brought up to date in a copy, so a bad one changes nothing.
    """
    path = options.path
    await asyncio.to_thread(_check, backup, options.workspace)
    async with _staging(options) as staged:
        with explained(path):
            await asyncio.to_thread(backups.copy_database, backup, staged.path)
        replaced, access = await _check_replacement(options, staged.data_dir)
        async with Workspace.open(staged) as workspace:
            await _record_restore(workspace, backup, replaced, access)
        return await asyncio.to_thread(_swap, staged.path, options)


async def start_afresh(options: Options) -> Path | None:
    """For a workspace that is damaged or missing. Returns where its file was kept."""
    path = options.path
    async with _staging(options) as staged:
        if path.exists() and not await asyncio.to_thread(backups.damage_in, path):
            raise Refusal("not_damaged", f"{path} is sound, so it was left as it is.")
        _, access = await _check_replacement(options, staged.data_dir)
        rules = access.model_dump(include={"window_only", "scripts_allowed"})
        async with Workspace.open(staged) as workspace:
            await workspace.write(lambda t: change_access(t, workspace.person, **rules))
        return await asyncio.to_thread(_swap, staged.path, options)


async def _check_replacement(options: Options, scratch: Path) -> tuple[Restored | None, Access]:
    """Refuses whoever may not replace it. Deleting or damaging its file lifts none of its rules."""
    path = options.path
    replaced, access = await _orders_and_access(path, scratch / "replaced" / path.name)
    if access is None and (last := await asyncio.to_thread(_last_backup, path)):
        _, access = await _orders_and_access(last, scratch / "last" / path.name)
        access = access and access.model_copy(
            update={"agents_allowed": False, "offered_servers": ()}
        )
    access = access or Access()
    access.require(options.person, "restore or replace this workspace")
    return replaced, access


def _last_backup(path: Path) -> Path | None:
    kept = (e for folder in series.folders_of(path) for e in series.kept_in(folder, path.stem))
    return next((each.path for each in kept), None)


@asynccontextmanager
async def _staging(options: Options) -> AsyncIterator[Options]:
    """Lock the workspace, so that no backup is pruned, and give a folder for its replacement."""
    path = options.path
    with ExitStack() as held:
        await asyncio.to_thread(held.enter_context, lock.own(path, _HOLDER, options.lock_wait_s))
        with explained(path):
            staging = tempfile.TemporaryDirectory(dir=path.parent, prefix=f".restore-{path.stem}-")
        folder = Path(held.enter_context(staging))
        yield replace(options, data_dir=folder, keeps_backups=False)


def _check(backup: Path, workspace: WorkspaceName) -> None:
    """In place and not in a copy, so that a full disk is not taken for damage."""
    if not backup.is_file():
        raise Refusal("bad_backup", f"There is no file {backup}.")
    if not backup.stat().st_size:
        raise Refusal("bad_backup", f"{backup} is empty.")
    if (damage := backups.damage_in(backup)) or not (holds := backups.contents_of(backup)):
        raise Refusal("bad_backup", f"{backup} is no backup, or is damaged ({damage}).")
    with explained(backup):
        schema.stored_revision(backup)  # Refuses a newer format.
    if (found := holds.workspace) != workspace:
        raise Refusal(
            "wrong_workspace", f"{backup} is a backup of the {found} workspace, not of {workspace}."
        )


async def _orders_and_access(path: Path, copy: Path) -> tuple[Restored | None, Access | None]:
    """From a copy, since an older format is migrated first. None if the file cannot tell."""
    access = None
    with suppress(HitlError, sqlite3.Error, OSError):
        if schema.stored_revision(path):
            copy.parent.mkdir()
            await asyncio.to_thread(backups.copy_database, path, copy)
            async with Database.open(copy, holder=_HOLDER, wait_s=0) as database:
                access = await database.read(Access.load)
                return await database.read(handed_over), access
    return None, access


async def _record_restore(
    workspace: Workspace, backup: Path, replaced: Restored | None, access: Access
) -> None:
    """What waited when the backup was made may have been approved and paid since."""
    person = workspace.person
    if workspace.name == "own":  # First, while the log still ends where the backup did.
        await workspace.write(lambda t: record_restore(t.session, replaced, person, t.now_ms))
    suspended = await workspace.write(lambda t: suspend_all(t.session, t.now_ms))
    unfinished = await workspace.read(lambda t: recovery.runs_in(t.session, "paused", "failed"))
    for run in unfinished:
        await workspace.loop.cancel(run.conversation_id, person)
    details = {"file": storable(backup.name), "runs_cancelled": len(unfinished), "via": person.via}
    details |= {"schedules_suspended": suspended} if suspended else {}

    def record(t: Transaction) -> None:
        # The backup cannot know which of them were revoked since.
        allowances.end_where(t.session, lambda _: True, "restored", person, t.now_ms)
        keep_the_stricter(t, person, access)
        audit.record(t.session, t.now_ms, person.name, "backup_restored", details)

    await workspace.write(record)


def _swap(staged: Path, options: Options) -> Path | None:
    with explained(path := options.path):
        kept = series.make_way(path, options.clock())
        put_in_place(staged, path)
    return kept
