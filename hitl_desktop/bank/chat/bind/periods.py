"""The periods of a question about past transactions."""

from datetime import date
from itertools import pairwise

from hitl_desktop.bank.chat.lexicon import word_list
from hitl_desktop.bank.chat.meaning import Result
from hitl_desktop.bank.chat.reading import Reading
from hitl_desktop.bank.chat.spans import Span
from hitl_desktop.core.when.period import ALWAYS, DAY, Period, shifted, unit_of, whole
from hitl_desktop.core.when.read import read_period

_RATES = ("day", "week", "month")


def periods_of(reading: Reading, kept: str | None, *, may_compare: bool) -> list[Result]:
    """The arguments of each call. `kept` is the last question's period, in a follow-up."""
    named = [each.past[0] for each in reading.whens if each.kind != "every" and not each.is_ahead]
    periods = list(dict.fromkeys(each for each in named if each != ALWAYS))
    is_compared = "compare" in reading.intent or (len(periods) == 2 and reading.uses("compares"))
    if may_compare and is_compared:
        first, second = _compared(reading, periods, read_period(kept or "", reading.today))
        return [{"period": str(first), "compare_with": str(second)}]
    periods.sort(key=lambda each: each.first)
    if periods and all(a.last + DAY == b.first for a, b in pairwise(periods)):
        periods = [Period(periods[0].first, periods[-1].last)]
    return [{"period": str(each)} for each in periods] or [{"period": None} if named else {}]


def average_per(reading: Reading) -> str | None:
    if unit := next(filter(None, map(_rate, reading.spans("when"))), None):
        return unit
    is_each = not word_list("purchases").isdisjoint(" ".join(reading.keys).split())
    return ("transaction" if is_each else "month") if reading.intent == "average" else None


def unusable(reading: Reading, *, takes_rates: bool) -> list[Span]:
    """Words of time that name no past period, and a period right after another."""

    def is_past(span: Span) -> bool:
        return bool(span.when and not (span.when.every or span.when.is_ahead))

    spans = reading.spans("when")
    runs = (
        [e for e in run if e.when and is_past(e) and ALWAYS not in e.when.past]
        for run in reading.groups("when")
    )
    doubled = [each for run in runs for each in run[1:] if reading.intent != "compare"]
    for first, second in pairwise(filter(is_past, spans)):  # As in "the May holiday weekend"
        between = [e for e in reading.spans() if first.end <= e.start < second.start]
        is_joined = any(each.key in (*word_list("joiners"), ",") for each in between)
        if any(each.topics for each in between) and not (is_joined or reading.uses("compares")):
            doubled += [*between, second]
    return doubled + [e for e in spans if not (is_past(e) or (takes_rates and _rate(e)))]


def _rate(span: Span) -> str | None:
    """The unit of "a week", "per week" or "in a week"."""
    unit = span.text.lower().removeprefix("in a ")
    unit = span.when.every if span.when and span.when.kind == "every" else unit
    return unit if unit in _RATES else None


def _compared(reading: Reading, named: list[Period], kept: Period | None) -> tuple[Period, Period]:
    """One period alone is held against the one before it, or the present one against it."""
    if len(named) > 1:
        return named[0], named[1]
    only, today = named[0] if named else kept or whole("month", reading.today), reading.today
    spans = [each for each in reading.spans() if each.key not in ("i", "did", "in")]
    is_base = any(a.key in word_list("against") and b.when for a, b in pairwise(spans))
    now = kept or whole(unit_of(only) or "month", today)
    if now != only and (is_base or reading.intent == "part_compare"):
        return now, only
    if unit := unit_of(only):
        return only, whole(unit, shifted(only.first, unit, -1))
    first = max(only.first, date(1900, 1, 1))
    return only, Period(first - (min(only.last, today) - first) - DAY, first - DAY)
