"""Finds the debits that a payment may be about, without reading every row."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date, timedelta
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import CursorResult, Executable, and_, bindparam, select, text, union
from sqlmodel import Session, col

from hitl_desktop.bank.accounts import accounts_by_id
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.spending.categories import merchant_key
from hitl_desktop.bank.tables import AccountRow, EntryRow, distinct_values
from hitl_desktop.core.account_ids import account_key
from hitl_desktop.core.reference import bare_words, name_words, names_payee, payee_key, same_payee
from hitl_desktop.engine.storage.memo import remembered, reused

Entry = Any
"""A row with the columns of `EntryRow`, which is much lighter than one."""

MAX_DEBITS = 500
"""Of one payee, the newest."""

_BY_AMOUNT_FOR = timedelta(400)
_START_LETTERS = 6
_ID, _DAY, _MERCHANT = col(EntryRow.id), col(EntryRow.day), col(EntryRow.merchant)
_NAME, _NUMBER = col(EntryRow.counterparty), col(EntryRow.counterparty_number)
# Building a query takes longer than running it, so each is built once.
# This form makes SQLite take the payee's index, and not that of a whole account.
_IS_DEBIT = and_(
    text("amount_minor < 0"), (col(EntryRow.account_id) + 0).in_(bindparam("accounts"))
)
_PAID_ACCOUNTS = select(_NUMBER, _NAME).distinct().where(_IS_DEBIT, _NUMBER > "")
_MERCHANTS = distinct_values(_MERCHANT)
_PARTIES = select(_DAY, _ID, _NAME, _NUMBER).where(_IS_DEBIT)
_PERHAPS_THEIRS = union(
    _PARTIES.where(_MERCHANT.in_(bindparam("merchants"))),
    _PARTIES.where(_NUMBER.in_(bindparam("numbers"))),
)
_AMOUNTS = select(col(EntryRow.amount_minor), _ID).where(
    col(EntryRow.account_id).in_(bindparam("accounts")), bindparam("since") <= _DAY
)
_BY_IDS = select(EntryRow).where(_ID.in_(bindparam("ids"))).order_by(_DAY, _ID)


class Booked(NamedTuple):
    entry: Entry
    payment: Payment


def booked(entry: Entry, accounts: Mapping[int, AccountRow]) -> Booked:
    account = accounts[entry.account_id]
    payment = Payment(
        amount_minor=abs(entry.amount_minor),
        currency=account.currency,
        from_name=account.name,
        from_number=account.number,
        to_name=entry.counterparty,
        to_number=entry.counterparty_number,
        memo=f"{entry.reference} {entry.memo}".strip(),
    )
    return Booked(entry, payment)


@remembered
def paid_accounts(session: Session) -> dict[str, str]:
    """Every number that a statement shows as paid, with a name that it went by."""
    return dict(_rows(session, _PAID_ACCOUNTS).all())


@remembered
def debits_to(session: Session, names: tuple[str, ...], number: str) -> Sequence[Booked]:
    """Oldest first. Only a row with no number may have a name that is cut short or run on."""
    key, merchants = account_key(number), _merchants_by_sign(session)
    signs = {sign for name in names for sign in _signs(name, merchant_key(name, ""))}
    sieve = {"merchants": list({each for sign in signs for each in merchants.get(sign, ())})}
    sieve["numbers"] = _numbers_by_key(session).get(key, [])

    def is_theirs(name: str, their_number: str) -> bool:
        if key and account_key(their_number) == key:
            return True
        return any((same_payee if their_number else names_payee)(name, each) for each in names)

    rows = _rows(session, _PERHAPS_THEIRS, **sieve) if any(sieve.values()) else ()
    found = sorted(row[:2] for row in rows if is_theirs(*row[2:]))
    return rows_with(session, [entry_id for _, entry_id in found[-MAX_DEBITS:]])


@remembered
def rows_of_amount(session: Session, minor: int, today: date) -> Sequence[Booked]:
    """Those of the last year or so, oldest first. Money out is negative."""
    return rows_with(session, _ids_by_amount(session, today).get(minor, [])[-MAX_DEBITS:])


def rows_with(session: Session, ids: Collection[int]) -> list[Booked]:
    accounts = accounts_by_id(session)
    names = [(each.name, each.number) for each in accounts.values()]
    rows = _rows(session, _BY_IDS, ids=list(ids)) if ids else ()
    return [reused(session, (booked, e.id), (e, names), partial(booked, e, accounts)) for e in rows]


@remembered
def _ids_by_amount(session: Session, today: date) -> dict[int, list[int]]:
    return _grouped(_rows(session, _AMOUNTS, since=today - _BY_AMOUNT_FOR))


@remembered
def _numbers_by_key(session: Session) -> dict[str, list[str]]:
    return _grouped((account_key(each), each) for each in paid_accounts(session))


@remembered
def _merchants_by_sign(session: Session) -> dict[str, list[str]]:
    keys = session.connection().scalars(_MERCHANTS)
    return _grouped(
        (e, key) for key in keys for e in {*bare_words(key), payee_key(key)[:_START_LETTERS]}
    )


def _signs(name: str, merchant: str) -> set[str]:
    """A merchant's key has one of these if its rows can have the name."""
    words = [each for each in name_words(name) if len(each) > 1]
    surname = words[1:] if len(words) == 2 else []
    return {*words[:1], *surname, *bare_words(merchant)[:1], payee_key(name)[:_START_LETTERS]}


def _grouped(pairs: Iterable[Any]) -> dict[Any, list[Any]]:
    found = defaultdict(list)
    for key, value in pairs:
        found[key].append(value)
    return dict(found)


def _rows(session: Session, query: Executable, **values: object) -> CursorResult[*tuple[Any, ...]]:
    given = {"accounts": list(accounts_by_id(session)), **values}
    return session.connection().execute(query, given)
