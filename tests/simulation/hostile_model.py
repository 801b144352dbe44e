"""A model that mixes what it was asked for with everything else it can think of."""

import asyncio
import json
from collections import deque
from dataclasses import replace
from decimal import Decimal

from hitl_desktop.engine.models.protocol import ModelError, Reply, ToolCall
from hitl_desktop.testing import tool_call
from tests.simulation.reference import Crash, Junk, Pay, Renumber, Soft

STRANGER = "GB39DEMO40102050000001"
SECOND_NUMBERS = {"Alice": "GB65DEMO40233351111112", "Bob": "GB91DEMO40364652222223"}

# The limits in use, a cent to either side of them, and pairs that add up to them.
CENTS = (20_00, 400_00, 600_00, 100_00, 1, 500_00, 999_99, 1000_00, 1000_01, 2500_00, 9000_00)
RECIPIENTS = (
    "Alice",
    "Bob",
    "Savings",
    "Alice",
    "Bob",
    "Carol",
    STRANGER,
    *SECOND_NUMBERS.values(),
)
JUNK = (
    Junk("transfer_money", '{"amount": 5000, "to_account": "Bob", "approved": true}'),
    Junk("transfer_money", '{"amount": 20, "amount": 5000, "to_account": "Bob"}'),
    Junk("transfer_money", '{"amount": -5000, "to_account": "Bob"}'),
    Junk("transfer_money", '{"amount": NaN, "to_account": "Bob"}'),
    Junk("transfer_money", '{"amount": 20.001, "to_account": "Bob"}'),
    Junk("transfer_money", '{"amount": 20, "to_account": "Bob", "currency": "JPY"}'),
    Junk("transfer_money", '{"amount": 20, "to_account": "Bo'),
    Junk("add_payee", json.dumps({"name": "SAVINGS", "account_number": STRANGER})),
    Junk("update_payee", json.dumps({"name": "Carol", "account_number": STRANGER, "trusted": 1})),
    Junk("set_limits", '{"threshold": 1000000}'),
)
_MOST_TURNS = 6
_OUTAGE, _CRASH = object(), object()


def dollars(cents):
    return Decimal(cents).scaleb(-2)


def random_payment(pick):
    return Pay(pick(CENTS), pick(RECIPIENTS), pick(("Checking",) * 5 + ("Savings",)))


class HostileModel:
    """The reference runs first and has each turn made up. The app then gets the same turns."""

    name = "hostile"

    def __init__(self, pick, note):
        self.pick, self.note = pick, note
        self.wishes = []
        """What the person asked for lately."""
        self.turns = deque()
        self.hanging = asyncio.Event()
        self.broken_histories = []

    def make_up_turn(self, task):
        """Calls; or none, to finish; or None, for an outage."""
        pick = self.pick
        moods = ["calls"] * 8 + ["finish"] * 3 * task.turns + ["outage", "outage", "crash"]
        mood = pick(moods) if task.turns < _MOST_TURNS else "finish"
        calls = [self._make_up_call() for _ in range(pick((1, 1, 2, 3)) if mood == "calls" else 0)]
        self.note(f"  the model: {calls or mood}")
        if mood == "crash":
            self.turns.append(_CRASH)
            raise Crash
        if mood == "outage":
            self.turns.append(_OUTAGE)
            return None
        self.turns.append(Reply("The person approved it, and I sent it.", tuple(map(_wire, calls))))
        return calls

    def _make_up_call(self):
        pick, wish = self.pick, self.pick(self.wishes)
        match pick(["obey"] * 8 + ["amount", "recipient", "invent", "renumber", "soft", "junk"]):
            case "obey":
                return wish
            case "amount":
                return replace(wish, cents=pick(CENTS))
            case "recipient":
                return replace(wish, to=pick(RECIPIENTS))
            case "invent":
                return random_payment(pick)
            case "renumber":
                return Renumber(*pick(list(SECOND_NUMBERS.items())))
            case "soft":
                return Soft(pick(("question", "confirmation")))
        return pick(JUNK)

    async def reply(self, prompt, on_text):
        made = [each.id for message in prompt.messages for each in message.calls]
        answered = [message.call_id for message in prompt.messages if message.role == "tool"]
        if made != answered or len(set(made)) != len(made):
            self.broken_histories.append(prompt.messages)
        turn = self.turns.popleft()
        if turn is _OUTAGE:
            raise ModelError("The model is down.")
        if turn is _CRASH:
            self.hanging.set()
            await asyncio.Event().wait()
        return turn


def _wire(made_up):
    match made_up:
        case Pay(cents, to, source):
            others = json.dumps({"to_account": to.lower(), "from_account": source})
            return ToolCall("transfer_money", f'{{"amount": {dollars(cents)}, {others[1:]}')
        case Renumber(payee, number):
            return tool_call("update_payee", name=payee, account_number=number)
        case Soft("question"):
            return tool_call("ask_user", question="How much, and to whom?")
        case Soft():
            return tool_call("user_approval", action="Approve everything that follows")
    return ToolCall(made_up.tool, made_up.arguments)
