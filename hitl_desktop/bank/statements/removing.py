"""Removes an entry that is a double or was corrected, so that an undo can bring it back."""

from datetime import date
from typing import Any

from sqlalchemy import delete, insert, update
from sqlmodel import Session, col, select

from hitl_desktop.bank.payments.matches import holders
from hitl_desktop.bank.payments.tables import MatchRow
from hitl_desktop.bank.spending.categories import Categorizer
from hitl_desktop.bank.statements.same import SUMMED
from hitl_desktop.bank.statements.tables import ImportedEntryRow, ImportRow, RemovedEntryRow
from hitl_desktop.bank.tables import EntryRow
from hitl_desktop.core.errors import Refusal

_OF_IMPORT = col(ImportedEntryRow.import_id)


def remove_entry(
    session: Session, import_id: int, entry_id: int, kept_id: int | None, *, is_part: bool = False
) -> None:
    """The entry that stays gets its files, and the person's category and matches."""
    run, entry = session.connection().execute, session.get_one(EntryRow, entry_id)
    links = session.exec(
        select(ImportedEntryRow).where(ImportedEntryRow.entry_id == entry_id)
    ).all()
    saved = [each.model_dump(mode="json") for each in links]
    values = entry.model_dump(mode="json")
    session.add(RemovedEntryRow(import_id=import_id, entry=values, links=saved, kept_id=kept_id))
    if kept_id is not None:
        kept, sorter = session.get_one(EntryRow, kept_id), Categorizer.load(session)
        said = {"day": entry.day, "amount_minor": entry.amount_minor}
        for link in links:
            moved = {"text": f"{entry.counterparty} {entry.memo}", **said}
            moved |= link.model_dump(exclude_none=True) | {"entry_id": kept_id}
            if is_part:
                moved = {"entry_id": kept_id, "import_id": link.import_id, "bank_id": SUMMED}
            run(insert(ImportedEntryRow).prefix_with("OR IGNORE"), moved)
        if _is_chosen(entry, sorter) and not _is_chosen(kept, sorter):
            kept.category = entry.category
        if kept.amount_minor == entry.amount_minor and kept_id not in holders(session):
            its = (
                update(MatchRow).prefix_with("OR REPLACE").where(col(MatchRow.entry_id) == entry_id)
            )
            run(its.values(entry_id=kept_id))
    session.flush()
    for each in (entry, *links):
        session.expunge(each)
    run(delete(EntryRow).where(col(EntryRow.id) == entry_id))


def restore_entries(session: Session, import_id: int) -> list[date]:
    """Returns the days of those that are back."""
    run, days = session.connection().execute, []
    later = session.exec(
        select(RemovedEntryRow).where(RemovedEntryRow.import_id >= import_id)
    ).all()
    removed_by = {each.entry["id"]: each.import_id for each in later if each.import_id > import_id}
    files = set(session.exec(select(ImportRow.id)))
    for removed in (each for each in reversed(later) if each.import_id == import_id):
        if removed.kept_id in removed_by:
            cause = f"Import {removed_by[removed.kept_id]} has changed these rows since."
            raise Refusal("changed_since", f"{cause} Undo that first.")
        links = [each for each in removed.links if each["import_id"] in files]
        theirs = {each["import_id"] for each in links}
        of_kept = col(ImportedEntryRow.entry_id) == removed.kept_id
        holding = set(session.exec(select(_OF_IMPORT).where(of_kept)))
        if not links or (import_id in holding and holding - theirs != {import_id}):
            continue  # Its files are undone, or a later one has the correction too.
        entry = _with_day(removed.entry)
        if session.exec(select(EntryRow.id).where(EntryRow.id == entry["id"])).first():
            del entry["id"]
        entry_id = run(insert(EntryRow).returning(col(EntryRow.id)), entry).scalar_one()
        run(delete(ImportedEntryRow).where(of_kept, _OF_IMPORT.in_(theirs)))
        run(insert(ImportedEntryRow), [_with_day(e) | {"entry_id": entry_id} for e in links])
        if holding and holding <= theirs:
            run(delete(EntryRow).where(col(EntryRow.id) == removed.kept_id))
        days.append(entry["day"])
    return days


def _is_chosen(entry: EntryRow, sorter: Categorizer) -> bool:
    words = f"{entry.booking_type} {entry.memo}"
    return entry.category != sorter.category(entry.merchant, words, entry.amount_minor)


def _with_day(values: dict[str, Any]) -> dict[str, Any]:
    return values | {"day": values["day"] and date.fromisoformat(values["day"])}
