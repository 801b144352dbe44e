"""Judges the figure in each reply. docs/performance.md gives the format and the figures.

python -m tests.benchmarks.questions [--model NAME] FOLDER...
python -m tests.benchmarks.questions --ledger CSV --today DAY FILE
"""

import argparse
import asyncio
import json
import re
import statistics
import tempfile
import time
from collections import Counter
from contextlib import asynccontextmanager
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from hitl_desktop.bank.services.statements import Statements
from hitl_desktop.engine.services.chats import Chats
from tests.support.harness import MovableClock, open_app

AMOUNT = re.compile(r"(?:[$€£]|[A-Z]{3} )([\d,]+\.\d\d)")
COUNT = re.compile(r"([\d,]+) transactions?|(only) transaction")


def verdict(case, run):
    """Only a reply's first figure counts, so that one cannot be right by naming many."""
    if case["kind"] == "no-tool":
        return "wrong" if any(each.tool != "ask_user" for each in run.calls) else "right"
    if run.pending:
        return "asks" if run.pending[0].kind == "question" else "wrong"
    amount, nothing = AMOUNT.search(run.reply), run.reply.find("I found no ")
    if nothing >= 0 and not (amount and amount.start() < nothing):
        figure = Decimal(0)
    elif "counts" in case and (count := COUNT.search(run.reply)):
        figure = Decimal((count[1] or "1").replace(",", ""))
    elif amount and run.calls:
        figure = Decimal(amount[1].replace(",", ""))
    else:
        return "declines"
    return "right" if figure in map(Decimal, case.get("counts") or case["totals"]) else "wrong"


@asynccontextmanager
async def with_ledgers(ledgers, today, model="offline"):
    with tempfile.TemporaryDirectory() as folder:
        options = {"workspace": "own", "clock": MovableClock(today)}
        async with open_app(Path(folder), model, **options) as app:
            statements = Statements(app.workspace)
            for path in ledgers:
                await statements.apply(await statements.preview(path, {}, path.stem))
            yield app


async def play(app, case):
    """The verdict, the last run, its seconds, and whether the first choice would be right."""
    chat, run = await Chats(app.workspace).create(), None
    for text in case["say"]:
        if run and run.pending:
            await app.cancel(chat)
        began = time.perf_counter()
        run = await app.ask(text, chat)
    seconds, judged, is_first = time.perf_counter() - began, verdict(case, run), False
    if judged == "asks" and run.pending[0].choices:
        clicked = await app.answer(run.pending[0].id, run.pending[0].choices[0])
        is_first = verdict(case, clicked) == "right"
    await app.cancel(chat)
    return judged, run, seconds, is_first


async def score(questions, ledgers, today, options):
    cases = list(map(json.loads, questions.read_text(encoding="utf-8").splitlines()))
    counts, seconds = Counter(), []
    async with with_ledgers(ledgers, today, options.model) as app:
        if options.alone:
            local = await app.workspace.assistant("local")
            app.workspace.models.force(replace(local, rules_first=False))
        for case in cases[:: options.every]:
            judged, run, took, is_first = await play(app, case)
            counts[case["kind"] == "no-tool", judged] += 1
            counts["first"] += is_first
            seconds.append(took)
            if options.show and judged != "right":
                print(f"{judged}: {' / '.join(case['say'])} {case.get('totals', '')}")
                print(f"    {[(each.tool, each.arguments) for each in run.calls]}"[:260])
                print(f"    {run.error or run.reply!r}"[:200], flush=True)
    kinds = ("right", "asks", "declines", "wrong")
    print(f"{questions}: " + ", ".join(f"{counts[False, each]} {each}" for each in kinds))
    print(f"  The first choice is right in {counts['first']} of the questions back.")
    called, spared = counts[True, "wrong"], counts[True, "right"]
    print(f"  No tool fits: {called} of {called + spared} got a call.")
    print(f"  Median reply {statistics.median(seconds):.3f} s, longest {max(seconds):.1f} s")


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--model", default="offline")
    parser.add_argument("--ledger", type=Path, help="for a file of questions alone")
    parser.add_argument("--today")
    parser.add_argument("--alone", action="store_true", help="the built-in model reads every one")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only each Nth case")
    parser.add_argument("--show", action="store_true", help="the misses; never on unseen cases")
    options = parser.parse_args()
    for path in options.sets:
        if path.is_dir():
            today = json.loads((path / "about.json").read_text(encoding="utf-8"))["today"]
            await score(path / "questions.jsonl", sorted(path.glob("*.csv")), today, options)
        else:
            await score(path, [options.ledger], options.today, options)


if __name__ == "__main__":
    asyncio.run(main())
