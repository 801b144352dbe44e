"""Which days to ask a feed for, so that no row falls between two syncs."""

from collections.abc import Mapping
from datetime import date, timedelta

from sqlmodel import Session, col, func, select

from hitl_desktop.bank.formats.statements.records import Reading
from hitl_desktop.bank.statements.tables import ImportedAccountRow

USUAL = timedelta(30)
LONGEST = timedelta(88)
"""With both ends, one day less than the 90 that SimpleFIN gives in one request."""
_BOOKED_LATE = timedelta(14)


def reached(session: Session) -> dict[str, date]:
    """The last day that each feed's account has whole. An undone import no longer counts."""
    key, last = col(ImportedAccountRow.feed_key), col(ImportedAccountRow.last_day)
    found = select(key, func.max(last)).where(key != "", last.is_not(None)).group_by(key)
    return {feed_key: day for feed_key, day in session.exec(found) if day}


def first_wanted(reading: Reading, known: Mapping[str, date], today: date) -> date:
    """An account that the bank has not updated since its last sync wants nothing."""
    days = [today]
    for each in reading.statements:
        if not (each.rows or each.closing):
            continue
        if each.feed_key not in known:
            days.append(today - LONGEST)
        elif each.rows or not each.closing or (each.closing.day or today) > known[each.feed_key]:
            days.append(known[each.feed_key] - _BOOKED_LATE)
    return min(days)


def add_earlier(reading: Reading, earlier: Reading, first_day: date) -> None:
    """The balances stay those of the latest days."""
    by_key = {each.feed_key: each for each in earlier.statements}
    for each in reading.statements:
        before, ids = by_key.get(each.feed_key), {row.bank_id for row in each.rows}
        each.rows[:0] = [row for row in before.rows if row.bank_id not in ids] if before else []
        each.is_partial = each.is_partial or before is None or before.is_partial
        if each.closing and each.closing.day:
            each.period = first_day, max(first_day, each.closing.day)
    reading.warnings += [each for each in earlier.warnings if each not in reading.warnings]
