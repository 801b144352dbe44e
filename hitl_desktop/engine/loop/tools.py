"""How a tool is defined, and the set of tools that a run can use."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from functools import cached_property
from itertools import chain
from typing import Any, Generic

from pydantic import BaseModel, ConfigDict, Field
from sqlmodel import Session
from typing_extensions import TypeVar

from hitl_desktop.core.clock import local_date
from hitl_desktop.core.review import Finding, Reason, Review
from hitl_desktop.engine.loop.arguments import schema_for_model
from hitl_desktop.engine.loop.limits import MAX_OFFERED_TOOLS, MAX_SERVER_TOOL_CHARS
from hitl_desktop.engine.loop.outcomes import ExternalEffect, Midway, Outcome
from hitl_desktop.engine.models.protocol import ToolSpec
from hitl_desktop.engine.models.tool_schema import PortableSchema

A = TypeVar("A", bound=BaseModel, default=Any)
D = TypeVar("D", default=Mapping[str, Any])

_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_FROM_BODY: Any = None
"""A tool is named as its body is, and takes the arguments that the body declares."""


class Risk(StrEnum):
    READ = "read"
    """Runs freely."""
    REVERSIBLE = "reversible"
    """Runs, and is logged with its undo."""
    APPROVAL = "approval"
    """Passes a gate."""


class Arguments(BaseModel):
    """The base of a built-in tool's arguments."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)  # Not at launch.


class Explained(Arguments):
    """Arguments with the model's explanation, which is shown as such and never read by a gate."""

    reason: str | None = Field(default=None, description="Why, in one sentence")


def stored_arguments(arguments: BaseModel) -> dict[str, Any]:
    stored: dict[str, Any] = json.loads(
        arguments.model_dump_json(by_alias=True, exclude_unset=True, round_trip=True)
    )
    if isinstance(arguments, Explained) and "reason" in stored:
        stored["reason"] = stored.pop("reason")  # The person reads the facts first.
    return stored


@dataclass(frozen=True)
class Approval(Generic[D]):
    """The person's yes to one request."""

    details: D
    """As the dialog showed them."""
    decided_by: str
    request_id: str = field(default="", compare=False, repr=False)
    """Set by the loop, which makes every approval that counts from the stored row."""


@dataclass(frozen=True, slots=True)
class Context:
    """All that a body gets besides its arguments. The chat is left out on purpose."""

    session: Session
    now_ms: int
    call_id: str
    approval: Approval | None
    """None on the first call."""

    @property
    def today(self) -> date:
        return local_date(self.now_ms)


