"""Orders about bills, payees, categories and standing orders. A bill's text decides nothing."""

from collections.abc import Sequence
from decimal import Decimal

from hitl_desktop.bank.bills.standing import PAYABLE
from hitl_desktop.bank.chat.bind.guards import refuse_hedged, refuse_questions, timing_of
from hitl_desktop.bank.chat.bind.subjects import subjects
from hitl_desktop.bank.chat.meaning import Call, Change, Meaning, PayBills, Result, Unclear
from hitl_desktop.bank.chat.reading import Reading
from hitl_desktop.bank.chat.replies.labels import bill_label, schedule_label
from hitl_desktop.bank.chat.replies.text import refusal
from hitl_desktop.bank.chat.spans import Span, account_named


def pay_bills(reading: Reading) -> Meaning:
    refuse_hedged(reading, "negation", "condition")
    timing, sources = timing_of(reading, is_bill=True), reading.spans("from")
    source = account_named(sources) or reading.typed(sources) or None
    statuses = ("overdue",) if reading.intent == "pay_overdue" else PAYABLE
    if not (bills := [each for each in reading.known.bills if each["status"] in statuses]):
        raise refusal("no_bill")
    listed = reading.after("list_bills") if reading.uses("points_back") else None
    shown = listed.result.get("shown") if listed else None
    if shown is None and reading.intent == "pay_bills" and reading.uses("due") and not timing.on:
        shown = reading.known.due_soon
    named = _named(reading, bills) or [[e for e in bills if shown is None or e["id"] in shown]]
    if shown is reading.known.due_soon and named == [[]] and not subjects(reading):
        raise refusal("nothing_due")
    chosen = [bill for bill in bills if any(bill in each for each in named)]
    is_clear = all(len(each) == 1 if reading.intent == "pay_bill" else each for each in named)
    if is_clear and not reading.spans("not", "odd", "over", "under", "min", "max"):
        return PayBills(tuple(each["id"] for each in chosen), source, timing)
    offered = enumerate(chosen if all(named) else bills, start=1)
    choices = {f"{n}. {bill_label(e)}": PayBills((e["id"],), source, timing) for n, e in offered}
    return Unclear("Which bill should I pay?", choices)


def billed(reading: Reading) -> Meaning | None:
    """With no amount, "Pay Acme" means Acme's bill if one waits."""
    bills = [each for each in reading.known.bills if each["status"] in PAYABLE]
    named = _named(reading, bills) if reading.intent == "transfer" else []
    is_billed = named and all(named) and not reading.spans("amount")
    return pay_bills(reading._replace(intent="pay_bill")) if is_billed else None


def is_no_stored_bill(reading: Reading) -> bool:
    """The rent is a bill to people. With its amount and a repeat, they ask for a standing order."""
    repeats = any(each.when and each.when.every for each in reading.spans())
    return repeats and any(each.kind == "amount" for each in reading.spans())


def change(reading: Reading) -> Meaning:
    refuse_questions(reading)
    if reading.intent == "cancel_schedule":
        return _cancel(reading)
    refuse_hedged(reading, "negation", "condition")
    names = [each for group in reading.groups("to")[:1] for each in group if each.kind != "iban"]
    if reading.intent == "categorize":
        if not (spans := reading.spans("what")):
            raise refusal("which_merchant")
        known = spans[0].names("merchant") if len(spans) == 1 else []
        merchant = known[0].key if len(known) == 1 else reading.typed(spans)
        category = category_in(names) or reading.typed(names) or None
        return Change(Call("categorize_transactions", {"merchant": merchant, "category": category}))
    arguments = {"name": reading.typed(names) or None}
    if reading.intent != "delete_payee":
        arguments["account_number"] = next(
            (e.text for e in reading.spans() if e.kind == "iban"), None
        )
    reason = f"You asked me to {reading.intent.removesuffix('_payee')} this payee."
    return Change(Call(reading.intent, arguments | {"reason": reason}))


def category_in(spans: Sequence[Span]) -> str | None:
    """A narrower word, such as "pets", names a category of the person's own."""
    return next((t.category for each in spans for t in each.topics if t.is_whole), None)


def _named(reading: Reading, bills: Sequence[Result]) -> list[list[Result]]:
    """For each thing that is named, the bills or schedules that fit it and any amount."""
    sizes = {each.amount.value for each in reading.spans("amount") if each.amount}
    priced = [each for each in bills if sizes <= {Decimal(each["amount"])}]
    found = [*subjects(reading), *subjects(reading, "to")]
    named = [[e for e in priced if s.fits(e["payee"], e.get("reference"), e["id"])] for s in found]
    return named or [priced] * bool(sizes)


def _cancel(reading: Reading) -> Meaning:
    if not (schedules := list(reading.known.schedules)):
        raise refusal("no_schedule")
    chosen = [each for found in _named(reading, schedules) or [schedules] for each in found]
    why = "You asked me to cancel it."
    calls = {
        schedule_label(e): {"schedule_id": e["id"], "reason": why} for e in chosen or schedules
    }
    choices = {label: Change(Call("cancel_schedule", each)) for label, each in calls.items()}
    is_clear = len(chosen) == 1
    return next(iter(choices.values())) if is_clear else Unclear("Which should I cancel?", choices)
