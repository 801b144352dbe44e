"""Joins a file's statements of one account, and checks that their balances follow on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import groupby, pairwise
from operator import attrgetter

from hitl_desktop.bank.formats.statements.records import Row, Statement, UnreadableFile
from hitl_desktop.bank.statements.doubts import taken_as_same
from hitl_desktop.bank.statements.pairing import near, pair_rows
from hitl_desktop.bank.statements.plans import AccountPlan, File
from hitl_desktop.bank.statements.same import Seen, Source
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.iban import compact
from hitl_desktop.core.money import Money
from hitl_desktop.core.phrases import Phrase

MAX_ACCOUNTS = 100
_MAX_BALANCE_WARNINGS = 3


def by_account(file: File) -> list[list[Statement]]:
    found: dict[tuple[str, ...], list[Statement]] = {}
    for each in file.reading.statements:
        if each.rows or each.closing or each.withdrawn:
            found.setdefault((*each.identity, each.currency), []).append(each)
    if len(found) > MAX_ACCOUNTS:
        raise UnreadableFile(f"The file is about more than {MAX_ACCOUNTS} accounts.")
    return list(found.values())


def joined(file: File, statements: Sequence[Statement], place: str) -> AccountPlan:
    """An archive's files may overlap, as downloads do, and get the same score."""
    first = statements[0]
    plan = AccountPlan(first, compact(first.number), _source(statements, file.style))
    parts = [list(each) for _, each in groupby(statements, attrgetter("part"))]
    earlier: dict[int, list[Seen]] = defaultdict(list)
    for part in parts:
        rows = [row for each in part for row in each.rows]
        source = _source(part, part[0].style or file.style) if parts[1:] else plan.source
        seen = [_seen(n, row, first.currency, source) for n, row in enumerate(rows)]
        if not parts[1:]:
            plan.rows, plan.seen = rows, seen
            break
        found = pair_rows(seen, near(seen, earlier), lambda _: None)
        same = taken_as_same(
            found.pairs, first.currency, file.interview, f"{place}.{part[0].part}."
        )
        keys = found.exact | {row.key: pair.stored[0].key for pair in same for row in pair.rows}
        for row, each in zip(rows, seen, strict=True):
            key = keys.get(each.key, len(plan.rows))
            earlier[each.day].append(each._replace(key=key))
            if key == len(plan.rows):
                plan.rows.append(row)
                plan.seen.append(each._replace(key=key, source=plan.source))
    if repeats := sum(len(each.rows) for each in statements) - len(plan.rows):
        plan.warnings.append(f"Left out, as the file has them twice: {repeats:,} of the rows.")
    plan.withdrawn = {wrong: right for e in statements for wrong, right in e.withdrawn.items()}
    _add_closing(plan, statements)
    return plan


def _source(statements: Sequence[Statement], style: tuple[str, str]) -> Source:
    """A stated period counts if most rows are in it. A row before it was only booked then."""
    if statements[-1].goes_on or all(each.is_partial for each in statements):
        return Source(style)
    days: list[date] = []
    for each in statements:
        own = [row.day for row in each.rows]
        first, last = each.period or (date.max, date.min)
        if each.period and 2 * sum(first <= day <= last for day in own) >= len(own):
            days += first, max([last, *own])
        else:
            days += own or filter(None, [each.closing.day if each.closing else None])
    return Source(style, min(days).toordinal(), max(days).toordinal()) if days else Source(style)


def _seen(position: int, row: Row, currency: str, source: Source) -> Seen:
    minor, text = _money(row.amount, currency, row.line).minor, f"{row.counterparty} {row.memo}"
    balance = "" if row.balance is None else f"{abs(row.balance).normalize():f}"
    return Seen(position, row.day.toordinal(), minor, text, row.bank_id, balance, row.card, source)


def _add_closing(plan: AccountPlan, statements: Sequence[Statement]) -> None:
    ends = []
    for each in statements:
        days = (row.day for row in each.rows)
        if each.closing and (day := max(filter(None, (each.closing.day, *days)), default=None)):
            ends.append((day, each, _money(each.closing.amount, plan.currency)))
    ends.sort(key=lambda each: each[0])
    plan.warnings += list(_mismatches(ends))[:_MAX_BALANCE_WARNINGS]
    if final := [(day, closing) for day, each, closing in ends if not each.goes_on]:
        plan.closing_day, plan.closing = final[-1]
    if ends and ends[-1][1].goes_on and not _is_continued(ends[-1][2], statements):
        plan.warnings.append(Phrase("import.more_pages"))
        plan.closing_day = plan.closing = None


def _is_continued(carried: Money, statements: Sequence[Statement]) -> bool:
    return any(each.opening == carried.decimal and not each.goes_on for each in statements)


def _mismatches(ends: Sequence[tuple[date, Statement, Money]]) -> Iterator[Phrase]:
    for _, each, closing in ends:
        if each.opening is not None:
            opening = _money(each.opening, closing.currency)
            reached = _money(sum((e.amount for e in each.rows), each.opening), closing.currency)
            if reached != closing:
                yield Phrase("import.unbalanced", opening=opening, reached=reached, closing=closing)
    for (day, _, closing), (later, each, _) in pairwise(ends):
        begins = min((row.day for row in each.rows), default=later)
        if each.opening is not None and day < begins and each.opening != closing.decimal:
            gap = abs(_money(each.opening, closing.currency).minor - closing.minor)
            yield Phrase(
                "import.missing", amount=replace(closing, minor=gap), day=day, later=begins
            )


def _money(amount: Decimal, currency: str, line: int | None = None) -> Money:
    try:
        return Money.from_decimal(amount, currency)
    except Refusal as refusal:
        what = "a balance" if line is None else "this amount"
        raise UnreadableFile(f"Cannot take {what}, {amount}: {refusal}", line) from None
