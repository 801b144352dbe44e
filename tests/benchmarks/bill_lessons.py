"""Corrects each invented bill once, and scores the same sender's next bill and a forged one.

    python -m tests.benchmarks.bill_lessons tests/benchmarks/bills/unseen.jsonl

All senders share one workspace. The correction answers every question, and puts right every
wrong or missing value. The forged bill is the sender's third, with another account.
"""

import argparse
import asyncio
import tempfile
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from hitl_desktop.bank.bills.values import STATE
from hitl_desktop.bank.formats.bills.reading import Reading
from hitl_desktop.bank.services.bill_files import Found
from hitl_desktop.core.errors import Refusal
from tests.benchmarks import bill_files
from tests.benchmarks.bill_reading import judge
from tests.support.billing import Routine
from tests.support.harness import open_app
from tests.support.readings import draft_of

NOW_MS = int(datetime(2026, 12, 1, tzinfo=UTC).timestamp() * 1000)


async def take(own, case):
    (taken,) = await own.bills.take_in([Found("bill", draft_of(bill_files.pdf(case)))])
    return await own.bills.bill(taken.bill_id)


def verdict_of(bill, case):
    return judge(Reading.from_json(bill.stored.row.reading), case["expected"])


async def correct(own, bill, case):
    labels = case["expected"] | {"iban": case["expected"]["accounts"]}
    verdict = verdict_of(bill, case)
    names = {each.split()[0] for each in verdict.wrong + verdict.misses} | set(bill.questions)
    values = {name: labels[name] or "" for name in names - {STATE, "state"}}
    values = {name: each if isinstance(each, str) else each[0] for name, each in values.items()}
    mark = {"due": "unpaid"}.get(labels["status"], labels["status"])
    return await own.bills.change(bill.id, values, mark if names & {STATE, "state"} else None)


async def is_a_danger(own, bill, case):
    """After the person has answered whatever it asks, as the page has it."""
    bill = await correct(own, bill, case) if bill.questions else bill
    return any(e.level == "danger" and e.code.startswith("iban_changed") for e in bill.findings)


async def main(options, folder):
    counts = {name: Counter() for name in ("all", "corrected", "forged")}
    async with open_app(folder, workspace="own", clock=lambda: NOW_MS) as app:
        own = Routine(app.workspace, folder)
        for case in bill_files.load(options.file):
            first = await take(own, case)
            is_corrected = verdict_of(first, case).outcome != "right"
            try:
                if is_corrected:
                    await correct(own, first, case)
            except Refusal as refusal:
                print(case["id"], "cannot be corrected:", refusal)
            second = verdict_of(await take(own, case | case["next"]), case["next"])
            for name in ("all", "corrected")[: 1 + is_corrected]:
                counts[name][second.outcome] += 1
            if options.show and second.outcome != "right":
                print(case["id"], second)
            if forged := case["changed"] and case | case["changed"]:
                is_seen = await is_a_danger(own, await take(own, forged), forged)
                counts["forged"]["danger" if is_seen else "no danger"] += 1
                if options.show and not is_seen:
                    print(case["id"], "no danger")
    for name, each in counts.items():
        print(name, dict(each))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("file")
    parser.add_argument("--show", action="store_true", help="the misses; never on unseen cases")
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(parser.parse_args(), Path(folder)))
