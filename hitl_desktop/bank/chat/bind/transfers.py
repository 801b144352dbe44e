"""Orders to send money, and what people add to one in an answer or a correction."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from hitl_desktop.bank.chat.bind.guards import refuse_hedged, refuse_questions, timing_of
from hitl_desktop.bank.chat.intent import IDLE, learned
from hitl_desktop.bank.chat.lexicon import word_list
from hitl_desktop.bank.chat.meaning import Order, Step, Transfer
from hitl_desktop.bank.chat.reading import Reading
from hitl_desktop.bank.chat.replies.text import refusal
from hitl_desktop.bank.chat.spans import Span, account_named
from hitl_desktop.core.amounts import CURRENCY_WORDS, only_amount

_NOT_MADE = ("declined", "rejected", "expired", "cancelled")


def transfer(reading: Reading) -> Transfer:
    timing, orders, kind = timing_of(reading), orders_in(reading), reading.intent
    is_whole = all(each.amount and each.recipient for each in orders)
    refuse_hedged(reading, "negation", *["condition"] * is_whole)
    if is_whole:
        refuse_questions(reading)
    if timing.on and len(orders) > 1:
        raise refusal("which_day")
    before = reading.after("transfer_money")
    if kind == "again" or (kind == "transfer_part" and not is_whole and before):
        if not before or (kind != "again" and before.result.get("status") not in _NOT_MADE):
            raise refusal("already_made" if before else "lost")
        # In "there were two pizzas, so the same again", the number is no amount.
        orders = [e if e.currency or kind != "again" else replace(e, amount=None) for e in orders]
        orders = [order_of(before).changed(each) for each in orders]
    if "ask_first" in reading.courtesies:
        return Transfer(tuple(orders), timing, "wished")
    return Transfer(
        tuple(orders), timing, "doubted" if kind == "transfer_maybe" and is_whole else None
    )


def orders_in(reading: Reading) -> list[Order]:
    """One for each amount. Raises `Refusal` where amounts and recipients do not pair up."""
    reading = with_plain_roles(reading)
    amounts, recipients = [e for e in reading.spans("amount") if e.is_money], reading.groups("to")
    if len(amounts) == len(recipients) > 1:
        orders = list(map(_order, _pieces(reading, amounts, recipients)))
        sources = {each.source for each in orders if each.source} - {e.recipient for e in orders}
        verbs = sum(each in word_list("starters") for each in reading.keys)
        is_shared = len(sources) == 1 and (verbs < 2 or reading.uses("each"))
        return (
            [replace(e, source=e.source or min(sources)) for e in orders] if is_shared else orders
        )
    if not (reading.uses("each") or any(each.parties for each in reading.spans("to"))):
        recipients = [reading.spans("to")][: len(recipients)]  # Such as "Acme Power and Light".
    names = list(dict.fromkeys(_name(reading, each) for each in recipients))
    names = [each for each in names if each not in reading.known.accounts] or names
    sizes = {each.amount.value for each in amounts if each.amount}
    if len(sizes) > 1 or (len(names) > 1 and sizes and not reading.uses("each")):
        raise refusal("condition")
    return [replace(_order(reading), recipient=name) for name in names] or [_order(reading)]


def order_of(step: Step) -> Order:
    given = {name: str(value) for name, value in step.call.arguments.items() if value is not None}
    amount, parts = only_amount(given.get("amount", "")), ("to_account", "from_account", "memo")
    return Order(amount.value if amount else None, given.get("currency"), *map(given.get, parts))


def with_plain_roles(reading: Reading) -> Reading:
    """The only amount, or the only payee, is meant even where the tagger missed it."""
    nobody = word_list("nobody")
    slots = [(IDLE if role == "to" and e.key in nobody else role, e) for role, e in reading.slots]
    for role in ("amount", "to"):
        fit = [e.kind == "amount" if role == "amount" else e.names("payee") for _, e in slots]
        found = [n for n, slot in enumerate(slots) if fit[n] and slot[0] not in ("memo", "from")]
        if len(found) == 1 and all(each.kind == "account" for each in reading.spans(role)):
            slots[found[0]] = role, slots[found[0]][1]
    for index, ((role, name), (after, word)) in enumerate(pairwise(slots), 1):
        is_name = word.kind == "word" and (
            (word.text.istitle() and word.key != "i") or not learned().knows(word)
        )
        if (role, after) == ("to", IDLE) and name.names("payee") and word.key.isalpha() and is_name:
            slots[index] = role, word  # Bob Smith is not Bob.
    return reading._replace(slots=slots)


def _pieces(reading: Reading, amounts: list[Span], names: list[list[Span]]) -> Iterator[Reading]:
    """Cut at the last full stop, or else joiner, before each further order."""
    places = [sorted([a.start, n[0].start]) for a, n in zip(amounts, names, strict=True)]
    joiners = [e.start for e in reading.spans() if e.key in (*word_list("joiners"), *",.\n")]
    cuts = [0]
    for (_, end), (start, _) in pairwise(places):
        between = [each for each in joiners if end < each < start]
        cuts.append(max([e for e in between if reading.text[e] in ".;\n"] or between or [start]))
    for first, last in pairwise([*cuts, len(reading.text)]):
        yield reading._replace(
            slots=[each for each in reading.slots if first <= each[1].start < last]
        )


def _order(reading: Reading) -> Order:
    amount, currency, source = None, None, None
    for before, (role, span) in zip(["", *reading.keys], reading.slots, strict=False):
        if role == "amount" and span.is_money and before not in word_list("vague"):
            amount = amount or span.amount
        elif before == "in" and span.key in CURRENCY_WORDS:
            currency = CURRENCY_WORDS[span.key]
        elif before in ("from", "of") and span.key == "there":
            source = ""
        elif role == IDLE and before in ("my", "in") and (own := account_named([span])):
            source = None if own == reading.known.accounts[0] else ""  # Which is to pay?
    for group in reading.groups("from"):
        source = account_named(group) or reading.typed(group)
    odd = {each.key for each in reading.spans("odd")} - word_list("small") - set(CURRENCY_WORDS)
    less = [each for each in reading.spans("memo") if each.amount and each.amount.value < 0]
    # Another figure in the amount's sentence may be what was meant.
    beside = (e for s in reading.sentences() if s.spans("amount") for e in s.spans(IDLE))
    odd |= {
        e.text for e in beside if amount and e.is_money and not e.when and e.value != amount.value
    }
    is_sum = reading.intent == "transfer_sum" or reading.uses("multiplies")
    value = amount.value if amount and not (odd or less or is_sum) else None
    recipient = next((_name(reading, each) for each in reading.groups("to")), None)
    memo = reading.typed(reading.spans("memo")).removeprefix("for ")
    currency = currency or (amount.currency if amount else None)
    return Order(value, currency, recipient, source, memo or None)


def _name(reading: Reading, spans: Sequence[Span]) -> str:
    """Neither "Bob Smith" nor a slip of "Bob" is the payee Bob: the person is asked."""
    if all(each.key in word_list("saves") for each in spans):
        return "savings"
    people = [
        e for e in spans if e.kind != "account" and e.key not in ("s", "'", "to", "into", "my")
    ]
    payees = people[0].names("payee") if len(people) == 1 and people[0].is_exact else []
    if people:
        return payees[0].name if payees else reading.typed(people)
    return account_named(spans) or reading.typed(spans)
