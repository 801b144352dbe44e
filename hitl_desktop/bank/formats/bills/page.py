"""A bill's text, what its words mean, and the ways in which a value sits next to its label."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from statistics import median
from typing import Self

from hitl_desktop.bank.formats.bills.layout import Piece, lay_out
from hitl_desktop.bank.formats.bills.reading import Box, Proposal, Span
from hitl_desktop.bank.formats.bills.vocabulary import fold, languages_of, meanings_in
from hitl_desktop.core.text import is_hidden

UNCLEAR = "It is hard to read in the picture."

# These bounds keep the work linear in the text, whatever it repeats.
_REACH = 400
_MAX_HITS = 40
_CHARACTERS_AT_EACH_END = 20_000
_PASSAGE_REACH = 110
_TITLE_ROWS = 25
_ROWS_TO_VALUE = 7
_LINE_HEIGHTS_TO_VALUE = 3.2
_LARGER = 1.25

_CELL = re.compile(r"[^\s|]+(?: [^\s|]+)*")
_LEAD = re.compile(r"(?:[ :=#|*_]|\.{2,}|\.(?=[ :])|-+(?= )|\([^\d()\n]{3,60}\))*")
# A line runs on into a small letter, and after a short word. A long one also runs into a capital,
# unless it ends in a value, or the next is a heading or has a label.
_WRAP = re.compile(
    r"(?m)\n(?=[a-zà-ÿ])|(?:(?<=.{25} [a-z]{2})|(?<=.{25} [a-z]{3}))\n"
    r"|(?<=.{45})(?<![.!?:])(?<!\d{3})\n(?!.{0,40}(?::|   )|[^\n.?\d]{0,25}$)(?=\S)"
)
# A dot does not end one after an abbreviation, or after the number of a day.
_SENTENCE_END = re.compile(
    r"(?m)\n| {3}|[.!?](?= +[^\Wa-z\d]|$)(?:(?<=[^\WA-Z\d_]{4}.)|(?<=[A-Z]{3}.)|(?<= [a-z]{2}.)"
    r"""|(?<= [a-z]{3}.)|(?<=[\dA-Z.,/]\d\d.)|(?<=\d \d\d.)|(?<=[€)"”“].))"""
)


