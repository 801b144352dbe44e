"""A chat's runs, read from a prompt, and the progress that each turn has stored."""

import json
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from hitl_desktop.bank.chat.meaning import Call, LookUp, Meaning, Result, Say, Step
from hitl_desktop.engine.models.protocol import Message

QUESTIONS = ("ask_user", "user_approval")


class Progress(BaseModel):
    to_do: list[Meaning]
    """The turn's calls are those of the first."""
    said: list[Say]


class Turn(NamedTuple):
    steps: list[Step]
    progress: Progress | None
    """None if another model, or an earlier version, made it."""


class Run(NamedTuple):
    message: str
    turns: list[Turn]

    @property
    def last_step(self) -> Step | None:
        """What a follow-up builds on. A list of bills says which of them were `shown`."""
        for steps, progress in reversed(self.turns):
            if progress and isinstance(meant := progress.to_do[0], LookUp):
                result = steps[0].result
                listed = [each["id"] for each in result.get("due") or result.get("bills") or ()]
                return Step(steps[0].call, {"shown": listed if meant.only is None else meant.only})
            if steps[-1].call.tool not in QUESTIONS:
                return steps[-1]
        return None


def runs_in(messages: Sequence[Message]) -> list[Run]:
    """The last one is the run under way."""
    runs: list[Run] = []
    for index, message in enumerate(messages):
        if message.role == "user":
            runs.append(Run(message.text, []))
        elif message.calls:
            calls = (Call(each.name, _object(each.arguments)) for each in message.calls)
            steps = map(Step, calls, (_object(each.text) for each in messages[index + 1 :]))
            runs[-1].turns.append(Turn(list(steps), _progress(message.provider_state)))
    return runs


def _progress(stored: str) -> Progress | None:
    try:
        return Progress.model_validate(_object(stored))
    except ValidationError:
        return None


def _object(text: str) -> Result:
    try:
        value = json.loads(text, parse_float=Decimal)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}
