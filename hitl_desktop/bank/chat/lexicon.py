"""The words that the readers know by list: `resources/chat/words.toml`."""

from functools import cache

from hitl_desktop.bank.chat.topics import is_sign, topics
from hitl_desktop.core.amounts import CURRENCY_WORDS
from hitl_desktop.core.numerals import NUMBER_WORDS
from hitl_desktop.core.when.grammar import time_words
from hitl_desktop.core.words import Phrases, keys_in, listed, read_table, synonyms

COURTESIES = ("hello", "thanks", "idle", "ask_first")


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
def listed_words() -> frozenset[str]:
    """All that are known by a list, and so are no slips."""
    tables = topics(), table("accounts"), phrases(*COURTESIES)
    words = {word for each in tables for phrase in each.values for word in phrase}
    return frozenset({*words, *time_words(), *NUMBER_WORDS, *CURRENCY_WORDS})


def is_brand(key: str) -> bool:
    return is_sign(key) and key not in listed_words()


@cache
def nicknames() -> dict[str, list[str]]:
    """For each name of a merchant, all that it goes by."""
    groups = map(listed, _words()["nicknames"].split(";"))
    return {name: group for group in groups for name in group}


@cache
def _words() -> dict[str, str]:
    return read_table("chat/words.toml")
