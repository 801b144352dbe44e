"""Holds the model's values against the person's words. What it made up is dropped or asked for."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property

from hitl_desktop.bank.chat.language import hedges
from hitl_desktop.bank.chat.language.names import Names
from hitl_desktop.bank.chat.language.orders import read_change
from hitl_desktop.bank.chat.language.parts import Kind, Order, read_parts
from hitl_desktop.bank.chat.language.tokens import shape, tokenize, without_names
from hitl_desktop.bank.chat.language.wording import PAY_VERB, clauses, pattern, tidy
from hitl_desktop.bank.chat.local.plan import Planned, Sum, terms_of
from hitl_desktop.bank.chat.rules.topics import category_named, read_topic
from hitl_desktop.bank.chat.script import EarlierRun, Result
from hitl_desktop.bank.chat.transfers import order_of
from hitl_desktop.bank.spending.periods import read_period
from hitl_desktop.core.amounts import Amount, find_amounts
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.iban import compact
from hitl_desktop.core.text import name_key

# The model may translate these into an account's name, or into all that an account holds.
_AN_ACCOUNT = pattern(
    r"\b(?:from|out of|withdraw|sav|aside|stash|rainy|emergency)|konto|spar|giro|compte|livret"
    r"|[ée]pargne|cuenta|ahorr"
)
_ALL_OF_IT = pattern(r"\b(?:all|every|whole|entire|empty|drain|balance|left|ganz|tout|tod[oa])")
_COMBINES = pattern(
    r"\b(?:diff|minus|less|plus|sum|total|combined|together|both|spen|cost|ausg|d[ée]pens|gast)"
)
_FOR_ALL = pattern(r"\b(?:both|all|each|everything)(?: of (?:them|it|those))? (?:from|out of)\b")
_ORDERS_LATER = pattern(rf"\b{PAY_VERB} (?:him|her|them)\b")
_LATE = pattern(r"overdue|late\b|behind|past|miss|f[aä]llig|verzug|retard|vencid|atras")
_SEVERAL_BILLS = pattern(
    r"\b(?:all|every|each|both|what|them|th[oe]se|lot|bills|invoices|beide|rechnungen|tou[st]"
    r"|factur[ae]s|tod[oa]|recibos)"
)
_PAY_THAT = pattern(r"pay (?:it|th(?:at|is)(?: one| bill)?)")
_ABOUT_PAYING = pattern(rf"\b{PAY_VERB}\b|\d")


@dataclass(frozen=True)
class Words:
    said: Sequence[str]
    """The message and the answers, with their numbers in digits."""
    earlier: Sequence[EarlierRun]
    """The runs that the model was shown."""
    names: Names
    payments: int = 1
    """How many the model has planned."""

    def order(self, arguments: Result, computed: Amount | None) -> Order:
        recipient = self._recipient(str(arguments["to_account"] or ""))
        memo = str(arguments.get("memo") or "")
        return Order(
            computed or self._amount(arguments["amount"]),
            recipient,
            self.source(str(arguments.get("from_account") or ""), recipient),
            memo if memo and self.says(memo) else None,
        )

    def backs_sum(self, figure: object) -> bool:
        """Given no amount, the model would sooner take a whole balance than write None."""
        if isinstance(figure, Planned):
            return figure.function.tool != "get_balance" or bool(_ALL_OF_IT.search(self._text))
        terms = list(terms_of(figure)) if isinstance(figure, Sum) else []
        looked_up = [each for each in terms if isinstance(each, Planned)]
        accounts = {each.arguments.get("account") for each in looked_up} - {None}
        if not all(_is_among(str(each), self.names.accounts) for each in accounts):
            return False
        if len(looked_up) > 1:
            return bool(_COMBINES.search(self._text))
        return bool(looked_up) or any(map(self._amount, terms))

    def selection(self, arguments: Result, today: date) -> Result:
        """A look-up of spending, without the filters that the model adds of its own accord."""
        kept = dict(arguments)
        account = str(kept.get("account") or "")
        merchants = (each for each in self.names.merchants if each.startswith(name_key(account)))
        is_other_party = _is_among(account, self.names.payees) or (account and any(merchants))
        if is_other_party and not _is_among(account, self.names.accounts):
            kept["merchant"], kept["direction"] = kept.pop("account"), None
        topic = read_topic(tidy(self._text))
        if not (topic.filters or self.earlier):  # Every word is part of the question itself.
            kept["category"] = "income" if kept.get("category") == "income" else None
            if not self.holds_value(kept.get("merchant") or ""):
                kept["merchant"] = None
        if kept.get("category") == "other":
            kept["category"] = topic.filters.get("category", "other")
        if topic.periods in (("recently",), ("lately",)):
            kept["period"] = topic.periods[0]
        if category := category_named(str(kept.get("merchant"))):
            kept["category"], kept["merchant"] = category, None
        if kept.get("merchant") and kept.get("category"):
            del kept["category" if self.holds_value(kept["merchant"]) else "merchant"]
        for name in ("period", "compare_with"):
            try:
                read_period(kept.get(name) or "", today)
            except Refusal:
                if name == "period" and len(topic.periods) == 1:
                    kept[name] = topic.periods[0]
                elif " " not in kept[name] or not self.says(kept[name]):
                    del kept[name]  # Else the tool says what it can read.
        if not kept.get("period"):
            kept["compare_with"] = None
        return {name: value for name, value in kept.items() if value is not None}

    def bill_status(self, status: object) -> object:
        """Asked when a bill is due, the model tends to list only the overdue ones."""
        is_made_up = status == "overdue" and not _LATE.search(self._text)
        return "unpaid" if is_made_up or status is None else status

    def biller(self, name: str) -> str:
        """For "pay that one" the model would only guess, since it was not shown the list."""
        steps = (step for run in self.earlier[-1:] for step in run.steps)
        listed = [bill for step in steps for bill in step.result.get("bills", ())]
        points = any(map(_PAY_THAT.fullmatch, self._clauses)) and len(self._text.split()) <= 6
        if not (points and listed):
            return "" if name == "all" and not _SEVERAL_BILLS.search(self._text) else name
        return listed[0]["payee"] or "" if len(listed) == 1 else ""

    def currency(self) -> str | None:
        named = {each.currency for text in self.said for each in find_amounts(text)} - {None}
        return named.pop() if len(named) == 1 else None

    def holds_value(self, value: str) -> bool:
        """For an IBAN or a name, however it was spaced, here or earlier in the chat."""
        texts = [*self.said, *(run.message for run in self.earlier)]
        texts += [str(step.arguments) for run in self.earlier for step in run.steps]
        return any(compact(value) in compact(text) for text in texts)

    def objection_to_timing(self) -> str | None:
        """The model tends to drop a date, and the payment would then be made today."""
        paying = (each for each in self._clauses if _ABOUT_PAYING.search(each))
        return hedges.objection_to_timing(without_names(". ".join(paying), self.names))

    def names_payees_together(self) -> bool:
        shaped = shape(tokenize(self.said[-1], self.names))
        return bool(re.search(r"\b(?:to|between|among) @ (?:and|&) @", shaped))

    def _amount(self, value: object) -> Amount | None:
        if not isinstance(value, Decimal):
            return None
        now = [each for text in reversed(self.said) for each in find_amounts(text)]
        before = [each.amount for each in self._earlier_orders if each.amount]
        before += [each for run in self.earlier[-1:] for each in find_amounts(run.message)]
        # A model drops the minus of "-50", and the app must not pay that.
        found = next((each for each in now + before if abs(each.value) == abs(value)), None)
        grouped = f"{value:,.0f}".replace(",", ".")
        if found is None and value % 1 == 0 and "." in grouped and self.says(grouped):
            return Amount(value, self.currency(), 0, 0)  # German writes 1150 as "1.150".
        if found and found.currency is None and found in now:
            return replace(found, currency=self.currency())
        return found

    def _recipient(self, name: str) -> str | None:
        unknown = [each.recipient or "" for each in self._parts if each.kind is Kind.UNKNOWN]
        # "The same again" may mean an earlier recipient, unless this message names a stranger.
        was_meant = not unknown and _is_among(name, (e.recipient for e in self._earlier_orders))
        if _is_among(name, self.names.accounts):
            if self.says(name):
                placed = (each.recipient or each.unplaced_account for each in self._parts)
                return name if _is_among(name, placed) else None
            is_implied = not unknown and _is_implied(self._text)
            return name if was_meant or is_implied else None
        if _is_among(name, self.names.payees):
            for typed in unknown:  # "Bob Smith" and "Bob's mother" are not Bob; "bob bitte" is.
                if re.match(
                    rf"(?i:{re.escape(name)})(?:'s | [A-Z][a-z]+$)", typed
                ) and self._is_paid(typed):
                    return typed
            start = " ".join(name.split()[:2])
            before = not unknown and any(_holds(run.message, start) for run in self.earlier[-1:])
            is_said = self.says(start) or self.says(f"{start}s")
            return name if is_said or before or was_meant else None
        # The reader knows that "my brother" is no name, and that "Bob's account" is Bob.
        read, _ = read_change(f"to {name}", self.names)
        return read.recipient if self.holds_value(name) and not read.is_to_account else None

    def _is_paid(self, typed: str) -> bool:
        """Whether a name stands where a recipient would, unlike in "Bob's lessons cost 40"."""
        place = rf"(?i)(?:\b(?:{PAY_VERB}|to|for|owe) |\d \w* ?){re.escape(typed.split()[0])}"
        is_answer = len(self.said) > 1 and _holds(self.said[-1], typed)
        return (
            is_answer or bool(re.search(place, self._text)) or not _ORDERS_LATER.search(self._text)
        )

    def source(self, name: str, recipient: str | None) -> str | None:
        accounts = self.names.accounts
        sources = [each.source for each in self._parts if _is_among(each.source or "", accounts)]
        if not self.says(name):
            was_meant = _is_among(name, (each.source for each in self._earlier_orders))
            if self.earlier and not self._earlier_orders:  # The order may span two messages.
                said_before, _ = read_change(tidy(self.earlier[-1].message), self.names)
                was_meant = _is_among(name, [said_before.source])
            name = name if was_meant or (_AN_ACCOUNT.search(self._text) and not sources) else ""
        elif _is_among(name, accounts):  # "To Bob's savings" names no paying account.
            placed = (each.source or each.unplaced_account for each in self._parts)
            name = name if _is_among(name, placed) else ""
        is_one_payment = sum(bool(each.amount) for each in self._parts) <= len(self.said)
        if sources and ((is_one_payment and self.payments <= 1) or _FOR_ALL.search(self._text)):
            name = name or str(sources[-1])  # There is no doubt which payment it is for.
        return name if name and not _is_among(name, [recipient]) else None

    @cached_property
    def _text(self) -> str:
        return " ".join(self.said)

    @cached_property
    def _clauses(self) -> list[str]:
        return [clause.text for text in self.said for clause in clauses(tidy(text))]

    @cached_property
    def _parts(self) -> list[Order]:
        read = (
            read_parts(text, tokenize(text, self.names), after_verb=False, is_answer=True)
            for text in self._clauses
        )
        return [order for parts in read for order in parts.orders]

    @cached_property
    def _earlier_orders(self) -> list[Order]:
        steps = (step for run in reversed(self.earlier) for step in run.steps)
        return [order_of(step) for step in steps if step.tool == "transfer_money"]

    def says(self, phrase: str) -> bool:
        return _holds(self._text, phrase)


def _is_implied(text: str) -> bool:
    """As the recipient: "aufs Sparkonto" and "take 50 out", but not "send 50 from savings"."""
    return bool(_AN_ACCOUNT.search(re.sub(r"(?i)\bfrom\b|\bsavings\b", "", text)))


def _holds(text: str, phrase: str) -> bool:
    word = rf"(?<!\w){re.escape(name_key(phrase))}(?!\w)"
    return bool(phrase) and bool(re.search(word, name_key(text)))


def _is_among(name: str, others: Iterable[str | None]) -> bool:
    return bool(name) and any(name_key(name) == name_key(each or "") for each in others)
