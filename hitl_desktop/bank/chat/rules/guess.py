"""Which look-up a question is most likely about, when no phrase of the rules fits it.

Each word counts for one subject, and the reply says that it is a guess.
"""

from typing import Literal

from hitl_desktop.bank.chat.language.wording import pattern
from hitl_desktop.bank.chat.results import answer
from hitl_desktop.bank.chat.rules.topics import ANY_CATEGORY, category_in, read_topic
from hitl_desktop.bank.chat.script import Result, Script

Subject = Literal["bills", "transactions", "balances"]

_SIGNS: dict[Subject, dict[int, str]] = {
    "bills": {
        3: r"bill(?:s|ed|ing)?|premium|tuition|late fees?|to be paid|payment",
        2: r"pay(?:ing)?|mortgage|rent|lease|loan|car note|landlord|plumber|electric\w*|company"
        r"|insurance|utility|statement",
        1: r"date|day|when|next|until|cut-?off|expects?|wants?|amount",
    },
    "transactions": {
        3: r"\w*spent|swipes?|post(?:ed)?|cleared|entry|entries|shell\w* out|going on|ins and outs"
        r"|(?:come|came|gone|went|taken) (?:out|through)",
        2: r"went|gone|been going|hit|used|(?<!be )paid|put(?:ting)?|cost(?:ing)?|gotten|dropped"
        r"|blown?|wasted?|tab|expensive|showing|lately|recent(?:ly)?|latest|so far",
        1: r"card|visa|amex|mastercard|last|past|today|yesterday|this (?:week|month|year)"
        rf"|money|dollars|much|{ANY_CATEGORY}",
    },
    "balances": {
        3: r"spare|in the red|overdra\w+",
        2: r"checking|savings|accounts?|funds|available|remain\w*|withdraw|sitting|cover"
        r"|(?:do|have|what) i (?:\w+ )?(?:have|got)|i (?:currently|still|now) have",
        1: r"money|cash|bank|left|current(?:ly)?|amount|much|debit",
    },
}
_WEIGHED = {
    subject: [(weight, pattern(rf"\b(?:{words})\b")) for weight, words in signs.items()]
    for subject, signs in _SIGNS.items()
}
_MIN_WEIGHT = 3
_OWN = pattern(r"\b(?:i|me|my|im|ive|id|we|our)\b|^(?:how much|how many|what|when)\b")
_WANTS_TOTAL = pattern(r"\b(?:much|many|total|cost\w*|expensive|tab|money|\w*spent|shell\w*)\b")


def weights(text: str) -> dict[Subject, int]:
    return {
        subject: sum(weight * len(set(sign.findall(text.lower()))) for weight, sign in signs)
        for subject, signs in _WEIGHED.items()
    }


def guess_look_up(text: str) -> Script | None:
    weighed = weights(text)
    best = max(weighed, key=lambda subject: weighed[subject])
    is_clear = weighed[best] >= _MIN_WEIGHT and list(weighed.values()).count(weighed[best]) == 1
    return _offered(best, text) if is_clear and _OWN.search(text) else None


def _offered(subject: Subject, text: str) -> Script:
    reply = yield from answer(*_look_up(subject, text))
    return f"I did not understand all of that. If it was about your {subject}:\n\n{reply}"


def _look_up(subject: Subject, text: str) -> tuple[str, Result]:
    if subject == "balances":
        return "get_balance", {}
    if subject == "bills":
        return "list_bills", {"status": "unpaid"}
    return "summarize_spending" if _WANTS_TOTAL.search(text) else "list_transactions", {
        "period": next(iter(read_topic(text).periods), None),
        "category": category_in(text),
    }
