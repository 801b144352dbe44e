from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QLocale

from hitl_desktop.core.clock import DAY_MS, MINUTE_MS
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.money import Money
from hitl_desktop.ui.chat.replies import localized_reply
from hitl_desktop.ui.kit import formats
from hitl_desktop.ui.kit.formats import (
    format_date,
    format_money,
    format_relative,
    format_typed_date,
    parse_date,
    parse_money,
)

LOCALES = ["en_US", "de_DE", "fr_FR", "de_CH", "en_IN", "es_ES", "ar_EG", "ja_JP"]


@pytest.mark.parametrize(
    ("locale", "money", "shown"),
    [
        ("en_US", Money(150_000, "USD"), "$1,500.00"),
        ("en_US", Money(-5, "EUR"), "−€0.05"),
        ("en_US", Money(1500, "JPY"), "JPY 1,500"),
        ("en_US", Money(1500, "KWD"), "KWD 1.500"),
        ("en_US", Money(2**53 + 1, "USD"), "$90,071,992,547,409.93"),
        ("de_DE", Money(150_000, "EUR"), "1.500,00 €"),
        ("en_CA", Money(100, "USD"), "USD 1.00"),
    ],
)
def test_amounts_follow_the_locale_exactly(locale, money, shown):
    QLocale.setDefault(QLocale(locale))
    assert format_money(money).replace("\xa0", " ") == shown


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(LOCALES), st.sampled_from(["USD", "JPY", "KWD"]), st.integers(0, 10**12))
def test_a_shown_amount_reads_back_the_same(locale, currency, minor):
    QLocale.setDefault(QLocale(locale))
    money = Money(minor, currency)
    assert parse_money(format_money(money), currency) == money


@pytest.mark.parametrize(
    ("locale", "typed"),
    [("en_US", text) for text in ("", "12,50", "1.200,00", "-5", "1e3", "NaN", "0.001", ",")]
    + [("de_DE", "12.50")],
)
def test_an_amount_that_could_be_misread_is_refused(locale, typed):
    QLocale.setDefault(QLocale(locale))
    with pytest.raises(Refusal):
        parse_money(typed, "USD")


def test_dates_name_their_month():
    assert format_date(date(2025, 1, 3)) == "Jan 3, 2025"
    QLocale.setDefault(QLocale("en_GB"))
    assert format_date(date(2025, 1, 3)) == "3 Jan 2025"


def test_times_are_told_by_their_distance():
    assert format_relative(7 * DAY_MS - 500, 0) == "in 7 days"
    assert format_relative(0, MINUTE_MS) == "1 minute ago"
    assert format_relative(0, 10) == "just now"


@pytest.mark.parametrize(
    ("locale", "typed"),
    [("de_DE", "04.01.2027"), ("de_DE", "4.1.27"), ("en_US", "1/4/2027"), ("fr_FR", "2027-01-04")],
)
def test_a_date_is_read_as_the_locale_writes_it(locale, typed):
    QLocale.setDefault(QLocale(locale))
    day = date(2027, 1, 4)
    assert {parse_date(each) for each in (typed, format_date(day), format_typed_date(day))} == {day}
    for wrong in ("31.02.2027", "4.1.", "soon"):
        with pytest.raises(Refusal, match="not a date"):
            parse_date(wrong)


def test_in_a_reply_only_amounts_and_dates_that_the_app_wrote_are_localized():
    QLocale.setDefault(QLocale("de_DE"))
    assert localized_reply("Invoice 2026-12-01 for €1,154.70 was paid on 2027-01-04.") == (
        "Invoice 2026-12-01 for 1.154,70\u00a0€ was paid on 4. Jan. 2027."
    )
    untouched = "ABC 12, $5, €1.154,70 and own-2026-12-25.backup"
    assert localized_reply(untouched) == untouched


def use_system_locale(monkeypatch, name, **answers):
    """Windows and macOS answer Qt themselves, with whatever the person has set there."""
    QLocale.setDefault(QLocale(name))
    methods = {method: staticmethod(answer) for method, answer in answers.items()}
    monkeypatch.setattr(formats, "QLocale", type("SystemLocale", (QLocale,), methods))


@pytest.mark.parametrize(
    ("locale", "sample", "currency", "shown"),
    [
        ("en_US", "{}1.00", "USD", "$1,500.00"),
        ("en_US", "{}1.000", "JPY", "JPY\xa0150,000"),
        ("de_DE", "1,00 {}", "EUR", "1.500,00 €"),
        ("nl_NL", "{} 1,00", "EUR", "€ 1.500,00"),
    ],
)
def test_a_systems_own_decimals_are_not_added(monkeypatch, locale, sample, currency, shown):
    use_system_locale(monkeypatch, locale, toCurrencyString=lambda _, sign: sample.format(sign))
    assert format_money(Money(150_000, currency)) == shown


@pytest.mark.parametrize(
    ("pattern", "typed"),
    [("ddd M/d/yy", "1/4/2027"), ("dd-MMM-yy", "04-01-2027"), ("yyyy-MM-dd, ddd", "2027-01-04")],
)
def test_a_persons_own_date_pattern_does_not_swap_day_and_month(monkeypatch, pattern, typed):
    use_system_locale(monkeypatch, "en_US", dateFormat=lambda _: pattern)
    day = date(2027, 1, 4)
    assert (format_typed_date(day), parse_date(typed)) == (typed, day)


def test_this_systems_locale_reads_back_what_it_writes():
    QLocale.setDefault(QLocale.system())
    money, day = Money(2**40 + 1, "USD"), date(2027, 1, 4)
    assert parse_money(format_money(money), "USD") == money
    assert parse_date(format_typed_date(day)) == parse_date(format_date(day)) == day
