"""Settles which amounts are money in and which are money out."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache

from hitl_desktop.bank.formats.statements.amounts import Written
from hitl_desktop.bank.formats.statements.questions import Choice, Interview
from hitl_desktop.bank.formats.statements.records import UnreadableFile, quoted
from hitl_desktop.bank.formats.statements.sheet import vocabulary as words
from hitl_desktop.bank.formats.statements.sheet.balances import Balances, best_fit, time_orders
from hitl_desktop.bank.formats.statements.sheet.columns import Column, Columns, direction_of
from hitl_desktop.bank.formats.statements.sheet.grid import Line
from hitl_desktop.bank.formats.statements.sheet.money_columns import Source
from hitl_desktop.bank.formats.statements.sheet.odd_rows import DIRECTIONS, OddRows

_SAMPLE_ROWS = 300
_ZERO = Decimal(0)


@dataclass(frozen=True, slots=True)
class Evidence:
    """What a table shows about its amounts. Every sequence has one item for each entry."""

    columns: Columns
    lines: list[Line]
    days: Sequence[date]
    balances: Balances
    mark: str
    interview: Interview
    odd: OddRows
    is_card: bool
    stated_change: Decimal | None
    """From the opening to the closing balance, where they stand around the table."""

    def signed_amounts(
        self, source: Source, written: Sequence[Sequence[Written | None]]
    ) -> list[Decimal]:
        value = cache(lambda each: each.value(self.mark) if each else _ZERO)
        values = [list(map(value, side)) for side in written]
        if source.signed:
            amounts, evident = self._from_one_column(written[0], values[0])
        else:
            amounts, evident = self._from_two_columns(source, values)
        rows = zip(self.lines, amounts, strict=True)
        plain = (each for each in rows if each[1] and each[0].number not in self.odd.undirected)
        if example := next(plain, None):
            line, amount = example
            cell = next(filter(None, (line.cell(each.index) for each in source.columns)))
            if is_flipped(self.interview, line.number, cell, self._label(line), amount, evident):
                amounts = [-each for each in amounts]
        return self._with_odd_directions(amounts) if self.odd.undirected else amounts

    def _with_odd_directions(self, amounts: list[Decimal]) -> list[Decimal]:
        """The balance shows which way a row without a direction went, or the person says so."""
        step = time_orders(self.days)[0]
        sign = {"as-written": 1, "flipped": -1}.get(self._by_balance(amounts) or "", 0)
        causes = dict(self.odd.undirected)
        for index, line in enumerate(self.lines):
            if sign and line.number in causes and 0 <= index - step < len(amounts):
                before, after = self.balances[index - step], self.balances[index]
                if (
                    before is not None
                    and after is not None
                    and abs(after - before) == abs(amounts[index])
                ):
                    amounts[index] = sign * (after - before)
                    del causes[line.number]
        answers = self.odd.ask(self.lines, causes, DIRECTIONS)
        signs = {"out": -1, "in": 1, "skip": 0}
        return [
            signs[answers[line.number]] * abs(amount) if line.number in answers else amount
            for line, amount in zip(self.lines, amounts, strict=True)
        ]

    def _from_two_columns(
        self, source: Source, values: list[list[Decimal]]
    ) -> tuple[list[Decimal], str | None]:
        nothing = [_ZERO] * len(self.lines)
        out = _usually_positive(values[0]) if source.debit else nothing
        into = _usually_positive(values[-1]) if source.credit else nothing
        amounts = [credit - debit for debit, credit in zip(out, into, strict=True)]
        if source.debit not in self.columns.all("number"):
            return amounts, "as-written"
        # No heading says which column is which: a minus sign or the balance has to.
        negative = [sum(side) < 0 for side in values]
        if negative[0] != negative[1]:
            return amounts, "as-written" if negative[0] else "flipped"
        # A balance that falls with the second column may just be a card's debt.
        return amounts, "as-written" if self._by_balance(amounts) == "as-written" else None

    def _from_one_column(
        self, written: Sequence[Written | None], values: list[Decimal]
    ) -> tuple[list[Decimal], str | None]:
        marked = {each.sign for each in written if each and each.marked}
        has_minus = any(each and each.sign < 0 and not each.marked for each in written)
        if not has_minus and (marked or any(each and each.sign > 0 for each in written)):
            # Where only one direction is marked, as with CR or +, the unmarked are the other.
            plain = 1 if marked == {-1} else -1
            return [
                value if each is None or each.sign else plain * value
                for each, value in zip(written, values, strict=True)
            ], "as-written"
        if (directed := self._by_direction(values, has_minus)) is not None:
            return directed, "as-written"
        by_balance = self._by_balance(values)
        if not has_minus:
            return self._unsigned(values, by_balance)
        return values, None if self._charges_look_positive(values, by_balance) else "as-written"

    def _unsigned(
        self, values: list[Decimal], by_balance: str | None
    ) -> tuple[list[Decimal], str | None]:
        self._refuse_both_ways(values)
        if by_balance == "flipped" or (by_balance and not self._is_card()):
            return values, by_balance
        all_income = all(words.INCOME.within(self._text(line)) for line in self.lines)
        return values, "as-written" if all_income and not self._is_card() else None

    def _refuse_both_ways(self, values: list[Decimal]) -> None:
        """No answer can help if unsigned amounts move the balance both up and down."""
        step = time_orders(self.days)[0]
        moves = {
            after > before
            for (before, after), value in zip(
                itertools.pairwise(self.balances[::step]), values[::step][1:], strict=True
            )
            if before is not None and after is not None and value and abs(after - before) == value
        }
        if len(moves) > 1:
            raise UnreadableFile(
                "The balance moves both ways, but no sign or column says which amounts are "
                "money out. Export the statement in another format."
            )

    def _direction_column(self) -> Column | None:
        others = self.columns.all("kind", "unknown", "description")
        worded = (each for each in others if each.mostly(direction_of))
        return self.columns.first("direction") or next(worded, None)

    def _by_direction(self, values: list[Decimal], has_minus: bool) -> list[Decimal] | None:
        column = self._direction_column()
        if column is None or column in self.columns.all("description"):  # Only evidence.
            return None
        cells = [line.cell(column.index) for line in self.lines]
        meanings = {cell: direction_of(cell) for cell in set(cells)}
        stated = set(meanings.values()) - {0}
        if "" in meanings and len(stated) == 1 and len(meanings) == 2 and not has_minus:
            meanings[""] = -stated.pop()
        directions = [meanings[cell] for cell in cells]
        if has_minus and not all(directions):
            return None
        for index, line in enumerate(self.lines):
            if values[index] and not directions[index]:
                cause = f"{quoted(cells[index])} under {column} is neither money in nor money out."
                self.odd.undirected[line.number], directions[index] = cause, 1
        out = _usually_positive(
            [v if d < 0 else _ZERO for v, d in zip(values, directions, strict=True)]
        )
        into = _usually_positive(
            [v if d > 0 else _ZERO for v, d in zip(values, directions, strict=True)]
        )
        return [credit - debit for debit, credit in zip(out, into, strict=True)]

    def _by_balance(self, values: list[Decimal]) -> str | None:
        as_written = best_fit(values, self.balances, self.days)
        flipped = best_fit(values, self.balances, self.days, owed=True)
        if as_written == flipped:
            return (
                "as-written" if self.stated_change and self.stated_change == sum(values) else None
            )
        return "as-written" if as_written > flipped else "flipped"

    def _charges_look_positive(self, values: list[Decimal], by_balance: str | None) -> bool:
        agreement = self._agreement_with_types(values)
        if by_balance == "flipped" or agreement:
            return by_balance == "flipped" or agreement < 0
        sample = list(zip(map(self._text, self.lines[:_SAMPLE_ROWS]), values, strict=False))
        is_card, has_balance = self._is_card(), bool(by_balance)
        return charges_look_positive(sample, is_card, self.interview, has_balance=has_balance)

    def _agreement_with_types(self, values: list[Decimal]) -> int:
        """How many more signs agree with their row's type than contradict it."""
        if (column := self._direction_column()) is None:
            return 0
        sample = zip(self.lines[:_SAMPLE_ROWS], values, strict=False)
        agreed = [direction_of(line.cell(column.index)) * value for line, value in sample]
        return sum(each > 0 for each in agreed) - sum(each < 0 for each in agreed)

    def _is_card(self) -> bool:
        every = self.columns.all(*self.columns.roles)
        is_hinted = self.is_card or self.interview.is_card
        return is_hinted or any(words.CARD.within(column.name) for column in every)

    def _text(self, line: Line) -> str:
        roles = ("name", "payee", "payer", "description", "memo", "kind", "unknown")
        return " ".join(line.cell(column.index) for column in self.columns.all(*roles))

    def _label(self, line: Line) -> str:
        roles = ("name", "payee", "description", "memo", "unknown")
        cells = (line.cell(column.index) for column in self.columns.all(*roles))
        return " ".join(next((cell for cell in cells if len(cell) > 1), "").split())


