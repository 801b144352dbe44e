"""Arguments kept as the JSON that the model wrote, for tools whose types are not ours."""

from decimal import Decimal
from typing import Any

from pydantic import ConfigDict, RootModel, field_validator


class JsonArguments(RootModel[dict[str, Any]]):
    """What is shown, stored, compared with a rule and sent is one and the same value."""

    model_config = ConfigDict(frozen=True)

    @field_validator("root")
    @classmethod
    def _exact_numbers(cls, arguments: dict[str, Any]) -> Any:
        return _plain(arguments)


def _plain(value: Any) -> Any:
    """JSON writers take a fraction as a float, so one that a float would alter is refused."""
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_plain(each) for each in value]
    if not isinstance(value, Decimal):
        return value
    if Decimal(repr(float(value))) != value:
        raise ValueError(f"the number {str(value)[:40]} cannot be passed on exactly")
    return float(value)
