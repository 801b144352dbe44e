"""Works out an amount that the built-in model wrote as a sum, in decimals."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal

from hitl_desktop.bank.chat.meaning import Call, Figure, Order, Step, Sum
from hitl_desktop.bank.chat.replies.results import worded
from hitl_desktop.bank.chat.replies.text import refusal
from hitl_desktop.core.money import decimal_places

OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


def terms(figure: Figure | None) -> Iterator[Decimal | Call]:
    if isinstance(figure, Sum):
        yield from (*terms(figure.left), *terms(figure.right))
    elif figure is not None:
        yield figure


def worked_out(orders: Sequence[Order], steps: Sequence[Step], currency: str) -> tuple[Order, ...]:
    """`steps` are the look-ups of their amounts, in order."""
    results, currencies = iter(steps), list[str]()

    def value(figure: Figure) -> Decimal:
        if isinstance(figure, Sum):
            return Decimal(OPERATORS[figure.operator](value(figure.left), value(figure.right)))
        if isinstance(figure, Decimal):
            return figure
        step = next(results)
        rows = step.result.get("accounts" if figure.tool == "get_balance" else "totals", ())
        if len(rows) != 1 or not (amount := rows[0].get("total") or rows[0].get("balance")):
            raise refusal("not_one_amount", worded(step))
        currencies.append(rows[0]["currency"])
        return Decimal(amount)

    def exact(order: Order) -> Order:
        if not isinstance(order.amount, Sum | Call):
            return order
        try:
            amount, code = value(order.amount), [order.currency, *currencies][-1]
            unit = Decimal(1).scaleb(-decimal_places(code or currency))
            return replace(order, amount=amount.quantize(unit, ROUND_HALF_UP), currency=code)
        except ArithmeticError:
            raise refusal("no_sum") from None

    return tuple(map(exact, orders))
