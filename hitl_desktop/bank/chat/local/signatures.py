"""A tool's signature and grammar for the built-in model, both derived from its JSON schema."""

import json
import keyword
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hitl_desktop.engine.models.protocol import ToolSpec

Schema = Mapping[str, Any]

WITH_CALLS = ("order", "question")
WITHOUT_CALLS = ("no", "later", "other")
SAY = "say"
FIGURES = ("get_balance", "summarize_spending")
"""The look-ups whose result is one amount, so that a sum can hold them."""

# The app fills in the first three, and the model is never shown a transaction's id.
_LEFT_TO_THE_APP = ("reason", "currency", "on", "transaction_ids")
_NOTES = {"bill_id": 'the biller\'s name, or "all"'}
_MAX_DESCRIPTION_CHARS = 140
_MAX_OPTIONS = 30
_MAX_DEPTH = 4
_LITERALS = r"""
string ::= "\"" ([^"\\\x00-\x1f] | "\\" ["\\n])* "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,14})
number ::= integer ("." [0-9]{1,8})?
boolean ::= "True" | "False"
list ::= "[" (value (", " value)*)? "]"
dict ::= "{" (string ": " value (", " string ": " value)*)? "}"
value ::= string | number | boolean | list | dict | "None"
"""
_OF_TYPE = {"array": "list", "object": "dict"} | {
    name: name for name in ("string", "integer", "number", "boolean")
}


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    """As the tool has it, which `word` turns into a Python name."""
    is_required: bool
    kind: str
    """A rule of `_LITERALS`."""
    options: tuple[object, ...]
    note: str

    @property
    def word(self) -> str:
        return _word(self.name)


@dataclass(frozen=True, slots=True)
class Function:
    tool: str
    description: str
    parameters: tuple[Parameter, ...]
    """The required ones come first."""
    is_built_in: bool

    @property
    def word(self) -> str:
        return _word(_shorter(self.tool) if self.is_built_in else self.tool)

    @classmethod
    def of(cls, spec: ToolSpec, *, is_built_in: bool) -> "Function":
        properties, required = spec.schema.get("properties"), spec.schema.get("required")
        required = required if isinstance(required, list) else []
        parameters = [
            _parameter(name, _resolved(schema, spec.schema), name in required, is_built_in)
            for name, schema in (properties.items() if isinstance(properties, dict) else ())
            if not (is_built_in and name in _LEFT_TO_THE_APP)
        ]
        parameters.sort(key=lambda each: not each.is_required)
        description = _shorter(spec.description) if is_built_in else spec.description
        return cls(spec.name, _shortened(description), tuple(parameters), is_built_in)


def signatures(functions: Sequence[Function]) -> str:
    """An argument that several functions share is explained once."""
    lines, explained = [], set()
    for function in functions:
        shown = []
        for each in function.parameters:
            meaning = "|".join(map(str, each.options)) or each.note
            is_new = meaning and (each.name, meaning) not in explained
            explained.add((each.name, meaning))
            shown.append(
                f"{each.word}{'' if each.is_required else '?'}{f': {meaning}' if is_new else ''}"
            )
        lines.append(f"{function.word}({'; '.join(shown)}) {function.description}".rstrip())
    return "\n".join(lines)


def grammar(functions: Sequence[Function], *, may_say: bool = False) -> str:
    """GBNF for one reply. It makes a reply well-formed, and `plan.py` trusts it no further."""
    rules = {f"call{index}": each for index, each in enumerate(functions)}
    figures = [rule for rule, each in rules.items() if each.is_built_in and each.tool in FIGURES]
    replies = [f'({_one_of(WITH_CALLS)}) " " call ("; " call){{0,9}}', _one_of(WITHOUT_CALLS)]
    if may_say:
        replies = [replies[0], f'"{SAY} " [^\\x00]+']
    return "\n".join(
        [
            f"root ::= {' | '.join(replies)}",
            f"call ::= {' | '.join(rules)}",
            *(f"{rule} ::= {_call(each)}" for rule, each in rules.items()),
            'sum ::= term (" " [-+*/] " " term){0,6}',
            f"""term ::= {" | ".join(["number", '"(" sum ")"', *figures])}""",
            _LITERALS,
        ]
    )


def _call(function: Function) -> str:
    """The examples teach the order of a built-in tool's arguments, which saves their names."""
    required = [
        ("" if function.is_built_in else _quoted(f"{each.word}="))
        + f' ({_value(function, each)} | "None")'
        for each in function.parameters
        if each.is_required
    ]
    optional = [each for each in function.parameters if not each.is_required]
    named = " | ".join(f"{_quoted(f'{each.word}=')} {_value(function, each)}" for each in optional)
    arguments = ' ", " '.join(required)
    if optional:
        more = f'(", " ({named})){{0,{len(optional) - (not required)}}}'
        arguments = f"{arguments} {more}" if required else f"(({named}) {more})?"
    return f'{_quoted(f"{function.word}(")} {arguments} ")"'


def _value(function: Function, parameter: Parameter) -> str:
    if parameter.options:
        return f"({_one_of([literal(each) for each in parameter.options])})"
    return "sum" if function.is_built_in and parameter.name == "amount" else parameter.kind


def literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else str(value)


def _one_of(texts: Sequence[str]) -> str:
    return " | ".join(map(_quoted, texts))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _parameter(name: str, schema: Schema, is_required: bool, is_built_in: bool) -> Parameter:
    options = schema.get("enum", [schema["const"]] if "const" in schema else [])
    if not (isinstance(options, list) and len(options) <= _MAX_OPTIONS):
        options = []
    kind = _OF_TYPE.get(str(schema.get("type")), "value")
    note = _shortened(str(schema.get("description") or schema.get("format") or ""))
    if is_built_in:
        note = _NOTES.get(name, note)
    elif kind != "string":
        inner = schema.get("properties")
        fields = f" of {', '.join(inner)}" if isinstance(inner, dict) else ""
        note = _shortened(f"{kind}{fields} {note}")
    usable = tuple(each for each in options if isinstance(each, str | int))
    return Parameter(name, is_required, kind, usable, note)


def _resolved(schema: object, root: Schema) -> Schema:
    """Through references and optional unions. A server's schema can be anything."""
    merged: dict[str, Any] = {}
    for _ in range(_MAX_DEPTH):
        if not isinstance(schema, dict):
            break
        merged = schema | merged
        schema = next(_inner(schema, root), None)
    if isinstance(types := merged.get("type"), list):
        merged["type"] = next((each for each in types if each != "null"), None)
    return merged


def _inner(schema: Schema, root: Schema) -> Iterator[object]:
    if isinstance(reference := schema.get("$ref"), str):
        definitions = root.get("$defs") or root.get("definitions")
        if isinstance(definitions, dict):
            yield definitions.get(reference.rpartition("/")[2])
    branches = schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf")
    if isinstance(branches, list):
        others = [each for each in branches if each != {"type": "null"}]
        yield from others if len(others) == 1 else ()


def _shortened(text: str) -> str:
    text = " ".join(text[: 10 * _MAX_DESCRIPTION_CHARS].split())
    return text if len(text) <= _MAX_DESCRIPTION_CHARS else f"{text[:_MAX_DESCRIPTION_CHARS]}…"


def _shorter(text: str) -> str:
    """`get_balance` as `balance`: each token that the model writes takes a quarter of a second."""
    return re.sub(r"\b(?:get|list|summarize)_|_money\b", "", text)


def _word(name: str) -> str:
    word = re.sub(r"\W", "_", name, flags=re.ASCII)
    return word if word.isidentifier() and not keyword.iskeyword(word) else f"_{word}"
