"""Finds who sent a bill and to whom, by where their names stand."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from itertools import islice, takewhile
from statistics import median

from hitl_desktop.bank.formats.bills import vocabulary
from hitl_desktop.bank.formats.bills.figures import amounts_in
from hitl_desktop.bank.formats.bills.names import (
    LEGAL_FORM,
    STREET,
    company_in,
    has_domain,
    may_be_name,
    name_in,
    other_than,
    proposed,
    support,
    words_in_domain,
)
from hitl_desktop.bank.formats.bills.page import Page, fold
from hitl_desktop.bank.formats.bills.reading import Proposal, Span, distinct
from hitl_desktop.core.text import name_key

HEAD_LINES = 4
_CONTACT = re.compile(
    r"@|www\.|https?:|(?<![a-z])(?:t|tel\w*|tlf|tfno|puh|phone|fon|fax)\W+[+(]?\d"
)
_ADDRESS_IN_LINE = re.compile(r"(?: [·•*/|-]|,) .*(?:\d{4}|\d[^\d·•*/|]* [·•*/|-] )")
_STREET_OR_TOWN = re.compile(r"\b\d{4,5} [A-Z]|^\D{6,} \d{1,3}$|^\d{1,3} \D{6,}$")
_OWN_DOMAIN = re.compile(r"@|www\.")
# A customer as letters address them, or a logo's initials.
_IS_NO_SENDER = re.compile(
    r"(?:D|Dña|Sra?|M|Sig(?:\.ra)?|Dhr|Mevr|Fam)\. \w+ \w|(?:Mme|Familie|Mevrouw|De heer) "
    r"|[A-Z]{1,2}$"
)
_SMALL_L_FOR_CAPITAL_I = re.compile(r"\bl[b-df-hj-np-tv-xz]|\b[A-Z]+l$")
_REGISTRATION = re.compile(r"\d{9}")
_NAMED_AT_TOP_LINES = 14
_FOOT_LINES = 9
_LARGER = 1.3
_SAME_TYPE = 1.12


def sender_names(page: Page, customers: list[Proposal]) -> list[Proposal]:
    def others(found: Iterable[Proposal]) -> list[Proposal]:
        return [e for e in other_than(customers, found) if not _IS_NO_SENDER.match(e.value)]

    if len(imprints := distinct(others(_imprints(page)))) == 1:
        same = (e for e in _letterhead(page) if name_key(e.value) == name_key(imprints[0].value))
        return [next(same, imprints[0])]  # Its type is larger there.
    # A title may stand beside the name, on the first line.
    heads = others(_letterhead(page))
    beside = (each for each in heads[1:2] if each.passage == heads[0].passage)
    letterhead = sorted([*heads[:1], *beside], key=lambda each: not support(page, each.value))[:1]
    companies = others(_companies(page))
    if not letterhead:
        signers = [_if_backed(page, each) for each in others(_signatures(page))]
        return distinct(companies or others(_by_domain(page)) or signers)
    head = name_key(letterhead[0].value)
    companies = [e for e in companies if not head.endswith(key := name_key(e.value)) or key == head]
    in_full = [each for each in companies if _is_longer_form(name_key(each.value), head)]
    # A company named only at the top may be the customer, when another signs at the foot.
    foot = {page.passage(line) for line in page.lines[HEAD_LINES * 2 :][-HEAD_LINES:]}
    if in_full and (len(in_full) > 1 or not any(each.passage in foot for each in companies)):
        return in_full[:1]
    signatures = [each for each in _signatures(page) if name_key(each.value) == head]
    is_placed = companies or customers or _is_sender(page, letterhead[0].value)
    if not (signatures or (is_placed and _stands_out(page, letterhead[0].value))):
        doubt = "It heads the bill, but so could your own name."
        return distinct(_by_domain(page)) or [replace(letterhead[0], doubt=doubt)]
    names = letterhead if signatures else distinct((in_full or letterhead) + companies)
    if not support(page, letterhead[0].value):
        names = distinct([*names, *others(_rivals_in_head(page, letterhead[0].value))])
    return [each for each in names if has_domain(page, each.value)] or names


def _if_backed(page: Page, signer: Proposal) -> Proposal:
    """An e-mail is signed by who is owed, but a printed letter often by a clerk."""
    is_sure = support(page, signer.value) or not page.size(page.lines[0])
    return signer if is_sure else replace(signer, doubt="It only signs the bill.")


def _is_longer_form(name: str, head: str) -> bool:
    return name.startswith(head) or (" " in head and f" {head}" in name)


def addressee(page: Page) -> list[Proposal]:
    """Of two addresses at the top, the later is the reader's if it has nothing of a firm's."""
    blocks = list(islice(_address_blocks(page), 2))
    if len(blocks) < 2 or not page.size(blocks[0][0]):
        return []
    (sender, *_), (cell, *rest) = blocks
    name = name_in(page, cell)
    is_firm = (
        LEGAL_FORM.search(name)
        or has_domain(page, name)
        or any(page.search(_CONTACT, each) for each in rest)
        or page.size(cell) > _LARGER * page.size(sender)
        or name_key(name) == name_key(name_in(page, sender))
        or any(name_key(each.value) == name_key(name) for each in _imprints(page))
    )
    is_lower = page.line_number(cell.start) > page.line_number(sender.start) + 1
    return [proposed(page, name, cell)] if is_lower and not is_firm else []


def checked_against_repeats(page: Page, name: Proposal) -> Proposal:
    """Where a picture shows a name twice and it was read in two ways, either may be misread."""
    lines = [*page.lines[:_NAMED_AT_TOP_LINES], *page.lines[-2 * _FOOT_LINES :]]
    names = [name_in(page, cell) for line in lines for cell in page.cells(line)]
    # Recognition loses accents, and seldom adds one.
    accented = (each for each in names if not each.isascii() and fold(each) == fold(name.value))
    name = replace(name, value=next(accented, name.value) if name.value.isascii() else name.value)
    read = Counter(fold(name_key(each)).rstrip(".") for each in names)
    key = fold(name_key(name.value)).rstrip(".")
    others = [each for each in read if key not in each and each not in key]
    has_rival = any(read[each] >= read[key] for each in get_close_matches(key, others, cutoff=0.88))
    if has_rival or _SMALL_L_FOR_CAPITAL_I.search(name.value):
        return replace(name, doubt=name.doubt or "It is hard to read in the picture.")
    # Sizes in a picture are too rough to tell a name's second line from a job title.
    if name.value not in page.text and not support(page, name.value):
        return replace(name, doubt=name.doubt or "It spans two lines.")
    return name


def _address_blocks(page: Page) -> Iterator[list[Span]]:
    """At the top of the bill: a name, perhaps a second line, a street and what is under that."""
    taken: set[Span] = set()
    for cell in (each for line in page.lines[:_NAMED_AT_TOP_LINES] for each in page.cells(line)):
        if cell not in taken and may_be_name(page, cell):
            block = [cell]
            while len(block) < HEAD_LINES and (below := page.below(block[-1])):
                block.append(below)
            streets = [n for n, each in enumerate(block[1:3], 1) if STREET.fullmatch(page[each])]
            if streets:
                taken.update(block[: streets[0] + 1])
                yield block


def _imprints(page: Page) -> Iterator[Proposal]:
    """A name at the foot, with an address or a way to reach it, that something else backs."""
    top = [cell for line in page.lines[:_NAMED_AT_TOP_LINES] for cell in page.cells(line)]
    first = max(HEAD_LINES * 2, len(page.lines) - _FOOT_LINES)
    for number, line in enumerate(page.lines[first:], first):
        around = Span(line.start, page.lines[number : number + 3][-1].end)
        for cell in page.cells(line)[:1]:
            name = name_in(page, cell)
            named = Span(cell.start, cell.start + len(name))
            has_details = page.search(_CONTACT, around) or page.search(
                _ADDRESS_IN_LINE, Span(named.end, page.line(line.start).end)
            )
            has_form = LEGAL_FORM.search(name)
            has_details = has_details or (has_form and page.search(vocabulary.BANK, around))
            if has_details and may_be_name(page, cell) and not page.search(vocabulary.BANK, named):
                heads = (name_in(page, each) for each in top if each.end < line.start)
                # Further down its block, what the head also has is a street or a town.
                opens_block = page.text.endswith("\n\n", 0, line.start)
                is_backed = name_key(name) in map(name_key, heads) or has_domain(page, name)
                if has_form or (opens_block and is_backed):
                    yield from company_in(page, cell) or [proposed(page, name, cell)]


def names_at_foot(page: Page) -> Iterator[Proposal]:
    """Each opens a block there, and has an address beside or under it."""
    for line in page.lines[HEAD_LINES * 2 :][-_FOOT_LINES:]:
        for cell in page.cells(line)[:1] if page.text.endswith("\n\n", 0, line.start) else ():
            below, name = page.below(cell), name_in(page, cell)
            rest = Span(cell.start + len(name), cell.end)
            address = rest if page.search(_ADDRESS_IN_LINE, rest) else below
            if not (address and STREET.fullmatch(page[address]) and may_be_name(page, cell)):
                continue
            if _REGISTRATION.search(page[address]):
                continue
            is_bank = any(page.search(vocabulary.BANK, each) for each in (cell, address))
            if not (
                is_bank or amounts_in(page, line) or amounts_in(page, page.line(address.start))
            ):
                yield proposed(page, name, cell)


def _stands_out(page: Page, name: str) -> bool:
    """Under a logo that is a picture, the first words in print are a slogan or the customer."""
    start = max(0, page.text.find(name.split()[0]))
    if has_domain(page, name) or not (size := page.size(Span(start, start + 1))):
        return True
    above, usual = page.lines[: page.line_number(start)], _usual_size(page)
    if size <= _LARGER * usual and any(_is_address(page, each) for each in above):
        return False
    head = Span(0, page.lines[:_NAMED_AT_TOP_LINES][-1].end)
    has_other_domain = page.search(_OWN_DOMAIN, head) and size <= _LARGER * usual
    return bool(support(page, name)) or (size > _SAME_TYPE * usual and not has_other_domain)


def _is_address(page: Page, line: Span) -> bool:
    return len(page.cells(line)) == 1 and _STREET_OR_TOWN.search(page[line]) is not None


def _usual_size(page: Page) -> float:
    return median(map(page.size, page.lines[:_NAMED_AT_TOP_LINES]))


def _is_sender(page: Page, name: str) -> bool:
    """Under a logo, the first name in print is the customer's.

    That has no phone or e-mail, and no one else is addressed below it in smaller type.
    """
    start = page.text.find(name)
    if not (size := page.size(Span(start, start + len(name)))):
        return True
    lines = page.lines[page.line_number(start) :][: HEAD_LINES + 2]
    addressed = (e for e in lines if vocabulary.GREETING.match(page.folded, e.start, e.end))
    return bool(
        page.search(_CONTACT, Span(start, lines[-1].end))
        or page.search(_ADDRESS_IN_LINE, lines[0])
        or (" " in name and any(size > _LARGER * page.size(line) for line in addressed))
    )


def _letterhead(page: Page) -> Iterator[Proposal]:
    """The names at the very top. One in large type goes before a first one that nothing backs."""
    cells = (cell for line in page.lines[:HEAD_LINES] for cell in page.cells(line))
    greets = partial(vocabulary.GREETING.match, page.folded)
    head = list(takewhile(lambda each: not greets(each.start, each.end), cells))
    usual = _usual_size(page) if head else 0
    large = [each for each in head if page.size(each) > _LARGER * usual]
    names = [each for each in head if may_be_name(page, each, is_large=each in large)]
    if names and names[0] not in large and not support(page, name_in(page, names[0])):
        names.sort(key=lambda each: each not in large or not support(page, name_in(page, each)))
    for cell in names:
        found = company_in(page, cell) or [proposed(page, name_in(page, cell), cell)]
        yield _with_lines_below(page, found[0], cell)


def _rivals_in_head(page: Page, name: str) -> Iterator[Proposal]:
    """The name may be that of a kind of practice, with its owner's on the next line."""
    start = page.text.find(name)
    below = page.below(Span(start, start + len(name))) if start >= 0 else None
    if below and vocabulary.PROFESSIONAL_TITLE.match(page.folded, below.start, below.end):
        yield proposed(page, name_in(page, below), below)


