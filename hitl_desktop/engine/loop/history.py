"""The bounded history that a model is sent. A call is never parted from its result."""

import json
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby, islice
from operator import attrgetter
from typing import NamedTuple

from sqlalchemy import bindparam, exists, select
from sqlmodel import Session, col

from hitl_desktop.core.errors import Refusal
from hitl_desktop.engine.approvals.tables import RequestRow
from hitl_desktop.engine.loop.arguments import parse_object
from hitl_desktop.engine.loop.limits import HISTORY_CHARS, HISTORY_RUNS
from hitl_desktop.engine.loop.tables import CallRow, RunRow, TurnRow
from hitl_desktop.engine.models.protocol import Message, ToolCall
from hitl_desktop.engine.storage.prepared import Columns

_GIST_VALUES = 12
_GIST_CHARS = 200
_RECENT = (
    select(col(RunRow.id), col(RunRow.message))
    .where(col(RunRow.conversation_id) == bindparam("conversation_id"))
    .order_by(col(RunRow.id).desc())
    .limit(HISTORY_RUNS)
    .subquery()
)
_WAS_ASKED = exists().where(
    col(RequestRow.run_id) == CallRow.run_id, col(RequestRow.call_id) == CallRow.id
)
_JOURNAL = Columns(
    select(
        _RECENT.c.id,
        _RECENT.c.message,
        col(TurnRow.id),
        col(TurnRow.text),
        col(TurnRow.thinking),
        col(TurnRow.provider_state),
        col(CallRow.id),
        col(CallRow.tool),
        col(CallRow.arguments),
        col(CallRow.result),
        col(CallRow.receipt).is_not(None) | _WAS_ASKED,
    )
    .select_from(_RECENT)
    .outerjoin(TurnRow, col(TurnRow.run_id) == _RECENT.c.id)
    .outerjoin(
        CallRow, (col(CallRow.run_id) == _RECENT.c.id) & (col(CallRow.turn_id) == TurnRow.id)
    )
    .order_by(_RECENT.c.id, col(TurnRow.id), col(CallRow.number))
)


class _Line(NamedTuple):
    """A run with no turn yet, or a turn with no call, has None in the columns that it lacks."""

    run_id: int
    message: str
    turn_id: int
    text: str
    thinking: str
    provider_state: str
    call_id: str
    tool: str
    arguments: str
    result: str
    is_deed: bool
    """It changed something, was refused or asked the person, where other calls only look."""


class _Block(NamedTuple):
    """Messages that stay together: the person's message, or a turn with its results."""

    messages: list[Message]
    chars: int
    lines: Sequence[_Line] = ()


def history(session: Session, conversation_id: str) -> list[Message]:
    lines = map(_Line._make, _JOURNAL.all(session, conversation_id=conversation_id))
    *earlier, kept = (_blocks(list(run)) for _, run in groupby(lines, attrgetter("run_id")))

    # The message that began this run and the newest turn always go, whatever their size.
    # So does the gist of each deed, or the model would see an order that it has yet to fulfil.
    room = HISTORY_CHARS - sum(block.chars for block in kept)
    older = range(1, len(kept) - 1)
    for index in sorted(older, key=lambda each: any(e.is_deed for e in kept[each].lines)):
        if room < 0:
            gist = _turn([_gist(line) for line in kept[index].lines if line.is_deed])
            room += kept[index].chars - gist.chars
            kept[index] = gist
    for run in reversed(earlier):
        room -= sum(block.chars for block in run)
        if room < 0:
            break
        kept = run + kept
    return [message for block in kept for message in block.messages]


def _blocks(run: list[_Line]) -> list[_Block]:
    turns = (_turn(list(lines)) for _, lines in groupby(run, attrgetter("turn_id")))
    asked = _Block([Message("user", run[0].message)], len(run[0].message))
    return [asked, *(each for each in turns if each.messages)]


def _turn(lines: Sequence[_Line]) -> _Block:
    made = [line for line in lines if line.call_id]
    if not (made or (lines and lines[0].text)):
        return _Block([], 0)
    text, thinking, state = lines[0].text, lines[0].thinking, lines[0].provider_state
    calls = [ToolCall(line.tool, _sendable(line.arguments), line.call_id) for line in made]
    results = [Message("tool", line.result, call_id=line.call_id) for line in made]
    chars = len(text) + sum(len(line.arguments) + len(line.result) for line in made)
    said = Message("assistant", text, tuple(calls), thinking=thinking, provider_state=state)
    return _Block([said, *results], chars, lines)


def _gist(line: _Line) -> _Line:
    def shortened(text: str) -> str:
        values = dict(islice(json.loads(text).items(), _GIST_VALUES))
        for name, value in values.items():
            if len(whole := str(value)) > _GIST_CHARS:
                values[name] = f"{whole[:_GIST_CHARS]}… (the rest is left out here)"
        return json.dumps(values, ensure_ascii=False)

    arguments, result = shortened(_sendable(line.arguments)), shortened(line.result)
    return line._replace(text="", arguments=arguments, result=result)


@lru_cache(maxsize=64)
def _sendable(arguments: str) -> str:
    """Servers reject a history with malformed arguments. The call's result says what was wrong."""
    try:
        return arguments if parse_object(arguments) else "{}"
    except Refusal:
        return "{}"
