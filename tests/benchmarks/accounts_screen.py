"""How the Accounts screen scrolls and searches with 100,000 transactions.

python -m tests.benchmarks.accounts_screen
"""

import asyncio
import os
import statistics
import tempfile
import time
from pathlib import Path

from hitl_desktop.bank.application import Bank
from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.engine.workspace.workspace import Workspace
from hitl_desktop.ui.app import run_qt
from tests.support.tables import add_entries

ROWS = 100_000


async def timed_ms(condition):
    began = time.perf_counter()
    while not condition():
        await asyncio.sleep(0.001)
    return (time.perf_counter() - began) * 1000


async def measure(folder):
    from hitl_desktop.ui.shell.window import MainWindow

    options = Options(application=Bank(), data_dir=folder, via="window")
    async with Workspace.open(options):
        add_entries(folder, ROWS)
    window = MainWindow(options)
    await window.open_workspace("practice")
    window.show()
    page = window.show_screen("accounts")
    table, rows, bar = page.table, page.table.rows, page.table.verticalScrollBar()
    print(f"First rows:        {await timed_ms(lambda: rows.rowCount() > ROWS):6.0f} ms")

    for name, share in (("middle", 2), ("end", 1)):
        await asyncio.sleep(0.1)
        bar.setValue(bar.maximum() // share)
        waited_ms = await timed_ms(lambda: rows.row_at(table.rowAt(0)))
        print(f"Jump to the {name + ':':7}{waited_ms:6.0f} ms")

    bar.setValue(bar.maximum() // 2)
    frames_ms = []
    for _ in range(300):
        began = time.thread_time()
        bar.setValue(bar.value() + 120)
        await asyncio.sleep(0.016)
        frames_ms.append((time.thread_time() - began) * 1000)
    median, worst = statistics.median(frames_ms), max(frames_ms)
    print(f"Scrolled frame:    {median:6.1f} ms of the Qt thread (median), {worst:.1f} ms at worst")

    page.show_entries(EntryFilter(search="shop 77777"))
    print(f"Search:            {await timed_ms(lambda: rows.rowCount() == 1):6.0f} ms")
    await window.aclose()
    return 0


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as temporary:
        run_qt(lambda: measure(Path(temporary)), Path(temporary))
