"""Reads the built-in model's reply, such as `order transfer(90 / 2, "Bob")`. Nothing in it runs."""

import ast
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from hitl_desktop.bank.chat.local.signatures import (
    FIGURES,
    SAY,
    WITH_CALLS,
    WITHOUT_CALLS,
    Function,
)
from hitl_desktop.bank.chat.script import Result
from hitl_desktop.engine.models.protocol import ModelError

_OPERATORS: dict[type[ast.operator], Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


@dataclass(frozen=True, slots=True)
class Planned:
    function: Function
    arguments: Result
    """A required one that the model had no value for is None."""


@dataclass(frozen=True, slots=True)
class Sum:
    combine: Callable[[Decimal, Decimal], Decimal]
    left: "Figure"
    right: "Figure"


Figure = Decimal | Sum | Planned


@dataclass(frozen=True, slots=True)
class Plan:
    kind: str
    calls: tuple[Planned, ...] = ()
    prose: str = ""


def read_plan(text: str, functions: Sequence[Function], *, may_say: bool = False) -> Plan:
    kind, _, rest = text.strip().partition(" ")
    if kind in WITHOUT_CALLS or (kind == SAY and may_say):
        return Plan(kind, prose=rest.strip().strip('"'))
    try:
        if kind not in WITH_CALLS:
            raise ValueError(kind)
        reader = _Reader(rest, {each.word: each for each in functions})
        return Plan(kind, tuple(map(reader.statement, ast.parse(rest).body)))
    except (SyntaxError, ValueError, LookupError, ArithmeticError, RecursionError):
        raise ModelError("The model's reply was malformed. Try other words.") from None


def terms_of(figure: Figure) -> Iterator[Decimal | Planned]:
    if isinstance(figure, Sum):
        yield from terms_of(figure.left)
        yield from terms_of(figure.right)
    else:
        yield figure


def evaluate(figure: Figure, found: Callable[[Planned], Decimal]) -> Decimal:
    if isinstance(figure, Sum):
        return figure.combine(evaluate(figure.left, found), evaluate(figure.right, found))
    return found(figure) if isinstance(figure, Planned) else figure


@dataclass(frozen=True, slots=True)
class _Reader:
    source: str
    functions: dict[str, Function]

    def statement(self, node: ast.stmt) -> Planned:
        if not isinstance(node, ast.Expr):
            raise ValueError(node)
        return self._call(node.value)

    def _call(self, node: ast.expr) -> Planned:
        if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name)):
            raise ValueError(node)
        function = self.functions[node.func.id]
        names = {each.word: each.name for each in function.parameters}
        given = {function.parameters[index].name: each for index, each in enumerate(node.args)}
        for keyword in node.keywords:  # It repeats an argument only when it rambles.
            given.setdefault(names[keyword.arg or ""], keyword.value)
        arguments: Result = {each.name: None for each in function.parameters if each.is_required}
        for name, value in given.items():
            is_sum = function.is_built_in and name == "amount" and not _is_none(value)
            arguments[name] = self._figure(value) if is_sum else self._literal(value)
        return Planned(function, arguments)

    def _figure(self, node: ast.expr) -> Figure:
        if isinstance(node, ast.BinOp):
            return Sum(_OPERATORS[type(node.op)], self._figure(node.left), self._figure(node.right))
        if not isinstance(node, ast.Call):
            return self._number(node)
        look_up = self._call(node)
        if look_up.function.tool not in FIGURES:
            raise ValueError(node)
        return look_up

    def _literal(self, node: ast.expr | None) -> object:
        match node:
            case ast.List(items):
                return list(map(self._literal, items))
            case ast.Dict(keys, values):
                pairs = zip(keys, values, strict=True)
                return {str(self._literal(key)): self._literal(value) for key, value in pairs}
            case ast.Constant(str() | bool() | int() | None as value):
                return value
        return self._number(node)

    def _number(self, node: ast.expr | None) -> Decimal:
        """From its digits, so that no amount passes through a float."""
        number = Decimal(ast.get_source_segment(self.source, node) or "" if node else "")
        if not number.is_finite():
            raise ValueError(node)
        return number


def _is_none(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is None
