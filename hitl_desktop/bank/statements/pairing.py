"""Pairs a file's rows with stored ones by their score.

Each stored row answers for one row only, so two equal coffees on one day stay two.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from hitl_desktop.bank.formats.statements.records import ROWS_PER_REPORT, Progress
from hitl_desktop.bank.statements.same import (
    ASK,
    FAR_DAYS,
    NEAR_DAYS,
    SUMMED,
    SURE,
    Seen,
    Signs,
    Source,
    compare,
    compare_texts,
    lacks,
    points,
)

ALIKE = frozenset({"same_text", "fuller_text", "like_text"})

_MAX_RIVALS = 12  # On each side of a row, so that a heap of equal amounts is not quadratic.
_MAX_CHANGED = 200
_HABIT_DAYS = 3
_USUAL_LAG_DAYS = 3
_MIN_PLAIN_ID = 4
_MAX_TIP_PERCENT = 35
_DAY = attrgetter("day")


class Pair(NamedTuple):
    """One side has several rows only where the other has their sum."""

    rows: tuple[Seen, ...]
    stored: tuple[Seen, ...]
    signs: Signs

    @property
    def points(self) -> int:
        return points(self.signs)

    @property
    def is_sure(self) -> bool:
        return self.points >= SURE

    @property
    def is_doubtful(self) -> bool:
        return ASK <= self.points < SURE

    @property
    def has_final_amount(self) -> bool:
        """The amounts differ, and the file's is the newer."""
        is_newer = self.rows[0].source.last >= self.stored[0].source.last
        return "other_amount" in self.signs and is_newer


@dataclass(slots=True)
class Pairing:
    exact: dict[int, int] = field(default_factory=dict)
    """The stored row's key by the file's row's, where they are equal in everything."""
    pairs: list[Pair] = field(default_factory=list)
    """All others that may be one row, down to the faintest likeness."""
    revealed: list[Pair] = field(default_factory=list)
    """Stored rows that may be an early form of another stored row, with the file's row for that."""
    vanished: list[Seen] = field(default_factory=list)
    """Stored rows that a newer file of their style should have, and has in no form."""


def pair_rows(rows: Sequence[Seen], stored: Sequence[Seen], progress: Progress) -> Pairing:
    """`rows` are of one file. `stored` has a row once for each file that showed it."""
    return _Matcher(rows, stored, progress).run() if rows and stored else Pairing()


def near(rows: Iterable[Seen], by_day: Mapping[int, list[Seen]]) -> list[Seen]:
    """All of `by_day` that one of these rows could be."""
    days = {day + n for day in {e.day for e in rows} for n in range(-FAR_DAYS, FAR_DAYS + 1)}
    return [each for day in days for each in by_day.get(day, ())]


