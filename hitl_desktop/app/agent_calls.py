"""Takes an outside agent's calls. It can look and ask, and nothing here decides."""

import asyncio
import json
from collections import deque
from contextlib import suppress
from functools import partial
from typing import Any

from pydantic import BaseModel, ConfigDict, Field
from sqlmodel import col, select

from hitl_desktop.app.agent_declines import refuse_if_declined
from hitl_desktop.bank.tools.built_in import BUILT_IN_TOOLS
from hitl_desktop.core.errors import HitlError, Refusal
from hitl_desktop.core.paths import WORKSPACE_TITLES, WorkspaceName
from hitl_desktop.core.text import plain_line, storable
from hitl_desktop.engine.approvals import allowances, audit, requests
from hitl_desktop.engine.approvals.fingerprint import fingerprint
from hitl_desktop.engine.approvals.tables import RequestRow
from hitl_desktop.engine.loop import recovery, runs
from hitl_desktop.engine.loop.arguments import parse_arguments, schema_for_model
from hitl_desktop.engine.loop.calls import Next
from hitl_desktop.engine.loop.journal import Transaction, text_for_model
from hitl_desktop.engine.loop.mcp_callers import ORIGIN_PREFIX, Access
from hitl_desktop.engine.loop.outcomes import Action, NeedsApproval, Proceed, Result
from hitl_desktop.engine.loop.reviews import review_request
from hitl_desktop.engine.loop.tables import CallRow, RunRow
from hitl_desktop.engine.loop.tools import Arguments, Context, Risk, Tool, stored_arguments
from hitl_desktop.engine.models.protocol import ToolSpec
from hitl_desktop.engine.services.access import waiting_for_agents
from hitl_desktop.engine.workspace.workspace import Workspace

STATUS_TOOL = "request_status"
MAX_WAIT_SECONDS = 3600
MAX_WAITING = 10
MAX_CALLS_A_MINUTE = 600

_NOT_SERVED = ("ask_user", "user_approval")  # They would put the agent's words in our window.
_MAX_NAME_CHARS = 40
_MAX_LOGGED_CHARS = 500
_READS_SHOWN_AFTER_S = 0.5
_OF_AN_AGENT = col(RunRow.origin).startswith(ORIGIN_PREFIX)

Reply = dict[str, Any]


class Call(BaseModel):
    """The only message that the window takes from the bridge."""

    model_config = ConfigDict(extra="forbid")

    workspace: WorkspaceName
    agent: str
    tool: str
    arguments: str
    wait_seconds: float = Field(default=0, ge=0, le=MAX_WAIT_SECONDS)
    """For the status tool. Any other returns at once, so that the bridge has the id to follow."""


class _StatusArguments(Arguments):
    id: str = Field(max_length=100, description="From a result whose status was pending")


def served_tools() -> list[tuple[ToolSpec, bool]]:
    """Each with whether it only reads."""
    about = "Follow a pending request: waits a while for the person, then gives the outcome."
    status = ToolSpec(STATUS_TOOL, about, schema_for_model(_StatusArguments))
    return [*((each.spec, each.risk is Risk.READ) for each in _served().values()), (status, True)]


def refused(error: HitlError) -> Reply:
    if isinstance(error, Refusal):
        return {"status": "rejected", "code": error.code, "message": str(error)}
    return {"status": "error", "message": str(error)}


