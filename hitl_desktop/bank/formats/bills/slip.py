"""Reads the printed part of a Swiss QR-bill, whose headings and layout a standard fixes."""

import re
from collections.abc import Iterator

from hitl_desktop.bank.formats.bills.accounts import checked
from hitl_desktop.bank.formats.bills.exemptions import exemption_by_amount
from hitl_desktop.bank.formats.bills.figures import amounts_in
from hitl_desktop.bank.formats.bills.page import Page, words
from hitl_desktop.bank.formats.bills.reading import Field, Proposal, Reading, Span, distinct
from hitl_desktop.core.iban import compact, looks_like_iban, valid_iban
from hitl_desktop.core.reference import checked_qr_reference, checked_reference

_TITLE = words(
    "empfangsschein|zahlteil|payment part|récépissé|section paiement|ricevuta|sezione pagamento",
    "annahmestelle|acceptance point|point de dépôt|punto di accettazione",
)
_ACCOUNT = words("(?:konto|account|compte|conto) ?/ ?(?:zahlbar an|payable (?:to|à)|pagabile a)")
_REFERENCE = words("referenz|reference|riferimento")
_MESSAGE = words(
    "zusätzliche informationen|additional information|informations supplémentaires",
    "informazioni supplementari",
)
_CURRENCY = words("währung|currency|monnaie|valuta")
_MONEY = re.compile(r"(?<![a-z])(chf|eur)(?![a-z])")
_ROWS_FROM_TITLE = 3
_MAX_ROWS = 45


def read_slip(page: Page) -> tuple[Reading, Span] | None:
    """And the part of the page that it covers."""
    accounts = [cell for _, cell in _under(page, _ACCOUNT, None) if looks_like_iban(page[cell])]
    if not accounts:
        return None
    first, last = (page.line_number(accounts[each].start) for each in (0, -1))
    rows = page.lines[max(0, first - _ROWS_FROM_TITLE) : last + _MAX_ROWS]
    area = Span(rows[0].start, rows[-1].end)
    monies = [cell for _, cell in _under(page, _CURRENCY, area) if page.search(_MONEY, cell)]
    proposals: dict[Field, list[Proposal]] = {
        "iban": distinct(checked(valid_iban, page.proposal(page[at], at)) for at in accounts),
        "payee": _names(page, accounts),
        "currency": distinct(page.proposal(page[at][:3].upper(), at) for at in monies),
        "amount": distinct(each for at in monies for each in _amount_beside(page, at)),
        "reference": distinct(_references(page, area))
        or distinct(page.proposal(page[at], at, to) for to, at in _under(page, _MESSAGE, area)),
    }
    titles = [Span(*each.span()) for each in _TITLE.finditer(page.folded, area.start, area.end)]
    marks = [*titles, *accounts, *monies, *(label for label, _ in _under(page, _ACCOUNT, area))]
    start, end = min(each.start for each in marks), max(each.end for each in marks)
    exemption, passage = exemption_by_amount(proposals["amount"]) or (None, "")
    reading = Reading("slip", proposals, exemption, passage)
    return reading, Span(page.line(start).start, page.line(end - 1).end)


def _under(page: Page, headings: re.Pattern[str], area: Span | None) -> Iterator[tuple[Span, Span]]:
    for label in page.find(headings):
        is_inside = area is None or area.start <= label.start < area.end
        if is_inside and not page[page.before(label)] and (cell := page.below(label)):
            yield label, cell


def _names(page: Page, accounts: list[Span]) -> list[Proposal]:
    """The narrow receipt may break a name that the payment part has on one line."""
    names = [page.proposal(page[at], at) for at in filter(None, map(page.below, accounts))]
    return distinct(
        name for name in names if not any(each.value.startswith(f"{name.value} ") for each in names)
    )


def _amount_beside(page: Page, currency: Span) -> list[Proposal]:
    rest = Span(currency.start + 3, page.line(currency.start).end)
    cells = page.cells(rest)[:1]
    return [each.proposal(page) for cell in cells for each in amounts_in(page, cell, currency)]


def _references(page: Page, area: Span) -> Iterator[Proposal]:
    for label, cell in _under(page, _REFERENCE, area):
        if re.fullmatch(r"RF\d\d\w+|\d{20,}", number := compact(page[cell])):
            check = checked_qr_reference if number.isdigit() else checked_reference
            yield checked(check, page.proposal(page[cell], cell, label))
