"""Turns a workbook's cells into the text that a CSV file would hold. Runs in the child process."""

import io
import itertools
import json
import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

import python_calamine as calamine

from hitl_desktop.bank.formats.statements.records import (
    MAX_COLUMNS,
    UnreadableFile,
    check_row_count,
)

# Small enough that decoding one does not hold up the window.
_ROWS_PER_CHUNK = 1_000
_DECIMAL_COMMA = re.compile(r"[^\w,]*[0-9][0-9.' \u00a0]*,[0-9]{1,2}(?![0-9]).{0,5}")


def workbook_chunks(data: bytes) -> Iterator[bytes]:
    """JSON of `[sheet, [[row number, cells], …]]`, for the visible sheets in their order."""
    count = 0
    for sheet in _sheets(data):
        last_row, last_column = sheet.end or (0, 0)
        check_row_count(count := count + last_row)
        if last_column >= MAX_COLUMNS:
            raise UnreadableFile(f"The sheet {sheet.name!r} has over {MAX_COLUMNS} columns.")
        rows = sheet.to_python(skip_empty_area=False)
        # Numbers take the decimal mark of those that were typed as text beside them.
        texts = (cell for row in rows for cell in row if isinstance(cell, str) and "," in cell)
        mark = "," if any(map(_DECIMAL_COMMA.fullmatch, texts)) else "."
        first_column = sheet.start[1] if sheet.start else 0
        lines = (
            (number, [_text(cell, mark) for cell in row[first_column:]])
            for number, row in enumerate(rows, start=1)
        )
        while chunk := list(itertools.islice(lines, _ROWS_PER_CHUNK)):
            yield json.dumps([sheet.name, chunk]).encode()


def _sheets(data: bytes) -> Iterator[calamine.CalamineSheet]:
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        for each in book.sheets_metadata:
            is_visible = each.visible == calamine.SheetVisibleEnum.Visible
            if is_visible and each.typ == calamine.SheetTypeEnum.WorkSheet:
                yield book.get_sheet_by_name(each.name)
    except calamine.PasswordError:
        raise UnreadableFile("The workbook has a password. Save it without one.") from None
    except (calamine.CalamineError, OSError):
        raise UnreadableFile(
            "The workbook is damaged or too large, or is another kind of document."
        ) from None


def _text(cell: object, mark: str) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return _number(cell).replace(".", mark)
    return cell.isoformat()[:10] if isinstance(cell, date) else str(cell)


def _number(value: float) -> str:
    """The shortest text, less the residue that a formula such as 0.1 + 0.2 leaves."""
    if value.is_integer():
        return str(int(value))
    # A spreadsheet shows 15 digits, and no currency has as many as 6 decimals.
    text = f"{Decimal(f'{value:.15g}'):.6f}".rstrip("0").rstrip(".")
    # With exactly three decimals, the mark could be taken for a thousands separator.
    return f"{text}0" if text[-4:-3] == "." else text
