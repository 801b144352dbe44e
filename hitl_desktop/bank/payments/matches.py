"""The stored matches of statements' rows with orders and bills."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date

import sqlalchemy as sa
from sqlmodel import Session, col

from hitl_desktop.bank.payments.tables import MatchRow, Verdict
from hitl_desktop.bank.tables import EntryRow
from hitl_desktop.engine.storage.memo import remembered


@dataclass(frozen=True, slots=True)
class Match:
    debt_id: str
    entry_id: int
    verdict: Verdict
    day: date
    evidence: tuple[str, ...] = ()
    amount_minor: int = 0
    reason: str = ""

    def chosen(self, amount_minor: int = 0) -> "Match":
        evidence = tuple(dict.fromkeys(("person", *self.evidence)))
        return replace(self, verdict="paid", evidence=evidence, amount_minor=amount_minor)

    def refused(self) -> "Match":
        return replace(self, verdict="other", amount_minor=0)


def with_verdict(matches: Iterable[Match], *verdicts: Verdict) -> list[Match]:
    return [each for each in matches if each.verdict in verdicts]


@remembered
def matches_by_debt(session: Session) -> Mapping[str, tuple[Match, ...]]:
    """A row that an undo has just removed has no day any more."""
    found = defaultdict(list)
    rows = sa.select(MatchRow, col(EntryRow.day)).order_by(col(MatchRow.entry_id))
    rows = rows.outerjoin(EntryRow, col(EntryRow.id) == MatchRow.entry_id)
    for row in session.connection().execute(rows):
        said = row.verdict, row.day or date.min, tuple(row.evidence), row.amount_minor, row.reason
        found[row.debt_id].append(Match(row.debt_id, row.entry_id, *said))
    return {debt_id: tuple(matches) for debt_id, matches in found.items()}


@remembered
def holders(session: Session) -> Mapping[int, list[Match]]:
    """By row, the matches that say what it is."""
    found = defaultdict(list)
    for matches in matches_by_debt(session).values():
        for each in with_verdict(matches, "paid", "returned"):
            found[each.entry_id].append(each)
    return dict(found)


def store_match(session: Session, match: Match) -> None:
    """In place of any earlier word on that row and debt."""
    session.flush()
    values = {name: getattr(match, name) for name in MatchRow.model_fields}
    session.connection().execute(sa.insert(MatchRow).prefix_with("OR REPLACE"), values)


def drop_matches(session: Session, matches: Iterable[Match]) -> None:
    if keys := [(each.debt_id, each.entry_id) for each in matches]:
        key = sa.tuple_(col(MatchRow.debt_id), col(MatchRow.entry_id))
        session.connection().execute(sa.delete(MatchRow).where(key.in_(keys)))
