"""All that was paid or may yet be: ledger entries, statement rows, orders, bills and schedules."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import Any, ClassVar, Literal, NamedTuple

from sqlalchemy import CursorResult, Executable, LargeBinary, and_, bindparam, cast, func, or_, text
from sqlmodel import Session, col, select

from hitl_desktop.bank.accounts import own_accounts
from hitl_desktop.bank.bills.tables import BillRow
from hitl_desktop.bank.payees import saved_accounts
from hitl_desktop.bank.payments.booking_types import Automatic, automatic_in
from hitl_desktop.bank.payments.orders import OPEN, Order, OrderState, all_orders
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.schedules import Schedule, all_schedules
from hitl_desktop.bank.tables import EntryRow
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.iban import compact
from hitl_desktop.core.reference import payee_key, same_payee
from hitl_desktop.engine.storage.settings import StoredSetting

RecordState = OrderState | Literal["scheduled", "lost", "marked paid", "collected"]
"""A restore removed a `lost` order. The last two are bills that say, or are said, to be settled."""

_MAX_ENTRIES = 500
_SIEVE_LETTERS = 12
_NAME, _NUMBER = col(EntryRow.counterparty), col(EntryRow.counterparty_number)
# Building a query takes longer than running it, so each is built once.
# This form makes SQLite take `entry_by_payee`, and not the index of a whole account.
_IS_DEBIT = and_(
    text("amount_minor < 0"), (col(EntryRow.account_id) + 0).in_(bindparam("accounts"))
)
_PAID_ACCOUNTS = select(_NUMBER, _NAME).distinct().where(_IS_DEBIT, _NUMBER > "")
_NAMELESS = select(col(EntryRow.id)).where(
    _IS_DEBIT, _NUMBER.in_([""]), col(EntryRow.amount_minor) == bindparam("minor")
)
_BY_IDS = select(EntryRow).where(col(EntryRow.id).in_(bindparam("ids"))).order_by(col(EntryRow.id))
_BILLS = select(BillRow)


@dataclass(frozen=True, slots=True)
class Record:
    id: str
    """Such as `transaction:12`, `payment:pay_…` or `bill:bill_…`."""
    state: RecordState
    day: date
    payment: Payment
    automatic: Automatic | None = None
    return_reason: str | None = None


class Gap(NamedTuple):
    """Days whose payments are unknown, until statements with a later import id show them."""

    first: date
    last: date
    after_import: int


class Restored(StoredSetting):
    """What a workspace knows of the time between its backup and the restore."""

    key: ClassVar[str] = "restored"

    lost: dict[str, tuple[date, Payment]] = {}  # noqa: RUF012
    """By id, the orders of that time that the bank may have."""
    has_gap: bool = False
    """The replaced file could not be read, and some account is not `covered` yet."""
    gaps: list[Gap] = []  # noqa: RUF012
    covered: list[int] = []  # noqa: RUF012
    """The ids of the accounts whose statements show every gap."""


class History:
    """Reads each part once, so that checking many payments costs little more than one."""

    def __init__(self, session: Session, now_ms: int) -> None:
        self.session, self.now_ms, self.today = session, now_ms, local_date(now_ms)
        self.accounts = {each.id: each for each in own_accounts(session)}
        self.orders = all_orders(session)
        self.restored = Restored.load(session)
        self._by_payee: dict[tuple[str, str], list[Record]] = {}

    @cached_property
    def bills(self) -> dict[str | None, BillRow]:
        return {each.id: each for each in self.session.exec(_BILLS)}

    @cached_property
    def schedules(self) -> list[Schedule]:
        return all_schedules(self.session)

    @cached_property
    def instalments(self) -> dict[str, Schedule]:
        """The schedule that made each record, by the record's id."""
        return {step.record: each for each in self.schedules for step in each.paid}

    @cached_property
    def saved_accounts(self) -> dict[str, str]:
        return saved_accounts(self.session)

    @cached_property
    def known_accounts(self) -> dict[str, str]:
        """Those, and every number that was ever paid."""
        known = dict(self._rows(_PAID_ACCOUNTS).all())
        meant = (each.payment for each in self.orders if each.state in (*OPEN, "paid"))
        return known | {each.to_number: each.to_name for each in meant} | self.saved_accounts

    def to_payee_of(self, payment: Payment) -> list[Record]:
        """What went to this account or to any name that it is known by, oldest first."""
        _, number = key = payment.to_name, payment.to_number
        if key not in self._by_payee:
            names = self._names_of(payment)

            def is_theirs(name: str, their_number: str) -> bool:
                return their_number == number or any(same_payee(each, name) for each in names)

            recorded = [r for party, rs in self._recorded.items() if is_theirs(*party) for r in rs]
            ids = self._newest_debits(names, number, is_theirs)
            found = [*self._entries(ids - self._matched_entries, recorded), *recorded]
            self._by_payee[key] = sorted(found, key=lambda each: each.day)
        return self._by_payee[key]

    def scheduled_near(self, payment: Payment) -> Iterator[Record]:
        """For each other schedule to this payee, its unpaid date nearest to the payment's."""
        day = payment.execution_date or self.today
        for each in self.schedules:
            terms = each.terms
            is_theirs = terms.to_number == payment.to_number or same_payee(
                terms.to_name, payment.to_name
            )
            if is_theirs and each.next and each.row.id != payment.schedule_id:
                last = max(day, each.next) + timedelta(366)
                days = takewhile(last.__ge__, each.unpaid_dates())
                nearest = min(days, key=lambda other: abs(other - day))
                yield Record(f"schedule:{each.row.id}", "scheduled", nearest, terms)

    def perhaps_to_payee_of(self, payment: Payment) -> list[Record]:
        """An account with no known name cannot be told from a debit that has only a name."""
        if any(compact(each) != payment.to_number for each in self._names_of(payment)):
            return []
        ids = set(self._rows(_NAMELESS, minor=-payment.amount_minor).scalars())
        return list(self._entries(ids - self._matched_entries, []))

    def _names_of(self, payment: Payment) -> list[str]:
        number = payment.to_number
        billed = (each.payee for each in self.bills.values() if each.account == number)
        known = (payment.to_name, self.known_accounts.get(number), *billed)
        return list({payee_key(each): each for each in known if each}.values())

    def _rows(self, query: Executable, **values: object) -> CursorResult[*tuple[Any, ...]]:
        self.session.flush()
        return self.session.connection().execute(query, {"accounts": list(self.accounts), **values})

    @cached_property
    def _matched_entries(self) -> set[int]:
        return {match.entry_id for each in self.orders for match in each.matched("paid")}

    def _newest_debits(
        self, names: Iterable[str], number: str, is_theirs: Callable[[str, str], bool]
    ) -> set[int]:
        # Any ASCII spelling of a name has its key's letters in order, which SQLite can sieve for.
        sieves = {
            f"name{n}": f"%{'%'.join(payee_key(each)[:_SIEVE_LETTERS])}%"
            for n, each in enumerate(names)
        }
        rows = self._rows(_perhaps_theirs(len(sieves)), number=number, **sieves)
        found = sorted(row[:2] for row in rows if is_theirs(row[2], row[3]))
        return {entry_id for _, entry_id in found[-_MAX_ENTRIES:]}

    def _entries(self, ids: set[int], recorded: list[Record]) -> Iterator[Record]:
        """Without the ledger's rows that a practice bill stands for."""
        bills = [
            (each.day, each.payment.to_number, -each.payment.amount_minor)
            for each in recorded
            if each.id.startswith("bill:") and each.state == "paid"
        ]
        for entry in self._rows(_BY_IDS, ids=list(ids)) if ids else ():
            if (booked := (entry.day, entry.counterparty_number, entry.amount_minor)) in bills:
                bills.remove(booked)
            else:
                account = self.accounts[entry.account_id]
                payment = Payment(
                    amount_minor=-entry.amount_minor,
                    currency=account.currency,
                    from_name=account.name,
                    from_number=account.number,
                    to_name=entry.counterparty,
                    to_number=entry.counterparty_number,
                    memo=f"{entry.reference} {entry.memo}".strip(),
                )
                automatic = automatic_in(f"{entry.booking_type} {entry.memo}")
                yield Record(f"transaction:{entry.id}", "paid", entry.day, payment, automatic)

    @cached_property
    def _recorded(self) -> dict[tuple[str, str], list[Record]]:
        lost = self.restored.lost.items()
        records = [
            *(record_of(each) for each in self.orders if not each.is_withdrawn),
            *(Record(f"payment:{id_}", "lost", day, payment) for id_, (day, payment) in lost),
            *filter(None, map(_record_of_bill, self.bills.values())),
        ]
        by_party = defaultdict(list)
        for record in map(self.completed, records):
            by_party[record.payment.to_name, record.payment.to_number].append(record)
        return by_party

    def completed(self, record: Record) -> Record:
        """With its bill's due date and its schedule, which an order does not store."""
        known: dict[str, object] = {}
        if bill := self.bills.get(record.payment.bill_id):
            known["due"] = bill.due
        if schedule := self.instalments.get(record.id):
            known |= {"schedule_id": schedule.row.id, "every": schedule.terms.every}
        return replace(record, payment=record.payment.model_copy(update=known)) if known else record


