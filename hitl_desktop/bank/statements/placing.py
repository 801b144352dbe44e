"""One rule of "this is that account": its number, shared rows, or balances that follow on.

A file's name and its columns say nothing, since two banks can share both.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sqlmodel import Session, col, select

from hitl_desktop.bank.accounts import accounts_by_id, match_account
from hitl_desktop.bank.formats.statements.questions import Choice, Interview
from hitl_desktop.bank.formats.statements.records import Progress, Statement, UnreadableFile
from hitl_desktop.bank.statements import naming
from hitl_desktop.bank.statements.joining import by_account, joined
from hitl_desktop.bank.statements.overlap import Overlap
from hitl_desktop.bank.statements.plans import AccountPlan, File
from hitl_desktop.bank.statements.stored import Stored
from hitl_desktop.bank.statements.tables import ImportedAccountRow, ImportRow
from hitl_desktop.bank.tables import AccountRow
from hitl_desktop.core.account_ids import grouped
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.iban import looks_like_iban
from hitl_desktop.core.money import decimal_places

NEW = "new"


def choose_currency(session: Session, file: File) -> None:
    """Give a currency to the statements that name none, or leave that question open."""
    unnamed, interview = [e for e in file.reading.statements if not e.currency], file.interview
    if not unnamed:
        return
    known = {e.currency for one in unnamed for e in _identified(session, file, one)}
    known = known or {e.currency for one in unnamed for e in _named(session, file, one)}
    is_answered = "currency" in {*interview.given, *interview.memory.get(interview.layout, {})}
    if not (known or is_answered or file.account or interview.open):
        known = _currencies_by_evidence(session, file)
    if len(known) == 1 and "currency" not in interview.given:
        currency = known.pop()
    else:
        currency = interview.decide(
            "currency", "The file names no currency. Which one is it in?", ()
        )
    if currency:
        decimal_places(currency)
    for statement in unnamed:
        statement.currency = currency


def _currencies_by_evidence(session: Session, file: File) -> set[str]:
    found, accounts = set(), list(accounts_by_id(session).values())
    unasked = replace(file, interview=Interview(layout=file.interview.layout))
    for currency in {each.currency for each in accounts}:
        for statements in by_account(file):
            with suppress(UnreadableFile):  # Its amounts have too many decimals for this one.
                plan = joined(unasked, [replace(e, currency=currency) for e in statements], "")
                stored = (Stored(session, each) for each in accounts if each.currency == currency)
                if any(Overlap(each, plan, lambda _: None).is_one_account for each in stored):
                    found.add(currency)
    return found


class Placer:
    """Finds each plan's account or names a new one. Stronger evidence chooses first."""

    def __init__(
        self, session: Session, file: File, plans: Sequence[AccountPlan], progress: Progress
    ) -> None:
        self._session, self._file, self._plans, self._progress = session, file, plans, progress
        self._accounts = list(accounts_by_id(session).values())
        self._overlaps: dict[tuple[int, int], Overlap] = {}

    def place(self) -> None:
        file = self._file
        is_chosen = bool(file.account) and not file.has_several_accounts
        for rule in (
            (self._by_choice,) if is_chosen else (self._by_id, self._by_rows, self._by_name)
        ):
            for plan in self._plans:
                plan.existing = plan.existing or rule(plan)
        for number, plan in enumerate(self._plans, start=1):
            if not (plan.existing or file.account):
                plan.existing = self._by_answer(plan, number)
            plan.name = plan.existing.name if plan.existing else self._new_name(plan)

    def overlap(self, plan: AccountPlan, account: AccountRow) -> Overlap:
        key = id(plan), account.id
        if key not in self._overlaps:
            self._overlaps[key] = Overlap(Stored(self._session, account), plan, self._progress)
        return self._overlaps[key]

    def _free(self, plan: AccountPlan, accounts: Sequence[AccountRow]) -> list[AccountRow]:
        taken = {each.existing.id for each in self._plans if each.existing}
        return [e for e in accounts if e.currency == plan.currency and e.id not in taken]

    def _by_choice(self, plan: AccountPlan) -> AccountRow | None:
        for account in self._free(plan, _named(self._session, self._file, plan.about)):
            if _are_two_ibans(account.number, plan.number):
                theirs, ours = grouped(plan.number), grouped(account.number)
                cause = f"The file is about {theirs}, but {account.name} is {ours}."
                raise Refusal("other_account", cause)
            return account
        return None

    def _by_id(self, plan: AccountPlan) -> AccountRow | None:
        found = _identified(self._session, self._file, plan.about)
        return next(iter(self._free(plan, found)), None)

    def _by_rows(self, plan: AccountPlan) -> AccountRow | None:
        others = [e for e in self._accounts if not _are_two_ibans(e.number, plan.number)]
        found = [e for e in self._free(plan, others) if self.overlap(plan, e).is_one_account]
        found.sort(key=lambda each: -self.overlap(plan, each).shared)
        shared = [self.overlap(plan, each).shared for each in found[:2]]
        return found[0] if found and len(set(shared)) == len(shared) else None

    def _by_name(self, plan: AccountPlan) -> AccountRow | None:
        """The name that stands in the file, as in this app's own export."""
        named = self._free(plan, _named(self._session, self._file, plan.about))
        is_ours = not (plan.about.feed_key and named) or self._may_be(plan, named[0])
        return named[0] if named and is_ours else None

    def _by_answer(self, plan: AccountPlan, number: int) -> AccountRow | None:
        """An account that the file tells apart is new, unless a stored one could be it."""
        about, free = plan.about, self._free(plan, self._accounts)
        is_told_apart = bool(plan.number or about.name)
        possible = [each for each in free if self._may_be(plan, each)] if is_told_apart else free
        if not possible:
            return None
        is_one_of_several = self._file.has_several_accounts or about.feed_key
        name = self._wanted_name(plan)
        choices = [Choice(NEW, "A new account"), *(Choice(str(e.id), e.name) for e in possible)]
        what = f"is “{name}”" if is_one_of_several else "is this file about"
        text = f"Which of your accounts {what}? No number, row or balance shows it."
        place = str(number) if is_one_of_several else ""
        answer = self._file.interview.decide_once("into", place, text, "", choices)
        return next((each for each in possible if str(each.id) == answer), None)

    def _may_be(self, plan: AccountPlan, account: AccountRow) -> bool:
        ends = {naming.last_digits(each) for each in (plan.number, account.number)}
        kinds = {plan.about.kind, account.stated_type}
        is_other = (len(ends) > 1 and all(ends)) or (len(kinds) > 1 and all(kinds))
        is_other = is_other or _are_two_ibans(account.number, plan.number)
        return not (is_other or self.overlap(plan, account).is_another_account)

    def _wanted_name(self, plan: AccountPlan) -> str:
        name = self._file.name.rpartition(".")[0] or self._file.name
        return _name_in(self._file, plan.about) or (
            naming.name_from_number(plan.number) if plan.number else naming.account_name(name)
        )

    def _new_name(self, plan: AccountPlan) -> str:
        planned = {each.name: each.currency for each in self._plans if each.name}
        wanted = self._wanted_name(plan)
        if plan.about.kind == "savings" and wanted in planned:
            wanted = f"{wanted} savings"
        plan.warnings += [
            f"Your account {each.name} has this number too. Rows that are in both will count twice."
            for each in self._free(plan, _numbered(self._session, plan.about))
        ]
        return naming.unused_name(self._session, wanted, plan.currency, planned)


