"""The days between a file's closing balance and a stored one, which their rows must explain."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import compress, product

from hitl_desktop.bank.statements.pairing import Pair
from hitl_desktop.bank.statements.same import ASK, FAR_DAYS, Seen
from hitl_desktop.bank.statements.stored import Closing, Stored

_MAX_JUDGED = 10


class Stretch:
    def __init__(
        self,
        stored: Stored,
        ours: Closing,
        theirs: Closing,
        rows: Sequence[Seen],
        exact: Mapping[int, int],
    ) -> None:
        self._stored, self._rows, self._exact = stored, rows, exact
        self._is_file_newer = theirs.day <= ours.day
        self.older, self.newer = (theirs, ours) if self._is_file_newer else (ours, theirs)

    @cached_property
    def _between(self) -> list[tuple[int, int, int]]:
        """With those a little later, since the file may have one of them under an earlier day."""
        return self._stored.not_in(self.older, self.newer.day + FAR_DAYS)

    def gaps(self, same: Sequence[Pair]) -> list[int]:
        """What the rows leave unexplained, by the likeliest reading first.

        A row that is dated before the older balance may have been booked after it, or not.
        """
        older, newer = self.older, self.newer
        change = sum(_sum(e.rows) - _sum(e.stored) for e in same if "other_amount" in e.signs)
        held = {*self._exact.values(), *(each.key for pair in same for each in pair.stored)}
        if self._is_file_newer:
            paired = {*self._exact, *(each.key for pair in same for each in pair.rows)}
            new = [(each.day, each.minor) for each in self._rows if each.key not in paired]
            sides = [new, [e[1:] for e in self._between if e[1] <= newer.day or e[0] in held]]
        else:
            sides = [[e[1:] for e in self._between if e[1] <= newer.day and e[0] not in held]]
            change = -change
        cuts = older.first, older.day, older.day + 1
        sums = [[sum(minor for day, minor in side if day >= cut) for cut in cuts] for side in sides]
        return [newer.minor - older.minor - change - sum(each) for each in product(*sums)]

    def judged(self, pairs: list[Pair]) -> list[Pair]:
        """The balances can show which of the pairs in doubt are two rows."""
        if not (unsure := [each for each in pairs if not each.is_sure]):
            return pairs
        between = {
            key for key, day, _ in self._between if self._is_file_newer or day <= self.newer.day
        }
        # Only a pair with one row on each side of the older balance changes the sum.
        unsure = [e for e in unsure if (e.stored[0].key in between) != self._is_file_newer]
        unsure = [each for each in unsure if each.rows[0].day >= self.older.first]
        if not 0 < len(unsure) <= _MAX_JUDGED:
            return pairs
        amounts = [_sum(each.stored if self._is_file_newer else each.rows) for each in unsure]
        options = list(product((False, True), repeat=len(unsure)))
        for gap in self.gaps([each for each in pairs if each.points >= ASK or each in unsure]):
            if fitting := [each for each in options if sum(compress(amounts, each)) == gap]:
                verdicts = dict(zip(unsure, map(set, zip(*fitting, strict=True)), strict=True))
                return [_with_verdict(each, verdicts.get(each)) for each in pairs]
        return pairs


def _sum(rows: Sequence[Seen]) -> int:
    return sum(each.minor for each in rows)


def _with_verdict(pair: Pair, are_two: set[bool] | None) -> Pair:
    if not are_two or len(are_two) > 1:
        return pair
    sign = "closing_disagrees" if True in are_two else "closing_agrees"
    return pair._replace(signs=pair.signs | {sign})
