"""What an account will hold: its balance, less and plus all that is known or expected to come."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import accumulate, takewhile
from typing import Literal

import sqlalchemy
from sqlmodel import Session, col, func, select

from hitl_desktop.bank.accounts import balance_of
from hitl_desktop.bank.bills.store import PAYABLE, all_bills
from hitl_desktop.bank.entries import EntryFilter, conditions
from hitl_desktop.bank.payments.duplicates import SAME_PERIOD, names_invoice
from hitl_desktop.bank.payments.history import History, payment_of
from hitl_desktop.bank.payments.orders import OPEN
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.schedules import dates_of
from hitl_desktop.bank.payments.tables import MatchRow
from hitl_desktop.bank.spending.merchants import name_as_written
from hitl_desktop.bank.spending.recurring import Series, find_series
from hitl_desktop.bank.spending.totals import latest_day
from hitl_desktop.bank.tables import AccountRow, EntryRow, TransferRow
from hitl_desktop.core.iban import looks_like_iban
from hitl_desktop.core.money import Money
from hitl_desktop.core.reference import mentions, same_payee

MAX_DAYS = 90

Kind = Literal["bill", "order", "schedule", "recurring"]

_MAY_BE_LATE = timedelta(7)
_BILL_LOOK_BACK = timedelta(120)
_MAX_DRIFT_PERCENT = 30
_MONTH_DAYS = 30
_ONE_OFF_TIMES_USUAL = 5


@dataclass(frozen=True, slots=True)
class Event:
    day: date
    amount: Money
    """Negative for money out."""
    name: str
    kind: Kind
    memo: str = ""
    category: str = ""
    number: str = ""

    @property
    def is_estimated(self) -> bool:
        return self.kind == "recurring"


@dataclass(frozen=True, slots=True)
class Forecast:
    account: str
    currency: str
    balance: Money | None
    """Without one, `balances` and `lowest` count from zero."""
    first_day: date
    last_day: date
    events: list[Event]
    everyday: Money
    """An estimate of a month's spending that does not recur."""
    balance_day: date

    def everyday_until(self, day: date) -> Money:
        """Spread evenly over the days since the balance was true."""
        days = max((day - self.balance_day).days, 0)
        return Money(self.everyday.minor * days // _MONTH_DAYS, self.currency)

    def balances(self) -> dict[date, Money]:
        """At the end of each day."""
        changes = [0] * ((self.last_day - self.first_day).days + 1)
        changes[0] = self.balance.minor if self.balance else 0
        for event in self.events:
            changes[(event.day - self.first_day).days] += event.amount.minor
        days = (self.first_day + timedelta(offset) for offset in range(len(changes)))
        return {
            day: Money(minor - self.everyday_until(day).minor, self.currency)
            for day, minor in zip(days, accumulate(changes), strict=True)
        }

    def lowest(self, since: date = date.min, until: date = date.max) -> tuple[date, Money]:
        chosen = (each for each in self.balances().items() if since <= each[0] <= until)
        return min(chosen, key=lambda each: each[1].minor)

    @property
    def pay(self) -> list[Event]:
        """The coming payments of its largest regular income."""
        income = [e for e in self.events if e.category == "income" and e.day > self.first_day]
        largest = max(income, key=lambda each: each.amount.minor, default=None)
        return [each for each in income if largest and each.name == largest.name]

    @property
    def payday(self) -> date | None:
        return next((each.day for each in self.pay), None)


def forecast(
    history: History, account: AccountRow, days: int = MAX_DAYS, adding: Payment | None = None
) -> Forecast:
    """`adding` is a payment that is not approved yet."""
    today = history.today
    last_day = today + timedelta(days)
    # A payment just past the end may still stand in for an estimate before it.
    coming = _coming_payments(history, account, last_day + SAME_PERIOD, adding)
    known = [each for payment in coming if (each := _event(account, *payment))]
    series = _series(history, account)
    events = [*known, *_estimates(history, account, series, known, last_day)]
    shown = [replace(e, day=max(e.day, today)) for e in events if e.day <= last_day]
    shown.sort(key=lambda each: (each.day, each.amount.minor))
    everyday = _everyday_spending(history, account, series, known)
    balance, since = balance_of(account), account.balance_day or today
    return Forecast(
        account.name, account.currency, balance, today, last_day, shown, everyday, since
    )


def _everyday_spending(
    history: History, account: AccountRow, series: Sequence[Series], known: Sequence[Event]
) -> Money:
    """Without what is forecast by itself, and the bills and transfers that this app paid."""
    session = history.session
    rows = EntryFilter(account=account.name, direction="out", without_transfers=True)
    end = latest_day(session, rows) or history.today
    paid_here = select(MatchRow.entry_id).where(MatchRow.verdict == "paid")
    sent_here = select(TransferRow.id).where(col(TransferRow.call_id).is_not(None))
    party = col(EntryRow.counterparty), col(EntryRow.counterparty_number)
    spent = sqlalchemy.select(
        *party, -func.sum(EntryRow.amount_minor), func.count(), func.min(EntryRow.day)
    ).where(
        *conditions(session, replace(rows, first_day=end - timedelta(MAX_DAYS - 1))),
        col(EntryRow.merchant).not_in([each.merchant for each in series]),
        col(EntryRow.id).not_in(paid_here),
        func.coalesce(EntryRow.transfer_id, 0).not_in(sent_here),
    )
    scheduled = {each.name: each for each in known if each.kind == "schedule"}.values()
    by_payee = [
        (minor, count, first)
        for name, number, minor, count, first in session.connection().execute(
            spent.group_by(*party)
        )
        if not any(_is_with(each, name, number) for each in scheduled)
    ]
    days = max((end - min((each[2] for each in by_payee), default=end)).days + 1, _MONTH_DAYS)
    total, debits = sum(each[0] for each in by_payee), sum(each[1] for each in by_payee)
    # A new roof is not everyday: its payee's only debit, and more than a month of all the rest.
    for minor in sorted((minor for minor, count, _ in by_payee if count == 1), reverse=True):
        rest, debits = total - minor, debits - 1
        if minor * days <= rest * _MONTH_DAYS or minor * debits < rest * _ONE_OFF_TIMES_USUAL:
            break
        total = rest
    return Money(max(total, 0) * _MONTH_DAYS // days, account.currency)


def _coming_payments(
    history: History, account: AccountRow, last_day: date, adding: Payment | None
) -> Iterator[tuple[Payment, date, Kind]]:
    for order in history.orders:
        if order.state in OPEN:
            yield order.payment, order.day, "order"
    for schedule in history.schedules:
        for day in takewhile(last_day.__ge__, schedule.unpaid_dates()):
            is_added = adding and (adding.schedule_id, adding.execution_date) == (
                schedule.row.id,
                day,
            )
            if not is_added:
                yield schedule.terms, day, "schedule"
    orders = [each.payment for each in history.orders if each.state in OPEN]
    transfers = [(p.to_number, p.amount) for p in (*orders, adding) if p and not p.bill_id]
    for bill in _unpaid_bills(history, account):
        if (bill.to_number, bill.amount) in transfers:  # The person pays it by hand.
            transfers.remove((bill.to_number, bill.amount))
        elif not (adding and adding.bill_id == bill.bill_id):
            yield bill, bill.due or history.today, "bill"
    if adding:
        is_series = adding.every and not adding.schedule_id
        days = dates_of(adding) if is_series else [adding.execution_date or history.today]
        yield from ((adding, day, "order") for day in takewhile(last_day.__ge__, days))


def _event(account: AccountRow, payment: Payment, day: date, kind: Kind) -> Event | None:
    if payment.currency != account.currency:
        return None
    if account.is_called(payment.from_name):
        amount = Money(-payment.amount_minor, payment.currency)
        return Event(day, amount, payment.to_name, kind, payment.memo, number=payment.to_number)
    if account.number and payment.to_number == account.number:
        return Event(day, payment.amount, payment.from_name, kind, payment.memo)
    return None


def _unpaid_bills(history: History, account: AccountRow) -> Iterator[Payment]:
    """A bill names no paying account, so it is put on the first that could pay it."""
    fitting = [each for each in history.accounts.values() if each.currency == account.currency]
    if account is not min(fitting, key=lambda each: not looks_like_iban(each.number)):
        return
    bills, since = all_bills(history.session, history.now_ms), account.balance_day or history.today
    counted = [payment_of(each.row) for each in bills if each.status in ("prepared", "paid")]
    for bill in bills:
        payment = payment_of(bill.row).model_copy(update={"from_name": account.name})
        is_collected = bill.status == "direct_debit" and (payment.due or date.min) > since
        if (bill.status in PAYABLE or is_collected) and payment.currency == account.currency:
            if not (_is_reminder(payment, counted) or _is_on_statement(history, payment)):
                yield payment
            counted.append(payment)


def _is_reminder(bill: Payment, others: Sequence[Payment]) -> bool:
    same = (each for each in others if each.invoice_number == bill.invoice_number)
    return bool(bill.invoice_number) and any(same_payee(e.to_name, bill.to_name) for e in same)


def _is_on_statement(history: History, bill: Payment) -> bool:
    """Paid outside the app, and so already out of the balance."""
    due = min(bill.due or history.today, history.today)
    debits = select(
        col(EntryRow.day),
        col(EntryRow.counterparty),
        col(EntryRow.memo) + " " + col(EntryRow.reference),
    ).where(
        col(EntryRow.account_id).in_(history.accounts),
        col(EntryRow.day) >= due - _BILL_LOOK_BACK,
        EntryRow.amount_minor == -bill.amount_minor,
    )
    return any(
        names_invoice(text, bill.invoice_number, same_amount=True)
        or (day > (bill.due or due) - SAME_PERIOD and mentions(text, bill.memo))
        for day, name, text in history.session.exec(debits)
        if same_payee(name, bill.to_name)
    )


def _series(history: History, account: AccountRow) -> list[Series]:
    end = latest_day(history.session, EntryFilter(account=account.name))
    mine = col(EntryRow.account_id) == account.id
    return find_series(history.session, end, mine) if end else []


def _estimates(
    history: History,
    account: AccountRow,
    all_series: Sequence[Series],
    known: Sequence[Event],
    last_day: date,
) -> Iterator[Event]:
    """Each known payment takes the place of at most one estimate."""
    session, unused = history.session, list(known)
    since = account.balance_day or history.today
    # If the statement reaches the balance's day and lacks a charge, that charge is late.
    if (
        account.kind == "real"
        and (latest_day(session, EntryFilter(account=account.name)) or date.min) >= since
    ):
        since -= _MAY_BE_LATE
    scheduled = [_event(account, s.terms, since, "schedule") for s in history.schedules if s.paid]
    for series, row in zip(all_series, _latest_rows(session, account, all_series), strict=True):
        amount = Money(row.amount_minor, account.currency)
        name = name_as_written(row.merchant, row.counterparty, row.category)
        party = row.counterparty, row.counterparty_number
        if any(each and each.amount == amount and _is_with(each, *party) for each in scheduled):
            continue  # These are a schedule's instalments, and it alone says if they go on.
        near = timedelta(series.cadence.gap_days.start * 2 // 3)
        theirs = [each for each in unused if _stands_for(each, row)]
        for day in takewhile(last_day.__ge__, series.coming_days()):
            alike = [each for each in theirs if abs(each.day - day) <= near]
            if day > since and alike:
                nearest = min(alike, key=lambda each: abs(each.day - day))
                theirs.remove(nearest)
                unused.remove(nearest)
            elif day > since:
                yield Event(day, amount, name, "recurring", row.memo, row.category)


def _latest_rows(
    session: Session, account: AccountRow, all_series: Sequence[Series]
) -> list[EntryRow]:
    keys = [(each.merchant, each.days[-1], each.amounts_minor[-1]) for each in all_series]
    found = select(EntryRow).where(
        col(EntryRow.merchant).in_({merchant for merchant, _, _ in keys}),
        col(EntryRow.day) >= min((day for _, day, _ in keys), default=date.max),
        col(EntryRow.amount_minor).in_({minor for _, _, minor in keys}),
        col(EntryRow.account_id) + 0 == account.id,  # So that SQLite takes `entry_by_merchant`.
    )
    rows = {(each.merchant, each.day, each.amount_minor): each for each in session.exec(found)}
    return [rows[key] for key in keys]


def _is_with(event: Event, name: str, number: str) -> bool:
    return (bool(number) and event.number == number) or same_payee(event.name, name)


def _stands_for(event: Event, row: EntryRow) -> bool:
    drift = abs(event.amount.minor - row.amount_minor) * 100
    is_near = drift <= abs(row.amount_minor) * _MAX_DRIFT_PERCENT
    return is_near and _is_with(event, row.counterparty, row.counterparty_number)
