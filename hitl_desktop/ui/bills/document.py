"""A bill as it came, with the place of each value marked."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QImage,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QTextCursor,
)
from PySide6.QtWidgets import QPlainTextEdit, QScrollArea, QTextEdit, QWidget

from hitl_desktop.bank.bills.store import Draft
from hitl_desktop.bank.bills.values import FilledBill
from hitl_desktop.bank.formats.bills.reading import FIELDS, Box, Field, Proposal, Span
from hitl_desktop.ui.kit.layout import column, row
from hitl_desktop.ui.kit.tasks import start
from hitl_desktop.ui.kit.text import Button, ElidedLabel, named
from hitl_desktop.ui.kit.theme import set_style

# A page is white in either theme, so its marks keep their colours.
_MARKER = QColor(255, 214, 0, 80)
_CHOICE = QColor(60, 140, 255, 70)
_CURRENT = QColor(214, 92, 0)
_EDGE = QColor(200, 204, 210)
_ZOOM = 2
_PAGE_GAP = 0.02
_MARK_MARGIN_PX = 3
_MAX_SHOWN_CHARS = 100_000


@dataclass(frozen=True, slots=True)
class _Mark:
    field: Field
    place: Box | Span
    is_asked: bool

    @property
    def color(self) -> QColor:
        return _CHOICE if self.is_asked else _MARKER

    def is_at(self, field: Field | None, place: Box | Span | None) -> bool:
        return self.field == field and place in (None, self.place)


def shown_candidates(draft: Draft, filled: FilledBill, name: Field) -> list[Proposal]:
    """Once a question is answered, the candidates that lost are no evidence."""
    choices = draft.reading.choices(name)
    if name in filled.questions or draft.reading.value(name) is not None:
        return choices
    return [each for each in choices if each.value == filled.values[name]]


class DocumentView(QWidget):
    def __init__(
        self, draft: Draft, filled: FilledBill, save_copy: Callable[[], object] | None
    ) -> None:
        super().__init__()
        marks = [
            _Mark(name, each.place, name in filled.questions)
            for name in FIELDS
            for each in shown_candidates(draft, filled, name)
            if each.place
        ]
        self.view = _Pages(draft.pages, marks) if draft.pages else _Text(draft.text, marks)
        tools = row(ElidedLabel(draft.file_name, "small", "muted"), spacing=2, grows=0)
        if isinstance(self.view, _Pages):
            self._zoom = Button("Zoom in", self._switch_zoom, "quiet")
            tools.addWidget(self._zoom)
        if save_copy:
            tools.addWidget(Button("Save a copy…", save_copy, "quiet"))
        self.setLayout(column(named(self.view, "The bill"), tools, spacing=4, grows=0))

    def _switch_zoom(self) -> None:
        if isinstance(self.view, _Pages):
            self.view.set_zoom(_ZOOM if self.view.zoom == 1 else 1)
            self._zoom.setText("Zoom in" if self.view.zoom == 1 else "Zoom out")


class _Pages(QScrollArea):
    def __init__(self, jpegs: tuple[bytes, ...], marks: list[_Mark]) -> None:
        super().__init__()
        self.zoom = 1
        self.sheet = _Sheet(marks)
        self.setWidget(self.sheet)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        start(self, self._load(jpegs))

    async def _load(self, jpegs: tuple[bytes, ...]) -> None:
        for jpeg in jpegs:
            self.sheet.pages.append(await asyncio.to_thread(QImage.fromData, jpeg))
        self.set_zoom(self.zoom)

    def set_zoom(self, zoom: int) -> None:
        self.zoom = zoom
        self.sheet.set_width(self.viewport().width() * zoom)
        self.show_field(self.sheet.current, self.sheet.place)

    def show_field(self, field: Field | None, place: Box | Span | None = None) -> None:
        self.sheet.current, self.sheet.place = field, place
        self.sheet.update()
        for area in [area for mark, area in self.sheet.marked() if mark.is_at(field, place)][:1]:
            middle = area.center().toPoint()
            self.ensureVisible(middle.x(), middle.y(), round(area.width() / 2) + 40, 90)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.sheet.set_width(self.viewport().width() * self.zoom)


class _Sheet(QWidget):
    """The pages, one under another."""

    def __init__(self, marks: list[_Mark]) -> None:
        super().__init__()
        self.pages: list[QImage] = []
        self.current: Field | None = None
        self.place: Box | Span | None = None
        self._marks = marks
        self._scaled: dict[int, QImage] = {}

    def set_width(self, width_px: int) -> None:
        if width_px != self.width():
            self._scaled.clear()
        self.resize(width_px, round(self._tops()[-1] * width_px))

    def marked(self) -> list[tuple[_Mark, QRectF]]:
        tops, width, margin = self._tops(), self.width(), _MARK_MARGIN_PX
        return [
            (
                mark,
                QRectF(
                    QPointF(box.left, tops[box.page] + box.top) * width,
                    QPointF(box.right, tops[box.page] + box.bottom) * width,
                ).adjusted(-margin, -margin / 2, margin, margin / 2),
            )
            for mark in self._marks
            if isinstance(box := mark.place, Box) and box.page < len(self.pages)
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for number, (top, bottom) in enumerate(pairwise(self._tops())):
                if (
                    top * self.width() <= event.rect().bottom()
                    and bottom * self.width() >= event.rect().top()
                ):
                    painter.drawImage(0, round(top * self.width()), self._page(number))
                    painter.setPen(_EDGE)
                    edge = self._page(number).deviceIndependentSize() - QSizeF(1, 1)
                    painter.drawRect(QRectF(QPointF(0, round(top * self.width())), edge))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for mark, area in self.marked():
                is_current = mark.is_at(self.current, self.place)
                painter.setBrush(mark.color)
                painter.setPen(QPen(_CURRENT, 2) if is_current else Qt.PenStyle.NoPen)
                painter.drawRoundedRect(area, 3, 3)

    def _tops(self) -> list[float]:
        heights = (each.height() / max(1, each.width()) + _PAGE_GAP for each in self.pages)
        return [0, *accumulate(heights)]

    def _page(self, number: int) -> QImage:
        if number not in self._scaled:
            ratio, smooth = self.devicePixelRatioF(), Qt.TransformationMode.SmoothTransformation
            self._scaled[number] = self.pages[number].scaledToWidth(
                round(self.width() * ratio), smooth
            )
            self._scaled[number].setDevicePixelRatio(ratio)
        return self._scaled[number]


class _Text(QPlainTextEdit):
    def __init__(self, text: str, marks: list[_Mark]) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self._text, self._marks = text[:_MAX_SHOWN_CHARS], marks
        set_style(self, role="code")
        self.setPlainText(self._text + "…" * (text != self._text))
        self.show_field(None)

    def show_field(self, field: Field | None, place: Box | Span | None = None) -> None:
        selections = []
        for mark in reversed(self._marks):
            if isinstance(span := mark.place, Span) and span.end <= len(self._text):
                selection: Any = QTextEdit.ExtraSelection()
                selection.cursor = self._cursor(span.start, span.end)
                selection.format.setBackground(mark.color)
                if mark.is_at(field, place):
                    selection.format.setFontUnderline(True)
                    self.setTextCursor(self._cursor(span.start, span.start))
                selections.append(selection)
        self.setExtraSelections(selections)

    def _cursor(self, start: int, end: int) -> QTextCursor:
        cursor = QTextCursor(self.document())
        start, end = (len(self._text[:each].encode("utf-16-le")) // 2 for each in (start, end))
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        return cursor
