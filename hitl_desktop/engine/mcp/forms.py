"""The form of a server's question. Its fields are asked one by one, as ordinary questions."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.text import name_key

MAX_FIELDS = 20
MAX_OPTIONS = 100
LEAVE_OUT = "Leave it out"

_YES_OR_NO = dict.fromkeys(("yes", "y", "true"), True) | dict.fromkeys(("no", "n", "false"), False)
_NUMBER = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")
_FORMATS: dict[str, tuple[str, Callable[[str], object]]] = {
    "email": ("an e-mail address", re.compile(r"[^@\s]+@[^@\s]+").fullmatch),
    "uri": ("an address such as https://example.com", re.compile(r"[\w+.-]+:\S+").fullmatch),
    "date": ("a date such as 2030-12-31", lambda text: str(date.fromisoformat(text)) == text),
    "date-time": (
        "a time such as 2030-12-31T18:00:00Z",
        lambda text: "T" in text and datetime.fromisoformat(text).tzinfo,
    ),
}


class FormField(BaseModel):
    """One property of the flat schema that the protocol allows. No `pattern` is ever run."""

    model_config = ConfigDict(frozen=True, alias_generator=to_camel, validate_by_name=True)

    name: str
    is_required: bool
    type: Literal["string", "number", "integer", "boolean", "array"] = "string"
    title: str | None = None
    description: str | None = None
    default: Any = None
    format: str | None = None
    options: list[tuple[Any, str]] = Field(max_length=MAX_OPTIONS)
    """Each value with its title."""
    minimum: Decimal | None = None
    maximum: Decimal | None = None
    min_length: int | None = None
    max_length: int | None = None
    min_items: int | None = None
    max_items: int | None = None

    @classmethod
    def all_of(cls, schema: Mapping[str, Any]) -> list[Self]:
        """Raises `ValueError` for a form that the protocol does not allow."""
        try:
            required, fields = schema.get("required") or (), []
            for name, given in schema.get("properties", {}).items():
                ours = {"name": name, "isRequired": name in required, "options": _options(given)}
                fields.append(cls.model_validate(given | ours))
        except (AttributeError, LookupError, TypeError) as error:
            raise ValueError("It is no flat form.") from error
        if len(fields) > MAX_FIELDS or any(e.type == "array" and not e.options for e in fields):
            raise ValueError("It is no small form.")
        return fields

    @property
    def label(self) -> str:
        return self.title or self.name

    @property
    def choices(self) -> tuple[str, ...]:
        offered = ["Yes", "No"] if self.type == "boolean" else [title for _, title in self.options]
        if self.default not in (None, "", []):
            offered.insert(0, self.in_words(self.default))
        return tuple(dict.fromkeys(offered if self.is_required else [*offered, LEAVE_OUT]))

    @property
    def wanted(self) -> str:
        """What an answer has to be, in words."""
        titles = ", ".join(title for _, title in self.options)
        if self.type == "array":
            count = _between(self.min_items, self.max_items) or "any"
            return f"{count} of these, with commas between them: {titles}"
        if self.options or self.type == "boolean":
            return f"one of these: {titles}" if self.options else "yes or no"
        if self.type != "string":
            kind = "a whole number" if self.type == "integer" else "a number"
            return ", ".join(filter(None, (kind, _between(self.minimum, self.maximum))))
        length = _between(self.min_length, self.max_length)
        kind = _FORMATS[self.format][0] if self.format in _FORMATS else "a text"
        return f"{kind}, of {length} characters" if length else kind

    def in_words(self, value: Any) -> str:
        if isinstance(value, list):
            return ", ".join(map(self.in_words, value))
        if isinstance(value, bool):
            return "Yes" if value else "No"
        return next((title for each, title in self.options if each == value), str(value))

    def read(self, text: str) -> Any:
        """The value to send, or None to leave it out."""
        if not self.is_required and name_key(text) == name_key(LEAVE_OUT):
            return None
        with suppress(ValueError, LookupError):
            if (value := self._value(text)) is not None:
                return value
        raise Refusal("bad_answer", f"Answer with {self.wanted}.")

    def _value(self, text: str) -> Any:
        if self.type == "array":
            parts = [text] if text in dict(self.options).values() else text.split(",")
            chosen = list(dict.fromkeys(self._option(each.strip()) for each in parts))
            return chosen if _is_within(len(chosen), self.min_items, self.max_items) else None
        if self.options:
            return self._option(text)
        if self.type == "boolean":
            return _YES_OR_NO[name_key(text).rstrip(".")]
        if self.type != "string":
            return self._number(text)
        has_form = self.format not in _FORMATS or _FORMATS[self.format][1](text)
        is_sound = has_form and _is_within(len(text), self.min_length, self.max_length)
        return text if is_sound else None

    def _option(self, text: str) -> Any:
        """A title that was clicked beats another option's value, or a title in other letters."""
        exact = [value for value, title in self.options if title == text]
        alike = [v for v, t in self.options if name_key(text) in (name_key(t), name_key(str(v)))]
        (value,) = exact or alike
        return value

    def _number(self, text: str) -> int | float | None:
        if not _NUMBER.fullmatch(text) or not _is_within(Decimal(text), self.minimum, self.maximum):
            return None
        if (number := Decimal(text)) == int(number):
            return int(number)
        is_exact = Decimal(repr(float(number))) == number  # JSON writers take it as a float.
        return float(number) if self.type == "number" and is_exact else None


def _options(schema: Mapping[str, Any]) -> list[tuple[Any, str]]:
    schema = schema.get("items", schema)
    if titled := schema.get("oneOf") or schema.get("anyOf"):
        options = [(each["const"], str(each.get("title") or each["const"])) for each in titled]
    else:
        values = schema.get("enum", [])
        options = list(zip(values, map(str, schema.get("enumNames") or values), strict=True))
    if len({title for _, title in options}) < len(dict(options)):
        return [(value, f"{title} ({value})") for value, title in options]
    return options


def _is_within(
    value: Decimal | int, least: Decimal | int | None, most: Decimal | int | None
) -> bool:
    return (least is None or value >= least) and (most is None or value <= most)


def _between(least: Decimal | int | None, most: Decimal | int | None) -> str:
    if least is None:
        return "" if most is None else f"at most {most}"
    return f"at least {least}" if most is None else f"{least} to {most}"
