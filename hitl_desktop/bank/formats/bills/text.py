"""Reads the words of a bill: a PDF's pages, a recognised picture, a letter or an e-mail."""

from hitl_desktop.bank.formats.bills import exemptions, vocabulary
from hitl_desktop.bank.formats.bills.accounts import invoice_numbers, payee_accounts, references
from hitl_desktop.bank.formats.bills.amounts import amounts_due
from hitl_desktop.bank.formats.bills.dates import due_dates
from hitl_desktop.bank.formats.bills.figures import currencies
from hitl_desktop.bank.formats.bills.page import Page
from hitl_desktop.bank.formats.bills.payees import payee_names
from hitl_desktop.bank.formats.bills.reading import Reading, Source, distinct
from hitl_desktop.bank.formats.bills.senders import checked_against_repeats
from hitl_desktop.bank.formats.bills.slip import read_slip
from hitl_desktop.bank.formats.bills.terms import terms_on


def read_page(page: Page, source: Source = "text") -> list[Reading]:
    """A payment slip is read apart from the rest, so that the two can be compared."""
    if found := read_slip(page):
        slip, span = found
        return [slip, _read_letter(page.without(span), source)]
    return [_read_letter(page, source)]


def _read_letter(page: Page, source: Source) -> Reading:
    found = amounts_due(page)
    amounts = distinct(each.proposal(page) for each in found)
    numbers = invoice_numbers(page)
    exemption, passage = (
        exemptions.credit_note_title(page)
        or exemptions.exemption_by_amount(amounts)
        or exemptions.stated_exemption(page, amounts, has_account=bool(payee_accounts(page)))
        or exemptions.payment_row(page, found)
        or (None, "")
    )
    suspected = None
    if not exemption:
        suspected, passage = exemptions.suspected_exemption(page, found) or (None, "")
    payees = payee_names(page)
    if source == "scan":
        payees = [checked_against_repeats(page, each) for each in payees]
    return Reading(
        source,
        {
            "payee": payees,
            "iban": payee_accounts(page, may_be_own=exemption in ("direct_debit", "credit_note")),
            "amount": amounts,
            "currency": currencies(page, found),
            "due": due_dates(page),
            "reference": references(page) or numbers,
            "number": numbers,
        },
        exemption,
        passage,
        suspected=suspected,
        terms=terms_on(page, amounts, is_credit="credit_note" in (exemption, suspected)),
        speaks_of_account=any(page.find(vocabulary.ACCOUNT_OF_A_BANK)),
    )
