from datetime import date

import pytest

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.when.read import read_period

TODAY = date(2026, 3, 31)


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("today", "31 Mar 2026"),
        ("yesterday", "30 Mar 2026"),
        ("this week", "30 Mar 2026 to 5 Apr 2026"),
        ("last week", "23 Mar 2026 to 29 Mar 2026"),
        ("last weekend", "28 Mar 2026 to 29 Mar 2026"),
        ("this weekend", "28 Mar 2026 to 29 Mar 2026"),
        ("this_month", "March 2026"),
        ("Last Month", "February 2026"),
        ("last quarter", "1 Oct 2025 to 31 Dec 2025"),
        ("last year", "2025"),
        ("in the last 30 days", "2 Mar 2026 to 31 Mar 2026"),
        ("past month", "March 2026"),
        ("last 3 months", "1 Jan 2026 to 31 Mar 2026"),
        ("march", "March 2026"),
        ("last march", "March 2025"),
        ("Sept", "September 2025"),
        ("February, 2024", "February 2024"),
        ("january last year", "January 2025"),
        ("Q2 2025", "1 Apr 2025 to 30 Jun 2025"),
        ("2024-02", "February 2024"),
        ("since november", "1 Nov 2025 to 31 Mar 2026"),
        ("ytd", "2026"),
        ("2026-01-10..2026-02-20", "10 Jan 2026 to 20 Feb 2026"),
        ("between november and february", "1 Nov 2025 to 28 Feb 2026"),
        ("march to may 2024", "1 Mar 2024 to 31 May 2024"),
        ("2 months ago", "January 2026"),
        ("3 days ago", "28 Mar 2026"),
        ("Dec 20th", "20 Dec 2025"),
        ("the 3rd of March, 2024", "3 Mar 2024"),
        ("from dec 20 to jan 5 2024", "20 Dec 2023 to 5 Jan 2024"),
        ("last Monday", "30 Mar 2026"),
        ("12/19", "19 Dec 2025"),
        ("7/10-7/18", "10 Jul 2025 to 18 Jul 2025"),
        ("between the 2nd and the 9th of March", "2 Mar 2026 to 9 Mar 2026"),
        ("until June", "until 30 Jun 2025"),
        ("until 2026-02-03", "until 3 Feb 2026"),
        ("since the start of 2020", "1 Jan 2020 to 31 Mar 2026"),
        ("last year in May", "May 2025"),
        ("black friday last year", "28 Nov 2025"),
        ("all time", "None"),
    ],
)
def test_reads_a_period(text, period):
    assert str(read_period(text, TODAY)) == period


def test_on_a_weekend_the_last_one_is_the_one_before():
    sunday = date(2026, 3, 29)
    assert str(read_period("this weekend", sunday)) == "28 Mar 2026 to 29 Mar 2026"
    assert str(read_period("last weekend", sunday)) == "21 Mar 2026 to 22 Mar 2026"


@pytest.mark.parametrize(
    "text",
    [
        "soon",
        "03/04/2026",
        "2026-02-30",
        "0000",
        "9999",
        "every month",
        "last 9999 years",
        "2026 to 2025",
    ],
)
def test_refuses_what_is_no_period(text):
    with pytest.raises(Refusal, match="period"):
        read_period(text, TODAY)
