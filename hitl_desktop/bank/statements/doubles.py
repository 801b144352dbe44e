"""Finds rows that two imports stored twice, by the score of an import, and merges them."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date
from typing import ClassVar

from sqlmodel import Session

from hitl_desktop.bank.accounts import own_accounts
from hitl_desktop.bank.payments.reconcile import forget_removed_rows
from hitl_desktop.bank.statements.doubts import described, why
from hitl_desktop.bank.statements.pairing import Pair, near, pair_rows
from hitl_desktop.bank.statements.removing import remove_entry
from hitl_desktop.bank.statements.same import ASK, Seen
from hitl_desktop.bank.statements.stored import Stored
from hitl_desktop.bank.statements.tables import ImportedAccountRow, ImportRow
from hitl_desktop.bank.statements.upkeep import refresh_balance
from hitl_desktop.core.errors import Refusal
from hitl_desktop.engine.approvals import audit
from hitl_desktop.engine.approvals.requests import Decider
from hitl_desktop.engine.storage.settings import StoredSetting

MERGE = "Merge"
"""The format of the import that a merge is listed and undone as."""


class DoublesOffer(StoredSetting):
    key: ClassVar[str] = "doubles_offer"

    is_open: bool = False
    """The workspace has imports that were made without the score, and nobody has looked."""


@dataclass(frozen=True, slots=True)
class Double:
    id: str
    """That of the first transaction that a merge would remove."""
    account: str
    kept: str
    removed: str
    why: str
    is_sure: bool


def find_doubles(session: Session) -> list[Double]:
    found = []
    for stored, pair in _pairs(session):
        (kept, gone), currency = _sides(pair), stored.account.currency
        shown = described(kept, currency), described(gone, currency), why(pair)
        found.append(Double(str(gone[0].key), stored.account.name, *shown, pair.is_sure))
    return found


def merge_doubles(session: Session, ids: Collection[str], by: Decider, now_ms: int) -> str:
    """Returns the id of the import that undoes it."""
    chosen = [
        (e, _sides(pair)) for e, pair in _pairs(session) if str(_sides(pair)[1][0].key) in ids
    ]
    if not ids or len(chosen) < len(set(ids)):
        raise Refusal("no_double", "Not all of those are doubles. Nothing was merged.")
    count = sum(len(gone) for _, (_, gone) in chosen)
    record = ImportRow(
        created_ms=now_ms,
        file_name="Merged doubles",
        file_sha256="",
        format=MERGE,
        layout="",
        added=0,
        duplicates=count,
    )
    session.add(record)
    session.flush()
    for _, (kept, gone) in chosen:
        for each in gone:
            remove_entry(session, record.id, each.key, kept[0].key, is_part=len(gone) > 1)
    for account in {each.account.id: each.account for each, _ in chosen}.values():
        session.add(ImportedAccountRow(import_id=record.id, account_id=account.id, number=""))
        refresh_balance(session, account)
    details = {"import": record.id, "removed": count, "via": by.via}
    audit.record(session, now_ms, by.name, "doubles_merged", details)
    forget_removed_rows(session, now_ms)
    DoublesOffer().save(session)
    return str(record.id)


def _sides(pair: Pair) -> tuple[tuple[Seen, ...], tuple[Seen, ...]]:
    """What stays and what goes. A batch stays, and so does the newer file's amount."""
    is_later_kept = pair.has_final_amount or pair.stored[1:]
    return (pair.rows, pair.stored) if is_later_kept else (pair.stored, pair.rows)


def _pairs(session: Session) -> Iterator[tuple[Stored, Pair]]:
    """Each file's own rows are scored against those that it should have found."""
    for stored in (Stored(session, each) for each in own_accounts(session) if each.kind == "real"):
        by_file, earlier = defaultdict[int, list[Seen]](list), defaultdict[int, list[Seen]](list)
        for import_id, row in stored.by_file(0, date.max.toordinal()):
            by_file[import_id].append(row)
        known, used = set[int](), set[int]()
        for _, rows in sorted(by_file.items()):
            held, own = {e.key for e in rows} | used, [e for e in rows if e.key not in known]
            others = [each for each in near(own, earlier) if each.key not in held]
            for pair in pair_rows(own, others, lambda _: None).pairs:
                if pair.points >= ASK:
                    used.update(each.key for each in (*pair.rows, *pair.stored))
                    yield stored, pair
            for row in rows:
                known.add(row.key)
                earlier[row.day].append(row)
