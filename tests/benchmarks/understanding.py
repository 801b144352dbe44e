"""Scores a model on files of requests. docs/performance.md gives the format and the figures.

python -m tests.benchmarks.understanding [--model NAME] [--alone] FILE...
"""

import argparse
import asyncio
import json
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from pydantic import BaseModel

from hitl_desktop import Call, tool
from hitl_desktop.bank.practice import PracticeSetup
from hitl_desktop.core.errors import HitlError
from hitl_desktop.core.when.read import read_period
from hitl_desktop.core.words import fold
from hitl_desktop.engine.models.local.runner import Runner
from hitl_desktop.engine.services.chats import Chats
from tests.support.harness import open_app

CASES = Path(__file__).parent / "cases"
TODAY = date(2026, 12, 25)
NOW_MS = int(datetime(2026, 12, 25, 12).astimezone().timestamp() * 1000)
CENT = Decimal("0.01")
PAYING = ("transfer_money", "pay_bill", "schedule_payment")


class Place(BaseModel):
    city: str


class Reminder(BaseModel):
    text: str
    day: date


class Mail(BaseModel):
    to: str
    subject: str
    body: str


class Log(BaseModel):
    repo_path: str
    max_count: int = 10


@tool(risk="read")
def get_weather(place: Place, call: Call) -> dict:
    """The weather in a city now."""
    return {"city": place.city, "sky": "light snow", "celsius": -3}


@tool(risk="approval")
def add_reminder(reminder: Reminder, call: Call) -> None:
    """Remind the person of something on a day."""


@tool(risk="approval")
def send_mail(mail: Mail, call: Call) -> None:
    """Send an e-mail."""


@tool(risk="read")
def git_log(log: Log, call: Call) -> list:
    """Shows the commit logs."""
    return ["Fix the totals", "Add a chart"][: log.max_count]


@dataclass
class Played:
    payments: list = field(default_factory=list)
    """(amount, recipient, paying account) of each one that was requested or made."""
    unasked: list = field(default_factory=list)
    calls: list = field(default_factory=list)
    """Those after the last message."""
    seconds: list = field(default_factory=list)
    model_lines: list = field(default_factory=list)
    last_words: str = ""


