"""The stored bills. Only the person adds, changes or removes one; no tool can."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from typing import Literal

from sqlmodel import Session, col, delete, select

from hitl_desktop.bank.bills.tables import BillFileRow, BillPageRow, BillRow
from hitl_desktop.bank.bills.values import BLOCKING, STATE, fill_fields, state_question
from hitl_desktop.bank.formats.bills.reading import Exemption, Reading
from hitl_desktop.bank.payments.orders import Order, all_orders
from hitl_desktop.bank.payments.schedules import Schedule, all_schedules
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.ids import new_id
from hitl_desktop.core.money import Money
from hitl_desktop.engine.approvals import audit
from hitl_desktop.engine.approvals.requests import Decider

BillStatus = Literal[
    "overdue", "due", "incomplete", "prepared", "paid", "direct_debit", "credit_note"
]
Mark = Exemption | Literal["unpaid"]
"""Whether the person says that a bill needs paying. It overrides what the file says."""

PAYABLE: tuple[BillStatus, ...] = ("overdue", "due")


@dataclass(frozen=True, slots=True)
class Draft:
    """A file that was read. A stored bill's has its content only from `with_file`."""

    reading: Reading
    file_name: str = ""
    file_sha256: str | None = None
    content: bytes = field(default=b"", repr=False)
    pages: tuple[bytes, ...] = field(default=(), repr=False)
    text: str = field(default="", repr=False)


EMPTY_FORM = Draft(Reading("form"))


@dataclass(frozen=True, slots=True)
class StoredBill:
    row: BillRow
    status: BillStatus
    order: Order | None
    return_reason: str | None = None
    """Why its last payment came back, while it has no other."""
    schedule: Schedule | None = None
    """What will pay it, in the practice bank."""

    @property
    def amount(self) -> Money | None:
        row = self.row
        return None if row.amount_minor is None else Money(row.amount_minor, row.currency)

    @property
    def reading(self) -> Reading:
        return Reading.from_json(self.row.reading)

    def summary(self) -> dict[str, str | None]:
        row = self.row
        return {
            "id": row.id,
            "payee": row.payee or None,
            "iban": row.account or None,
            "amount": str(self.amount.decimal) if self.amount else None,
            "currency": row.currency or None,
            "due": row.due.isoformat() if row.due else None,
            "reference": row.reference or None,
            "status": self.status,
        }


def all_bills(session: Session, now_ms: int) -> list[StoredBill]:
    """What needs the person comes first, by due date; the rest follows, newest first."""
    bills = _with_payments(session, session.exec(select(BillRow)).all(), now_ms)
    ranks = {"overdue": 0, "due": 0, "incomplete": 1, "prepared": 2}

    def place(bill: StoredBill) -> tuple[int, date, int]:
        if bill.status in ranks:
            return ranks[bill.status], bill.row.due or date.max, bill.row.created_ms
        return 3, date.max, -bill.row.created_ms

    return sorted(bills, key=place)


def find_bill(session: Session, bill_id: str, now_ms: int) -> StoredBill:
    row = session.get(BillRow, bill_id) if bill_id.isascii() else None
    if row is None:
        raise Refusal("unknown_bill", f"There is no bill {bill_id!r} in this workspace.")
    return _with_payments(session, [row], now_ms)[0]


def added_before(session: Session, draft: Draft) -> str | None:
    """The id of the bill that this very file already gave."""
    same_file = select(BillRow.id).where(BillRow.file_sha256 == (draft.file_sha256 or ""))
    return session.exec(same_file).first()


def with_file(session: Session, bill_id: str, draft: Draft) -> Draft:
    """Unchanged for a bill that was typed, or stored before files were kept."""
    file = session.get(BillFileRow, bill_id)
    if file is None:
        return draft
    pages = select(BillPageRow.jpeg).where(BillPageRow.bill_id == bill_id)
    jpegs = tuple(session.exec(pages.order_by(col(BillPageRow.number))))
    return replace(draft, content=file.content, pages=jpegs, text=file.text)


