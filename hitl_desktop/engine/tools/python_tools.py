"""The public way to define a tool. Each becomes an ordinary tool with an external effect."""

import inspect
import json
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar, get_type_hints

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python
from sqlmodel import Session

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.phrases import Phrase, verbatim
from hitl_desktop.core.review import Reason, Review
from hitl_desktop.core.shapes import Shape
from hitl_desktop.core.text import name_key, storable
from hitl_desktop.engine.approvals.fingerprint import digest
from hitl_desktop.engine.loop.arguments import schema_for_model
from hitl_desktop.engine.loop.outcomes import (
    Action,
    Ask,
    ExternalEffect,
    NeedsApproval,
    Proceed,
    Result,
)
from hitl_desktop.engine.loop.reviews import review_call, with_what_it_said
from hitl_desktop.engine.loop.tools import Approval, Context, Risk, Tool
from hitl_desktop.engine.tools.json_arguments import JsonArguments
from hitl_desktop.engine.tools.stored_values import Stored, load, require_storable, store
from hitl_desktop.engine.tools.time_limit import await_within

A = TypeVar("A", bound=BaseModel)
P = TypeVar("P", bound=BaseModel)

_TIMEOUT_S = 60
_PROBLEMS_SHOWN = 5
_MAX_SUMMARY_CHARS = 200
_MAX_REASON_CHARS = 2_000

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Call:
    """One call of a tool."""

    id: str
    """Stays the same when the call is restarted or run again, so use it as an idempotency key."""


@dataclass(frozen=True)
class Pause(Generic[P]):
    """Return it from a restartable tool, before the tool has changed anything, to ask first."""

    reason: str
    details: P
    summary: str | None = None
    """The dialog's headline."""


def tool(
    *,
    risk: Literal["read", "reversible", "approval"],
    undo: Callable[[Any, Call], None] | None = None,
    summary: Callable[[Any], str] | None = None,
    timeout_s: float = _TIMEOUT_S,
) -> Callable[[Callable[[A, Call], object]], Tool]:
    """Make a tool that runs freely, runs and offers `undo`, or always asks first.

    `summary` words the dialog's headline from the arguments.
    """
    risk_class = Risk(risk)
    if undo is not None and (risk != "reversible" or inspect.iscoroutinefunction(undo)):
        raise TypeError("Only a reversible tool has an undo, and it is a plain function.")

    def define(function: Callable[[A, Call], object]) -> Tool:
        source = _Source(function, ("arguments", "call"), risk, summary=summary)

        def look(given: JsonArguments, context: Context) -> ExternalEffect:
            arguments, call = source.read(given.root), Call(context.call_id)

            async def run() -> Result:
                return Result(data=_data(await _call(timeout_s, function, arguments, call)))

            return ExternalEffect(run)

        def act(given: JsonArguments, context: Context) -> Proceed:
            details, call = source.resolve(given, context), Call(context.call_id)

            async def run() -> Result:
                value = await _call(timeout_s, function, source.arguments_in(details), call)
                return source.done(value, {**details, "call": call.id} if undo else None)

            return Proceed(Action(details), ExternalEffect(run), rule=risk)

        def take_back(_: Session, kept: Mapping[str, Any]) -> ExternalEffect:
            is_as_stored = kept.get("definition") == source.definition
            arguments = (
                source.arguments_in(kept) if is_as_stored else source.read(kept["arguments"])
            )

            async def run() -> Result:
                await await_within(timeout_s, lambda: undo and undo(arguments, Call(kept["call"])))
                return Result()

            return ExternalEffect(run)

        body = look if risk_class is Risk.READ else act
        return source.tool(risk=risk_class, body=body, undo=take_back if undo else None)

    return define


