"""All that was paid or may yet be: ledger entries, statement rows, orders, bills and schedules."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import takewhile
from typing import ClassVar, Literal, NamedTuple

from sqlmodel import Session

from hitl_desktop.bank.bills.standing import bill_rows
from hitl_desktop.bank.bills.tables import BillRow
from hitl_desktop.bank.payees import saved_accounts
from hitl_desktop.bank.payments.booking_types import Automatic, automatic_in
from hitl_desktop.bank.payments.debits import Booked, debits_to, paid_accounts, rows_of_amount
from hitl_desktop.bank.payments.matches import holders, matches_by_debt, with_verdict
from hitl_desktop.bank.payments.orders import OPEN, Order, OrderState, all_orders
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.schedules import Schedule, all_schedules
from hitl_desktop.core.account_ids import account_key
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.reference import payee_key, same_payee
from hitl_desktop.engine.storage.memo import remembered
from hitl_desktop.engine.storage.settings import StoredSetting

RecordState = OrderState | Literal["scheduled", "lost", "marked paid", "collected"]
"""A restore removed a `lost` order. The last two are bills that say, or are said, to be settled."""

_START_LETTERS = 20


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


@remembered
def instalments(session: Session) -> Mapping[str, Schedule]:
    """The schedule that made each record, by the record's id."""
    return {step.record: each for each in all_schedules(session) for step in each.paid}


@remembered
def known_accounts(session: Session) -> Mapping[str, str]:
    """The names of the saved accounts, and of every number that was ever paid."""
    meant = (each.payment for each in all_orders(session) if each.state in (*OPEN, "paid"))
    ordered = {each.to_number: each.to_name for each in meant if each.to_number}
    return paid_accounts(session) | ordered | saved_accounts(session)


@remembered
def names_of(session: Session, name: str, number: str) -> tuple[str, ...]:
    """Every name that this account is known by."""
    billed = _billers_by_account(session).get(account_key(number), ()) if number else ()
    known = (name, known_accounts(session).get(number), *billed)
    return tuple({payee_key(each): each for each in known if each}.values())


@remembered
def to_payee(session: Session, name: str, number: str) -> Sequence[Record]:
    """What went to this account or to any name that it is known by, oldest first."""
    names, recorded = names_of(session, name, number), _recorded(session)
    nearby = [
        each for e in (account_key(number), *map(_start, names)) for each in recorded.get(e, ())
    ]
    records = {e.id: completed(session, e) for e in nearby if _is_to(e.payment, names, number)}
    # A practice bill that is paid stands for its rows of the ledger.
    ledgers = [
        (each.day, each.payment.to_number, each.payment.amount_minor)
        for each in records.values()
        if each.id.startswith("bill:") and each.state == "paid"
    ]
    for row in _unmatched(session, debits_to(session, names, number)):
        if (posted := (row.day, row.payment.to_number, row.payment.amount_minor)) in ledgers:
            ledgers.remove(posted)
        else:
            records[row.id] = row
    return sorted(records.values(), key=lambda e: (e.day, not e.id.startswith("transaction:")))


def billed_before(session: Session, payment: Payment) -> str:
    """The account on this payee's latest earlier bill that did not show this one's too."""
    theirs = _bills_by_payee(session).get(payee_key(payment.to_name), [])
    earlier = list(takewhile(lambda each: each.id != payment.bill_id, theirs))
    for row in reversed(earlier) if len(earlier) < len(theirs) else ():
        # A file that disagrees with itself vouches only for the account that the person chose.
        others = () if row.reading["warnings"] else row.reading["proposals"].get("iban", ())
        shown = [row.account, *(each["value"] for each in others)]
        if account_key(payment.to_number) not in map(account_key, shown):
            return row.account
    return ""


def of_amount(session: Session, payment: Payment, today: date) -> list[Record]:
    """Recent debits of its amount, to anyone."""
    return list(_unmatched(session, rows_of_amount(session, -payment.amount_minor, today)))