def _by_domain(page: Page) -> Iterator[Proposal]:
    """Wherever it stands, a name that gave two of its words to an address just under it."""
    for line in page.lines[-2 * _FOOT_LINES :]:
        for cell in page.cells(line):
            near = page.lines[page.line_number(cell.start) + 1 :][:HEAD_LINES]
            if near and may_be_name(page, cell):
                name = name_in(page, cell)
                if words_in_domain(page, name, Span(near[0].start, near[-1].end)) > 1:
                    yield proposed(page, name, cell)


def _with_lines_below(page: Page, found: Proposal, cell: Span) -> Proposal:
    """A name in large type runs on for as long as that type does."""
    size, lines = page.size(cell), [cell]
    while (below := page.below(lines[-1])) and len(lines) < HEAD_LINES:
        if size > _SAME_TYPE * page.size(below):
            return replace(found, value=" ".join([found.value, *(page[e] for e in lines[1:])]))
        if not may_be_name(page, below) or page.size(below) > _SAME_TYPE * size:
            break
        lines.append(below)
    return found


def _companies(page: Page) -> Iterator[Proposal]:
    lines = page.lines if len(page.lines) <= 200 else page.lines[:100] + page.lines[-100:]
    for line in lines:
        for cell in page.cells(line):
            yield from company_in(page, cell)


def _signatures(page: Page) -> Iterator[Proposal]:
    for farewell in page.find(vocabulary.FAREWELL):
        if (cell := page.below(farewell)) and (name := name_in(page, cell)):
            fault = "" if " " in name else f"The bill is signed only {name!r}. Give the full name."
            yield replace(proposed(page, name, cell, farewell), fault=fault)
