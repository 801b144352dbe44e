"""`transfer_money`: the restartable tool, with the gate inside it."""

from collections.abc import Iterator
from datetime import date
from functools import partial

from pydantic import Field

from hitl_desktop.bank.accounts import accounts_by_id, payers
from hitl_desktop.bank.gate import reasons_to_ask
from hitl_desktop.bank.order_check.orders import plain_orders
from hitl_desktop.bank.order_check.slots import Known
from hitl_desktop.bank.payees import all_payees
from hitl_desktop.bank.payments.paid_before import SeveralAccounts
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.resolve import from_transfer
from hitl_desktop.bank.tools.fields import Amount, CurrencyCode, Day, Name
from hitl_desktop.bank.tools.payment_review import review_payment
from hitl_desktop.bank.tools.payments import check_payment, normalized_for_bank, pay, shown_day
from hitl_desktop.core.account_ids import grouped, party_key
from hitl_desktop.core.phrases import Phrase, verbatim
from hitl_desktop.core.reference import same_payee
from hitl_desktop.core.review import Reason
from hitl_desktop.core.when.read import coming_day
from hitl_desktop.engine.loop.outcomes import Action, Ask, NeedsApproval, Proceed, Said
from hitl_desktop.engine.loop.tools import Context, Explained, Risk, Tool

_PARTS = {"amount": "amount", "recipient": "recipient", "source": "paying account"}


class PaymentArguments(Explained):
    amount: Amount
    to_account: Name = Field(
        description="An own account, a payee's name, or an IBAN or other account number"
    )
    currency: CurrencyCode | None = Field(default=None, description="ISO code, if one was named")
    from_account: Name | None = None
    memo: str | None = None


class TransferArguments(PaymentArguments):
    on: Day = Field(default=None, description="YYYY-MM-DD, only if a later day was named")


def transfer_money(arguments: TransferArguments, context: Context) -> Ask | NeedsApproval | Proceed:
    on = shown_day(context) or arguments.on
    day = coming_day(on, context.today) if on else None
    named = resolve(arguments, day, context)
    if isinstance(named, Ask):
        return named
    payment = normalized_for_bank(named, context)
    if isinstance(payment, Ask):
        return payment
    why_unordered = partial(_why_unordered, named, arguments.to_account, context)
    action = Action(payment.details(), f"account:{payment.recipient}", why_unordered)
    if context.approval is None:
        reasons = tuple(reasons_to_ask(context.session, payment, context.now_ms))
        if reasons := reasons or tuple(_paid_invoices(action, context)):
            return NeedsApproval(action, reasons)
    return Proceed(action, lambda: pay(payment, context), rule="within_limits")


def resolve(arguments: PaymentArguments, day: date | None, context: Context) -> Payment | Ask:
    try:
        return from_transfer(
            context.session,
            arguments.amount,
            arguments.to_account,
            from_account=arguments.from_account,
            currency=arguments.currency or None,
            memo=arguments.memo or "",
            day=day,
        )
    except SeveralAccounts as several:
        first = several.found[0]
        text = Phrase("question.which_iban", name=first.name)
        if not first.number:
            text = Phrase("question.which_payee", name=arguments.to_account)
        choices = tuple(each.label for each in several.found)
        return Ask("question", text, verbatim(str(several)), choices, fills="to_account")


def _paid_invoices(action: Action, context: Context) -> Iterator[Reason]:
    """A transfer within the limits must not pay a bill a second time either."""
    if action.details["memo"]:
        findings = check_payment(context.session, action.details, context.now_ms)
        yield from (Reason("repeat", f.text) for f in findings if f.code == "duplicate_invoice")


def _why_unordered(payment: Payment, named_as: str, context: Context, said: Said) -> Reason | None:
    accounts, amount = accounts_by_id(context.session).values(), payment.amount
    to, source = payment.recipient, party_key(payment.from_name, payment.from_number)
    spellings = [payment.to_name, grouped(payment.to_number)]
    if payment.is_real and (same_payee(named_as, payment.to_name) or not payment.to_number):
        spellings.append(named_as)  # The model chose this word, but real money always asks.
    known = Known(
        {each.name: party_key(each.name, each.number) for each in accounts},
        {each.name: party_key(each.name, each.number) for each in all_payees(context.session)}
        | dict.fromkeys(spellings, to),
        amount.currency,
    )
    is_later = payment.is_later(context.today)
    orders = plain_orders(said.message, said.answers, said.changes, known, is_later=is_later)
    usual = payers((each for each in accounts if known.accounts[each.name] != to), None)[0]
    default = {"source": known.accounts[usual.name]}
    proposed = {"amount": (amount.decimal, amount.currency), "recipient": to, "source": source}
    differences = (
        [words for part, words in _PARTS.items() if (default | order).get(part) != proposed[part]]
        for order in orders
    )
    if (fewest := min(differences, key=len, default=None)) is None:
        return Reason.of("unrequested")
    return Reason.of("unrequested.differs", parts=tuple(fewest)) if fewest else None


TOOLS = (
    Tool(
        transfer_money,
        Risk.APPROVAL,
        "Send money. The app itself asks the person where that is needed.",
        has_gate=True,
        review=review_payment,
        check=check_payment,
    ),
)
