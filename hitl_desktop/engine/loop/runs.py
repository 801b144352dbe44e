"""How a run begins: with a message for a model, or with a call that no model made."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.ids import new_id
from hitl_desktop.core.review import Reason
from hitl_desktop.core.text import storable
from hitl_desktop.engine.approvals import requests
from hitl_desktop.engine.loop import calls, recovery
from hitl_desktop.engine.loop.calls import Next, Rest, RunCalls
from hitl_desktop.engine.loop.journal import Journal, Transaction
from hitl_desktop.engine.loop.limits import MAX_CALLS_PER_TURN, MAX_MESSAGE_CHARS
from hitl_desktop.engine.loop.mcp_callers import agent_of
from hitl_desktop.engine.loop.reviews import review_request
from hitl_desktop.engine.loop.tables import ConversationRow, RunRow
from hitl_desktop.engine.models.protocol import Reply, ToolCall
from hitl_desktop.engine.storage.prepared import Rows, insert, update

_TITLE_CHARS = 60
_CONVERSATION = Rows(select(ConversationRow).where(ConversationRow.id == bindparam("id")))
_LATEST_RUN = Rows(
    select(RunRow)
    .where(RunRow.conversation_id == bindparam("conversation_id"))
    .order_by(col(RunRow.id).desc())
    .limit(1)
)


@dataclass(frozen=True, slots=True)
class ModelChoice:
    name: str
    api_base: str | None = None


def checked_text(text: str, what: str) -> str:
    if len(text) > MAX_MESSAGE_CHARS:
        raise Refusal("too_long", f"The {what} is longer than {MAX_MESSAGE_CHARS:,} characters.")
    if not text.strip():
        raise Refusal("empty", f"The {what} is empty.")
    return storable(text.strip())


def new_conversation(session: Session, now_ms: int, title: str = "") -> ConversationRow:
    return insert(session, ConversationRow, id=new_id("chat"), title=title, updated_ms=now_ms)


def find_conversation(session: Session, conversation_id: str) -> ConversationRow:
    conversation = _CONVERSATION.first(session, id=conversation_id)
    if conversation is None:
        raise Refusal("unknown_chat", f"There is no chat {conversation_id!r} in this workspace.")
    return conversation


def latest_run(session: Session, conversation_id: str) -> RunRow | None:
    return _LATEST_RUN.first(session, conversation_id=conversation_id)


def start(
    transaction: Transaction, conversation_id: str | None, text: str, model: ModelChoice, via: str
) -> Next:
    journal = _begin(transaction, conversation_id, checked_text(text, "message"), model, via=via)
    return Rest(journal.run) if journal.run.state == "paused" else calls.after_calls(journal)


def start_call(t: Transaction, text: str, tool: str, arguments: Mapping[str, Any]) -> Next:
    return start_calls(t, text, [(tool, arguments)])


def start_calls(t: Transaction, text: str, made: Sequence[tuple[str, Mapping[str, Any]]]) -> Next:
    """They meet the same gate as a model's would."""
    journal = _begin(t, None, checked_text(text, "message"), None)
    return add_reply(journal, _calls_of(*made), None, journal.now_ms)


def why_no_call(transaction: Transaction, conversation_id: str) -> str | None:
    run = latest_run(transaction.session, conversation_id)
    if run and run.state == "running":
        return "This chat is still working on the last message."
    waiting = requests.pending(transaction.session, transaction.now_ms)
    if any(each.conversation_id == conversation_id for each in waiting):
        return "Decide the request that waits in this chat first."
    return None


def start_call_in(
    t: Transaction, conversation_id: str, text: str, tool: str, arguments: Mapping[str, Any]
) -> Next:
    """The person's own call, as the next exchange of a chat."""
    if cause := why_no_call(t, conversation_id):
        raise Refusal("busy", cause)
    journal = _begin(t, conversation_id, checked_text(text, "message"), None)
    if journal.run.state == "paused":
        return Rest(journal.run)
    return _call_at_once(journal, tool, arguments)


def ask_again(transaction: Transaction, request_id: str) -> Next:
    """Put an expired approval to the person again, and none of the calls around it."""
    request = requests.find(transaction.session, request_id)
    if request.kind != "approval" or requests.status_at(request, transaction.now_ms) != "expired":
        raise Refusal("not_expired", "Only an expired approval can be asked again.")
    action_label = review_request(transaction.session, transaction.toolbox, request).action_label
    first = transaction.journal(request.run_id).run.origin
    origin = "person" if agent_of(first) is None else first  # It stays the window's to decide.
    message = f"Ask again: {action_label}"
    journal = _begin(transaction, request.conversation_id, message, None, origin)
    if journal.run.state == "paused":
        return Rest(journal.run)
    return _call_at_once(journal, request.tool, request.arguments, [Reason.of("stale.expired")])


def start_at_once(
    transaction: Transaction, origin: str, text: str, tool: str, arguments: Mapping[str, Any]
) -> Next:
    """In the caller's transaction, so that a kill leaves it done, paused or not begun.

    Only an allowed call of an outside tool has a further step, which the loop must take.
    """
    journal = _begin(transaction, None, text, None, origin)
    return _call_at_once(journal, tool, arguments)


def _call_at_once(
    journal: Journal, tool: str, arguments: Mapping[str, Any], must_ask: Sequence[Reason] = ()
) -> Next:
    journal.add_turn(_calls_of((tool, arguments)), None, journal.now_ms)
    (call,) = journal.unfinished_calls()
    stop = calls.attempt(journal, call, call.arguments, must_ask=must_ask)
    return stop or calls.after_calls(journal)


def add_reply(journal: Journal, reply: Reply, model: str | None, started_ms: int) -> Next:
    """Store a turn. Its calls get their ids now, and run only once that has committed."""
    if len(reply.calls) > MAX_CALLS_PER_TURN:
        error = f"The model made over {MAX_CALLS_PER_TURN} calls in one turn, so none was run."
        journal.set_state("failed", error)
        return Rest(journal.run)
    journal.add_turn(reply, model, started_ms)
    if reply.calls:
        return RunCalls(journal.run)
    journal.set_state("done")
    return Rest(journal.run)


def _begin(
    transaction: Transaction,
    conversation_id: str | None,
    message: str,
    model: ModelChoice | None,
    origin: str = "person",
    via: str | None = None,
) -> Journal:
    """The journal of a new run or, while the chat waits for a decision, of the paused one."""
    session, now_ms = transaction.session, transaction.now_ms
    title = " ".join(message.split())[:_TITLE_CHARS]
    if conversation_id is None:
        conversation = new_conversation(session, now_ms, title)
    else:
        conversation = find_conversation(session, conversation_id)
        if previous := latest_run(session, conversation_id):
            recovery.close_previous_run(transaction.journal(previous))
            if previous.state == "paused":
                return transaction.journal(previous)
        update(session, conversation, title=conversation.title or title, updated_ms=now_ms)
    run = insert(
        session,
        RunRow,
        conversation_id=conversation.id,
        message=message,
        origin="model" if model else origin,
        via=via,
        model=model.name if model else None,
        api_base=model.api_base if model else None,
        started_ms=now_ms,
        last_user_input_ms=now_ms,
        restarts_ms=[],
    )
    return transaction.journal(run)


def _calls_of(*made: tuple[str, Mapping[str, Any]]) -> Reply:
    return Reply(
        calls=tuple(ToolCall(tool, json.dumps(each, ensure_ascii=False)) for tool, each in made)
    )
