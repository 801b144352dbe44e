"""Checks that look at the run, which no gate does. They can add a pause and never remove one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import bindparam
from sqlmodel import col, func, select

from hitl_desktop.core.clock import MINUTE_MS
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.review import Reason
from hitl_desktop.engine.approvals.fingerprint import fingerprint
from hitl_desktop.engine.approvals.tables import RequestRow
from hitl_desktop.engine.loop.journal import Journal
from hitl_desktop.engine.loop.limits import MAX_DECLINES_IN_A_ROW, MAX_GATE_PASSES
from hitl_desktop.engine.loop.outcomes import Action, Said
from hitl_desktop.engine.loop.tables import CallRow
from hitl_desktop.engine.loop.tools import Risk
from hitl_desktop.engine.storage.prepared import Columns

STALE_AFTER_MS = 10 * MINUTE_MS

_RUN_REASONS = ("unrequested", "after_decline", "stale", "window_only", "many_calls")
_GATE_PASSES = Columns(
    select(func.count()).where(
        CallRow.run_id == bindparam("run_id"),
        CallRow.tool == bindparam("tool"),
        col(CallRow.allowed_by).startswith("rule:"),
    )
)


def run_reasons(action: Action, journal: Journal) -> Iterator[Reason]:
    if action.why_unordered and (why := action.why_unordered(_said(journal))):
        yield why
    if any(each.status in ("declined", "edited") for each in journal.requests()):
        yield Reason.of("after_decline")
    if journal.now_ms - journal.run.last_user_input_ms > STALE_AFTER_MS:
        yield Reason.of("stale")


def too_many_passes(journal: Journal, tool: str) -> Iterator[Reason]:
    """Small calls must not add up to what one may not do. The bank's gate keeps its own total."""
    if not journal.toolbox.is_built_in(tool):
        ((passes,),) = _GATE_PASSES.all(journal.session, run_id=journal.run.id, tool=tool)
        if passes >= MAX_GATE_PASSES:
            yield Reason.of("many_calls", count=str(passes))


def reasons_to_keep(replaced: RequestRow, why_replaced: Reason) -> list[Reason]:
    """For a request in another's place. The gate speaks again, and these checks do not."""
    return [why_replaced, *(each for each in replaced.reasons if each.code in _RUN_REASONS)]


def _said(journal: Journal) -> Said:
    said = Said(journal.run.message)
    for request in journal.requests():
        tool = journal.toolbox.get(request.tool)
        if request.status == "declined" and request.answer:
            said = replace(said, changes=(*said.changes, request.answer))
        elif tool is None or tool.risk is Risk.APPROVAL:
            continue  # Such a tool asks for facts of its own, such as who holds an account.
        elif request.status == "approved" and journal.is_worded_by_app(request):
            said = Said(request.question or "")
        elif request.answer and journal.is_worded_by_app(request):
            said = replace(said, answers=(*said.answers, request.answer))
        elif request.answer:
            said = Said("")  # A model worded the question, so any answer may mean "don't".
    return said


def refuse_nagging(requests: Sequence[RequestRow], turn_id: int) -> None:
    """Refuse a later turn that asks again about what the person declined or edited.

    `requests` are the run's requests on the same subject. A decline with a typed reason, such as
    "make it 200", allows one new dialog.
    """
    refusals = [
        each
        for each in requests
        if each.turn_id < turn_id and (each.status in ("declined", "edited") or each.from_edit)
    ]
    if not refusals:
        return
    last = refusals[-1]
    asked_since = any(each.turn_id > last.turn_id for each in requests)
    if asked_since or not (last.status == "declined" and last.answer):
        raise Refusal(
            "already_declined",
            "A request like this was already declined or changed. "
            "It cannot be asked again until there is a new message.",
        )


def refuse_repeats(
    requests: Sequence[RequestRow], call: CallRow, arguments: dict[str, Any], action: Action
) -> None:
    """Refuse a call that was declined, and a tool whose last few calls all were.

    `requests` are the run's approvals. The calls of one turn were made before any was declined.
    """
    of_tool, same = (
        [e for e in requests if e.tool == call.tool],
        fingerprint(call.tool, action.details),
    )
    repeated = [each for each in of_tool if each.arguments == arguments or each.fingerprint == same]
    refuse_nagging(repeated, call.turn_id + 1)
    last = [each.status for each in of_tool if each.turn_id < call.turn_id][-MAX_DECLINES_IN_A_ROW:]
    if last.count("declined") == MAX_DECLINES_IN_A_ROW:
        raise Refusal(
            "already_declined",
            f"The last {MAX_DECLINES_IN_A_ROW} calls of this tool were declined. "
            "It cannot ask again until there is a new message.",
        )
