"""A request waits until it is closed, which happens once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from pydantic import Field
from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from hitl_desktop.core.errors import Refusal
from hitl_desktop.engine.approvals import audit
from hitl_desktop.engine.approvals.tables import RequestRow, RequestStatus
from hitl_desktop.engine.storage.prepared import Columns, Rows, update
from hitl_desktop.engine.storage.settings import StoredSetting

MAX_EXPIRY_DAYS = 90
NEVER_MS = 32_472_144_000_000  # The year 2999, which every platform can still write as a date.
SERVER_QUESTION = "server_question"

_BY_ID = Rows(select(RequestRow).where(RequestRow.id == bindparam("id")))
_OLDEST_FIRST = select(RequestRow).order_by(col(RequestRow.number))
_OF_RUN = Rows(_OLDEST_FIRST.where(RequestRow.run_id == bindparam("run_id")))
_PENDING = _OLDEST_FIRST.where(RequestRow.status == "pending")
_WAITING = Rows(_PENDING)
_WAITING_FOR = Rows(_PENDING.where(RequestRow.tool == bindparam("tool")))
_OVERDUE = Rows(_PENDING.where(col(RequestRow.expires_ms) <= bindparam("now_ms")))
_SUBJECTS = Columns(select(RequestRow.subject).where(RequestRow.status == "pending"))


class Expiry(StoredSetting):
    key: ClassVar[str] = "expiry"

    days: int = Field(default=7, ge=1, le=MAX_EXPIRY_DAYS)


@dataclass(frozen=True, slots=True)
class Decider:
    """Who decides a request, and where: the window, the command line, Python or HTTP."""

    name: str
    via: str
    is_script: bool = False


THE_APP = Decider(audit.APP, audit.APP)


def find(session: Session, request_id: str) -> RequestRow:
    request = _BY_ID.first(session, id=request_id)
    if request is None:
        raise Refusal("unknown_request", f"There is no request {request_id!r} in this workspace.")
    return request


def of_run(session: Session, run_id: int) -> Sequence[RequestRow]:
    return _OF_RUN.all(session, run_id=run_id)


def waiting(session: Session) -> Sequence[RequestRow]:
    """Pending rows, among them any whose expiry has passed but is not yet recorded."""
    return _WAITING.all(session)


def waiting_for(session: Session, tool: str) -> Sequence[RequestRow]:
    return _WAITING_FOR.all(session, tool=tool)


def overdue(session: Session, now_ms: int) -> Sequence[RequestRow]:
    return _OVERDUE.all(session, now_ms=now_ms)


def waiting_subjects(session: Session) -> set[str]:
    return {subject for (subject,) in _SUBJECTS.all(session)}


def pending(session: Session, now_ms: int) -> list[RequestRow]:
    """Those that can still be decided."""
    return [each for each in waiting(session) if status_at(each, now_ms) == "pending"]


def is_servers_question(request: RequestRow) -> bool:
    """An MCP server asked it, in the middle of a call."""
    return any(reason.code == SERVER_QUESTION for reason in request.reasons)


def status_at(request: RequestRow, now_ms: int) -> RequestStatus:
    is_over = request.status == "pending" and now_ms >= request.expires_ms
    return "expired" if is_over else request.status


def require_pending(request: RequestRow, now_ms: int) -> None:
    status = status_at(request, now_ms)
    if status == "expired":
        raise Refusal("expired", "This request has expired, so nothing was done. Ask again.")
    if status != "pending":
        raise Refusal("already_decided", f"This request was already decided: it is {status}.")


def close(
    session: Session,
    request: RequestRow,
    status: RequestStatus,
    decider: Decider,
    now_ms: int,
    answer: str | None = None,
) -> None:
    update(
        session,
        request,
        status=status,
        decided_ms=now_ms,
        decided_by=decider.name,
        decided_via=decider.via,
        answer=answer,
    )
    details = {
        "kind": request.kind,
        "tool": request.tool,
        "details": request.details,
        "fingerprint": request.fingerprint,
        "via": decider.via,
    }
    if answer is not None:
        details["answer"] = answer
    audit.record(session, now_ms, decider.name, status, details, request.id)
