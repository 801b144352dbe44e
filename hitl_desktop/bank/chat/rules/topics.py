"""What a question about transactions is limited to: periods, a category, a merchant, an account."""

import re
from dataclasses import dataclass

from hitl_desktop.bank.chat.language.wording import pattern
from hitl_desktop.bank.chat.script import Result
from hitl_desktop.core.amounts import MONTH, find_amounts

_SAID_AS = {
    "groceries": "grocery|grocery shopping|food shopping|supermarkets?|food",
    "dining": "dining out|eating out|eat out|restaurants?|take-?out|takeaways?|meals",
    "transport": "transportation|commuting|gas|fuel|petrol|car",
    "housing": "rent|mortgage|home",
    "utilities": "utility|utility bills|bills",
    "subscriptions": "subscription|streaming",
    "shopping": "clothes|clothing",
    "health": "health ?care|medical|medicine|fitness",
    "entertainment": "fun|going out|leisure|movies",
    "travel": "travell?ing|trips|holidays?|vacations?|flights|hotels",
    "insurance": "insurances",
    "cash": "atms?|cash withdrawals|withdrawals",
    "fees": "bank fees|bank charges",
    "taxes": "tax",
    "income": "salary|wages",
    "transfer": "transfers|own transfers",
    "other": "uncategori[sz]ed|misc|miscellaneous",
}
ANY_CATEGORY = "|".join(f"{name}|{said}" for name, said in _SAID_AS.items())
ANY_PERIOD = rf"(?:(?:this|last) (?:week|month|year)|today|yesterday|{MONTH})"
_CATEGORY = pattern("|".join(f"(?P<{name}>{name}|{said})" for name, said in _SAID_AS.items()))

_DAY = r"\d\d?(?:st|nd|rd|th)?\b"
_DATE = (
    rf"(?:(?:{MONTH} {_DAY}|{_DAY} (?:of )?{MONTH})(?:,? 20\d\d)?"
    rf"|\d{{4}}-\d\d(?:-\d\d)?|(?:(?:last|this) )?(?:{MONTH}|q[1-4])"
    r"(?: (?:of )?20\d\d| last year)?"
    r"|(?:19|20)\d\d|today|yesterday|(?:this|current|last|previous) (?:week|month|quarter|year))"
)
_PERIOD = pattern(
    r"(?:\b(?:in|during|for|over|from|between|on|of) )?(?:the )?(?<![\w$€£])(?P<period>"
    r"(?:last|past) (?P<count>\w+) (?:day|week|month|year)s|past (?:week|month|year)"
    r"|(?:last|this) weekend"
    r"|recently|lately|(?P<back>\w+) (?:day|week|month|year)s? ago"
    rf"|(?<=between ){_DATE} and {_DATE}|(?<=from ){_DATE} (?:to|until|through) {_DATE}"
    rf"|since {_DATE}|{_DATE}|year to date|ytd|all time|ever)\b(?:'s)?"
)
_ACCOUNT = pattern(
    r"(?:\b(?:from|in|on|for|of|out of|with) (?:my |the )?"
    r"(?!(?:my|the|our) |bank account)(?P<named>[\w-]+(?: [\w-]+)??) account"
    r"|(?:\b(?:from|in|on|for|of|out of|to|into) )?(?:my )?\b(?P<plain>checking|savings)"
    r"(?: account)?"
    r"|\b(?:on|with|from|using) my (?P<card>(?:[\w-]+ ){1,2}?card|visa|mastercard|amex))\b"
)
_BOUND = pattern(r"\b(?:(?P<min>over|above|(?:more|larger|bigger) than|at least)|under|below"
                 r"|(?:less|smaller) than|at most) (?=\S*\d)")  # fmt: skip
