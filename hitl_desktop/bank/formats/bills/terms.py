"""Finds an early-payment discount, and the invoices that a credit note may name, in a text."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from itertools import islice

from hitl_desktop.bank.formats.bills import vocabulary
from hitl_desktop.bank.formats.bills.dates import dates_in, issue_dates
from hitl_desktop.bank.formats.bills.figures import amounts_in
from hitl_desktop.bank.formats.bills.page import Page
from hitl_desktop.bank.formats.bills.reading import Proposal, Span, Term, Terms

_PERCENT = re.compile(r"(?<![\d.,])(\d(?:[.,]\d\d?)?) ?%|prozent=(\d(?:\.\d\d?)?)#")
_DAYS = re.compile(rf"tage=(\d\d?)#|{vocabulary.TERM_IN_DAYS.pattern}")
_NUMBER = re.compile(r"(?<![\w/.-])(?=[\w/.-]*\d)\w[\w/.-]{1,38}\w")
_MAX_NUMBERS = 100
_MAX_OFFERS = 20
_CENT = Decimal("0.01")


def terms_on(
    page: Page, amounts: list[Proposal], issued: date | None = None, *, is_credit: bool = False
) -> Terms:
    if is_credit:
        found = (page[each] for each in islice(page.find(_NUMBER), _MAX_NUMBERS))
        return Terms(refers_to=tuple(dict.fromkeys(found)))
    if len(amounts) != 1 or amounts[0].fault:
        return Terms()
    offers = set(_discounts(page, Decimal(amounts[0].value), issued))
    return Terms(amounts[0].value, discount=offers.pop() if len(offers) == 1 else None)


def saving(total: Decimal, percent: Decimal) -> Decimal:
    return (total * percent / 100).quantize(_CENT, ROUND_HALF_UP)


def _discounts(page: Page, total: Decimal, issued: date | None) -> Iterator[Term]:
    """It takes one rate and one last day, and any sum that is printed must follow from the rate."""
    starts = {issued} if issued else issue_dates(page)
    for word in islice(page.find(vocabulary.FOR_PAYING_EARLY), _MAX_OFFERS):
        clause = _clause_of(page, word)
        rates = [each[1] or each[2] for each in _PERCENT.finditer(page.folded, *_ends(clause))]
        days = dates_in(page, clause) or [
            start + timedelta(int(next(filter(None, each.groups()))))
            for each in _DAYS.finditer(page.folded, *_ends(clause))
            for start in starts
        ]
        if len(rates) == len(days) == 1:
            saved = saving(total, Decimal(rates[0].replace(",", ".")))
            printed = {abs(each.value) for each in amounts_in(page, clause) if each.sign}
            if saved > 0 and printed <= {total, saved, total - saved}:
                yield Term(days[0].isoformat(), str(saved))


def _clause_of(page: Page, word: Span) -> Span:
    sentence = page.sentence(word)
    ends = [each.end() for each in vocabulary.CLAUSE_END.finditer(page.folded, *_ends(sentence))]
    start = max((each for each in ends if each <= word.start), default=sentence.start)
    return Span(start, min((each for each in ends if each > word.end), default=sentence.end))


def _ends(span: Span) -> tuple[int, int]:
    return span.start, span.end
