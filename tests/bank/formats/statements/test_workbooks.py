import io
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pytest

from hitl_desktop.core.errors import Refusal
from tests.support.statements import (
    accounts,
    amounts,
    as_csv,
    as_xls,
    as_xlsx,
    many_entries,
    read,
    rows_of,
    sheet_rows,
)

HEAD = ["Date", "Text", "Amount"]
DAY = date(2024, 3, 4)
either = pytest.mark.parametrize("write", [as_xlsx, as_xls])


@either
def test_a_workbook_gives_what_its_csv_does(write):
    entries = many_entries(1500)
    assert (
        read(write(Rows=sheet_rows(entries)))[0].statements == read(as_csv(entries))[0].statements
    )


@either
@pytest.mark.parametrize(
    ("cell", "amount"),
    [(-(0.1 + 0.2), "-0.3"), (1000 - 1000.1, "-0.1"), (-1.234, "-1.234"), (-1e12, "-1e12")],
)
def test_a_number_is_exact_and_needs_no_question(write, cell, amount):
    (found,) = amounts(write(Rows=[HEAD, [DAY, "Shop", cell]]))
    assert Decimal(found) == Decimal(amount)


@either
def test_titles_empty_rows_and_cells_typed_as_text_are_read(write):
    rows = [
        [None, "My statement"],
        [],
        [None, *HEAD],
        [None, datetime(2024, 3, 4, 23, 59), "A", -1234.5],  # noqa: DTZ001
        [],
        [None, "05.03.2024", "B", "-1.234,56"],
        [None, 45357, 7, " -2 "],
    ]
    reading, asked = read(write(Rows=rows))
    assert asked == []
    assert [(r.line, r.day.day, str(r.amount), r.counterparty) for r in rows_of(reading)] == [
        (4, 4, "-1234.5", "A"),
        (6, 5, "-1234.56", "B"),
        (7, 6, "-2", "7"),
    ]


@either
def test_sheets_are_accounts_unless_they_are_named_after_months(write):
    one, two = [HEAD, [DAY, "A", -1]], [HEAD, [date(2024, 4, 4), "B", -2]]
    assert accounts(write(Giro=one, Savings=two)) == {"Giro": ["-1"], "Savings": ["-2"]}
    assert accounts(write(March=one, April=two)) == {"": ["-1", "-2"]}
    reading, _ = read(write(Notes=[["Thank you"]], Sheet1=one))
    assert reading.warnings == ["The sheet Notes holds no transactions, and was left out."]


def test_an_error_cell_is_reported_with_its_sheet_and_row():
    data = as_xlsx(A=[HEAD, [DAY, "A", -1]], B=[HEAD, [DAY, "B", -2], [DAY, "C", "#REF!"]])
    assert read(data)[0].warnings == ["B: Line 3 has no amount, and was left out."]


def test_a_workbook_that_cannot_be_read_says_why():
    with pytest.raises(Refusal, match="No sheet of this workbook"):
        read(as_xlsx(Empty=[]))
    with pytest.raises(Refusal, match="damaged"):
        read(as_xls(Rows=[HEAD])[:600])
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active["ZZ1"] = 1
    book.save(out)
    with pytest.raises(Refusal, match="over 200 columns"):
        read(out.getvalue())
