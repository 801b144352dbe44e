"""Those whom the statements show the person has paid by transfer, and who can be paid by name.

That is no trust. A credit or a direct debit proves nothing, since a stranger can cause either.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import takewhile
from string import capwords
from typing import Any

from sqlalchemy import ColumnElement, select, text
from sqlmodel import Session, col

from hitl_desktop.bank.accounts import accounts_by_id
from hitl_desktop.bank.payees import all_payees
from hitl_desktop.bank.payments.booking_types import automatic_in, says_card, says_sent
from hitl_desktop.bank.spending.categories import TRANSFER
from hitl_desktop.bank.tables import EntryRow
from hitl_desktop.core.account_ids import grouped, party_key
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.iban import compact
from hitl_desktop.core.phrases import Phrase, sentences
from hitl_desktop.core.reference import name_words, payee_key, same_payee
from hitl_desktop.engine.storage.memo import remembered

MAX_DEBITS = 5_000

_NAME, _NUMBER = col(EntryRow.counterparty), col(EntryRow.counterparty_number)
_BEFORE_THE_NAME = re.compile(r"(?i)^.*?\b(?:payment|transfer|sent|zelle) to ")
_ENDS_THE_NAME = re.compile(r"(?i).*\d.*|(?:web|ach|ref|reference|inv|conf|payment|on)\W*")


@dataclass(frozen=True, slots=True)
class PaidBefore:
    name: str
    number: str
    """Empty where the bank gives only a line of text."""
    last_day: date
    account_id: int
    """Of the account that paid then."""

    @property
    def label(self) -> str:
        return ", ".join(filter(None, (self.name, grouped(self.number))))

    def is_named(self, said: str) -> bool:
        return same_payee(said, self.name) or compact(said) == compact(self.label)

    def has_words(self, said: str) -> bool:
        """With no number, the person picks the payee at the bank, so a first name will do."""
        return not self.number and set() < set(name_words(said)) <= set(name_words(self.name))


class SeveralAccounts(Refusal):
    def __init__(self, found: Sequence[PaidBefore]) -> None:
        paid = sentences(
            Phrase("question.last_paid", number=grouped(e.number) or e.name, day=e.last_day)
            for e in found
        )
        super().__init__("which_iban", paid)
        self.found = found


@remembered
def paid_by_transfer(session: Session) -> Sequence[PaidBefore]:
    """The latest first, and those with a number before the rest. Several may share a name."""
    found: dict[tuple[str, str], PaidBefore] = {}
    for name, number, words, day, account_id in _debits(session, _NUMBER > ""):
        key = payee_key(name), number
        if key not in found and automatic_in(words) != "direct debit" and not says_card(words):
            found[key] = PaidBefore(name, number, day, account_id)
    numbered = {name for name, _ in found}
    return [*found.values(), *(e for e in _by_name(session) if payee_key(e.name) not in numbered)]


def not_saved(session: Session) -> list[PaidBefore]:
    saved = {party_key(each.name, each.number) for each in all_payees(session)}
    return [e for e in paid_by_transfer(session) if party_key(e.name, e.number) not in saved]


def _by_name(session: Session) -> Iterator[PaidBefore]:
    """A bank runs name and reference together, so the name is what all their rows begin with."""
    found: dict[tuple[str, ...], PaidBefore] = {}
    is_others = (_NUMBER == "") & (col(EntryRow.category) != TRANSFER)
    latest = {(row[0], row[2]): row for row in reversed(_debits(session, is_others))}
    for line, _, how, day, account_id in sorted(latest.values(), key=lambda e: e[3], reverse=True):
        if says_sent(f"{how} {line}") and not says_card(how):
            words = _BEFORE_THE_NAME.sub("", line).split()
            name = " ".join(takewhile(lambda each: not _ENDS_THE_NAME.fullmatch(each), words))
            name = capwords(name) if name.isupper() else name
            known = found.get(key := name_words(name)[:2], PaidBefore(name, "", day, account_id))
            pairs = zip(known.name.split(), name.split(), strict=False)
            shared = takewhile(lambda pair: pair[0].lower() == pair[1].lower(), pairs)
            found[key] = replace(known, name=" ".join(word for word, _ in shared) or known.name)
    return (each for each in found.values() if each.name)


def _debits(session: Session, where: ColumnElement[bool]) -> Sequence[Any]:
    accounts = [each for each in accounts_by_id(session).values() if each.kind == "real"]
    if not accounts:
        return ()
    how = col(EntryRow.booking_type) + " " + col(EntryRow.memo)
    latest = (
        select(_NAME, _NUMBER, how, col(EntryRow.day), col(EntryRow.account_id))
        .where(text("amount_minor < 0"), where, _NAME != "")
        .where((col(EntryRow.account_id) + 0).in_([each.id for each in accounts]))
        .where(_NUMBER.not_in([each.number for each in accounts if each.number]))
        .order_by(col(EntryRow.day).desc())
        .limit(MAX_DEBITS)
    )
    return session.connection().execute(latest).all()
