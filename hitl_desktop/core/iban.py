"""International bank account numbers."""

import re

from hitl_desktop.core.errors import Refusal

_START = "[A-Z]{2}[0-9]{2}"
_SHAPE = re.compile(rf"{_START}[A-Z0-9]{{8,30}}")
PRINTED_IBAN = re.compile(rf"\b{_START}(?: ?[A-Z0-9]{{4}}){{2,7}}(?: ?[A-Z0-9]{{1,3}})?\b")
"""In capitals, with or without a space between its groups."""
_TYPED = re.compile(
    rf"\b{_START}(?:[A-Z0-9]{{8,30}}|(?:\s[A-Z0-9]{{4}}){{2,7}}(?:\s[A-Z0-9]{{1,3}})?)\b",
    re.IGNORECASE | re.ASCII,
)


def compact(number: str) -> str:
    return "".join(number.split()).upper()


def looks_like_iban(text: str) -> bool:
    return _SHAPE.fullmatch(compact(text)) is not None


def find_ibans(text: str) -> list[tuple[int, int]]:
    """The start and end of everything shaped like an IBAN, valid or not."""
    spans = []
    for match in _TYPED.finditer(text):
        groups = match[0].split()
        # The pattern may have run on into the next words: the check digits say where it ends.
        counts = range(len(groups), 0, -1)
        sound = (n for n in counts if len(it := "".join(groups[:n])) >= 15 and passes_mod_97(it))
        count = next(sound, 0) or next(n for n in counts if not groups[n - 1].isalpha())
        if len("".join(groups[:count])) >= 12:
            spans.append((match.start(), match.start() + len(" ".join(groups[:count]))))
    return spans


def passes_mod_97(number: str) -> bool:
    """The check of ISO 7064, which IBANs and creditor references share."""
    return int("".join(str(int(each, 36)) for each in number[4:] + number[:4])) % 97 == 1


def valid_iban(text: str) -> str:
    """The IBAN without spaces, or a refusal if its country, length or check digits are wrong."""
    from schwifty import IBAN  # Slow to import, and most runs name no IBAN.

    if not looks_like_iban(text):
        raise Refusal("invalid_iban", f"{text!r} is not an IBAN.")
    try:
        return str(IBAN(compact(text)))
    except ValueError as error:
        raise Refusal("invalid_iban", f"{text} is not a valid IBAN: {error}.") from None
