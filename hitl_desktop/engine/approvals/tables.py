from typing import Any, Literal, get_args

from sqlalchemy import JSON, Index, String, text
from sqlmodel import Field

from hitl_desktop.engine.storage.tables import APPEND_ONLY, Row, one_of

RequestKind = Literal["approval", "confirmation", "question"]
RequestStatus = Literal[
    "pending", "approved", "declined", "answered", "edited", "expired", "cancelled", "void"
]


class RequestRow(Row, table=True):
    """A pause. It is all that waits: no task or dialog has to outlive the process."""

    __tablename__ = "request"
    __table_args__ = (
        one_of("request", "kind", get_args(RequestKind)),
        one_of("request", "status", get_args(RequestStatus)),
        Index("one_waits_per_run", "run_id", unique=True, sqlite_where=text("status = 'pending'")),
    )

    number: int = Field(default=None, primary_key=True)
    id: str = Field(unique=True)
    conversation_id: str
    run_id: int = Field(foreign_key="run.id", ondelete="CASCADE", index=True)
    turn_id: int
    call_id: str
    kind: RequestKind = Field(sa_type=String)
    tool: str
    arguments: dict[str, Any] = Field(sa_type=JSON)
    """What the tool runs with again after a yes."""
    details: dict[str, Any] = Field(sa_type=JSON)
    """The resolved call. The dialog is drawn from it, and the fingerprint covers it."""
    fingerprint: str
    reasons: list[dict[str, str]] = Field(sa_type=JSON)
    findings: list[dict[str, str]] | None = Field(default=None, sa_type=JSON)
    """As they stood when it was made. None in a request from format 0001."""
    reasoning: str
    subject: str
    """Whom or what the call is aimed at, so that a model cannot nag about it."""
    from_edit: bool = False
    status: RequestStatus = Field(default="pending", sa_type=String, index=True)
    created_ms: int
    expires_ms: int
    decided_ms: int | None = None
    decided_by: str | None = None
    decided_via: str | None = None
    answer: str | None = None
    """The answer to a question, or the reason typed with a decline."""


class AuditRow(Row, table=True):
    __tablename__ = "audit_event"
    __table_args__ = ({"info": APPEND_ONLY, "sqlite_autoincrement": True},)

    sequence: int = Field(primary_key=True)
    time_ms: int
    actor: str
    event: str
    request_id: str | None
    details: str
    """Canonical JSON, kept as the very text that was hashed."""
    hash: str
