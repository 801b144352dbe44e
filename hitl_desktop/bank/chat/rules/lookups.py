"""Which look-up a clause asks for. The first cue that fits decides, so the surest come first."""

from collections.abc import Callable

from hitl_desktop.bank.chat.language.wording import pattern
from hitl_desktop.bank.chat.rules import accounts, bills, payees, spending
from hitl_desktop.bank.chat.rules.guess import guess_look_up, weights
from hitl_desktop.bank.chat.script import Script

_ACCOUNT = r"(?:accounts?|acc|savings|checking|bank)"
_FUNDS = r"(?:money|cash|funds|dollars|bucks|dough|amount|total)"
# Questions about the bank's products and rules hold many of the same words.
_NOT_A_LOOK_UP = pattern(
    r"\b(?:credit (?:limit|score)|(?:interest|exchange) rates?|apr\b|routing|rewards?|points|pin\b"
    r"|declined|rejected|frozen|freeze|blocked|lost|stolen|report a|checkbooks?|minimum payment"
    r"|(?:foreign|international) (?:\w+ )?fees?|will i be charged|(?:open|close) (?:an?|my) "
    r"|password|(?:change|update|cancel|reset|link) my |shopping list"
    r"|how (?:do i|to) (?!\w+ (?:out|when)))"
)
_BALANCE = pattern(r"balance|afford|enough|sufficient|to spend|iban|number|worth")
_CUES: list[tuple[Callable[[str], Script], str]] = [
    (payees.listed, r"\b(?:payee|recipient|contact|beneficiar(?:y|ie))s?\b|\baddress book\b"),
    (payees.listed, r"\bwho(?:m)? can i (?:pay|send)|\btrusted\b|\w's (?:iban|number|details)"),
    (payees.listed, r"(?<!\bwhat)(?<!\bhow)(?<!\bthere)'s account(?: number)?$"),
    (accounts.balances, r"\b(?:afford|enough|sufficient)\b|\bcan i (?:still )?spend\b"),
    (accounts.balances, r"\b(?:left|available|have) to spend\b"),
    (spending.answer_question, spending.RECURRING.pattern),
    (spending.answer_question, r"\bspen(?:t|d|ding)\b|\bhow much (?:was|were|did)\b"),
    (bills.listed, r"\b(?:bills?|invoices?|(?:over)?due|outstanding|unpaid|owe[ds]?|owing)\b"),
    (bills.listed, r"\b(?:upcoming|coming up|deadline|needs? paying|(?:be|get) paid by)\b"),
    (bills.listed, r"\b(?:have|need|left|supposed|got|time|day|date) to (?:pay|be paid)\b"),
    (
        accounts.balances,
        r"\bbalances?\b|\baccounts\b|\bnet worth\b|\bmy (?:\w+ )?(?:iban|account number)",
    ),
    (
        accounts.balances,
        r"\b(?:am i|are we) (?:broke|rich|overdrawn|in the red)|\b(?:rich|broke) am i",
    ),
    (
        accounts.balances,
        r"\bhow (?:much|many) (?:\w+ )?(?:(?:do|have) (?:i|we) (?:\w+ )?(?:have|got|saved?)|i have"
        r"|i'?ve got|(?:is|are) (?:\w+ )?(?:in|on|left|there|available)|in|left|remains)\b"
        r"|\bwhat (?:is|do i have|have i got) (?:left|in)\b|\bhow much money$",
    ),
    (
        accounts.balances,
        rf"\bavailable {_FUNDS}|\b{_FUNDS} (?:available|left)|\bdo i have (?:any )?money$"
        rf"|\b{_FUNDS} (?:\w+ ){{0,2}}(?:in|on|within) (?:my|the|our) (?:\S+ ){{0,3}}{_ACCOUNT}\b",
    ),
    (spending.answer_question, f"{spending.TOTAL.pattern}|{spending.HISTORY.pattern}"),
    (
        bills.listed,
        r"\b(?:when|what (?:day|date)|how (?:long|soon|many days))\b(?!.*\b(?:did|was|last)\b)"
        r".*\b(?:pay|payment|paid|money|rent|mortgage)\b|\bbill(?:ed|ing) me\b",
    ),
    (
        spending.answer_question,
        r"\b(?:purchased|bought|buying|charge[ds]?|charging|withdr[ae]w(?:n|als?)|debits"
        r"|paid (?:for|at|to)|expenditures?|did i (?:\w+ )?(?:buy|get|order|use)"
        r"|(?:items?|things) (?:\S+ ){0,4}(?:on|hit) my)\b",
    ),
    (
        accounts.balances,
        r"\b(?:what|how|is|are|do|does|can|could|will|check|show|see|view|tell)\b.*"
        r"\b(?:my|our) (?:\S+ ){0,3}(?:account|savings|checking|funds)\b"
        r"|^(?:(?:show|check|see|view|what about|how about|how(?:'s| is| are))(?: me)? )?(?:my )?"
        r"(?:savings|checking|account|money|funds)(?: account)?$",
    ),
]
_COMPILED = [(script, pattern(cue)) for script, cue in _CUES]


def read_look_up(clause: str) -> Script | None:
    script = next((script for script, cue in _COMPILED if cue.search(clause)), None)
    if script is None or _NOT_A_LOOK_UP.search(clause):
        return None
    # An account is named in questions of every kind.
    weighed = weights(clause)
    is_outweighed = max(weighed.values()) > weighed["balances"] and not _BALANCE.search(clause)
    return None if script is accounts.balances and is_outweighed else script(clause)


def read_guess(text: str) -> Script | None:
    return None if _NOT_A_LOOK_UP.search(text) else guess_look_up(text)


def is_about_bills(clause: str) -> bool:
    return next((script for script, cue in _COMPILED if cue.search(clause)), None) is bills.listed
