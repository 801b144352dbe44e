"""What a few words can mean: one period, such as yesterday, or one that recurs, such as May."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date

from hitl_desktop.core.when.period import DAY, Period, shifted, whole

_CYCLES = ("", "week", "month", "quarter", "year")
_MAX_CYCLES = 9  # 29 February can be eight years away.


class NoSuchDay(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Point:
    end: int
    """The index after its last word."""
    kind: str
    cycle: str
    """The unit after which it comes again, or nothing."""
    inside: Callable[[date], Period]
    """Its period in the cycle that begins on a day. Raises `ValueError` if that has none."""
    every: str = ""

    @classmethod
    def fixed(cls, end: int, period: Period, kind: str = "fixed") -> "Point":
        return cls(end, kind, "", lambda _: period)

    @property
    def rank(self) -> int:
        """Higher for one that says more."""
        return _CYCLES.index(self.cycle) or len(_CYCLES)

    def latest(self, by: date) -> Period:
        """The last one that has begun by a day."""
        return self._first(each for each in self._near(by, -1) if each.first <= by)

    def earliest(self, since: date) -> Period:
        """The first one that is not over before a day."""
        return self._first(each for each in self._near(since, 1) if each.last >= since)

    def part(self, end: int, kind: str, take: Callable[[Period], Period]) -> "Point":
        return replace(self, end=end, kind=kind, inside=lambda day: take(self.inside(day)))

    def within(self, wide: "Point", end: int) -> "Point | None":
        """As in "Friday last week". None unless it comes just once in there, as not in a month."""
        if not self.cycle or self.every or self.rank >= wide.rank:
            return None

        def only(period: Period) -> Period:
            found = self.earliest(period.first)
            found = found if found.first >= period.first else self.earliest(found.last + DAY)
            if found.first > period.last or self.earliest(found.last + DAY).first <= period.last:
                raise ValueError(period)
            return found

        sample = wide.latest(date(2000, 12, 31))
        length, cycle = sample.last - sample.first, whole(self.cycle, sample.first)
        fits = (cycle.last - cycle.first) // 2 < length <= cycle.last - cycle.first + DAY
        return wide.part(end, self.kind, only) if fits else None

    def _near(self, day: date, step: int) -> Iterator[Period]:
        if not self.cycle:
            return
        start = whole(self.cycle, day).first
        for count in range(-1, _MAX_CYCLES):  # A winter begins in the year before.
            try:
                yield self.inside(shifted(start, self.cycle, count * step))
            except ValueError:
                continue

    def _first(self, periods: Iterator[Period]) -> Period:
        try:
            return next(periods) if self.cycle else self.inside(date.min)
        except (StopIteration, ValueError):
            raise NoSuchDay from None


def one_day(day: date) -> Period:
    return Period(day, day)
