"""Listing, exporting, cancelling and matching the orders that approvals made."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from datetime import date, datetime
from pathlib import Path
from typing import Literal

from pydantic import Field, SkipValidation
from sqlmodel import Session

from hitl_desktop.bank.accounts import own_accounts
from hitl_desktop.bank.payments.checks import check_order
from hitl_desktop.bank.payments.exports import (
    Export,
    confirm_order,
    day_is_lost,
    export_orders,
    record_export,
    record_failure,
)
from hitl_desktop.bank.payments.orders import OPEN, Order, all_orders, cancel_order, find_order
from hitl_desktop.bank.payments.payer import payers_account, set_payer
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.reconcile import answer_match, reopen_order
from hitl_desktop.bank.payments.sepa import may_be_sepa, sepa_obstacle
from hitl_desktop.bank.payments.tables import ExportFormat
from hitl_desktop.bank.services.matches import Match, match_views
from hitl_desktop.core.clock import local_date, to_datetime
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.files import load_file, replacing
from hitl_desktop.core.phrases import Phrase
from hitl_desktop.core.review import Finding
from hitl_desktop.engine.approvals.requests import Decider
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.services.service import Service
from hitl_desktop.engine.services.views import Amount, View
from hitl_desktop.engine.storage.errors import explained

CANCEL_WARNING = (
    "This payment was exported. Cancelling it here does not reach your bank: "
    "if you gave it to the bank, cancel it there too."
)


class PaymentOrder(View):
    id: str
    payee: str
    iban: str
    """The payee's account, of any kind. Empty for one who is paid by name."""
    amount: Amount
    currency: str
    status: Literal["prepared", "paid", "returned", "cancelled"]
    """An exported order is `prepared`, and has `exported_at`."""
    confirmed: bool
    """It is `paid` on the person's word, and no statement shows it yet."""
    return_reason: str | None
    execution_date: date | None
    findings: SkipValidation[list[Finding]]
    reference: str
    account: str
    payer: str
    payer_iban: str
    end_to_end_id: str
    bill: str | None
    created_at: datetime
    exported_at: datetime | None
    """The first time."""
    exported_as: ExportFormat | None
    unseen: bool
    """True once its day is a week past and no statement shows it."""
    due_today: bool
    """Its day has come, and it was never exported."""
    match: Match | None
    unclear_matches: list[Match]
    debits: list[Match]
    """`match`, and any further debit of the same payment."""

    terms: SkipValidation[Payment] = Field(exclude=True, repr=False)
    sepa_obstacle: str | None = Field(exclude=True, repr=False)
    day_warning: Phrase | None = Field(exclude=True, repr=False)
    """For an open order whose day is still to come."""

    @property
    def why_no_file(self) -> str:
        """Empty where nobody would expect one."""
        return (self.sepa_obstacle or "") * may_be_sepa(self.terms)


