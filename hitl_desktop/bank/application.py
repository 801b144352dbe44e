"""The bank as an application of the engine."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from sqlmodel import Session

from hitl_desktop.bank import falling_due
from hitl_desktop.bank.accounts import own_accounts
from hitl_desktop.bank.ledger_check import ledger_problems
from hitl_desktop.bank.practice import PracticeSetup, open_bank
from hitl_desktop.bank.tools.built_in import BUILT_IN_TOOLS
from hitl_desktop.core.paths import WorkspaceName, resource_path
from hitl_desktop.engine.approvals.tables import RequestRow
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.tables import RunRow
from hitl_desktop.engine.loop.tools import Tool
from hitl_desktop.engine.models.protocol import Model
from hitl_desktop.engine.workspace.application import Application, Complete, Read
from hitl_desktop.engine.workspace.options import Options


def _instructions() -> str:
    return resource_path("instructions.txt").read_text(encoding="utf-8")


@dataclass(frozen=True, kw_only=True)
class Bank(Application):
    tools: Iterable[Tool[Any]] = BUILT_IN_TOOLS
    instructions: str = field(default_factory=_instructions)
    has_assistants = True
    new: PracticeSetup | None = None
    """Open a new practice bank this way, and refuse if there is one."""

    def needs_set_up(self, session: Session, workspace: WorkspaceName) -> bool:
        return workspace == "practice" and (self.new is not None or not own_accounts(session))

    def set_up(self, transaction: Transaction) -> None:
        open_bank(transaction.session, self.new or PracticeSetup(), transaction.now_ms)

    async def assistant(self, name: str, read: Read, complete: Complete) -> Model:
        # Loading them is too slow for a launch, and for the window's thread.
        module = await asyncio.to_thread(import_module, "hitl_desktop.bank.chat.loading")
        model: Model = await asyncio.to_thread(module.load, name, read, complete)
        return model

    def begin_due(self, transaction: Transaction) -> RunRow | None:
        return falling_due.begin_next(transaction)

    def may_bring_due(self, tool: str, status: str) -> bool:
        is_still_owed = tool == falling_due.TOOL and status in ("rejected", "error")
        return is_still_owed or status == "scheduled" or tool == "cancel_schedule"

    def needless_requests(self, transaction: Transaction) -> Sequence[RequestRow]:
        return falling_due.needless_requests(transaction)

    def withdraw_needless(self, transaction: Transaction) -> bool:
        return falling_due.withdraw_needless(transaction)

    def problems(self, session: Session) -> Iterable[str]:
        return ledger_problems(session)


def has_bank(options: Options) -> bool:
    return isinstance(options.application, Bank)
