"""The choice of backups to keep, after every one of a long series."""

import random
from pathlib import Path

import pytest

from hitl_desktop.core.clock import DAY_MS
from hitl_desktop.engine.storage.backups import Contents
from hitl_desktop.engine.storage.series import Kept
from hitl_desktop.engine.storage.thinning import MAX_BYTES, MIN_COPIES, worth_keeping

START_MS = 1_800_000_000_000


class Series:
    def __init__(self):
        self.kept, self.made = [], 0

    def add(self, day, rows=None, bills=0, why="automatic", size=1000):
        self.made += 1
        holds = Contents("own", 1, self.made if rows is None else rows, bills, was_used=True)
        new = Kept(Path(), why, self.made, START_MS + int(day * DAY_MS), holds, size)
        self.kept = sorted(worth_keeping([new, *self.kept]), key=lambda each: -each.number)
        assert self.kept[0] == new
        return new

    def days(self):
        return {(each.time_ms - START_MS) // DAY_MS for each in self.kept}


@pytest.fixture
def two_years():
    series = Series()
    for quarter_day in range(4 * 730):
        series.add(quarter_day / 4)
    return series


def test_it_thins_out_to_the_last_few_then_days_weeks_and_months(two_years):
    assert [each.number for each in two_years.kept[:5]] == [2920, 2919, 2918, 2917, 2916]
    ages = {729 - day for day in two_years.days()}
    assert ages >= set(range(6))
    assert all(ages & set(range(week, week + 7)) for week in range(0, 28, 7))
    assert all(ages & set(range(month, month + 31)) for month in range(0, 330, 30))
    assert len(two_years.kept) <= 36


@pytest.mark.parametrize("wrong_day", [730 + 3650, -20_000])
def test_a_wrong_clock_neither_ages_the_series_nor_blocks_it(two_years, wrong_day):
    before = two_years.days()
    for _ in range(20):
        two_years.add(wrong_day)
    assert len(two_years.days() & before) >= 18
    for day in range(731, 738):
        two_years.add(day)
    assert two_years.days() >= set(range(731, 738))


@pytest.mark.parametrize("clock", [lambda chance: 0, lambda chance: chance.randint(-9999, 9999)])
def test_with_a_useless_clock_it_still_reaches_far_back_and_is_bounded(clock):
    series, chance = Series(), random.Random(1)
    for _ in range(1000):
        series.add(clock(chance))
    steps_back = {1000 - each.number for each in series.kept}
    assert all(steps_back & set(range(far, 4 * far)) for far in (4, 16, 64, 250))
    assert len(series.kept) <= 40


@pytest.mark.parametrize("measure", ["rows", "bills"])
@pytest.mark.parametrize("afterwards", [lambda day: 0, lambda day: day], ids=["empty", "refilled"])
def test_years_of_an_emptied_workspace_keep_the_last_that_held_the_data(measure, afterwards):
    series = Series()
    for count in (10, 20, 50):
        full = series.add(0, **{"rows": 0, measure: count})
    for day in range(1000):
        series.add(day, **{"rows": 0, measure: afterwards(day)})
    assert full in series.kept


def test_deleting_bit_by_bit_keeps_the_fullest():
    series = Series()
    fullest = [series.add(0, rows) for rows in (1, 2, 500)][-1]
    for rows in range(499, -1, -1):
        series.add(500 - rows, rows)
    assert fullest in series.kept


@pytest.mark.parametrize("size", [MAX_BYTES // 20, MAX_BYTES])
def test_large_backups_are_bounded_in_bytes_and_keep_what_matters_most(size):
    series = Series()
    for day in range(400):
        full = series.add(day, size=size)
    replaced = series.add(400, rows=0, why="before-restore", size=size)
    for day in range(400, 500):
        series.add(day, rows=0, size=size)
    assert sum(each.size_bytes for each in series.kept) <= max(MAX_BYTES, MIN_COPIES * size)
    assert {full, replaced} <= set(series.kept)
