"""Any tool's name and schema in a form that every provider takes.

One bad definition fails a whole request. What is lost here is only a hint: the tool checks its
own arguments.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any

Schema = dict[str, Any]

_TOOL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
_ARGUMENT_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")
_TYPES = ("string", "number", "integer", "boolean", "array", "object", "null")
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
_COUNTS = ("minLength", "maxLength", "minItems", "maxItems")
_MAX_DEPTH = 10
_MAX_INLINED_CHARS = 50_000


def tool_alias(name: str) -> str:
    return name if _TOOL_NAME.fullmatch(name) else _alias(name)


def _alias(name: str) -> str:
    plain = re.sub(r"[^A-Za-z0-9_]", "_", name[:56])
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:6]
    return f"{'_' * plain[:1].isdigit()}{plain}_{digest}"


class PortableSchema:
    def __init__(self, given: Mapping[str, Any]) -> None:
        self.aliases: dict[str, str] = {}
        """For each property whose own name some provider refuses."""
        self._root = dict(given)
        self._room_chars = _MAX_INLINED_CHARS
        self.schema = self._parameters()

    def with_null_branches(self) -> Schema:
        required = self.schema.get("required", ())
        properties = {
            name: each if name in required else _or_null(each)
            for name, each in self.schema["properties"].items()
        }
        return self.schema | {"properties": properties}

    def _parameters(self) -> Schema:
        """The top must be a plain object, so its alternatives' properties become optional ones."""
        top = self._node(self._root | {"type": "object"}, ())
        for branch in top.pop("anyOf", ()):
            top["properties"] = branch.get("properties", {}) | top.get("properties", {})
        top.pop("enum", None)
        top.setdefault("properties", {})
        return top

    def _node(self, given: object, references: tuple[str, ...], depth: int = 0) -> Schema:
        if not isinstance(given, dict) or depth > _MAX_DEPTH:
            return {}
        given, references = self._flattened(given, references, depth)

        def inner(schema: object) -> Schema:
            return self._node(schema, references, depth + 1)

        node: Schema = {}
        for key, value in given.items():
            match key, value:
                case "properties", dict():
                    node[key] = {self._name(name): inner(each) for name, each in value.items()}
                case "required", list():
                    node[key] = [self._name(each) for each in value if isinstance(each, str)]
                case "anyOf" | "oneOf", [_, *_]:
                    node["anyOf"] = [inner(each) for each in value]
                case "items" | "additionalProperties", dict():
                    node[key] = inner(value)
                case "const", _:
                    node["enum"] = [value]
                case "type", list() if types := [each for each in _TYPES if each in value]:
                    node[key] = types
                case _ if _is_plain(key, value):
                    node[key] = value
        if "required" in node:
            known = node.get("properties", {})
            node["required"] = [name for name in dict.fromkeys(node["required"]) if name in known]
        if "string" in node.get("type", ()) and "enum" in node:  # Gemini takes only texts there.
            node["enum"] = [each for each in node["enum"] if each and isinstance(each, str)]
            if not node["enum"]:
                del node["enum"]
        if "array" in node.get("type", ()) and "items" not in node:
            places = given.get("prefixItems") or given.get("items")
            has_places = isinstance(places, list) and places
            node["items"] = inner({"anyOf": places}) if has_places else {}
        if isinstance(pattern := given.get("pattern"), str):  # No two providers read one alike.
            node["description"] = f"{node.get('description', '')} Pattern: {pattern}".lstrip()
        return node

    def _flattened(
        self, given: Schema, references: tuple[str, ...], depth: int
    ) -> tuple[Schema, tuple[str, ...]]:
        """With what `$ref` and `allOf` name merged in. A cycle is cut where it closes."""
        parts = list(given["allOf"]) if isinstance(given.get("allOf"), list) else []
        if isinstance(reference := given.get("$ref"), str) and reference not in references:
            parts.append(self._target(reference))
            references += (reference,)
        merged, followed = dict(given), references
        for part in parts:
            if isinstance(part, dict) and depth <= _MAX_DEPTH:
                part, more = self._flattened(part, references, depth + 1)
                followed += more[len(references) :]
                for key, value in part.items():
                    match key, value, merged.setdefault(key, value):
                        case "properties", dict(), dict(own):
                            merged[key] = value | own
                        case "required", list(), list(own) if own is not value:
                            merged[key] = own + value
        return merged, followed

    def _target(self, reference: str) -> object:
        if self._room_chars < 0 or not reference.startswith("#/"):
            return None
        target: object = self._root
        for step in reference.split("/")[1:]:
            step = step.replace("~1", "/").replace("~0", "~")
            target = target.get(step) if isinstance(target, dict) else None
        self._room_chars -= len(json.dumps(target))
        return target

    def _name(self, name: str) -> str:
        if _ARGUMENT_NAME.fullmatch(name):
            return name
        return self.aliases.setdefault(name, _alias(name))


def _is_plain(key: str, value: object) -> bool:
    match key:
        case "type":
            return value in _TYPES
        case "description" | "format":
            return isinstance(value, str)
        case "enum":
            return isinstance(value, list) and bool(value)
        case "additionalProperties":
            return isinstance(value, bool)
    if key in _COUNTS:
        return type(value) is int and value >= 0
    return key == "default" or (key in _BOUNDS and type(value) in (int, float))


def _or_null(schema: Schema) -> Schema:
    about: Schema = {key: schema[key] for key in ("description", "default") if key in schema}
    rest = {key: value for key, value in schema.items() if key not in about}
    null = {"type": "null"}
    branches = rest["anyOf"] if rest.keys() == {"anyOf"} else [rest]
    return schema if not rest or null in branches else {"anyOf": [*branches, null], **about}
