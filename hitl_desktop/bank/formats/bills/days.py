"""Reads the dates on a bill, in the order of day and month that the bill as a whole shows."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from babel.dates import get_month_names

from hitl_desktop.bank.formats.bills.page import Page
from hitl_desktop.bank.formats.bills.reading import Span
from hitl_desktop.bank.formats.bills.vocabulary import fold

_MONTH, _ORDINAL = r"[^\W\d_]{3,14}", r"(?:st|nd|rd|th|er|[.º°])?"
_DATE = re.compile(
    rf"(?<![\d./-])(?:(?P<y1>20\d\d)(?: m\.)?[-/. ] ?(?P<m1>\d\d?|{_MONTH})[-/. ] ?(?P<d1>\d\d?)"
    r"|(?P<d2>\d\d?)(?P<mark>[./-]) ?(?P<m2>\d\d?)(?P=mark) ?(?P<y2>20\d\d|\d\d)"
    rf"|(?P<d3>\d\d?){_ORDINAL}[\s/-]{{0,2}}(?:of |de )?(?P<m3>{_MONTH})\.?"
    r"(?:,?[\s/-]{0,2}(?:del? )?(?P<y3>20\d\d|(?<=-)\d\d|(?<= )[23]\d(?![\w.,:])))?"
    rf"|\b(?P<m4>{_MONTH})\.?\s?(?P<d4>\d\d?){_ORDINAL}(?:,?\s?(?P<y4>20\d\d))?"
    r"|(?P<d5>\d\d)\.(?P<m5>\d\d)\.(?= ))(?![.,-]?\d)"
)
_TOWN = re.compile(r"|[^\d:]{2,30}, (?:\w{1,3} )?|\w+: ")
_MAX_DATES = 200
_LATEST_DAYS_BACK = 120
_LOCALES = {"hr": ("hr", "sl"), "uk": ("uk", "ru"), "de": ("de", "de_AT")}
_FORMS: list[tuple[Any, Any]] = list(product(("wide", "abbreviated"), ("format", "stand-alone")))


class Day(NamedTuple):
    date: date
    span: Span
    order: str
    """Of day and month, where the bill leaves both open."""


class Calendar:
    def __init__(self, page: Page, issued: date | None = None) -> None:
        self._page, self._months = page, month_numbers((*page.languages, "en"))
        self._matches, position = list[re.Match[str]](), 0
        codes = {place.start for each in page.find("bank_code") for place in page.places(each)}
        while len(self._matches) < _MAX_DATES and (match := _DATE.search(page.folded, position)):
            is_date = 0 < self._part(match, "m") < 32 and match.start() not in codes
            self._matches += [match] * is_date
            position = match.end() if is_date else match.start() + 1
        self.issued = [issued] if issued else []
        self.days = list(self._read())
        self.issued = self.issued or [each.date for each in self._issue_days()]
        self.is_dated = bool(self.issued) or len(self.days) == 1  # Else its first date has to do.
        self.issued = self.issued or [each.date for each in self.days[:1]]
        self.days = list(self._read())  # Now also those with no year.

    def within(self, span: Span) -> list[Day]:
        return [each for each in self.days if span.start <= each.span.start < span.end]

    def after(self, label: Span, max_words: int = 4) -> list[Day]:
        """The readings of the label's date. A column's head may say more: "Due date of rate"."""
        page = self._page
        is_head = page.matches(r"(?:^|(?<=\n)|(?<=  ))\D+", page.cell(label)) == [page.cell(label)]
        whole = page.cell(label) if is_head and page.count(page.rest(label)) < 3 else label
        for place in page.places(whole):
            days = self.within(Span(place.start, max(place.end, page.sentence(label).end)))
            between = place.until(days[0].span) if days else place
            is_other = "   " in page[between] or page.find("issue_date at_once", between)
            if days and page.count(between) <= max_words and not is_other:
                return self.within(days[0].span)
        return []

    def _issue_days(self) -> list[Day]:
        """By its label, or else as a letter has it: alone, or after a town."""
        page = self._page
        labels = page.find("date")
        plain = [e for e in labels if page[page.before(e)][-2:] in ("", ", ")]
        titled = [e for e in labels if page.find("invoice invoice_number", page.before(e))]
        dated = [self.after(each, 0) for each in (*page.find("issue_date"), *plain, *titled)]
        others = [day for each in page.find("due_date other_date") for day in self.after(each)]
        for day in (each for each in self.days if each not in others):
            is_first = _TOWN.fullmatch(page[page.before(day.span)])
            if is_first and len(page[page.rest(day.span)]) < 4:
                dated.append(self.within(day.span))
        # A reminder also names the day of the bill that it is about.
        return max(dated, default=[]) if page.is_reminder else next(filter(None, dated), [])

    def _orders(self) -> list[str]:
        page = self._page
        pairs = [(int(m["d2"]), int(m["m2"])) for m in self._matches if m["mark"] in ("/", "-")]
        shown = {"day_first" if a > 12 else "month_first" for a, b in pairs if (a > 12) != (b > 12)}
        if len(shown) == 1 or ("$" in page.text and page.find("american_address")):
            return list(shown) if len(shown) == 1 else ["month_first"]
        # Only bills in English ever put the month first.
        is_elsewhere = page.find("day_first_money in_aud in_nzd in_sgd in_inr")
        is_open = page.languages[:1] in ((), ("en",)) and not is_elsewhere
        return ["day_first", "month_first"] if is_open else ["day_first"]

    def _part(self, match: re.Match[str], letter: str) -> int:
        groups = match.groupdict().items()
        text = next((each for name, each in groups if each and name[:-1] == letter), "")
        return int(text) if text.isdigit() else self._months.get(text, 0)

    def _read(self) -> Iterator[Day]:
        possible = self._orders()
        for match in self._matches:
            day, month, year = (self._part(match, each) for each in "dmy")
            orders = possible if match["mark"] in ("/", "-") and day != month else ["day_first"]
            around = [each.year + n for each in self.issued[:1] for n in (-1, 0, 1)]
            for order, each in product(orders, [2000 + year % 100] if year else around):
                with suppress(ValueError):
                    read = date(each, *((month, day) if order == "day_first" else (day, month)))
                    if year or 0 <= (read - self.issued[0]).days + _LATEST_DAYS_BACK < 365:
                        yield Day(read, Span(*match.span()), order if orders[1:] else "")


@cache
def month_numbers(languages: tuple[str, ...]) -> dict[str, int]:
    numbers = {"sept": 9, "maerz": 3, "mrz": 3}
    locales = (each for name in languages for each in _LOCALES.get(name, [name]))
    for locale in locales:
        for width, context in _FORMS:
            for number, name in get_month_names(width, context, locale).items():
                numbers.setdefault(fold(name).rstrip("."), number)
    return numbers
