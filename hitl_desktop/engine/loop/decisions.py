"""The person's decisions. A click, a command and an HTTP request all come through `decide`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pydantic_core import to_jsonable_python

from hitl_desktop.core.amounts import only_amount
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.phrases import Phrase
from hitl_desktop.core.review import Reason, Review
from hitl_desktop.core.shapes import Shape
from hitl_desktop.engine.approvals import requests
from hitl_desktop.engine.approvals.fingerprint import fingerprint
from hitl_desktop.engine.approvals.requests import Decider
from hitl_desktop.engine.approvals.tables import RequestRow, RequestStatus
from hitl_desktop.engine.loop import allowing, calls, external_effects
from hitl_desktop.engine.loop.arguments import as_json, parse_object
from hitl_desktop.engine.loop.calls import Next, Rest
from hitl_desktop.engine.loop.clearance import ApprovalVoid, plan
from hitl_desktop.engine.loop.journal import Journal, Transaction
from hitl_desktop.engine.loop.mcp_callers import WINDOW, Access, is_window_only
from hitl_desktop.engine.loop.outcomes import Ask, Result
from hitl_desktop.engine.loop.reviews import news_among, review_request
from hitl_desktop.engine.loop.runs import checked_text
from hitl_desktop.engine.loop.tables import CallRow
from hitl_desktop.engine.loop.tools import Approval, Risk, Tool
from hitl_desktop.engine.storage.prepared import update


@dataclass(frozen=True, slots=True)
class Approve:
    fingerprint: str
    allow_for_ms: int | None = None
    """For so long, the very same call is approved each time it comes."""
    without: tuple[str, ...] = ()
    """The keys of the parts that are not approved."""


@dataclass(frozen=True, slots=True)
class Decline:
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Answer:
    text: str


@dataclass(frozen=True, slots=True)
class Edit:
    fingerprint: str
    changes: Mapping[str, Any]


Decision = Approve | Decline | Answer | Edit


def decide(transaction: Transaction, request_id: str, decision: Decision, by: Decider) -> Next:
    """Store the decision and all that it does to our database, in the caller's one transaction.

    So no approval is ever stored and unspent: after a crash it either waits or has run.
    """
    request = requests.find(transaction.session, request_id)
    requests.require_pending(request, transaction.now_ms)
    declines_to_answer = isinstance(decision, Decline) and requests.is_servers_question(request)
    if isinstance(decision, Answer) != (request.kind == "question") and not declines_to_answer:
        needs = "an answer" if request.kind == "question" else "to be approved or declined"
        raise Refusal("wrong_kind", f"This {request.kind} needs {needs}.")
    if isinstance(decision, Approve | Edit) and decision.fingerprint != request.fingerprint:
        raise Refusal("wrong_fingerprint", "The fingerprint is not this request's. It still waits.")

    journal = transaction.journal(request.run_id)
    if by.via != WINDOW:
        if not isinstance(decision, Decline):
            _require_the_person(journal, request, by)
        update(journal.session, journal.run, via=by.via)
    call, *later_calls = journal.unfinished_calls()
    if call.id != request.call_id or call.tool != request.tool:
        raise Refusal("void", "This request no longer matches its call. Cancel it and ask again.")
    update(journal.session, journal.run, state="running", last_user_input_ms=journal.now_ms)

    if isinstance(decision, Decline | Edit):
        allowing.withdraw(journal, request, by)
    stop = _Waiting(journal, call, request, by).apply(decision)
    if isinstance(decision, Approve) and decision.allow_for_ms is not None:
        allowing.allow(journal, request, decision.allow_for_ms, by)
    return stop or (calls.advance(journal) if later_calls else calls.after_calls(journal))


def _require_the_person(journal: Journal, request: RequestRow, by: Decider) -> None:
    """An edit counts as approving, and so does saying how an outside effect ended."""
    if may_only_decline(journal, request):
        raise Refusal("window_only", "Only the window may approve this request. It still waits.")
    if not _is_plain_question(request):
        Access.load(journal.session).require(by, "approve this request, which still waits")


def _is_plain_question(request: RequestRow) -> bool:
    """The answer to a server's question may set off its deed, so it counts as approving."""
    is_in_doubt = external_effects.is_about_unknown_outcome(request)
    return request.kind == "question" and not (is_in_doubt or requests.is_servers_question(request))


