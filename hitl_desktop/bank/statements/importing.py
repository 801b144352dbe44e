"""Stores an import, or undoes one, inside the caller's transaction."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from sqlalchemy import delete, exists
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, func, select

from hitl_desktop.bank.formats.statements.questions import Answers, Interview
from hitl_desktop.bank.formats.statements.records import ROWS_PER_REPORT, Progress, share_of
from hitl_desktop.bank.payments.gaps import close_gaps
from hitl_desktop.bank.payments.reconcile import forget_removed_rows, reconcile
from hitl_desktop.bank.payments.recording import Reconciled
from hitl_desktop.bank.spending.categories import TRANSFER, Categorizer, merchant_key
from hitl_desktop.bank.spending.own_transfers import mark_own_transfers
from hitl_desktop.bank.statements.plans import AccountPlan, File
from hitl_desktop.bank.statements.removing import remove_entry, restore_entries
from hitl_desktop.bank.statements.same import SUMMED
from hitl_desktop.bank.statements.tables import (
    ImportedAccountRow,
    ImportedEntryRow,
    ImportRow,
    LayoutRow,
)
from hitl_desktop.bank.statements.upkeep import has_paid, refresh_balance
from hitl_desktop.bank.tables import AccountRow, EntryRow
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.iban import looks_like_iban
from hitl_desktop.core.text import name_key
from hitl_desktop.engine.approvals import audit
from hitl_desktop.engine.approvals.requests import Decider

# Plain SQL, because building these through SQLAlchemy takes a third of a large import's writing.
_ADD_ENTRY = """
    INSERT INTO entry (id, account_id, day, amount_minor, counterparty, memo, merchant, category,
        counterparty_number, reference, end_to_end_id, booking_type, return_reason)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""
_LINK = """
    INSERT OR IGNORE INTO imported_entry (entry_id, import_id, bank_id, balance, card)
    VALUES (?, ?, ?, ?, ?)"""
_LINK_AGAIN = """
    INSERT INTO imported_entry
        (import_id, bank_id, balance, card, day, amount_minor, text, entry_id)
    SELECT ?, ?, ?, ?, nullif(?, day), nullif(?, amount_minor),
        nullif(?, counterparty || ' ' || memo), id
    FROM entry WHERE id = ?"""
_ADD_TO_BATCH = """
    UPDATE entry SET end_to_end_id = ltrim(end_to_end_id || char(10) || ?1, char(10))
    WHERE id = ?2 AND NOT instr(end_to_end_id, ?1)"""
# A duplicate in a richer format can confirm a payment that a CSV row could not.
_FILL_IN = """
    UPDATE entry SET counterparty_number = coalesce(nullif(counterparty_number, ''), ?),
        reference = coalesce(nullif(reference, ''), ?),
        end_to_end_id = coalesce(nullif(end_to_end_id, ''), ?),
        booking_type = coalesce(nullif(booking_type, ''), ?),
        return_reason = coalesce(nullif(return_reason, ''), ?)
    WHERE id = ?"""
_IN_ORDER = (_ADD_ENTRY, _FILL_IN, _ADD_TO_BATCH, _LINK, _LINK_AGAIN)


@dataclass(frozen=True, slots=True)
class Undone:
    removed: int
    kept: int
    """Entries that stay because another imported file holds them too."""
    restored: int
    """Entries that it had corrected or merged, and that are back."""


def remembered_answers(session: Session) -> dict[str, Answers]:
    return {row.layout: row.answers for row in session.exec(select(LayoutRow))}


