"""Tells which of a file's rows an account has already.

Rows are compared within one day and amount, and each stored entry can answer for one row only.
So an overlap adds nothing, while two identical purchases on one day stay two.
"""

import itertools
import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from operator import attrgetter, itemgetter

from sqlmodel import Session, col, select

from hitl_desktop.bank.formats.statements.records import ROWS_PER_REPORT, Progress, Row
from hitl_desktop.bank.statements.tables import ImportedEntryRow, ImportRow
from hitl_desktop.bank.tables import EntryRow

_WORD = re.compile(r"[^\W_]+")
_MIN_SHARED_WORD = 4


@dataclass(slots=True)
class _Stored:
    id: int
    counterparty: str
    memo: str
    # True if a file of the same kind as this one held it, so that ids and wording compare.
    same_source: bool = False
    bank_id: str = ""


@dataclass(slots=True)
class _Group:
    """The entries and the file's rows, by position, that are unmatched for one day and amount."""

    day: date
    stored: list[_Stored]
    positions: list[int]


Key = Callable[[Row | _Stored], Hashable]


def find_duplicates(
    session: Session,
    account_id: int,
    rows: Sequence[Row],
    amounts_minor: Sequence[int],
    source: tuple[str, str],
    progress: Progress,
) -> dict[int, int]:
    """The id of the stored entry, by the position of each row that repeats one.

    `source` is the file's format and layout.
    """
    by_day: dict[date, list[int]] = defaultdict(list)
    for position, row in enumerate(rows):
        by_day[row.day].append(position)
    if not by_day:
        return {}
    first_day, last_day = min(by_day), max(by_day)
    matcher, unsettled, by_id = _Matcher(rows), [], 0
    for count, group in enumerate(_groups(session, account_id, by_day, amounts_minor, source)):
        if count % ROWS_PER_REPORT == 0:
            progress(count / len(rows))
        by_id += matcher.pair_alike(group)
        if group.stored and group.positions:
            unsettled.append(group)
    # Rows that differ only by the bank's id are twins, unless the bank renumbers each download.
    is_renumbered = sum(map(matcher.shares_wording, unsettled)) > max(by_id, 1)
    for group in unsettled:
        if is_renumbered:
            matcher.pair(group, _wording)
        matcher.pair_reworded(group, whole_day=first_day < group.day < last_day)
    return matcher.found


def _groups(
    session: Session,
    account_id: int,
    by_day: dict[date, list[int]],
    amounts_minor: Sequence[int],
    source: tuple[str, str],
) -> Iterator[_Group]:
    """Read a day at a time, so that a long history is never in memory at once."""
    alike = select(ImportRow.id).where(ImportRow.format == source[0], ImportRow.layout == source[1])
    same_source = set(session.exec(alike))
    query = (
        select(col(EntryRow.day), col(EntryRow.amount_minor), col(EntryRow.id))
        .add_columns(col(EntryRow.counterparty), col(EntryRow.memo))
        .add_columns(col(ImportedEntryRow.import_id), col(ImportedEntryRow.bank_id))
        .outerjoin(ImportedEntryRow)
        .where(col(EntryRow.account_id) == account_id)
        .where(col(EntryRow.day).between(min(by_day), max(by_day)))
        .order_by(col(EntryRow.day), col(EntryRow.id))
    )
    for day, found in itertools.groupby(session.connection().execute(query), itemgetter(0)):
        groups: dict[int, _Group] = {}
        for position in by_day.get(day, ()):
            groups.setdefault(amounts_minor[position], _Group(day, [], [])).positions.append(
                position
            )
        for _, amount_minor, entry_id, counterparty, memo, import_id, bank_id in found:
            if group := groups.get(amount_minor):
                if not group.stored or group.stored[-1].id != entry_id:
                    group.stored.append(_Stored(entry_id, counterparty, memo))
                if import_id in same_source:
                    group.stored[-1].same_source, group.stored[-1].bank_id = True, bank_id
        yield from (group for group in groups.values() if group.stored)


class _Matcher:
    def __init__(self, rows: Sequence[Row]) -> None:
        self.found: dict[int, int] = {}
        self._rows = rows

    def pair_alike(self, group: _Group) -> int:
        """Pair by the bank's id, and by wording where one side has none. Counts the former."""
        if len(group.stored) == len(group.positions) == 1:
            # By far the usual case, so it is worth a short cut.
            stored, row = group.stored[0], self._rows[group.positions[0]]
            if _everything(stored) == _everything(row):
                self.found[group.positions.pop()] = stored.id
                return bool(row.bank_id)
        before = len(self.found)
        self.pair(group, attrgetter("bank_id"), lambda row: bool(row.bank_id))
        by_id = len(self.found) - before
        self.pair(group, _wording, lambda row: not row.bank_id)
        self.pair(group, _wording, stored_counts=lambda stored: not stored.bank_id)
        return by_id

    def pair(
        self,
        group: _Group,
        key: Key,
        row_counts: Callable[[Row], bool] = lambda row: True,
        stored_counts: Callable[[_Stored], bool] = lambda stored: True,
    ) -> None:
        positions = [each for each in group.positions if row_counts(self._rows[each])]
        waiting: dict[Hashable, deque[_Stored]] = defaultdict(deque)
        for stored in filter(stored_counts, group.stored) if positions else ():
            waiting[key(stored)].append(stored)
        paired = set()
        for position in positions if waiting else ():
            if equal := waiting.get(key(self._rows[position])):
                self.found[position] = equal.popleft().id
                paired.add(self.found[position])
        if paired:
            group.stored = [each for each in group.stored if each.id not in paired]
            group.positions = [each for each in group.positions if each not in self.found]

    def shares_wording(self, group: _Group) -> bool:
        rows = (self._rows[position] for position in group.positions)
        return not set(map(_wording, group.stored)).isdisjoint(map(_wording, rows))

    def pair_reworded(self, group: _Group, *, whole_day: bool) -> None:
        """Another format words a row differently. A shared word shows that it is the same row.

        So does the day lying inside the file's period, as the file must then hold all of it.
        """
        others = [each for each in group.stored if not each.same_source]
        by_word: dict[str, deque[int]] = defaultdict(deque)
        for position in group.positions if others else ():
            for word in _long_words(self._rows[position]) or {""}:
                by_word[word].append(position)
        unpaired = []
        for stored in others:
            # The rarest word says most: a shop's name before "card" or "payment".
            queues = sorted((by_word[word] for word in sorted(_long_words(stored))), key=len)
            if not any(self._take(queue, stored) for queue in queues):
                unpaired.append(stored)
        remaining = deque(group.positions)
        for stored in unpaired:
            self._take(remaining if whole_day or not _long_words(stored) else by_word[""], stored)

    def _take(self, positions: deque[int], stored: _Stored) -> bool:
        while positions:
            if (position := positions.popleft()) not in self.found:
                self.found[position] = stored.id
                return True
        return False


_everything = attrgetter("bank_id", "counterparty", "memo")


def _wording(each: Row | _Stored) -> frozenset[str]:
    """Its words in any order, since which column is the name can differ between two files."""
    return frozenset(_WORD.findall(f"{each.counterparty} {each.memo}".casefold()))


def _long_words(each: Row | _Stored) -> set[str]:
    words = _wording(each)
    return {word for word in words if len(word) >= _MIN_SHARED_WORD} or set(words)
