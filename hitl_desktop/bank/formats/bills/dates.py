"""Finds the due date in a bill's text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from functools import cache
from itertools import islice

from babel.dates import get_month_names

from hitl_desktop.bank.formats.bills import vocabulary
from hitl_desktop.bank.formats.bills.page import Page, fold, words
from hitl_desktop.bank.formats.bills.reading import Proposal, Span, distinct

_DATE = re.compile(
    r"(?<![\w./-])(?:"
    r"(?P<iso_year>20\d\d)[-/.](?P<iso_month>\d\d?)[-/.](?P<iso_day>\d\d?)"
    r"|(?P<first>\d\d?)(?P<mark>[./-]) ?(?P<second>\d\d?)(?P=mark) ?(?P<year>20\d\d|\d\d)"
    r"|(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?[\s-]{0,3}(?:of |de )?(?P<month>[a-z]{3,12})\.?,?"
    r"[\s-]{1,3}(?:de )?(?P<long_year>20\d\d|(?<=-)\d\d)"
    r"|(?P<us_month>[a-z]{3,9})\.?\s(?P<us_day>\d\d?)(?:st|nd|rd|th)?,?\s(?P<us_year>20\d\d)"
    r")(?!\d)"
)
_ENGLISH = words("invoice|due|payable|amount|please")
_BRITISH = re.compile(r"£|\bsort code\b|\b(?:gb|ie)\d\d ?[a-z]{4} ?\d")
_ENDS_IN_YEAR = re.compile(r"\d[./]20\d\d $")
_TOWN = re.compile(r"(?:[^\d:]{2,30}, (?:\w\w )?)?")
_MAX_WORDS_TO_DATE = 4
_MAX_DATES = 200
_MAX_TERM_DAYS = 62


def due_dates(page: Page, issued: date | None = None) -> list[Proposal]:
    """A stated due date, or else the end of a term of so many days from the bill's date."""
    calendar = _Calendar(page)
    stated = [
        page.proposal(day.isoformat(), at, label)
        for label, day, at in calendar.labelled(vocabulary.DUE_DATE)
        if not _earns_discount(page, label)
        and not page.search(vocabulary.LATER_BILL, page.before(label))
    ]
    asked_by = [
        page.proposal(day.isoformat(), at, label)
        for label, day, at in calendar.labelled(vocabulary.UNTIL, max_words=0)
        if page.search(vocabulary.ABOUT_PAYING, page.sentence(label))
        and not _earns_discount(page, label)
        and not page.search(_ENDS_IN_YEAR, page.before(label))  # The end of a period.
    ]
    starts = {issued} if issued else issue_dates(page)
    starts = starts or {day for _, day, _ in calendar.labelled(vocabulary.SENT)}
    starts = starts or _dateline(page)
    counted = distinct(
        replace(
            term,
            value=(start + timedelta(int(term.value))).isoformat(),
            passage=f"{term.passage} (counted from {start})",
        )
        for term in _terms(page)
        for start in sorted(starts)
    )
    # A reminder also names the date that was missed.
    named = stated + asked_by + counted
    if calendar.is_certain and any(page.find(vocabulary.REMINDER)) and named:
        return sorted(named, key=lambda each: each.value)[-1:]
    return distinct(stated or asked_by) or counted or _only_day_ahead(page, starts)


def _dateline(page: Page) -> set[date]:
    """A letter's date stands alone, or after a town."""
    for span in islice(page.find(_DATE), 1):
        if _TOWN.fullmatch(page[page.before(span)]) and not page[page.after(span)]:
            return set(dates_in(page, span))
    return set()


def _only_day_ahead(page: Page, issued: set[date]) -> list[Proposal]:
    """A letter that names just one day in the coming weeks wants its money by then."""
    calendar, start = _Calendar(page), max(issued, default=date.max)
    ahead = [
        (day, Span(*match.span()))
        for match in islice(_DATE.finditer(page.folded), _MAX_DATES)
        for day in calendar.readings(match)
        if day > start
    ]
    if len(ahead) != 1 or (ahead[0][0] - start).days > _MAX_TERM_DAYS:
        return []
    day, span = ahead[0]
    sentence = page.sentence(span)
    lead = Span(sentence.start, span.start)
    is_other = page.search(_DATE, lead) or any(
        page.search(other, sentence)
        for other in (vocabulary.DISCOUNT, vocabulary.LATER_BILL, vocabulary.NOT_A_DEADLINE)
    )
    is_prose = len(page[lead].split()) >= _MAX_WORDS_TO_DATE
    return [page.proposal(day.isoformat(), span)] if is_prose and not is_other else []


