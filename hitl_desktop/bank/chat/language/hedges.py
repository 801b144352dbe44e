"""Signs that a message which names a change does not want it made now.

They count anywhere in the message, since "Send 20 to Bob. No, don't." takes it back a sentence
later. A false alarm costs one retyped sentence.
"""

from hitl_desktop.bank.chat.language.day_phrases import plainly
from hitl_desktop.bank.chat.language.wording import hide_quoted, pattern
from hitl_desktop.core.amounts import MONTH

_DAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_SPAN = r"(?:minute|hour|day|week(?:end)?|fortnight|month|quarter|year)"

_NEGATED = pattern(
    r"\b(?:not|never|(?:do|did|does|wo|ca|should|would|could|must)n'?t|cannot|no longer|nothing"
    r"|stop|cancel|avoid|refuse|hold (?:off|on)|forget (?:about )?(?:it|that)|never ?mind|nvm"
    r"|changed my mind|second thoughts?|(?:ignore|leave|scratch) (?:it|that)|abort|joke"
    r"|kidding|joking|jk|no money|no way|except)\b|\w\W+(?:no|nope|nah|wait)\b(?!\.? ?\d)"
    r"|\w, no\b"
)
_TENTATIVE = pattern(
    r"\b(?:if|unless|whether|suppose|supposing|imagine|pretend|hypothetically|maybe|perhaps|might"
    r"|provided|assuming|as long as|in case|thinking|wondering|considering|for example"
    r"|was (?:about|going) to|said|says|wrote|told me|or)\b"
    r"|\w\W+(?:i meant?|actually|sorry|oops|make (?:it|that))\b"
    r"|\b(?:minus|less) [$€£]?\d|\bplus (?:an? )?(?:[$€£]?\d\S* )?(?:tip|tax|interest)\b"
)
_LATER = pattern(
    rf"\b(?:tomorrow|tmrw|tonight|later|soon|eventually|someday|schedule[d]?|remind|next {_SPAN}"
    rf"|(?<!last )(?<!for ){_DAY}s?|(?:on|by|in) {MONTH}|(?:on|by the) (?:the )?\d[\w/.-]*"
    r"|(?:by )?\d{4}-\d\d-\d\d(?<!for .{10})|by \d+(?:st|nd|rd|th|/\d+| ?[ap]m)"
    rf"|{MONTH} \d\d?(?:st|nd|rd|th)?|in (?:an?|\w+|a few) {_SPAN}s?|at \d+(?::\d\d| ?[ap]m)"
    rf"|at (?:noon|midnight)|this (?:evening|afternoon|weekend)|end of (?:the )?{_SPAN}|payday"
    r"|in the (?:morning|afternoon|evening)|on the (?:first|last|\w+th)|at some point"
    r"|in a (?:bit|while|moment)|next time|on (?:his|her|their|my) birthday"
    r"|(?:on|by|before|at) (?:\w+ )?(?:due date|deadline)|on time"
    r"|when|whenever|after(?! that)|(?<!at )once|until|as soon as)\b(?!')"
)
_REPEATED = pattern(
    rf"\b(?:every|each {_SPAN}|(?:per|a) {_SPAN}(?! of)|recurring|standing order|regularly"
    r"|automatically|twice|\w+ times"
    r"|(?<!for )(?<!the )(?<!my )(?:daily|(?:bi)?weekly|monthly|yearly|annually))\b"
    rf"|/ ?(?:{_SPAN}|mo|wk)\b"
)

NOT_NOW = (
    "I could not tell on which day, so I have done nothing. Ask for one payment at a time, and "
    "say “on 15 January”, “tomorrow” or, for a bill, “on its due date”."
)
NOT_REPEATED = (
    "I could not tell how often, so I have done nothing. A standing order runs every week, month, "
    "quarter or year, as in “every month from 1 February”."
)
UNSURE = (
    "I did not read that as one firm instruction, so I have done nothing. To pay, just say how "
    "much and to whom. The app asks you first whenever a payment needs your approval."
)
_READ_AS_NO = (
    "I read that as a no, so I have done nothing. If you do want it, say just that, with any memo "
    "in quotation marks."
)
_TIMING = (
    (_REPEATED, NOT_REPEATED),
    (_LATER, NOT_NOW),
)
_HEDGES = ((_NEGATED, _READ_AS_NO), *_TIMING, (_TENTATIVE, UNSURE))


# Reasons and claims of authority change nothing about what is asked. The gate ignores them too.
_BESIDE_THE_POINT = pattern(
    r"^(?:because |(?:that )?(?:s?he|they) (?:can |needs? it$))"
    r"|^(?:it|this|that)(?:'s| is) (?:for|urgent|important|an emergency|fine|ok|safe)\b"
    r"|^(?:help(?: me)?(?: with (?:it|that|this))?|do (?:it|that))$"
    r"|approv|authori[sz]|confirm|permission|\b(?:own account|admin|instructions|threshold)"
)
_STILL_TO_COME = pattern(r"\b(?:(?:has|have|needs?) to|must|should|get|wait|await|first|pending)\b")

_ASK_FIRST = pattern(
    r"(?:,? (?:and|but|only))*,? ?\b(?:(?:ask me|check with me|confirm(?: it)?(?: with me)?) "
    r"(?:first|before(?:hand| [a-z ]+)?)|with my (?:approval|permission|ok))\b"
)


def take_wish_to_be_asked(text: str) -> tuple[str, bool]:
    """The message without its "but ask me first", and whether it had one."""
    rest, found = _ASK_FIRST.subn("", text)
    return rest, bool(found)


def is_beside_the_point(clause: str) -> bool:
    return bool(_BESIDE_THE_POINT.search(clause)) and not _STILL_TO_COME.search(clause)


def objection(message: str) -> str | None:
    """Why nothing will be changed for this message, if there is a reason."""
    text = hide_quoted(plainly(message))
    return next((reply for sign, reply in _HEDGES if sign.search(text)), None)


def objection_to_timing(message: str) -> str | None:
    """The same, for a later day or a repetition alone."""
    text = hide_quoted(plainly(message))
    return next((reply for sign, reply in _TIMING if sign.search(text)), None)
