"""Spots money that only moved between the person's accounts, in imported statements."""

import re
from collections import defaultdict
from datetime import date
from itertools import islice
from typing import NamedTuple

from sqlalchemy import ColumnElement, bindparam, or_, select, update
from sqlmodel import Session, col

from hitl_desktop.bank.accounts import own_accounts
from hitl_desktop.bank.spending.categories import TRANSFER, merchant_key
from hitl_desktop.bank.spending.tables import CategoryRule
from hitl_desktop.bank.tables import EntryRow
from hitl_desktop.core.account_ids import account_id

_GAP_DAYS = (0, 1, -1, 2, -2, 3, -3, 4, -4)
_MAX_CANDIDATES = 10
_MIN_TELLING_DIGITS = 7
_SAYS_TRANSFER = re.compile(
    r"\b(?:transfer|xfer|tfr|[uü]bertrag|autopay|payment\W+thank you|payment received)\b",
    re.IGNORECASE,
)
_GUESSED = ("other", "income")
_UNCORRECTED = col(EntryRow.merchant).not_in(select(col(CategoryRule.merchant)))


class _Side(NamedTuple):
    id: int
    account_id: int
    day: date
    amount_minor: int
    category: str
    text: str


def mark_own_transfers(session: Session) -> None:
    """Run after each import: a new account can be the other end of older transactions."""
    accounts = own_accounts(session)
    marking = update(EntryRow).values(category=TRANSFER)
    holders = [key for each in accounts if (key := merchant_key(each.holder, ""))]
    if holders:  # Money to or from oneself, at an account that was never imported.
        to_oneself = col(EntryRow.merchant).in_(holders) & col(EntryRow.category).in_(_GUESSED)
        session.connection().execute(marking.where(to_oneself, _UNCORRECTED))
    if len(accounts) < 2:
        return
    others = (e for e in accounts if e.number)
    to_own_number = or_(False, *(_names(e.number) & (EntryRow.account_id != e.id) for e in others))
    session.connection().execute(marking.where(to_own_number, _UNCORRECTED))
    if paired := _paired_ids(session, {each.id: each.currency for each in accounts}):
        by_id = marking.where(col(EntryRow.id) == bindparam("row"))
        session.connection().execute(by_id, [{"row": each} for each in paired])


def _names(number: str) -> ColumnElement[bool]:
    """Where a format has no field for the other account, its number is in the text."""
    found = col(EntryRow.counterparty_number) == number
    if len(own := account_id(number).number) < _MIN_TELLING_DIGITS:
        return found
    text = " " + col(EntryRow.counterparty) + " " + col(EntryRow.memo) + " "
    is_alone = own.isalnum() and text.bool_op("GLOB")(f"*[^0-9]{own}[^0-9]*")
    return found | (col(EntryRow.category).in_(_GUESSED) & is_alone)


def _paired_ids(session: Session, currency_of: dict[int, str]) -> list[int]:
    """Equal amounts out of one account and into another within days."""
    account, amount = col(EntryRow.account_id), col(EntryRow.amount_minor)
    text = col(EntryRow.counterparty) + " " + col(EntryRow.memo) + " " + col(EntryRow.booking_type)
    rows = select(
        col(EntryRow.id), account, col(EntryRow.day), amount, col(EntryRow.category), text
    ).where(account.in_(currency_of), _UNCORRECTED)
    connection = session.connection()
    arrivals: dict[tuple[str, int, int], list[_Side]] = defaultdict(list)
    for row in map(_Side._make, connection.execute(rows.where(amount > 0))):
        arrivals[currency_of[row.account_id], row.amount_minor, row.day.toordinal()].append(row)

    paired = []
    opposites = select(-amount).where(amount > 0).correlate(None)
    for out in map(_Side._make, connection.execute(rows.where(amount.in_(opposites)))):
        currency, day = currency_of[out.account_id], out.day.toordinal()
        nearby = (arrivals.get((currency, -out.amount_minor, day + gap), []) for gap in _GAP_DAYS)
        candidates = ((same_day, each) for same_day in nearby for each in same_day)
        for same_day, arrival in islice(candidates, _MAX_CANDIDATES):
            if arrival.account_id != out.account_id and _is_one_move(out, arrival):
                same_day.remove(arrival)
                paired += [row.id for row in (out, arrival) if row.category != TRANSFER]
                break
    return paired


def _is_one_move(*sides: _Side) -> bool:
    """Neither is a known purchase, and one is called a transfer or the amount is not round."""
    others = [each for each in sides if not _says_transfer(each)]
    is_open = all(each.category in _GUESSED for each in others)
    return is_open and (len(others) < len(sides) or sides[0].amount_minor % 50 != 0)


def _says_transfer(side: _Side) -> bool:
    return side.category == TRANSFER or _SAYS_TRANSFER.search(side.text) is not None
