"""The words that the readers know by list: `resources/chat/words.toml` and `topics.toml`."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from hitl_desktop.bank.spending.keywords import BRANDS
from hitl_desktop.core.amounts import CURRENCY_WORDS
from hitl_desktop.core.numerals import NUMBER_WORDS
from hitl_desktop.core.when.grammar import time_words
from hitl_desktop.core.words import Phrases, bare, keys_in, listed, read_table, synonyms

COURTESIES = ("hello", "thanks", "idle", "ask_first")
_CHAINS = {each.replace("_", " ") for names in BRANDS.values() for each in names.split()}


@dataclass(frozen=True, slots=True)
class Topic:
    """What an everyday word, such as "coffee", stands for."""

    category: str
    is_whole: bool
    """It means all of the category."""
    signs: tuple[str, ...] = ()
    """Words in the names of such merchants."""


@cache
def word_list(name: str) -> frozenset[str]:
    return frozenset(" ".join(keys_in(each)) for each in listed(_words()[name]))


@cache
def phrases(*names: str) -> Phrases[str]:
    """Each phrase of these lists, with the name of its list."""
    return Phrases((each, name) for name in names for each in listed(_words()[name]))


@cache
def table(name: str) -> Phrases[str]:
    return synonyms(read_table("chat/words.toml")[name])


@cache
def topics() -> Phrases[tuple[Topic, ...]]:
    found: dict[str, list[Topic]] = defaultdict(list)
    for category, entry in read_table("chat/topics.toml").items():
        kinds = [(entry.pop("all"), Topic(category, True))]
        kinds.append((entry.pop("some", ""), Topic(category, False)))
        for kind in entry.values():
            signs = tuple(map(bare, listed(kind["signs"])))
            kinds.append((kind["said"], Topic(category, False, signs)))
        for said, topic in kinds:
            for phrase in {form for each in listed(said) for form in with_plurals(each)}:
                found[phrase].append(topic)
    return Phrases((phrase, tuple(each)) for phrase, each in found.items())


def with_plurals(phrase: str) -> set[str]:
    plural = f"{phrase}es" if phrase.endswith(("ch", "sh", "ss", "x")) else f"{phrase}s"
    return {phrase, plural, f"{phrase[:-1]}ies" if phrase.endswith("y") else plural}


@cache
def listed_words() -> frozenset[str]:
    """All that are known by a list, and so are no slips."""
    tables = topics(), table("accounts"), phrases(*COURTESIES)
    words = {word for each in tables for phrase in each.values for word in phrase}
    return frozenset({*words, *time_words(), *NUMBER_WORDS, *CURRENCY_WORDS})


def is_brand(key: str) -> bool:
    return key in _signs() and key not in listed_words()


def says_its_trade(name: str) -> bool:
    """Whether a merchant's folded name has a sign of any topic, or a known chain's name."""
    words = name.split()
    runs = {*words, *map(" ".join, pairwise(words))}
    return not (runs.isdisjoint(_signs()) and runs.isdisjoint(_CHAINS))


@cache
def _signs() -> frozenset[str]:
    return frozenset(s for each in topics().values.values() for topic in each for s in topic.signs)


@cache
def _words() -> dict[str, str]:
    return read_table("chat/words.toml")
