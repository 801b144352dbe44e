"""Finds the amount due in a bill's text, by its label and by how the rows add up."""

import re
from dataclasses import replace
from itertools import pairwise

from hitl_desktop.bank.formats.bills import vocabulary
from hitl_desktop.bank.formats.bills.figures import Amount, amounts_in
from hitl_desktop.bank.formats.bills.page import Page
from hitl_desktop.bank.formats.bills.reading import Span
from hitl_desktop.bank.formats.bills.sums import CENTS_ROUNDED, Sums

_MAX_WORDS_TO_AMOUNT = 7
_MAX_ROWS_IN_SUM = 10
_MAX_ROWS_WITHOUT_AMOUNT = 2
_MAX_TOTALS = 40
_WORD = re.compile(r"[a-z]{4}")


def amounts_requested(page: Page) -> list[Amount]:
    """What a sentence asks for outright: "Please transfer €45.00"."""
    return [
        amount
        for label in page.find(vocabulary.PAYMENT_REQUEST)
        if not page.search(vocabulary.DISCOUNT, sentence := page.sentence(label))
        and not page.search(vocabulary.HEDGE, Span(sentence.start, label.start))
        and not page.search(vocabulary.DO_NOT_PAY, sentence)
        for amount in amounts_in(page, Span(label.end, sentence.end), label)[:1]
        if amount.sign
    ]


def amounts_due(page: Page) -> list[Amount]:
    """What the bill supports as its amount, and any that a sentence asks for."""
    sums, requested = Sums(page), amounts_requested(page)
    found = _labelled_due(page, sums) or _unlabelled_due(page, sums, requested)
    found = [rest for each in found for rest in _after_deduction(page, sums, each)]
    asked = {each.value for each in requested}
    if len(asked) == 1 and asked <= {each.value for each in found}:
        return requested  # The sentence settles which of the totals is meant.
    return found + requested


def _after_deduction(page: Page, sums: Sums, total: Amount) -> list[Amount]:
    """Whatever the words and the layout, a total may be followed by a minus and by what is left."""
    later = [each for each in sums.figures if each.span.start > total.span.start]
    for minus, rest in pairwise(later):
        is_offer = page.search(vocabulary.DISCOUNT, page.line(minus.span.start))
        if minus.value < 0 and total.value + minus.value == rest.value and not is_offer:
            is_one_row = page.line_number(total.span.start) == page.line_number(rest.span.start)
            return [rest] if is_one_row else [rest, total]
    return [total]


def _labelled_due(page: Page, sums: Sums) -> list[Amount]:
    """The amounts under the surest label that the bill has."""
    totals = sums.with_tax(_labelled(page, vocabulary.GROSS_TOTAL))
    totals = totals or list(map(sums.if_clear, sums.with_tax(_labelled(page, vocabulary.TOTAL))))
    if due := sums.with_tax(_labelled(page, vocabulary.AMOUNT_DUE)):
        # An amount that has the early-payment discount taken off is right only for some days.
        discounts = _labelled(page, vocabulary.EARLY_DISCOUNT, any_qualifier=True)
        in_full = {due[-1].value + abs(each.value) for each in discounts}
        return _outcome(page, due) + [each for each in totals if each.value in in_full]
    credits = [each for each in _labelled(page, vocabulary.CREDIT_BALANCE) if each.value]
    # Credit below the total is the outcome; above it, the total has allowed for it.
    if credits and _is_set_off(sums, credits[-1]):
        credits = []
    if credits and (not totals or credits[-1].span.start > totals[-1].span.start):
        return [replace(credits[-1], value=-abs(credits[-1].value))]
    return _less_prepayment(page, _outcome(page, totals))


def _is_set_off(sums: Sums, credit: Amount) -> bool:
    """Whether it is a row between a sum and what is left of that."""
    rows = zip(sums.figures, sums.figures[1:], sums.figures[2:], strict=False)
    return any(b.span == credit.span and a.value - abs(b.value) == c.value for a, b, c in rows)


