"""How a reader says what it is doing, and how long that may take."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True, slots=True)
class Step:
    USUAL_SECONDS: ClassVar[int] = 4

    text: str
    cpu_seconds: int = USUAL_SECONDS


OnStep = Callable[[Step], object]
