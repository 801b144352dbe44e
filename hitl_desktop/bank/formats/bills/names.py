"""Tells a name from the other text on a bill, and what speaks for it."""

import re
from collections.abc import Iterable

from hitl_desktop.bank.formats.bills import vocabulary
from hitl_desktop.bank.formats.bills.page import Page, fold
from hitl_desktop.bank.formats.bills.reading import Proposal, Span
from hitl_desktop.core.text import name_key

LEGAL_FORM = re.compile(
    r"(?<=\S)(?:,? (?:(?i:g?gmbh|(?:ges)?mbh|ltd\.?|limited|llc|llp|plc|inc\.?|corp\.?|sarl|sasu"
    r"|eurl|bvba|s\.?r\.?l\.?|s\.p\.a\.?|s\.a\.s\.?|sp\. z o\. ?o\.|s\.r\.o\.|lda\.?"
    r"|v\.o\.f\.|& co\.?|s\.[àa] ?r\.l\.?|s\.n\.c\.?)"
    r"|AG|KG|OH?G|CLG|GbR|UG|\(haftungsbeschränkt\)|SE|eG|[eE]\. ?[VK]\.|S\.?A\.?|SAS|SpA"
    r"|S\.?L\.?[UP]?\.?|[BN]\.?V\.?|AB|AS|A/S|ApS|Oyj?|DAC)(?![\w.])"
    r"(?<!\b\d{4} [A-Z]{2})(?<!\d\. OG))+"  # A Dutch postcode, and a German floor.
)
_FORM_BEFORE_NAME = re.compile(
    r"(?:sarl|sas|eurl|sci|scp|selarl|association|stichting|a\.s\.d\.|condominio|comunidad de"
    r"|(?:markt)?gemeinde|gemeente) \w"
)
STREET = re.compile(r"(?=.*[^\W\d]{3})(?=.*\d)(?!.*\b20[23]\d\b|.*\d[.,]\d\d)[^:@€£%]{6,70}")
MAX_WORDS = 12
_NAME_END = re.compile(
    r" [·•*/-] |[*-] (?=\d)| [*-](?=\d)|[·•;<(]|[?!] |\.? (?:iban|bic)\b"
    r"|,(?! (?:inc|llc|ltd|s\.?[al]|lda)\b| (?:[a-z]{1,4}\. ?){2,4}(?:$|[,·•|-]))"
)
_ENDS_IN_INITIALS = re.compile(r"\.\w\.$")
_DOMAIN = re.compile(r"(?:@|www\.|//)([a-z\d-]+)")
_ADDRESS = re.compile(r"\d{3}|\d ?[a-z]?$|^\d|@|www\.|:|\d[a-z]? \d[a-z]{2}$")
_NUMBERED_NAME = re.compile(r"(?:[^\d\s@/:]+ ){2,}(?!20[23]\d)\d{1,4}(?: [^\d\s@/:]+)*")
_HOUSE_NUMBER = re.compile(r", \d{1,4}\w?(?:,| [·•|-]|\s\s|\n)")


def name_in(page: Page, cell: Span) -> str:
    form = LEGAL_FORM.search(page.text, cell.start, cell.end)
    cut = page.search(_NAME_END, cell)
    if form and (not cut or form.start() <= cut.start()):
        return page.text[cell.start : form.end()].strip(' #*="')
    whole = page.text[cell.start : cut.start() if cut else cell.end].strip(' #*="-?!')
    is_abbreviated = _ENDS_IN_INITIALS.search(whole) or (
        whole[-1:] == "." and page.text.count(whole) > 1
    )
    name = whole.lstrip(". ") if is_abbreviated else whole.strip(' #*=".-?!')
    return name if any(map(str.isalpha, name)) and ":" not in name else ""


def may_be_name(page: Page, cell: Span, *, is_large: bool = False) -> bool:
    """In large type it is no address, although it has a number such as a club's founding year."""
    name = name_in(page, cell)
    named = Span(cell.start, cell.start + len(name))
    is_numbered_name = (
        is_large or _FORM_BEFORE_NAME.match(fold(name))
    ) and _NUMBERED_NAME.fullmatch(name)
    is_other = (
        page.search(vocabulary.NOT_A_NAME, named)
        or (_ADDRESS.search(page.folded[named.start : named.end]) and not is_numbered_name)
        or page.search(vocabulary.BUYER, cell)
        or len(name.split()) > 8
        or _HOUSE_NUMBER.match(page.text, named.end)
    )
    return bool(
        name and len(name.split()) <= MAX_WORDS and (LEGAL_FORM.search(name) or not is_other)
    )


def company_in(page: Page, cell: Span) -> list[Proposal]:
    form = LEGAL_FORM.search(page.text, cell.start, cell.end)
    if not form or page.search(vocabulary.BANK, Span(cell.start, form.end())):
        return []
    lead = page.text[cell.start : form.start()]
    name = re.split(r"[·•:;]| [–-] |\b(?:from|von|Ihre|Your) ", lead)[-1].strip(" #*=") + form[0]
    return [proposed(page, name, cell)] if len(name.split()) <= MAX_WORDS else []


def proposed(page: Page, name: str, cell: Span, *labels: Span) -> Proposal:
    start = max(cell.start, page.text.find(name, cell.start, cell.end))
    return page.proposal(name, Span(start, start + len(name)), cell, *labels)


def other_than(known: list[Proposal], proposals: Iterable[Proposal]) -> list[Proposal]:
    keys = {name_key(each.value) for each in known}
    return [each for each in proposals if name_key(each.value) not in keys]


def support(page: Page, name: str) -> int:
    """How many things speak for a name, apart from where it was found."""
    text, key = (page.folded, fold(name)) if " " in name else (page.text, name)
    is_repeated = " ".join(text.split()).count(key) > 1
    has_form = LEGAL_FORM.search(name) or _FORM_BEFORE_NAME.match(fold(name))
    return bool(has_form) + is_repeated + has_domain(page, name)


def has_domain(page: Page, name: str) -> bool:
    """Whether an e-mail or web address on the bill is made from this name."""
    parts = long_words(name)
    domains = (page.folded[each.start : each.end] for each in page.find(_DOMAIN))
    return any(part in domain for domain in domains for part in parts)


def words_in_domain(page: Page, name: str, area: Span) -> int:
    """The most words of a name that one e-mail or web address in an area has."""
    domains = _DOMAIN.findall(page.folded, area.start, area.end)
    return max((sum(w in each for w in long_words(name)) for each in domains), default=0)


def long_words(name: str) -> set[str]:
    return set(re.findall(r"[a-z]{5,}", fold(name)))
