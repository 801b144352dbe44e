"""The name, IBAN and address of the person who pays, where no statement gave them."""

import re
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from sqlmodel import Session

from hitl_desktop.bank.accounts import match_account, own_accounts, require_account
from hitl_desktop.bank.payees import find_payee
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.resolve import paying_account
from hitl_desktop.bank.payments.sepa import (
    MAX_NAME_LENGTH,
    basic_latin,
    leaves_the_eea,
    may_be_sepa,
    sepa_obstacle,
)
from hitl_desktop.bank.tables import AccountRow
from hitl_desktop.core.account_ids import grouped
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.iban import looks_like_iban, valid_iban
from hitl_desktop.core.text import name_key, single_line
from hitl_desktop.engine.approvals import audit

# Groups after the first have a digit, so a name that follows the IBAN is not taken for a part.
_TYPED_IBAN = re.compile(
    r"(?i)(?:\biban\W*)?\b([a-z]{2}\d\d ?[a-z0-9]{4,30}(?: (?=[a-z]{0,3}\d)[a-z0-9]+)*)"
)
_ADDRESS = re.compile(
    r"(?P<street>.{1,70}), *(?:(?P<code>\S*\d\S*(?: [A-Z]{2}| \d\w*)?) )?(?P<town>[^,\d]{3,35}?)"
    r"(?: (?P<code_after>\w*\d[\w ]*))?(?:, *(?P<country>[A-Z]{2}))?"
)


class Address(NamedTuple):
    postcode: str
    town: str
    country: str
    street: str


class NoAddress(Refusal):
    def __init__(self, account: str, payee: str) -> None:
        super().__init__(
            "no_payer_address",
            f"A SEPA file for {payee} must carry your address, since it leaves the EEA. Give it "
            f'once: payments payer --account "{account}" --address "Street 1, 12345 Town"',
        )
        self.account = account


def read_address(text: str, iban: str) -> Address:
    """The country is the account's, unless the text ends in another."""
    if not (found := _ADDRESS.fullmatch(" ".join(text.split()))):
        raise Refusal("bad_address", "Write the address as in: Hauptstrasse 5, 10115 Berlin, DE")
    code = (found["code"] or found["code_after"] or "")[:16]
    town, street = (basic_latin(found[each], iban) for each in ("town", "street"))
    return Address(basic_latin(code, iban), town[:35], found["country"] or iban[:2], street[:70])


def address_for(session: Session, payment: Payment) -> Address | None:
    """None where a SEPA file needs none."""
    if sepa_obstacle(payment) or not leaves_the_eea(payment):
        return None
    account = require_account(own_accounts(session), payment.from_name)
    if not account.address:
        raise NoAddress(account.name, payment.to_name)
    return read_address(account.address, payment.from_number)


def lacks_iban(account: AccountRow) -> bool:
    return not looks_like_iban(account.number)


def lacks_payer(account: AccountRow, payment: Payment) -> bool:
    """Only a SEPA payment names its payer, so no other needs the answer."""
    has_no_iban = lacks_iban(account) and account.currency != "EUR"
    is_complete = account.holder and not lacks_iban(account)
    return payment.is_real and may_be_sepa(payment) and not has_no_iban and not is_complete


def split_payer(answer: str) -> tuple[str, str]:
    """The name and the IBAN in one typed line, in either order. What it lacks is empty."""
    match = _TYPED_IBAN.search(answer)
    name = answer.replace(match[0], " ") if match else answer
    return " ".join(name.strip(" ,;:/-\r\n\t").split()), match[1] if match else ""


def payers_account(
    accounts: Sequence[AccountRow], name: str | None, iban: str
) -> AccountRow | None:
    """The named account, else the one with this IBAN, else the one that lacks an IBAN."""
    if name:
        return require_account(accounts, name)
    fitting = [
        each for each in accounts if not iban or (lacks_iban(each) and each.currency == "EUR")
    ]
    if owner := iban and match_account(accounts, iban):
        return owner
    return paying_account(fitting, None, None) if fitting else None


def set_payer(
    session: Session,
    account: AccountRow | None,
    *,
    name: str,
    iban: str,
    currency: str,
    actor: str,
    now_ms: int,
    address: str = "",
) -> AccountRow:
    """Complete an account or, without one, open it in `currency`. Empty values are skipped."""
    name = single_line(name, what="name", max_length=MAX_NAME_LENGTH)
    number = valid_iban(iban) if iban.strip() else ""
    owner = match_account(own_accounts(session), number) if number else None
    if account is None:
        account = owner or _new_account(session, number, currency)
    elif number and number != account.number:
        if owner is not None:
            raise Refusal("iban_taken", f"That is the IBAN of your account {owner.name}.")
        if not lacks_iban(account):
            message = f"{account.name} already has the IBAN {grouped(account.number)}."
            raise Refusal("iban_known", message)
        account.number = number
    account.holder = name or account.holder
    if not account.holder:
        raise Refusal("no_payer_name", "Give the account holder's name too.")
    if lacks_iban(account):
        raise Refusal("no_payer_iban", "Give the account's IBAN too.")
    if address.strip():
        read_address(address, account.number)
        account.address = " ".join(address.split())
    details = {"account": account.name, "holder": account.holder, "number": account.number}
    audit.record(session, now_ms, actor, "payer_set", details)
    return account


def _new_account(session: Session, number: str, currency: str) -> AccountRow:
    accounts = own_accounts(session)
    names = (f"Account {number[-4:]}{f' ({n})' if n > 1 else ''}" for n in count(1))
    name = next(n for n in names if not (match_account(accounts, n) or find_payee(session, n)))
    account = AccountRow(
        name=name, name_key=name_key(name), number=number, currency=currency, kind="real"
    )
    session.add(account)
    return account
