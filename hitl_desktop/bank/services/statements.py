"""Importing statements into the person's own accounts, undoing that, and exporting."""

import asyncio
import concurrent.futures
import gc
import hashlib
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import ClassVar, TypeVar

from sqlmodel import Session, col, select

from hitl_desktop.bank.accounts import match_account, own_accounts
from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.formats.statements.questions import Answers, Interview, Question
from hitl_desktop.bank.formats.statements.records import MAX_FILE_BYTES, Progress, UnreadableFile
from hitl_desktop.bank.payments.recording import Reconciled
from hitl_desktop.bank.services.documents import read_in_subprocess
from hitl_desktop.bank.spending.categories import is_shop
from hitl_desktop.bank.statements import doubles, importing
from hitl_desktop.bank.statements.doubles import Double, DoublesOffer
from hitl_desktop.bank.statements.export import write_transactions
from hitl_desktop.bank.statements.importing import Undone
from hitl_desktop.bank.statements.placing import choose_currency
from hitl_desktop.bank.statements.planning import plan_import, state_of_books
from hitl_desktop.bank.statements.plans import AccountPlan, File
from hitl_desktop.bank.statements.tables import ImportedAccountRow, ImportRow
from hitl_desktop.bank.tables import AccountRow, type_by_name
from hitl_desktop.core.clock import to_datetime
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.files import load_file, replacing
from hitl_desktop.core.money import Money
from hitl_desktop.core.phrases import Phrase
from hitl_desktop.core.text import storable
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.services.service import Service

T = TypeVar("T")

PREVIEW_ROWS = 200
_CANCEL_POLL_SECONDS = 0.05


class Job:
    """Work on another thread. A front end polls `done`, from 0 to 1, and may `cancel`."""

    _running: ClassVar[int] = 0

    def __init__(self) -> None:
        self.done = 0.0
        self.cancelled = False

    def cancel(self) -> None:
        self.cancelled = True

    def stage(self, start: float, end: float) -> Progress:
        def report(done: float) -> None:
            if self.cancelled:
                raise Refusal("cancelled", "The import was cancelled. Nothing was changed.")
            self.done = max(self.done, start + (end - start) * done)

        return report

    async def run(self, work: Awaitable[T]) -> T:
        # A file makes many objects and no cycles. Each full collection that they would set off
        # holds every thread, the window's too, for hundreds of milliseconds.
        Job._running += 1
        gc.disable()
        try:
            return await work
        except asyncio.CancelledError:
            self.cancel()  # Cancelling a task does not reach its thread.
            raise
        finally:
            Job._running -= 1
            if not Job._running:
                # This files the new objects as old ones, without looking at each.
                gc.freeze()
                gc.unfreeze()
                gc.enable()


@dataclass(frozen=True, slots=True)
class AccountPreview:
    name: str
    is_new: bool
    number: str
    added: int
    duplicates: int
    first_day: date | None
    last_day: date | None
    total: Money
    """Of all the file's rows for this account, duplicates too."""
    closing_balance: Money | None


@dataclass(frozen=True, slots=True)
class PreviewRow:
    day: date
    money: Money
    counterparty: str
    memo: str
    is_duplicate: bool


@dataclass(frozen=True, slots=True)
class Preview:
    """What an import would do or, from `Statements.apply`, what it did."""

    file: File = field(repr=False)
    accounts: Sequence[AccountPreview] = ()
    rows: Sequence[PreviewRow] = ()
    warnings: Sequence[str] = ()
    import_id: str | None = None
    payments: Reconciled = field(default_factory=Reconciled)
    """What the rows said of the orders."""
    plans: Sequence[AccountPlan] = field(default=(), repr=False)
    books: object = None
    """The state of the books that they were made for."""

    @property
    def format(self) -> str:
        return self.file.reading.format

    @property
    def questions(self) -> Sequence[Question]:
        return self.file.interview.questions

    @property
    def open_questions(self) -> Sequence[Question]:
        """While there are any, the preview has no figures and cannot be applied."""
        return self.file.interview.open

    @property
    def added(self) -> int:
        return sum(each.added for each in self.accounts)

    @property
    def duplicates(self) -> int:
        return sum(each.duplicates for each in self.accounts)

    @property
    def notes(self) -> list[str]:
        """The warnings but for the reader's, which for a feed are its connection's error."""
        return [each for each in self.warnings if each not in self.file.reading.warnings]

    @property
    def not_booked(self) -> int:
        return self.file.reading.left_out


