"""Reads the words of a bill: a PDF's pages, a recognised picture, a letter or an e-mail."""

from hitl_desktop.bank.formats.bills.accounts import account_candidates
from hitl_desktop.bank.formats.bills.amounts import amount_candidates
from hitl_desktop.bank.formats.bills.dates import due_candidates
from hitl_desktop.bank.formats.bills.days import Calendar
from hitl_desktop.bank.formats.bills.figures import currency_candidates
from hitl_desktop.bank.formats.bills.identifiers import Identifiers
from hitl_desktop.bank.formats.bills.page import Page
from hitl_desktop.bank.formats.bills.payees import payee_candidates
from hitl_desktop.bank.formats.bills.reading import CUSTOMER, Reading, Source
from hitl_desktop.bank.formats.bills.references import References
from hitl_desktop.bank.formats.bills.slip import read_slip
from hitl_desktop.bank.formats.bills.state import state_of
from hitl_desktop.bank.formats.bills.terms import terms_on
from hitl_desktop.core.reference import run_together

_MAX_MARKS = 30


def read_page(page: Page, source: Source = "text") -> list[Reading]:
    """A payment slip is read apart from the rest, so that the two can be compared."""
    if found := read_slip(page):
        slip, span = found
        return [slip, _read_letter(page.without(span), source)]
    return [_read_letter(page, source)]


def _read_letter(page: Page, source: Source) -> Reading:
    calendar, amounts = Calendar(page), amount_candidates(page)
    state = state_of(page, calendar, amounts)
    is_credit = "credit_note" in (state.exemption, state.suspected)
    identifiers = Identifiers(page, calendar)
    numbers = identifiers.bill_numbers(is_credit=is_credit)
    may_be_own = state.exemption in ("direct_debit", "credit_note")
    customers = identifiers.labelled("customer_number account")
    marks = [CUSTOMER + run_together(each.value) for each in customers]
    marks += (run_together(page[at]) for at in page.find("mark") if not calendar.within(at))
    labels = page.find("bank_code bank_account")
    codes = [each for each in labels if page.matches(r"\d{2}", each.widened(30))]
    return Reading(
        source,
        {
            "payee": payee_candidates(page, is_scan=source == "scan", may_be_own=may_be_own),
            "iban": account_candidates(page, may_be_own=may_be_own),
            "amount": amounts,
            "currency": currency_candidates(page, amounts),
            "due": due_candidates(page, calendar),
            "reference": References(page, identifiers, numbers).candidates(),
            "number": numbers,
        },
        state.exemption,
        state.passage,
        suspected=state.suspected,
        terms=terms_on(page, calendar, amounts, is_credit=is_credit),
        speaks_of_account=bool(codes or page.find("iban")),
        marks=tuple(dict.fromkeys(marks))[:_MAX_MARKS],
    )
