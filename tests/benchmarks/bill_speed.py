"""Adds bills through the real window: time, the reader's peak memory and the longest stall.

    python -m tests.benchmarks.bill_speed

The time runs from the drop until the form is drawn, or the file is refused.
"""

import asyncio
import io
import os
import resource
import tempfile
import time
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QMimeData, QUrl
from PySide6.QtWidgets import QApplication

from hitl_desktop.bank.application import Bank
from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.ui.app import run_qt
from hitl_desktop.ui.shell.menus import open_data
from tests.benchmarks import bill_files
from tests.benchmarks.stalls import launched, watching
from tests.support.slow_files import SLOW_FILES

CASES = bill_files.load(Path(__file__).parent / "bills" / "tuning.jsonl")[:3]
OUTCOMES = {"BillForm": "read", "MessageDialog": "refused"}


def twelve_megapixels(case):
    photo = Image.open(io.BytesIO(bill_files.photo(case)))
    photo.resize((photo.width * 2, photo.height * 2)).save(file := io.BytesIO(), "JPEG", quality=90)
    return file.getvalue()


async def drop(window, path, name):
    """The form is known by its class's name, so that the drop has to import it, as in real use."""
    began, dropped = time.perf_counter(), QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(path)])
    open_data(window, dropped)
    while type(shown := QApplication.activeModalWidget()).__name__ not in OUTCOMES:
        await asyncio.sleep(0.02)
    seconds = time.perf_counter() - began
    await asyncio.sleep(0.5)  # Its pages are drawn, and the reader is reaped.
    peak_mb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
    print(f"{name}: {OUTCOMES[type(shown).__name__]} in {seconds:.1f} s, {peak_mb:.0f} MB")
    shown.reject()
    await asyncio.sleep(0.2)


async def measure(folder, files):
    async with launched(
        Options(application=Bank(), data_dir=folder / "data", workspace="own", via="window")
    ) as window:
        for name, data in files:
            (folder / "bill").write_bytes(data)
            with watching(window, "it was added"):
                await drop(window, folder / "bill", name)
    return 0


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    # The system tells only the largest child's peak so far, so the largest files come last.
    files = [("text PDF", bill_files.pdf(each)) for each in CASES]
    files += [(name, make()) for name, make in SLOW_FILES.items()]
    files += [("12-megapixel photo", twelve_megapixels(each)) for each in CASES]
    with tempfile.TemporaryDirectory() as folder:
        run_qt(lambda: measure(Path(folder), files), Path(folder))
