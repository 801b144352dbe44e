"""Takes in a bill that came with others: stores it, or says of which it is a copy."""

from dataclasses import replace

from sqlmodel import Session

from hitl_desktop.bank.bills import store
from hitl_desktop.bank.bills.senders import informed
from hitl_desktop.bank.bills.standing import bill_rows
from hitl_desktop.bank.bills.store import Draft
from hitl_desktop.bank.bills.values import fill_fields
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.reference import run_together, same_payee
from hitl_desktop.engine.approvals.requests import Decider


def take_in(session: Session, draft: Draft, by: Decider, now_ms: int) -> tuple[str, bool]:
    """The bill's id, and whether it is new."""
    if earlier := store.added_before(session, draft):
        return earlier, False
    draft = replace(draft, reading=informed(session, draft.reading, local_date(now_ms)))
    if earlier := _saved_another_way(session, draft):
        return earlier, False
    return store.add_bill(session, draft, {}, None, by, now_ms), True


def _saved_another_way(session: Session, draft: Draft) -> str | None:
    """A file that differs in any value of the payment, or in its state, is no copy."""
    reading, filled = draft.reading, fill_fields(draft.reading, {})
    values, number = filled.values, run_together(filled.values["number"])
    if not (number and filled.amount) or "iban" in filled.questions:
        return None
    if reading.warnings or reading.suspected or reading.terms.is_correction:
        return None
    same = (values["iban"], filled.amount.minor, values["currency"], reading.exemption)
    for row, _ in bill_rows(session).values():
        is_same = (row.account, row.amount_minor, row.currency, row.reading["exemption"]) == same
        if is_same and run_together(row.number) == number:
            # A photo may miss these. Where they differ, the number may be the customer's.
            pairs = (row.reference, values["reference"]), (str(row.due or ""), values["due"])
            differs = any(a and b and run_together(a) != run_together(b) for a, b in pairs)
            if same_payee(row.payee, values["payee"]) and not differs:
                return row.id
    return None
