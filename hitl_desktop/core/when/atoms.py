"""The shortest wordings of a time. Each rule reads one kind, at one place among the words."""

from dataclasses import dataclass, replace
from datetime import date

from dateutil.easter import easter

from hitl_desktop.core.days import MONTHS, MONTHS_IN, WEEKDAYS
from hitl_desktop.core.when.customs import Customs
from hitl_desktop.core.when.period import (
    ALWAYS,
    DAY,
    DAYS_IN,
    Period,
    shifted,
    unit_of,
    whole,
)
from hitl_desktop.core.when.points import Point, one_day

UNITS = (*DAYS_IN, *MONTHS_IN)
_WEEKDAYS = [each.lower() for each in WEEKDAYS]
_MONTHS = [each.lower() for each in MONTHS]
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "winter": 12}
_DAYS_AWAY = {"yesterday": -1, "today": 0, "tomorrow": 1}
_STEPS = {"this": 0, "last": -1, "past": -1, "previous": -1, "next": 1}
_MONEY = ("$", "€", "£", "dollars", "euros", "pounds")
_DAY_PARTS = ("morning", "afternoon", "evening", "night")
_MAX_YEARS_BACK, _MAX_YEARS_AHEAD = 20, 2
NAMES = frozenset({*UNITS, *_WEEKDAYS, *_MONTHS, *_SEASONS, *_DAYS_AWAY, *_DAY_PARTS, "weekend"})


