"""What a bill's figures say by their arithmetic, in any language."""

import re
from bisect import bisect_left
from dataclasses import replace
from decimal import Decimal
from itertools import accumulate

from hitl_desktop.bank.formats.bills import vocabulary
from hitl_desktop.bank.formats.bills.figures import Amount, all_amounts
from hitl_desktop.bank.formats.bills.page import Page

CENTS_ROUNDED = Decimal("0.04")
"""Tax is rounded for each item, and Swiss totals to five cents."""

_PERCENT = re.compile(r"(?<![\d.,])(?:[12]?\d)(?:[.,]\d\d?)?(?= ?%)")
_UNIT_PRICE = re.compile(r"(\d{1,6}(?:[.,]\d\d?)?)\D{0,8} [×x@à] ?$")
_MIN_TAX = Decimal("0.30")  # Below it, chance fits as well as rounding does.
_FIGURES_AT_EACH_END = 150
_MAX_RATES = 8
_MAX_SUMS = 12


class Sums:
    def __init__(self, page: Page) -> None:
        self._page = page
        figures = all_amounts(page)
        del figures[_FIGURES_AT_EACH_END:-_FIGURES_AT_EACH_END]
        self.figures = figures
        self._by_value = {each.value: each for each in figures}
        self._values = sorted(self._by_value)
        self._taxes: dict[Decimal, Amount] = {}
        self._grosses: dict[Decimal, Amount] = {}
        for rate in self._rates():
            for net in self._values:
                if (tax := self._near(net * rate / 100)) and tax.value >= _MIN_TAX:
                    self._taxes[net] = tax
                    if gross := self._near(net + tax.value):
                        self._grosses[net] = gross

    def with_tax(self, totals: list[Amount]) -> list[Amount]:
        """A sum before tax gives way to the sum with it, and a tax or a part is no total."""
        taxes = {self._taxes[net].value for net in self._grosses}
        kept = [self._grosses.get(each.value, each) for each in totals if each.value not in taxes]
        values = {each.value for each in kept}
        if len(values) > 2 and sum(values) == 2 * max(values):
            return [each for each in kept if each.value == max(values)]
        return kept

    def if_clear(self, total: Amount) -> Amount:
        """A vague label such as "amount" is believed only if the figures agree."""
        grosses = {each.value for each in self._grosses.values()}
        if total.value in self._taxes and total.value not in grosses:
            return replace(total, doubt="It seems to be the sum before tax.")
        is_largest = all(
            abs(each.value) <= abs(total.value) for each in self.figures if self._has_cents(each)
        )
        places = (each for each in self.figures if each.value == total.value)
        if is_largest or total.value in grosses or any(map(self._adds_up, [total, *places])):
            return total
        return replace(total, doubt="The bill shows larger sums, and its rows do not add up to it.")

    def total(self) -> Amount | None:
        """The largest figure, if it is a net sum plus its tax or the sum of the rows above it."""
        priced = list(filter(self._has_cents, self.figures))
        largest = [each for each in priced if each.value == max(one.value for one in priced)]
        grosses = {each.value for each in self._grosses.values()}
        found = (each for each in largest if each.value in grosses or self._adds_up(each))
        # After a deduction, the total is not the largest figure, but it is the last sum.
        minus = next((each for each in priced if each.value < 0), None)
        after = [each for each in priced if minus and each.span.start > minus.span.start]
        # Nor is it after a sum insured or a budget, which no row adds to.
        last = self._ending_sum(priced[priced.index(largest[-1]) + 1 :]) if largest else None
        later = filter(self._adds_up, after[-_MAX_SUMS:][::-1])
        return next(found, None) or next(later, None) or last

    def _ending_sum(self, figures: list[Amount]) -> Amount | None:
        largest = max(figures, key=lambda each: each.value, default=None)
        return largest if largest and self._adds_up(largest) else None

    def _rates(self) -> list[Decimal]:
        page = self._page
        rates = (
            Decimal(page[span].replace(",", "."))
            for span in page.find(_PERCENT)
            if not page.search(vocabulary.DISCOUNT, page.line(span.start))
        )
        return [each for each in dict.fromkeys(rates) if each][:_MAX_RATES]

    def _near(self, value: Decimal) -> Amount | None:
        at = bisect_left(self._values, value)
        nearest = min(self._values[max(0, at - 1) : at + 1], key=lambda each: abs(each - value))
        return self._by_value[nearest] if abs(nearest - value) <= CENTS_ROUNDED else None

    def _has_cents(self, figure: Amount) -> bool:
        """As a company's capital or a sum insured seldom has."""
        return re.search(r"[.,](?:\d\d|--?)(?!\d)", self._page[figure.span]) is not None

    def _adds_up(self, total: Amount) -> bool:
        """Whether the figures right before it make it, or the last of each row right above it."""
        page, row = self._page, self._page.line_number
        before, above = [], {}
        for each in (each for each in self.figures if each.span.start < total.span.start):
            if times := _UNIT_PRICE.search(page[page.before(each.span)]):
                above[row(each.span.start)] = each.value * Decimal(times[1].replace(",", "."))
            else:
                before.append(each.value)
                above[row(each.span.start)] = each.value
        above.pop(row(total.span.start), None)
        is_product = list(above.values())[-1:] == [total.value] and total.value not in before
        return is_product or any(
            total.value in list(accumulate(reversed(parts)))[1:]
            for parts in (list(above.values()), before)
        )
