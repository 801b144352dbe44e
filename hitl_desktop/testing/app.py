"""One open window, as a test uses it."""

import time
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication
from shiboken6 import delete, isValid

from hitl_desktop.engine.services.inbox import Inbox
from hitl_desktop.engine.services.views import Receipt, Run
from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.engine.workspace.workspace import Workspace
from hitl_desktop.testing import runs, widgets
from hitl_desktop.testing.dialog import Dialog
from hitl_desktop.testing.widgets import until, wait
from hitl_desktop.ui.kit.layout import Notice
from hitl_desktop.ui.requests.base import RequestDialog
from hitl_desktop.ui.shell.instance import Listener
from hitl_desktop.ui.shell.window import MainWindow


class App:
    def __init__(self, options: Options, size: tuple[int, int] | None) -> None:
        self.data_dir = options.data_dir
        self._options, self._size = options, size
        self._window: MainWindow | None = None
        self._listener: Listener | None = None
        self._closed: list[MainWindow] = []

    @property
    def window(self) -> MainWindow:
        """A new one after each restart."""
        if self._window is None:
            raise AssertionError("The window is closed. Open it again with restart().")
        return self._window

    @property
    def receipts(self) -> list[Receipt]:
        """Those of every chat and outside agent, oldest first."""
        return [each for run in runs.all_runs(self._workspace).values() for each in run.receipts]

    @property
    def _workspace(self) -> Workspace:
        return self.window.context.workspace

    def say(self, text: str) -> Run:
        """Type a message, and wait until its run is done, paused or failed."""
        __tracebackhide__ = True
        if not text.strip():
            raise ValueError("The message is empty.")
        before, chat = runs.all_runs(self._workspace), self.window.view.chat
        self.window.show_screen("chat")
        widgets.require_uncovered(chat.composer.field)
        widgets.say(chat, text)

        def begun() -> list[int]:
            __tracebackhide__ = True
            now = runs.all_runs(self._workspace)
            new = [id for id, run in now.items() if id not in before and run.origin == "model"]
            for notice in () if new else chat.findChildren(Notice):
                is_refusal = notice.isVisible() and notice.parent() is chat.composer.parent()
                if is_refusal and chat.composer.text():
                    raise AssertionError(f"The chat did not take the message. {notice.text()}")
            return new

        return runs.rested(self._workspace, until(begun, failure="The message was not sent")[0])

    def dialog(self, timeout_s: float = 10) -> Dialog:
        """Wait for a request's dialog. `timeout_s` counts while nothing works or waits."""
        __tracebackhide__ = True
        workspace, deadline = self._workspace, time.monotonic() + timeout_s

        def shown() -> RequestDialog | None:
            __tracebackhide__ = True
            nonlocal deadline
            is_due = runs.is_working(workspace) or wait(Inbox(workspace).waiting())
            dialog = self.window.view.requests.dialog
            if dialog is not None and dialog.isVisible():
                return dialog
            if is_due:
                deadline = time.monotonic() + timeout_s
            elif time.monotonic() > deadline:
                so_far = list(runs.all_runs(workspace).values())
                cause = runs.told(so_far[-1]) if so_far else "Nothing has been said yet."
                raise AssertionError(f"No dialog came, since no request waits. {cause}")
            return None

        return Dialog(until(shown, timeout_s + widgets.TIMEOUT_S, "No dialog came"), workspace)

    def restart(self, **changes: Any) -> None:
        """Close the window and its database, and open both anew.

        `tools` and `model` replace those that it was opened with.
        """
        if unknown := changes.keys() - {"tools", "model"}:
            raise TypeError(f"A restart can change tools and model, not {', '.join(unknown)}.")
        self.close()
        self._options = replace(self._options, **changes)
        self.launch()
        if self._listener is not None:
            self.listen()

    def launch(self) -> None:
        self._window = window = MainWindow(self._options)
        if self._size:
            window.resize(*self._size)
        wait(window.open_workspace(self._options.workspace))
        window.show()
        if QApplication.platformName() == "offscreen":
            until(QApplication.activeWindow)
        else:  # Whoever runs the tests may be at work in another program.
            window.view.requests.opens_from_behind = True

    def listen(self) -> None:
        """Let outside agents reach the window, through `hitl-desktop --data-dir … mcp`."""
        self._listener = Listener(self.data_dir, self.window)

    def close(self) -> None:
        window, self._window = self._window, None
        if window is not None and isValid(window):
            # `qtbot.addWidget` has it deleted at the end, while its workspace is still open.
            QApplication.removePostedEvents(window, QEvent.Type.DeferredDelete)
            self._closed.append(window)
            if self._listener is not None:
                self._listener.close()
            wait(window.aclose())

    def delete_windows(self) -> None:
        """Not before the test ends, since it or `qtbot` may still hold one."""
        for window in self._closed:
            if isValid(window):
                delete(window)
