"""The calendar's names and arithmetic."""

import calendar
from datetime import date
from typing import Literal

Every = Literal["week", "month", "quarter", "year"]

# Not `calendar.month_name`, which follows the locale that Qt sets.
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August"),
    *("September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12}
MAX_YEARS_AHEAD = 2


def add_months(day: date, count: int) -> date:
    """A month that is too short gives its last day."""
    year, month = divmod(day.year * 12 + day.month - 1 + count, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def written(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1][:3]} {day.year}"
