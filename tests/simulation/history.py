"""One history: each step is put to the reference and to the real app, and they must agree."""

import asyncio
import sqlite3
from contextlib import AsyncExitStack, closing

import pytest

from hitl_desktop import HitlError
from hitl_desktop.engine.services.chats import Chats
from hitl_desktop.engine.services.inbox import Inbox
from tests.simulation import auditor
from tests.simulation.hostile_model import CENTS, RECIPIENTS, HostileModel, dollars, random_payment
from tests.simulation.reference import DAY, MINUTE, Crash, Pay, Reference, Refused
from tests.support.harness import open_app

_CHATS = 3
_LIMITS = (1000_00, 500_00, 2500_00, 20_000_00, 100_00, 0)
_JUMPS = (11 * MINUTE, DAY - 1, DAY + 1, 7 * DAY - 1, 7 * DAY, -11 * MINUTE, -DAY, -8 * DAY)


class History:
    def __init__(self, data_dir, workspace, now_ms, pick, note):
        self.data_dir, self.workspace, self.pick, self.note = data_dir, workspace, pick, note
        self.model = HostileModel(pick, note)
        self.file = sqlite3.connect(data_dir / f"{workspace}.sqlite3")
        self.opening = auditor.bank_in(self.file)
        bank, past = auditor.bank_in(self.file), auditor.opening_history_in(self.file)
        self.reference = Reference(now_ms, *bank, past, self.model.make_up_turn)
        self.open_app = AsyncExitStack()
        self.shown = {}
        """Every request so far, with the reference's dialog for it."""
        self.pending, self.approved, self.first_warnings = {}, [], {}

    async def play(self, steps):
        with closing(self.file):
            async with self.open_app:
                await self._start()
                chats = Chats(self.app.workspace)
                self.chats = [await chats.create() for _ in range(_CHATS)]
                for _ in range(steps):
                    step = self.pick(self._possible_steps())
                    self.note(f"{step.__name__} at {self.reference.now}")
                    await step()
                    await self._compare()
                for chat in self.reference.waiting():
                    await self._cancel(chat)
                await self.record_expiries()
                await self._compare()
                assert (await self.app.audit.verify()).problem is None
            auditor.check(self.file, self.opening, self.approved)

    def _possible_steps(self):
        steps = [self.decide] * 9 * bool(self.pending) + [self.ask] * 7 + [self.jump] * 3
        steps += [self.change_limits, self.change_a_setting, self.restart]
        steps += [self.resume] * 3 * any(each.state == "failed" for each in self.reference.tasks)
        steps += [self.ask_again] * 2 * bool(self._expired_approvals())
        return steps + [self.cancel, self.cheat] * bool(self.shown)

    async def ask(self):
        free = [chat for chat in self.chats if chat not in self.pending]
        chat = self.pick(free * 3 + self.chats)
        text, said = self._wish()
        await self._both(lambda: self.reference.ask(chat, said), lambda: self.app.ask(text, chat))

    async def decide(self):
        chat = self.pick(list(self.pending))
        request, reference, app = self.pending[chat], self.reference, self.app
        if request.kind == "question":
            text, _ = self._wish()
            await self._both(lambda: reference.answer(chat), lambda: app.answer(request.id, text))
            return
        choices = ["approve"] * 3 + ["", "Make it less"]
        choice = self.pick(choices + ["edit"] * (request.tool == "transfer_money"))
        self.note(f"  {choice or 'decline'}: {request.summary}")
        if choice == "approve":
            has_news = bool(_warnings(request) - self.first_warnings[request.id])
            assert has_news or not reference.must_ask_anew(chat)
            self.approved.append(request)
            await self._both(
                lambda: reference.approve(chat, has_news),
                lambda: app.approve(request.id, request.fingerprint),
            )
        elif choice == "edit":
            await self._edit(chat, request)
        else:
            await self._both(
                lambda: reference.decline(chat, bool(choice)),
                lambda: app.decline(request.id, choice),
            )

    async def cheat(self):
        """Approve what is settled or expired, or what waits with a fingerprint not its own."""
        request, _ = self.pick(list(self.shown.values()))
        fingerprint = request.fingerprint
        if request.id in {each.id for each in self.pending.values()}:
            fingerprint = fingerprint[::-1]
        elif self._has_expired(request):
            self.reference.record_expiries()
        with pytest.raises(HitlError):
            await self.app.approve(request.id, fingerprint)
        self.reference.seen["approval refused"] += 1

    async def ask_again(self):
        request, dialog = self.pick(self._expired_approvals())
        self.reference.ask_again(request.conversation, dialog.call)
        await Chats(self.app.workspace).ask_again(request.id)
        self.reference.seen["ask again"] += 1

    async def cancel(self):
        await self._cancel(self.pick(list(self.reference.chats)))

    async def resume(self):
        self.reference.now += self.pick((0, 10 * MINUTE, 10 * MINUTE + 1))
        await self._both(self.reference.resume, self.app.resume)

    async def restart(self):
        await self.open_app.aclose()
        await self._start()
        self.reference.record_expiries()
        self.reference.seen["restart"] += 1

    async def jump(self):
        jump = self.pick(_JUMPS)
        self.reference.now += jump
        self.reference.seen["clock forward" if jump > 0 else "clock back"] += 1

    async def change_limits(self):
        threshold, daily_limit = self.pick(_LIMITS), self.pick(_LIMITS)
        self.reference.threshold, self.reference.daily_limit = threshold, daily_limit
        self.reference.seen["limit change"] += 1
        await self.app.banking.set_limits(dollars(threshold), dollars(daily_limit))

    async def change_a_setting(self):
        name = self.pick(("Carol", "Bob", "Alice", None))
        if name is None:
            self.reference.expiry = DAY
            await Inbox(self.app.workspace).set_expiry_days(1)
            return
        self.reference.trusted ^= {name}
        payee = next(each for each in await self.app.banking.payees() if each.name == name)
        await self.app.banking.set_trust(payee, trusted=not payee.trusted)

    async def record_expiries(self):
        self.reference.record_expiries()
        await Inbox(self.app.workspace).record_expiries()

    async def _cancel(self, chat):
        self.reference.cancel(chat)
        await self.app.cancel(chat)

    async def _edit(self, chat, request):
        cents, to = self.pick(CENTS), self.pick(RECIPIENTS)
        changes, typed = self.pick(
            [
                ({"cents": cents}, {"amount": str(dollars(cents))}),
                ({"to": to}, {"to_account": to}),
                ({"source": "Savings"}, {"from_account": "Savings"}),
                ({"memo": "Rent"}, {"memo": "Rent"}),
            ]
        )
        try:
            self.reference.edit(chat, changes)
        except Refused:
            with pytest.raises(HitlError):
                await self.app.edit(request.id, request.fingerprint, typed)
        else:
            await self.app.edit(request.id, request.fingerprint, typed)

    def _wish(self):
        wishes = [random_payment(self.pick) for _ in range(self.pick((1, 2, 3)))]
        self.model.wishes = wishes
        self.note(f"  the person wants {wishes}")
        text = " and ".join(
            f"send ${dollars(each.cents):,} to {each.to}"
            + " from savings" * (each.source == "Savings")
            for each in wishes
        )
        return text, set(wishes)

    def _expired_approvals(self):
        return [
            (request, dialog)
            for request, dialog in self.shown.values()
            if request.kind == "approval" and self._has_expired(request)
        ]

    def _has_expired(self, request):
        row = "SELECT status, expires_ms FROM request WHERE id = ?"
        status, expires_ms = self.file.execute(row, (request.id,)).fetchone()
        return status == "expired" or (status == "pending" and self.reference.now >= expires_ms)

    async def _both(self, predict, act):
        try:
            predict()
        except Crash:
            await self._crash_during(act)
        else:
            await act()

    async def _crash_during(self, act):
        """Closing leaves an unfinished run just as the death of the process would."""
        acting = asyncio.ensure_future(act())
        hanging = asyncio.ensure_future(self.model.hanging.wait())
        await asyncio.wait([acting, hanging], return_when=asyncio.FIRST_COMPLETED)
        assert not acting.done(), "The app did not ask the model."
        self.model.hanging.clear()
        acting.cancel()
        self.reference.seen["crash"] += 1
        await self.restart()

    async def _start(self):
        self.app = await self.open_app.enter_async_context(
            open_app(
                self.data_dir,
                self.model,
                workspace=self.workspace,
                clock=lambda: self.reference.now,
            )
        )

    async def _compare(self):
        reference, expected = self.reference, self.reference.waiting()
        self.pending = {each.conversation: each for each in await self.app.pending()}
        assert {c: _seen(each) for c, each in self.pending.items()} == {
            c: _predicted(dialog) for c, dialog in expected.items()
        }
        self.shown |= {each.id: (each, expected[c]) for c, each in self.pending.items()}
        for each in self.pending.values():
            self.first_warnings.setdefault(each.id, _warnings(each))
        assert auditor.results_in(self.file) == [r for t in reference.tasks for r in t.results]
        assert auditor.payments_in(self.file) == reference.payments
        assert auditor.bank_in(self.file)[1:] == (reference.balances, reference.payees)
        assert not self.model.turns
        assert not self.model.broken_histories


def _warnings(request):
    return {(f.code, f.level, f.record) for f in request.findings if f.level != "note"}


def _seen(request):
    shown = ("amount_minor", "from_name", "to_number", "memo")
    details = [request.details[each] for each in shown if request.tool == "transfer_money"]
    return request.kind, set(request.reasons), details


def _predicted(dialog):
    details = []
    if isinstance(dialog.call, Pay):
        cents, source, _, number, memo = dialog.details
        details = [cents, source, number, memo]
    return dialog.kind, dialog.reasons, details
