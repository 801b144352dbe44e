"""Drives real widgets from a plain function, which waits with `wait` and `until`."""

import asyncio
import sys
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QLabel,
    QPlainTextEdit,
    QTextEdit,
    QWidget,
)

T = TypeVar("T")

TIMEOUT_S = 90 if sys.platform == "win32" else 30  # Under Wine a model takes 45 s to load.


def until(
    condition: Callable[[], T | None], timeout_s: float = TIMEOUT_S, failure: str = "Still waiting"
) -> T:
    """Run Qt and asyncio until `condition()` is truthy, and return what it gave."""
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout_s
    while not (outcome := condition()):
        if time.monotonic() > deadline:
            shown = [texts(each) for each in QApplication.topLevelWidgets() if each.isVisible()]
            raise AssertionError(f"{failure} after {timeout_s} s. On screen: {shown}")
        turn = QEventLoop()
        QTimer.singleShot(2, turn.quit)
        turn.exec()
    return outcome


def wait(awaitable: Awaitable[T]) -> T:
    """Run a coroutine beside the widgets and return its result."""
    __tracebackhide__ = True
    future = asyncio.ensure_future(awaitable)
    until(future.done)
    return future.result()


def texts(root: QWidget) -> str:
    """All text that shows in labels, text blocks and buttons under a widget, a line each."""
    found = []
    for widget in root.findChildren(QWidget):
        if not widget.isVisible() or widget.window() is not root.window():
            continue
        if isinstance(widget, QLabel):
            found.append(widget.text())
        elif isinstance(widget, QTextEdit):
            found.append(widget.toPlainText())
        elif isinstance(widget, QAbstractButton):
            found.append(widget.text().replace("&&", "&"))
    return "\n".join(filter(None, found))


def control(root: QWidget, name: str, kind: type[QWidget] = QWidget) -> Any:
    """Wait for the visible control of this accessible name, or else one that starts with it."""
    __tracebackhide__ = True

    def find() -> list[QWidget]:
        shown = [each for each in root.findChildren(kind) if each.isVisible()]
        exact = [each for each in shown if each.accessibleName() == name]
        return exact or [each for each in shown if each.accessibleName().startswith(name)]

    return until(find, failure=f"No control is named {name!r}")[-1]


def click(root: QWidget, name: str) -> None:
    __tracebackhide__ = True
    press(control(root, name, QAbstractButton))


def press(button: QAbstractButton) -> None:
    """Click it once it is enabled. As for a person, a modal dialog must not be in the way."""
    __tracebackhide__ = True
    name = button.accessibleName()
    until(button.isEnabled, failure=f"{name!r} is still disabled")
    require_uncovered(button)
    # A check box takes clicks only on its box and its words.
    spot = QPoint(8, button.height() // 2) if button.isCheckable() else button.rect().center()
    QTest.mouseClick(button, Qt.MouseButton.LeftButton, pos=spot)


def require_uncovered(widget: QWidget) -> None:
    __tracebackhide__ = True
    modal = QApplication.activeModalWidget()
    if modal is not None and modal is not widget.window():
        raise AssertionError(f"{modal.windowTitle()!r} covers {widget.accessibleName()!r}")


def say(root: QWidget, text: str) -> None:
    """Type a message into the chat and press Enter."""
    __tracebackhide__ = True
    field = control(root, "Message", QPlainTextEdit)
    control(field.parentWidget(), "Send", QAbstractButton)  # Stop is there while a run works.
    field.setPlainText(text)
    QTest.keyClick(field, Qt.Key.Key_Return)
