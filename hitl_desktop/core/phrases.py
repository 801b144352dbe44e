"""What the app says, as a code with typed values. `resources/phrases.toml` has the words."""

import tomllib
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import cache
from string import Formatter
from typing import Any, Self

from pydantic_core import CoreSchema, core_schema

from hitl_desktop.core.money import Money
from hitl_desktop.core.paths import resource_path
from hitl_desktop.core.text import storable

Value = str | int | Money | date | tuple[str, ...]
"""A text may itself be a phrase. A template joins a tuple with its format, as in `{names:, }`."""


class Phrase(str):
    """As a string it is the wording for commands, JSON and models. The window words it anew."""

    code: str
    values: Mapping[str, Value]

    def __new__(cls, code: str, /, **values: Value) -> Self:
        phrase = super().__new__(cls, _worded(code, values, str, str))
        phrase.code, phrase.values = code, values
        return phrase

    def worded(self, money: Callable[[Money], str], day: Callable[[date], str]) -> str:
        return _worded(self.code, self.values, money, day)

    def stored(self) -> dict[str, Any]:
        return {"code": self.code, "values": {k: _stored(v) for k, v in self.values.items()}}

    def __str__(self) -> str:
        return self  # So that it is still a phrase as `str(error)`.

    def __reduce__(self) -> tuple[Any, ...]:
        return from_stored, (self.stored(),)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> CoreSchema:
        as_text = core_schema.plain_serializer_function_ser_schema(str.__str__)
        return core_schema.is_instance_schema(cls, serialization=as_text)


def verbatim(text: str) -> Phrase:
    """For words that are not the app's, such as a model's or an error's."""
    return text if isinstance(text, Phrase) else Phrase("text", text=text)


def sentences(parts: Iterable[str]) -> Phrase:
    return Phrase("sentences", parts=tuple(filter(None, parts)))


def lines(parts: Iterable[str]) -> Phrase:
    return Phrase("lines", parts=tuple(filter(None, parts)))


def from_stored(stored: Mapping[str, Any]) -> Phrase:
    return Phrase(stored["code"], **{k: _loaded(v) for k, v in stored["values"].items()})


def _stored(value: Value) -> Any:
    match value:
        case Phrase():
            return value.stored()
        case Money():
            return {"minor": value.minor, "currency": value.currency}
        case date():
            return {"day": value.isoformat()}
        case tuple():
            return list(map(_stored, value))
    return storable(value) if isinstance(value, str) else value


def _loaded(stored: Any) -> Any:
    match stored:
        case {"code": _}:
            return from_stored(stored)
        case {"minor": minor, "currency": currency}:
            return Money(minor, currency)
        case {"day": day}:
            return date.fromisoformat(day)
        case list():
            return tuple(map(_loaded, stored))
    return stored


def _worded(
    code: str,
    values: Mapping[str, Value],
    money: Callable[[Money], str],
    day: Callable[[date], str],
) -> str:
    def word(value: Value, form: str = "") -> str:
        match value:
            case Phrase():
                return value.worded(money, day)
            case Money():
                return money(value)
            case date():
                return day(value)
            case tuple():
                return form.join(map(word, value))
        return format(value, form)

    return "".join(
        [words + word(values[name], form) if name else words for words, name, form in _parts(code)]
    )


@cache
def _parts(code: str) -> list[tuple[str, str | None, str]]:
    return [
        (words, name, form or "") for words, name, form, _ in Formatter().parse(templates()[code])
    ]


@cache
def templates() -> dict[str, str]:
    """By code: a table's name, a dot and the key."""
    tables = tomllib.loads(resource_path("phrases.toml").read_text(encoding="utf-8"))
    return {
        f"{name}.{key}".removeprefix("plain."): words
        for name, table in tables.items()
        for key, words in table.items()
    }
