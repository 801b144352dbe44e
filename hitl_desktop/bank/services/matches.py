"""The rows that are, or may be, a payment or a bill, and the person's word on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from sqlmodel import Session

from hitl_desktop.bank.bills.standing import bill_rows
from hitl_desktop.bank.payments import matches
from hitl_desktop.bank.payments.bill_matches import answer_bill, reopen_bill
from hitl_desktop.bank.payments.debits import rows_with
from hitl_desktop.bank.payments.orders import all_orders
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.reconcile import answer_match, reopen_order
from hitl_desktop.bank.payments.recording import is_of_a_bill
from hitl_desktop.core.money import Money
from hitl_desktop.core.phrases import Phrase
from hitl_desktop.engine.services.service import Service
from hitl_desktop.engine.services.views import Amount, View
from hitl_desktop.engine.storage.memo import remembered


class Match(View):
    transaction: str
    date: date
    amount: Amount
    counterparty: str
    memo: str
    reasons: list[str]
    """The codes of its evidence, such as `amount` and `reference`."""

    @property
    def why(self) -> Phrase | str:
        signs = tuple(Phrase(f"evidence.{each}") for each in self.reasons)
        return Phrase("evidence.all", signs=signs) if signs else ""


@dataclass(frozen=True, slots=True)
class Question:
    """Is one of these rows that payment?"""

    debt_id: str
    debt: Payment
    rows: Sequence[Match]

    @property
    def is_about_a_bill(self) -> bool:
        return is_of_a_bill(self.debt_id)


class Matches(Service):
    """A debt's id is that of a payment or a bill."""

    async def questions(self) -> list[Question]:
        return await self._workspace.read(lambda t: _questions(t.session))

    async def answer(self, debt_id: str, transaction_id: str | None) -> None:
        """Name the row that paid it or, with None, say that it is none of those in doubt."""
        entry_id = None if transaction_id is None else int(transaction_id)
        await self._change(
            answer_bill if is_of_a_bill(debt_id) else answer_match, debt_id, entry_id
        )

    async def reopen(self, debt_id: str) -> None:
        await self._change(reopen_bill if is_of_a_bill(debt_id) else reopen_order, debt_id)


def match_views(session: Session, found: Sequence[matches.Match]) -> list[Match]:
    rows = _matched_rows(session) if found else {}
    return [rows[e.entry_id].model_copy(update={"reasons": list(e.evidence)}) for e in found]


@remembered
def unclear_debts(session: Session) -> dict[str, list[matches.Match]]:
    stored = matches.matches_by_debt(session).items()
    return {id_: asked for id_, e in stored if (asked := matches.with_verdict(e, "unclear"))}


def _questions(session: Session) -> list[Question]:
    if not (unclear := unclear_debts(session)):
        return []
    debts = {row.id: payment for row, payment in bill_rows(session).values()}
    debts |= {each.row.id: each.payment for each in all_orders(session)}
    return [Question(id_, debts[id_], match_views(session, e)) for id_, e in unclear.items()]


@remembered
def _matched_rows(session: Session) -> dict[int, Match]:
    ids = {e.entry_id for found in matches.matches_by_debt(session).values() for e in found}
    return {
        entry.id: Match(
            transaction=str(entry.id),
            date=entry.day,
            amount=Money(entry.amount_minor, payment.currency),
            counterparty=entry.counterparty,
            memo=entry.memo or entry.reference,
            reasons=[],
        )
        for entry, payment in rows_with(session, ids)
    }
