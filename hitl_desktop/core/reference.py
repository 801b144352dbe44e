"""References with check digits, and finding a reference or a name in a bank's text."""

import re
from functools import lru_cache
from itertools import accumulate, cycle
from operator import mul
from typing import NamedTuple

from anyascii import anyascii

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.iban import compact, passes_mod_97
from hitl_desktop.core.text import without_umlaut_e

_SHAPE = re.compile(r"RF[0-9]{2}[A-Z0-9]{1,21}")
_BELGIAN = re.compile(r"[+*]{3}([0-9]{3})/([0-9]{4})/([0-9]{5})[+*]{3}")
_DUTCH_WEIGHTS = (2, 4, 8, 5, 10, 9, 7, 3, 6, 1)
_MIN_TRUNCATED_NAME_LENGTH = 20

LEGAL_FORMS = frozenset("ab ag bv corp gmbh inc kg llc ltd plc sa sarl sas srl".split())  # noqa: SIM905
"""They end a merchant's name. Merchants' keys are stored, so add any other to the fillers."""
_MORE_FILLERS = "co eg ek ev gbr limited mbh nv ohg sl spa ug the and und u et"
_FILLERS = LEGAL_FORMS.union(_MORE_FILLERS.split())


def is_creditor_reference(text: str) -> bool:
    reference = compact(text)
    return bool(_SHAPE.fullmatch(reference)) and passes_mod_97(reference)


class Structured(NamedTuple):
    text: str
    issuer: str = ""


def structured(text: str, country: str) -> Structured | None:
    """A reference whose check digits are right, by ISO 11649 or in the payee's country."""
    reference = compact(text)
    if is_creditor_reference(reference):
        return Structured(reference, "ISO")
    if belgian := _BELGIAN.fullmatch(reference):
        reference, country = "".join(belgian.groups()), "BE"
    if not re.fullmatch("[0-9]{4,20}", reference):
        return None
    digits = list(map(int, reference))
    if country == "BE" and len(digits) == 12:
        is_right = (int(reference[:10]) % 97 or 97) == int(reference[10:])
        return Structured(reference, "BBA") if is_right else None
    if country == "NL" and len(digits) == 16:
        check = -sum(map(mul, digits[:0:-1], cycle(_DUTCH_WEIGHTS))) % 11
        return Structured(reference, "CUR") if digits[0] == (1 if check == 10 else check) else None
    is_finnish = -sum(map(mul, digits[-2::-1], cycle((7, 3, 1)))) % 10 == digits[-1]
    return Structured(reference) if country == "FI" and is_finnish else None


def checked_reference(text: str) -> str:
    """A creditor reference without its spaces, and any other text as it is."""
    if is_creditor_reference(text):
        return compact(text)
    is_belgian = _BELGIAN.fullmatch(compact(text))
    if _SHAPE.fullmatch(compact(text)) or (is_belgian and not structured(text, "BE")):
        raise Refusal("invalid_reference", f"The check digits of the reference {text} are wrong.")
    return text


def checked_qr_reference(text: str) -> str:
    """A Swiss QR reference as slips print it. The last of its 27 digits checks the others."""
    digits, carry = compact(text), 0
    is_shaped = re.fullmatch("[0-9]{27}", digits) is not None
    for digit in digits if is_shaped else ():
        carry = int("0946827135"[(carry + int(digit)) % 10])
    if carry or not is_shaped:
        raise Refusal("invalid_reference", f"The check digit of the reference {text} is wrong.")
    return " ".join([digits[:2], *re.findall(".{5}", digits[2:])])


def mentions(text: str, reference: str) -> bool:
    """Whether the text holds the reference: "RE-1" is in "re 1, thanks" and not in "RE-12".

    Banks wrap, respell and repunctuate what they pass on, so only letters and digits count.
    """
    wanted, joined = run_together(reference), run_together(text)
    if not wanted or wanted not in joined:
        return False
    edges = {0, *accumulate(map(len, bare_words(text)))}
    return any(joined.startswith(wanted, at) and at + len(wanted) in edges for at in edges)


def same_payee(name: str, other_name: str) -> bool:
    """A bill's "Müller & Söhne GmbH" is a statement's "MUELLER U. SOEHNE", which may be cut."""
    short, long = payee_key(name), payee_key(other_name)
    if len(short) > len(long):
        short, long = long, short
    is_cut = len(short) >= _MIN_TRUNCATED_NAME_LENGTH and long.startswith(short)
    return bool(short) and (short == long or is_cut)


@lru_cache(maxsize=65_536)
def names_payee(text: str, name: str) -> bool:
    """Whether a bank's own text has the name, or as much of it as people type into a bank.

    "YORKSHIRE WATER 5123" names Yorkshire Water Services Ltd, and "H MARSH" Helen Marsh.
    """
    words = name_words(name)
    forms = [payee_key(name), "".join(words[:2]) if len("".join(words[:2])) > 7 else ""]
    forms += [words[0][0] + words[1]] if len(words) == 2 and len(words[1]) > 3 else []
    return same_payee(text, name) or any(mentions(" ".join(name_words(text)), e) for e in forms)


@lru_cache(maxsize=65_536)
def payee_key(name: str) -> str:
    return "".join(name_words(name))


@lru_cache(maxsize=65_536)
def name_words(name: str) -> tuple[str, ...]:
    words = bare_words(name.replace(".", ""))
    return tuple(word for word in words if word not in _FILLERS) or words


@lru_cache(maxsize=65_536)
def run_together(text: str) -> str:
    return "".join(bare_words(text))


@lru_cache(maxsize=4096)
def bare_words(text: str) -> tuple[str, ...]:
    """Words as a bank may respell them: "Müller", "MUELLER" and "Muller" give the same."""
    return tuple(re.findall(r"[a-z0-9]+", without_umlaut_e(anyascii(text).lower())))
