"""Seeded lives of the real window, in a process that is quit, killed and robbed of its file.

HITL_BACKUP_SEEDS and HITL_BACKUP_STEPS make it longer. With -s it prints what happened.
"""

import json
import os
import random
import signal
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from hitl_desktop.app.kept_backups import set_second_folder
from hitl_desktop.core.clock import DAY_MS, MINUTE_MS
from tests.support.billing import debit, statement
from tests.support.lengths import length
from tests.support.paths import ROOT

SEEDS = length(1, 3, "HITL_BACKUP_SEEDS")
STEPS = int(os.environ.get("HITL_BACKUP_STEPS", "46"))
IBANS = ("AT611904300234573201", "DE89370400440532013000")
JUMPS_MS = (MINUTE_MS, DAY_MS, 9 * DAY_MS, 400 * DAY_MS, -DAY_MS, -400 * DAY_MS)
CHANGED_BY_A_RESTORE = ("audit_event", "setting", "sqlite_sequence")

pytestmark = pytest.mark.skipif(os.name == "nt", reason="It needs SIGKILL")


def read(path, *queries):
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as connection:
        return [connection.execute(each).fetchall() for each in queries]


def state_of(path):
    """Every row of every table, read without the app."""
    tables, verdict = read(
        path, "SELECT name FROM sqlite_master WHERE type = 'table'", "PRAGMA integrity_check"
    )
    assert verdict == [("ok",)], path
    names = [name for (name,) in tables if name not in CHANGED_BY_A_RESTORE]
    return dict(zip(names, read(path, *(f'SELECT * FROM "{each}"' for each in names)), strict=True))


