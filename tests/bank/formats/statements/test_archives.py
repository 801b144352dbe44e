import zipfile

import pytest

from hitl_desktop.core.errors import Refusal
from tests.support.statements import (
    accounts,
    as_camt,
    as_xlsx,
    as_zip,
    entry,
    read,
    sheet_rows,
)

SHOP, CAFE = entry("2024-03-14", "-12.50", "Shop"), entry("2024-03-15", "-3.00", "Cafe")
MARCH = "Date,Text,Amount\n03/04/2024,Shop,-12.50\n"
APRIL = "Date,Text,Amount\n04/05/2024,Cafe,-3.00\n"


def test_files_with_the_same_columns_share_a_question_and_are_named_by_what_differs():
    months = as_zip({"export_2024-03.csv": MARCH, "export_2024-04.csv": APRIL})
    assert read(months)[1] == ["date_order 1"]
    assert accounts(months, date_order="mdy") == {"": ["-12.50", "-3.00"]}
    two = as_zip({"2024/Giro.csv": MARCH, "2024/Savings.csv": APRIL})
    assert accounts(two, date_order="mdy") == {"Giro": ["-12.50"], "Savings": ["-3.00"]}


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_workbook_and_an_archive_inside_are_read_and_other_files_are_named(method):
    inner = as_zip({"a.xlsx": as_xlsx(Rows=sheet_rows([SHOP]))}, method)
    data = as_zip({"a.zip": inner, "a.pdf": "%PDF-1.7", "__MACOSX/._a.zip": "x"}, method)
    assert accounts(data) == {"": ["-12.5"]}
    assert read(data)[0].warnings == ["Left out as no statement: a.pdf."]


def with_password():
    data = bytearray(as_zip({"a.csv": MARCH}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


REFUSED = {
    "b.xml: Line .*cut off": lambda: as_zip({"a": as_camt([SHOP]), "b.xml": as_camt([CAFE])[:-9]}),
    "holds no statement. a.pdf: This is a PDF": lambda: as_zip({"a.pdf": "%PDF-1.7"}),
    "more than 1,000 files": lambda: as_zip({f"{n}.csv": MARCH for n in range(1001)}),
    "more than 100 MiB": lambda: as_zip({"a.csv": bytes(100 * 2**20 + 1)}),
    "more than 2 deep": lambda: as_zip({"a": as_zip({"b": as_zip({"c.csv": MARCH})})}),
    "has a password": with_password,
    "unusual way": lambda: as_zip({"a.csv": MARCH}, zipfile.ZIP_BZIP2),
    "damaged or cut off": lambda: as_zip({"a.csv": MARCH})[:-30],
}


@pytest.mark.parametrize("message", REFUSED)
def test_an_archive_that_cannot_be_read_says_why(message):
    with pytest.raises(Refusal, match=message):
        read(REFUSED[message]())
