"""The path that every payment takes, whichever tool began it."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlmodel import Session

from hitl_desktop.bank import ledger
from hitl_desktop.bank.accounts import own_accounts, require_account
from hitl_desktop.bank.payments.checks import check
from hitl_desktop.bank.payments.history import History
from hitl_desktop.bank.payments.orders import add_order, as_logged
from hitl_desktop.bank.payments.payer import lacks_iban, lacks_payer, set_payer, split_payer
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.resolve import require_funds
from hitl_desktop.bank.payments.schedules import add_schedule, require_room
from hitl_desktop.bank.payments.sepa import converted, shortened
from hitl_desktop.bank.tables import AccountRow
from hitl_desktop.bank.tools.payment_review import how_it_runs
from hitl_desktop.core.review import Finding
from hitl_desktop.engine.loop.outcomes import Ask, Result
from hitl_desktop.engine.loop.tools import Context


def normalized_for_bank(payment: Payment, context: Context) -> Payment | Ask:
    """With the very texts that the bank will get, or the question for what it still lacks."""
    if not (payment.schedule_id or payment.every):  # An instalment pauses for it instead.
        require_funds(context.session, payment, context.today)
    if not (payment.is_real or payment.bill_id):
        return payment
    unconverted = shortened(payment)
    source = require_account(own_accounts(context.session), payment.from_name)
    if lacks_payer(source, payment):
        return ask_for_payer(source, payment.currency, context)
    # A request in format 0001 showed its texts unconverted, and what was shown is what runs.
    if context.approval and Payment.model_validate(context.approval.details) == unconverted:
        return unconverted
    return shortened(converted(payment))


def shown_day(context: Context) -> str | None:
    """The day that was approved. "Tomorrow" and "due" mean another by the time of the yes."""
    return context.approval.details.get("execution_date") if context.approval else None


def ask_for_payer(account: AccountRow | None, currency: str, context: Context) -> Ask:
    if account is None:
        text = "Whose account pays, and what is its IBAN?"
    elif account.holder:
        text = f"What is the IBAN of {account.name}?"
    elif lacks_iban(account):
        text = f"Who holds {account.name}, and what is its IBAN?"
    else:
        text = f"Who holds {account.name}? Give the name as the bank has it."
    more = "The app needs this once, for the payment file. No statement gave it."
    if "and what" in text:
        more += " Type the name, a comma and the IBAN."

    def take(answer: str) -> None:
        name, iban = split_payer(answer)
        set_payer(
            context.session,
            account,
            name=name,
            iban=iban,
            currency=currency,
            actor="person",
            now_ms=context.now_ms,
        )

    return Ask("question", text, more, take=take)


def pay(payment: Payment, context: Context) -> Result:
    """The practice bank posts it on its day. For a real account it only becomes an order."""
    session, call_id, now_ms = context.session, context.call_id, context.now_ms
    what = f"{payment.amount} to {payment.to_name} from {payment.from_name}"
    is_later = payment.is_later(context.today)
    if is_later and not (payment.is_real or payment.schedule_id):
        return schedule(payment, payment.to_name, context)
    if payment.is_real:
        what += f", to be paid on {payment.execution_date}" * is_later
        order = add_order(session, payment, call_id=call_id, now_ms=now_ms)
        return Result(
            "prepared",
            {"transaction_id": None, "payment_id": order.id},
            receipt=f"Prepared {what}. No money moves until you give it to your bank.",
            card={"kind": "payment", "id": order.id},
            logged={"order": as_logged(order)},
        )
    approved = context.approval is not None or payment.schedule_id is not None
    posted = ledger.post(session, payment, call_id=call_id, now_ms=now_ms, approved=approved)
    data = {
        "transaction_id": posted.transaction_id,
        "balance_after": str(posted.balance_after.decimal),
        "currency": payment.currency,
        "from_account": payment.from_name,
    }
    return Result("completed", data, receipt=f"Sent {what}.", logged=posted.logged)


def schedule(terms: Payment, payee: str, context: Context) -> Result:
    session, now_ms = context.session, context.now_ms
    require_room(session)
    shown = check(History(session, now_ms), terms)
    row = add_schedule(session, terms, payee, shown, call_id=context.call_id, now_ms=now_ms)
    when = f"every {terms.every}, starting" if terms.every else "to be sent"
    receipt = f"Scheduled {terms.amount} to {terms.to_name} {when} on {terms.execution_date}."
    logged = {"schedule": row.model_dump()}
    return Result(
        "scheduled", {"schedule_id": row.id}, f"{receipt} {how_it_runs(terms)}", logged=logged
    )


def check_payment(session: Session, details: Mapping[str, Any], now_ms: int) -> Sequence[Finding]:
    return check(History(session, now_ms), Payment.model_validate(details))
