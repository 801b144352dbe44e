"""Runs a turn's calls in order, up to the first pause, and says what the loop does next."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.phrases import Phrase
from hitl_desktop.core.review import Reason
from hitl_desktop.engine.approvals import requests
from hitl_desktop.engine.approvals.fingerprint import fingerprint
from hitl_desktop.engine.approvals.tables import RequestRow
from hitl_desktop.engine.loop.allowing import approve_if_allowed
from hitl_desktop.engine.loop.arguments import as_json
from hitl_desktop.engine.loop.clearance import ApprovalVoid, NewFinding, Plan, plan
from hitl_desktop.engine.loop.history import history
from hitl_desktop.engine.loop.journal import Journal
from hitl_desktop.engine.loop.limits import MAX_STEPS_PER_RUN
from hitl_desktop.engine.loop.outcomes import (
    Action,
    Ask,
    ExternalEffect,
    NeedsApproval,
    Proceed,
    Result,
)
from hitl_desktop.engine.loop.run_checks import reasons_to_keep
from hitl_desktop.engine.loop.tables import CallRow, RunRow
from hitl_desktop.engine.loop.tools import Approval, Explained, Risk, stored_arguments
from hitl_desktop.engine.models.protocol import Message, ToolSpec
from hitl_desktop.engine.storage.errors import DATABASE_FAILURES
from hitl_desktop.engine.storage.prepared import update

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Rest:
    """The run is paused or over."""

    run: RunRow


@dataclass(frozen=True, slots=True)
class RunCalls:
    run: RunRow


@dataclass(frozen=True, slots=True)
class AskModel:
    run: RunRow
    messages: list[Message]
    tools: list[ToolSpec]


@dataclass(frozen=True, slots=True)
class RunEffect:
    run: RunRow
    effect: ExternalEffect
    arguments: BaseModel
    request_id: str | None


Next = Rest | RunCalls | AskModel | RunEffect


def advance(journal: Journal) -> Next:
    for call in journal.unfinished_calls():
        if stop := attempt(journal, call, call.arguments):
            return stop
    return after_calls(journal)


def after_calls(journal: Journal) -> Next:
    run = journal.run
    if run.origin != "model":
        journal.set_state("done")
    elif run.steps >= MAX_STEPS_PER_RUN:
        error = f"The model was stopped after {MAX_STEPS_PER_RUN} steps without finishing."
        journal.set_state("halted", error)
    else:
        return AskModel(run, history(journal.session, run.conversation_id), journal.toolbox.specs())
    return Rest(run)


def attempt(
    journal: Journal,
    call: CallRow,
    arguments_json: str,
    approval: Approval | None = None,
    must_ask: Sequence[Reason] = (),
) -> Next | None:
    """Try one call. None means that it has its result, and the next may follow."""
    request_id = approval.request_id if approval else None
    try:
        planned = plan(journal, call, arguments_json, approval, must_ask)
    except NewFinding as news:
        return _ask_anew(journal, call, arguments_json, news)
    except DATABASE_FAILURES:
        raise
    except Exception as error:
        fail(journal, call, error, request_id)
        return None

    match planned.outcome:
        case Result() as result:
            journal.finish(call, result)
            return None
        case ExternalEffect() as effect:
            if journal.toolbox.is_of_a_server(call.tool):  # Only "Never ask" says that it reads.
                journal.log(call, "never_asked", {"arguments": stored_arguments(planned.arguments)})
            return RunEffect(journal.run, effect, planned.arguments, None)
        case Proceed() as cleared:
            return _proceed(journal, call, planned.arguments, cleared, approval)
        case _ if must_ask:
            pause(journal, call, planned)
            return Rest(journal.run)
        case _:
            return pause_unless_allowed(journal, call, planned)


def pause_unless_allowed(journal: Journal, call: CallRow, planned: Plan) -> Next | None:
    """An allowed call still gets its request, and then goes the way of any that is approved."""
    request = pause(journal, call, planned)
    if approval := approve_if_allowed(journal, request):
        return attempt(journal, call, as_json(request.arguments), approval)
    return Rest(journal.run)


def pause(journal: Journal, call: CallRow, planned: Plan) -> RequestRow:
    arguments, outcome = planned.arguments, planned.outcome
    stored = stored_arguments(arguments)
    if isinstance(outcome, Ask):
        return journal.pause(call, outcome.kind, Action(outcome.details), stored, asked=outcome)
    if not isinstance(outcome, NeedsApproval):
        raise Refusal("no_pause", f"The tool {call.tool} no longer asks for approval.")
    explanation = arguments.reason if isinstance(arguments, Explained) else None
    return journal.pause(call, "approval", outcome.action, stored, outcome.reasons, explanation)


def complete(journal: Journal, call: CallRow, result: Result, request_id: str | None) -> None:
    """Give a call that changed something its result and its entry in the log."""
    journal.finish(call, result)
    logged = {**result.logged, **_authority(call), "status": result.status}
    if result.undo is not None:
        logged["undo"] = result.undo
    journal.log(call, "performed", logged, request_id)


def fail(journal: Journal, call: CallRow, error: Exception, request_id: str | None) -> None:
    """End a call that changed nothing. A rule that raises allows nothing."""
    update(journal.session, call, allowed_by=None)
    if isinstance(error, Refusal):
        cause, result = str(error), Result("rejected", {"code": error.code})
    else:
        _log.error("The tool %s failed", call.tool, exc_info=error)
        cause = f"The tool {call.tool} failed ({type(error).__name__})."
        result = Result("error", {"code": "tool_failed"})

    if isinstance(error, ApprovalVoid) and request_id is not None:
        request = requests.find(journal.session, request_id)
        requests.close(journal.session, request, "void", requests.THE_APP, journal.now_ms)
    tool = journal.toolbox.get(call.tool)
    if tool is not None and tool.risk is not Risk.READ:
        result = replace(result, receipt=Phrase("receipt.refused", cause=cause))
        journal.log(call, "refused", {**result.data, "cause": result.receipt}, request_id)
    else:
        result = replace(result, note=cause)
    journal.finish(call, result)


def _ask_anew(journal: Journal, call: CallRow, arguments: str, news: NewFinding) -> Next | None:
    """The yes was given without knowing this, so a request that shows it takes its place."""
    requests.close(journal.session, news.request, "void", requests.THE_APP, journal.now_ms)
    reasons = reasons_to_keep(news.request, Reason.of("new_finding"))
    return attempt(journal, call, arguments, must_ask=reasons)


def _proceed(
    journal: Journal,
    call: CallRow,
    arguments: BaseModel,
    cleared: Proceed,
    approval: Approval | None,
) -> Next | None:
    request_id = approval.request_id if approval else None
    allowed_by = approval.decided_by if approval else f"rule:{cleared.rule}"
    update(journal.session, call, details=cleared.action.details, allowed_by=allowed_by)
    if isinstance(cleared.effect, ExternalEffect):
        # The intent commits before the effect begins, so a crash cannot hide that it may have run.
        update(journal.session, call, state="started", started_with=stored_arguments(arguments))
        journal.log(call, "started", _authority(call), request_id)
        return RunEffect(journal.run, cleared.effect, arguments, request_id)
    try:
        with journal.session.begin_nested():
            result = cleared.effect()
    except DATABASE_FAILURES:
        raise
    except Exception as error:
        fail(journal, call, error, request_id)
    else:
        complete(journal, call, result, request_id)
    return None


def _authority(call: CallRow) -> dict[str, Any]:
    return {
        "details": call.details,
        "fingerprint": fingerprint(call.tool, call.details or {}),
        "allowed_by": call.allowed_by,
    }
