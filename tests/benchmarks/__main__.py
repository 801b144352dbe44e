"""Runs every speed benchmark, each in a process of its own: `python -m tests.benchmarks`."""

import subprocess
import sys

NAMES = (
    "launch",
    "stalls",
    "long_calls",
    "approvals",
    "cycle",
    "statement_import",
    "scale",
    "bill_speed",
    "forecast",
    "bridge",
    "spending",
    "accounts_screen",
    "inbox",
)

for name in NAMES:
    print(f"\n== {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"], check=True)
