"""Turns a transfer's arguments, a bill or a schedule into one exact payment, or refuses it."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from sqlmodel import Session

from hitl_desktop.bank.accounts import accounts_by_id, match_account, payers, require_account
from hitl_desktop.bank.bills.standing import PAYABLE, StoredBill
from hitl_desktop.bank.payees import all_payees, find_payee
from hitl_desktop.bank.payments.bank_days import in_time_for
from hitl_desktop.bank.payments.paid_before import PaidBefore, SeveralAccounts, paid_by_transfer
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.schedules import Schedule
from hitl_desktop.bank.tables import AccountRow
from hitl_desktop.core.account_ids import (
    KINDS,
    account_key,
    checked_account,
    grouped,
    looks_like_account,
)
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.money import Money
from hitl_desktop.core.phrases import Phrase
from hitl_desktop.core.text import single_line
from hitl_desktop.core.when.read import coming_day

MAX_MEMO_CHARS = 140
_MAX_SUGGESTED = 20

_NO_ACCOUNT = "There is no account to pay from. Import a statement."
_WHY_NOT_PAYABLE = {
    "prepared": "This bill already has a prepared payment.",
    "paid": "This bill is already paid.",
    "direct_debit": "This bill is collected by direct debit, so paying it would pay it twice.",
    "credit_note": "This is a credit note, so there is nothing to pay.",
}


def from_transfer(
    session: Session,
    amount: Decimal,
    to_account: str,
    *,
    from_account: str | None = None,
    currency: str | None = None,
    memo: str = "",
    day: date | None = None,
) -> Payment:
    accounts = _accounts(session)
    own = match_account(accounts, to_account)
    paid = None if own or find_payee(session, to_account) else _paid_before(session, to_account)
    if known := own or paid:
        name, number = known.name, known.number
    else:
        name, number = _recipient(session, accounts, to_account)
    if paid and not from_account:
        usual = (each for each in accounts if each.id == paid.account_id)
        from_account = next((e.name for e in usual if currency in (None, e.currency)), None)
    source = paying_account(accounts, from_account, currency, other_than=own)
    if own is not None:
        _require_currency(own, source.currency)
    payment = _payment(source, Money.from_decimal(amount, source.currency), name, number, memo)
    memo = single_line(memo, what="memo", max_length=MAX_MEMO_CHARS)
    return payment.model_copy(update={"memo": memo, "execution_date": day})


def from_bill(
    session: Session,
    bill: StoredBill,
    from_account: str | None,
    on: str | date | None,
    part: Decimal | None = None,
) -> Payment:
    """`on` is a day, `due`, or None for as soon as possible. Without `part`, what is due then."""
    row, amount, accounts, today = bill.row, payable_amount(bill), _accounts(session), bill.today
    if own := match_account(accounts, row.account):
        raise Refusal("own_account", f"This bill names your own account {own.name}. Correct it.")
    source = _account_for_bill(accounts, from_account, amount.currency)
    about = {"bill_id": row.id, "invoice_number": row.number, "due": bill.due}
    payment = _payment(source, amount, row.payee, row.account, row.reference)
    if not isinstance(on, str):
        day = on
    elif on.strip().lower() == "due":
        day = in_time_for(bill.coming[0][0], payment, today)
    else:
        day = coming_day(on, today)
    minor = bill.balance.coming(bill.due, max(day or today, today))[0][1]
    if part is not None:
        minor = Money.from_decimal(part, amount.currency).minor
    return payment.model_copy(update=about | {"execution_date": day, "amount_minor": minor})


def from_schedule(session: Session, schedule: Schedule, day: date) -> Payment:
    """To the number that its payee has now, which the mandate may not cover."""
    if not schedule.is_approved:
        raise Refusal("schedule_state", f"Its schedule is {schedule.latest[None].step}.")
    if not schedule.has_date(day) or not schedule.is_owed(day) or schedule.is_bill_settled:
        raise Refusal("not_due", Phrase("money.not_due", day=day))
    payment = schedule.instalment(day)
    source = require_account(_accounts(session), payment.from_name)
    payee = None if payment.bill_id else find_payee(session, schedule.row.payee)
    number = payee.number if payee else payment.to_number
    return payment.model_copy(update={"from_name": source.name, "to_number": number})


def payable_amount(bill: StoredBill) -> Money:
    if bill.status in PAYABLE:
        return bill.money(bill.coming[0][1])
    incomplete = f"This bill needs completing first. {' '.join(bill.row.questions.values())}"
    raise Refusal("not_payable", _WHY_NOT_PAYABLE.get(bill.status, incomplete))


def paying_account(
    accounts: Sequence[AccountRow],
    name: str | None,
    currency: str | None,
    *,
    other_than: AccountRow | None = None,
) -> AccountRow:
    """The named account or else, where there is no doubt, the one that fits."""
    if name:
        account = require_account(accounts, name)
    else:
        others = [each for each in accounts if each is not other_than]
        fitting = payers(others, currency) or others[:1]
        if not fitting:
            raise Refusal("no_account", _NO_ACCOUNT)
        if len(fitting) > 1 and fitting[0].kind == "real":
            names = ", ".join(each.name for each in fitting)
            raise Refusal("which_account", f"Say which account pays: {names}.")
        account = fitting[0]
    if account is other_than:
        raise Refusal("same_account", f"{account.name} cannot pay itself.")
    _require_currency(account, currency or account.currency)
    return account


def require_funds(session: Session, payment: Payment, today: date) -> None:
    """A real account's balance may be old or unknown, so only a practice one is held to it."""
    source, amount = require_account(_accounts(session), payment.from_name), payment.amount
    is_now = not payment.is_later(today)
    if source.kind == "practice" and is_now and amount.minor > (source.balance_minor or 0):
        balance = Money(source.balance_minor or 0, source.currency)
        cause = Phrase("money.insufficient", account=source.name, balance=balance, amount=amount)
        raise Refusal("insufficient_funds", cause)


