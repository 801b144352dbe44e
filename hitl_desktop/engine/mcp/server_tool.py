"""A server's tool as one of ours. Its gate reads the person's permission and nothing else."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sqlmodel import Session

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.phrases import Phrase
from hitl_desktop.core.review import Fact, Finding, Reason, Review
from hitl_desktop.core.shapes import Shape
from hitl_desktop.engine.approvals import requests
from hitl_desktop.engine.loop.clearance import ALWAYS_ASKS
from hitl_desktop.engine.loop.outcomes import (
    Action,
    ExternalEffect,
    Midway,
    NeedsApproval,
    Outcome,
    Proceed,
    Result,
)
from hitl_desktop.engine.loop.reviews import review_call
from hitl_desktop.engine.loop.tools import Context, Risk, Tool
from hitl_desktop.engine.mcp import registry
from hitl_desktop.engine.mcp.interview import Interview
from hitl_desktop.engine.mcp.launch import Launch
from hitl_desktop.engine.mcp.permissions import Rule
from hitl_desktop.engine.mcp.tables import ServerRow, ServerToolRow
from hitl_desktop.engine.models.tool_schema import PortableSchema
from hitl_desktop.engine.tools.json_arguments import JsonArguments

# With one of these, `properties` is not the whole list of what the tool takes.
_OPENS_THE_SCHEMA = ("additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "$ref")


@dataclass(frozen=True, slots=True)
class Cleared:
    """A call that has passed the gate, with the tool as it stood at that moment."""

    server: ServerRow
    tool: ServerToolRow
    arguments: dict[str, Any]
    call_id: str
    approved: bool
    only_reads: bool
    so_far: Interview = field(default_factory=Interview)

    def question(self) -> Midway | None:
        """What the person has to answer before it can go on."""
        if (form := self.so_far.open_form) is None:
            return None
        state = {
            "arguments": self.arguments,
            "call": self.call_id,
            "approved": self.approved,
            "so_far": self.so_far.model_dump(mode="json"),
        }
        reason = Reason.of(requests.SERVER_QUESTION, server=self.server.name, tool=self.tool.name)
        return Midway(form.ask(self.server.name), reason, state)


def server_tool(
    server: ServerRow,
    known: ServerToolRow,
    send: Callable[[Cleared], Awaitable[Result | Midway]],
    *,
    for_agents: bool = False,
) -> Tool[JsonArguments]:
    """A permission is the assistant's alone, so for outside agents every tool asks."""
    only_reads = known.mode == "read" and not for_agents
    name = registry.name_for_model(server.name, known.name)
    resolved = {
        "server": server.name,
        "address": Launch.model_validate(server.launch).address,
        "tool": known.name,
        "definition": registry.definition(known),
    }

    def body(given: JsonArguments, context: Context) -> Outcome:
        tool = context.session.get(ServerToolRow, (server.name, known.name))
        # The toolbox follows a commit a moment later, and the stored row is what counts.
        if tool is None or not is_unchanged(known, tool):
            raise Refusal("tool_changed", "The tool or its permission has just changed.")
        if for_agents and not registry.is_offered(context.session, server):
            raise Refusal("unknown_tool", "Its server is no longer offered to outside agents.")
        _check_names(tool, given.root)
        yes = context.approval
        arguments = yes.details["arguments"] if yes else _without_idle_nulls(tool, given.root)
        cleared = Cleared(server, tool, arguments, context.call_id, yes is not None, only_reads)
        if yes:
            cleared = replace(cleared, so_far=_answered_before(context.session, yes.request_id))
        effect = ExternalEffect(lambda: send(cleared))
        if only_reads:
            return effect
        action = Action({**resolved, "arguments": arguments})
        if yes is None and (reason := ALWAYS_ASKS if for_agents else _why_ask(tool, arguments)):
            return NeedsApproval(action, (reason,))
        return Proceed(action, effect, rule="permission")

    def carry_on(state: Mapping[str, Any], answer: str | None) -> Midway | ExternalEffect:
        so_far = Interview.model_validate(state["so_far"]).answered(answer)
        call = Cleared(
            server, known, state["arguments"], state["call"], state["approved"], only_reads, so_far
        )
        return call.question() or ExternalEffect(lambda: send(call))

    return Tool(
        name=name,
        description=known.description,
        risk=Risk.READ if only_reads else Risk.APPROVAL,
        arguments=JsonArguments,
        schema=known.input_schema,
        body=body,
        has_gate=True,
        checks_values=False,
        review=_review,
        check=_check,
        carry_on=carry_on,
    )


