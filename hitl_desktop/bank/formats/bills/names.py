"""Tells a name from the other text on a bill."""

import re

from hitl_desktop.bank.formats.bills.page import Page
from hitl_desktop.bank.formats.bills.reading import Span

_MAX_WORDS = 9
_SEPARATOR = r" [·•*/|–—-] ?|[*-] (?=\d)|[·•;<(]|[?!](?: |$)|, |\.$"
_DETAIL = re.compile(r"\W*(?:[A-Za-z]{0,4}\W*\d|\S*[@.]\w)|\.?:")
_PARTNERS = re.compile(r"(?:, [A-Z]\w+)+,? (?:&|and|und|et) [A-Z]\w+,? ")
_ADDRESS = re.compile(r"\d{3}|\d ?[a-z]?$|^\d|@|www\.|:|\d[a-z]? \d[a-z]{2}$|\w\.[a-z]{2,7}$")
_HOUSE_NUMBER_OR_COLON = re.compile(r", (?:n[º°.] ?)?\d{1,4}\w?(?:,| [·•|-]|\s\s|\n)| ?:")
_NUMBERED_NAME = re.compile(r"(?:[^\d\s@/:]+ ){2,}(?!20[23]\d)\d{1,5}(?: [^\d\s@/:]+)*")
_AFTER_WORD = re.compile(r"[^\d.] $|\D\. $")
_TRADE_OR_NUMBER = re.compile(r"(?=.)(?: \w*[A-Z]\w*)*(?: \d+)?")
_TRIM = ' #*="„“”©-'
_LABELS = (
    "document invoice credit_note invoice_number customer_number reminder amount_due gross_total "
    "total due_date issue_date reference holder name account iban bank_code request "
    "paid farewell greeting"
)


def legal_forms(page: Page, *within: Span) -> list[Span]:
    """Two letters are one only with dots or a capital, and in no postcode or sentence."""

    def is_form(at: Span) -> bool:
        text, lead, rest = page[at], page[page.before(at)], page[page.rest(at)]
        if len(text.replace(".", "")) > 2 or "." in text[:-1]:
            return lead.endswith(" ")
        is_inside = re.match(r" [A-Z]{2}|\W?\d|-\w", rest) or not _AFTER_WORD.search(lead)
        return (not text.islower() or text in ("ry", "cv")) and not is_inside

    return list(filter(is_form, page.find("legal_form", *within)))


def name_at(page: Page, place: Span, *, in_sentence: bool = False) -> Span | None:
    """The words at the start of a place, up to its legal form or the first separator."""
    place = Span(place.end - len(page[place].lstrip(_TRIM + ".")), place.end)
    labels = "contact registration account iban bank_code"
    details = page.find(labels, Span(place.start + 1, place.end))
    cuts = [each for each in details if _DETAIL.match(page.text, each.end, page.rows(each).end)]
    cuts += page.matches(_SEPARATOR, place)
    cuts += [page.sentence(Span(place.start, place.start + 2)).tip] * in_sentence
    end, has_form = min([place.end, *(each.start for each in cuts)]), False
    for form in legal_forms(page, place):
        has_partners = not in_sentence and _PARTNERS.fullmatch(page.text, end, form.start)
        if form.start <= end + 2 or has_partners:
            # A trade or a number may follow, as in "Lee & Co Solicitors".
            goes_on = not in_sentence and _TRADE_OR_NUMBER.fullmatch(page.text[form.end : end])
            end, has_form = end if goes_on else form.end, True
    if in_sentence and not has_form:
        end = min([end, *(each.start for each in _plain_words(page, Span(place.start, end)))])
        end = place.start + len(re.sub(r"(?:(?:^| )[a-z&]+)* *$", "", page.text[place.start : end]))
    name = page.text[place.start : end].rstrip(_TRIM + ",")
    at = Span(place.start, place.start + len(name))
    is_name = sum(map(str.isalpha, name)) > 2 and len(name.split()) <= _MAX_WORDS
    is_cut = page.text[at.end - 1 : at.end + 1].isalpha() and at.end < place.end
    return at if is_name and not (is_cut or set(name) & set(":%")) else None


def company_before(page: Page, form: Span) -> Span | None:
    """The capitalised words that end in this legal form, wherever they stand."""
    sentence = page.lead(Span(form.start - 2, form.start))
    lead = Span(max(page.before(form).start, sentence.start), form.start)
    words, plain = page.matches(r"\S+", lead), _plain_words(page, lead)
    # On a line of its own, a name may have a noun in small letters.
    if lead == page.before(form) and not page[page.rest(form)] and len(plain) == 1:
        plain = [each for each in plain if len(page[each]) < 4 or words[4:]]
    pointers = {each.end for each in page.find("seller buyer holder", lead)}
    first = 0
    for number, at in enumerate(words[:-1]):
        is_title = page.find(_LABELS, at) and page[words[number + 1]][0].islower()
        is_heading = is_title or page.find("document", at) or page[at][0].islower()
        is_pointer = at.end in pointers and not page.find("particle", at)
        if (is_heading and number == first) or is_pointer or page[at][-1] in ":," or at in plain:
            first = number + 1
    # A name in small letters has its line to itself.
    if not words or (page[words[-1]][0].islower() and (words[1:] or len(page[form]) < 3)):
        return None
    name = name_at(page, words[first].until(page.cell(form).tip))
    return name if name and name.start < form.start < name.end else None


def may_be_name(page: Page, name: Span, *, is_large: bool = False) -> bool:
    """In large type it is no address, although it has a number such as a club's founding year."""
    if forms := legal_forms(page, name):
        return company_before(page, forms[0]) == name
    text, plain = page[name], _plain_words(page, name)
    is_numbered = (is_large or page.find("trade", name)) and _NUMBERED_NAME.fullmatch(text)
    is_address = _ADDRESS.search(text.lower()) or _HOUSE_NUMBER_OR_COLON.match(page.text, name.end)
    is_prose = plain[2:] or (not is_large and re.search(r" [a-zà-ÿ]\S*$", text))
    roles = page.find("buyer seller person date contact recipient no bank_account legal_form")
    is_word = name in roles or page.find(_LABELS, name) or (plain and page.find("legal_form", name))
    return not (is_word or is_prose or (is_address and not is_numbered))


def is_label(page: Page, words: Span) -> bool:
    return bool(page.find(f"{_LABELS} bank bic buyer", words.head))


def is_detail(page: Page, words: Span) -> bool:
    """Whether they are a number, an account, another label or a sentence."""
    is_other = re.match(r"\d|[A-Z]{2}\d\d", page[words]) or page.find("total", words)
    return bool(is_other or is_label(page, words) or _plain_words(page, words)[1:])


def _plain_words(page: Page, words: Span) -> list[Span]:
    """Those that cannot stand in a name: with no capital, and no "of" or year between two."""
    particles = {each.start for each in page.find("particle", words)}
    found = (each for each in page.matches(r"\S+", words) if each.start not in particles)
    small = (each for each in found if page[each] == page[each].lower())
    return [each for each in small if not re.fullmatch(r"\d{4,5}", page[each])]
