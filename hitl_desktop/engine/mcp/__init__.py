"""MCP servers as tools. This package loads once a server is added, and the SDK once one is used."""

from sqlalchemy import text
from sqlmodel import Session


def has_servers(session: Session) -> bool:
    return bool(session.scalar(text("SELECT count(*) FROM mcp_server")))