def issue_dates(page: Page) -> set[date]:
    return {day for _, day, _ in _Calendar(page).labelled(vocabulary.ISSUE_DATE)}


def dates_in(page: Page, span: Span) -> list[date]:
    match = page.search(_DATE, span)
    return list(_Calendar(page).readings(match)) if match else []


def _terms(page: Page) -> Iterator[Proposal]:
    for span in page.find(vocabulary.TERM_IN_DAYS):
        days = re.search(r"\d+", page[span])
        about_paying = page.search(vocabulary.ABOUT_PAYING, page.sentence(span)) or page.search(
            vocabulary.ABOUT_TERMS, page.line(span.start)
        )
        if days and about_paying and not _earns_discount(page, span):
            yield page.proposal(days[0], span)


def _earns_discount(page: Page, label: Span) -> bool:
    line = page.line(label.start)
    start, end = line.start, line.end
    for match in vocabulary.CLAUSE_END.finditer(page.folded, start, end):
        if match.end() <= label.start:
            start = match.end()
        elif match.start() >= label.end:
            end = match.start()
            break
    return page.search(vocabulary.DISCOUNT, Span(start, end)) is not None


class _Calendar:
    """Reads dates in the order of day and month that the bill as a whole shows."""

    def __init__(self, page: Page) -> None:
        self._page = page
        pairs = [
            (int(match["first"]), int(match["second"]))
            for match in _DATE.finditer(page.folded)
            if match["mark"] in ("/", "-")
        ]
        is_british = _BRITISH.search(page.folded) is not None  # A sort code looks like a date.
        shows_day_first = is_british or any(second <= 12 < first for first, second in pairs)
        shows_month_first = not is_british and any(first <= 12 < second for first, second in pairs)
        # Only English bills ever put the month first.
        is_english = _ENGLISH.search(page.folded) is not None
        self._day_first = shows_day_first or not shows_month_first
        self._month_first = shows_month_first or (is_english and not shows_day_first)
        self.is_certain = not (pairs and self._day_first and self._month_first)

    def labelled(
        self, labels: re.Pattern[str], max_words: int = _MAX_WORDS_TO_DATE
    ) -> Iterator[tuple[Span, date, Span]]:
        page = self._page
        for label in page.find(labels):
            for place in page.places(label):
                match = page.search(_DATE, place)
                between = page.text[place.start : match.start()] if match else ""
                if match and len(between.split()) <= max_words and not _is_other_label(between):
                    yield from ((label, day, Span(*match.span())) for day in self.readings(match))
                    break

    def readings(self, match: re.Match[str]) -> Iterator[date]:
        if match["iso_year"]:
            orders = [(match["iso_year"], int(match["iso_month"]), match["iso_day"])]
        elif match["mark"]:
            dotted = match["mark"] == "."
            orders = []
            if dotted or self._day_first:
                orders.append((match["year"], int(match["second"]), match["first"]))
            if not dotted and self._month_first:
                orders.append((match["year"], int(match["first"]), match["second"]))
        else:
            month = _month_numbers().get(match["month"] or match["us_month"], 0)
            year = match["long_year"] or match["us_year"]
            orders = [(year, month, match["day"] or match["us_day"])]
        for year, month, day in orders:
            with suppress(ValueError):
                yield date(2000 + int(year) % 100, month, int(day))


def _is_other_label(between: str) -> bool:
    """True where the date belongs to something else: "Due: on receipt   Date: …"."""
    return "  " in between or bool(vocabulary.ISSUE_DATE.search(fold(between)))


@cache
def _month_numbers() -> dict[str, int]:
    numbers = {"sep": 9, "sept": 9, "maerz": 3, "mrz": 3}
    for language in vocabulary.LANGUAGES:
        for width in ("wide", "abbreviated"):
            for number, name in get_month_names(width, locale=language).items():
                numbers.setdefault(fold(name).rstrip("."), number)
    return numbers
