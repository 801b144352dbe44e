"""Questions about spending and history, and corrections of a category."""

import re
from datetime import date

from hitl_desktop.bank.chat.language.names import Names
from hitl_desktop.bank.chat.language.wording import PAY_VERB, bare_name, pattern
from hitl_desktop.bank.chat.replies import outcome
from hitl_desktop.bank.chat.results import answer, in_against_out
from hitl_desktop.bank.chat.rules.topics import (
    ANY_CATEGORY,
    Topic,
    category_named,
    read_topic,
    whole_number,
)
from hitl_desktop.bank.chat.script import Result, Script, Step, ask, say, use
from hitl_desktop.bank.spending.categories import CATEGORIES, merchant_key
from hitl_desktop.bank.spending.periods import period_before, read_period
from hitl_desktop.bank.tools.spending.selection import Selection
from hitl_desktop.core.amounts import find_amounts

_LISTED_ROWS = 10
_MAX_ROWS = 50
_MAX_CATEGORIES = 5
_MAX_STEPS_BACK = 60

RECURRING = pattern(
    r"\b(?:subscriptions?|subscribed|memberships|(?:recurring|regular|repeating|monthly|fixed)"
    r" (?:charges|payments|costs|bills|transactions)|recurring|standing orders|direct debits"
    r"|pay(?:ing)?(?: for)? (?:every|each) month)\b"
)
TOTAL = pattern(
    r"\b(?:spen[dt]|spending|expenses|outgoings|income|earn(?:ed|ings)?|breakdown|categories"
    r"|(?:biggest|top) category|merchants|money (?:go|went|going|gone|in|out)|came in|compared?)\b"
    r"|\bhow much\b.*\b(?:on|at|for|paid|made?|make|came|come|cost|costing|receive[d]?|went|go)\b"
    r"|\bhow much (?:\w+ )?(?:did|have|do|has|was|were)\b|\bwhat did \w+ cost\b|^total\b"
)
HISTORY = pattern(
    r"\b(?:transactions?|history|activity|purchases?|payments|transfers|charges|deposits"
    r"|(?:^|my |a |the )statement|(?:last|latest|recent|biggest|largest)"
    r" (?:\w+ )?(?:payment|transfer|expense))\b"
    r"|^(?:when |what |who |whom )?(?:did|have) (?:i|we) (?:already |last |ever )?"
    r"(?:pay|paid|sen[dt]|buy|bought|get paid|been paid)\b|^(?:search|find|look (?:up|for)) "
    r"|^(?:am i|are we|do i|do we) (?:still )?(?:pay(?:ing)?|(?:being|get(?:ting)?) charged) for "
    r"|^who (?:has )?(?:paid|sent) me\b|^what (?:went|came|has gone) out\b"
    r"|\beverything (?:from|at) |\bwhat i bought\b|\b(?:each one|one by one|dates and amounts)\b"
    r"|^(?:did|has) \w+ (?:pay|paid|sen[dt]) me\b|^(?:did|has) my \w+ (?:arrived?|come)\b"
)
QUESTIONS = (TOTAL, HISTORY)
_ONE_BY_ONE = pattern(
    r"\b(?:biggest|largest|highest|top \w+) (?:\w+ )?"
    r"(?:transaction|purchase|payment|charge|transfer|expense\b)"
    r"|\b(?:\d+ (?!late|new|old|earli|small|cheap|low|inter)\w{3,}est"
    r"|priciest|costliest|most expensive(?! (?:month|categor)))\b"
)
_MONEY_IN = pattern(
    r"\b(?:income|earn\w*|receive[d]?|(?:came|come|coming|money|took) in|(?:get|got|been) paid"
    r"|deposits|(?:pay|paid|sen[dt]) me|(?:i|we) ma[kd]e)\b"
)
_ONLY_MONEY_IN = pattern(rf"^(?!.*\b(?:spen[dt]|out\b|than|tax|insur)).*(?:{_MONEY_IN.pattern})")
_WHEN = pattern(r"\b(?:when|wh(?:at|ich) da(?:y|te)) (?:did|was) i\b")
_MONEY_OUT = pattern(
    r"\b(?:purchases?|buy|bought|pay|paid|payments?|charges?|expenses?|sen[dt])\b"
    r"|\b(?:went|came|gone) out\b"
)
_RELATIVE = pattern(r"\b(?:before|after|until|since|today|may i)\b|\w's\b")
_GROUPED = pattern(
    r"\b(?:(?:by|per|each|which) (month|category|merchant|store|shop|account)s?|on average"
    r"|monthly (?:totals|breakdown|figures))\b"
)
_GROUPS = [
    (
        pattern(
            r"\b(?:by|per|each|every|a|which|what) month\b|\b(?:monthly|trend|over time|average)"
        ),
        "month",
    ),
    (pattern(r"\b(?:merchants?|shops?|stores?|who|whom)\b"), "merchant"),
    (pattern(r"\b(?:by|per|each|which) account"), "account"),
    (pattern(r"\bcategor(?:y|ies)\b"), "category"),
]
_COMPARES = pattern(r"\b(?:compared?|comparison|vs|versus|than|against)\b")
_FOLLOW_UP = pattern(r"(?:what|how) about |(?:in|on|at|for|by|per|last|this|since|only) ")
_MORE = pattern(r"(?:show )?(?:me )?(?:more|next(?: page)?|older)")
_THOSE = pattern(
    r"(?:show|list|see|what (?:are|were))(?: me)?(?: all)? (?:those|them|these)(?: \w+)?"
)
_THEIR_TOTAL = pattern(
    r"(?:how much|what) (?:is|was|does) that (?:in total|altogether|add up to)|total"
)
_BEFORE = pattern(
    r"(?:(?:what|how) about )?(?:in |for )?"
    r"(?:the|(?P<count>\w+)) (?P<unit>day|week|month|quarter|year)s? (?:before(?: that)?|earlier)"
)
_OTHER_TOPIC = pattern(r"\b(?:balances?|bills? (?:are|is)|due|payees|my bills)\b")
_PAYS = pattern(rf"{PAY_VERB}\b")
_AGAINST_INCOME = pattern(
    r"\bsaved?\b|\b(?:than|vs\.?|versus|against|and) (?:what )?(?:i |we |my )?"
    r"(?:earn|ma[kd]e|income|spen[dt]|expenses|bring in|comes? in)"
)
_RECATEGORIZE = pattern(
    r"(?:(?P<sure>(?:re-?)?categori[sz]e|(?:re)?classify)|mark|label|tag|file|put|move|count|treat"
    r"|change|set) (?P<merchant>.+?)(?: (?:as|under|to|into|in) (?P<category>(?:(?! to ).)+))?"
)
_BELONGS = pattern(
    r"(?!(?:what|which|how|where|who|this|that|it|there|he|she|they|my|i|we|you)\b)"
    r"(?!.* is a transfer$)(?P<merchant>.+?) "
    r"(?:is|are|should be|belongs?|counts?|goes)(?: (?:actually|really|always))?"
    r"(?: (?:in|under|as|to|an?))? "
    rf"(?P<category>{'|'.join(CATEGORIES)}|subscription)"
)
_AROUND_MERCHANT = pattern(
    r"^(?:(?:all|my|the|of|category|for|transactions|purchases|payments|charges|from|at|to) )+"
    r"|(?:'s)?(?: (?:transactions?|purchases?|payments?|charges?|category))+$"
)


