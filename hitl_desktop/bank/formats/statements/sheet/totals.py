"""Finds the balances and totals that stand among an account's rows as if they were transactions.

Such a row is a sum of others. A true transaction can be one by chance, so each find gets points:
for the number of terms in its sums, and for rows that look unlike the rest.
"""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from decimal import Decimal

from hitl_desktop.bank.formats.statements.sheet import vocabulary as words
from hitl_desktop.bank.formats.statements.sheet.grid import Line

_POINTS_TO_ASK, _POINTS_TO_BE_SURE = 3, 5
_MAX_CLOSING_ROWS = 5
_MAX_ROUNDS = 3
_SAMPLE_ROWS = 200
_NO_DIGITS = str.maketrans("", "", "0123456789")
_ZERO = Decimal(0)


@dataclass(slots=True)
class Totals:
    # Positions among the account's rows.
    sure: list[int] = field(default_factory=list)
    doubtful: list[int] = field(default_factory=list)
    opening: Decimal | None = None
    closing: Decimal | None = None
    points: int = 0


@dataclass(frozen=True, slots=True)
class AccountRows:
    lines: Sequence[Line]
    amounts: Sequence[Decimal]
    # The columns that hold text, and those that hold the amounts.
    labels: Sequence[int]
    money: Sequence[int]
    # The positions of the rows that are seen to move the running balance.
    proven: Set[int]
    # As stated above or below the table.
    opening: Decimal | None

    def label(self, position: int) -> str:
        return " ".join(filter(None, map(self.lines[position].cell, self.labels)))


def find_totals(rows: AccountRows) -> Totals:
    found, positions = Totals(), list(range(len(rows.lines)))
    # Subtotals hide the sum at the end until they are out of the way.
    for _ in range(_MAX_ROUNDS):
        best = _best_find(rows, positions)
        if best.points < _POINTS_TO_ASK:
            break
        found.doubtful += best.doubtful
        if best.points < _POINTS_TO_BE_SURE:
            found.doubtful += best.sure
        else:
            found.sure += best.sure
            if best.closing is not None:
                found.opening, found.closing = best.opening, best.closing
        positions = sorted(set(positions).difference(best.sure))
    ends = {*positions[:1], *positions[-1:]}.difference(rows.proven)
    found.doubtful += [each for each in ends if _is_called_a_balance(rows.label(each))]
    return found


def _best_find(rows: AccountRows, positions: list[int]) -> Totals:
    finds = [*_at_the_ends(rows, positions), *_without_transactions(rows, positions)]
    if positions and len(rows.proven) < len(positions) - 1:
        by_label: dict[str, list[int]] = {}
        for index, position in enumerate(positions):
            by_label.setdefault(rows.label(position).translate(_NO_DIGITS), []).append(index)
        finds += _in_periods(rows, positions, next(iter(by_label.values())))
        finds += _recurring(rows, positions, [each for each in by_label.values() if each[1:]])
    return max(finds, key=lambda each: each.points, default=Totals())


def _in_periods(rows: AccountRows, positions: list[int], starts: list[int]) -> Iterator[Totals]:
    """Statements in a row, each of which begins like the first and has its own sums."""
    periods = []
    for start, end in itertools.pairwise([*starts, len(positions)]) if starts[1:] else ():
        finds = _at_the_ends(rows, positions[start:end])
        best = max(finds, key=lambda each: each.points, default=Totals())
        if best.points < _POINTS_TO_BE_SURE or positions[start] not in best.sure:
            return
        periods.append(best)
    sure = [position for each in periods for position in each.sure]
    yield Totals(sure, points=sum(each.points for each in periods))


def _without_transactions(rows: AccountRows, positions: list[int]) -> Iterator[Totals]:
    """In a period with no movement, the closing balance only repeats the opening one."""
    if len(positions) > _MAX_CLOSING_ROWS or not rows.proven.isdisjoint(positions):
        return
    stated = [each for each in positions if rows.amounts[each]]
    if len(stated) == 2 and rows.amounts[stated[0]] == rows.amounts[stated[1]]:
        first, last = (_words(rows.label(each)) for each in stated)
        lacks = any(not any(rows.lines[at].cell(each) for at in stated) for each in rows.labels)
        if lacks and first != last and first & last:
            yield Totals(positions, points=_POINTS_TO_ASK)


def _at_the_ends(rows: AccountRows, positions: list[int]) -> Iterator[Totals]:
    """Perhaps an opening balance, then the transactions, then turnovers and a closing balance."""
    every = [rows.amounts[each] for each in positions]
    paid, received = _turnovers(every)
    for order, first in itertools.product((positions, positions[::-1]), (1, 0)):
        for count in range(1, min(_MAX_CLOSING_ROWS, len(order) - first - 1) + 1):
            head, tail = order[:first], order[-count:]
            body = order[first:-count][:_SAMPLE_ROWS]
            if rows.proven.isdisjoint(head + tail) and not _resembles(rows, tail, body):
                out, into = _turnovers([rows.amounts[each] for each in head + tail])
                yield from _as_sums(rows, head, body, tail, paid - out, received - into)


def _turnovers(amounts: Sequence[Decimal]) -> tuple[Decimal, Decimal]:
    paid = sum((each for each in amounts if each < 0), _ZERO)
    return paid, sum(amounts, _ZERO) - paid


