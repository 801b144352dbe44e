"""Begins the instalments whose day has come. Their tool's gate decides whether they ask."""

from datetime import date
from itertools import islice, takewhile

from sqlmodel import Session, func, select

from hitl_desktop.bank.payments.schedules import Schedule, all_schedules, record_step, subject_of
from hitl_desktop.core.clock import local_date
from hitl_desktop.engine.approvals import requests
from hitl_desktop.engine.approvals.tables import RequestRow
from hitl_desktop.engine.loop import recovery, runs
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.tables import RunRow

MAX_WAITING = 12
"""For one schedule, so that a wrong clock cannot flood the Inbox."""

TOOL = "pay_instalment"


def needless_requests(transaction: Transaction) -> list[RequestRow]:
    """Those for instalments that were skipped or cancelled, or that a wrong clock began early."""
    session, today = transaction.session, local_date(transaction.now_ms)
    waiting = requests.waiting_for(session, TOOL)
    subjects = {each.subject for each in waiting}
    wanted = {
        subject_of(each.row.id, day)
        for each in (all_schedules(session) if waiting else ())
        for day in filter(None, each.latest)
        if each.is_approved and each.is_waiting(day, subjects) and day <= each.last_due_day(today)
    }
    return [each for each in waiting if each.subject not in wanted]


def withdraw_needless(transaction: Transaction) -> bool:
    """A date that was begun early is put back, to come up on its day like any other."""
    session, now_ms = transaction.session, transaction.now_ms
    for schedule in all_schedules(session):
        for day in filter(None, schedule.latest):
            if schedule.is_begun(day) and day > schedule.last_due_day(local_date(now_ms)):
                record_step(session, schedule.row.id, "reopened", now_ms, day)
    needless = needless_requests(transaction)
    for request in needless:
        recovery.end(transaction.journal(request.run_id), "cancelled", requests.THE_APP)
    return bool(needless)


def _may_begin(
    session: Session, schedule: Schedule, day: date, today: date, subjects: set[str]
) -> bool:
    """An attempt that was refused before it could even ask is repeated only once a day."""
    if schedule.is_waiting(day, subjects):
        return False
    attempts = schedule.attempts(day)
    if not attempts or local_date(attempts[0].time_ms) != today:
        return True
    asked = select(func.count()).where(RequestRow.subject == subject_of(schedule.row.id, day))
    return session.exec(asked).one() >= len(attempts)


def begin_next(transaction: Transaction) -> RunRow | None:
    session, today = transaction.session, local_date(transaction.now_ms)
    due, subjects = [], None
    for schedule in all_schedules(session):
        if not (
            schedule.is_approved and (schedule.next or date.max) <= schedule.last_due_day(today)
        ):
            continue
        subjects = requests.waiting_subjects(session) if subjects is None else subjects
        days = takewhile(schedule.last_due_day(today).__ge__, schedule.unpaid_dates())
        for day in islice(days, MAX_WAITING):
            if _may_begin(session, schedule, day, today, subjects):
                due.append((day, schedule))
                break
    if not due:
        return None
    day, schedule = min(due, key=lambda each: each[0])
    record_step(session, schedule.row.id, "begun", transaction.now_ms, day)
    arguments = {"schedule_id": schedule.row.id, "day": day.isoformat()}
    text = f"Scheduled: {schedule.title}"
    return runs.start_at_once(transaction, "schedule", text, TOOL, arguments).run
