"""Finds each place where a bill names someone, with what the place says about them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from hitl_desktop.bank.formats.bills import names
from hitl_desktop.bank.formats.bills.accounts import account_places
from hitl_desktop.bank.formats.bills.evidence import holding
from hitl_desktop.bank.formats.bills.figures import amounts_in
from hitl_desktop.bank.formats.bills.names import legal_forms, may_be_name, name_at
from hitl_desktop.bank.formats.bills.page import Page
from hitl_desktop.bank.formats.bills.reading import Span

_HEAD_ROWS = 16
_FOOT_ROWS = 12
_MAX_MENTIONS = 80
_SAME_TYPE = 1.12
_STREET = re.compile(r"(?=.*[^\W\d]{3})(?=.*\d)(?!.*\b20[23]\d\b|.*\d[.,]\d\d)[^:@€£$%]{6,90}")
# What a label makes of the name after it. "Recipient" means the payee only beside an account.
_ROLES = dict.fromkeys(("buyer", "person", "recipient"), "customer")
_ROLES |= {"seller": "seller", "holder": "holder", "name": ""}
_ROLES_BY_ACCOUNT = _ROLES | {"person": "", "recipient": "holder", "name": "seller"}


@dataclass(slots=True)
class Mention:
    name: str
    span: Span
    evidence: set[str]
    in_sentence: bool = False


def mentions_on(page: Page, *, may_be_own: bool) -> list[Mention]:
    """`may_be_own` says that an account on the bill, and so its holder, may be the reader's."""
    labelled = [e for e in _by_label(page) if not (may_be_own and "holder" in e.evidence)]
    placed = _by_place(page, [each.span for each in labelled if "customer" in each.evidence])
    found: dict[int, Mention] = {}
    for each in (*labelled, *placed, *_elsewhere(page)):
        same = found.get(each.span.start, each)
        longer = max(each, same, key=lambda mention: len(mention.name))
        found[each.span.start] = replace(longer, evidence=each.evidence | same.evidence)
    return list(found.values())[:_MAX_MENTIONS]


def _by_label(page: Page) -> Iterator[Mention]:
    accounts = account_places(page)
    for meaning, label in ((each, label) for each in _ROLES for label in page.find(each)):
        role = (_ROLES_BY_ACCOUNT if page.is_near(label, accounts) else _ROLES)[meaning]
        # A form has "Name:" under a party's heading. On a slip that goes back, "To" is the payee.
        heads = filter(page.is_alone, page.find("seller buyer", page.rows(label, 4).until(label)))
        if meaning == "name" and (head := max(heads, default=None)):
            role = "seller" if head in page.find("seller") else "customer"
        if page[label].lower() == "to" and page.find("return_slip", Span(0, label.start)):
            role = "seller"
        is_heading = meaning == "person" or page[page.rest(label)].lstrip()[:1] in ("", ":")
        is_plain = meaning == "holder" or (meaning == "seller" and " " in page[label])
        if role and (is_plain or (is_heading and not page[page.before(label)])):
            for named in _named(page, label, role):
                lines = page.block(page.cell(named.span), 3)[1:] * (role == "customer")
                more = filter(None, (name_at(page, each) for each in lines))
                yield from (named, *(Mention(page[each], each, {role}) for each in more))


def _named(page: Page, label: Span, role: str) -> list[Mention]:
    """The name stands beside its label or under it. With both, the better supported counts."""
    found = []
    for cell in (each for place in page.places(label) for each in page.cells(place)[:1]):
        lead, has_lead = page[label.tip.until(cell)], bool(page[page.before(label)])
        in_sentence = not re.search(r"\n|   ", lead) and (lead == " " or has_lead)
        is_value = "\n" not in lead and (":" in lead or role == "holder") and not in_sentence
        if name := name_at(page, cell, in_sentence=in_sentence):
            is_plain = is_value and not names.is_detail(page, name)
            signs = (page.text.count(page[name]) > 1) + bool(legal_forms(page, name))
            support = 2 * _has_address(page, name) + signs
            # Beside the customer's label may stand the sender, who has all of that too.
            support = support // 2 and 1 + ("\n" in lead) if role == "customer" else support
            if is_plain or may_be_name(page, name, is_large=True):
                found.append((support, replace(_run_on(page, name), in_sentence=in_sentence)))
    support, best = max(found, key=lambda each: each[0], default=(0, None))
    # Across a gap, what nothing else supports may be another column's heading.
    role = "seller" if role == "holder" and found[1:] and not support else role
    return [replace(best, evidence={role})] if best else []