@dataclass(frozen=True, repr=False)
class Tool(Generic[A]):
    body: Callable[[A, Context], Outcome]
    """Only reads. What it wants changed goes in the effect of a `Proceed`."""
    risk: Risk
    description: str
    name: str = _FROM_BODY
    arguments: type[A] = _FROM_BODY
    has_gate: bool = False
    """Whether the body decides when to pause. An approval tool without a gate always asks."""
    is_offered: bool = True
    """False for a tool that only a schedule or the person's own form can call."""
    persons_only: frozenset[str] = frozenset()
    """Arguments that only the person can give, in a form or an edit."""
    review: Callable[[Session, Mapping[str, Any]], Review] | None = None
    """Words an action's details for the dialog. Without it, each detail is listed as it is."""
    check: Callable[[Session, Mapping[str, Any], int], Sequence[Finding]] | None = None
    """What the person should know of an action's details at this time."""
    on_decline: Callable[[Session, Mapping[str, Any], int], None] | None = None
    """Records the person's no to an action's details, where that ends something."""
    undo: Callable[[Session, Mapping[str, Any]], ExternalEffect | None] | None = None
    """Takes back a reversible call, given its result's `undo`, or returns the work that does."""
    read_answer: Callable[[str], Any] | None = None
    """Turns the answer to this tool's question into JSON data, or refuses it."""
    carry_on: Callable[[Mapping[str, Any], str | None], Midway | ExternalEffect] | None = None
    """Gets the state of a `Midway` and its answer, or None for a decline. It may refuse that."""
    schema: Mapping[str, Any] | None = None
    """The JSON schema that the model sees, where it is not that of `arguments`."""
    checks_values: bool = True
    """False if only a server checks them, after the yes. An edit is then held to the schema."""
    definition: str | None = None
    """A digest of a tool that may change between two starts. Its actions' details hold it too."""

    def __post_init__(self) -> None:
        if self.name is _FROM_BODY:
            vars(self)["name"] = self.body.__name__
        if self.arguments is _FROM_BODY:
            vars(self)["arguments"] = next(iter(self.body.__annotations__.values()))
        if not _NAME.fullmatch(self.name):
            raise ValueError(f"{self.name!r} is no tool name: use 1 to 64 of A-Z a-z 0-9 _ -")
        if not isinstance(self.risk, Risk):
            raise TypeError(f"The tool {self.name} must declare a risk class.")
        if self.risk is Risk.REVERSIBLE and self.undo is None:
            raise ValueError(f"The tool {self.name} is reversible, so it needs an undo.")

    def __repr__(self) -> str:
        return f"<Tool {self.name}>"

    def has_changed_since(self, details: Mapping[str, Any]) -> bool:
        return self.definition is not None and details.get("definition") != self.definition

    @property
    def why_asked_anew(self) -> Reason:
        return Reason.of("tool_changed", description=self.description)

    @cached_property
    def spec(self) -> ToolSpec:
        schema = schema_for_model(self.arguments) if self.schema is None else self.schema
        return ToolSpec(self.name, self.description, schema)

    @cached_property
    def spec_chars(self) -> int:
        schema = PortableSchema(self.spec.schema).schema
        return len(self.description) + len(json.dumps(schema, ensure_ascii=False))


class Toolbox:
    """The fixed tools, and those of outside servers, which come and go and shadow nothing."""

    def __init__(self, built_in: Iterable[Tool], own: Sequence[Tool] = ()) -> None:
        self._built_in, self._own = built_in, own
        names = [each.name for each in built_in] if own else []
        for tool in own:
            if not isinstance(tool, Tool):
                raise TypeError(
                    f"{tool!r} is no tool: decorate it with tool, restartable or interrupt."
                )
            if tool.name in names:
                raise ValueError(f"There is already a tool named {tool.name}.")
            names.append(tool.name)
        self._of_servers: dict[str, Tool] = {}
        self._for_agents: dict[str, Tool] = {}

    @property
    def _fixed(self) -> Iterable[Tool]:
        return chain(self._built_in, self._own)

    def set_server_tools(self, tools: Iterable[Tool], for_agents: Iterable[Tool] = ()) -> None:
        """Where there is no room for all, the first ones are offered."""
        self._of_servers = {tool.name: tool for tool in tools}
        self._for_agents = {tool.name: tool for tool in for_agents}

    def for_agents(self) -> "Toolbox":
        """With only the servers that are offered to outside agents, as tools that always ask."""
        theirs = copy(self)
        theirs._of_servers = self._for_agents
        return theirs

    def get(self, name: str) -> Tool | None:
        return next((each for each in self._fixed if each.name == name), self._of_servers.get(name))

    def is_built_in(self, name: str) -> bool:
        return any(each.name == name for each in self._built_in)

    def is_of_a_server(self, name: str) -> bool:
        return name in self._of_servers and self.get(name) is self._of_servers[name]

    def specs(self) -> list[ToolSpec]:
        """Every fixed tool, and those of servers that there is room for."""
        by_name = {tool.name: tool.spec for tool in self._fixed if tool.is_offered}
        room_chars = MAX_SERVER_TOOL_CHARS
        for name, tool in self._of_servers.items():
            has_place = len(by_name) < MAX_OFFERED_TOOLS and name not in by_name
            if has_place and tool.spec_chars <= room_chars:
                by_name[name] = tool.spec
                room_chars -= tool.spec_chars
        return list(by_name.values())

    def left_out(self) -> list[str]:
        """No model is told of these. A request that already waits for one can still be decided."""
        if not self._of_servers:
            return []
        return sorted(self._of_servers.keys() - {spec.name for spec in self.specs()})
