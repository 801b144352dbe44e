"""SQLModel statements that are compiled once and run straight on the driver.

A run makes some fifty small queries, and the ORM's bookkeeping costs ten times what SQLite does
for each. So the journal, requests and the log use these, in the same transaction as the ORM.
Their rows are not tracked: assigning to one raises, and `update` is the way to change it.
"""

import sqlite3
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from typing import Any, Generic, ParamSpec, TypeVar, cast

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite
from sqlmodel import Session, SQLModel
from sqlmodel.sql.expression import SelectOfScalar

from hitl_desktop.engine.storage.tables import untracked

R = TypeVar("R", bound=SQLModel)
P = ParamSpec("P")

_DIALECT = sqlite.dialect(paramstyle="named")

DRIVER = "driver"
"""The key of a session's own SQLite connection, in its `info`."""


def in_transaction(session: Session) -> sqlite3.Connection:
    """The session's driver, with all that the ORM had pending written."""
    session.flush()
    driver: sqlite3.Connection = session.info[DRIVER]
    if not driver.in_transaction:
        # After some errors SQLite rolls back by itself. Going on would commit half of the work.
        raise sqlite3.OperationalError("the transaction was rolled back")
    return driver


class Columns:
    """A query for plain tuples. Its `bindparam`s are given by name when it runs."""

    def __init__(self, statement: Any) -> None:
        self._statement = statement

    def all(self, session: Session, **parameters: str | int) -> list[Any]:
        sql, constants = self._compiled
        return in_transaction(session).execute(sql, constants | parameters).fetchall()

    @cached_property
    def _compiled(self) -> tuple[str, dict[str, Any]]:
        compiled = self._statement.compile(dialect=_DIALECT)
        return str(compiled), dict(compiled.params)


class Rows(Generic[R]):
    """A query for whole rows of one table."""

    def __init__(self, statement: SelectOfScalar[R]) -> None:
        self._kind: type[R] = statement.column_descriptions[0]["entity"]
        self._columns = Columns(statement)

    def all(self, session: Session, **parameters: str | int) -> list[R]:
        table = _table_of(self._kind)
        found = self._columns.all(session, **parameters)
        return [untracked(self._kind, table.read(values).items()) for values in found]

    def first(self, session: Session, **parameters: str | int) -> R | None:
        return next(iter(self.all(session, **parameters)), None)


def insert(session: Session, kind: Callable[P, R], /, *_: P.args, **values: P.kwargs) -> R:
    """Add a row. The values are those of the table's class, and are type-checked as such."""
    row_class = cast(type[R], kind)
    table = _table_of(row_class)
    row = table.defaults | values
    row_id = in_transaction(session).execute(table.insert_sql, table.write(row)).lastrowid
    if row[table.key] is None:
        row[table.key] = row_id
    return untracked(row_class, row.items())


def update(session: Session, row: SQLModel, /, **values: Any) -> None:
    """Change some columns, in the database and in `row`."""
    table = _table_of(type(row))
    identified = table.write(values) | {"row_key": getattr(row, table.key)}
    in_transaction(session).execute(_update_sql(table, tuple(values)), identified)
    vars(row).update(values)


class _Table:
    def __init__(self, kind: type[SQLModel]) -> None:
        self.table = SQLModel.metadata.tables[str(kind.__tablename__)]
        (self.key,) = self.table.primary_key.columns.keys()
        self.insert_sql = str(sa.insert(self.table).compile(dialect=_DIALECT))
        fields = kind.model_fields.items()
        self.defaults = {name: each.default for name, each in fields if not each.is_required()}
        types = {column.name: column.type.dialect_impl(_DIALECT) for column in self.table.columns}
        self._writers = {name: each.bind_processor(_DIALECT) for name, each in types.items()}
        self._readers = {
            name: each.result_processor(_DIALECT, None) for name, each in types.items()
        }

    def write(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return {
            name: convert(value)
            if (convert := self._writers[name]) and value is not None
            else value
            for name, value in values.items()
        }

    def read(self, values: Iterable[Any]) -> dict[str, Any]:
        return {
            name: convert(value) if convert else value
            for (name, convert), value in zip(self._readers.items(), values, strict=True)
        }


@cache
def _table_of(kind: type[SQLModel]) -> _Table:
    return _Table(kind)


@cache
def _update_sql(table: _Table, names: tuple[str, ...]) -> str:
    statement = sa.update(table.table).where(table.table.c[table.key] == sa.bindparam("row_key"))
    return str(statement.compile(dialect=_DIALECT, column_keys=list(names)))