def _by_place(page: Page, customers: list[Span]) -> list[Mention]:
    """The names that open a block in the head or the foot."""
    taken, found = set[Span](), list[Mention]()
    lines = sorted({*page.lines[:_HEAD_ROWS], *page.lines[-_FOOT_ROWS:]})
    for cell in (each for line in lines for each in page.cells(line)[:12]):
        is_large, name = page.is_large(cell), name_at(page, cell)
        if cell not in taken and name and may_be_name(page, name, is_large=is_large):
            # Another person's address may follow with no gap, and one word may head a name.
            under = page.block(cell, 7)[1:]
            under = list(takewhile(lambda each: not page.find("person buyer", each.head), under))
            taken.update(under[:2] * (is_large or " " in page[name]))
            mention = _run_on(page, name)
            mention.evidence.update(_place_evidence(page, name, under))
            is_first = not found and page.row(cell) < 3
            if mention.evidence or (is_first and not amounts_in(page, page.below(cell) or cell)):
                found.append(mention)
    # The letterhead is the first name, or the large one beside or under a line of its address.
    top = [each for each in found if page.row(each.span) < 3]
    for first in sorted(top, key=lambda e: -len(e.evidence & {"large", "legal_form"}))[:1]:
        others = [each.span for each in found if each.evidence == {"addressed"}] + customers
        is_above = any(each > first.span for each in others)
        first.evidence.update(holding(first=True, above_customer=is_above))
    return found


def _place_evidence(page: Page, name: Span, under: list[Span]) -> list[str]:
    cell, is_head = page.cell(name), page.row(name) < min(_HEAD_ROWS, len(page.lines) * 0.6)
    details = [name.tip.until((cell if is_head else page.rows(cell)).tip), *under]
    has_address, has_form = _has_address(page, name), legal_forms(page, name)
    has_postcode = page.find("postcode", *([page.rows(cell, below=3)] if has_form else details))
    is_one_line = len(page.matches(r"[,·•|/–-] ", cell) + page.find("postcode", cell)[:1]) > 1
    trades = [each for each in under[:1] if page.find("trade", each) and may_be_name(page, each)]
    return holding(
        large=is_head and page.is_large(cell),
        contact=page.find("contact", *details),
        registration=page.find("registration", *details),
        trade=has_address and trades,
        imprint=not is_head and (has_address or has_form) and has_postcode,
        return_address=is_head and has_address and is_one_line,
        addressed=is_head and has_address and not is_one_line,
    )


def _elsewhere(page: Page) -> Iterator[Mention]:
    for name in filter(None, (names.company_before(page, each) for each in legal_forms(page))):
        is_registered = page.find("registration", Span(name.end, page.rows(name).end + 100))
        evidence = set(holding(legal_form=True, registration=is_registered))
        yield Mention(page[name], name, evidence, bool(page[page.before(name)]))
    for farewell in (each for each in page.find("farewell") if not page[page.before(each)]):
        rest, below = page.rest(farewell), page.below(farewell)
        places = page.matches("(?<=, ).+", rest) if page[rest][2:] else page.block(below or rest, 3)
        for name in filter(None, (name_at(page, each) for each in places)):
            # An e-mail is signed by who is owed, but a printed letter often by a clerk.
            is_message = not page.size(name) and " " in page[name] and name in places[0]
            if may_be_name(page, name):
                yield Mention(page[name], name, {"signs_message" if is_message else "signs"})


def _has_address(page: Page, name: Span) -> bool:
    below = page.below(name) if page.is_large(name) else None  # A letterhead stands further apart.
    lines = [page.rest(name), *(page.block(below, 4) if below else page.block(name, 5)[1:])]
    return any(page.find("postcode", e) or lines[2:] for e in lines if _STREET.fullmatch(page[e]))


def _run_on(page: Page, name: Span) -> Mention:
    """A name runs on for as long as its large type does, or into a line with only a legal form."""
    rest, is_large = page[page.rest(name)], page.is_large(name)
    parts = [page.cell(name) if is_large and re.fullmatch(r" - \D+\d*", rest) else name]
    forms = [each for each in page.find("legal_form") if len(page[each]) > 2]
    for cell in page.block(name, 3)[1:] if not rest else ():
        is_alike = is_large and 1 / _SAME_TYPE < page.size(cell) / page.size(name) < _SAME_TYPE
        if not (cell in forms or (is_alike and may_be_name(page, cell))):
            break
        parts.append(cell)
    has_form = legal_forms(page, *parts) or any(form in each for form in forms for each in parts)
    return Mention(" ".join(page[each] for each in parts), name, set(holding(legal_form=has_form)))
