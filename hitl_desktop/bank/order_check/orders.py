"""Finds the payments that the person's words plainly order, and nothing else."""

from collections.abc import Hashable, Sequence
from functools import cache

from hitl_desktop.bank.order_check.slots import Known, Slots, tokenize
from hitl_desktop.bank.order_check.templates import Grammar
from hitl_desktop.core.paths import resource_path

MAX_TOKENS = 100

Order = dict[str, Hashable]
"""Its `amount` with the currency, and the numbers of its `recipient` and `source`."""

_PARTS = {"amount": "amount", "payee": "recipient", "own": "recipient", "source": "source"}


def plain_orders(
    message: str, answers: Sequence[str], changes: Sequence[str], known: Known, *, is_later: bool
) -> list[Order]:
    """None at all unless every text is plain, and together they leave nothing open.

    An answer fills a gap. A change, typed with a decline, gives a second form of each order.
    """
    if is_later:
        return [each for orders in _readings("later", message, known) for each in orders]
    readings = _readings("message", message, known)
    if len(readings) != 1:
        return []
    (orders,) = readings
    for answer in answers:
        if not any(_fill_gap(orders, parts) for (parts,) in _readings("answer", answer, known)):
            return []
    if not all("amount" in each and "recipient" in each for each in orders):
        return []
    for change in changes:
        orders += [e | parts for (parts,) in _readings("answer", change, known) for e in orders]
    return orders


def _fill_gap(orders: list[Order], parts: Order) -> bool:
    """An account's name alone is the recipient while one is missing, and else the source."""
    if "account" in parts:
        return any(_fill_gap(orders, {part: parts["account"]}) for part in ("recipient", "source"))
    lacking = next((each for each in orders if parts and not parts.keys() & each.keys()), None)
    if lacking is not None:
        lacking |= parts
    return lacking is not None


def _readings(rule: str, text: str, known: Known) -> list[list[Order]]:
    tokens = tokenize(text)
    if len(tokens) > MAX_TOKENS:
        return []
    readings: list[list[Order]] = []
    for slots in _grammar().readings(rule, tokens, Slots(tokens, known).fill):
        orders: list[Order] = [{}] if rule == "answer" else []
        for slot, value in slots:
            if slot == "next":
                orders.append({})
            else:
                orders[-1][_PARTS.get(slot, slot)] = value
        if orders not in readings:
            readings.append(orders)
    return readings


@cache
def _grammar() -> Grammar:
    return Grammar(resource_path("plain_orders.txt").read_text(encoding="utf-8"))
