"""What a CSV file cannot settle is asked, and what is wrong with it is named."""

from datetime import date
from decimal import Decimal

import pytest

from hitl_desktop.bank.formats.statements.questions import Interview
from hitl_desktop.bank.formats.statements.read import read_statements
from hitl_desktop.core.errors import Refusal
from tests.support.statements import amounts, read, rows_of

HEAD = "Date,Description,Amount\n"


def days(text, **answers):
    reading, asked = read(text, **answers)
    assert asked == []
    return [str(row.day) for row in rows_of(reading)]


def test_dates_that_read_both_ways_are_asked():
    text = HEAD + "03/04/2024,Shop,-1.00\n"
    assert read(text)[1] == ["date_order"]
    assert days(text, date_order="dmy") == ["2024-04-03"]
    assert days(text, date_order="mdy") == ["2024-03-04"]


def test_one_late_day_in_any_date_column_settles_the_order():
    text = "Date,Value date,Text,Amount\n01/04/2024,31/03/2024,Shop,-1.00\n"
    assert days(text) == ["2024-04-01"]


def test_an_answer_that_the_dates_contradict_is_refused():
    with pytest.raises(Refusal, match=r"Line 2: .*'25/03/2024' is not month first"):
        read(HEAD + "25/03/2024,Shop,-1.00\n", date_order="mdy")


def test_two_digit_years_that_may_come_first_are_asked():
    text = HEAD + "24-03-14,Shop,-1.00\n24-03-25,Shop,-2.00\n"
    assert read(text)[1] == ["date_order"]
    assert days(text, date_order="ymd") == ["2024-03-14", "2024-03-25"]


@pytest.mark.parametrize(
    "written",
    ["14. März 2024", "14-MAR-24", "March 14th 2024", "14 mars 2024", "Thu, 14 Mar 2024", "45365",
     "2024. 03. 14.", "14032024", "3/14/2024 1:05 PM", "14 de marzo de 2024", "2024年3月14日"],
)  # fmt: skip
def test_a_date_is_read_in_any_usual_spelling(written):
    assert days(f'{HEAD}"{written}",Shop,-1.00\n') == ["2024-03-14"]


@pytest.mark.parametrize(
    "written",
    ["-1234.5", "-1,234.50", "−1 234,50", "(1,234.50)", "1.234,50-", "-$1,234.50", "$-1,234.50",
     "($1,234.50)", "1'234.50 DR", "EUR -1.234,50", "- 1234,50 €", "1234,50 S", "-1.2345E+3"],
)  # fmt: skip
def test_an_amount_is_read_in_any_usual_spelling(written):
    assert list(map(Decimal, amounts(f'{HEAD}2024-03-14,Shop,"{written}"\n'))) == [
        Decimal("-1234.5")
    ]


def test_a_mark_that_may_group_thousands_is_asked_unless_the_currency_has_no_decimals():
    text = "Date;Text;Amount;Currency\n2024-03-14;Shop;-1.234;{}\n"
    assert read(text.format("KWD"))[1] == ["decimal_mark"]
    assert amounts(text.format("KWD"), decimal_mark="point") == ["-1.234"]
    assert amounts(text.format("EUR"), decimal_mark="comma") == ["-1234"]
    assert amounts(text.format("JPY")) == ["-1234"]


@pytest.mark.parametrize(
    "rows",
    [
        "2024-03-14,Shop,12.50\n2024-03-15,Cafe,3.00\n",
        "2024-03-14,Shop,12.50\n2024-03-15,ONLINE PAYMENT - THANK YOU,-300.00\n",
        "2024-03-14,Shop,12.50\n" * 4 + "2024-03-15,Shop,-2.00\n",
    ],
    ids=["no signs", "a card's payment is negative", "nearly all are positive"],
)
def test_signs_that_may_be_a_cards_are_asked(rows):
    assert read(HEAD + rows)[1] == ["signs"]
    assert amounts(HEAD + rows, signs="flipped")[0] == "-12.50"
    assert amounts(HEAD + rows, signs="as-written")[0] == "12.50"


def test_a_flipped_cards_debt_is_a_negative_balance():
    text = "Date,Text,Amount,Balance\n2024-03-14,Shop,12.50,112.50\n2024-03-15,Cafe,3.00,115.50\n"
    assert read(text, signs="flipped")[0].statements[0].closing.amount == Decimal("-115.50")


