"""Files with more than one table: accounts, pages, months and summaries."""

import pytest

from tests.support.statements import accounts, amounts, read

HEAD = "Date,Text,Amount\n"
FIRST = HEAD + "2024-03-14,Shop,-12.50\n2024-03-15,Cafe,-3.00\n"
SECOND = HEAD + "2024-03-16,Fuel,-40.00\n"
CARD = "Date,Merchant,Amount\n2024-03-02,Inn,30.00\n2024-03-03,Taxi,9.00\n"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (f"Example Bank\nEveryday\n{FIRST}\nSavings\n{SECOND}", ["Everyday", "Savings"]),
        (f"Account:,11110001\n{FIRST}Account:,22220002\n{SECOND}", ["11110001", "22220002"]),
        (f"Visa 1234\n{FIRST}Visa 5678\n{SECOND}", ["Visa 1234", "Visa 5678"]),
        (f"Account:,11110001\n{FIRST}Account:,22220002\n{SECOND[17:]}", ["11110001", "22220002"]),
    ],
    ids=["titles", "numbers", "cards", "one header"],
)
def test_tables_are_told_apart_by_what_stands_above_them(text, names):
    assert accounts(text) == {names[0]: ["-12.50", "-3.00"], names[1]: ["-40.00"]}


@pytest.mark.parametrize(
    ("top", "between"),
    [("Example Bank", "Page 2 of 2\nExample Bank"), ("February 2024", "March 2024"), ("", "")],
)
def test_pages_and_months_are_one_account(top, between):
    assert accounts(f"{top}\n{FIRST}{between}\n{SECOND}") == {"": ["-12.50", "-3.00", "-40.00"]}


def test_a_balance_that_carries_on_outweighs_a_new_title():
    head = "Date,Text,Amount,Balance\n"
    text = f"{head}2024-03-14,A,-1.00,99.00\nTęsinys\n{head}2024-03-15,B,-2.00,97.00\n"
    assert accounts(text) == {"": ["-1.00", "-2.00"]}


def test_each_table_has_its_own_signs():
    text = f"Everyday\n{FIRST}Card\n{CARD}"
    assert read(text)[1] == ["signs 2"]
    assert accounts(text, **{"signs 2": "flipped"}) == {
        "Everyday": ["-12.50", "-3.00"],
        "Card": ["-30.00", "-9.00"],
    }
    assert read(text, signs="flipped")[1] == ["signs 1"]


def test_pending_rows_under_their_own_title_are_counted_and_not_booked():
    text = f"{HEAD}Pending\n2024-03-17,Hotel,-70.00\nPosted\n2024-03-14,Shop,-12.50\n"
    assert (amounts(text), read(text)[0].left_out) == (["-12.50"], 1)


def test_a_summary_with_headings_of_its_own_is_no_table():
    summary = "Statement date,Opening balance,Total amount\n2024-03-31,100.00,-15.50\n"
    assert amounts(summary + FIRST) == amounts(FIRST + summary) == ["-12.50", "-3.00"]
