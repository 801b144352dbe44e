"""Makes one reading of all that a file says: its e-invoice, its codes, its slip and its text."""

from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import get_args

from hitl_desktop.bank.formats.bills.evidence import backed, ranked
from hitl_desktop.bank.formats.bills.reading import FIELDS, Field, Proposal, Reading, Source, Terms
from hitl_desktop.core.account_ids import grouped

_SAYS: dict[Source, str] = {
    "e-invoice": "the e-invoice inside it says",
    "code": "its payment code says",
    "slip": "its payment slip says",
    "text": "its page shows",
    "scan": "its picture shows",
}
_COMPARED: dict[Field, str] = {"iban": "account", "amount": "amount", "currency": "currency"}


def merged(parts: Iterable[Reading | None]) -> Reading:
    """Each value comes from the most trusted part that has it, unless another contradicts it."""
    readings = sorted(filter(None, parts), key=lambda each: get_args(Source).index(each.source))
    proposals: dict[Field, list[Proposal]] = {}
    warnings = [warning for each in readings for warning in each.warnings]
    for name in FIELDS:
        first, *others = sorted(readings, key=partial(_weakness, name))
        proposals[name] = _with_agreement(name, first, others)
        # What is paid or credited may well print another amount than it leaves to pay.
        for other in others if name in _COMPARED and not readings[0].exemption else ():
            if rivals := _contradicting(name, proposals[name], other):
                warnings.append(_warning(name, first, other.source, rivals[0]))
                tied = (replace(each, points=proposals[name][0].points) for each in rivals)
                proposals[name] = ranked([*proposals[name], *tied])
    return replace(
        _with_exemption(readings),
        proposals=proposals if any(proposals.values()) else {},
        warnings=tuple(warnings),
        unread=next((each.unread for each in readings if each.unread), ""),
        terms=next((e.terms for e in readings if e.terms != Terms(e.terms.total)), Terms()),
        speaks_of_account=any(each.speaks_of_account for each in readings),
        marks=tuple(mark for each in readings for mark in each.marks),
    )


def without_places(invoice: Reading) -> Reading:
    """For an e-invoice, whose places are in its XML, where a PDF's pages are shown."""
    listed = invoice.proposals.items()
    proposals = {name: [replace(each, place=None) for each in some] for name, some in listed}
    return replace(invoice, proposals=proposals)


def _weakness(name: Field, reading: Reading) -> tuple[bool, bool]:
    """A reference that is only the invoice's number yields to one that is given as such."""
    best = reading.choices(name)[:1]
    return not best, any("stand_in" in each.evidence for each in best)


def _key(name: Field, proposal: Proposal) -> object:
    is_number = name == "amount" and not proposal.fault
    return abs(Decimal(proposal.value)) if is_number else "".join(proposal.value.lower().split())


def _with_agreement(name: Field, first: Reading, others: list[Reading]) -> list[Proposal]:
    """A candidate that another part has too is marked where a person can read it on the page."""
    proposals = first.proposals.get(name, [])
    for other in reversed(others):
        shown = {_key(name, each): each for each in other.choices(name)}
        for number, each in enumerate(proposals := list(proposals)):
            if same := shown.get(_key(name, each)):
                each = each if other.source == "code" else replace(each, place=same.place)
                proposals[number] = backed(name, each, "agrees") if other.value(name) else each
    return ranked(proposals)


def _contradicting(name: Field, taken: list[Proposal], other: Reading) -> list[Proposal]:
    """A page may list several accounts or sums. It agrees if it has one of those taken."""
    shown = other.choices(name)
    if {_key(name, each) for each in taken} & {_key(name, each) for each in shown}:
        return []
    return [each for each in shown if each.is_sure]


def _warning(name: Field, trusted: Reading, source: Source, rival: Proposal) -> str:
    taken = f"{_SAYS[trusted.source]} {grouped(trusted.proposals[name][0].value)}"
    other = f"{_SAYS[source]} {grouped(rival.value)}"
    return f"The file disagrees about the {_COMPARED[name]}: {other}, but {taken}."


def _with_exemption(readings: list[Reading]) -> Reading:
    """Where a code or an e-invoice asks for a payment, words against it make it a question."""
    first = readings[0]
    says = next((each for each in readings if each.exemption), None)
    says = says or next((each for each in readings if each.suspected), first)
    is_asked_for = says is not first and first.source != "text" and first.proposals.get("iban")
    return replace(
        first,
        exemption=None if is_asked_for else says.exemption,
        suspected=says.suspected or (says.exemption if is_asked_for else None),
        exemption_passage=says.exemption_passage,
    )
