import pytest
from babel.dates import get_day_names, get_month_names

from hitl_desktop.bank.chat.language.day_phrases import plainly


@pytest.mark.parametrize(
    ("language", "date", "weekday"),
    [("de", "am 3. {}", "am {}"), ("fr", "le 3 {}", "{} prochain"), ("es", "el 3 de {}", "el {}")],
)
def test_every_month_and_weekday_is_read_as_cldr_spells_it(language, date, weekday):
    for number, name in get_month_names(locale=language).items():
        assert plainly(date.format(name)) == f"on 3 {get_month_names(locale='en')[number]}"
    for number, name in get_day_names(locale=language).items():
        assert plainly(weekday.format(name)) == f"on {get_day_names(locale='en')[number]}"