def _unlabelled_due(page: Page, sums: Sums, requested: list[Amount]) -> list[Amount]:
    """With no word that is known, the arithmetic or the bill's only sum has to tell."""
    if total := sums.total():
        return _less_prepayment(page, _outcome(page, [total]))
    figures = [each for each in sums.figures if not _is_included(page, each, sums.figures)]
    signed = [] if requested else [each for each in figures if each.sign]
    if len({each.value for each in figures}) == 1:
        return signed
    if len(signed) == 3 and abs(signed[0].value - signed[1].value) == signed[2].value:
        sentences = (page.sentence(each.span) for each in signed[:2])
        if any(page.search(vocabulary.PREPAYMENT, each) for each in sentences):
            return signed[2:]  # A letter with a price, what was paid of it, and the rest.
    doubt = "The bill does not call it its total."
    return [replace(each, doubt=doubt) for each in sorted(signed, key=lambda each: -each.value)]


def _is_included(page: Page, part: Amount, figures: list[Amount]) -> bool:
    """As the second in "£275.00, of which £35.00 is for …"."""
    lead = Span(page.sentence(part.span).start, part.span.start)
    last_words = Span(lead.end - len(" ".join(page[lead].split(" ")[-4:])), lead.end)
    is_smaller = any(each.value > part.value for each in figures)
    return is_smaller and page.search(vocabulary.OF_WHICH, last_words) is not None


def _outcome(page: Page, totals: list[Amount]) -> list[Amount]:
    """A total gives way to a sum that it is part of, such as a reminder's with its fee."""
    is_reminder = any(page.find(vocabulary.REMINDER))
    # A total that is also named above the items is followed from its place below them.
    last_of_each = {each.value: each for each in totals[-_MAX_TOTALS:]}
    sums = [
        each
        for total in sorted(last_of_each.values(), key=lambda each: each.span.start)
        for each in _carried_forward(page, total, is_reminder)
    ]
    for fee in _labelled(page, vocabulary.LATE_FEE, any_qualifier=True) if is_reminder else ():
        is_threat = page.search(vocabulary.HEDGE, page.sentence(fee.span))
        if sums and fee.span.start > sums[-1].span.end and not is_threat:
            passage = f"{sums[-1].passage}, plus: {fee.passage}"
            return [replace(fee, value=sums[-1].value + fee.value, passage=passage), *sums]
    return sums


def _carried_forward(page: Page, total: Amount, is_reminder: bool) -> list[Amount]:
    """Follows the rows under a total by their arithmetic, whatever they are called."""
    number = page.line_number(total.span.start)
    # The row above may be a balance brought forward.
    above = _entry(page, page.lines[number - 1]) if number else None
    last, sums = total, {total.value, total.value + (above.value if above else 0)}
    is_deducted = is_taxed = False
    unsummed: list[Amount] = []
    skipped = 0
    for line in page.lines[number + 1 : number + 1 + _MAX_ROWS_IN_SUM]:
        if (row := _entry(page, line)) is None:
            skipped += any(map(str.isalnum, page[line]))
            if skipped > _MAX_ROWS_WITHOUT_AMOUNT:
                break
            continue
        slack = CENTS_ROUNDED if unsummed else 0
        is_sum = any(abs(each - row.value) <= slack for each in sums)
        if is_sum and not page.search(vocabulary.PART_OF_TOTAL, line):
            is_deducted = is_deducted or any(each.value < 0 for each in unsummed)
            is_taxed = is_taxed or any(_is_tax(page, each) for each in unsummed)
            last, sums, unsummed = (
                (row if unsummed or row.value != last.value else last),
                {row.value},
                [],
            )
        else:
            unsummed.append(row)
            sums = {each + sign * row.value for each in sums for sign in (1, -1)} | {
                each
                for each in sums
                if _is_tax(page, row)  # It may be included already.
            }
    # Any other sum may hold what is not due yet, or be one part of the total.
    is_sure = is_reminder or is_taxed if last.value > total.value else is_deducted
    return [last] if is_sure or last.value == total.value else [total, last]


def _is_tax(page: Page, row: Amount) -> bool:
    return page.search(vocabulary.TAX, page.line(row.span.start)) is not None


def _entry(page: Page, line: Span) -> Amount | None:
    """What a row adds to a sum. One that holds only on some condition adds nothing."""
    line = page.line(line.start)
    amounts = amounts_in(page, line)
    if not amounts or page.search(vocabulary.DISCOUNT, line) or page.search(vocabulary.HEDGE, line):
        return None
    is_deducted = page.search(vocabulary.DEDUCTION, line)
    return replace(amounts[-1], value=-abs(amounts[-1].value)) if is_deducted else amounts[-1]


