"""The loop: a transaction, then a wait for the model or an outside tool, until the run rests."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Protocol, TypeVar

from hitl_desktop.core.clock import Clock, local_date
from hitl_desktop.core.errors import HitlError, Refusal
from hitl_desktop.engine.approvals.requests import Decider
from hitl_desktop.engine.loop import calls, external_effects, recovery, runs
from hitl_desktop.engine.loop.calls import AskModel, Next, Rest, RunCalls, RunEffect
from hitl_desktop.engine.loop.journal import Journal, Transaction
from hitl_desktop.engine.loop.outcomes import Midway, NeedsApproval, Result
from hitl_desktop.engine.loop.tables import RunRow
from hitl_desktop.engine.loop.tools import Toolbox
from hitl_desktop.engine.loop.unchecked import mark_unchecked
from hitl_desktop.engine.models.protocol import Model, Prompt, Reply
from hitl_desktop.engine.storage.database import Database

T = TypeVar("T")

_log = logging.getLogger(__name__)


class Watcher(Protocol):
    def changed(self, conversation: str | None = None) -> None: ...
    def streamed(self, conversation: str, text: str) -> None: ...


class _Stopped(Exception):
    def __init__(self, by: Decider) -> None:
        self.by = by


@dataclass(slots=True, eq=False)
class _Drive:
    """A run that this process is working on."""

    task: "asyncio.Task[Any] | None" = None
    run: RunRow | None = None
    waiting_for: "asyncio.Future[Any] | None" = None
    claimed: asyncio.Event = field(default_factory=asyncio.Event)
    """Set once the first transaction is over, and with it `run`."""
    stops: dict[str, Decider] = field(default_factory=dict)
    """Who stopped which chat. A Stop can come before a drive knows its own chat."""

    async def wait(self, work: Callable[[], Awaitable[T]]) -> T:
        """Stop cancels only this wait, so it never lands between a commit and its next step."""
        self.check_not_stopped()
        waiting = asyncio.ensure_future(work())
        self.waiting_for = waiting
        try:
            return await waiting
        except asyncio.CancelledError as error:
            if self.task and self.task.cancelling():
                raise
            self.check_not_stopped()
            raise RuntimeError("The work was cancelled from inside.") from error

    def check_not_stopped(self) -> None:
        if self.run and (by := self.stops.get(self.run.conversation_id)):
            raise _Stopped(by)


@dataclass(kw_only=True)
class Loop:
    database: Database
    toolbox: Toolbox
    clock: Clock
    instructions: str
    model_for: Callable[[RunRow], Model]
    watcher: Watcher
    _drives: list[_Drive] = field(default_factory=list, init=False)

    async def drive(self, first: Callable[[Transaction], Next]) -> RunRow:
        """Commit `first`, then carry its run on until it rests, even if the caller goes away."""
        drive = _Drive()
        return await asyncio.shield(self._track(drive, self._drive(drive, first)))

    async def begin(
        self, first: Callable[[Transaction], tuple[T, Next | None]]
    ) -> tuple[T, Next | None]:
        """Commit `first`, and return at once. Any run that it began goes on by itself."""
        drive = _Drive()

        def claim(transaction: Transaction) -> tuple[T, Next | None]:
            value, step = first(transaction)
            drive.run = None if step is None or isinstance(step, Rest) else step.run
            return value, step

        async def go_on() -> None:
            await asyncio.wait([committed])
            drive.claimed.set()
            if drive.run and not committed.exception() and (step := committed.result()[1]):
                await self._carry_on(drive, step)

        committed = asyncio.ensure_future(self.write(claim))
        self._track(drive, go_on())
        return await asyncio.shield(committed)

    async def resume(self, run_id: int) -> RunRow:
        def pick_up(transaction: Transaction) -> Next:
            journal = transaction.journal(run_id)
            if journal.run.state != "failed":
                return Rest(journal.run)
            journal.set_state("running")
            return calls.advance(journal)

        return await self.drive(pick_up)

    async def cancel(self, conversation_id: str, by: Decider) -> RunRow:
        """Stop a chat's run if it is working, or end it if it waits or has failed."""
        drives = list(self._drives)
        for drive in drives:
            drive.stops[conversation_id] = by
        for drive in drives:
            await drive.claimed.wait()
        stopped = [
            each for each in drives if each.run and each.run.conversation_id == conversation_id
        ]
        for drive in stopped:
            if drive.waiting_for:
                drive.waiting_for.cancel()
        await asyncio.gather(*(d.task for d in stopped if d.task), return_exceptions=True)

        def end(transaction: Transaction) -> Next:
            recovery.record_expiries(transaction)
            run = runs.latest_run(transaction.session, conversation_id)
            if run is None:
                raise Refusal("unknown_chat", f"The chat {conversation_id!r} has no run.")
            journal = transaction.journal(run)
            # Stopping an outside effect leaves a question about it, which must not be lost.
            keep = stopped and any(
                each.status == "pending" and external_effects.is_about_unknown_outcome(each)
                for each in journal.requests()
            )
            if run.state in ("paused", "failed") and not keep:
                recovery.end(journal, "cancelled", by)
            return Rest(run)

        return await self.drive(end)

    async def tidy(self) -> None:
        await self.write(lambda transaction: recovery.tidy(transaction, self._driven_runs()))

    async def read(self, work: Callable[[Transaction], T]) -> T:
        return await self.database.read(lambda s: work(Transaction(s, self.clock(), self.toolbox)))

    async def write(self, work: Callable[[Transaction], T]) -> T:
        return await self.database.write(lambda s: work(Transaction(s, self.clock(), self.toolbox)))

    async def aclose(self) -> None:
        """Leave unfinished runs as a crash would. The next start recovers them."""
        tasks = [drive.task for drive in self._drives if drive.task]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _track(self, drive: _Drive, work: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
        task = drive.task = asyncio.create_task(work)
        self._drives.append(drive)
        task.add_done_callback(lambda _: self._drives.remove(drive))
        return task

    async def _drive(self, drive: _Drive, first: Callable[[Transaction], Next]) -> RunRow:
        def claim(transaction: Transaction) -> Next:
            # A run is left behind when even its failure could not be stored, as on a full disk.
            recovery.interrupt_abandoned(transaction, self._driven_runs())
            step = first(transaction)
            # Set before the commit, so that no later transaction takes this run for abandoned.
            drive.run = None if isinstance(step, Rest) else step.run
            return step

        try:
            step = await self.write(claim)
        finally:
            drive.claimed.set()
        return await self._carry_on(drive, step)

    async def _carry_on(self, drive: _Drive, step: Next) -> RunRow:
        while True:
            self.watcher.changed(step.run.conversation_id)
            if isinstance(step, Rest):
                return step.run
            try:
                step = await self._take(drive, step)
            except _Stopped as stop:
                step = await self._step(step.run, partial(recovery.stop, by=stop.by))
            except HitlError as error:
                step = await self._interrupt(step.run, str(error))
            except Exception as error:
                _log.exception("A run failed unexpectedly")
                cause = f"An unexpected error ended this run ({type(error).__name__})."
                step = await self._interrupt(step.run, cause)

    async def _take(self, drive: _Drive, step: RunCalls | AskModel | RunEffect) -> Next:
        if isinstance(step, AskModel):
            return await self._ask_model(drive, step)
        if isinstance(step, RunEffect):
            return await self._run_effect(drive, step)
        drive.check_not_stopped()
        return await self._step(step.run, calls.advance)

    async def _ask_model(self, drive: _Drive, step: AskModel) -> Next:
        streamed: list[str] = []

        def on_text(text: str) -> None:
            streamed.append(text)
            self.watcher.streamed(step.run.conversation_id, text)

        def marked(reply: Reply) -> Reply:
            if reply.by_app:
                return reply
            return replace(reply, text=mark_unchecked(reply.text, step.messages))

        model, started_ms = self.model_for(step.run), self.clock()
        prompt = Prompt(self.instructions, local_date(started_ms), step.messages, step.tools)
        try:
            reply = await drive.wait(lambda: model.reply(prompt, on_text))
        except _Stopped:
            if streamed:
                said = Reply(text="".join(streamed))
                await self._step(
                    step.run, lambda j: j.add_turn(marked(said), model.name, started_ms)
                )
            raise
        return await self._step(
            step.run, lambda journal: runs.add_reply(journal, marked(reply), model.name, started_ms)
        )

    async def _run_effect(self, drive: _Drive, step: RunEffect) -> Next:
        outcome: Result | NeedsApproval | Midway | Exception
        try:
            outcome = await drive.wait(step.effect.run)
        except _Stopped:
            raise
        except Exception as error:
            if not isinstance(error, HitlError):
                _log.exception("An outside tool failed")
            outcome = error
        return await self._step(
            step.run,
            lambda journal: external_effects.record_external_result(journal, step, outcome),
        )

    async def _interrupt(self, run: RunRow, cause: str) -> Rest:
        return await self._step(run, lambda journal: recovery.interrupt(journal, cause))

    async def _step(self, run: RunRow, work: Callable[[Journal], T]) -> T:
        return await self.write(lambda transaction: work(transaction.journal(run.id)))

    def _driven_runs(self) -> set[int]:
        return {drive.run.id for drive in list(self._drives) if drive.run}
