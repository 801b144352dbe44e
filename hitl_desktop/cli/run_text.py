"""Runs and requests as lines for a terminal."""

import json
from collections.abc import Iterable, Iterator

from hitl_desktop.cli.command import Command, say
from hitl_desktop.core.account_ids import grouped
from hitl_desktop.core.review import Finding
from hitl_desktop.engine.services.views import Request, Run

_HEADINGS = {
    "approval": "Approval needed",
    "confirmation": "The assistant asks you to confirm",
    "question": "Question",
}


def report_run(command: Command, run: Run) -> int:
    """Print a run, and return the exit status that goes with it."""
    command.report(run, run_lines(run, command.invocation))
    return report_errors([run])


def report_errors(runs: list[Run]) -> int:
    errors = [run.error or "The run failed." for run in runs if run.status == "failed"]
    say((f"hitl-desktop: {error}" for error in errors), error=True)
    return 1 if errors else 0


def run_lines(run: Run, invocation: str) -> Iterator[str]:
    yield f"Chat: {run.conversation}"
    # The model's words are set off by a margin, so that they cannot pass for a receipt.
    yield from _quoted(run.reply)
    for receipt in run.receipts:
        yield f"Receipt ({receipt.status}): {receipt.message}"
    yield from pending_lines(run.pending, invocation)
    if run.status == "failed":
        yield f"To try again: {invocation} resume [--model NAME]"


def pending_lines(requests: Iterable[Request], invocation: str) -> Iterator[str]:
    for request in requests:
        yield ""
        yield from request_lines(request)
        yield from _next_steps(request, invocation)


def request_lines(request: Request) -> Iterator[str]:
    review = request.review
    yield f"{_HEADINGS[request.kind]}: {review.action_label}"
    if request.agent is not None:
        yield f"  Asked by an outside agent that calls itself “{request.agent}”"
    for fact in review.facts:
        first, *more = str(fact.value).split("\n")
        yield f"  {fact.label}: {first}  {grouped(fact.number)}".rstrip()
        yield from (f"    | {line}" for line in (*more, *fact.source.splitlines()))
    yield from (f"  Choice: {choice}" for choice in review.choices)
    yield from (f"  {finding_line(each)}" for each in request.findings)
    yield from (f"  Why: {explanation}" for explanation in request.explanations)
    if request.kind == "approval":
        yield f"  Call: {request.tool} {json.dumps(request.arguments, ensure_ascii=False)}"
    if request.can_expire:
        yield f"  Expires: {request.expires_at.astimezone():%Y-%m-%d %H:%M}"
    if request.reasoning:
        yield "  The model says (unverified):"
        yield from _quoted(request.reasoning)


def finding_line(finding: Finding) -> str:
    return f"{finding.level.capitalize()}: {finding.text} {finding.advice}".rstrip()


def _next_steps(request: Request, invocation: str) -> Iterator[str]:
    if request.window_only:
        yield "Only the window may approve this. Open HITL Desktop to decide it."
    elif request.kind == "question":
        yield f"{invocation} answer {request.id} TEXT"
        if request.is_servers_question:
            yield f"{invocation} decline {request.id}"
    else:
        yield f"{invocation} approve {request.id} --fingerprint {request.fingerprint}"
        yield f"{invocation} decline {request.id}"


def _quoted(text: str) -> Iterator[str]:
    return (f"  > {line}" for line in text.splitlines())
