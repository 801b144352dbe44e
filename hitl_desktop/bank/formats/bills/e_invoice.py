"""Reads electronic invoices: CII (Factur-X, ZUGFeRD 1 and 2, XRechnung) and UBL."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import islice
from types import SimpleNamespace as _Syntax
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from hitl_desktop.bank.formats.bills.accounts import account_candidates, checked
from hitl_desktop.bank.formats.bills.dates import due_candidates
from hitl_desktop.bank.formats.bills.days import Calendar
from hitl_desktop.bank.formats.bills.page import Page
from hitl_desktop.bank.formats.bills.reading import (
    Document,
    Proposal,
    Reading,
    Span,
    Term,
    Terms,
    distinct,
)
from hitl_desktop.bank.formats.bills.state import State, state_by_amount, state_of
from hitl_desktop.bank.formats.bills.terms import saving, terms_on
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.iban import looks_like_iban, valid_iban
from hitl_desktop.core.reference import checked_reference, names_payee
from hitl_desktop.core.text import plain_line
from hitl_desktop.core.words import read_table

MAX_XML_TAGS = 1_000_000
_MAX_VALUE_LENGTH = 1_000
_MAX_VALUES = 50
_MAX_OUTLINE_LINES = 3_000
_MAX_OUTLINE_DEPTH = 10
_MAX_DISCOUNT_DAYS = 365
_DECIMAL = re.compile(r"[+-]?(?:[0-9]{1,15}(?:\.[0-9]{0,12})?|\.[0-9]{1,12})")

# UNTDID 1001. The reader of a self-billed invoice is the one who gets paid.
_CREDIT_TYPES = {81, 83, 261, 262, 296, 308, 381, 396, 420, 458, 502, 503, 532}
_SELF_BILLED_TYPES = {389, 471, 473, 500, 501, 527}
_CORRECTED_TYPES = {384, 472}
# UNTDID 4461.
_DIRECT_DEBIT_MEANS = {"49", "59"}
_CARD_MEANS = {"48", "54", "55"}

_TABLE = read_table("bills/e_invoices.toml")
_SYNTAXES = {
    root: _Syntax(**{name: path.format(**parts) for name, path in _TABLE[parts["syntax"]].items()})
    for root, parts in _TABLE["roots"].items()
}


def read_e_invoice(data: bytes) -> Document | None:
    """None for XML that is no invoice."""
    root = _parse(data)
    # A Peppol envelope holds the invoice as its child.
    for element in (root, *root[:2]):
        syntax = _SYNTAXES.get(_name(element))
        if syntax and any(_values(element, path) for path in (syntax.number, syntax.amount)):
            return _outlined(element, _read(element, syntax))
    return None


def _outlined(root: Element, reading: Reading) -> Document:
    """XML has no page, so it is shown as a list of its values."""
    text = "\n".join(islice(_outline(root, 0), _MAX_OUTLINE_LINES))

    def placed(proposal: Proposal) -> Proposal:
        start = text.find(f" {proposal.passage}\n") + 1
        place = Span(start, start + len(proposal.passage))
        return replace(proposal, place=place if start else None)

    proposals = {name: list(map(placed, each)) for name, each in reading.proposals.items()}
    return Document(replace(reading, proposals=proposals), text=text)


def _outline(element: Element, depth: int) -> Iterator[str]:
    value = _text(element)
    yield "  " * depth + _name(element)[:_MAX_VALUE_LENGTH] + (f": {value}" if value else "")
    for child in element if depth < _MAX_OUTLINE_DEPTH else ():
        yield from _outline(child, depth + 1)


def _parse(data: bytes) -> Element:
    if data.count(b"<") > MAX_XML_TAGS:
        raise Refusal("file_too_large", f"The XML has more than {MAX_XML_TAGS:,} tags.")
    try:
        return fromstring(data.lstrip(), forbid_dtd=True)
    except DefusedXmlException:
        message = "The XML declares entities or a DTD, which no e-invoice needs."
        raise Refusal("xml_entities", message) from None
    except (ParseError, ValueError, LookupError) as error:
        raise Refusal("damaged_file", f"The XML is damaged or cut off: {error}.") from None


def _read(root: Element, syntax: _Syntax) -> Reading:
    terms = Page("\n\n".join(each.value for each in _values(root, syntax.terms)))
    numbers = _values(root, syntax.number)
    prepaid = _values(root, syntax.prepaid)
    amounts = [_amount(each, prepaid) for each in _values(root, syntax.amount)]
    issued = next((day for day, _ in _dates(root, syntax.issued)), None)
    due = [Proposal(day.isoformat(), passage) for day, passage in _dates(root, syntax.due)]
    if terms.find("discount"):  # The earlier dates only earn the discount.
        due = sorted(due, key=lambda each: each.value)[-1:]
    accounts = [_account(each) for each in _values(root, syntax.account)]
    references = _values(root, syntax.reference)
    calendar = Calendar(terms, issued)
    state = _stated(root, syntax, amounts) or state_of(terms, calendar, amounts)
    owed = terms_on(terms, calendar, amounts, is_credit=state.exemption == "credit_note")
    owed = _with_stated_terms(root, syntax, owed, issued)
    if owed.instalments:
        due = [each for each in due if each.value == owed.instalments[0].day] or due
    return Reading(
        "e-invoice",
        {
            "payee": _payees(_values(root, syntax.payee)[:1], _values(root, syntax.holder)),
            "iban": distinct(accounts) or account_candidates(terms),
            "amount": distinct(amounts),
            "currency": _values(root, syntax.currency) or _amount_currency(root, syntax),
            "due": distinct(due) or due_candidates(terms, calendar),
            "reference": distinct(checked(checked_reference, each) for each in references)
            or [replace(each, evidence=("stand_in",)) for each in numbers],
            "number": numbers,
        },
        state.exemption,
        state.passage,
        suspected=state.suspected,
        terms=owed,
    )


def _with_stated_terms(root: Element, syntax: _Syntax, terms: Terms, issued: date | None) -> Terms:
    """Instalments count only if they add up to the amount."""
    total = Decimal(terms.total or 0)
    parts = sorted(
        (day, amount)
        for group in _groups(root, syntax.term)
        for day, _ in islice(_dates(group, syntax.term_due), 1)
        if (amount := _decimal(group, syntax.term_amount))
    )
    if len(parts) > 1 and sum(amount for _, amount in parts) == total:
        terms = replace(terms, instalments=tuple(Term(str(d), str(a)) for d, a in parts))
    offers = _groups(root, syntax.discount) if syntax.discount and total else []
    for offer in offers if len(offers) == 1 else ():
        start = next((day for day, _ in _dates(offer, "BasisDateTime/*")), issued)
        days, base = _decimal(offer, "BasisPeriodMeasure"), _decimal(offer, "BasisAmount")
        saved = _decimal(offer, "ActualDiscountAmount")
        saved = saved or saving(base or total, _decimal(offer, "CalculationPercent"))
        if start and 0 < days <= _MAX_DISCOUNT_DAYS and 0 < saved < total:
            terms = replace(terms, discount=Term(str(start + timedelta(int(days))), str(saved)))
    earlier = tuple(each.value for each in _values(root, syntax.earlier))
    is_correction = _is_of_type(root, syntax, _CORRECTED_TYPES) is not None
    return replace(terms, refers_to=earlier or terms.refers_to, is_correction=is_correction)


def _account(stated: Proposal) -> Proposal:
    is_iban = looks_like_iban(stated.value) or stated.passage.startswith("IBANID")
    return checked(valid_iban, stated) if is_iban else stated


def _payees(sellers: list[Proposal], holders: list[Proposal]) -> list[Proposal]:
    """Some firms write their bank's name there, or the account's, so another name is a question."""
    others = [e for e in holders if not any(names_payee(e.value, s.value) for s in sellers)]
    return distinct([*others[:1], *sellers])


def _is_of_type(root: Element, syntax: _Syntax, codes: set[int]) -> Proposal | None:
    return next((e for e in _values(root, syntax.type_code) if e.value in map(str, codes)), None)


def _decimal(group: Element, path: str) -> Decimal:
    found = (each.value for each in _values(group, path) if _DECIMAL.fullmatch(each.value))
    return Decimal(next(found, 0))


def _stated(root: Element, syntax: _Syntax, amounts: list[Proposal]) -> State | None:
    if _name(root) == "CreditNote":
        return State("credit_note", None, "The document is a CreditNote")
    if code := _is_of_type(root, syntax, _CREDIT_TYPES | _SELF_BILLED_TYPES):
        return State("credit_note", None, code.passage)
    if by_amount := state_by_amount(amounts):
        return by_amount
    means = _values(root, syntax.means)
    debits = [each for each in means if each.value in _DIRECT_DEBIT_MEANS]
    for sign in debits + _values(root, syntax.mandate):
        return State("direct_debit", None, sign.passage)
    is_by_card = means and all(each.value in _CARD_MEANS for each in means)
    return State("paid", None, f"{means[0].passage} (by card)") if is_by_card else None


def _amount(stated: Proposal, prepaid: list[Proposal]) -> Proposal:
    is_total = not stated.passage.startswith(("DuePayableAmount", "PayableAmount"))
    parts = [stated, *prepaid[:1]] if is_total else [stated]
    for part in parts:
        if not _DECIMAL.fullmatch(part.value):
            return Proposal(stated.value, part.passage, f"{part.value} is not an XML decimal.")
    value = Decimal(stated.value) - sum(Decimal(each.value) for each in parts[1:])
    return Proposal(f"{value:f}", ", less ".join(each.passage for each in parts))


def _amount_currency(root: Element, syntax: _Syntax) -> list[Proposal]:
    codes = (plain_line(each.get("currencyID", "")[:9]) for each in _find(root, syntax.amount))
    return distinct(Proposal(code, f"currencyID: {code}") for code in codes)


def _dates(root: Element, paths: str) -> Iterator[tuple[date, str]]:
    for each in _values(root, paths):
        # CII writes 20270115, and UBL 2027-01-15 with or without a time zone.
        if match := re.match(r"[12]\d{3}-?\d\d-?\d\d", each.value):
            with suppress(ValueError):
                yield date.fromisoformat(match[0]), each.passage


def _values(root: Element, paths: str) -> list[Proposal]:
    texts = ((_name(each), _text(each)) for each in _find(root, paths))
    return distinct(Proposal(text, f"{name}: {text}") for name, text in texts)


def _find(root: Element, paths: str) -> list[Element]:
    for path in paths.split("|"):
        if found := [each for each in _groups(root, path) if (each.text or "").strip()]:
            return found
    return []


def _groups(root: Element, path: str) -> list[Element]:
    anywhere = "/".join(step if step == "*" else f"{{*}}{step}" for step in path.split("/"))
    return list(islice(root.iterfind(anywhere), _MAX_VALUES))


def _text(element: Element) -> str:
    return plain_line((element.text or "").strip()[:_MAX_VALUE_LENGTH])


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]
