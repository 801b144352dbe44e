"""The built-in model's speed and memory in the real window, beside the same weights on Ollama.

python -m tests.benchmarks.built_in_model [--ollama URL NAME]
"""

import argparse
import asyncio
import os
import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import psutil

from hitl_desktop.bank.application import Bank
from hitl_desktop.engine.models.local.store import Store
from hitl_desktop.engine.services.chats import Chats
from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.ui.app import run_qt
from tests.benchmarks.stalls import launched, watching

LOOK_UPS = (
    "how much money have I got at the moment",
    "when is the plumber's bill due",
    "what did groceries cost me last month",
)
TRANSFER = "could you shoot 1500 over to Bob"


async def turn_s(context, text, *, warm):
    """From Enter to the dialog or the answer, in a new chat."""
    chat = await Chats(context.workspace).create()
    if warm:
        await Chats(context.workspace).warm_up(chat)
    began = time.perf_counter()
    run = await context.assistant.ask(text, chat)
    seconds = time.perf_counter() - began
    made = ", ".join(each.tool for each in run.calls) or run.error or repr(run.reply)
    print(f"  {seconds:6.1f} s  {context.workspace.models.for_new_run().name}: {text} -> {made}")
    if run.pending:
        await context.assistant.cancel(chat)
    return seconds


async def use_built_in_alone(workspace):
    """The rules do not go first, so that every turn is the model's."""
    model = await workspace.assistant("local")
    workspace.models.force(replace(model, rules_first=False))


async def side_by_side(context, ollama):
    models, ours, theirs = context.workspace.models, [], []
    if ollama:
        models.force(f"ollama_chat/{ollama[1]}", ollama[0])
        await turn_s(context, "Hello", warm=False)  # It reads the general prompt once.
    for text in (*LOOK_UPS, TRANSFER):
        await use_built_in_alone(context.workspace)
        ours.append(await turn_s(context, text, warm=True))
        if ollama:
            models.force(f"ollama_chat/{ollama[1]}", ollama[0])
            theirs.append(await turn_s(context, text, warm=False))
    print(f"Warm look-up: median {statistics.median(ours[:-1]):.1f} s; transfer {ours[-1]:.1f} s")
    if ollama:
        print(
            "Against Ollama:", ", ".join(f"{a / b:.2f}" for a, b in zip(ours, theirs, strict=True))
        )


async def in_the_window(data_dir, ollama):
    async with launched(
        Options(application=Bank(), data_dir=data_dir, model="local", via="window")
    ) as window:
        await measure(window, ollama)
    return 0


async def measure(window, ollama):
    context = window.context
    models = context.workspace.models
    with watching(window, "the model loads and answers"):
        with_cache = await turn_s(context, LOOK_UPS[0], warm=False)
    await side_by_side(context, ollama)
    print(f"Worker: {psutil.Process(models.runner.process.pid).memory_info().rss / 1e9:.2f} GB")

    await use_built_in_alone(context.workspace)
    chat = await Chats(context.workspace).create()
    asking = asyncio.ensure_future(context.assistant.ask("tell me a story " * 100, chat))
    await asyncio.sleep(2)
    began = time.perf_counter()
    await context.assistant.cancel(chat)
    await asking
    print(f"Stop: {1000 * (time.perf_counter() - began):.0f} ms")

    for cache in Store.default().folder.glob("*.cache"):
        cache.unlink()  # The next start saves it again.
    without = await turn_s(context, LOOK_UPS[0], warm=False)
    print(f"First turn: {with_cache:.1f} s, or {without:.1f} s without the saved cache")
    print(f"Worker: {psutil.Process(models.runner.process.pid).memory_info().rss / 1e9:.2f} GB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ollama", nargs=2, metavar=("URL", "NAME"))
    ollama = parser.parse_args().ollama
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as folder:
        run_qt(lambda: in_the_window(Path(folder), ollama), Path(folder))


if __name__ == "__main__":
    main()
