"""Starts runs and passes on decisions, for every front end."""

from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import Any

from hitl_desktop.core.errors import Refusal
from hitl_desktop.engine.approvals import requests
from hitl_desktop.engine.approvals.requests import Decider
from hitl_desktop.engine.loop import recovery, runs
from hitl_desktop.engine.loop.calls import Next
from hitl_desktop.engine.loop.decisions import Answer, Approve, Decision, Decline, Edit, decide
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.tables import RunRow
from hitl_desktop.engine.services.views import Request, Run, request_view, run_view
from hitl_desktop.engine.workspace.workspace import Workspace


class Driver:
    """Asks, and settles what pauses.

    A method that returns a `Run` returns once that run is done, paused or failed. One that cannot
    do what it was asked raises `HitlError` and changes nothing.
    """

    def __init__(self, workspace: Workspace, decider: Decider | None = None) -> None:
        self._workspace = workspace
        self._decider = decider or workspace.person

    async def ask(self, text: str, conversation: str | None = None) -> Run:
        """While the chat waits for a decision, it takes no message and returns the waiting run."""
        model, via = self._workspace.models.for_new_run(), self._decider.via
        return await drive(self._workspace, lambda t: runs.start(t, conversation, text, model, via))

    async def approve(
        self,
        request_id: str,
        fingerprint: str,
        *,
        allow_for: timedelta | None = None,
        without: Sequence[str] = (),
    ) -> Run:
        """Say yes to an approval or a confirmation, naming the fingerprint that was shown.

        With `allow_for`, this exact call of a Python or MCP tool runs unasked for so long.
        `without` has the ids of a pay run's bills that are not to be paid.
        """
        span_ms = None if allow_for is None else allow_for // timedelta(milliseconds=1)
        return await self._decide(request_id, Approve(fingerprint, span_ms, tuple(without)))

    async def decline(self, request_id: str, reason: str | None = None) -> Run:
        """Say no. A reason, such as "make it 200", lets the model ask once more."""
        return await self._decide(request_id, Decline(reason))

    async def answer(self, request_id: str, text: str) -> Run:
        return await self._decide(request_id, Answer(text))

    async def edit(self, request_id: str, fingerprint: str, changes: Mapping[str, Any]) -> Run:
        """Replace an approval with one for changed top-level arguments, which waits in its turn."""
        return await self._decide(request_id, Edit(fingerprint, changes))

    async def cancel(self, conversation: str) -> Run:
        """End the chat's run, whether it works, waits or has failed. What is done stays done."""
        run = await self._workspace.loop.cancel(conversation, self._decider)
        return await viewed(self._workspace, run)

    async def pending(self) -> list[Request]:
        """Every request that waits, oldest first."""

        def read(t: Transaction) -> list[Request]:
            # A reader cannot withdraw them.
            needless = {e.id for e in self._workspace.options.application.needless_requests(t)}
            pending = requests.pending(t.session, t.now_ms)
            return [request_view(t, each) for each in pending if each.id not in needless]

        return await self._workspace.read(read)

    async def resume(self) -> list[Run]:
        """Carry on with every run that was cut off, and carry out what has fallen due.

        A run that was cut off in an outside effect comes back paused, asking what happened.
        """
        workspace = self._workspace
        await workspace.loop.tidy()
        failed = await workspace.read(lambda t: recovery.runs_in(t.session, "failed"))
        in_doubt = await workspace.read(lambda t: recovery.runs_in_doubt(t.session))
        due = await carry_out_due(workspace)
        cut_off = [*in_doubt, *(each.id for each in failed)]
        return [await viewed(workspace, await workspace.loop.resume(e)) for e in cut_off] + due

    async def _decide(self, request_id: str, decision: Decision) -> Run:
        try:
            run = await drive(
                self._workspace, lambda t: decide(t, request_id, decision, self._decider)
            )
        except Refusal as refusal:
            if refusal.code == "expired":
                await self._workspace.loop.tidy()
                self._workspace.events.changed()
            raise
        application = self._workspace.options.application
        if any(application.may_bring_due(each.tool, each.status) for each in run.receipts):
            due = await carry_out_due(self._workspace)  # Such as a first instalment of today.
            receipts = [each for other in due for each in other.receipts]
            return run.model_copy(update={"receipts": run.receipts + receipts})
        return run


async def carry_out_due(workspace: Workspace) -> list[Run]:
    """Each in a transaction of its own, the earliest first."""
    await withdraw_needless_requests(workspace)
    begun = []
    try:
        while run := await workspace.loop.write(workspace.options.application.begin_due):
            begun.append(run)
    finally:  # Told after each one, every screen would work everything out again each time.
        for run in begun:
            workspace.events.changed(run.conversation_id)
    return await workspace.read(lambda t: [run_view(t, run) for run in begun]) if begun else []


async def withdraw_needless_requests(workspace: Workspace) -> None:
    if await workspace.loop.write(workspace.options.application.withdraw_needless):
        workspace.events.changed()


async def drive(workspace: Workspace, first: Callable[[Transaction], Next]) -> Run:
    return await viewed(workspace, await workspace.loop.drive(first))


async def viewed(workspace: Workspace, run: RunRow) -> Run:
    return await workspace.read(lambda transaction: run_view(transaction, run))
