"""Reads when a payment is to be made, and how often. Such a payment always asks."""

import re
from dataclasses import dataclass
from datetime import date

from hitl_desktop.bank.chat.language.day_phrases import plainly
from hitl_desktop.bank.chat.language.wording import hide_quoted, pattern
from hitl_desktop.core.amounts import MONTH
from hitl_desktop.core.days import WEEKDAYS, read_day

_WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
_NTH = r"\d\d?(?:st|nd|rd|th)"
_DATE = (
    rf"(?:(?:the )?(?:{_NTH}|\d\d?\.?) (?:of )?{MONTH}(?:,? 20\d\d)?"
    rf"|{MONTH} (?:the )?(?:{_NTH}|\d\d?)(?:,? 20\d\d)?|\d{{4}}-\d\d-\d\d"
    rf"|\d\d?\.\d\d?\.(?:\d{{4}}|\d\d)?|\d\d?/\d\d?(?:/\d{{2,4}})?|the (?:{_NTH}|first)"
    rf"|(?:the )?end of (?:the month|{MONTH})|(?:next |this )?{_WEEKDAY})(?!\w)"
)
_SOON = r"(?:the )?day after tomorrow|tomorrow|in (?:an?|\d{1,3}) (?:day|week|month)s?"
_UNITS = {
    "week": "weekly|wöchentlich|jede woche|cada semana|chaque semaine",
    "month": "monthly|monatlich|jeden monat|cada mes|chaque mois|tous les mois",
    "quarter": "quarterly|every (?:3|three) months|vierteljährlich",
    "year": "yearly|annually|jährlich|jedes jahr|cada año",
}
_EVERY = pattern(
    rf"(?:\b(?:on )?(?P<nth>the (?:{_NTH}|first|last day)) of )?\b(?:every (?P<weekday>{_WEEKDAY})|"
    + "|".join(
        rf"(?P<{unit}>(?:every|each|per|once an?|(?<!half )(?<!in )a) {unit}(?! of)"
        rf"|(?<!for )(?<!the )(?<!my )(?:{words}))"
        for unit, words in _UNITS.items()
    )
    + r")\b"
)
_END = pattern(rf"\b(?:until|till|ending(?: on)?|bis) (?P<day>{_DATE})")
_START = pattern(
    rf"\b(?:(?:starting|beginning)(?: on| from)?|from|on|by|at|am|ab|el|le) (?P<day>{_DATE})"
    rf"|\b(?:(?:starting|beginning|from|on) )?(?<!for )(?P<bare>{_SOON}|(?:next|this) {_WEEKDAY})\b"
    r"|\b(?:starting|beginning|from) (?P<today>today)\b"
    r"|\b(?P<due>(?:on|by|at|for) (?:its|the|their) due dates?|on time"
    r"|when (?:it is|it's|they are|they're) due|when due|zum fälligkeitsdatum)\b"
)
_SET_UP = pattern(
    r"\b(?:set ?up|create|make|start|add|schedule)(?: an?)?(?: new)?(?: +(?:standing order"
    r"|(?:(?:recurring|regular) )?(?:payment|transfer)))(?: (?:of|for))?|^schedule\b"
)
_FOR_A_DAY = pattern(rf"\bfor (?={_DATE}|tomorrow)")
_GIVES_PURPOSE = pattern(r"\b(?:for|re|memo|note|since|last|was|is)\b|[\"“]")
_BARE_DAY = pattern(
    rf"(^|\d |\b(?:dollars|bucks|euros?) |\bto \w+ )({_WEEKDAY}|{MONTH} (?:{_NTH}|\d\d?))\b(?!')"
)
_BEFORE_NOUN = pattern(r"\ba (weekly|monthly|quarterly|yearly) (payment|transfer|standing order)\b")


@dataclass(frozen=True, slots=True)
class Timing:
    """As it was said."""

    start: str | None = None
    every: str | None = None
    end: str | None = None

    def arguments(self, today: date) -> dict[str, str | None]:
        """For the tool. Raises `Refusal` for a day that cannot be."""
        if self.start == "due":
            return {"on": "due"}
        said = (self.start or "today").lower().replace("first", "1").replace("last day", "31")
        start = read_day(said, today)
        if self.every is None:
            return {"on": start.isoformat()}
        end = read_day(self.end, start).isoformat() if self.end else None
        return {"every": self.every, "start": start.isoformat(), "end": end}


def take_timing(message: str) -> tuple[str, Timing | None]:
    """The message as an order for now, and the timing that was taken out of it."""
    text = _BEFORE_NOUN.sub(r"a \2 \1", plainly(message))
    if not (_START.search(text) or _GIVES_PURPOSE.search(text)):
        text = _BARE_DAY.sub(r"\1on \2", text)
    if _SET_UP.search(text):  # Elsewhere, "for 3 July" says what a payment is for.
        text = _FOR_A_DAY.sub("on ", text)
    text, every = _take(_EVERY, text)
    text, end = _take(_END, text) if every else (text, None)
    text, start = _take(_START, text)
    if not (every or start):
        return message, None
    day = start and ("due" if start["due"] else start["day"] or start["bare"] or start["today"])
    unit = every and next((each for each in _UNITS if every[each]), "week")
    if every and (day == "due" or (day and (every["nth"] or every["weekday"]))):
        return message, None  # Two days were named.
    day = day or (every and (every["nth"] or every["weekday"]))
    text = re.sub(r" +(?=[ ,.!?]|$)|,(?= *[,.]| *$)", "", _SET_UP.sub("send ", text))
    return text.strip(" ,"), Timing(day, unit, end and end["day"])


def _take(phrase: re.Pattern[str], text: str) -> tuple[str, re.Match[str] | None]:
    found = phrase.search(hide_quoted(text))
    return (f"{text[: found.start()]} {text[found.end() :]}" if found else text), found
