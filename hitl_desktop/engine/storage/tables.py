import json
from collections.abc import Iterable
from typing import Any, TypeVar

from sqlalchemy import JSON, CheckConstraint, Dialect, String, TypeDecorator
from sqlmodel import Field, SQLModel

from hitl_desktop.core.phrases import Phrase, from_stored

R = TypeVar("R", bound=SQLModel)

APPEND_ONLY = {"append_only": True}
"""Table `info` for tables whose triggers refuse every UPDATE and DELETE."""


def one_of(table: str, column: str, values: tuple[str, ...]) -> CheckConstraint:
    listed = ", ".join(f"'{value}'" for value in values)
    return CheckConstraint(f"{column} IN ({listed})", name=f"{table}_{column}_is_known")


class PhraseType(TypeDecorator[Phrase]):
    impl, cache_ok = String, True

    def process_bind_param(self, value: Phrase | None, _: Dialect) -> str | None:
        return None if value is None else json.dumps(value.stored())

    def process_result_value(self, value: str | None, _: Dialect) -> Phrase | None:
        return None if value is None else from_stored(json.loads(value))


class Records(TypeDecorator[list[Any]]):
    """A list of dataclasses of one kind, whose fields are phrases and plain values."""

    impl, cache_ok = JSON, True

    def __init__(self, kind: type) -> None:
        super().__init__()
        self.kind = kind

    def process_bind_param(self, value: list[Any] | None, _: Dialect) -> list[Any]:
        fields = ({name: getattr(each, name) for name in each.__slots__} for each in value or ())
        return [
            {k: v.stored() if isinstance(v, Phrase) else v for k, v in e.items()} for e in fields
        ]

    def process_result_value(self, value: list[Any] | None, _: Dialect) -> list[Any]:
        return [
            self.kind(**{k: from_stored(v) if isinstance(v, dict) else v for k, v in each.items()})
            for each in value or ()
        ]


class Row(SQLModel):
    """The base of every table. A table validates nothing, so its validator is not built."""

    model_config = {"defer_build": True}


def untracked(kind: type[R], values: Iterable[tuple[str, Any]]) -> R:
    row = object.__new__(kind)
    vars(row).update(values)
    for slot in ("__pydantic_extra__", "__pydantic_private__", "__pydantic_fields_set__"):
        object.__setattr__(row, slot, None)  # Comparing two rows reads them.
    return row


class SettingRow(Row, table=True):
    __tablename__ = "setting"

    key: str = Field(primary_key=True)
    value: dict[str, Any] = Field(sa_type=JSON)
