"""A bill's text, and the ways in which a value sits next to its label."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Self

from hitl_desktop.bank.formats.bills.layout import Piece, lay_out
from hitl_desktop.bank.formats.bills.reading import Box, Proposal, Span
from hitl_desktop.core.text import is_hidden

# These bounds keep the work linear in the text, whatever it repeats.
_REACH = 400
_MAX_HITS = 2_000
_PASSAGE_REACH = 110
_ROWS_TO_VALUE = 5
_LINE_HEIGHTS_TO_VALUE = 3.2
_MIN_CONFIDENCE = 0.9

_PLAIN_FORMS = {"ł": "l", "ø": "o", "’": "'", "–": "-", "—": "-", "−": "-", "\u2011": "-"}
_TYPED_FORMS = {
    "ä": "(?:ae?)",
    "ö": "(?:oe?)",
    "ü": "(?:ue?)",
    "ß": "(?:ß|ss)",
    " ": r"(?:  ?|\n *)",
}
_CELL = re.compile(r"[^\s|]+(?: [^\s|]+)*")
_LEAD = re.compile(r"(?:[ :=#|*_]|\.{2,}|\.(?=[ :])|-+(?= )|\([^\d()\n]{12,60}\))*")
_SENTENCE_END = re.compile(
    r"(?<=[a-z]{4})[.!?](?!\S)|(?<=\S\d\d)\.(?=\s+\D)|\n\s*\n|\n(?=.*:)| {3}"
)


@cache
def _fold_character(character: str) -> str:
    lower = unicodedata.normalize("NFD", character.lower())[0]
    return _PLAIN_FORMS.get(lower, lower)


def fold(text: str) -> str:
    """Lower case without accents, at the same length, so positions hold for the original."""
    return "".join(map(_fold_character, text))


def words(*phrases: str) -> re.Pattern[str]:
    """Match whole words in folded text. Phrases are lower-case patterns in natural spelling."""
    # A repeated space stays plain: its typed form would take exponential time on an indented line.
    spelled = re.sub(r" (?=[*+{])", r"\\x20", "|".join(phrases))
    pattern = "".join(
        _TYPED_FORMS.get(each) or (each if each.isascii() else fold(each)) for each in spelled
    )
    return re.compile(rf"(?<![a-zß])(?:{pattern})(?:(?<![a-zß])|(?![a-zß]))", re.MULTILINE)


class Page:
    """Plain text, in which only spaces show the columns."""

    def __init__(self, text: str) -> None:
        lines = unicodedata.normalize("NFC", text).replace("\t", "   ").splitlines()
        table = {
            ord(each): " " if each.isspace() else None
            for each in set(text)
            if each.isspace() or is_hidden(each)
        }
        self._index("\n".join(line.translate(table).rstrip() for line in lines))

    def without(self, span: Span) -> Self:
        """The same page with a part left blank, so that every place stays what it was."""
        rest = copy(self)
        rest._index(self.text[: span.start] + "\n" * len(self[span]) + self.text[span.end :])
        return rest

    def _index(self, text: str) -> None:
        self.text, self.folded = text, fold(text)
        self.lines = [Span(*match.span()) for match in re.finditer(r".+", self.text)]
        self._line_starts = [line.start for line in self.lines]

    def __getitem__(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def find(self, pattern: re.Pattern[str]) -> Iterator[Span]:
        return (Span(*match.span()) for match in islice(pattern.finditer(self.folded), _MAX_HITS))

    def search(self, pattern: re.Pattern[str], span: Span) -> re.Match[str] | None:
        return pattern.search(self.folded, span.start, span.end)

    def line_number(self, position: int) -> int:
        """Blank lines are not counted."""
        return bisect_right(self._line_starts, position) - 1

    def line(self, position: int) -> Span:
        line = self.lines[self.line_number(position)]
        return Span(max(line.start, position - _REACH), min(line.end, position + _REACH))

    def cells(self, span: Span) -> list[Span]:
        """The pieces of a line that wide gaps or bars set apart."""
        end = min(span.end, span.start + 2 * _REACH)
        return [Span(*match.span()) for match in _CELL.finditer(self.text, span.start, end)]

    def before(self, label: Span) -> Span:
        """What precedes the label in its cell."""
        cell = self.cells(Span(self.line(label.start).start, label.start + 1))[-1]
        return Span(cell.start, label.start)

    def after(self, label: Span) -> Span:
        """The rest of the label's line, without the colon, dots or aside before the value."""
        end = max(label.end, self.line(label.end - 1).end)
        lead = _LEAD.match(self.text, label.end, end)
        return Span(lead.end() if lead else label.end, end)

    def below(self, label: Span) -> Span | None:
        """The cell under the label: a table's value, or the rest of a wrapped sentence."""
        number = self.line_number(label.end - 1)
        for next_line in self.lines[number + 1 : number + 3]:
            if any(map(str.isalnum, self.text[next_line.start : next_line.end][:_REACH])):
                break
        else:
            return None
        own_line = self.lines[number]
        row, next_row = self.cells(own_line), self.cells(next_line)
        column = sum(cell.end < label.end for cell in row)
        if column == len(row):
            return None
        indent = row[column].start - own_line.start
        for line in self.lines[number + 1 : number + 3] if indent else ():
            for cell in self.cells(line):
                if cell.start - line.start == indent and any(map(str.isalnum, self[cell])):
                    return cell
        if len(row) == len(next_row):
            return next_row[column]
        shift = next_line.start - own_line.start
        left, right = row[column].start + shift, row[column].end + shift
        return next((cell for cell in next_row if cell.start <= right and cell.end >= left), None)

    def places(self, label: Span) -> Iterator[Span]:
        """Where the label's value may be, the likelier place first."""
        rest = self.after(label)
        if rest.start < rest.end:
            yield rest
        ends_cell = rest.start == rest.end or "  " in self.text[label.end : rest.start]
        ends_cell = ends_cell or "|" in self.text[label.end : rest.start]
        if ends_cell and (below := self.below(label)):
            yield below

    def sentence(self, span: Span) -> Span:
        start, end = max(0, span.start - _REACH), min(len(self.text), span.end + _REACH)
        for match in _SENTENCE_END.finditer(self.folded, start, end):
            if match.end() <= span.start:
                start = match.end()
            elif match.start() >= span.end:
                return Span(start, match.start())
        return Span(start, end)

    def passage(self, *spans: Span) -> str:
        """The lines that hold these spans, for the person to check a value against."""
        start, end = min(each.start for each in spans), max(each.end for each in spans)
        start = max(self.line(start).start, start - _PASSAGE_REACH)
        end = min(self.line(end - 1).end, end + _PASSAGE_REACH)
        return " ".join(self.text[start:end].split())[:_REACH]

    def proposal(self, value: str, span: Span, *labels: Span) -> Proposal:
        return Proposal(value, self.passage(span, *labels), place=span)

    def size(self, span: Span) -> float:
        """The height of its type, or 0 if that is not known."""
        return 0


