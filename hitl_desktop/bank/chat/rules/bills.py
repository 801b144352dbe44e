"""Reads questions about bills, and orders to pay them."""

import re

from hitl_desktop.bank.chat.bills import PRONOUN, overdue_if_asked, pay
from hitl_desktop.bank.chat.language.wording import bare_name, pattern
from hitl_desktop.bank.chat.results import worded
from hitl_desktop.bank.chat.script import Script, use
from hitl_desktop.core.amounts import find_amounts

_ABOUT_BILLS = pattern(r"\b(?:bills?|invoices?|(?:over)?due|outstanding|unpaid)\b")
_PAY = pattern(
    r"(?:pay(?: off)?|settle|clear|take care of) (?P<which>.+?)(?: from (?P<source>.+))?"
)
_ALL_OWED = pattern(r"(?:what(?:ever)?|all|everything|everyone)(?: that)? i (?:still )?owe\b.*")
_UTILITY = pattern(r"(?:for )?(?:the |my )?(?:electric(?:ity)?|power|gas|water|internet|phone)")
_EVERY_STATUS = pattern(r"\b(?:all|paid|prepared|did i pay)\b")


def read_bill_payment(clause: str, source: str | None, *, after_bills: bool) -> Script | None:
    match = _PAY.fullmatch(clause)
    if match is None:
        return None
    which, source = match["which"], bare_name(match["source"] or "") or source
    if re.match(r"(?i)bill\b(?! (?:#|no|number|for|from))", which):
        return None  # "Pay Bill 20" names a person.
    if not (_ABOUT_BILLS.search(which) or _UTILITY.fullmatch(which) or _ALL_OWED.fullmatch(which)):
        return pay(which, source) if after_bills and PRONOUN.fullmatch(which) else None
    if find_amounts(which) and re.search(r"(?i)\d\S* (?:\w+ )?(?:for|to|on|towards?) ", which):
        return None  # "Pay Bob 20 for the water bill" is a transfer.
    return pay(which, source)


def listed(clause: str) -> Script:
    status = "all" if _EVERY_STATUS.search(clause) else "unpaid"
    result = yield from use("list_bills", status=status)
    bills = result.get("bills", [])
    asked = overdue_if_asked(bills, clause)
    return worded(
        "list_bills", {"status": "overdue" if bills else status}, result | {"bills": asked}
    )
