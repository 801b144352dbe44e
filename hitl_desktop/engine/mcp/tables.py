"""The servers that the person added, and their tools as last seen."""

from typing import Any, Literal, get_args

from sqlalchemy import JSON, String
from sqlmodel import Field

from hitl_desktop.engine.storage.tables import Row, one_of

Mode = Literal["ask", "rule", "read", "off"]


class ServerRow(Row, table=True):
    __tablename__ = "mcp_server"

    name: str = Field(primary_key=True)
    id: str
    """New each time that the server is added. Its secrets are filed under it."""
    launch: dict[str, Any] = Field(sa_type=JSON)
    """How to reach it, with a `${NAME}` in place of each secret."""
    problem: str | None = None
    """Why the last try to list its tools failed."""


class ServerToolRow(Row, table=True):
    __tablename__ = "mcp_tool"
    __table_args__ = (one_of("mcp_tool", "mode", get_args(Mode)),)

    server: str = Field(foreign_key="mcp_server.name", ondelete="CASCADE", primary_key=True)
    name: str = Field(primary_key=True)
    description: str
    input_schema: dict[str, Any] = Field(sa_type=JSON)
    hints: list[str] = Field(sa_type=JSON)
    mode: Mode = Field(default="ask", sa_type=String)
    rule: dict[str, Any] | None = Field(default=None, sa_type=JSON)
    changed: bool = False
    """The server redefined it, and the person has not chosen a permission since."""