def may_only_decline(transaction: Transaction, request: RequestRow) -> bool:
    """Outside the window. A model's question may be answered, since what follows will pause."""
    run = transaction.journal(request.run_id).run
    is_harmless = _is_plain_question(request) and run.origin == "model"
    return not is_harmless and is_window_only(transaction.session, run)


@dataclass(frozen=True, slots=True)
class _Waiting:
    journal: Journal
    call: CallRow
    request: RequestRow
    by: Decider

    def apply(self, decision: Decision) -> Next | None:
        match decision:
            case Approve(without=left_out) if left_out:
                return self._approve_without(left_out)
            case Approve() if self.request.kind == "approval":
                return self._approve()
            case Approve():
                self._confirm()
            case Decline(reason):
                said = checked_text(reason, "reason") if reason and reason.strip() else None
                return self._decline(said)
            case Answer(text):
                return self._answer(checked_text(text, "answer"))
            case Edit(_, changes):
                return self._edit(changes)
        return None

    def _approve(self) -> Next | None:
        journal, request = self.journal, self.request
        self._require_tool()
        self._close("approved")
        if fingerprint(request.tool, request.details) != request.fingerprint:
            calls.fail(journal, self.call, ApprovalVoid(), request.id)
            return None
        approval: Approval = Approval(request.details, self.by.name, request.id)
        return calls.attempt(journal, self.call, as_json(request.arguments), approval)

    def _approve_without(self, left_out: tuple[str, ...]) -> Next | None:
        """An edit and a yes in one. If the rest is not just as it was shown, it waits instead."""
        journal = self.journal
        shown = review_request(journal.session, journal.toolbox, self.request)
        if unknown := set(left_out) - {each.key for each in shown.parts}:
            raise Refusal("unknown_part", f"This request has no part {min(unknown)!r}.")
        if not (kept := tuple(each for each in shown.parts if each.key not in left_out)):
            raise Refusal("nothing_left", "That leaves nothing to approve. Decline it instead.")
        paused = self._edit({shown.parts_argument: [each.key for each in kept]})
        rest = journal.requests()[-1]
        parts = review_request(journal.session, journal.toolbox, rest).parts
        is_as_shown = [each.details for each in parts] == [each.details for each in kept]
        if not is_as_shown or news_among(rest.findings, self.request):
            return paused
        update(journal.session, journal.run, state="running")
        return replace(self, request=rest).apply(Approve(rest.fingerprint))

    def _confirm(self) -> None:
        self._close("approved")
        self.journal.finish(self.call, Result("ok", {"approved": True, "feedback": None}))

    def _decline(self, reason: str | None) -> Next | None:
        """The tool is not called, so not even a careless one can run after a decline."""
        self._close("declined", reason)
        if requests.is_servers_question(self.request):
            return self._tell_server(None)
        if external_effects.was_in_doubt(self.journal, self.call.id):
            external_effects.ask_what_happened(
                self.journal, self.call, "You declined to run it again."
            )
            return Rest(self.journal.run)
        data: dict[str, object] = {"feedback": reason}
        if self.request.kind == "confirmation":
            # The model worded it, and could have named a payment that was in fact made.
            data["approved"], receipt = False, Phrase("receipt.not_confirmed")
        else:
            journal, request = self.journal, self.request
            action = review_request(journal.session, journal.toolbox, request).action_label
            receipt = Phrase("receipt.declined", action=action)
            if (tool := journal.toolbox.get(request.tool)) and tool.on_decline:
                tool.on_decline(journal.session, request.details, journal.now_ms)
        note = "Follow the person's feedback." if reason else "Do not try it again."
        self.journal.finish(self.call, Result("declined", data, receipt, note))
        return None

    def _answer(self, text: str) -> Next | None:
        if external_effects.is_about_unknown_outcome(self.request):
            choice = external_effects.read_choice(text)
            if choice == external_effects.RUN_AGAIN:
                self._require_tool()
            self._close("answered", choice)
            return external_effects.record_unknown_outcome(
                self.journal, self.call, self.request, choice, self.by
            )
        if requests.is_servers_question(self.request):
            self._close("answered", text)
            return self._tell_server(text)
        tool = self._require_tool()
        if tool.risk is Risk.APPROVAL:
            return self._supply_fact(text)
        answer = tool.read_answer(text) if tool.read_answer else text
        self._close("answered", text)
        self.journal.finish(self.call, Result("ok", {"answer": answer}))
        return None

    def _tell_server(self, answer: str | None) -> Next:
        tool = self._require_tool()
        return external_effects.answer_midway(self.journal, self.call, tool, self.request, answer)

    def _supply_fact(self, text: str) -> Next | None:
        """The call starts over with no approval, so an answer gets it past no gate."""
        arguments_json = as_json(self.request.arguments)
        asked = plan(self.journal, self.call, arguments_json).outcome
        if isinstance(asked, Ask) and asked.take:
            asked.take(text)
        if isinstance(asked, Ask) and asked.fills:
            arguments_json = as_json(self.request.arguments | {asked.fills: text})
        self._close("answered", text)
        return calls.attempt(self.journal, self.call, arguments_json)

    def _edit(self, changes: Mapping[str, Any]) -> Next:
        """A refusal undoes the transaction, so the original request still waits."""
        if self.request.kind != "approval":
            raise Refusal("not_editable", "Only a request for approval can be edited.")
        journal, tool, changes = self.journal, self._require_tool(), _as_json_values(changes)
        review = review_request(journal.session, journal.toolbox, self.request)
        if review.shape is None:
            changes = _as_offered(changes, review)
        elif not tool.checks_values:
            _require_shape(changes, review.shape)
        self._close("edited")
        arguments_json = as_json({**self.request.arguments, **changes})
        planned = plan(
            journal, self.call, arguments_json, must_ask=[Reason.of("after_decline.edited")]
        )
        update(journal.session, calls.pause(journal, self.call, planned), from_edit=True)
        update(journal.session, self.call, edited=True)
        return Rest(journal.run)

    def _require_tool(self) -> Tool:
        tool = self.journal.toolbox.get(self.request.tool)
        if tool is None:
            raise Refusal(
                "unknown_tool",
                f"The tool {self.request.tool} is not available here. Decide this request in the "
                "program that has the tool, or cancel it.",
            )
        return tool

    def _close(self, status: RequestStatus, answer: str | None = None) -> None:
        journal = self.journal
        requests.close(journal.session, self.request, status, self.by, journal.now_ms, answer)


