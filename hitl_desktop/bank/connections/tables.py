from typing import Any, Literal

from sqlalchemy import JSON, String
from sqlmodel import Field

from hitl_desktop.engine.storage.tables import Row

Kind = Literal["simplefin", "folder"]


class ConnectionRow(Row, table=True):
    """A folder's name is its path. A feed's secret is in the keyring, under its id."""

    __tablename__ = "connection"

    id: str = Field(primary_key=True)
    kind: Kind = Field(sa_type=String)
    name: str
    created_ms: int
    synced_ms: int | None = None
    error: str | None = None
    needs_answer: bool = False
    requests_ms: list[int] = Field(default=[], sa_type=JSON)
    """When it asked the server in the last day, noted before each request."""


class FolderFileRow(Row, table=True):
    """A watched folder's file that was read. It outlives the file, so none is read twice."""

    __tablename__ = "folder_file"

    id: int = Field(default=None, primary_key=True)
    connection_id: str = Field(foreign_key="connection.id", index=True)
    name: str
    size: int
    modified_ns: int
    sha256: str = Field(index=True)
    """Empty if it could not be read."""
    taken: list[dict[str, Any]] = Field(sa_type=JSON)
    """What became of it, or of each file inside it."""
    is_waiting: bool = Field(default=False, index=True)
    """A statement that the person has neither imported nor put aside."""
