"""The dialogue around a transfer: ask for what is missing, call, and follow one correction."""

from dataclasses import replace
from difflib import get_close_matches

from hitl_desktop.bank.chat.language.names import Names
from hitl_desktop.bank.chat.language.orders import (
    NOTHING_SENT,
    Reading,
    correction_in,
    missing_from,
    read_answer,
    read_change,
)
from hitl_desktop.bank.chat.language.parts import Order
from hitl_desktop.bank.chat.language.questions import (
    Missing,
    described,
    digits,
    question_for,
    spoken,
)
from hitl_desktop.bank.chat.language.wording import EDGE, tidy
from hitl_desktop.bank.chat.replies import money, outcome, plain, succeeded
from hitl_desktop.bank.chat.script import Courtesy, Dialogue, Result, Script, Step, ask, call, use
from hitl_desktop.core.amounts import UNCLEAR_CURRENCY, find_amounts
from hitl_desktop.engine.models.protocol import ToolCall

MAX_TRANSFERS = 10
MAX_QUESTIONS = 8
_MAX_USELESS_ANSWERS = 3


def collect_and_send(reading: Reading, names: Names) -> Script:
    """Ask for what is missing, confirm what is doubtful, and send."""
    useless = asked = 0
    while not (refusal := reading.objection or fault(reading.orders)):
        gap = first_gap(reading.orders, names)
        if gap is None:
            return (yield from send(reading, names))
        if useless == _MAX_USELESS_ANSWERS or asked == MAX_QUESTIONS:
            return f"I still do not know the {gap[0]}, so I have sent nothing."
        answer = yield from ask_for(*gap, names, again=useless > 0)
        before, reading = reading, read_answer(reading, gap[0], answer, names)
        useless, asked = useless + 1 if reading.orders == before.orders else 0, asked + 1
    return refusal


def first_gap(orders: tuple[Order, ...], names: Names) -> tuple[Missing, Order] | None:
    return next(((gap, each) for each in orders if (gap := missing_from(each, names))), None)


def ask_for(missing: Missing, order: Order, names: Names, *, again: bool = False) -> Script:
    hint = " Write one amount, as in 1200 or 12.50." if again and missing == "amount" else ""
    choices = {"amount": [], "source": list(names.accounts), "recipient": _recipients(order, names)}
    return ask(question_for(missing, order) + hint, choices[missing])


def fault(orders: tuple[Order, ...]) -> str | None:
    amounts = [each.amount for each in orders if each.amount]
    if len(orders) > MAX_TRANSFERS:
        return f"I take up to {MAX_TRANSFERS} transfers in a message, so I have sent nothing."
    if any(each.value <= 0 for each in amounts):
        return "An amount must be more than zero, so I have sent nothing."
    if any(each.currency == UNCLEAR_CURRENCY for each in amounts):
        return "I can only send an account's own currency, so I have sent nothing."
    return None


def send(reading: Reading, names: Names) -> Script:
    """For orders that lack nothing."""
    if not reading.is_firm:
        doubt = reading.doubt or "You want to be asked first"
        asked = call(
            "user_approval",
            action=f"Send {', '.join(map(described, reading.orders))}",
            details=f"{doubt}, so I am checking that you want this sent now.",
        )
        (confirmation,) = yield (
            Courtesy(asked.name, asked.arguments) if reading.wants_asking else asked,
        )
        if confirmation.get("approved") is not True:
            return NOTHING_SENT
    results = yield tuple(map(_call, reading.orders))
    for index, order in enumerate(reading.orders):
        if second := (yield from _second_try(order, results[index], names)):
            (results[index],) = yield (_call(second),)
    return _summary(results)


def order_of(step: Step) -> Order:
    given = {name: str(value) for name, value in step.arguments.items() if value is not None}
    amounts = find_amounts(f"{given.get('amount', '')} {given.get('currency', '')}")
    return Order(
        amounts[0] if amounts else None,
        given.get("to_account"),
        given.get("from_account"),
        given.get("memo"),
    )


def choose_account() -> Dialogue[str | None]:
    balances = yield from use("get_balance")
    accounts = [each["name"] for each in balances.get("accounts", [])]
    answer = yield from ask("Which account should pay?", accounts)
    if answer in accounts:
        return answer
    return read_change(tidy(answer), Names(tuple(accounts)), "source")[0].source


def _recipients(order: Order, names: Names) -> list[str]:
    paying = (order.source or "".join(names.accounts[:1])).casefold()
    return [each for each in names.accounts if each.casefold() != paying] + list(names.payees)


def _second_try(order: Order, result: Result, names: Names) -> Dialogue[Order | None]:
    """The one further call that the person's own words ask for, if they do."""
    if result.get("status") == "declined" and result.get("feedback"):
        second = order.changed(correction_in(str(result["feedback"]), names) or Order())
        return second if _call(second) != _call(order) and not fault((second,)) else None
    if result.get("code") in ("which_account", "unknown_account"):
        source = yield from choose_account()
        return replace(order, source=source) if source else None
    likely = _similar(order.recipient or "", _recipients(order, names))
    if result.get("code") == "unknown_recipient" and likely:
        question = f"I do not know “{order.recipient}”. {question_for('recipient', order)}"
        answer = yield from ask(question, likely)
        if len(likely) == 1 and answer.casefold().strip(EDGE) in ("yes", "y", "yeah"):
            answer = likely[0]
        reading = read_answer(Reading((order,)), "recipient", answer, names)
        if reading.is_firm and reading.orders[0].recipient != order.recipient:
            return reading.orders[0]
    return None


def _similar(typed: str, names: list[str]) -> list[str]:
    typed = typed.casefold()
    close = get_close_matches(typed, [name.casefold() for name in names], cutoff=0.66)
    words = set(typed.split())
    return [n for n in names if n.casefold() in close or words & set(n.casefold().split())]


def _call(order: Order) -> ToolCall:
    amount = order.amount
    return call(
        "transfer_money",
        amount=amount and digits(amount.value),
        currency=amount and amount.currency,
        to_account=order.recipient,
        from_account=order.source,
        memo=order.memo,
        reason=f"You asked me to send {spoken(amount)} to {order.recipient}.",
    )


def _summary(results: list[Result]) -> str:
    last = results[-1]
    if all(map(succeeded, results)):
        if last.get("balance_after") and last.get("currency"):
            left = money(last["balance_after"], last["currency"])
            return f"Done. That leaves {left} in {plain(last.get('from_account', 'the account'))}."
        return "Done."
    if len(results) == 1 and last.get("code") == "unknown_recipient":
        return "I have sent nothing. Name one of your payees or accounts, or give an IBAN."
    if made := sum(map(succeeded, results)):
        return f"{made} of the {len(results)} transfers went through."
    return " ".join(dict.fromkeys(map(outcome, results)))
