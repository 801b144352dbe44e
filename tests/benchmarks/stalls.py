"""The longest gap between two ticks of a 2 ms timer on the Qt thread, while the app is busy."""

import asyncio
import itertools
import os
import tempfile
import time
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from hitl_desktop.bank.application import Bank
from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.ui.app import run_qt
from tests.support.harness import open_app
from tests.support.model_server import ModelServer, Raw, delta

TOKENS_PER_S = 200
PARAGRAPH = "Your **spending** on groceries was lower than usual, and `rent` is due soon. " * 5


def steady_stream(seconds):
    words = itertools.cycle([*PARAGRAPH.split(), "\n\n"])
    for word in itertools.islice(words, TOKENS_PER_S * seconds):
        time.sleep(1 / TOKENS_PER_S)
        yield delta(content=f"{word} ")
    yield delta(finish="stop")


async def long_chat(data_dir):
    chat = None
    async with open_app(data_dir) as app:
        for _, text in zip(range(1000), itertools.cycle(["What is my balance?", "Thanks"])):
            chat = (await app.ask(text, chat)).conversation
        await app.ask("Hello")
    return chat


@contextmanager
def watching(window, what):
    from PySide6.QtCore import Qt, QTimer

    ticks = [time.perf_counter()]
    timer = QTimer(window, interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    yield
    timer.stop()
    longest_ms = 1000 * max(b - a for a, b in itertools.pairwise(ticks))
    print(f"Longest stall while {what}: {longest_ms:.0f} ms")


@asynccontextmanager
async def launched(options):
    """The window as a launch opens it, which also sets up the garbage collector."""
    from PySide6.QtWidgets import QApplication

    from hitl_desktop.ui.shell.launch import show_until_closed
    from hitl_desktop.ui.shell.window import MainWindow

    shown = asyncio.ensure_future(show_until_closed(options, None))
    await asyncio.sleep(3)
    (window,) = [each for each in QApplication.topLevelWidgets() if isinstance(each, MainWindow)]
    try:
        yield window
    finally:
        window.close()
        await shown


async def in_the_window(data_dir, long_chat_id, server):
    options = Options(
        application=Bank(), data_dir=data_dir, model=server.model, api_base=server.url, via="window"
    )
    turns = {"the model worker starts": "Hi", "200 tokens a second stream": "Go on"}
    async with launched(options) as window:
        context = window.context
        with watching(window, "a 1,000-turn chat opens"):
            context.open_chat(long_chat_id)
            await asyncio.sleep(2)
        for what, text in turns.items():
            with watching(window, what):
                assert (await context.assistant.ask(text, long_chat_id)).status == "done"
                await asyncio.sleep(0.5)
    return 0


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with (
        tempfile.TemporaryDirectory() as folder,
        ModelServer("Hello.", Raw(steady_stream(seconds=10))) as server,
    ):
        data_dir = Path(folder)
        chat = asyncio.run(long_chat(data_dir))
        run_qt(lambda: in_the_window(data_dir, chat, server), data_dir)


if __name__ == "__main__":
    main()
