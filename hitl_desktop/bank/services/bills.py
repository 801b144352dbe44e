"""Adding, listing and paying bills."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Literal

from pydantic import Field as ViewField
from pydantic import SkipValidation
from sqlmodel import Session

from hitl_desktop.bank.accounts import accounts_by_id, require_account
from hitl_desktop.bank.bills import piles, store
from hitl_desktop.bank.bills.senders import informed
from hitl_desktop.bank.bills.standing import PAYABLE, BillStatus, StoredBill, all_bills, find_bill
from hitl_desktop.bank.bills.store import Draft, Mark
from hitl_desktop.bank.bills.values import FilledBill, fill_fields
from hitl_desktop.bank.payments.bill_checks import disagreements, not_collected
from hitl_desktop.bank.payments.checks import check_bill
from hitl_desktop.bank.payments.matches import with_verdict
from hitl_desktop.bank.payments.pay_run import in_groups
from hitl_desktop.bank.payments.resolve import from_bill, payable_amount, require_funds
from hitl_desktop.bank.services.bill_files import STATEMENT, Found
from hitl_desktop.bank.services.matches import Match, match_views
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.files import replacing
from hitl_desktop.core.money import Money
from hitl_desktop.core.review import Finding
from hitl_desktop.core.when.read import coming_day
from hitl_desktop.engine.approvals import requests
from hitl_desktop.engine.approvals.requests import Decider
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
    account: str | None
    """Of any kind."""
    amount: Amount | None
    """Where it has instalments, that of the next."""
    outstanding: Amount | None
    """After credits and what is paid. A prepared payment is not paid yet."""
    discount: Amount | None
    discount_until: date | None
    replaced_by: str | None
    """The id of the bill that corrects it."""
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
    """The dangers of paying it or, for a direct debit, that no statement shows it."""
    matches: list[Match]
    """The rows that paid it without the app."""
    unclear_matches: list[Match]

    stored: SkipValidation[StoredBill] = ViewField(exclude=True, repr=False)

    @property
    def draft(self) -> Draft:
        return Draft(self.stored.reading, self.stored.row.file_name, self.stored.row.file_sha256)

    @property
    def given(self) -> dict[str, str]:
        return self.stored.row.given

    @property
    def mark(self) -> Mark:
        return self.stored.row.exemption or "unpaid"

    @property
    def sum_lines(self) -> list[tuple[str, Money]]:
        """From its total to what is outstanding. Empty where nothing has come off it."""
        lines, left = self.stored.sum_lines(), self.outstanding
        is_changed = len(lines) > 1 or self.stored.balance.replaces
        return [*lines, ("Outstanding", left)] if is_changed and left else []

    @property
    def can_change(self) -> bool:
        return not self.stored.has_payments


Outcome = Literal["added", "needs_answer", "copy", "statement", "no_bill", "stopped"]


@dataclass(frozen=True, slots=True)
class Taken:
    """What became of one file of a pile."""

    name: str
    outcome: Outcome
    reason: str = ""
    bill_id: str | None = None


def take_in(t: Transaction, found: Found, by: Decider) -> Taken:
    refusal = found.refusal
    if found.draft and not refusal:
        try:
            bill_id, is_new = piles.take_in(t.session, found.draft, by, t.now_ms)
        except Refusal as error:
            refusal = error
        else:
            bill = find_bill(t.session, bill_id, t.now_ms)
            if not is_new:
                return Taken(
                    found.name,
                    "copy",
                    f"You have it as {bill.row.file_name or 'a typed bill'}.",
                    bill_id,
                )
            asked = " ".join(bill.row.questions.values()) if bill.needs_answer else ""
            return Taken(found.name, "needs_answer" if asked else "added", asked, bill_id)
    outcomes: dict[str, Outcome] = {STATEMENT: "statement", "same_bill": "copy"}
    return Taken(found.name, outcomes.get(refusal.code if refusal else "", "no_bill"), str(refusal))


async def fill_draft(draft: Draft, given: Mapping[str, str]) -> FilledBill:
    """What a bill would hold. On a thread, since the first IBAN loads its registry."""
    return await asyncio.to_thread(fill_fields, draft.reading, given)


class Bills(Service):
    async def listed(self) -> list[Bill]:
        return await self.some(lambda _: True)

    async def bill(self, bill_id: str) -> Bill:
        return await self._workspace.read(lambda t: _found(t, bill_id))

    async def added_before(self, draft: Draft) -> Bill | None:
        def find(transaction: Transaction) -> Bill | None:
            bill_id = store.added_before(transaction.session, draft)
            return _found(transaction, bill_id) if bill_id else None

        return await self._workspace.read(find)

    async def informed(self, draft: Draft) -> Draft:
        """With what the workspace knows of its sender."""
        reading = await self._workspace.read(
            lambda t: informed(t.session, draft.reading, local_date(t.now_ms))
        )
        return replace(draft, reading=reading)

    async def take_in(self, found: Sequence[Found]) -> list[Taken]:
        person = self._person
        return await self._workspace.write(lambda t: [take_in(t, each, person) for each in found])

    async def some(self, is_wanted: Callable[[StoredBill], bool]) -> list[Bill]:
        """Only these are checked, which takes most of the time of a list."""
        return await self._workspace.read(
            lambda t: [_view(t.session, e) for e in all_bills(t.session, t.now_ms) if is_wanted(e)]
        )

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
        self,
        bill_id: str,
        from_account: str | None = None,
        on: str | None = None,
        amount: Decimal | None = None,
    ) -> Run:
        """Ask for the approval, as a model would. A bill that already waits gives that run."""

        def begin(t: Transaction) -> Next:
            bill = find_bill(t.session, bill_id, t.now_ms)
            whole = payable_amount(bill)
            arguments = {"bill_id": bill_id, **_how(t, from_account, on)}
            if amount is not None:
                if amount <= 0:
                    raise Refusal("bad_amount", "The amount must be above zero.")
                arguments["amount"] = str(Money.from_decimal(amount, whole.currency).decimal)
            for request in requests.waiting_for(t.session, "pay_bill"):
                if (
                    arguments.items() <= request.arguments.items()
                    and requests.status_at(request, t.now_ms) == "pending"
                    and (on or "execution_date" not in request.details)
                    and (amount or "amount" not in request.arguments)
                ):
                    return Rest(t.journal(request.run_id).run)
            if accounts_by_id(t.session):  # Refuses before a run is begun.
                payment = from_bill(t.session, bill, from_account, on, amount)
                require_funds(t.session, payment, bill.today)
            part = f"{Money.from_decimal(amount, whole.currency)} of " if amount else ""
            message = f"Pay {part}the bill of {whole} from {bill.row.payee}"
            return runs.start_call(t, message, "pay_bill", arguments)

        return await drive(self._workspace, begin)

    async def pay_several(
        self, bill_ids: Sequence[str], from_account: str | None = None, on: str | None = None
    ) -> Run:
        """The routine ones share a request, and each of the others follows with its own.

        `from_account` pays those that several accounts could, which are refused without it.
        """

        def begin(t: Transaction) -> Next:
            by_source: dict[str | None, list[str]] = defaultdict(list)
            for bill_id in bill_ids:
                bill = find_bill(t.session, bill_id, t.now_ms)
                payable_amount(bill)
                by_source[_source_for(t.session, bill, from_account)].append(bill_id)
            calls = [
                ("pay_bills", {"bill_ids": group, **_how(t, source, on)})
                if group[1:]
                else ("pay_bill", {"bill_id": group[0], **_how(t, source, on)})
                for source, ids in by_source.items()
                for group in in_groups(t.session, t.now_ms, ids, source, on)
            ]
            if not calls:
                raise Refusal("nothing_due", "No bill is overdue or due within seven days.")
            if len(calls) > MAX_CALLS_PER_TURN:
                many = f"These bills need {len(calls)} dialogs. Choose up to {MAX_CALLS_PER_TURN}."
                raise Refusal("too_many", many)
            return runs.start_calls(t, f"Pay {len(set(bill_ids))} bills", calls)

        return await drive(self._workspace, begin)


def _how(t: Transaction, from_account: str | None, on: str | None) -> dict[str, str]:
    given = {"from_account": from_account} if from_account else {}
    if on is not None:
        is_due = on.strip().lower() == "due"
        given["on"] = "due" if is_due else coming_day(on, local_date(t.now_ms)).isoformat()
    return given


def _source_for(session: Session, bill: StoredBill, named: str | None) -> str | None:
    """The named account, unless it has another currency and just one account has the bill's."""
    accounts = list(accounts_by_id(session).values())
    if named and require_account(accounts, named).currency == bill.row.currency:
        return named
    try:
        from_bill(session, bill, None, None)
    except Refusal as refusal:  # Any other cause becomes the call's receipt.
        if refusal.code == "which_account":
            if named is None:
                raise
            return named
    return None


