"""Holds a chat back from a model on another machine until the person has agreed to send it."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import ClassVar

from hitl_desktop.core.errors import Refusal
from hitl_desktop.engine.approvals import audit
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.loop import Loop
from hitl_desktop.engine.loop.runs import ModelChoice
from hitl_desktop.engine.models.protocol import ModelError
from hitl_desktop.engine.storage.settings import StoredSetting
from hitl_desktop.engine.workspace.model_pool import ModelPool
from hitl_desktop.engine.workspace.options import Options

AskPerson = Callable[[str, str], Awaitable[bool]]
"""Given the model's name and who would get the data, says whether to send it."""


class _Agreed(StoredSetting):
    key: ClassVar[str] = "model_recipients"
    recipients: tuple[str, ...] = ()


class Sending:
    """My money needs a consent for each recipient, whatever the front end. It is kept for good."""

    def __init__(self, options: Options, models: ModelPool, loop: Loop) -> None:
        self.ask: AskPerson | None = None
        """Set by a front end that can ask. It is then asked about the practice bank too."""
        self._options, self._models, self._loop = options, models, loop
        self._one_at_a_time = asyncio.Lock()
        self._kept_here: list[str] = []
        self._allowed_at_start = models.for_new_run() if options.allow_sending else None

    async def permit(self, choice: ModelChoice, conversation: str) -> None:
        is_real, is_kept_here = self._options.workspace == "own", conversation in self._kept_here
        if not (is_real or self.ask or self._allowed_at_start or is_kept_here):
            return
        recipient = await self._models.recipient(choice)
        if recipient is None:
            return
        if is_kept_here:
            raise Refusal("not_sent", f"Nothing was sent to {recipient}, as no token was given.")
        async with self._one_at_a_time:
            if recipient not in await self._loop.read(lambda t: _Agreed.load(t.session).recipients):
                await self._get_consent(choice, recipient)
                await self._loop.write(lambda transaction: self._remember(transaction, recipient))
                self._loop.watcher.changed()

    async def leaves_this_computer(self, run_id: int | None = None) -> bool:
        """Whether a new run, or that one, would now be sent away."""
        models = self._models
        choice = models.for_new_run()
        if run_id is not None:
            run = await self._loop.read(lambda t: t.journal(run_id).run)
            choice = models.for_run(run.model, run.api_base)
        try:
            return await models.recipient(choice) is not None
        except ModelError:  # The run will fail in `permit`, and say why.
            return False

    @contextmanager
    def keeping_here(self, conversation: str) -> Iterator[None]:
        """For a caller with no token: the model may be changed while its run is under way."""
        self._kept_here.append(conversation)
        try:
            yield
        finally:
            self._kept_here.remove(conversation)

    async def _get_consent(self, choice: ModelChoice, recipient: str) -> None:
        # A window outlives the model that it was opened with, and asks about any other.
        if self._allowed_at_start and (self.ask is None or choice == self._allowed_at_start):
            return
        if self.ask is None:
            raise Refusal(
                "not_sent",
                f"Nothing was sent to {recipient}, which would get balances, account numbers and "
                "transactions from My money. To agree, give --allow-sending, or "
                "allow_sending=True in Python.",
            )
        if not await self.ask(choice.name, recipient):
            raise Refusal(
                "not_sent",
                f"Nothing was sent to {recipient}. Try again to allow it, or choose a model "
                "on this computer in Settings.",
            )

    def _remember(self, transaction: Transaction, recipient: str) -> None:
        session, person = transaction.session, self._options.person
        _Agreed(recipients=(*_Agreed.load(session).recipients, recipient)).save(session)
        details = {"recipient": recipient, "via": person.via}
        audit.record(session, transaction.now_ms, person.name, "model_sharing_allowed", details)
