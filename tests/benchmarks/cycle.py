"""One durable cycle (ask, pause stored, approve, pay, reply stored), ours beside LangGraph's."""

import asyncio
import tempfile
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from hitl_desktop.bank.application import Bank
from hitl_desktop.bank.practice import PracticeSetup
from hitl_desktop.bank.tools.built_in import BUILT_IN_TOOLS
from tests.benchmarks.langgraph_peer import DeltaState, Peer
from tests.benchmarks.timing import medians_ms
from tests.support.harness import open_app

RICH = PracticeSetup(balance=Decimal(100_000_000))
# The peer's tool looks for no duplicate or fraud and makes no forecast, so ours is timed both ways.
UNCHECKED = Bank(tools=[replace(each, check=None) for each in BUILT_IN_TOOLS], new=RICH)
PLAIN_TURN = "Thanks, that is all for now"


async def cycle(app, chat=None):
    run = await app.approve_first(await app.ask("Send $1,500 to bob", chat))
    assert (run.status, run.receipts[0].status) == ("done", "completed")


async def chat_of(app, turns):
    chat = None
    for _ in range(turns):
        chat = (await app.ask(PLAIN_TURN, chat)).conversation
    return chat


async def new_chat(folder):
    plain, delta = Peer(folder / "plain"), Peer(folder / "delta", DeltaState)
    async with (
        open_app(folder / "new", application=UNCHECKED) as app,
        open_app(folder / "checked", new_bank=RICH) as checked,
    ):
        contenders = {"ours": lambda: cycle(app), "plain": plain.cycle, "delta": delta.cycle}
        contenders["checked"] = lambda: cycle(checked)
        ms = await medians_ms(contenders, rounds=200)
    print(
        f"New chat: ours {ms['ours']:.1f} ms, LangGraph {ms['plain']:.1f} ms, with DeltaChannel "
        f"{ms['delta']:.1f} ms; ratio {ms['ours'] / min(ms['plain'], ms['delta']):.2f}; "
        f"with the payment's checks {ms['checked']:.1f} ms"
    )


async def long_chat(folder):
    peer = Peer(folder / "long-delta", DeltaState)
    for _ in range(1000):
        peer.say("long", PLAIN_TURN)
    async with (
        open_app(folder / "short", new_bank=RICH) as short,
        open_app(folder / "long", new_bank=RICH) as long,
    ):
        short_id, long_id = await chat_of(short, 100), await chat_of(long, 1000)
        contenders = {
            "peer": lambda: peer.cycle("long"),
            "1,000": lambda: cycle(long, long_id),
            "100": lambda: cycle(short, short_id),
        }
        # The first contender after the peer runs on cold caches, so each takes that place in turn.
        first = await medians_ms(contenders, rounds=15)
        second = await medians_ms({k: contenders[k] for k in ("peer", "100", "1,000")}, rounds=15)
    ms = {name: (first[name] + second[name]) / 2 for name in contenders}
    print(
        f"After 1,000 turns: ours {ms['1,000']:.1f} ms, LangGraph with DeltaChannel "
        f"{ms['peer']:.1f} ms; {ms['peer'] / ms['1,000']:.1f} times faster; "
        f"{ms['1,000'] / ms['100']:.2f} times ours after 100 turns"
    )


async def growth(folder):
    sizes, chat = [], None
    for turns in (0, 500, 500):
        async with open_app(folder / "growth") as app:
            for _ in range(turns):
                chat = (await app.ask(PLAIN_TURN, chat)).conversation
        sizes.append((folder / "growth" / "practice.sqlite3").stat().st_size)
    half, whole = ((size - sizes[0]) / 1e6 for size in sizes[1:])
    print(f"Growth: {half:.2f} MB after 500 turns, {whole:.2f} MB after 1,000")


async def main():
    with tempfile.TemporaryDirectory() as folder:
        for measure in (new_chat, long_chat, growth):
            await measure(Path(folder))


if __name__ == "__main__":
    asyncio.run(main())