class Life:
    def __init__(self, seed, folder):
        self.chance, self.folder, self.counts = random.Random(seed), folder, Counter()
        self.database, self.window = folder / "data" / "own.sqlite3", None
        self.now_ms, self.amount = 1_800_000_000_000, 1000
        self.state, self.states, self.seen = {"account": [], "entry": []}, [], {}
        self.deck = []
        self.database.parent.mkdir()
        (folder / "stick").mkdir()
        set_second_folder(self.database.parent, folder / "stick")

    def do(self, *line, death=0):
        """What the window answered, in a list. That is empty if the process ended."""
        if self.window is None:
            self.window = subprocess.Popen(
                [sys.executable, "-m", "tests.support.window_user", self.database.parent],
                cwd=ROOT,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
        print(json.dumps([self.now_ms, death, *line], default=str), file=self.window.stdin)
        self.window.stdin.flush()
        if answer := self.window.stdout.readline():
            return [json.loads(answer)]
        status = self.window.wait()
        assert (status == -signal.SIGKILL and death) or (status == 0 and line == ("quit",))
        self.counts[f"killed in {line[0]}"] += status != 0
        self.kill()
        return []

    def maybe(self, steps):
        return self.chance.randint(1, steps) if self.chance.random() < 0.25 else 0

    def step(self):
        """Drawn from a shuffled deck, so that a short life has some of everything."""
        is_possible = {
            self.delete: self.state["account"],
            self.back_up: self.states,
            self.back_up_by_hand: self.states,
            self.restore: self.seen,
            self.quit: self.window,
            self.kill: self.window,
            self.lose_the_file: self.automatic(),
        }
        while not (possible := [each for each in self.deck if is_possible.get(each, True)]):
            self.deck += [self.import_rows] * 6 + [self.restore] * 4 + list(is_possible)
            self.deck += [self.delete, self.change_clock, self.back_up] * 2
        self.deck.remove(action := self.chance.choice(possible))
        self.counts[action.__name__] += 1
        self.check(action() or [self.state])

    def check(self, allowed):
        if self.database.exists():
            self.state = state_of(self.database)
            assert self.state in allowed
            self.states.append(self.state)
        for path in self.backups():
            if path not in self.seen:
                self.seen[path] = (path.read_bytes(), state_of(path))
                assert self.seen[path][1] in self.states
            assert path.read_bytes() == self.seen[path][0], f"{path} was rewritten"
        ever = [each for each in self.seen if each.parent.name == "backups"]
        assert self.most_rows(self.automatic()) == self.most_rows(ever)

    def backups(self):
        return sorted(self.folder.rglob("*.backup"))

    def automatic(self):
        return sorted(self.database.parent.glob("backups/*.backup"))

    def most_rows(self, paths):
        return max((len(self.seen[each][1]["entry"]) for each in paths), default=0)

    def is_kept(self, state):
        return state in map(state_of, self.automatic())

    def import_rows(self):
        amounts = range(self.amount, self.amount + self.chance.randint(1, 20))
        self.amount, path = amounts.stop, self.folder / "statement.xml"
        rows = (debit("2024-03-01", f"{each}.00") for each in amounts)
        path.write_bytes(statement(*rows, iban=self.chance.choice(IBANS)))
        self.do("import_file", path)
        after = state_of(self.database)
        assert len(after["entry"]) == len(self.state["entry"]) + len(amounts)
        return [after]

    def delete(self):
        account = self.chance.choice(self.state["account"])
        is_done = self.do("delete_account", account[1], death=self.maybe(12))
        after = state_of(self.database)
        if is_done or after != self.state:
            assert after["entry"] == [row for row in self.state["entry"] if row[1] != account[0]]
            assert self.is_kept(self.state)
        return [after]

    def change_clock(self):
        self.now_ms += self.chance.choice(JUMPS_MS)

    def back_up(self):
        if self.do("back_up_now", death=self.maybe(20)):
            assert self.is_kept(self.state)

    def back_up_by_hand(self):
        path = self.folder / f"by-hand-{len(self.states)}.backup"
        self.do("back_up_to", path)
        assert state_of(path) == self.state

    def quit(self):
        death = self.maybe(20)
        self.do("quit", death=death)
        assert death or self.is_kept(self.state)

    def kill(self):
        if self.window:
            self.window.kill()
            self.window.communicate()
            self.window = None

    def restore(self):
        before, earlier = self.state, set(self.automatic())
        path = self.chance.choice(self.backups())
        if not self.restore_from(path, death=self.maybe(80)):
            return [before, *([self.seen[path][1]] if self.is_kept(before) else [])]
        assert self.is_kept(before)
        if self.chance.random() < 0.5:
            self.counts["taken back"] += 1
            self.check([self.seen[path][1]])
            new = set(self.automatic()) - earlier or earlier
            self.restore_from(min(each for each in new if self.seen[each][1] == before))
            return [before]
        return [self.seen[path][1]]

    def lose_the_file(self):
        self.kill()
        if self.chance.random() < 0.5:
            self.database.unlink()
        else:
            self.database.write_bytes(b"damaged" * 1000)
            Path(f"{self.database}-wal").unlink(missing_ok=True)
        self.restore_from(path := self.chance.choice(self.backups()), "recover")
        return [self.seen[path][1]]

    def restore_from(self, path, how="restore", death=0):
        there, held = set(self.backups()), self.seen[path][1]
        answer = self.do(how, path, death=death)
        assert there <= set(self.backups()), "A restore pruned a backup"
        if answer:
            self.counts["restores compared"] += 1
            assert state_of(self.database) == held
            (log,), (old,) = (read(e, "SELECT * FROM audit_event") for e in (self.database, path))
            assert log[: len(old)] == old
            is_listed = path.parent != self.folder
            assert answer == [[len(held["account"]), len(held["entry"])] if is_listed else None]
        return answer


@pytest.mark.long
@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_restore_gives_what_its_backup_held_and_can_be_taken_back(tmp_path, seed):
    life = Life(seed, tmp_path)
    try:
        for _ in range(STEPS):
            life.step()
    finally:
        life.kill()
    life.counts.update(backups=len(life.seen), pruned=len(life.seen) - len(life.backups()))
    print(json.dumps(life.counts))
    wanted = ("delete", "change_clock", "quit", "kill", "lose_the_file", "taken back", "pruned")
    assert seed or [each for each in wanted if not life.counts[each]] == []
