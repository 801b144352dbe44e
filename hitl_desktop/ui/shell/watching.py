"""Reads a watched folder when the system says that it changed, and at no other time."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer
from PySide6.QtWidgets import QWidget

from hitl_desktop.bank.services.connections import Connection, Connections
from hitl_desktop.core.errors import Refusal
from hitl_desktop.ui.kit.tasks import start

_QUIET_MS = 300  # A copy of many files makes many events.
_RETRY_MS = 60_000


class FolderWatch(QObject):
    def __init__(self, owner: QWidget, connections: Connections) -> None:
        super().__init__(owner)
        self._owner, self._connections = owner, connections
        self._ids, self._paths = list[str](), list[Path]()
        self._is_stale = self._is_reading = False
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(self._catch_up)
        self._watcher = QFileSystemWatcher(self)
        for changed in (self._watcher.directoryChanged, self._watcher.fileChanged):
            changed.connect(lambda _: self._read_within(_QUIET_MS))

    def follow(self, folders: list[Connection]) -> None:
        """A new one is read at once, for what came while nobody watched."""
        if (ids := [each.id for each in folders]) != self._ids:
            self._ids, self._paths = ids, [Path(each.name) for each in folders]
            self._catch_up()

    def _read_within(self, wait_ms: int) -> None:
        """Never later than planned, or one long download would hold up every other file."""
        if not 0 <= self.timer.remainingTime() <= wait_ms:
            self.timer.start(wait_ms)

    def _catch_up(self) -> None:
        self.timer.stop()
        self._is_stale = True
        if not self._is_reading:
            self._is_reading = True
            start(self._owner, self._read(), on_error=lambda _: self._read_within(_RETRY_MS))

    async def _read(self) -> None:
        try:
            while self._is_stale:
                self._is_stale = False
                self._watch(self._paths, keep_files=True)  # First, so that no arrival is missed.
                scans = []
                for each in self._ids:
                    with suppress(Refusal):  # It was removed meanwhile.
                        scans.append((await self._connections.sync(each)).scan)
                # A folder reports a new file, but not that a file has grown.
                self._watch([*self._paths, *(path for e in scans if e for path in e.recent)])
                self._is_stale |= any(each and not each.is_complete for each in scans)
                if not all(scans):  # A disk or a share may come back.
                    self._read_within(_RETRY_MS)
        finally:
            self._is_reading = False

    def _watch(self, paths: list[Path], *, keep_files: bool = False) -> None:
        files, wanted = set(self._watcher.files()), set(map(str, paths))
        watched = files | set(self._watcher.directories())
        if unwanted := watched - wanted - (files if keep_files else set()):
            self._watcher.removePaths(list(unwanted))
        if missing := wanted - watched:
            self._watcher.addPaths(list(missing))
