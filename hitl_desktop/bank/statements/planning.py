"""What importing a file would do. The preview shows this plan, and the import carries it out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from functools import cached_property

from sqlmodel import Session, col, select

from hitl_desktop.bank.accounts import match_account, own_accounts
from hitl_desktop.bank.formats.statements.questions import Choice, Interview
from hitl_desktop.bank.formats.statements.records import (
    Progress,
    Reading,
    Row,
    Statement,
    UnreadableFile,
)
from hitl_desktop.bank.statements import naming
from hitl_desktop.bank.statements.duplicates import find_duplicates
from hitl_desktop.bank.statements.tables import ImportedAccountRow, ImportedEntryRow, ImportRow
from hitl_desktop.bank.statements.upkeep import stated_balance
from hitl_desktop.bank.tables import AccountRow, EntryRow
from hitl_desktop.core.account_ids import AccountType, grouped
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.iban import compact, looks_like_iban
from hitl_desktop.core.money import Money, decimal_places
from hitl_desktop.core.phrases import Phrase

MAX_ACCOUNTS = 100
_MAX_BALANCE_WARNINGS = 3


@dataclass(frozen=True)
class File:
    """A file that has been read, with what the person said about it."""

    name: str
    sha256: str
    reading: Reading
    interview: Interview
    account: str | None

    @cached_property
    def has_several_accounts(self) -> bool:
        return len({each.number or each.name for each in self.reading.statements}) > 1


@dataclass(slots=True)
class AccountPlan:
    number: str
    holder: str
    currency: str
    kind: AccountType | None
    name: str = ""
    existing: AccountRow | None = None
    rows: list[Row] = field(default_factory=list)
    amounts_minor: list[int] = field(default_factory=list)
    duplicates: dict[int, int] = field(default_factory=dict)
    """The id of the stored entry, by the position of the row that repeats it."""
    closing: Money | None = None
    closing_day: date | None = None
    typed: tuple[date, int] | None = None
    """The day of a typed balance, and that balance after the day's rows that it lacked."""
    warnings: list[str] = field(default_factory=list)

    @property
    def oldest_first(self) -> range:
        """The rows' positions."""
        is_newest_first = bool(self.rows) and self.rows[0].day > self.rows[-1].day
        return range(len(self.rows))[:: -1 if is_newest_first else 1]


def choose_currency(session: Session, file: File) -> None:
    """Give a currency to the statements that name none, or leave that question open."""
    unnamed = [each for each in file.reading.statements if not each.currency]
    if not unnamed:
        return
    known = {each.currency for one in unnamed for each in _candidates(session, file, one)}
    if len(known) == 1 and "currency" not in file.interview.given:
        currency = known.pop()
    else:
        text = "The file names no currency. Which one is it in?"
        currency = file.interview.decide("currency", text, ())
    if currency:
        decimal_places(currency)
    for statement in unnamed:
        statement.currency = currency


def likely_account(session: Session, file: File, plans: Sequence[AccountPlan]) -> str | None:
    """For a file that would open an account named after itself: where its layout last went."""
    named = file.account or any(each.number or each.name for each in file.reading.statements)
    if named or len(plans) != 1 or plans[0].existing:
        return None
    accounts = _accounts_with_layout(session, file.interview.layout)
    return next((each.name for each in accounts if each.currency == plans[0].currency), None)


def plan_import(session: Session, file: File, progress: Progress) -> list[AccountPlan]:
    by_account: dict[tuple[str, str, str], list[Statement]] = {}
    for each in file.reading.statements:
        if each.rows or each.closing:
            key = (compact(each.number), "" if each.number else each.name, each.currency)
            by_account.setdefault(key, []).append(each)
    if len(by_account) > MAX_ACCOUNTS:
        raise UnreadableFile(f"The file is about more than {MAX_ACCOUNTS} accounts.")
    plans: list[AccountPlan] = []
    for statements in by_account.values():
        plan = _merged(statements)
        _place(session, file, statements[0], plan, plans, progress)
        if not plan.warnings:
            plan.warnings += _gap_warning(plan)
        place = str(len(plans) + 1) if len(by_account) > 1 else ""
        plan.typed = _carried_typed_balance(session, plan, file.interview, place)
        plans.append(plan)
    _compare_with_earlier_import(session, file, plans)
    return plans


