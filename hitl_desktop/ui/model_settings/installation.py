"""One window's installation of the built-in model, and the notice that shows and steers it."""

import asyncio

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from hitl_desktop.app import built_in_model
from hitl_desktop.app.built_in_model import Origin, Progress
from hitl_desktop.core.errors import HitlError
from hitl_desktop.engine.models.local import catalog
from hitl_desktop.engine.models.protocol import NotServed
from hitl_desktop.ui.kit.formats import format_size
from hitl_desktop.ui.kit.layout import Notice, ProgressBar, column
from hitl_desktop.ui.kit.tasks import start
from hitl_desktop.ui.kit.text import Button

_STAGES = {
    "reconnecting": "The download was interrupted. Waiting to try again…",
    "checking": "Checking the download against the publisher's hash…",
    "converting": "Converting the weights for this computer…",
    "copying": "Copying the file…",
    "preparing": "Trying the model and preparing it for quick replies. This takes a few minutes…",
}


class Installation(QObject):
    """It belongs to the window, so a download goes on behind any screen and workspace."""

    changed = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.progress: Progress | None = None
        self.problem = ""
        self.download: Origin = "gguf"
        """What the Download button fetches."""
        self._window = window
        self._task: asyncio.Task[None] | None = None

    @classmethod
    def of(cls, widget: QWidget) -> "Installation":
        return widget.window().findChild(cls) or cls(widget.window())

    def begin(self, origin: Origin) -> None:
        if self.progress is None:
            self.problem = ""
            self._show(Progress("downloading" if isinstance(origin, str) else "copying"))
            self._task = start(self._window, self._install(origin))

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()
            self._task = None

    async def remove(self) -> None:
        await built_in_model.remove()
        self.problem = ""
        self.changed.emit()

    async def _install(self, origin: Origin) -> None:
        try:
            await built_in_model.install(origin, self._show)
        except HitlError as error:
            self.problem = str(error)
            if isinstance(error, NotServed) and origin == "gguf":
                self.download = "weights"
                size = format_size(catalog.WEIGHTS.size_bytes)
                self.problem += f" The app can convert the original weights instead ({size})."
        finally:
            if isValid(self):
                self._show(None)

    def _show(self, progress: Progress | None) -> None:
        self.progress = progress
        self.changed.emit()


class InstallNotice(QWidget):
    """Offers the download, shows its progress, and says when the model is ready."""

    changed = Signal()

    def __init__(self, offer: str, ready: str, *more_buttons: Button) -> None:
        super().__init__()
        self.installation: Installation | None = None
        self._offer, self._ready = offer, ready
        self._download = Button("Download", self._begin, "primary")
        self._cancel = Button("Cancel", lambda: Installation.of(self).cancel())
        self._notice = Notice("", "accent", *more_buttons, self._cancel, self._download)
        self._bar = ProgressBar("Progress of the installation")
        self.setLayout(column(self._notice, self._bar, spacing=6))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self.installation is None:  # Only now is there a window.
            self.installation = Installation.of(self)
            self.installation.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        installation, status = Installation.of(self), built_in_model.status()
        progress, is_weights = installation.progress, installation.download == "weights"
        self._bar.setVisible(progress is not None)
        self._cancel.setVisible(progress is not None)
        self._download.setVisible(progress is None and not status.installed)
        if progress:
            self._bar.show_progress(progress.done, progress.total)
            self._notice.say(_STAGES.get(progress.stage) or _downloading(progress))
        elif installation.problem:
            self._notice.say(installation.problem, "warning")
        elif status.installed:
            ready = self._ready.format(name=status.name, size=format_size(status.bytes))
            self._notice.say(ready, "positive")
        else:
            size = format_size((catalog.WEIGHTS if is_weights else catalog.GGUF).size_bytes)
            about = f"{catalog.NAME} by {catalog.PUBLISHER}, {size}, {catalog.LICENCE} licence"
            self._notice.say(self._offer.format(about=about))
        is_begun = progress is None and built_in_model.unfinished_download() is not None
        fresh = "Download weights" if is_weights else "Download"
        self._download.setText("Resume download" if is_begun else fresh)
        self.changed.emit()

    def _begin(self) -> None:
        installation = Installation.of(self)
        installation.begin(built_in_model.unfinished_download() or installation.download)


def _downloading(progress: Progress) -> str:
    counted = f": {format_size(progress.done)} of {format_size(progress.total)}"
    return f"Downloading {catalog.NAME}{counted if progress.total else '…'}"