def _less_prepayment(page: Page, totals: list[Amount]) -> list[Amount]:
    """With no line for the rest, only the person knows whether the total allows for a deposit."""
    if len({each.value for each in totals}) != 1:
        return totals
    total = totals[0]
    next_rows = page.lines[page.line_number(total.span.start) + 1 :][:1]
    deducted = [row for line in next_rows if (row := _entry(page, line)) and row.value < 0]
    for paid in _labelled(page, vocabulary.PREPAYMENT, any_qualifier=True) + deducted:
        other_bills = (vocabulary.LAST_TIME, vocabulary.LATER_BILL)
        is_other = any(page.search(each, page.sentence(paid.span)) for each in other_bills)
        if paid.value and total.value > 0 and paid.span.start > total.span.start and not is_other:
            passage = f"{total.passage}, less: {paid.passage}"
            rest = Amount(total.value - abs(paid.value), total.sign, paid.span, passage)
            return [rest, total] if rest.value else [rest]
    return [min(totals, key=lambda each: bool(each.doubt))]


def _labelled(page: Page, labels: re.Pattern[str], *, any_qualifier: bool = False) -> list[Amount]:
    found = []
    for label in page.find(labels):
        for place in page.places(label):
            amounts = _row(page, label, place)
            if amounts and (any_qualifier or not _is_partial(page, label, amounts[0].span)):
                found += amounts
            if amounts:
                break
    return found


def _row(page: Page, label: Span, place: Span) -> list[Amount]:
    """The label's amount. Of a row such as net, tax and gross, the sum; else all of them."""
    amounts = amounts_in(page, place, label)
    if not amounts:
        return []
    between = page[Span(place.start, amounts[0].span.start)]
    is_below = page.line_number(place.start) != page.line_number(label.end - 1)
    if len(between.split()) > (0 if is_below else _MAX_WORDS_TO_AMOUNT):
        return []
    # A column head above line items is not the label of the first item's amount.
    if is_below and _heads_items(page, label, place):
        return []
    row = amounts[:1]
    for amount in amounts[1:]:
        if any(map(str.isalpha, page[Span(row[-1].span.end, amount.span.start)])):
            break
        row.append(amount)
    # Under a column head may stand a part for each tax rate, and then their sum.
    cell = page.below(place) if is_below else None
    while cell and len(row) < _MAX_ROWS_IN_SUM and (lower := amounts_in(page, cell, label)):
        if lower[0].span != cell:
            break
        row.append(lower[0])
        cell = page.below(cell)
    if len(row) > 2 and sum(each.value for each in row[:-1]) == row[-1].value:
        return row[-1:]
    return row


def _heads_items(page: Page, label: Span, place: Span) -> bool:
    is_bare = vocabulary.TOTAL.fullmatch(page.folded, label.start, label.end) is not None
    line = page.line(place.start)
    is_item = page.search(_WORD, Span(line.start, place.start)) and _has_row_below(page, place)
    return len(page.cells(line)) > 1 and bool(is_bare or is_item)


def _has_row_below(page: Page, cell: Span) -> bool:
    below = page.below(cell)
    return bool(below and amounts_in(page, below) and len(page.cells(page.line(below.start))) > 1)


def _is_partial(page: Page, label: Span, amount: Span) -> bool:
    """True for a net total, a tax total, an old balance or a discounted amount."""
    before = page.before(label)
    between = Span(label.end, min(amount.start, page.line(label.end - 1).end))
    # An aside in brackets belongs to the sentence before it, which may be on the line above.
    start = page.sentence(label).start if page[before].endswith("(") else before.start
    if page.search(vocabulary.DISCOUNT, Span(start, between.end)):
        return True
    if page.search(vocabulary.TAX_INCLUDED, Span(label.start, between.end)):
        return False
    last_word = Span(label.start - len(page[before].rstrip().rpartition(" ")[2]) - 1, label.start)
    return any(
        page.search(vocabulary.PART_OF_TOTAL, Span(max(span.start, before.start), span.end))
        for span in (last_word, between)
    )
