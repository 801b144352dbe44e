"""Syncs the connections while the window is open, and says when one needs the person."""

from PySide6.QtCore import QTimer

from hitl_desktop.bank.services.connections import Connection, Connections
from hitl_desktop.core.clock import MINUTE_MS
from hitl_desktop.core.phrases import lines
from hitl_desktop.ui.context import Context
from hitl_desktop.ui.kit.layout import Notice
from hitl_desktop.ui.kit.tasks import start
from hitl_desktop.ui.kit.text import Button
from hitl_desktop.ui.shell.watching import FolderWatch

_LONGEST_WAIT_MS = 30 * MINUTE_MS  # A timer stands still while the computer sleeps.


class SyncBanner(Notice):
    """Its timer runs only while there is a feed."""

    def __init__(self, context: Context) -> None:
        self._review = Button("Review…", lambda: start(self, self._answer(), replacing="answer"))
        settings = Button("Connections", lambda: context.show_settings("Connections"))
        super().__init__(
            "", "warning", self._review, settings, Button("Dismiss", self._dismiss, "quiet")
        )
        self.setObjectName("due")
        self._context, self._connections = context, Connections(context.workspace)
        self._troubled: list[Connection] = []
        self._notes: list[str] = []
        self._dismissed: set[str] = set()
        self.folders: FolderWatch | None = None
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(context.watch(self, self._catch_up, while_hidden=True))

    async def _catch_up(self) -> None:
        self.timer.stop()
        # This runs after every commit, so with no connection it reads only once.
        listed = await self._connections.listed()
        folders = [each for each in listed if each.kind == "folder"]
        if folders or self.folders:
            self.folders = self.folders or FolderWatch(self, self._connections)
            self.folders.follow(folders)
            self._context.count_waiting(
                "statements", len(await self._connections.waiting_statements())
            )
        waits = await self._connections.waits_ms() if len(listed) > len(folders) else {}
        for connection_id in (each for each, wait_ms in waits.items() if not wait_ms):
            if result := (await self._connections.sync(connection_id)).result:
                told = (*result.notes, *result.payments.warnings)
                self._notes += [each for each in told if each not in self._notes]
        self._troubled = [each for each in listed if each.error]
        self._show()
        if waits:  # A sync commits, which brings this back with its new wait.
            self.timer.start(min(max(min(waits.values()), MINUTE_MS), _LONGEST_WAIT_MS))

    def _said(self) -> list[str]:
        # A folder's errors name it.
        errors = (f"{e.name}: " * (e.kind != "folder") + str(e.error) for e in self._troubled)
        return [*errors, *self._notes]

    def _show(self) -> None:
        self._review.setVisible(any(each.needs_answer for each in self._troubled))
        self.say(lines([each for each in self._said() if each not in self._dismissed][:3]))

    def _dismiss(self) -> None:
        self._dismissed.update(self._said())
        self._show()

    async def _answer(self) -> None:
        from hitl_desktop.ui.statements.syncing import sync_and_ask  # It would slow every launch.

        for each in [each for each in self._troubled if each.needs_answer]:
            await sync_and_ask(self._context, each.id)