@lru_cache(maxsize=16)
def _perhaps_theirs(name_count: int) -> Executable:
    may_be = or_(
        bindparam("number") == _NUMBER,
        func.length(_NAME) != func.length(cast(_NAME, LargeBinary)),
        *(_NAME.like(bindparam(f"name{n}")) for n in range(name_count)),
    )
    return select(col(EntryRow.day), col(EntryRow.id), _NAME, _NUMBER).where(_IS_DEBIT, may_be)


def record_of(order: Order) -> Record:
    return Record(
        f"payment:{order.row.id}", order.state, order.day, order.payment, None, order.return_reason
    )


def payment_of(bill: BillRow) -> Payment:
    """With no paying account."""
    return Payment(
        amount_minor=bill.amount_minor or 0,
        currency=bill.currency,
        from_name="",
        from_number="",
        to_name=bill.payee,
        to_number=bill.account,
        memo=bill.reference,
        bill_id=bill.id,
        invoice_number=bill.number,
        due=bill.due,
    )


def _record_of_bill(bill: BillRow) -> Record | None:
    said: dict[str | None, RecordState] = {"paid": "marked paid", "direct_debit": "collected"}
    state = "paid" if bill.paid_ms else said.get(bill.exemption)
    day = local_date(bill.paid_ms or bill.created_ms)
    return Record(f"bill:{bill.id}", state, day, payment_of(bill)) if state else None
