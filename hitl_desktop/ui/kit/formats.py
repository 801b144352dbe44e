"""Words, and amounts and dates as the locale writes them. No amount passes through a float."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal

from PySide6.QtCore import QDate, QDateTime, QLocale

from hitl_desktop.core.clock import DAY_MS, MINUTE_MS, local_date
from hitl_desktop.core.currencies import SYMBOLS
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.money import Money, decimal_places
from hitl_desktop.core.phrases import Phrase
from hitl_desktop.core.text import is_hidden

_NO_BREAK_SPACE = "\u00a0"
_SPANS_MS = (("day", DAY_MS), ("hour", 60 * MINUTE_MS), ("minute", MINUTE_MS))


def format_count(count: int) -> str:
    return _unmarked(QLocale().toString(count))


def plural(count: int, noun: str) -> str:
    return f"{format_count(count)} {noun}{'' if count == 1 else 's'}"


def words(code: str) -> str:
    """`limits_changed` as `Limits changed`."""
    return code.replace("_", " ").capitalize()


def shortened(text: str, max_chars: int) -> str:
    """On one line. Only for text that is in full somewhere else."""
    line = " ".join(text[: 4 * max_chars].split())
    return line if len(line) <= max_chars else line[: max_chars - 1].rstrip() + "…"


def format_number(money: Money) -> str:
    """The size of an amount with no sign or symbol, as for a field to edit: `1,500.00`."""
    return _in_digits(abs(money.minor), decimal_places(money.currency))


def format_decimal(amount: Decimal) -> str:
    """An amount of no particular currency. A whole one has no decimals."""
    places = 0 if amount == int(amount) else -int(amount.as_tuple().exponent)
    return _in_digits(int(amount.scaleb(places)), places)


def _in_digits(units: int, places: int) -> str:
    whole, fraction = divmod(units, 10**places)
    if not places:
        return format_count(whole)
    digits = "".join(format_count(int(digit)) for digit in f"{fraction:0{places}}")
    return f"{format_count(whole)}{QLocale().decimalPoint()}{digits}"


def format_money(money: Money, *, signed: bool = False) -> str:
    """`$1,500.00` or `1.500,00 €`. With `signed`, money in gets a plus."""
    symbol = _symbol(money.currency)
    # Only the symbol's place is taken from the sample, which has decimals on Windows and macOS.
    before, after = re.split(r"\d(?:.*\d)?", _unmarked(QLocale().toCurrencyString(1, symbol)))
    if before[-1:].isalpha():
        before += _NO_BREAK_SPACE
    sign = "−" if money.minor < 0 else "+" if signed and money.minor else ""
    return sign + before + format_number(money) + after


def parse_money(text: str, currency: str) -> Money:
    """Read an amount as typed in this locale. One that could be misread is refused."""
    locale = QLocale()
    typed = "".join(text.replace(_symbol(currency), "").replace(currency, "").split())
    whole, _, fraction = typed.partition(locale.decimalPoint())
    digits = whole.replace(locale.groupSeparator(), "")
    number = f"{digits}.{fraction}"
    if not re.fullmatch(r"\d{1,15}\.\d*|\.\d+", number) or (
        digits != whole and whole != format_count(int(digits or 0))
    ):
        example = format_number(Money.from_decimal(Decimal(1200), currency))
        raise Refusal("bad_amount", f"Type the amount as a number, such as {example}.")
    return Money.from_decimal(Decimal(number), currency)


def format_date(day: date) -> str:
    """With the month as a word, so that no one mistakes it for the day."""
    pattern = _date_pattern(QLocale.FormatType.LongFormat).replace("MMMM", "MMM")
    return _unmarked(QLocale().toString(QDate(day.year, day.month, day.day), pattern))


def format_typed_date(day: date) -> str:
    """In digits, as `parse_date` reads it."""
    pattern = re.sub("M{3,}", "MM", _date_pattern(QLocale.FormatType.ShortFormat))
    return _unmarked(QLocale().toString(QDate(day.year, day.month, day.day), pattern))


def parse_date(text: str) -> date:
    """Three numbers in this locale's order, or with the year first; or the month as a word."""
    locale, numbers = QLocale(), re.findall(r"\d+", text)
    pattern = _date_pattern(QLocale.FormatType.ShortFormat)
    order = "yMd" if numbers and len(numbers[0]) == 4 else sorted("dMy", key=pattern.find)
    said = set(re.findall(r"[^\W\d]+", text.casefold()))
    named = [
        month
        for month in range(1, 13)
        for form in (QLocale.FormatType.LongFormat, QLocale.FormatType.ShortFormat)
        if locale.monthName(month, form).casefold().rstrip(".") in said
    ]
    with suppress(ValueError, OverflowError):
        keys = [each for each in order if each != "M" or not named]
        parts = dict(zip(keys, map(int, numbers), strict=True))
        year = parts["y"] + 2000 * (parts["y"] < 100)
        if year >= 1900:
            return date(year, named[0] if named else parts["M"], parts["d"])
    example = format_typed_date(date(2027, 1, 31))
    raise Refusal("bad_date", f"“{shortened(text, 40)}” is not a date. Write it like {example}.")


def listed(items: Sequence[str]) -> str:
    """`a, b and c`."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def worded(text: str) -> str:
    """A phrase with its amounts and dates as the locale writes them. Other text stays as it is."""
    return text.worded(format_money, format_date) if isinstance(text, Phrase) else text


def to_ms(time: datetime | int) -> int:
    return time if isinstance(time, int) else round(time.timestamp() * 1000)


def format_time(time: datetime | int) -> str:
    """The local date and time of day. A number is milliseconds since the epoch."""
    time_ms = to_ms(time)
    clock = QDateTime.fromMSecsSinceEpoch(time_ms).time()
    shown = _unmarked(QLocale().toString(clock, QLocale.FormatType.ShortFormat))
    return f"{format_date(local_date(time_ms))}, {shown}"


def format_relative(time: datetime | int, now_ms: int) -> str:
    """`in 7 days`, `3 hours ago` or `just now`."""
    time_ms = to_ms(time)
    distance_ms = abs(time_ms - now_ms)
    for unit, span_ms in _SPANS_MS:
        if distance_ms >= span_ms * 0.98:
            span = plural(round(distance_ms / span_ms), unit)
            return f"in {span}" if time_ms > now_ms else f"{span} ago"
    return "in under a minute" if time_ms > now_ms else "just now"


def _date_pattern(form: QLocale.FormatType) -> str:
    """With the whole year and no weekday, which Windows and macOS let people add to any form."""
    pattern = re.sub(r"[,\u060c\s]*d{3,}[,\u060c\s]*", " ", QLocale().dateFormat(form))
    return re.sub("y+", "yyyy", pattern.strip())


def _symbol(currency: str) -> str:
    locale = QLocale()
    local_symbol = _unmarked(locale.currencySymbol())
    if locale.currencySymbol(QLocale.CurrencySymbolFormat.CurrencyIsoCode) == currency:
        return local_symbol or currency
    symbol = SYMBOLS.get(currency, currency)
    # In Canada a bare "$" is not a US dollar.
    return currency if symbol == local_symbol else symbol


def _unmarked(text: str) -> str:
    """Without the direction marks of some locales, which labels would spell out."""
    return text if text.isascii() else "".join(each for each in text if not is_hidden(each))


def format_size(size_bytes: int) -> str:
    return QLocale().formattedDataSize(size_bytes, 1, QLocale.DataSizeFormat.DataSizeSIFormat)
