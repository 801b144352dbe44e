"""A dialogue is a generator: it yields tool calls, is sent their results and returns its reply.

An assistant keeps no state. Each turn runs the script again from the person's message and feeds
it the results in the history, so a run can pause for days or move to another process.
"""

import json
from collections.abc import Awaitable, Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, TypeVar

from hitl_desktop.engine.models.local.query import Completion, Query
from hitl_desktop.engine.models.protocol import Message, Prompt, Reply, ToolCall

T = TypeVar("T")

Result = dict[str, Any]
Calls = tuple[ToolCall, ...]
Dialogue = Generator[Calls | Query, list[Result], T]
"""A `Query` asks the built-in model, whose answer is stored as the turn's thinking.

Its result has the `text` and, in a replay, the tool that it `led_to`.
"""
Script = Dialogue[str]

_MAX_CHOICES = 8
_NOT_MY_RUN = "I cannot carry on from here. The cards above show what was done; ask me again."


class ModelProse(str):
    """A script's reply that holds a model's own words."""


class Courtesy(ToolCall):
    """A confirmation that the person asked for. Like a model's, it stands in for no approval."""


@dataclass(frozen=True, slots=True)
class Step:
    """A call that was made, which a follow-up such as "and last month?" builds on."""

    tool: str
    arguments: Result
    result: Result


@dataclass(frozen=True, slots=True)
class EarlierRun:
    message: str
    steps: tuple[Step, ...]


@dataclass(frozen=True, slots=True)
class _Turn:
    steps: tuple[Step, ...]
    thinking: str


def call(tool: str, /, **arguments: object) -> ToolCall:
    given = {name: value for name, value in arguments.items() if value is not None}
    return ToolCall(tool, to_json(given))


def to_json(value: object) -> str:
    """A `Decimal` is written as a number, digit for digit."""
    if isinstance(value, dict):
        pairs = (f"{to_json(str(name))}: {to_json(each)}" for name, each in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(to_json, value))}]"
    return f"{value:f}" if isinstance(value, Decimal) else json.dumps(value, ensure_ascii=False)


def use(tool: str, /, **arguments: object) -> Dialogue[Result]:
    (result,) = yield (call(tool, **arguments),)
    return result


def ask(question: str, choices: Sequence[str] = ()) -> Script:
    """The person's answer, which is empty if they gave none."""
    offered = list(choices[:_MAX_CHOICES]) or None
    result = yield from use("ask_user", question=question, choices=offered)
    return " ".join(str(result.get("answer") or "").split())


def say(text: str) -> Script:
    yield from ()
    return text


def runs_in(messages: Sequence[Message]) -> list[EarlierRun]:
    """The last one is the run under way."""
    starts = [index for index, each in enumerate(messages) if each.role == "user"]
    return [
        EarlierRun(
            messages[start].text,
            tuple(step for turn in _turns(messages[start:end]) for step in turn.steps),
        )
        for start, end in zip(starts, [*starts[1:], None], strict=False)
    ]


async def next_turn(
    script: Script, prompt: Prompt, complete: Callable[[Query], Awaitable[Completion]] | None = None
) -> Reply:
    """Replay the run's turns into the script, and return what it does next."""
    asked = max(index for index, each in enumerate(prompt.messages) if each.role == "user")
    made, reply = list(_turns(prompt.messages[asked:])), Reply(by_app=True)
    try:
        wanted = next(script)
        while made or isinstance(wanted, Query):
            if isinstance(wanted, Query) and not made and complete:
                done = await complete(wanted)
                reply = Reply("", (), done.text, done.input_tokens, done.output_tokens, by_app=True)
                wanted = script.send([{"text": done.text, "led_to": None}])
            elif isinstance(wanted, Query):
                if not (made and made[0].thinking and made[0].steps):
                    return replace(reply, text=_NOT_MY_RUN)
                wanted = script.send([{"text": made[0].thinking, "led_to": made[0].steps[0].tool}])
                made[0] = replace(made[0], thinking="")
            elif [each.tool for each in made[0].steps] == [each.name for each in wanted]:
                wanted = script.send([each.result for each in made.pop(0).steps])
            else:
                # Another model began this run, so the script cannot tell what is left to do.
                return replace(reply, text=_NOT_MY_RUN)
    except StopIteration as finished:
        # With turns left over, its words would be about other calls than those that were made.
        text = _NOT_MY_RUN if made else finished.value
        return replace(reply, text=str(text), by_app=not isinstance(text, ModelProse))
    offered = {tool.name for tool in prompt.tools}
    if missing := next((each.name for each in wanted if each.name not in offered), None):
        return replace(reply, text=f"I cannot do that here: it needs the tool `{missing}`.")
    return replace(reply, calls=wanted, by_app=not any(isinstance(e, Courtesy) for e in wanted))


def _turns(messages: Sequence[Message]) -> Iterator[_Turn]:
    for index, message in enumerate(messages):
        if message.calls:
            results = messages[index + 1 : index + 1 + len(message.calls)]
            steps = (
                Step(made.name, _object(made.arguments), _object(result.text))
                for made, result in zip(message.calls, results, strict=False)
            )
            yield _Turn(tuple(steps), message.thinking)


def _object(text: str) -> Result:
    try:
        value = json.loads(text, parse_float=Decimal)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}
