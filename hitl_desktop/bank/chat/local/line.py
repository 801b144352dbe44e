"""Parses the model's reply, such as `order transfer(90 / 2, "Bob")`. Nothing in it runs."""

import ast
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from hitl_desktop.bank.chat.local.grammar import SAY, WITH_CALLS, WITHOUT_CALLS
from hitl_desktop.bank.chat.meaning import Result
from hitl_desktop.engine.models.protocol import ModelError

MALFORMED = "The model's reply was malformed. Try other words."
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}


class Written(NamedTuple):
    """A call, or a sum with its operator as its name."""

    name: str
    values: list[object]
    named: Result


def read_line(text: str, *, may_say: bool = False) -> tuple[str, list[Written]]:
    """Its first word, and its calls."""
    kind, _, rest = text.strip().partition(" ")
    if kind in WITHOUT_CALLS or (kind == SAY and may_say):
        return kind, []
    with suppress(SyntaxError, ValueError, LookupError, ArithmeticError, RecursionError):
        body = ast.parse(rest).body if kind in WITH_CALLS else []
        values = (_value(each.value, rest) for each in body if isinstance(each, ast.Expr))
        calls = [each for each in values if isinstance(each, Written)]
        if calls and len(calls) == len(body):
            return kind, calls
    raise ModelError(MALFORMED)


def _value(node: ast.expr | None, source: str) -> object:
    match node:
        case ast.Call(ast.Name(name), values, keywords):
            named: Result = {}
            for each in keywords:  # It repeats an argument only when it rambles.
                named.setdefault(each.arg or "", _value(each.value, source))
            return Written(name, [_value(each, source) for each in values], named)
        case ast.BinOp(left, sign, right):
            return Written(_OPERATORS[type(sign)], [_value(e, source) for e in (left, right)], {})
        case ast.List(items):
            return [_value(each, source) for each in items]
        case ast.Dict(keys, values):
            pairs = zip(keys, values, strict=True)
            return {str(_value(key, source)): _value(each, source) for key, each in pairs}
        case ast.Constant(str() | bool() | None as value):
            return value
    # From its digits, so that no amount passes through a float.
    number = Decimal(ast.get_source_segment(source, node) or "" if node else "")
    if not number.is_finite():
        raise ValueError(node)
    return number
