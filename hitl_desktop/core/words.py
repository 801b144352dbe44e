"""Typed text as words that know their place in it, and tables of phrases."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from hitl_desktop.core.paths import resource_path

T = TypeVar("T")

_DROPPED = re.compile("[\u0300-\u036f'’]")
_WORD = re.compile(
    r"\d{4}-\d\d?(?:-\d\d?)?(?!\d)(?:t\d\d:[\w:.+-]+)?"  # An ISO date, with any time of day.
    r"|\d+(?:[/.,]\d+)*(?:st\b|nd\b|rd\b|th\b|(?<=\.\d)\.|(?<=\.\d\d)\.(?!$))?"
    r"|[qh][1-4]\b|['’]s\b|[^\W\d_]+(?:['’](?!s\b)[^\W\d_]+)*|->|[^\s_]|\n",
    re.IGNORECASE,
)


class Word(NamedTuple):
    key: str
    """Folded. A possessive is a word of its own, `s`."""
    start: int
    end: int


def fold(text: str) -> str:
    """Lower case without accents and apostrophes, so that `Café` matches `CAFE`."""
    return _DROPPED.sub("", unicodedata.normalize("NFKD", text).casefold())


def words_in(text: str) -> list[Word]:
    return [Word(fold(each[0]) or "'", *each.span()) for each in _WORD.finditer(text)]


def keys_in(text: str) -> tuple[str, ...]:
    return tuple(each.key for each in words_in(text))


def bare(text: str) -> str:
    """Its words and numbers alone, folded."""
    return " ".join(each for each in keys_in(text) if each[0].isalnum())


def listed(text: str) -> list[str]:
    """The items of a list in a data file, which commas part."""
    return [item for each in text.split(",") if (item := " ".join(each.split()))]


def read_table(name: str) -> dict[str, Any]:
    return tomllib.loads(resource_path(name).read_text(encoding="utf-8"))


class Phrases(Generic[T]):
    """Finds phrases among words, the longest first."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self.values = {keys_in(phrase): value for phrase, value in entries}
        self._longest = max(map(len, self.values), default=0)

    def at(self, words: Sequence[Word], index: int) -> tuple[int, T] | None:
        """The index after the phrase that begins here, and its value."""
        keys = tuple(each.key for each in words[index : index + self._longest])
        for length in range(len(keys), 0, -1):
            if keys[:length] in self.values:
                return index + length, self.values[keys[:length]]
        return None


def synonyms(table: dict[str, str]) -> Phrases[str]:
    """From a table of each plain wording and its others."""
    return Phrases((other, plain) for plain, others in table.items() for other in listed(others))


def reworded(words: Sequence[Word], table: Phrases[str]) -> Iterator[Word]:
    index = 0
    while index < len(words):
        after, plain = table.at(words, index) or (index + 1, None)
        old, keys = words[index:after], [words[index].key] if plain is None else plain.split()
        places = old if len(old) == len(keys) else [Word("", old[0].start, old[-1].end)] * len(keys)
        yield from (place._replace(key=key) for place, key in zip(places, keys, strict=True))
        index = after
