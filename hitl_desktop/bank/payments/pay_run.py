"""Which bills are routine enough to share one approval."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from sqlmodel import Session

from hitl_desktop.bank.bills.standing import find_bill
from hitl_desktop.bank.payments.checks import check, was_paid_before
from hitl_desktop.bank.payments.duplicates import duplicate_findings
from hitl_desktop.bank.payments.funds import shortfall
from hitl_desktop.bank.payments.history import Record
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.resolve import from_bill
from hitl_desktop.bank.payments.sepa import converted, shortened
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.phrases import Phrase
from hitl_desktop.core.reference import same_payee
from hitl_desktop.core.review import Finding

MAX_BILLS = 50
"""In one run."""


def in_groups(
    session: Session, now_ms: int, ids: Sequence[str], from_account: str | None, on: str | None
) -> list[list[str]]:
    """One for each dialog: the runs, and then each bill that needs its own."""
    today, alone = local_date(now_ms), []
    runs: dict[tuple[str, str], list[Payment]] = defaultdict(list)
    for bill_id in dict.fromkeys(ids):
        try:
            bill = find_bill(session, bill_id, now_ms)
            payment = shortened(converted(from_bill(session, bill, from_account, on)))
        except Refusal:  # Its own call will say why.
            alone.append([bill_id])
            continue
        run = runs[payment.from_name, payment.currency]
        if why_alone(session, today, payment, run):
            alone.append([bill_id])
        else:
            run.append(payment)
    together = ([each.bill_id or "" for each in run] for run in runs.values())
    return [e[n : n + MAX_BILLS] for e in together for n in range(0, len(e), MAX_BILLS)] + alone


def why_alone(
    session: Session, today: date, payment: Payment, before: Sequence[Payment]
) -> Phrase | None:
    """None for a routine bill. `before` are the run's earlier payments."""
    if not was_paid_before(session, payment):
        return Phrase("money.never_paid")
    alike = (
        e
        for e in before
        if e.recipient == payment.recipient or same_payee(e.to_name, payment.to_name)
    )
    twins = [Record(f"bill:{each.bill_id}", "prepared", today, each) for each in alike]
    found = (*check(session, today, payment), *duplicate_findings(payment, twins, today))
    return next((each.text for each in found if each.level != "note"), None)


def check_run(session: Session, today: date, payments: Sequence[Payment]) -> Iterator[Finding]:
    """Each bill's findings under its payee's name, and whether there is money for them all."""
    for payment in payments:
        for found in check(session, today, payment):
            if found.code != "low_balance":
                text = Phrase("labelled", label=payment.to_name, text=found.text)
                yield replace(found, text=text, record=f"{payment.bill_id} {found.record}")
    if short := shortfall(session, today, payments):
        yield short.finding
