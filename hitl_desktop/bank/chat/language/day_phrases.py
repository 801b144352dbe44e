"""Rewrites the many ways to name a day as the few that `timing` reads."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from hitl_desktop.bank.chat.language.wording import pattern
from hitl_desktop.core.amounts import MONTH
from hitl_desktop.core.days import MONTHS, WEEKDAYS


def _english(names: Sequence[str], *languages: str) -> dict[str, str]:
    return {a: b for words in languages for a, b in zip(words.split(), names, strict=True)}


# Babel has these too, but loading it would stall the window at the first message.
_FOREIGN_MONTHS = _english(
    MONTHS,
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
)
_FOREIGN_WEEKDAYS = _english(
    WEEKDAYS,
    "montag dienstag mittwoch donnerstag freitag samstag sonntag",
    "lundi mardi mercredi jeudi vendredi samedi dimanche",
    "lunes martes miércoles jueves viernes sábado domingo",
)
_ALIKE = 0.86
_SPELT = ("tomorrow", *map(str.lower, WEEKDAYS))
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_COUNTS = {
    "1": "one|an?|eine[mr]?|une?|una|uno",
    "2": "two|a couple of|zwei|deux|dos",
    "3": "three|drei|trois|tres",
    "4": "four|vier|quatre|cuatro",
    "5": "five|fünf|cinq|cinco",
    "6": "six|sechs|seis",
    "7": "seven|sieben|sept|siete",
    "8": "eight|acht",  # "Huit jours" and "ocho días" may mean a week.
    "9": "nine|neun|neuf|nueve",
    "10": "ten|zehn|dix|diez",
    "14": "fourteen|vierzehn",
}
_COUNT = rf"(\d{{1,3}}|{'|'.join(_COUNTS.values())})"
_SPANS = {
    "day": "days?|tag(?:en)?|jours?|d[ií]as?",
    "week": "weeks?|wochen?|semaines?|semanas?",
    "month": "months?|monat(?:en)?|mois|mes(?:es)?",
}
_SPAN = f"({'|'.join(_SPANS.values())})"
_FIXED = {
    "day after tomorrow": "[üu]e?bermorgen|apr[eè]s[- ]demain|pasado ma[nñ]ana",
    # "Morgen" and "mañana" also mean the morning.
    "tomorrow": "tmrw?|tomm?o|2moro|demain|(?<!guten )(?<!heute )(?<!am )(?<!jeden )(?<!^)morgen"
    "|^morgen(?= \\w)|(?<!la )(?<!esta )ma[nñ]ana",
    "in 2 weeks": "in a fortnight",
    "on 24 December": "(?:on|by) (?:christmas|xmas) eve|an heiligabend",
    "on 25 December": "(?:on|by) (?:christmas|xmas)(?: day)?",
    "on 31 December": "(?:on|by) (?:new year['’]?s eve|nye)|(?:an|zu) silvester|en nochevieja",
    "on 1 January": "(?:on|by) new year['’]?s(?: day)?|an neujahr",
    "on 14 February": "(?:on|by) valentine['’]?s(?: day)?|am valentinstag",
    "on the end of the month": "on the last day of (?:the|this) month|(?:at the )?end of this month"
    "|(?:am|zum) (?:monatsende|ende des monats)|[àa] la fin du mois|a fin(?:ales)? de mes",
}


def plainly(message: str) -> str:
    """Quoted text is a name or a memo, and stays as typed."""
    parts = re.split(r'(["“„][^"“”]*["“”])', message)
    return "".join(part if n % 2 else _rewritten(part) for n, part in enumerate(parts))


def _rewritten(text: str) -> str:
    text = re.sub(r"\b[A-Za-z]{6,10}\b", _respelt, text)
    for plain, said in _FIXED.items():
        text = pattern(rf"\b(?:{said})\b(?!['’])").sub(plain, text)
    for said in (
        rf"(?:in )?{_COUNT} {_SPAN} from (?:today|now)",
        rf"(?:in|dans|dentro de|en) {_COUNT} {_SPAN}(?:['’]?s? time)?",
    ):
        text = pattern(rf"\b{said}\b").sub(_in_a_while, text)
    return _with_names(text)


def _respelt(word: re.Match[str]) -> str:
    lower = word[0].lower()
    near = [] if lower.rstrip("s") in _SPELT else get_close_matches(lower, _SPELT, 1, _ALIKE)
    return near[0] if near else word[0]


def _in_a_while(said: re.Match[str]) -> str:
    count = next((n for n, words in _COUNTS.items() if pattern(words).fullmatch(said[1])), said[1])
    span = next(name for name, words in _SPANS.items() if pattern(words).fullmatch(said[2]))
    return f"in {count} {span}s"


def _with_names(text: str) -> str:
    month, weekday = f"({'|'.join(_FOREIGN_MONTHS)})", f"({'|'.join(_FOREIGN_WEEKDAYS)})"
    short = "(mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)"
    coming = r"(?:am |diesen )?(?:n[äa]e?chsten|kommenden)|am|diesen|ce|el(?: pr[óo]ximo)?|este"
    for said, plain in (
        (
            rf"(?:am|zum|le|el(?: d[ií]a)?) (\d\d?)(?:\.|er)? (?:de )?{month}\b"
            r"(?: (?:de )?(20\d\d))?",
            lambda m: f"on {m[1]} {_FOREIGN_MONTHS[m[2].lower()]} {m[3] or ''}".rstrip(),
        ),
        (
            rf"(?<!dernier )(?<!letzten )(?:(?:{coming}) {weekday}(?: que viene)?"
            rf"|{weekday} prochain)(?! (?:dernier|pasado))",
            lambda m: f"on {_FOREIGN_WEEKDAYS[(m[1] or m[2]).lower()]}",
        ),
        (
            rf"(on|next|this|by) {short}\b\.?",
            lambda m: f"{m[1]} {next(d for d in WEEKDAYS if d[:3].lower() == m[2][:3].lower())}",
        ),
        (r"(?:on )?(?:this|the) (?:up)?coming(?= \w+day)", lambda _: "next"),
        # Beside its date, a weekday adds nothing.
        (
            rf"(?:on |next |this )?(?:{'|'.join(WEEKDAYS)}),? "
            rf"(?={MONTH} \d|the \d\d?[snrt][tdh]|\d\d?\w* (?:of )?{MONTH})",
            lambda _: "on ",
        ),
        (
            rf"the ({_ORDINALS.replace(' ', '|')})(?= of {MONTH})",
            lambda m: f"the {_ORDINALS.split().index(m[1].lower()) + 1}th",
        ),
    ):
        text = pattern(rf"\b(?:{said})").sub(plain, text)
    return text