def _accounts(session: Session) -> list[AccountRow]:
    return list(accounts_by_id(session).values())


def _payment(source: AccountRow, amount: Money, name: str, number: str, memo: str) -> Payment:
    if amount.minor <= 0:
        raise Refusal("bad_amount", "The amount must be above zero.")
    return Payment(
        amount_minor=amount.minor,
        currency=amount.currency,
        from_name=source.name,
        from_number=source.number,
        to_name=name,
        to_number=number,
        memo=memo,
        payer=source.holder if source.kind == "real" else None,
    )


def _account_for_bill(
    accounts: Sequence[AccountRow], name: str | None, currency: str
) -> AccountRow:
    fits = any(each.currency == currency for each in accounts)
    if accounts and accounts[0].kind == "practice":
        if fits:
            return paying_account(accounts, name, currency)
        raise Refusal(
            "wrong_currency",
            f"The practice bank holds only {accounts[0].currency}, and this bill is in "
            f"{currency}. Add it to your own workspace to pay it.",
        )
    # A real bank converts, so an account in another currency will do where none fits.
    return paying_account(accounts, name, currency if fits and not name else None)


def _require_currency(account: AccountRow, currency: str) -> None:
    if currency != account.currency:
        raise Refusal(
            "wrong_currency",
            f"{account.name} holds {account.currency}, and nothing is converted to or from "
            f"{currency}.",
        )


def _paid_before(session: Session, name: str) -> PaidBefore | None:
    known = () if looks_like_account(name) else paid_by_transfer(session)
    found = [e for e in known if e.is_named(name)] or [e for e in known if e.has_words(name)]
    if len(found) > 1:
        raise SeveralAccounts(found)
    return found[0] if found else None


def _recipient(session: Session, accounts: Sequence[AccountRow], text: str) -> tuple[str, str]:
    if payee := find_payee(session, text):
        return payee.name, payee.number
    payees = all_payees(session)
    if not (accounts or looks_like_account(text)):
        raise Refusal("no_account", _NO_ACCOUNT)
    if not looks_like_account(text):
        names = [*(each.name for each in accounts), *(each.name for each in payees)]
        names += [each.name for each in paid_by_transfer(session)[:_MAX_SUGGESTED]]
        raise Refusal(
            "unknown_recipient",
            f"There is no account or payee {text!r}. Give {KINDS}, add a payee who is paid by "
            f"name alone, or name one of: {', '.join(names)}.",
        )
    number = checked_account(text)
    for payee in sorted(payees, key=lambda each: not each.trusted):
        if account_key(payee.number) == account_key(number):
            return payee.name, number
    return grouped(number), number
