"""Cuts a message into spans: times, amounts, the workspace's own names, topics and other words."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from hitl_desktop.bank.chat import lexicon
from hitl_desktop.bank.chat.known import MAX_NAME_WORDS, Known, Party
from hitl_desktop.bank.chat.lexicon import COURTESIES, is_brand, word_list
from hitl_desktop.bank.chat.topics import Topic, topics
from hitl_desktop.bank.spending.categories import CATEGORIES
from hitl_desktop.core.account_ids import find_accounts
from hitl_desktop.core.amounts import Amount, find_amounts, only_amount
from hitl_desktop.core.currencies import DOLLARS
from hitl_desktop.core.numerals import NUMBER_WORDS
from hitl_desktop.core.when.grammar import When, find_times
from hitl_desktop.core.when.period import Period
from hitl_desktop.core.words import Word, bare, keys_in, reworded, words_in

_MARKS = (*".,;:?!/&+%$€£~-\n", "->", "→")
_QUOTES = '"“”„'
_COMMON = 30
"""A word in more examples is seldom a part of a name."""
_TELLING = 3
"""So many words of a name are no accident, even if they are as small as in "In-N-Out"."""
_DISTANCE: Any = OSA.distance


@dataclass(frozen=True, slots=True)
class Span:
    kind: str
    """`word`, `quoted`, `iban`, `name`, `account`, `topic`, `when`, `amount` or a courtesy.

    An `iban` is a payee's account of any kind."""
    key: str
    start: int
    end: int
    text: str = ""
    amount: Amount | None = None
    when: When | None = None
    """A span that can be a year or an amount has both."""
    parties: tuple[Party, ...] = ()
    topics: tuple[Topic, ...] = ()
    is_exact: bool = True
    """It is the whole of its name, with no slip."""

    @property
    def value(self) -> Decimal | None:
        return self.amount.value if self.amount else None

    @property
    def is_money(self) -> bool:
        return self.amount is not None and self.kind != "word"

    def names(self, kind: str) -> list[Party]:
        return [each for each in self.parties if each.kind == kind]


def telling(spans: Sequence[Span]) -> list[Span]:
    return [each for each in spans if each.kind not in COURTESIES]


def account_named(spans: Sequence[Span]) -> str | None:
    """The one account that these spans stand for."""
    names = {party.name for each in spans for party in each.names("account")}
    exact = {name for name in names for each in spans if bare(name) == each.key}
    return next((each.pop() for each in (exact, names) if len(each) == 1), None)


