from typing import Any

from sqlalchemy import JSON, CheckConstraint
from sqlmodel import Field, SQLModel

APPEND_ONLY = {"append_only": True}
"""Table `info` for tables whose triggers refuse every UPDATE and DELETE."""


def one_of(table: str, column: str, values: tuple[str, ...]) -> CheckConstraint:
    listed = ", ".join(f"'{value}'" for value in values)
    return CheckConstraint(f"{column} IN ({listed})", name=f"{table}_{column}_is_known")


class Row(SQLModel):
    """The base of every table. A table validates nothing, so its validator is not built."""

    model_config = {"defer_build": True}


class SettingRow(Row, table=True):
    __tablename__ = "setting"

    key: str = Field(primary_key=True)
    value: dict[str, Any] = Field(sa_type=JSON)
