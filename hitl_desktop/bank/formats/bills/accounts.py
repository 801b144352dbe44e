"""Finds the payee's account, the payment reference and the invoice number in a bill's text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from schwifty import registry

from hitl_desktop.bank.formats.bills import vocabulary
from hitl_desktop.bank.formats.bills.figures import amounts_in
from hitl_desktop.bank.formats.bills.page import Page, words
from hitl_desktop.bank.formats.bills.reading import Proposal, Span, distinct
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.iban import compact, valid_iban
from hitl_desktop.core.reference import checked_reference, is_creditor_reference

_IBAN_START = re.compile(r"(?:(?<![a-z0-9])|(?<=iban))[a-z]{2} ?[0-9]{2}(?=[\s.-]{0,3}[a-z0-9])")
_BANK_REACH = 100
_IBAN_LABEL = re.compile(r"iban\W{0,40}$")
_SAME_PHRASE = re.compile(r"(?:,? [\w(]+){0,3}\W*")
_GROUP = re.compile(r"(?:[.-]|\s{1,3}|\n\s*)?([a-z0-9]+)")
_RF_START = re.compile(r"(?<![a-z0-9])rf[0-9]{2}(?= ?[a-z0-9])")
_RF_GROUPS = re.compile(r"RF\d\d(?:(?: [A-Z0-9]{4})*(?: [A-Z0-9]{1,3})?|[A-Z0-9]+)(?![A-Za-z0-9])")
_BELGIAN_REFERENCE = re.compile(r"[+*]{3} ?\d{3} ?/ ?\d{4} ?/ ?\d{5} ?[+*]{3}")
_IDENTIFIER = re.compile(
    r"(?:[A-Z]{1,3} (?=\d))?(?=[\w/.-]*\d)\w(?:[\w/.-]*\w)?(?: \d{3,}(?![\w.,/-]\w))*(?![\w,]\d)"
)
_REST_OF_LABEL = re.compile(r"[a-z ]{1,40}: *(?=\S)")
_DATE_OR_PRICE = re.compile(
    r"\d\d?[./]\d\d?[./]\d\d|\d+[.,]\d\d(?!\d)|\d{4}-\d\d-\d\d(?!\d)|\d\d?\.? \w+ 20"
)
_REFERENCE_END = re.compile(
    r"[.,;] |[.,;]$| \(| (?:an|auf|bis|when|with|on|to|by|in|as|op|naar|angeben|iban)\b"
)
_BANK_CODE = words(
    r"(?:sort code|routing(?: (?:number|no\.?|#))?|aba)\W{1,20}(\d{9}|\d\d\W?\d\d\W?\d\d)(?!\d)"
)
_ACCOUNT_NUMBER = words(r"(?:account|acct\.?|a/c)(?: (?:number|no\.?|#))?\W{1,20}(\d{6,17})(?!\d)")


def checked(check: Callable[[str], str], proposal: Proposal) -> Proposal:
    try:
        return replace(proposal, value=check(proposal.value))
    except Refusal as refusal:
        return replace(proposal, fault=str(refusal))


def payee_accounts(page: Page, *, may_be_own: bool = False) -> list[Proposal]:
    """Every IBAN but the reader's own. Without any, a sort code or routing number and account."""
    return distinct(_ibans(page, may_be_own)) or distinct(_domestic_accounts(page))


def references(page: Page) -> list[Proposal]:
    """A structured reference, or else the text that the bill asks the payer to quote."""
    belgian = (page.proposal(compact(page[at]), at) for at in page.find(_BELGIAN_REFERENCE))
    return (
        distinct([*_creditor_references(page), *belgian])
        or _without_lead_in(distinct(_quoted(page, vocabulary.REFERENCE)))
        or distinct(_quoted(page, vocabulary.PLAIN_REFERENCE))
    )


def _without_lead_in(found: list[Proposal]) -> list[Proposal]:
    """A sentence may ask for "the number 17", which stands as "17" beside the account."""
    return [a for a in found if not any(a.value.endswith(f" {b.value}") for b in found)]


def invoice_numbers(page: Page) -> list[Proposal]:
    """A statement of several invoices goes by its sender's reference."""
    titled = distinct(_identifiers(page, vocabulary.INVOICE_TITLE, same_cell=True))
    own = distinct(_identifiers(page, vocabulary.OWN_REFERENCE)) if titled[1:] else []
    return distinct(_identifiers(page, vocabulary.INVOICE_NUMBER)) or own or titled


