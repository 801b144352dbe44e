"""Messages in which the rules understand every word, so that a language model need not be asked."""

from collections.abc import Sequence

from hitl_desktop.bank.chat.language.hedges import take_wish_to_be_asked
from hitl_desktop.bank.chat.language.names import Names
from hitl_desktop.bank.chat.language.orders import Reading
from hitl_desktop.bank.chat.language.parts import Kind, Order
from hitl_desktop.bank.chat.language.tokens import shape, tokenize
from hitl_desktop.bank.chat.language.wording import clauses, pattern, tidy
from hitl_desktop.bank.chat.rules.forecast import read_forecast
from hitl_desktop.bank.chat.rules.spending import names_a_shop, only_points_back
from hitl_desktop.bank.chat.rules.topics import ANY_CATEGORY, ANY_PERIOD
from hitl_desktop.bank.chat.script import EarlierRun

_SHOW = r"(?:(?:what (?:is|are)|show(?: me)?|list|check|tell me|give me) )?(?:(?:my|the|all my) )?"
_PLAIN_QUESTION = pattern(
    rf"{_SHOW}(?:(?:# )?(?:account )?balances?|accounts|payees|subscriptions"
    r"|(?:open |unpaid )?bills|(?:last ¤|last \d+|latest|recent) transactions)"
    r"|how much (?:money )?(?:do i have(?: in (?:my )?#)?|is in (?:my )?#)(?: account)?"
    r"|what (?:bills are|is) (?:over)?due|what subscriptions do i have"
    rf"|(?:how much|what) (?:did i spend|have i spent)(?: on (?:{ANY_CATEGORY}))?"
    rf"(?: (?:in )?{ANY_PERIOD})?"
)
_PLAIN_BILL_ORDER = pattern(r"pay (?:what is due|the (?:dentist|plumber|landlord|landlady))")


def is_plain_request(message: str, names: Names, earlier: Sequence[EarlierRun]) -> bool:
    """Anything but a transfer."""
    parts = clauses(tidy(message))
    if len(parts) != 1:
        return False
    text, last = parts[0].text, [step.tool for run in earlier[-1:] for step in run.steps[-1:]]
    return bool(
        _PLAIN_QUESTION.fullmatch(shape(tokenize(text, names)))
        or _PLAIN_BILL_ORDER.fullmatch(text)
        or read_forecast(text)
        or names_a_shop(text, names)
        or (only_points_back(text) and last in (["summarize_spending"], ["list_transactions"]))
    )


def is_plain_order(message: str, reading: Reading, *, is_first: bool) -> bool:
    """Later in a chat, an order that lacks a part may refer to something said before."""
    parts = clauses(take_wish_to_be_asked(tidy(message))[0])
    has_all = all(each.amount and each.recipient for each in reading.orders)
    asks_nothing_else = bool(parts) and set(parts) == {*reading.clauses, *reading.remarks}
    may_be_bill = not has_all and any(each.text.lower().startswith("pay") for each in parts)
    # However it is worded, a bare wish for a transfer can only lead to a question.
    is_opening = reading.orders == (Order(),) and "a transfer" in message and not reading.objection
    is_clear = is_opening or is_understood(reading)
    return asks_nothing_else and is_clear and (has_all or is_first) and not may_be_bill


def is_understood(reading: Reading) -> bool:
    knows_all = all(each.kind is not Kind.UNKNOWN for each in reading.orders)
    return bool(reading.orders) and knows_all and not (reading.doubt or reading.objection)
