"""How well a statement's row fits an order."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import timedelta
from typing import Any, Literal

from sqlalchemy import ColumnElement, func, or_
from sqlmodel import Session, col, select

from hitl_desktop.bank.accounts import own_accounts
from hitl_desktop.bank.payments.booking_types import says_return, states_reason
from hitl_desktop.bank.payments.duplicates import SAME_PERIOD, names_invoice
from hitl_desktop.bank.payments.orders import Order
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.tables import OrderRow
from hitl_desktop.bank.tables import AccountRow, EntryRow
from hitl_desktop.core.iban import looks_like_iban
from hitl_desktop.core.reference import mentions, payee_key, same_payee

Fit = Literal["id", "details", "likely", "amount"]
"""The first two are sure. For a debit, the others are put to the person."""
Entry = Any
"""A row with the columns of `EntryRow`, which is much lighter than one."""

_LONG_BEFORE = timedelta(366)
_LONG_AFTER = timedelta(90)
_OUR_ID = re.compile(r"HITL(?:[0-9A-F]{28}|[0-9A-F]{16})")  # A file's, or an order's.


def fitting_rows(
    session: Session, orders: Sequence[Order], among: ColumnElement[bool]
) -> Iterator[tuple[Order, Entry, Fit]]:
    """Debits that may be an order, and credits that may be its return. Oldest first."""
    accounts = {each.id: each for each in own_accounts(session)}
    by_id, by_amount, converted = defaultdict(list), defaultdict(list), defaultdict(list)
    for order in orders:
        for each in ids_of(order):
            by_id[each].append(order)
        by_amount[order.payment.currency, order.payment.amount_minor].append(order)
        for account in accounts.values():
            if account.currency != order.payment.currency and _pays(account, order.payment):
                converted[account.id].append(order)

    may_fit = or_(
        func.abs(EntryRow.amount_minor).in_(select(OrderRow.amount_minor)),
        col(EntryRow.end_to_end_id).contains("HITL"),
        col(EntryRow.memo).contains("HITL"),
        col(EntryRow.account_id).in_(converted),
    )
    rows = select(EntryRow).where(among, may_fit)
    for entry in session.connection().execute(rows.order_by(col(EntryRow.day), col(EntryRow.id))):
        account = accounts[entry.account_id]
        if ids := ids_in(entry):  # Such a row is those orders', and no other's.
            named = {order.row.id: order for each in ids for order in by_id[each]}.values()
            fits = ((order, _by_id(order, entry, account, named)) for order in named)
        else:
            alike = by_amount[account.currency, abs(entry.amount_minor)] + converted[account.id]
            fits = ((order, _by_details(order, entry, account)) for order in alike)
        yield from ((order, entry, fit) for order, fit in fits if fit)


def ids_of(order: Order) -> set[str]:
    return {order.row.end_to_end_id, *filter(None, (each.message_id for each in order.exports))}


def ids_in(entry: Entry) -> list[str]:
    """A file's id counts only where the bank names none of its orders."""
    found = _OUR_ID.findall(f"{entry.end_to_end_id} {entry.memo}".upper())
    return [each for each in found if len(each) == len(min(found, key=len))]


def _by_id(order: Order, entry: Entry, account: AccountRow, named: Collection[Order]) -> Fit | None:
    payment = order.payment
    if entry.amount_minor > 0:
        # A return keeps the order's id. A payee's refund may only quote it.
        keeps_id = order.row.end_to_end_id in entry.end_to_end_id.upper()
        is_whole = entry.amount_minor == payment.amount_minor
        is_named = order.row.end_to_end_id in ids_in(entry) or is_whole
        return "id" if (keeps_id and is_whole) or (is_named and _is_return(entry)) else None
    batch_minor = sum(each.payment.amount_minor for each in named)
    is_with_others = "\n" in entry.end_to_end_id and -entry.amount_minor > batch_minor
    is_converted = account.currency != payment.currency
    return (
        "id" if -entry.amount_minor == batch_minor or is_with_others or is_converted else "likely"
    )


def _by_details(order: Order, entry: Entry, account: AccountRow) -> Fit | None:
    payment, age = order.payment, entry.day - order.day
    # A CSV file often names no number, so it may be the paying account under another name.
    is_payer = _pays(account, payment)
    if not (-_LONG_BEFORE <= age <= _LONG_AFTER and (is_payer or not account.number)):
        return None
    text = f"{entry.memo} {entry.reference} {entry.end_to_end_id}"
    same_amount = account.currency == payment.currency
    other_iban = looks_like_iban(entry.counterparty_number)
    same_iban = entry.counterparty_number == payment.to_number
    is_named = same_payee(payment.to_name, entry.counterparty) or mentions(
        f"{entry.counterparty} {entry.memo}", payee_key(payment.to_name)
    )
    is_to_payee = same_iban or (is_named and not other_iban)
    has_reference = mentions(text, payment.memo)
    # A number in the row of an order with no reference suggests another invoice.
    is_as_bare = not (payment.memo or re.search("[0-9]", entry.memo + entry.reference))
    is_described = is_to_payee and (has_reference or is_as_bare)
    if entry.amount_minor > 0:
        if not (same_amount and order.earliest_day <= entry.day and _is_return(entry)):
            return None
        if is_to_payee and (has_reference or not payment.memo):
            return "details"
        # A bank may put its own words in place of the reference, or its own name as the sender.
        is_alike = is_to_payee or (has_reference and not other_iban)
        return "likely" if is_alike and states_reason(entry.return_reason, entry.memo) else None

    # Rent recurs with one amount and reference, so a late or early row is only ever a question.
    is_timely = order.earliest_day <= entry.day and age <= SAME_PERIOD
    if is_described and same_amount and is_timely and is_payer and not order.was_cancelled:
        return "details"
    if names_invoice(text, payment.invoice_number, same_amount=False):
        return "likely"
    if age > -SAME_PERIOD and (is_described or (has_reference and is_named)):
        return "likely"
    if is_to_payee and -SAME_PERIOD < age <= SAME_PERIOD:
        return "likely"
    is_possible = has_reference or (same_amount and not other_iban)
    return "amount" if is_timely and is_possible else None


def _is_return(entry: Entry) -> bool:
    return bool(entry.return_reason) or says_return(f"{entry.booking_type} {entry.memo}")


def _pays(account: AccountRow, payment: Payment) -> bool:
    same_number = bool(account.number) and account.number == payment.from_number
    return same_number or account.is_called(payment.from_name)