def test_a_reversal_in_the_debit_column_is_money_in():
    text = "Date,Text,Debit,Credit\n" + "2024-03-14,Shop,5.00,\n" * 2 + "2024-03-15,Shop,-5.00,\n"
    assert amounts(text) == ["-5.00", "-5.00", "5.00"]


def test_two_unnamed_columns_of_numbers_are_asked():
    text = "2024-03-14,Shop,-12.50,-14.60\n2024-03-15,Cafe,-3.00,-3.50\n"
    assert read(text)[1] == ["amount_column"]
    assert amounts(text, amount_column="4") == ["-14.60", "-3.50"]
    with pytest.raises(Refusal, match=r"cannot be '9'\. It can be: 3 .*; 4 "):
        read(text, amount_column="9")


def test_two_unnamed_columns_of_dates_are_asked():
    text = "2024-03-14,2024-03-16,Shop,-12.50\n"
    assert read(text)[1] == ["date_column"]
    assert days(text, date_column="2") == ["2024-03-16"]


def test_the_balance_shows_whether_a_fee_comes_on_top_and_without_one_it_is_asked():
    text = "Date,Text,Amount,Fee,Balance\n2024-03-14,A,-1.00,0,{}\n2024-03-15,B,-50.00,0.50,{}\n"
    assert amounts(text.format("100.00", "49.50")) == ["-1.00", "-50.50"]
    assert amounts(text.format("100.00", "50.00")) == ["-1.00", "-50.00"]
    assert read(text.format("", ""))[1] == ["fees"]


def test_all_open_questions_are_found_in_one_reading():
    assert read(HEAD + "03/04/2024,Shop,1.234\n")[1] == ["date_order", "decimal_mark", "signs"]


def test_a_remembered_answer_never_overrules_what_a_file_shows():
    first = Interview()
    read_statements(f"{HEAD}03/04/2024,Shop,1.00\n".encode(), first)
    later = Interview(memory={first.layout: {"date_order": "mdy", "signs": "flipped"}})
    reading = read_statements(f"{HEAD}25/04/2024,Shop,-1.00\n".encode(), later)
    assert rows_of(reading)[0].day == date(2024, 4, 25)
    assert [question.topic for question in later.open] == ["signs"]


def test_shops_named_like_a_total_or_a_balance_are_transactions():
    text = HEAD + "2024-03-14,TOTAL,-50.00\n2024-03-15,New Balance,-90.00\n2024-03-16,Pending,-1\n"
    assert amounts(text) == ["-50.00", "-90.00", "-1"]


def test_a_row_without_an_amount_is_reported():
    reading, _ = read(HEAD + "2024-03-14,Shop,-1.00\n2024-03-15,Notice,\n")
    assert reading.warnings == ["Line 3 has no amount, and was left out."]


def test_each_currency_is_a_statement_of_its_own():
    text = "Date,Text,Amount,Currency\n2024-03-14,A,-1.00,EUR\n2024-03-14,B,-300,JPY\n"
    assert [(each.currency, len(each.rows)) for each in read(text)[0].statements] == [
        ("EUR", 1),
        ("JPY", 1),
    ]


GOOD = "2024-03-14,Shop,-1.00\n" * 3


@pytest.mark.parametrize(
    ("row", "cause", "results"),
    [
        ("2024-03-15,Shop,n/a\n", "'n/a' under 'Amount' is no amount", {}),
        ("2024-03-15,Shop,NaN\n", "'NaN'", {}),
        ("2024-03-15,Shop,-1,234.00\n", "The row has 4 cells under 3 headings", {}),
        ("2024-02-30,Cafe,-7.00\n", "'2024-02-30' is no date", {"book": "-7.00"}),
        ("soon,Cafe,-7.00\n", "'soon' is no date", {"book": "-7.00"}),
        (",Cafe,-7.00\n", "The row has no date", {"book": "-7.00"}),
        ('2024-03-15,Shop,"-1,50"\n', "'-1,50' has another decimal mark", {"book": "-1.50"}),
        ("2024-03-15,Shop,--7.00\n", "more than one sign", {"out": "-7.00", "in": "7.00"}),
    ],
)
def test_an_odd_row_is_asked_about_and_each_answer_is_followed(row, cause, results):
    text, interview = HEAD + GOOD + row, Interview()
    read_statements(text.encode(), interview)
    (question,) = interview.open
    assert question.text.startswith("Line 5: ")
    assert cause in question.text
    assert [each.value for each in question.choices] == [*results, "skip"]
    for answer, amount in results.items():
        assert amounts(text, **{"row 5": answer}) == ["-1.00"] * 3 + [amount]
    assert amounts(text, **{"row 5": "skip"}) == ["-1.00"] * 3
    assert read(text, **{"row 5": "skip"})[0].warnings == ["Left out as you said: line 5."]


