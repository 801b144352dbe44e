"""Runs, requests and receipts as every front end sees them. All of it comes from the database."""

import json
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, SkipValidation
from sqlmodel import col, select

from hitl_desktop.core.clock import to_datetime
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.money import Money
from hitl_desktop.core.phrases import Phrase
from hitl_desktop.core.review import NOTHING, Finding, Review
from hitl_desktop.engine.approvals import allowances, requests
from hitl_desktop.engine.approvals.tables import RequestKind, RequestRow, RequestStatus
from hitl_desktop.engine.loop.allowing import may_be_allowed
from hitl_desktop.engine.loop.arguments import parse_object
from hitl_desktop.engine.loop.decisions import may_only_decline
from hitl_desktop.engine.loop.external_effects import is_about_unknown_outcome
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.mcp_callers import agent_of
from hitl_desktop.engine.loop.reviews import review_request
from hitl_desktop.engine.loop.tables import CallRow, RunRow, TurnRow

Amount = Annotated[Money, PlainSerializer(lambda money: str(money.decimal))]
"""In JSON it is a decimal string, and the view gives the currency beside it."""


class View(BaseModel):
    """`model_dump(mode="json")` of a view is its JSON form."""

    model_config = ConfigDict(frozen=True, defer_build=True)  # A launch needs few of them.


class Request(View):
    id: str
    conversation: str
    origin: str = "model"
    kind: RequestKind
    tool: str
    arguments: dict[str, Any]
    details: dict[str, Any]
    """The resolved call, which the fingerprint covers."""
    summary: Phrase
    choices: list[str] = []
    """The answers that a question offers, in order."""
    reasons: list[str]
    explanations: list[Phrase]
    """Each of `reasons` in plain words."""
    findings: SkipValidation[list[Finding]] = []
    """As they stand now or, once it is decided, as they stood when it was made."""
    reasoning: str
    """What the model wrote. Nothing has checked it."""
    fingerprint: str
    status: RequestStatus
    created_at: datetime
    expires_at: datetime

    review: SkipValidation[Review] = Field(exclude=True, repr=False)
    run_id: int = Field(exclude=True, repr=False)
    outcome_unknown: bool = Field(exclude=True, repr=False)
    """True for the app's own question about an outside effect; other questions are a model's."""
    decided_at: datetime | None = Field(exclude=True, repr=False)
    decided_by: str | None = Field(exclude=True, repr=False)
    decided_via: str | None = Field(exclude=True, repr=False)
    answer: str | None = Field(exclude=True, repr=False)
    can_expire: bool = Field(default=True, exclude=True, repr=False)
    window_only: bool = Field(default=False, exclude=True, repr=False)
    has_tool: bool = Field(default=True, exclude=True, repr=False)
    """False in a program that has not loaded the tool, and so cannot run it."""
    may_be_allowed: bool = Field(default=False, exclude=True, repr=False)

    @property
    def by_allowance(self) -> bool:
        return (self.decided_by or "").startswith(allowances.ACTOR_PREFIX)

    @property
    def agent(self) -> str | None:
        """The name that the outside agent which asked gave itself."""
        return agent_of(self.origin)

    @property
    def is_servers_question(self) -> bool:
        return requests.SERVER_QUESTION in self.reasons


class Receipt(View):
    """The app's own record of what a call did, or did not do."""

    call: str
    tool: str
    status: str
    message: Phrase
    transaction_id: str | None


class CallMade(View):
    tool: str
    arguments: dict[str, Any]
    """As the model gave them. Empty if they were not a JSON object."""
    status: str
    """The result's status or, until there is one, `queued`, `waiting` or `started`."""


class Run(View):
    conversation: str
    origin: str = "model"
    status: Literal["done", "paused", "failed"]
    reply: str
    receipts: list[Receipt]
    pending: list[Request]
    error: str | None
    calls: list[CallMade] = []


def request_view(transaction: Transaction, row: RequestRow) -> Request:
    status = requests.status_at(row, transaction.now_ms)
    review = review_request(transaction.session, transaction.toolbox, row)
    findings = row.findings
    if status == "pending" and row.kind == "approval":
        # Details that were tampered with must still be shown, so that they can be declined.
        with suppress(ValueError, LookupError, Refusal):
            findings = list(transaction.findings(row.tool, row.details))
    if status != "pending":
        facts = tuple(fact for fact in review.facts if not fact.live)
        review = replace(review, facts=facts, editable=(), parts=())
    return Request(
        id=row.id,
        conversation=row.conversation_id,
        origin=transaction.journal(row.run_id).run.origin,
        kind=row.kind,
        tool=row.tool,
        arguments=row.arguments,
        details=row.details,
        summary=review.action_label,
        choices=list(review.choices),
        reasons=[reason.code for reason in row.reasons],
        explanations=[reason.text for reason in row.reasons],
        findings=findings,
        reasoning=row.reasoning,
        fingerprint=row.fingerprint,
        status=status,
        created_at=to_datetime(row.created_ms),
        expires_at=to_datetime(row.expires_ms),
        review=review,
        run_id=row.run_id,
        outcome_unknown=is_about_unknown_outcome(row),
        decided_at=None if row.decided_ms is None else to_datetime(row.decided_ms),
        decided_by=row.decided_by,
        decided_via=row.decided_via,
        answer=row.answer,
        can_expire=row.expires_ms < requests.NEVER_MS,
        window_only=may_only_decline(transaction, row),
        may_be_allowed=may_be_allowed(transaction.toolbox, row),
        has_tool=transaction.toolbox.get(row.tool) is not None,
    )


def run_view(transaction: Transaction, run: RunRow) -> Run:
    session = transaction.session
    status: Literal["done", "paused", "failed"] = "done"
    reply, pending = "", []
    if run.state == "paused":
        status = "paused"
        rows, now_ms = requests.of_run(session, run.id), transaction.now_ms
        pending = [
            request_view(transaction, e) for e in rows if requests.status_at(e, now_ms) == "pending"
        ]
    elif run.state in ("failed", "halted", "running"):
        status = "failed"
    elif run.state == "done":
        texts = select(TurnRow.text).where(TurnRow.run_id == run.id)
        reply = session.exec(texts.order_by(col(TurnRow.id).desc()).limit(1)).first() or ""
    made = select(CallRow).where(CallRow.run_id == run.id)
    calls = session.exec(made.order_by(col(CallRow.number))).all()
    return Run(
        conversation=run.conversation_id,
        origin=run.origin,
        status=status,
        reply=reply,
        receipts=[_receipt(call) for call in calls if call.receipt is not None],
        pending=pending,
        error=run.error,
        calls=list(map(_call_made, calls)),
    )


def _call_made(call: CallRow) -> CallMade:
    try:
        arguments = parse_object(call.arguments)
    except Refusal:
        arguments = {}
    return CallMade(tool=call.tool, arguments=arguments, status=call.status or call.state)


def _receipt(call: CallRow) -> Receipt:
    transaction_id = json.loads(call.result or "{}").get("transaction_id")
    return Receipt(
        call=call.id,
        tool=call.tool,
        status=call.status or "",
        message=call.receipt or NOTHING,
        transaction_id=transaction_id if isinstance(transaction_id, str) else None,
    )
