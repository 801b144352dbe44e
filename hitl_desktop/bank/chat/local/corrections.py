"""Changes the model's choice of calls where the rules read the person's words more reliably."""

import operator
import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from hitl_desktop.bank.chat.language.tokens import AMOUNT, PAYEE, shape, tokenize
from hitl_desktop.bank.chat.language.wording import PAY_VERB, clauses, pattern, tidy
from hitl_desktop.bank.chat.local.grounding import Words
from hitl_desktop.bank.chat.local.lookups import COMPARES, RECURS, followed_up, held_to_the_message
from hitl_desktop.bank.chat.local.plan import Plan, Planned, Sum, terms_of
from hitl_desktop.bank.chat.local.signatures import Function
from hitl_desktop.bank.chat.rules import spending
from hitl_desktop.bank.chat.rules.lookups import is_about_bills
from hitl_desktop.bank.chat.script import Result, Step
from hitl_desktop.core.amounts import find_amounts
from hitl_desktop.core.iban import PRINTED_IBAN, compact

SELECTS = ("list_transactions", "summarize_spending")

_SAYS_PAY = pattern(r"(?:pay|settle|clear|take care)\b")
_SINGLE_ROWS = pattern(
    r"^(?!.*(?:wie ?viel|combien|cu[aá]nto|total|summe))"
    r".*(?:umsätze|buchungen|einkäufe|achats|opérations|compras|movimientos|transacciones)"
)
_BETWEEN_REQUESTS = pattern(r"[.;?!] |\b(?:then|also|and|plus|after that)\b")
_THEN_TELL = pattern(
    r"\b(?:then|and|after\w*(?: that)?|also),? (?:tell|show|let me|list|what)\b[^.?!]*"
    r"\b(?:(?P<bills>bills)|balances?)\b"
)
_PAYDAY = pattern(r"pay ?(?:day|che)|salar|zahltag|gehalt|lohn|paie|paye|salaire|sueldo|n[oó]mina")
_SAME = pattern(r"(?:^|[.,;!] )(?:the )?same(?: amount)? again\W*$")
_GOES_ON = pattern(r"(?:\w+,? )?(?:and|und|et|y) ")
_ORDERS = pattern(rf"\b{PAY_VERB}\b")
_ODD = pattern(r"unusual|odd|weird|strange|fish|twice|double|duplic|fraud|suspic|wrong|recogni")


def corrected(plan: Plan, words: Words, functions: Sequence[Function]) -> Plan:
    text, offered = tidy(words.said[0]), {each.tool: each for each in functions}
    calls = _to_each_their_own(_as_comparison(plan.calls, text), words)
    says_pay = any(_SAYS_PAY.match(each.text) for each in clauses(text))
    others = tuple(each for each in calls if each.function.tool != "pay_bill")
    if plan.kind == "question" and others and not says_pay:
        calls = others  # The model likes to go on from a question about a bill to paying it.
    before = words.earlier[-1].steps[-1:] if words.earlier and len(calls) == 1 else ()
    look_ups = [each for each in calls if each.function.tool in SELECTS]

    def correct(call: Planned) -> Planned:
        tool, arguments = call.function.tool, call.arguments
        if tool in SELECTS and len(look_ups) > 1:  # The words cannot be shared out among them.
            return call
        if tool in SELECTS and len(calls) > 1:
            tool, arguments = _look_up(tool, arguments, _last_request(text), words)
        else:
            tool, arguments = _corrected(call, text, words, before[0] if before else None)
        return Planned(offered[tool], arguments) if tool in offered else call

    calls = tuple(map(correct, calls))
    if plan.kind == "order" and (asked := _THEN_TELL.search(text)):
        # The model often stops after the order, and forgets the question that follows it.
        tool = "list_bills" if asked["bills"] else "get_balance"
        if tool in offered and all(each.function.tool != tool for each in calls):
            calls += (Planned(offered[tool], {}),)
    return replace(plan, calls=calls)


def with_debts_as_transfers(plan: Plan, words: Words, functions: Sequence[Function]) -> Plan:
    """The model takes "square up with Bob" for a bill, although Bob has sent none."""
    transfer = next((each for each in functions if each.tool == "transfer_money"), None)
    if not (transfer and len(plan.calls) == 1 and plan.calls[0].function.tool == "pay_bill"):
        return plan
    arguments, names = dict(plan.calls[0].arguments), words.names
    name = str(arguments.pop("bill_id")).casefold()
    has_bill = any(each.casefold().startswith(name) for each in names.bills)
    if has_bill or name not in map(str.casefold, names.payees):
        return plan
    amounts = find_amounts(words.said[-1])
    amount = amounts[0].value if len(amounts) == 1 else None
    arguments |= {"amount": amount, "to_account": plan.calls[0].arguments["bill_id"]}
    return replace(plan, calls=(Planned(transfer, arguments),))


def with_billers_paid_by_bill(
    plan: Plan, words: Words, functions: Sequence[Function], *, was_bill: bool
) -> Plan:
    """A transfer with no amount of its own, to a firm that is no payee but has a bill."""
    pay = next((each for each in functions if each.tool == "pay_bill"), None)
    calls, names = list(plan.calls), words.names
    for index, (function, arguments) in enumerate((e.function, e.arguments) for e in plan.calls):
        name = arguments.get("to_account")
        if not (pay and function.tool == "transfer_money" and name):
            continue
        # A bill that this run has paid is no longer open, so a replay goes by what it did first.
        follows_bill = calls[0].function is pay if index else was_bill
        is_billed = follows_bill or any(each.startswith(f"{name} (") for each in names.bills)
        is_known = str(name).casefold() in map(str.casefold, (*names.payees, *names.accounts))
        if is_billed and not is_known and not isinstance(arguments["amount"], Decimal | Sum):
            source = {"from_account": arguments.get("from_account")}
            calls[index] = Planned(pay, {"bill_id": name} | source)
    return replace(plan, calls=tuple(calls))