def _identified(session: Session, file: File, statement: Statement) -> list[AccountRow]:
    """By a number, a feed's id or this very file, in any currency."""
    if file.account and not file.has_several_accounts:
        return []
    if statement.number:
        return _numbered(session, statement)
    earlier = select(ImportedAccountRow.account_id).join(ImportRow)
    if statement.feed_key:
        earlier = earlier.where(ImportedAccountRow.feed_key == statement.feed_key)
    elif file.has_several_accounts:
        return []
    else:
        earlier = earlier.where(ImportRow.file_sha256 == file.sha256)
    newest_first = session.exec(earlier.order_by(col(ImportRow.id).desc())).unique()
    return [accounts_by_id(session)[each] for each in newest_first]


def _numbered(session: Session, statement: Statement) -> list[AccountRow]:
    """Checking and savings may share a number, which only their statements' word tells."""
    accounts, its = list(accounts_by_id(session).values()), ImportedAccountRow
    earlier = session.exec(select(its.account_id, its.number, its.kind).distinct())
    kinds: dict[int, set[str]] = {}
    for account_id, number, kind in (*((e.id, e.number, None) for e in accounts), *earlier):
        if naming.same_number(number, statement.number):
            kinds.setdefault(account_id, set()).update([kind] if kind else [])
    fitting = {n for n, e in kinds.items() if not (e and statement.kind) or statement.kind in e}
    return [each for each in accounts if each.id in fitting]


def _named(session: Session, file: File, statement: Statement) -> list[AccountRow]:
    """This app's own export has the account's name where banks have its number."""
    if not (name := _name_in(file, statement) or statement.number):
        return []
    accounts = list(accounts_by_id(session).values())
    named = naming.by_name(accounts, name, statement.currency)
    by_number = match_account(accounts, name) if file.account else None
    return named or ([by_number] if by_number else [])


def _name_in(file: File, statement: Statement) -> str:
    """What the person or the file's content calls the account."""
    if file.account and file.has_several_accounts:
        which = statement.name or naming.last_digits(statement.number)
        return naming.account_name(f"{file.account} {which}")
    return file.account or (statement.name and naming.account_name(statement.name))


def _are_two_ibans(one: str, other: str) -> bool:
    return looks_like_iban(one) and looks_like_iban(other) and one != other
