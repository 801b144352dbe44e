"""Collects the candidates for the amount due, by their labels and by how the rows add up."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from hitl_desktop.bank.formats.bills.evidence import Candidates, holding
from hitl_desktop.bank.formats.bills.figures import Amount, amounts_in
from hitl_desktop.bank.formats.bills.page import Page
from hitl_desktop.bank.formats.bills.reading import Proposal, Span
from hitl_desktop.bank.formats.bills.sums import Sums, is_part

_LABELS = ("amount_due", "gross_total", "total")
_PLAINEST = "amount_due collect credit_balance left_over with_fee before_discount"
_OTHER_SUM = "hedge discount earlier later instalment paid late_fee deduction"
_PROSE_WORDS = 7
_MAX_PARTS = 10


def amounts_requested(page: Page, meaning: str = "request") -> Iterator[Amount]:
    """What a sentence asks for outright: "Please transfer €45.00"."""
    for label in page.find(meaning):
        sentence = page.sentence(label)
        is_other = page.find("discount later instalment", page.clause(label))
        if not (is_other or (meaning == "request" and page.find("do_not_pay", sentence))):
            for amount in [each for each in amounts_in(page, sentence, label) if each.sign][:1]:
                lead = sentence.until(max(label, amount.span))
                is_threat = page.find("hedge late_fee", lead)
                if not (is_threat or is_part(page, _last_words(page, amount.span))):
                    yield amount


def amount_candidates(page: Page) -> list[Proposal]:
    sums, found = Sums(page), Candidates("amount", lambda value: value.lstrip("-"))
    named = [(code, each) for code in _LABELS for each in _labelled(page, code)]
    named += [("amount_due", e) for e in _labelled(page, "request") if page.is_alone(e.label)]
    named += [(by, each) for by in ("request", "collect") for each in amounts_requested(page, by)]
    named += _by_arithmetic(page, sums, found)
    for code, amount in named:
        found.add(amount.proposal(page), code)
    code = next((each for each in (*_LABELS, "last_sum") if found.having(each)), "")
    # A total that is also named above the items is followed from its place below them.
    in_order = sorted(named, key=lambda each: each[1].span)
    places = {each.value: each for kind, each in in_order if kind in (*_LABELS, code)}
    for value in dict.fromkeys(each.value for kind, each in named if kind == code):
        _follow(page, sums, places[value], found, is_final=code == "amount_due")
    # Credit below the total is the outcome; above it, the total has allowed for it.
    totals = [*places.values(), *filter(sums.adds_up, sums.figures)]
    for credit in list(_labelled(page, "credit_balance"))[-1:]:
        if credit.value and all(each.span <= credit.span for each in totals):
            found.add(replace(credit, value=-abs(credit.value)).proposal(page), "credit_balance")
    # A sentence settles which total is meant, and a vague label needs the figures to agree.
    having, summed = found.having, found.having("with_tax adds_up")
    settled = having("request") & (summed | having("gross_total total later_sum"))
    vague = having("total") & (summed | having("largest"))
    first = having(_PLAINEST) | settled or having("gross_total") or vague or having("last_sum")
    for key in having("gross_total total last_sum about_paying") - having("later_sum") - first:
        found.note(key, *holding(outranked=first))
    for key in having("request") - first if not having(_PLAINEST) else ():
        found.note(key, *holding(unsupported=having("gross_total total")))
    return found.ranked()


def _by_arithmetic(page: Page, sums: Sums, found: Candidates) -> Iterator[tuple[str, Amount]]:
    """Adds every figure, and yields those that their place makes a total, whatever the words."""
    own = [e for e in sums.figures if not page.find("tax_included", _last_words(page, e.span, 3))]
    counts = Counter(each.value for each in sums.figures)
    nets, taxes, grosses = map(set, zip(*sums.taxed(), (None, None, None), strict=True))
    # A company's capital is large, but no price.
    prices = [e for e in sums.figures if not page.find("registration", page.rows(e.span))]
    largest = max((abs(each.value) for each in prices), default=0)
    ends = []
    for each in sums.figures:
        size, sentence = abs(each.value), page.sentence(each.span)
        is_sum = holding(with_tax=size in grosses, adds_up=sums.adds_up(each))
        parts = holding(before_tax=size in nets - grosses, is_tax=size in taxes - grosses)
        others = holding(largest=size == largest, repeated=counts[each.value] > 1)
        found.add(each.proposal(page), *is_sum, *parts, *others)
        ends += [each] * bool(is_sum)
        is_prose = each in own and page.count(sentence) > _PROSE_WORDS
        if is_prose and page.find("paying", sentence) and not page.find(_OTHER_SUM, sentence):
            is_due = page.find("due_date", sentence) and not amounts_in(page, sentence)[1:]
            yield "request" if is_due else "about_paying", each
    sole = [each for each in own or sums.figures if each.value]
    # In an unknown language, a sum could as well be one that was paid.
    if page.languages and len({each.value for each in sole}) == 1:
        fees = {e.value for e in sole if page.find("late_fee", page.sentence(e.span))}
        yield from (("only_sum", each) for each in sole if each.sign and each.value not in fees)
    elif page.languages and ends:
        yield "last_sum", max(reversed(ends), key=lambda each: abs(each.value))


def _follow(page: Page, sums: Sums, total: Amount, found: Candidates, *, is_final: bool) -> None:
    """What the rows under a total make of it: a deposit comes off, and a reminder adds its fee."""
    last, rows = sums.carried_on(total)
    for minus, rest in pairwise(each for each in sums.figures if each.span > total.span):
        if last.value == total.value == rest.value - minus.value and minus.value < 0:
            last, rows = rest, [minus]
    lines = [page.rows(each.span) for each in rows]
    if last.value != total.value and not (lines and page.find("discount", *lines)):
        is_gross = not is_final and page.find("gross_total", page.rows(last.span))
        is_added = page.is_reminder or is_gross or (lines and page.find("tax earlier", *lines))
        is_sure = is_added if last.value > total.value else any(e.value < 0 for e in rows)
        found.add(last.proposal(page), "left_over" if is_sure else "later_sum")
        found.note(total.text, *holding(carried=is_sure))
        return
    changes = [("discount", 1, "before_discount")] * is_final
    changes += [("late_fee", 1, "with_fee")] * page.is_reminder
    changes += [("deduction", -1, "less_deposit")] * (not is_final and total.value > 0)
    for meaning, sign, code in changes:
        for part in _labelled(page, meaning, is_total=False):
            changed = replace(part, value=total.value + sign * abs(part.value), label=total.span)
            is_supposed = page.find("hedge duty earlier later", page.sentence(part.span))
            is_after = part.span > total.span and not is_supposed
            is_shown = any(each.value == changed.value for each in sums.figures)
            if part.value and (is_shown if meaning == "discount" else is_after):
                found.add(changed.proposal(page), code if changed.value else "left_over")


def _labelled(page: Page, meaning: str, *, is_total: bool = True) -> Iterator[Amount]:
    """A net total, a tax total, an old balance, a discounted sum and a threat are no totals."""
    for label in page.find(meaning):
        rows = (_row(page, label, each, is_vague=meaning == "total") for each in page.places(label))
        amounts, sentence = next(filter(None, rows), []), page.sentence(label)
        for first in amounts[:1]:
            end = first.span if page.row(first.span) == page.row(label) else page.rest(label).tip
            is_other = is_part(page, _last_words(page, label).until(end))
            is_threat = page.count(sentence) > _PROSE_WORDS and page.find("hedge", sentence)
            is_cheaper = page.find("discount", page.clause(label))
            if not (is_total and (is_other or is_threat or is_cheaper)):
                yield from amounts


def _row(page: Page, label: Span, place: Span, *, is_vague: bool) -> list[Amount]:
    """The label's amount. Of a row such as net, tax and gross, the sum; else all of them."""
    amounts, is_below = amounts_in(page, place, label), place.start > page.after(label).end
    between = page[label.tip.until(amounts[0].span)] if amounts else ""
    # Another label, or another sentence, may come between.
    is_other = re.search(r"  [^\W\d]\S{3,}.*|^\. [A-Z][a-z]+ [A-Za-z]", between) and not is_below
    is_far = amounts and page.count(place.until(amounts[0].span)) > _PROSE_WORDS * (not is_below)
    if not amounts or is_other or is_far:
        return []
    row = amounts[:1]
    for amount in amounts[1:]:
        if any(map(str.isalpha, page[row[-1].span.tip.until(amount.span)])):
            break
        row.append(amount)
    # Under a column head may stand a part for each tax rate, and then their sum.
    cell = page.below(place) if is_below else None
    while cell and len(row) < _MAX_PARTS and cell in [e.span for e in amounts_in(page, cell)]:
        row, cell = row + amounts_in(page, cell, label), page.below(cell)
    if row[2:] and sum(each.value for each in row[:-1]) == row[-1].value:
        return row[-1:]
    # A column head above line items is not the label of the first item's amount.
    is_row = is_below and page.cells(page.rows(place))[1:]
    return [] if is_row and (is_vague or row[1:] or not row[0].value) else row


def _last_words(page: Page, span: Span, count: int = 2) -> Span:
    lead = " ".join(page[page.before(span)].split(" ")[-count - 1 :])
    return Span(span.start - len(lead), span.start)
