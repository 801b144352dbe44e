"""Joins the words on a page into rows, so that a label stands beside its value."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from hitl_desktop.bank.formats.bills.reading import Box
from hitl_desktop.core.text import plain_line

# Each of these is a multiple of the height of a line.
_SAME_ROW = 0.42
_SPACE = 0.1
_COLUMN_GAP = 0.8
_PARAGRAPH_GAP = 2.1


@dataclass(frozen=True, slots=True)
class Piece:
    """A word, or a run of words."""

    text: str
    box: Box
    level: float | None
    """Where its middle would be on a flat page. None if it runs across the other text."""
    height: float
    confidence: float = 1
    is_word: bool = True
    """False if it may be the rest of the word to its left, which only the gap can tell."""

    def part(self, start: int, end: int) -> Box:
        box, count = self.box, len(self.text)
        step = (box.right - box.left) / count
        left, right = (box.left + step * min(max(each, 0), count) for each in (start, end))
        return replace(box, left=left, right=right)


def lay_out(pieces: Sequence[Piece]) -> tuple[str, list[Piece], list[int]]:
    """The text, with three spaces between columns, its pieces in order, and where each starts."""
    parts: list[str] = []
    ordered: list[Piece] = []
    starts: list[int] = []
    length = 0
    cleaned = (replace(each, text=plain_line(each.text)) for each in pieces)
    for row in _rows([each for each in cleaned if each.text]):
        for position, piece in enumerate(row):
            lead = (_gap if position else _line_end)(ordered[-1], piece) if ordered else ""
            parts += (lead, piece.text)
            ordered.append(piece)
            starts.append(length + len(lead))
            length = starts[-1] + len(piece.text)
    return "".join(parts), ordered, starts


def _rows(pieces: list[Piece]) -> Iterator[list[Piece]]:
    rows: list[list[Piece]] = []
    level = sorted(
        (each for each in pieces if each.level is not None), key=lambda p: (p.box.page, p.level)
    )
    for piece in level:
        if rows and _distance(rows[-1][len(rows[-1]) // 2], piece) < _SAME_ROW:
            rows[-1].append(piece)
        else:
            rows.append([piece])
    yield from (sorted(row, key=lambda each: each.box.left) for row in rows)
    yield from ([each] for each in pieces if each.level is None)


def _distance(above: Piece, below: Piece) -> float:
    if above.box.page != below.box.page or above.level is None or below.level is None:
        return float("inf")
    return (below.level - above.level) / max(min(above.height, below.height), 1e-6)


def _line_end(above: Piece, below: Piece) -> str:
    return "\n\n" if _distance(above, below) > _PARAGRAPH_GAP else "\n"


def _gap(left: Piece, right: Piece) -> str:
    gap, height = right.box.left - left.box.right, min(left.height, right.height)
    if gap > _COLUMN_GAP * height:
        return "   "
    return " " if right.is_word or gap > _SPACE * height else ""
