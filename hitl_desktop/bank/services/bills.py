"""Adding, listing and paying bills."""

import asyncio
import hashlib
from collections.abc import Callable, Mapping
from datetime import date
from pathlib import Path

from pydantic import Field as ViewField
from pydantic import SkipValidation

from hitl_desktop.bank.accounts import own_accounts
from hitl_desktop.bank.bills import store
from hitl_desktop.bank.bills.store import PAYABLE, BillStatus, Draft, Mark, StoredBill
from hitl_desktop.bank.bills.values import FilledBill, fill_fields
from hitl_desktop.bank.formats.bills.limits import MAX_FILE_BYTES
from hitl_desktop.bank.formats.bills.reading import Reading
from hitl_desktop.bank.formats.bills.sorting import is_probably_bill
from hitl_desktop.bank.payments.checks import check_bill, disagreements
from hitl_desktop.bank.payments.history import History
from hitl_desktop.bank.payments.resolve import from_bill, payable_amount, require_funds
from hitl_desktop.bank.services.documents import read_in_subprocess
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.files import load_file, replacing
from hitl_desktop.core.review import Finding
from hitl_desktop.core.text import storable
from hitl_desktop.core.when.read import coming_day
from hitl_desktop.engine.approvals import requests
from hitl_desktop.engine.loop import runs
from hitl_desktop.engine.loop.calls import Next, Rest
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.limits import MAX_CALLS_PER_TURN
from hitl_desktop.engine.services.driver import drive
from hitl_desktop.engine.services.service import Service
from hitl_desktop.engine.services.views import Amount, Run, View


class Bill(View):
    """A value that is missing or in doubt is None, and `questions` says why."""

    id: str
    payee: str | None
    iban: str | None
    amount: Amount | None
    currency: str | None
    due: date | None
    reference: str | None
    status: BillStatus
    number: str | None
    questions: dict[str, str]
    payment: str | None
    """The id of its order."""
    schedule: str | None
    """The id of the schedule that will pay it, in the practice bank."""
    return_reason: str | None
    """Why its last payment came back."""
    findings: SkipValidation[list[Finding]]
    """The dangers of paying it, while it can be paid or needs completing."""

    draft: SkipValidation[Draft] = ViewField(exclude=True, repr=False)
    given: dict[str, str] = ViewField(exclude=True, repr=False)
    mark: Mark = ViewField(exclude=True, repr=False)
    can_change: bool = ViewField(exclude=True, repr=False)


async def looks_like_bill(path: Path) -> bool:
    return await asyncio.to_thread(is_probably_bill, path)


async def read_draft(path: Path, on_progress: Callable[[str], object] = lambda _: None) -> Draft:
    """Nothing is stored yet. Cancelling it ends the reader."""
    content = await asyncio.to_thread(load_file, path, MAX_FILE_BYTES)
    return await read_content(content, path.name, on_progress)


async def read_content(content: bytes, name: str, on_progress: Callable[[str], object]) -> Draft:
    try:
        result, pages = await read_in_subprocess("bill", content, on_progress)
    except Refusal as refusal:
        raise Refusal(refusal.code, f"{name}: {refusal}") from None
    digest = await asyncio.to_thread(hashlib.sha256, content)
    reading = Reading.from_json(result["reading"])
    return Draft(reading, storable(name), digest.hexdigest(), content, tuple(pages), result["text"])


async def fill_draft(draft: Draft, given: Mapping[str, str]) -> FilledBill:
    """What a bill would hold. On a thread, since the first IBAN loads its registry."""
    return await asyncio.to_thread(fill_fields, draft.reading, given)


