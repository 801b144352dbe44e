"""Makes one reading of all that a file says: its e-invoice, its codes, its slip and its text."""

from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from typing import get_args

from hitl_desktop.bank.formats.bills.reading import (
    FIELDS,
    Field,
    Proposal,
    Reading,
    Source,
    Terms,
    distinct,
)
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
        sources = [each for each in readings if _has(each, name)] or [
            each for each in readings if each.proposals.get(name)
        ]
        proposals[name] = _placed(name, sources) if sources else []
        # What is paid or credited may well print another amount than it leaves to pay.
        if name in _COMPARED and not readings[0].exemption:
            for other in sources[1:]:
                if rivals := _contradicting(name, proposals[name], other):
                    warnings.append(_warning(name, sources[0], other.source, rivals[0]))
                    proposals[name] = distinct(proposals[name] + rivals)
    unread = next((each.unread for each in readings if each.unread), "")
    return replace(
        _with_exemption(readings),
        proposals=proposals if any(proposals.values()) else {},
        warnings=tuple(warnings),
        unread=unread,
        terms=next((e.terms for e in readings if e.terms != Terms(e.terms.total)), Terms()),
        speaks_of_account=any(each.speaks_of_account for each in readings),
    )


def _has(reading: Reading, name: Field) -> bool:
    """A reference that is only the invoice's number yields to one that is printed as such."""
    proposals = reading.proposals.get(name)
    is_stand_in = name == "reference" and proposals == reading.proposals.get("number")
    return bool(proposals) and not (is_stand_in and reading.source != "e-invoice")


def _key(name: Field, proposal: Proposal) -> object:
    is_number = name == "amount" and not proposal.fault
    return abs(Decimal(proposal.value)) if is_number else "".join(proposal.value.lower().split())


def _placed(name: Field, sources: list[Reading]) -> list[Proposal]:
    """The first source's proposals, each marked where a person can read it on the page."""
    printed = {
        _key(name, each): each.place
        for reading in reversed(sources[1:])
        if reading.source != "code"
        for each in reading.proposals[name]
    }
    return [
        replace(each, place=printed.get(_key(name, each), each.place))
        for each in sources[0].proposals[name]
    ]


def _contradicting(name: Field, taken: list[Proposal], other: Reading) -> list[Proposal]:
    """A page may list several accounts or sums. It agrees if it has one of those taken."""
    shown = other.proposals[name]
    if {_key(name, each) for each in taken} & {_key(name, each) for each in shown}:
        return []
    return [each for each in shown if each.is_sure]


def _warning(name: Field, trusted: Reading, source: Source, rival: Proposal) -> str:
    taken = trusted.proposals[name][0]
    return (
        f"The file disagrees about the {_COMPARED[name]}: {_SAYS[source]} {grouped(rival.value)}, "
        f"but {_SAYS[trusted.source]} {grouped(taken.value)}."
    )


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
