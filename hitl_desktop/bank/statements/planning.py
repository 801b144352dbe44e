"""What importing a file would do. The preview shows this plan, and the import carries it out."""

from datetime import date

from sqlmodel import Session, col, select

from hitl_desktop.bank.formats.statements.questions import Choice, Interview
from hitl_desktop.bank.formats.statements.records import Progress
from hitl_desktop.bank.statements.joining import by_account, joined
from hitl_desktop.bank.statements.placing import Placer
from hitl_desktop.bank.statements.plans import AccountPlan, File
from hitl_desktop.bank.statements.tables import ImportedAccountRow, ImportedEntryRow, ImportRow
from hitl_desktop.bank.statements.upkeep import stated_balance
from hitl_desktop.bank.tables import AccountRow, EntryRow, PayeeRow
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.money import Money
from hitl_desktop.engine.storage.memo import remembered


@remembered
def state_of_books(session: Session) -> object:
    """The same object for as long as a plan holds."""
    for table in (AccountRow, EntryRow, ImportRow, ImportedAccountRow, ImportedEntryRow, PayeeRow):
        session.exec(select(1).select_from(table).limit(1))
    return object()


def plan_import(session: Session, file: File, progress: Progress) -> list[AccountPlan]:
    """It may leave questions open, and is void until they are answered."""
    interview, groups = file.interview, by_account(file)
    interview.forget("into", "doubtful", "in_balance")  # The books may have changed since.
    plans = [joined(file, each, str(number)) for number, each in enumerate(groups, start=1)]
    placer = Placer(session, file, plans, progress)
    placer.place()
    for plan in plans:
        if plan.existing:
            placer.overlap(plan, plan.existing).settle(interview)
    _compare_with_earlier_import(session, file, plans)
    for number, plan in enumerate(plans if not interview.open else (), start=1):
        place = str(number) if plans[1:] else ""
        plan.typed = _carried_typed_balance(session, plan, interview, place)
    return plans


def _carried_typed_balance(
    session: Session, plan: AccountPlan, interview: Interview, place: str
) -> tuple[date, int] | None:
    """Rows have no time of day, so only the person knows which of that day's the balance held."""
    account = plan.existing
    if not (account and account.typed_ms):
        return None
    day, minor = stated_balance(session, account)
    if day != local_date(account.typed_ms) or (plan.closing_day or date.min) >= day:
        return None
    new = [n for n in plan.oldest_first if plan.rows[n].day == day and n not in plan.duplicates]
    if minor is None or not new:
        return None
    amounts = [plan.seen[each].minor for each in new]
    rows = (
        f"{number}. {plan.rows[each].counterparty} {Money(plan.seen[each].minor, plan.currency)}"
        for number, each in enumerate(new, start=1)
    )
    # The balance at the end of that day, for each number of rows that it may have held.
    ends = [Money(minor + sum(amounts[held:]), plan.currency) for held in range(len(new) + 1)]
    choices = [
        Choice("none", f"No: it became {ends[0]}"),
        *(Choice(str(n), f"Up to row {n}: it became {ends[n]}") for n in range(1, len(new))),
        Choice("all", f"Yes: it stayed {ends[-1]}"),
    ]
    text = (
        f"You typed a balance for {account.name} on {day}. Did {ends[-1]} already include "
        "these rows of that day?"
    )
    answer = interview.decide_once("in_balance", place, text, " · ".join(rows), choices)
    return day, ends[[each.value for each in choices].index(answer)].minor


def _compare_with_earlier_import(session: Session, file: File, plans: list[AccountPlan]) -> None:
    """With other answers, or in another version, the same file may have given other rows."""
    accounts = [plan.existing.id for plan in plans if plan.existing]
    query = select(ImportedEntryRow.entry_id, ImportRow.id).select_from(ImportedEntryRow)
    query = query.join(ImportRow).join(EntryRow)
    query = query.where(
        ImportRow.file_sha256 == file.sha256, col(EntryRow.account_id).in_(accounts)
    )
    found = {each for plan in plans for each in (*plan.duplicates.values(), *plan.outdated)}
    found.update(each for plan in plans for batch in plan.batches.values() for each in batch)
    stored = session.connection().execute(query)
    others = [import_id for entry_id, import_id in stored if entry_id not in found]
    if not others:
        return
    differs = f"Import {others[0]} read this file differently, and stored other rows."
    if any(len(plan.rows) > len(plan.duplicates) for plan in plans):
        raise Refusal(
            "imported_differently", f"{differs} Undo it first, or rows would count twice."
        )
    plans[0].warnings.append(f"{differs} To remove them, undo it and import the file again.")
