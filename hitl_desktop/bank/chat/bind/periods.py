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
    named = [each.when.past[0] for each in _stated(reading) if each.when]
    periods = list(dict.fromkeys(each for each in named if each != ALWAYS))
    is_compared = "compare" in reading.intent or (len(periods) == 2 and reading.uses("compares"))
    if may_compare and is_compared:
        first, second = _compared(reading, periods, read_period(kept or "", reading.today))
        return [{"period": str(first), "compare_with": str(second)}]
    periods.sort(key=lambda each: each.first)
    if periods and all(a.last + DAY == b.first for a, b in pairwise(periods)):
        periods = [Period(periods[0].first, periods[-1].last)]
    return [{"period": str(each)} for each in periods] or [{"period": None} if named else {}]


def _stated(reading: Reading) -> list[Span]:
    """Those that name a past period. In "Easter, 3 to 6 April" the dates replace the words."""
    whens = ((each, each.when) for each in reading.spans("when") if each.when)
    past = [span for span, when in whens if when.kind != "every" and not when.is_ahead]
    if len(past) == 2 and not reading.uses("joiners") and "compare" not in reading.intent:
        dates = [any(map(str.isdigit, each.text)) and not each.amount for each in past]
        leads = [bool(each.when and each.when.lead) for each in past]
        is_restated = dates == [False, True] and leads != [True, False] and _overlap(*past)
        return past[is_restated:]
    return past


def _overlap(*spans: Span) -> bool:
    a, b = (each.when.past[0] for each in spans if each.when)
    return a.first <= b.last and b.first <= a.last


def whole_months(asked: Result, today: date) -> Result:
    """A month that has begun lacks its rent or its pay, and would pull an average down."""
    period = read_period(asked.get("period") or "", today) or ALWAYS
    months = Period(period.first, today.replace(day=1) - DAY)
    is_cut = (
        period.first.day == 1 and period.last >= today and (months.last - months.first).days > 31
    )
    return asked | {"period": str(months)} if is_cut else asked


def average_per(reading: Reading, is_of_merchants: bool) -> str | None:
    if unit := next(filter(None, map(_rate, reading.spans("when"))), None):
        return unit
    is_each = not word_list("purchases").isdisjoint(" ".join(reading.keys).split())
    is_each |= is_of_merchants and not reading.uses("spends")
    is_each |= any(reading.follows(each, "one") for each in reading.spans("what"))  # "An Uber"
    return ("transaction" if is_each else "month") if reading.intent == "average" else None


def unusable(reading: Reading, *, takes_rates: bool) -> list[Span]:
    """Words of time that name no past period, and periods that no "and" or "than" joins."""
    past = [e for e in _stated(reading) if e.when and ALWAYS not in e.when.past]
    joiners = [e.start for e in reading.spans() if e.key in (*word_list("joiners"), ",")]
    loose = [
        second
        for first, second in pairwise(past)
        if "compare" not in reading.intent
        if _overlap(first, second) or not any(first.end <= e < second.start for e in joiners)
    ]
    others = (e for e in reading.spans("when") if not e.when or e.when.every or e.when.is_ahead)
    return loose + [each for each in others if not (takes_rates and _rate(each))]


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