def _as_sums(
    rows: AccountRows,
    head: list[int],
    body: list[int],
    tail: list[int],
    paid: Decimal,
    received: Decimal,
) -> Iterator[Totals]:
    """`body` is a sample of the rows between, while the two turnovers are of them all."""
    amounts, net = [rows.amounts[each] for each in body], paid + received
    debits, credits = [a for a in amounts if a < 0], [a for a in amounts if a > 0]
    sums = {net: amounts, paid: debits, received: credits}
    opening = rows.amounts[head[0]] if head else rows.opening
    closing = opening + net if opening is not None and net else None
    if opening is not None and closing is not None:
        sums.setdefault(closing, [opening, *amounts])
    stated = set()
    for each in tail:
        amount = rows.amounts[each]
        # Only by its name can a total without its minus be told from a payment of the debt.
        if amount not in sums and words.TOTAL.within(rows.label(each)):
            amount = -amount
        if amount not in sums:
            return
        stated.add(amount)
    if head and closing not in stated and not any(opening * each > 0 for each in stated if opening):
        return  # No sum shows that the first row stands apart.
    points = sum(_improbability(sums[each]) for each in stated)
    found = _rated(rows, head + tail, points, _unlikeness(rows, head + tail, body))
    if closing in stated or head:
        found.opening, found.closing = opening, closing
    elif stated == {net} and not any(words.TOTAL.within(rows.label(each)) for each in tail):
        # A closing balance is the sum of all the other rows only if the first is the opening one.
        is_likely = amounts[0] > 0 or words.BALANCE.within(rows.label(tail[-1]))
        found.doubtful = body[:1] if is_likely and body[0] not in rows.proven else []
    yield found


def _recurring(rows: AccountRows, positions: list[int], alike: list[list[int]]) -> Iterator[Totals]:
    """Rows of one wording that give the balance, or the subtotal, after each day or page."""
    amounts = [rows.amounts[each] for each in positions]
    reached = [_ZERO, *itertools.accumulate(amounts)]
    for indices, step, carried in itertools.product(alike, (1, -1), (1, 0)):
        points = _series_points(amounts, reached, indices[::step], carried)
        series = [positions[each] for each in indices[::step]] if points else []
        if not series or not rows.proven.isdisjoint(series):
            continue
        others = sorted(set(positions).difference(series))[::step]
        found = _rated(rows, series, points, _unlikeness(rows, series[:1], others))
        earlier = [each for each in others if (series[0] - each) * step > 0]
        if carried and sum(rows.amounts[each] for each in earlier) == rows.amounts[series[0]]:
            found.doubtful = earlier[:1]  # It may be the opening balance.
        if carried and (series[-1] - others[-1]) * step > 0:
            found.closing = rows.amounts[series[-1]]
        yield found


def _series_points(
    amounts: list[Decimal], reached: list[Decimal], series: list[int], carried: int
) -> int:
    """0 unless each is the sum of the rows since the last, and of that one if it is `carried`."""
    points = 0
    for before, after in itertools.pairwise(series):
        low, high = sorted((before, after))
        moved = reached[high] - reached[low + 1]
        if amounts[after] != carried * amounts[before] + moved:
            return 0
        if moved:
            points += _improbability([amounts[before]] * carried + amounts[low + 1 : high])
    return points


def _rated(rows: AccountRows, found: list[int], points: int, unlikeness: int) -> Totals:
    """Round amounts that look like any other row are never left out unasked."""
    if not unlikeness and not any(rows.amounts[each] % 1 for each in found):
        points = min(points, _POINTS_TO_ASK)
    return Totals(found, points=points + unlikeness)


def _improbability(terms: Sequence[Decimal]) -> int:
    """Round amounts add up by chance far more often than those with cents."""
    # A payment and its return add nothing to any sum.
    terms = list((Counter(terms) - Counter(-each for each in terms)).elements())
    if len(terms) == 2 and terms[0] != terms[1] and any(each % 1 for each in terms):
        return 3
    return min(len(terms), 3)


def _unlikeness(rows: AccountRows, found: Sequence[int], others: Sequence[int]) -> int:
    """Points for lacking a cell that every transaction has, and for wording of their own."""
    sample = [rows.lines[each] for each in others[:_SAMPLE_ROWS]]
    always = [
        column
        for column in range(len(sample[0].cells))
        if column not in rows.money and all(line.cell(column) for line in sample)
    ]
    lacks = all(not all(map(rows.lines[each].cell, always)) for each in found)
    usual = {word for each in others[:_SAMPLE_ROWS] for word in _words(rows.label(each))}
    labels = [rows.label(each) for each in found]
    own = [_words(label) - usual for label in labels]
    worded = all(
        words.BALANCE.within(label)
        or words.TOTAL.within(label)
        or _is_called_a_balance(label)
        or any(its & other for other in own if other is not its)
        for label, its in zip(labels, own, strict=True)
    )
    return 2 * lacks + 2 * worded


def _resembles(rows: AccountRows, found: Sequence[int], others: Sequence[int]) -> bool:
    labels = set(map(rows.label, found)) - {""}
    return not labels.isdisjoint(map(rows.label, others[:_SAMPLE_ROWS]))


def _words(label: str) -> set[str]:
    return {word for word in words.fold(label[:200]).split() if len(word) > 3}


def _is_called_a_balance(label: str) -> bool:
    named = words.OPENING.within(label) or words.CLOSING.within(label)
    return (named or words.BALANCE.equal(label)) and "new balance" not in label.lower()
