"""Standing orders and later payments, for the front ends."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from hitl_desktop.bank.bills.standing import bills_by_id
from hitl_desktop.bank.payments import schedules
from hitl_desktop.bank.payments.orders import all_orders
from hitl_desktop.bank.payments.schedules import ScheduleStatus
from hitl_desktop.bank.services.matches import unclear_debts
from hitl_desktop.bank.upcoming import known_events
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.errors import Refusal
from hitl_desktop.engine.approvals import requests
from hitl_desktop.engine.loop import runs
from hitl_desktop.engine.loop.calls import Next, Rest
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.services.driver import carry_out_due, drive, withdraw_needless_requests
from hitl_desktop.engine.services.service import Service
from hitl_desktop.engine.services.views import Amount, Run, View

REMIND_AHEAD = timedelta(3)


class ScheduleView(View):
    id: str
    payee: str
    amount: Amount
    currency: str
    every: str
    """`week`, `month`, `quarter`, `year`, or `once` for a later payment in the practice bank."""
    month_end: bool = False
    next: date | None
    status: ScheduleStatus
    iban: str
    account: str
    memo: str
    end: date | None
    waiting: bool
    """Its next instalment waits for a decision."""


@dataclass(frozen=True, slots=True)
class Reminders:
    due: frozenset[str] = frozenset()
    """The ids of orders whose day has come, and that were never exported."""
    ready: frozenset[str] = frozenset()
    """Instalments that were prepared ahead of their day."""
    bills: frozenset[str] = frozenset()
    """Real ones that are overdue, or soon will be."""
    questions: int = 0
    """Matches that are unclear, and bills that need an answer."""
    goes_on: bool = False
    """Whether a later day may bring anything."""


class Schedules(Service):
    async def listed(self) -> list[ScheduleView]:
        """By their next date."""

        def read(t: Transaction) -> list[ScheduleView]:
            subjects = requests.waiting_subjects(t.session)
            return [_view(each, subjects) for each in schedules.all_schedules(t.session)]

        return sorted(await self._workspace.read(read), key=lambda each: each.next or date.max)

    async def ask_to_add(self, arguments: Mapping[str, str]) -> Run:
        message = f"Set up a standing order to {arguments['to_account']}"
        run = await self._call(message, "schedule_payment", arguments)
        if not run.pending:
            raise Refusal("refused", run.receipts[0].message)
        return run

    async def ask_to_resume(self, schedule_id: str) -> Run:
        def begin(t: Transaction) -> Next:
            title = schedules.find_schedule(t.session, schedule_id, "suspended").title
            arguments = {"schedule_id": schedule_id}
            for each in requests.pending(t.session, t.now_ms):
                if (each.tool, each.arguments) == ("resume_schedule", arguments):
                    return Rest(t.journal(each.run_id).run)
            return runs.start_call(t, f"Approve again: {title}", "resume_schedule", arguments)

        return await drive(self._workspace, begin)

    async def cancel(self, schedule_id: str) -> ScheduleView:
        await self._change(schedules.cancel_schedule, schedule_id)
        return await self._after_change(schedule_id)

    async def skip(self, schedule_id: str, day: date | None = None) -> ScheduleView:
        """Leave out its next date. With `day`, only if that is still the next."""

        def skip(t: Transaction) -> None:
            found = schedules.find_schedule(t.session, schedule_id, "active", "suspended")
            chosen = day or next(found.unpaid_dates())
            schedules.skip_date(t.session, schedule_id, chosen, self._person, t.now_ms)

        await self._workspace.write(skip)
        return await self._after_change(schedule_id)

    async def carry_out_due(self) -> list[Run]:
        return await carry_out_due(self._workspace)

    async def reminders(self) -> Reminders:
        def read(t: Transaction) -> Reminders:
            today, running = local_date(t.now_ms), schedules.all_schedules(t.session)
            dated = [each for each in all_orders(t.session) if each.row.execution_date]
            early = [e.row.id for e in dated if e.state == "prepared" and e.day > today]
            made = {step.record for each in running for step in each.paid}
            events = known_events(t.session, today) if self._workspace.name == "own" else ()
            bills = [each for each in events if each.kind == "bill" and not each.is_automatic]
            return Reminders(
                due=frozenset(each.row.id for each in dated if each.needs_handing_over(today)),
                ready=frozenset(each for each in early if f"payment:{each}" in made),
                bills=frozenset(e.record for e in bills if e.day <= today + REMIND_AHEAD),
                questions=len(unclear_debts(t.session))
                + sum(each.needs_answer for each in bills_by_id(t.session, today).values()),
                goes_on=bool(early or bills) or any(each.status == "active" for each in running),
            )

        return await self._workspace.read(read)

    async def _after_change(self, schedule_id: str) -> ScheduleView:
        await withdraw_needless_requests(self._workspace)
        return next(each for each in await self.listed() if each.id == schedule_id)


def _view(schedule: schedules.Schedule, subjects: set[str]) -> ScheduleView:
    terms = schedule.terms
    return ScheduleView.model_validate(
        {
            **schedule.summary(),
            "iban": terms.to_number,
            "account": terms.from_name,
            "memo": terms.memo,
            "end": terms.end,
            "waiting": bool(schedule.next and schedule.is_waiting(schedule.next, subjects)),
            "amount": terms.amount,
        }
    )
