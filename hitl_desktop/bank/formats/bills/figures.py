"""Finds sums of money and currencies as bills print them."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from hitl_desktop.bank.formats.bills.page import Page, words
from hitl_desktop.bank.formats.bills.reading import Proposal, Span, distinct
from hitl_desktop.core.currencies import DECIMALS, DOLLARS, SIGNS

# None of these has three decimals, so "1.234" beside one of them is a thousand and more.
_CODES = "eur usd gbp chf sek nok dkk isk pln czk huf ron bgn cad aud nzd sgd hkd jpy inr zar mxn"
_SIGNS: dict[str, tuple[str, ...]] = {
    **{code: (code.upper(),) for code in _CODES.split()},
    **{sign.lower(): (code,) for sign, code in SIGNS.items()},
    "euro": ("EUR",),
    "euros": ("EUR",),
    "$": DOLLARS,
    "fr.": ("CHF",),
    "zl": ("PLN",),
    "kc": ("CZK",),
    "kr": ("SEK", "NOK", "DKK"),
    "kr.": ("SEK", "NOK", "DKK"),
}
_SIGN = "|".join(
    "(?<![a-z])" * sign[0].isalpha() + re.escape(sign) + "(?![a-z])" * (len(sign) > 1)
    for sign in sorted(_SIGNS, key=len, reverse=True)
)
_CURRENCY = re.compile(rf"(?:{_SIGN})(?!\d+[a-z]|\d{{7}})")
_AMOUNT = re.compile(
    rf"(?P<open>\()?(?P<minus>(?<![\w-])-)?(?:(?P<before>{_SIGN}) {{0,12}}|(?<![\w.,/'-])|(?<=\.\.)"
    r"|(?<=\s-)|(?<=^-))(?P<inner_minus>-)?"
    r"(?P<whole>[1-9]\d{0,2}(?P<group>[.,' ])\d{3}(?:(?P=group)\d{3}){0,3}|\d{1,12})"
    r"(?:[.,](?P<cents>\d{1,2}|--?))?(?![.,/:'-]?\d| ?%)"
    rf"(?: {{0,3}}(?P<after>{_SIGN})(?! ?\d)|(?![a-z]))"
    r"(?P<close>\))?(?P<credit>-(?![\w-])| ?cr\b)?",
    re.MULTILINE,
)
_GOES_ON = re.compile(rf",? (?!{_SIGN})[a-z]")
_CODE = words(*_CODES.split())
_CAPITALS = re.compile(r"\b[A-Z]{3}\b")
# Letters on a shared sign, as in Z$ or $U, say that it is not the usual currency.
_MARKED_SIGN = re.compile(
    r"(?<![A-Za-z])[A-Z][A-Za-z]{0,2}[$£]|[$£][A-Z]{1,2}(?![A-Za-z])|\$ [A-Z]{2}\b"
)


@dataclass(frozen=True, slots=True)
class Amount:
    value: Decimal
    sign: str
    span: Span
    passage: str
    doubt: str = ""

    def proposal(self, page: Page) -> Proposal:
        found = page.proposal(f"{self.value:.2f}", self.span)
        return replace(found, passage=self.passage, doubt=self.doubt or found.doubt)


def all_amounts(page: Page) -> list[Amount]:
    """Whatever has a currency or decimals."""
    return [
        amount
        for span in page.find(_AMOUNT)
        for amount in amounts_in(page, span)
        if amount.sign or re.search(r"[.,]\d\d\W*$", page[span])
    ]


def currencies(page: Page, amounts: list[Amount]) -> list[Proposal]:
    """The currency beside the amount due, or else those that the bill names anywhere."""
    signs = [(each.sign, Proposal("", each.passage)) for each in amounts if each.sign] or [
        (page.folded[span.start : span.end], page.proposal("", span))
        for span in page.find(_CURRENCY)
    ]
    named = {page[span].upper() for span in page.find(_CODE)}
    named |= set(_CAPITALS.findall(page.text))
    proposals = []
    for sign, found in signs:
        codes, doubt = [code for code in _SIGNS[sign] if code in named], ""
        if not codes and sign in "$£" and (marked := _MARKED_SIGN.search(found.passage)):
            known = SIGNS.get(written := marked[0].replace(" ", "").upper(), written.strip("$£"))
            codes = [known] if known in DECIMALS else []
            doubt = "" if codes else f"The bill writes {marked[0]}."
        codes = codes or list(_SIGNS[sign][:1] if sign == "$" else _SIGNS[sign])
        proposals += [replace(found, value=code, doubt=doubt) for code in codes]
    return distinct(proposals)


def amounts_in(page: Page, place: Span, *labels: Span) -> list[Amount]:
    amounts = []
    for match in _AMOUNT.finditer(page.folded, place.start, place.end):
        span, sign = Span(*match.span()), match["before"] or match["after"] or ""
        # A bare whole number is money only if it stands alone: not "Total for 3 items".
        if sign or match["cents"] or (span == place and not match["group"]):
            amounts.append(Amount(_value(match), sign, span, page.passage(span, *labels)))
    return amounts


def _value(match: re.Match[str]) -> Decimal:
    cents = (match["cents"] or "").strip("-")
    value = Decimal(f"{re.sub(r'[^0-9]', '', match['whole']) or 0}.{cents or 0}")
    # In the middle of a sentence, brackets hold an aside.
    bracketed = match["open"] and match["close"] and not _GOES_ON.match(match.string, match.end())
    negative = match["minus"] or match["inner_minus"] or match["credit"] or bracketed
    return -value if negative else value
