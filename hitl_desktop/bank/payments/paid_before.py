"""Those whom the statements show the person has paid by transfer, and who can be paid by name.

That is no trust. A credit or a direct debit proves nothing, since a stranger can cause either.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from sqlalchemy import select, text
from sqlmodel import Session, col

from hitl_desktop.bank.accounts import own_accounts
from hitl_desktop.bank.payments.booking_types import automatic_in, says_card
from hitl_desktop.bank.tables import EntryRow
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.iban import compact, grouped
from hitl_desktop.core.phrases import Phrase, sentences
from hitl_desktop.core.reference import payee_key, same_payee

MAX_DEBITS = 5_000

_NAME, _NUMBER = col(EntryRow.counterparty), col(EntryRow.counterparty_number)


@dataclass(frozen=True, slots=True)
class PaidBefore:
    name: str
    number: str
    last_day: date
    account_id: int
    """Of the account that paid then."""

    @property
    def label(self) -> str:
        return f"{self.name}, {grouped(self.number)}"

    def is_named(self, said: str) -> bool:
        return same_payee(said, self.name) or compact(said) == compact(self.label)


class SeveralAccounts(Refusal):
    def __init__(self, found: Sequence[PaidBefore]) -> None:
        paid = sentences(
            Phrase("question.last_paid", number=grouped(e.number), day=e.last_day) for e in found
        )
        super().__init__("which_iban", paid)
        self.found = found


def paid_by_transfer(session: Session) -> list[PaidBefore]:
    """The latest first. Several may share a name."""
    accounts = [each for each in own_accounts(session) if each.kind == "real"]
    how = col(EntryRow.booking_type) + " " + col(EntryRow.memo)
    latest = (
        select(_NAME, _NUMBER, how, col(EntryRow.day), col(EntryRow.account_id))
        .where(text("amount_minor < 0"), _NUMBER > "", _NAME != "")
        .where((col(EntryRow.account_id) + 0).in_([each.id for each in accounts]))
        .where(_NUMBER.not_in([each.number for each in accounts]))
        .order_by(col(EntryRow.day).desc())
        .limit(MAX_DEBITS)
    )
    found: dict[tuple[str, str], PaidBefore] = {}
    for name, number, words, day, account_id in (
        session.connection().execute(latest) if accounts else ()
    ):
        key = payee_key(name), number
        if key not in found and automatic_in(words) != "direct debit" and not says_card(words):
            found[key] = PaidBefore(name, number, day, account_id)
    return list(found.values())
