"""How a word that is searched for may be spelt where it is stored."""

import re

_AMOUNT = re.compile(r"[$€£]?[0-9][0-9.,]*[$€£]?")


def spellings(word: str) -> set[str]:
    """SQLite folds the case of ASCII alone, and amounts are stored in minor units: `150000`."""
    if _AMOUNT.fullmatch(word):
        return {word, re.sub(r"\D", "", word)}
    return {word} if word.isascii() else {word, word.lower(), word.upper(), word.capitalize()}
