"""What is still owed of a bill: its amount, less credits, a discount taken and what was paid."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from itertools import accumulate
from typing import Any, NamedTuple

from hitl_desktop.bank.bills.tables import BillRow
from hitl_desktop.bank.bills.values import STATE
from hitl_desktop.core.account_ids import account_key
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.money import Money
from hitl_desktop.core.reference import run_together, same_payee


class Dated(NamedTuple):
    day: date
    minor: int


class Part(NamedTuple):
    """A payment towards a bill."""

    record: str
    """Such as `payment:pay_…`, `transaction:12` or `schedule:sched_…`."""
    minor: int
    day: date
    is_paid: bool
    """False while it is only prepared or scheduled."""


@dataclass(frozen=True, slots=True)
class Balance:
    total: int
    credits: tuple[BillRow, ...] = ()
    discount: Dated | None = None
    """Its last day, and what it saves."""
    instalments: tuple[Dated, ...] = ()
    replaced_by: BillRow | None = None
    replaces: tuple[BillRow, ...] = ()
    parts: tuple[Part, ...] = ()
    """With those towards the bills that it replaces."""

    @property
    def owed(self) -> int:
        credited = sum(abs(each.amount_minor or 0) for each in self.credits)
        return 0 if self.replaced_by else self.total - credited

    @property
    def outstanding(self) -> int:
        return max(self.left_after(each for each in self.parts if each.is_paid), 0)

    @property
    def unprepared(self) -> int:
        """What a further payment may be for. Below zero, too much is paid or on its way."""
        return self.left_after(self.parts)

    def left_after(self, parts: Iterable[Part]) -> int:
        left, in_time = self.owed, 0
        for each in parts:
            left -= each.minor
            in_time += each.minor if self.discount and each.day <= self.discount.day else 0
        is_earned = self.discount and in_time and in_time >= self.owed - self.discount.minor
        return min(left, 0) if is_earned else left

    def coming(self, due: date | None, on: date) -> list[tuple[date | None, int]]:
        """Each payment that is still to be made from the day `on`, with its last day."""
        left, offer = self.unprepared, self.discount
        if left <= 0:
            return []
        if not self.instalments:
            is_open = offer and on <= offer.day and left > offer.minor
            return [(offer.day, left - offer.minor) if offer and is_open else (due, left)]
        settled, found = self.total - left, list[tuple[date | None, int]]()
        for term, reached in zip(
            self.instalments, accumulate(e.minor for e in self.instalments), strict=True
        ):
            if reached > settled:
                found.append((term.day, min(reached - settled, term.minor)))
        return found


@dataclass
class Links:
    """What bills say of each other. It is not stored, so the order of adding does not matter."""

    balances: dict[str, Balance] = field(default_factory=dict)
    """Before any payment."""
    loose_credits: list[BillRow] = field(default_factory=list)
    """Credit notes that name no one stored invoice."""


def linked(rows: Sequence[BillRow]) -> Links:
    """`rows` are oldest first."""
    links, by_number = Links({each.id: _on_its_own(each) for each in rows}), defaultdict(list)
    balances = links.balances
    for row in rows:
        if row.number and row.exemption != "credit_note":
            by_number[run_together(row.number)].append(row)

    rows = [each for each in rows if STATE not in each.questions or not each.reading.get("is_held")]

    def latest(row: BillRow) -> BillRow:
        return latest(newer) if (newer := balances[row.id].replaced_by) else row

    def named_by(row: BillRow, numbers: Iterable[str]) -> list[BillRow]:
        found = (each for number in numbers for each in by_number.get(run_together(number), ()))
        theirs = (latest(e) for e in found if e is not row and is_same_sender(e, row))
        return list({each.id: each for each in theirs}.values())

    for row in rows:
        terms = row.reading["terms"]
        if terms.get("is_correction") and row.exemption != "credit_note":
            for old in named_by(row, terms["refers_to"]):
                if old is not (new := latest(row)):
                    gone = (*balances[new.id].replaces, *balances[old.id].replaces, old)
                    balances[new.id] = replace(balances[new.id], replaces=gone)
                    balances[old.id] = replace(balances[old.id], replaced_by=new, replaces=())
    for row in (each for each in rows if each.exemption == "credit_note" and each.amount_minor):
        typed = [row.reference, *row.reference.split()] if "reference" in row.given else []
        named = named_by(row, typed) or named_by(row, row.reading["terms"].get("refers_to", ()))
        if len({run_together(each.number) for each in named}) != 1:
            links.loose_credits.append(row)
            continue
        for each in named:  # Several are copies of one invoice.
            credits = balances[each.id].credits
            if not (row.number and any(other.number == row.number for other in credits)):
                balances[each.id] = replace(balances[each.id], credits=(*credits, row))
    return links


def is_same_sender(one: BillRow, other: BillRow) -> bool:
    same_account = one.account and account_key(one.account) == account_key(other.account)
    return one.currency == other.currency and bool(
        same_account or same_payee(one.payee, other.payee)
    )


def _on_its_own(row: BillRow) -> Balance:
    """The file's terms go once the person has changed the amount that they are about."""
    terms, plain = row.reading["terms"], Balance(row.amount_minor or 0)

    def minor(amount: str) -> int:
        return Money.from_decimal(Decimal(amount), row.currency).minor

    def dated(term: dict[str, Any]) -> Dated:
        return Dated(date.fromisoformat(term["day"]), minor(term["amount"]))

    if terms.get("instalments") or terms.get("discount"):
        with suppress(Refusal):
            if minor(terms["total"]) == plain.total:
                offer = dated(terms["discount"]) if terms["discount"] else None
                return Balance(plain.total, (), offer, tuple(map(dated, terms["instalments"])))
    return plain
