"""A file's rows and balance beside those that one account has."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property

from hitl_desktop.bank.formats.statements.questions import Interview
from hitl_desktop.bank.formats.statements.records import Progress
from hitl_desktop.bank.statements.doubts import described, taken_as_same
from hitl_desktop.bank.statements.pairing import Pair, pair_rows
from hitl_desktop.bank.statements.plans import AccountPlan
from hitl_desktop.bank.statements.same import ASK
from hitl_desktop.bank.statements.stored import Closing, Stored
from hitl_desktop.bank.statements.stretch import Stretch
from hitl_desktop.core.money import Money
from hitl_desktop.core.phrases import Phrase

_LEAST_SHARED = 2
_LEAST_UNSHARED = 3


class Overlap:
    def __init__(self, stored: Stored, plan: AccountPlan, progress: Progress) -> None:
        self.stored, self._plan = stored, plan
        days = [each.day for each in plan.seen]
        self._first = min(days, default=0)
        self._outdated = self._withdrawn()
        near = stored.around(self._first, max(days)) if days else []
        self._near = [e for e in near if e.key not in self._outdated] if self._outdated else near
        self._found = pair_rows([plan.seen[n] for n in plan.oldest_first], self._near, progress)
        self._pairs = self._found.pairs
        for stretch in self._stretches:
            self._pairs = stretch.judged(self._pairs)

    @cached_property
    def shared(self) -> int:
        return len(self._found.exact) + sum(each.is_sure for each in self._pairs)

    @property
    def is_one_account(self) -> bool:
        """Most rows of the shared days are the same, or one balance leads to the other."""
        if self.shared >= _LEAST_SHARED and 2 * self.shared > max(self._in_shared_days):
            return True
        likely = [each for each in self._pairs if each.points >= ASK]
        return any(e.older.minor and e.newer.minor and 0 in e.gaps(likely) for e in self._stretches)

    @property
    def is_another_account(self) -> bool:
        alike = self.shared + sum(each.is_doubtful for each in self._pairs)
        return max(self._in_shared_days) >= max(_LEAST_UNSHARED, 3 * alike + 1)

    def settle(self, interview: Interview) -> None:
        """Fills in the plan, and asks about the pairs in doubt."""
        plan = self._plan
        same = taken_as_same(self._pairs + self._found.revealed, plan.currency, interview)
        plan.duplicates.update(self._found.exact)
        for pair in same:
            if "parts" in pair.signs:
                for row in pair.rows:
                    plan.duplicates[row.key] = pair.stored[0].key
                    plan.batches[row.key] = tuple(each.key for each in pair.stored)
            elif "stored_twice" in pair.signs or pair.has_final_amount:
                plan.outdated[pair.stored[0].key] = pair.rows[0].key
            else:
                plan.duplicates[pair.rows[0].key] = pair.stored[0].key
        if withdrawn := self.stored.withdrawn:
            gone = {each.key: None for each in plan.seen if each.bank_id in withdrawn}
            plan.duplicates = gone | plan.duplicates
        if self._outdated:
            places = {each.bank_id: each.key for each in plan.seen if each.bank_id}
            plan.outdated |= {old: places.get(new) for old, new in self._outdated.items()}
        if not (plan.warnings or any("stored_twice" in each.signs for each in same)):
            plan.warnings += self._warnings(same)

    def _withdrawn(self) -> dict[int, str]:
        """The stored rows that the file takes back, each with the id of its replacement."""
        found, file_format = {}, self._plan.source.style[0]
        for wrong, right in self._plan.withdrawn.items():
            entry_id = self.stored.with_id(wrong, file_format)
            if entry_id and not (right and entry_id == self.stored.with_id(right, file_format)):
                found[entry_id] = right
        return found

    @cached_property
    def _in_shared_days(self) -> tuple[int, int]:
        """How many rows each side has on days that the other covers. An end may be a part day."""
        sources = set(self.stored.sources.values())
        days = Counter(each.day for each in self._plan.seen)
        ours = sum(n for day, n in days.items() if any(e.first < day < e.last for e in sources))
        source = self._plan.source
        return ours, len({e.key for e in self._near if source.first < e.day < source.last})

    @cached_property
    def _stretches(self) -> list[Stretch]:
        """From the file's closing balance to each stored one beside it, the nearer first."""
        plan = self._plan
        if not (plan.closing and plan.closing_day):
            return []
        day = plan.closing_day.toordinal()
        minor = plan.closing.minor + self.stored.total(self._outdated)
        ours = Closing(day, minor, plan.source.first or self._first or day)
        beside = self.stored.closings_beside(day)
        return [Stretch(self.stored, ours, each, plan.seen, self._found.exact) for each in beside]

    def _warnings(self, same: Sequence[Pair]) -> Iterator[str]:
        currency = self._plan.currency
        if vanished := self._found.vanished:
            yield Phrase("import.vanished", count=len(vanished), rows=described(vanished, currency))
        for stretch in self._stretches[:1]:
            if 0 not in (gaps := stretch.gaps(same)):
                older, newer = stretch.older, stretch.newer
                figures = older.minor, newer.minor - gaps[0], newer.minor
                opening, reached, closing = (Money(each, currency) for each in figures)
                day = date.fromordinal(older.day)
                yield Phrase(
                    "import.gap", opening=opening, day=day, reached=reached, closing=closing
                )
