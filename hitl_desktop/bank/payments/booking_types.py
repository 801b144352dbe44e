"""What a statement's words and codes say of how a row came about."""

import re
from typing import Literal

from anyascii import anyascii

Automatic = Literal["standing order", "direct debit"]

# The four-letter codes are those of ISO 20022 and MT940.
_AUTOMATIC: dict[Automatic, str] = {
    "standing order": r"^s/?o\b|\b(?:stdo|nsto|repeatpmt|standing order|dauerauftr"
    r"|vir(?:ement)? perm|periodieke overb|ordine permanente|transferencia periodica)",
    "direct debit": r"^d/?d\b|lastschr|\b(?:rddt|esdd|bbdd|nddt|sdd|prlv)\b|\b(?:direct ?debit"
    r"|incasso|prelevement|adeudo|domiciliaci|addebito diretto)",
}
_RETURN = (
    r"\b(?:rrtn|nrti|return|revers|retour|rejet|storn|rue?ck(?:buchung|gabe|ue?berweisung)"
    r"|terugboeking|devoluci)"
)
_CARD = r"\b(?:ccrd|posd|pos|cwdl|card|kartenzahlung|karte|girocard|carte|tarjeta|betaalautomaat)\b"
_SENT = (
    r"^(?:bp|fpo|obp|ft)\b|\b(?:zelle|quickpay|faster payment|bill payment|web id|osko|payid|bpay"
    r"|e-transfer|ue?berweisung|virement|overboeking|bonifico|transferencia)"
)
_RETURN_REASONS = {
    "AC01": "the account number is wrong",
    "AC03": "the account number is wrong",
    "AC04": "the account is closed",
    "AC06": "the account is blocked",
    "AG01": "the account takes no transfers",
    "AM04": "there was too little money",
    "AM05": "the bank took it for a duplicate",
    "BE01": "the name does not fit the account",
    "FOCR": "it was recalled",
    "MD07": "the account's holder has died",
    "MS02": "the payee refused it",
    "MS03": "the bank did not say why",
    "RR01": "the payer's account or identification is missing",
    "RR02": "the payer's name or address is missing",
    "RR03": "the payee's name or address is missing",
    "RR04": "a regulation stood in the way",
}


def automatic_in(text: str) -> Automatic | None:
    plain = anyascii(text).lower()
    return next((kind for kind, words in _AUTOMATIC.items() if re.search(words, plain)), None)


def says_card(text: str) -> bool:
    return re.search(_CARD, anyascii(text).lower()) is not None


def says_sent(text: str) -> bool:
    """Whether the person sent it, and nobody collected it."""
    is_ordered = re.search(_SENT, anyascii(text).lower()) is not None
    return is_ordered or automatic_in(text) == "standing order"


def says_return(text: str) -> bool:
    return re.search(_RETURN, anyascii(text).lower()) is not None


def states_reason(stated: str, text: str) -> bool:
    """Only a bank's return has a reason's code. A payee's refund may say "return" too."""
    return bool(stated) or not _RETURN_REASONS.keys().isdisjoint(re.findall(r"\w+", text))


def return_reason(stated: str, text: str) -> str:
    """In words, with its code. Without a stated reason, the row's `text` may hold the code."""
    for code in re.findall(r"\b[A-Z0-9]{4}\b", stated or text):
        if code in _RETURN_REASONS:
            return f"{_RETURN_REASONS[code]} ({stated or code})"
    return stated or "the statement gives no reason"
