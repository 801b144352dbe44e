"""The stored bills. Only the person adds, changes or removes one; no tool can."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from typing import Literal

from sqlmodel import Session, col, delete, select

from hitl_desktop.bank.bills.senders import informed
from hitl_desktop.bank.bills.standing import PAYABLE, bills_by_id, find_bill
from hitl_desktop.bank.bills.tables import BillFileRow, BillPageRow, BillRow
from hitl_desktop.bank.bills.values import STATE, fill_fields, state_question
from hitl_desktop.bank.formats.bills.reading import FIELDS, Exemption, Reading
from hitl_desktop.bank.payments.bill_matches import match_bills
from hitl_desktop.bank.payments.matches import drop_matches
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.ids import new_id
from hitl_desktop.engine.approvals import audit
from hitl_desktop.engine.approvals.requests import Decider

Mark = Exemption | Literal["unpaid"]
"""Whether the person says that a bill needs paying. It overrides what the file says."""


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
    if row.questions and not draft.reading.is_bill and not row.exemption:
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
    match_bills(session, now_ms, like=row)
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
    # What is left of a bill that is partly paid can still be marked as paid.
    if bill.has_payments and (given or not (bill.status in PAYABLE or bill.row.exemption)):
        state = "partly paid" if bill.status in PAYABLE else bill.status
        raise Refusal("bill_settled", f"This bill is already {state}, so it cannot change.")
    row = session.get_one(BillRow, bill_id)
    _fill(row, bill.reading, {**row.given, **given}, mark)
    _log(session, "bill_changed", row, by, now_ms)
    match_bills(session, now_ms, like=row)
    _teach_the_others(session, row, by, now_ms)


def remove_bill(session: Session, bill_id: str, by: Decider, now_ms: int) -> None:
    bill = find_bill(session, bill_id, now_ms)
    if not all(each.is_paid for each in bill.balance.parts):
        raise Refusal("bill_settled", "This bill has a prepared payment. Cancel that first.")
    _log(session, "bill_removed", bill.row, by, now_ms)
    for table in (BillFileRow, BillPageRow):
        session.exec(delete(table).where(col(table.bill_id) == bill_id))
    drop_matches(session, bill.matches)
    session.delete(session.get_one(BillRow, bill_id))
    match_bills(session, now_ms, like=bill.row)


def _teach_the_others(session: Session, taught: BillRow, by: Decider, now_ms: int) -> None:
    """In a pile, one answer serves the sender's other bills."""
    for bill in list(bills_by_id(session, local_date(now_ms)).values()):
        if bill.row.id == taught.id or not bill.needs_answer or bill.row.given or bill.has_payments:
            continue
        reading = informed(session, bill.reading, bill.today, bill.row.id)
        if _says(reading) != _says(bill.reading):
            row = session.get_one(BillRow, bill.row.id)
            is_settled = STATE in row.questions and not state_question(reading)
            row.reading = asdict(reading)
            _fill(row, reading, {}, reading.exemption or "unpaid" if is_settled else None)
            _log(session, "bill_changed", row, by, now_ms)
            match_bills(session, now_ms, like=row)


def _says(reading: Reading) -> object:
    return [reading.choices(name) for name in FIELDS], reading.exemption, reading.suspected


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


def _log(session: Session, event: str, row: BillRow, by: Decider, now_ms: int) -> None:
    details = find_bill(session, row.id, now_ms).summary() | {"file": row.file_name, "via": by.via}
    audit.record(session, now_ms, by.name, event, details)