def restartable(
    *, pause: type[P], summary: Callable[[Any], str] | None = None, timeout_s: float = _TIMEOUT_S
) -> Callable[[Callable[[A, Call, Approval[P] | None], object]], Tool]:
    """Make a tool that holds its own gate. After a yes to its `Pause`, it runs again."""

    def define(function: Callable[[A, Call, Approval[P] | None], object]) -> Tool:
        source = _Source(function, ("arguments", "call", "approval"), "restartable", pause, summary)

        def body(given: JsonArguments, context: Context) -> Proceed:
            details, yes = source.resolve(given, context), context.approval

            async def run() -> Result | NeedsApproval:
                # Approving a check of the run does not approve the tool's own pause.
                approval = None
                if yes and "pause" in details:
                    approval = Approval(_load(pause, details, "pause"), yes.decided_by)
                arguments, call = source.arguments_in(details), Call(context.call_id)
                value = await await_within(timeout_s, lambda: function(arguments, call, approval))
                if not isinstance(value, Pause):
                    return source.done(value)
                if type(value.details) is not pause:
                    raise Refusal("bad_pause", f"The tool's pause is not a {pause.__name__}.")
                action = Action(
                    {**details, **_store(value.details, "pause"), **_headline(value.summary)}
                )
                reason = verbatim(_cut(value.reason, _MAX_REASON_CHARS))
                return NeedsApproval(action, (Reason("tool_gate", reason),))

            return Proceed(Action(details), ExternalEffect(run))

        return source.tool(risk=Risk.APPROVAL, body=body, has_gate=True)

    return define


def interrupt(*, answer: Any = str) -> Callable[[Callable[[A], str]], Tool]:
    """Make a question that the model may ask. The answer, of type `answer`, is its result."""
    adapter: TypeAdapter[Any] = TypeAdapter(answer)
    schema = adapter.json_schema()
    choices = ("Yes", "No") if answer is bool else tuple(map(str, schema.get("enum", ())))

    def read_answer(text: str) -> Any:
        text = next((each for each in choices if name_key(each) == name_key(text)), text)
        try:
            return adapter.dump_python(adapter.validate_strings(text), mode="json")
        except ValidationError as as_text:
            try:
                return adapter.dump_python(adapter.validate_json(text), mode="json")
            except ValidationError as as_json:
                error = as_json if text.startswith(("{", "[")) else as_text
                raise Refusal("bad_answer", f"That does not fit: {_problems(error)}.") from None

    def define(function: Callable[[A], str]) -> Tool:
        source = _Source(function, ("arguments",), "interrupt")
        if inspect.iscoroutinefunction(function):
            raise TypeError(f"{source.name} only words a question, so it is a plain function.")

        def body(given: JsonArguments, _: Context) -> Ask:
            return Ask(
                "question", verbatim(str(function(source.read(given.root)))), choices=choices
            )

        return source.tool(risk=Risk.READ, body=body, read_answer=read_answer)

    return define


