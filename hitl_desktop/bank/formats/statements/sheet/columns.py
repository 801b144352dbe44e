"""Gives each column its role. What a column holds says what it can be; its name says which."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from hitl_desktop.bank.formats.statements.amounts import currency_of, parse_amount
from hitl_desktop.bank.formats.statements.records import quoted
from hitl_desktop.bank.formats.statements.sheet import vocabulary as words
from hitl_desktop.bank.formats.statements.sheet.dates import date_readings
from hitl_desktop.bank.formats.statements.sheet.grid import Line
from hitl_desktop.core.currencies import WITHDRAWN
from hitl_desktop.core.iban import looks_like_iban

_SAMPLE_VALUES = 60
_MAX_OWN_ACCOUNTS = 20


@dataclass(frozen=True, slots=True)
class Column:
    index: int
    name: str
    # The first distinct values on the lines that have a date.
    values: tuple[str, ...]
    always_filled: bool

    def __str__(self) -> str:
        return quoted(self.name) if self.name else f"column {self.index + 1}"

    def mostly(self, test: Callable[[str], object]) -> bool:
        return bool(self.values) and 2 * sum(bool(test(v)) for v in self.values) >= len(self.values)

    def only(self, test: Callable[[str], object]) -> bool:
        return bool(self.values) and all(map(test, self.values))


@dataclass(slots=True)
class Columns:
    width: int
    roles: dict[str, list[Column]] = field(default_factory=dict)

    def all(self, *roles: str) -> list[Column]:
        return [column for role in roles for column in self.roles.get(role, [])]

    def first(self, role: str) -> Column | None:
        return next(iter(self.all(role)), None)

    def add(self, role: str, column: Column) -> None:
        self.roles.setdefault(role, []).append(column)


def direction_of(text: str) -> int:
    if any(map(str.isdigit, text)):
        return 0
    if text == "-" or words.MONEY_OUT.equal(text):
        return -1
    return 1 if text == "+" or words.MONEY_IN.equal(text) else 0


def currency_in_name(name: str) -> str:
    """The currency in a heading such as `Amount (EUR)`, `Betrag in €` or `Debit CHF`."""
    for token in "".join(" " if each in "()[]_,:" else each for each in name).split():
        # These are ordinary words before they are the lek, the pa'anga or an old code such as STD.
        is_word = token.lower() in ("all", "top") or (
            token.upper() in WITHDRAWN and not token.isupper()
        )
        if not is_word and (code := currency_of(token) or currency_of(token.rstrip("$"))):
            return code
    return ""


def find_columns(header: Sequence[str], body: Sequence[Line], file_names_account: bool) -> Columns:
    dated = _dated_lines(header, body)
    width = len(header) or max((len(line.cells) for line in dated), default=0)
    columns = Columns(width)
    for index in range(width):
        cells = [line.cells[index] for line in dated if index < len(line.cells)]
        column = Column(
            index,
            " ".join(header[index].split()) if header else "",
            _first_distinct(cells),
            len(cells) == len(dated) and all(cells),
        )
        columns.add(_role(column), column)
    _assign_accounts(columns, file_names_account)
    return columns


def _first_distinct(cells: list[str]) -> tuple[str, ...]:
    found: dict[str, None] = {}
    for cell in filter(None, cells):
        found[cell] = None
        if len(found) == _SAMPLE_VALUES:
            break
    return tuple(found)


def _dated_lines(header: Sequence[str], body: Sequence[Line]) -> list[Line]:
    """The rows proper, without the footers and notes that would blur what a column holds."""
    named = [index for index, name in enumerate(header) if words.DATE.within(name)]
    by_name = [line for line in body if any(map(_is_date, map(line.cell, named)))]
    return by_name or [line for line in body if any(map(date_readings, line.cells))]


def _is_date(text: str) -> bool:
    return bool(date_readings(text, True))


def _role(column: Column) -> str:
    name = column.name
    named_date = words.DATE.within(name)
    money = _money_role(name)
    if column.mostly(lambda value: date_readings(value, named_date and not money)) and not (
        column.mostly(parse_amount) and name and not named_date
    ):
        return "date"
    if _holds_currencies(column):
        foreign = words.FOREIGN.within(name) or words.FEE.within(name)
        return "other" if foreign else "currency"
    if words.STATUS.within(name) or _holds_status(column):
        return "status"
    if column.only(direction_of) or (money == "amount" and column.mostly(direction_of)):
        return "direction"
    numeric = column.mostly(parse_amount)
    if named_date and not numeric and not money and column.only(words.NOT_BOOKED.within):
        return "date"
    if not column.values and named_date and not words.AMOUNT.within(name):
        return "date" if not money else "other"
    # A heading that says nothing but "amount" holds amounts, even if they cannot be read.
    plainly_money = any(each.equal(name) for each in (words.AMOUNT, words.DEBIT, words.CREDIT))
    numeric = numeric or (bool(money) and column.mostly(lambda v: parse_amount(v.strip("+-"))))
    if money and (numeric or not column.values or plainly_money):
        return money
    role = _text_role(name)
    if role == "name" and words.OTHER_SIDE.within(name) and column.mostly(looks_like_iban):
        return "their_account"
    if role == "unknown" and column.only(looks_like_iban):
        return "account"
    return "number" if role == "unknown" and numeric else role


def _holds_currencies(column: Column) -> bool:
    # A column of countries has "FR" too, and one of names may have "ALL" or "BOB".
    if words.CURRENCY.within(column.name):
        return column.mostly(lambda value: currency_of(value) is not None)
    return _text_role(column.name) == "unknown" and column.only(
        lambda value: len(value) != 2 and value == value.upper() and currency_of(value)
    )


def _holds_status(column: Column) -> bool:
    return _text_role(column.name) not in ("name", "payee", "description") and column.only(
        lambda value: words.BOOKED.equal(value) or words.NOT_BOOKED.equal(value)
    )


def _money_role(name: str) -> str:
    if words.BALANCE.within(name):
        return "balance"
    if words.FOREIGN.within(name):
        return "foreign" if words.AMOUNT.within(name) else ""
    if words.FEE.within(name) and "after" not in name.lower():
        return "fee"
    if words.NOT_TEXT.within(name) and not words.AMOUNT.within(name):
        return ""
    debit, credit = words.DEBIT.within(name), words.CREDIT.within(name)
    # "Betrag in EUR" has an "in" too, so a bare "in" counts only at either end.
    credit = credit or words.fold(name).split()[:1] == ["in"] or name.lower().endswith(" in")
    if debit != credit:
        return "debit" if debit else "credit"
    return "amount" if debit or words.AMOUNT.within(name) else ""


def _text_role(name: str) -> str:
    payee = words.PAYEE.within(name) or name.lower() == "to"
    payer = words.PAYER.within(name) or name.lower() == "from"
    other_side = payee or payer or words.OTHER_SIDE.within(name)
    named, account = words.NAME.within(name), words.ACCOUNT.within(name)
    rules = (
        (words.END_TO_END_ID.within(name), "end_to_end_id"),
        (words.BANK_ID.within(name), "bank_id"),
        (words.STRUCTURED_REFERENCE.within(name), "reference"),
        (words.HOLDER.within(name) and not other_side, "holder"),
        (account and named and not (other_side or words.NOT_TEXT.within(name)), "account_name"),
        (account and not named and not words.DESCRIPTION.within(name), "their_account"),
        (words.CATEGORY.within(name) and not words.CODE.within(name), "category"),
        (words.NOT_TEXT.within(name), "other"),
        (words.NOTE.within(name), "note"),
        (words.REMITTANCE.within(name) and not words.DESCRIPTION.within(name), "memo"),
        (payee != payer, "payee" if payee else "payer"),
        (other_side or named, "name"),
        (words.DESCRIPTION.within(name), "description"),
        (words.KIND.within(name), "kind"),
    )
    role = next((role for applies, role in rules if applies), "unknown")
    return "account" if role == "their_account" and not other_side else role


def _assign_accounts(columns: Columns, file_names_account: bool) -> None:
    """A plain "Account" or "IBAN" is the person's own in some files and the payee's in others."""
    names = columns.all("name", "payee", "payer")
    for column in columns.roles.pop("account", []):
        # The other party's number would change with the name before it.
        before = [each for each in names if each.index < column.index]
        is_constant = len(column.values) == 1 and any(len(each.values) > 2 for each in before)
        theirs = before and not is_constant and not columns.all("their_account")
        steady = column.always_filled and len(column.values) <= _MAX_OWN_ACCOUNTS
        plausible = column.only(lambda value: any(map(str.isdigit, value)))
        if theirs or not steady or (file_names_account and len(column.values) > 1):
            columns.add("their_account", column)
        else:
            columns.add("own_account" if plausible else "account_name", column)
