"""What a provider wants back with its turn: thinking, signatures and encrypted reasoning."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

_STREAMED_TEXTS = ("thinking", "text", "summary")


@dataclass(slots=True)
class ProviderState:
    """It goes to the model that made it, and nothing in the app acts on what it holds."""

    maker: str = ""
    """The model's name and its server."""
    prompt_digest: str = ""
    """Of all that the model had been sent."""
    fields: dict[str, Any] = field(default_factory=dict)
    """Of the assistant's message."""
    calls: list[dict[str, Any]] = field(default_factory=list)
    """The provider's id and other fields of each call."""

    @classmethod
    def load(cls, stored: str) -> "ProviderState":
        try:
            return cls(**json.loads(stored))
        except (ValueError, TypeError):
            return cls()

    def dump(self) -> str:
        """Empty if there is nothing to send back."""
        has_any = self.fields or any(call.keys() - {"id"} for call in self.calls)
        return json.dumps(asdict(self)) if has_any else ""

    def add(self, piece: dict[str, Any]) -> None:
        _merge(self.fields, piece)


def _merge(whole: dict[str, Any], piece: dict[str, Any]) -> None:
    for name, value in piece.items():
        known = whole.setdefault(name, type(value)())
        if isinstance(value, dict) and isinstance(known, dict):
            _merge(known, value)
        elif isinstance(value, list) and isinstance(known, list):
            for block in value:
                _add_block(known, block)
        elif name in ("reasoning", "reasoning_content"):
            whole[name] = f"{known}{value}"
        else:
            whole[name] = value


def _add_block(blocks: list[Any], piece: Any) -> None:
    """A block of thinking comes as pieces of text, and its signature comes last."""
    last = blocks[-1] if blocks else None
    if not (isinstance(last, dict) and isinstance(piece, dict) and _continues(last, piece)):
        blocks.append(piece)
        return
    for name, value in piece.items():
        if name in _STREAMED_TEXTS:
            last[name] = f"{last.get(name) or ''}{value or ''}"
        elif not last.get(name):
            last[name] = value


def _continues(block: dict[str, Any], piece: dict[str, Any]) -> bool:
    is_text = piece.get("type") in ("thinking", "reasoning.text", "reasoning.summary")
    is_same = all(block.get(name) == piece.get(name) for name in ("type", "index"))
    return is_text and is_same and not block.get("signature")
