"""Collects the candidates for the payee's account."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial

from schwifty import registry

from hitl_desktop.bank.formats.bills.evidence import Candidates, holding
from hitl_desktop.bank.formats.bills.page import Page
from hitl_desktop.bank.formats.bills.reading import Proposal, Span
from hitl_desktop.core.account_ids import account_key, checked_account
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.iban import compact, valid_iban

_IBAN_START = r"(?i)(?:(?<![a-z0-9])|(?<=iban))[a-z]{2} ?[0-9]{2}(?=[\s.-]{0,3}[a-z0-9])"
_GROUP = re.compile(r"(?:[.-]|\s{1,3}|\n\s*)?([a-z0-9]+)")
_NO_DATE = r"(?!\d\d?[./-]\d\d?[./-]20\d\d\b)"
_DIGITS = re.compile(rf"(?:[a-z]{{2,3}} )?{_NO_DATE}(\d+(?:[ ./-]\d+)*)(?![\w*•]| ?[*•]| x)")
_LONG_NUMBER = r"(?<![\w*•-])\d{6,17}(?![\w.,-]\d)"
_MAX_ACCOUNTS = 300
_HEAD_ROWS = 8

_Account = tuple[str, Span, Proposal]
"""With its evidence."""


def checked(check: Callable[[str], str], proposal: Proposal) -> Proposal:
    try:
        return replace(proposal, value=check(proposal.value))
    except Refusal as refusal:
        return replace(proposal, fault=str(refusal))


def account_candidates(page: Page, *, may_be_own: bool = False) -> list[Proposal]:
    """Every IBAN but the reader's own. Without any, a country's own form of account."""
    found, accounts = Candidates("iban", account_key), _accounts(page)
    has_iban = any(code == "check_digits" for code, _, _ in accounts)
    for code, span, proposal in accounts:
        # A firm gives its own account with its bank.
        is_alone = page.find("bank", near := span.widened(160)) == page.find("iban", near)
        if code in ("check_digits", "faulty") or not has_iban:
            found.add(proposal, code, *holding(maybe_own=may_be_own and is_alone))
    return found.ranked()


def account_places(page: Page) -> list[Span]:
    return [span for _, span, _ in _accounts(page)] + list(_numbers(page, "bank_code").values())


@lru_cache(maxsize=2)
def _accounts(page: Page) -> list[_Account]:
    return [each for each in (*_ibans(page), *_domestic(page)) if not _is_payers(page, each[1])]


def _ibans(page: Page) -> Iterator[_Account]:
    countries, end = set(registry.get_countries()), 0
    for start in page.matches(_IBAN_START)[-_MAX_ACCOUNTS:]:
        if start.start < end or (country := page[start][:2].upper()) not in countries:
            continue
        length = registry.get_iban_spec(country).iban_length
        number, reached = compact(page[start]), start.end
        while len(number) < length and (group := _GROUP.match(page.folded, reached)):
            if group[1].isalpha() and len(number) > 8 and not page[Span(*group.span(1))].isupper():
                break
            number, reached = number + group[1].upper(), group.end()
        span, number = Span(start.start, reached), re.sub(rf"(?<=^.{{{length}}})BIC.*", "", number)
        proposal = checked(valid_iban, replace(page.proposal(span, value=number[:40]), doubt=""))
        # Tax numbers and creditor ids look alike, so a faulty one counts only if called an IBAN.
        if not proposal.fault or re.search(r"iban\W{0,40}$", page.folded[: span.start][-50:]):
            end = reached
            if "XXX" not in number:
                yield "faulty" if proposal.fault else "check_digits", span, proposal


def _is_payers(page: Page, account: Span) -> bool:
    labels = page.find("own_account", page.rows(account).until(account))
    leads = (page[each.tip.until(account)] for each in labels)
    return any(re.fullmatch(r"(?:,? [\w(]+){0,3}\W*", each) for each in leads)


def _domestic(page: Page) -> Iterator[_Account]:
    """An "account number" may be the customer's, so it takes a bank's code or a plainer label."""
    codes = _numbers(page, "bank_code")
    every = _numbers(page, "account bank_account")
    numbers = {label: each for label, each in every.items() if each not in codes.values()}
    for label, code in codes.items():
        near = [each for each in numbers.values() if each in code.widened(180)]
        near = near or [e for e in page.matches(_LONG_NUMBER, code.widened(40)) if e not in code]
        for number in sorted(near, key=lambda each: abs(each.start - code.end))[:1]:
            found = page.proposal(number, code, value=f"{page[code]}-{page[number]}")
            found = replace(found, doubt=found.doubt or page.proposal(code).doubt)
            is_british = re.fullmatch(r"\d\d[- ]\d\d[- ]\d\d", page[code])
            kinds = re.findall("(?i)routing|aba|bsb|sort code", page[label])
            for kind in ["sort code"] if is_british else kinds[:1]:
                written = f"{kind} {page[code]} account {page[number]}"
                found = checked(checked_account, replace(found, value=written))
            yield "bank_code", number, found
    for at in page.find("whole_account"):
        yield "bank_code", at, checked(partial(checked_account, any_other=True), page.proposal(at))
    for label, number in numbers.items() if not codes else ():
        block, is_called = page.rows(label, 1, 1), label in page.find("bank_account")
        is_low = page.text.find(page[number]) > page.lines[:_HEAD_ROWS][-1].end
        if page.find("indian_branch", block) or (is_called and not page.find("bank_code")):
            yield "bank_account", number, page.proposal(number, label)
        elif is_called or (is_low and page.find("bank bank_code holder", block)):
            yield "by_bank", number, page.proposal(number, label)


def _numbers(page: Page, meanings: str) -> dict[Span, Span]:
    found = dict[Span, Span]()
    for label in page.find(meanings):
        cell = page.cell(label)
        for place in page.places(cell if page[cell].endswith(":") else label):
            digits = _DIGITS.match(page.folded, place.start, place.end)
            if digits and len(digits[1]) > 3:
                found.setdefault(label, Span(*digits.span(1)))
    return found
