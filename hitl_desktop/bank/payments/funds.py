"""Whether there is money for a payment, on its day and in the weeks after it."""

from dataclasses import dataclass

from hitl_desktop.bank.accounts import balance_of, match_account
from hitl_desktop.bank.forecast import forecast
from hitl_desktop.bank.payments.history import History
from hitl_desktop.bank.payments.orders import Order, prepared_from
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.core.phrases import Phrase


@dataclass(frozen=True, slots=True)
class Shortfall:
    text: Phrase
    on_the_day: bool


def shortfall(history: History, payment: Payment, order: Order | None = None) -> Shortfall | None:
    """An `order` is in the forecast already, so it is held only against the balance."""
    source, today = match_account(list(history.accounts.values()), payment.from_name), history.today
    balance = balance_of(source) if source else None
    if source is None or balance is None or balance.currency != payment.currency:
        return None
    others = (each for each in history.orders if not order or each.row is not order.row)
    prepared = prepared_from(source, (each for each in others if each.day <= today))
    if not payment.is_later(today) and balance.minor - prepared.minor < payment.amount_minor:
        holds = Phrase("money.holds", account=source.name, balance=balance)
        if payment.is_real and source.balance_day:
            holds = Phrase("money.held", **holds.values, day=source.balance_day)
        key = "finding.low_balance.prepared" if prepared.minor else "finding.low_balance"
        return Shortfall(Phrase(key, holds=holds, prepared=prepared), on_the_day=True)
    ahead = None if order else forecast(history, source, adding=payment)
    if ahead and (day := max(payment.execution_date or today, today)) <= ahead.last_day:
        lowest_on, lowest = ahead.lowest(since=day)
        if lowest.minor < 0:
            text = Phrase(
                "finding.low_balance.later", account=source.name, lowest=lowest, day=lowest_on
            )
            return Shortfall(text, on_the_day=day > today and ahead.balances()[day].minor < 0)
    return None
