from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hitl_desktop.core.amounts import find_amounts
from hitl_desktop.core.iban import find_ibans

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)


def read(text):
    return [(amount.value, amount.currency) for amount in find_amounts(text)]


@pytest.mark.parametrize(
    ("text", "value", "currency"),
    [
        ("20", "20", None),
        ("$1,200", "1200", "USD"),
        ("$ 1,200.50", "1200.50", "USD"),
        ("20$", "20", "USD"),
        ("$.50", "0.5", "USD"),
        ("0.001", "0.001", None),
        ("1.2k", "1200", None),
        ("$5K", "5000", "USD"),
        ("1,5k", "1500", None),
        ("1.5 million dollars", "1500000", "USD"),
        ("5 grand", "5000", None),
        ("a grand", "1000", None),
        ("half a grand", "500", None),
        ("twenty bucks", "20", "USD"),
        ("Twenty-five Dollars", "25", "USD"),
        ("one dollar", "1", "USD"),
        ("two hundred and fifty", "250", None),
        ("fifteen hundred", "1500", None),
        ("a thousand two hundred", "1200", None),
        ("two and a half thousand", "2500", None),
        ("twelve point five", "12.5", None),
        ("50 cents", "0.50", None),
        ("50p", "0.50", "GBP"),
        ("20 dollars and 50 cents", "20.50", "USD"),
        ("12,50 €", "12.50", "EUR"),
        ("€1.200,50", "1200.50", "EUR"),
        ("1 200,50 €", "1200.50", "EUR"),
        ("1\u202f200", "1200", None),
        ("CHF 1'200.50", "1200.50", "CHF"),
        ("CHF 20", "20", "CHF"),
        ("20eur", "20", "EUR"),
        ("20 in euros", "20", "EUR"),
        ("20 quid", "20", "GBP"),
        ("20 swiss francs", "20", "CHF"),
        ("20 canadian dollars", "20", "CAD"),
        ("$20 CAD", "20", "CAD"),
        ("NT$20", "20", "TWD"),
        ("sg$20", "20", "SGD"),
        ("20 $CA", "20", "CAD"),
        ("E£20", "20", "EGP"),
        ("Z$20", "20", "XXX"),
        ("A$20", "20", "AUD"),
        ("20 RON", "20", "RON"),
        ("20 pesos", "20", "XXX"),
        ("0.5 BTC", "0.5", "XXX"),
        ("-50", "-50", None),
        ("-$50", "-50", "USD"),
        ("$-50", "-50", "USD"),
        ("−50", "-50", None),
        ("minus fifty", "-50", None),
    ],
)
def test_reads_an_amount_with_its_currency_and_place(text, value, currency):
    sentence = f"Please send {text} to Bob."
    (amount,) = find_amounts(sentence)
    assert (amount.value, amount.currency) == (Decimal(value), currency)
    assert sentence[amount.start : amount.end] == text


@pytest.mark.parametrize(
    "text",
    [
        *("1.200", "$1.200", "1,2345", "1,20,000", "1 200", "two fifty", "1e400", "007"),
        *("20-30", "$20-$30", "3*20", "1/2", "a few hundred", "a couple hundred", "€20 USD"),
        *("2026-12-25", "12/25", "25.12.2026", "Dec 25", "25 December", "March 3, 2026"),
        *("in 2025", "the 3rd", "5:30", "5pm", "50%", "3 days", "3 times", "last 5"),
        *("B52", "R2D2", "7-Eleven", "invoice 4711", "#123", "no one", "the grand hotel"),
        *("half", "12345678901", "9" * 40, "DE89370400440532013000"),
        *("DE89 3704 0044 0532 0130 00", "de89 3704 0044 0532 0130 01"),
    ],
)
def test_what_is_ambiguous_or_no_money_gives_no_amount(text):
    assert read(f"send {text} to Bob") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("20 to alice and $30 to bob", [(20, None), (30, "USD")]),
        ("twenty and thirty", [(20, None), (30, None)]),
        ("$20 €30", [(20, "USD"), (30, "EUR")]),
        ("EUR 20 USD 30", [(20, "EUR"), (30, "USD")]),
        ("PAY RON 20", [(20, None)]),
        ("pay Ron 20, pay BOB 30", [(20, None), (30, None)]),
        ("bob - 50", [(50, None)]),
        ("pay BE68 5390 0754 7034 500", [(500, None)]),
        ("Send 1,500.", [(1500, None)]),
        ("Send $1,500, then stop", [(1500, "USD")]),
    ],
)
def test_neighbours_do_not_change_an_amount(text, expected):
    assert read(text) == expected


def test_an_iban_ends_where_its_check_digits_say():
    text = "to BE68 5390 0754 7034 from savings"
    assert [text[start:end] for start, end in find_ibans(text)] == ["BE68 5390 0754 7034"]


@seeded
@given(st.integers(1, 10**11), st.sampled_from([",.", ".,", "'.", " ,"]))
def test_any_amount_with_cents_comes_back_in_each_convention(cents, marks):
    value = Decimal(cents).scaleb(-2)
    written = f"{value:,}".translate(str.maketrans(",.", marks))
    assert read(f"send {written} € to Bob") == [(value, "EUR")]


@seeded
@given(st.lists(st.sampled_from([*"0159.,-$€ kİß²٣", "a ", "half ", "point ", "six ", "grand "])))
def test_any_text_gives_amounts_in_order_that_do_not_overlap(parts):
    text = "".join(parts)
    edges = [edge for each in find_amounts(text) for edge in (each.start, each.end)]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
