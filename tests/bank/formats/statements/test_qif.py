from datetime import date

import pytest

from hitl_desktop.bank.formats.bills.sorting import is_statement
from hitl_desktop.core.errors import Refusal
from tests.support.statements import accounts, amounts, as_qif, many_entries, read, rows_of

SHOP = "D3/14'24\nT-12.50\nPShop\n^\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\n\n"])
def test_a_generated_file_comes_back_exactly(line_end):
    entries = many_entries(50)
    rows = rows_of(read(as_qif(entries).replace("\n", line_end))[0])
    assert [(row.day, row.amount, row.counterparty, row.memo) for row in rows] == [
        (each.day, each.amount, each.name, each.memo) for each in entries
    ]


@pytest.mark.parametrize(
    "written",
    ["3/14' 4", " 3/14'04", "3/14'2004", "14/ 3/04", "14.03.2004", "2004-03-14", "14 March 2004"],
)
def test_a_date_is_read_in_each_spelling(written):
    reading, asked = read(f"!Type:Cash\nD{written}\nU-1,50\n^\n")
    assert (asked, rows_of(reading)[0].day) == ([], date(2004, 3, 14))


def test_a_split_is_one_row_and_the_opening_balance_is_none():
    opening = "D3/1'24\nT100.00\nPOpening Balance\nL[Giro]\n^\n"
    split = "D3/14'24\nT-30.00\nPShop\nSFood\n$-20.00\nSHome\nESoap\n$-10.00\n^\n"
    assert amounts(f"!Type:Bank\n{opening}{split}") == ["-30.00"]


def test_accounts_are_kept_apart_and_lists_are_passed_over():
    text = (
        "!Option:AutoSwitch\n!Account\nNGiro\nTBank\n^\nNVisa\nTCCard\n^\n!Clear:AutoSwitch\n"
        "!Type:Cat\nNFood\nE\n^\n"
        f"!Account\nNGiro\nTBank\n^\n!Type:Bank\n{SHOP}"
        "!Account\nNVisa\nTCCard\n^\n!Type:CCard\nD3/4'24\nT-9.00\nPInn\n^\n"
        "!Type:Memorized\nKP\nT-5.00\nPRent\n^\n"
    )
    assert accounts(text) == {"Giro": ["-12.50"], "Visa": ["-9.00"]}


def test_a_dropped_file_is_no_bill_even_if_it_is_named_as_text():
    assert is_statement("export.txt", f"!Type:Bank\n{SHOP}".encode())


def test_dates_and_signs_that_are_open_are_asked():
    assert read("!Type:CCard\nD03/04/2024\nT12.50\nPShop\n^\n")[1] == ["date_order", "signs"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"!Type:Bank\n{SHOP}D3/15'24\nT-1", "Line 6: The file is cut off"),
        (f"!Type:Bank\nD3/15'24\nT-1\n{SHOP}", "Line 5: .* two amounts"),
        (f"!Type:Invst\n{SHOP}", "securities"),
        ("!Type:Cat\nNFood\n^\n", "no bank, cash or card"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(text, message):
    with pytest.raises(Refusal, match=message):
        read(text)
