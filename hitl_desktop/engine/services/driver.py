"""The class behind every front end, and the heart of the public API."""

import os
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from hitl_desktop.bank.falling_due import carry_out_due, needless_requests
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.paths import WorkspaceName
from hitl_desktop.engine.approvals import requests
from hitl_desktop.engine.approvals.requests import Decider
from hitl_desktop.engine.loop import recovery, runs
from hitl_desktop.engine.loop.calls import Next
from hitl_desktop.engine.loop.decisions import Answer, Approve, Decision, Decline, Edit, decide
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.tables import RunRow
from hitl_desktop.engine.services.views import Receipt, Request, Run, pending_views, run_view
from hitl_desktop.engine.workspace.workspace import Options, Workspace

if TYPE_CHECKING:
    from hitl_desktop.engine.tools.python_tools import Tool


class Assistant:
    """Asks, and settles what pauses. Get one from `Assistant.open`.

    A method that returns a `Run` returns once that run is done, paused or failed. One that cannot
    do what it was asked raises `HitlError` and changes nothing.
    """

    def __init__(self, workspace: Workspace, decider: Decider | None = None) -> None:
        self._workspace = workspace
        self._decider = decider or workspace.person

    @classmethod
    @asynccontextmanager
    async def open(
        cls,
        data_dir: str | os.PathLike[str],
        *,
        model: str | None = None,
        workspace: WorkspaceName = "practice",
        api_base: str | None = None,
        tools: Iterable["Tool"] = (),
        allow_sending: bool = False,
    ) -> AsyncIterator["Assistant"]:
        """Own a workspace for the length of an `async with` block. `tools` join its own."""
        options = program_options(data_dir, model, workspace, api_base, tools, allow_sending)
        async with Workspace.open(options) as opened:
            yield cls(opened)

    async def ask(self, text: str, conversation: str | None = None) -> Run:
        """While the chat waits for a decision, it takes no message and returns the waiting run."""
        model, via = self._workspace.models.for_new_run(), self._decider.via
        return await drive(self._workspace, lambda t: runs.start(t, conversation, text, model, via))

    async def approve(self, request_id: str, fingerprint: str) -> Run:
        """Say yes to an approval or a confirmation, naming the fingerprint that was shown."""
        return await self._decide(request_id, Approve(fingerprint))

    async def decline(self, request_id: str, reason: str | None = None) -> Run:
        """Say no. A reason, such as "make it 200", lets the model ask once more."""
        return await self._decide(request_id, Decline(reason))

    async def answer(self, request_id: str, text: str) -> Run:
        return await self._decide(request_id, Answer(text))

    async def edit(self, request_id: str, fingerprint: str, changes: Mapping[str, str]) -> Run:
        """Replace an approval with one for changed arguments, which waits in its turn."""
        return await self._decide(request_id, Edit(fingerprint, changes))

    async def cancel(self, conversation: str) -> Run:
        """End the chat's run, whether it works, waits or has failed. What is done stays done."""
        run = await self._workspace.loop.cancel(conversation, self._decider)
        return await viewed(self._workspace, run)

    async def pending(self) -> list[Request]:
        """Every request that waits, oldest first."""

        def read(t: Transaction) -> list[Request]:
            needless = {each.id for each in needless_requests(t)}  # A reader cannot withdraw them.
            return pending_views(
                t, [e for e in requests.waiting(t.session) if e.id not in needless]
            )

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
        if any(map(_changed_a_schedule, run.receipts)):
            due = await carry_out_due(self._workspace)  # Such as a first instalment of today.
            receipts = [each for other in due for each in other.receipts]
            return run.model_copy(update={"receipts": run.receipts + receipts})
        return run


def _changed_a_schedule(receipt: Receipt) -> bool:
    is_still_owed = receipt.tool == "pay_instalment" and receipt.status in ("rejected", "error")
    return is_still_owed or receipt.status == "scheduled" or receipt.tool == "cancel_schedule"


def program_options(
    data_dir: str | os.PathLike[str],
    model: str | None,
    workspace: WorkspaceName,
    api_base: str | None,
    tools: Iterable["Tool"],
    allow_sending: bool,
) -> Options:
    from hitl_desktop.engine.tools.python_tools import (
        with_built_in_tools,  # Not at the window's start.
    )

    return Options(
        data_dir=Path(data_dir).expanduser(),
        workspace=workspace,
        model=model,
        api_base=api_base,
        allow_sending=allow_sending,
        tools=with_built_in_tools(tools),
    )


async def drive(workspace: Workspace, first: Callable[[Transaction], Next]) -> Run:
    return await viewed(workspace, await workspace.loop.drive(first))


async def viewed(workspace: Workspace, run: RunRow) -> Run:
    return await workspace.read(lambda transaction: run_view(transaction, run))