def has_typed_day(session: Session, file: File) -> bool:
    """Whether it has rows from a day on which a balance was typed, so that its plan may ask."""
    typed = {local_date(each.typed_ms) for each in own_accounts(session) if each.typed_ms}
    rows = (row for each in file.reading.statements for row in each.rows)
    return bool(typed) and any(row.day in typed for row in rows)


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
    amounts = [plan.amounts_minor[each] for each in new]
    rows = (
        f"{number}. {plan.rows[each].counterparty} {Money(plan.amounts_minor[each], plan.currency)}"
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
    found = {entry_id for plan in plans for entry_id in plan.duplicates.values()}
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


def _merged(statements: Sequence[Statement]) -> AccountPlan:
    first = statements[0]
    plan = AccountPlan(compact(first.number), first.holder, first.currency, first.kind)
    for statement in statements:
        amounts = [_money(row.amount, plan.currency, row.line).minor for row in statement.rows]
        plan.rows += statement.rows
        plan.amounts_minor += amounts
        if statement.closing is None:
            continue
        closing = _money(statement.closing.amount, plan.currency)
        days = [row.day for row in statement.rows]
        day = max(filter(None, (statement.closing.day, *days)), default=None)
        if day and day >= (plan.closing_day or day):
            plan.closing, plan.closing_day = closing, day
        if statement.opening is not None and len(plan.warnings) < _MAX_BALANCE_WARNINGS:
            opening = _money(statement.opening, plan.currency)
            reached = replace(opening, minor=opening.minor + sum(amounts))
            if reached != closing:
                plan.warnings.append(
                    Phrase("import.unbalanced", opening=opening, reached=reached, closing=closing)
                )
    return plan


def _money(amount: Decimal, currency: str, line: int | None = None) -> Money:
    try:
        return Money.from_decimal(amount, currency)
    except Refusal as refusal:
        what = "a balance" if line is None else "this amount"
        raise UnreadableFile(f"Cannot take {what}, {amount}: {refusal}", line) from None


def _wanted_name(file: File, statement: Statement) -> str:
    if file.account and file.has_several_accounts:
        which = statement.name or naming.last_digits(statement.number)
        return naming.account_name(f"{file.account} {which}")
    if file.account:
        return file.account
    if statement.name:
        return naming.account_name(statement.name)
    if statement.number:
        return naming.name_from_number(statement.number)
    return naming.account_name(file.name.rpartition(".")[0] or file.name)


def _candidates(session: Session, file: File, statement: Statement) -> list[AccountRow]:
    """The accounts that this may be a statement of, in any currency."""
    accounts = own_accounts(session)
    if statement.number and (file.has_several_accounts or not file.account):
        earlier = select(ImportedAccountRow.account_id, ImportedAccountRow.number).distinct()
        known = [*((each.id, each.number) for each in accounts), *session.exec(earlier)]
        ids = {its_id for its_id, number in known if naming.same_number(number, statement.number)}
        numbered = [each for each in accounts if each.id in ids]
        # This app's own export has the account's name where banks have its number.
        return numbered or naming.by_name(accounts, statement.number, statement.currency)
    name = _wanted_name(file, statement)
    named = naming.by_name(accounts, name, statement.currency)
    return named or list(filter(None, [match_account(accounts, name)]))


def _place(
    session: Session,
    file: File,
    statement: Statement,
    plan: AccountPlan,
    others: Sequence[AccountPlan],
    progress: Progress,
) -> None:
    """Find the plan's account and its duplicates there, or name a new account."""
    source = (file.reading.format, file.interview.layout)

    def duplicates_in(account: AccountRow) -> dict[int, int]:
        return find_duplicates(session, account.id, plan.rows, plan.amounts_minor, source, progress)

    def free(accounts: Sequence[AccountRow]) -> list[AccountRow]:
        taken = [each.name for each in others]
        return [a for a in accounts if a.currency == plan.currency and a.name not in taken]

    accounts = own_accounts(session)
    plan.existing = next(iter(free(_candidates(session, file, statement))), None)
    if plan.existing:
        _check_number(plan.existing, plan.number)
        plan.duplicates = duplicates_in(plan.existing)
    elif file.has_several_accounts or not (file.account or statement.name):
        # A browser saves the next download as "export (1).csv". Its rows show where it belongs.
        alike = free(_accounts_with_layout(session, file.interview.layout, file.sha256))
        for account in (each for each in alike if not (each.number and statement.number)):
            duplicates = duplicates_in(account)
            if _is_overlap(plan.rows, duplicates):
                plan.existing, plan.duplicates = account, duplicates
                break
    if plan.existing:
        plan.name = plan.existing.name
        return
    wanted, planned = _wanted_name(file, statement), {each.name: each.currency for each in others}
    plan.name = naming.unused_name(session, wanted, plan.currency, planned)
    plan.warnings += [
        f"Your account {each.name} has this number too. Rows that are in both will count twice."
        for each in free(accounts)
        if naming.same_number(each.number, plan.number)
    ]


def _check_number(account: AccountRow, number: str) -> None:
    if looks_like_iban(number) and looks_like_iban(account.number) and number != account.number:
        theirs, ours = grouped(number), grouped(account.number)
        raise Refusal("other_account", f"The file is about {theirs}, but {account.name} is {ours}.")


def _is_overlap(rows: Sequence[Row], duplicates: dict[int, int]) -> bool:
    """True if the shared days are mostly the same rows, and not just one shared subscription."""
    if len(duplicates) < min(2, len(rows)) or not duplicates:
        return False
    days = [rows[position].day for position in duplicates]
    first, last = min(days), max(days)
    return 2 * len(duplicates) > sum(first <= row.day <= last for row in rows)


def _accounts_with_layout(session: Session, layout: str, or_sha256: str = "") -> list[AccountRow]:
    used = select(AccountRow).join(ImportedAccountRow).join(ImportRow)
    same_layout = col(ImportRow.layout).in_([layout] if layout else [])
    alike = used.where(same_layout | (col(ImportRow.file_sha256) == or_sha256))
    return list(session.exec(alike.order_by(col(ImportRow.id).desc())).unique())


def _gap_warning(plan: AccountPlan) -> list[str]:
    """Compare with the balance that an earlier statement ended on."""
    account = plan.existing
    if not (account and account.balance_day and plan.closing and plan.closing_day):
        return []
    if account.balance_minor is None or plan.closing_day <= account.balance_day:
        return []
    since = sum(
        amount
        for position, amount in enumerate(plan.amounts_minor)
        if position not in plan.duplicates and plan.rows[position].day >= account.balance_day
    )
    before = Money(account.balance_minor, plan.currency)
    reached = Money(before.minor + since, plan.currency)
    if reached == plan.closing:
        return []
    day, closing = account.balance_day, plan.closing
    return [Phrase("import.gap", opening=before, day=day, reached=reached, closing=closing)]
