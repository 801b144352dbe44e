"""Checks the tagger's roles for a question about transactions against plain evidence."""

from collections.abc import Iterator
from itertools import pairwise

from hitl_desktop.bank.chat.intent import IDLE, learned
from hitl_desktop.bank.chat.lexicon import word_list
from hitl_desktop.bank.chat.reading import Reading
from hitl_desktop.bank.chat.spans import Span
from hitl_desktop.core.words import bare

_FEW = 6
_RANGE: dict[tuple[str, str | None], str] = {("between", None): "min", ("and", "min"): "max"}


def checked(reading: Reading) -> Reading:
    if reading.intent == "compare" and not (reading.uses("compares") or reading.uses("differs")):
        reading = reading._replace(intent="total")
    return reading._replace(slots=list(zip(_roles(reading), reading.spans(), strict=True)))


def _roles(reading: Reading) -> Iterator[str]:
    pairs, named = list(pairwise([".", *reading.keys])), reading.spans("what")
    # Only a question with a yes or a no holds a total against an amount.
    is_polar = any(not a[:1].isalnum() and b in word_list("asks_whether") for a, b in pairs)
    is_bounded, way = reading.uses("asks_a_figure") and not is_polar, None
    is_short = sum(each.kind != "word" or each.key.isalnum() for each in reading.spans()) <= _FEW
    left_out = list(_left_out(reading))
    asking = [span for each in reading.sentences() if each.is_question for span in each.spans()]
    for (before, key), (role, span) in zip(pairs, reading.slots, strict=True):
        way = next((each for each in ("over", "under") if key in word_list(each)), way)
        is_earned = reading.direction != "out" and any(e.category == "income" for e in span.topics)
        is_lone = (
            is_earned
            or span.names("merchant")
            or (is_short and not reading.text.isupper() and _is_new(span, before))
        )
        narrows = span.topics and any(e.parties and e.key == before for e in named)  # Uber rides
        if role == "odd" and asking and span not in asking:
            yield IDLE
        elif span.is_money and not span.when and (before, way) in _RANGE:
            yield (way := _RANGE[before, way])
        elif way and (role in ("limit", "amount") or (role == IDLE and span.is_money)):
            yield way if is_bounded else "limit" if role == IDLE else role
        elif role in ("when", "odd") and span.topics and before in word_list("before_a_name"):
            yield "what"
        elif span in left_out:
            yield "not"
        elif span.kind == "account" and before in ("in", "into", "to") and _is_move(reading, span):
            yield "to"
        elif role == IDLE and _is_account(span, before):
            yield "from"
        elif role in ("to", "from") and span.kind != "account" and not named:
            yield "what" if role == "to" or span.parties else role
        else:
            yield "what" if role == IDLE and (narrows or (is_lone and not named)) else role


def _left_out(reading: Reading) -> Iterator[Span]:
    """A word that excludes must have its object, and that takes in what "and" joins to it."""
    keys, is_open = [".", *reading.keys, "."], False
    for (role, span), before, after in zip(reading.slots, keys, keys[2:], strict=False):
        is_open |= before in word_list("excludes") and not reading.spans("not")
        is_put_aside = reading.intent == "part" and after in word_list("aside")
        if role == "what" and (is_open or is_put_aside):
            yield span
        is_open = role == "not" or (is_open and span.key in (*word_list("small"), ","))
        is_open &= span.key not in word_list("before_a_name")


def _is_move(reading: Reading, account: Span) -> bool:
    """Money is put in an account that has no statement here, but is not spent from one."""
    return reading.uses("moves") and not account.parties


def _is_account(span: Span, before: str) -> bool:
    names = [bare(each.name) for each in span.names("account")]
    return span.key in names or (bool(names) and before in word_list("before_an_account"))


def _is_new(span: Span, before: str) -> bool:
    is_unknown = span.kind == "word" and span.key.isalpha() and not learned().knows(span)
    is_initials = span.kind == "word" and len(span.key) > 1 and span.text.isupper()
    return (is_unknown or is_initials) and before not in word_list("before_a_verb")
