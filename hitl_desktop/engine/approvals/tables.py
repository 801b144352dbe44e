from typing import Any, Literal, get_args

from sqlalchemy import JSON, Column, Index, String, text
from sqlmodel import Field

from hitl_desktop.core.phrases import Phrase
from hitl_desktop.core.review import Finding, Reason
from hitl_desktop.engine.storage.tables import APPEND_ONLY, PhraseType, Records, Row, one_of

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
    reasons: list[Reason] = Field(sa_column=Column(Records(Reason), nullable=False))
    findings: list[Finding] = Field(sa_column=Column(Records(Finding)))
    """As they stood when it was made."""
    question: Phrase | None = Field(default=None, sa_type=PhraseType)
    more: Phrase | None = Field(default=None, sa_type=PhraseType)
    """What a question or a confirmation says."""
    outdated: bool = Field(default=False, sa_column_kwargs={"server_default": "0"})
    """Set by a migration that cannot keep its details. A new request then takes its place."""
    reasoning: str
    subject: str
    """Whom or what the call is aimed at, so that a model cannot nag about it."""
    from_edit: bool = False
    status: RequestStatus = Field(default="pending", sa_type=String, index=True)
    created_ms: int
    expires_ms: int
    decided_ms: int | None = Field(default=None, index=True)
    decided_by: str | None = None
    decided_via: str | None = None
    answer: str | None = None
    """The answer to a question, or the reason typed with a decline."""


class AllowanceRow(Row, table=True):
    """A copy of the call that was approved, since its request goes when its chat is deleted."""

    __tablename__ = "allowance"

    id: str = Field(primary_key=True)
    tool: str
    arguments: dict[str, Any] = Field(sa_type=JSON)
    details: dict[str, Any] = Field(sa_type=JSON)
    fingerprint: str = Field(index=True)
    for_agents: bool
    """For all outside agents, whose names prove nothing. Otherwise for the assistant."""
    granted_by: str
    granted_via: str
    until_ms: int
    last_ms: int
    """When it was granted or last used."""
    uses: int = 0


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
