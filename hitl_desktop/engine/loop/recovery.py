"""Ends or mends runs that did not finish by themselves. It needs no model and moves nothing."""

from collections.abc import Container, Sequence
from typing import Literal

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.phrases import Phrase
from hitl_desktop.core.review import Reason
from hitl_desktop.engine.approvals import allowances, requests
from hitl_desktop.engine.approvals.requests import THE_APP, Decider
from hitl_desktop.engine.approvals.tables import AllowanceRow, RequestRow
from hitl_desktop.engine.loop import calls, external_effects
from hitl_desktop.engine.loop.arguments import as_json
from hitl_desktop.engine.loop.calls import Rest
from hitl_desktop.engine.loop.clearance import plan
from hitl_desktop.engine.loop.journal import Journal, Transaction
from hitl_desktop.engine.loop.mcp_callers import agent_of
from hitl_desktop.engine.loop.outcomes import NeedsApproval, Result
from hitl_desktop.engine.loop.reviews import review_request
from hitl_desktop.engine.loop.run_checks import reasons_to_keep
from hitl_desktop.engine.loop.tables import CallRow, RunRow, RunState
from hitl_desktop.engine.loop.tools import Risk
from hitl_desktop.engine.storage.errors import DATABASE_FAILURES
from hitl_desktop.engine.storage.prepared import Rows, update

INTERRUPTED = Phrase("run.interrupted")

_IN_STATE = Rows(select(RunRow).where(RunRow.state == bindparam("state")).order_by(col(RunRow.id)))
_UNDER_WAY = Rows(
    select(CallRow).join(RunRow).where(RunRow.state == "running", CallRow.state == "started")
)

Ending = Literal["cancelled", "expired"]


def runs_in(session: Session, *states: RunState) -> Sequence[RunRow]:
    return [run for state in states for run in _IN_STATE.all(session, state=state)]


def runs_in_doubt(session: Session) -> list[int]:
    """Those that wait to be told how an outside effect ended."""
    return [
        e.run_id for e in requests.waiting(session) if external_effects.is_about_unknown_outcome(e)
    ]


def has_effect_under_way(session: Session) -> bool:
    return _UNDER_WAY.first(session) is not None


def recover_at_start(transaction: Transaction) -> None:
    """We hold the workspace's lock, so whatever still says `running` has lost its process."""
    for run in runs_in(transaction.session, "running", "paused"):
        # Record at most one restart for each pause: every command reopens the workspace.
        if not run.restarts_ms or run.restarts_ms[-1] < run.last_user_input_ms:
            update(transaction.session, run, restarts_ms=[*run.restarts_ms, transaction.now_ms])
    tidy(transaction, still_driven=())

    def is_outdated(allowance: AllowanceRow) -> bool:
        tool = transaction.toolbox.get(allowance.tool)
        return tool is not None and tool.has_changed_since(allowance.details)

    session, now_ms = transaction.session, transaction.now_ms
    allowances.end_where(session, is_outdated, "tool_changed", THE_APP, now_ms)
    for request in requests.waiting(transaction.session):
        tool = transaction.toolbox.get(request.tool) if request.kind == "approval" else None
        if tool and tool.has_changed_since(request.details):
            _renew(transaction.journal(request.run_id), request, tool.why_asked_anew)
        elif tool and request.outdated:
            _renew(transaction.journal(request.run_id), request, Reason.of("renewed"))


def _renew(journal: Journal, request: RequestRow, reason: Reason) -> None:
    """An old request must not run a new meaning, so one for the same call takes its place."""
    call, reasons = journal.unfinished_calls()[0], reasons_to_keep(request, reason)
    try:
        planned = plan(journal, call, as_json(request.arguments), must_ask=reasons)
    except DATABASE_FAILURES:
        raise
    except Exception:  # Such as arguments that no longer fit, or a validator that fails.
        planned = None
    if planned and isinstance(planned.outcome, NeedsApproval):
        requests.close(journal.session, request, "void", THE_APP, journal.now_ms)
        update(journal.session, calls.pause(journal, call, planned), from_edit=request.from_edit)
    else:
        _void(journal, request, Phrase("receipt.not_renewed", tool=request.tool))


def tidy(transaction: Transaction, still_driven: Container[int]) -> None:
    interrupt_abandoned(transaction, still_driven)
    record_expiries(transaction)