@dataclass(frozen=True, slots=True)
class Import:
    id: str
    time: datetime
    file: str
    format: str
    accounts: Sequence[str]
    added: int
    duplicates: int


class Statements(Service):
    async def read(
        self,
        given: Path | File,
        answers: Answers,
        account: str | None = None,
        job: Job | None = None,
    ) -> Preview:
        """Read a file as far as its own questions. The result has no figures yet.

        What a feed sent has been read already, and only gets the answers.
        """
        if self._workspace.name != "own":
            raise Refusal("practice_bank", "Statements go into your own accounts only.")
        job, account = job or Job(), storable(account or "").strip() or None
        if isinstance(given, File):
            return Preview(replace(given, interview=Interview(answers), account=account))
        if "currency" in answers:
            answers = {**answers, "currency": answers["currency"].strip().upper()}
        name = account or given.stem
        interview = await self._workspace.read(lambda t: _interview(t.session, answers, name))
        progress = job.stage(0, 0.8)
        apart = partial(_open_workbook_in_subprocess, asyncio.get_running_loop(), progress)
        file = await job.run(asyncio.to_thread(_read, given, interview, account, progress, apart))
        await job.run(self._workspace.read(lambda t: choose_currency(t.session, file)))
        return Preview(file)

    async def preview(
        self,
        given: Path | File,
        answers: Answers,
        account: str | None = None,
        job: Job | None = None,
    ) -> Preview:
        """Read a file and work out what importing it would do. Nothing is changed."""
        job = job or Job()
        return await self.plan(await self.read(given, answers, account, job), job)

    async def plan(self, read: Preview, job: Job) -> Preview:
        def plan(transaction: Transaction) -> Preview:
            plans = plan_import(transaction.session, read.file, job.stage(0.8, 1))
            if read.open_questions:
                return Preview(read.file)
            books = state_of_books(transaction.session)
            return replace(_preview(read.file, plans), plans=plans, books=books)

        return read if read.open_questions else await job.run(self._workspace.read(plan))

    async def apply(self, preview: Preview, job: Job | None = None) -> Preview:
        """Import the very rows that were read, all of them or none."""
        _require_answers(preview.file)
        job, file, person = job or Job(), preview.file, self._person
        checking, storing = job.stage(0, 0.15), job.stage(0.15, 1)

        def store(transaction: Transaction) -> Preview:
            session, now_ms = transaction.session, transaction.now_ms
            # Another import may have come between the preview and now.
            is_current = preview.books is state_of_books(session)
            plans = preview.plans if is_current else plan_import(session, file, checking)
            _require_answers(file)
            stored, found = importing.store_import(session, file, plans, person, now_ms, storing)
            import_id = str(stored) if stored else None
            return replace(_preview(file, plans), import_id=import_id, payments=found)

        return await job.run(self._workspace.write(store))

    async def imports(self) -> list[Import]:
        """Newest first."""

        def read(transaction: Transaction) -> list[Import]:
            session, names = transaction.session, dict[int, list[str]]()
            named = select(ImportedAccountRow.import_id, AccountRow.name).join(AccountRow)
            for import_id, name in session.exec(named.order_by(col(AccountRow.id))):
                names.setdefault(import_id, []).append(name)
            return [
                Import(
                    id=str(row.id),
                    time=to_datetime(row.created_ms),
                    file=row.file_name,
                    format=row.format,
                    accounts=names[row.id],
                    added=row.added,
                    duplicates=row.duplicates,
                )
                for row in session.exec(select(ImportRow).order_by(col(ImportRow.id).desc()))
            ]

        return await self._workspace.read(read)

    async def undo(self, import_id: str) -> Undone:
        await self._workspace.backups.make()
        return await self._change(importing.undo_import, import_id)

    async def doubles(self) -> list[Double]:
        return await Job().run(self._workspace.read(lambda t: doubles.find_doubles(t.session)))

    async def doubles_to_offer(self) -> int:
        """How many sure ones there are, until the person has merged or dismissed them."""
        if not await self._workspace.read(lambda t: DoublesOffer.load(t.session).is_open):
            return 0
        if not (count := sum(each.is_sure for each in await self.doubles())):
            await self.dismiss_doubles()
        return count

    async def dismiss_doubles(self) -> None:
        await self._workspace.write(lambda t: DoublesOffer().save(t.session))

    async def merge(self, ids: Sequence[str]) -> str:
        """Returns the id for `undo`."""
        await self._workspace.backups.make()
        return await self._change(doubles.merge_doubles, frozenset(ids))

    async def export(self, path: Path, matching: EntryFilter) -> int:
        """Write transactions as CSV, and return how many."""

        def write(transaction: Transaction) -> int:
            # The byte-order mark is how a spreadsheet knows that the file is UTF-8.
            with (
                replacing(path, self._workspace.options.data_dir) as draft,
                draft.open("w", encoding="utf-8-sig", newline="") as file,
            ):
                return write_transactions(transaction.session, matching, file)

        return await self._workspace.read(write)


