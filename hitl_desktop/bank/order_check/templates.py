"""Matches a list of tokens, from the first to the last, against rules of templates."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

Slots = tuple[tuple[str, Hashable], ...]
Fill = Callable[[str, int], Iterable[tuple[int, Hashable]]]
"""Given a slot's name and a position: each position where it could end, with its value."""

_Choice = list[list["_Choice | str"]]
_State = tuple[int, Slots]

_RULE = re.compile(r"^(\w+) *=(.*(?:\n +.*)*)", re.MULTILINE)
_SYMBOL = re.compile(r"[\[\]()|]|[^\s\[\]()|]+")


class Grammar:
    def __init__(self, source: str) -> None:
        self._rules = {
            name: _choice(iter(_SYMBOL.findall(body))) for name, body in _RULE.findall(source)
        }

    def readings(self, rule: str, tokens: Sequence[str], fill: Fill) -> set[Slots]:
        """The slots of every way in which the rule covers all the tokens."""

        def advance(part: _Choice | str, states: set[_State]) -> set[_State]:
            if isinstance(part, list):
                return set().union(*(follow(sequence, states) for sequence in part))
            name = part[1:-1]
            if part.startswith("<"):
                return advance(self._rules[name], states)
            if part.startswith("{"):
                return {
                    (end, slots if value is None else (*slots, (name, value)))
                    for at, slots in states
                    for end, value in fill(name, at)
                }
            return {(at + 1, slots) for at, slots in states if part in tokens[at : at + 1]}

        def follow(sequence: list[_Choice | str], states: set[_State]) -> set[_State]:
            for part in sequence:
                if not (states := advance(part, states)):
                    break
            return states

        return {slots for at, slots in advance(f"<{rule}>", {(0, ())}) if at == len(tokens)}


def _choice(symbols: Iterator[str]) -> _Choice:
    """Reads up to the bracket that closes it."""
    sequences: _Choice = [[]]
    for symbol in symbols:
        if symbol in ")]":
            break
        if symbol == "|":
            sequences.append([])
        elif symbol in "([":
            sequences[-1].append(_choice(symbols) + ([[]] if symbol == "[" else []))
        else:
            sequences[-1].append(symbol)
    return sequences
