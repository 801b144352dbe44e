"""All database work runs here: one connection, one thread, one transaction at a time."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import Self, TypeVar

from sqlalchemy import Connection
from sqlmodel import Session

from hitl_desktop.engine.storage import lock, schema
from hitl_desktop.engine.storage.engine import connect, engine_for
from hitl_desktop.engine.storage.errors import StorageError, explained
from hitl_desktop.engine.storage.memo import MEMO, Memo
from hitl_desktop.engine.storage.prepared import DRIVER, in_transaction

T = TypeVar("T")


class Database:
    """Work is a plain function of a session, so it cannot await inside a transaction."""

    _driver: sqlite3.Connection
    _connection: Connection
    _memo: Memo

    def __init__(self, path: Path) -> None:
        self.path = path
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="database")
        self._held = ExitStack()
        self._closed = False
        self.is_owned = False

    @classmethod
    @asynccontextmanager
    async def open(cls, path: Path, *, holder: str | None, wait_s: float) -> AsyncIterator[Self]:
        """With a `holder`, own the file and migrate it. With None, only read it."""
        database = cls(path)
        try:
            await database._on_thread(lambda: database._connect(holder, wait_s))
            yield database
        finally:
            database._closed = True
            closed = database._thread.submit(database._held.close)
            database._thread.shutdown(wait=False)
            await asyncio.shield(asyncio.wrap_future(closed))

    async def read(self, work: Callable[[Session], T]) -> T:
        return await self._on_thread(lambda: self._transact(work, commit=False))

    async def write(self, work: Callable[[Session], T]) -> T:
        """Commit all that `work` did, or none of it if it raises."""
        return await self._on_thread(lambda: self._transact(work, commit=True))

    def _connect(self, holder: str | None, wait_s: float) -> None:
        if holder is not None:
            self._held.enter_context(lock.own(self.path, holder, wait_s))
            self.is_owned = True
        with explained(self.path):
            if holder is not None:
                schema.upgrade(self.path)
            self._driver = connect(self.path, read_only=not holder)
            self._held.callback(self._driver.close)
            engine = engine_for(self._driver)
            self._held.callback(engine.dispose)
            self._connection = self._held.enter_context(engine.connect())
            self._memo = Memo(self._driver, self._connection)

    def _transact(self, work: Callable[[Session], T], *, commit: bool) -> T:
        info, committed = {DRIVER: self._driver, MEMO: self._memo}, False
        with explained(self.path), Session(self._connection, info=info) as session:
            # A write takes its lock before its first read, so nothing that it read can change.
            self._driver.execute("BEGIN IMMEDIATE" if commit else "BEGIN")
            try:
                result = work(session)
                if commit:
                    in_transaction(session).commit()
                    committed = True
                return result
            finally:
                self._memo.end(committed=committed)
                self._driver.rollback()

    async def _on_thread(self, work: Callable[[], T]) -> T:
        if self._closed:
            raise StorageError(f"The {self.path.stem} workspace is closed.")
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)
