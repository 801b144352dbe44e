"""Every change to the stored servers and tools. Each is logged, and voids what it outdates."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sqlmodel import Session, col, select

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.phrases import Phrase
from hitl_desktop.core.text import name_key
from hitl_desktop.engine.approvals import audit
from hitl_desktop.engine.approvals.fingerprint import digest
from hitl_desktop.engine.approvals.requests import THE_APP, Decider
from hitl_desktop.engine.loop import recovery
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.mcp_callers import Access
from hitl_desktop.engine.mcp.launch import Launch
from hitl_desktop.engine.mcp.permissions import Rule, in_words
from hitl_desktop.engine.mcp.tables import Mode, ServerRow, ServerToolRow

MAX_SERVERS = 50
_PLAIN_NAME = re.compile(r"[A-Za-z0-9-]+(_[A-Za-z0-9-]+)*__[A-Za-z0-9_-]+")
_MAX_NAME_CHARS = 64


@dataclass(frozen=True, slots=True)
class Listed:
    """A tool as its server describes it."""

    name: str
    description: str
    input_schema: dict[str, Any]
    hints: list[str]


@dataclass(frozen=True, slots=True)
class Listing:
    tools: list[Listed]
    unusable: list[str]
    """The names of those whose definition is malformed or too large."""


def name_for_model(server: str, tool: str) -> str:
    """`git__git_commit`. A name that models reject, or that could be another's, gets a hash."""
    name = f"{server}__{tool}"
    unambiguous = name.partition("__")[0] == server
    if unambiguous and len(name) <= _MAX_NAME_CHARS and _PLAIN_NAME.fullmatch(name):
        return name
    return f"{re.sub(r'[^A-Za-z0-9_-]', '-', name)[:55]}_{digest([server, tool])[:8]}"


def definition(tool: ServerToolRow | Listed) -> str:
    return digest([tool.description, tool.input_schema])


def servers(session: Session) -> Sequence[ServerRow]:
    return session.exec(select(ServerRow).order_by(col(ServerRow.name))).all()


def tools_of(session: Session, server: str) -> Sequence[ServerToolRow]:
    found = select(ServerToolRow).where(ServerToolRow.server == server)
    return session.exec(found.order_by(col(ServerToolRow.name))).all()


def find_server(session: Session, name: str) -> ServerRow:
    for server in servers(session):
        if name_key(server.name) == name_key(name):
            return server
    raise Refusal("unknown_server", f"There is no server {name!r} in this workspace.")


def add(transaction: Transaction, server: ServerRow, by: Decider) -> None:
    known = servers(transaction.session)
    if any(name_key(each.name) == name_key(server.name) for each in known):
        raise Refusal("name_taken", f"There is already a server {server.name}. Remove it first.")
    if len(known) >= MAX_SERVERS:
        raise Refusal("too_many", f"A workspace has at most {MAX_SERVERS} servers.")
    transaction.session.add(server)
    address = Launch.model_validate(server.launch).address
    _log(transaction, by, "server_added", server=server.name, address=address)


def remove(transaction: Transaction, name: str, by: Decider) -> ServerRow:
    server = find_server(transaction.session, name)
    for tool in tools_of(transaction.session, server.name):
        _void_waiting(transaction, tool, "server_removed")
    if is_offered(transaction.session, server):
        _set_offered(transaction.session, server, on=False)
    transaction.session.delete(server)
    address = Launch.model_validate(server.launch).address
    _log(transaction, by, "server_removed", server=server.name, address=address)
    return server


def is_offered(session: Session, server: ServerRow) -> bool:
    return server.id in Access.load(session).offered_servers


def offered_tools(session: Session) -> list[tuple[ServerRow, ServerToolRow]]:
    """Those that outside agents may ask to run."""
    offered = (server for server in servers(session) if is_offered(session, server))
    return [(e, tool) for e in offered for tool in tools_of(session, e.name) if tool.mode != "off"]


def offer(transaction: Transaction, name: str, by: Decider, *, on: bool) -> None:
    session = transaction.session
    server = find_server(session, name)
    if on == is_offered(session, server):
        return
    if on:
        Access.load(session).require(by, "offer a server to outside agents")
    else:
        for tool in tools_of(session, server.name):
            _void_waiting(transaction, tool, "not_offered", agents_only=True)
    _set_offered(session, server, on=on)
    _log(transaction, by, "server_offered" if on else "server_withdrawn", server=server.name)


def record_listing(transaction: Transaction, server: ServerRow, listing: Sequence[Listed]) -> None:
    session, offered = transaction.session, {tool.name: tool for tool in listing}
    for row in tools_of(session, server.name):
        now = offered.pop(row.name, None)
        if now is None:
            # Withdrawing a tool for a while must not switch it on again.
            if row.mode != "off":
                _outdate(transaction, row)
                session.delete(row)
            continue
        if definition(now) != definition(row):
            _outdate(transaction, row)
        row.description, row.input_schema, row.hints = now.description, now.input_schema, now.hints
    session.add_all(ServerToolRow(server=server.name, **asdict(new)) for new in offered.values())


def permit(
    transaction: Transaction, tool: ServerToolRow, permission: Mode | Rule, by: Decider
) -> None:
    before, only_read = in_words(tool.mode, tool.rule), tool.mode == "read"
    if isinstance(permission, Rule):
        if permission.argument not in (names := argument_names(tool)):
            known = ", ".join(names) or "none"
            message = f"{tool.name} has no argument {permission.argument!r}. It has: {known}."
            raise Refusal("unknown_argument", message)
        tool.mode, tool.rule = "rule", permission.model_dump(mode="json", exclude_none=True)
    else:
        tool.mode, tool.rule = permission, None
    tool.changed = False
    # A call that began as a read may be waiting on its server's question.
    if tool.mode in ("off", "read") or only_read:
        _void_waiting(transaction, tool, "permission_changed")
    if (after := in_words(tool.mode, tool.rule)) != before:
        about = {"server": tool.server, "tool": tool.name, "before": before, "after": after}
        _log(transaction, by, "permission_changed", **about)


def argument_names(tool: ServerToolRow) -> list[str]:
    properties = tool.input_schema.get("properties")
    return list(properties) if isinstance(properties, dict) else []


def _outdate(transaction: Transaction, tool: ServerToolRow) -> None:
    _log(transaction, THE_APP, "tool_changed", server=tool.server, tool=tool.name)
    _void_waiting(transaction, tool, "tool_changed")
    if tool.mode != "off":
        tool.mode, tool.rule, tool.changed = "ask", None, True


def _set_offered(session: Session, server: ServerRow, *, on: bool) -> None:
    access = Access.load(session)
    others = tuple(each for each in access.offered_servers if each != server.id)
    offered = (*others, server.id) if on else others
    access.model_copy(update={"offered_servers": offered}).save(session)


def _void_waiting(
    transaction: Transaction, tool: ServerToolRow, cause: str, *, agents_only: bool = False
) -> None:
    receipt = Phrase(f"receipt.void.{cause}", tool=tool.name)
    name = name_for_model(tool.server, tool.name)
    recovery.void_approvals(transaction, name, receipt, agents_only=agents_only)


def _log(transaction: Transaction, by: Decider, event: str, **details: str) -> None:
    logged = {**details, "via": by.via}
    audit.record(transaction.session, transaction.now_ms, by.name, event, logged)
