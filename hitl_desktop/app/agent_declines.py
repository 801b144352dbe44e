"""What no outside agent may ask again soon after a no to any of them."""

from collections.abc import Sequence
from typing import Any

from sqlmodel import Session, col, select

from hitl_desktop.core.clock import MINUTE_MS
from hitl_desktop.core.errors import Refusal
from hitl_desktop.engine.approvals.allowances import ACTOR_PREFIX
from hitl_desktop.engine.approvals.fingerprint import fingerprint
from hitl_desktop.engine.approvals.tables import AuditRow, RequestRow
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.limits import MAX_DECLINES_IN_A_ROW
from hitl_desktop.engine.loop.mcp_callers import ORIGIN_PREFIX
from hitl_desktop.engine.loop.outcomes import Action
from hitl_desktop.engine.loop.tables import RunRow

DECLINED_FOR_MS = 10 * MINUTE_MS


def refuse_if_declined(transaction: Transaction, tool: str, action: Action) -> None:
    """A decline with a typed reason, such as "make it 6", allows one other call of that tool."""
    targets, same = (
        _targets(action.subject or tool, action.details),
        fingerprint(tool, action.details),
    )
    alike = [each for each in _decided_lately(transaction) if targets & _targets_of(each)]
    refusals = [each for each in alike if each.status != "approved"]
    if transaction.toolbox.is_built_in(tool):
        is_barred = bool(refusals)
    else:  # A server's tool has no recipient, and one no says little about its other uses.
        last = [each.status for each in alike[-MAX_DECLINES_IN_A_ROW:]]
        is_barred = last.count("declined") == MAX_DECLINES_IN_A_ROW
    is_repeated = any(each.fingerprint == same for each in refusals)
    if is_repeated or (
        is_barred and not _invites(transaction.session, refusals[-1], tool, targets)
    ):
        raise Refusal(
            "already_declined",
            "The person declined or changed a request like this in the last ten minutes. "
            "Do not ask again unless they tell you to, after that time.",
        )


def _decided_lately(transaction: Transaction) -> Sequence[RequestRow]:
    lately = (
        select(RequestRow)
        .join(RunRow)
        .where(col(RunRow.origin).startswith(ORIGIN_PREFIX), RequestRow.kind == "approval")
        .where(col(RequestRow.status).in_(("approved", "declined", "edited")))
        .where(col(RequestRow.decided_ms) > transaction.now_ms - DECLINED_FOR_MS)
        .where(~col(RequestRow.decided_by).startswith(ACTOR_PREFIX))
        .order_by(col(RequestRow.decided_ms), col(RequestRow.number))
    )
    return transaction.session.exec(lately).all()


def _invites(session: Session, refusal: RequestRow, tool: str, targets: set[str]) -> bool:
    """The log tells what was asked since, because two times can be equal."""
    if not (refusal.status == "declined" and refusal.answer and refusal.tool == tool):
        return False
    its_entries = select(AuditRow.sequence).where(AuditRow.request_id == refusal.id)
    declined_at = its_entries.order_by(col(AuditRow.sequence).desc()).limit(1).scalar_subquery()
    since = select(AuditRow.request_id).where(
        col(AuditRow.sequence) > declined_at,
        AuditRow.event == "requested",
        col(AuditRow.actor).startswith(ORIGIN_PREFIX),
    )
    asked = session.exec(select(RequestRow).where(col(RequestRow.id).in_(since)))
    return not any(targets & _targets_of(each) for each in asked)


def _targets_of(request: RequestRow) -> set[str]:
    return _targets(request.subject or request.tool, request.details)


def _targets(subject: str, details: dict[str, Any]) -> set[str]:
    """With the account, so that a declined bill cannot come back as a transfer or a payee."""
    return set(filter(None, (subject, details.get("to_number"), details.get("number"))))
