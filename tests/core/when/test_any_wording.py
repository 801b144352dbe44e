"""Periods are made first and worded afterwards, by code that shares nothing with their reader."""

import calendar
from collections import Counter
from datetime import date, timedelta
from random import Random

from hitl_desktop.core.when.grammar import find_times
from hitl_desktop.core.words import words_in

DAY = timedelta(1)
MONTHS = "January February March April May June July August September October November December"
MONTHS = ["", *MONTHS.split()]
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
COUNTS = {2: ["2", "two", "couple of"], 3: ["3", "three"], 6: ["6", "six"], 45: ["45"]}
AROUND = ["{}", "how much did I spend at the shop {}?", "{}, what went out", "list all {} please"]


def nth(day):
    return f"{day}{'th' if 10 < day < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 10, 'th')}"


def month_of(day):
    return day.replace(day=1), day.replace(day=calendar.monthrange(day.year, day.month)[1])


def year_words(random, today, day):
    """None where the year can be left out, since it is the latest such day."""
    is_latest = (today.year - day.year, (day.month, day.day) > (today.month, today.day))
    words = [str(day.year), *[None] * 2 * (is_latest in ((0, False), (1, True)))]
    return random.choice(words + ["last year"] * (day.year == today.year - 1))


def day_words(random, today, day, *, with_year=False):
    month = random.choice([MONTHS[day.month], MONTHS[day.month][:3]])
    year = day.year if with_year else year_words(random, today, day)
    named = [f"{day.day} {month}", f"{month} {day.day}", f"the {nth(day.day)} of {month}"]
    named += [f"{month} the {nth(day.day)}", f"{WEEKDAYS[day.weekday()]} {nth(day.day)} {month}"]
    written = [
        f"{day}",
        f"{day:%d.%m.%Y}",
        f"{day:%m/%d/%Y}" if today.day % 2 else f"{day.day}/{day.month}/{day:%y}",
    ]
    return random.choice([*(f"{each} {year or ''}".strip() for each in named), *written])


def month_words(random, today, day):
    year = year_words(random, today, day.replace(day=1))
    month = random.choice(
        [MONTHS[day.month], MONTHS[day.month][:3], f"the month of {MONTHS[day.month]}"]
    )
    return f"{month}{random.choice([' ', ' of '])}{year}" if year else month


def wordings(random, today):
    """Each with its first and last day."""
    day = today - DAY * random.randrange(1, 900)
    (first, last), earlier = month_of(day), day - DAY * random.randrange(1, 200)
    monday, count = today - DAY * today.weekday(), random.choice(list(COUNTS))
    said, weekday = random.choice(COUNTS[count]), random.randrange(7)
    of_day, of_month = day_words(random, today, day), month_words(random, today, day)
    yield f"on {of_day}", day, day
    yield f"{random.choice(['in', 'during', 'for'])} {of_month}", first, last
    yield f"since {of_day}", day, today
    yield (
        f"since {random.choice(['', 'the start of ', 'the beginning of '])}{of_month}",
        first,
        today,
    )
    yield f"after {of_day}", day + DAY, today
    yield f"{random.choice(['until', 'up to', 'till'])} {of_month}", date.min, last
    yield f"before {of_day}", date.min, day - DAY
    yield f"the first week of {of_month}", first, first + DAY * 6
    if last < today:
        yield f"in the last 3 days of {of_month}", last - DAY * 2, last
    shape = random.choice(["from {} to {}", "between {} and {}", "{} - {}", "from {} until {}"])
    yield (
        shape.format(*(day_words(random, today, e, with_year=True) for e in (earlier, day))),
        earlier,
        day,
    )
    if day.day > 1:
        start = day.replace(day=random.randrange(1, day.day))
        ending = f"the {nth(day.day)} of {MONTHS[day.month]} {day.year}"
        yield shape.format(f"the {nth(start.day)}", ending), start, day
    yield (
        shape.format(MONTHS[earlier.month], f"{MONTHS[day.month]} {day.year}"),
        earlier.replace(day=1),
        last,
    )
    if day.year == today.year - 1:
        yield f"last year in {MONTHS[day.month]}", first, last
    quarter = (day.month - 1) // 3
    ends = date(day.year, quarter * 3 + 1, 1), month_of(date(day.year, quarter * 3 + 3, 1))[1]
    yield (
        random.choice([f"in Q{quarter + 1} ", f"in the {nth(quarter + 1)} quarter of "])
        + str(day.year),
        *ends,
    )
    yield f"since the start of {day.year}", date(day.year, 1, 1), today
    yield f"in the {random.choice(['last', 'past'])} {said} days", today - DAY * (count - 1), today
    yield f"over the past {said} weeks", today - DAY * (7 * count - 1), today
    yield f"{said} days ago", *[today - DAY * count] * 2
    yield "last week", monday - DAY * 7, monday - DAY
    yield "the week before last", monday - DAY * 14, monday - DAY * 8
    yield random.choice(["last month", "the previous month"]), *month_of(today.replace(day=1) - DAY)
    yield (
        f"on the {nth(count % 28)} of last month",
        *[(today.replace(day=1) - DAY).replace(day=count % 28)] * 2,
    )
    yield (
        f"last {WEEKDAYS[weekday]}",
        *[today - DAY * ((today.weekday() - weekday - 1) % 7 + 1)] * 2,
    )
    shape = random.choice(["on {} last week", "last week on {}", "{} of last week"])
    yield shape.format(WEEKDAYS[weekday]), *[monday + DAY * (weekday - 7)] * 2


def test_a_period_is_read_exactly_or_has_several_readings_to_ask_about():
    random, seen = Random(23), Counter()
    for _ in range(150):
        today = date(2024, 1, 1) + DAY * random.randrange(1_500)
        for words, first, last in wordings(random, today):
            text = random.choice([str, str.lower, str.upper])(random.choice(AROUND).format(words))
            (when,) = find_times(words_in(text), today)
            readings = [(each.first, each.last) for each in when.past]
            assert (first, last) in readings, (text, today)
            assert len(readings) == 1 or "/" in text, (text, today)
            seen[len(readings)] += 1
    assert seen[1] > 20 * seen[2] > 0
