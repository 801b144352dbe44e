"""What a bill's figures say by their arithmetic, in any language."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import accumulate

from hitl_desktop.bank.formats.bills.figures import Amount, all_amounts
from hitl_desktop.bank.formats.bills.page import Page
from hitl_desktop.bank.formats.bills.reading import Span

_CENTS_ROUNDED = Decimal("0.04")  # Tax is rounded for each item, and Swiss totals to five cents.
_PERCENT = r"(?<![\d.,])(?:[12]?\d)(?:[.,]\d{1,3})?(?= ?%)|(?<=%)\d\d?"
_UNIT_PRICE = re.compile(r"(\d{1,6}(?:[.,]\d\d?)?)\D{0,8} [×x@à] ?$")
_MIN_TAX = Decimal("0.30")  # Below it, chance fits as well as rounding does.
_FIGURES_AT_EACH_END = 100
_MAX_RATES = 8
_MAX_ROWS_IN_SUM = 10


class Sums:
    def __init__(self, page: Page) -> None:
        self._page, self.figures = page, all_amounts(page)
        del self.figures[_FIGURES_AT_EACH_END:-_FIGURES_AT_EACH_END]
        self._values = sorted({abs(each.value) for each in self.figures})
        self._rows = {page.row(each.span): each for each in self.figures}

    def taxed(self) -> Iterator[tuple[Decimal, Decimal, Decimal]]:
        """Each net sum with its tax, at a rate that the bill names, and the two together."""
        page = self._page
        rates = [page[e] for e in page.matches(_PERCENT) if not page.find("discount", page.rows(e))]
        for rate in list(dict.fromkeys(rates))[:_MAX_RATES]:
            for net in self._values:
                tax = self._near(net * Decimal(rate.replace(",", ".")) / 100)
                if tax and tax >= _MIN_TAX and (gross := self._near(net + tax)):
                    yield net, tax, gross

    def adds_up(self, total: Amount) -> bool:
        """Whether the figures before it or the rows above it make it. The last row may come off."""
        page, before, above = self._page, list[Decimal](), {}
        for each in [e for e in self.figures if e.span < total.span][-40:]:
            times = _UNIT_PRICE.search(page.text, max(0, each.span.start - 20), each.span.start)
            count = Decimal(times[1].replace(",", ".") if times else 1)
            above[page.row(each.span)] = each.value * count
            before += [] if times else [each.value]
        above.pop(page.row(total.span), None)
        is_product = list(above.values())[-1:] == [total.value] and total.value not in before
        last, *higher = [*filter(None, reversed(above.values()))] or [Decimal(0)]
        runs = [[last, *higher], [*filter(None, reversed(before))]]
        runs += [[-last, *higher]] * (page.row(total.span) - 2 in above)
        return is_product or any(total.value in list(accumulate(each))[1:] for each in runs)

    def carried_on(self, total: Amount) -> tuple[Amount, list[Amount]]:
        """Follows the rows under a total to the sum that they end in, with the rows between."""
        page, first = self._page, self._page.row(total.span)
        above = self._entry(first - 1)  # It may be a balance brought forward.
        last, sums = total, {total.value, total.value + (above.value if above else 0)}
        summed, open_rows, skipped = list[Amount](), list[Amount](), 0
        for number, line in enumerate(page.lines[first + 1 :][:_MAX_ROWS_IN_SUM], first + 1):
            if (row := self._entry(number)) is None:
                if (skipped := skipped + any(map(str.isalnum, page[line]))) > 2:
                    break
                continue
            is_sum = any(abs(each - row.value) <= _CENTS_ROUNDED * bool(open_rows) for each in sums)
            words = Span(max(line.start, row.span.start - 30), row.span.start)
            if is_sum and not is_part(page, words):
                last = row if open_rows or row.value != last.value else last
                sums, summed, open_rows = {row.value}, summed + open_rows, []
            else:
                open_rows.append(row)
                included = sums if page.find("tax", line) else set()
                sums = {each + sign * row.value for each in sums for sign in (1, -1)} | included
        return last, summed

    def _entry(self, number: int) -> Amount | None:
        """What a row adds to a sum. One that holds only on some condition adds nothing."""
        page, row = self._page, self._rows.get(number)
        if row is None or page.find("hedge duty", words := page.rows(row.span).until(row.span)):
            return None
        return replace(row, value=-abs(row.value)) if page.find("deduction paid", words) else row

    def _near(self, value: Decimal) -> Decimal | None:
        at = bisect_left(self._values, value)
        nearest = min(self._values[max(0, at - 1) : at + 1], key=lambda each: abs(each - value))
        return nearest if abs(nearest - value) <= _CENTS_ROUNDED else None


def is_part(page: Page, words: Span) -> bool:
    """Whether they speak of a net sum, a tax, or another bill's sum."""
    is_net = page.find("partial tax", words) and not page.find("tax_included", words)
    return bool(is_net or page.find("earlier later instalment", words))