def _as_comparison(calls: tuple[Planned, ...], text: str) -> tuple[Planned, ...]:
    """Two totals that differ only in their period, which the model was asked to compare."""
    if [each.function.tool for each in calls] != ["summarize_spending"] * 2:
        return calls
    first, second = (each.arguments for each in calls)
    if not COMPARES.search(text) or first | {"period": None} != second | {"period": None}:
        return calls
    return (replace(calls[0], arguments=first | {"compare_with": second.get("period")}),)


def _to_each_their_own(calls: tuple[Planned, ...], words: Words) -> tuple[Planned, ...]:
    """Given "Dave 65, Bob 20", the model may send the sum to the first of them."""
    amount = calls[0].arguments.get("amount") if len(calls) == 1 else None
    if not (isinstance(amount, Sum) and calls[0].function.tool == "transfer_money"):
        return calls
    named = [t for t in tokenize(words.said[0], words.names) if t.symbol in (PAYEE, AMOUNT)]
    payees, amounts = [t.text for t in named if not t.amount], [t.amount for t in named if t.amount]
    is_list = re.fullmatch(r"(?:@ ¤ ){2,}|(?:¤ @ ){2,}", f"{shape(named)} ")
    is_to_first = (
        payees and payees[0].casefold() == str(calls[0].arguments["to_account"]).casefold()
    )
    if not (is_list and is_to_first) or list(terms_of(amount)) != [each.value for each in amounts]:
        return calls
    return tuple(
        replace(calls[0], arguments=calls[0].arguments | {"amount": each.value, "to_account": name})
        for name, each in zip(payees, amounts, strict=True)
    )


def _corrected(call: Planned, text: str, words: Words, before: Step | None) -> tuple[str, Result]:
    tool, arguments = call.function.tool, call.arguments
    if tool == "transfer_money" and _means_a_bill(arguments, before):
        source = {"from_account": arguments.get("from_account")}
        return "pay_bill", {"bill_id": arguments["to_account"]} | source
    is_made_up = tool == "add_payee" and not words.holds_value(arguments["name"] or "")
    if is_made_up and PRINTED_IBAN.search(" ".join(words.said)):
        arguments = arguments | {"name": None}  # So that it is asked for.
    if "account_number" in arguments and not words.holds_value(arguments["account_number"] or "\0"):
        typed = {compact(each) for each in PRINTED_IBAN.findall(" ".join(words.said))}
        return tool, arguments | {"account_number": typed.pop()} if len(typed) == 1 else arguments
    if tool == "transfer_money" and before and before.tool == tool and _SAME.search(text):
        return tool, arguments | {"amount": Decimal(str(before.arguments["amount"]))}
    if tool == "find_unusual_charges" and RECURS.search(text) and not _ODD.search(text):
        return "summarize_spending", {"recurring": True}
    if tool == "transfer_money" and isinstance(amount := arguments["amount"], Sum):
        return tool, arguments | {"amount": _topping_up(amount, arguments["to_account"], words)}
    if tool == "get_forecast" and _PAYDAY.search(str(arguments.get("until"))):
        return tool, arguments | {"until": "payday"}  # The model copies the person's word for it.
    if tool not in SELECTS:
        return tool, arguments
    if is_about_bills(text) and not (
        arguments.get("recurring") and RECURS.search(text)
    ):  # What is owed, not what was spent.
        return "list_bills", {}
    if before and before.tool in SELECTS and (kept := followed_up(before, arguments, words)):
        return before.tool, kept
    if before and before.tool in SELECTS and _GOES_ON.match(text) and not arguments.get("period"):
        arguments = arguments | {"period": before.arguments.get("period")}
    return _look_up(tool, arguments, text, words)


def _means_a_bill(arguments: Result, before: Step | None) -> bool:
    """As in "What do I owe the plumber?" "Pay him."."""
    listed = [each["payee"] for each in before.result.get("bills", ())] if before else []
    return arguments["to_account"] in listed and not isinstance(arguments["amount"], Decimal)


def _look_up(tool: str, arguments: Result, text: str, words: Words) -> tuple[str, Result]:
    tool, arguments = held_to_the_message(tool, arguments, words)
    return spending.refined(text, tool, arguments, wants_rows=bool(_SINGLE_ROWS.match(text)))


def _last_request(text: str) -> str:
    """Beside a payment, the part of the message that is no order."""
    parts = _BETWEEN_REQUESTS.split(text)
    return next((each for each in reversed(parts) if not _ORDERS.search(each)), "")


def _topping_up(amount: Sum, recipient: object, words: Words) -> Sum:
    """In "4000 less the balance", the balance is that of the account that is to reach 4000."""
    balance = amount.right
    is_gap = amount.combine is operator.sub and isinstance(amount.left, Decimal)
    is_balance = isinstance(balance, Planned) and balance.function.tool == "get_balance"
    if is_gap and is_balance and recipient in words.names.accounts and isinstance(balance, Planned):
        return replace(amount, right=replace(balance, arguments={"account": recipient}))
    return amount
