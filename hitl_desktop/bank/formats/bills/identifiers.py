"""Finds a bill's own number, the customer's, and any other number that has a label."""

import re

from hitl_desktop.bank.formats.bills.accounts import account_places
from hitl_desktop.bank.formats.bills.days import Calendar
from hitl_desktop.bank.formats.bills.evidence import Candidates
from hitl_desktop.bank.formats.bills.figures import amounts_in
from hitl_desktop.bank.formats.bills.page import Page
from hitl_desktop.bank.formats.bills.reading import Proposal, Span, distinct
from hitl_desktop.core.reference import run_together

_IDENTIFIER = re.compile(
    r"(?:[A-Z]{1,4} (?=[A-Z]{0,3}\d))?(?=[\w/.-]*\d)\w(?:[\w/.-]*\w)?"
    r"(?: (?:/ )?\d[\d/-]*(?![.,/-]?\w))*(?![\w,]\d| ?%)"
)
_START = r"(?<![\w/.-])(?:[A-Z]{1,4} (?=\d)|(?=[\w/.-]*\d))"
_YEAR = re.compile(r"20[23]\d(?:[/-](?:20)?(?:2[5-9]|3\d))?")
_MIN_LENGTH, _MAX_LENGTH = 3, 60


class Identifiers:
    def __init__(self, page: Page, calendar: Calendar) -> None:
        self._page, self._calendar, self.accounts = page, calendar, account_places(page)

    def bill_numbers(self, *, is_credit: bool) -> list[Proposal]:
        """By the plainest label. A credit note also names its invoice."""
        page, found = self._page, Candidates("number", run_together)
        kinds = "invoice_number invoice receipt_number no"
        kinds = f"credit_number credit_note {kinds}" if is_credit else f"{kinds} other_invoice"
        under_register = [page.below(each) for each in page.find("registration")]
        for meaning in kinds.split():
            for label in page.find(meaning) if not found.having("label title") else ():
                is_label, cell = meaning.endswith("_number"), page.cell(label)
                # A bare "No." is the bill's only at the start of a cell, and above the items.
                is_stray = label not in page.titles("no") or cell in under_register
                is_apart = not page[page.rest(label)].strip(": ")
                is_glued = page.text[label.end - 1 : label.end + 1].isalnum()
                is_odd = cell.start < label.start if is_apart else is_glued
                if not is_label and (is_stray if meaning == "no" else is_odd):
                    continue
                for each in self.value_of(label):
                    is_short = len(each.value) < _MIN_LENGTH and (is_apart or meaning == "no")
                    if is_label or not (is_short or _YEAR.fullmatch(each.value)):
                        found.add(each, "label" if is_label else "title")
        return found.ranked()

    def labelled(self, meanings: str) -> list[Proposal]:
        labels = (label for each in meanings.split() for label in self._page.find(each))
        return distinct(each for label in labels for each in self.value_of(label))

    def value_of(self, label: Span) -> list[Proposal]:
        places = filter(None, map(self.at, self._page.places(label)))
        return [self._page.proposal(at, label) for at in places][:1]

    def named_like(self, word: str) -> list[Proposal]:
        """What stands by a short label that begins with this word."""
        labels = self._page.matches(rf"(?im)(?:^|(?<=  )){re.escape(word)}(?: [^\d\s:]+){{0,2}}")
        return [each for label in labels[:10] for each in self.value_of(label)][:1]

    def within(self, words: Span) -> list[Span]:
        page, found = self._page, list[Span]()
        others = [each.span for each in self._calendar.days]
        others += (each.span for each in amounts_in(page, words))
        others += (each.widened(1) for each in page.find("reference", words))
        for start in page.matches(_START, words):
            if not any(each.start < start.start < each.end for each in (*others, *found)):
                found += filter(None, [self.at(Span(start.start, words.end))])
        return [e for e in found if len(page[e]) >= _MIN_LENGTH and not _YEAR.fullmatch(page[e])]

    def at(self, place: Span) -> Span | None:
        """At the start of the place, if it is no date, no price and no bank account."""
        page, place = self._page, Span(place.start, min(place.end, place.start + _MAX_LENGTH))
        prices = [each.span for each in amounts_in(page, place)]
        others = [each for each in prices if not re.fullmatch(r"[A-Z]*[\d ]+\)?", page[each])]
        others += (each.span for each in self._calendar.within(place))
        ends = [e.start for e in others if e.start == place.start or page.text[e.start - 1] == " "]
        if match := _IDENTIFIER.match(page.text, place.start, min(ends, default=place.end)):
            is_account = any(e.start < match.end() and place.start < e.end for e in self.accounts)
            return None if is_account else Span(*match.span())
        return None