def store_import(
    session: Session,
    file: File,
    plans: Sequence[AccountPlan],
    by: Decider,
    now_ms: int,
    progress: Progress,
) -> tuple[int | None, Reconciled]:
    """The import's id is None if the file brought nothing to keep."""
    duplicates = sum(len(plan.duplicates) for plan in plans)
    added = sum(len(plan.rows) for plan in plans) - duplicates
    _remember(session, file.interview)
    import_id = None
    is_corrected = any(plan.outdated for plan in plans)
    if plans and (added or is_corrected or not _imported_before(session, file, plans)):
        record = ImportRow(
            created_ms=now_ms,
            file_name=file.name,
            file_sha256=file.sha256,
            format=file.reading.format,
            layout=file.interview.layout,
            added=added,
            duplicates=duplicates,
        )
        session.add(record)
        session.flush()
        import_id = record.id
        for index, plan in enumerate(plans):
            account = _account_for(session, plan, import_id)
            _store_rows(session, plan, account.id, import_id, share_of(progress, index, len(plans)))
            refresh_balance(session, account)
        if is_corrected:
            forget_removed_rows(session, now_ms)
        mark_own_transfers(session)
    details = {
        "import": import_id,
        "file": file.name,
        "sha256": file.sha256,
        "accounts": [plan.name for plan in plans],
        "added": added,
        "duplicates": duplicates,
        "via": by.via,
    }
    audit.record(session, now_ms, by.name, "statement_imported", details)
    days = [row.day for plan in plans for row in plan.rows]
    reconciled = Reconciled()
    if days:
        reconciled = reconcile(session, col(EntryRow.day).between(min(days), max(days)), now_ms)
    close_gaps(session, now_ms)
    # The last moment at which Cancel can still leave everything as it was.
    progress(1)
    return import_id, reconciled


def undo_import(session: Session, import_id: str, by: Decider, now_ms: int) -> Undone:
    valid = import_id.isascii() and import_id.isdigit() and len(import_id) < 18
    record = session.get(ImportRow, int(import_id)) if valid else None
    if record is None:
        raise Refusal("unknown_import", f"There is no import {import_id!r}, or it was undone.")
    touched = select(AccountRow).join(ImportedAccountRow)
    accounts = session.exec(touched.where(ImportedAccountRow.import_id == record.id)).all()
    restored = restore_entries(session, record.id)
    other = aliased(ImportedEntryRow)
    held_elsewhere = exists().where(
        col(other.entry_id) == ImportedEntryRow.entry_id, col(other.import_id) != record.id
    )
    held = select(ImportedEntryRow.entry_id).where(ImportedEntryRow.import_id == record.id)
    only_here = held.where(~held_elsewhere)
    count = session.exec(select(func.count()).select_from(held.subquery())).one()
    gone = session.connection().execute(delete(EntryRow).where(col(EntryRow.id).in_(only_here)))
    undone = Undone(gone.rowcount, count - gone.rowcount, len(restored))
    details = {"import": record.id, "file": record.file_name, "removed": undone.removed}
    session.delete(record)
    session.flush()
    for account in accounts:
        refresh_balance(session, account)
        _drop_if_unused(session, account)
    audit.record(session, now_ms, by.name, "import_undone", details | {"via": by.via})
    forget_removed_rows(session, now_ms)
    if restored:
        reconcile(session, col(EntryRow.day).in_(set(restored)), now_ms)
    close_gaps(session, now_ms)
    return undone


def _remember(session: Session, interview: Interview) -> None:
    # Two tables with the same columns may need different answers. Neither is then kept.
    asked = Counter((each.topic, each.layout) for each in interview.questions)
    for each in interview.questions:
        is_general = each.layout and asked[each.topic, each.layout] == 1
        if is_general and each.settled_by == "person" and each.answer:
            row = session.get(LayoutRow, each.layout) or LayoutRow(layout=each.layout, answers={})
            row.answers = row.answers | {each.topic: each.answer}
            session.add(row)
            session.flush()


def _imported_before(session: Session, file: File, plans: Sequence[AccountPlan]) -> bool:
    same_file = select(ImportedAccountRow.account_id).join(ImportRow)
    accounts = set(session.exec(same_file.where(ImportRow.file_sha256 == file.sha256)))
    return all(plan.existing and plan.existing.id in accounts for plan in plans)


