"""Which automatic backups stay.

No rule asks what time it is, and "newest" goes by number, so a wrong clock cannot age them.
"""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from datetime import date
from itertools import chain, pairwise, zip_longest
from pathlib import Path

from hitl_desktop.core.clock import to_datetime
from hitl_desktop.engine.storage.series import Kept, kept_in

LATEST, DAYS, WEEKS, MONTHS = 5, 7, 5, 12
LOSSES, RESTORES, UPGRADES = 3, 10, 2
MAX_BYTES = 2**30
MIN_COPIES = 12
"""The room that a large workspace gets instead: enough for the first choice of every rule."""


def thin(folder: Path, workspace: str) -> None:
    """Only after a sound backup was added. Files without a number are not of the series."""
    series = [each for each in kept_in(folder, workspace) if each.number]
    for each in set(series) - worth_keeping(series):
        with suppress(OSError):  # It is open somewhere, and goes next time.
            each.path.unlink()


def worth_keeping(series: Sequence[Kept]) -> set[Kept]:
    """`series` is newest first. Each rule keeps one in turn, up to the size limit."""
    if not series:
        return set()
    rules = (
        series[:LATEST],
        [max(series, key=lambda each: each.holds.rows)],
        [max(series, key=lambda each: each.holds.bills)],
        _around_losses(series),
        [each for each in series if each.why == "before-restore"][:RESTORES],
        [each for each in series if each.why == "format"][:UPGRADES],
        [group[0] for group in _grouped(series, _day)[:DAYS]],
        [group[-1] for group in _grouped(series, lambda e: _day(e).isocalendar()[:2])[:WEEKS]],
        [group[-1] for group in _grouped(series, lambda e: _day(e).replace(day=1))[:MONTHS]],
        # For a clock that stands still or jumps about: ever wider steps back, by number alone.
        [group[0] for group in _grouped(series, lambda e: e.number & -e.number)][::-1],
    )
    room = max(MAX_BYTES, MIN_COPIES * max(each.size_bytes for each in series))
    kept = set()
    for each in dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*rules)))):
        if (room := room - each.size_bytes) < 0:
            break
        kept.add(each)
    return kept


def _around_losses(series: Sequence[Kept]) -> list[Kept]:
    """The last that held what was then deleted, and the next, by which that can still be told."""
    losses = [
        (before, after)
        for after, before in pairwise(series)
        if after.holds.accounts < before.holds.accounts
        or after.holds.rows < before.holds.rows
        or after.holds.bills < before.holds.bills
    ]
    return list(chain.from_iterable(losses[:LOSSES]))


def _grouped(series: Sequence[Kept], key: Callable[[Kept], Hashable]) -> list[list[Kept]]:
    groups: dict[Hashable, list[Kept]] = {}
    for each in series:
        groups.setdefault(key(each), []).append(each)
    return list(groups.values())


def _day(backup: Kept) -> date:
    return to_datetime(backup.time_ms).date()
