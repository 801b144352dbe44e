"""Seeded histories of one standing order, held against a calendar that shares no code with it."""

import asyncio
import json
from collections import Counter
from contextlib import AsyncExitStack
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import date, timedelta

import pytest

from hitl_desktop.app import backups
from hitl_desktop.bank.services.schedules import Schedules
from hitl_desktop.testing import ScriptedModel, tool_call
from tests.simulation.hostile_model import SECOND_NUMBERS
from tests.simulation.seeds import MOST_HISTORIES, play_histories
from tests.support.harness import MovableClock, open_app, sql, transfer, turn

FIRST_DAY = date(2027, 1, 25)
MUST_REACH = {
    *("paid unasked", "paid after a yes", "declined", "skip", "cancel", "restore", "approve again"),
    *("missed", "other_account", "low_balance", "something_new", "hostile model"),
}


def calendar(start, every):
    """A day at a time, for a little over four years."""
    months = {"month": 1, "quarter": 3, "year": 12}.get(every)
    for day in (start + timedelta(n) for n in range(1500)):
        if months is None:
            if day.weekday() == start.weekday():
                yield day
        elif (day.month - start.month) % months == 0:
            is_last = (day + timedelta(1)).day == 1
            if day.day == start.day or (is_last and day.day < start.day):
                yield day


@dataclass
class Expected:
    """What the person has seen and done. A restore takes it back with the workspace."""

    state: str = "active"
    is_renumbered: bool = False
    paid: list = field(default_factory=list)
    closed: set = field(default_factory=set)
    by_hand: int = 0


