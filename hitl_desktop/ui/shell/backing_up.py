"""Backs up while the window is open, and says when that fails."""

import asyncio

from PySide6.QtCore import QTimer

from hitl_desktop.app.kept_backups import backup_status
from hitl_desktop.core.clock import DAY_MS, MINUTE_MS
from hitl_desktop.engine.workspace.automatic_backups import Outcome
from hitl_desktop.ui.context import Context
from hitl_desktop.ui.kit.layout import Notice
from hitl_desktop.ui.kit.tasks import start
from hitl_desktop.ui.kit.text import Button
from hitl_desktop.ui.settings.backups import about_last, about_second

_FIRST_AFTER_MS = MINUTE_MS  # The last window may have been killed before it could make one.
_EVERY_MS = 4 * 60 * MINUTE_MS
_STICK_MAY_BE_AWAY_MS = 7 * DAY_MS


class BackupBanner(Notice):
    def __init__(self, context: Context) -> None:
        show = Button("Backups…", lambda: context.show_settings("Backups"))
        super().__init__("", "warning", show, Button("Dismiss", lambda: self.say(""), "quiet"))
        self.setObjectName("due")  # The same band across the window.
        self._context, self._backups = context, context.workspace.backups
        self._seen: Outcome | None = None
        self.timer = QTimer(self)
        self.timer.timeout.connect(lambda: start(self, self._back_up()))
        if self._backups.is_on:
            self.timer.start(_FIRST_AFTER_MS)
            context.changed.connect(self._check)
            self._check()

    async def _back_up(self) -> None:
        self.timer.start(_EVERY_MS)
        await self._backups.make()
        self._context.changed.emit(None)

    def _check(self, *_: object) -> None:
        if (outcome := self._backups.outcome) is not self._seen:
            self._seen = outcome
            start(self, self._show(outcome), replacing="show")

    async def _show(self, outcome: Outcome) -> None:
        written_ms = outcome.second_written_ms or 0
        is_stale = abs(self._context.now_ms() - written_ms) > _STICK_MAY_BE_AWAY_MS
        if not (outcome.problem or (outcome.second_problem and is_stale)):
            self.say("")
            return
        data_dir = self._context.workspace.options.data_dir
        status = await asyncio.to_thread(backup_status, data_dir, outcome)
        self.say(about_last(status) if status.problem else about_second(status))