def _ibans(page: Page, may_be_own: bool) -> Iterator[Proposal]:
    countries = set(registry.get_countries())
    taken_until = 0
    for start in page.find(_IBAN_START):
        country = page[start][:2].upper()
        if start.start < taken_until or country not in countries:
            continue
        length = registry.get_iban_spec(country).iban_length
        number, end = compact(page[start]), start.end
        while len(number) < length and (group := _GROUP.match(page.folded, end)):
            if group[1].isalpha() and len(number) > 8:
                break
            number, end = number + group[1].upper(), group.end()
        if number[length : length + 3] == "BIC":
            number = number[:length]
        span = Span(start.start, end)
        proposal = checked(valid_iban, replace(page.proposal(number[:40], span), doubt=""))
        # Tax numbers and creditor ids look alike, so a faulty one counts only if called an IBAN.
        if proposal.fault and not page.search(_IBAN_LABEL, Span(max(0, end - 90), span.start)):
            continue
        taken_until = end
        if "XXX" not in number and not _is_payers(page, span):
            # A firm gives its own account with its bank.
            nearby = page.folded[max(0, span.start - _BANK_REACH) : end + _BANK_REACH]
            banks = vocabulary.BANK.findall(nearby)
            is_unclear = may_be_own and set(banks) <= {"iban"}
            yield replace(proposal, doubt="It may be your own.") if is_unclear else proposal


def _is_payers(page: Page, iban: Span) -> bool:
    mentions = vocabulary.PAYERS_ACCOUNT.finditer(
        page.folded, page.line(iban.start).start, iban.start
    )
    return any(_SAME_PHRASE.fullmatch(page.folded, each.end(), iban.start) for each in mentions)


def _domestic_accounts(page: Page) -> Iterator[Proposal]:
    for code in page.find(_BANK_CODE):
        nearby = Span(max(0, code.start - 120), code.end + 120)
        bank = page.search(_BANK_CODE, code)
        for account in _ACCOUNT_NUMBER.finditer(page.folded, nearby.start, nearby.end):
            if bank:
                number = f"{re.sub(r'[^0-9]', '', bank[1])}-{account[1]}"
                yield page.proposal(number, Span(*account.span()), code)


def _creditor_references(page: Page) -> Iterator[Proposal]:
    for start in page.find(_RF_START):
        rest = page.text[start.start : page.line(start.start).end][:40]
        parts = rest.split("  ")[0].upper().split(" ")
        # Words may follow on the line, so the longest run with right check digits is taken.
        runs = ("".join(parts[:count]).rstrip(".,;)") for count in range(len(parts), 0, -1))
        printed = _RF_GROUPS.match(rest)
        if printed and len(printed[0]) > 4:
            yield checked(
                checked_reference,
                page.proposal(printed[0], Span(start.start, start.start + printed.end())),
            )
        elif valid := next(filter(is_creditor_reference, runs), None):
            yield page.proposal(valid, Span(start.start, start.start + len(valid)))


def _quoted(page: Page, labels: re.Pattern[str]) -> Iterator[Proposal]:
    for label in page.find(labels):
        for place in page.places(label):
            lead = page.text[label.end : place.start]
            rest = lead == " " and _REST_OF_LABEL.match(page.text, place.start, place.end)
            value = Span(rest.end(), place.end) if rest else place
            cell = next(iter(page.cells(value)), value)
            in_sentence = (lead == " " and page[page.before(label)]) or page.search(
                vocabulary.PAYMENT_REQUEST, page.line(label.start)
            )
            if in_sentence and (end := page.search(_REFERENCE_END, cell)):
                cell = Span(cell.start, end.start())
            text = page[cell].strip("\"'„“”«»* ")
            is_value = any(map(str.isdigit, text)) or (
                ":" in lead and not vocabulary.NOT_A_NAME.search(text.lower())
            )
            # A plain word such as "Concepto" also heads the column of the items.
            is_item = place.start > page.line(label.start).end and any(
                each.sign or "," in page[each.span]
                for each in amounts_in(page, page.line(place.start))
            )
            if is_value and not (is_item and labels is vocabulary.PLAIN_REFERENCE):
                yield checked(checked_reference, page.proposal(text.rstrip("."), cell, label))
                break


def _identifiers(
    page: Page, labels: re.Pattern[str], *, same_cell: bool = False
) -> Iterator[Proposal]:
    for label in page.find(labels):
        for place in page.places(label):
            if same_cell and place.start - label.end > 3:
                break
            match = _IDENTIFIER.match(page.text, place.start, place.end)
            if match and not (same_cell and _DATE_OR_PRICE.match(page[place])):
                yield page.proposal(match[0], Span(*match.span()), label)
                break