@dataclass(frozen=True)
class Finder:
    known: Known
    today: date
    vocabulary: Mapping[str, int]
    """The examples' words, and how many examples have each."""
    pairs: Container[str]
    """Their neighbouring words."""
    anchor: Period | None = None
    is_foreign: bool = False

    def spans(self, text: str) -> list[Span]:
        """The surer kinds go first, and each takes the words that it covers."""
        words = list(reworded(words_in(text), lexicon.table("spellings")))
        found: list[Span] = []

        def take(candidates: Iterator[Span]) -> None:
            for each in sorted(candidates, key=lambda span: span.start - span.end):
                if not any(each.start < other.end and other.start < each.end for other in found):
                    found.append(each)

        take(_literals(text, words))
        starts = {each.start for each in words if each.key != "to"}  # The 2 of "send it 2 Bob".
        sums = (self._at_home(each, text) for each in find_amounts(text) if each.start in starts)
        amounts = {(each.start, each.end): each for each in sums}
        typed, words = words, [self._respelt(text, words, i) for i in range(len(words))]
        slips = {new.start for old, new in zip(typed, words, strict=True) if old != new}
        names = list(self._names(text, words))
        topical = list(self._topics(words, names))
        sure = [e for e in names if e.is_exact and (" " in e.key or e.names("payee"))]
        take(iter(sure + [t for t in topical for e in sure if t.start <= e.start < e.end < t.end]))
        setting = self.today, self.anchor, self.known.customs
        things = {each.start - 1 for each in (*names, *topical)}  # "The first rent" is no day.
        take(
            Span("when", "", e.start, e.end, "", amounts.get((e.start, e.end)), e)
            for e in find_times(words, *setting, is_foreign=self.is_foreign)
            if not (e.end in things and text[: e.end].lower().endswith("the first"))
        )
        take(_listed(words))
        take(iter([*self._accounts(words), *topical, *names, *_amounts(amounts)]))
        covered = [range(each.start, each.end) for each in found]
        found += (_word(e) for e in words if not any(e.start in place for place in covered))
        found.sort(key=lambda each: each.start)
        return [
            replace(e, text=text[e.start : e.end], is_exact=e.is_exact and e.start not in slips)
            for e in found
        ]

    def _at_home(self, amount: Amount, text: str) -> Amount:
        """A dollar is the workspace's own, unless it is called American."""
        is_bare = {"us", "usd", "american"}.isdisjoint(keys_in(text[amount.start : amount.end]))
        own = [each for each in self.known.currencies if each in DOLLARS]
        is_own = amount.currency == "USD" and is_bare and own and "USD" not in own
        return replace(amount, currency=own[0]) if is_own else amount

    def _respelt(self, text: str, words: Sequence[Word], index: int) -> Word:
        """Where a name may stand, a slip becomes an everyday word only by swapped letters."""
        word, names = words[index], (self.known.people.words, self.known.history.words)
        key, listed = word.key, lexicon.listed_words()
        is_sound = any(key in each for each in (*names, self.vocabulary)) or key in listed
        if len(key) < 4 or is_sound or not key.isalpha() or is_brand(key) or self.is_foreign:
            return word
        is_proper = bool(index) and text[word.start].isupper() and not text.isupper()
        may_be_name = is_proper or (index and words[index - 1].key in word_list("before_a_name"))
        pools = [*names, listed if len(key) > 4 + is_proper else (), self.vocabulary]
        near = [
            (distance, rank * bool(may_be_name), -len(other), -self.vocabulary.get(other, 0), other)
            for rank, pool in enumerate(pools)
            for other, distance, _ in process.extract(
                key, iter(pool), scorer=_DISTANCE, score_cutoff=1 + (len(key) > 7), limit=None
            )
            if other[0] == key[0] and (rank < 3 or not may_be_name or sorted(other) == sorted(key))
        ]
        return word._replace(key=min(near)[-1]) if near else word

    def _names(self, text: str, words: Sequence[Word]) -> Iterator[Span]:
        indexes = self.known.people, self.known.history
        keys = ["and" if each.key == "&" else each.key for each in words]
        for start, first in enumerate(words):
            is_proper = bool(start) and text[first.start].isupper() and not text.isupper()
            for end in range(start + 1, min(start + MAX_NAME_WORDS + 2, len(words)) + 1):
                said = [each for each in keys[start:end] if each.isalnum()]
                whole = [p for each in indexes for p in each.whole.get("".join(said), ())]
                # "Warehouse" is not the Chemist Warehouse where a name begins with it.
                pools = (e.starts if "".join(said) in e.starts else e.parts for e in indexes)
                parts = [p for each in pools for p in each.get("".join(said), ())]
                parties = [each for each in dict.fromkeys(whole + parts) if _is_name(each, whole)]
                if not (parties and keys[start].isalnum() and keys[end - 1].isalnum()):
                    continue
                ends = {said[0], said[-1]} if len(said) < _TELLING else set()
                is_loose = not whole and (
                    ends & (word_list("small") | word_list("joiners"))
                    or not said[0][1:]
                    or {*said} <= word_list("in_any_name")
                )
                around = ["^", *keys, "$"][start : end + 2]
                if not is_loose and (is_proper or not self._is_wording(around, bool(whole))):
                    kind = "account" if parties[0].kind == "account" else "name"
                    place = (
                        first.start,
                        words[_after_account(words, end) - 1 if kind == "account" else end - 1].end,
                    )
                    yield Span(
                        kind, " ".join(said), *place, parties=tuple(parties), is_exact=bool(whole)
                    )

    def _is_wording(self, around: list[str], is_whole: bool) -> bool:
        """Whether a name's words stand as in the examples, like "in total" and "shell out"."""
        counts = [self.vocabulary.get(each, 0) for each in around[1:-1]]
        if not (all(counts) or around[1] in NUMBER_WORDS) or (is_whole and len(counts) > 1):
            return False
        if around[1] in NUMBER_WORDS:
            return around[0] not in word_list("before_a_name")
        is_seen = any(
            " ".join(pair) in self.pairs
            for pair in pairwise(around[counts[0] <= _COMMON and around[0] == "^" :])
        )
        return is_seen or (
            not is_whole and min(counts) > _COMMON and around[0] not in word_list("before_a_name")
        )

    def _accounts(self, words: Sequence[Word]) -> Iterator[Span]:
        """By their kind, which may be that of no account here."""
        kinds = lexicon.table("accounts")
        for start, word in enumerate(words):
            if found := kinds.at(words, start):
                key = " ".join(each.key for each in words[start : found[0]])
                accounts = [e for e in self.known.people.parties if e.kind == "account"]
                named = [each for each in accounts if key in bare(each.name)]
                stated = self.known.kinds
                alike = [
                    e for e in accounts if found[1] in (*_kinds_of(e.name), stated.get(e.name))
                ]
                place = word.start, words[_after_account(words, found[0]) - 1].end
                yield Span("account", key, *place, parties=tuple(named or alike))

    def _topics(self, words: Sequence[Word], names: list[Span]) -> Iterator[Span]:
        taken = {(each.start, each.end) for each in names if each.is_exact}
        words = [each for each in words if each.key != "-"]
        after = 0  # In "council tax payments" the first phrase counts.
        for start, word in enumerate(words):
            if start >= after and (found := topics().at(words, start)):
                after = found[0]
                place, key = (word.start, words[found[0] - 1].end), words[start : found[0]]
                if place not in taken or found[1][0].is_whole:
                    yield Span("topic", " ".join(e.key for e in key), *place, topics=found[1])


