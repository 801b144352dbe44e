from typing import Literal

from sqlalchemy import JSON, String
from sqlmodel import Field

from hitl_desktop.engine.storage.tables import Row

Kind = Literal["simplefin"]


class ConnectionRow(Row, table=True):
    """Its secret is in the keyring, under its id. How far it has got follows from its imports."""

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
