"""Creditor references (ISO 11649), and finding a reference or a name in a bank's text."""

import re
from functools import lru_cache
from itertools import accumulate

from anyascii import anyascii

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.iban import compact, passes_mod_97
from hitl_desktop.core.text import without_umlaut_e

_SHAPE = re.compile(r"RF[0-9]{2}[A-Z0-9]{1,21}")
_MIN_TRUNCATED_NAME_LENGTH = 20

LEGAL_FORMS = frozenset("ab ag bv corp gmbh inc kg llc ltd plc sa sarl sas srl".split())  # noqa: SIM905
"""They end a merchant's name. Merchants' keys are stored, so add any other to the fillers."""
_MORE_FILLERS = "co eg ek ev gbr limited mbh nv ohg sl spa ug the and und u et"
_FILLERS = LEGAL_FORMS.union(_MORE_FILLERS.split())


def is_creditor_reference(text: str) -> bool:
    reference = compact(text)
    return bool(_SHAPE.fullmatch(reference)) and passes_mod_97(reference)


def checked_reference(text: str) -> str:
    """A creditor reference without its spaces, and any other text as it is."""
    if is_creditor_reference(text):
        return compact(text)
    if _SHAPE.fullmatch(compact(text)):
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
    wanted, words = "".join(bare_words(reference)), bare_words(text)
    if not wanted or wanted not in (joined := "".join(words)):
        return False
    edges = {0, *accumulate(map(len, words))}
    return any(joined.startswith(wanted, at) and at + len(wanted) in edges for at in edges)


def same_payee(name: str, other_name: str) -> bool:
    """A bill's "Müller & Söhne GmbH" is a statement's "MUELLER U. SOEHNE", which may be cut."""
    short, long = payee_key(name), payee_key(other_name)
    if len(short) > len(long):
        short, long = long, short
    is_cut = len(short) >= _MIN_TRUNCATED_NAME_LENGTH and long.startswith(short)
    return bool(short) and (short == long or is_cut)


@lru_cache(maxsize=16_384)
def payee_key(name: str) -> str:
    words = bare_words(name.replace(".", ""))
    return "".join([word for word in words if word not in _FILLERS] or words)


@lru_cache(maxsize=4096)
def bare_words(text: str) -> tuple[str, ...]:
    """Words as a bank may respell them: "Müller", "MUELLER" and "Muller" give the same."""
    return tuple(re.findall(r"[a-z0-9]+", without_umlaut_e(anyascii(text).lower())))
