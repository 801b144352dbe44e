"""One score of "this row is that stored row", for every format and feed."""

import re
from collections import Counter
from collections.abc import Collection, Set
from functools import lru_cache
from typing import NamedTuple

from hitl_desktop.core.words import fold

# Of each line, only the first that holds counts. The person is shown the words in phrases.toml.
POINTS = (
    {"same_id": 50},
    {
        "same_text": 50,
        "fuller_text": 50,
        "like_text": 45,
        "no_text": 20,
        "parts": 10,
        "other_format": 10,
    }
    | {"other_text": -15, "other_number": -15},
    {"same_day": 30, "usual_lag": 35, "far": -20},
    {"other_amount": -50, "stored_twice": -50},
    {"missing": 40, "notice": 40, "other_id": -25},
    {"closing_agrees": 20, "closing_disagrees": -90, "habit": -30, "apart": -20},
    {"same_balance": 40, "other_balance": -30},
    {"other_card": -200},
)
SURE, ASK = 80, 25
NEAR_DAYS = 5
"""A purchase on a Friday is posted by the Wednesday, even after a holiday."""
FAR_DAYS = 14
SUMMED = "(batch)"
"""In place of the bank's id, where a file had a stored row's parts, or its sum with others."""

_WORD = re.compile(r"[^\W_]+")
_MIN_TELLING_LETTERS = 4
_MIN_TELLING_ID = 6
# Banks put these beside any name.
_IDLE = frozenset(
    "ach card checkcard contactless credit debit direct kartenzahlung lastschrift online "  # noqa: SIM905
    "payment pending pos purchase sepa the transfer uberweisung visa".split()
)

Signs = frozenset[str]


class Source(NamedTuple):
    """One file's part about one account."""

    style: tuple[str, str]
    """Its format and layout. Only within one style do a bank's ids and wording compare."""
    first: int = 0
    last: int = 0
    """The days of which it has every row, as ordinals. Zero if it may lack some."""


class Seen(NamedTuple):
    """A row as one file showed it."""

    key: int
    """The id of its stored row, or its position in the file."""
    day: int
    minor: int
    text: str
    bank_id: str
    balance: str
    card: str
    source: Source


def reasons(signs: Collection[str]) -> tuple[str, ...]:
    """The evidence that counts."""
    held = ([each for each in line if each in signs] for line in POINTS)
    return tuple(each[0] for each in held if each)


@lru_cache(maxsize=4096)
def points(signs: Signs) -> int:
    return sum(line.get(each, 0) for line in POINTS for each in reasons(signs))


def compare(row: Seen, stored: Seen, *, trusts_ids: bool, shares_rows: bool) -> set[str]:
    """What the two rows show by themselves. `shares_rows` is about the two files."""
    ours, theirs = row.source, stored.source
    is_one_style, days = ours.style == theirs.style, abs(row.day - stored.day)
    signs = {compare_texts(row.text, stored.text)}
    if not is_one_style and "other_text" in signs:
        signs.add("other_format")
    if days == 0 or days > NEAR_DAYS:
        signs.add("far" if days else "same_day")
    if row.minor != stored.minor:
        signs.add("other_amount")
    if row.bank_id and stored.bank_id and (trusts_ids or not is_one_style):
        if row.bank_id != stored.bank_id:
            signs.update(["other_id"] * is_one_style)
        elif {"other_number", "same_day"} <= signs:
            pass  # Each instalment of a purchase may keep its id and its day.
        elif is_one_style or len(row.bank_id) >= _MIN_TELLING_ID:
            signs.add("same_id")
    # On another day, an equal balance may be that of its twin.
    if row.balance and stored.balance and not days:
        is_equal = row.balance == stored.balance
        signs.update(["same_balance"] if is_equal else ["other_balance"] * is_one_style)
    if row.card and stored.card and row.card != stored.card and is_one_style:
        signs.add("other_card")
    how = {"shares_rows": shares_rows, "is_shown": not days}
    if lacks(ours, stored, **how) or lacks(theirs, row, **how):
        signs = signs - {"other_balance"} | {"missing"}  # A late row shifts all later balances.
    elif ours.first and theirs.first and (ours.first > theirs.last or theirs.first > ours.last):
        signs.add("apart")
    return signs


def lacks(newer: Source, row: Seen, *, shares_rows: bool, is_shown: bool = False) -> bool:
    """A booked row does not vanish, so a newer file that covers its day has it in some form.

    An older file proves nothing, since rows are booked late. Nor does a file's first day, if it
    may go on from where the other stopped. `is_shown` means that it has a like row on that day.
    """
    older = row.source
    overlaps = shares_rows or not older.first or newer.first < older.last
    # Of two that end on one day, either may be the older.
    is_settled = is_shown or row.day < newer.last - NEAR_DAYS
    is_newer = newer.last + is_settled > older.last
    return is_newer and newer.first + (not overlaps) <= row.day <= newer.last


def compare_texts(one: str, other: str) -> str:
    if one == other:
        return "same_text"
    ours, theirs = _words(one), _words(other)
    words, other_words = _counted(ours), _counted(theirs)
    if words == other_words:  # In any order, since which column has the name can differ.
        return "same_text"
    if not (words and other_words):
        return "no_text"
    if words <= other_words or other_words <= words:
        return "fuller_text"
    names, other_names = (list(filter(str.isalpha, each)) for each in (ours, theirs))
    if names == other_names:  # Such as two cheques, or two instalments of one purchase.
        return "other_number"
    is_alike = _has_name(names, other_names) or _has_name(other_names, names)
    return "like_text" if is_alike else "other_text"


def _has_name(words: list[str], other: list[str]) -> bool:
    """The name comes first, and a town after it says nothing. Banks cut it off anywhere."""
    name = next((each for each in other if len(each) >= _MIN_TELLING_LETTERS), None)
    long = (each for each in words if len(each) >= _MIN_TELLING_LETTERS)
    return name is not None and any(name.startswith(e) or e.startswith(name) for e in long)


def _counted(words: list[str]) -> Set[object]:
    """With each repeat, since instalment 3/3 is not a shorter form of 1/3."""
    once = set(words)
    return (
        once if len(once) == len(words) else once | {e for e in Counter(words).items() if e[1] > 1}
    )


def _words(text: str) -> list[str]:
    folded = text[:300].lower().replace("'", "") if text.isascii() else fold(text[:300])
    return [each for each in _WORD.findall(folded) if each not in _IDLE]
