"""A call's text of any length, line for line, with what cannot be seen spelled out and marked."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QPainter,
    QPaintEvent,
    QTextBlock,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
)

from hitl_desktop.core.diff import Line
from hitl_desktop.core.text import visible
from hitl_desktop.ui.kit.colors import Tone
from hitl_desktop.ui.kit.text import Role, TextBlock, chars_px
from hitl_desktop.ui.kit.theme import colors
from hitl_desktop.ui.requests.steps import Drawing

_PIECE_CHARS = 1_500  # Qt lays out a paragraph in one go.
_LINE_COST = 30
_MEASURED_COST = 4_000
_UNMEASURED_PX = 2_000
_MAX_BLANK_LINES = 3
_MAX_MARKS = 40  # In a piece. Each is slow to lay out, and the rest are still spelled out.
_CONTINUED = 0
# To a shell these are no spaces. A variation selector is idle, except after a symbol or a keycap.
_LOOKS_HARMLESS = re.compile(
    "[\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]"
    "|(?<![\u00a9\u00ae\u203c-\u3299\U0001f000-\U0001faff])[\ufe0e\ufe0f](?!\u20e3)"
)
_SPELLED = re.compile(r"((?:<U\+[0-9A-F]{4,6}>)+|^<\d+ blank lines>$)")
# They let the ground through, so they suit both themes and outlast a change of theme.
_LINE_TINTS = {"-": QColor(248, 81, 73, 40), "+": QColor(46, 160, 67, 44)}
_WORD_TINTS = {"-": QColor(248, 81, 73, 96), "+": QColor(46, 160, 67, 104)}
_SPELLED_TINT = QColor(230, 160, 0, 104)


class ValueBlock(TextBlock):
    def __init__(self, role: Role = "mono", tone: Tone = "text") -> None:
        super().__init__("", role, tone)
        self._gutter_px = self._cost = 0
        self._height_px = _UNMEASURED_PX
        self.document().documentLayout().documentSizeChanged.connect(self._follow)

    def write(self, text: str) -> Drawing:
        """Several lines are numbered, so that one which only wraps cannot pose as two."""
        lines = text.split("\n")
        if len(lines) > 1 and self.property("role") != "body":
            self.ensurePolished()
            self._gutter_px = chars_px(self, len(str(len(lines))) + 2)
        return self.write_lines(map(Line, lines))

    def write_lines(self, lines: Iterable[Line]) -> Drawing:
        self.ensurePolished()
        self.setTabStopDistance(chars_px(self, 4))
        cursor, sign_px = QTextCursor(self.document()), chars_px(self, 2)
        batch: list[tuple[int, Line]] = []
        cost = 0
        for piece in _pieces(lines):
            batch.append(piece)
            cost += _LINE_COST + len(piece[1].text)
            if cost >= _PIECE_CHARS:
                yield self._append(cursor, batch, sign_px)
                batch, cost = [], 0
        cost = self._append(cursor, batch, sign_px)
        self.setAccessibleName(self.document().firstBlock().text()[:200] or "Text")
        if self.isVisible():
            self._follow(self.document().size())
        yield cost

    def text(self) -> str:
        blocks = self._blocks_from(self.document().firstBlock())
        return "".join(("\n" if e.userState() != _CONTINUED else "") + e.text() for e in blocks)[1:]

    @property
    def is_cut(self) -> bool:
        """A long text's height takes several turns of the event loop to reach the scroller."""
        return self._cost > _MEASURED_COST and self.height() < self.document().size().height()

    def heightForWidth(self, width: int) -> int:
        """A long text is not laid out again to be measured: its height follows a moment later."""
        return self._height_px if self._cost > _MEASURED_COST else super().heightForWidth(width)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._gutter_px:
            return
        layout, area = self.document().documentLayout(), event.rect()
        top = layout.hitTest(QPointF(0, area.top()), Qt.HitTestAccuracy.FuzzyHit)
        with QPainter(self.viewport()) as painter:
            painter.setPen(QColor(colors().muted))
            for block in self._blocks_from(self.document().findBlock(top)):
                if (y := layout.blockBoundingRect(block).top()) > area.bottom():
                    break
                if block.userState() != _CONTINUED:
                    place = QRectF(0, y, self._gutter_px - chars_px(self, 2), 100)
                    painter.drawText(place, Qt.AlignmentFlag.AlignRight, str(block.userState()))

    def _append(self, cursor: QTextCursor, pieces: list[tuple[int, Line]], sign_px: int) -> int:
        before = self._cost
        cursor.beginEditBlock()
        for number, line in pieces:
            style, has_sign = QTextBlockFormat(), line.sign and number != _CONTINUED
            style.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
            style.setLeftMargin(sign_px if line.sign else self._gutter_px)
            style.setTextIndent(-sign_px if has_sign else 0)
            if line.sign in _LINE_TINTS:
                style.setBackground(_LINE_TINTS[line.sign])
            if self._cost:
                cursor.insertBlock(style)
            else:
                cursor.setBlockFormat(style)
            cursor.block().setUserState(number)
            (start, end), text = line.changed, line.text
            _insert(cursor, f"{line.sign} " if has_sign else "")
            _insert(cursor, text[:start])
            _insert(cursor, text[start:end], _WORD_TINTS.get(line.sign))
            _insert(cursor, text[end:])
            self._cost += _LINE_COST + len(text)
        cursor.endEditBlock()
        return self._cost - before

    def _follow(self, size: QSizeF) -> None:
        if self.isVisible() and self._height_px != (height_px := math.ceil(size.height())):
            self._height_px = height_px
            self.updateGeometry()

    @staticmethod
    def _blocks_from(block: QTextBlock) -> Iterator[QTextBlock]:
        while block.isValid():
            yield block
            block = block.next()


def _pieces(lines: Iterable[Line]) -> Iterator[tuple[int, Line]]:
    """Each spelled out and with its line's number. Blank lines cannot push others out of sight."""
    number = 1
    for (is_blank, sign), run in groupby(
        lines, lambda each: (not each.text.strip(" \t"), each.sign)
    ):
        blank = list(run) if is_blank else []
        if len(blank) > _MAX_BLANK_LINES:
            yield number, Line(f"<{len(blank)} blank lines>", sign)
            number += len(blank)
            continue
        for line in blank or run:
            for at, text in _parted(line.text):
                start, end = (len(_spelled(text[: max(each - at, 0)])) for each in line.changed)
                yield _CONTINUED if at else number, Line(_spelled(text), sign, (start, end))
            number += 1


def _parted(line: str) -> Iterator[tuple[int, str]]:
    """Each part with its place. It ends after a space where it can, so no word or number is cut."""
    at = 0
    while len(line) - at > _PIECE_CHARS:
        end = line.rfind(" ", at + _PIECE_CHARS // 2, at + _PIECE_CHARS) + 1 or at + _PIECE_CHARS
        yield at, line[at:end]
        at = end
    yield at, line[at:]


def _spelled(text: str) -> str:
    if not text.isascii():
        text = _LOOKS_HARMLESS.sub(lambda found: f"<U+{ord(found[0]):04X}>", text)
    return visible(text, keep_lines=True)


def _insert(cursor: QTextCursor, text: str, tint: QColor | None = None) -> None:
    for position, part in enumerate(_SPELLED.split(text, _MAX_MARKS)):
        if part:
            style = QTextCharFormat()
            if ground := _SPELLED_TINT if position % 2 else tint:
                style.setBackground(ground)
            cursor.insertText(part, style)
