"""The practice bank's double-entry ledger."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from sqlmodel import Session

from hitl_desktop.bank.accounts import own_accounts, require_account
from hitl_desktop.bank.bills.standing import find_bill
from hitl_desktop.bank.bills.tables import BillRow
from hitl_desktop.bank.payments.matches import Match, store_match
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.resolve import require_funds
from hitl_desktop.bank.spending.categories import TRANSFER, Categorizer, merchant_key
from hitl_desktop.bank.tables import AccountRow, EntryRow, TransferRow
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.money import Money

OUTSIDE_ACCOUNT_ID = 1


@dataclass(frozen=True, slots=True)
class Posted:
    transaction_id: str
    """The paying account's entry, as `transactions` lists it."""
    balance_after: Money
    logged: dict[str, Any]
    """For the audit log, which the ledger is later checked against."""


def post(
    session: Session, payment: Payment, *, call_id: str, now_ms: int, approved: bool
) -> Posted:
    accounts, minor = own_accounts(session), payment.amount_minor
    source = require_account(accounts, payment.from_name)
    if source.kind != "practice":
        raise Refusal("real_account", "Only the practice bank has a ledger that moves money.")
    require_funds(session, payment, today=date.max)
    own = next((each for each in accounts if each.number == payment.to_number), None)
    target = own or session.get_one(AccountRow, OUTSIDE_ACCOUNT_ID)
    row: dict[str, Any] = {
        "call_id": call_id,
        "created_ms": now_ms,
        "from_account_id": source.id,
        "to_account_id": target.id,
        "to_number": payment.recipient,
        "amount_minor": minor,
        "unapproved": not approved,
    }
    stored = TransferRow(**row)
    session.add(stored)
    session.flush()

    def enter(account: AccountRow, minor: int, name: str, number: str) -> EntryRow:
        account.balance_minor = (account.balance_minor or 0) + minor
        merchant, category = merchant_key(name, payment.memo), str(TRANSFER)
        if account is source and own is None:
            category = Categorizer.load(session).category(merchant, payment.memo, minor)
        return EntryRow(
            account_id=account.id,
            day=local_date(now_ms),
            amount_minor=minor,
            counterparty=name,
            counterparty_number=number,
            memo=payment.memo,
            merchant=merchant,
            category=category,
            transfer_id=stored.id,
        )

    debit = enter(source, -minor, payment.to_name, payment.to_number)
    session.add_all([debit, enter(target, minor, source.name, source.number)])
    session.flush()
    if payment.bill_id:
        _pay_towards(session, payment.bill_id, debit, now_ms)
    left = Money(source.balance_minor or 0, source.currency)
    return Posted(str(debit.id), left, {"transfer": {"id": stored.id, **row}})


def _pay_towards(session: Session, bill_id: str, debit: EntryRow, now_ms: int) -> None:
    store_match(
        session, Match(bill_id, debit.id, "paid", debit.day, ("ledger",), -debit.amount_minor)
    )
    if not find_bill(session, bill_id, now_ms).balance.outstanding:
        session.get_one(BillRow, bill_id).paid_ms = now_ms