def read_correction(clause: str, names: Names) -> Script | None:
    match = _RECATEGORIZE.fullmatch(clause) or _BELONGS.fullmatch(clause)
    if match is None:
        return None
    said = bare_name(match["category"] or "").removesuffix(" category")
    merchant = _AROUND_MERCHANT.sub("", match["merchant"]).strip('"')
    category = category_named(said) or (said if names_a_shop(clause, names) else None)
    if match.groupdict().get("sure") or (category and not merchant.lstrip("$€£")[:1].isdigit()):
        return _correct(merchant, category)
    return None


def names_a_shop(clause: str, names: Names) -> bool:
    """Whether it puts a merchant of the history somewhere, which can then only be a category."""
    match = _RECATEGORIZE.fullmatch(clause)
    if match is None or not match["category"] or find_amounts(clause):
        return False
    shop, place = _AROUND_MERCHANT.sub("", match["merchant"]), bare_name(match["category"])
    keys = [merchant_key(each, "") for each in (shop, place)]
    people = {merchant_key(each, "") for each in (*names.accounts, *names.payees)}
    return people.isdisjoint(keys) and any(f" {keys[0]} " in f" {e} " for e in names.merchants)


def answer_question(clause: str) -> Script:
    asks_total = TOTAL.search(clause) and not _ONE_BY_ONE.search(clause)
    if RECURRING.search(clause) and clause.lower().startswith(("cancel", "stop", "end ")):
        return say("I cannot cancel a subscription: only its provider can.")
    if RECURRING.search(clause) and not (asks_total and read_topic(clause).periods):
        return _summarize({"recurring": True})
    if asks_total:
        return _summarize_each(clause, _summary_arguments(clause, read_topic(clause)))
    return _list(_list_arguments(clause, read_topic(clause)))


