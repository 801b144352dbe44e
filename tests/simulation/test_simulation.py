"""Seeded histories with a hostile model, each checked against a separate reference."""

import asyncio
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from tests.simulation.history import History
from tests.simulation.seeds import MOST_HISTORIES, play_histories
from tests.support.harness import open_app

START_MS = 1_789_900_000_000  # Four days after the practice bank's monthly saving.
STEPS = (5, 8, 8, 12, 25)
WORKSPACES = ("practice",) * 7 + ("own",)

MUST_REACH = {
    *("free transfer", "approved transfer", "approval refused", "invalid", "nagging"),
    *("over_threshold", "over_daily_limit", "untrusted_payee", "repeat", "always_asks"),
    *("real_money", "unrequested", "after_decline", "stale"),
    *("edit", "expired", "ask again", "cancelled", "short of funds"),
    *("restart", "crash", "resume", "limit change", "clock forward", "clock back"),
}


async def make_template(folder):
    """The practice bank, and an `own` workspace with the same names on real accounts."""
    async with open_app(folder, clock=lambda: START_MS), open_app(folder, workspace="own"):
        pass
    with closing(sqlite3.connect(folder / "own.sqlite3")) as own, own:
        own.execute("ATTACH ? AS practice", (str(folder / "practice.sqlite3"),))
        own.execute("INSERT INTO payee SELECT * FROM practice.payee")
        own.execute("INSERT INTO account SELECT * FROM practice.account WHERE kind = 'practice'")
        own.execute("UPDATE account SET kind = 'real'")


@pytest.mark.long
@pytest.mark.timeout(180 + 10 * MOST_HISTORIES)
def test_no_history_moves_money_that_the_reference_would_not(tmp_path):
    template, folder = tmp_path / "template", tmp_path / "history"
    asyncio.run(make_template(template))

    def play(random, note):
        workspace, steps = random.choice(WORKSPACES), random.choice(STEPS)
        history = History(folder, workspace, START_MS, random.choice, note)
        asyncio.run(history.play(steps))
        return history.reference.seen + Counter(steps=steps)

    play_histories(play, template, folder, MUST_REACH)
