"""Counts the scenario's commits, then kills a process just before and just after each one.

    python -m tests.crash.killer SCENARIO FOLDER

leaves a data folder for each death in FOLDER: `1-before`, `1-after`, `2-before` and so on.
Without `--long`, it kills after each commit that changed a row, which leaves every state of the
database, and before the first commit and a seeded few of the others.
"""

import asyncio
import functools
import os
import signal
import sqlite3
import sys
import threading
from importlib import import_module
from pathlib import Path
from random import Random

from tests.support.lengths import is_long
from tests.support.templates import share_compiled_statements


class Mortal(sqlite3.Connection):
    commits = 0
    commits_that_sqlite_saw = 0
    die_at = None
    changing = frozenset()
    """The numbers of the commits that changed a row."""
    _changes = 0

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.set_trace_callback(self._trace)

    def commit(self):
        if self.in_transaction:
            Mortal.commits += 1
            if self.total_changes != self._changes:
                Mortal.changing |= {Mortal.commits}
                self._changes = self.total_changes
            self._die_if("before")
            super().commit()
            self._die_if("after")

    def _die_if(self, side):
        if Mortal.die_at == (Mortal.commits, side):
            os.kill(os.getpid(), signal.SIGKILL)

    @staticmethod
    def _trace(statement):
        Mortal.commits_that_sqlite_saw += statement.upper().startswith(("COMMIT", "END"))


def kill_at(play_to_the_end, folder, commit, side):
    """A fork has the app imported already, which is most of a start's time."""
    child = os.fork()
    if child == 0:
        try:
            Mortal.commits, Mortal.die_at = 0, (commit, side)
            asyncio.run(play_to_the_end(folder / f"{commit}-{side}"))
        finally:
            os._exit(1)
    ending = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert ending == -signal.SIGKILL, f"The process was not killed {side} commit {commit}."


def main(scenario, folder):
    play_to_the_end = import_module(f"tests.crash.{scenario}").play_to_the_end
    share_compiled_statements()
    sqlite3.connect = functools.partial(sqlite3.connect, factory=Mortal)
    asyncio.run(play_to_the_end(folder / "unharmed"))
    assert Mortal.commits == Mortal.commits_that_sqlite_saw, "A commit went past the hook."
    for thread in set(threading.enumerate()) - {threading.current_thread()}:
        thread.join()
    before = after = range(1, Mortal.commits + 1)
    if not is_long():
        after = sorted(Mortal.changing)
        before = {1, *Random(1).sample(after, 3)}
    for side, commits in (("before", before), ("after", after)):
        for commit in commits:
            kill_at(play_to_the_end, folder, commit, side)
    print(Mortal.commits)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