class _Matcher:
    def __init__(self, rows: Sequence[Seen], stored: Sequence[Seen], progress: Progress) -> None:
        self._rows, self._source, self._progress = rows, rows[0].source, progress
        # What an overlapping file of this style said of a row counts alone, unless it was young.
        style, first, last = self._source
        alike = (e for e in stored if e.source.style == style and e.source.first < last)
        told = {e.key for e in alike if max(e.day + NEAR_DAYS, first) < e.source.last}
        self._all_stored = stored
        self._stored = [e for e in stored if e.key not in told or e.source.style == style]
        self._found, self._taken, self._paired = Pairing(), set[int](), set[int]()
        self._sharing: set[Source] = set()
        self._habits: dict[tuple[int, str], list[int]] = {}
        self._trusts_ids = True

    def run(self) -> Pairing:
        self._pair_exact()
        rows, stored = self._left()
        if rows and stored:
            self._trusts_ids = self._ids_hold(rows, stored)
            for style, lags in _lags(rows, stored).items():
                self._take(self._shifted_habits(*self._left(), style, lags), ASK)
            while self._take(self._by_amount(*self._left()), ASK):
                pass
            self._take(self._changed(*self._left()), ASK)
            self._take(self._batches(*self._left()), ASK)
            self._take((e for e in self._by_amount(*self._left()) if e.signs & ALIKE), -ASK)
        cards = {each.card for each in self._rows}
        gone = {e.key: e for e in self._left()[1] if self._is_lacking(e)}.values()
        for each in gone:
            is_young = each.day >= each.source.last - NEAR_DAYS
            if is_young and (pair := self._early_form(each)):
                self._found.revealed.append(pair)
            elif each.source in self._sharing and each.card in cards:
                self._found.vanished.append(each)
        return self._found

    def _early_form(self, stored: Seen) -> Pair | None:
        """Two files that did not overlap each had it, and this one bridges them with one row."""
        for row in self._sides[0].get(stored.minor, ()):
            if 0 <= row.day - stored.day <= NEAR_DAYS and row.key in self._partners:
                sources = self._sources[self._partners[row.key]]
                signs = self._scored(row, stored).signs & {*ALIKE, "other_card"}
                if signs and signs <= ALIKE and sources.isdisjoint(self._sources[stored.key]):
                    return Pair((row,), (stored,), signs | {"missing", "stored_twice"})
        return None

    @cached_property
    def _partners(self) -> dict[int, int]:
        sure = (each for each in self._found.pairs if each.is_sure and "parts" not in each.signs)
        return self._found.exact | {each.rows[0].key: each.stored[0].key for each in sure}

    @cached_property
    def _sources(self) -> dict[int, set[Source]]:
        found = defaultdict(set)
        for each in self._all_stored:
            found[each.key].add(each.source)
        return found

    def _pair_exact(self) -> None:
        """By far the usual case, and always sure, so it is not scored."""
        waiting = defaultdict(list)
        for each in reversed(self._stored):
            if each.source.style == self._source.style:
                waiting[each[1:-1]].append(each)
        for row in self._rows if waiting else ():
            equal = waiting.get(row[1:-1])
            while equal and equal[-1].key in self._taken:
                equal.pop()
            if equal:
                self._found.exact[row.key] = equal[-1].key
                self._taken.add(equal[-1].key)
                self._sharing.add(equal.pop().source)
        self._paired.update(self._found.exact)

    def _left(self) -> tuple[list[Seen], list[Seen]]:
        rows = [each for each in self._rows if each.key not in self._paired]
        return rows, [each for each in self._stored if each.key not in self._taken]

    def _ids_hold(self, rows: list[Seen], stored: list[Seen]) -> bool:
        """Some banks count from one in each download, or make up new ids for it."""
        alike = [e for e in stored if e.bank_id and e.source.style == self._source.style]
        amounts, wordings = {e.bank_id: e.minor for e in alike}, {e[1:4] for e in alike}
        kept = sum(amounts.get(each.bank_id) == each.minor for each in rows)
        others = (each for each in rows if amounts.get(each.bank_id) != each.minor)
        moved = sum(each.bank_id in amounts or each[1:4] in wordings for each in others)
        if not self._found.exact and all(len(each.bank_id) < _MIN_PLAIN_ID for each in rows):
            return kept > 1 and not moved
        return moved <= max(kept + len(self._found.exact), 1)

    def _take(self, pairs: Iterable[Pair], least: int) -> bool:
        """The best first. Of equals the oldest, so that rows keep their order."""

        def rank(pair: Pair) -> tuple[int, ...]:
            is_named = pair.is_sure and not pair.signs.isdisjoint(("same_id", "same_text"))
            is_fuller = pair.is_sure and "fuller_text" in pair.signs
            return -is_named, -is_fuller, -pair.points, pair.stored[0].day, pair.rows[0].day

        ranked = sorted((each for each in pairs if each.points >= least), key=rank)
        chosen = {each.stored[0].key: each for each in ranked if self._claim(each)}
        self._make_room([each for each in ranked if each.is_sure and not each.rows[1:]], chosen)
        self._found.pairs += chosen.values()
        return bool(chosen)

    def _claim(self, pair: Pair) -> bool:
        keys, stored = [e.key for e in pair.rows], [e.key for e in pair.stored]
        if is_free := self._paired.isdisjoint(keys) and self._taken.isdisjoint(stored):
            self._paired.update(keys)
            self._taken.update(stored)
        return is_free

    def _make_room(self, sure: list[Pair], chosen: dict[int, Pair]) -> None:
        """A row with a second sure partner leaves the first to one that has no other."""
        spare = {e.rows[0].key: e for e in reversed(sure) if e.stored[0].key not in self._taken}
        for pair in (each for each in sure if each.rows[0].key not in self._paired):
            rival = chosen.get(pair.stored[0].key)
            other = spare.get(rival.rows[0].key) if rival and "parts" not in rival.signs else None
            if other and other.stored[0].key not in self._taken:
                chosen[pair.stored[0].key], chosen[other.stored[0].key] = pair, other
                self._paired.add(pair.rows[0].key)
                self._taken.add(other.stored[0].key)

    def _by_amount(self, rows: list[Seen], stored: list[Seen]) -> Iterator[Pair]:
        theirs, count = _grouped(stored, attrgetter("minor")), 0
        by_id = {(each.minor, each.bank_id): each for each in stored if each.bank_id}
        for minor, ours in _grouped(rows, attrgetter("minor")).items():
            others = theirs.get(minor, ())
            for position, row in enumerate(ours if others else ()):
                if (count := count + 1) % ROWS_PER_REPORT == 0:
                    self._progress(count / len(rows))
                first = bisect_left(others, row.day - FAR_DAYS, key=_DAY)
                end = bisect_right(others, row.day + FAR_DAYS, key=_DAY)
                if end - first > 2 * _MAX_RIVALS:
                    middle = bisect_left(others, row.day, key=_DAY)
                    middle = min(middle + position - bisect_left(ours, row.day, key=_DAY), end)
                    first, end = max(first, middle - _MAX_RIVALS), min(end, middle + _MAX_RIVALS)
                    named = by_id.get((row.minor, row.bank_id))
                    if named and abs(named.day - row.day) <= FAR_DAYS:
                        yield self._scored(row, named)
                for other in others[first:end]:
                    pair = self._scored(row, other)
                    if "far" not in pair.signs or _is_telling(pair.signs):
                        yield pair

    def _shifted_habits(
        self, rows: list[Seen], stored: list[Seen], style: tuple[str, str], lags: range
    ) -> Iterator[Pair]:
        """Where one file has the days of purchase, equal rows pair in their order, not by day."""
        once = {each.key: each for each in stored if each.source.style == style}.values()
        theirs = _grouped(once, attrgetter("minor"))
        for minor, ours in _grouped(rows, attrgetter("minor")).items():
            waiting, found = deque(theirs.get(minor, ())), list[Pair]()
            for row in ours if len(ours) + len(waiting) > 2 else ():
                while waiting and row.day - waiting[0].day > lags[-1]:
                    waiting.popleft()
                close = (e for e in islice(waiting, _MAX_RIVALS) if row.day - e.day in lags)
                scored = (self._scored(row, each) for each in close)
                alike = (each for each in scored if each.signs & ALIKE)
                if pair := min(alike, key=lambda each: "like_text" in each.signs, default=None):
                    waiting.remove(pair.stored[0])
                    found.append(pair._replace(signs=pair.signs - {"habit"} | {"usual_lag"}))
            # With a loose row at an end of each file, each pair may really be one further on.
            if _has_loose_ends(found, self._source, lags):
                found[-1] = found[-1]._replace(signs=found[-1].signs - {"missing"} | {"habit"})
            yield from found

    def _scored(self, row: Seen, stored: Seen) -> Pair:
        shares_rows = stored.source in self._sharing
        signs = compare(row, stored, trusts_ids=self._trusts_ids, shares_rows=shares_rows)
        if "same_day" not in signs and not signs.isdisjoint(ALIKE):
            is_one_style = row.source.style == stored.source.style
            if is_one_style != ("missing" in signs) and self._is_habit(row, is_one_style):
                signs.add("habit")
        return Pair((row,), (stored,), frozenset(signs))

    def _is_habit(self, row: Seen, is_one_style: bool) -> bool:
        """Then a like row on another day is likely another purchase.

        Across styles that only leads to a question, so less is enough.
        """
        key = row.minor, row.text
        if key not in self._habits:
            sides = (each.get(row.minor, ())[-4 * _MAX_RIVALS :] for each in self._sides)
            alike = ({e.day for e in s if compare_texts(e.text, row.text) in ALIKE} for s in sides)
            self._habits[key] = list(map(len, alike))
        days = self._habits[key]
        return max(days) >= _HABIT_DAYS or (not is_one_style and sum(days) > _HABIT_DAYS)

    @cached_property
    def _sides(self) -> list[dict[object, list[Seen]]]:
        once = {each.key: each for each in self._stored}.values()
        return [_grouped(each, attrgetter("minor")) for each in (self._rows, once)]

    def _is_lacking(self, stored: Seen) -> bool:
        return lacks(self._source, stored, shares_rows=stored.source in self._sharing)

    def _changed(self, rows: list[Seen], stored: list[Seen]) -> Iterator[Pair]:
        """A row that was still pending gets its tip, or its final rate."""
        by_day = _grouped(rows, _DAY)
        for other in stored[-_MAX_CHANGED:]:
            days = range(other.day - NEAR_DAYS, other.day + NEAR_DAYS + 1)
            for row in (each for day in days for each in by_day.get(day, ())):
                is_close = abs(row.minor - other.minor) * 100 <= abs(other.minor) * _MAX_TIP_PERCENT
                is_named = row.bank_id and row.bank_id == other.bank_id
                if (is_close or is_named) and _is_telling((e := self._scored(row, other)).signs):
                    yield e

    def _batches(self, rows: list[Seen], stored: list[Seen]) -> Iterator[Pair]:
        """One file has a batch as one row, and the other has each of its payments."""
        once = {e.key: e for e in sorted(stored, key=lambda e: e.bank_id == SUMMED)}.values()
        ours, theirs = (_grouped(e, lambda row: (row.day, row.minor < 0)) for e in (rows, once))
        for key in ours.keys() & theirs.keys():
            for whole, parts in _sums(theirs[key], ours[key]):
                yield from self._batch(parts, (whole,))
            for whole, parts in _sums(ours[key], theirs[key]):
                yield from self._batch((whole,), parts)

    def _batch(self, rows: tuple[Seen, ...], stored: tuple[Seen, ...]) -> Iterator[Pair]:
        (whole,), parts = sorted((rows, stored), key=len)
        signs = self._scored(rows[0], stored[0]).signs & {"same_day", "missing", "other_card"}
        is_named = whole.bank_id and all(each.bank_id.startswith(whole.bank_id) for each in parts)
        if is_named or all(each.bank_id == SUMMED for each in stored):
            signs |= {"same_id"}
        if not parts[0].source.first and whole.source.first:
            signs |= {"notice"}
        if not signs.isdisjoint(("same_id", "missing", "notice")):
            yield Pair(rows, stored, signs - {"missing"} | {"parts"})  # A sum alone is never sure.


