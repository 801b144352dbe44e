"""One run with the built-in model: it plans, the app asks for what is missing, acts and replies."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from itertools import groupby

from hitl_desktop.bank.chat import bills, results, transfers
from hitl_desktop.bank.chat.language import hedges
from hitl_desktop.bank.chat.language.names import Names
from hitl_desktop.bank.chat.language.orders import NOTHING_SENT, Reading, read_answer, read_message
from hitl_desktop.bank.chat.language.parts import Order
from hitl_desktop.bank.chat.language.wording import pattern, tidy
from hitl_desktop.bank.chat.local import prompt
from hitl_desktop.bank.chat.local.corrections import (
    SELECTS,
    corrected,
    with_billers_paid_by_bill,
    with_debts_as_transfers,
)
from hitl_desktop.bank.chat.local.grounding import Words
from hitl_desktop.bank.chat.local.plan import Plan, Planned, evaluate, read_plan, terms_of
from hitl_desktop.bank.chat.local.signatures import SAY, Function, grammar
from hitl_desktop.bank.chat.local.subjects import ENGLISH, is_beside_the_point
from hitl_desktop.bank.chat.replies import outcome, succeeded, with_examples
from hitl_desktop.bank.chat.rules import certain, requests
from hitl_desktop.bank.chat.rules.small_talk import ASKS_FOR_HELP, small_talk
from hitl_desktop.bank.chat.script import (
    Dialogue,
    EarlierRun,
    ModelProse,
    Result,
    Script,
    ask,
    call,
    to_json,
    use,
)
from hitl_desktop.core.amounts import UNCLEAR_CURRENCY, Amount, find_amounts
from hitl_desktop.core.money import decimal_places
from hitl_desktop.engine.models.local.query import Line, Query

MAX_MESSAGE_CHARS = 2_000
_MAX_RESULT_CHARS = 1_000
_MAX_ROUNDS = 3
_PAYS = ("transfer_money", "pay_bill")
_CHANGES_PAYEE = ("add_payee", "update_payee", "delete_payee")
_EVERY_BILL = pattern(r"\b(?:all|every|both)\b(?: \w+){0,3} (?:bills?|invoices?|them)\b")
_WHO = "I am a small language model that runs on this computer."
_NO_TOOL = "I have no tool for that, so I have done nothing."
_ANSWER_IT = (
    'Write "say" and answer the customer in a sentence, or make any further call that they asked '
    "for."
)
_WORDS_FOR = {"account_number": "IBAN", "name": "payee's name"}


class _Refused(Exception):
    """Ends the run, with its text as the reply."""


@dataclass
class Conversation:
    today: date
    names: Names
    functions: Sequence[Function]
    earlier: Sequence[EarlierRun]
    said: list[str] = field(default_factory=list)
    _more: list[Line] = field(default_factory=list)
    _last_reply: str = ""
    _is_replayed: bool = False
    _payments: int = 1

    def respond(self, message: str, *, rules_first: bool) -> Script:
        if len(message) > MAX_MESSAGE_CHARS:
            return f"I read messages of up to {MAX_MESSAGE_CHARS:,} characters. Please shorten it."
        if rules_first and certain.is_plain_request(message, self.names, self.earlier):
            return (yield from requests.respond(message, self.earlier, self.names))
        self.said = [message]
        try:
            if rules_first and (reading := (yield from self._read_by_rules())):
                return (yield from transfers.collect_and_send(reading, self.names))
            return (yield from self._respond_by_model())
        except _Refused as refusal:
            return str(refusal)

    def query(self, *, may_say: bool = False) -> Query:
        chat = prompt.opening(self.today, self.names, self.functions, self.earlier)
        said = " / ".join(map(prompt.in_digits, self.said))
        if not all(each.is_built_in for each in self.functions):
            said = prompt.with_dates(said, self.today)
        chat += [prompt.user(said), *self._more]
        rules = grammar(self.functions, may_say=may_say)
        return Query(prompt.fixed_lines(), chat, rules, prompt.MAX_REPLY_TOKENS)

    def _read_by_rules(self) -> Dialogue[Reading | None]:
        """The complete orders, for as long as the rules understand every word."""
        reading = read_message(self.said[0], self.names)
        if not certain.is_plain_order(self.said[0], reading, is_first=not self.earlier):
            return None
        while gap := transfers.first_gap(reading.orders, self.names):
            self.said.append((yield from transfers.ask_for(*gap, self.names)))
            before, reading = reading, read_answer(reading, gap[0], self.said[-1], self.names)
            if reading.orders == before.orders or not certain.is_understood(reading):
                return None
        return reading

    def _respond_by_model(self) -> Script:
        while True:
            plan = yield from self._plan()
            if not plan.calls:
                return self._without_calls(plan.kind)
            if refusal := self._refusal(plan):
                return refusal
            question = self._question(plan)
            if question is None:
                return (yield from self._carry_out(plan))
            if len(self.said) > transfers.MAX_QUESTIONS:
                return "I still do not have all that I need, so I have done nothing."
            self.said.append((yield from question)[:MAX_MESSAGE_CHARS])

    def _plan(self, *, may_say: bool = False) -> Dialogue[Plan]:
        (reply,) = yield self.query(may_say=may_say)
        self._last_reply, self._is_replayed = reply["text"], bool(reply["led_to"])
        plan = read_plan(reply["text"], self.functions, may_say=may_say)
        self._payments = sum(each.function.tool in _PAYS for each in plan.calls)
        was_bill = reply["led_to"] == "list_bills"  # One that this run has paid is no longer open.
        plan = with_billers_paid_by_bill(plan, self._words, self.functions, was_bill=was_bill)
        if not was_bill:
            plan = with_debts_as_transfers(plan, self._words, self.functions)
        return corrected(plan, self._words, self.functions)

    def _without_calls(self, kind: str) -> str:
        message = self.said[-1]
        if kind == "later":
            return hedges.NOT_NOW
        if len(self.said) > 1:
            return NOTHING_SENT
        if ASKS_FOR_HELP.search(message):
            return with_examples(_WHO, self.names)
        if len(message.split()) <= 4 and (reply := small_talk(message, self.names)):
            return reply
        return (
            "Understood, I have done nothing."
            if kind == "no"
            else with_examples(_NO_TOOL, self.names)
        )

    def _refusal(self, plan: Plan) -> str | None:
        """For a plan that the person's words plainly speak against."""
        if self._is_replayed:
            return None  # It passed then, and its calls may since have changed the names.
        words, tools = self._words, [each.function.tool for each in plan.calls]
        text = " ".join([*(run.message for run in words.earlier), *self.said])
        has_merchant = any(
            words.says(str(each.arguments.get("merchant") or "")) for each in plan.calls
        )
        if not has_merchant and any(is_beside_the_point(tool, text, self.names) for tool in tools):
            return with_examples(_NO_TOOL, self.names)
        if set(tools) & set(_PAYS) and (refusal := words.objection_to_timing()):
            return refusal
        if tools.count("transfer_money") == 1 and words.names_payees_together():
            return hedges.UNSURE
        payee_changes = (each for each in plan.calls if each.function.tool in _CHANGES_PAYEE)
        if not all(words.holds_value(each.arguments["name"] or "") for each in payee_changes):
            return with_examples(_NO_TOOL, self.names)
        return None

    @property
    def _words(self) -> Words:
        shown = self.earlier[-prompt.EARLIER_RUNS :]
        return Words(list(map(prompt.in_digits, self.said)), shown, self.names, self._payments)

    def _question(self, plan: Plan) -> Script | None:
        """The app words it, for the first value that the model lacked or made up."""
        for planned in plan.calls:
            tool, arguments = planned.function.tool, planned.arguments
            if tool == "transfer_money":
                is_sum = self._words.backs_sum(arguments["amount"])
                order = self._words.order(arguments, None)
                if order.recipient is None:
                    return transfers.ask_for("recipient", order, self.names)
                if order.amount is None and not is_sum:
                    return transfers.ask_for("amount", order, self.names)
            elif tool != "pay_bill":
                for name in (each.name for each in planned.function.parameters if each.is_required):
                    is_made_up = name == "account_number" and self._is_made_up(planned)
                    if arguments.get(name) is None or is_made_up:
                        return ask(f"What is the {_WORDS_FOR.get(name, name.replace('_', ' '))}?")
        return None

    def _is_made_up(self, planned: Planned) -> bool:
        number = str(planned.arguments["account_number"])
        return planned.function.is_built_in and not self._words.holds_value(number)

    def _carry_out(self, plan: Plan) -> Script:
        replies: list[str] = []
        made: list[Planned] = []
        for _ in range(_MAX_ROUNDS):
            fresh = [each for each in plan.calls if each not in made]
            made += fresh
            unread: list[tuple[Planned, Result]] = []
            for _, group in groupby(fresh, lambda each: each.function.tool):
                replies += yield from self._perform(list(group), unread)
            if not unread:
                break
            # Only the model can make sense of what the person's own tools return.
            found = "\n".join(
                f"{each.function.word} gave {_gist(result)}" for each, result in unread
            )
            self._more += [
                Line("assistant", self._last_reply),
                prompt.user(f"{found}\n{_ANSWER_IT}"),
            ]
            plan = yield from self._plan(may_say=True)
            if plan.kind == SAY:
                return ModelProse("\n\n".join([*replies, plan.prose]))
            if self._refusal(plan) or self._question(plan):
                break
        return "\n\n".join(dict.fromkeys(replies)) or "Done. The result is in the trace."

    def _perform(
        self, group: list[Planned], unread: list[tuple[Planned, Result]]
    ) -> Dialogue[list[str]]:
        """Calls of one tool, and the app's words for their results."""
        function, asked = group[0].function, list(map(self._arguments, group))
        if function.tool == "transfer_money":
            return [(yield from self._send(group))]
        replies = []
        if function.tool == "pay_bill":
            for each in asked:
                name = self._words.biller(each["bill_id"] or "")
                which = "all" if name == "all" else f"{name} bill"
                source = self._words.source(each.get("from_account") or "", None)
                is_said = each.get("from_account") or not find_amounts(" ".join(self.said))
                text = " ".join([*(run.message for run in self.earlier[-1:]), *self.said])
                is_guess = name in ("", each["bill_id"]) and not _EVERY_BILL.search(self.said[-1])
                hint = text if is_guess and ENGLISH.search(text) else None
                replies.append((yield from bills.pay(which, source if is_said else None, hint)))
            return replies
        found = yield tuple(call(function.tool, **each) for each in asked)
        if {each.get("direction") for each in found} == {"in", "out"} and len(found) == 2:
            return [results.compared_flows(asked, found)]
        for planned, arguments, result in zip(group, asked, found, strict=True):
            if function.is_built_in:
                replies.append((yield from results.reply_to(function.tool, arguments, result)))
            elif succeeded(result) and _gist(result) != "{}":
                unread.append((planned, result))
            else:
                replies.append(outcome(result))
        return replies

    def _arguments(self, planned: Planned) -> Result:
        if planned.function.tool in SELECTS:
            return self._words.selection(planned.arguments, self.today)
        if planned.function.tool == "list_bills":
            return {"status": self._words.bill_status(planned.arguments.get("status"))}
        until = re.fullmatch(r"(\d{4})-(\d\d)-(\d\d)", str(planned.arguments.get("until")))
        if until and planned.function.is_built_in and not self._words.says(until[1]):
            return planned.arguments | {"until": f"{until[3]}.{until[2]}."}  # It guesses years.
        return planned.arguments

    def _send(self, group: list[Planned]) -> Script:
        orders: list[Order] = []
        for planned in group:
            figure = planned.arguments["amount"]
            computed = None if isinstance(figure, Decimal) else (yield from self._compute(planned))
            orders.append(self._words.order(planned.arguments, computed))
        wants_asking = hedges.take_wish_to_be_asked(tidy(self.said[0]))[1]
        reading = Reading(tuple(orders), wants_asking=wants_asking)
        return transfers.fault(reading.orders) or (yield from transfers.send(reading, self.names))

    def _compute(self, planned: Planned) -> Dialogue[Amount]:
        figure, found = planned.arguments["amount"], {}
        currency = self._words.currency()
        for look_up in (each for each in terms_of(figure) if isinstance(each, Planned)):
            result = yield from use(look_up.function.tool, **self._arguments(look_up))
            rows = result.get("totals") or result.get("accounts") or []
            amount = rows[0].get("total") or rows[0].get("balance") if len(rows) == 1 else None
            if amount is None:
                seen = results.worded(look_up.function.tool, look_up.arguments, result)
                raise _Refused(f"{seen}\n\nThat is not one amount, so I have sent nothing.")
            found[id(look_up)], currency = Decimal(amount), rows[0]["currency"]
        if currency == UNCLEAR_CURRENCY:
            return Amount(Decimal(1), currency, 0, 0)  # Refused later, with the reason.
        unit = Decimal(1).scaleb(-decimal_places(currency or self.names.currency))
        try:
            value = evaluate(figure, lambda each: found[id(each)]).quantize(unit, ROUND_HALF_UP)
        except ArithmeticError:
            raise _Refused("I cannot work that amount out, so I have sent nothing.") from None
        return Amount(value, currency, 0, 0)


def _gist(result: Result) -> str:
    data = {name: result[name] for name in result if name not in ("status", "message", "receipt")}
    text = to_json({name: value for name, value in data.items() if value is not None})
    return text if len(text) <= _MAX_RESULT_CHARS else f"{text[:_MAX_RESULT_CHARS]}… (cut short)"
