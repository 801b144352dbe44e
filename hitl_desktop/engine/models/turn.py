"""Puts a streamed turn together from its pieces, however a server numbers and splits them."""

from dataclasses import dataclass, field
from typing import Any

from hitl_desktop.engine.models.chat_format import is_json_object
from hitl_desktop.engine.models.protocol import ToolCall

_THINK_OPEN, _THINK_CLOSE = "<think>", "</think>"


@dataclass(slots=True)
class _Call:
    id: str
    name: str
    arguments: str = ""
    named_again: bool = False
    state: dict[str, Any] = field(default_factory=dict)


class Turn:
    def __init__(self) -> None:
        self.text = ""
        self.thinking = ""
        self._calls: list[_Call] = []
        self._open_calls: dict[int, _Call] = {}
        self._held = ""

    @property
    def calls(self) -> tuple[ToolCall, ...]:
        return tuple(ToolCall(call.name, _or_empty_object(call.arguments)) for call in self._calls)

    @property
    def call_states(self) -> list[dict[str, Any]]:
        return [call.state | {"id": call.id} for call in self._calls]

    @property
    def is_empty(self) -> bool:
        return not (self.text or self.thinking or self._held or self._calls)

    def add_text(self, piece: str) -> str:
        """Returns what to show. Some servers send thinking as a leading `<think>` block."""
        if not self.text:
            start = (self._held + piece).lstrip()
            if start.startswith(_THINK_OPEN):
                thought, closed, rest = start.removeprefix(_THINK_OPEN).partition(_THINK_CLOSE)
                if closed:
                    self.thinking += thought.strip()
                self._held, piece = ("", rest.lstrip()) if closed else (start, "")
            elif _THINK_OPEN.startswith(start):
                self._held, piece = start, ""
            else:
                self._held, piece = "", start
        self.text += piece
        return piece

    def end_text(self) -> str:
        """Returns what was held back and was no thinking after all."""
        held, self._held = self._held, ""
        if held.startswith(_THINK_OPEN):
            self.thinking += held.removeprefix(_THINK_OPEN).strip()
            return ""
        self.text += held
        return held

    def add_call_piece(
        self, index: int, call_id: str, name: str, arguments: str, **state: Any
    ) -> None:
        call = self._open_calls.get(index)
        if call is None or _starts_another(call, call_id, name, arguments):
            call = _Call(call_id, name or (call.name if call else ""))
            self._open_calls[index] = call
            self._calls.append(call)
        elif name:
            call.named_again = bool(call.name)
            call.name = name
        elif call.arguments == "{}" and arguments.lstrip().startswith("{"):
            call.arguments = ""  # Some servers open a call with this placeholder.
        call.arguments += arguments
        call.state |= state


def _or_empty_object(arguments: str) -> str:
    return "{}" if arguments.strip() in ("", "null") else arguments.strip()


def _starts_another(call: _Call, call_id: str, name: str, arguments: str) -> bool:
    """Some servers give every call index 0 and one id; others repeat the name in every piece."""
    if name and call.name and name != call.name:
        return True
    if name and call_id and call.id and call_id != call.id:
        return True
    named = bool(name) or call.named_again
    return named and arguments.lstrip().startswith("{") and is_json_object(call.arguments)
