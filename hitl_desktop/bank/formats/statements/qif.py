"""Quicken's QIF. It leaves dates, signs and decimal marks as open as CSV does, so each account's
records become a table for the same reader."""

import io
import re
from collections.abc import Iterator

from hitl_desktop.bank.formats.statements.records import (
    ROWS_PER_REPORT,
    SECURITIES,
    NoStatement,
    Progress,
    UnreadableFile,
    check_row_count,
    tidy,
)
from hitl_desktop.bank.formats.statements.sheet.grid import Line
from hitl_desktop.bank.formats.statements.sheet.tables import Table

# T is the whole amount, so the lines of a split (S, E and $) add nothing to it.
_HEADINGS = {"D": "Date", "T": "Amount", "P": "Payee", "M": "Memo", "L": "Category"}
_ACCOUNT_TYPES = ("bank", "cash", "ccard", "oth a", "oth l")
_YEAR_AFTER_APOSTROPHE = re.compile(r"' ?([0-9]{1,2})$")
_PADDING = re.compile(r"(?<=[/.-]) +")


def qif_tables(text: str, progress: Progress) -> tuple[list[Table], bool]:
    """The tables, and whether there are trades in securities too."""
    tables: list[Table] = []
    account, opened_on, has_trades = "", 0, False
    for count, (section_line, section, line, fields) in enumerate(_records(text, progress)):
        check_row_count(count + 1)
        if section == "account":
            account = tidy(fields.get("N", ""))
        elif section == "invst":
            has_trades = True
        elif section in _ACCOUNT_TYPES and any(cells := _cells(fields)):
            if section_line != opened_on:
                opened_on, header = section_line, tuple(_HEADINGS.values())
                # Banks differ in the order of their fields, which is all the layout there is.
                style = f"{section} {''.join(code for code in fields if code in 'DTUP')}"
                tables.append(Table(style, [], header, [], name=account))
                tables[-1].is_card = section == "ccard"
            tables[-1].body.append(Line(line, cells))
    if not tables:
        cause = "This QIF file holds no bank, cash or card transactions."
        raise NoStatement(f"{cause} {SECURITIES}" if has_trades else cause)
    return tables, has_trades


def _records(text: str, progress: Progress) -> Iterator[tuple[int, str, int, dict[str, str]]]:
    """Each record's first line and fields, after the line and the type of its section."""
    section_line, section, first, fields = 0, "", 0, dict[str, str]()
    stream = io.StringIO(text)
    for number, line in enumerate(map(str.strip, stream), start=1):
        if number % (5 * ROWS_PER_REPORT) == 0:
            progress(stream.tell() / len(text))
        code, value = line[:1], line[1:].strip()
        if code in ("^", "!") and fields:
            yield section_line, section, first, fields
            fields = {}
        if code == "!" and not value.lower().startswith(("option", "clear")):
            section_line, section = number, value.lower().rpartition(":")[2].strip()
        elif code == "T" and code in fields and section in _ACCOUNT_TYPES:
            raise UnreadableFile("This transaction has two amounts. A ^ is missing.", number)
        elif code.isalpha():
            first = first if fields else number
            fields.setdefault(code, value)
    if fields:
        raise UnreadableFile("The file is cut off: this record does not end with ^.", first)


def _cells(fields: dict[str, str]) -> tuple[str, ...]:
    day = _YEAR_AFTER_APOSTROPHE.sub(lambda year: f"'20{year[1]:0>2}", fields.get("D", ""))
    day = _PADDING.sub("", day)
    fields["D"] = day.replace("'", next((each for each in day if each in "/.-"), " "))
    fields.setdefault("T", fields.get("U", ""))
    if fields.get("L", "").startswith("["):  # The other account of a transfer.
        fields["L"] = "Own account"
    return tuple(fields.get(code, "") for code in _HEADINGS)
