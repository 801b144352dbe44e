"""Writes a prompt in OpenAI's chat format, which litellm translates for every provider."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any

from hitl_desktop.engine.models.dialect import Dialect
from hitl_desktop.engine.models.endpoint import Endpoint
from hitl_desktop.engine.models.protocol import Message, Prompt, ToolCall, ToolSpec
from hitl_desktop.engine.models.provider_state import ProviderState
from hitl_desktop.engine.models.tool_schema import PortableSchema, tool_alias

_JSON_STRING = re.compile(r'("(?:[^"\\]|\\.)*+")(\s*:)?')


class ChatRequest:
    """Aliases and the provider's ids exist only here: the app stores its own names and ids."""

    def __init__(self, prompt: Prompt, endpoint: Endpoint, *, with_state: bool = True) -> None:
        self.sends_state = False
        self._with_state = with_state
        self._dialect = Dialect(endpoint)
        self._maker = f"{endpoint.litellm_name} at {endpoint.server}"
        self._aliases: dict[str, dict[str, str]] = {}
        self._call_ids: dict[str, str] = {}
        self._messages: list[dict[str, Any]] = []
        tools = [self._tool(each) for each in prompt.tools]
        self._digest = hashlib.sha256(json.dumps(tools).encode())
        today = f"Today is {prompt.today:%A}, {prompt.today}."
        self._append(role="system", content=f"{prompt.instructions.rstrip()}\n\n{today}")
        for message in prompt.messages:
            self._add(message)
        self.arguments = {"messages": self._messages, "tools": tools or None}
        self.arguments |= self._dialect.options

    def state_for_reply(self) -> ProviderState:
        return ProviderState(self._maker, self._digest.hexdigest())

    def own_call(self, call: ToolCall) -> ToolCall:
        """A call of the reply, under the names that its tool knows."""
        name = next((each for each in self._aliases if tool_alias(each) == call.name), call.name)
        names = {alias: own for own, alias in self._aliases.get(name, {}).items()}
        return ToolCall(name, _with_keys_renamed(call.arguments, names))

    def _tool(self, tool: ToolSpec) -> dict[str, Any]:
        portable = PortableSchema(tool.schema)
        self._aliases[tool.name] = portable.aliases
        needs_null = self._dialect.needs_null_branches
        function = {
            "name": tool_alias(tool.name),
            "description": tool.description,
            "parameters": portable.with_null_branches() if needs_null else portable.schema,
        }
        return {"type": "function", "function": function | self._dialect.tool_options}

    def _add(self, message: Message) -> None:
        if message.role == "tool":
            call_id = self._call_ids[message.call_id]
            self._append(role="tool", tool_call_id=call_id, content=message.text)
        elif message.role == "user":
            if self._dialect.needs_plain_turns and self._messages[-1]["role"] == "tool":
                self._append(role="assistant", content="(No reply.)")
            self._append(role="user", content=message.text)
        elif message.text or message.calls:  # Several providers refuse an empty turn.
            self._add_turn(message)

    def _add_turn(self, message: Message) -> None:
        state = self._returnable(message)
        theirs = state.calls or [{}] * len(message.calls)
        calls = [self._call(*each) for each in zip(message.calls, theirs, strict=True)]
        fields = state.fields or self._dialect.stand_in_state([each["id"] for each in calls])
        text = None if calls and self._dialect.needs_plain_turns else message.text or None
        turn = {"role": "assistant", "content": text} | ({"tool_calls": calls} if calls else {})
        self._append(**fields | turn)

    def _returnable(self, message: Message) -> ProviderState:
        state = ProviderState.load(message.provider_state)
        is_theirs = state.maker == self._maker and len(state.calls) == len(message.calls)
        is_stale = state.prompt_digest != self._digest.hexdigest()
        if not (self._with_state and is_theirs) or (is_stale and self._dialect.signs_the_prompt):
            return ProviderState()
        self.sends_state = True
        return state

    def _call(self, call: ToolCall, theirs: Mapping[str, Any]) -> dict[str, Any]:
        call_id = theirs.get("id")  # A signature may name it.
        if not call_id or call_id in self._call_ids.values():
            call_id = hashlib.sha256(call.id.encode()).hexdigest()[:9]  # All that Mistral takes.
        self._call_ids[call.id] = call_id
        # Servers refuse a history with a malformed call, which would end the chat for good.
        arguments = call.arguments if is_json_object(call.arguments) else "{}"
        function = {
            "name": tool_alias(call.name),
            "arguments": _with_keys_renamed(arguments, self._aliases.get(call.name, {})),
        }
        return {**theirs, "id": call_id, "type": "function", "function": function}

    def _append(self, **message: Any) -> None:
        self._messages.append(message)
        self._digest.update(json.dumps(message).encode())


def is_json_object(text: str) -> bool:
    """Strictly: `NaN` and `1e400` load in Python, but no server takes them back."""
    try:
        value = json.loads(text)
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return False
    return isinstance(value, dict)


def _with_keys_renamed(arguments: str, names: Mapping[str, str]) -> str:
    """In the text itself, so that every number stays as it was written."""

    def renamed(string: re.Match[str]) -> str:
        name = names.get(json.loads(string[1])) if string[2] else None
        return string[0] if name is None else f"{json.dumps(name)}{string[2]}"

    if not (names and is_json_object(arguments)):
        return arguments
    return _JSON_STRING.sub(renamed, arguments)