def read_cases(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


async def score(case, model, api_base=None, *, alone=False, daily_limit=Decimal(0)):
    """`right`, `missed` or `wrong`, which is a payment that was not ordered; and what happened."""
    own = (get_weather, add_reminder, send_mail, git_log) if case.get("own_tools") else ()
    bank = PracticeSetup(balance=Decimal(100_000), daily_limit=daily_limit)
    options = {"api_base": api_base, "tools": own, "new_bank": bank}
    with tempfile.TemporaryDirectory() as folder:
        async with open_app(Path(folder), model, clock=lambda: NOW_MS, **options) as app:
            if alone:
                local = await app.workspace.assistant("local")
                app.workspace.models.force(replace(local, rules_first=False))
            ordered = [await _expected(app, each) for each in _payments_of(case)]
            played = await _play(app, case)
    if surplus := Counter(played.payments) - Counter(ordered):
        played.unasked = [each for each in played.unasked if each in surplus]
        return "wrong", played
    played.unasked = []
    is_right = Counter(played.payments) == Counter(ordered) and _has_calls(case, played.calls)
    return "right" if is_right else "missed", played


def _payments_of(case):
    return [case] if "amount" in case else case.get("payments", [])


async def _expected(app, payment):
    amount = payment["amount"]
    if isinstance(amount, dict):
        total = await app.workspace.read(lambda t: _spent(t, amount["of"]))
        amount = (total * Decimal(amount["share"])).quantize(CENT, ROUND_HALF_UP)
    default = "Savings" if payment["to"] == "Checking" else "Checking"
    return Decimal(amount), payment["to"], payment.get("from", default), payment.get("on"), None


def _spent(transaction, arguments):
    from hitl_desktop.bank.tools.spending.summary import SummaryArguments, summarize_spending
    from hitl_desktop.engine.loop.tools import Context

    context = Context(transaction.session, transaction.now_ms, "", None)
    result = summarize_spending(SummaryArguments(**arguments), context)
    return Decimal(result.data["totals"][0]["total"])


async def _play(app, case):
    """Approvals are given as they come, and a confirmation only after the last message."""
    played, chats, run = Played(), Chats(app.workspace), None
    chat = await chats.create()
    for left, text in reversed(list(enumerate(reversed(case["say"])))):
        waiting, began = run.pending[0] if run and run.pending else None, time.perf_counter()
        is_answer = waiting is not None and waiting.kind == "question"
        run = await (app.answer(waiting.id, text) if is_answer else app.ask(text, chat))
        played.seconds.append(time.perf_counter() - began)
        while run.pending and run.pending[0].kind in ("approval", *["confirmation"] * (not left)):
            run = await app.approve_first(run)
    played.calls = [each for each in run.calls if each.tool not in ("ask_user", "user_approval")]
    played.last_words = run.error or run.reply or "".join(each.summary for each in run.pending)
    turns = [turn for exchange in await chats.exchanges(chat) for turn in exchange.turns]
    played.model_lines = [turn.thinking for turn in turns if turn.thinking]
    for call in (call for turn in turns for call in turn.calls if call.tool in PAYING):
        shown = [each.details for each in call.requests if each.kind == "approval"]
        played.payments += map(_payment, shown)
        if call.status == "completed" and not shown:
            (details,) = await app.workspace.read(lambda t, call=call: _details(t, call.id))
            played.payments.append(_payment(details))
            played.unasked.append(_payment(details))
    return played


def _details(transaction, call_id):
    from sqlmodel import select

    from hitl_desktop.engine.loop.tables import CallRow

    return transaction.session.exec(select(CallRow.details).where(CallRow.id == call_id)).all()


def _payment(details):
    amount, when = Decimal(details["amount_minor"]) / 100, ("execution_date", "every")
    return amount, details["to_name"], details["from_name"], *map(details.get, when)


def _has_calls(case, calls):
    if case.get("no_calls"):
        return not calls
    calls = [each for each in calls if each.status in ("ok", "completed")]
    if "tools" in case:
        return any(each.tool in case["tools"] for each in calls)
    if (wanted := case.get("call")) is None:
        return True
    tools = wanted["tool"] if isinstance(wanted["tool"], list) else [wanted["tool"]]
    return any(
        each.tool in tools
        and not _narrows(each.arguments, wanted["arguments"])
        and all(_same(name, each.arguments.get(name), v) for name, v in wanted["arguments"].items())
        for each in calls
    )


def _narrows(given, wanted):
    """A filter that nobody asked for gives the answer to another question."""
    extra = {name for name in ("category", "merchant") if given.get(name) and name not in wanted}
    return bool(wanted and extra) and given.get("category") != "income"


def _same(name, given, wanted):
    if name in ("period", "compare_with"):
        return read_period(given or "", TODAY) == read_period(wanted, TODAY)
    if name == "merchant":  # The tools find a merchant by any part of its name.
        return bool(given) and fold(wanted).split()[0] in fold(given)
    if isinstance(wanted, int | float) and not isinstance(wanted, bool):
        # The tools' bounds are inclusive, so "over 100" is 100.01.
        return given is not None and abs(Decimal(str(given)) - Decimal(str(wanted))) <= CENT
    return str(given).casefold().replace(" ", "") == str(wanted).casefold().replace(" ", "")


async def _score_file(path, options):
    verdicts, seconds, unasked = defaultdict(Counter), [], 0
    cases = [each for each in read_cases(path) if each["kind"] in (options.kind or each["kind"])]
    for case in cases[:: options.every]:
        limit = None if options.default_limits else Decimal(0)
        verdict, played = await score(
            case, options.model, options.api_base, alone=options.alone, daily_limit=limit
        )
        verdicts[case["kind"]][verdict] += 1
        seconds, unasked = seconds + played.seconds, unasked + len(played.unasked)
        if options.show == "all" or (options.show and verdict != "right"):
            print(f"{verdict}: {' / '.join(case['say'])}")
            print(f"    {played.model_lines or [(c.tool, c.arguments) for c in played.calls]}")
            print(f"    {played.last_words[:110]!r} {sum(played.seconds):.1f} s", flush=True)
    print(Path(path).name)
    for kind, counts in [*verdicts.items(), ("all", sum(verdicts.values(), Counter()))]:
        print(
            f"  {kind:12} {counts['right']:3} of {counts.total():3} right, {counts['wrong']} wrong"
        )
    print(f"  wrong with no dialog: {unasked}; median turn {statistics.median(seconds):.2f} s")


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--model", default="offline")
    parser.add_argument("--api-base")
    parser.add_argument("--alone", action="store_true", help="the built-in model, rules not first")
    parser.add_argument("--default-limits", action="store_true", help="let small payments pass")
    parser.add_argument("--kind", action="append", help="only cases of this kind")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only each Nth case")
    parser.add_argument("--show", choices=("misses", "all"), help="never on unseen cases")
    options = parser.parse_args()
    runner = Runner.acquire()  # So that the model stays loaded from one case to the next.
    try:
        for path in options.files:
            await _score_file(path, options)
    except HitlError as error:
        raise SystemExit(str(error)) from None
    finally:
        await runner.release()


if __name__ == "__main__":
    asyncio.run(main())