class AgentCalls:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._tools = _served()
        self._call_times: deque[float] = deque(maxlen=MAX_CALLS_A_MINUTE)
        self._showing_reads: asyncio.TimerHandle | None = None

    async def answer(self, call: Call) -> Reply:
        try:
            self._admit(call)
            reply, step = await self.workspace.loop.begin(partial(self._take, call))
            self._tell_listeners(at_once=step is not None)
            if call.tool == STATUS_TOOL and reply["status"] == "pending" and call.wait_seconds:
                return await self._decided(reply["id"], call.wait_seconds)
        except HitlError as error:
            return refused(error)
        return reply

    def _admit(self, call: Call) -> None:
        if call.workspace != self.workspace.name:
            wanted, held = (
                WORKSPACE_TITLES[each] for each in (call.workspace, self.workspace.name)
            )
            raise Refusal(
                "other_workspace",
                f"This server is for the workspace {wanted} ({call.workspace}), and the window "
                f"has {held} open. Ask the person to switch to {wanted}.",
            )
        now, times = asyncio.get_running_loop().time(), self._call_times
        if len(times) == times.maxlen and now - times[0] < 60:
            raise Refusal("too_many", f"Over {times.maxlen} calls in a minute. Try again later.")
        times.append(now)

    def _take(self, call: Call, transaction: Transaction) -> tuple[Reply, Next | None]:
        """With the next step of its run. A call that begins none is logged here, refusals too."""
        name = plain_line(storable(call.agent))[:_MAX_NAME_CHARS].strip() or "unnamed"
        actor = ORIGIN_PREFIX + name
        logged = {"tool": call.tool, "arguments": call.arguments}
        try:
            self._require_consent(transaction)
            recovery.record_expiries(transaction)
            reply, event = self._run(call, actor, transaction)
        except Refusal as refusal:
            reply, event = refused(refusal), "refused"
            logged["cause"] = str(refusal)
        if not isinstance(event, str):
            return reply, event
        cut = {key: storable(text[:_MAX_LOGGED_CHARS]) for key, text in logged.items()}
        audit.record(transaction.session, transaction.now_ms, actor, event, cut)
        return reply, None

    def _require_consent(self, transaction: Transaction) -> None:
        if self.workspace.name == "own" and not Access.load(transaction.session).agents_allowed:
            raise Refusal(
                "not_allowed",
                "The person has not given outside agents their consent to use My money. They can "
                "do so in the HITL Desktop window, under Settings, Outside agents.",
            )

    def _run(self, call: Call, origin: str, transaction: Transaction) -> tuple[Reply, Next | str]:
        """With its run's next step or, if it needs no run, its event for the log."""
        if call.tool == STATUS_TOOL:
            request_id = parse_arguments(_StatusArguments, call.arguments).id
            return _status(transaction, request_id), "read"
        toolbox = transaction.toolbox.for_agents()
        is_built_in = call.tool in self._tools and toolbox.is_built_in(call.tool)
        tool = toolbox.get(call.tool)
        if tool is None or not (is_built_in or toolbox.is_of_a_server(call.tool)):
            raise Refusal("unknown_tool", f"There is no tool named {call.tool[:64]!r}.")
        arguments = parse_arguments(tool.arguments, call.arguments)
        # A body only reads, so this shows what the call is before any run is stored for it.
        outcome = tool.body(arguments, Context(transaction.session, transaction.now_ms, "", None))
        if isinstance(outcome, Result):
            return json.loads(text_for_model(outcome)), "read"
        action = outcome.action if isinstance(outcome, NeedsApproval | Proceed) else None
        stored, waiting = stored_arguments(arguments), waiting_for_agents(transaction)
        for request in [*waiting, *_under_way(transaction)]:
            # Its run also holds what it was before the person edited it.
            earlier = requests.of_run(transaction.session, request.run_id)
            if any(_is_same(each, tool.name, stored, action) for each in earlier):
                return _status(transaction, request.id), "joined"
        if not (action and _is_allowed(transaction, tool.name, action)):
            if action:
                refuse_if_declined(transaction, tool.name, action)
            if len(waiting) >= MAX_WAITING:
                raise Refusal("too_many", f"{MAX_WAITING} requests already wait for the person.")
        text = f"An outside agent called {tool.name}"
        step = runs.start_at_once(transaction, origin, text, tool.name, stored)
        return _outcome(transaction, step.run), step

    async def _decided(self, request_id: str, wait_seconds: float) -> Reply:
        def look(transaction: Transaction) -> Reply:
            self._require_consent(transaction)
            return _status(transaction, request_id)

        changed = asyncio.Event()
        unsubscribe = self.workspace.events.subscribe(lambda _: changed.set())
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(wait_seconds):
                    while (await self.workspace.read(look))["status"] == "pending":
                        await changed.wait()
                        changed.clear()
        finally:
            unsubscribe()
        return await self.workspace.read(look)

    def _tell_listeners(self, *, at_once: bool) -> None:
        """A read changes only the log, so a row of them makes the window reload just once."""
        if self._showing_reads:
            self._showing_reads.cancel()
        delay = 0 if at_once else _READS_SHOWN_AFTER_S
        later = asyncio.get_running_loop().call_later(delay, self.workspace.events.changed)
        self._showing_reads = None if at_once else later


def _served() -> dict[str, Tool]:
    return {e.name: e for e in BUILT_IN_TOOLS if e.is_offered and e.name not in _NOT_SERVED}


def _under_way(transaction: Transaction) -> list[RequestRow]:
    """Approved, and still at work on a server. An agent that repeats one must not begin another."""
    running = select(RequestRow).join(RunRow).where(_OF_AN_AGENT, RunRow.state == "running")
    return list(transaction.session.exec(running.order_by(col(RequestRow.number))))


def _is_same(request: RequestRow, tool: str, given: dict[str, Any], action: Action | None) -> bool:
    if action is not None and request.fingerprint == fingerprint(tool, action.details):
        return True
    unexplained = {"reason": None}  # Of a server's tool, it is an argument like any other.
    is_alike = request.arguments | unexplained == given | unexplained
    return is_alike and request.tool == tool and tool in _served()


def _is_allowed(transaction: Transaction, tool: str, action: Action) -> bool:
    """Then it opens no dialog, so the limits that spare the person do not apply."""
    call = fingerprint(tool, action.details)
    return allowances.find(transaction.session, call, transaction.now_ms, agents=True) is not None


def _status(transaction: Transaction, request_id: str) -> Reply:
    """Follows a request through an edit, a new finding and Ask again."""
    asked = select(RunRow.conversation_id).join(RequestRow)
    asked = asked.where(RequestRow.id == request_id, _OF_AN_AGENT)
    latest = select(RunRow).where(col(RunRow.conversation_id).in_(asked), _OF_AN_AGENT)
    run = transaction.session.exec(latest.order_by(col(RunRow.id).desc())).first()
    if run is None:
        raise Refusal("unknown_request", f"No outside agent has a request {request_id!r} here.")
    return _outcome(transaction, run) | {"id": request_id}


def _outcome(transaction: Transaction, run: RunRow) -> Reply:
    session = transaction.session
    call = session.exec(select(CallRow).where(CallRow.run_id == run.id)).one()
    if call.result is not None:
        return dict(json.loads(call.result))
    request = requests.of_run(session, run.id)[-1]
    if call.state == "started":
        state = "It is approved, and still running."
    elif request.kind == "question":
        state = "It was begun, and now waits for the person's answer in the HITL Desktop window."
    else:
        state = "Nothing is done yet. The person decides this in the HITL Desktop window."
    return {
        "status": "pending",
        "id": request.id,
        "summary": review_request(session, transaction.toolbox, request).action_label,
        "message": f"{state} Call {STATUS_TOOL} with this id to learn the outcome.",
    }
