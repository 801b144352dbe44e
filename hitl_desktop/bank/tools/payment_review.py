"""The one review of a payment, a standing order or an instalment."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import partial
from itertools import islice
from typing import Any, get_args

from sqlmodel import Session

from hitl_desktop.bank.accounts import balance_of, match_account, own_accounts
from hitl_desktop.bank.bills.tables import BillRow
from hitl_desktop.bank.payees import all_payees
from hitl_desktop.bank.payments.orders import all_orders, prepared_from
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.schedules import DAYS_AHEAD, dates_of
from hitl_desktop.bank.payments.sepa import sepa_obstacle
from hitl_desktop.bank.tables import AccountRow
from hitl_desktop.core.days import Every, add_months
from hitl_desktop.core.iban import compact
from hitl_desktop.core.money import Money
from hitl_desktop.core.phrases import Phrase
from hitl_desktop.core.review import Editable, Fact, Review

_MOST_DATES_IN_A_YEAR = 53


def review_payment(
    session: Session, details: Mapping[str, Any], dates: Iterator[date] | None = None
) -> Review:
    """`dates` are those that remain of a standing order that has begun."""
    payment, accounts = Payment.model_validate(details), own_accounts(session)
    is_nameless = compact(payment.to_name) == payment.to_number and not payment.is_real
    to_name = "Not one of your payees" if is_nameless else payment.to_name
    sources = _unconfirmed(session, payment)
    given: dict[str, tuple[str | date | None, str]] = {
        "Reference" if payment.bill_id else "Memo": (payment.memo, sources.get("reference", "")),
        "Invoice": (payment.invoice_number, sources.get("number", "")),
        "Due": (payment.due, sources.get("due", "")),
        "Paid by": (payment.payer, ""),
        "How it works" if _is_series(payment) or not payment.is_real else "You get": (
            _what_you_get(payment),
            "",
        ),
    }
    to_source = "\n".join(sources[each] for each in ("payee", "iban") if each in sources)
    facts = [
        Fact("Amount", payment.amount, source=sources.get("amount", "")),
        Fact("To", to_name, payment.to_number, source=to_source),
        Fact("From", payment.from_name, payment.from_number),
        *_when(payment, dates or dates_of(payment)),
        *(Fact(label, value, source=source) for label, (value, source) in given.items() if value),
        *_balance_facts(session, payment, match_account(accounts, payment.from_name)),
    ]
    editable = () if payment.schedule_id else tuple(_editable(session, payment, accounts))
    label, short = _labels(payment)
    return Review(label, payment.amount, tuple(facts), editable, short_label=short)


def how_it_runs(terms: Payment) -> Phrase:
    return (
        Phrase("schedule.real", days=DAYS_AHEAD) if terms.is_real else Phrase("schedule.practice")
    )


def _is_series(payment: Payment) -> bool:
    return payment.every is not None and payment.schedule_id is None


def _labels(payment: Payment) -> tuple[Phrase, Phrase]:
    """The whole one, and the one without the payee and the day."""
    verb = "prepare" if payment.is_real else "pay" if payment.bill_id else "send"
    short = Phrase(f"action.{verb}", amount=payment.amount)
    whole = Phrase("action.to", deed=short, name=payment.to_name)
    if payment.every and _is_series(payment):
        every = partial(Phrase, "action.every")
        return every(deed=whole, every=payment.how_often), every(deed=short, every=payment.every)
    if day := payment.execution_date:
        whole = Phrase(
            "action.to_be_paid_on" if payment.is_real else "action.on", deed=whole, day=day
        )
    return whole, short


def _when(payment: Payment, dates: Iterator[date]) -> Iterator[Fact]:
    if not _is_series(payment):
        soon = "As soon as you give it to your bank" if payment.is_real else "Now"
        yield Fact("When", payment.execution_date or soon)
        if payment.every:
            yield Fact("Part of", f"Your standing order for every {payment.how_often}")
        return
    coming = list(islice(dates, _MOST_DATES_IN_A_YEAR))
    in_a_year = [day for day in coming if day < add_months(coming[0], 12)]
    yield Fact("Every", str(payment.every))
    if payment.month_end:
        yield Fact("Month end", "Always on the month's last day")
    yield from map(Fact, ("First", "Second", "Third"), coming)
    yield Fact("Ends", payment.end or "When you cancel it")
    yield Fact("Total for a year", Money(payment.amount_minor * len(in_a_year), payment.currency))


def _editable(
    session: Session, payment: Payment, accounts: Sequence[AccountRow]
) -> Iterator[Editable]:
    own_names, day = tuple(each.name for each in accounts), str(payment.execution_date or "")
    if not payment.bill_id:
        yield Editable("amount", "Amount", str(payment.amount.decimal))
    if not payment.bill_id or len(accounts) > 1:
        yield Editable("from_account", "From", payment.from_name, own_names)
    if not payment.bill_id:
        names = own_names + tuple(each.name for each in all_payees(session))
        yield Editable("to_account", "To", payment.to_name, names)
        yield Editable("memo", "Memo", payment.memo)
    if payment.every:
        yield Editable("every", "Every", payment.every, get_args(Every))
        yield Editable("start", "First", day, no_day="")
        yield Editable("end", "Ends", str(payment.end or ""), no_day="When you cancel it")
    else:
        yield Editable("on", "When", day, no_day="As soon as possible")


def _unconfirmed(session: Session, payment: Payment) -> dict[str, str]:
    """For each value that was read from a bill's text and never confirmed, its passage."""
    bill = session.get(BillRow, payment.bill_id) if payment.bill_id else None
    if bill is None or bill.reading["source"] in ("e-invoice", "form"):
        return {}
    return {
        name: f"Not confirmed. Read from {bill.file_name}: “{proposals[0]['passage']}”"
        for name, proposals in bill.reading["proposals"].items()
        if proposals and name not in bill.given
    }


def _what_you_get(payment: Payment) -> str | None:
    if _is_series(payment) or (payment.execution_date and not payment.is_real):
        return None if payment.schedule_id else how_it_runs(payment)
    if not payment.is_real:
        return None
    if obstacle := sepa_obstacle(payment):
        return f"These details, to copy into your bank's app. {obstacle}"
    if payment.execution_date:
        return (
            "A SEPA file that carries the day. A QR code cannot, so the app reminds you on the day "
            "if it is open."
        )
    return "A QR code and a SEPA file with exactly these values, for your bank."


def _balance_facts(session: Session, payment: Payment, source: AccountRow | None) -> list[Fact]:
    balance = source and balance_of(source)
    if not (source and balance and balance.currency == payment.currency) or payment.execution_date:
        return []
    prepared = prepared_from(source, all_orders(session))
    after = Money(balance.minor - prepared.minor - payment.amount_minor, payment.currency)
    others = [Fact("Already prepared", prepared, live=True)] if prepared.minor else []
    return [*others, Fact("Balance after", after, live=True)]
