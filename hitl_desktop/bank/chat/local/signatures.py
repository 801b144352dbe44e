"""The signatures of a person's own tools for the built-in model, from their JSON schemas."""

import keyword
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hitl_desktop.engine.models.protocol import ToolSpec

Schema = Mapping[str, Any]

_MAX_DESCRIPTION_CHARS = 140
_MAX_OPTIONS = 30
_MAX_DEPTH = 4
_OF_TYPE = {"array": "list", "object": "dict"} | {
    name: name for name in ("string", "integer", "number", "boolean")
}


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    """As the tool has it, which `word` turns into a Python name."""
    is_required: bool
    kind: str
    """A rule of the grammar."""
    options: tuple[object, ...]
    note: str

    @property
    def word(self) -> str:
        return _word(self.name)


@dataclass(frozen=True, slots=True)
class Function:
    tool: str
    word: str
    description: str
    parameters: tuple[Parameter, ...]
    """The required ones come first."""

    @classmethod
    def of(cls, spec: ToolSpec, taken: Sequence[str] = ()) -> "Function":
        properties, required = spec.schema.get("properties"), spec.schema.get("required")
        required = required if isinstance(required, list) else []
        parameters = [
            _parameter(name, _resolved(schema, spec.schema), name in required)
            for name, schema in (properties.items() if isinstance(properties, dict) else ())
        ]
        parameters.sort(key=lambda each: not each.is_required)
        word = _word(spec.name) + "_" * (spec.name in taken)
        return cls(spec.name, word, _shortened(spec.description), tuple(parameters))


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


def _parameter(name: str, schema: Schema, is_required: bool) -> Parameter:
    options = schema.get("enum", [schema["const"]] if "const" in schema else [])
    if not (isinstance(options, list) and len(options) <= _MAX_OPTIONS):
        options = []
    kind = _OF_TYPE.get(str(schema.get("type")), "value")
    note = _shortened(str(schema.get("description") or schema.get("format") or ""))
    if kind != "string":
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


def _word(name: str) -> str:
    word = re.sub(r"\W", "_", name, flags=re.ASCII)
    return word if word.isidentifier() and not keyword.iskeyword(word) else f"_{word}"
