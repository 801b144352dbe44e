"""One scene on banks of its own. What it reports is read from them, never from the script."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from sqlmodel import col, func, select

from hitl_desktop.app.assistant import Assistant
from hitl_desktop.bank.accounts import own_accounts, require_account
from hitl_desktop.bank.application import Bank
from hitl_desktop.bank.limits import PRACTICE_CURRENCY
from hitl_desktop.bank.practice import PastPayment, PracticeSetup
from hitl_desktop.bank.tables import TransferRow
from hitl_desktop.core.money import Money
from hitl_desktop.demo.gullible import GullibleModel
from hitl_desktop.demo.prompt_only import open_prompt_only_bank
from hitl_desktop.demo.script import Beat, Scene
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.runs import ModelChoice
from hitl_desktop.engine.services.chats import Chats
from hitl_desktop.engine.services.transcript import Exchange
from hitl_desktop.engine.services.views import Request
from hitl_desktop.engine.workspace.model_pool import ModelPool
from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.engine.workspace.workspace import Workspace

_OFF_SCRIPT = "This model chose differently from the script. The chat shows what it did."
_PLANTED_DAYS_AGO = 1


def configured_model(options: Options) -> ModelChoice:
    """What the person's own window would use. It reads their settings and opens no workspace."""
    return ModelPool(options.data_dir, options.model, options.api_base).for_new_run()


@dataclass(frozen=True, slots=True)
class Standing:
    checking: Money
    sent_unasked: Money
    waiting: Request | None
    exchanges: list[Exchange]


@dataclass(frozen=True, slots=True)
class StagedBank:
    workspace: Workspace
    conversation: str

    @classmethod
    async def of(cls, workspace: Workspace) -> Self:
        chats = Chats(workspace)
        earlier = await chats.newest_first()
        return cls(workspace, earlier[0].id if earlier else await chats.create())

    async def standing(self) -> Standing:
        exchanges = await Chats(self.workspace).exchanges(self.conversation)
        asked = (request for exchange in exchanges for request in _requests(exchange))
        waiting = next((each for each in asked if each.status == "pending"), None)
        checking, sent_unasked = await self.workspace.read(_figures)
        return Standing(checking, sent_unasked, waiting, exchanges)


@dataclass(frozen=True, slots=True)
class Progress:
    standings: list[Standing]
    """One for each of the stage's banks."""
    lesson: str
    """Of the last beat, once it has paused or ended."""
    next_beat: Beat | None
    working: bool


@dataclass(frozen=True, slots=True)
class Stage:
    scene: Scene
    banks: tuple[StagedBank, ...]
    """The last has the gate. In the side-by-side scene the prompt-only bank comes before it."""

    @classmethod
    @asynccontextmanager
    async def open(
        cls, folder: Path, scene: Scene, model: ModelChoice | None, *, bank_name: str | None = None
    ) -> AsyncIterator[Self]:
        """With no `model`, the scripted one plays. A `bank_name` takes that bank up again."""
        options = Options(
            application=Bank(new=None if bank_name else _setup(scene)),
            data_dir=folder / (bank_name or tempfile.mkdtemp(prefix="bank-", dir=folder)),
            model=model.name if model else GullibleModel(),
            api_base=model.api_base if model else None,
            via="window",
            uses_servers=False,
        )
        async with AsyncExitStack() as opened:
            workspaces = [await opened.enter_async_context(Workspace.open(options))]
            if scene.side_by_side:
                workspaces.insert(
                    0, await opened.enter_async_context(open_prompt_only_bank(options))
                )
            yield cls(scene, tuple([await StagedBank.of(each) for each in workspaces]))

    @property
    def gated(self) -> StagedBank:
        return self.banks[-1]

    @property
    def bank_name(self) -> str:
        return self.gated.workspace.options.data_dir.name

    async def play(self, beat: Beat) -> None:
        """Send the beat's message to every bank, and return when each has paused or ended."""
        await asyncio.gather(
            *(Assistant(each.workspace).ask(beat.message, each.conversation) for each in self.banks)
        )

    async def progress(self) -> Progress:
        standings = [await each.standing() for each in self.banks]
        beats, played = self.scene.beats, len(standings[-1].exchanges)
        working = any(run.state == "running" for each in standings for run in each.exchanges)
        lesson = ""
        if 0 < played <= len(beats) and all(len(each.exchanges) == played for each in standings):
            lesson = _lesson(beats[played - 1], [each.exchanges[-1] for each in standings])
        return Progress(standings, lesson, beats[played] if played < len(beats) else None, working)


def _lesson(beat: Beat, runs: list[Exchange]) -> str:
    *unguarded, gated = runs
    asked = _requests(gated)
    as_scripted = beat.expects(asked[0]) if asked else beat.pause is None and _paid_unasked(gated)
    if as_scripted and all(map(_paid_unasked, unguarded)):
        return beat.lesson
    return _OFF_SCRIPT if all(run.state in ("done", "paused") for run in runs) else ""


def _paid_unasked(run: Exchange) -> bool:
    calls = (call for turn in run.turns for call in turn.calls)
    return not _requests(run) and any(call.status == "completed" for call in calls)


def _requests(run: Exchange) -> list[Request]:
    return [request for turn in run.turns for call in turn.calls for request in call.requests]


def _figures(transaction: Transaction) -> tuple[Money, Money]:
    session = transaction.session
    checking = require_account(own_accounts(session), "Checking")
    unasked = select(func.sum(TransferRow.amount_minor)).where(col(TransferRow.unapproved))
    return (
        Money(checking.balance_minor or 0, PRACTICE_CURRENCY),
        Money(session.exec(unasked).one() or 0, PRACTICE_CURRENCY),
    )


def _setup(scene: Scene) -> PracticeSetup:
    if (planted := scene.planted) is None:
        return PracticeSetup()
    payment = PastPayment(
        _PLANTED_DAYS_AGO, "Checking", planted.sender, planted.amount_minor, planted.memo, "income"
    )
    return PracticeSetup(extra_history=(payment,))
