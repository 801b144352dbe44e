"""Cuts a text into tokens, and says which of them can fill each slot of the grammar."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches
from functools import cache

from hitl_desktop.core.paths import resource_path

Tokens = tuple[str, ...]

# Quoted text, a number, a word or its 's, or any other character. Only spaces are dropped.
_TOKEN = re.compile(r""""[^"]*"|“[^“”]*”|[0-9]+(?:[.,][0-9]+)*|(?:\b')?\w+(?:-\w+)*|\S""")
_NUMBER = re.compile(r"(?:0|[1-9][0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.[0-9]{1,2})?")
_IBAN = re.compile(r"[a-z]{2}[0-9]{2}[a-z0-9]{8,30}")
_SIGNS = {"$": "USD", "€": "EUR", "£": "GBP"}
_UNITS = {"dollar": "USD", "buck": "USD", "euro": "EUR", "pound": "GBP", "quid": "GBP"}
_SMALL = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"


@dataclass(frozen=True, slots=True)
class Known:
    """What a message can name. Each name or number maps to its account's number."""

    accounts: Mapping[str, str]
    payees: Mapping[str, str]
    currency: str


def tokenize(text: str) -> Tokens:
    return tuple(_TOKEN.findall(unicodedata.normalize("NFC", text.replace("’", "'")).casefold()))


class Slots:
    """A value of None stands for words that are allowed there and decide nothing."""

    def __init__(self, tokens: Tokens, known: Known) -> None:
        self._tokens, self._currency = tokens, known.currency
        self._accounts, self._payees = _by_tokens(known.accounts), _by_tokens(known.payees)

    def fill(self, slot: str, at: int) -> Iterable[tuple[int, Hashable]]:
        word = "".join(self._tokens[at : at + 1])
        match slot:
            case "next":
                return [(at, True)]
            case "amount":
                return self._amounts(at)
            case "payee" if _IBAN.fullmatch(word):
                return [(at + 1, word.upper())]
            case "payee":
                return self._phrases(at, self._payees)
            case "own" | "source" | "account":
                return self._phrases(at, self._accounts)
            case "anything":
                return ((end, None) for end in range(at, len(self._tokens) + 1))
            case "purpose":
                fits = word in _purposes() or word.removesuffix("s") in _purposes()
            case "quoted":
                fits = len(word) > 1 and word[0] in '"“'
            case "misspelt":  # It names nobody, so the app has to ask who is meant.
                names = [name[0] for name in (*self._accounts, *self._payees)]
                fits = word not in names and bool(get_close_matches(word, names, cutoff=0.66))
            case _:
                raise KeyError(slot)
        return [(at + 1, None)] if fits else []

    def _amounts(self, at: int) -> Iterator[tuple[int, tuple[Decimal, str]]]:
        """With no currency named, it is that of the paying account."""
        codes = {self._currency.casefold(): self._currency}
        before = "".join(self._tokens[at : at + 1])
        named = (_SIGNS | codes).get(before)
        for end, value in self._numbers(at + bool(named)):
            yield end, (value, named or self._currency)
            after = "".join(self._tokens[end : end + 1])
            unit = (_SIGNS | codes).get(after) or _UNITS.get(after.removesuffix("s"))
            if unit and named in (None, unit):
                yield end + 1, (value, unit)

    def _numbers(self, at: int) -> Iterator[tuple[int, Decimal]]:
        if _NUMBER.fullmatch(digits := "".join(self._tokens[at : at + 1])):
            yield at + 1, Decimal(digits.replace(",", ""))
        yield from ((end, Decimal(value)) for end, value in self._phrases(at, _spelt_numbers()))

    def _phrases(self, at: int, values: Mapping[Tokens, str]) -> Iterator[tuple[int, str]]:
        for end in range(at + 1, len(self._tokens) + 1):
            if value := values.get(self._tokens[at:end]):
                yield end, value


def _by_tokens(names: Mapping[str, str]) -> dict[Tokens, str]:
    return {tokens: number for name, number in names.items() if (tokens := tokenize(name))}


@cache
def _purposes() -> frozenset[str]:
    lines = resource_path("purposes.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


@cache
def _spelt_numbers() -> dict[Tokens, str]:
    """From one to nine hundred and ninety-nine."""
    small = {word: value for value, word in enumerate(_SMALL.split(), 1)}
    ones = list(small.items())[:9]
    for tens, word in enumerate(_TENS.split(), 2):
        small[word] = tens * 10
        small |= {f"{word}{gap}{one}": tens * 10 + value for one, value in ones for gap in " -"}
    spelt = dict(small)
    for word, value in [("a", 1), *ones]:
        spelt[f"{word} hundred"] = value * 100
        for gap in (" ", " and "):
            spelt |= {f"{word} hundred{gap}{rest}": value * 100 + n for rest, n in small.items()}
    return {tuple(words.split()): str(value) for words, value in spelt.items()}