class Bills(Service):
    async def listed(self) -> list[Bill]:
        def read(t: Transaction) -> list[Bill]:
            history = History(t.session, t.now_ms)
            return [_view(history, each) for each in store.all_bills(t.session, t.now_ms)]

        return await self._workspace.read(read)

    async def bill(self, bill_id: str) -> Bill:
        return await self._workspace.read(lambda t: _found(t, bill_id))

    async def added_before(self, draft: Draft) -> Bill | None:
        def find(transaction: Transaction) -> Bill | None:
            bill_id = store.added_before(transaction.session, draft)
            return _found(transaction, bill_id) if bill_id else None

        return await self._workspace.read(find)

    async def draft_of(self, bill: Bill) -> Draft:
        """With the file and its pages, which a list of bills leaves out."""
        return await self._workspace.read(lambda t: store.with_file(t.session, bill.id, bill.draft))

    async def save_file(self, bill: Bill, target: Path) -> None:
        """Writes the file as it was added."""
        content = (await self.draft_of(bill)).content
        if not content:
            raise Refusal("no_file", "No file is kept with this bill.")

        def write() -> None:
            with replacing(target, self._workspace.options.data_dir) as draft:
                draft.write_bytes(content)

        await asyncio.to_thread(write)

    async def add(
        self, draft: Draft, given: Mapping[str, str] | None = None, mark: Mark | None = None
    ) -> Bill:
        """`given` holds the person's own values, by field, and an empty one clears its field."""
        return await self._workspace.write(
            lambda t: _found(
                t, store.add_bill(t.session, draft, given or {}, mark, self._person, t.now_ms)
            )
        )

    async def change(
        self, bill_id: str, given: Mapping[str, str], mark: Mark | None = None
    ) -> Bill:
        def change(t: Transaction) -> Bill:
            store.change_bill(t.session, bill_id, given, mark, self._person, t.now_ms)
            return _found(t, bill_id)

        return await self._workspace.write(change)

    async def remove(self, bill_id: str) -> None:
        await self._change(store.remove_bill, bill_id)

    async def pay(
        self, bill_id: str, from_account: str | None = None, on: str | None = None
    ) -> Run:
        """Ask for the approval, as a model would. A bill that already waits gives that run."""

        def begin(t: Transaction) -> Next:
            bill = store.find_bill(t.session, bill_id, t.now_ms)
            amount = payable_amount(bill)
            arguments = {"bill_id": bill_id}
            if from_account:
                arguments["from_account"] = from_account
            today = local_date(t.now_ms)
            if on is not None:
                is_due = on.strip().lower() == "due"
                arguments["on"] = "due" if is_due else coming_day(on, today).isoformat()
            for request in requests.pending(t.session, t.now_ms):
                if (
                    request.tool == "pay_bill"
                    and arguments.items() <= request.arguments.items()
                    and (on or "execution_date" not in request.details)
                ):
                    return Rest(t.journal(request.run_id).run)
            if own_accounts(t.session):  # Refuses before a run is begun.
                require_funds(t.session, from_bill(t.session, bill, from_account, on, today), today)
            message = f"Pay the bill of {amount} from {bill.row.payee}"
            return runs.start_call(t, message, "pay_bill", arguments)

        return await drive(self._workspace, begin)

    async def pay_all(self, from_account: str | None = None) -> Run:
        """Ask for each unpaid bill in turn, for its due date.

        `from_account` pays those that several accounts could, which are refused without it.
        """

        def arguments_for(t: Transaction, bill: StoredBill) -> dict[str, str]:
            arguments = {"bill_id": bill.row.id, "on": "due"}
            try:
                from_bill(t.session, bill, None, "due", local_date(t.now_ms))
            except Refusal as refusal:  # Any other cause becomes the call's receipt.
                if refusal.code == "which_account":
                    if from_account is None:
                        raise
                    arguments["from_account"] = from_account
            return arguments

        def begin(t: Transaction) -> Next:
            unpaid = [e for e in store.all_bills(t.session, t.now_ms) if e.status in store.PAYABLE]
            calls = [arguments_for(t, each) for each in unpaid[:MAX_CALLS_PER_TURN]]
            return runs.start_call(t, "Pay what is due, on time", "pay_bill", *calls)

        return await drive(self._workspace, begin)


def _found(transaction: Transaction, bill_id: str) -> Bill:
    session, now_ms = transaction.session, transaction.now_ms
    return _view(History(session, now_ms), store.find_bill(session, bill_id, now_ms))


def _findings(history: History, bill: StoredBill) -> list[Finding]:
    if bill.status == "incomplete":
        return disagreements(bill.row, bill.row.account)
    return check_bill(history, bill.row) if bill.status in PAYABLE else []


def _view(history: History, bill: StoredBill) -> Bill:
    row = bill.row
    return Bill.model_validate(
        {
            **bill.summary(),
            "amount": bill.amount,
            "number": row.number or None,
            "questions": row.questions,
            "payment": bill.order.row.id if bill.order else None,
            "return_reason": bill.return_reason,
            "findings": _findings(history, bill),
            "draft": Draft(bill.reading, row.file_name, row.file_sha256),
            "given": row.given,
            "mark": row.exemption or "unpaid",
            "can_change": not (bill.order or bill.schedule or row.paid_ms),
            "schedule": bill.schedule.row.id if bill.schedule else None,
        }
    )
