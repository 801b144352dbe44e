"""What the person allows a server's tool to do without asking."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, model_validator

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.review import Reason
from hitl_desktop.engine.mcp.tables import Mode

_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")


class Rule(BaseModel):
    """Ask when one argument is above a number, or is not a certain text."""

    model_config = ConfigDict(frozen=True)

    argument: str
    above: Decimal | None = None
    is_not: str | None = None

    @model_validator(mode="after")
    def _has_one_test(self) -> Self:
        if (self.above is None) == (self.is_not is None):
            raise ValueError("a rule has either `above` or `is_not`")
        return self

    def objection(self, arguments: Mapping[str, Any]) -> Reason | None:
        """Why these arguments need the person, or None if the rule lets them through."""
        name, value = self.argument, arguments.get(self.argument)
        if value is None:
            return Reason.of("tool_rule.missing", argument=name)
        if self.above is None:
            return None if value == self.is_not else Reason.of("tool_rule", rule=str(self))
        if type(value) not in (int, float):
            return Reason.of("tool_rule.no_number", argument=name)
        # A float's repr is the very text that is sent; its binary value is a little off that.
        number = Decimal(repr(value))
        if number < 0 <= self.above:
            return Reason.of("tool_rule.negative", argument=name)
        return Reason.of("tool_rule", rule=str(self)) if number > self.above else None

    def __str__(self) -> str:
        test = f"not “{self.is_not}”" if self.above is None else f"above {self.above:f}"
        return f"{self.argument} is {test}"


def read_limit(text: str) -> Decimal:
    """No separators: `1,500` taken the wrong way would allow a thousand times too much."""
    if not _PLAIN_NUMBER.fullmatch(text.strip()):
        raise Refusal("bad_limit", "Write the limit as a plain number, such as 50 or 1500.25.")
    return Decimal(text.strip())


def in_words(mode: Mode, rule: Mapping[str, Any] | None) -> str:
    if mode == "rule":
        return f"Asks when {Rule.model_validate(rule)}"
    return {"ask": "Always asks", "read": "Runs without asking", "off": "Switched off"}[mode]
