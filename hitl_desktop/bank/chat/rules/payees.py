"""Listing, adding, changing and deleting payees."""

from hitl_desktop.bank.chat.language.wording import EDGE, bare_name, pattern
from hitl_desktop.bank.chat.replies import outcome
from hitl_desktop.bank.chat.results import payee_line, worded
from hitl_desktop.bank.chat.script import Script, ask, say, use
from hitl_desktop.core.amounts import find_amounts
from hitl_desktop.core.iban import find_ibans

_NOUN = r"(?:payee|recipient|contact|beneficiar(?:y|ie))s?"
_MENTION = pattern(rf"\b{_NOUN}\b")
_ADD = pattern(r"(?:add|create|save|register|set up|new)\b")
_UPDATE = pattern(r"(?:update|change|edit|set|correct|fix)\b|(?=.+ has a new )|(?=.+'s new )")
_DELETE = pattern(r"(?:delete|remove|drop|get rid of)\b")
_TRUST = pattern(r"(?:un)?trust \w|(?:mark|make|set) .+ trusted")
_ACCOUNT_WORD = pattern(r"\b(?:iban|account|number|bank details)\b")
_OTHER_THING = pattern(r"\b(?:transactions?|transfers?|payments?|bills?|chats?|limits?|all|every)")
_AROUND_NAME = pattern(
    rf"(?:\b(?:as|to|from|in) )?(?:\b(?:an?|my|the) )?(?:\b(?:new|trusted) )?\b{_NOUN}\b(?: list)?"
    r"|(?:'s)?(?: (?:has|with|whose|and))?(?: (?:a|the|his|her|their))?(?: new)?(?: bank)?"
    r"(?:^| )(?:iban|account(?: number)?|number|details)\b(?: (?:is|to|of|for)\b)?"
    r"|\b(?:called|named)\b|[,:()]| (?:to|with|at|as)\s*$"
)


def read_payee_change(clause: str) -> Script | None:
    ibans = find_ibans(clause)
    number = clause[slice(*ibans[0])] if ibans else None
    text = clause.replace(number, "") if number else clause
    mentioned = bool(_MENTION.search(text))
    if _TRUST.match(text):
        return say("Only you can trust a payee, on the Payees screen. I have no tool for it.")
    if text.lower().startswith("rename "):
        return say("I cannot rename anything. For a payee, add the new name and delete the old.")
    other_thing = _OTHER_THING.search(text) or find_amounts(text)
    if (verb := _DELETE.match(text)) and (mentioned or not other_thing):
        return _change("delete_payee", _name(text[verb.end() :]), None)
    if (verb := _ADD.match(text)) and (mentioned or (number and " to " not in text)):
        return _change("add_payee", _name(text[verb.end() :]), number)
    if (verb := _UPDATE.match(text)) and (mentioned or number or _ACCOUNT_WORD.search(text)):
        return _change("update_payee", _name(text[verb.end() :]), number)
    return None


def _name(text: str) -> str:
    return bare_name(" ".join(_AROUND_NAME.sub(" ", text.strip()).split()))


def _change(tool: str, name: str, number: str | None) -> Script:
    name = name or bare_name((yield from ask("What is the payee's name?")))
    if name and number is None and tool != "delete_payee":
        answer = yield from ask(f"What is the IBAN for {name}?")
        ibans = find_ibans(answer)
        number = answer[slice(*ibans[0])] if ibans else answer.strip(EDGE)
        if not any(map(str.isdigit, number)):
            return "I need an IBAN for that, so I have changed nothing."
    if not name:
        return "I need a name for that, so I have changed nothing."
    reason = f"You asked me to {tool.removesuffix('_payee')} the payee {name}."
    return outcome((yield from use(tool, name=name, account_number=number, reason=reason)))


def listed(clause: str) -> Script:
    result = yield from use("list_payees")
    words = f" {clause.casefold()} ".replace("'s ", " ")
    named = [each for each in result.get("payees", []) if f" {each['name'].casefold()} " in words]
    return payee_line(named[0]) if len(named) == 1 else worded("list_payees", {}, result)
