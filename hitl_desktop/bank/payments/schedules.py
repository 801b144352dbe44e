"""A schedule is an approved standing order or, in the practice bank, one payment for a later day.

Its terms never change. Its state follows from the steps that are recorded beside it.
"""

from calendar import monthrange
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import count, takewhile
from typing import Literal

from sqlmodel import Session, col, select

from hitl_desktop.bank.bills.tables import BillRow
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.tables import ScheduleRow, ScheduleStep, ScheduleStepRow
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.days import MONTHS_IN, add_months, written
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.ids import new_id
from hitl_desktop.core.phrases import Phrase
from hitl_desktop.core.review import Finding
from hitl_desktop.engine.approvals import audit, requests
from hitl_desktop.engine.approvals.requests import Decider
from hitl_desktop.engine.storage.memo import remembered, reused, snapshot
from hitl_desktop.engine.storage.tables import untracked

ScheduleStatus = Literal["active", "suspended", "cancelled", "ended"]

DAYS_AHEAD = 5
"""How early a real instalment is prepared, so that there is time to give it to the bank."""
MAX_SCHEDULES = 200

_STEPS = select(ScheduleStepRow).order_by(col(ScheduleStepRow.id))


def dates_of(terms: Payment) -> Iterator[date]:
    """Each is counted from the first, so that the 31st is back after a short month."""
    first, every = terms.execution_date or date.max, terms.every
    if every is None:
        return iter([first])
    days = (
        first + timedelta(weeks=n) if every == "week" else add_months(first, n * MONTHS_IN[every])
        for n in count()
    )
    if terms.month_end:
        days = (last_of_month(each) for each in days)
    return takewhile(lambda day: day <= (terms.end or date.max), days)


def last_of_month(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])


def subject_of(schedule_id: str, day: date) -> str:
    """Of the request for one instalment."""
    return f"instalment:{schedule_id}:{day}"


@dataclass(frozen=True)
class Schedule:
    row: ScheduleRow
    terms: Payment
    steps: list[ScheduleStepRow]
    is_bill_settled: bool = False
    """It is for a bill that has been paid or removed."""

    @cached_property
    def latest(self) -> dict[date | None, ScheduleStepRow]:
        """The last step of each date and, under None, of the whole schedule."""
        return {each.day: each for each in self.steps}

    @property
    def is_approved(self) -> bool:
        return self.latest[None].step == "approved"

    @property
    def status(self) -> ScheduleStatus:
        if self.latest[None].step == "cancelled":
            return "cancelled"
        return "ended" if self.next is None else "active" if self.is_approved else "suspended"

    @cached_property
    def next(self) -> date | None:
        return next(self.unpaid_dates(), None)

    @property
    def paid(self) -> list[ScheduleStepRow]:
        return [each for each in self.steps if each.step == "paid"]

    @property
    def title(self) -> Phrase:
        terms = self.terms
        deed = Phrase("action.to", deed=terms.amount, name=terms.to_name)
        if terms.every:
            return Phrase("action.every", deed=deed, every=terms.how_often)
        return Phrase("action.on", deed=deed, day=next(dates_of(terms)))

    def summary(self) -> dict[str, str | bool | None]:
        return {
            "id": self.row.id,
            "payee": self.terms.to_name,
            "amount": str(self.terms.amount.decimal),
            "currency": self.terms.currency,
            "every": self.terms.every or "once",
            "next": self.next.isoformat() if self.next else None,
            "status": self.status,
        } | ({"month_end": True} if self.terms.month_end else {})

    def is_owed(self, day: date) -> bool:
        """Only a payment or the person's no ends a debt, and never a void or refused request."""
        return day not in self.latest or self.latest[day].step not in ("paid", "skipped")

    def is_begun(self, day: date) -> bool:
        return day in self.latest and self.latest[day].step == "begun"

    def is_waiting(self, day: date, subjects: Container[str]) -> bool:
        return self.is_begun(day) and subject_of(self.row.id, day) in subjects

    def attempts(self, day: date) -> list[ScheduleStepRow]:
        """The times that a date was begun since it was last put back."""
        steps = (each for each in reversed(self.steps) if each.day == day)
        return list(takewhile(lambda each: each.step == "begun", steps))

    def unpaid_dates(self) -> Iterator[date]:
        is_over = self.latest[None].step == "cancelled" or self.is_bill_settled
        return filter(self.is_owed, () if is_over else dates_of(self.terms))

    def last_due_day(self, today: date) -> date:
        return today + timedelta(DAYS_AHEAD if self.terms.is_real else 0)

    def instalment(self, day: date) -> Payment:
        about = {"execution_date": day, "end": None, "schedule_id": self.row.id}
        return self.terms.model_copy(update=about)

    def has_date(self, day: date) -> bool:
        return day in takewhile(lambda each: each <= day, dates_of(self.terms))

    def is_behind(self, day: date, today: date) -> bool:
        """Whether this date fell due together with the one after it or the one before it."""
        passed = list(takewhile(lambda each: each <= today, dates_of(self.terms)))
        before = max((each for each in passed if each < day), default=None)
        begun = [each for each in self.steps if each.step == "begun" and each.day == before]
        # A step from after today was recorded under a wrong clock.
        return day in passed[:-1] or any(day <= local_date(e.time_ms) <= today for e in begun[-1:])

    def accepts(self, finding: Finding) -> bool:
        return any(_key(finding) in each.accepted for each in self.steps)


