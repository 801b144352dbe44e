"""Whether a message touches a tool's subject at all.

Asked for something that no tool does, a small model often calls the nearest one. The cues are
broad, since they only catch a call that is plainly beside the point.
"""

from hitl_desktop.bank.chat.language.names import Names
from hitl_desktop.bank.chat.language.tokens import ACCOUNT, PAYEE, tokenize
from hitl_desktop.bank.chat.language.wording import PAY_VERB, pattern
from hitl_desktop.bank.chat.rules.topics import ANY_CATEGORY
from hitl_desktop.core.amounts import MONTH

ENGLISH = pattern(r"\b(?:i|my|the|is|what|you|for|of|please|and|can|off|that|with)\b")
_MONEY = r"[$€£]|\b(?:money|cash|funds|dollar|buck|euro|pound|pa[iy]|owe|bill|invoice|rent)"
_PAYING = pattern(rf"{_MONEY}|\b(?:{PAY_VERB}|tr\w*s\w*fer|square)|\d to [^\W\d]")
_PAYEES = pattern(r"\b(?:payee|contact|recipient|benefici|iban|add|sav|new|remov|delet|who|pay)")
_LOOKING_UP = pattern(
    rf"{_MONEY}|\b(?:much|many|total|balance|account|bank|card|afford|enough|broke|rich|left|have"
    r"|spen|cost|bu[yi]|bought|purchas|charg|trans|activit|histor|statement|expen|earn|due|late"
    rf"|withdr|deposit|debit|subscri|recur|went|came|last|recent|today|week|month|year|{MONTH}"
    rf"|when|how long|figure|amount|wants|{ANY_CATEGORY})"
)
_CUES = {
    **dict.fromkeys(("transfer_money", "pay_bill"), _PAYING),
    **dict.fromkeys(("list_payees", "add_payee", "update_payee", "delete_payee"), _PAYEES),
    **dict.fromkeys(("get_balance", "list_bills"), _LOOKING_UP),
    **dict.fromkeys(("list_transactions", "summarize_spending"), _LOOKING_UP),
}


def is_beside_the_point(tool: str, text: str, names: Names) -> bool:
    """There are no cues for other languages, or for a person's own tools."""
    if tool not in _CUES or not ENGLISH.search(text) or _CUES[tool].search(text):
        return False
    billers = {word.casefold() for bill in names.bills for word in bill.split() if word.isalpha()}
    return not any(each.symbol in (PAYEE, ACCOUNT, *billers) for each in tokenize(text, names))
