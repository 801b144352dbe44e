"""Cuts text into amounts, known names and words, so that patterns can speak of those."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from hitl_desktop.bank.chat.language.names import Names
from hitl_desktop.bank.chat.language.wording import pattern
from hitl_desktop.core.amounts import Amount, find_amounts
from hitl_desktop.core.iban import find_ibans

AMOUNT, PAYEE, ACCOUNT, QUOTED = "¤", "@", "#", '"'

_USUAL_ACCOUNTS = ("checking", "savings")
_QUOTED = re.compile(r'"[^"]*"')
_WORD = re.compile(r"'s\b|->|\w+(?:[.'/-](?!s\b)\w+)*|[^\s\0]", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Token:
    symbol: str
    """`AMOUNT`, `PAYEE` (also for an IBAN), `ACCOUNT`, `QUOTED`, or a word in lower case."""
    text: str
    start: int
    end: int
    amount: Amount | None = None


def tokenize(text: str, names: Names) -> list[Token]:
    found: list[Token] = []
    rest = text

    def take(symbol: str, start: int, end: int, amount: Amount | None = None) -> None:
        nonlocal rest
        found.append(Token(symbol, text[start:end], start, end, amount))
        rest = rest[:start] + "\0" * (end - start) + rest[end:]

    for quoted in _QUOTED.finditer(text):
        take(QUOTED, *quoted.span())
    for span in find_ibans(rest):
        take(PAYEE, *span)
    payees = set(map(str.casefold, names.payees))
    for name in list(_known(names.accounts, names.payees).finditer(rest)):
        take(PAYEE if name[0].casefold() in payees else ACCOUNT, *name.span())
    for amount in find_amounts(rest):
        take(AMOUNT, amount.start, amount.end, amount)
    found += _words(rest)
    return sorted(found, key=lambda token: token.start)


def shape(tokens: Sequence[Token]) -> str:
    """Such as `send ¤ to @ 's #`."""
    return " ".join(token.symbol for token in tokens)


def without_names(text: str, names: Names) -> str:
    """So that a payee called "Never Late Ltd" is no hedge."""
    return _known(names.accounts, names.payees).sub(lambda name: "X" * len(name[0]), text)


@lru_cache(maxsize=8)
def _known(accounts: tuple[str, ...], payees: tuple[str, ...]) -> re.Pattern[str]:
    longest_first = sorted({*_USUAL_ACCOUNTS, *accounts, *payees}, key=len, reverse=True)
    return pattern(rf"(?<![\w-])(?:{'|'.join(map(re.escape, longest_first))})(?![\w-])")


def _words(text: str) -> Iterator[Token]:
    for word in _WORD.finditer(text):
        typed, symbol = word[0], word[0].lower()
        if symbol in (AMOUNT, PAYEE, ACCOUNT, QUOTED):
            symbol = "-"
        elif re.match(r"(?i) account", text[word.end() :]) and (
            meant := get_close_matches(symbol, _USUAL_ACCOUNTS, 1, cutoff=0.75)
        ):
            typed, symbol = meant[0], ACCOUNT  # "My saving account."
        yield Token(symbol, typed, *word.span())
