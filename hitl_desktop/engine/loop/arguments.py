"""Reads a model's JSON into a tool's typed arguments, strictly and within limits."""

import json
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NoReturn, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.text import storable
from hitl_desktop.engine.loop.limits import MAX_ARGUMENT_CHARS, MAX_ARGUMENT_DEPTH

A = TypeVar("A", bound=BaseModel)

_ERRORS_SHOWN = 5
_TOO_DEEP = f"they nest deeper than {MAX_ARGUMENT_DEPTH} levels"


def parse_object(text: str) -> dict[str, Any]:
    """Fractions become `Decimal`, so no amount ever passes through a float."""
    if len(text) > MAX_ARGUMENT_CHARS:
        _refuse(f"they are longer than {MAX_ARGUMENT_CHARS:,} characters")
    try:
        value = json.loads(
            text.strip() or "{}",
            parse_float=Decimal,
            parse_constant=lambda name: _refuse(f"{name} is not a number"),
            object_pairs_hook=_without_repeats,
        )
    except RecursionError:
        _refuse(_TOO_DEEP)
    except (ValueError, ArithmeticError) as error:
        _refuse(f"they are not valid JSON ({error})")
    if not isinstance(value, dict):
        _refuse("they are not a JSON object")
    _check_nested(value, depth=1)
    return value


def as_json(arguments: Mapping[str, Any]) -> str:
    """At their shortest, so that arguments which were within the limit once still are."""
    return json.dumps(arguments, ensure_ascii=False, separators=(",", ":"))


def parse_arguments(kind: type[A], text: str) -> A:
    fields = {field.alias or name: field for name, field in kind.model_fields.items()}
    optional = {name for name, field in fields.items() if not field.is_required()}
    # Models write null or "" for what they mean to leave out.
    given = {
        k: v for k, v in parse_object(text).items() if k not in optional or v not in (None, "")
    }
    try:
        return kind.model_validate(given, extra="forbid")
    except ValidationError as error:
        errors = error.errors()[:_ERRORS_SHOWN]
        problems = [
            f"{'.'.join(map(str, each['loc']))[:80]}: {each['msg'].removeprefix('Value error, ')}"
            for each in errors
        ]
        if any(each["type"] in ("extra_forbidden", "missing") for each in errors):
            problems.append(f"the tool takes {', '.join(fields) or 'none'}")
        _refuse("; ".join(problems))


def schema_for_model(kind: type[BaseModel]) -> dict[str, Any]:
    return kind.model_json_schema(schema_generator=_ShortSchema)


class _ShortSchema(GenerateJsonSchema):
    """Leaves out titles and null branches, which cost tokens and confuse small models."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        if schema.get("default") is None:
            return self.generate_inner(schema["schema"])
        return super().default_schema(schema)

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        generated = super().model_schema(schema)
        generated.pop("title", None)
        return generated


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) != len(pairs):
        _refuse("a name appears twice in one object")
    return value


def _check_nested(value: object, depth: int) -> None:
    if isinstance(value, str) and storable(value) != value:
        _refuse("they hold text that is not valid Unicode")
    if isinstance(value, dict | list):
        if depth > MAX_ARGUMENT_DEPTH:
            _refuse(_TOO_DEEP)
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_nested(inner, depth + 1)


def _refuse(cause: str) -> NoReturn:
    raise Refusal("invalid_arguments", f"The arguments are invalid: {cause}.") from None