def _is_name(party: Party, whole: list[Party]) -> bool:
    """A built-in category is a topic, and one of the person's own is named whole."""
    return party.kind != "category" or (party in whole and party.name not in CATEGORIES)


def _literals(text: str, words: Sequence[Word]) -> Iterator[Span]:
    marks = [each for each in words if each.key in _QUOTES]
    for opening, closing in zip(marks[::2], marks[1::2], strict=False):
        yield Span("quoted", "", opening.start, closing.end)
    yield from (Span("iban", "", *place) for place in find_accounts(text))


def _amounts(amounts: dict[tuple[int, int], Amount]) -> Iterator[Span]:
    return (Span("amount", "", *place, amount=amount) for place, amount in amounts.items())


def _word(word: Word) -> Span:
    """A number that is no amount, as in "my last 5 payments", still has its value."""
    is_telling = word.key[0].isalnum() or word.key in _MARKS
    return Span("word" if is_telling else "idle", *word, amount=only_amount(word.key))


def _listed(words: Sequence[Word]) -> Iterator[Span]:
    for start, word in enumerate(words):
        if found := lexicon.phrases(*COURTESIES).at(words, start):
            yield Span(found[1], "", word.start, words[found[0] - 1].end)


def _after_account(words: Sequence[Word], index: int) -> int:
    return index + (index < len(words) and words[index].key in ("account", "accounts", "card"))


def _kinds_of(name: str) -> set[str]:
    words, kinds = words_in(f"{name} account"), lexicon.table("accounts")
    return {found[1] for index in range(len(words)) if (found := kinds.at(words, index))}
