"""The dialogue around paying bills. Only a bill's id is passed on: its text decides nothing."""

import re

from hitl_desktop.bank.chat.language.hedges import objection
from hitl_desktop.bank.chat.language.wording import pattern
from hitl_desktop.bank.chat.replies import count, outcome, succeeded
from hitl_desktop.bank.chat.results import bill_label
from hitl_desktop.bank.chat.script import Calls, Dialogue, Result, Script, ask, call, use
from hitl_desktop.bank.chat.transfers import choose_account

_MAX_BILLS_AT_ONCE = 20
_PAYABLE = ("due", "overdue")
_ARRANGED = ("prepared", "scheduled")

_NOT_A_NAME = pattern(
    r"\b(?:bills?|invoices?|(?:over)?due|outstanding|unpaid|open|all|every(?:thing)?|any(?:thing)?"
    r"|what(?:ever)?|that|which|is|are|my|our|the|of|for|to|i|owe|both|them|those|these|it|this"
    r"|an?|one|off|today|currently|still|company|number|no)\b|'s\b|#"
)
_LATE = pattern(r"overdue|past due|\blate\b")
PRONOUN = pattern(r"(?:them|those|these|it|both|that)(?: all| one)?|all(?: of them)?|everything")
_ALSO_CALLED = (
    {"electricity", "electric", "power", "energy", "strom", "light", "lights"},
    {"internet", "broadband", "fiber", "fibre", "wifi"},
    {"phone", "mobile", "wireless", "cell", "telecom"},
    {"dentist", "dental", "zahnarzt", "zahnarztpraxis"},
    {"plumber", "plumbing"},
    {"rent", "rentals", "landlord", "landlady", "miete", "hausverwaltung"},
)


def pay_if_billed(name: str, *, otherwise: Script) -> Script:
    """With no amount, "Pay Acme" means Acme's bill if one waits."""
    result = yield from use("list_bills", status="unpaid")
    payable = [each for each in result.get("bills", []) if each["status"] in _PAYABLE]
    billed = _named(payable, _words(name) - {"company"})
    return (yield from pay(f"{name} bill", None) if billed else otherwise)


def pay(which: str, source: str | None, said: str | None = None) -> Script:
    """`which` names the bills, as "the water bill" or "all" does.

    Where a model chose it, `said` is the person's own words, which must point to the same bill.
    """
    result = yield from use("list_bills", status="unpaid")
    if not succeeded(result):
        return outcome(result)
    bills = [each for each in result.get("bills", []) if each["status"] in _PAYABLE]
    bills = overdue_if_asked(bills, which)
    if not bills:
        return "No such bill is waiting to be paid."
    words = _words(_NOT_A_NAME.sub(" ", which))
    named = _named(bills, words)
    if source and not words and (from_payee := _named(bills, _words(source))):
        named, words, source = from_payee, _words(source), None  # "The bill from Acme."
    wants_one = bool(re.search(r"(?i)(?<!every )(?<!each )\b(?:bill|invoice|it|one)\b", which))
    if said and wants_one and (named or not words) and not _pointed_to(named, said):
        late = [each for each in bills if each["status"] == "overdue" and _LATE.search(said)]
        named = _pointed_to(bills, said) or late
    chosen = named if words or named else bills
    if not chosen or (len(chosen) > 1 and wants_one):
        chosen = yield from _choose(chosen or bills)
    if not chosen:
        return "Understood, I have paid nothing."
    now, later = chosen[:_MAX_BILLS_AT_ONCE], chosen[_MAX_BILLS_AT_ONCE:]
    results = yield _calls(now, source)
    codes = [each.get("code") for each in results]
    unsourced = [bill for bill, code in zip(now, codes, strict=True) if code == "which_account"]
    if unsourced and (source := (yield from choose_account())):
        results = [each for each in results if each.get("code") != "which_account"]
        results += yield _calls(unsourced, source)
    return _summary(results, left=len(later))


def overdue_if_asked(bills: list[Result], words: str) -> list[Result]:
    asked = _words(words) & {"overdue", "due"} == {"overdue"}
    return [each for each in bills if each["status"] == "overdue" or not asked]


def _calls(bills: list[Result], source: str | None) -> Calls:
    reason = "You asked me to pay this bill."
    return tuple(
        call("pay_bill", bill_id=bill["id"], from_account=source, reason=reason) for bill in bills
    )


def _choose(bills: list[Result]) -> Dialogue[list[Result]]:
    labels = [f"{number}. {bill_label(bill)}" for number, bill in enumerate(bills, start=1)]
    answer = yield from ask("Which bill should I pay?", labels)
    for number, (label, bill) in enumerate(zip(labels, bills, strict=True), start=1):
        if answer in (" ".join(label.split()), str(number)):
            return [bill]
    if objection(answer):
        return []
    if PRONOUN.fullmatch(answer):
        return bills
    named = _named(bills, _words(_NOT_A_NAME.sub(" ", answer)))
    return named if len(named) == 1 else []


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))


def _named(bills: list[Result], words: set[str]) -> list[Result]:
    """The bills that every one of the words fits."""

    def fits(bill: Result) -> bool:
        known = _words(
            f"{bill['payee']} {bill.get('reference') or ''} {bill['id']} {bill['amount']}"
        )
        known = known.union(*(names for names in _ALSO_CALLED if names & known))
        return all(word in known or _begins_one(word, known) for word in words)

    return [bill for bill in bills if words and fits(bill)]


def _pointed_to(bills: list[Result], said: str) -> list[Result]:
    words = _words(_NOT_A_NAME.sub(" ", said)) - {"and", "new", "bank"}
    return [bill for bill in bills if any(_named([bill], {word}) for word in words)]


def _begins_one(word: str, known: set[str]) -> bool:
    return len(word) >= 4 and word.isalpha() and any(each.startswith(word) for each in known)


def _summary(results: list[Result], left: int) -> str:
    made = [each for each in results if succeeded(each) or each.get("status") in _ARRANGED]
    is_mixed = 0 < len(made) < len(results)
    how = "went through" if all(map(succeeded, made)) else "are prepared"
    parts = [f"{len(made)} of the {len(results)} bills {how}."] if is_mixed else []
    parts += [outcome(each) for each in results if not (is_mixed and each in made)]
    if left:
        parts.append(f"Ask again for the other {count(left, 'bill')}.")
    return " ".join(dict.fromkeys(parts))