class Page:
    """Plain text, in which only spaces show the columns."""

    def __init__(self, text: str) -> None:
        lines = unicodedata.normalize("NFC", text).replace("\t", "   ").splitlines()
        odd = (each for each in set(text) if each.isspace() or is_hidden(each))
        table = {ord(each): " " if each.isspace() else None for each in odd}
        text, edge = "\n".join(e.translate(table).rstrip() for e in lines), _CHARACTERS_AT_EACH_END
        # A long bill says what to pay at its start or its end.
        self._index(f"{text[:edge]}\n\n…\n\n{text[-edge:]}" if text[2 * edge :] else text)

    def without(self, span: Span) -> Self:
        """The same page with a part left blank, so that every place stays what it was."""
        rest = copy(self)
        rest._index(self.text[: span.start] + "\n" * len(self[span]) + self.text[span.end :])
        return rest

    def _index(self, text: str) -> None:
        self.text, self.folded, flowing = text, fold(text), _WRAP.sub(" ", text)
        self.lines = [Span(*match.span()) for match in re.finditer(r".+", self.text)]
        self._ends = [Span(*each.span()) for each in _SENTENCE_END.finditer(flowing)]
        self._below: dict[Span, Span | None] = {}
        self.languages = languages_of(self.folded)
        self._meanings = meanings_in(
            flowing, self.languages, lambda at: at in self.sentence(Span(at.start, at.start + 2))
        )
        self.is_reminder = bool(self.titles("reminder", 1))

    def __getitem__(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def matches(self, pattern: str, within: Span | None = None) -> list[Span]:
        start, end = (within.start, within.end) if within else (0, len(self.text))
        return [Span(*each.span()) for each in re.compile(pattern).finditer(self.text, start, end)]

    def find(self, meanings: str, *within: Span) -> list[Span]:
        """The phrases that have any of these meanings, which spaces part, and begin there."""
        found = []
        for spans in (self._meanings.get(each, []) for each in meanings.split()):
            for area in within or [Span(0, len(self.text))]:
                first, last = (bisect_left(spans, Span(at, 0)) for at in (area.start, area.end))
                found += spans[first:last][-_MAX_HITS:]
        return sorted(found)

    def titles(self, meaning: str, words_before: int = 0) -> list[Span]:
        """As against a mention in the text."""
        heads = (e for e in self.find(meaning) if not self[self.rest(e)].endswith("."))
        leads = ((e, self.matches(r"\b[^\W\d_]{2,}\b", self.before(e))) for e in heads)
        return [e for e, lead in leads if self.row(e) < _TITLE_ROWS and len(lead) <= words_before]

    def row(self, span: Span) -> int:
        """Blank lines are not counted."""
        return max(0, bisect_right(self.lines, Span(span.start, len(self.text))) - 1)

    def rows(self, span: Span, above: int = 0, below: int = 0) -> Span:
        lines = self.lines[max(0, self.row(span) - above) : self.row(span) + below + 1]
        reach = _REACH * (1 + above + below)
        return Span(max(lines[0].start, span.start - reach), min(lines[-1].end, span.end + reach))

    def is_near(self, span: Span, others: Iterable[Span], rows: int = 3) -> bool:
        return any(abs(self.row(span) - self.row(each)) <= rows for each in others)

    def cells(self, span: Span) -> list[Span]:
        """The pieces of a line that wide gaps or bars set apart."""
        return self.matches(_CELL.pattern, Span(span.start, min(span.end, span.start + 2 * _REACH)))

    def cell(self, span: Span) -> Span:
        """The one in which it begins."""
        return next((each for each in self.cells(self.rows(span)) if each.end > span.start), span)

    def before(self, span: Span) -> Span:
        """What precedes it in its cell."""
        return Span(min(self.cell(span).start, span.start), span.start)

    def rest(self, span: Span) -> Span:
        return Span(span.end, max(span.end, self.cell(Span(span.end - 1, span.end)).end))

    def is_alone(self, label: Span) -> bool:
        return not (self[self.before(label)] or self[self.rest(label)].strip(": "))

    def after(self, label: Span) -> Span:
        """The rest of the label's line, without the colon, dots or aside before the value."""
        end = max(label.end, self.rows(Span(label.end - 1, label.end)).end)
        return Span(lead.end() if (lead := _LEAD.match(self.text, label.end, end)) else end, end)

    def below(self, label: Span) -> Span | None:
        """The cell under the label: a table's value, or the rest of a wrapped sentence."""
        if label not in self._below:
            self._below[label] = self._under(self.cell(Span(label.end - 1, label.end)))
        return self._below[label]

    def block(self, cell: Span, most: int) -> list[Span]:
        """The cell and those that follow closely under it, as the lines of an address do."""
        below = self.below(cell) if most > 1 else None
        rest = self.block(below, most - 1) if below and self._is_close(cell, below) else []
        return [cell, *rest]

    def places(self, label: Span) -> Iterator[Span]:
        """Where the label's value may be, the likelier place first."""
        if self[rest := self.after(label)]:
            yield rest
        ends_cell = not self[rest] or re.search(r"  |\|", self.text[label.end : rest.start])
        if ends_cell and (below := self.below(label)):
            yield below

    def sentence(self, span: Span) -> Span:
        first = bisect_right(self._ends, span.start, key=lambda each: each.end)
        start = self._ends[first - 1].end if first else 0
        ends = self._ends[bisect_left(self._ends, Span(max(start, span.end - 1), 0)) :][:1]
        end = ends[0].start if ends else len(self.text)
        return Span(max(start, span.start - _REACH), min(end, span.end + _REACH))

    def lead(self, span: Span) -> Span:
        """What precedes it in its sentence."""
        return Span(self.sentence(span).start, span.start)

    def clause(self, span: Span) -> Span:
        """The part of its sentence between commas or alternatives."""
        whole = self.sentence(span)
        marks = self.matches(r"[,;]\s(?!20\d\d)", whole) + self.find("either", whole)
        cuts = [each.start for each in marks]
        start = max((each for each in cuts if each < span.start), default=whole.start)
        return Span(start, min((each for each in cuts if each >= span.end), default=whole.end))

    def count(self, span: Span) -> int:
        return len(self[span].split())

    def passage(self, *spans: Span) -> str:
        """The lines that hold these spans, for the person to check a value against."""
        first, last = min(spans), max(spans, key=lambda each: each.end)
        start = max(self.rows(first).start, first.start - _PASSAGE_REACH)
        end = min(self.rows(Span(last.end - 1, last.end)).end, last.end + _PASSAGE_REACH)
        return " ".join(self.text[start:end].split())[:_REACH]

    def proposal(self, span: Span, *labels: Span, value: str | None = None) -> Proposal:
        lead = self.folded[max(0, span.start - _PASSAGE_REACH) : span.start]
        context = " ".join(re.findall(r"[^\W\d_]{2,}", lead)[-4:])
        value = " ".join(self[span].split()) if value is None else value
        return Proposal(value, self.passage(span, *labels), place=span, context=context)

    def size(self, span: Span) -> float:
        """The height of its type, or 0 if that is not known."""
        return 0

    def is_large(self, span: Span) -> bool:
        return self.size(span) > _LARGER * self._usual_size

    @cached_property
    def _usual_size(self) -> float:
        return median(self.size(Span(each.start, each.start + 1)) for each in self.lines[:300])

    def _is_close(self, cell: Span, below: Span) -> bool:
        return self.text.count("\n", cell.end, below.start) == 1

    def _under(self, cell: Span) -> Span | None:
        own, *following = self.lines[self.row(cell) :][:3]
        row, indent, width = self.cells(own), cell.start - own.start, cell.end - cell.start
        lower = [[(e.start - at.start, e) for e in self.cells(at)] for at in following]
        lower = [each for each in lower if any(re.search(r"[^\W_]", self[at]) for _, at in each)]
        found = [at for cells in lower for start, at in cells if start == indent > 0]
        for cells in lower[:1]:
            found += [cells[row.index(cell)][1]] if len(cells) == len(row) and cell in row else []
            found += (at for start, at in cells if -len(self[at]) <= start - indent <= width)
        return next(iter(found), None)


class PrintedPage(Page):
    """Text whose every piece has a known place: a PDF's pages, or what was recognised."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        text, self._pieces, self._starts = lay_out(pieces)
        super().__init__(text)

    def proposal(self, span: Span, *labels: Span, value: str | None = None) -> Proposal:
        unclear = (start + at for start, piece in self._within(span) for at in piece.unclear)
        doubt = UNCLEAR * any(span.start <= at < span.end for at in unclear)
        plain = super().proposal(span, *labels, value=value)
        return replace(plain, place=self._box(span), doubt=doubt)

    def size(self, span: Span) -> float:
        return max(each.height for _, each in self._within(span))

    def _is_close(self, cell: Span, below: Span) -> bool:
        return self._box(below).top - self._box(cell).bottom < max(map(self.size, (cell, below)))

    def _under(self, cell: Span) -> Span | None:
        above = self._box(cell)
        top, height = above.top, above.bottom - above.top
        # The heading of a slip's box is tiny, and the box is not.
        lowest = above.bottom + _LINE_HEIGHTS_TO_VALUE * max(height, self._usual_size)
        # Rows of other columns may lie between, since each column has its own line spacing.
        for line in self.lines[self.row(cell) + 1 :][:_ROWS_TO_VALUE]:
            boxes = ((self._box(e), e) for e in self.cells(line) if re.search(r"[^\W_]", self[e]))
            under = [(b, e) for b, e in boxes if b.page == above.page and top < b.top < lowest]
            overlaps = [(min(b.right, above.right) - max(b.left, above.left), e) for b, e in under]
            if overlaps and max(overlaps)[0] > -height / 2:
                return max(overlaps)[1]
        return None

    def _within(self, span: Span) -> list[tuple[int, Piece]]:
        first = max(0, bisect_right(self._starts, span.start) - 1)
        last = max(first + 1, bisect_right(self._starts, span.end - 1))
        return list(zip(self._starts[first:last], self._pieces[first:last], strict=True))

    def _box(self, span: Span) -> Box:
        parts = [each.part(span.start - at, span.end - at) for at, each in self._within(span)]
        edges = [(e.left, e.top, e.right, e.bottom) for e in parts if e.page == parts[0].page]
        lefts, tops, rights, bottoms = zip(*edges, strict=True)
        return Box(parts[0].page, min(lefts), min(tops), max(rights), max(bottoms))