def _as_json_values(changes: Mapping[str, Any]) -> dict[str, Any]:
    """From Python they may also be dates, decimals or models."""
    try:
        plain: dict[str, Any] = to_jsonable_python(dict(changes))
    except ValueError as error:
        raise Refusal("invalid_arguments", f"The changes are not JSON values: {error}.") from None
    parse_object(as_json(plain))  # For its limits.
    return plain


def _as_offered(changes: dict[str, Any], review: Review) -> dict[str, Any]:
    """A tool that words its own dialog names what may be changed."""
    offered = {each.argument for each in review.editable} | {review.parts_argument}
    if fixed := changes.keys() - offered:
        raise Refusal("not_editable", f"This cannot be edited: {', '.join(sorted(fixed))}.")
    if review.amount and (typed := only_amount(str(changes.get("amount", "")))):
        if typed.currency not in (None, review.amount.currency):
            raise Refusal("wrong_currency", f"The amount must be in {review.amount.currency}.")
        return {**changes, "amount": f"{typed.value:f}"}
    return changes


def _require_shape(changes: Mapping[str, Any], shape: Shape) -> None:
    for name, value in changes.items():
        is_left_out = value is None and name not in shape.required
        problem = next(shape.child(name).problems(value, shape.label(name)), None)
        if problem and not is_left_out:
            raise Refusal("invalid_arguments", f"{problem}.")
