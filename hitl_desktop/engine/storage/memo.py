"""Keeps what was worked out from some tables, across transactions, until one of them changes.

Which tables a function reads is taken from the statements that it runs, so no list can be wrong.
The loop's prepared statements bypass this: never remember what rests on runs, requests or the log.
"""

import re
import sqlite3
from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from sqlalchemy import Connection, event
from sqlmodel import Session
from sqlmodel.sql.expression import SelectOfScalar

from hitl_desktop.engine.storage.tables import Row, untracked

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R", bound=Row)

MEMO = "memo"
"""The key of the connection's memo, in a session's `info`."""

_MAX_VALUES = 50_000
_WRITTEN = re.compile(r'\b(?:INTO|UPDATE) "?(\w+)')
_ENDS_ALL = re.compile(r"\b(?:DELETE|ROLLBACK)\b")  # A deletion may cascade.


class Memo:
    def __init__(self, driver: sqlite3.Connection, connection: Connection) -> None:
        self._driver = driver
        self._values: dict[Hashable, tuple[Any, set[str]]] = {}
        self.last: dict[Hashable, tuple[object, Any]] = {}
        self._reading: list[set[str]] = []
        self._version: int | None = None
        self._is_checked = self._has_written = False
        event.listen(connection, "before_cursor_execute", self._saw)

    def end(self, *, committed: bool) -> None:
        """Call it after each transaction."""
        if self._has_written and not committed:
            self._values.clear()
        self._is_checked = self._has_written = False

    def value(self, key: Hashable, work: Callable[[], T]) -> T:
        if not self._is_checked:  # Another process may have written.
            (version,) = self._driver.execute("PRAGMA data_version").fetchone()
            if version != self._version or len(self._values) > _MAX_VALUES:
                self._values.clear()
            self._version, self._is_checked = version, True
        if key not in self._values:
            self._reading.append(tables := set[str]())
            try:
                self._values[key] = work(), tables
            finally:
                self._reading.pop()
                if self._reading:  # The caller may catch a refusal, and so depend on it.
                    self._reading[-1] |= tables
        found, tables = self._values[key]
        if self._reading:
            self._reading[-1] |= tables
        return cast(T, found)

    def _saw(self, _connection: object, _cursor: object, statement: str, *_: object) -> None:
        read, written = _tables_in(statement)
        if written is None:
            self._values, self._has_written = {}, True
        elif written:
            kept = {key: e for key, e in self._values.items() if written.isdisjoint(e[1])}
            self._values, self._has_written = kept, True
        elif self._reading:
            self._reading[-1] |= read


def remembered(work: Callable[Concatenate[Session, P], T]) -> Callable[Concatenate[Session, P], T]:
    """Its result is shared, so nobody may change it, and it must hold no row that the ORM tracks.

    `session.get` may run no statement, so it reads with queries alone.
    """

    @wraps(work)
    def recall(session: Session, /, *arguments: P.args, **named: P.kwargs) -> T:
        session.flush()
        memo: Memo = session.info[MEMO]
        key = work, arguments, *named.items()
        return memo.value(key, lambda: work(session, *arguments, **named))

    return recall


def reused(session: Session, key: Hashable, inputs: object, work: Callable[[], T]) -> T:
    """The last result, if the inputs have come out equal although their tables changed.

    `work` must depend on nothing else.
    """
    last = session.info[MEMO].last
    if key not in last or last[key][0] != inputs:
        if len(last) > _MAX_VALUES:
            last.clear()
        last[key] = inputs, work()
    return cast(T, last[key][1])


def snapshot(session: Session, rows: SelectOfScalar[R]) -> list[R]:
    """Whole rows that outlive the transaction. Assigning to one raises."""
    session.flush()
    kind = rows.column_descriptions[0]["entity"]
    found = session.connection().execute(rows)
    names = list(found.keys())
    return [untracked(kind, zip(names, each, strict=True)) for each in found]


@lru_cache(maxsize=2048)
def _tables_in(statement: str) -> tuple[frozenset[str], frozenset[str] | None]:
    """Those that it may read, and those that it writes. None stands for any."""
    read = Row.metadata.tables.keys() & re.findall(r"(?<![.\w])\w+", statement)
    is_any = _ENDS_ALL.search(statement)
    return frozenset(read), None if is_any else frozenset(_WRITTEN.findall(statement))