class _Source:
    """What a function says about itself: its name, docstring and type of arguments."""

    def __init__(
        self,
        function: Callable[..., object],
        takes: tuple[str, ...],
        role: str,
        pause: type[BaseModel] | None = None,
        summary: Callable[[Any], str] | None = None,
    ) -> None:
        self.name, self._summary = function.__name__, summary
        if summary is not None and (not callable(summary) or inspect.iscoroutinefunction(summary)):
            raise TypeError(f"The summary of {self.name} is a plain function of its arguments.")
        self._description = inspect.getdoc(function)
        parameters = list(inspect.signature(function).parameters)
        if len(parameters) != len(takes):
            raise TypeError(f"{self.name} must take ({', '.join(takes)}).")
        kind = get_type_hints(function).get(parameters[0])
        if not (isinstance(kind, type) and issubclass(kind, BaseModel)):
            raise TypeError(f"Annotate the first parameter of {self.name} with a pydantic model.")
        if not self._description:
            raise TypeError(f"{self.name} needs a docstring, which tells the model what it does.")
        inner = inspect.unwrap(function)
        yields = inspect.isgeneratorfunction(inner) or inspect.isasyncgenfunction(inner)
        if yields and role in ("restartable", "interrupt"):
            raise TypeError(f"{self.name} must return what it asks, so it cannot be a generator.")
        self._kind = kind
        try:
            if role not in ("read", "interrupt"):
                require_storable(kind, from_model=True)
            if pause:
                require_storable(pause, from_model=False)
        except TypeError as error:
            raise TypeError(f"{self.name} could not run exactly what was shown: {error}.") from None
        self._schema = schema_for_model(kind)
        pauses_with = schema_for_model(pause) if pause else None
        self._shapes = Shape(self._schema), Shape(pauses_with or {})
        self.definition = digest(json.dumps([role, self._description, self._schema, pauses_with]))

    def tool(self, **behaviour: Any) -> Tool:
        return Tool(
            name=self.name,
            description=self._description or "",
            arguments=JsonArguments,
            schema=self._schema,
            definition=self.definition,
            review=self._review,
            **behaviour,
        )

    def read(self, given: Mapping[str, Any]) -> Any:
        try:
            return self._kind.model_validate_json(json.dumps(given), extra="forbid")
        except ValidationError as error:
            # Models write null for what they mean to leave out.
            faulty = {each["loc"][0] for each in error.errors() if each["loc"]}
            kept = {name: v for name, v in given.items() if v is not None or name not in faulty}
            if len(kept) < len(given):
                return self.read(kept)
            takes = ", ".join(self._kind.model_fields) or "none"
            message = f"The arguments are invalid: {_problems(error)}; the tool takes {takes}."
            raise Refusal("invalid_arguments", message) from None

    def resolve(self, given: JsonArguments, context: Context) -> dict[str, Any]:
        """The call's details. Its arguments are validated once, and a yes is to what that gave."""
        if context.approval is not None:
            return {**context.approval.details, "definition": self.definition}
        details = {**_store(self.read(given.root), "arguments"), "definition": self.definition}
        try:
            return details | _headline(self._summary and self._summary(self.arguments_in(details)))
        except Exception:  # It decides nothing, and every value is shown without it.
            _log.exception("The summary of %s failed", self.name)
            return details

    def arguments_in(self, details: Mapping[str, Any]) -> Any:
        return _load(self._kind, details, "arguments")

    def done(self, value: object, undo: dict[str, Any] | None = None) -> Result:
        data, ran = _data(value), Phrase("receipt.ran", tool=self.name)
        return Result("completed", data, with_what_it_said(ran, _said(data["result"])), undo=undo)

    def _review(self, _: Session, details: Mapping[str, Any]) -> Review:
        return review_call(Phrase("action.run", tool=self.name), details, *self._shapes)


async def _call(limit_s: float, function: Callable[..., object], *arguments: object) -> object:
    value = await await_within(limit_s, lambda: function(*arguments))
    if isinstance(value, Pause):
        raise TypeError("Only a restartable tool can return a Pause.")
    return value


def _headline(summary: object) -> dict[str, str]:
    """It is kept with the details, so a program that lacks the tool shows it too."""
    words = _cut(storable(" ".join(str(summary or "").split())), _MAX_SUMMARY_CHARS)
    return {"summary": words} if words else {}


def _cut(text: str, max_chars: int) -> str:
    return text if len(text) <= max_chars else f"{text[:max_chars]}…"


def _said(result: object) -> str:
    match result:
        case None:
            return ""
        case str(text) | {"message": str(text)}:
            return text
    return json.dumps(result, ensure_ascii=False)


def _store(model: BaseModel, part: str) -> dict[str, Any]:
    try:
        stored = store(model)
    except ValueError as error:
        cause = _problems(error) if isinstance(error, ValidationError) else error
        raise Refusal(
            "not_storable", f"The {part} cannot be stored exactly, so as to be shown: {cause}."
        ) from None
    return {part: stored.values, f"defaults_in_{part}": stored.defaults}


def _load(kind: type[A], details: Mapping[str, Any], part: str) -> A:
    return load(kind, Stored(details[part], details[f"defaults_in_{part}"]))


def _data(value: object) -> dict[str, Any]:
    """The effect has happened by now, so no kind of value may turn it into a failure."""
    plain = to_jsonable_python(value, bytes_mode="base64", inf_nan_mode="strings", fallback=str)
    return {"result": plain}


def _problems(error: ValidationError) -> str:
    return "; ".join(
        ": ".join(filter(None, (".".join(map(str, each["loc"]))[:80], each["msg"])))
        for each in error.errors()[:_PROBLEMS_SHOWN]
    )
