"""Parts a table's entries by account and currency, and keeps those that are transactions."""

from collections.abc import Sequence
from decimal import Decimal
from typing import TypeVar

from hitl_desktop.bank.formats.statements.records import (
    ROWS_PER_REPORT,
    Balance,
    Progress,
    Row,
    Statement,
    share_of,
    tidy,
)
from hitl_desktop.bank.formats.statements.sheet.balances import end_balances, follow_balance
from hitl_desktop.bank.formats.statements.sheet.entries import LABEL_ROLES, Entries
from hitl_desktop.bank.formats.statements.sheet.grid import Line
from hitl_desktop.bank.formats.statements.sheet.margins import Margins
from hitl_desktop.bank.formats.statements.sheet.money_columns import value_of
from hitl_desktop.bank.formats.statements.sheet.odd_rows import BOOK, BOOK_AS_ABOVE
from hitl_desktop.bank.formats.statements.sheet.signs import Evidence
from hitl_desktop.bank.formats.statements.sheet.totals import AccountRows, find_totals
from hitl_desktop.bank.formats.statements.sheet.wording import Wording

T = TypeVar("T")
# The opening and the closing balance.
Ends = tuple[Decimal | None, Decimal | None]

_MONEY_ROLES = ("amount", "debit", "credit", "number")
_USED = Line(0, ())


def by_account(
    table: Evidence,
    amounts: Sequence[Decimal],
    currencies: Sequence[str],
    margins: Margins,
    entries: Entries,
    progress: Progress,
) -> list[Statement]:
    number, name, holder = map(table.columns.first, ("own_account", "account_name", "holder"))
    groups: dict[tuple[str, str, str], list[int]] = {}
    for index, (line, currency) in enumerate(zip(table.lines, currencies, strict=True)):
        its_number = line.cell(number.index) if number else margins.number
        key = (its_number, line.cell(name.index) if name else "", currency)
        groups.setdefault(key, []).append(index)
    stated: Ends = (None, None)
    if len(groups) == 1:
        stated = value_of(margins.opening, table.mark), value_of(margins.closing, table.mark)
    statements, wording = [], Wording(table.columns)
    for count, (key, indices) in enumerate(groups.items()):
        report = share_of(progress, count, len(groups))
        ends = _leave_out_other_rows(table, amounts, _kept(table, indices), stated)
        if not (indices := _kept(table, indices)):
            continue
        held_by = tidy(table.lines[indices[0]].cell(holder.index)) if holder else margins.holder
        statement = Statement(tidy(key[0]), tidy(key[1]), held_by, key[2])
        for done, index in enumerate(indices):
            if done % ROWS_PER_REPORT == 0:
                report(done / len(indices))
            # Freed one by one: all at once would hold up the window, and double the memory.
            line, table.lines[index] = table.lines[index], _USED
            statement.rows.append(row := Row(line.number, table.days[index], amounts[index]))
            row.balance = table.balances[index]
            wording.describe(row, line, entries.continued.get(line.number, ()))
        days = _pick(table.days, indices)
        running = end_balances(_pick(amounts, indices), _pick(table.balances, indices), days)
        statement.opening, closing = ends if running[1] is None else running
        statement.closing = None if closing is None else Balance(closing, max(days))
        statements.append(statement)
    return statements


def _leave_out_other_rows(
    table: Evidence, all_amounts: Sequence[Decimal], indices: Sequence[int], stated: Ends
) -> Ends:
    """Has `table.odd` skip balances, totals, memos and reservations, or ask about them."""
    lines, amounts, odd = _pick(table.lines, indices), _pick(all_amounts, indices), table.odd
    opening, closing = stated
    moves = follow_balance(amounts, _pick(table.balances, indices), _pick(table.days, indices))

    def causes(positions: Sequence[int], cause: str) -> dict[int, str]:
        return {lines[position].number: cause for position in positions}

    doubts: dict[int, str] = {}
    if opening is None or opening + sum(amounts) != closing:
        labels = [each.index for each in table.columns.all(*LABEL_ROLES, "payer")]
        money = [each.index for each in table.columns.all(*_MONEY_ROLES)]
        as_written = [odd.originals.get(line.number, line) for line in lines]
        totals = find_totals(AccountRows(as_written, amounts, labels, money, moves.proven, opening))
        sums = causes(totals.sure, "It is a balance or a total of other rows.")
        odd.ask(lines, sums, [BOOK], left_out_as="as a balance or a total")
        unmoved = causes(moves.unbooked, "It does not move the running balance.")
        unmoved = {number: cause for number, cause in unmoved.items() if number not in sums}
        reason = "as not part of the running balance"
        odd.ask(lines, unmoved, [BOOK], left_out_as=reason)
        doubts = causes(moves.doubtful, "The running balance does not show it as booked.")
        doubts |= causes(totals.doubtful, "It may be a balance or a total, and no transaction.")
        if totals.closing is not None:
            stated = totals.opening, totals.closing
    unproven = [line for position, line in enumerate(lines) if position not in moves.proven]
    answered = odd.ask(unproven, odd.undated, [BOOK_AS_ABOVE])
    odd.ask(
        (each for each in unproven if each.number not in answered), doubts | odd.doubtful, [BOOK]
    )
    return stated


def _kept(table: Evidence, indices: Sequence[int]) -> list[int]:
    return [index for index in indices if table.lines[index].number not in table.odd.skipped]


def _pick(values: Sequence[T], indices: Sequence[int]) -> list[T]:
    return [values[index] for index in indices]
