"""Every command and screen at a household's size and at ten times that, and with many waiting.

python -m tests.benchmarks.scale
"""

import asyncio
import os
import shutil
import statistics
import tempfile
import time
from datetime import timedelta
from decimal import Decimal
from functools import partial
from pathlib import Path

from schwifty import IBAN

from hitl_desktop.bank.bills import store
from hitl_desktop.bank.services.bills import Bills
from hitl_desktop.core.clock import DAY_MS
from hitl_desktop.ui.app import run_qt
from tests.support.billing import MY_IBAN, MY_NAME, Routine
from tests.support.harness import MovableClock, bank_options, open_app, run_command

HOUSEHOLD = {"rows": 2_500, "bills": 200, "orders": 50, "schedules": 20, "waiting": 30}
READING = (
    "accounts",
    "transactions",
    "bills",
    "payments",
    "schedules",
    "forecast",
    "pending",
    "imports",
    "audit",
)
ROUNDS = 3


def firm(n):
    name = "".join("bdfgklmprstv"[n // 12**e % 12] + "aeiou"[(n + e) % 5] for e in range(3))
    return f"{name.title()} GmbH", str(IBAN.generate("DE", "37040044", str(7**12 * (n + 1))[-10:]))


async def fill(folder, rows, bills, orders, schedules, waiting):
    """A firm sends ten bills. Half of the standing orders fall due on the day of the timing."""
    firms, clock = [firm(n) for n in range(bills // 10 + schedules)], MovableClock()
    clock.now_ms -= 20 * DAY_MS
    async with open_app(folder, workspace="own", clock=clock) as app:
        own, lines = Routine(app.workspace, folder), []
        for n in range(rows):
            name, iban = (
                firms[n // 5 % len(firms)] if n % 5 == 0 else (f"Shop {firm(n % 397)[0]}", "")
            )
            minor = 1_000_000 if n % 97 == 0 else -(500 + n * 37 % 9000)
            lines.append(
                f"{MY_IBAN},{own.day(-30 - n % 700)},{name},{iban},{minor / 100:.2f},EUR\n"
            )
        await own.import_file(f"Account,Date,Payee,IBAN,Amount,Currency\n{''.join(lines)}".encode())
        await own.payments.set_payer(MY_NAME)
        await app.banking.change_account("Account 3201", balance=Decimal(9_000_000))

        def add(t, n):
            payee, iban = firms[n % (bills // 10)]
            values = {
                "payee": payee,
                "iban": iban,
                "amount": f"{20 + n % 70}.{n % 100:02}",
                "currency": "EUR",
            }
            values |= {
                "number": f"R-{7000 + n}",
                "reference": f"R-{7000 + n}",
                "due": str(own.day(20 + n % 60)),
            }
            return store.add_bill(
                t.session, store.EMPTY_FORM, values, None, app.workspace.person, t.now_ms
            )

        ids = [await app.workspace.write(lambda t, n=n: add(t, n)) for n in range(bills)]
        for each in ids[:orders]:
            await app.approve_first(await own.bills.pay(each))
        for n, (_, iban) in enumerate(firms[-schedules:]):
            terms = {"amount": str(30 + n), "to_account": iban, "every": "month"}
            start = own.day(23) + timedelta(15 * (n % 2))
            await app.approve_first(await app.call("schedule_payment", **terms, start=str(start)))
        clock.now_ms += 17 * DAY_MS
        asked = [
            (await own.bills.pay(each)).pending[0].id for each in ids[orders : orders + waiting]
        ]
    return ids[-1], asked


def commands_ms(folder, bill, asked):
    """Each as a process of its own, on a fresh copy."""
    writing = {
        "bills pay": ("bills", "pay", bill),
        "decline": ("decline", asked[0]),
        "ask what is due": ("ask", "What is due this week?"),
        "resume": ("resume",),
    }
    found, copy = {}, folder.with_name("copy")
    for name, arguments in ({each: (each,) for each in READING} | writing).items():
        times = []
        for _ in range(ROUNDS):
            shutil.rmtree(copy, ignore_errors=True)
            shutil.copytree(folder, copy)
            started = time.perf_counter()
            done = run_command(copy, "--workspace", "own", *arguments)
            times.append((time.perf_counter() - started) * 1000)
            assert done.returncode == 0, done.stderr
        found[name] = statistics.median(times)
    return found


async def busy_ms(work):
    """The processor time until the window and the database's thread are idle again."""
    started = time.process_time()
    await work()
    while True:
        before = time.process_time()
        await asyncio.sleep(0.05)
        if time.process_time() - before < 0.005:
            return (before - started) * 1000


async def window_ms(folder):
    from hitl_desktop.ui.shell.screens import SCREENS
    from hitl_desktop.ui.shell.window import MainWindow

    window = MainWindow(
        bank_options(data_dir=folder, model="offline", via="window", workspace="own")
    )

    async def start():
        await window.open_workspace("own")
        window.view.requests.opens_from_behind = True
        window.show()

    async def decide(how):
        """Up to the next request's dialog."""
        dialog, assistant = window.view.requests.dialog, window.context.assistant
        shown = (dialog.request.id, dialog.request.fingerprint)[: 1 + (how == "approve")]
        dialog.take_step(lambda: getattr(assistant, how)(*shown), print)

    found, bills = {"window": await busy_ms(start)}, Bills(window.context.workspace)
    spare = [each.id for each in await bills.listed() if each.status == "due"]
    waiting = {each.details.get("bill_id") for each in await window.context.assistant.pending()}
    spare = [each for each in spare if each not in waiting]
    for how in ("decline", "approve"):
        times = []
        for _ in range(5):
            times.append(await busy_ms(partial(decide, how)))
            await busy_ms(partial(bills.pay, spare.pop()))
        found[f"{how} in the window"] = statistics.median(times)
    for screen in SCREENS[1:]:
        screen.load()
        found[f"{screen.title} screen"] = await busy_ms(
            partial(window.view.show_screen_in_steps, screen.name)
        )
    await window.aclose()
    return found


def compare(title, small, large, names):
    print(f"\n{title}")
    for name in names:
        one, other = small[name], large[name]
        print(f"{name:24}{one:8.0f}{other:8.0f} ms {other / one:6.1f} times")


async def measure(root):
    large = {name: 10 * count for name, count in HOUSEHOLD.items()}
    found = []
    for number, size in enumerate((HOUSEHOLD, large, large | {"waiting": 3})):
        folder = root / str(number)
        bill, asked = await fill(folder, **size)
        found.append(commands_ms(folder, bill, asked) | await window_ms(folder))
    compare("A household, and ten times that", found[0], found[1], found[0])
    decisions = ("pending", "decline", "decline in the window", "approve in the window")
    compare("The large one with 3 requests waiting, and with 300", found[2], found[1], decisions)
    return 0


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as name:
        run_qt(lambda: measure(Path(name)), Path(name))
