"""The names in a workspace, for the readers of a person's words."""

from dataclasses import replace

from sqlmodel import Session, col, select

from hitl_desktop.bank.accounts import own_accounts
from hitl_desktop.bank.bills.store import PAYABLE, all_bills
from hitl_desktop.bank.chat.language.names import Names
from hitl_desktop.bank.payees import all_payees
from hitl_desktop.bank.spending.categories import CATEGORIES
from hitl_desktop.bank.tables import EntryRow

_MAX_REFERENCE_CHARS = 30
_RECENT_ENTRIES = 2000


def known_names(session: Session) -> Names:
    accounts = own_accounts(session)
    return Names(
        tuple(each.name for each in accounts),
        tuple(each.name for each in sorted(all_payees(session), key=lambda p: not p.trusted)),
        accounts[0].currency if accounts else "USD",
    )


def all_names(session: Session, now_ms: int) -> Names:
    described = []
    for bill in all_bills(session, now_ms):
        if bill.status in PAYABLE:
            facts = [
                bill.row.reference[:_MAX_REFERENCE_CHARS],
                "overdue" * (bill.status == "overdue"),
            ]
            described.append(
                f"{bill.row.payee} ({', '.join(filter(None, facts))})".removesuffix(" ()")
            )
    columns = select(EntryRow.merchant, EntryRow.category)
    recent = session.exec(columns.order_by(col(EntryRow.id).desc()).limit(_RECENT_ENTRIES)).all()
    return replace(
        known_names(session),
        bills=tuple(described),
        merchants=tuple(dict.fromkeys(merchant for merchant, _ in recent)),
        categories=tuple(sorted({category for _, category in recent} - set(CATEGORIES))),
    )
