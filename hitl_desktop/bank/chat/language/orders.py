"""Reads the transfers that a person orders, in a message and in answers to the app's questions.

The built-in assistants act on this reading, so it is firm only where each word is understood.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from hitl_desktop.bank.chat.language import hedges
from hitl_desktop.bank.chat.language.names import Names
from hitl_desktop.bank.chat.language.parts import Kind, Order, Parts, read_parts
from hitl_desktop.bank.chat.language.questions import Missing
from hitl_desktop.bank.chat.language.tokens import AMOUNT, Token, shape, tokenize, without_names
from hitl_desktop.bank.chat.language.wording import EDGE, PAY_VERB, Clause, clauses, pattern, tidy

MAX_MESSAGE_CHARS = 1_000
NOTHING_SENT = "Understood, I have sent nothing."


@dataclass(frozen=True, slots=True)
class Reading:
    orders: tuple[Order, ...] = ()
    doubt: str | None = None
    """Why the orders need a confirmation. Without a doubt they are firm."""
    wants_asking: bool = False
    objection: str | None = None
    """Why nothing is to be sent, although the words are about sending."""
    clauses: tuple[Clause, ...] = ()
    """Those that gave the orders."""
    remarks: tuple[Clause, ...] = ()
    """Those beside the orders that ask for nothing else."""

    @property
    def is_firm(self) -> bool:
        return not (self.doubt or self.wants_asking or self.objection)


class _Mood(Enum):
    ORDER = auto()
    """"Send Bob 20"."""
    WISH = auto()
    """"I am hoping to make a transfer"."""
    DEBT = auto()
    SHORTHAND = auto()
    REMARK = auto()


# These match a clause's shape.
_KIND_OF_TRANSFER = (
    r"(?:(?:an?|another|the|some|one) )?(?:(?:¤|bank|wire|new|money|funds?|quick) )*"
)
_ORDER = pattern(
    rf"(?:(?P<verb>{PAY_VERB}|sending|paying|moving|transferring)(?: |$)"
    r"|(?=(?:(?:make|do|start|initiate|arrange|process|request(?= a transfer)) )?"
    rf"{_KIND_OF_TRANSFER}(?:transfer|payment)(?: |$))(?:[a-z]+ (?=.*(?:transfer|payment)))?"
    r"|(?=(?:@|(?!i |we |it |you )[a-z]+) (?:needs|gets|should get) (?:\w+ )?¤)"
    r"|(?=¤ (?:to|into|from|for) ))"
)
_WISH = pattern(
    r"\b(?:mak|do|start|initiat|set|perform|need|want|like|help|assist|interest|request|complet"
    r"|arrang|process|conduct|execut|about|for|with)\w* (?:\S+ ){0,4}?transfer(?:ring)?\b"
    r"|\b(?:an?|another|one) (?:\w+ )?transfer\b|^transferring\b"
    r"|\b(?:shar|pass|send|giv)\w* some(?:thing)?\b.*@|@ (?:is to|must|should) (?:receive|get) ¤"
    r"|¤ (?:\S+ ){0,2}(?:go to @|be (?:moved|taken|sent))|^credit @"
    r"|\bget (?:some )?(?:money|funds|¤) (?:over )?(?:in)?to "
    r"|\b(?:transfer|send|wir|mov|pay|giv)(?:e|ing|ring)? (?:out |over )?"
    r"(?:(?:some|my|the|that|a|of|little|bit) )*(?:money|funds?|cash|¤|@|to @|from my"
    r"|(?<=pay )(?:him|her|them)|\w+ (?:\w+ )?(?:money|funds|¤)"
    r"|to (?:\S+ ){0,3}(?:#|account))"
    r"|(?:money|funds|¤) (?:\S+ ){0,4}?(?:sent|transferred|wired|moved)\b"
)
_NO_WISH = pattern(
    r"^(?:by )?(?:what|when|where|why|who|which|how (?!about)|did|does|do i|has|have (?:i|you)"
    r"|was|were|should|is (?!it possible)|are|am|would (?:it|i)|will (?:i|it))\b"
    r"|\b(?:sent|paid|transferred|send|pay|give|owes?) (?:me|us)\b"
    r"|(?:\b(?:i|we|he|she|they)|@) (?:already |just |have |has )*(?:sent|paid|transferred|made)\b"
    r"|\b(?:last|latest|recent|history|see|know|fees?|limit|enough|afford)\b"
)
_DEBT = pattern(r"i (?:still )?owe (?=.*[¤@])")
_SHORTHAND = pattern(r"(?:from )?# to # (?:, )?¤|[@#] (?:[,:] )?¤|¤ [@#]")
_ONLY_SOURCE = pattern(
    r"(?:take it |it (?:should )?comes? )?(?:from|out of|use|using) (?:(?:my|our|the) )?\S+"
    r"(?: account)?"
)
_OTHER_TASK = pattern(
    r"(?:(?:show|list|tell me|give me|check|what|which|who|how (?:much|many)|compare)\b.*"
    r"(?:#|\b(?:balances?|accounts?|left|have|spen[dt]|spending|transactions?|payments|bills?|due"
    r"|payees?|subscriptions?)\b)"
    r"|(?:pay|settle|clear) (?!.*¤ (?:for|to|on|towards?) )(?!bill ¤).*\b(?:bills?|invoices?|due)\b"
    r"|(?:add|save|delete|remove|update|change)\b[^¤]*$|(?:re)?categori[sz]e )"
)
_NAMES_PAYMENT = pattern(r"pay.*|repay|reimburse|zelle|venmo|top up")
_ABOUT_MONEY = pattern(
    r"^(?:(?:out|over|some|my|the|a|little|of) )*(?:$|[@#]|to |from |into )"
    r"|\b(?:money|cash|funds?|some(?:thing)?|all|everything|half|rest|rent|it|that|same|dollars"
    r"|bucks|hundred|thousand|amount|payment|transfer)\b|\d|[$€£]"
)
_BACKS_OUT = pattern(r"no|nope|none|nobody|no ?one|neither|skip|quit|")
_CORRECTING = pattern(
    r"(?:(?:no|nope|sorry|oops|oh|actually|wait|ok|(?:that'?s )?too (?:much|high|little|low)|rather"
    r"|wrong (?:amount|person|payee|account)|i meant?|try|how about|do|make (?:it|that)"
    r"|(?:change|lower|raise|reduce) (?:it |that |the amount )?to)\b[ ,.;:!]*(?:- )?)*"
)


def read_message(message: str, names: Names, skipping: Sequence[Clause] = ()) -> Reading:
    """`skipping` are clauses that the caller has understood as something else."""
    if len(message) > MAX_MESSAGE_CHARS:
        return Reading()
    text, wants_asking = hedges.take_wish_to_be_asked(tidy(message))
    read = [
        each
        for clause in clauses(text)
        if clause not in skipping and (each := _read_clause(clause, names))
    ]
    leading = [each for each in read if each.mood is not _Mood.REMARK]
    if not leading or (len(read) > 1 and leading[0].mood is _Mood.SHORTHAND):
        return Reading()
    reading = _with_own_accounts(_with_remarks(_of_leading(leading), read))
    objection = reading.objection or _objection(text, leading, reading, names)
    return replace(reading, wants_asking=wants_asking, objection=objection)


def read_answer(reading: Reading, asked: Missing, answer: str, names: Names) -> Reading:
    """People answer with something else than was asked for, so every part in it counts."""
    text = tidy(answer[:MAX_MESSAGE_CHARS])
    hedge = hedges.objection(without_names(text, names))
    if _BACKS_OUT.fullmatch(text.strip(EDGE)) or hedge not in (None, hedges.UNSURE):
        return replace(reading, objection=hedges.objection_to_timing(text) or NOTHING_SENT)
    orders = list(reading.orders)
    index = next((i for i, each in enumerate(orders) if missing_from(each, names)), None)
    if index is None:  # The tool has refused a name.
        index = next((i for i, each in enumerate(orders) if each.kind is Kind.UNKNOWN), 0)
    change, is_firm = read_change(text, names, asked)
    order = orders[index]
    if (
        asked == "recipient"
        and order.source
        and text.casefold() == (change.source or "").casefold()
    ):
        change = Order(recipient=change.source, kind=Kind.MY_ACCOUNT)  # Another account pays.
    orders[index] = order.changed(change) if "instead" in text.split() else order.merged(change)
    # The question showed all that was known, so an answer to it settles earlier doubts.
    doubt = reading.doubt if change == Order() else None
    if not is_firm or len(answer) > MAX_MESSAGE_CHARS:
        doubt = f"I did not understand all of “{text}”"
    return _with_own_accounts(replace(reading, orders=tuple(orders), doubt=doubt))


def read_change(text: str, names: Names, asked: Missing | None = None) -> tuple[Order, bool]:
    """The parts in a tidied answer or correction, and whether all of it was understood."""
    lead = _CORRECTING.match(text)
    text = text[lead.end() if lead else 0 :].strip(EDGE)
    if asked and (chosen := _lone_name(text, names, asked)):
        return chosen, True
    change, is_firm = Order(), not hedges.objection(without_names(text, names))
    for clause in clauses(text):
        tokens = tokenize(clause.text, names)
        verb = _ORDER.match(shape(tokens))
        after_verb = bool(verb) or shape(tokens).startswith("to ")
        rest = _after(verb, tokens) if verb else tokens
        parts = read_parts(clause.text, rest, after_verb=after_verb, is_answer=True)
        if len(parts.orders) > 1:
            return Order(), False
        is_firm &= not (parts.unknown_words or parts.is_ambiguous or clause.is_question)
        change = change.merged(parts.orders[0])
    if asked and change.unplaced_account and not (change.recipient or change.source):
        change = replace(change, source=change.unplaced_account, unplaced_account=None)
    return change, is_firm


def correction_in(text: str, names: Names) -> Order | None:
    """What "make it 200" or "to Alice instead" wants changed. A mere remark changes nothing."""
    change, is_firm = read_change(tidy(text), names)
    return change if is_firm and (change.amount or change.recipient or change.source) else None


def missing_from(order: Order, names: Names) -> Missing | None:
    if order.recipient is None:
        return "recipient"
    if order.amount is None:
        return "amount"
    unplaced = order.unplaced_account
    if unplaced and order.source is None and not names.is_default_account(unplaced):
        return "source"
    return None


@dataclass(frozen=True, slots=True)
class _Read:
    clause: Clause
    mood: _Mood
    parts: Parts
    shape: str


def _read_clause(clause: Clause, names: Names) -> _Read | None:
    tokens = tokenize(clause.text, names)
    shaped = shape(tokens)
    if _OTHER_TASK.match(shaped):
        return None
    if verb := _ORDER.match(shaped):
        parts = read_parts(clause.text, _after(verb, tokens), after_verb=True, is_answer=False)
        if _is_about_money(verb["verb"], shaped[verb.end() :], parts):
            parts.unknown_words = [w for w in parts.unknown_words if w not in _ORDER_WORDS]
            if verb["verb"] in ("save", "stash", "set aside"):
                saved = Order(recipient="savings", kind=Kind.ACCOUNT)
                parts.orders = [saved.changed(each) for each in parts.orders]
            return _Read(clause, _Mood.ORDER, parts, shaped)
    mood, debt = _Mood.REMARK, _DEBT.match(shaped)
    if debt:
        mood, tokens = _Mood.DEBT, _after(debt, tokens)
    elif _SHORTHAND.fullmatch(shaped):
        mood = _Mood.SHORTHAND
    elif _WISH.search(shaped) and not _NO_WISH.search(shaped):
        mood = _Mood.WISH
    after_verb = mood in (_Mood.DEBT, _Mood.SHORTHAND)
    parts = read_parts(clause.text, tokens, after_verb=after_verb, is_answer=True)
    return _Read(clause, mood, parts, shaped)


_ORDER_WORDS = ("needs", "gets", "should", "get", "an", "new", "wire", "quick")


def _after(opening: re.Match[str], tokens: list[Token]) -> list[Token]:
    rest = tokens[len(opening[0].split()) :]
    return [each for each in rest if each.symbol not in ("needs", "gets")]


def _is_about_money(verb: str | None, rest: str, parts: Parts) -> bool:
    """Not so "send a text to Bob", "give me my last 5 payments" or "add 2 eggs to the list"."""
    if re.match(r"(?:me|us)\b", rest):
        return AMOUNT in rest and any(each.source for each in parts.orders)
    if any(each.amount for each in parts.orders) or _NAMES_PAYMENT.fullmatch(verb or ""):
        return True
    if AMOUNT in rest:
        return bool(re.search(r"[@#]", rest))
    if verb is None:
        return not parts.unknown_words or bool(re.search(r"\b(?:an?|another) ", rest))
    return verb not in ("add", "take") and bool(_ABOUT_MONEY.search(rest))


def _of_leading(leading: list[_Read]) -> Reading:
    orders: list[Order] = []
    doubt = objection = None
    has_order = any(each.mood is _Mood.ORDER for each in leading)
    for each in leading:
        found = _sharing_source(each.parts.orders)
        if orders and _continues(orders[-1], found[0]):
            orders[-1], found = orders[-1].merged(found[0]), found[1:]
        elif orders and re.search(r"^\S+ (?:it|that)\b", each.shape):
            objection = hedges.UNSURE  # "Send it to Alice" may correct the order before it.
        orders += found
        doubt = _doubt(each, has_order) or doubt
        is_whole = found and found[0].amount and found[0].recipient
        is_query = each.clause.is_question and not re.match(r"(?:can|could|may) i\b", each.shape)
        if (is_query and is_whole) or (each.parts.is_ambiguous and each.mood is not _Mood.ORDER):
            objection = hedges.UNSURE
    return Reading(tuple(orders), doubt, False, objection, tuple(e.clause for e in leading))


def _continues(order: Order, more: Order) -> bool:
    """Whether two clauses are about one transfer: "Take 50 from savings and give it to Bob"."""
    if order.amount and more.amount:
        return not more.recipient and more.amount.value == order.amount.value
    if order.recipient and more.recipient and order.is_to_account == more.is_to_account:
        return order.recipient.casefold() == more.recipient.casefold()
    return not (order.amount and order.recipient and more.recipient and not more.is_to_account)


def _doubt(read: _Read, has_order: bool) -> str | None:
    if read.mood is _Mood.SHORTHAND:
        return "You did not say what to do"
    if read.mood is _Mood.DEBT and not has_order:
        return "You said that you owe this"
    says_nothing = read.parts.orders == [Order()] and not read.parts.unknown_words
    is_wish = read.mood is _Mood.WISH and not says_nothing
    if is_wish or read.parts.unknown_words or read.parts.is_ambiguous or read.clause.is_question:
        return f"I did not understand all of “{read.clause.text}”"
    return None


def _with_remarks(reading: Reading, read: list[_Read]) -> Reading:
    """Other clauses may fill gaps. Their words can also turn an order into a story."""
    orders, doubt, objection = list(reading.orders), reading.doubt, reading.objection
    has_begun = False
    for each in read:
        if each.mood is not _Mood.REMARK:
            has_begun = True
            continue
        remark, last = each.parts.orders[0], orders[-1]
        if remark.amount and last.amount and remark.amount.value != last.amount.value and has_begun:
            objection = hedges.UNSURE  # An afterthought with an amount may be a correction.
        if remark.source and _ONLY_SOURCE.fullmatch(each.shape):
            orders = [replace(order, source=order.source or remark.source) for order in orders]
        elif not hedges.is_beside_the_point(each.clause.text) or remark.source:
            doubt = f"I did not understand “{each.clause.text}”"
            # What was said before the order began, such as a balance, is seldom its amount.
            is_meant = has_begun or (remark.recipient and not last.amount and not last.recipient)
            offered = remark if is_meant else replace(remark, amount=None)
            orders[-1] = offered.merged(last)
    remarks = tuple(each.clause for each in read if each.mood is _Mood.REMARK)
    return replace(reading, orders=tuple(orders), doubt=doubt, objection=objection, remarks=remarks)


def _with_own_accounts(reading: Reading) -> Reading:
    """Beside a payee, "my savings" can only be the paying account. That is confirmed."""
    orders, doubt = list(reading.orders), reading.doubt
    for index, order in enumerate(orders):
        if order.says_mine and order.kind is Kind.PAYEE and not order.source:
            orders[index] = order.changed(Order(source=order.unplaced_account))
            doubt = doubt or f"I took it that {order.unplaced_account} is to pay"
    return replace(reading, orders=tuple(orders), doubt=doubt)


def _sharing_source(orders: list[Order]) -> list[Order]:
    """In one clause, "from savings" said once holds for all."""
    sources = {order.source for order in orders if order.source}
    if len(sources) != 1:
        return orders
    (source,) = sources
    is_itself = [(each.recipient or "").casefold() == source.casefold() for each in orders]
    return [
        o if same else replace(o, source=source) for o, same in zip(orders, is_itself, strict=True)
    ]


def _objection(text: str, leading: list[_Read], reading: Reading, names: Names) -> str | None:
    """Earlier sentences are small talk, which has left a doubt already."""
    if any(each.amount or each.recipient for each in reading.orders):
        first = leading[0].clause.sentence_start if reading.doubt else 0
        return hedges.objection(without_names(text[first:], names))
    found = (hedges.objection(each.clause.text) for each in leading)
    return next((each for each in found if each not in (None, hedges.UNSURE)), None)


def _lone_name(text: str, names: Names, asked: Missing) -> Order | None:
    """An answer that is just a name, such as a clicked choice."""
    tokens = tokenize(text, names)
    shaped = shape(tokens)
    if re.fullmatch(r"(?:my )?#", shaped):
        name = tokens[-1].text
        if asked == "recipient" and not names.is_default_account(name):
            return Order(recipient=name, kind=Kind.MY_ACCOUNT)
        return Order(source=name)
    if asked != "amount" and re.fullmatch(r"[^\W\d]+(?: [^\W\d]+)?", shaped):
        lead = "to" if asked == "recipient" else "from"
        tokens = tokenize(f"{lead} {text}", names)
        parts = read_parts(f"{lead} {text}", tokens, after_verb=True, is_answer=True)
        return (
            parts.orders[0] if text in (parts.orders[0].recipient, parts.orders[0].source) else None
        )
    return None
