"""A SimpleFIN server's account set, in version 1 or 2 of the protocol."""

import hashlib
import json
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from hitl_desktop.bank.formats.statements.records import (
    Balance,
    Reading,
    Row,
    Statement,
    UnreadableFile,
    tidy,
    tidy_name,
)
from hitl_desktop.core.currencies import DECIMALS
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.money import Money

FORMAT = "SimpleFIN"

_MAX_MESSAGES = 10
_Time = Annotated[int, Field(ge=0, lt=2**33)]


class _Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Transaction(_Part):
    id: str
    posted: _Time
    amount: Decimal
    description: str | None = None
    payee: str | None = None
    memo: str | None = None
    pending: bool | None = None


class _Bank(_Part):
    """An `org` in version 1, and a connection in version 2."""

    conn_id: str = ""
    domain: str | None = None
    name: str | None = None
    org_name: str | None = None


class _Account(_Part):
    id: str
    name: str
    currency: str
    balance: Decimal
    balance_date: _Time = Field(alias="balance-date")
    org: _Bank | None = None
    conn_id: str = ""
    transactions: list[_Transaction] | None = None


class _Error(_Part):
    code: str = ""
    msg: str = ""
    conn_id: str | None = None
    account_id: str | None = None

    def concerns(self, account: _Account) -> bool:
        return self.conn_id in (None, account.conn_id) and self.account_id in (None, account.id)


class _AccountSet(_Part):
    accounts: list[_Account]
    errors: list[str] = []
    errlist: list[_Error] | None = None
    connections: list[_Bank] = []


def read_simplefin(data: bytes, first_day: date, last_day: date) -> Reading:
    """The days are those that were asked for. The warnings are the server's own messages."""
    try:
        reply = _AccountSet.model_validate(json.loads(data, parse_float=Decimal))
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"])) or "accounts"
        raise UnreadableFile(f"The server's reply has no valid {place}.") from None
    except (ValueError, RecursionError):
        raise UnreadableFile("The server's reply is cut off, or is not SimpleFIN.") from None
    errors = reply.errlist or [_Error(msg=each) for each in reply.errors]
    errors = [each for each in errors if each.code != "gen.api"]  # Those are for developers.
    messages = dict.fromkeys(tidy(each.msg or each.code) for each in errors[:_MAX_MESSAGES])
    reading = Reading(FORMAT, warnings=list(messages))
    banks = {each.conn_id: each for each in reply.connections}
    for account in reply.accounts:
        if account.currency.upper() not in DECIMALS:  # Such as miles, points or coins.
            continue
        statement = _statement(account, banks.get(account.conn_id) or account.org or _Bank())
        statement.is_partial = any(each.concerns(account) for each in errors)
        day = min(_day(account.balance_date), last_day)
        with suppress(Refusal):  # A broker's has parts of a cent, and must not stop the others.
            balance = Money.from_decimal(account.balance, statement.currency)
            statement.closing = Balance(balance.decimal, day)
        # A bank that the server has not reached lately says nothing of the days since.
        statement.period = first_day, max(first_day, day)
        reading.left_out += len(account.transactions or ()) - len(statement.rows)
        reading.statements.append(statement)
    return reading


def _statement(account: _Account, bank: _Bank) -> Statement:
    """An id is unique only within its bank. A pending row is left for the day on which it posts."""
    owner = account.conn_id or bank.domain or bank.name
    key = hashlib.sha256(json.dumps([owner, account.id]).encode()).hexdigest()[:16]
    name, bank_name = tidy(account.name), tidy(bank.org_name or bank.name or bank.domain or "")
    name = name if bank_name.lower() in name.lower() else f"{bank_name} {name}"
    booked = {e.id: e for e in account.transactions or () if e.posted and not e.pending}
    rows = [_row(line, each) for line, each in enumerate(booked.values(), start=1)]
    rows.sort(key=lambda each: each.day)
    return Statement(name=name, currency=tidy(account.currency).upper(), rows=rows, feed_key=key)


def _row(line: int, given: _Transaction) -> Row:
    name = tidy_name(given.description or given.payee or "")
    memo = tidy(given.memo or "")
    day, memo = _day(given.posted), "" if memo == name else memo
    return Row(line, day, given.amount, name, memo, bank_id=tidy(given.id))


def _day(time: int) -> date:
    """Servers stamp a row with midnight or noon in UTC, so a local day would be the wrong one."""
    return datetime.fromtimestamp(time, UTC).date()