def _account_for(session: Session, plan: AccountPlan, import_id: int) -> AccountRow:
    if plan.existing:
        account = session.get_one(AccountRow, plan.existing.id)
    else:
        account = AccountRow(
            name=plan.name,
            name_key=name_key(plan.name),
            number="",
            currency=plan.currency,
            kind="real",
        )
    if not account.number or (looks_like_iban(plan.number) and not looks_like_iban(account.number)):
        account.number = plan.number
    account.holder = account.holder or plan.about.holder
    account.stated_type = account.stated_type or plan.about.kind
    session.add(account)
    session.flush()
    # Kept with the import, so that undoing it brings back the balance that was typed.
    day, minor = plan.typed or (plan.closing_day, plan.closing.minor if plan.closing else None)
    first, last = (date.fromordinal(each) if each else None for each in plan.source[1:])
    session.add(
        ImportedAccountRow(
            import_id=import_id,
            account_id=account.id,
            number=plan.number,
            closing_minor=minor,
            closing_day=day,
            first_day=first,
            last_day=last,
            kind=plan.about.kind,
            feed_key=plan.about.feed_key,
            withdrawn=list(plan.withdrawn),
        )
    )
    return account


def _store_rows(
    session: Session, plan: AccountPlan, account_id: int, import_id: int, progress: Progress
) -> None:
    connection, categorizer = session.connection(), Categorizer.load(session)
    last_id = session.exec(select(func.max(EntryRow.id))).one() or 0
    names_income = any(row.category.lower() == "income" for row in plan.rows)
    positions = plan.oldest_first  # So that ids keep the bank's order within a day.
    replacing: dict[int | None, int | None] = dict.fromkeys(plan.outdated.values())
    for start in range(0, len(positions), ROWS_PER_REPORT):
        progress(start / len(positions))
        values: dict[str, list[tuple[object, ...]]] = {each: [] for each in _IN_ORDER}
        for position in positions[start : start + ROWS_PER_REPORT]:
            row, seen = plan.rows[position], plan.seen[position]
            kind = (row.booking_type, row.return_reason)
            details = (row.counterparty_iban, row.reference, row.end_to_end_id, *kind)
            link, day = (import_id, row.bank_id, seen.balance, row.card), row.day.isoformat()
            if position not in plan.duplicates:
                entry_id: int | None = (last_id := last_id + 1)
                merchant = merchant_key(row.counterparty, row.memo)
                category = categorizer.category(
                    merchant, f"{row.booking_type} {row.memo}", seen.minor, row.category
                )
                if names_income and category == "income" and row.category.lower() == TRANSFER:
                    category = TRANSFER  # Such as a friend paying back. The file knows better.
                booked = (entry_id, account_id, day, seen.minor, row.counterparty, row.memo)
                values[_ADD_ENTRY].append((*booked, merchant, category, *details))
                values[_LINK].append((entry_id, *link))
            elif (entry_id := plan.duplicates[position]) is None:
                continue
            elif batch := plan.batches.get(position):
                values[_LINK] += ((each, import_id, SUMMED, "", "") for each in batch)
                values[_ADD_TO_BATCH] += [(row.end_to_end_id, entry_id)] * (not batch[1:])
            else:
                values[_LINK_AGAIN].append((*link, day, seen.minor, seen.text, entry_id))
                values[_FILL_IN] += [(*details, entry_id)] * any(details)
            if position in replacing:
                replacing[position] = entry_id
        for statement, rows in values.items():
            if rows:
                connection.exec_driver_sql(statement, rows)
    for old_id, new in plan.outdated.items():
        remove_entry(session, import_id, old_id, replacing[new])


def _drop_if_unused(session: Session, account: AccountRow) -> None:
    """Another import that needs the account has a key to it. A payment has only its name."""
    if account.typed_ms or has_paid(session, account):
        return
    try:
        with session.begin_nested():
            session.connection().execute(delete(AccountRow).where(col(AccountRow.id) == account.id))
    except IntegrityError:
        return
    session.expunge(account)
