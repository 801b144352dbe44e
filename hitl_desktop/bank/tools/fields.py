"""Argument types that several tools share."""

import re
from decimal import Decimal
from typing import Annotated

from pydantic import (
    BeforeValidator,
    PlainSerializer,
    PlainValidator,
    StringConstraints,
    WithJsonSchema,
)

from hitl_desktop.core.money import MAX_AMOUNT

_PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_CENT = Decimal("0.01")
_FINEST_UNIT = Decimal("0.0001")
_NO_FILTER = ("", "all", "any", "none", "null", "n/a", "*", "everything", "all accounts")


def _filter(value: object) -> object:
    return None if isinstance(value, str) and value.strip().lower() in _NO_FILTER else value


Filter = BeforeValidator(_filter)
"""For an argument that narrows a look-up, where "all" and its like mean that it does not."""


def _no_day(value: object) -> object:
    return None if str(value).strip().lower() in ("", "none", "null", "now", "asap") else value


AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


def _positive_amount(value: object) -> Decimal:
    is_number = isinstance(value, int | Decimal) and not isinstance(value, bool)
    if not is_number and not _PLAIN_NUMBER.fullmatch(
        value.strip() if isinstance(value, str) else ""
    ):
        raise ValueError("must be a plain number, such as 1200.50")
    amount = Decimal(str(value))
    if not amount.is_finite() or not 0 < amount <= MAX_AMOUNT:
        raise ValueError(f"must be above zero and at most {MAX_AMOUNT:,}")
    for unit in (_CENT, _FINEST_UNIT):
        if amount == amount.quantize(unit):
            return amount.quantize(unit)
    raise ValueError("has more decimals than any currency")


Amount = Annotated[
    Decimal,
    PlainValidator(_positive_amount),
    PlainSerializer(str, return_type=str),
    WithJsonSchema({"type": "number"}),
]

Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=200),
    WithJsonSchema({"type": "string"}),
]

Day = Annotated[Name | None, BeforeValidator(_no_day)]

CurrencyCode = Annotated[
    str,
    StringConstraints(strip_whitespace=True, to_upper=True, max_length=20),
    WithJsonSchema({"type": "string"}),
]
