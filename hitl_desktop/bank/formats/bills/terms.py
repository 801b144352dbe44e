"""Finds an early-payment discount, and the invoices that a credit note may name, in a text."""

import re
from collections.abc import Iterator
from datetime import timedelta
from decimal import ROUND_HALF_UP, Decimal

from hitl_desktop.bank.formats.bills.days import Calendar
from hitl_desktop.bank.formats.bills.figures import amounts_in
from hitl_desktop.bank.formats.bills.page import Page
from hitl_desktop.bank.formats.bills.reading import Proposal, Term, Terms, winner

_PERCENT = re.compile(r"(?<![\d.,])(\d(?:[.,]\d\d?)?) ?%|prozent=(\d(?:\.\d\d?)?)#")
_XRECHNUNG_DAYS = re.compile(r"tage=(\d\d?)#")
_NUMBER = r"(?<![\w/.-])(?=[\w/.-]{0,40}\d)\w[\w/.-]{1,38}\w"
_MAX_NUMBERS = 100
_CENT = Decimal("0.01")


def terms_on(page: Page, calendar: Calendar, amounts: list[Proposal], *, is_credit: bool) -> Terms:
    if is_credit:
        found = (page[each] for each in page.matches(_NUMBER)[:_MAX_NUMBERS])
        return Terms(refers_to=tuple(dict.fromkeys(found)))
    if (total := winner(amounts)) is None:
        return Terms()
    offers = set(_discounts(page, calendar, Decimal(total.value)))
    return Terms(total.value, discount=offers.pop() if len(offers) == 1 else None)


def saving(total: Decimal, percent: Decimal) -> Decimal:
    return (total * percent / 100).quantize(_CENT, ROUND_HALF_UP)


def _discounts(page: Page, calendar: Calendar, total: Decimal) -> Iterator[Term]:
    """It takes one rate and one last day, and any sum that is printed must follow from the rate."""
    for word in page.find("discount"):
        clause = page.clause(word)
        text = page.folded[clause.start : clause.end]
        rates = [each[1] or each[2] for each in _PERCENT.finditer(text)]
        terms = [re.findall(r"\d+", page[each])[-1] for each in page.find("term", clause)]
        days = [each.date for each in calendar.within(clause)] or [
            start + timedelta(int(each[-3:]))
            for each in terms + _XRECHNUNG_DAYS.findall(text)
            for start in calendar.issued
        ]
        if len(rates) == len(days) == 1:
            saved = saving(total, Decimal(rates[0].replace(",", ".")))
            printed = {abs(each.value) for each in amounts_in(page, clause) if each.sign}
            if saved > 0 and printed <= {total, saved, total - saved}:
                yield Term(days[0].isoformat(), str(saved))
