"""Finds the times in a text. Each is read both looking back and looking ahead."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

from hitl_desktop.core.days import MONTHS, WEEKDAYS
from hitl_desktop.core.when.atoms import NAMES, Atoms
from hitl_desktop.core.when.customs import Customs
from hitl_desktop.core.when.period import DAY, Period, whole
from hitl_desktop.core.when.points import NoSuchDay, Point
from hitl_desktop.core.words import Phrases, Word, listed, read_table, reworded, synonyms

_PLACES = ("in", "on", "at", "for", "during", "over", "within", "of")
_OPENS = ("since", "from", "after", "between")
_CLOSES = ("until", "before", "by")
_TO = ("to", "until", "before", "-")
_BESIDE = ("and", "or", "vs", "than", "with", "to", ",")
_EDGES = ("start", "middle", "end")
_JUST_PASSED = timedelta(30)


@dataclass(frozen=True, slots=True)
class When:
    start: int
    end: int
    """Its place in the text."""
    past: tuple[Period, ...]
    coming: tuple[Period, ...]
    """Its readings, the likeliest first. There is none for a day that cannot be."""
    kind: str
    """Such as `year`, `end` for the last day of something, or `every` for a repeat alone."""
    every: str
    is_ahead: bool
    """It can only be in the future."""
    lead: str
    """A word such as "from" or "until" that it begins with."""


def find_times(
    words: Sequence[Word],
    today: date,
    anchor: Period | None = None,
    customs: Customs | None = None,
    *,
    is_foreign: bool = False,
) -> Iterator[When]:
    for table in _tables(is_foreign):
        words = list(reworded(words, table))
    keys, index = [each.key for each in words], 0
    while index < len(keys):
        phrases = [_Phrase(keys, today, anchor, second, customs) for second in (False, True)]
        try:
            parsed = phrases[0].parse(index)
        except (NoSuchDay, ValueError, OverflowError):  # Far off the calendar.
            parsed = None
        if parsed is None:
            index += 1
            continue
        past, coming = (
            tuple(dict.fromkeys(filter(None, (each.read(index, ahead) for each in phrases))))
            for ahead in (False, True)
        )
        lead, point, _, after = parsed
        place, is_ahead = (
            (words[index].start, words[after - 1].end),
            any(e.first > today for e in past),
        )
        yield When(*place, past, coming, point.kind, point.every, is_ahead, lead)
        index, anchor = after, past[0] if past and past[0].first > date.min else anchor


@cache
def time_words() -> frozenset[str]:
    """Those that speak of a time wherever they stand."""
    plurals = {f"{name}s" for name in NAMES} - {"mays", "halfs"}
    return (NAMES | plurals | set(listed(read_table("when.toml")["signs"]))) - {"may", "half"}


@cache
def _tables(is_foreign: bool) -> tuple[Phrases[str], ...]:
    data = read_table("when.toml")
    english = synonyms(data["words"]), synonyms(data["phrases"])
    if not is_foreign:
        return english
    from babel.dates import get_day_names, get_month_names  # Slow to import, and seldom needed.

    names = Phrases(
        (name, plain.lower())
        for language in ("de", "fr", "es")
        for get, plains in ((get_month_names, MONTHS), (get_day_names, WEEKDAYS))
        for (_, name), plain in zip(sorted(get(locale=language).items()), plains, strict=True)
    )
    return names, synonyms(data["foreign"]["words"]), synonyms(data["foreign"]["phrases"]), *english


class _Phrase(Atoms):
    """A point or a range, with the words that lead to it."""

    def parse(self, index: int) -> tuple[str, Point, Point | None, int] | None:
        """The leading word, the point, the other end of a range, and the index after it all."""
        index = self.skip(index, *_PLACES)
        lead = self.word(index) if self.word(index) in (*_OPENS, *_CLOSES) else ""
        first = self.point(self.skip(index + bool(lead), *_PLACES[:3] * (lead == "from")))
        if first is None:
            return None
        at = self.skip(first.end, "and", "but", ",") if lead in _OPENS else first.end
        joins = self.word(at) in _TO or (self.word(first.end) == "and" and lead == "between")
        at += self.word(at) in _TO
        if joins and self.word(at) == "now":
            return ("since", first, None, at + 1) if self._stands_alone(first, lead) else None
        last = self.point(self.skip(at, "on", "in")) if joins and not first.every else None
        if last and self._is_range(lead, first, last):
            return "before" if self.word(at - 1) == "before" else lead, first, last, last.end
        if not self._stands_alone(first, lead):
            return None
        if self.word(first.end) == "onwards":
            return "since", first, None, first.end + 1
        return lead, first, None, first.end

    def read(self, index: int, ahead: bool) -> Period | None:
        try:
            parsed = self.parse(index)
            return parsed and self._read(index, *parsed[:3], ahead)
        except (NoSuchDay, ValueError, OverflowError):
            return None

    def _is_range(self, lead: str, first: Point, last: Point) -> bool:
        kinds = {first.kind, last.kind}
        if last.every or ("number" in kinds and not kinds & {"date", "nth"}):
            return False
        if first.kind == "number" and not lead and self.word(first.end) != "-":
            return self.word(first.end - 2) in ("on", "the", ",", "say")  # Else it is an amount.
        return bool(lead) or not {"compare", "compared"} & set(self.keys)

    def _stands_alone(self, point: Point, lead: str) -> bool:
        before, following = self.word(point.end - 2), self.word(point.end)
        if point.kind == "number":
            return len(self.keys) == 1
        if point.kind == "nth" and self.word(point.end - 1)[0].isdecimal():
            is_rank = following.endswith("est") or following in _nouns()
            return not is_rank and (before in ("the", "on", "") or bool(lead))
        is_verb = before in ("i", "you", "it", "that") or following in ("i", "we", "be", "have")
        return not (self.word(point.end - 1) == "may" and is_verb and before not in _PLACES)

    def _read(self, index: int, lead: str, first: Point, last: Point | None, ahead: bool) -> Period:
        if last:
            start, end = self._ends(first, last, ahead)
            found = Period(
                start.last + DAY if lead == "after" else start.first,
                end.first - DAY if lead == "before" else end.last,
            )
            if found.first > found.last:
                raise NoSuchDay
            return found
        period = self._ahead(first) if ahead else self._back(first)
        if lead == "from" and not ahead and first.kind not in _EDGES:
            # "Payments from May" are May's, and "spent from May" may be all since.
            is_its_own = first.kind == "fixed" or self.word(index - 1) in _nouns()
            lead = "" if is_its_own or self.is_second_reading else lead
        if lead in ("since", "from", "after"):
            day = period.last + DAY if lead == "after" else period.first
            return Period(day, date.max if ahead else max(day, self.today))
        if lead in _CLOSES:
            return Period(date.min, period.first - DAY if lead == "before" else period.last)
        if first.kind in _EDGES and not ahead and "day" not in self.keys[index : first.end]:
            days = DAY * (13 if self.is_second_reading else 6)  # "At the start of May" is loose.
            day = period.first - days * _EDGES.index(first.kind) // 2
            return Period(day, day + days)
        return period

    def _back(self, point: Point) -> Period:
        own = point.latest(self.today)
        if point.kind == "end" and own.first < self.today - DAY * 330:
            return point.earliest(self.today)  # The end of the month that is under way.
        joined = self.word(point.end) in _BESIDE
        other = self.point(self.skip(point.end + 1, "in", "on")) if joined else None
        if not (other and point.cycle and other.kind in (point.kind, "date")):
            return own
        # In "May and June 2025" or "the 3rd and the 9th of May", the second gives the rest.
        theirs = other.latest(self.today)
        before = point.latest(theirs.first)
        if before.last + DAY == theirs.first:
            return before
        if other.rank > point.rank:
            shared = point.earliest(whole(point.cycle, theirs.first).first)
            return own if shared == theirs or shared.first > self.today else shared
        return own

    def _ahead(self, point: Point) -> Period:
        """With no year, a date that has just passed is a slip, and not one in eleven months."""
        shift = {"weekday": DAY, "date": -_JUST_PASSED}.get(point.kind, timedelta())
        return point.earliest(self.today + shift)

    def _ends(self, first: Point, last: Point, ahead: bool) -> tuple[Period, Period]:
        """The end that says more is read first, and the other is the nearest to it."""
        if first.rank > last.rank or (ahead and first.rank == last.rank):
            start = self._ahead(first) if ahead else first.latest(self.today)
            return start, last.earliest(start.first)
        end = last.earliest(self.today)
        start = first.latest(end.last)
        if not ahead and (start.first > self.today or start.first.year < end.first.year):
            end = last.latest(self.today)
        return first.latest(end.last), end


@cache
def _nouns() -> frozenset[str]:
    return frozenset(listed(read_table("when.toml")["nouns"]))
