"""Reads the printed part of a Swiss QR-bill, whose headings and layout a standard fixes."""

import re
from collections.abc import Iterator

from hitl_desktop.bank.formats.bills.accounts import checked
from hitl_desktop.bank.formats.bills.figures import amounts_in
from hitl_desktop.bank.formats.bills.page import Page
from hitl_desktop.bank.formats.bills.reading import Field, Proposal, Reading, Span, distinct
from hitl_desktop.bank.formats.bills.state import State, state_by_amount
from hitl_desktop.core.iban import compact, looks_like_iban, valid_iban
from hitl_desktop.core.reference import checked_qr_reference, checked_reference

_ROWS_FROM_TITLE, _MAX_ROWS = 3, 45
_CENTS = r"\d[.,]\d\d"


def read_slip(page: Page) -> tuple[Reading, Span] | None:
    """And the part of the page that it covers."""
    accounts = [cell for cell in _under(page, "slip_account") if looks_like_iban(page[cell])]
    if not accounts:
        return None
    area = page.rows(accounts[0], _ROWS_FROM_TITLE).until(page.rows(accounts[-1], 0, _MAX_ROWS).tip)
    cells = _under(page, "slip_currency", area)
    monies = [at for cell in cells for at in page.matches(r"(?i)\b(?:chf|eur)(?![a-z])", cell)[:1]]
    # The standard asks for cents. The corner of an empty box may be recognised as a 7.
    sums = [e for at in monies for e in page.cells(page.after(at))[:1] if page.matches(_CENTS, e)]
    messages = map(page.proposal, _under(page, "slip_message", area))
    proposals: dict[Field, list[Proposal]] = {
        "iban": distinct(checked(valid_iban, page.proposal(at)) for at in accounts),
        "payee": _names(page, accounts),
        "currency": distinct(page.proposal(at, value=page[at].upper()) for at in monies),
        "amount": distinct(each.proposal(page) for at in sums for each in amounts_in(page, at)),
        "reference": distinct(_references(page, area)) or distinct(messages),
    }
    marks = sorted([*page.find("slip_title slip_account", area), *accounts, *monies])
    state = state_by_amount(proposals["amount"]) or State()
    covered = page.rows(marks[0]).until(page.rows(marks[-1]).tip)
    return Reading("slip", proposals, state.exemption, state.passage), covered


def _under(page: Page, heading: str, *area: Span) -> Iterator[Span]:
    labels = (each for each in page.find(heading, *area) if not page[page.before(each)])
    return filter(None, map(page.below, labels))


def _names(page: Page, accounts: list[Span]) -> list[Proposal]:
    """The narrow receipt may break a name that the payment part has on one line."""
    names = [page.proposal(at) for at in filter(None, map(page.below, accounts))]
    return distinct(e for e in names if not any(o.value.startswith(f"{e.value} ") for o in names))


def _references(page: Page, area: Span) -> Iterator[Proposal]:
    for cell in _under(page, "slip_reference", area):
        if re.fullmatch(r"RF\d\d\w+|\d{20,}", number := compact(page[cell])):
            check = checked_qr_reference if number.isdigit() else checked_reference
            yield checked(check, page.proposal(cell))
