"""A stretch of days."""

from dataclasses import dataclass
from datetime import date, timedelta

from hitl_desktop.core.days import MONTHS, MONTHS_IN, add_months, written

DAY = timedelta(1)
DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}


@dataclass(frozen=True, slots=True)
class Period:
    """An open end is `date.min` or `date.max`."""

    first: date
    last: date

    def __str__(self) -> str:
        first, last = self.first, self.last
        if first == date.min:
            return "all time" if last == date.max else f"until {written(last)}"
        if self == whole("month", first):
            return f"{MONTHS[first.month - 1]} {first.year}"
        if self == whole("year", first):
            return str(first.year)
        return written(first) if first == last else f"{written(first)} to {written(last)}"


ALWAYS = Period(date.min, date.max)


def shifted(day: date, unit: str, count: int) -> date:
    if unit in DAYS_IN:
        return day + DAY * DAYS_IN[unit] * count
    return add_months(day, MONTHS_IN[unit] * count)


def whole(unit: str, day: date) -> Period:
    """The calendar's day, week, month or longer unit that holds a day. Weeks begin on Monday."""
    if months := MONTHS_IN.get(unit):
        day = date(day.year, (day.month - 1) // months * months + 1, 1)
    elif unit != "day":
        day -= DAY * day.weekday()
    return Period(day, shifted(day, unit, 1) - DAY)


def unit_of(period: Period) -> str | None:
    """The calendar's unit that a period is the whole of, if any."""
    units = ("day", "week", "month", "quarter", "year") if period.first > date.min else ()
    return next((each for each in units if whole(each, period.first) == period), None)


def months_ending(last: date, count: int) -> Period:
    """Whole calendar months, the last of which holds this day."""
    return Period(add_months(last.replace(day=1), 1 - count), whole("month", last).last)
