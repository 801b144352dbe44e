"""What the built-in model can write, as GBNF. Nothing trusts a reply for being well-formed."""

import json
from collections.abc import Iterable, Sequence

from hitl_desktop.bank.chat.local.signatures import Function

WITH_CALLS = ("order", "question")
WITHOUT_CALLS = ("no", "other")
SAY = "say"
INTENTS = {"spent": "total", "received": "total", "transactions": "list", "also": "part"}
"""The intents of the functions that are not named after one."""
LOOK_UPS: tuple[str, ...] = (
    *INTENTS,
    "compare",
    "by_month",
    "largest",
    "recurring",
    "explain",
    "unusual",
)
LOOK_UPS += ("balance", "afford", "forecast", "payday", "bills", "overdue", "schedules", "payees")
ORDERS: tuple[str, ...] = ("pay_bill", "pay_bills", "categorize", "cancel_schedule")
ORDERS += ("add_payee", "update_payee", "delete_payee")
FIGURES = ("balance", "spent", "received")
"""The look-ups whose result is one amount, so that a sum can hold them."""

_RULES = r"""
picks ::= "(" (pick (", " pick){0,5})? ")"
pick ::= marked | "about=" string (", english=" string)? | ("over=" | "under=" | "top=") number
transfer ::= "transfer(" (sum | "None") ", " (party | "None") more ")"
more ::= (", from_account=" account)? (", memo=" string)?
sum ::= term (" " [-+*/] " " term){0,6}
term ::= number | "(" sum ")" | figure picks
string ::= "\"" ([^"\\\x00-\x1f] | "\\" ["\\n])* "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,14})
number ::= integer ("." [0-9]{1,8})?
boolean ::= "True" | "False"
list ::= "[" (value (", " value)*)? "]"
dict ::= "{" (string ": " value (", " string ": " value)*)? "}"
value ::= string | number | boolean | list | dict | "None"
"""


def grammar(
    own: Sequence[Function] = (),
    *,
    may_say: bool = False,
    is_question: bool = False,
    **named: Iterable[str],
) -> str:
    """The model can name only what is `marked`, pay only a `party`, and only from an `account`."""
    calls = ["transfer", f"({_one_of([*LOOK_UPS, *ORDERS])}) picks", *map(_own_call, own)]
    # Given the word "no", it answers a question with it.
    without_calls = (each for each in WITHOUT_CALLS if each != "no" or not is_question)
    other = f'"{SAY} " [^\\x00]+' if may_say else _one_of(without_calls)
    rules = {"root": f'({_one_of(WITH_CALLS)}) " " call ("; " call){{0,9}} | {other}'}
    rules |= {"call": " | ".join(calls), "figure": _one_of(FIGURES)}
    for rule in ("marked", "party", "account"):
        rules[rule] = _one_of(map(literal, named.get(rule, ()))) or '"None"'
    return "\n".join(f"{name} ::= {rule}" for name, rule in rules.items()) + _RULES


def literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else str(value)


def _own_call(function: Function) -> str:
    required, optional = list[str](), list[str]()
    for each in function.parameters:
        value = _one_of(map(literal, each.options)) or each.kind
        pair = f"{literal(f'{each.word}=')} ({value}" + ' | "None"' * each.is_required + ")"
        (required if each.is_required else optional).append(pair)
    arguments, named = ' ", " '.join(required), " | ".join(optional)
    if optional:
        more = f'(", " ({named})){{0,{len(optional) - (not required)}}}'
        arguments = f"{arguments} {more}" if required else f"(({named}) {more})?"
    return f'{literal(f"{function.word}(")} {arguments} ")"'


def _one_of(texts: Iterable[str]) -> str:
    return " | ".join(map(literal, dict.fromkeys(texts)))