@dataclass(frozen=True)
class Atoms:
    keys: list[str]
    today: date
    anchor: Period | None
    """The period named before, which "the month before" counts from."""
    is_second_reading: bool
    """Words with two readings, such as 03/04, get the less likely one."""
    customs: Customs | None
    """Without them, a tax year is not read."""

    def word(self, index: int) -> str:
        return self.keys[index] if 0 <= index < len(self.keys) else ""

    def skip(self, index: int, *words: str) -> int:
        while self.word(index) in words:
            index += 1
        return index

    def point(self, index: int) -> Point | None:
        """An atom, narrowed by any that follow: the 3rd | of May | last year."""
        index = self.skip(index, "the")
        rules = (
            self._part,
            self._customary,
            self._named,
            self._counted,
            self._relative,
            self._numeric,
            self._every,
        )
        found = next((point for rule in rules if (point := rule(index))), None)
        if found is None:
            return None
        found = replace(found, end=self.skip(found.end, *_DAY_PARTS))
        if found.kind == "number" or not (
            other := self.point(self.skip(found.end, "of", "in", "on", ",", "-"))
        ):
            return found
        if found.kind == "weekday" and other.kind in ("date", "nth"):
            return other  # Beside its date, a weekday adds nothing.
        if other.kind == "number":
            return found
        return found.within(other, other.end) or other.within(found, other.end) or found

    def _number(self, index: int) -> int | None:
        word = self.word(index)
        is_money = self.word(index - 1) in _MONEY[:3] or self.word(index + 1) in _MONEY[3:]
        return int(word) if word.isdecimal() and len(word) <= 4 and not is_money else None

    def _ordinal(self, index: int) -> int | None:
        digits = self.word(index)[:-2]
        return int(digits) if digits.isdecimal() and self.word(index)[-1].isalpha() else None

    def _unit(self, index: int) -> str | None:
        unit = self.word(index).removesuffix("s")
        return unit if unit in UNITS and unit != "half" else None

    def _count(self, index: int) -> tuple[int, int, str] | None:
        """ "3 weeks" or "a month": the index after it, the count and the unit."""
        count = 1 if self.word(index) == "a" else self._number(index)
        unit = self._unit(index + 1)
        return (index + 2, count, unit) if count and unit else None

    def _named(self, index: int) -> Point | None:
        word, after = self.word(index), index + 1
        if word in _DAYS_AWAY:
            return Point.fixed(after, one_day(self.today + DAY * _DAYS_AWAY[word]))
        if word == "ever":
            return Point.fixed(after, ALWAYS)
        if word in _WEEKDAYS:
            days = DAY * _WEEKDAYS.index(word)
            return Point(after, "weekday", "week", lambda monday: one_day(monday + days))
        if word == "weekend":
            return Point(after, word, "week", lambda day: Period(day + DAY * 5, day + DAY * 6))
        if word in _SEASONS and self.word(index - 1) != "on":
            later = 6 * bool(self.customs and self.customs.is_southern)
            return _months(after, "season", (_SEASONS[word] + later - 1) % 12 + 1, 3)
        if word[:1] in ("q", "h") and word[1:].isdecimal():
            length = 3 if word[0] == "q" else 6
            return _months(after, "quarter", (int(word[1:]) - 1) * length + 1, length)
        if word not in _MONTHS:
            return None
        at = self.skip(after, "the", ".")
        day = self._ordinal(at) or self._number(at)
        if day and day <= 31 and not self._unit(at + 1) and self.word(at + 1) not in _MONTHS:
            return _date(at + 1, _MONTHS.index(word) + 1, day)
        return _months(after, "month", _MONTHS.index(word) + 1, 1)

    def _customary(self, index: int) -> Point | None:
        """Easter, the tax year and the last payday."""
        word, after, customs = self.word(index), index + 1, self.customs
        if word == "easter":
            is_day = self.word(after) == "sunday" or self.word(index - 1) in ("since", "until")
            first, last = (0, 0) if is_day else (-2, 1)

            def days(year: date) -> Period:
                return Period(easter(year.year) + DAY * first, easter(year.year) + DAY * last)

            return Point(self.skip(after, "sunday", "weekend"), "season", "year", days)
        if customs is None:
            return None
        if word == "payday" and customs.payday and self.word(index - 1) == "since":
            return Point.fixed(after, one_day(customs.payday))

        def tax_year(year: date) -> Period:
            first = date(year.year, *customs.tax_year_begins)
            return Period(first, shifted(first, "year", 1) - DAY)

        begins, _, ends = word.replace("/", "-").partition("-")  # Such as 2025-26.
        if begins.isdecimal() and len(begins) == 4 and ends == str(int(begins) + 1)[2:] > "12":
            return Point.fixed(self.skip(after, "taxyear"), tax_year(date(int(begins), 1, 1)))
        return Point(after, "season", "year", tax_year) if word == "taxyear" else None

    def _counted(self, index: int) -> Point | None:
        """ "3 weeks ago", "in 3 weeks" and "the month before"."""
        is_in = self.word(index - 1) == "in"
        if counted := self._count(index):
            after, count, unit = counted
        elif (named := self._unit(index)) and (
            self.word(index - 1) == "the"
            or self.word(index + 2) in _MONTHS
            or (named == "year" and self._number(index + 1))
        ):
            after, count, unit, is_in = index + 1, 1, named, False
        else:
            return None
        word = self.word(after)
        if word == "ago":
            day = shifted(self.today, unit, -count)
            is_end = self.word(index - 1) in ("since", "from", "until")
            return Point.fixed(after + 1, one_day(day) if is_end else whole(unit, day))
        if word in ("before", "after"):
            other = self.point(after + 1)
            if other is None and word == "after" and not self.anchor:
                return None
            start = other.latest(self.today) if other else self.anchor or one_day(self.today)
            day = shifted(start.first, unit, -count if word == "before" else count)
            end = other.end if other else self.skip(after + 1, "that", "it", "then")
            is_long = other and unit != "day" and start != whole(unit, start.first)
            return None if is_long else Point.fixed(end, whole(unit, day))
        if counted and (word == "hence" or is_in):
            end = self.skip(after, "hence", "'", "s", "time")
            return Point.fixed(end, one_day(shifted(self.today, unit, count)))
        if not counted and word == "of" and (other := self.point(after + 1)):
            return other.part(other.end, other.kind, lambda period: whole(unit, period.first))
        is_present = not counted and unit != "day" and self.word(index) == unit
        if is_present and (year := self._numeric(after)) and year.kind == "year":
            return year
        return Point.fixed(after, whole(unit, self.today)) if is_present else None

    def _relative(self, index: int) -> Point | None:
        """After "this", "last" or "next"."""
        word, today = self.word(index), self.today
        if word == "same" and (year := self.point(index + 1)):
            start = self.anchor or whole("month", today)
            years = year.latest(today).first.year - start.first.year
            first = shifted(start.first, "year", years)
            return Point.fixed(
                year.end, Period(first, shifted(start.last + DAY, "year", years) - DAY)
            )
        if word not in _STEPS:
            return None
        step, unit, counted = _STEPS[word], self._unit(index + 1), self._count(index + 1)
        count, wholes = self._number(index + 1), self._unit(index + 3)
        if step < 0 and count and wholes and self.word(index + 2) == "full":
            begun = whole(wholes, today).first
            return Point.fixed(index + 4, Period(shifted(begun, wholes, -count), begun - DAY))
        if (
            self.word(index - 1) in ("vs", "than", "or", "to")
            and not self.word(index + 1).isalnum()
        ):
            # "This month vs last" leaves its unit out.
            unit = unit_of(self.anchor) if self.anchor else None
            return Point.fixed(index + 1, whole(unit, shifted(today, unit, step))) if unit else None
        is_rolling = word == "past" or (word == "last" and self.word(index - 1) == "the")
        if unit and step and (is_rolling or unit == "fortnight") and unit != "quarter":
            counted = index + 2, 1, unit
        if counted and step:
            far = shifted(today, counted[2], counted[1] * step)
            return Point.fixed(
                counted[0], Period(far + DAY, today) if step < 0 else Period(today, far)
            )
        if unit:
            day = self.anchor.first if self.anchor and word == "previous" else today
            return Point.fixed(index + 2, whole(unit, shifted(day, unit, step)))
        other = self.point(index + 1)
        if other is None or not other.cycle or other.kind in ("number", "nth"):
            return None
        if step == 0:
            return other
        if step > 0:
            found = other.earliest(other.latest(today).last + DAY)
        else:
            found = other.latest(other.earliest(today).first - DAY)
        return Point.fixed(other.end, found)

    def _part(self, index: int) -> Point | None:
        """ "The start of", "the second week of" or "the last 3 days of" a longer period."""
        word = self.word(index)
        if word in ("start", "middle", "end") and (wide := self.point(self.skip(index + 1, "of"))):
            share = ("start", "middle", "end").index(word)
            return wide.part(
                wide.end, word, lambda p: one_day(p.first + (p.last - p.first) * share // 2)
            )
        nth = -1 if word == "last" else self._ordinal(index)
        after, count, unit = self._count(index + 1) or (index + 2, 1, self.word(index + 1))
        small = self._named(index + 1)
        if nth is None or not (unit in UNITS or (small and small.cycle == "week")):
            return None
        joins = ("of", "in") if nth > 0 or self.word(index - 1) == "the" else ("of",)
        wide = self.point(after + 1) if self.word(after) in joins else None
        if wide is None and nth > 0 and unit in ("quarter", "half"):
            return _months(after, "quarter", (nth - 1) * MONTHS_IN[unit] + 1, MONTHS_IN[unit])

        def take(period: Period) -> Period:
            if small:
                last = small.latest(period.last)
                found = last if nth < 0 else small.earliest(period.first + DAY * 7 * (nth - 1))
            elif unit == "half" and period.last - period.first < DAY * 31:
                middle = period.first + DAY * 14
                found = (
                    Period(period.first, middle) if nth == 1 else Period(middle + DAY, period.last)
                )
            elif nth < 0:
                found = Period(shifted(period.last + DAY, unit, -count), period.last)
            else:
                first = shifted(period.first, unit, count * (nth - 1))
                found = Period(first, min(shifted(first, unit, count) - DAY, period.last))
            if not period.first <= found.first <= period.last:
                raise ValueError(period)
            return found

        return wide and wide.part(
            wide.end, "end" if (nth, count, unit) == (-1, 1, "day") else "part", take
        )

    def _numeric(self, index: int) -> Point | None:
        word, number = self.word(index), self._number(index)
        day, at = self._ordinal(index) or number, self.skip(index + 1, "of", ".", "-")
        if day and day <= 99 and self.word(at) in _MONTHS:
            is_amount = number and 0 < (self._ordinal(at + 1) or self._number(at + 1) or 0) <= 31
            return None if is_amount else _date(at + 1, _MONTHS.index(self.word(at)) + 1, day)
        if day and day <= 99:
            kind = "number" if number else "nth"
            return Point(index + 1, kind, "month", lambda first: one_day(first.replace(day=day)))
        if word == "'" and self.word(index - 1) in NAMES and (short := self._number(index + 1)):
            return Point.fixed(index + 2, whole("year", date(2000 + short % 100, 1, 1)), "year")
        if number:
            is_sure = len(self.keys) == 1 or self.word(index - 1) in (*NAMES, "in", "since")
            is_near = -_MAX_YEARS_AHEAD <= self.today.year - number <= _MAX_YEARS_BACK
            is_year = is_near or (is_sure and 1900 < number < 2100)
            return (
                Point.fixed(index + 1, whole("year", date(number, 1, 1)), "year")
                if is_year
                else None
            )
        return self._written_date(index) if word[:1].isdecimal() else None

    def _written_date(self, index: int) -> Point | None:
        word = self.word(index).partition("t")[0]
        mark = next((each for each in "-/." if each in word), "-")
        parts = word.rstrip(".").split(mark)
        is_price = mark == "." and word.count(".") == 1  # Such as 12.05.
        if is_price or len(parts) not in (2, 3) or not all(map(str.isdecimal, parts)):
            return None
        numbers = list(map(int, parts))
        if len(parts[0]) == 4:
            year, month, day = (*numbers, 0)[:3]
        elif len(parts) == 2 and len(parts[1]) == 4:
            month, year, day = (*numbers, 0)
        else:
            month, day, year = (*numbers, 0)[:3]
            # Nobody writes the month first with dots.
            if mark == "." or month > 12 or (day <= 12 and self._is_day_first()):
                month, day = day, month
            year += 2000 * (0 < year < 100)
        has_day = day or len(parts) == 3
        found = _date(index + 1, month, day) if has_day else _months(index + 1, "month", month, 1)
        if year:
            return Point(index + 1, found.kind, "", lambda _: found.inside(date(year, 1, 1)))
        return found

    def _is_day_first(self) -> bool:
        """As in any other date of the text that has only one reading."""
        pairs = (each.split("/")[:2] for each in self.keys if "/" in each)
        sure = [
            int(a) > 12
            for a, b in pairs
            if (a + b).isdecimal() and a and b and max(int(a), int(b)) > 12
        ]
        return sure[0] if sure else self.is_second_reading

    def _every(self, index: int) -> Point | None:
        word, unit = self.word(index), self.word(index + 1)
        if word == "every" and unit in _WEEKDAYS and (weekday := self._named(index + 1)):
            return replace(weekday, every="week")
        is_rate = (
            word == "a"
            and self.word(index + 2) != "of"
            and self.word(index - 1) not in ("for", "half", "of", "over", "than")
        )
        if unit not in UNITS or unit == "half" or not (word == "every" or is_rate):
            return None
        cycle = unit if unit in MONTHS_IN else "week"
        return Point(index + 2, "every", cycle, lambda first: whole(cycle, first), unit)


def _months(end: int, kind: str, month: int, count: int) -> Point:
    def inside(year: date) -> Period:
        first = year.replace(month=month)
        return Period(first, shifted(first, "month", count) - DAY)

    return Point(end, kind, "year", inside)


def _date(end: int, month: int, day: int) -> Point:
    return Point(end, "date", "year", lambda year: one_day(year.replace(month=month, day=day)))
