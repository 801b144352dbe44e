"""Puts a pair of rows into words, and asks whether they are one."""

from collections.abc import Sequence
from datetime import date

from hitl_desktop.bank.formats.statements.questions import Choice, Interview
from hitl_desktop.bank.statements.pairing import Pair
from hitl_desktop.bank.statements.same import Seen, points, reasons
from hitl_desktop.core.money import Money
from hitl_desktop.core.phrases import Phrase, lines, sentences

_MAX_QUESTIONS = 20
_MAX_SHOWN = 5
_MAX_TEXT_CHARS = 120
_CHOICES = (Choice("same", "The same: keep one"), Choice("different", "Different: keep both"))


def taken_as_same(
    pairs: Sequence[Pair], currency: str, interview: Interview, place: str = ""
) -> list[Pair]:
    """The sure ones, and those that the person says are. Many doubts share one question."""
    found, doubts = [e for e in pairs if e.is_sure], [e for e in pairs if e.is_doubtful]
    doubts.sort(key=lambda each: (each.stored[0].day, each.stored[0].key))
    for group in [doubts] if len(doubts) > _MAX_QUESTIONS else [[each] for each in doubts]:
        first = group[0]
        text = Phrase("same.ask_all", count=len(group)) if group[1:] else Phrase("same.ask")
        sides = ("same.stored", first.stored), ("same.new", first.rows)
        shown = [Phrase(code, row=described(rows, currency)) for code, rows in sides]
        excerpt, key = lines([*shown, why(first)]), f"{place}{first.stored[0].key}"
        if interview.decide_once("doubtful", key, text, excerpt, _CHOICES) == "same":
            found += group
    return found


def described(rows: Sequence[Seen], currency: str) -> Phrase:
    def one(row: Seen) -> Phrase:
        day, text = date.fromordinal(row.day), row.text.strip()[:_MAX_TEXT_CHARS]
        return Phrase("same.row", day=day, amount=Money(row.minor, currency), text=text)

    return Phrase(
        "same.rows", rows=(*map(one, rows[:_MAX_SHOWN]), *["…"][: len(rows) > _MAX_SHOWN])
    )


def why(pair: Pair) -> Phrase:
    sides: dict[str, list[Phrase]] = {"same.for_one": [], "same.for_two": []}
    for each in reasons(pair.signs):
        side = "same.for_one" if points(frozenset([each])) > 0 else "same.for_two"
        sides[side].append(Phrase(f"same.{each}"))
    return sentences(Phrase(code, signs=tuple(signs)) for code, signs in sides.items() if signs)
