"""What a bill itself, and the bills around it, say against a payment."""

from collections.abc import Iterator
from datetime import timedelta

from sqlmodel import Session

from hitl_desktop.bank.accounts import accounts_by_id
from hitl_desktop.bank.bills.balance import is_same_sender
from hitl_desktop.bank.bills.standing import StoredBill, bill_links
from hitl_desktop.bank.bills.tables import BillRow
from hitl_desktop.bank.payees import with_accounts
from hitl_desktop.bank.payments.history import Record
from hitl_desktop.bank.payments.orders import UNSEEN_AFTER
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.sepa import converted
from hitl_desktop.core.account_ids import account_key, grouped
from hitl_desktop.core.review import Finding

_CREDIT_COUNTS_MS = timedelta(60) // timedelta(milliseconds=1)


def about_the_bill(
    session: Session, bill: StoredBill, payment: Payment, order: Record | None
) -> Iterator[Finding]:
    row, record = bill.row, f"bill:{bill.row.id}"
    yield from disagreements(row, payment.to_number)
    for old in bill.balance.replaces:
        if payment.to_number and account_key(old.account) != account_key(payment.to_number):
            values = {"invoice": old.number, "number": grouped(old.account) or "none"}
            changed = Finding.of("iban_changed.corrected", "danger", f"bill:{old.id}", **values)
            yield with_accounts(changed, old.account, payment.to_number)
    own = order.id if order else f"schedule:{payment.schedule_id}"
    left = bill.balance.left_after(each for each in bill.balance.parts if each.record != own)
    # Where all of it is paid already, the check for duplicates says so.
    if payment.amount_minor > left and not left <= 0 < bill.balance.owed:
        left_over = bill.money(max(left, 0))
        yield Finding.of("overpaid", "warning", f"{record}:{left}", left=left_over)
    for credit in bill_links(session).loose_credits:
        if is_same_sender(credit, row) and row.created_ms - credit.created_ms < _CREDIT_COUNTS_MS:
            amount = bill.money(abs(credit.amount_minor or 0))
            yield Finding.of(
                "open_credit", "warning", f"bill:{credit.id}", name=row.payee, amount=amount
            )
    whole = converted(payment.model_copy(update={"to_name": row.payee, "memo": row.reference}))
    names, references = (row.payee, whole.to_name), (row.reference, whole.memo)
    if payment.bill_id == row.id and (
        payment.to_name not in names or payment.memo not in references
    ):
        yield Finding.of("shortened", "note", record)


def disagreements(bill: BillRow, account: str) -> list[Finding]:
    """It stays after the person has chosen a value, since the file may be a forgery."""
    if not (warnings := bill.reading["warnings"]):
        return []
    finding = Finding.of("file_disagrees", "danger", f"bill:{bill.id}", warnings=tuple(warnings))
    in_file = [each["value"] for each in bill.reading["proposals"].get("iban", ())]
    others = [e for e in in_file if account_key(e) != account_key(account)] if in_file[1:] else []
    is_chosen = account and others
    return [with_accounts(finding, *((others[-1], account) if is_chosen else ("", "")))]


def not_collected(session: Session, bill: StoredBill) -> list[Finding]:
    """Said only once the balance of every account that could pay it is from well after its day."""
    days = [
        e.balance_day for e in accounts_by_id(session).values() if e.currency == bill.row.currency
    ]
    known = [each for each in days if each]
    is_missing = bill.due and known and min(known) - UNSEEN_AFTER >= bill.due and not bill.matches
    return [Finding.of("not_collected", "warning", due=bill.due)] if bill.due and is_missing else []
