"""How much the window grows over 200 approvals, each in a chat of its own.

python -m tests.benchmarks.approvals
"""

import asyncio
import gc
import os
import tempfile
from pathlib import Path

import psutil

from hitl_desktop.bank.application import Bank
from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.ui.app import run_qt

WARM_UP, APPROVALS = 5, 200


async def approve(window, number):
    await window.context.assistant.ask(f"Send ${1 + number / 100:.2f} to Carol")
    requests = window.view.requests
    while not (requests.dialog and requests.dialog.isVisible()):
        await asyncio.sleep(0.005)
    while not requests.dialog.approve_button.isEnabled():
        await asyncio.sleep(0.005)
    requests.dialog.approve_button.click()
    while requests.dialog:
        await asyncio.sleep(0.005)


async def measure(data_dir):
    from hitl_desktop.ui.requests import base
    from hitl_desktop.ui.shell.window import MainWindow

    base.ARM_DELAY_MS = 0
    window = MainWindow(
        Options(application=Bank(), data_dir=data_dir, model="offline", via="window")
    )
    await window.open_workspace("practice")
    window.view.requests.opens_from_behind = True
    window.show()
    gc.freeze()  # As a launch does.
    sizes = []
    for numbers in (range(WARM_UP), range(WARM_UP, WARM_UP + APPROVALS)):
        for number in numbers:
            await approve(window, number)
        await asyncio.sleep(0.5)
        sizes.append(psutil.Process().memory_info().rss / 2**20)
    print(f"{APPROVALS} approvals: from {sizes[0]:.0f} MiB to {sizes[1]:.0f} MiB")
    await window.aclose()
    return 0


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as folder:
        run_qt(lambda: measure(Path(folder)), Path(folder))
