"""Weighs what says that a bill is paid, will be collected or is a credit note."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple, cast

from hitl_desktop.bank.formats.bills.amounts import amounts_requested
from hitl_desktop.bank.formats.bills.days import Calendar
from hitl_desktop.bank.formats.bills.evidence import Candidates, holding
from hitl_desktop.bank.formats.bills.figures import all_amounts, amounts_in
from hitl_desktop.bank.formats.bills.page import Page
from hitl_desktop.bank.formats.bills.reading import WORTH_ASKING, Exemption, Proposal, Span, winner

_IBAN = r"[A-Z]{2}\d\d"
_NOT_A_FACT = "hedge duty offer earlier later"
_PAYMENT_ROWS = 6
_Clues = Iterator[tuple[Span, list[str]]]


class State(NamedTuple):
    exemption: Exemption | None = None
    suspected: Exemption | None = None
    passage: str = ""


def state_by_amount(amounts: list[Proposal]) -> State | None:
    if (won := winner(amounts)) is None or (value := Decimal(won.value)) > 0:
        return None
    return State("credit_note" if value else "paid", None, won.passage)


def state_of(page: Page, calendar: Calendar, amounts: list[Proposal]) -> State:
    found = Candidates("state")
    sums = [(Decimal(each.value), each.evidence) for each in amounts if not each.fault]
    paid = _paid(page, calendar, {abs(value) for value, _ in sums[:1]})
    states = {"credit_note": _credit_note(page), "direct_debit": _direct_debit(page), "paid": paid}
    for state, clues in states.items():
        for span, evidence in (each for each in clues if each[1]):
            found.add(Proposal(state, page.passage(span)), *evidence)
    denials = list(_statements(page, "do_not_pay"))
    ways = list(_statements(page, "transfer request", unless="hedge"))
    general = holding(
        do_not_pay=denials,
        asks_for_sum=any(amounts_requested(page)),
        offers_ways=ways and not page.find("do_not_pay"),
        reminder=page.is_reminder,
    )
    is_due = any("amount_due" in evidence for _, evidence in sums[:1])
    has_zero = any(not value and "total" in evidence for value, evidence in sums)
    found.note("direct_debit", *general)
    found.note("paid", *general, *holding(says_due=is_due, nothing_left=has_zero))
    ranked = found.ranked()
    # A credit note may well name the card or the account that the money goes back to.
    won = winner([each for each in ranked[:1] if each.value == "credit_note"] or ranked)
    if (by_amount := state_by_amount(amounts)) and not (won and won.value == "credit_note"):
        return by_amount
    for best in (each for each in ranked[:1] if each.points >= WORTH_ASKING):
        exemption = cast(Exemption, best.value)
        return State(exemption, None, best.passage) if won else State(None, exemption, best.passage)
    return State(None, "paid", page.passage(denials[0])) if denials else State()


def _credit_note(page: Page) -> _Clues:
    """A heading, as against a line item, a form's empty field or a mention of another document."""
    for title in page.titles("credit_note credit_number"):
        prices = [e for e in amounts_in(page, page.after(title)) if not page[e.span].isdigit()]
        rivals = [each for each in page.titles("invoice") if page.cell(each) != page.cell(title)]
        is_first = all((page.size(e), -e.start) < (page.size(title), -title.start) for e in rivals)
        if not prices and page[title.tip.until(page.rows(title).tip)].strip() != ":":
            yield title, holding(title=True, only_title=is_first)


def _direct_debit(page: Page) -> _Clues:
    stated = list(_statements(page, "collect"))
    yield from ((e, ["collected" if e in stated else "word"]) for e in page.find("collect"))
    for each in _statements(page, "debit"):
        yield each, holding(word=True, stated=_is_method(page, each))
    yield from ((each, ["mandate"]) for each in _statements(page, "mandate"))
    own = [e for e in _statements(page, "own_account") if page.matches(_IBAN, e.widened(8))]
    yield from ((each, ["own_account"]) for each in page.find("hidden_account") + own)


def _paid(page: Page, calendar: Calendar, due: set[Decimal]) -> _Clues:
    under_others = set(map(page.below, page.find("other_payment")))
    stated = list(_statements(page, "paid"))
    for phrase in (each for each in page.find("paid") if page[each].lower() != "payee"):
        cell, sentence, row = page.cell(phrase), page.sentence(phrase), page.rows(phrase)
        has_stop = page.text.startswith(".", sentence.end)
        end = sentence.end if has_stop else max(sentence.end, row.end)
        named = {abs(each.value) for each in amounts_in(page, Span(sentence.start, end))}
        # "Already paid: 50.00" beside another amount due is a deposit, or last month's bill.
        is_part = named and (named.isdisjoint(due) or page.find("amount_due", Span(end, end + 600)))
        is_other = page.find("other_payment", row.until(sentence.tip)) or cell in under_others
        if is_part or is_other or page.find("earlier", row.until(phrase)):
            continue
        if phrase not in stated:  # However it goes on, "paid by card" is worth a question.
            words = page.lead(phrase).until(phrase.widened(16).tip)
            is_supposed = page.find("hedge duty", words)
            yield phrase, holding(means=page.find("means", words) and not is_supposed)
            continue
        is_apart = page.cells(row) == [cell] or page.is_large(cell) or page[phrase].isupper()
        is_stamp = (is_apart and page.count(cell) <= 3) or _is_method(page, phrase)
        days = [each.date for each in calendar.within(sentence)]
        is_dated = any(each <= max(calendar.issued, default=each) for each in days)
        yield phrase, holding(word=True, same_sum=named, means=page.find("means", sentence))
        yield phrase, holding(stamp=is_stamp, stated=is_dated or page.find("already", sentence))
        yield phrase, holding(this_bill=page.find("invoice_word total gross_total", sentence))
    totals = [page.row(each.span) for each in all_amounts(page) if abs(each.value) in due]
    is_open = page.find("due_date request amount_due transfer term iban bank_code")
    for means in (*_statements(page, "means"), *page.find("hidden_card")):
        at = page.row(means)
        if _is_method(page, means):  # With a day set, it says how the bill is to be paid.
            is_ahead = page.find("due_date") or "/" in page[page.cell(means)]
            yield means, holding(means=True, method=True, stated=not is_ahead)
        elif at in totals and any(0 < at - each <= _PAYMENT_ROWS for each in totals):
            yield means, ["means", "same_sum"]
        yield means, holding(means=not (is_open or page.find("paying", page.rows(means))))


def _is_method(page: Page, phrase: Span) -> bool:
    """Whether it is the value of a label such as "Payment method"."""
    labels = [e for e in page.find("method", phrase.widened(200)) if not page[page.before(e)]]
    labels = [e for e in labels if page[page.rest(e)].lstrip()[:1] in ("", ":", page[phrase][0])]
    return any(0 <= phrase.start - place.start < 12 for e in labels for place in page.places(e))


def _statements(page: Page, meanings: str, unless: str = _NOT_A_FACT) -> Iterator[Span]:
    """Phrases that are said of this bill as a fact, and not offered, denied or supposed."""
    for phrase in page.find(meanings):
        sentence = page.sentence(phrase)
        if not (page.find(unless, sentence) or page.text.startswith("?", sentence.end)):
            yield phrase