def interrupt_abandoned(transaction: Transaction, still_driven: Container[int]) -> None:
    for run in runs_in(transaction.session, "running"):
        if run.id not in still_driven:
            interrupt(transaction.journal(run), INTERRUPTED)


def record_expiries(transaction: Transaction) -> None:
    allowances.end_lapsed(transaction.session, transaction.now_ms)
    for request in requests.overdue(transaction.session, transaction.now_ms):
        end(transaction.journal(request.run_id), "expired", THE_APP)


def interrupt(journal: Journal, cause: str) -> Rest:
    """Leave a run ready to be resumed, unless an outside effect was under way."""
    unfinished = journal.unfinished_calls()
    if unfinished and unfinished[0].state == "started":
        external_effects.ask_what_happened(journal, unfinished[0], cause)
    else:
        journal.set_state("failed", cause)
    return Rest(journal.run)


def stop(journal: Journal, by: Decider) -> Rest:
    interrupt(journal, "You stopped it.")
    if journal.run.state == "failed":
        end(journal, "cancelled", by)
    return Rest(journal.run)


def close_previous_run(journal: Journal) -> None:
    """Close the chat's last run before a new message, unless it still waits for the person."""
    run = journal.run
    if run.state == "running":
        raise Refusal("busy", "This chat is still working on the last message.")
    if run.state == "failed":
        _close_calls(journal, None, "cancelled")
        journal.set_state("halted", run.error)
    elif run.state == "paused" and any(
        each.status == "pending" and requests.status_at(each, journal.now_ms) == "expired"
        for each in journal.requests()
    ):
        end(journal, "expired", THE_APP)


def end(journal: Journal, ending: Ending, by: Decider) -> None:
    request = next((each for each in journal.requests() if each.status == "pending"), None)
    if request is not None:
        requests.close(journal.session, request, ending, by, journal.now_ms)
    _close_calls(journal, request, ending)
    journal.set_state(ending)


def void_approvals(
    transaction: Transaction, tool: str, receipt: Phrase, *, agents_only: bool = False
) -> None:
    """End the runs that wait to run a tool. A question about an unknown outcome stays."""

    def applies(allowance: AllowanceRow) -> bool:
        return allowance.tool == tool and (allowance.for_agents or not agents_only)

    cause: allowances.Cause = "access_changed" if agents_only else "tool_changed"
    allowances.end_where(transaction.session, applies, cause, THE_APP, transaction.now_ms)
    for request in requests.waiting(transaction.session):
        if request.tool == tool and not external_effects.is_about_unknown_outcome(request):
            journal = transaction.journal(request.run_id)
            if agent_of(journal.run.origin) is not None or not agents_only:
                _void(journal, request, receipt)


def _void(journal: Journal, request: RequestRow, receipt: Phrase) -> None:
    requests.close(journal.session, request, "void", THE_APP, journal.now_ms)
    call, result = journal.unfinished_calls()[0], Result("rejected", {"code": "void"}, receipt)
    if external_effects.was_in_doubt(journal, call.id) or requests.is_servers_question(request):
        result = _never_decided(journal, request, "cancelled")
    journal.finish(call, result)
    end(journal, "cancelled", THE_APP)


def _close_calls(journal: Journal, request: RequestRow | None, ending: Ending) -> None:
    """Every call gets a result, or servers would reject the chat's history from here on."""
    for call in journal.unfinished_calls():
        if request is not None and call.id == request.call_id:
            journal.finish(call, _never_decided(journal, request, ending))
        else:
            journal.finish(call, _never_run(journal, call))


def _never_decided(journal: Journal, request: RequestRow, ending: Ending) -> Result:
    action_label = review_request(journal.session, journal.toolbox, request).action_label
    if external_effects.was_in_doubt(journal, request.call_id):
        return Result("unknown", receipt=Phrase("receipt.never_settled", action=action_label))
    if requests.is_servers_question(request):
        return Result(ending, receipt=Phrase("receipt.never_answered", tool=request.tool))
    if request.kind == "approval":
        return Result(ending, receipt=Phrase(f"receipt.{ending}", action=action_label))
    return Result(ending, note=f"The {request.kind} was not answered.")


def _never_run(journal: Journal, call: CallRow) -> Result:
    tool = journal.toolbox.get(call.tool)
    if tool is None or tool.risk is Risk.READ:
        return Result("cancelled", note="The run ended before this call.")
    return Result("cancelled", receipt=Phrase("receipt.never_run", tool=call.tool))
