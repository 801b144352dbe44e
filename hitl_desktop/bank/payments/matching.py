"""One score of "this row pays that debt", for matching, for duplicates and for returns."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.core.account_ids import account_key
from hitl_desktop.core.reference import mentions, names_payee, run_together, structured

SAME_PERIOD = timedelta(25)
"""Monthly payments lie further apart than this, even in February and around holidays."""
LONG_AFTER = timedelta(90)

Timing = Literal["timely", "near", "late", "early"]

# Of each line, only the best that holds counts. The person is shown the words in phrases.toml.
POINTS = (
    {"id": 100},
    {"account": 30, "name": 30},
    {"other_account": -20},
    {"checked_reference": 50, "long_reference": 50, "invoice": 30, "reference": 20}
    | {"no_reference": 20, "odd_amount": 20, "short_invoice": 10},
    {"amount": 20},
    {"timely": 10, "late": -25},
)
SURE, ASK = 80, 30

_LONG_DIGITS = 8
_PRICE_ENDINGS = (0, 50, 90, 95, 99)


@dataclass(frozen=True, slots=True)
class Score:
    evidence: frozenset[str]

    def has(self, *signs: str) -> bool:
        return not self.evidence.isdisjoint(signs)

    @property
    def reasons(self) -> tuple[str, ...]:
        """The evidence that counts."""
        held = ([each for each in line if each in self.evidence] for line in POINTS)
        return tuple(each[0] for each in held if each)

    @property
    def points(self) -> int:
        return sum(line.get(each, 0) for line in POINTS for each in self.reasons)

    @property
    def is_of_this_debt(self) -> bool:
        """It has what no other payment to that payee would."""
        return self.has("id", "invoice", "checked_reference")

    @property
    def verdict(self) -> Literal["sure", "ask", "no"]:
        """Rent recurs with one amount and reference, so a row out of its time is never sure."""
        is_whole = {"amount", "timely"} <= self.evidence and not self.has("other_account")
        if self.has("id") or (is_whole and self.points >= SURE):
            return "sure"
        is_likely = self.points >= ASK and not self.has("early")
        return "ask" if is_likely or self.is_of_this_debt else "no"


def score(debt: Payment, other: Payment, timing: Timing | None = None, ids: str = "") -> Score:
    """`other` is a statement's row, with any `ids` that it carries, or an earlier payment."""
    found: set[str] = {timing} if timing else set()
    ours, theirs = account_key(debt.to_number), account_key(other.to_number)
    if ours and theirs:
        found.add("account" if ours == theirs else "other_account")
    if any(names_payee(each, debt.to_name) for each in (other.to_name, other.memo)):
        found.add("name")
    is_same_amount = (debt.amount_minor, debt.currency) == (other.amount_minor, other.currency)
    if is_same_amount:
        found.add("amount")
    text = f"{other.to_name} {other.memo} {ids}"
    if mentions(text, debt.memo):
        found |= {"reference", *telling_kinds(debt)}
    if invoice := _invoice(debt, other, text, is_same_amount=is_same_amount):
        found.add(invoice)
    if not found.isdisjoint(("account", "name")):
        # A number in the row of a debt with no reference suggests another invoice.
        if not (debt.memo or re.search("[0-9]", other.memo)):
            found.add("no_reference")
        may_name_another = debt.memo and re.search("[0-9]", other.to_name + other.memo)
        if (
            is_same_amount
            and debt.amount_minor % 100 not in _PRICE_ENDINGS
            and not may_name_another
        ):
            found.add("odd_amount")
    return Score(frozenset(found))


def telling_kinds(debt: Payment) -> list[str]:
    """Some references tell whose a row is, even if it names nobody."""
    digits = sum(map(str.isdigit, debt.memo))
    if (digits >= _LONG_DIGITS or debt.memo[:2] == "RF") and structured(
        debt.memo, debt.to_number[:2]
    ):
        return ["checked_reference"]
    is_long = digits >= _LONG_DIGITS and not re.search(r"\b(?:19|20)\d\d\b", debt.memo)
    return ["long_reference"] if is_long else []


def _invoice(debt: Payment, other: Payment, text: str, *, is_same_amount: bool) -> str | None:
    """A number such as 12 is in many texts by chance, so it counts only beside its amount."""
    ours, theirs = (run_together(each.invoice_number or "") for each in (debt, other))
    if (debt.bill_id and debt.bill_id == other.bill_id) or (ours and ours == theirs):
        return "invoice"
    named = [e for e, where in ((ours, text), (theirs, debt.memo)) if mentions(where, e)]
    if any(len(each) > 3 or (len(each) == 3 and not each.isdigit()) for each in named):
        return "invoice"
    # Between two numbered bills, only a distinct number can tell of a reminder.
    return "short_invoice" if named and is_same_amount and not (ours and theirs) else None
