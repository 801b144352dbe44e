"""The days on which a bank carries out transfers."""

from collections.abc import Container
from datetime import date, timedelta
from functools import cache

from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.core.days import MAX_YEARS_AHEAD, add_months
from hitl_desktop.core.iban import looks_like_iban


def is_bank_day(day: date, payment: Payment) -> bool:
    has_iban = payment.is_real and looks_like_iban(payment.from_number)
    country = (payment.from_number if has_iban else payment.currency)[:2]
    if country == "DE" and (day.month, day.day) in ((12, 24), (12, 31)):  # Not in `holidays`.
        return False
    return day.weekday() < 5 and not any(day in each for each in _closed(country, payment.currency))


def in_time_for(due: date | None, payment: Payment, today: date) -> date | None:
    """The due date or the last bank day before it. None, for at once, if that is not ahead.

    A due date years away is a slip of the pen, and no reason to wait.
    """
    if due and due > add_months(today, 12 * MAX_YEARS_AHEAD):
        return None
    while due and due > today and not is_bank_day(due, payment):
        due -= timedelta(1)
    return due if due and due > today else None


@cache
def _closed(country: str, currency: str) -> list[Container[date]]:
    import holidays  # Slow to import.

    calendars: list[Container[date]] = []
    if currency == "EUR":
        calendars.append(holidays.financial_holidays("XECB"))
    if country in holidays.list_supported_countries():
        offered = holidays.country_holidays(country).supported_categories
        kinds = [each for each in ("public", "bank") if each in offered]
        calendars.append(holidays.country_holidays(country, categories=kinds))
    return calendars
