"""An allowance is the person's approval of one exact call, each time it comes, until it ends.

One that has ended is deleted, so no setting of the clock brings it back. The log keeps its story.
"""

from collections.abc import Callable, Sequence
from typing import Literal

from sqlalchemy import bindparam, or_
from sqlmodel import Session, col, delete, func, select

from hitl_desktop.core.clock import DAY_MS, MINUTE_MS, to_datetime
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.ids import new_id
from hitl_desktop.engine.approvals import audit
from hitl_desktop.engine.approvals.requests import THE_APP, Decider
from hitl_desktop.engine.approvals.tables import AllowanceRow, RequestRow
from hitl_desktop.engine.storage.prepared import Rows, insert, update

MAX_ALLOWANCES = 100
MAX_DAYS = 30
ACTOR_PREFIX = "allowance:"

Cause = Literal[
    "revoked", "expired", "clock_set_back", "declined", "tool_changed", "access_changed", "restored"
]

_CLOCK_SLACK_MS = MINUTE_MS  # A clock that corrects itself steps back by less.
_ALL = select(AllowanceRow).order_by(col(AllowanceRow.until_ms), col(AllowanceRow.id))
_STORED = Rows(_ALL)
_OF_CALL = Rows(_ALL.where(AllowanceRow.fingerprint == bindparam("fingerprint")))
_LAPSED = Rows(
    _ALL.where(
        or_(
            col(AllowanceRow.until_ms) <= bindparam("now_ms"),
            col(AllowanceRow.last_ms) > bindparam("now_ms") + _CLOCK_SLACK_MS,
        )
    )
)


def in_force(session: Session, now_ms: int) -> list[AllowanceRow]:
    """The first to end comes first."""
    lapsed = {each.id for each in _LAPSED.all(session, now_ms=now_ms)}
    return [each for each in _STORED.all(session) if each.id not in lapsed]


def grant(
    session: Session, request: RequestRow, span_ms: int, by: Decider, now_ms: int, *, agents: bool
) -> None:
    """It takes the place of an earlier one for the same call and callers."""
    if not MINUTE_MS <= span_ms <= MAX_DAYS * DAY_MS:
        raise Refusal("bad_time", f"A call can be allowed for one minute to {MAX_DAYS} days.")
    if earlier := find(session, request.fingerprint, now_ms, agents=agents):
        _end(session, [earlier], "revoked", by, now_ms)
    if session.exec(select(func.count(col(AllowanceRow.id)))).one() >= MAX_ALLOWANCES:
        raise Refusal("too_many", f"{MAX_ALLOWANCES} calls are allowed already. Revoke one first.")
    row = insert(
        session,
        AllowanceRow,
        id=new_id("allow"),
        tool=request.tool,
        arguments=request.arguments,
        details=request.details,
        fingerprint=request.fingerprint,
        for_agents=agents,
        granted_by=by.name,
        granted_via=by.via,
        until_ms=now_ms + span_ms,
        last_ms=now_ms,
    )
    logged = {**_about(row, by), "until": to_datetime(row.until_ms).isoformat(timespec="seconds")}
    audit.record(session, now_ms, by.name, "allowance_granted", logged, request.id)


def find(session: Session, fingerprint: str, now_ms: int, *, agents: bool) -> AllowanceRow | None:
    """For a transaction that writes, since it first ends those whose time is over."""
    end_lapsed(session, now_ms)
    of_call = _OF_CALL.all(session, fingerprint=fingerprint)
    return next((each for each in of_call if each.for_agents == agents), None)


def use(session: Session, allowance: AllowanceRow, now_ms: int) -> Decider:
    """Returns it as the one who decides."""
    update(session, allowance, uses=allowance.uses + 1, last_ms=max(now_ms, allowance.last_ms))
    return Decider(ACTOR_PREFIX + allowance.id, audit.APP)


def end_lapsed(session: Session, now_ms: int) -> None:
    for each in _LAPSED.all(session, now_ms=now_ms):
        cause: Cause = "expired" if each.until_ms <= now_ms else "clock_set_back"
        _end(session, [each], cause, THE_APP, now_ms)


def end_where(
    session: Session,
    applies: Callable[[AllowanceRow], bool],
    cause: Cause,
    by: Decider,
    now_ms: int,
) -> int:
    """Returns how many it ended."""
    ending = list(filter(applies, _STORED.all(session)))
    _end(session, ending, cause, by, now_ms)
    return len(ending)


def _end(
    session: Session, ending: Sequence[AllowanceRow], cause: Cause, by: Decider, now_ms: int
) -> None:
    for each in ending:
        session.exec(delete(AllowanceRow).where(col(AllowanceRow.id) == each.id))
        logged = {**_about(each, by), "cause": cause, "uses": each.uses}
        audit.record(session, now_ms, by.name, "allowance_ended", logged)


def _about(allowance: AllowanceRow, by: Decider) -> dict[str, object]:
    return {
        "allowance": allowance.id,
        "tool": allowance.tool,
        "details": allowance.details,
        "fingerprint": allowance.fingerprint,
        "for": "agents" if allowance.for_agents else "assistant",
        "via": by.via,
    }
