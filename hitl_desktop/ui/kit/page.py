"""The frame of a screen, and what it shows when there is nothing to show."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from hitl_desktop.ui.kit.icons import Icon
from hitl_desktop.ui.kit.layout import STRETCH, boxed, centered, column, row, scrolling
from hitl_desktop.ui.kit.text import ElidedLabel, Label

MARGIN_PX = 24
_TITLE_PX = 34  # As tall as a button, so that a title stands still from screen to screen.


class Page(QWidget):
    """A title with `tools` (a row for buttons) beside it, over `body` (a column)."""

    def __init__(self, title: str, subtitle: str = "", *, scrolls: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.title = ElidedLabel(title, "title")
        self.title.setMinimumHeight(_TITLE_PX)
        self.subtitle = Label(subtitle, tone="muted", wrap=True)
        self.tools = row()
        self.body = column(spacing=12, margin=(MARGIN_PX, 0, MARGIN_PX, MARGIN_PX))
        header = column(row(self.title, STRETCH, self.tools), self.subtitle, spacing=2)
        header.setContentsMargins(MARGIN_PX, 16, MARGIN_PX, 0)
        content = scrolling(boxed(self.body), title) if scrolls else self.body
        self.setLayout(column(header, content, spacing=14, grows=1))
        self.subtitle.setVisible(bool(subtitle))


class EmptyState(QWidget):
    """Says why a place is empty and offers the next step."""

    def __init__(self, icon: str, title: str, text: str, *buttons: QWidget) -> None:
        super().__init__()
        self.title = Label(title, "heading", wrap=True)
        self.text = Label(text, tone="muted", wrap=True)
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        words = centered(boxed(column(self.title, self.text, spacing=4)), 440)
        picture = row(STRETCH, Icon(icon, "accent", 56, disc=True), STRETCH)
        offers = row(STRETCH, *buttons, STRETCH)
        self.setLayout(column(STRETCH, picture, words, offers, STRETCH, spacing=14, margin=16))
