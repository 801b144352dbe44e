"""Decides what each clause of a message asks for, and runs those dialogues in order."""

from collections.abc import Sequence

from hitl_desktop.bank.chat import bills as paying
from hitl_desktop.bank.chat import transfers
from hitl_desktop.bank.chat.language.hedges import UNSURE, objection, take_wish_to_be_asked
from hitl_desktop.bank.chat.language.names import Names
from hitl_desktop.bank.chat.language.orders import (
    MAX_MESSAGE_CHARS,
    Reading,
    correction_in,
    read_change,
    read_message,
)
from hitl_desktop.bank.chat.language.parts import Order
from hitl_desktop.bank.chat.language.wording import PAY_VERB, Clause, clauses, pattern, tidy
from hitl_desktop.bank.chat.replies import plain
from hitl_desktop.bank.chat.rules import bills, payees, spending
from hitl_desktop.bank.chat.rules.forecast import read_forecast
from hitl_desktop.bank.chat.rules.lookups import is_about_bills, read_guess, read_look_up
from hitl_desktop.bank.chat.rules.small_talk import lost, read_job_without_tool, small_talk
from hitl_desktop.bank.chat.script import EarlierRun, Script, Step, say
from hitl_desktop.core.amounts import find_amounts

_ABOUT_PAYING = pattern(rf"\b(?:{PAY_VERB}|sending|paying|moving|moved|transferring|split|empty)\b")
_AGAIN = pattern(
    r"(?:(?:send|pay|transfer|do) )?(?:(?:the )?same(?: (?:amount|thing))?(?: again)?"
    r"|(?:it|that) again|again|repeat (?:it|that))(?: (?P<change>(?:to|from) .+))?"
    r"|(?P<other>to .+) (?:too|as well)"
)
_PAY_SOMEONE = pattern(r"pay (?P<the>the (?=[^\W\d]+(?: company)?$))?(?P<name>.+)")
_NO_SUCH_BILL = "I found no bill from the {}. Add the bill, or name an amount and whom to pay."
_ALREADY_MADE = "That transfer is already made, and I cannot change it. Ask for a new one in full."


def respond(message: str, earlier: Sequence[EarlierRun], names: Names) -> Script:
    previous = earlier[-1].steps[-1] if earlier and earlier[-1].steps else None
    if len(message) > MAX_MESSAGE_CHARS:
        return f"I read messages of up to {MAX_MESSAGE_CHARS:,} characters. Please shorten it."
    parts = clauses(take_wish_to_be_asked(tidy(message))[0])
    if len(parts) == 1 and (forecast := read_forecast(parts[0].text)):
        return (yield from forecast)
    if follow_up := _follow_up(message, parts, previous, names):
        return (yield from follow_up)
    replies = []
    for script in _scripts(message, parts, previous, names) or [_fallback(message, names)]:
        replies.append((yield from script))
    return "\n\n".join(dict.fromkeys(replies))


def _scripts(
    message: str, parts: list[Clause], previous: Step | None, names: Names
) -> list[Script]:
    sources = (read_change(each.text, names) for each in parts)
    source = next((o.source for o, firm in sources if firm and o == Order(source=o.source)), None)
    after_bills = previous is not None and previous.tool == "list_bills"
    changes: dict[Clause, Script] = {}
    for clause in parts:
        if change := _read_change(clause.text, source, after_bills, names):
            changes[clause] = change
        after_bills = after_bills or is_about_bills(clause.text)
    if changes and (refusal := objection(tidy(message))):
        return [say(refusal)]
    if any(clause.is_question for clause in changes):
        return [say(UNSURE)]

    reading = read_message(message, names, skipping=list(changes))
    if reading.objection:
        return [say(reading.objection)]
    first_order = reading.clauses[0] if reading.orders else None
    scripts = []
    for clause in parts:
        if clause == first_order:  # All transfers go out in one turn.
            scripts.append(_send(reading, parts, names))
        elif clause not in (*reading.clauses, *reading.remarks):
            scripts += filter(None, [changes.get(clause) or _read_question(clause.text)])
    return scripts


def _send(reading: Reading, parts: list[Clause], names: Names) -> Script:
    script = transfers.collect_and_send(reading, names)
    named = _PAY_SOMEONE.fullmatch(parts[0].text) if len(parts) == 1 else None
    if named and (
        named["the"] or named["name"].lower() == (reading.orders[0].recipient or "").lower()
    ):
        if named["the"] and not names.payees:
            script = say(_NO_SUCH_BILL.format(plain(named["name"])))
        return paying.pay_if_billed(named["name"], otherwise=script)
    return script


def _read_change(clause: str, source: str | None, after_bills: bool, names: Names) -> Script | None:
    return (
        bills.read_bill_payment(clause, source, after_bills=after_bills)
        or payees.read_payee_change(clause)
        or spending.read_correction(clause, names)
    )


def _read_question(clause: str) -> Script | None:
    return read_job_without_tool(clause) or read_forecast(clause) or read_look_up(clause)


def _follow_up(
    message: str, parts: list[Clause], previous: Step | None, names: Names
) -> Script | None:
    """For a message that only builds on the last call: "the same again", "and last month?"."""
    if previous is None or not parts:
        return None
    has_orders = bool(read_message(message, names).orders)
    alone = parts[0] if len(parts) == 1 else None
    if previous.tool != "transfer_money":
        return spending.read_follow_up(alone.text, previous) if alone and not has_orders else None
    status = previous.result.get("status")
    if alone and not alone.is_question and (again := _AGAIN.fullmatch(alone.text)):
        changed = again["change"] or again["other"]
        change = correction_in(changed, names) if changed else Order()
    else:
        change = correction_in(message, names)
        is_new_order = has_orders and status != "rejected"
        if change is None or is_new_order or (change.amount and change.recipient):
            return None
        if status not in ("declined", "rejected", "expired", "cancelled"):
            return say(_ALREADY_MADE)
    if change is None:
        return None
    order = transfers.order_of(previous).changed(change)
    return transfers.collect_and_send(Reading((order,)), names)


def _fallback(message: str, names: Names) -> Script:
    """For a message that asks for nothing that the rules know."""
    text = tidy(message)
    about_paying = _ABOUT_PAYING.search(text)
    if about_paying and find_amounts(text):
        return say(objection(text) or UNSURE)
    if reply := small_talk(message, names):
        return say(reply)
    if about_paying and (refusal := objection(text)):
        return spending.read_bare_topic(text) or say(refusal)
    return spending.read_bare_topic(text) or read_guess(text) or say(lost(names))
