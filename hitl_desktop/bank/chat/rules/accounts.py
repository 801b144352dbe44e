"""Balances and account numbers."""

from hitl_desktop.bank.chat import results
from hitl_desktop.bank.chat.language.wording import pattern
from hitl_desktop.bank.chat.replies import outcome, plain, succeeded
from hitl_desktop.bank.chat.script import Script, use

_NAMED = pattern(r"\bmy (?!(?:bank|main|own|current) account)([\w&' -]{2,25}?) account\b")
_WANTS_NUMBER = pattern(r"\b(?:iban|numbers?)\b")


def balances(clause: str) -> Script:
    result = yield from use("get_balance")
    if not succeeded(result):
        return outcome(result)
    accounts = result.get("accounts", [])
    named = [each for each in accounts if each["name"].casefold() in clause.casefold()]
    reply = results.balances(named or accounts, with_numbers=bool(_WANTS_NUMBER.search(clause)))
    if accounts and not named and (other := _NAMED.search(clause)):
        return f"I know no account called “{plain(other[1])}”. {reply}"
    return reply
