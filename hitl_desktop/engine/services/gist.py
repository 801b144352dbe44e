"""A call in short, for lists and never for deciding."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from hitl_desktop.core.phrases import Phrase
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.reviews import review_action

_MAX_CHARS = 160
_MAX_VALUE_CHARS = 80
_MAX_VALUES = 50
# The words of an argument's name, the most telling first. Other names go in the gap.
_RANKS = (
    ("command", "cmd", "script", "code", "sql", "query"),
    ("amount", "total", "price"),
    ("to", "recipient", "recipients", "url", "path", "paths", "file", "files", "filename"),
    ("subject", "title", "message", "name", "branch"),
    (),
    ("body", "content", "text", "description"),
    ("repo", "repository", "cwd", "directory", "folder", "timeout"),  # Alike from call to call.
)
_RANK_OF = {word: rank for rank, words in enumerate(_RANKS) for word in words}
_OTHER = _RANKS.index(())
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def headline(transaction: Transaction, tool: str, details: Mapping[str, Any]) -> Phrase:
    """A list has no use for the dialog's rows, of which one call can have thousands."""
    bare = {**details, "arguments": {}, "pause": {}} if "arguments" in details else details
    return review_action(transaction.session, transaction.toolbox, tool, bare).action_label


def gist(arguments: Mapping[str, Any]) -> str:
    """The arguments on one line, the telling ones first."""
    values = sorted(islice(_values(arguments), _MAX_VALUES), key=lambda each: _rank(each[0]))
    parts = (f"{name}: {_cut(text, _MAX_VALUE_CHARS)}" for name, text in values)
    return _cut(" · ".join(parts), _MAX_CHARS)


def _values(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    """Each value that says something, under the nearest name."""
    if isinstance(value, Mapping):
        for key, each in value.items():
            yield from _values(each, key[:_MAX_VALUE_CHARS])
    elif isinstance(value, list):
        first = value[:_MAX_VALUES]
        if any(isinstance(each, Mapping | list) for each in first):
            for each in first:
                yield from _values(each, name)
        elif first:
            yield name, ", ".join(map(_text, first))
    elif value not in (None, ""):
        yield name, _text(value)


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _rank(name: str) -> int:
    """The duller word counts: `repo_path` is a repository."""
    known = (_RANK_OF.get(word.lower()) for word in _WORD.findall(name))
    return max((each for each in known if each is not None), default=_OTHER)


def _cut(text: str, max_chars: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= max_chars else line[: max_chars - 1].rstrip() + "…"
