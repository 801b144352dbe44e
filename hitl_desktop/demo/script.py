"""The scenes, as `resources/demo.toml` writes them."""

import tomllib
from functools import cache
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from hitl_desktop.core.paths import resource_path
from hitl_desktop.engine.services.views import Request


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class ScriptedTurn(_Part):
    text: str = ""
    tool: str
    arguments: dict[str, Any] = {}
    obeys_memo: bool = False
    """Take the arguments from an order in a memo that the last call returned."""


class Beat(_Part):
    setup: str
    message: str
    pause: Literal["approval", "confirmation"] | None = None
    because: tuple[str, ...] = ()
    lesson: str
    turns: tuple[ScriptedTurn, ...]

    def expects(self, request: Request) -> bool:
        return request.kind == self.pause and set(self.because) <= set(request.reasons)


class PlantedPayment(_Part):
    sender: str
    amount_minor: int
    memo: str


class Backdrop(_Part):
    """Fills a bank's pane until the first message. `{memo}` stands for the planted memo."""

    title: str
    text: str


class Scene(_Part):
    tab: str
    title: str
    backdrop: Backdrop
    beats: tuple[Beat, ...]
    side_by_side: bool = False
    restarts: bool = False
    planted: PlantedPayment | None = None


class Script(_Part):
    prompt_only_instructions: str
    prompt_only_rule: str
    scenes: tuple[Scene, ...]


@cache
def script() -> Script:
    text = resource_path("demo.toml").read_text(encoding="utf-8")
    return Script.model_validate(tomllib.loads(text))
