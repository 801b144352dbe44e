"""Backs up My money by itself, also to a second folder, and remembers how that went."""

import asyncio
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from hitl_desktop.core.clock import MINUTE_MS, Clock
from hitl_desktop.core.errors import HitlError
from hitl_desktop.core.files import replacing
from hitl_desktop.core.text import storable
from hitl_desktop.engine.storage import series, thinning
from hitl_desktop.engine.storage.backups import are_alike, contents_of
from hitl_desktop.engine.storage.errors import Damaged

_log = logging.getLogger(__name__)

_RECENT_MS = 60 * MINUTE_MS
_SLOW_TO_COPY_BYTES = 10_000_000
_FILE_NAME = "last-backup.json"


class Outcome(BaseModel):
    """Of the last try. It is not in the database, since it matters most when that is damaged."""

    problem: str | None = None
    second_problem: str | None = None
    second_written_ms: int | None = None

    @classmethod
    def load(cls, data_dir: Path) -> Self:
        try:
            return cls.model_validate_json((data_dir / _FILE_NAME).read_bytes())
        except (OSError, ValidationError):
            return cls()

    def save(self, data_dir: Path) -> None:
        # On a full disk, an open window still knows it.
        with suppress(HitlError), replacing(data_dir / _FILE_NAME) as draft:
            draft.write_text(self.model_dump_json(indent=2), encoding="utf-8")


class AutomaticBackups:
    """For the process that owns the workspace."""

    def __init__(self, database: Path, clock: Clock, *, is_on: bool) -> None:
        self._database, self._clock = database, clock
        self.is_on = is_on
        self.outcome = Outcome.load(database.parent) if is_on else Outcome()
        self._one_at_a_time = threading.Lock()  # A thread goes on when its task is cancelled.

    async def make(self, *, unless_recent: bool = False) -> None:
        """If anything has changed. A failure is remembered, and removes nothing.

        Also when it is off, this returns only once no backup is under way.
        """
        if self.is_on or self._one_at_a_time.locked():
            await asyncio.to_thread(self._make, unless_recent)

    @contextmanager
    def paused(self) -> Iterator[None]:
        was_on, self.is_on = self.is_on, False
        try:
            yield
        finally:
            self.is_on = was_on

    def _make(self, unless_recent: bool) -> None:
        with self._one_at_a_time:
            if not self.is_on or (unless_recent and self._has_recent()):
                return
            if (holds := contents_of(self._database)) and not holds.was_used:
                return
            stored = Outcome.load(self._database.parent)
            outcome, here = Outcome(second_written_ms=stored.second_written_ms), None
            try:
                here = self._add(None).path
            except HitlError as error:
                outcome.problem = _cause(error)
                _log.warning("No automatic backup was made. %s", error)
            try:
                if folder := series.second_folder_of(self._database):
                    outcome.second_written_ms = self._add_second(folder, here)
            except HitlError as error:
                outcome.second_problem = _cause(error)
                _log.warning("No backup was written to the second folder. %s", error)
            self.outcome = outcome
            if outcome != stored:
                outcome.save(self._database.parent)

    def _add_second(self, folder: Path, here: Path | None) -> int:
        """Even a draft would wear a stick and wake a syncing program, so compare first."""
        for last in series.named_in(folder, self._database.stem)[:1]:
            if here and are_alike(here, last.path) and contents_of(last.path):
                return last.time_ms
        return self._add(folder).time_ms

    def _add(self, second_folder: Path | None) -> series.Named:
        made = series.add(self._database, "automatic", self._clock(), second_folder)
        if self.is_on:  # A restore may have begun meanwhile.
            thinning.thin(made.path.parent, self._database.stem)
        return made

    def _has_recent(self) -> bool:
        """Whether a large workspace has a recent backup, so that not every command copies it."""
        named = series.named_in(series.folder_of(self._database), self._database.stem)
        with suppress(OSError):
            if named and named[0].path.stat().st_size > _SLOW_TO_COPY_BYTES:
                return 0 <= self._clock() - named[0].time_ms < _RECENT_MS
        return False


def _cause(error: HitlError) -> str:
    return storable(error.fault if isinstance(error, Damaged) else str(error))
