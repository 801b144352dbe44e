"""Any call's values as labelled rows. Nothing is left out, and the number of rows is bounded."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count, islice
from typing import Any

from hitl_desktop.core.review import Fact, Style
from hitl_desktop.core.shapes import MAX_NAME_CHARS, Shape, words_of

MAX_ROWS = 120
INTO = " › "

_LINE_CHARS = 100
_CODE_NAMES = ("args", "argv", "cmd", "code", "command", "diff", "patch", "regex", "script", "sql")
_NEW_FOR_OLD = {
    "old": "new",
    "before": "after",
    "search": "replace",
    "find": "replace",
    "original": "updated",
}
_WORDS = {"true": "Yes", "false": "No"}
_BLANKS = {"null": "Nothing", '""': "Empty text", "[]": "Empty list", "{}": "Empty object"}


def call_facts(values: Mapping[str, Any], shape: Shape) -> list[Fact]:
    """Where there are too many values for a row each, the largest arguments are listed as JSON."""
    if len(values) > MAX_ROWS or _has_long_name(values):
        return [Fact("Arguments", _listing(values), style="code")]
    rows = {
        name: list(islice(_rows(each, shape.child(name), (), name), MAX_ROWS + 1))
        for name, each in values.items()
    }
    listed: set[str] = set()
    while sum(map(len, rows.values())) > MAX_ROWS:
        largest = max(rows, key=lambda name: len(rows[name]))
        listed.add(largest)
        del rows[largest][1:]
    shown = {name: _listing(each) if name in listed else each for name, each in values.items()}
    return list(_members(shown, shape, (), listed))


def in_order(facts: Iterable[Fact]) -> tuple[Fact, ...]:
    """Rows with no heading go first, so none seems to be under one. No two share a label."""
    labelled: dict[str, Fact] = {}
    for fact in sorted(facts, key=lambda each: bool(each.group)):
        labels = (f"{fact.label} ({number})" if number > 1 else fact.label for number in count(1))
        label = next(each for each in labels if each not in labelled)
        labelled[label] = replace(fact, label=label)
    return tuple(labelled.values())


def is_long(text: str) -> bool:
    return len(text) > _LINE_CHARS or "\n" in text


def is_code(name: str) -> bool:
    return any(each in _CODE_NAMES for each in words_of(name)[-1:])


def _members(
    values: Mapping[str, Any], shape: Shape, path: tuple[str, ...], listed: Iterable[str] = ()
) -> Iterator[Fact]:
    pairs = _pairs(values)
    place = {name: position for position, name in enumerate(shape.properties)}
    for name in sorted(values, key=lambda e: (_has_heading(values[e]), place.get(e, len(place)))):
        here = (*path, shape.label(name))
        if name in pairs:
            yield _fact(here, values[name], "old")
            yield _fact((*path, shape.label(pairs[name])), values[pairs[name]], "new")
        elif name in listed:
            yield _fact(here, values[name], "code")
        elif name not in pairs.values():
            yield from _rows(values[name], shape.child(name), here, name)


def _rows(value: Any, shape: Shape, path: tuple[str, ...], name: str) -> Iterator[Fact]:
    if isinstance(value, dict) and (len(value) > MAX_ROWS or _has_long_name(value)):
        yield _fact(path, _listing(value), "code")
    elif isinstance(value, dict) and value:
        yield from _members(value, shape, path)
    elif _has_heading(value):
        numbered = sorted(enumerate(value[: MAX_ROWS + 1]), key=lambda e: _has_heading(e[1]))
        for position, each in numbered:
            yield from _rows(each, shape.item(position), (*path, str(position + 1)), name)
    elif isinstance(value, list) and value:
        items = (_one_line(each, shape.item(position)) for position, each in enumerate(value))
        if is_code(name):
            yield _fact(path, "\n".join(items), "code")
        else:
            yield _fact(path, "\n".join(f"• {each}" for each in items), "plain")
    elif isinstance(value, str) and value and (is_long(value) or is_code(name)):
        yield _fact(path, value, "code")
    else:
        is_blank = json.dumps(value) in _BLANKS
        yield _fact(path, _one_line(value, shape), "blank" if is_blank else "plain")


def _fact(path: tuple[str, ...], text: str, style: Style) -> Fact:
    return Fact(INTO.join(path), text, style=style, group=INTO.join(path[:-1]))


def _one_line(value: Any, shape: Shape) -> str:
    if not isinstance(value, str) or not value:
        written = json.dumps(value)
        return _WORDS.get(written) or _BLANKS.get(written, written)
    # The text "No" is not false, and a space at either end cannot be seen.
    is_a_word = value in (*_WORDS.values(), *_BLANKS.values())
    if is_a_word or value != value.strip() or (shape.types and "string" not in shape.types):
        return f"The text “{value}”"
    return value


def _has_heading(value: Any) -> bool:
    """A short list of short values is one row."""
    if isinstance(value, list):
        return len(value) > MAX_ROWS or any(
            isinstance(each, dict | list) or (isinstance(each, str) and is_long(each))
            for each in value
        )
    return isinstance(value, dict) and 0 < len(value) <= MAX_ROWS and not _has_long_name(value)


def _has_long_name(values: Mapping[str, Any]) -> bool:
    """It would be repeated in the label of every row below it."""
    return any(len(name) > MAX_NAME_CHARS for name in values)


def _pairs(values: Mapping[str, Any]) -> dict[str, str]:
    """The name of each new text, by that of the old one that it replaces."""
    texts = {tuple(words_of(name)): name for name, each in values.items() if isinstance(each, str)}
    pairs: dict[str, str] = {}
    for words, old in texts.items():
        new = texts.get(tuple(_NEW_FOR_OLD.get(each, each) for each in words), old)
        if values[new] != values[old] and new not in pairs.values():
            pairs[old] = new
    return pairs


def _listing(value: Any) -> str:
    """JSON with a line for each member. Indenting every level could make it far longer."""

    def written(each: object) -> str:
        return json.dumps(each, ensure_ascii=False)

    if isinstance(value, dict):
        return "\n".join(f"{written(name)}: {written(each)}" for name, each in value.items())
    if any(isinstance(each, dict | list) for each in value):
        return "\n".join(map(written, value))
    return written(value)