def refined(text: str, tool: str, arguments: Result, *, wants_rows: bool) -> tuple[str, Result]:
    """Someone else's reading of a question, with the bounds, order or grouping that it names."""
    topic = read_topic(text)
    is_range = " ".join(topic.periods).startswith("since ")
    is_relative = arguments.get("compare_with") or (not is_range and _RELATIVE.search(text))
    if len(topic.periods) == 1 and not is_relative:
        arguments = arguments | {"period": topic.periods[0]}
    if tool == "summarize_spending" and _ONLY_MONEY_IN.search(text):
        arguments = arguments | {"direction": "in"}
    is_summary = TOTAL.search(text) or RECURRING.search(text) or arguments.get("recurring")
    wants_rows |= bool((HISTORY.search(text) or _WHEN.search(text)) and not is_summary)
    if topic.bounds or _ONE_BY_ONE.search(text) or (wants_rows and tool != "list_transactions"):
        own = _list_arguments(text, topic)
        kept = {name: arguments[name] for name in arguments.keys() & Selection.model_fields.keys()}
        if tool != "list_transactions" and (topic.bounds or not wants_rows):  # Nor its category.
            named = map(category_named, re.findall(rf"(?i)\b(?:{ANY_CATEGORY})\b", text))
            if kept.get("category") not in named:
                kept["category"] = topic.filters.get("category")
        if len(topic.periods) == 1:
            kept["period"] = topic.periods[0]
        kept |= topic.bounds | {name: own[name] for name in ("order", "limit")}
        return "list_transactions", {name: each for name, each in kept.items() if each is not None}
    grouped = _GROUPED.search(text)
    if tool == "summarize_spending" and grouped and not arguments.get("recurring"):
        group = _group(grouped[0]) or "month"
        # To group by category is not to pick one.
        picked = ("category", "merchant") if group == "category" else (group,)
        kept = {k: v for k, v in arguments.items() if k not in picked or _is_said(v, text)}
        return tool, kept | {"group_by": group}
    return tool, arguments


def _is_said(value: object, text: str) -> bool:
    return str(value).casefold() in text.casefold()


def read_bare_topic(text: str) -> Script | None:
    """A question with no verb, such as "rent in May"."""
    topic = read_topic(text)
    return _summarize(_summary_arguments(text, topic)) if "category" in topic.filters else None


def only_points_back(clause: str) -> bool:
    return bool(_THOSE.fullmatch(clause) or _BEFORE.fullmatch(clause))


def read_follow_up(clause: str, previous: Step) -> Script | None:
    """A clause that changes one part of the last question: "and last month?", "show me those"."""
    if previous.tool not in ("summarize_spending", "list_transactions"):
        return None
    kept = dict(previous.arguments)
    page, is_list = kept.pop("page", 1), previous.tool == "list_transactions"
    shared = {name: kept[name] for name in kept.keys() & Selection.model_fields.keys()}
    if is_list and _MORE.fullmatch(clause) and isinstance(page, int):
        return _list(kept | {"page": page + 1})
    if _THOSE.fullmatch(clause) and not kept.get("recurring"):
        return _list({"direction": previous.result.get("direction")} | shared)
    if _THEIR_TOTAL.fullmatch(clause):
        return _summarize(shared)
    if before := _BEFORE.fullmatch(clause):
        period, steps = previous.result.get("period"), whole_number(before["count"] or "") or 1
        for _ in range(min(steps, _MAX_STEPS_BACK)):
            period = _period_before(period, before["unit"].lower())
        if period is None or steps > _MAX_STEPS_BACK:
            return say(f"I cannot tell which {before['unit']} you mean. Name it, as in “March”.")
        kept.pop("compare_with", None)
        return answer(previous.tool, kept | {"period": period})
    topic = read_topic(clause)
    is_own_question = TOTAL.search(clause) or HISTORY.search(clause) or _OTHER_TOPIC.search(clause)
    is_bare = _FOLLOW_UP.match(clause) or _is_only_topic(clause, topic)
    if is_own_question or not is_bare:
        return None
    if topic.filters.keys() & {"category", "merchant"}:
        kept = {name: kept[name] for name in kept.keys() - {"category", "merchant"}}
    kept |= topic.filters | ({"period": topic.periods[0]} if topic.periods else {})
    if is_list:
        return _list(kept | topic.bounds)
    kept.pop("recurring", None)
    return _summarize(kept | ({"group_by": group} if (group := _group(clause)) else {}))


