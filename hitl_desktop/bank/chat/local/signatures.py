"""The signatures of a person's own tools for the built-in model, from their JSON schemas."""

import keyword
import re
from collections.abc import Sequence
from dataclasses import dataclass

from hitl_desktop.core.shapes import Shape
from hitl_desktop.engine.models.protocol import ToolSpec

_MAX_DESCRIPTION_CHARS = 140
_MAX_OPTIONS = 30
_OF_TYPE = {"array": "list", "object": "dict"}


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
        shape = Shape(spec.schema)
        parameters = [_parameter(k, v, k in shape.required) for k, v in shape.properties.items()]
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


def _parameter(name: str, shape: Shape, is_required: bool) -> Parameter:
    types = shape.types - {"null"}
    kind = _OF_TYPE.get(min(types), min(types)) if len(types) == 1 else "value"
    note = _shortened(shape.description or str(shape.node.get("format") or ""))
    if kind != "string":
        fields = f" of {', '.join(shape.properties)}" if shape.properties else ""
        note = _shortened(f"{kind}{fields} {note}")
    options = tuple(each for each in shape.choices if isinstance(each, str | int))
    return Parameter(name, is_required, kind, options * (len(options) <= _MAX_OPTIONS), note)


def _shortened(text: str) -> str:
    text = " ".join(text[: 10 * _MAX_DESCRIPTION_CHARS].split())
    return text if len(text) <= _MAX_DESCRIPTION_CHARS else f"{text[:_MAX_DESCRIPTION_CHARS]}…"


def _word(name: str) -> str:
    word = re.sub(r"\W", "_", name, flags=re.ASCII)
    return word if word.isidentifier() and not keyword.iskeyword(word) else f"_{word}"
