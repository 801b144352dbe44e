"""When a payment needs a person. It sees the payment, the bank, limits, mandates and the clock."""

from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal

from sqlalchemy import bindparam, case, func
from sqlmodel import Session, col, select

from hitl_desktop.bank.accounts import accounts_by_id
from hitl_desktop.bank.limits import Limits
from hitl_desktop.bank.payees import all_payees
from hitl_desktop.bank.payments.funds import shortfall
from hitl_desktop.bank.payments.orders import recent_orders
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.schedules import Schedule
from hitl_desktop.bank.tables import TransferRow
from hitl_desktop.core.account_ids import grouped, party_key
from hitl_desktop.core.clock import DAY_MS, local_date
from hitl_desktop.core.money import Money
from hitl_desktop.core.review import Finding, Reason

REAL_MONEY, LATER_DAY = Reason.of("real_money"), Reason.of("later_day")

_IS_REPEAT = (col(TransferRow.to_number) == bindparam("number")) & (
    col(TransferRow.amount_minor) == bindparam("minor")
)
# The window has no upper end, so turning the clock back frees nothing.
_LAST_DAY = select(
    func.coalesce(func.sum(case((col(TransferRow.unapproved), TransferRow.amount_minor))), 0),
    func.count(case((_IS_REPEAT, 1))),
).where(col(TransferRow.created_ms) >= bindparam("since_ms"))


def reasons_to_ask(session: Session, payment: Payment, now_ms: int) -> Iterator[Reason]:
    amount, name = payment.amount, payment.to_name
    limits = Limits.load(session)
    asked = {"number": payment.recipient, "minor": amount.minor, "since_ms": now_ms - DAY_MS}
    unapproved_minor, repeats = session.exec(_LAST_DAY, params=asked).one()
    total = Money(unapproved_minor + amount.minor, amount.currency)

    if payment.is_real:
        yield REAL_MONEY
    if payment.is_later(local_date(now_ms)):
        yield LATER_DAY
    if amount.decimal > limits.threshold:
        threshold = _shown(limits.threshold, amount.currency)
        yield Reason.of("over_threshold", amount=amount, threshold=threshold)
    if total.decimal > limits.daily_limit:
        limit = _shown(limits.daily_limit, amount.currency)
        yield Reason.of("over_daily_limit", total=total, limit=limit)
    if not _is_trusted(session, payment):
        yield Reason.of("untrusted_payee", name=name)
    if repeats:
        yield Reason.of("repeat", amount=amount, name=name)
    elif payment.is_real and recent_orders(session, payment, now_ms - DAY_MS):
        yield Reason.of("repeat.prepared", amount=amount, name=name)


def beyond_mandate(
    session: Session, today: date, schedule: Schedule, payment: Payment, findings: Sequence[Finding]
) -> Iterator[Reason]:
    """Why the approval of a schedule does not cover this instalment of it."""
    terms, day = schedule.terms, payment.execution_date or today
    if payment.to_number != terms.to_number:
        yield Reason.of(
            "other_account", number=grouped(terms.to_number) or "none", name=terms.to_name
        )
    is_due = schedule.has_date(day) and day <= schedule.last_due_day(today)
    if payment.amount != terms.amount or not is_due:
        yield Reason.of("other_terms")
    if schedule.is_behind(day, today):
        yield Reason.of("missed")
    elif day < local_date(schedule.latest[None].time_ms):
        yield Reason.of("missed.suspended")
    if len(schedule.attempts(day)) > 1:
        yield Reason.of("still_owed")
    # A low point weeks ahead is no reason to hold up the rent.
    if (short := shortfall(session, today, [payment])) and short.on_the_day:
        yield Reason.of("low_balance")
    grave = (each for each in findings if each.level != "note" and each.code != "low_balance")
    if not all(map(schedule.accepts, grave)):
        yield Reason.of("something_new")


def _is_trusted(session: Session, payment: Payment) -> bool:
    """An order may spell the name in other letters, and asks in any case."""
    own = (party_key(each.name, each.number) for each in accounts_by_id(session).values())
    return payment.recipient in own or any(
        each.trusted
        and party_key(each.name, each.number) == payment.recipient
        and (payment.is_real or each.name == payment.to_name)
        for each in all_payees(session)
    )


def _shown(limit: Decimal, currency: str) -> Money:
    smallest_unit = Money(1, currency).decimal
    return Money(int(limit // smallest_unit), currency)