def _lags(rows: list[Seen], stored: list[Seen]) -> dict[tuple[str, str], range]:
    """By how many days the file dates rows later than each other style, where it mostly differs."""
    found, ours = defaultdict(list), _grouped(rows, attrgetter("minor"))
    others = {e.key: e for e in stored if e.source.style != rows[0].source.style}.values()
    for minor, (other, *rivals) in _grouped(others, attrgetter("minor")).items():
        if not rivals and len(alike := ours.get(minor, [])) == 1:
            found[other.source.style].append(alike[0].day - other.day)
    lags = {}
    for style, days in found.items():
        days = [each for each in days if abs(each) <= NEAR_DAYS]
        if 3 * sum(map(bool, days)) > len(days) > 1:
            most = max(_USUAL_LAG_DAYS, *map(abs, days))
            lags[style] = range(most + 1) if sum(days) > 0 else range(-most, 1)
    return lags


def _has_loose_ends(pairs: list[Pair], ours: Source, lags: range) -> bool:
    """Whether the other half of a stored row, and of one of the file's, may lie outside."""

    def is_loose(day: int, first: int, last: int, source: Source) -> bool:
        return day + first < source.first or day + last > source.last

    sides = [(each.rows[0], each.stored[0]) for each in pairs]
    least, most = min(lags), max(lags)
    return any(is_loose(e.day, least, most, ours) for _, e in sides) and any(
        is_loose(row.day, -most, -least, e.source) for row, e in sides
    )


def _is_telling(signs: Signs) -> bool:
    return not signs.isdisjoint(ALIKE) and not signs.isdisjoint(("same_id", "missing"))


def _grouped(rows: Iterable[Seen], key: Callable[[Seen], object]) -> dict[object, list[Seen]]:
    """Each group by day, and otherwise in the given order."""
    groups = defaultdict(list)
    for row in sorted(rows, key=_DAY):
        groups[key(row)].append(row)
    return groups


def _sums(wholes: list[Seen], parts: list[Seen]) -> Iterator[tuple[Seen, tuple[Seen, ...]]]:
    """Runs of neighbouring rows that add up to one row. All have one sign."""
    starts, total = {0: 0}, 0
    for end, part in enumerate(parts, start=1):
        total += part.minor
        starts.setdefault(total, end)
        for whole in wholes[: 2 * _MAX_RIVALS]:
            if (start := starts.get(total - whole.minor, end)) < end - 1:
                yield whole, tuple(parts[start:end])
