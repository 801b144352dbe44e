"""What a file says about a bill: the candidates for each field, and which of them wins."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Literal, get_args

from hitl_desktop.core.text import name_key

if TYPE_CHECKING:
    from pydantic import TypeAdapter

Field = Literal["payee", "iban", "amount", "currency", "due", "reference", "number"]
FIELDS: tuple[Field, ...] = get_args(Field)
REQUIRED: tuple[Field, ...] = ("payee", "amount", "currency")

Source = Literal["e-invoice", "code", "slip", "text", "scan", "form"]
"""From the most trusted to the least. A slip is a printed form, and a scan is recognised text."""
Exemption = Literal["credit_note", "paid", "direct_debit"]

MAX_PROPOSALS = 8
SURE, LEAD, WORTH_ASKING = 60, 40, 25
"""In points of evidence."""
CUSTOMER = "customer:"
"""Begins the mark of a customer number."""


@dataclass(frozen=True, slots=True, order=True)
class Span:
    start: int
    end: int

    def __contains__(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    @property
    def head(self) -> "Span":
        return Span(self.start, self.start + 1)

    @property
    def tip(self) -> "Span":
        return Span(self.end, self.end)

    def until(self, other: "Span") -> "Span":
        return Span(self.start, other.start)

    def widened(self, by: int) -> "Span":
        return Span(max(0, self.start - by), self.end + by)


@dataclass(frozen=True, slots=True)
class Box:
    """A place on a page, in fractions of the page's width."""

    page: int
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True, slots=True)
class Proposal:
    """Amounts are decimal strings and dates are ISO."""

    value: str
    passage: str
    fault: str = ""
    """Why it cannot be right. It is shown, and never taken."""
    doubt: str = ""
    """Why it is taken only if the person says so."""
    place: Box | Span | None = None
    """Where it stands on a page, or in the text of a document that has no pages."""
    points: int = 100
    evidence: tuple[str, ...] = ("stated",)
    context: str = ""
    """The words before it, by which a choice is known again on the sender's next bill."""

    @property
    def is_sure(self) -> bool:
        return self.points >= SURE and not (self.fault or self.doubt)


@dataclass(frozen=True, slots=True)
class Term:
    """An instalment and its day, or what a discount saves and its last day."""

    day: str
    amount: str


@dataclass(frozen=True, slots=True)
class Terms:
    """What changes how much is owed, and when."""

    total: str = ""
    """The amount that the instalments and the discount are about."""
    instalments: tuple[Term, ...] = ()
    discount: Term | None = None
    refers_to: tuple[str, ...] = ()
    """The numbers that a credit note or a correction names. One may be an invoice's."""
    is_correction: bool = False


@dataclass(frozen=True, slots=True)
class Reading:
    source: Source
    proposals: dict[Field, list[Proposal]] = field(default_factory=dict)
    exemption: Exemption | None = None
    """Why nothing is to be paid."""
    exemption_passage: str = ""
    warnings: tuple[str, ...] = ()
    """Where the file disagrees with itself."""
    suspected: Exemption | None = None
    """An exemption that `exemption_passage` only hints at."""
    unread: str = ""
    """Why a picture gave no text."""
    terms: Terms = Terms()
    speaks_of_account: bool = False
    is_held: bool = False
    """It would change another bill, and nobody chose the file. So it waits for the person."""
    marks: tuple[str, ...] = ()
    """What the sender's other bills may share: web addresses and long numbers."""

    @staticmethod
    def from_json(stored: object) -> "Reading":
        return _adapter().validate_python(stored)

    def value(self, name: Field) -> str | None:
        """The field's value, if the file leaves no doubt about it."""
        won = winner(self.proposals.get(name, []))
        return won.value if won else None

    def choices(self, name: Field) -> list[Proposal]:
        """The winner alone, or else the candidates that are worth asking about."""
        proposals = self.proposals.get(name, [])
        if won := winner(proposals):
            return [won]
        least = 1 if name in REQUIRED else WORTH_ASKING
        return [e for e in proposals if e.points >= max(least, proposals[0].points - SURE)]

    @property
    def is_bill(self) -> bool:
        """A leaflet may name prices too, but no total and no account."""
        sums = self.choices("amount")
        is_total = any(set(each.evidence) - {"largest", "repeated"} for each in sums)
        return bool(is_total or self.choices("iban") or (sums and self.choices("number")))


@dataclass(frozen=True, slots=True)
class Document:
    """A bill and what shows it: its pages as JPEG files, or else its text."""

    reading: Reading
    pages: tuple[bytes, ...] = ()
    text: str = ""


@cache
def _adapter() -> "TypeAdapter[Reading]":
    from pydantic import TypeAdapter  # The reader's process has no other use for it.

    return TypeAdapter(Reading)


def winner(ranked: list[Proposal]) -> Proposal | None:
    is_clear = not ranked[1:] or ranked[0].points - ranked[1].points >= LEAD
    return ranked[0] if ranked and ranked[0].is_sure and is_clear else None


def distinct(proposals: Iterable[Proposal]) -> list[Proposal]:
    """The first proposal of each value, and no more than a person can choose from."""
    first: dict[str, Proposal] = {}
    for proposal in proposals:
        if proposal.value:
            first.setdefault(name_key(proposal.value), proposal)
        if len(first) == MAX_PROPOSALS:
            break
    return list(first.values())
