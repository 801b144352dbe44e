"""The app's own questions about a transfer. Each shows all that is known so far."""

from decimal import Decimal
from typing import Literal

from hitl_desktop.bank.chat.language.parts import Order
from hitl_desktop.core.amounts import Amount

Missing = Literal["recipient", "amount", "source"]

_OPENINGS: dict[Missing, str] = {
    "recipient": "Who should get",
    "amount": "How much should I send",
    "source": "Which account should pay",
}


def question_for(missing: Missing, order: Order) -> str:
    source = f" from {order.source}" if order.source and missing != "source" else ""
    amount = "" if missing == "amount" else f" {spoken(order.amount)}"
    recipient = "" if missing == "recipient" else f" to {order.recipient}"
    return f"{_OPENINGS[missing]}{amount}{recipient}{source}?"


def described(order: Order) -> str:
    source = f" from {order.source}" if order.source else ""
    return f"{spoken(order.amount)} to {order.recipient}{source}"


def digits(value: Decimal) -> str:
    return f"{value.normalize():f}" if value == value.to_integral() else f"{value:f}"


def spoken(amount: Amount | None) -> str:
    if amount is None:
        return "the money"
    number = f"{Decimal(digits(amount.value)):,}"
    return f"${number}" if amount.currency == "USD" else f"{number} {amount.currency or ''}".strip()
