"""What the lines above and below the table say: account, holder, currency and balances."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from hitl_desktop.bank.formats.statements.amounts import Written, currency_of, parse_amount
from hitl_desktop.bank.formats.statements.records import tidy
from hitl_desktop.bank.formats.statements.sheet import vocabulary as words
from hitl_desktop.bank.formats.statements.sheet.columns import currency_in_name
from hitl_desktop.bank.formats.statements.sheet.dates import date_readings
from hitl_desktop.bank.formats.statements.sheet.grid import Line
from hitl_desktop.core.iban import PRINTED_IBAN, compact

_ACCOUNT_NUMBER = re.compile(r"[0-9*][-0-9*. ]{3,32}[0-9]")
_MAX_LABEL_LENGTH = 200


@dataclass(slots=True)
class Margins:
    number: str = ""
    holder: str = ""
    currency: str = ""
    opening: Written | None = None
    closing: Written | None = None

    @classmethod
    def of(cls, lines: Iterable[Line]) -> "Margins":
        margins = cls()
        for line in lines:
            margins._read(line)
        return margins

    def _read(self, line: Line) -> None:
        cells = [cell for cell in line.cells if 0 < len(cell) <= _MAX_LABEL_LENGTH]
        if len(cells) == 1:
            cells = [piece.strip() for piece in cells[0].split(":", 1)]
        if not cells:
            return
        label, value = cells[0], " ".join(cells[1:])
        if self.read_balance(cells):
            return
        if words.HOLDER.within(label):
            self.holder = self.holder or tidy(value)
        elif iban := PRINTED_IBAN.search(f"{label} {value}"):
            self.number = self.number if PRINTED_IBAN.fullmatch(self.number) else compact(iban[0])
        elif words.ACCOUNT.within(label) and not any(map(date_readings, cells)):
            numbers = (each for each in _ACCOUNT_NUMBER.findall(value) if not _is_period(each))
            self.number = self.number or next(numbers, "")
        if len(cells) == 2 and (words.CURRENCY.within(label) or value.isupper()):
            self.currency = self.currency or currency_of(value) or ""

    def read_balance(self, cells: list[str]) -> bool:
        """Take in a line such as `Closing balance;1.234,56 EUR`, if that is what it is."""
        label = " ".join(cell for cell in cells if not parse_amount(cell))
        opening = words.OPENING.within(label)
        if not (opening or words.CLOSING.within(label) or words.BALANCE.within(label)):
            return False
        amounts = [parse_amount(cell) for cell in cells if not date_readings(cell)]
        amount = next((each for each in reversed(amounts) if each), None)
        if amount is None or words.UNBOOKED_BALANCE.within(label):
            return True
        # The amount's mark can have a cell of its own.
        if cells[-1] in ("S", "D", "DR"):
            amount = amount._replace(sign=-1)
        self.currency = self.currency or amount.currency or currency_in_name(label)
        if opening:
            self.opening = amount
        else:
            self.closing = amount
        return True


def _is_period(text: str) -> bool:
    return all(date_readings(each) for each in text.split() if each != "-")