def is_flipped(
    interview: Interview, line: int, written: str, name: str, amount: Decimal, evident: str | None
) -> bool:
    """Settles all the signs by asking about one row."""
    first, second = ("Money out", "Money in") if amount < 0 else ("Money in", "Money out")
    choices = [Choice("as-written", first), Choice("flipped", second)]
    about = f" for {quoted(name)}" if name else ""
    text = f"Is {quoted(written)}{about} on line {line} money in or money out?"
    return interview.decide("signs", text, choices, evident) == "flipped"


def charges_look_positive(
    rows: Sequence[tuple[str, Decimal]],
    is_card: bool,
    interview: Interview,
    *,
    has_balance: bool = False,
) -> bool:
    """Some card issuers write purchases as positive and the holder's payments as negative."""
    positive = [
        (text, value) for text, value in rows if value > 0 and not words.BALANCE.within(text)
    ]
    negative = [(text, -value) for text, value in rows if value < 0]

    def count(wording: words.Words, side: list[tuple[str, Decimal]]) -> int:
        return sum(wording.within(text) for text, _ in side)

    def purchases(side: list[tuple[str, Decimal]]) -> int:
        return sum(words.PURCHASE.within(text) or interview.is_shop(text) for text, _ in side)

    # A card is not paid off three times as often as it is used.
    is_mostly_out = len(negative) >= 3 * len(positive)
    if is_mostly_out or count(words.CARD_PAYMENT, positive):
        return False
    if len(positive) >= len(negative) and count(words.CARD_PAYMENT, negative):
        return True
    bought = [each for each in positive if not words.INCOME.within(each[0])]
    if purchases(bought) > purchases(negative):
        return True
    received, paid = (sum(value for _, value in side) for side in (positive, negative))
    # A card has rows such as "Interest" too, but they are a small part of it.
    income = sum(value for text, value in positive if words.INCOME.within(text))
    if 3 * income >= received:
        return False
    if len(positive) <= len(negative):
        return is_card and purchases(negative) <= purchases(positive)
    # A debt rises with each charge as a balance does with income, but is paid off in large sums.
    paid_in_bulk = paid * len(positive) > 2 * received * len(negative)
    return is_card or paid_in_bulk or not has_balance


def _usually_positive(values: list[Decimal]) -> list[Decimal]:
    """Banks write debits with a minus or without. The odd one out is a reversal, and stays so."""
    negative = sum(value < 0 for value in values)
    return [-value for value in values] if negative > sum(value > 0 for value in values) else values
