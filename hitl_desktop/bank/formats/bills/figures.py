"""Finds sums of money and currencies as bills print them."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from hitl_desktop.bank.formats.bills.evidence import Candidates
from hitl_desktop.bank.formats.bills.page import Page
from hitl_desktop.bank.formats.bills.reading import Proposal, Span
from hitl_desktop.bank.formats.bills.vocabulary import fold
from hitl_desktop.core.currencies import DECIMALS, DOLLARS, SIGNS
from hitl_desktop.core.words import read_table

_MONEY = read_table("bills/currencies.toml")
_SIGNS: dict[str, tuple[str, ...]] = {
    **{code.lower(): (code,) for code in _MONEY["codes"].split()},
    **{sign.lower(): (code,) for sign, code in SIGNS.items()},
    **{fold(sign): tuple(codes.split()) for sign, codes in _MONEY["signs"].items()},
    "$": DOLLARS,
}
_SIGN = "|".join(
    r"(?<![^\W\d_])" * sign[0].isalpha()
    + re.escape(sign)
    + (r"(?= ?\d+[ ,.]\d)" if sign == "r" else r"(?![^\W\d_])" * (len(sign) > 1))
    for sign in sorted(_SIGNS, key=len, reverse=True)
)
_CURRENCY = re.compile(rf"(?:{_SIGN})(?!\d+[a-z]|\d{{7}})")
_AMOUNT = re.compile(
    rf"(?P<open>\()?(?P<minus>(?<![\w-])-(?: (?=[$£€]))?)?"
    rf"(?:(?P<before>{_SIGN}) {{0,12}}|(?<![\w.,/'-])|(?<=\.\.)|(?<=\s-)|(?<=^-))"
    r"(?P<inner_minus>-)?(?P<whole>[1-9]\d?(?:,\d\d){1,2},\d{3}"
    r"|[1-9]\d{0,2}(?P<group>[.,' ])\d{3}(?:(?P=group)\d{3}){0,3}|\d{1,12})"
    r"(?:[.,](?P<cents>\d{1,2}|--?))?(?![.,/:'-]?\d| ?%)"
    rf"(?: {{0,3}}(?P<after>{_SIGN})(?! ?\d)|(?![^\W\d_]))"
    r"(?P<close>\))?(?P<credit>-(?![\w-])| ?cr\b)?",
    re.MULTILINE,
)
_GOES_ON = re.compile(rf",? (?!{_SIGN})[a-z]")
_CAPITALS = re.compile(r"(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])")
# Letters on a shared sign, as in Z$ or $U, say that it is not the usual currency.
_MARKED_SIGN = re.compile(
    r"(?<![A-Za-z])[A-Z][A-Za-z]{0,2}[$£]|[$£][A-Z]{1,2}(?![A-Za-z])|\$ [A-Z]{2}\b"
)


@dataclass(frozen=True, slots=True)
class Amount:
    value: Decimal
    sign: str
    span: Span
    label: Span

    @property
    def text(self) -> str:
        return f"{self.value + 0:.2f}"

    def proposal(self, page: Page) -> Proposal:
        return page.proposal(self.span, self.label, value=self.text)


def all_amounts(page: Page) -> list[Amount]:
    """Whatever has a currency or decimals."""
    found = (amount for line in page.lines for amount in amounts_in(page, line))
    return [e for e in found if e.sign or re.search(r"[.,](?:\d\d|--?)\D*$", page[e.span])]


def currency_candidates(page: Page, amounts: list[Proposal]) -> list[Proposal]:
    """The sign beside the likeliest amount, or else those that the bill has anywhere."""
    found, best = Candidates("currency"), [each.value.lstrip("-") for each in amounts[:1]]
    signed = [each for each in reversed(all_amounts(page)) if each.sign]
    beside = {each.sign: each.span for each in signed if each.text.lstrip("-") in best}
    loose = {e[0]: Span(*e.span()) for e in _CURRENCY.finditer(page.folded) if len(e[0]) != 2}
    named = set(_CAPITALS.findall(page.text))
    countries = {code for code in _MONEY["codes"].split() if page.find(f"in_{code.lower()}")}
    countries |= {_MONEY["languages"].get(each) for each in page.languages[:1]}
    for sign, span in (beside or {each.sign: each.span for each in signed} or loose).items():
        proposal, codes = replace(page.proposal(span), doubt="", place=None), _SIGNS[sign]
        if sign in "$£" and (marked := _MARKED_SIGN.search(proposal.passage)):
            known = SIGNS.get(written := marked[0].replace(" ", "").upper(), written.strip("$£"))
            doubt = "" if known in DECIMALS else f"The bill writes {marked[0]}."
            codes, proposal = (codes[0] if doubt else known,), replace(proposal, doubt=doubt)
        likely = {c: "named" if c in named else "country" for c in codes if c in named | countries}
        is_usual = page.find("american_address") or not (likely or page.find("town_with_postcode"))
        if "USD" in codes and (is_usual or not likely):
            is_english = page.languages[:1] in ((), ("en",))
            likely.setdefault("USD", "usual" if is_usual and is_english else "")
        kind = "shared_sign" if codes[1:] else "beside_amount" if beside else "on_page"
        for code in likely or codes:
            found.add(replace(proposal, value=code), kind, likely.get(code, "") * bool(codes[1:]))
    return found.ranked()


def amounts_in(page: Page, place: Span, label: Span | None = None) -> list[Amount]:
    amounts = []
    for match in _AMOUNT.finditer(page.folded, place.start, place.end):
        span, sign = Span(*match.span()), match["before"] or match["after"] or ""
        # A bare whole number is money only if it stands alone: not "Total for 3 items".
        if sign or match["cents"] or span == place:
            amounts.append(Amount(_value(match), sign, span, label or span))
    return amounts


def _value(match: re.Match[str]) -> Decimal:
    cents = (match["cents"] or "").strip("-")
    value = Decimal(f"{re.sub(r'[^0-9]', '', match['whole']) or 0}.{cents or 0}")
    # In the middle of a sentence, brackets hold an aside.
    bracketed = match["open"] and match["close"] and not _GOES_ON.match(match.string, match.end())
    negative = match["minus"] or match["inner_minus"] or match["credit"] or bracketed
    return -value if negative else value