def _interview(session: Session, answers: Answers, name: str) -> Interview:
    """A name can only make the reader ask about the signs."""
    account = match_account(own_accounts(session), name)
    is_card = (account.type if account else type_by_name(name)) == "card"
    return Interview(
        answers, importing.remembered_answers(session), is_card=is_card, is_shop=is_shop
    )


def _require_answers(file: File) -> None:
    if file.interview.open:
        raise Refusal("open_question", file.interview.open[0].text)


def _open_workbook_in_subprocess(
    loop: asyncio.AbstractEventLoop, progress: Progress, data: bytes
) -> list[bytes]:
    """Called on the reading thread, while the loop watches over the child process."""
    child = asyncio.run_coroutine_threadsafe(read_in_subprocess("workbook", data), loop)
    try:
        while not concurrent.futures.wait([child], _CANCEL_POLL_SECONDS).done:
            progress(0)
    finally:
        child.cancel()
    try:
        return child.result()[1]
    except Refusal as refusal:
        if refusal.code == UnreadableFile.CODE:
            raise
        raise UnreadableFile(f"The workbook is damaged or too large. {refusal}") from None


def _read(
    path: Path,
    interview: Interview,
    account: str | None,
    progress: Progress,
    open_workbook: Callable[[bytes], list[bytes]],
) -> File:
    from hitl_desktop.bank.formats.statements.read import read_statements  # Not at start-up.

    loaded = [load_file(path, MAX_FILE_BYTES)]
    name, sha256 = storable(path.name), hashlib.sha256(loaded[0]).hexdigest()
    # Handed over and not kept, so that the bytes are freed once they are text.
    reading = read_statements(loaded.pop(), interview, progress, open_workbook)
    interview.table = 0  # What is asked from here on is about the whole file.
    return File(name, sha256, reading, interview, account)


def _preview(file: File, plans: Sequence[AccountPlan]) -> Preview:
    accounts = [
        AccountPreview(
            name=plan.name,
            is_new=plan.existing is None,
            number=plan.number,
            added=len(plan.rows) - len(plan.duplicates),
            duplicates=len(plan.duplicates),
            first_day=min((row.day for row in plan.rows), default=None),
            last_day=max((row.day for row in plan.rows), default=None),
            total=Money(sum(each.minor for each in plan.seen), plan.currency),
            closing_balance=plan.closing,
        )
        for plan in plans
    ]
    rows = [
        PreviewRow(
            row.day,
            Money(plan.seen[position].minor, plan.currency),
            row.counterparty,
            row.memo,
            position in plan.duplicates,
        )
        for plan in plans
        for position, row in enumerate(plan.rows[: PREVIEW_ROWS // len(plans)])
    ]
    warnings = [
        Phrase("labelled", label=plan.name, text=each) if len(plans) > 1 else each
        for plan in plans
        for each in plan.warnings
    ]
    if corrected := sum(len(plan.outdated) for plan in plans):
        warnings.append(f"The bank has corrected or taken back {corrected:,} of your rows.")
    elif not rows and not any(plan.about.feed_key for plan in plans):
        warnings.append("The file holds no booked transactions.")
    return Preview(file, accounts, rows, [*file.reading.warnings, *warnings])
