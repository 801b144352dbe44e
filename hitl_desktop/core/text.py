"""Keeps strangers' text from hiding anything or posing as something else."""

import re
import unicodedata
from functools import lru_cache

from hitl_desktop.core.errors import Refusal

# Drawn as nothing although their category says otherwise: fillers, joiners, variation selectors.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2065\u2800\u3164\ufe00-\ufe0d\uffa0"
    "\ufff0-\ufff8\U000e0000-\U000e0fff]"
)
# Everyday emoji carry one of these two, so text may keep them. They make no name different.
_EMOJI_STYLES = {0xFE0E: None, 0xFE0F: None}
# Where the list separator is not a comma, quotes do not hold, and a cell can begin inside a text.
_FORMULA_START = re.compile(r"""(?:^|(?<=[;|\t\r\n]))(?=[\s"]*[-=+@])""")
_HIDDEN_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Co", "Zl", "Zp"})


def is_hidden(character: str) -> bool:
    """True for controls, line breaks, direction marks and zero-width characters."""
    return unicodedata.category(character) in _HIDDEN_CATEGORIES or bool(_BLANK.match(character))


def visible(text: str, *, keep_lines: bool = False) -> str:
    """Spell out hidden characters, as in `<U+202E>`, for a screen or a terminal."""
    if text.isascii() and text.isprintable():
        return text
    kept = "\n\t" if keep_lines else ""
    hidden = {ord(e): f"<U+{ord(e):04X}>" for e in set(text) if e not in kept and is_hidden(e)}
    return text.translate(hidden) if hidden else text


def single_line(text: str, *, what: str, max_length: int) -> str:
    """The text without surrounding space, or a refusal if it is too long or hides characters."""
    text = text.strip()
    if len(text) > max_length:
        raise Refusal("text_too_long", f"The {what} is longer than {max_length} characters.")
    if any(map(is_hidden, text)):
        raise Refusal("hidden_characters", f"The {what} has line breaks or hidden characters.")
    return text


def plain_line(text: str) -> str:
    """One line with single spaces, without anything that is hidden or that XML forbids."""
    spaced = " ".join(text.split())
    kept = "".join(
        each for each in spaced if not is_hidden(each) and unicodedata.category(each) != "Cn"
    )
    return " ".join(unicodedata.normalize("NFC", kept).split())


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """What two spellings of one name share, whatever their letter case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name.translate(_EMOJI_STYLES)).casefold().split())


def without_umlaut_e(lower_case: str) -> str:
    """Banks write ä as ae or as a, so "mueller" and "muller" give the same."""
    return re.sub("(?<=[aou])e", "", lower_case)


def storable(text: str) -> str:
    """Replace lone surrogates, which JSON and command lines can carry but UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def spreadsheet_safe(cell: str) -> str:
    """Put `'` before whatever a spreadsheet could otherwise run as a formula."""
    return _FORMULA_START.sub("'", cell)
