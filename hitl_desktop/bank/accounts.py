"""The person's own accounts."""

from collections.abc import Collection, Iterable, Sequence
from typing import get_args

from sqlmodel import Session, col, select

from hitl_desktop.bank.tables import AccountRow
from hitl_desktop.core.account_ids import AccountType, account_key
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.iban import compact
from hitl_desktop.core.money import Money
from hitl_desktop.engine.storage.memo import remembered, snapshot

_OWN = select(AccountRow).where(AccountRow.kind != "outside").order_by(col(AccountRow.id))


def own_accounts(session: Session) -> Sequence[AccountRow]:
    return session.exec(_OWN).all()


@remembered
def accounts_by_id(session: Session) -> dict[int, AccountRow]:
    """Only to be read."""
    return {each.id: each for each in snapshot(session, _OWN)}


def payers(accounts: Iterable[AccountRow], currency: str | None) -> list[AccountRow]:
    """Those that pay unless another is named: no savings account beside a current one, no card."""
    fitting = [each for each in accounts if currency in (None, each.currency)]
    by_type = ([each for each in fitting if each.type == one] for one in get_args(AccountType))
    return next(filter(None, by_type), [])


def match_account(accounts: Collection[AccountRow], name_or_number: str) -> AccountRow | None:
    number = account_key(compact(name_or_number))
    by_name = (each for each in accounts if each.is_called(name_or_number))
    by_number = (each for each in accounts if number and account_key(each.number) == number)
    return next(by_name, None) or next(by_number, None)


def require_account(accounts: Sequence[AccountRow], name_or_number: str) -> AccountRow:
    account = match_account(accounts, name_or_number)
    if account is None:
        known = ", ".join(each.name for each in accounts) or "none yet"
        raise Refusal(
            "unknown_account", f"There is no account {name_or_number!r}. Accounts: {known}."
        )
    return account


def balance_of(account: AccountRow) -> Money | None:
    return None if account.balance_minor is None else Money(account.balance_minor, account.currency)
