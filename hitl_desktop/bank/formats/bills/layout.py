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

_PROSE_WORDS = 6
_ROWS_TO_NEXT_LINE = 4


@dataclass(frozen=True, slots=True)
class Piece:
    """A word, or a run of words."""

    text: str
    box: Box
    level: float | None
    """Where its middle would be on a flat page. None if it runs across the other text."""
    height: float
    unclear: tuple[int, ...] = ()
    """The positions of characters that may be misread."""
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
    level = (each for each in pieces if each.level is not None)
    for piece in sorted(level, key=lambda each: (each.box.page, each.level)):
        if rows and _distance(rows[-1][len(rows[-1]) // 2], piece) < _SAME_ROW:
            rows[-1].append(piece)
        else:
            rows.append([piece])
    yield from _with_paragraphs_whole([_cells(row) for row in rows])
    yield from ([each] for each in pieces if each.level is None)


def _cells(row: list[Piece]) -> list[list[Piece]]:
    cells: list[list[Piece]] = []
    for piece in sorted(row, key=lambda each: each.box.left):
        if cells and len(_gap(cells[-1][-1], piece)) <= 1:
            cells[-1].append(piece)
        else:
            cells.append([piece])
    return cells


def _with_paragraphs_whole(rows: list[list[list[Piece]]]) -> Iterator[list[Piece]]:
    """A paragraph beside a table or a box comes first, so that its lines follow each other."""
    for number, row in enumerate(rows):
        for cell in list(row):
            lines, at = [cell], number
            while found := _next_line(lines[-1], rows[at + 1 : at + _ROWS_TO_NEXT_LINE]):
                at += 1 + found[0]
                rows[at].remove(found[1])
                lines.append(found[1])
            if lines[1:]:
                row.remove(cell)
                yield from lines
        if row:
            yield [piece for cell in row for piece in cell]


def _next_line(line: list[Piece], rows: list[list[list[Piece]]]) -> tuple[int, list[Piece]] | None:
    words = " ".join(each.text for each in line).split()
    if len(words) < _PROSE_WORDS or words[-1][-1] in ".!?:":
        return None
    for number, cell in ((n, each) for n, row in enumerate(rows) for each in row):
        first, next_first = line[0], cell[0]
        is_under = abs(first.box.left - next_first.box.left) < first.height
        if is_under and _distance(first, next_first) < _PARAGRAPH_GAP:
            goes_on = next_first.text[0].islower() or (words[-1].islower() and words[-1].isalpha())
            return (number, cell) if goes_on else None
    return None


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
