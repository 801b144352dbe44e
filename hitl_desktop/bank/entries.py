"""Picks transactions. One filter serves the screens, the commands and the tools."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal

from sqlalchemy import ColumnElement, and_, exists, false, func, or_
from sqlalchemy.orm import aliased
from sqlmodel import Session, col

from hitl_desktop.bank.accounts import accounts_by_id, require_account
from hitl_desktop.bank.spending.categories import CATEGORIES, TRANSFER
from hitl_desktop.bank.spending.merchants import short_forms
from hitl_desktop.bank.tables import AccountRow, EntryRow
from hitl_desktop.core.money import MAX_AMOUNT, decimal_places

_LONG_PERIOD_DAYS = 2 * 366
_SHORT_WORD = 4
_AMOUNT, _CATEGORY, _EARLIER = col(EntryRow.amount_minor), col(EntryRow.category), aliased(EntryRow)
# A category of the person's own may be one of income, so there it takes a purchase to show one.
_IS_REFUND = (
    (_CATEGORY != "income")
    & (_CATEGORY != TRANSFER)
    & (
        _CATEGORY.in_(CATEGORIES)
        | exists().where(
            col(_EARLIER.merchant) == EntryRow.merchant, col(_EARLIER.amount_minor) < 0
        )
    )
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Named:
    """The transactions that have any of these."""

    categories: tuple[str, ...] = ()
    merchants: tuple[str, ...] = ()
    searches: tuple[str, ...] = ()

    @classmethod
    def joined(cls, parts: Sequence["Named"]) -> "Named":
        return cls(
            categories=tuple(dict.fromkeys(e for part in parts for e in part.categories)),
            merchants=tuple(dict.fromkeys(e for part in parts for e in part.merchants)),
            searches=tuple(dict.fromkeys(e for part in parts for e in part.searches)),
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class EntryFilter:
    account: str | None = None
    currency: str | None = None
    first_day: date | None = None
    last_day: date | None = None
    category: str | None = None
    merchant: str | None = None
    """A merchant's key, matched whole."""
    merchants: tuple[str, ...] | None = None
    """Merchants' keys, any of which matches."""
    any_of: Named | None = None
    excluding: Named | None = None
    direction: Literal["in", "out"] | None = None
    without_transfers: bool = False
    """Leave out money that moved between the person's own accounts, and count a refund as out.

    Transfers stay in if `any_of` names their category.
    """
    min_amount: Decimal | None = None
    max_amount: Decimal | None = None
    """Bounds on the size, whichever way the money went."""
    search: str = ""
    """Words that must each be in the counterparty, the memo, the merchant or the category."""
    whole_words: bool = False
    """In any search, a short word must stand alone: "rent" is not in "current"."""

    @property
    def has_search(self) -> bool:
        lists = filter(None, (self.any_of, self.excluding))
        return bool(self.search) or any(each.searches for each in lists)


def accounts_of(session: Session, matching: EntryFilter) -> list[AccountRow]:
    accounts = list(accounts_by_id(session).values())
    if matching.account:
        accounts = [require_account(accounts, matching.account)]
    return [each for each in accounts if matching.currency in (None, each.currency)]


def is_best_read_by_account(matching: EntryFilter) -> bool:
    """For a sum of all its rows. SQLite has no statistics, and would always think so."""
    if matching.merchants is not None or matching.merchant is not None:
        return False
    first, last = matching.first_day, matching.last_day
    return first is not None and (last is None or (last - first).days <= _LONG_PERIOD_DAYS)


def conditions(
    session: Session, matching: EntryFilter, *, by_account: bool = True
) -> list[ColumnElement[bool]]:
    """`by_account` lets SQLite use the indexes that begin with the account."""
    accounts = accounts_of(session, matching)
    account_id = col(EntryRow.account_id) if by_account else col(EntryRow.account_id) + 0
    found: list[ColumnElement[bool]] = [account_id.in_([each.id for each in accounts])]
    if matching.first_day:
        found.append(col(EntryRow.day) >= matching.first_day)
    if matching.last_day:
        found.append(col(EntryRow.day) <= matching.last_day)
    if matching.category:
        found.append(col(EntryRow.category) == matching.category)
    if matching.merchant is not None:
        found.append(col(EntryRow.merchant) == matching.merchant)
    if matching.merchants is not None:
        found.append(col(EntryRow.merchant).in_(matching.merchants))
    if matching.any_of:
        found.append(_has_any(matching.any_of, matching))
    if matching.excluding:
        found.append(~_has_any(matching.excluding, matching))
    if matching.without_transfers and TRANSFER not in (matching.any_of or Named()).categories:
        found.append(col(EntryRow.category) != TRANSFER)
    if matching.min_amount or matching.max_amount:
        bounds = ((account_id == e.id) & _within_bounds(e.currency, matching) for e in accounts)
        found.append(or_(false(), *bounds))
    if matching.direction:
        is_in, is_out = _AMOUNT > 0, _AMOUNT < 0
        if matching.without_transfers:
            is_in, is_out = is_in & ~_IS_REFUND, is_out | (is_in & _IS_REFUND)
        found.append(is_in if matching.direction == "in" else is_out)
    return found + [_mentions(each, matching) for each in matching.search.split()]


def _has_any(named: Named, matching: EntryFilter) -> ColumnElement[bool]:
    listed = ((_CATEGORY, named.categories), (col(EntryRow.merchant), named.merchants))
    searches = (and_(*(_mentions(e, matching) for e in each.split())) for each in named.searches)
    return or_(false(), *(column.in_(values) for column, values in listed if values), *searches)


def _mentions(word: str, matching: EntryFilter) -> ColumnElement[bool]:
    # Each column read costs a pass over every row, so the category is read only if it can match.
    columns = [EntryRow.counterparty, EntryRow.memo, EntryRow.merchant]
    if any(word.lower() in category for category in CATEGORIES):
        columns.append(EntryRow.category)
    found = [col(column).contains(word, autoescape=True) for column in columns]
    if matching.whole_words and len(word) <= _SHORT_WORD and word.isascii() and word.isalpha():
        alone = f"*[^a-z]{word.lower()}[^a-z]*"
        spaced = (func.lower(" " + col(column) + " ").bool_op("GLOB")(alone) for column in columns)
        found = list(map(and_, found, spaced))
    return or_(*found, *(col(EntryRow.merchant).startswith(each) for each in short_forms(word)))


def _within_bounds(currency: str, matching: EntryFilter) -> ColumnElement[bool]:
    places = decimal_places(currency)
    low = math.ceil((matching.min_amount or Decimal(0)).scaleb(places))
    high = math.floor((matching.max_amount or MAX_AMOUNT).scaleb(places))
    return func.abs(EntryRow.amount_minor).between(low, high)
