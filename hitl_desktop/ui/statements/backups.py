"""Choosing a backup to restore, also for a workspace that will not open."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from hitl_desktop.app import backups
from hitl_desktop.app.kept_backups import WHY_TITLES, KeptBackup, kept_backups
from hitl_desktop.core.errors import HitlError
from hitl_desktop.core.paths import WORKSPACE_TITLES
from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.ui.kit.dialogs import Dialog, accepted, choose_files, confirm
from hitl_desktop.ui.kit.formats import format_count, format_time
from hitl_desktop.ui.kit.layout import Notice
from hitl_desktop.ui.kit.tables import Column, Table
from hitl_desktop.ui.kit.tasks import start
from hitl_desktop.ui.kit.text import Button, Label

BACKUP_FILES = "Backups (*.backup)"
_TABLE_PX = 270
_COLUMNS: Sequence[Column[KeptBackup]] = (
    Column("Made", lambda each: format_time(each.time), 20),
    Column("Kind", lambda each: "Second folder" if each.in_second_folder else WHY_TITLES[each.why]),
    Column("Accounts", lambda each: format_count(each.accounts), 8, numeric=True),
    Column("Rows", lambda each: format_count(each.rows), 8, numeric=True),
    Column("Bills", lambda each: format_count(each.bills), 6, numeric=True),
)


class RestoreDialog(Dialog):
    """Accepted with `backup` set or, to start afresh, None."""

    def __init__(
        self, parent: QWidget | None, options: Options, kept: list[KeptBackup], damage: str = ""
    ) -> None:
        title = WORKSPACE_TITLES[options.workspace]
        heading = f"“{title}” cannot be opened" if damage else f"Restore “{title}”"
        super().__init__(parent, heading, width_px=660)
        self.backup: Path | None = None
        if damage:
            self.body.addWidget(Notice(damage, "danger"))
        text = (
            "Choose a backup. Your accounts, chats, payments and limits become what they are in "
            "it, and requests that waited there are cancelled. What it replaces is kept."
        )
        self.body.addWidget(Label(text, wrap=True))
        self.leave = Button("Cancel", self.reject, "quiet")
        self.add_buttons(self.leave)
        if damage:
            self.add_buttons(Button("Start afresh…", lambda: start(self, self._start_afresh())))
        self.add_buttons(Button("Choose a file…", lambda: start(self, self._choose_file())))
        if kept:
            self._offer(kept, Button("Restore", self.accept, "primary" if damage else "danger"))
        else:
            self.body.addWidget(Label("The app has made no backup of it yet.", tone="muted"))
        self.leave.setFocus()

    def _offer(self, kept: list[KeptBackup], restore: Button) -> None:
        def select(chosen: KeptBackup | None) -> None:
            self.backup = chosen.file if chosen else None
            restore.setEnabled(chosen is not None)

        self.table = Table("Backups", _COLUMNS)
        self.table.setMinimumHeight(_TABLE_PX)
        self.table.row_selected.connect(select)
        self.table.set_rows(kept)
        # Few people come for a backup of the workspace that they have just emptied.
        self.table.selectRow(next((n for n, e in enumerate(kept) if e.rows or e.bills), 0))
        self.body.addWidget(self.table, 1)
        self.add_buttons(restore)

    async def _choose_file(self) -> None:
        for path in (await choose_files(self, "Restore a backup", BACKUP_FILES))[:1]:
            if await confirm(self, "Restore this backup?", path.name, "Restore", danger=True):
                self.backup = path
                self.accept()

    async def _start_afresh(self) -> None:
        text = "The workspace begins anew. Its backups and any damaged file are kept."
        if await confirm(self, "Start afresh?", text, "Start afresh", danger=True):
            self.backup = None
            self.accept()


async def restore_dialog(
    parent: QWidget | None, options: Options, damage: str = ""
) -> RestoreDialog:
    return RestoreDialog(parent, options, await asyncio.to_thread(kept_backups, options), damage)


async def offer_recovery(
    parent: QWidget | None, options: Options, damage: str, leave: str = "Cancel"
) -> str | None:
    """Returns what was done, or None. A backup that fails leads back to the choice."""
    while True:
        dialog = await restore_dialog(parent, options, damage)
        dialog.leave.setText(leave)
        if not await accepted(dialog):
            return None
        try:
            if dialog.backup is None:
                return kept_in(await backups.start_afresh(options))
            return kept_in(await backups.restore(options, dialog.backup))
        except HitlError as error:
            damage = str(error)


def kept_in(path: Path | None) -> str:
    return f"What it replaced is kept in:\n{path}" if path else "There was nothing to replace."
