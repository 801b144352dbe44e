"""Small files after public bug reports of other finance programs. The values are model-labelled."""

import contextlib
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hitl_desktop.core.errors import Refusal
from tests.support.statements import read, rows_of

SAMPLES = Path(__file__).with_name("samples")
# The answers that each needs, its rows, their sum, their days in 2026, and the currency it names.
EXPECTED = {
    "balance-rows-a.csv": ({}, 2, "1176.60", "10-06 10-15", "EUR"),
    "balance-rows-c.csv": ({}, 3, "870.00", "11-04 11-17", "EUR"),
    "camt-zip-a.zip": ({}, 2, "1328.00", "10-14 10-16", "EUR"),
    "card-signs-a.csv": ({"signs": "flipped"}, 4, "116.00", "10-14 10-19", ""),
    "double-minus-a.csv": ({"row 2": "in"}, 3, "800.00", "10-14 10-16", ""),
    "ofx-inverted-a.ofx": ({"signs": "flipped"}, 3, "142.01", "11-03 11-20", "CAD"),
    "paypal-de-memo-a.csv": ({}, 4, "95.15", "11-03 11-18", "EUR"),
    "pending-rows-a.csv": ({}, 3, "930.00", "10-14 10-19", ""),
    "qif-a.qif": ({}, 2, "1391.60", "10-14 10-19", ""),
    "several-tables-a.csv": ({}, 3, "1286.10", "10-14 10-19", "EUR"),
    "summary-footer-a.csv": ({}, 2, "124760.00", "10-14 10-15", ""),
    "type-as-payee-a.csv": ({}, 4, "1471.60", "10-14 10-19", ""),
    "wise-neutral-a.csv": ({"row 3": "out", "fees": "extra"}, 3, "527.20", "11-14 11-20", "GBP"),
    "workbook-a.xlsx": ({}, 2, "124760.00", "10-14 10-15", "INR"),
}


def sample(name):
    return read((SAMPLES / name).read_bytes(), **EXPECTED[name][0])[0]


@pytest.mark.parametrize("name", EXPECTED)
def test_a_sample_gives_its_count_total_and_dates_once_its_questions_are_answered(name):
    answers, count, total, period, currency = EXPECTED[name]
    assert read((SAMPLES / name).read_bytes())[1] == list(answers)
    reading = sample(name)
    rows = rows_of(reading)
    days = sorted(f"{row.day:%m-%d}" for row in rows if row.day.year == 2026)
    assert (len(rows), sum(row.amount for row in rows)) == (count, Decimal(total))
    assert f"{days[0]} {days[-1]}" == period
    assert {each.currency for each in reading.statements} == {currency}


def test_each_table_is_an_account_with_its_title_and_its_own_balances():
    found = sample("several-tables-a.csv").statements
    assert [(each.name, each.opening, each.closing.amount) for each in found] == [
        ("Umsätze Girokonto", 100, 1428),
        ("Umsätze Visa Karte (Kreditkarte)", 0, Decimal("-41.90")),
    ]


def test_balance_rows_give_the_balances_and_are_named_in_a_warning():
    reading = sample("balance-rows-a.csv")
    (statement,) = reading.statements
    assert (statement.opening, statement.closing.amount) == (800, Decimal("1976.60"))
    assert reading.warnings == ["Left out as a balance or a total: lines 2, 5, 6, 7."]


def test_a_column_of_types_is_not_the_payee():
    assert [row.counterparty for row in rows_of(sample("type-as-payee-a.csv"))] == [
        "CORNER CAFE 10/18",
        "CHECK 101",
        "DEPOSIT ID 55",
        "NORTHLIGHT PAYROLL",
    ]


@pytest.mark.parametrize("name", EXPECTED)
@settings(max_examples=40)
@given(
    share=st.floats(0, 1),
    removed=st.integers(0, 60),
    inserted=st.sampled_from([b"", b"\n", b'"', b";", b",", b"-", b"9", b"\xff"]),
)
def test_a_mangled_sample_is_read_or_refused(name, share, removed, inserted):
    data = (SAMPLES / name).read_bytes()
    at = int(len(data) * share)
    with contextlib.suppress(Refusal):
        rows = rows_of(read(data[:at] + inserted + data[at + removed :])[0])
        assert all(row.amount.is_finite() for row in rows)
