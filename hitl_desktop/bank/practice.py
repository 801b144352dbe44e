"""Opens the practice bank, with a few months of history that ends at the balances asked for."""

import random
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from sqlalchemy import insert
from sqlmodel import Session

from hitl_desktop.bank.accounts import own_accounts
from hitl_desktop.bank.bills.samples import add_sample_bills
from hitl_desktop.bank.ledger import OUTSIDE_ACCOUNT_ID
from hitl_desktop.bank.ledger_check import BANK_OPENED, history_digest
from hitl_desktop.bank.limits import PRACTICE_CURRENCY, Limits, practice_amount
from hitl_desktop.bank.spending.categories import TRANSFER, merchant_key
from hitl_desktop.bank.tables import AccountRow, EntryRow, PayeeRow, TransferRow
from hitl_desktop.core.clock import DAY_MS, local_date
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.money import Money
from hitl_desktop.core.paths import resource_path
from hitl_desktop.core.text import name_key
from hitl_desktop.engine.approvals import audit

# History stays clear of the last 24 hours, where the gate would count it.
_NEWEST_DAYS_AGO = 2


@dataclass(frozen=True, slots=True)
class PastPayment:
    days_ago: int
    account: str
    counterparty: str
    amount_minor: int
    memo: str
    category: str


@dataclass(frozen=True, slots=True)
class PracticeSetup:
    balance: Decimal | None = None
    threshold: Decimal | None = None
    daily_limit: Decimal | None = None
    extra_history: Sequence[PastPayment] = ()

    def limits(self) -> Limits:
        threshold = Limits().threshold if self.threshold is None else self.threshold
        return Limits.checked(
            threshold, threshold if self.daily_limit is None else self.daily_limit
        )


def open_bank(session: Session, setup: PracticeSetup, now_ms: int) -> None:
    if own_accounts(session):
        raise Refusal("bank_exists", "This data folder already has a practice bank.")
    data = tomllib.loads(resource_path("practice_bank.toml").read_text(encoding="utf-8"))
    balances = {each["name"]: _minor(each["balance"]) for each in data["accounts"]}
    if setup.balance is not None:
        balances["Checking"] = practice_amount(setup.balance, "balance").minor
    limits = setup.limits()
    limits.save(session)

    accounts = _add_accounts(session, data["accounts"], balances)
    session.add_all(PayeeRow(**each, name_key=name_key(each["name"])) for each in data["payees"])
    payments = [*_habitual(data["habits"], data["history_days"], now_ms), *setup.extra_history]
    payments += _balancing(payments, balances, data["history_days"] + 1)
    numbers = {each["name"]: each["number"] for each in data["accounts"] + data["payees"]}
    _post_history(session, payments, accounts, numbers, now_ms)
    add_sample_bills(session, PRACTICE_CURRENCY, now_ms)

    details = {"history": history_digest(session), "limits": limits.model_dump(mode="json")}
    audit.record(session, now_ms, audit.APP, BANK_OPENED, details)


def _add_accounts(
    session: Session, listed: list[dict[str, str]], balances: dict[str, int]
) -> dict[str, int]:
    outside = AccountRow(
        id=OUTSIDE_ACCOUNT_ID,
        name="Outside",
        name_key="",
        number="",
        currency=PRACTICE_CURRENCY,
        kind="outside",
        balance_minor=-sum(balances.values()),
    )
    own = [
        AccountRow(
            name=each["name"],
            name_key=name_key(each["name"]),
            number=each["number"],
            currency=PRACTICE_CURRENCY,
            kind="practice",
            balance_minor=balances[each["name"]],
        )
        for each in listed
    ]
    session.add_all([outside, *own])
    session.flush()
    return {account.name: account.id for account in own}


def _habitual(habits: list[dict[str, Any]], days: int, now_ms: int) -> Iterator[PastPayment]:
    chance = random.Random(0)
    for habit in habits:
        low, high = _minor(habit["amount"]), _minor(habit.get("up_to", habit["amount"]))
        for days_ago in range(_NEWEST_DAYS_AGO, days):
            if "day" in habit:
                due = local_date(now_ms - days_ago * DAY_MS).day == habit["day"]
            else:
                due = chance.randrange(habit["every_days"]) == 0
            if due:
                account, memo = habit.get("account", "Checking"), habit.get("memo", "")
                minor = chance.randint(low, high)
                yield PastPayment(days_ago, account, habit["with"], minor, memo, habit["category"])


def _balancing(
    payments: list[PastPayment], balances: dict[str, int], oldest_days_ago: int
) -> Iterator[PastPayment]:
    for account, balance in balances.items():
        gap = balance - sum(each.amount_minor for each in payments if each.account == account)
        gap += sum(each.amount_minor for each in payments if each.counterparty == account)
        if gap > 0:
            yield PastPayment(oldest_days_ago, account, "Opening balance", gap, "", TRANSFER)
        elif gap < 0:
            yield PastPayment(_NEWEST_DAYS_AGO, account, "Brokerage account", gap, "", TRANSFER)


def _post_history(
    session: Session,
    payments: list[PastPayment],
    accounts: dict[str, int],
    numbers: dict[str, str],
    now_ms: int,
) -> None:
    transfers, entries = [], []
    for transfer_id, payment in enumerate(sorted(payments, key=lambda p: -p.days_ago), start=1):
        time_ms = now_ms - payment.days_ago * DAY_MS
        sides = [
            (payment.account, payment.counterparty, payment.amount_minor, payment.category),
            (payment.counterparty, payment.account, -payment.amount_minor, TRANSFER),
        ]
        payer, payee = (name for name, *_ in sorted(sides, key=lambda side: side[2]))
        transfers.append(
            {
                "id": transfer_id,
                "call_id": None,
                "created_ms": time_ms,
                "from_account_id": accounts.get(payer, OUTSIDE_ACCOUNT_ID),
                "to_account_id": accounts.get(payee, OUTSIDE_ACCOUNT_ID),
                "to_number": numbers.get(payee, ""),
                "amount_minor": abs(payment.amount_minor),
                "unapproved": False,
            }
        )
        entries += [
            {
                "account_id": accounts.get(name, OUTSIDE_ACCOUNT_ID),
                "day": local_date(time_ms),
                "amount_minor": minor,
                "counterparty": other,
                "counterparty_number": numbers.get(other, ""),
                "memo": payment.memo,
                "merchant": merchant_key(other, payment.memo),
                "category": category,
                "transfer_id": transfer_id,
            }
            for name, other, minor, category in sides
        ]
    session.connection().execute(insert(TransferRow), transfers)
    session.connection().execute(insert(EntryRow), entries)


def _minor(amount: str) -> int:
    return Money.from_decimal(Decimal(amount), PRACTICE_CURRENCY).minor
