"""Talks to the offline assistant with set tool results, to see which calls a wording leads to."""

import asyncio
import json
from datetime import date

from hitl_desktop.bank.chat.assistant import OfflineModel
from hitl_desktop.bank.chat.known import Index, Known, merchant
from hitl_desktop.bank.spending.categories import merchant_key
from hitl_desktop.engine.models.protocol import Message, Prompt, ToolSpec

NO_ROWS = {"period": None, "accounts": [], "statements": None, "matched": 0}
MERCHANTS = {
    "groceries": ("Aldi", "Costco", "Tesco", "TRADER JOE S #512", "Target"),
    "dining": ("Starbucks", "Santore Restaurant", "Uber Eats"),
    "transport": ("Shell", "Uber Trip", "Toyota ACH"),
    "shopping": ("Amazon", "Next"),
    "utilities": ("City Power", "Harbor Water", "Three"),
    "subscriptions": ("Netflix",),
    "other": ("Alice", "Bob", "Zelle payment to Kim Lee", "Zelle payment from MARCUS WEBB"),
}
RESULTS = {
    "get_balance": {
        "accounts": [
            {
                "name": "Checking",
                "number": "1001",
                "kind": "checking",
                "currency": "USD",
                "balance": "12000.00",
            },
            {
                "name": "Savings",
                "number": "1002",
                "kind": "savings",
                "currency": "USD",
                "balance": "3000.00",
            },
        ]
    },
    "list_payees": {
        "payees": [
            {"name": "Alice", "account_number": "2001", "trusted": True},
            {"name": "Bob", "account_number": "2002", "trusted": True},
        ]
    },
    "list_bills": {
        "bills": [
            {"id": id_, "payee": payee, "amount": "80.00", "currency": "USD", "status": status}
            | {"reference": None, "due": None, "outstanding": "80.00"}
            for id_, payee, status in (
                ("bill_1", "City Power", "due"),
                ("bill_2", "Harbor Water", "overdue"),
                ("bill_3", "Fiber Net", "paid"),
            )
        ]
    },
    "list_schedules": {
        "schedules": [
            {"id": f"sched_{payee}", "payee": payee, "amount": "20.00", "currency": "USD"}
            | {"every": "month", "next": "2026-07-01", "status": "active"}
            for payee in ("Alice", "Bob")
        ]
    },
    "summarize_spending": NO_ROWS | {"direction": "out", "totals": []},
    "list_transactions": NO_ROWS | {"transactions": []},
    "get_forecast": {"events": []},
    "user_approval": {"approved": False},
    "ask_user": {"answer": ""},
}
KNOWN = Known(
    ("Checking", "Savings"),
    ("Alice", "Bob"),
    ("USD",),
    tuple(RESULTS["list_bills"]["bills"]),
    tuple(RESULTS["list_schedules"]["schedules"]),
    Index(
        merchant(merchant_key(name, ""), name, [category])
        for category, names in MERCHANTS.items()
        for name in names
    ),
    due_soon=frozenset({"bill_1", "bill_2"}),
)
CHANGES = (
    "transfer_money",
    "pay_bill",
    "schedule_payment",
    "cancel_schedule",
    "add_payee",
    "update_payee",
    "delete_payee",
    "categorize_transactions",
)


class Chat:
    def __init__(self):
        self.messages = []
        self.calls = []
        self.known = KNOWN
        self.tools = [ToolSpec(name, "", {}) for name in (*RESULTS, *CHANGES, "group_bills")]

    def say(self, text, *, answers=(), **results):
        """Run one message to its reply. A keyword gives a tool's next results, in a list."""
        results["ask_user"] = [{"answer": answer} for answer in answers]
        self.calls = []
        self.messages.append(Message("user", text))
        while (reply := self.turn()).calls:
            state = reply.provider_state
            self.messages.append(Message("assistant", "", reply.calls, provider_state=state))
            for call in reply.calls:
                arguments = json.loads(call.arguments)
                arguments.pop("reason", None)
                self.calls.append((call.name, arguments))
                queued = results.get(call.name)
                result = queued.pop(0) if queued else RESULTS.get(call.name, {})
                if call.name == "group_bills":
                    result = {"groups": [[each] for each in arguments["bill_ids"]]}
                self.messages.append(Message("tool", json.dumps({"status": "ok"} | result)))
        self.messages.append(Message("assistant", reply.text))
        return reply.text

    def turn(self):
        streamed = []
        prompt = Prompt("", date(2026, 6, 15), self.messages, self.tools)
        reply = asyncio.run(OfflineModel(self._known).reply(prompt, streamed.append))
        assert "".join(streamed) == reply.text
        return reply

    async def _known(self):
        return self.known

    def made(self, tool):
        return [arguments for name, arguments in self.calls if name == tool]

    @property
    def changes(self):
        return [call for call in self.calls if call[0] in CHANGES]

    @property
    def transfers(self):
        """Each as one line, such as `20 USD to bob from savings for lunch`."""
        words = {
            "amount": "",
            "currency": "",
            "to_account": "to ",
            "from_account": "from ",
            "memo": "for ",
        }
        return [
            " ".join(word + each[name] for name, word in words.items() if name in each).lower()
            for each in self.made("transfer_money")
        ]


def said(text, **results):
    chat = Chat()
    chat.reply = chat.say(text, **results)
    return chat