def _found(t: Transaction, bill_id: str) -> Bill:
    return _view(t.session, find_bill(t.session, bill_id, t.now_ms))


def _findings(session: Session, bill: StoredBill) -> list[Finding]:
    if bill.status == "incomplete":
        return disagreements(bill.row, bill.row.account)
    if bill.status == "direct_debit":
        return not_collected(session, bill)
    return check_bill(session, bill) if bill.status in PAYABLE else []


def _view(session: Session, bill: StoredBill) -> Bill:
    row, balance = bill.row, bill.balance
    offer = balance.discount if balance.discount and bill.today <= balance.discount.day else None
    return Bill.model_validate(
        {
            **bill.summary(),
            "amount": bill.amount,
            "outstanding": bill.outstanding,
            "discount": offer and bill.money(offer.minor),
            "discount_until": offer and offer.day,
            "replaced_by": balance.replaced_by and balance.replaced_by.id,
            "number": row.number or None,
            "questions": row.questions,
            "payment": bill.order.row.id if bill.order else None,
            "return_reason": bill.return_reason,
            "findings": _findings(session, bill),
            "matches": match_views(session, with_verdict(bill.matches, "paid")),
            "unclear_matches": match_views(session, with_verdict(bill.matches, "unclear")),
            "stored": bill,
            "schedule": bill.schedule.row.id if bill.schedule else None,
        }
    )