class Payments(Service):
    async def listed(self) -> list[PaymentOrder]:
        """Oldest first."""
        await self._record_shown()
        return await self._workspace.read(lambda t: [_view(t, e) for e in all_orders(t.session)])

    async def payment(self, payment_id: str) -> PaymentOrder:
        await self._record_shown()
        return await self._workspace.read(lambda t: _view(t, find_order(t.session, payment_id)))

    async def show(self, payment_id: str) -> PaymentOrder:
        """For a front end that prints the details to type in at the bank, which is an export.

        It may only be reading beside the workspace's owner, so it leaves that one a note.
        """
        payment = await self.payment(payment_id)
        if payment.status == "prepared":
            with explained(self._notes):
                self._notes.mkdir(exist_ok=True)
                (self._notes / payment.id).touch()
            await self._record_shown()
        return payment

    async def export(
        self, payment_ids: Sequence[str], form: ExportFormat, output: Path | None = None
    ) -> Export:
        """Showing a code or copying details counts too: from there they may reach the bank."""
        await self._record_shown()
        workspace, person, made = self._workspace, self._person, None
        # The record commits before the file, so a crash leaves the orders possibly exported.
        try:
            with (
                replacing(output, workspace.options.data_dir) if output else nullcontext() as draft
            ):
                made = await workspace.write(
                    lambda t: export_orders(t.session, payment_ids, form, person, t.now_ms)
                )
                if draft:
                    draft.write_bytes(made.data)
        except Refusal:
            if made and output and not _holds(output, made.data):
                await workspace.write(lambda t: record_failure(t.session, made, person, t.now_ms))
            raise
        return made

    async def cancel(self, payment_id: str) -> PaymentOrder:
        """Its bill is then due again. Show `CANCEL_WARNING` for one that was exported."""
        return await self._step(payment_id, cancel_order)

    async def confirm(self, payment_id: str) -> PaymentOrder:
        """The person has paid it at their bank."""
        return await self._step(payment_id, confirm_order)

    async def reopen(self, payment_id: str) -> PaymentOrder:
        """Take back what made it paid or returned."""
        return await self._step(payment_id, reopen_order)

    async def answer_match(self, payment_id: str, transaction_id: str | None) -> PaymentOrder:
        """Name the row that paid it or, with None, say that it is none of those in doubt."""
        entry_id = None if transaction_id is None else int(transaction_id)
        return await self._step(
            payment_id, lambda s, id_, by, now_ms: answer_match(s, id_, entry_id, by, now_ms)
        )

    async def set_payer(
        self, name: str, iban: str = "", account: str | None = None, address: str = ""
    ) -> str:
        """Give or correct the holder of a real account, and return that account's name."""
        if self._workspace.name == "practice":
            raise Refusal("practice_bank", "Only your own accounts need a payer.")

        def complete(t: Transaction) -> str:
            return set_payer(
                t.session,
                payers_account(own_accounts(t.session), account, iban),
                name=name,
                iban=iban,
                currency="EUR",
                actor=self._person.name,
                now_ms=t.now_ms,
                address=address,
            ).name

        return await self._workspace.write(complete)

    @property
    def _notes(self) -> Path:
        return self._workspace.database.path.with_suffix(".shown")

    async def _record_shown(self) -> None:
        notes = list(self._notes.glob("pay_*")) if self._workspace.database.is_owned else []

        def record(t: Transaction) -> None:
            shown = {each.name for each in notes}
            if orders := [
                e for e in all_orders(t.session) if e.row.id in shown and e.state in OPEN
            ]:
                record_export(t.session, orders, "details", self._person, t.now_ms)

        if notes:
            await self._workspace.write(record)
        for note in notes:
            note.unlink(missing_ok=True)

    async def _step(
        self, payment_id: str, step: Callable[[Session, str, Decider, int], None]
    ) -> PaymentOrder:
        await self._record_shown()
        await self._change(step, payment_id)
        return await self.payment(payment_id)


def _holds(path: Path, data: bytes) -> bool:
    """Tidying up can fail after the file is in place."""
    try:
        return load_file(path, len(data)) == data
    except Refusal:
        return False


def _view(t: Transaction, order: Order) -> PaymentOrder:
    row, payment, today = order.row, order.payment, local_date(t.now_ms)
    debits = match_views(t.session, order.matched("paid"))
    is_open = order.shown_state == "prepared"
    is_early = is_open and payment.is_later(today)
    return PaymentOrder(
        id=row.id,
        payee=row.payee,
        iban=row.payee_account,
        amount=payment.amount,
        currency=row.currency,
        status=order.shown_state,
        confirmed=order.is_confirmed,
        return_reason=order.return_reason,
        execution_date=row.execution_date,
        findings=check_order(t.session, today, order),
        reference=row.reference,
        account=row.account_name,
        payer=row.payer,
        payer_iban=row.payer_account,
        end_to_end_id=row.end_to_end_id,
        bill=row.bill_id,
        created_at=to_datetime(row.created_ms),
        exported_at=to_datetime(order.exports[0].time_ms) if order.exports else None,
        exported_as=order.exports[0].format if order.exports else None,
        unseen=order.is_unseen(today),
        due_today=order.needs_handing_over(today),
        match=next(iter(debits), None),
        unclear_matches=match_views(t.session, order.matched("unclear")),
        debits=debits,
        sepa_obstacle=sepa_obstacle(payment) if is_open else None,
        terms=payment,
        day_warning=day_is_lost(order.day).text if is_early else None,
    )
