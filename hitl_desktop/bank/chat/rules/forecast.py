"""Reads questions about what is coming and what stands out, and about standing orders."""

from hitl_desktop.bank.chat.forecast import schedule_label
from hitl_desktop.bank.chat.language.wording import PAY_VERB, pattern
from hitl_desktop.bank.chat.replies import outcome
from hitl_desktop.bank.chat.results import answer, worded
from hitl_desktop.bank.chat.rules.topics import read_topic
from hitl_desktop.bank.chat.script import Script, ask, use
from hitl_desktop.core.amounts import MONTH, UNCLEAR_CURRENCY, find_amounts

_SCHEDULE = (
    r"(?:standing orders?|schedules?"
    r"|(?:scheduled|weekly|monthly|yearly|recurring) (?:payments?|transfers?))"
)
_PAYS = pattern(rf"{PAY_VERB}\b(?! me\b)")
_AFFORD = pattern(r"\b(?:afford|room (?:in \w+ budget )?for|leisten|permitirme|me permettre)\b")
_PAYDAY = pattern(
    r"\b(?:until|till|before|to) (?:my )?(?:next )?(?:pay ?day|pay ?check|salary|i get paid)\b"
)
_AHEAD = pattern(
    r"\b(?:will (?:i|we|be|my \w+(?: \w+)?) (?:have|be|left|hold|run out|go)|forecast"
    r"|(?:going to|gonna) (?:have|run out|be overdrawn))\b"
    r"(?! (?:to|charged|paid|billed|able|enough))"
)
_OF_MONEY = pattern(r"\b(?:how much|money|balance|left|overdrawn|red|account|checking)\b|^forecast")
_UNTIL = pattern(
    rf"\b(?:(?:end of|in|by) (?P<month>(?:the|this|next) month|{MONTH})(?! \d)"
    r"|(?:on|by) (?P<day>.*\d.*))\b"
)
_WHEN_NEXT = pattern(
    r"when(?:'s| is| are| does| do| will)(?: my| the| our)?(?: next)? (?!i |we |it |they )"
    r"(?!.*\b(?:bills?|invoices?|card)\b)(?:(?P<about>[\w&' -]{2,40}?)(?: payment)? (?:next )?"
    r"(?:due|go(?:ing)? out|com(?:e|ing) (?:in|out)|arrive|(?:be|get) (?:paid|charged|debited))"
    r"|pay ?day)(?: next| again)?|wann ist (?:die |der |das |meine? )?(?P<was>\w+) fällig"
)
_WHY = pattern(
    r"\b(?:why|what made)\b.*\b(?:expensive|so (?:much|high)|(?:spen[dt]|cost) (?:me )?more)\b"
)
_BEYOND_INCOME = pattern(
    r"\bspend(?:ing)? (?:more|less) than (?:what )?(?:i|we) (?:earn|make|bring in)"
    r"|\b(?:within|beyond) (?:my|our) means"
)
_UNUSUAL = pattern(
    r"\b(?:unusual|suspicious|strange|weird|odd|fishy|fraud\w*|unauthori[sz]ed|unexpected"
    r"|duplicated?|double|wrong|hidden) (?:\w+ )?"
    r"(?:charges?|transactions?|payments?|activity|spending|fees|purchases?)"
    r"|\b(?:charged|billed|debited) (?:me )?(?:twice|double)|\bdouble[- ](?:charged|billed)"
    r"|\bdoppelt (?:ab)?ge(?:bucht|zahlt)|\bungewöhnliche|\bcobrado dos veces|\bdébité deux fois"
)
_LIST = pattern(
    r"\bscheduled\b|^(?:(?:show|list|what|which)\b.*|my )(?:standing orders|schedules)\b"
)
_CANCEL = pattern(rf"(?:cancel|stop|end|delete|remove)\b(?P<before>.*?) {_SCHEDULE}\b(?P<after>.*)")
_NOT_A_NAME = pattern(r"\b(?:my|the|our|that|this|to|for|of|an?)\b|'s\b")


def read_forecast(clause: str) -> Script | None:
    if _PAYS.match(clause):
        return None
    if cancel := _CANCEL.fullmatch(clause):
        return _cancel(
            _NOT_A_NAME.sub(" ", f"{cancel['before']} {cancel['after']}").lower().split()
        )
    if _LIST.search(clause):
        return _schedules()
    if when := _WHEN_NEXT.fullmatch(clause):
        return answer("get_forecast", {"about": when["about"] or when["was"] or "salary"})
    for cue, tool in (
        (_UNUSUAL, "find_unusual_charges"),
        (_WHY, "explain_spending"),
        (_BEYOND_INCOME, "explain_spending"),
    ):
        if cue.search(clause):
            return answer(tool, {"period": next(iter(read_topic(clause).periods), None)})
    return _read_forecast(clause)


def _read_forecast(clause: str) -> Script | None:
    amounts, account = find_amounts(clause), read_topic(clause).filters.get("account")
    if _AFFORD.search(clause) and len(amounts) == 1 and amounts[0].value > 0:
        currency = None if amounts[0].currency == UNCLEAR_CURRENCY else amounts[0].currency
        asked = {"cost": amounts[0].value, "currency": currency, "account": account}
        return answer("get_forecast", asked)
    if _PAYDAY.search(clause):
        return answer("get_forecast", {"until": "payday", "account": account})
    if _AHEAD.search(clause) and _OF_MONEY.search(clause):
        until = _UNTIL.search(clause)
        asked = {"until": until and (until["month"] or until["day"]), "account": account}
        return answer("get_forecast", asked)
    return None


def _schedules() -> Script:
    """The bank's own standing orders show only as recurring charges."""
    result = yield from use("list_schedules")
    said = worded("list_schedules", {}, result)
    if result.get("schedules"):
        return said
    return f"{said} {(yield from answer('summarize_spending', {'recurring': True}))}"


def _cancel(words: list[str]) -> Script:
    listed = (yield from use("list_schedules")).get("schedules", [])
    if not listed:
        return "No payment is scheduled in this app. Only your bank can end one that it runs."
    chosen = [e for e in listed if all(w in schedule_label(e).lower() for w in words)]
    if len(chosen) != 1:
        labels = {" ".join(schedule_label(each).split()): each for each in chosen or listed}
        picked = yield from ask("Which one should I cancel?", list(labels))
        if picked not in labels:
            return "Understood, I have cancelled nothing."
        chosen = [labels[picked]]
    reason = "You asked me to cancel it."
    return outcome((yield from use("cancel_schedule", schedule_id=chosen[0]["id"], reason=reason)))
