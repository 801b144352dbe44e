"""The days between a backup and its restore, if the replaced file cannot say what was paid."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import pairwise

from sqlmodel import Session, col, func, select

from hitl_desktop.bank.accounts import own_accounts
from hitl_desktop.bank.payments.history import Gap, Restored
from hitl_desktop.bank.statements.tables import ImportedAccountRow, ImportedEntryRow, ImportRow
from hitl_desktop.bank.tables import EntryRow
from hitl_desktop.core.clock import local_date
from hitl_desktop.engine.approvals.tables import AuditRow


def open_gaps(session: Session) -> list[Gap]:
    restored = Restored.load(session)
    return list(restored.gaps) if restored.has_gap else []


def add_gaps(session: Session, handed: list[Gap] | None, now_ms: int) -> None:
    """To a backup that is being restored: the replaced file's gaps, or with None a new one."""
    restored, today = Restored.load(session), local_date(now_ms)
    gaps = list(restored.gaps)
    if handed is None:
        handed = [Gap(min(_last_logged(session, now_ms), today), today, 0)]
    else:
        handed = [each for each in handed if each not in gaps]
    last_import = session.exec(select(func.max(ImportRow.id))).one() or 0
    gaps += [each._replace(after_import=last_import) for each in handed]
    _save(session, restored, gaps, today)


def close_gaps(session: Session, now_ms: int) -> None:
    """After an import, or its undoing: note whose statements now show all of those days."""
    restored = Restored.load(session)
    _save(session, restored, list(restored.gaps), local_date(now_ms))


def _save(session: Session, restored: Restored, gaps: list[Gap], today: date) -> None:
    if gaps:
        accounts = [each.id for each in own_accounts(session)]
        covered = [e for e in accounts if all(_is_covered(session, e, gap, today) for gap in gaps)]
        change = {"gaps": gaps, "covered": covered, "has_gap": covered != accounts}
        restored.model_copy(update=change).save(session)


def _last_logged(session: Session, now_ms: int) -> date:
    last = select(AuditRow.time_ms).order_by(col(AuditRow.sequence).desc()).limit(1)
    return local_date(session.exec(last).first() or now_ms)


def _is_covered(session: Session, account_id: int, gap: Gap, today: date) -> bool:
    begins = select(func.min(EntryRow.day)).where(EntryRow.account_id == account_id)
    # It may be younger than the gap, and the clock may have been ahead at the restore.
    unseen = max(min(gap.first, today), session.exec(begins).one() or date.min)
    spans = sorted(_shown(session, account_id, gap.after_import))
    for first, last in spans:
        if first <= unseen <= last:
            unseen = last + timedelta(1)
    return bool(spans) and unseen > min(gap.last, today)


def _shown(session: Session, account_id: int, after_import: int) -> Iterator[tuple[date, date]]:
    """The stretches of days of which a later import has shown every row."""
    of_account = EntryRow.account_id == account_id
    stated = select(ImportedAccountRow).where(ImportedAccountRow.account_id == account_id)
    closings = []
    for each in session.exec(stated).all():
        if each.closing_day and each.closing_minor is not None:
            closings.append((each.closing_day, each.import_id, each.closing_minor))
        if each.import_id > after_import:
            days = select(func.min(EntryRow.day), func.max(EntryRow.day)).join(ImportedEntryRow)
            days = days.where(of_account, ImportedEntryRow.import_id == each.import_id)
            first, last = session.exec(days).one()
            if first:
                yield first, max(last, each.closing_day or last)
    # Days with no row count too, where the rows lead from one balance to the next.
    for (first, _, before), (last, import_id, after) in pairwise(sorted(closings)):
        moved = select(func.sum(EntryRow.amount_minor))
        moved = moved.where(of_account, EntryRow.day > first, EntryRow.day <= last)
        if import_id > after_import and before + (session.exec(moved).one() or 0) == after:
            yield first, last