def add_bill(
    session: Session,
    draft: Draft,
    given: Mapping[str, str],
    mark: Mark | None,
    by: Decider,
    now_ms: int,
) -> str:
    if added_before(session, draft):
        raise Refusal("added_before", "This file is already among your bills.")
    row = BillRow(
        id=new_id("bill"),
        created_ms=now_ms,
        file_name=draft.file_name,
        file_sha256=draft.file_sha256,
        reading=asdict(draft.reading),
        given={},
        questions=state_question(draft.reading),
        exemption=draft.reading.exemption,
    )
    _fill(row, draft.reading, given, mark)
    if row.questions and not draft.reading.proposals and not row.exemption:
        raise Refusal("incomplete", " ".join(row.questions.values()))
    session.add(row)
    if draft.content:
        session.flush()
        session.add(BillFileRow(bill_id=row.id, text=draft.text, content=draft.content))
        session.add_all(
            BillPageRow(bill_id=row.id, number=number, jpeg=jpeg)
            for number, jpeg in enumerate(draft.pages)
        )
    _log(session, "bill_added", row, by, now_ms)
    return row.id


def change_bill(
    session: Session,
    bill_id: str,
    given: Mapping[str, str],
    mark: Mark | None,
    by: Decider,
    now_ms: int,
) -> None:
    bill = find_bill(session, bill_id, now_ms)
    if bill.order or bill.schedule or bill.row.paid_ms:
        raise Refusal("bill_settled", f"This bill is already {bill.status}, so it cannot change.")
    _fill(bill.row, bill.reading, {**bill.row.given, **given}, mark)
    _log(session, "bill_changed", bill.row, by, now_ms)


def remove_bill(session: Session, bill_id: str, by: Decider, now_ms: int) -> None:
    bill = find_bill(session, bill_id, now_ms)
    if bill.status == "prepared":
        raise Refusal("bill_settled", "This bill has a prepared payment. Cancel that first.")
    _log(session, "bill_removed", bill.row, by, now_ms)
    for table in (BillFileRow, BillPageRow):
        session.exec(delete(table).where(col(table.bill_id) == bill_id))
    session.delete(bill.row)


def _fill(row: BillRow, reading: Reading, given: Mapping[str, str], mark: Mark | None) -> None:
    filled = fill_fields(reading, given)
    values = filled.values
    if mark is not None:
        row.exemption = None if mark == "unpaid" else mark
    if filled.amount and filled.amount.minor <= 0 and not row.exemption:
        raise Refusal("bad_amount", "The amount of a bill to pay must be above zero.")
    row.given = {name: values[name] for name in values if name in given}
    unanswered = state_question(reading) if mark is None and STATE in row.questions else {}
    row.questions = {str(name): text for name, text in filled.questions.items()} | unanswered
    row.payee, row.account, row.currency = values["payee"], values["iban"], values["currency"]
    row.amount_minor = filled.amount.minor if filled.amount else None
    row.due = date.fromisoformat(values["due"]) if values["due"] else None
    row.reference, row.number = values["reference"], values["number"]


def _with_payments(session: Session, rows: Sequence[BillRow], now_ms: int) -> list[StoredBill]:
    orders = _orders_by_bill(session)
    schedules = {each.terms.bill_id: each for each in all_schedules(session) if each.next}
    return [_stored(row, orders.get(row.id), now_ms, schedules.get(row.id)) for row in rows]


def _orders_by_bill(session: Session) -> dict[str | None, Order]:
    """The order that decides a bill's status: a paid one, else an open one, else a returned one."""
    live = [each for each in all_orders(session) if each.state != "cancelled"]
    live.sort(key=lambda each: (each.state == "paid", each.state != "returned"))
    return {each.row.bill_id: each for each in live}


def _stored(
    row: BillRow, order: Order | None, now_ms: int, schedule: Schedule | None = None
) -> StoredBill:
    status: BillStatus
    reason = order.return_reason if order else None
    order = None if reason else order
    if order is not None:
        status = "paid" if order.state == "paid" else "prepared"
    elif row.paid_ms is not None:
        status = "paid"
    elif schedule is not None:
        status = "prepared"
    elif row.exemption is not None:
        status = row.exemption
    elif any(name in row.questions for name in (*BLOCKING, STATE)):
        status = "incomplete"
    else:
        status = "overdue" if row.due and row.due < local_date(now_ms) else "due"
    return StoredBill(row, status, order, reason, schedule)


def _log(session: Session, event: str, row: BillRow, by: Decider, now_ms: int) -> None:
    details = _stored(row, None, now_ms).summary() | {"file": row.file_name, "via": by.via}
    audit.record(session, now_ms, by.name, event, details)
