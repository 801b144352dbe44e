"""What a column of running balances proves: the rows' order, which are booked, and the ends."""

import itertools
import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

Balances = Sequence[Decimal | None]

_MAX_DOUBTFUL = 3


def steps_that_fit(amounts: Sequence[Decimal], balances: Balances, *, owed: bool = False) -> int:
    """On how many rows, taken oldest first, the balance moves by just the row's amount."""
    move = operator.sub if owed else operator.add
    return sum(
        before is not None and amount != 0 and move(before, amount) == after
        for (before, after), amount in zip(itertools.pairwise(balances), amounts[1:], strict=True)
    )


def time_orders(days: Sequence[date]) -> list[int]:
    """1 if the rows can run oldest first, -1 if newest first."""
    if days and days[0] != days[-1]:
        return [1 if days[0] < days[-1] else -1]
    return [1, -1]


def best_fit(
    amounts: Sequence[Decimal], balances: Balances, days: Sequence[date], *, owed: bool = False
) -> int:
    orders = time_orders(days)
    return max(steps_that_fit(amounts[::step], balances[::step], owed=owed) for step in orders)


def end_balances(
    amounts: Sequence[Decimal], balances: Balances, days: Sequence[date]
) -> tuple[Decimal | None, Decimal | None]:
    """The balance before the oldest row and after the newest, as far as the file shows them."""
    # A card's balance is often what is owed, and rises with each charge.
    readings = [(step, owed) for owed in (False, True) for step in time_orders(days)]
    fits = [steps_that_fit(amounts[::step], balances[::step], owed=owed) for step, owed in readings]
    step, owed = readings[fits.index(max(fits))]
    if owed:
        balances = [None if balance is None else -balance for balance in balances]
    amounts, balances, days = amounts[::step], balances[::step], days[::step]
    in_order = days[-1] == max(days) and (days[0] != days[-1] or len(set(balances)) == 1)
    if not in_order and max(fits) < len(amounts) - 1:
        return None, None
    first = next((index for index, each in enumerate(balances) if each is not None), 0)
    known = balances[first]
    return None if known is None else known - sum(amounts[: first + 1]), balances[-1]


@dataclass(slots=True)
class Movements:
    """Positions of rows, by whether the running balance shows them as booked."""

    proven: set[int] = field(default_factory=set)
    unbooked: list[int] = field(default_factory=list)
    doubtful: list[int] = field(default_factory=list)
    # How many more of the balance's steps the rows explain than not.
    fit: int = 0


def follow_balance(
    amounts: Sequence[Decimal], balances: Balances, days: Sequence[date]
) -> Movements:
    """A memo leaves the balance as it was, and a reservation has none yet."""
    known = [day for day, balance in zip(days, balances, strict=True) if balance is not None]
    if not known:
        return Movements()
    found = []
    for sign, step in itertools.product((1, -1), time_orders(known if known[1:] else days)):
        order = range(len(amounts))[::step]
        moves = amounts if sign > 0 else [-each for each in amounts]
        found.append(_follow(order, moves, balances, days))
        if len(found[-1].proven) == len(amounts) - 1:
            break
    return max(found, key=lambda each: each.fit)


def _follow(
    order: range, amounts: Sequence[Decimal], balances: Balances, days: Sequence[date]
) -> Movements:
    stated = ((balance, at) for at in order if (balance := balances[at]) is not None)
    # Each level is a balance, with the rows in a run that state it.
    levels = (
        (balance, [at for _, at in run])
        for balance, run in itertools.groupby(stated, operator.itemgetter(0))
    )
    first = next(levels)
    run = oldest_run = first[1]
    found, once_a_day, step = Movements(), False, order.step
    for (before, earlier), (after, run) in itertools.pairwise(itertools.chain([first], levels)):
        span = range(earlier[-1] + step, run[-1] + step, step)
        if sum(amounts[at] for at in span) == after - before:
            found.proven.update(span)
            once_a_day = once_a_day or sum(bool(amounts[at]) for at in span) > 1
        elif amounts[run[0]] == after - before:
            found.proven.add(run[0])
            found.unbooked += [at for at in span if at != run[0] and amounts[at]]
        else:
            found.fit -= 2
        found.fit += 1
    oldest, newest = oldest_run[0], run[-1]
    # Some banks list reservations first, however the booked rows are sorted.
    listed_first = [at for at in range(order[0], oldest, step) if days[at] > days[oldest]]
    waiting = [at for at in (*listed_first, *order[order.index(newest) + 1 :]) if amounts[at]]
    if found.fit <= 0:
        is_lone = oldest == newest and len(waiting) <= _MAX_DOUBTFUL
        later = [at for at in waiting if days[at] > days[newest]]
        return Movements(doubtful=later if is_lone else [], fit=found.fit)
    if once_a_day:
        found.doubtful = [at for at in waiting if days[at] > days[newest]]
        return found
    found.unbooked += waiting
    for at in range(oldest + step, oldest_run[-1] + step, step):
        if amounts[at]:
            # On the oldest day, the balance may be that of the day's end.
            (found.doubtful if days[at] == days[oldest] else found.unbooked).append(at)
    return found
