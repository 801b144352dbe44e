"""Fills each field of a bill with what the person typed or the file proposed, or else asks."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from hitl_desktop.bank.formats.bills.reading import FIELDS, REQUIRED, Exemption, Field, Reading
from hitl_desktop.core.account_ids import checked_account
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.money import Money, decimal_places
from hitl_desktop.core.reference import checked_reference
from hitl_desktop.core.text import plain_line

MAX_VALUE_LENGTH = 200

LABELS: dict[Field, str] = {
    "payee": "payee",
    "iban": "account",
    "amount": "amount",
    "currency": "currency",
    "due": "due date",
    "reference": "reference",
    "number": "invoice number",
}
BLOCKING: tuple[Field, ...] = ("payee", "iban", "amount", "currency", "reference")
"""A payment carries these, so a bill with a question about one cannot be paid yet."""
STATE = "mark"
"""The key of the question whether the bill needs paying at all."""

_PAID_BY_IBAN = ("EUR", "CHF")
_SUSPICIONS: dict[Exemption, str] = {
    "paid": "It may be paid already",
    "direct_debit": "It may be collected by direct debit",
    "credit_note": "It may be a credit note",
}


@dataclass(frozen=True, slots=True)
class FilledBill:
    values: dict[Field, str]
    """Empty where unknown."""
    questions: dict[Field, str]
    amount: Money | None


def fill_fields(reading: Reading, given: Mapping[str, str]) -> FilledBill:
    """A bad value from the person is refused, and a bad one from the file becomes a question."""
    values: dict[Field, str] = dict.fromkeys(FIELDS, "")
    questions: dict[Field, str] = {}
    amount = None

    def doubt(name: Field, refusal: Refusal) -> None:
        if name in given:
            raise refusal
        values[name], questions[name] = "", str(refusal)

    def account(text: str) -> str:
        currency = given.get("currency") or reading.value("currency") or ""
        return checked_account(text, currency.upper(), any_other=True)

    for name in FIELDS:
        try:
            text = plain_line(given[name] if name in given else _proposed(reading, name))
            check = account if name == "iban" else _CHECKS.get(name, str)
            values[name] = check(text[:MAX_VALUE_LENGTH].strip()) if text else ""
        except Refusal as refusal:
            doubt(name, refusal)
        if name in REQUIRED and not values[name]:
            questions.setdefault(name, f"The {LABELS[name]} is missing.")
    is_expected = reading.speaks_of_account or values["currency"] in _PAID_BY_IBAN
    is_settled = values["iban"] or "iban" in given or reading.value("iban") == ""
    if reading.proposals and is_expected and not is_settled:
        questions.setdefault(
            "iban", "No account was found. Type it, or leave it empty if it has none."
        )
    if values["amount"] and values["currency"]:
        try:
            amount = Money.from_decimal(Decimal(values["amount"]), values["currency"])
        except Refusal as refusal:
            doubt("amount", refusal)
    return FilledBill(values, questions, amount)


def state_question(reading: Reading) -> dict[str, str]:
    if reading.is_held:
        return {STATE: "It changes what another bill owes. Say what it is, if you expected it."}
    if reading.suspected is None:
        return {}
    return {STATE: f"{_SUSPICIONS[reading.suspected]}: “{reading.exemption_passage}”"}


def _proposed(reading: Reading, name: Field) -> str:
    choices = reading.choices(name)
    if not choices or reading.value(name) is not None:
        return reading.value(name) or ""
    if choices[1:]:
        listed = " or ".join(each.value for each in choices)
        raise Refusal("ambiguous", f"The {LABELS[name]} could be {listed}.")
    if choices[0].fault:
        raise Refusal("faulty", choices[0].fault)
    why = choices[0].doubt or "The bill does not plainly say so."
    raise Refusal("unsure", f"The {LABELS[name]} may be {choices[0].value}. {why}")


def _amount(text: str) -> str:
    if not re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]{1,12})?", text):
        raise Refusal("bad_amount", f"{text!r} is not an amount; write it as 1200.50.")
    return text


def _currency(text: str) -> str:
    decimal_places(text.upper())
    return text.upper()


def _day(text: str) -> str:
    with suppress(ValueError):
        return date.fromisoformat(text).isoformat()
    raise Refusal("bad_date", f"{text!r} is not a date; write it as year-month-day: 2027-01-31.")


_CHECKS: dict[Field, Callable[[str], str]] = {
    "amount": _amount,
    "currency": _currency,
    "due": _day,
    "reference": checked_reference,
}
