"""Finds what says, or only suggests, that a bill is paid, will be collected or is a credit."""

import re
from collections.abc import Iterator
from decimal import Decimal

from hitl_desktop.bank.formats.bills import vocabulary
from hitl_desktop.bank.formats.bills.amounts import amounts_requested
from hitl_desktop.bank.formats.bills.dates import dates_in, issue_dates
from hitl_desktop.bank.formats.bills.figures import Amount, amounts_in
from hitl_desktop.bank.formats.bills.page import Page
from hitl_desktop.bank.formats.bills.reading import Exemption, Proposal, Span

Found = tuple[Exemption, str]
"""And the passage that says so."""

_TITLE_LINES = 25
_PAYMENT_ROWS = 6
_BEFORE_TITLE = re.compile(r"\W*(?:TD\d\d\W+)?")  # Italy's code for a kind of document.
_ASKS_FOR_MONEY = (vocabulary.DUE_DATE, vocabulary.PAYMENT_REQUEST)
_NOT_YET_PAID = (
    vocabulary.AMOUNT_DUE,
    vocabulary.DUE_DATE,
    vocabulary.HEDGE,
    vocabulary.OFFER,
    vocabulary.PAYMENT_REQUEST,
    vocabulary.UNTIL,
)


def exemption_by_amount(amounts: list[Proposal]) -> Found | None:
    if len(amounts) != 1 or amounts[0].fault or (value := Decimal(amounts[0].value)) > 0:
        return None
    return "credit_note" if value else "paid", amounts[0].passage


def stated_exemption(page: Page, due: list[Proposal], *, has_account: bool = True) -> Found | None:
    """Words that say that the amount `due` will be collected, or was paid."""
    # A bill that asks for a transfer speaks of other debits: failed ones, or those to come.
    if not amounts_requested(page):
        # With no account to pay into, the reader's own is named only because it is debited.
        own = () if has_account else _plain_statements(page, vocabulary.DEBITED_ACCOUNT)
        for phrase in (*_plain_statements(page, vocabulary.DIRECT_DEBIT), *own):
            return "direct_debit", page.passage(phrase)
    if _is_reminder(page):
        return None  # What it calls paid is a part, or another bill.
    for phrase in _plain_statements(page, vocabulary.PAID):
        # "Already paid: 50.00" beside another amount due is a deposit, or last month's bill.
        line = page.line(phrase.start)
        named = {f"{each.value:.2f}" for each in amounts_in(page, line)}
        is_part = named and named.isdisjoint(each.value for each in due)
        is_balance_row = named and page.search(
            vocabulary.AMOUNT_DUE, Span(line.end, line.end + 600)
        )
        if not (is_part or is_balance_row or page.search(vocabulary.EARLIER_PAYMENT, line)):
            return "paid", page.passage(phrase)
    return None


def payment_row(page: Page, due: list[Amount]) -> Found | None:
    """A row under the total that sets the same sum against a card, a wallet or cash."""
    rows = (row for row in _repeats(page, due) if page.search(vocabulary.MEANS_OF_PAYMENT, row))
    return next((("paid", page.passage(row)) for row in rows), None)


def suspected_exemption(page: Page, due: list[Amount]) -> Found | None:
    """Weaker signs, which are worth a question: a word in passing, or a dated row."""
    issued = min(issue_dates(page), default=None)
    for row in _repeats(page, due):
        days = dates_in(page, row)
        if days and (issued is None or min(days) <= issued):
            return "paid", page.passage(row)
    if amounts_requested(page) or _is_reminder(page):
        return None
    debits = list(_plain_statements(page, vocabulary.DEBITED_ACCOUNT))
    if not _asks_for_transfer(page):  # Else it is advertising.
        debits += _plain_statements(page, vocabulary.ABOUT_DIRECT_DEBIT)
    for phrase in debits:
        if not page.search(vocabulary.OFFER, page.sentence(phrase)):
            return "direct_debit", page.passage(phrase)
    values = {each.value for each in due}
    for phrase in _plain_statements(page, vocabulary.ABOUT_HAVING_PAID):
        line = page.line(phrase.start)
        named = {abs(each.value) for each in amounts_in(page, line)}
        is_other = (named and named.isdisjoint(values)) or any(
            page.search(words, page.sentence(phrase))
            for words in (vocabulary.OFFER, vocabulary.EARLIER_PAYMENT, vocabulary.DUE_DATE)
        )
        if not is_other:
            return "paid", page.passage(phrase)
    if not any(page.search(words, Span(0, len(page.text))) for words in _ASKS_FOR_MONEY):
        for means in _plain_statements(page, vocabulary.MEANS_OF_PAYMENT):
            if not page.search(vocabulary.OFFER, page.sentence(means)):
                return "paid", page.passage(means)
    return None


def _asks_for_transfer(page: Page) -> bool:
    asking = (vocabulary.BY_TRANSFER, vocabulary.PAYMENT_REQUEST)
    phrases = [each for words in asking for each in _plain_statements(page, words)]
    return bool(phrases) and not any(page.find(vocabulary.DO_NOT_PAY))


def _is_reminder(page: Page) -> bool:
    """By its title, since any bill may mention one."""
    return any(
        page.line_number(title.start) < _TITLE_LINES
        and len(page[page.before(title)].split()) <= 1
        and not page[page.line(title.start)].endswith(".")
        for title in page.find(vocabulary.REMINDER)
    )


def _repeats(page: Page, due: list[Amount]) -> Iterator[Span]:
    """The rows under the total that name its sum again, and neither ask for it nor offer a way."""
    for total in due[:1]:
        number = page.line_number(total.span.start)
        for row in page.lines[number + 1 : number + 1 + _PAYMENT_ROWS]:
            is_same = any(abs(each.value) == total.value for each in amounts_in(page, row))
            heads = Span(page.lines[max(0, page.line_number(row.start) - 2)].start, row.start)
            is_planned = page.search(vocabulary.DUE_DATE, heads) and not dates_in(page, heads)
            if is_same and not (is_planned or any(page.search(w, row) for w in _NOT_YET_PAID)):
                yield row


def _plain_statements(page: Page, phrases: re.Pattern[str]) -> Iterator[Span]:
    for phrase in page.find(phrases):
        if page[phrase].lower() == "payee" and "facture" not in page.folded:
            continue  # With its accent, it is French for "paid".
        sentence = page.sentence(phrase)
        claim = vocabulary.DO_NOT_PAY.sub("", page.folded[sentence.start : sentence.end])
        if not (vocabulary.HEDGE.search(claim) or page.text.startswith("?", sentence.end)):
            yield phrase


def credit_note_title(page: Page) -> Found | None:
    """A heading, as against a line item or a mention of another document."""
    for title in page.find(vocabulary.CREDIT_NOTE):
        number = page.line_number(title.start)
        is_heading = _BEFORE_TITLE.fullmatch(page[page.before(title)])
        is_priced = any(
            each.sign or not page[each.span].isdigit()
            for each in amounts_in(page, page.after(title))
        )
        if number < _TITLE_LINES and is_heading and not is_priced:
            return "credit_note", page.passage(title)
    return None