class PrintedPage(Page):
    """Text whose every piece has a known place: a PDF's pages, or what was recognised."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        text, self._pieces, self._starts = lay_out(pieces)
        super().__init__(text)

    def below(self, label: Span) -> Span | None:
        number = self.line_number(label.end - 1)
        own = next((c for c in self.cells(self.lines[number]) if c.end >= label.end), None)
        if own is None:
            return None
        above = self._box(own)
        height = above.bottom - above.top
        # Rows of other columns may lie between, since each column has its own line spacing.
        for line in self.lines[number + 1 : number + 1 + _ROWS_TO_VALUE]:
            cells = [(cell, self._box(cell)) for cell in self.cells(line)]
            under = [
                (min(box.right, above.right) - max(box.left, above.left), cell)
                for cell, box in cells
                if box.page == above.page
                and box.top - above.bottom < _LINE_HEIGHTS_TO_VALUE * height
                and any(map(str.isalnum, self[cell]))
            ]
            overlap, cell = max(under, key=lambda each: each[0], default=(-1.0, own))
            if overlap > -height / 2:
                return cell
        return None

    def proposal(self, value: str, span: Span, *labels: Span) -> Proposal:
        is_clear = all(each.confidence >= _MIN_CONFIDENCE for _, each in self._within(span))
        doubt = "" if is_clear else "It is hard to read in the picture."
        return replace(super().proposal(value, span, *labels), place=self._box(span), doubt=doubt)

    def size(self, span: Span) -> float:
        return max(each.height for _, each in self._within(span))

    def _within(self, span: Span) -> list[tuple[int, Piece]]:
        first = max(0, bisect_right(self._starts, span.start) - 1)
        last = max(first + 1, bisect_right(self._starts, span.end - 1))
        return list(zip(self._starts[first:last], self._pieces[first:last], strict=True))

    def _box(self, span: Span) -> Box:
        parts = [
            piece.part(span.start - start, span.end - start) for start, piece in self._within(span)
        ]
        parts = [each for each in parts if each.page == parts[0].page]
        return Box(
            parts[0].page,
            min(each.left for each in parts),
            min(each.top for each in parts),
            max(each.right for each in parts),
            max(each.bottom for each in parts),
        )