def is_unchanged(before: ServerToolRow, now: ServerToolRow) -> bool:
    same_permission = (before.mode, before.rule) == (now.mode, now.rule)
    return same_permission and registry.definition(before) == registry.definition(now)


def _answered_before(session: Session, request_id: str) -> Interview:
    """For a call that the person has run again: its server's questions need not be put twice."""
    last = requests.find(session, request_id)
    for each in reversed(requests.of_run(session, last.run_id)):
        if each.call_id == last.call_id and requests.is_servers_question(each):
            so_far = Interview.model_validate(each.details["state"]["so_far"])
            so_far = so_far.answered(each.answer if each.status == "answered" else None)
            return Interview(earlier=so_far.replied, begins_again=True)
    return Interview()


def _why_ask(tool: ServerToolRow, arguments: Mapping[str, Any]) -> Reason | None:
    if tool.mode != "rule":
        return ALWAYS_ASKS
    return Rule.model_validate(tool.rule).objection(arguments)


def _required(tool: ServerToolRow) -> list[str]:
    required = tool.input_schema.get("required")
    return list(map(str, required)) if isinstance(required, list) else []


def _without_idle_nulls(tool: ServerToolRow, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Models write null for what they mean to leave out. Where one is allowed, it may clear."""
    required, portable = _required(tool), PortableSchema(tool.input_schema)

    def is_kept(name: str) -> bool:
        schema = portable.schema["properties"].get(portable.aliases.get(name, name), {})
        return arguments[name] is not None or name in required or _allows_null(schema)

    return {name: each for name, each in arguments.items() if is_kept(name)}


def _allows_null(schema: Mapping[str, Any]) -> bool:
    if "type" in schema:
        return "null" in schema["type"]
    if "anyOf" in schema:
        return any(map(_allows_null, schema["anyOf"]))
    return None in schema.get("enum", [None])


def _check_names(tool: ServerToolRow, arguments: Mapping[str, Any]) -> None:
    """The server checks the values. Its patterns and references could hang us, so we run none."""
    schema, required = tool.input_schema, _required(tool)
    problems = [f"{name} is missing" for name in required if name not in arguments]
    if "properties" in schema and all(schema.get(key, False) is False for key in _OPENS_THE_SCHEMA):
        known = {*registry.argument_names(tool), *required}
        problems += [f"{name[:80]} is unknown" for name in arguments if name not in known]
    if problems:
        takes = f"the tool takes {', '.join(registry.argument_names(tool)) or 'none'}"
        causes = "; ".join([*problems[:5], takes])
        raise Refusal("invalid_arguments", f"The arguments are invalid: {causes}.")


def _review(session: Session, details: Mapping[str, Any]) -> Review:
    server, name = details["server"], details["tool"]
    facts = [Fact("MCP server", f"{server} ({details['address']})")]
    tool = session.get(ServerToolRow, (server, name))
    if tool and tool.hints:
        facts.append(Fact("Server's hints", f"{', '.join(tool.hints)} (unverified)", live=True))
    label = Phrase("action.run_on_server", tool=name, server=server)
    return review_call(label, details, Shape(tool.input_schema if tool else {}), about=facts)


def _check(session: Session, details: Mapping[str, Any], _: int) -> list[Finding]:
    tool = session.get(ServerToolRow, (details["server"], details["tool"]))
    return [Finding.of("tool_changed", "warning")] if tool and tool.changed else []
