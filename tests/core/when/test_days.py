from datetime import date

import pytest

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.when.read import coming_day

FRIDAY = date(2026, 12, 25)


@pytest.mark.parametrize(
    ("day", "spellings"),
    [
        ("2027-01-15", ["2027-01-15", "2027/1/15", "2027-01-15T00:00:00Z", "15.01.2027", "15.1."]),
        ("2027-01-15", ["15/01/27", "1/15/2027", "15 January", "Jan 15th, 2027", "the 15th"]),
        ("2027-03-04", ["04.03.2027", "4th of March", "4-Mar-2027"]),
        ("2026-12-25", ["today", "2026-12-25", "25"]),
        ("2026-12-26", ["Tomorrow", "saturday", "in 1 day"]),
        ("2027-01-01", ["next Friday", "in a week", "1/1"]),
        ("2026-12-31", ["the end of the month", "31st"]),
        ("2027-02-28", ["end of February"]),
        ("2028-12-25", ["2028-12-25"]),
    ],
)
def test_a_day_is_read_however_it_is_written(day, spellings):
    assert {str(coming_day(each, FRIDAY)) for each in spellings} == {day}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2026-12-24", "24 Dec 2026 is in the past"),
        ("20 December", "20 Dec 2026 is in the past"),
        ("2027-02-30", "no such day"),
        ("31.04.2027", "no such day"),
        ("2027-13-01", "no such day"),
        ("the 32nd", "no such day"),
        ("03/04/2027", "ambiguous: it could be 4 Mar 2027 or 3 Apr 2027"),
        ("2028-12-26", "more than two years"),
        ("9999-12-30", "more than two years"),
        ("soonish", "is not a date"),
        ("", "is not a date"),
    ],
)
def test_a_bad_day_is_refused_with_its_cause(text, cause):
    with pytest.raises(Refusal, match=cause):
        coming_day(text, FRIDAY)
