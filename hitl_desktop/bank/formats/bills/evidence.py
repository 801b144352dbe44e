"""Weighs the candidates for a bill's value. `resources/bills/evidence.toml` has the points."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from hitl_desktop.bank.formats.bills.reading import MAX_PROPOSALS, Proposal
from hitl_desktop.core.text import name_key
from hitl_desktop.core.words import read_table


class _Kind(NamedTuple):
    points: int
    reason: str
    line: str = ""


@cache
def _kinds(field: str) -> dict[str, _Kind]:
    table = read_table("bills/evidence.toml")
    return {code: _Kind(*row) for code, row in (table["any"] | table[field]).items()}


def holding(**conditions: object) -> list[str]:
    return [code for code, holds in conditions.items() if holds]


def points(field: str, evidence: Iterable[str]) -> int:
    lines: dict[str, int] = {}
    for code in evidence:
        worth, _, line = _kinds(field).get(code, _Kind(0, ""))
        lines[line or code] = max(lines.get(line or code, 0), worth, key=abs)
    return sum(lines.values())


def reasons(field: str, proposal: Proposal) -> list[str]:
    """The strongest first."""
    kinds = filter(None, map(_kinds(field).get, proposal.evidence))
    return [each.reason for each in sorted(kinds, key=lambda each: -abs(each.points))]


def backed(field: str, proposal: Proposal, *evidence: str) -> Proposal:
    every = tuple(dict.fromkeys(proposal.evidence + evidence))
    gain = points(field, every) - points(field, proposal.evidence)
    return replace(proposal, evidence=every, points=proposal.points + gain)


def ranked(proposals: Iterable[Proposal]) -> list[Proposal]:
    return sorted(proposals, key=lambda each: -each.points)[:MAX_PROPOSALS]


class Candidates:
    """One for each value, however often it stands. It is shown where it is best supported."""

    def __init__(self, field: str, key: Callable[[str], str] = name_key) -> None:
        self._field, self._key = field, key
        self._shown: dict[str, tuple[tuple[bool, int], Proposal]] = {}
        self._evidence: dict[str, list[str]] = {}

    def add(self, proposal: Proposal, *evidence: str) -> None:
        key = self._key(proposal.value)
        # A value that is clear in one place is not hard to read.
        support = not proposal.doubt, points(self._field, evidence)
        if key not in self._shown or support > self._shown[key][0]:
            self._shown[key] = support, proposal
        self._evidence.setdefault(key, []).extend(filter(None, evidence))

    def note(self, value: str, *evidence: str) -> None:
        self._evidence.setdefault(self._key(value), []).extend(evidence)

    def having(self, evidence: str) -> set[str]:
        """The keys of those with any of these kinds, which spaces part."""
        return {key for key in self._shown if set(evidence.split()) & set(self._evidence[key])}

    def ranked(self) -> list[Proposal]:
        bare = ((key, replace(e, points=0, evidence=())) for key, (_, e) in self._shown.items())
        return ranked(backed(self._field, each, *self._evidence[key]) for key, each in bare)
