"""What the built-in model is asked, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Line:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True, slots=True)
class Query:
    fixed: Sequence[Line]
    """The same for everyone, so that its cache can be kept on disk."""
    chat: Sequence[Line]
    grammar: str
    max_tokens: int


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    input_tokens: int
    output_tokens: int
