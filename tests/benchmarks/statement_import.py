"""Imports generated statements through the real window: time, peak memory and the longest stall.

    python -m tests.benchmarks.statement_import [--formats csv camt] [--rows 10000 100000]

Each measurement is a process of its own. The time runs from opening the dialog, through the
preview, to the commit. A stall is the longest gap between two ticks of a 5 ms timer on the Qt
thread. "Again" imports the same file a second time, when every row is a duplicate, and "changed"
one with new ids, longer names and every day moved by one. The CPU
figures count this process alone, so other programs on the machine hardly move them. They and
the peak leave out the child process that opens a workbook, which has the same rows as the CSV file.
"""

import argparse
import asyncio
import itertools
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

MODULE = "tests.benchmarks.statement_import"


def write_file(kind, rows, path):
    from tests.support.statements import WRITERS, as_xlsx, many_entries, sheet_rows

    first = many_entries(int(rows))
    changed = [
        replace(e, id=f"N{e.id}", name=f"{e.name} AG", day=e.day + timedelta(1)) for e in first
    ]
    for name, each in ((path, first), (f"{path}.changed", changed)):
        data = as_xlsx(Rows=sheet_rows(each)) if kind == "xlsx" else WRITERS[kind](each).encode()
        Path(name).write_bytes(data)


def measure(path):
    from hitl_desktop.ui.app import run_qt

    run_qt(lambda: _in_the_window(Path(path)), Path(path).parent)


async def _in_the_window(path):
    from PySide6.QtCore import Qt, QTimer
    from PySide6.QtWidgets import QComboBox, QPushButton

    from hitl_desktop.bank.application import Bank
    from hitl_desktop.engine.workspace.options import Options
    from hitl_desktop.ui.shell.window import MainWindow
    from hitl_desktop.ui.statements.import_dialog import ImportDialog

    window = MainWindow(
        Options(application=Bank(), data_dir=path.parent / "data", workspace="own", via="window")
    )
    context = await window.open_workspace("own")
    window.show()
    await asyncio.sleep(1)
    ticks = []
    timer = QTimer(window, interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(_now()))
    timer.start()

    for label, file in (("first", path), ("again", path), ("changed", Path(f"{path}.changed"))):
        dialog = ImportDialog(context, file)
        dialog.open()
        (button,) = [b for b in dialog.findChildren(QPushButton) if b.text() == "Import"]
        await asyncio.sleep(0)
        ticks[:] = [_now()]
        while not button.isEnabled():
            for choice in dialog.findChildren(QComboBox):
                if choice.currentIndex() < 0 and choice.accessibleName().startswith("Doubtful"):
                    choice.setCurrentIndex(0)
            await asyncio.sleep(0.02)
        button.click()
        while button.text() != "Done":
            await asyncio.sleep(0.02)
        await asyncio.sleep(0.02)
        wall, cpu = zip(*ticks, strict=True)
        peak_mib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"  {label}: {wall[-1] - wall[0]:5.1f} s ({cpu[-1] - cpu[0]:4.1f} s of CPU), "
            f"peak {peak_mib:3.0f} MiB, "
            f"longest stall {_longest_gap_ms(wall):3.0f} ms ({_longest_gap_ms(cpu):3.0f} ms of CPU)"
        )
        dialog.accept()
    await window.aclose()
    return 0


def _now():
    return time.perf_counter(), time.process_time()


def _longest_gap_ms(times):
    return 1000 * max(later - earlier for earlier, later in itertools.pairwise(times))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--formats", nargs="+", default=["csv", "xlsx", "ofx", "camt", "mt940"])
    parser.add_argument("--rows", nargs="+", type=int, default=[10_000, 100_000])
    arguments = parser.parse_args()
    environment = {"QT_QPA_PLATFORM": "offscreen"} | dict(os.environ)
    for kind in arguments.formats:
        for rows in arguments.rows:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / f"statement.{kind}"
                # Written by another process, since a child inherits its parent's peak memory.
                _child("write_file", kind, rows, path, environment=environment)
                print(f"{kind}, {rows:,} rows, {path.stat().st_size / 1e6:.1f} MB", flush=True)
                _child("measure", path, environment=environment)


def _child(function, *arguments, environment):
    code = f"import sys, {MODULE} as it; it.{function}(*sys.argv[1:])"
    subprocess.run([sys.executable, "-c", code, *map(str, arguments)], env=environment, check=True)


if __name__ == "__main__":
    main()
