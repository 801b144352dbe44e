"""The path that every payment takes, whichever tool began it."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from sqlmodel import Session

from hitl_desktop.bank import ledger
from hitl_desktop.bank.accounts import own_accounts, require_account
from hitl_desktop.bank.payments.checks import check
from hitl_desktop.bank.payments.orders import add_order, as_logged
from hitl_desktop.bank.payments.payer import lacks_iban, lacks_payer, set_payer, split_payer
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.resolve import require_funds
from hitl_desktop.bank.payments.schedules import add_schedule, dates_of, require_room
from hitl_desktop.bank.payments.sepa import converted, shortened
from hitl_desktop.bank.tables import AccountRow
from hitl_desktop.bank.tools.payment_review import how_it_runs
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.phrases import Phrase, sentences
from hitl_desktop.core.review import Finding
from hitl_desktop.engine.loop.outcomes import Ask, Result
from hitl_desktop.engine.loop.tools import Context


def normalized_for_bank(payment: Payment, context: Context) -> Payment | Ask:
    """With the very texts that the bank will get, or the question for what it still lacks."""
    if not (payment.schedule_id or payment.every):  # An instalment pauses for it instead.
        require_funds(context.session, payment, context.today)
    if not (payment.is_real or payment.bill_id):
        return payment
    source = require_account(own_accounts(context.session), payment.from_name)
    if lacks_payer(source, payment):
        return ask_for_payer(source, payment.currency, context)
    return shortened(converted(payment))


def shown_day(context: Context) -> str | None:
    """The day that was approved. "Tomorrow" and "due" mean another by the time of the yes."""
    return context.approval.details.get("execution_date") if context.approval else None


def ask_for_payer(account: AccountRow | None, currency: str, context: Context) -> Ask:
    if account is None:
        key = "payer_and_iban"
    else:
        key = "iban" if account.holder else "holder_and_iban" if lacks_iban(account) else "holder"
    text = Phrase(f"question.{key}", account=account.name if account else "")
    more = Phrase("question.needed_once")
    if key in ("payer_and_iban", "holder_and_iban"):
        more = sentences([more, Phrase("question.type_both")])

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
    told = partial(Phrase, amount=payment.amount, name=payment.to_name, account=payment.from_name)
    is_later = payment.is_later(context.today)
    if is_later and not (payment.is_real or payment.schedule_id):
        return schedule(payment, payment.to_name, context)
    if payment.is_real:
        day = payment.execution_date if is_later else None
        order = add_order(session, payment, call_id=call_id, now_ms=now_ms)
        return Result(
            "prepared",
            {"transaction_id": None, "payment_id": order.id},
            receipt=told("receipt.prepared_for_day", day=day) if day else told("receipt.prepared"),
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
    return Result("completed", data, receipt=told("receipt.sent"), logged=posted.logged)


def schedule(terms: Payment, payee: str, context: Context) -> Result:
    session, now_ms = context.session, context.now_ms
    require_room(session)
    shown = check(session, context.today, terms)
    row = add_schedule(session, terms, payee, shown, call_id=context.call_id, now_ms=now_ms)
    receipt = Phrase(
        "receipt.scheduled_every" if terms.every else "receipt.scheduled",
        amount=terms.amount,
        name=terms.to_name,
        every=terms.how_often,
        day=next(dates_of(terms)),
        how=how_it_runs(terms),
    )
    return Result(
        "scheduled", {"schedule_id": row.id}, receipt, logged={"schedule": row.model_dump()}
    )


def check_payment(session: Session, details: Mapping[str, Any], now_ms: int) -> Sequence[Finding]:
    return check(session, local_date(now_ms), Payment.model_validate(details))
