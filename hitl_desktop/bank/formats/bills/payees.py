"""Finds the payee's name in a bill's text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from hitl_desktop.bank.formats.bills import vocabulary
from hitl_desktop.bank.formats.bills.names import (
    LEGAL_FORM,
    MAX_WORDS,
    STREET,
    long_words,
    may_be_name,
    name_in,
    other_than,
    proposed,
    support,
)
from hitl_desktop.bank.formats.bills.page import Page, fold, words
from hitl_desktop.bank.formats.bills.reading import Proposal, Span, distinct
from hitl_desktop.bank.formats.bills.senders import (
    HEAD_LINES,
    addressee,
    names_at_foot,
    sender_names,
)

_NEXT_CLAUSE = words(r"o\.v\.v|onder|unter|auf|by|within|at|using|quoting|bis")
_NAME_ROW = re.compile(r" *(?:name|naam|nom|denominazione) ?:")
# An account, a BIC, or the street under a name that is only drawn.
_NO_NAME = re.compile(
    r"(?i:iban|account|sort code|[a-z]{2}\d\d)|[A-Z]{6}(?=.?\d)\w{2,5}$|\d+ \w+ \w+$|\D+ \d{1,3}$"
)
_PARTICLE = re.compile(r" (?:[a-z]+|De|Van|Het|La|Le|The)$")
# A stray letter, a sentence, a long number, or a street with its number.
_ODD_NAME = re.compile(r"^.{1,2}$|[?!] |\d{5}|\S+(?: \S+){8}|\D \d{1,3} \w+ \w")
_MAX_LABELS = 30
_WRAPPED_LINE_CHARS = 70


def payee_names(page: Page) -> list[Proposal]:
    """Wherever it was found, what does not look like a name is left to the person."""
    return [
        replace(each, doubt=each.doubt or "It does not look like a name.")
        if _ODD_NAME.search(each.value)
        else each
        for each in _candidates(page)
    ]


def _candidates(page: Page) -> list[Proposal]:
    """The account holder if named, else the seller if named, else the bill's sender."""
    customers = [*_labelled(page, vocabulary.BUYER, before=vocabulary.RETURN_SLIP)]
    customers += addressee(page)
    others = partial(other_than, customers)
    holders = distinct(others(_labelled(page, vocabulary.ACCOUNT_HOLDER)))
    holders = holders or distinct(others(_recipients(page)))
    senders = sender_names(page, customers)
    named = holders or distinct(_labelled(page, vocabulary.SELLER)) or senders
    if backed := [each for each in named if support(page, each.value)]:
        return named if named is senders else backed
    if len(holders) == 1 and _stands_by_iban(page, holders[0]):
        return holders
    if not (named and page.size(page.lines[0])):
        return named
    # On a page with columns and logos, a name that stands only once may be someone else's.
    rivals = [each for each in senders if each.is_sure and support(page, each.value)]
    rivals += others(names_at_foot(page))
    if " " not in named[0].value and named[0].is_sure:
        named = [replace(named[0], doubt="It stands only once, and may be a heading."), *named[1:]]
    is_related = any(long_words(n.value) & long_words(r.value) for n in named for r in rivals)
    return named if is_related else distinct(named + rivals)


def _labelled(
    page: Page, labels: re.Pattern[str], before: re.Pattern[str] | None = None
) -> Iterator[Proposal]:
    ends = [each.start for each in page.find(before)] if before else []
    for label in islice(page.find(labels), _MAX_LABELS):
        if not ends or label.start < ends[-1] or page.line_number(ends[-1]) < HEAD_LINES:
            yield from _named_by(page, label)


def _stands_by_iban(page: Page, name: Proposal) -> bool:
    number = page.line_number(max(0, page.text.find(name.value)))
    block = page.lines[max(0, number - 1) : number + 2]
    return " " in name.value and "iban" in page.folded[block[0].start : block[-1].end][:2000]


