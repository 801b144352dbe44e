"""What a JSON schema says of one value. A stranger may have written it, so any of it may be wrong.

No pattern is run and only so many references are followed, since either could hang the app.
"""

import json
import operator
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any

from hitl_desktop.core.text import plain_line

MAX_NAME_CHARS = 80

_MAX_BRANCHES = 32
_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:[_-][A-Za-z0-9]+)*")
_WORD = re.compile(r"[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z0-9]+")
_CAPITALS = frozenset("api bcc cc eur gbp html http id ip json sql uri url usd".split())  # noqa: SIM905
_TYPES = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "yes or no",
    "array": "a list",
    "object": "an object",
    "null": "nothing",
}
_BOUNDS = (
    ("minimum", "at least", operator.ge),
    ("maximum", "at most", operator.le),
    ("exclusiveMinimum", "above", operator.gt),
    ("exclusiveMaximum", "below", operator.lt),
)


def words_of(name: str) -> list[str]:
    """`oldText` and `old_text` both give old, text."""
    return [each.lower() for each in _WORD.findall(name)]


def type_of(value: object) -> str:
    match value:
        case bool():
            return "boolean"
        case int():
            return "integer"
        case float() | Decimal():
            return "integer" if value == int(value) else "number"
        case str():
            return "string"
        case list():
            return "array"
    return "null" if value is None else "object"


@dataclass(frozen=True)
class Shape:
    node: Mapping[str, Any] = field(default_factory=dict)
    root: Mapping[str, Any] | None = field(default=None, repr=False)
    """Where references lead, if this is not the top."""

    @cached_property
    def types(self) -> frozenset[str]:
        """Empty if any will do."""
        named = (each if isinstance(each, list) else [each] for each in self._all("type"))
        return frozenset(name for names in named for name in _TYPES if name in names)

    @property
    def choices(self) -> list[Any]:
        """Empty unless every alternative lists its values."""
        found: list[Any] = []
        for each in self._branches:
            if "const" in each or isinstance(each.get("enum"), list):
                found += [each["const"]] if "const" in each else each["enum"]
            elif each.get("type") == "null":
                found.append(None)
            elif "type" in each and len(self._branches) > 1 and each is not self.node:
                return []
        return [] if found == [None] else found

    @property
    def description(self) -> str:
        return next((each for each in self._all("description") if isinstance(each, str)), "")

    @cached_property
    def properties(self) -> dict[str, "Shape"]:
        found: dict[str, Shape] = {}
        for each in self._all("properties"):
            for name, node in each.items() if isinstance(each, dict) else ():
                # Alternatives may each have a property of this name.
                earlier = found.get(name)
                found[name] = self._inner({"anyOf": [earlier.node, node]} if earlier else node)
        return found

    @property
    def required(self) -> list[str]:
        """Where there are alternatives, nothing is required for sure."""
        lists = [each for each in self._all("required") if isinstance(each, list)]
        is_sure = len(lists) == 1 and len(list(self._all("properties"))) <= 1
        return [each for each in lists[0] if isinstance(each, str)] if is_sure else []

    def child(self, name: str) -> "Shape":
        return self.properties.get(name) or self._inner(*self._all("additionalProperties"))

    def item(self, position: int) -> "Shape":
        places = next(self._all("prefixItems"), None)
        if isinstance(places, list) and position < len(places):
            return self._inner(places[position])
        return self._inner(*self._all("items"))

    def label(self, name: str) -> str:
        """A property's title, or its name in words. A name that the caller chose stays as it is."""
        is_plain = _PLAIN_NAME.fullmatch(name)
        if name not in self.properties:
            return name if is_plain else json.dumps(name, ensure_ascii=False)
        title = self.properties[name].node.get("title")
        title = plain_line(title[:MAX_NAME_CHARS]) if isinstance(title, str) else ""
        if title and title != name.replace("_", " ").title():  # That one pydantic made up.
            return title
        if not is_plain:
            return json.dumps(name, ensure_ascii=False)
        said = " ".join(each.upper() if each in _CAPITALS else each for each in words_of(name))
        return said[0].upper() + said[1:]

    def problems(self, value: Any, label: str) -> Iterator[str]:
        """Those of type, choice, size and missing parts. The tool itself has the last word."""
        kind = type_of(value)
        if self.types and not self.types & {kind, "number" if kind == "integer" else kind}:
            yield f"{label} must be {' or '.join(v for k, v in _TYPES.items() if k in self.types)}"
        elif (choices := self.choices) and value not in choices:
            yield f"{label} must be one of {json.dumps(choices[:20], ensure_ascii=False)[:200]}"
        elif kind in ("integer", "number"):
            for key, words, holds in _BOUNDS:
                if (bound := self._number(key)) is not None and not holds(value, bound):
                    yield f"{label} must be {words} {bound}"
        elif kind == "object":
            yield from (f"{label} lacks {self.label(e)}" for e in self.required if e not in value)
            for name, each in value.items():
                yield from self.child(name).problems(each, self.label(name)[:MAX_NAME_CHARS])
        elif kind in ("string", "array"):
            key, unit = ("Length", "characters") if kind == "string" else ("Items", "items")
            if len(value) < (least := self._number(f"min{key}") or 0):
                yield f"{label} has too few {unit}: it needs {least}"
            if (most := self._number(f"max{key}")) is not None and len(value) > most:
                yield f"{label} has too many {unit}: it takes {most}"
            for position, each in enumerate(value if kind == "array" else ()):
                yield from self.item(position).problems(each, f"{label} {position + 1}")

    @cached_property
    def _branches(self) -> list[Mapping[str, Any]]:
        """The node, and all that it refers to or is made of."""
        found = [self.node]
        for node in found:
            lists = (node.get(key) for key in ("anyOf", "oneOf", "allOf"))
            parts = [part for each in lists if isinstance(each, list) for part in each]
            parts.append(self._target(node.get("$ref")))
            found += [each for each in parts if isinstance(each, dict)]
            if len(found) > _MAX_BRANCHES:
                return []
        return found

    def _all(self, key: str) -> Iterator[Any]:
        return (each[key] for each in self._branches if key in each)

    def _number(self, key: str) -> float | None:
        """A bound of one alternative is none of the others'."""
        found = [each for each in self._all(key) if type(each) in (int, float)]
        kinds = [each for each in self._all("type") if each != "null"]
        return found[0] if found and len(kinds) <= 1 else None

    def _inner(self, *nodes: object) -> "Shape":
        node = nodes[0] if len(nodes) == 1 else {"anyOf": list(nodes)}
        return Shape(node if isinstance(node, dict) else {}, self.root or self.node)

    def _target(self, reference: object) -> object:
        if not (isinstance(reference, str) and reference.startswith("#")):
            return None
        target: object = self.root or self.node
        for step in reference.split("/")[1:]:
            step = step.replace("~1", "/").replace("~0", "~")
            target = target.get(step) if isinstance(target, dict) else None
        return target
