"""Whether an order is for now, for a later day or not to be carried out at all."""

from datetime import date

from hitl_desktop.bank.chat.intent import IDLE, learned
from hitl_desktop.bank.chat.lexicon import phrases, word_list
from hitl_desktop.bank.chat.meaning import Timing
from hitl_desktop.bank.chat.reading import Reading
from hitl_desktop.bank.chat.replies.text import refusal
from hitl_desktop.bank.chat.spans import Span
from hitl_desktop.core.when.atoms import NAMES
from hitl_desktop.core.when.grammar import time_words
from hitl_desktop.core.when.period import shifted
from hitl_desktop.core.when.read import one_day_of
from hitl_desktop.core.words import Word

_REPEATS = {"week", "month", "quarter", "year"}
_FEW_WORDS = 2
_LEADS = ("on", "in", "by", "at", "from", "starting", "until")


def refuse_hedged(reading: Reading, *lists: str) -> None:
    """Earlier sentences are small talk, and later ones may take an order back."""
    roles = [role for role, _ in reading.slots]
    first = next((n for n, role in enumerate(roles) if role != IDLE), len(roles) - 1)
    start = max((n for n, key in enumerate(reading.keys[:first]) if key in tuple(".?!")), default=0)
    words = [Word(e.key * (e.kind == "word"), e.start, e.end) for e in reading.spans()]
    for index in range(start, len(words)):
        opens = index == 0 and words[0].key in ("no", "wait", "actually", "oops")
        # "No, send 20" corrects, and "No envíes 20" forbids.
        opens &= all(
            e.kind != "word" or not e.key.isalpha() or learned().knows(e)
            for e in reading.spans()[1:2]
        )
        is_label = roles[index] == "when" or (words[index].key == "no" and roles[index] != IDLE)
        if (found := phrases(*lists).at(words, index)) and not (opens or is_label):
            raise refusal(found[1])


def refuse_questions(reading: Reading) -> None:
    """An order is "Could you send 20 to Bob?", and not "Send 20 to Bob?"."""
    if reading.text.rstrip().endswith("?") and not (reading.uses("polite") or reading.courtesies):
        raise refusal("condition")


def timing_of(reading: Reading, *, is_bill: bool = False) -> Timing:
    """Raises `Refusal` for any word of time that it cannot use."""
    reading = _without_small_talk(reading)
    timed = [(e.when, e.text) for e in reading.spans() if e.when and _is_timing(e, reading)]
    words = {each.key for each in reading.spans("when") if not each.when} - word_list("small")
    if not timed and (words & word_list("due") or {"due", "date"} <= {*reading.keys}):
        if not is_bill:
            raise refusal("only_bills")
        return Timing("due")
    left = {span.key for role, span in reading.slots if span.kind == "word" and role != "memo"}
    every = {when.every for when, _ in timed if when.every}
    dated = [(when, text) for when, text in timed if when.kind != "every"]
    if left & word_list("repeats") or len(every) > 1 or every - _REPEATS:
        raise refusal("how_often")
    unread = words or left & NAMES - {"may", "half", "quarter", "day"} or reading.uses("later")
    if unread or len(dated) > 1 + len(every):
        raise refusal("how_often" if every else "which_day")
    start, end, month_end, floor = None, None, False, date.min
    for when, text in dated:
        if len(when.coming) != 1:
            one_day_of(when, text, reading.today)  # It says what is wrong.
        first, last = when.coming[0].first, when.coming[0].last
        if every and when.lead and first != last:
            floor, end = max(floor, first), last if last < date.max else end
        elif start or when.lead == "until" or len({first, last} - {date.min, date.max}) > 1:
            raise refusal("how_often" if every else "which_day")
        else:
            start = one_day_of(when, text, reading.today)
        month_end |= when.kind == "end" and first > date.min
    if every and is_bill:
        raise refusal("only_transfers")
    if every:
        while start and start < floor:  # "Every Friday, starting next week"
            start = shifted(start, min(every), 1)
        return Timing(
            start or (floor if floor > date.min else reading.today),
            min(every),
            end,
            month_end and "month" in every,
        )
    return Timing(start if start != reading.today else None)


def _without_small_talk(reading: Reading) -> Reading:
    """An earlier sentence, such as "Settling up after the trip". A time in it may be any day."""
    cues = (time_words() | word_list("negation") | word_list("later")) - {"after", "before"}
    for each in reading.sentences()[:-1]:
        is_talk = sum(e.kind == "word" for e in each.spans()) > _FEW_WORDS
        if each.spans("amount", "to", "what") or any(e.key in cues for e in each.spans()):
            break
        if any(e.when and _is_timing(e, each) for e in each.spans()):
            if is_talk:
                raise refusal("which_day")
            break
        reading = reading._replace(slots=reading.slots[len(each.slots) :])
    return reading


def _is_timing(span: Span, reading: Reading) -> bool:
    """In "for March rent" or "for dinner last night", a time is part of the memo."""
    when, memo = span.when, reading.spans("memo")
    if when is None or span not in (*memo, *reading.spans(IDLE)):
        return not span.amount or span in reading.spans("when")
    is_possessive = reading.text[span.end : span.end + 1] in ("'", "’")
    is_day = span.text.lower().split()[0] in _LEADS and when.kind not in ("month", "year")
    is_coming = when.is_ahead or (is_day and when.past != when.coming)
    return bool(when.every and span not in memo[:-1]) or (is_coming and not is_possessive)