def scheduled_near(session: Session, payment: Payment, today: date) -> Iterator[Record]:
    """For each other schedule to this payee, its unpaid date nearest to the payment's."""
    day = payment.execution_date or today
    for each in _schedules_to(session, payment.to_name, payment.to_number):
        if each.next and each.row.id != payment.schedule_id:
            last = max(day, each.next) + timedelta(366)
            days = takewhile(last.__ge__, each.unpaid_dates())
            nearest = min(days, key=lambda other: abs(other - day))
            yield Record(f"schedule:{each.row.id}", "scheduled", nearest, each.terms)


def completed(session: Session, record: Record) -> Record:
    """With its bill's due date and its schedule, which an order does not store."""
    known: dict[str, object] = {}
    if record.id.startswith("payment:") and record.payment.bill_id:
        bill = bill_rows(session).get(record.payment.bill_id)
        known |= {"due": bill[0].due} if bill else {}
    elif schedule := instalments(session).get(record.id):
        known |= {"schedule_id": schedule.row.id, "every": schedule.terms.every}
    return replace(record, payment=record.payment.model_copy(update=known)) if known else record


def record_of(order: Order) -> Record:
    state = "paid" if order.is_confirmed else order.state
    return Record(
        f"payment:{order.row.id}", state, order.day, order.payment, None, order.return_reason
    )


def _is_to(payment: Payment, names: Iterable[str], number: str) -> bool:
    is_same_account = number and account_key(payment.to_number) == account_key(number)
    return bool(is_same_account) or any(same_payee(each, payment.to_name) for each in names)


def _start(name: str) -> str:
    """What two spellings of a name share, even if a bank has cut one."""
    return f"name:{payee_key(name)[:_START_LETTERS]}"


def _unmatched(session: Session, rows: Iterable[Booked]) -> Iterator[Record]:
    """An order stands for its own row."""
    taken, bills = holders(session), bill_rows(session)
    for entry, payment in rows:
        record, held = f"transaction:{entry.id}", taken.get(entry.id)
        automatic = automatic_in(f"{entry.booking_type} {entry.memo}")
        if not held:
            yield Record(record, "paid", entry.day, payment, automatic)
        elif (bill_id := held[0].debt_id) in bills:
            about = bills[bill_id][1].model_dump(include={"bill_id", "invoice_number", "due"})
            backs = with_verdict(matches_by_debt(session)[bill_id], "returned")
            back = next((each.reason for each in backs if each.day >= entry.day), None)
            state: RecordState = "returned" if back else "paid"
            yield Record(
                record, state, entry.day, payment.model_copy(update=about), automatic, back
            )


@remembered
def _schedules_to(session: Session, name: str, number: str) -> list[Schedule]:
    return [each for each in all_schedules(session) if _is_to(each.terms, [name], number)]


@remembered
def _bills_by_payee(session: Session) -> Mapping[str, list[BillRow]]:
    found = defaultdict(list)
    for row, _ in bill_rows(session).values():
        if row.account and row.exemption in (None, "paid"):
            found[payee_key(row.payee)].append(row)
    return found


@remembered
def _billers_by_account(session: Session) -> Mapping[str, list[str]]:
    found = defaultdict(list)
    for row, _ in bill_rows(session).values():
        found[account_key(row.account)].append(row.payee)
    return found


@remembered
def _recorded(session: Session) -> Mapping[str, list[Record]]:
    """Under both the account's key and the start of the name."""
    lost = Restored.load(session).lost.items()
    found = defaultdict(list)
    for each in (
        *(record_of(each) for each in all_orders(session) if not each.is_withdrawn),
        *(Record(f"payment:{id_}", "lost", day, payment) for id_, (day, payment) in lost),
        *_settled_bills(session),
    ):
        for key in filter(
            None, (account_key(each.payment.to_number), _start(each.payment.to_name))
        ):
            found[key].append(each)
    return found


@remembered
def _settled_bills(session: Session) -> list[Record]:
    said: dict[str | None, RecordState] = {"paid": "marked paid", "direct_debit": "collected"}
    return [
        Record(f"bill:{row.id}", state, local_date(row.paid_ms or row.created_ms), payment)
        for row, payment in bill_rows(session).values()
        if (state := "paid" if row.paid_ms else said.get(row.exemption))
    ]
