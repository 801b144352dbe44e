"""Times spending questions over 100,000 transactions, and the offline assistant's replies.

python -m tests.benchmarks.spending
"""

import asyncio
import json
import random
import statistics
import string
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from sqlalchemy import insert

from hitl_desktop.app.assistant import Assistant
from hitl_desktop.bank.application import Bank
from hitl_desktop.bank.services.spending import Spending
from hitl_desktop.bank.spending.categories import CATEGORIES
from hitl_desktop.bank.spending.own_transfers import mark_own_transfers
from hitl_desktop.bank.tables import AccountRow, EntryRow
from hitl_desktop.core.clock import local_date, system_clock
from hitl_desktop.engine.loop.arguments import parse_arguments
from hitl_desktop.engine.loop.tools import Context
from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.engine.workspace.workspace import Workspace

ROWS = 100_000
YEARS = 5
MERCHANTS = 2_000
REPEATS = 9

QUESTIONS = [
    ("summarize_spending", {"category": "groceries", "period": "last month"}),
    ("summarize_spending", {"period": "this year", "compare_with": "last year"}),
    ("summarize_spending", {}),
    ("summarize_spending", {"group_by": "merchant"}),
    ("summarize_spending", {"group_by": "month"}),
    ("summarize_spending", {"group_by": "account"}),
    ("summarize_spending", {"merchant": "shop"}),
    ("summarize_spending", {"merchant": "birthday"}),
    ("summarize_spending", {"merchant": "nowhere"}),
    ("summarize_spending", {"merchant": "shop", "period": "last month"}),
    ("summarize_spending", {"category": "groceries"}),
    ("summarize_spending", {"any_of": ["dining", "shop"], "average_per": "month"}),
    ("summarize_spending", {"excluding": ["housing", "shop"], "period": "this year"}),
    ("summarize_spending", {"recurring": True}),
    ("explain_spending", {"period": "last month"}),
    ("find_unusual_charges", {}),
    ("list_transactions", {}),
    ("list_transactions", {"order": "largest"}),
    ("list_transactions", {"merchant": "shop"}),
    ("list_transactions", {"amount": 197}),
    ("list_transactions", {"merchant": "birthday"}),
    ("list_transactions", {"min_amount": 150, "page": 100}),
]
MESSAGES = [
    "What is my balance?",
    "How much did I spend on groceries last month?",
    "how much have I spent on coffe since the start of last year",
    "How much have I spent in all?",
    "Did I spend more this year than last year?",
    "How much did I spend at Nowhere Ltd?",
    "Show my last 5 transactions",
    "Find the payment of $197 in November",
    "What subscriptions do I have?",
    "Can I afford 900?",
    "Any unusual charges?",
]


def fill(session, today, count=ROWS, years=YEARS):
    chance = random.Random(0)
    for name, currency in (("Checking", "USD"), ("Card", "USD"), ("Giro", "EUR")):
        session.add(
            AccountRow(name=name, name_key=name.lower(), number="", currency=currency, kind="real")
        )
    session.flush()
    names = ["".join(chance.choices(string.ascii_lowercase, k=9)) for _ in range(MERCHANTS)]
    names[::40] = [f"{name} shop" for name in names[::40]]
    category_of = {name: chance.choice(CATEGORIES) for name in names}
    picked = chance.choices(names, weights=[1 / rank for rank in range(1, MERCHANTS + 1)], k=count)
    rows = [
        {
            "account_id": chance.choices((1, 2, 3), weights=(6, 3, 1))[0],
            "day": today - timedelta(days=(count - number) * years * 365 // count),
            "amount_minor": chance.randint(100, 20_000) * (1 if number % 20 == 0 else -1),
            "counterparty": f"{name.upper()} {chance.randrange(9999)}",
            "memo": "Birthday present" if number % 500 == 1 else f"Card payment {number}",
            "merchant": name,
            "category": category_of[name],
        }
        for number, name in enumerate(picked)
    ]
    session.connection().execute(insert(EntryRow), rows)


async def report(name, work, repeats=REPEATS):
    """CPU time stands beside the clock's, which also counts a busy machine's other work."""
    clock_ms, cpu_ms = [], []
    for _ in range(repeats):
        began, began_cpu = time.perf_counter(), time.process_time()
        await work()
        clock_ms.append((time.perf_counter() - began) * 1000)
        cpu_ms.append((time.process_time() - began_cpu) * 1000)
    print(f"{statistics.median(clock_ms):8.2f} {statistics.median(cpu_ms):8.2f}  {name}")


async def main(data_dir):
    print("clock ms   CPU ms  (medians)")
    async with Workspace.open(
        Options(application=Bank(), data_dir=data_dir, workspace="own")
    ) as workspace:
        await workspace.write(lambda t: fill(t.session, local_date(system_clock())))
        for name, given in QUESTIONS:
            tool = workspace.toolbox.get(name)
            arguments = parse_arguments(tool.arguments, json.dumps(given))

            def ask(transaction, tool=tool, arguments=arguments):
                tool.body(arguments, Context(transaction.session, transaction.now_ms, "", None))

            await report(f"{name} {given}", lambda ask=ask: workspace.read(ask))
        await report(
            "Finding own transfers", lambda: workspace.read(lambda t: mark_own_transfers(t.session))
        )
        await report("Overview, 12 months", lambda: Spending(workspace).overview(12))
        for text in MESSAGES:
            await report(f"Offline reply: {text}", lambda text=text: Assistant(workspace).ask(text))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder)))
