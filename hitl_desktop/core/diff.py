"""Two texts as one list of lines: kept, removed and added."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, compress, count, takewhile
from operator import ne
from typing import Literal, NamedTuple

Sign = Literal["", " ", "-", "+"]

_MAX_COMPARISONS = 60_000
_WORD_CHARS = 20


class Line(NamedTuple):
    text: str
    sign: Sign = ""
    changed: tuple[int, int] = (0, 0)
    """The part that differs from the line which it replaces, or which replaces it."""


def diff(old: str, new: str) -> Iterator[Line]:
    """Every line of both. Past a bound on the work, equal lines count as removed and added."""
    if old.endswith("\n") and new.endswith("\n"):
        old, new = old[:-1], new[:-1]
    before, after = (each.split("\n") if each else [] for each in (old, new))
    i = j = 0
    for same_i, same_j, size in _matches(before, after):
        removed, added = before[i:same_i], after[j:same_j]
        yield from _marked(removed, added, "-")
        yield from _marked(added, removed, "+")
        i, j = same_i + size, same_j + size
        yield from (Line(each, " ") for each in before[same_i:i])


def _matches(before: list[str], after: list[str]) -> list[tuple[int, int, int]]:
    head = _shared(before, after)
    tail = _shared(before[head:][::-1], after[head:][::-1])
    found = [(0, 0, head), (len(before) - tail, len(after) - tail, tail)]
    before, after = before[head : len(before) - tail], after[head : len(after) - tail]
    room = _MAX_COMPARISONS - 3 * (len(before) + len(after))
    if room > 0:
        matcher = SequenceMatcher(None, before, after, autojunk=False)
        counts = Counter(after)
        costs = [0, *accumulate(1 + counts[each] for each in before)]
        parts = [(0, len(before), 0, len(after))]
        for start, end, other_start, other_end in parts:
            if (room := room - costs[end] + costs[start]) < 0:
                break
            i, j, size = matcher.find_longest_match(start, end, other_start, other_end)
            if size:
                found.append((head + i, head + j, size))
                parts += [(start, i, other_start, j), (i + size, end, j + size, other_end)]
    return sorted(found)


def _marked(lines: list[str], others: list[str], sign: Sign) -> Iterator[Line]:
    if len(lines) != len(others):
        return (Line(each, sign) for each in lines)
    return (Line(a, sign, _changed(a, b)) for a, b in zip(lines, others, strict=True))


def _changed(line: str, other: str) -> tuple[int, int]:
    """In whole words, so that 30 against 300 marks the number."""
    start = _shared(line, other)
    end = len(line) - _shared(line[start:][::-1], other[start:][::-1])
    start -= _word_length(line[:start][::-1])
    end += _word_length(line[end:])
    return (start, end) if end - start < len(line) else (0, 0)


def _word_length(text: str) -> int:
    return sum(1 for _ in takewhile(str.isalnum, text[:_WORD_CHARS]))


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    """The length of the start that they have in common."""
    differing = compress(count(), map(ne, one, other))
    return next(differing, min(len(one), len(other)))
