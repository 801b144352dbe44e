"""Gives the day or the repetition that a message names to the payment that it orders."""

import json
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import cast

from hitl_desktop.bank.chat.language import hedges
from hitl_desktop.bank.chat.language.orders import MAX_MESSAGE_CHARS
from hitl_desktop.bank.chat.language.timing import take_timing
from hitl_desktop.bank.chat.language.wording import PAY_VERB, clauses, pattern, tidy
from hitl_desktop.bank.chat.script import Result, Script, call
from hitl_desktop.core.amounts import find_amounts
from hitl_desktop.core.errors import Refusal
from hitl_desktop.engine.models.protocol import ToolCall

_ORDERS = pattern(
    rf"(?!\W*give me\b)"
    rf"(?:\W*(?:{PAY_VERB}|[üu]e?berweis\w*|zahle?|bezahle?|env[ií]a|paga|transfiere|vire|paie))\b"
)
_LOOKS_UP = pattern(
    r"\W*(?:wh\w+|how|did|do|does|is|are|was|were|will|(?:can|could) i|show|list|find|any|tell"
    r"|w(?:as|ie|ann|elche)\w*|kann ich|zeig\w*|que(?:l\w*)?|combien|puis-je|qué|cuá\w+|puedo)\b"
)
_ONLY_BILLS = "Only a bill has a due date, so I have done nothing. Name a day, such as 15 January."
_ONLY_TRANSFERS = (
    "A bill is paid once, so I have done nothing. For a standing order, name an amount."
)


def with_timing(respond: Callable[[str], Script], message: str, today: date) -> Script:
    """`respond` reads the rest of the message as if it were for now."""
    rest, timing = take_timing(message) if len(message) <= MAX_MESSAGE_CHARS else (message, None)
    parts = clauses(tidy(rest))
    # With more than one order, it would be a guess which of them the day belongs to.
    orders, amounts = sum(bool(_ORDERS.match(e.text)) for e in parts), len(find_amounts(rest))
    # The verb may be one that only the model knows.
    may_order = amounts == 1 and not any(_LOOKS_UP.match(each.text) for each in parts)
    is_one_order = amounts <= 1 and (orders == 1 or (orders == 0 and may_order))
    if timing is None or not is_one_order or hedges.objection_to_timing(tidy(rest)):
        return (yield from respond(message))
    script = respond(rest)
    try:
        when = timing.arguments(today)
        wanted = next(script)
        while True:
            if isinstance(wanted, tuple):
                wanted = tuple(_timed(each, when) for each in wanted)
            wanted = script.send((yield wanted))
    except StopIteration as finished:
        return cast(str, finished.value)
    except Refusal as refusal:
        return str(refusal)


def _timed(made: ToolCall, when: Result) -> ToolCall:
    tool = made.name
    if tool not in ("transfer_money", "pay_bill"):
        return made
    if tool == "transfer_money" and when.get("on") == "due":
        raise Refusal("no_due_date", _ONLY_BILLS)
    if tool == "pay_bill" and "every" in when:
        raise Refusal("no_repeat", _ONLY_TRANSFERS)
    arguments = json.loads(made.arguments, parse_float=Decimal)
    return call("schedule_payment" if "every" in when else tool, **arguments | when)