@remembered
def all_schedules(session: Session) -> Sequence[Schedule]:
    """Oldest first."""
    if not (mandates := _mandates(session)):
        return ()
    steps, unpaid = defaultdict(list), {None, *_unpaid_bills(session)}
    for step in session.connection().execute(_STEPS):
        steps[step.schedule_id].append(step)

    def schedule(row: ScheduleRow, terms: Payment) -> Schedule:
        its, is_settled = steps[row.id], terms.bill_id not in unpaid
        rows = (untracked(ScheduleStepRow, each._asdict().items()) for each in its)
        inputs = its, is_settled
        return reused(session, row.id, inputs, lambda: Schedule(row, terms, list(rows), is_settled))

    return [schedule(*mandates[each]) for each in steps]


@remembered
def _mandates(session: Session) -> dict[str, tuple[ScheduleRow, Payment]]:
    rows = snapshot(session, select(ScheduleRow))
    return {each.id: (each, Payment.model_validate(each.terms)) for each in rows}


@remembered
def _unpaid_bills(session: Session) -> Sequence[str]:
    return session.exec(select(BillRow.id).where(col(BillRow.paid_ms).is_(None))).all()


def find_schedule(session: Session, schedule_id: str, *statuses: ScheduleStatus) -> Schedule:
    """It must have one of `statuses`, if any are given."""
    found = next((each for each in all_schedules(session) if each.row.id == schedule_id), None)
    if found is None:
        raise Refusal("unknown_schedule", f"There is no schedule {schedule_id!r} here.")
    if statuses and found.status not in statuses:
        raise Refusal("schedule_state", f"Schedule {schedule_id} is {found.status}.")
    return found


def require_room(session: Session) -> None:
    if sum(each.next is not None for each in all_schedules(session)) >= MAX_SCHEDULES:
        raise Refusal("too_many", f"There are {MAX_SCHEDULES} schedules. Cancel one first.")


def add_schedule(
    session: Session,
    terms: Payment,
    payee: str,
    accepted: Iterable[Finding],
    *,
    call_id: str,
    now_ms: int,
) -> ScheduleRow:
    row = ScheduleRow(id=new_id("sched"), call_id=call_id, payee=payee, terms=terms.details())
    session.add(row)
    session.flush()
    record_step(session, row.id, "approved", now_ms, accepted=accepted)
    return row


def record_step(
    session: Session,
    schedule_id: str,
    step: ScheduleStep,
    now_ms: int,
    day: date | None = None,
    *,
    record: str = "",
    accepted: Iterable[Finding] = (),
) -> None:
    session.add(
        ScheduleStepRow(
            schedule_id=schedule_id,
            time_ms=now_ms,
            step=step,
            day=day,
            record=record,
            accepted=list(map(_key, accepted)),
        )
    )
    session.flush()


def cancel_schedule(session: Session, schedule_id: str, by: Decider, now_ms: int) -> None:
    find_schedule(session, schedule_id, "active", "suspended")
    record_step(session, schedule_id, "cancelled", now_ms)
    details = {"schedule": schedule_id, "via": by.via}
    audit.record(session, now_ms, by.name, "schedule_cancelled", details)


def skip_date(session: Session, schedule_id: str, day: date, by: Decider, now_ms: int) -> None:
    """`day` is the one that the person saw, which may have been paid since."""
    if find_schedule(session, schedule_id, "active", "suspended").next != day:
        raise Refusal("not_next", f"{written(day)} is no longer this schedule's next date.")
    record_step(session, schedule_id, "skipped", now_ms, day)
    details = {"schedule": schedule_id, "day": day.isoformat(), "via": by.via}
    audit.record(session, now_ms, by.name, "instalment_skipped", details)


def suspend_all(session: Session, now_ms: int) -> int:
    """A restored backup knows of no later payment, skip or cancellation."""
    running = [each for each in all_schedules(session) if each.status == "active"]
    subjects = requests.waiting_subjects(session)
    for schedule in running:
        record_step(session, schedule.row.id, "suspended", now_ms)
        for day in (e for e in schedule.latest if e and schedule.is_waiting(e, subjects)):
            record_step(session, schedule.row.id, "reopened", now_ms, day)
    return len(running)


def _key(finding: Finding) -> str:
    return f"{finding.code} {finding.level} {finding.record}"
