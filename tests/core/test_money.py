from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitl_desktop.core.currencies import DECIMALS
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.money import Money


@given(st.integers(-(10**12), 10**12), st.sampled_from(["USD", "JPY", "KWD", "HUF"]))
def test_an_amount_survives_its_decimal_text(minor, currency):
    money = Money(minor, currency)
    assert Money.from_decimal(Decimal(str(money.decimal)), currency) == money


@pytest.mark.parametrize(
    ("money", "sentence", "json_form"),
    [
        (Money(150_000, "USD"), "$1,500.00", "1500.00"),
        (Money(-12_000, "EUR"), "-€120.00", "-120.00"),
        (Money(0, "USD"), "$0.00", "0.00"),
        (Money(1500, "JPY"), "JPY 1,500", "1500"),
        (Money(1500, "KWD"), "KWD 1.500", "1.500"),
    ],
)
def test_each_currency_has_its_own_decimals(money, sentence, json_form):
    assert (str(money), str(money.decimal)) == (sentence, json_form)


@pytest.mark.parametrize(
    ("amount", "currency"),
    [("0.001", "USD"), ("1.5", "JPY"), ("NaN", "USD"), ("1e400", "USD"), ("1", "XXX"), ("1", "ZZ")],
)
def test_nothing_is_rounded_or_guessed(amount, currency):
    with pytest.raises(Refusal):
        Money.from_decimal(Decimal(amount), currency)


def test_the_decimals_that_stored_amounts_rely_on_never_change():
    """A new currency may join these lists. None may leave or move."""
    having = {n: " ".join(sorted(c for c in DECIMALS if DECIMALS[c] == n)) for n in (0, 3, 4)}
    assert having == {
        0: "BIF BYR CLP DJF GNF ISK JPY KMF KRW PYG RWF TRL UGX UYI VND VUV XAF XOF XPF",
        3: "BHD IQD JOD KWD LYD OMR TND",
        4: "CLF UYW",
    }
    assert len(DECIMALS) == 205
