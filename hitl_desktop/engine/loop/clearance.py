"""Decides whether a call runs, pauses or is refused. It reads and never writes.

The tool's own gate speaks first. The loop's checks then hold for every tool, however careless.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.review import Reason
from hitl_desktop.engine.approvals import requests
from hitl_desktop.engine.approvals.fingerprint import fingerprint
from hitl_desktop.engine.approvals.tables import RequestRow
from hitl_desktop.engine.loop.arguments import parse_arguments, parse_object
from hitl_desktop.engine.loop.journal import Journal
from hitl_desktop.engine.loop.mcp_callers import agent_of, reasons_from_outside
from hitl_desktop.engine.loop.outcomes import (
    Ask,
    ExternalEffect,
    NeedsApproval,
    Outcome,
    Proceed,
    Result,
)
from hitl_desktop.engine.loop.reviews import news_among
from hitl_desktop.engine.loop.run_checks import (
    refuse_nagging,
    refuse_repeats,
    run_reasons,
    too_many_passes,
)
from hitl_desktop.engine.loop.tables import CallRow
from hitl_desktop.engine.loop.tools import Approval, Context, Risk, Tool, stored_arguments

ALWAYS_ASKS = Reason.of("always_asks")

_MAY_RETURN: dict[Risk, tuple[type[Any], ...]] = {
    Risk.READ: (Result, ExternalEffect, Ask),
    Risk.REVERSIBLE: (Proceed,),
    Risk.APPROVAL: (NeedsApproval, Proceed, Ask),
}


class ApprovalVoid(Refusal):
    def __init__(self) -> None:
        super().__init__("void", "The details changed while it waited, so the approval is void.")


class NewFinding(Refusal):
    def __init__(self, request: RequestRow) -> None:
        super().__init__("new_finding", Reason.of("new_finding").text)
        self.request = request


@dataclass(frozen=True, slots=True)
class Plan:
    arguments: BaseModel
    outcome: Outcome


def plan(
    journal: Journal,
    call: CallRow,
    arguments_json: str,
    approval: Approval | None = None,
    must_ask: Sequence[Reason] = (),
) -> Plan:
    """Raises `Refusal`. With `must_ask` the person began this attempt, and it always pauses."""
    tool = journal.toolbox.get(call.tool)
    is_ours = journal.run.origin in ("person", "schedule")
    if tool is None or not (tool.is_offered or is_ours):
        known = ", ".join(each.name for each in journal.toolbox.specs())
        raise Refusal("unknown_tool", f"There is no tool named {call.tool!r}. Tools: {known}.")
    arguments = parse_arguments(tool.arguments, arguments_json)
    if tool.persons_only and not is_ours:
        for name in tool.persons_only & parse_object(call.arguments).keys():
            raise Refusal("invalid_arguments", f"Only the person can give {name}.")
    outcome = tool.body(arguments, Context(journal.session, journal.now_ms, call.id, approval))
    if not isinstance(outcome, _MAY_RETURN[tool.risk]):
        raise TypeError(f"A tool of class {tool.risk} cannot return {type(outcome).__name__}.")

    if approval is not None:
        if not isinstance(outcome, Proceed):
            raise ApprovalVoid
        if fingerprint(tool.name, outcome.action.details) != fingerprint(
            tool.name, approval.details
        ):
            raise ApprovalVoid
        request = requests.find(journal.session, approval.request_id)
        # "Run it again" answers a question, whose details are not the call's.
        has_findings = tool.check and request.kind == "approval"
        if has_findings and news_among(journal.findings(tool.name, request.details), request):
            raise NewFinding(request)
    elif isinstance(outcome, Ask) and outcome.kind == "confirmation":
        refuse_nagging(journal.requests(), call.turn_id)
    elif isinstance(outcome, NeedsApproval | Proceed) and agent_of(journal.run.origin) is not None:
        # Even what can be undone asks, and there are no words of the person's to check.
        gate = outcome.reasons if isinstance(outcome, NeedsApproval) else ()
        outside = reasons_from_outside(journal.session, journal.run)
        outcome = NeedsApproval(outcome.action, _each_once([*outside, *gate, *must_ask]))
    elif isinstance(outcome, NeedsApproval | Proceed) and (must_ask or tool.risk is Risk.APPROVAL):
        outcome = _add_checks(journal, call, tool, arguments, outcome, must_ask)
    return Plan(arguments, outcome)


def _add_checks(
    journal: Journal,
    call: CallRow,
    tool: Tool,
    arguments: BaseModel,
    outcome: NeedsApproval | Proceed,
    must_ask: Sequence[Reason],
) -> NeedsApproval | Proceed:
    action = outcome.action
    reasons = list(outcome.reasons) if isinstance(outcome, NeedsApproval) else []
    if tool.risk is Risk.APPROVAL and not tool.has_gate:
        reasons.append(ALWAYS_ASKS)
    if must_ask:
        reasons.extend(must_ask)
    else:
        earlier = [each for each in journal.requests() if each.kind == "approval"]
        if action.subject:
            refuse_nagging([e for e in earlier if e.subject == action.subject], call.turn_id)
        else:
            refuse_repeats(earlier, call, stored_arguments(arguments), action)
        if not reasons:
            reasons.extend(too_many_passes(journal, tool.name))
        reasons.extend(run_reasons(action, journal))
        reasons.extend(reasons_from_outside(journal.session, journal.run))
    return NeedsApproval(action, _each_once(reasons)) if reasons else outcome


def _each_once(reasons: Sequence[Reason]) -> tuple[Reason, ...]:
    return tuple(dict.fromkeys(reasons))
