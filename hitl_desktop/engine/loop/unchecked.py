"""Marks amounts that a model has made up or worked out by itself."""

import re
from collections.abc import Sequence
from decimal import Decimal

from hitl_desktop.core.amounts import find_amounts
from hitl_desktop.engine.models.protocol import Message

MARK = " (unchecked)"

_JSON_NUMBER = re.compile(r"(?<![\w.-])-?(\d{1,20}(?:\.\d{1,8})?)(?![\w-])")
_CENTS = re.compile(r"[.,]\d\d$")


def mark_unchecked(text: str, messages: Sequence[Message]) -> str:
    """An amount is checked if it stands in a tool's result or in a message from the person."""
    amounts = [
        each
        for each in find_amounts(text)
        if each.currency or _CENTS.search(text, each.start, each.end)
    ]
    if not amounts:
        return text
    sources = [each.text for each in messages if each.role != "assistant"]
    known = {abs(each.value) for source in sources for each in find_amounts(source)}
    known |= {Decimal(each) for source in sources for each in _JSON_NUMBER.findall(source)}
    pieces, start = [], 0
    for amount in amounts:
        if abs(amount.value) not in known and not text.startswith(MARK, amount.end):
            pieces += [text[start : amount.end], MARK]
            start = amount.end
    return "".join([*pieces, text[start:]])
