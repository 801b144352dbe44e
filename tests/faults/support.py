"""Looks at the file, and runs a process for a test to kill."""

import pickle
import subprocess
import sys
from contextlib import contextmanager

from tests.support.harness import sql
from tests.support.paths import ROOT

BOB = "GB60DEMO30921458204731"
STRANGER = "GB39DEMO40102050000001"

_JOURNAL = {"conversation", "run", "turn", "call", "request", "audit_event", "sqlite_sequence"}
_PAID = """
    SELECT -amount_minor / 100.0, counterparty FROM entry
    WHERE amount_minor < 0 AND transfer_id IN (SELECT id FROM transfer WHERE call_id IS NOT NULL)
    ORDER BY id
"""


def paid(data_dir):
    """Each transfer since the bank opened: its dollars and its recipient."""
    return sql(data_dir, _PAID)


def results(data_dir):
    """Each call's status, or None while it has no result."""
    return [status for (status,) in sql(data_dir, "SELECT status FROM call ORDER BY number")]


def dialogs(data_dir):
    """The status of each request that was ever made."""
    return [status for (status,) in sql(data_dir, "SELECT status FROM request ORDER BY number")]


def bank_tables(data_dir):
    """All but the chat and the log, so that a new table is covered too."""
    tables = {
        name for (name,) in sql(data_dir, "SELECT name FROM sqlite_master WHERE type='table'")
    }
    return {name: sql(data_dir, f'SELECT * FROM "{name}"') for name in tables - _JOURNAL}


@contextmanager
def doomed_process(data_dir, message, *turns, approve=False):
    """Enters once the process waits, at a pause or in the middle of the reply after `turns`.

    Leaving the block kills it.
    """
    with subprocess.Popen(
        [sys.executable, "-m", "tests.faults.doomed"],
        cwd=ROOT,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        try:
            pickle.dump((data_dir, message, turns, approve), process.stdin)
            process.stdin.close()
            assert process.stdout.readline().strip() == b"waiting"
            yield
        finally:
            process.kill()