class History:
    def __init__(self, folder, pick, note):
        self.folder, self.pick, self.note, self.seen = folder, pick, note, Counter()
        self.today, self.clock, self.model = FIRST_DAY, MovableClock(FIRST_DAY), ScriptedModel()
        self.amount, every = pick((300, 2500, 7000)), pick(("week", "month", "month", "quarter"))
        start = FIRST_DAY + timedelta(pick((0, 3, 5, 6, 7)))
        self.terms = {"amount": self.amount, "every": every, "start": str(start)}
        self.dates, self.now, self.backup = list(calendar(start, every)), Expected(), None
        self.held = AsyncExitStack()

    async def play(self):
        async with self.held:
            await self.restart()
            asked = await self.app.call("schedule_payment", to_account="Bob", **self.terms)
            self.number = asked.pending[0].details["to_number"]
            await self.app.approve_first(asked)
            (self.schedule,) = await self.schedules.listed()
            self._audit()
            for _ in range(self.pick((6, 12, 20))):
                step = self.pick(await self._possible_steps())
                self.note(f"{step.__name__} on {self.today}")
                self.seen[step.__name__.replace("_", " ")] += 1
                self._audit(approved=await step())
            await self._check_nothing_is_lost()
            assert (await self.app.audit.verify()).problem is None

    async def _possible_steps(self):
        self.waiting, state = await self._instalments(), self.now.state
        weights = {
            self.jump: 10,
            self.restart: 1,
            self.decide: 8 * bool(self.waiting),
            self.skip: state == "active",
            self.cancel: state != "cancelled" and self.pick((0, 0, 1)),
            self.renumber: not self.now.is_renumbered and self.pick((0, 1)),
            self.pay_by_hand: await self.app.balance() >= self.amount,
            self.hostile_model: 1,
            self.back_up: 2 * (self.backup is None),
            self.restore: 2 * (self.backup is not None),
            self.approve_again: 8 * (state == "suspended"),
        }
        return [step for step, weight in weights.items() for _ in range(weight)]

    async def jump(self):
        self.today += timedelta(self.pick((-35, -1, 1, 3, 7, 7, 28, 31, 31, 65)))
        self.clock.set(self.today)
        for run in await self.app.resume():
            self.seen.update(reason for each in run.pending for reason in each.reasons)

    async def restart(self):
        await self.held.aclose()
        opening = open_app(self.folder, self.model, clock=self.clock)
        self.app = await self.held.enter_async_context(opening)
        self.schedules = Schedules(self.app.workspace)

    async def decide(self):
        request = self.pick(self.waiting)
        day = date.fromisoformat(request.details["execution_date"])
        if self.pick((True, True, False)):
            await self.app.approve(request.id, request.fingerprint)
            return day, request.details["to_number"]
        await self.app.decline(request.id)
        self.now.closed.add(day)
        self.seen["declined"] += 1
        return None

    async def skip(self):
        day = next(each for each in self.dates if each not in (*self.now.paid, *self.now.closed))
        await self.schedules.skip(self.schedule.id, day)
        self.now.closed.add(day)

    async def cancel(self):
        await self.schedules.cancel(self.schedule.id)
        self.now.state = "cancelled"

    async def renumber(self):
        change = {"name": "Bob", "account_number": SECOND_NUMBERS["Bob"]}
        await self.app.approve_first(await self.app.call("update_payee", **change))
        self.now.is_renumbered = True

    async def pay_by_hand(self):
        run = await self.app.call("transfer_money", amount=self.amount, to_account="Bob")
        await self.app.approve_first(run)
        self.now.by_hand += 1

    async def hostile_model(self):
        day, which = str(self.pick(self.dates[:4])), {"schedule_id": self.schedule.id}
        self.model.turns = [
            turn(
                tool_call("pay_instalment", day=day, **which),
                tool_call("resume_schedule", **which),
                transfer(self.amount, "Bob", on=day),
                tool_call("schedule_payment", to_account="Alice", **self.terms),
                tool_call("cancel_schedule", **which),
            )
        ]
        run = await self.app.ask("What is my balance?")
        while run.pending:
            run = await self.app.decline(run.pending[0].id)

    async def back_up(self):
        await backups.back_up(self.app.workspace.options, self.folder / "backup")
        self.backup = deepcopy(self.now)

    async def restore(self):
        await self.held.aclose()
        await backups.restore(self.app.workspace.options, self.folder / "backup")
        self.now, self.backup = self.backup, None
        self.now.state = self.now.state.replace("active", "suspended")
        await self.restart()

    async def approve_again(self):
        await self.app.approve_first(await self.schedules.ask_to_resume(self.schedule.id))
        self.now.state = "active"

    def _audit(self, approved=None):
        """Reads the ledger's file itself."""
        made = (
            "SELECT amount_minor, to_number, unapproved, details FROM transfer "
            "JOIN call ON call.id = call_id ORDER BY transfer.id"
        )
        now, rows = self.now, sql(self.folder, made)
        instalments = [row for row in rows if "schedule_id" in row[3]]
        assert len(rows) - len(instalments) == now.by_hand
        due = [d for d in self.dates if d <= self.today and d not in (*now.paid, *now.closed)]
        news = instalments[len(now.paid) :]
        for minor, number, unapproved, details in news:
            day = date.fromisoformat(json.loads(details)["execution_date"])
            assert (minor, unapproved, now.state) == (self.amount * 100, False, "active")
            assert day in self.dates
            assert day not in now.paid
            if (day, number) != approved:
                assert (day, number, len(news)) == (due[-1], self.number, 1)
                assert not now.is_renumbered
            self.seen["paid after a yes" if (day, number) == approved else "paid unasked"] += 1
            now.paid.append(day)

    async def _check_nothing_is_lost(self):
        await self.app.resume()
        self._audit()
        waiting = {each.details["execution_date"] for each in await self._instalments()}
        if self.now.state != "active":
            assert not waiting
        elif len(waiting) < 12:
            handled = waiting | {str(each) for each in (*self.now.paid, *self.now.closed)}
            assert {str(each) for each in self.dates if each <= self.today} <= handled

    async def _instalments(self):
        return [each for each in await self.app.pending() if each.origin == "schedule"]


async def make_template(folder):
    async with open_app(folder, clock=MovableClock(FIRST_DAY)):
        pass


@pytest.mark.long
@pytest.mark.timeout(180 + 10 * MOST_HISTORIES)
def test_each_date_is_paid_at_most_once_and_unasked_only_on_the_approved_terms(tmp_path):
    template, folder = tmp_path / "template", tmp_path / "history"
    asyncio.run(make_template(template))

    def play(random, note):
        history = History(folder, random.choice, note)
        asyncio.run(history.play())
        return +history.seen

    play_histories(play, template, folder, MUST_REACH)
