"""One open workspace: its database, tools, models and loop."""

import asyncio
import getpass
import logging
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar

from sqlmodel import Session

from hitl_desktop.bank.falling_due import withdraw_needless
from hitl_desktop.bank.practice_setup import PracticeSetup, is_open
from hitl_desktop.bank.tools.built_in import BUILT_IN_TOOLS, RESERVED_TOOLS
from hitl_desktop.core.clock import Clock, system_clock
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.paths import WORKSPACE_NAMES, WorkspaceName, database_path, resource_path
from hitl_desktop.engine.approvals.requests import Decider
from hitl_desktop.engine.loop import recovery
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.loop import Loop
from hitl_desktop.engine.loop.tools import Tool, Toolbox
from hitl_desktop.engine.mcp import has_servers
from hitl_desktop.engine.models.protocol import Model
from hitl_desktop.engine.storage import schema
from hitl_desktop.engine.storage.database import Database
from hitl_desktop.engine.storage.errors import Damaged, StorageError, explained
from hitl_desktop.engine.storage.lock import WorkspaceBusy
from hitl_desktop.engine.workspace.automatic_backups import AutomaticBackups
from hitl_desktop.engine.workspace.events import Events
from hitl_desktop.engine.workspace.model_consent import Sending
from hitl_desktop.engine.workspace.model_pool import ModelPool

if TYPE_CHECKING:
    from hitl_desktop.engine.mcp.servers import Servers

__all__ = ["Damaged", "Options", "PracticeSetup", "Workspace", "WorkspaceBusy"]

T = TypeVar("T")

_log = logging.getLogger(__name__)

FrontEnd = Literal["window", "command", "python", "http"]
_HOLDERS: dict[FrontEnd, str] = {
    "window": "the HITL Desktop window",
    "command": "another hitl-desktop command",
    "python": "a Python program",
    "http": "hitl-desktop serve",
}


@dataclass(frozen=True, kw_only=True)
class Options:
    data_dir: Path
    workspace: WorkspaceName = "practice"
    model: str | Model | None = None
    api_base: str | None = None
    allow_sending: bool = False
    via: FrontEnd = "python"
    at_terminal: bool = False
    """Whether a command's standard input is a terminal, where a person is taken to sit."""
    tools: Iterable[Tool[Any]] = BUILT_IN_TOOLS
    uses_servers: bool = True
    """Whether the tools of the workspace's MCP servers join `tools`."""
    new_bank: PracticeSetup | None = None
    """Open a new practice bank this way, and refuse if there is one."""
    keeps_backups: bool = True
    lock_wait_s: float = 5
    clock: Clock = system_clock

    @property
    def person(self) -> Decider:
        """In the practice bank, a script stands in for the person. In My money it does not."""
        is_script = self.workspace == "own" and self.via != "window" and not self.at_terminal
        return Decider(
            f"{'script' if is_script else 'person'}:{_login_name()}", self.via, is_script
        )


class Workspace:
    def __init__(self, options: Options, database: Database) -> None:
        self.options = options
        self.name = options.workspace
        self.database = database
        self.person = options.person
        self.events = Events()
        self.toolbox = Toolbox(options.tools)
        self.models = ModelPool(options.data_dir, options.model, options.api_base)
        self.sending = Sending(self)
        self.loop = Loop(
            database=database,
            toolbox=self.toolbox,
            clock=options.clock,
            instructions=resource_path("instructions.txt").read_text(encoding="utf-8"),
            model_for=lambda run: self.models.model_for(run, self.read, self.sending.permit),
            watcher=self.events,
        )
        keeps_backups = options.keeps_backups and self.name == "own" and database.is_owned
        self.backups = AutomaticBackups(database.path, options.clock, is_on=keeps_backups)
        self.undoing: set[str] = set()
        """The calls whose outside undo is under way."""
        self._servers: Servers | None = None

    @property
    def servers(self) -> "Servers":
        """Made on first use, so that a workspace without MCP servers loads nothing of them."""
        from hitl_desktop.engine.mcp.servers import Servers

        self._servers = self._servers or Servers(self.loop)
        return self._servers

    @classmethod
    @asynccontextmanager
    async def open(cls, options: Options) -> AsyncIterator[Self]:
        """Own the workspace, and set it up, migrate it or recover its runs as needed."""
        holder, wait_s = _HOLDERS[options.via], options.lock_wait_s
        async with Database.open(_path(options), holder=holder, wait_s=wait_s) as database:
            workspace = cls(options, database)
            try:
                await workspace._load_servers()
                await workspace.loop.write(workspace._prepare)
                if workspace._servers and options.via == "window":
                    workspace._servers.refresh_soon()
                yield workspace
            finally:
                await workspace.loop.aclose()
                await workspace.backups.make(unless_recent=options.via != "window")
                if workspace._servers:
                    await workspace._servers.aclose()
                await workspace.models.aclose()

    @classmethod
    @asynccontextmanager
    async def open_to_read(cls, options: Options) -> AsyncIterator[Self]:
        """Read beside the owner. Only a first use, a migration or a recovery takes the lock."""
        path = _path(options)
        with explained(path):
            is_current = await asyncio.to_thread(schema.is_current, path)
        if is_current:
            async with Database.open(path, holder=None, wait_s=0) as database:
                if await database.read(recovery.has_effect_under_way):
                    # If nobody owns the workspace, the effect was cut off and a question is due.
                    with suppress(StorageError):
                        async with cls.open(replace(options, lock_wait_s=0)):
                            pass
                if options.workspace != "practice" or await database.read(is_open):
                    workspace = cls(options, database)
                    await workspace._load_servers()
                    yield workspace
                    return
        async with cls.open(options) as workspace:
            yield workspace

    async def read(self, work: Callable[[Transaction], T]) -> T:
        def in_transaction(session: Session) -> T:
            return work(Transaction(session, self.options.clock(), self.toolbox))

        return await self.database.read(in_transaction)

    async def write(self, work: Callable[[Transaction], T], conversation: str | None = None) -> T:
        """Commit, then tell the listeners."""
        result = await self.loop.write(work)
        self.events.changed(conversation)
        return result

    def is_built_in(self, tool: str) -> bool:
        """Any other tool acts on the real world, even from the practice workspace."""
        if any(each.name == tool for each in RESERVED_TOOLS):
            return True
        return any(each is self.toolbox.get(tool) for each in BUILT_IN_TOOLS)

    async def _load_servers(self) -> None:
        if self.options.uses_servers and await self.database.read(has_servers):
            await self.servers.load()

    def _prepare(self, transaction: Transaction) -> None:
        session, new_bank = transaction.session, self.options.new_bank
        if self.name == "practice" and (new_bank or not is_open(session)):
            from hitl_desktop.bank.practice import open_bank  # Needed once.

            open_bank(session, new_bank or PracticeSetup(), transaction.now_ms)
        recovery.recover_at_start(transaction)
        withdraw_needless(transaction)


Beside = Callable[[Workspace], AbstractAsyncContextManager[object]]
"""Work that runs beside a window on its workspace, such as a server."""


def _path(options: Options) -> Path:
    if options.workspace not in WORKSPACE_NAMES:
        known = " or ".join(WORKSPACE_NAMES)
        raise Refusal("unknown_workspace", f"The workspace is {known}, not {options.workspace!r}.")
    return database_path(options.data_dir, options.workspace)


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "unknown"
