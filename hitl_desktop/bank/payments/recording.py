"""What matching orders and matching bills share: choosing, asking, categorizing and logging."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sqlmodel import Session

from hitl_desktop.bank.payments.booking_types import return_reason, says_return, states_reason
from hitl_desktop.bank.payments.debits import Booked, Entry
from hitl_desktop.bank.payments.matches import Match
from hitl_desktop.bank.payments.matching import Score, score
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.tables import Verdict
from hitl_desktop.bank.spending.categories import TRANSFER, Categorizer
from hitl_desktop.bank.tables import EntryRow
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.phrases import Phrase
from hitl_desktop.engine.approvals import audit
from hitl_desktop.engine.approvals.requests import Decider

_MAX_QUESTIONS = 5
"""For one debt."""


@dataclass(slots=True)
class Reconciled:
    paid: set[str] = field(default_factory=set)
    unclear: set[str] = field(default_factory=set)
    """Both hold the ids of orders and bills."""
    warnings: list[str] = field(default_factory=list)

    def came_back(self, payment: Payment, back: Match) -> None:
        what = Phrase(
            "import.came_back",
            amount=payment.amount,
            name=payment.to_name,
            day=back.day,
            reason=back.reason,
        )
        self.warnings.append(what)


class Fit(NamedTuple):
    debt_id: str
    entry: Entry
    score: Score
    verdict: Literal["sure", "ask", "no"]

    def as_match(self, verdict: Verdict, amount_minor: int = 0) -> Match:
        entry, text = self.entry, f"{self.entry.booking_type} {self.entry.memo}"
        why = return_reason(entry.return_reason, text) if verdict == "returned" else ""
        return Match(
            self.debt_id, entry.id, verdict, entry.day, self.score.reasons, amount_minor, why
        )


def best_of(fits: Sequence[Fit]) -> Fit | None:
    """Of debts that one row surely fits, the only one that it names, if any."""
    named = [each for each in fits if each.score.is_of_this_debt] or fits
    return named[0] if len(named) == 1 else None


def questions_for(fits: Iterable[Fit]) -> list[Match]:
    """The likeliest rows of one debt."""
    ranked = sorted(fits, key=lambda each: (-each.score.points, each.entry.id))
    return [each.as_match("unclear") for each in ranked[:_MAX_QUESTIONS]]


def is_return(entry: Entry) -> bool:
    return bool(entry.return_reason) or says_return(f"{entry.booking_type} {entry.memo}")


def as_return(debt_id: str, debt: Payment, credit: Booked) -> Fit:
    """A bank may put its own words in place of the reference, or its own name as the sender."""
    entry, found = credit.entry, score(debt, credit.payment, ids=credit.entry.end_to_end_id)
    is_alike = found.has("amount") and not found.has("other_account") and is_return(entry)
    is_theirs, has_reference = found.has("account", "name"), found.has("reference")
    if is_alike and is_theirs and (has_reference or not debt.memo):
        return Fit(debt_id, entry, found, "sure")
    is_likely = (is_theirs or has_reference) and states_reason(entry.return_reason, entry.memo)
    return Fit(debt_id, entry, found, "ask" if is_alike and is_likely else "no")


def require_among(doubted: Sequence[Match], entry_id: int | None, what: str) -> None:
    if not doubted:
        raise Refusal("nothing_unclear", f"This {what} has no unclear match.")
    if entry_id is not None and all(each.entry_id != entry_id for each in doubted):
        listed = ", ".join(str(each.entry_id) for each in doubted)
        raise Refusal("unknown_match", f"The transactions that may be this {what} are: {listed}.")


def categorize(
    session: Session, rows: Iterable[Match], most_minor: int, *, is_returned: bool
) -> None:
    """A return and the debit that it undoes are neither income nor spending."""
    categorizer = Categorizer.load(session)
    for match in rows:
        entry = session.get(EntryRow, match.entry_id)
        if entry and -entry.amount_minor <= most_minor:  # A row of a whole batch stays as it is.
            text = f"{entry.booking_type} {entry.memo}"
            usual = categorizer.category(entry.merchant, text, entry.amount_minor)
            entry.category = TRANSFER if is_returned else usual


def is_of_a_bill(debt_id: str) -> bool:
    return debt_id.startswith("bill_")


def log_match(
    session: Session,
    actor: Decider,
    now_ms: int,
    event: str,
    debt_id: str,
    entry_id: int | None,
    **more: str,
) -> None:
    debt = {"bill" if is_of_a_bill(debt_id) else "payment": debt_id}
    details = {**debt, "transaction": entry_id and str(entry_id), **more}
    audit.record(session, now_ms, actor.name, event, details)