def _is_only_topic(clause: str, topic: Topic) -> bool:
    names_one = topic.periods or "category" in topic.filters
    return bool(names_one) and "merchant" not in topic.filters and not _PAYS.match(clause)


def _period_before(shown: object, unit: str) -> str | None:
    """`shown` is a period as a result words it, which always has its year."""
    period = read_period(str(shown), date.max) if shown else None
    before = period and period_before(period, unit)
    return str(before) if before else None


def _group(clause: str) -> str | None:
    return next((name for sign, name in _GROUPS if sign.search(clause)), None)


def _summary_arguments(clause: str, topic: Topic) -> Result:
    periods = list(topic.periods)
    if _COMPARES.search(clause) and len(periods) < 2 and not _sets_in_against_out(clause):
        # "More than last month" sets this month against it.
        unit = periods[0].split()[-1] if periods else "month"
        is_calendar_unit = unit in ("week", "month", "quarter", "year")
        periods = [f"this {unit}", f"last {unit}"] if is_calendar_unit else periods
    incoming = _MONEY_IN.search(clause) or topic.filters.get("category") == "income"
    return topic.filters | {
        "period": periods[0] if periods else None,
        "compare_with": periods[1] if len(periods) > 1 else None,
        "direction": "in" if incoming else None,
        "group_by": _group(clause),
    }


def _list_arguments(clause: str, topic: Topic) -> Result:
    largest = _ONE_BY_ONE.search(clause)
    outgoing = "out" if _MONEY_OUT.search(clause) else None
    only_one = re.search(r"(?i)\b(?:last|latest) (?:transaction|payment|purchase)\b", clause)
    return (
        topic.filters
        | topic.bounds
        | {
            "period": topic.periods[0] if topic.periods else None,
            "direction": "in" if _MONEY_IN.search(clause) else outgoing,
            "order": "largest" if largest else None,
            "limit": min(max(topic.number or (1 if only_one else _LISTED_ROWS), 1), _MAX_ROWS),
        }
    )


def _sets_in_against_out(clause: str) -> bool:
    both = _MONEY_IN.search(clause) or re.search(r"(?i)\bsaved?\b", clause)
    return bool(both and _AGAINST_INCOME.search(clause))


def _summarize_each(clause: str, arguments: Result) -> Script:
    """Two questions in one: "groceries and dining", or "am I spending more than I earn?"."""
    categories = list(map(category_named, re.split(r",? and |, ", arguments.get("merchant", ""))))
    variants: list[Result] = [{}]
    if all(categories):
        variants = [{"merchant": None, "category": each} for each in categories[:_MAX_CATEGORIES]]
    elif _sets_in_against_out(clause):
        return (yield from in_against_out(arguments))
    replies = []
    for variant in variants:
        replies.append((yield from _summarize(arguments | variant)))
    return "\n\n".join(replies)


def _summarize(arguments: Result) -> Script:
    return answer("summarize_spending", arguments)


def _list(arguments: Result) -> Script:
    return answer("list_transactions", arguments)


def _correct(merchant: str, category: str | None) -> Script:
    if merchant.lower() in ("it", "that", "this", "them", "those", "these"):
        return "Name the merchant, as in “Put Costco under shopping”."
    if category is None:
        question = f"Which category is {merchant}? One of: {', '.join(CATEGORIES)}."
        category = category_named((yield from ask(question)).strip("."))
    if category is None:
        return "That is not one of the categories, so I have changed nothing."
    result = yield from use("categorize_transactions", merchant=merchant, category=category)
    return outcome(result)
