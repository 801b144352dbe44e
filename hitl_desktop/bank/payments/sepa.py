"""What a SEPA credit transfer can carry."""

import re

from anyascii import anyascii

from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.iban import looks_like_iban
from hitl_desktop.core.money import Money
from hitl_desktop.core.reference import checked_reference
from hitl_desktop.core.text import plain_line

MAX_NAME_LENGTH = 70
MAX_REFERENCE_LENGTH = 140
MAX_SEPA_CENTS = 999_999_999_99

# An EPC code holds 331 bytes. These shares of it leave room for the longest IBAN and amount.
_MAX_NAME_BYTES = 140
_MAX_NAME_AND_REFERENCE_BYTES = 260

_QR_IBAN = re.compile(r"(?:CH|LI)[0-9]{2}3[01]")
_OUTSIDE_THE_SET = re.compile(r"[^A-Za-z0-9/?:().,'+ -]")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"})
_WRITES_AE = ("AT", "CH", "DE", "LI")
"""Elsewhere "ä" is a letter of its own, and a bank's check of the name expects "a"."""
_JOINED_LATELY = ("AL", "GI", "MD", "ME", "MK", "RS", "SM", "VA")
"""schwifty does not have them all in SEPA."""
_OUTSIDE_THE_EEA = ("AD", "CH", "GB", "MC", *_JOINED_LATELY)
_STARS = re.compile(r"^\*{3}([0-9/ ]+)\*{3}$")
_SIGNS = str.maketrans('&_"`;[]{}\\|~', "+-'',()()//-")


def may_be_sepa(payment: Payment) -> bool:
    """Only then is it worth saying why it is not."""
    return payment.currency == "EUR" and looks_like_iban(payment.to_number)


def sepa_obstacle(payment: Payment) -> str | None:
    """Why this cannot be a SEPA credit transfer, or None if it can."""
    if payment.currency != "EUR":
        return f"SEPA carries only euros, and this payment is in {payment.currency}."
    if payment.amount_minor > MAX_SEPA_CENTS:
        return f"SEPA carries at most {Money(MAX_SEPA_CENTS, 'EUR')}."
    for whose, account in (("payee's", payment.to_number), ("paying", payment.from_number)):
        if not _is_in_sepa(account):
            return f"The {whose} account has no IBAN of a SEPA country."
    if _QR_IBAN.match(payment.to_number):
        return "A Swiss QR-IBAN needs its QR reference, which SEPA cannot carry."
    return None


def require_sepa(payment: Payment) -> None:
    if obstacle := sepa_obstacle(payment):
        raise Refusal("not_sepa", f"{obstacle} Enter its details in your bank's app instead.")


def converted(payment: Payment) -> Payment:
    """With its texts in the basic Latin set, the only one that every SEPA bank must accept."""
    if payment.payer is None or sepa_obstacle(payment):
        return payment
    texts = {
        "payer": basic_latin(payment.payer, payment.from_number),
        "to_name": basic_latin(payment.to_name, payment.to_number),
        "memo": basic_latin(_STARS.sub(r"+++\1+++", payment.memo), payment.to_number),
    }
    return payment.model_copy(update=texts)


def leaves_the_eea(payment: Payment) -> bool:
    """Then it must carry the payer's address and the banks' BICs."""
    return any(each[:2] in _OUTSIDE_THE_EEA for each in (payment.from_number, payment.to_number))


def bic_for(account: str, payment: Payment) -> str:
    """Empty where none is needed, or the registry of banks has none."""
    from schwifty import IBAN  # Slow to import.

    return str(IBAN(account).bic or "") if leaves_the_eea(payment) else ""


def shortened(payment: Payment) -> Payment:
    """With its texts cut to what both a QR code and a SEPA file can hold."""
    payee = _cut(payment.to_name, MAX_NAME_LENGTH, _MAX_NAME_BYTES)
    if not payee:
        raise Refusal("no_payee_name", "A payment needs the payee's name.")
    room = _MAX_NAME_AND_REFERENCE_BYTES - len(payee.encode())
    memo = checked_reference(_cut(payment.memo, MAX_REFERENCE_LENGTH, room))
    payer = payment.payer and _cut(payment.payer, MAX_NAME_LENGTH, _MAX_NAME_BYTES)
    return payment.model_copy(update={"payer": payer, "to_name": payee, "memo": memo})


def basic_latin(text: str, iban: str) -> str:
    umlauts = _UMLAUTS if iban[:2] in _WRITES_AE else {}
    latin = anyascii(plain_line(text).translate(umlauts)).translate(_SIGNS)
    return " ".join(_OUTSIDE_THE_SET.sub(".", latin).split())


def _cut(text: str, max_length: int, max_bytes: int) -> str:
    return plain_line(text)[:max_length].encode()[:max_bytes].decode(errors="ignore").rstrip()


def _is_in_sepa(account: str) -> bool:
    from schwifty import IBAN  # Slow to import, and the practice bank needs none of it.

    if not looks_like_iban(account):
        return False
    iban = IBAN(account, allow_invalid=True)
    return iban.is_valid and (iban.in_sepa_zone or account[:2] in _JOINED_LATELY)
