"""When My money was last backed up, and its second folder."""

import asyncio
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from hitl_desktop.app.kept_backups import BackupStatus, backup_status, set_second_folder
from hitl_desktop.engine.workspace.automatic_backups import Outcome
from hitl_desktop.ui.context import Context
from hitl_desktop.ui.kit.dialogs import accepted
from hitl_desktop.ui.kit.formats import format_time
from hitl_desktop.ui.kit.layout import STRETCH, Card, Notice, column, row
from hitl_desktop.ui.kit.tasks import start
from hitl_desktop.ui.kit.text import Button, Label, TextBlock

_AUTOMATIC = (
    "My money is backed up when it has changed: before you delete an account or an import, every "
    "four hours, and when the window closes. File › Restore a backup… lists them."
)
_SECOND = (
    "Each backup can also go to a stick or a synced folder, in case this disk fails. Backups are "
    "not encrypted, so whoever can read that folder can read your accounts."
)


def about_last(status: BackupStatus) -> str:
    last = "There is no backup yet."
    if status.last_good:
        last = f"The last good backup was made on {format_time(status.last_good)}."
    return f"The last try to back up failed. {status.problem} {last}" if status.problem else last


def about_second(status: BackupStatus) -> str:
    if status.second_folder is None:
        return ""
    last = "The second folder has no backup yet."
    if status.second_written:
        last = f"The second folder was last written on {format_time(status.second_written)}."
    return f"{last} {status.second_problem}" if status.second_problem else last


class BackupsPage(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._backups = context, context.workspace.backups
        self._data_dir = context.workspace.options.data_dir
        self._last, self._second, self._folder = Notice(), Notice(), TextBlock()
        self._now = Button("Back up now", self._back_up_now)
        self._stop = Button("Stop using it", lambda: start(self, self._use(None)), "quiet")
        choose = Button("Choose a folder…", lambda: start(self, self._choose()))
        here = Card(
            row(Label("Automatic backups", "strong"), STRETCH, self._now),
            Label(_AUTOMATIC, tone="muted", wrap=True),
            self._last,
        )
        second = Card(
            row(Label("Second folder", "strong"), STRETCH, self._stop, choose),
            Label(_SECOND, tone="muted", wrap=True),
            self._folder,
            self._second,
        )
        self.setLayout(column(here, second, STRETCH, spacing=12))
        context.watch(self, self._load)

    async def _load(self) -> None:
        status = await asyncio.to_thread(backup_status, self._data_dir, self._backups.outcome)
        self._last.say(about_last(status), "warning" if status.problem else "accent")
        self._second.say(about_second(status), "warning" if status.second_problem else "accent")
        self._folder.setText(str(status.second_folder or ""))
        for each in (self._folder, self._stop):
            each.setVisible(status.second_folder is not None)

    async def _choose(self) -> None:
        dialog = QFileDialog(self.window(), "Choose a second folder for backups")
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        if await accepted(dialog):
            await self._use(Path(dialog.selectedFiles()[0]))

    async def _use(self, folder: Path | None) -> None:
        await asyncio.to_thread(set_second_folder, self._data_dir, folder)
        self._backups.outcome = Outcome.load(self._data_dir)
        self._back_up_now()

    def _back_up_now(self) -> None:
        self._now.setEnabled(False)
        start(self, self._back_up())

    async def _back_up(self) -> None:
        await self._backups.make()
        self._now.setEnabled(True)
        self._context.changed.emit(None)
