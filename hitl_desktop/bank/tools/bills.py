"""`list_bills` and `pay_bill`. A model names a bill, and every detail comes from the stored one."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from hitl_desktop.bank.accounts import own_accounts
from hitl_desktop.bank.bills.store import PAYABLE, StoredBill, all_bills, find_bill
from hitl_desktop.bank.gate import LATER_DAY, REAL_MONEY
from hitl_desktop.bank.payments.resolve import from_bill, payable_amount
from hitl_desktop.bank.tools.fields import AnyCase, Day, Filter, Name
from hitl_desktop.bank.tools.payment_review import review_payment
from hitl_desktop.bank.tools.payments import (
    ask_for_payer,
    check_payment,
    normalized_for_bank,
    pay,
    shown_day,
)
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.iban import looks_like_iban
from hitl_desktop.engine.loop.outcomes import Action, Ask, NeedsApproval, Proceed, Result
from hitl_desktop.engine.loop.tools import Arguments, Context, Explained, Risk, Tool

MAX_LISTED = 30

_UNPAID = (*PAYABLE, "incomplete", "prepared")


class ListArguments(Arguments):
    status: Annotated[
        Literal["unpaid", "due", "overdue", "prepared", "paid", "all"] | None, AnyCase, Filter
    ] = None


class PayArguments(Explained):
    bill_id: Name = Field(description="An id from list_bills")
    from_account: Name | None = None
    on: Day = Field(default=None, description="YYYY-MM-DD or due, only if a day was named")


def list_bills(arguments: ListArguments, context: Context) -> Result:
    # Whoever asks what is due wants to hear of the overdue too.
    groups = {"unpaid": _UNPAID, "due": PAYABLE, None: None}
    wanted = groups.get(arguments.status, (arguments.status,))
    bills = all_bills(context.session, context.now_ms)
    listed = [each.summary() for each in bills if wanted is None or each.status in wanted]
    note = f"Only the first {MAX_LISTED} of {len(listed)}." if len(listed) > MAX_LISTED else None
    return Result(data={"bills": listed[:MAX_LISTED]}, note=note)


def pay_bill(arguments: PayArguments, context: Context) -> Ask | NeedsApproval | Proceed:
    bill = _named_bill(arguments.bill_id, context)
    currency = payable_amount(bill).currency
    if not own_accounts(context.session) and looks_like_iban(bill.row.account):
        return ask_for_payer(None, currency, context)
    shown = shown_day(context)
    on = None if shown else arguments.on
    named = from_bill(context.session, bill, arguments.from_account, on, context.today)
    if shown:  # Even if that day has passed, since the bill is still owed.
        named = named.model_copy(update={"execution_date": date.fromisoformat(shown)})
    payment = normalized_for_bank(named, context)
    if isinstance(payment, Ask):
        return payment
    action = Action(payment.details(), f"bill:{bill.row.id}")
    if context.approval is None:
        later = (LATER_DAY,) * payment.is_later(context.today)
        return NeedsApproval(action, (REAL_MONEY,) * payment.is_real + later)
    return Proceed(action, lambda: pay(payment, context))


def _named_bill(bill_id: str, context: Context) -> StoredBill:
    try:
        return find_bill(context.session, bill_id, context.now_ms)
    except Refusal as unknown:
        bills = [b for b in all_bills(context.session, context.now_ms) if b.status in PAYABLE]
        listed = ", ".join(f"{each.row.id} ({each.row.payee})" for each in bills[:MAX_LISTED])
        raise Refusal(unknown.code, f"{unknown} Bills to pay: {listed or 'none'}.") from None


TOOLS: tuple[Tool, ...] = (
    Tool(
        list_bills, Risk.READ, "List the person's bills. Those that are due or overdue can be paid."
    ),
    Tool(
        pay_bill,
        Risk.APPROVAL,
        "Pay one stored bill. The app always asks the person first.",
        review=review_payment,
        check=check_payment,
    ),
)