def test_the_running_balance_settles_an_odd_row():
    rows = "2024-03-14,A,-1,99\n2024-03-15,B,-2,97\n2024-03-16,C,--2,99\n,D,-4,95\n"
    assert amounts(f"Date,Text,Amount,Balance\n{rows}") == ["-1", "-2", "2", "-4"]


def test_many_rows_with_one_fault_share_a_question_and_many_faults_are_refused():
    text = HEAD + GOOD + ",Cafe,-7.00\n" * 30 + GOOD
    assert read(text)[1] == ["row 5"]
    assert len(amounts(text, **{"row 5": "book"})) == 36
    with pytest.raises(Refusal, match="More than 20 rows have faults"):
        read(HEAD + GOOD + "".join(f"2024-03-15,Shop,x{n}y\n" for n in range(21)))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ('2024-03-15,"Shop,-1.00\n', r"Line 5: A quote is never closed"),
        ('2024-03-15,"A,-1.00\n2024-03-16,"B",-2.00\n', r"Line 5: A quote is not closed"),
        ("2024-03-15,Sh", r"Line 5: The file is cut off"),
        ("2024-03-15,Shop,-12", r"Line 5: The file is cut off"),
        ("2024-0", r"Line 5: The file is cut off"),
        pytest.param("x" * 100_001, r"Line 5: The line has over 100,000", id="long line"),
        ("," * 300 + "\n", r"Line 5: The row has over 200 columns"),
    ],
)
def test_a_damaged_file_is_refused_with_its_line(rows, message):
    with pytest.raises(Refusal, match=message):
        read(HEAD + GOOD + rows)


def test_a_currency_is_read_as_typed_and_a_row_with_an_unknown_one_is_asked():
    text = "Date,Text,Amount,Currency\n2024-03-14,A,-1.00,eur.\n2024-03-14,B,-1.00,{}\n"
    assert [each.currency for each in read(text.format("ＥＵＲ"))[0].statements] == ["EUR"]
    assert read(text.format("BTC"))[1] == ["row 3"]
    assert amounts(text.format("BTC"), **{"row 3": "skip"}) == ["-1.00"]


def test_a_column_of_ones_own_notes_is_used_only_where_the_bank_wrote_nothing():
    text = "Date,Payee,Memo,Amount,Notes\n2024-03-14,A,Bread,-1,checked\n2024-03-14,B,,-1,Gift\n"
    assert [row.memo for row in rows_of(read(text)[0])] == ["Bread", "Gift"]


@pytest.mark.parametrize("separator", [",", ";"])
def test_too_many_columns_are_named_as_the_cause(separator):
    lines = (["Date", "Text", "Amount"], ["2024-03-14", "Shop", "-1.00"])
    with pytest.raises(Refusal, match="over 200 columns"):
        read("".join(separator.join([*each, *"x" * 198]) + "\n" for each in lines))


@pytest.mark.parametrize(
    ("above", "days"),
    [
        ("15/12/2025 - 14/01/2026", ("22/12", "02/01")),
        ("Period: Dec 15, 2025 to Jan 14, 2026", ("12/22", "01/02")),
        ("Statement date;14 January 2026", ("22 Dec", "2 Jan")),
        ("Vom 15.12.2025 bis 14.01.2026", ("22.12.", "02.01.")),
    ],
)
def test_a_date_takes_its_year_from_the_period_above(above, days):
    table = "Date;Text;Amount\n" + "".join(f"{each};Shop;-1.50\n" for each in days)
    reading, asked = read(f"{above}\n{table}")
    assert ([str(e.day) for e in reading.statements[0].rows], asked) == (
        ["2025-12-22", "2026-01-02"],
        [],
    )
    with pytest.raises(Refusal, match="has no year"):
        read(table)
