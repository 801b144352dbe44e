"""Accounts, transactions and payees for the front ends, and what only the person may set."""

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, select

from hitl_desktop.bank import payees
from hitl_desktop.bank.accounts import balance_of, own_accounts
from hitl_desktop.bank.entries import EntryFilter, conditions
from hitl_desktop.bank.limits import Limits, set_limits
from hitl_desktop.bank.payments.paid_before import not_saved
from hitl_desktop.bank.spending.categories import merchant_key
from hitl_desktop.bank.spending.merchants import name_as_written
from hitl_desktop.bank.statements.upkeep import change_account, delete_account
from hitl_desktop.bank.tables import AccountRow, EntryRow
from hitl_desktop.core.account_ids import AccountType, grouped
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.money import Money
from hitl_desktop.engine.loop import runs
from hitl_desktop.engine.loop.calls import Next
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.services.driver import drive
from hitl_desktop.engine.services.service import Service
from hitl_desktop.engine.services.views import Amount, Receipt, View

_NEWEST_FIRST = (col(EntryRow.day).desc(), col(EntryRow.id).desc())


class Account(View):
    name: str
    number: str
    kind: AccountType
    currency: str
    balance: Amount | None
    balance_date: date | None


@dataclass(frozen=True, slots=True)
class Entry:
    """A transaction. There can be a great many, so it is lighter than a `View`."""

    id: str
    account: str
    date: date
    money: Money
    counterparty: str
    memo: str
    category: str
    merchant: str

    @property
    def name(self) -> str:
        """Readable. `counterparty` is the bank's text."""
        return name_as_written(self.merchant, self.counterparty or self.memo, self.category)

    def as_json(self) -> dict[str, str]:
        return {
            "id": self.id,
            "account": self.account,
            "date": self.date.isoformat(),
            "amount": str(self.money.decimal),
            "currency": self.money.currency,
            "counterparty": self.counterparty,
            "memo": self.memo,
            "category": self.category,
        }


@dataclass(frozen=True, slots=True)
class Payee:
    name: str
    number: str
    trusted: bool
    last_paid: date | None = None
    """Set for one who is not saved, and whom only the statements show."""


class Banking(Service):
    async def accounts(self) -> list[Account]:
        return await self._workspace.read(lambda t: list(map(_account, own_accounts(t.session))))

    async def transactions(self, matching: EntryFilter) -> list[Entry]:
        """Newest first."""
        return await self._workspace.read(
            lambda t: _entries(t.session, *conditions(t.session, matching))
        )

    async def transaction_ids(self, matching: EntryFilter) -> Sequence[int]:
        """Newest first, for paging: with OFFSET, each page would search and sort all rows again."""

        def read(transaction: Transaction) -> Sequence[int]:
            session = transaction.session
            found = select(EntryRow.id).where(*conditions(session, matching))
            return array("q", session.connection().scalars(found.order_by(*_NEWEST_FIRST)))

        return await self._workspace.read(read)

    async def transactions_with(self, ids: Sequence[int]) -> list[Entry]:
        return await self._workspace.read(
            lambda t: _entries(t.session, col(EntryRow.id).in_(list(ids)))
        )

    async def payees(self) -> list[Payee]:
        return await self._workspace.read(
            lambda t: [Payee(p.name, p.number, p.trusted) for p in payees.all_payees(t.session)]
        )

    async def paid_before(self) -> list[Payee]:
        """Those that can be paid by name although they are not saved."""

        def read(t: Transaction) -> list[Payee]:
            return [Payee(e.name, e.number, False, e.last_day) for e in not_saved(t.session)]

        return await self._workspace.read(read)

    async def change_account(
        self,
        name: str,
        *,
        new_name: str | None = None,
        balance: Decimal | None = None,
        kind: AccountType | None = None,
    ) -> Account:
        """`balance` is today's."""
        changes, person = (new_name, balance, kind), self._person
        return await self._workspace.write(
            lambda t: _account(change_account(t.session, name, *changes, person, t.now_ms))
        )

    async def delete_account(self, name: str) -> int:
        """Returns how many transactions went with it."""
        await self._workspace.backups.make()
        return await self._change(delete_account, name)

    async def set_trust(self, payee: Payee, *, trusted: bool) -> None:
        await self._change(payees.set_trust, payee.name, payee.number, trusted)

    async def ask_to_add_payee(self, name: str, number: str) -> None:
        """Make the request that the assistant's call would. Bad input leaves no chat behind."""

        def ask(transaction: Transaction) -> Next:
            checked = payees.free_name(transaction.session, name)
            account = payees.payee_number(transaction.session, number.strip())
            arguments = {"name": checked, "account_number": account}
            message = f"Add the payee {checked}, {grouped(account)}".removesuffix(", ")
            return runs.start_call(transaction, message, "add_payee", arguments)

        await drive(self._workspace, ask)

    async def ask_to_remove_payee(self, payee: Payee) -> None:
        await self._call(f"Remove the payee {payee.name}", "delete_payee", {"name": payee.name})

    async def categorize(self, entry: Entry, category: str, *, whole_merchant: bool) -> Receipt:
        name = (entry.counterparty or entry.memo)[:80]
        merchant = merchant_key(entry.counterparty, entry.memo)
        which = {"merchant": merchant} if whole_merchant else {"transaction_ids": [int(entry.id)]}
        what = "everything" if whole_merchant else "one transaction"
        return await self._categorize(f"{what} of {name}", category, which)

    async def categorize_merchant(self, merchant: str, category: str) -> Receipt:
        return await self._categorize(f"everything of {merchant}", category, {"merchant": merchant})

    async def _categorize(self, what: str, category: str, which: Mapping[str, object]) -> Receipt:
        arguments = {"category": category, **which}
        run = await self._call(f"Put {what} in {category}", "categorize_transactions", arguments)
        if run.receipts[0].status != "completed":
            raise Refusal("refused", run.receipts[0].message)
        return run.receipts[0]

    async def limits(self) -> Limits:
        return await self._workspace.read(lambda t: Limits.load(t.session))

    async def set_limits(self, threshold: Decimal, daily_limit: Decimal) -> None:
        await self._change(set_limits, Limits.checked(threshold, daily_limit))


def _entries(session: Session, *where: ColumnElement[bool]) -> list[Entry]:
    accounts = {each.id: (each.name, each.currency) for each in own_accounts(session)}
    return [
        Entry(
            id=str(row.id),
            account=accounts[row.account_id][0],
            date=row.day,
            money=Money(row.amount_minor, accounts[row.account_id][1]),
            counterparty=row.counterparty,
            memo=row.memo,
            category=row.category,
            merchant=row.merchant,
        )
        for row in session.connection().execute(
            select(EntryRow).where(*where).order_by(*_NEWEST_FIRST)
        )
    ]


def _account(row: AccountRow) -> Account:
    return Account(
        name=row.name,
        number=row.number,
        kind=row.type,
        currency=row.currency,
        balance=balance_of(row),
        balance_date=row.balance_day,
    )
