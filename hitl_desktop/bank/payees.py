"""The people and firms that can be paid by name. Only the person makes one trusted."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlmodel import Session, col, select

from hitl_desktop.bank.accounts import accounts_by_id, match_account, own_accounts
from hitl_desktop.bank.tables import AccountRow, PayeeRow
from hitl_desktop.core.account_ids import (
    checked_account,
    grouped,
    looks_like_account,
    nearly_matches,
)
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.phrases import Phrase, verbatim
from hitl_desktop.core.review import Finding
from hitl_desktop.core.text import name_key, single_line
from hitl_desktop.engine.approvals import audit
from hitl_desktop.engine.approvals.requests import Decider
from hitl_desktop.engine.storage.memo import remembered, snapshot

MAX_NAME_CHARS = 70

_LOOKALIKE_SCRIPTS = {"LATIN", "CYRILLIC", "GREEK"}


@remembered
def all_payees(session: Session) -> Sequence[PayeeRow]:
    """Only to be read."""
    return snapshot(session, select(PayeeRow).order_by(col(PayeeRow.name_key)))


def find_payee(session: Session, name: str) -> PayeeRow | None:
    """Only to be read."""
    key = name_key(name)
    return next((each for each in all_payees(session) if each.name_key == key), None)


def require_payee(session: Session, name: str) -> PayeeRow:
    payee = find_payee(session, name)
    if payee is None:
        known = ", ".join(each.name for each in all_payees(session)) or "none yet"
        raise Refusal("unknown_payee", f"There is no payee {name!r}. Payees: {known}.")
    return session.get_one(PayeeRow, payee.id)


def free_name(session: Session, name: str, renaming: AccountRow | None = None) -> str:
    """The name, tidied, if it poses as no account, payee or account number."""
    name = " ".join(single_line(name, what="name", max_length=MAX_NAME_CHARS).split())
    if not name_key(name):
        raise Refusal("bad_name", "The name is empty.")
    if looks_like_account(name):
        raise Refusal("bad_name", "A name cannot look like an account number.")
    if any(_mixes_alphabets(word) for word in name.split()):
        raise Refusal("bad_name", f"The name {name!r} mixes alphabets that look alike.")
    if find_payee(session, name) or match_account(own_accounts(session), name) not in (
        None,
        renaming,
    ):
        raise Refusal("name_taken", f"There is already an account or payee named {name}.")
    return name


def payee_number(session: Session, text: str) -> str:
    """Empty for one who is paid by name alone."""
    number = checked_account(text)
    if own := match_account(own_accounts(session), number):
        raise Refusal("own_account", f"That is the number of your own account {own.name}.")
    return number


@remembered
def saved_accounts(session: Session) -> dict[str, str]:
    """The names of payees and own accounts, by number."""
    saved = {each.number: each.name for each in all_payees(session) if each.number}
    return saved | {e.number: e.name for e in accounts_by_id(session).values() if e.number}


def with_accounts(finding: Finding, earlier: str, now: str) -> Finding:
    """To show side by side, with what to do about a changed account."""
    before, after = (verbatim(grouped(each)) for each in (earlier, now))
    return replace(finding, advice=Phrase("advice.phone"), earlier=before, now=after)


def lookalikes(number: str, known: Mapping[str, str]) -> list[Finding]:
    return [
        Finding.of(
            "iban_near_match", "warning", f"account:{other}", name=name, number=grouped(other)
        )
        for other, name in known.items()
        if nearly_matches(number, other)
    ]


def set_trust(
    session: Session, name: str, number: str, trusted: bool, by: Decider, now_ms: int
) -> None:
    """`number` is the one that the person saw, since trust is for an account and not a name."""
    payee = require_payee(session, name)
    if trusted and payee.number != number:
        raise Refusal("payee_changed", f"The number of {payee.name} has changed. Check it again.")
    payee.trusted = trusted
    event = "payee_trusted" if trusted else "payee_untrusted"
    details = {"name": payee.name, "number": payee.number, "via": by.via}
    audit.record(session, now_ms, by.name, event, details)


def _mixes_alphabets(word: str) -> bool:
    scripts = {unicodedata.name(letter, "").partition(" ")[0] for letter in word}
    return len(scripts & _LOOKALIKE_SCRIPTS) > 1
