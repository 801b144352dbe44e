"""Where a message is typed. Enter sends it, and Shift+Enter breaks the line."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence, QShowEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QPlainTextEdit

from hitl_desktop.ui.kit.layout import row
from hitl_desktop.ui.kit.text import icon_button
from hitl_desktop.ui.kit.theme import set_style

_MAX_LINES = 6


class Composer(QFrame):
    submitted = Signal()
    stop_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        set_style(self, panel="composer")
        self.field = _Field(self)
        self._send = icon_button("send", "Send", self.submitted.emit, "primary")
        self._stop = icon_button("stop", "Stop", self.stop_asked.emit, "primary")
        layout = row(self.field, self._send, self._stop, spacing=4, margin=(10, 5, 5, 5))
        for button in (self._send, self._stop):
            layout.setAlignment(button, Qt.AlignmentFlag.AlignBottom)
        self.setLayout(layout)
        self.setFocusProxy(self.field)
        self.field.textChanged.connect(lambda: self._send.setEnabled(bool(self.text().strip())))
        self._send.setEnabled(False)
        self._stop.hide()

    def text(self) -> str:
        return self.field.toPlainText()

    def set_text(self, text: str) -> None:
        self.field.setPlainText(text)
        self.field.moveCursor(QTextCursor.MoveOperation.End)

    def set_working(self, working: bool) -> None:
        if self._send.hasFocus() or self._stop.hasFocus():
            self.field.setFocus()
        self._send.setVisible(not working)
        self._stop.setVisible(working)


class _Field(QPlainTextEdit):
    def __init__(self, composer: Composer) -> None:
        super().__init__()
        self._composer = composer
        self.setAccessibleName("Message")
        self.setPlaceholderText("Ask about your money, or say what to pay")
        self.setTabChangesFocus(True)
        self.setAcceptDrops(False)  # A file dropped here is the window's to open.
        self.document().documentLayout().documentSizeChanged.connect(self._fit)

    def event(self, event: QEvent) -> bool:
        is_paste = isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Paste)
        if is_paste and event.type() == QEvent.Type.ShortcutOverride:
            return False  # The window's Paste tells a bill from a message.
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._composer.submitted.emit()
        else:
            super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._fit()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        set_style(self._composer, focused=True)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        set_style(self._composer, focused=False)

    def _fit(self) -> None:
        lines = max(1, min(int(self.document().size().height()), _MAX_LINES))
        self.setFixedHeight(lines * (self.fontMetrics().lineSpacing() + 1) + 10)