def _named_by(page: Page, label: Span) -> list[Proposal]:
    """With no colon, the name may stand beside the label or under it."""
    found = list(_names_near(page, label))
    if len(found) < 2 or page.text.startswith((":", " :"), label.end):
        return found[:1]
    if page.search(vocabulary.BUYER, page.line(label.start)):
        street = page.below(page.below(label) or label)
        return found[-1:] if street and STREET.fullmatch(page[street]) else found[:1]
    return [max(found, key=lambda each: support(page, each.value))]


def _names_near(page: Page, label: Span) -> Iterator[Proposal]:
    for place in (*_name_row(page, label), *page.places(label)):
        cells = page.cells(place)
        if not cells or page.search(vocabulary.BUYER, cells[0]):
            continue
        cell = cells[0]
        in_sentence = page.text[label.end : place.start] == " "
        if in_sentence and (clause := page.search(_NEXT_CLAUSE, cell)):
            cell = Span(cell.start, clause.start())
        name = name_in(page, cell)
        if name and not (in_sentence and name[0].islower()) and not _NO_NAME.match(name):
            found = proposed(page, name, cell, label)
            yield _unwrapped(page, found, cell) if in_sentence else _with_rest(page, found, cell)


def _unwrapped(page: Page, found: Proposal, cell: Span) -> Proposal:
    """A name that ends a full line may go on in the next, as it stands elsewhere on the bill."""
    number, name = page.line_number(cell.start), found.value
    line = page.lines[number]
    if len(page[line]) < _WRAPPED_LINE_CHARS or not page[line].endswith(name):
        return found
    for following in page.lines[number + 1 : number + 2]:
        for word in page[following].split()[:MAX_WORDS]:
            whole = (f"{name} {each}" for each in (word.rstrip(",;?"), word.rstrip(".,;?")))
            # "H. van" ends with no name, so the next word need only stand elsewhere by itself.
            is_cut = _PARTICLE.search(name) and page.text.count(word.rstrip(".,;?")) > 1
            fitting = (each for each in whole if is_cut or fold(each) in page.folded)
            if (longer := next(fitting, None)) is None:
                break
            name = longer
    is_whole = name != found.value or page.text.count(name) > 1 or LEGAL_FORM.search(name)
    return replace(found, value=name, doubt=found.doubt if is_whole else "It may go on.")


def _with_rest(page: Page, found: Proposal, cell: Span) -> Proposal:
    """A name in a narrow box may go on below, as it stands elsewhere on the bill."""
    below = page.below(cell) if page[cell].endswith(found.value) else None
    if below and may_be_name(page, below) and not page.search(vocabulary.BANK, below):
        whole = f"{found.value} {name_in(page, below)}"
        on_one_line = whole in page.text
        if LEGAL_FORM.fullmatch(whole, len(found.value)):
            return replace(found, value=whole)
        if on_one_line or " ".join(page.text.split()).count(whole) > 1:
            doubt = found.doubt if on_one_line else "It spans two lines."
            return replace(found, value=whole, doubt=doubt)
    return found


def _name_row(page: Page, heading: Span) -> list[Span]:
    """A form has a party as a heading, with "Name:" among the rows under it."""
    if page[page.after(heading)]:
        return []
    rows = page.lines[page.line_number(heading.start) + 1 :][:HEAD_LINES]
    names = (_NAME_ROW.match(page.folded, row.start, row.end) for row in rows)
    return [page.after(Span(*name.span())) for name in names if name][:1]


def _recipients(page: Page) -> Iterator[Proposal]:
    """ "Recipient" means the payee beside an IBAN, and the customer anywhere else."""
    for label in islice(page.find(vocabulary.RECIPIENT), _MAX_LABELS):
        number = page.line_number(label.start)
        block = page.lines[max(0, number - 2) : number + 3]
        if "iban" in page.folded[block[0].start : block[-1].end][:2000]:
            yield from _named_by(page, label)
