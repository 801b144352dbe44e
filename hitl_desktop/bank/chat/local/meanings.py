"""From the model's calls to meanings. It chooses intents and spans, and the binders do the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from hitl_desktop.bank.chat import lexicon, sums
from hitl_desktop.bank.chat.bind import changes, guards
from hitl_desktop.bank.chat.bind.transfers import with_plain_roles
from hitl_desktop.bank.chat.intent import IDLE, family, learned
from hitl_desktop.bank.chat.local.grammar import FIGURES, INTENTS, LOOK_UPS, ORDERS
from hitl_desktop.bank.chat.local.line import MALFORMED, Written
from hitl_desktop.bank.chat.local.prompt import labelled
from hitl_desktop.bank.chat.meaning import Call, Figure, LookUp, Meaning, Order, Sum, Transfer
from hitl_desktop.bank.chat.reader import Reader
from hitl_desktop.bank.chat.reading import Reading
from hitl_desktop.bank.chat.replies.text import refusal
from hitl_desktop.bank.chat.spans import Span, account_named
from hitl_desktop.bank.chat.topics import topics
from hitl_desktop.core.words import bare, words_in
from hitl_desktop.engine.models.protocol import ModelError

_ROLES = {"when": "when", "account": "from", "name": "what", "topic": "what"}
_NUMBERS = {"over": "over", "under": "under", "top": "count"}


@dataclass(frozen=True)
class Interpreter:
    text: str
    spans: Sequence[Span]
    reader: Reader
    earlier: Sequence[Order]
    """The transfers that the model was shown."""

    @cached_property
    def parties(self) -> dict[str, str]:
        """Who can be paid: by the text that the model is shown, the name for the tool."""
        tagged, is_foreign = self._as_order, self.reader.is_foreign
        strangers = [tagged.typed(e) for e in tagged.groups("to") if not e[-1].parties]
        if is_foreign:
            strangers = [e.text for e in self.spans[1:] if e.kind == "word" and e.text.istitle()]
        saves = tagged.known.accounts[1:2] * (is_foreign or tagged.uses("saves"))
        found = {e: e for e in (*strangers, *saves, *(e.recipient for e in self.earlier)) if e}
        for label, span in labelled(self.spans).items():
            if span.kind in ("name", "iban") and not any(label in each for each in strangers):
                found[label] = next((e.name for e in span.names("payee") if span.is_exact), label)
            elif account_named([span]) and span not in tagged.spans(IDLE, *["from"] * is_foreign):
                found[label] = account_named([span]) or label
        return found

    def meanings(self, calls: Sequence[Written]) -> Iterator[Meaning]:
        transfers = [each for each in calls if each.name == "transfer"]
        for call in calls:
            if call.name != "transfer":
                yield self.reader.bind(self._reading(call, is_alone=len(calls) == 1))
            elif call is transfers[0]:  # All transfers go out in one turn.
                yield self._transfer(transfers, is_alone=len(calls) == len(transfers))

    @cached_property
    def _as_order(self) -> Reading:
        reading = self.reader.reading(self.text, self.spans, "transfer")
        if not self.reader.is_foreign:
            return with_plain_roles(reading)
        leads = (key in lexicon.word_list("foreign_from") for key in ["", *reading.keys])
        roles = (
            "when" if e.when else "from" if is_led and e.kind == "account" else "memo"
            for is_led, e in zip(leads, reading.spans(), strict=False)
        )
        return reading._replace(slots=list(zip(roles, reading.spans(), strict=True)))

    def _reading(self, call: Written, *, is_alone: bool) -> Reading:
        """Alone, a call gets every span, so that the model cannot drop a filter."""
        if call.name not in (*LOOK_UPS, *ORDERS):
            raise ModelError(MALFORMED)
        kind, guess = INTENTS.get(call.name, call.name), self.reader.intents(self.spans)[0][0]
        if call.name == "spent" and self.spans[0].text.lower() in lexicon.word_list("foreign_why"):
            kind = "explain"
        is_tagged = is_alone and not self.reader.is_foreign
        is_debt = (family(kind), guess) == ("pay_bill", "transfer")
        if is_tagged and (is_debt or family(guess) == family(kind) in ("history", "pay_bill")):
            kind = guess  # The examples know finer kinds of request than the model is told of.
        reading = self.reader.reading(self.text, self.spans, kind)
        if not is_tagged or kind != guess:
            direction = {"received": "in", "transactions": "any"}.get(call.name, "out")
            reading = reading._replace(direction=direction)
        slots, named = reading.slots, {bare(str(e)) for e in (*call.values, *call.named.values())}
        if not is_tagged:
            picked = [each for each in reading.spans() if is_alone or bare(each.text) in named]
            slots = [(_role(each, kind) if each in picked else IDLE, each) for _, each in slots]
        slots = [self._with_named(*each, call) for each in slots]
        if self.reader.is_foreign and call.name in LOOK_UPS:
            # The German "hat" is no hat, and no other word of theirs is a shop's name.
            is_stray = (e.kind == "topic" and bare(e.text) not in named for _, e in slots)
            slots = [
                (IDLE, Span("word", "_", e.start, e.end))
                if stray or (role == IDLE and e.key.isalpha() and e.kind == "word")
                else (role, e)
                for stray, (role, e) in zip(is_stray, slots, strict=True)
            ]
        return reading._replace(slots=slots)

    def _with_named(self, role: str, span: Span, call: Written) -> tuple[str, Span]:
        """`about` points at unmarked words, and `english` says in plain words what they are."""
        numbers = (meant for name, meant in _NUMBERS.items() if call.named.get(name) == span.value)
        if span.value and role in (IDLE, "amount"):
            return next(numbers, role), span
        about, english = (bare(str(call.named.get(each, ""))) for each in ("about", "english"))
        is_english, found = not self.reader.is_foreign, topics().at(words_in(english), 0)
        is_wording = learned().knows(span) if is_english else english in learned().vocabulary
        if span.kind != "word" or span.key not in about.split() or (is_wording and not found):
            return role, span
        is_shop = lexicon.is_brand(span.key) or self.text[: span.start].lower().endswith(" at ")
        if found and not (is_shop or (is_english and (span.text.istitle() or is_wording))):
            narrower = (
                replace(e, is_whole=False, is_general=e.is_whole or e.is_general) for e in found[1]
            )
            span = replace(span, topics=tuple(narrower if is_english else found[1]))
        elif is_wording and is_english:
            return role, span
        return "to" if call.name.endswith("_payee") else role if role == "not" else "what", span

    def _transfer(self, calls: Sequence[Written], *, is_alone: bool) -> Meaning:
        reading = self._as_order
        orders = tuple(self._order(each, len(calls)) for each in calls)
        payees = {each.name for span in reading.spans("to") for each in span.names("payee")}
        if len(calls) < len(payees) and not self.reader.is_foreign:  # It left someone out.
            return self.reader.bind(reading)
        if len(calls) == 1 and is_alone:
            guards.refuse_hedged(reading, "negation")
            if orders[0].amount is None and (billed := changes.billed(reading)):
                return billed
        # Beside a look-up, a time that may be past is that look-up's.
        looks_up = not is_alone or any(
            isinstance(t, Call) for e in orders for t in sums.terms(e.amount)
        )
        slots = [
            e for e in reading.slots if not (looks_up and e[1].when and not e[1].when.is_ahead)
        ]
        timing = guards.timing_of(reading._replace(slots=slots))
        return Transfer(orders, timing, "wished" if "ask_first" in reading.courtesies else None)

    def _order(self, call: Written, payments: int) -> Order:
        """What is not in the person's words is left out, and so asked for."""
        if len(call.values) != 2 or call.named.keys() - {"from_account", "memo"}:
            raise ModelError(MALFORMED)
        reading, recipient = (
            self._as_order,
            {bare(k): v for k, v in self.parties.items()}.get(bare(str(call.values[1]))),
        )
        amounts = [each.amount for each in reading.spans() if each.amount and each.is_money]
        # A model drops the minus of "-50", and the app must not pay that.
        said = {e.amount: e.amount for e in self.earlier} | {abs(e.value): e.value for e in amounts}
        figure = None if call.values[0] is None else self._figure(call.values[0])
        # Given no amount, it would sooner take a whole balance than write None.
        is_meant = self.reader.is_foreign or reading.uses("shares") or bool(amounts)
        if isinstance(figure, Decimal):
            figure = said.get(figure)
        elif not any(is_meant if isinstance(e, Call) else e in said for e in sums.terms(figure)):
            figure = None
        spans = self.spans if self.reader.is_foreign else reading.spans("from")
        sources = {account_named([each]) for each in spans} - {None, recipient}
        source = (
            call.named.get("from_account") if call.named.get("from_account") in sources else None
        )
        if len(sources) == 1 and (payments == 1 or reading.uses("each")):
            source = sources.pop()
        currencies, memo = {e.currency for e in amounts} - {None}, str(call.named.get("memo") or "")
        is_said = bare(memo) and bare(memo) in bare(self.text)
        currency = currencies.pop() if len(currencies) == 1 else None
        return Order(figure, currency, recipient, source, memo.strip("[]") if is_said else None)

    def _figure(self, value: object) -> Figure:
        if isinstance(value, Decimal):
            return value
        if isinstance(value, Written) and value.name in sums.OPERATORS:
            return Sum(value.name, *map(self._figure, value.values))
        if not (isinstance(value, Written) and value.name in FIGURES):
            raise ModelError(MALFORMED)
        times = [each.text for each in self.spans if each.when and not each.when.is_ahead]
        times = times if len(times) == 1 else []  # It tends to leave the period out.
        reading = self._reading(value._replace(values=[*value.values, *times]), is_alone=False)
        meant = self.reader.bind(
            reading._replace(intent="total") if reading.spans("what") else reading
        )
        if not isinstance(meant, LookUp) or len(meant.calls) > 1 or meant.notes:
            raise refusal("no_sum")
        return meant.calls[0]


def _role(span: Span, kind: str) -> str:
    """For words that the tagger has not learned."""
    if span.kind == ("topic" if kind == "categorize" else "name" * kind.endswith("_payee")):
        return "to"
    is_cost = span.kind == "amount" and kind in ("afford", "total", "list")
    return "amount" if is_cost else _ROLES.get(span.kind, IDLE)
