"""One open workspace: its database, tools, models and loop."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Self, TypeVar

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.settings import LOCAL, OFFLINE
from hitl_desktop.engine.approvals import requests
from hitl_desktop.engine.loop import recovery
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.loop import Loop
from hitl_desktop.engine.loop.tables import RunRow
from hitl_desktop.engine.loop.tools import Toolbox
from hitl_desktop.engine.mcp import has_servers
from hitl_desktop.engine.models.protocol import Model
from hitl_desktop.engine.storage import schema
from hitl_desktop.engine.storage.database import Database
from hitl_desktop.engine.storage.errors import StorageError, explained
from hitl_desktop.engine.workspace.automatic_backups import AutomaticBackups
from hitl_desktop.engine.workspace.events import Events
from hitl_desktop.engine.workspace.model_consent import Sending
from hitl_desktop.engine.workspace.model_pool import ModelPool
from hitl_desktop.engine.workspace.options import FrontEnd, Options

if TYPE_CHECKING:
    from hitl_desktop.engine.mcp.servers import Servers


T = TypeVar("T")


_HOLDERS: dict[FrontEnd, str] = {
    "window": "the HITL Desktop window",
    "command": "another hitl-desktop command",
    "python": "a Python program",
    "http": "hitl-desktop serve",
}


class Workspace:
    def __init__(self, options: Options, database: Database) -> None:
        self.options = options
        self.name = options.workspace
        self.database = database
        self.person = options.person
        self.events = Events()
        self.toolbox = Toolbox(options.application.tools, options.tools)
        self.models = ModelPool(options.data_dir, options.model, options.api_base)
        self.loop = Loop(
            database=database,
            toolbox=self.toolbox,
            clock=options.clock,
            instructions=options.application.instructions,
            model_for=self._model_for,
            watcher=self.events,
        )
        self.sending = Sending(options, self.models, self.loop)
        keeps_backups = options.keeps_backups and self.name == "own" and database.is_owned
        self.backups = AutomaticBackups(database.path, options.clock, is_on=keeps_backups)
        self.undoing: set[str] = set()
        """The calls whose outside undo is under way."""
        self._servers: Servers | None = None
        self._assistants: dict[str, Model] = {}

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
        async with Database.open(options.path, holder=holder, wait_s=wait_s) as database:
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
        path = options.path
        with explained(path):
            is_current = await asyncio.to_thread(schema.is_current, path)
        if is_current:
            async with Database.open(path, holder=None, wait_s=0) as database:
                if await database.read(recovery.has_effect_under_way):
                    # If nobody owns the workspace, the effect was cut off and a question is due.
                    with suppress(StorageError):
                        async with cls.open(replace(options, lock_wait_s=0)):
                            pass
                needs_set_up = partial(
                    options.application.needs_set_up, workspace=options.workspace
                )
                if not await database.read(needs_set_up):
                    workspace = cls(options, database)
                    await workspace._load_servers()
                    yield workspace
                    return
        async with cls.open(options) as workspace:
            yield workspace

    async def read(self, work: Callable[[Transaction], T]) -> T:
        return await self.loop.read(work)

    async def write(self, work: Callable[[Transaction], T], conversation: str | None = None) -> T:
        """Commit, then tell the listeners."""
        result = await self.loop.write(work)
        self.events.changed(conversation)
        return result

    def is_built_in(self, tool: str) -> bool:
        """Any other tool acts on the real world, even from the practice workspace."""
        return self.toolbox.is_built_in(tool)

    @property
    def lacks_model(self) -> bool:
        """Whether the model in use is an assistant that this application does not have."""
        if self.options.application.has_assistants:
            return False
        return self.models.for_new_run().name in (OFFLINE, LOCAL)

    async def assistant(self, name: str) -> Model:
        """One of the two that come with the app."""
        if name not in self._assistants:
            made = await self.options.application.assistant(name, self.read, self.models.complete)
            self._assistants[name] = made
        return self._assistants[name]

    def _model_for(self, run: RunRow) -> Model:
        return self.models.model_for(run, self.assistant, self.sending.permit)

    async def _load_servers(self) -> None:
        if self.options.uses_servers and await self.database.read(has_servers):
            await self.servers.load()

    def _prepare(self, transaction: Transaction) -> None:
        application = self.options.application
        if application.needs_set_up(transaction.session, self.name):
            application.set_up(transaction)
        self._refuse_to_take_over(transaction)
        recovery.recover_at_start(transaction)
        application.withdraw_needless(transaction)

    def _refuse_to_take_over(self, transaction: Transaction) -> None:
        """A program's tool must not inherit what waits for an application's tool of its name."""
        own = {each.name for each in self.options.tools}
        for request in requests.pending(transaction.session, transaction.now_ms) if own else ():
            # A Python tool's details have always held its arguments under that key.
            is_built_in = request.kind == "approval" and "arguments" not in request.details
            if is_built_in and request.tool in own:
                raise Refusal(
                    "name_in_use",
                    f"A request waits in {self.options.data_dir} for the built-in tool "
                    f"{request.tool}. Decide it in the app first, or use another folder.",
                )


Beside = Callable[[Workspace], AbstractAsyncContextManager[object]]
"""Work that runs beside a window on its workspace, such as a server."""
