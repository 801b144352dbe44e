"""Finds the rows of statements that may be an order's debit or its return."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, func, or_
from sqlmodel import Session, col, select

from hitl_desktop.bank.accounts import accounts_by_id
from hitl_desktop.bank.payments.debits import Booked, Entry, booked
from hitl_desktop.bank.payments.matching import LONG_AFTER, SAME_PERIOD, Score, Timing, score
from hitl_desktop.bank.payments.orders import Order
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.recording import Fit, as_return, is_return
from hitl_desktop.bank.payments.tables import OrderRow
from hitl_desktop.bank.tables import AccountRow, EntryRow

_LONG_BEFORE = timedelta(366)
_OUR_ID = re.compile(r"HITL(?:[0-9A-F]{28}|[0-9A-F]{16})")  # A file's, or an order's.


def fitting_rows(
    session: Session, orders: Sequence[Order], among: ColumnElement[bool]
) -> Iterator[list[Fit]]:
    """For each row that fits any order, all its fits. Oldest first."""
    accounts = accounts_by_id(session)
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
    rows = select(EntryRow).where(among, may_fit).order_by(col(EntryRow.day), col(EntryRow.id))
    for entry in session.connection().execute(rows).all():
        account, row = accounts[entry.account_id], booked(entry, accounts)
        if ids := ids_in(entry):  # Such a row is those orders', and no other's.
            named = {order.row.id: order for each in ids for order in by_id[each]}.values()
            fits = [_by_id(order, entry, account, named) for order in named]
        else:
            alike = by_amount[account.currency, abs(entry.amount_minor)] + converted[account.id]
            fits = [_by_details(order, row, account) for order in alike]
        if found := [each for each in fits if each and each.verdict != "no"]:
            yield found


def ids_of(order: Order) -> set[str]:
    return {order.row.end_to_end_id, *filter(None, (each.message_id for each in order.exports))}


def ids_in(entry: Entry) -> list[str]:
    """A file's id counts only where the bank names none of its orders."""
    found = _OUR_ID.findall(f"{entry.end_to_end_id} {entry.memo}".upper())
    return [each for each in found if len(each) == len(min(found, key=len))]


def _by_id(order: Order, entry: Entry, account: AccountRow, named: Collection[Order]) -> Fit | None:
    payment, sure = order.payment, Fit(order.row.id, entry, Score(frozenset({"id"})), "sure")
    if entry.amount_minor > 0:
        # A return keeps the order's id. A payee's refund may only quote it.
        keeps_id = order.row.end_to_end_id in entry.end_to_end_id.upper()
        is_whole = entry.amount_minor == payment.amount_minor
        is_named = order.row.end_to_end_id in ids_in(entry) or is_whole
        return sure if (keeps_id and is_whole) or (is_named and is_return(entry)) else None
    batch_minor = sum(each.payment.amount_minor for each in named)
    is_with_others = "\n" in entry.end_to_end_id and -entry.amount_minor > batch_minor
    is_converted = account.currency != payment.currency
    is_whole = -entry.amount_minor == batch_minor or is_with_others or is_converted
    return sure if is_whole else sure._replace(verdict="ask")


def _by_details(order: Order, row: Booked, account: AccountRow) -> Fit | None:
    entry, age = row.entry, row.entry.day - order.day
    # A CSV file often names no number, so it may be the paying account under another name.
    is_payer = _pays(account, order.payment)
    if not (-_LONG_BEFORE <= age <= LONG_AFTER and (is_payer or not account.number)):
        return None
    is_after = order.earliest_day <= entry.day
    if entry.amount_minor > 0:
        return as_return(order.row.id, order.payment, row) if is_after else None
    timing: Timing = "timely" if is_after else "near" if age > -SAME_PERIOD else "early"
    found = score(
        order.payment, row.payment, "late" if age > SAME_PERIOD else timing, entry.end_to_end_id
    )
    is_in_doubt = found.verdict == "sure" and (order.was_cancelled or not is_payer)
    return Fit(order.row.id, entry, found, "ask" if is_in_doubt else found.verdict)


def _pays(account: AccountRow, payment: Payment) -> bool:
    same_number = bool(account.number) and account.number == payment.from_number
    return same_number or account.is_called(payment.from_name)
