"""Keeps a real account's balance current, and lets the person set it, change it or delete it."""

from datetime import date
from decimal import Decimal

from sqlalchemy import delete
from sqlmodel import Session, col, func, select

from hitl_desktop.bank.accounts import own_accounts, require_account
from hitl_desktop.bank.payees import free_name
from hitl_desktop.bank.payments.orders import all_orders
from hitl_desktop.bank.payments.schedules import all_schedules
from hitl_desktop.bank.payments.tables import MatchRow
from hitl_desktop.bank.statements.tables import ImportedAccountRow, ImportRow, RemovedEntryRow
from hitl_desktop.bank.tables import AccountRow, EntryRow
from hitl_desktop.core.account_ids import AccountType
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.money import Money
from hitl_desktop.core.text import name_key
from hitl_desktop.engine.approvals import audit
from hitl_desktop.engine.approvals.requests import Decider


def stated_balance(session: Session, account: AccountRow) -> tuple[date | None, int | None]:
    """The newer of the typed balance and the latest closing one, with its day."""
    stated = (
        select(
            col(ImportedAccountRow.closing_day),
            col(ImportRow.created_ms),
            col(ImportedAccountRow.closing_minor),
        )
        .join(ImportRow)
        .where(ImportedAccountRow.account_id == account.id)
        .where(col(ImportedAccountRow.closing_day).is_not(None))
        .order_by(col(ImportedAccountRow.closing_day).desc(), col(ImportRow.id).desc())
    )
    day, imported_ms, minor = session.exec(stated).first() or (None, 0, None)
    typed = account.typed_ms and (local_date(account.typed_ms), account.typed_ms)
    if typed and (day is None or typed >= (day, imported_ms)):
        return typed[0], account.typed_minor
    return day, minor


def refresh_balance(session: Session, account: AccountRow) -> None:
    """Later rows are added to a typed balance.

    After a closing balance they make it unknown, since a statement in between may be missing.
    """
    day, minor = stated_balance(session, account)
    later = select(func.max(EntryRow.day), func.sum(EntryRow.amount_minor))
    later = later.where(EntryRow.account_id == account.id, col(EntryRow.day) > (day or date.max))
    last_day, change = session.exec(later).one()
    if last_day:
        day, minor = (last_day, (minor or 0) + change) if account.typed_ms else (None, None)
    account.balance_minor, account.balance_day = minor, day
    session.flush()


def change_account(
    session: Session,
    name: str,
    new_name: str | None,
    balance: Decimal | None,
    kind: AccountType | None,
    by: Decider,
    now_ms: int,
) -> AccountRow:
    account = _real_account(session, name)
    details: dict[str, object] = {"account": account.name, "via": by.via}
    if new_name is not None:
        keys = {account.name_key, *account.former_keys}
        account.name = details["name"] = free_name(session, new_name, renaming=account)
        account.name_key = name_key(account.name)
        account.former_keys = sorted(keys - {account.name_key})
    if kind is not None:
        account.stated_type = details["kind"] = kind
    if balance is not None:
        money = Money.from_decimal(balance, account.currency)
        account.typed_minor, account.typed_ms, details["balance"] = money.minor, now_ms, str(money)
        refresh_balance(session, account)
    audit.record(session, now_ms, by.name, "account_changed", details)
    return account


def delete_account(session: Session, name: str, by: Decider, now_ms: int) -> int:
    """Returns how many transactions went with it."""
    account = _real_account(session, name)
    its_rows = select(EntryRow.id).where(EntryRow.account_id == account.id)
    matches = col(MatchRow.entry_id).in_(its_rows)
    shows_payment = select(MatchRow).where(matches, col(MatchRow.verdict).in_(("paid", "returned")))
    if has_paid(session, account) or session.exec(shows_payment).first():
        raise Refusal(
            "account_in_use",
            f"{account.name} has payments or a schedule, and the app needs its transactions to "
            "catch a double payment. You can rename it, or cancel what was never exported.",
        )
    run = session.connection().execute
    run(delete(MatchRow).where(matches))
    its_own = func.json_extract(RemovedEntryRow.entry, "$.account_id") == account.id
    run(delete(RemovedEntryRow).where(its_own))
    removed = run(delete(EntryRow).where(col(EntryRow.account_id) == account.id)).rowcount
    run(delete(ImportedAccountRow).where(col(ImportedAccountRow.account_id) == account.id))
    run(delete(ImportRow).where(col(ImportRow.id).not_in(select(ImportedAccountRow.import_id))))
    details = {"account": account.name, "removed": removed, "via": by.via}
    session.delete(account)
    audit.record(session, now_ms, by.name, "account_deleted", details)
    return removed


def has_paid(session: Session, account: AccountRow) -> bool:
    """Whether it is the payer of an order that the bank has or may get, or of a schedule."""
    orders = (each.payment for each in all_orders(session) if not each.is_withdrawn)
    terms = (each.terms for each in all_schedules(session) if each.next)
    return any(account.is_called(each.from_name) for each in (*orders, *terms))


def _real_account(session: Session, name: str) -> AccountRow:
    account = require_account(own_accounts(session), name)
    if account.kind != "real":
        raise Refusal("practice_bank", "Only your own accounts can be changed, not practice ones.")
    return account
