"""What follows an effect outside our database, above all when nobody knows how it ended."""

from typing import Any

from hitl_desktop.core.errors import HitlError, Refusal
from hitl_desktop.core.phrases import Phrase, lines
from hitl_desktop.core.review import Reason, Review
from hitl_desktop.core.text import name_key
from hitl_desktop.engine.approvals.fingerprint import fingerprint
from hitl_desktop.engine.approvals.requests import NEVER_MS, Decider
from hitl_desktop.engine.approvals.tables import RequestRow
from hitl_desktop.engine.loop import calls
from hitl_desktop.engine.loop.arguments import as_json, parse_arguments
from hitl_desktop.engine.loop.calls import Next, Rest, RunEffect
from hitl_desktop.engine.loop.clearance import Plan, plan
from hitl_desktop.engine.loop.journal import Journal
from hitl_desktop.engine.loop.outcomes import Action, Ask, Midway, NeedsApproval, Result
from hitl_desktop.engine.loop.reviews import review_action
from hitl_desktop.engine.loop.tables import CallRow
from hitl_desktop.engine.loop.tools import Approval, Tool, stored_arguments
from hitl_desktop.engine.storage.prepared import update

HAPPENED, DID_NOT, RUN_AGAIN = "It happened", "It did not", "Run it again"
_CHOICES = (HAPPENED, DID_NOT, RUN_AGAIN)
_OUTCOME_UNKNOWN = "outcome_unknown"


def record_external_result(
    journal: Journal, step: RunEffect, outcome: Result | NeedsApproval | Midway | Exception
) -> Next:
    call = journal.unfinished_calls()[0]
    changes_things = call.state == "started"
    if isinstance(outcome, NeedsApproval):  # A body that holds both its gate and its effect.
        stop = calls.pause_unless_allowed(journal, call, Plan(step.arguments, outcome))
        return stop or calls.advance(journal)
    if isinstance(outcome, Midway):
        under_way = {
            "action": call.details if changes_things else None,
            "allowed_by": call.allowed_by,
            "approval": step.request_id,
        }
        return _ask_midway(journal, call, outcome, stored_arguments(step.arguments), under_way)
    if changes_things and (cause := _doubt(journal, call, outcome)):
        ask_what_happened(journal, call, cause)
        return Rest(journal.run)

    if isinstance(outcome, Refusal):
        calls.fail(journal, call, outcome, step.request_id)
    elif isinstance(outcome, Exception):
        journal.finish(call, Result("error", {"code": "tool_failed"}, note=_cause(outcome)))
    elif changes_things:
        calls.complete(journal, call, outcome, step.request_id)
    else:
        journal.finish(call, outcome)
    return calls.advance(journal)


def answer_midway(
    journal: Journal, call: CallRow, tool: Tool, request: RequestRow, answer: str | None
) -> Next:
    """The call has passed the gate, and goes on with the same arguments and the same authority."""
    if tool.carry_on is None or fingerprint(request.tool, request.details) != request.fingerprint:
        raise Refusal("void", "This question no longer matches its call. Cancel it and ask again.")
    under_way, step = request.details["under_way"], tool.carry_on(request.details["state"], answer)
    if isinstance(step, Midway):
        return _ask_midway(journal, call, step, request.arguments, under_way)
    state = "queued" if under_way["action"] is None else "started"
    update(journal.session, call, state=state, allowed_by=under_way["allowed_by"])
    arguments = parse_arguments(tool.arguments, as_json(request.arguments))
    return RunEffect(journal.run, step, arguments, under_way["approval"])


def _ask_midway(
    journal: Journal,
    call: CallRow,
    midway: Midway,
    arguments: dict[str, Any],
    under_way: dict[str, Any],
) -> Rest:
    action = Action(midway.ask.details | {"state": midway.state, "under_way": under_way})
    journal.pause(call, "question", action, arguments, [midway.reason], asked=midway.ask)
    return Rest(journal.run)


def ask_what_happened(journal: Journal, call: CallRow, cause: str) -> None:
    """Nothing retries an effect that may have happened. The person looks, and says."""
    review = _review(journal, call)
    shown = lines(f"{each.label}: {each.value}" for each in review.facts if not each.live)
    ask = Ask("question", Phrase("question.outcome", action=review.action_label), shown, _CHOICES)
    action, reason = (
        Action(ask.details | {"action": call.details}),
        Reason.of(_OUTCOME_UNKNOWN, cause=cause),
    )
    asked = journal.pause(call, "question", action, call.started_with or {}, [reason], asked=ask)
    update(journal.session, asked, expires_ms=NEVER_MS)  # Time does not answer it.


def is_about_unknown_outcome(request: RequestRow) -> bool:
    return request.kind == "question" and any(
        reason.code == _OUTCOME_UNKNOWN for reason in request.reasons
    )


def was_in_doubt(journal: Journal, call_id: str) -> bool:
    """Whether an earlier try may have happened. Nothing that a later one does settles that."""
    return any(e.call_id == call_id and is_about_unknown_outcome(e) for e in journal.requests())


def read_choice(answer: str) -> str:
    for choice in _CHOICES:
        if name_key(answer).rstrip(".") == name_key(choice):
            return choice
    raise Refusal("bad_answer", f"Answer with one of: {', '.join(map(repr, _CHOICES))}.")


def record_unknown_outcome(
    journal: Journal, call: CallRow, request: RequestRow, choice: str, decider: Decider
) -> Next | None:
    if choice == RUN_AGAIN:
        details, arguments_json = request.details["action"], as_json(request.arguments)
        tool = journal.toolbox.get(call.tool)
        # A refusal in `plan` undoes the answer. Ending the call would claim that nothing was done.
        if tool and tool.has_changed_since(details):
            planned = plan(journal, call, arguments_json, must_ask=[tool.why_asked_anew])
            calls.pause(journal, call, planned)
            return Rest(journal.run)
        approval = Approval(details, decider.name, request.id)
        plan(journal, call, arguments_json, approval)
        return calls.attempt(journal, call, arguments_json, approval)
    action_label = _review(journal, call).action_label
    if choice == HAPPENED:
        result = Result("completed", receipt=Phrase("receipt.happened", action=action_label))
        calls.complete(journal, call, result, request.id)
    else:
        journal.finish(
            call, Result("error", receipt=Phrase("receipt.did_not_happen", action=action_label))
        )
    return None


def _doubt(journal: Journal, call: CallRow, outcome: Result | Exception) -> str | None:
    """Why nobody can tell whether the effect happened, or None if the outcome tells."""
    if isinstance(outcome, Exception) and not isinstance(outcome, Refusal):
        return _cause(outcome)
    if isinstance(outcome, Result) and outcome.status != "error":
        return None
    # A second try that fails, perhaps as a duplicate, says nothing about the first.
    if was_in_doubt(journal, call.id):
        said = outcome.receipt if isinstance(outcome, Result) else outcome
        return f"Running it again failed, which does not settle the first try. {said}"
    return None


def _cause(error: Exception) -> str:
    known = isinstance(error, HitlError)
    return str(error) if known else f"The tool failed ({type(error).__name__})."


def _review(journal: Journal, call: CallRow) -> Review:
    return review_action(journal.session, journal.toolbox, call.tool, call.details or {})