_PRICE = r"(?:[$€£]\d[\d,.]*\b|\d[\d,.]* (?:dollars|bucks|euros?|pounds))"
_BETWEEN = pattern(rf"\bbetween ([$€£]?\d[\d,.]*(?: \w+)??) and ({_PRICE})")
_OR_MORE = pattern(
    rf"({_PRICE}|\b\d[\d,.]*) (?:or|and) (?:(?P<more>more|over|up|above)|less|under)\b"
)
_COUNTED = pattern(r"\b(?:last|latest|top|first|recent|my|the|show|list|me) (?=(\w+)(?: |$))")
# The words of the question itself. What remains names a category or a merchant.
_ASKING = pattern(
    r"(?<![\w'&-])(?:how|much|many|often|what|which|where|when|who|whom|did|do|does|have|has|had"
    r"|is|are|was|were|am|been|i|i've|i'm|we|me|my|our|us|the|a|an|any|all|of|on|at|for|to|in|into"
    r"|from|with|by|per|each|every|and|about|so|far|up|out|down|it|that|there|this|can|could|you"
    r"|show|list|tell|give|see|view|get|got|find|search|display|check|look|know|want|need|let"
    r"|spen[dt]|spending|spends|pay|paid|paying|sen[dt]|go|goes|going|gone|went|costs?|costing"
    r"|buy|bought|earn|earned|earnings|make|made|receive|received|came|come|coming|income|money"
    r"|blow|blew|use|used|expenses?|outgoings|total|overall|altogether|average|usually|sum"
    r"|summary|summari[sz]e|break|breakdown|overview|report|compared?|comparison|vs\.?|versus|than"
    r"|against|more|less|most|top|biggest|largest|highest|expensive|last|latest|recent|recently"
    r"|lately|oldest|first|few|time|times|transactions?|payments?|purchases?|charges?|transfers?"
    r"|deposits?|history|activity|statement|category|categories|merchants?|shops?|stores?|month"
    r"|months|monthly|accounts?|already|yet|through|happened|trend|over|chart|graph|saved?|arrived?"
    r"|still|charged|pull|bring|everything|new|too|just|kind|stuff|items?|things|review|like|would"
    r"|telling|put|purchased|buying|amount|be|if|whether"
    r"|(?:billing |current )?(?:period|cycle)|current|debits|place|taken|took)(?![\w'&-])|[,:?]"
)


@dataclass(frozen=True, slots=True)
class Topic:
    periods: tuple[str, ...]
    filters: Result
    """Arguments that both `list_transactions` and `summarize_spending` take."""
    bounds: Result
    number: int | None
    """The 5 of "my last 5 transactions"."""


def category_named(text: str) -> str | None:
    match = _CATEGORY.fullmatch(text)
    return match.lastgroup if match else None


def category_in(text: str) -> str | None:
    named = re.search(rf"(?i)\b(?:{ANY_CATEGORY})\b", text)
    return category_named(named[0]) if named else None


def _subject_filter(subject: str) -> Result:
    if category := category_named(subject):
        return {"category": category}
    return {"merchant": re.sub(r"(?i) bills?$", "", subject)}


def read_topic(clause: str) -> Topic:
    text, bounds = _take_bounds(clause)
    periods = tuple(map(_period, _PERIOD.finditer(text)))
    text = _PERIOD.sub(" ", text)
    filters: Result = {}
    if account := _ACCOUNT.search(text):
        filters["account"] = account["named"] or account["plain"] or account["card"]
        text = text.replace(account[0], " ")
    number = None
    for counted in _COUNTED.finditer(text):
        if (number := whole_number(counted[1])) is not None:
            text = text[: counted.start(1)] + text[counted.end(1) :]
            break
    for amount in reversed(find_amounts(text)):
        if amount.currency or not text[amount.end :].strip():  # "Did I pay Bob 20?"
            text = text[: amount.start] + text[amount.end :]
    phrase = re.search(r"(?i)\b(?:eat(?:ing)?|dining|going) out\b", text)
    if subject := phrase[0] if phrase else _subject(text):
        filters |= _subject_filter(subject)
    return Topic(periods, filters, bounds, number)


def _subject(text: str) -> str:
    """From the first word that is not part of the question to the last: "Bank of America"."""
    blanked = _ASKING.sub(lambda word: " " * len(word[0]), text)
    start, end = len(blanked) - len(blanked.lstrip()), len(blanked.rstrip())
    # In "blow too much dough on donuts", the preposition marks it.
    if marked := re.search(r"(?i) (?:on|at|for) (?=\S)", text[start:end]):
        return _subject(text[start + marked.end() : end])
    return " ".join(text[start:end].strip('"').split())


def _period(match: re.Match[str]) -> str:
    count = match["count"] or match["back"]
    if count is None:
        return match["period"].lower()
    number = {"a": 1, "couple": 2, "few": 3}.get(count.lower()) or whole_number(count)
    return match["period"].lower().replace(count.lower(), str(number or count), 1)


def whole_number(word: str) -> int | None:
    amounts = find_amounts(word)
    return int(amounts[0].value) if amounts else None


def _take_bounds(text: str) -> tuple[str, Result]:
    bounds: Result = {}
    text = _OR_MORE.sub(lambda m: f"at {'least' if m['more'] else 'most'} {m[1]}", text)
    text = _BETWEEN.sub(r"at least \1 at most \2", text)
    for match in reversed(list(_BOUND.finditer(text))):
        rest = text[match.end() :]
        if (amounts := find_amounts(rest)) and amounts[0].start == 0:
            size = abs(amounts[0].value)
            is_negated = bool(re.search(r"(?i)\b(?:nothing|none|not?) $", text[: match.start()]))
            bounds["min_amount" if bool(match["min"]) != is_negated else "max_amount"] = (
                f"{size:f}" if size else None
            )
            text = text[: match.start()] + rest[amounts[0].end :]
    return text, bounds
