"""SIGKILL before and after the commits, from an empty folder to the final reply."""

import os
import subprocess
import sys
from collections import Counter

import pytest

from hitl_desktop.engine.services.chats import Chats
from hitl_desktop.testing import ScriptedModel
from tests.crash import pay_run, real_money, standing_order
from tests.crash.scenario import play_to_the_end
from tests.support.billing import Routine, duplicates
from tests.support.harness import MovableClock, open_app, sql
from tests.support.lengths import is_long, length

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL"),
    pytest.mark.long,
    pytest.mark.first_use,
    pytest.mark.timeout(900),
]

FREE, GATED = 20_00, 5000_00
DECISIONS = ["approved", "answered", "declined"]


def paid(folder):
    made = "SELECT amount_minor FROM transfer WHERE call_id IS NOT NULL ORDER BY id"
    return [amount for (amount,) in sql(folder, made)]


def column(folder, name, table):
    return [value for (value,) in sql(folder, f"SELECT {name} FROM {table} ORDER BY number")]


async def restart_without_a_model(folder):
    """Returns how far the run had come."""
    model = ScriptedModel()
    async with open_app(folder, model) as app:
        assert (await app.audit.verify()).problem is None
        requests, chats = column(folder, "status", "request"), Chats(app.workspace)
        assert paid(folder) in ([], [FREE], [FREE, GATED])
        assert (GATED in paid(folder)) == ("approved" in requests)
        assert await app.balance() * 100 == 12000_00 - sum(paid(folder))
        assert len(await app.pending()) == requests.count("pending")
        runs = [
            run for chat in await chats.newest_first() for run in await chats.exchanges(chat.id)
        ]
    assert not model.prompts
    assert [run.state for run in runs] in ([], ["failed"], ["paused"], ["done"])
    return (runs[0].state if runs else "not begun"), *requests


async def finish(folder):
    await play_to_the_end(folder)
    assert paid(folder) == [FREE, GATED]
    assert column(folder, "status", "request") == DECISIONS, "Each is asked once."
    assert column(folder, "status", "call") == ["completed", "completed", "ok", "declined"]
    async with open_app(folder) as app:
        assert (await app.audit.verify()).problem is None
        assert await app.balance() == 12000 - 5020
        assert await app.audit.count(event="performed") == 2


async def sweep(scenario, folder, root, look, finish):
    """Counts what `look` saw after each kill."""
    killer = [sys.executable, "-m", "tests.crash.killer", scenario, folder]
    commits, stages = int(subprocess.check_output(killer, cwd=root)), Counter()
    for left in sorted(folder.glob("[1-9]*")):
        commit, side = left.name.split("-")
        try:
            stages[await look(left)] += 1
            await finish(left)
        except Exception as error:
            error.add_note(f"The process was killed {side} commit {commit} of {commits}.")
            raise
    assert stages.total() == 2 * commits or not is_long()
    print(f"\n{commits} commits, {stages.total()} kills")
    return stages


async def look_at_the_bill(folder):
    async with open_app(folder, workspace="own", clock=lambda: real_money.NOW_MS) as app:
        own = Routine(app.workspace, folder)
        assert (await app.audit.verify()).problem is None
        orders = await own.payments.listed()
        assert any(each.exported_at for each in orders) or not (folder / "sepa.xml").exists()
        assert len(orders) == await app.audit.count(event="approved")
        for second in [*await app.pending(), *orders] if orders else ():
            # Once the first order is back, the second pays nothing twice.
            if second.status in ("pending", "prepared") and not getattr(
                second, "exported_at", None
            ):
                is_second = orders[0].id != second.id or len(orders) > 1
                is_back = any(each.status == "returned" for each in orders)
                assert bool(duplicates(second)) == (is_second and not is_back)
        return *await own.states(), *sorted(each.status for each in orders)


async def finish_the_bill(folder):
    await real_money.play_to_the_end(folder)
    async with open_app(folder, workspace="own") as app:
        (order,) = await Routine(app.workspace, folder).payments.listed()
        assert (order.status, bool(order.exported_at)) == ("prepared", True)
        assert (await app.audit.verify()).problem is None


async def test_a_kill_at_any_commit_loses_no_step_of_an_order(tmp_path, pytestconfig):
    root = pytestconfig.rootpath
    stages = await sweep("real_money", tmp_path, root, look_at_the_bill, finish_the_bill)
    assert stages.keys() == {
        (),
        ("due",),
        ("prepared", "prepared"),
        ("due", "cancelled"),
        ("prepared", "cancelled", "prepared"),
        ("paid", "paid", "prepared"),
        ("prepared", "prepared", "returned"),
    }


async def test_a_kill_at_any_commit_pays_each_transfer_exactly_once(tmp_path, pytestconfig):
    root = pytestconfig.rootpath
    stages = await sweep("scenario", tmp_path, root, restart_without_a_model, finish)
    assert stages.keys() == {
        ("not begun",),
        *(("failed", *DECISIONS[:made]) for made in range(4)),
        *(("paused", *DECISIONS[:made], "pending") for made in range(3)),
        ("done", *DECISIONS),
    }


async def look_at_the_run(folder):
    async with open_app(folder, workspace="own", clock=lambda: pay_run.NOW_MS) as app:
        assert (await app.audit.verify()).problem is None
        orders = await Routine(app.workspace, folder).payments.listed()
        return len(await app.pending()), *(each.amount.minor for each in orders)


async def finish_the_run(folder):
    await pay_run.play_to_the_end(folder)
    assert await look_at_the_run(folder) == (0, 101_00, 103_00)


async def test_a_kill_at_any_commit_makes_all_of_a_pay_run_or_none(tmp_path, pytestconfig):
    stages = await sweep(
        "pay_run", tmp_path, pytestconfig.rootpath, look_at_the_run, finish_the_run
    )
    assert stages.keys() == {(0,), (1,), (0, 101_00, 103_00)}


async def look_at_the_schedule(folder):
    async with open_app(folder, clock=MovableClock(standing_order.DAYS[-1])) as app:
        assert (await app.audit.verify()).problem is None
        waiting = [each for each in await app.pending() if each.origin == "schedule"]
    steps = Counter(step for (step,) in sql(folder, "SELECT step FROM schedule_step"))
    assert steps["paid"] == len(paid(folder))
    assert steps["begun"] == steps["paid"] + len(waiting)
    return steps["paid"], len(waiting)


async def finish_the_schedule(folder):
    await standing_order.play_to_the_end(folder)
    assert paid(folder) == [700_00] * 4


async def test_a_kill_at_any_commit_pays_each_instalment_exactly_once(tmp_path, pytestconfig):
    root = pytestconfig.rootpath
    stages = await sweep(
        "standing_order", tmp_path, root, look_at_the_schedule, finish_the_schedule
    )
    assert stages.keys() == {(0, 0), (1, 0), (2, 0), (2, 1), (2, 2), (3, 1), (4, 0)}


async def test_a_year_under_random_kills_and_clock_jumps_gives_twelve(tmp_path, pytestconfig):
    seeds = [str(each) for each in range(length(1, 3, "CRASH_YEARS"))]
    year = [sys.executable, "-m", "tests.crash.year", tmp_path, *seeds]
    kills = int(subprocess.check_output(year, cwd=pytestconfig.rootpath))
    print(f"\n{len(seeds)} years, {kills} kills")
    assert kills > 3 * len(seeds)
    for folder in (tmp_path / each for each in seeds):
        assert paid(folder) == [700_00] * 12
        async with open_app(folder) as app:
            assert (await app.audit.verify()).problem is None
