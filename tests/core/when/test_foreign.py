from datetime import date

import pytest
from babel.dates import get_day_names, get_month_names

from hitl_desktop.core.when.grammar import find_times
from hitl_desktop.core.words import words_in

MONDAY = date(2026, 6, 15)


def times_in(text):
    return list(find_times(words_in(text), MONDAY, is_foreign=True))


@pytest.mark.parametrize(
    ("language", "day", "weekday"),
    [("de", "am 3. {}", "am {}"), ("fr", "le 3 {}", "{} prochain"), ("es", "el 3 de {}", "el {}")],
)
def test_every_month_and_weekday_is_read_as_cldr_spells_it(language, day, weekday):
    for number, name in get_month_names(locale=language).items():
        ((period,),) = (each.coming for each in times_in(day.format(name)))
        assert (period.first.month, period.first.day, period.last) == (number, 3, period.first)
    for number, name in get_day_names(locale=language).items():
        ((period,),) = (each.coming for each in times_in(weekday.format(name)))
        assert (period.first.weekday(), period.first > MONDAY) == (number, True)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Überweis übermorgen 20 an Bob", "17 Jun 2026"),
        ("Morgen bitte 20 an Bob", "16 Jun 2026"),
        ("Schick Bob am 3. März 20 Dollar", "3 Mar 2027"),
        ("20 an Bob nächsten Freitag", "19 Jun 2026"),
        ("Envoie 20 à Bob le 1er août", "1 Aug 2026"),
        ("Vire 20 à Bob dans trois jours", "18 Jun 2026"),
        ("Mándale 20 a Bob el 2 de febrero de 2028", "2 Feb 2028"),
        ("Mándale 20 a Bob pasado mañana", "17 Jun 2026"),
        ("Mándale 20 a Bob esta mañana", "15 Jun 2026"),
        ("Guten Morgen, schick Bob 20", None),
    ],
)
def test_a_coming_day(text, day):
    assert [str(each.coming[0]) for each in times_in(text)] == [day] * bool(day)


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("Was habe ich letzten Monat ausgegeben?", "May 2026"),
        ("combien le mois dernier", "May 2026"),
        ("¿cuánto gasté la semana pasada?", "8 Jun 2026 to 14 Jun 2026"),
        ("seit März", "1 Mar 2026 to 15 Jun 2026"),
        ("l'année dernière", "2025"),
    ],
)
def test_a_past_period(text, period):
    assert [str(each.past[0]) for each in times_in(text)] == [period]
