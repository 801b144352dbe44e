"""A real workspace with a scripted model and a clock that the test moves."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import asynccontextmanager, closing, contextmanager
from datetime import datetime
from decimal import Decimal
from unittest import SkipTest

from hitl_desktop.app.assistant import Assistant
from hitl_desktop.bank.application import Bank
from hitl_desktop.bank.services.banking import Banking
from hitl_desktop.core.clock import system_clock
from hitl_desktop.engine.loop import runs
from hitl_desktop.engine.models.protocol import Reply
from hitl_desktop.engine.services.audit_log import AuditLog
from hitl_desktop.engine.services.driver import drive
from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.engine.workspace.workspace import Workspace
from hitl_desktop.testing import tool_call
from tests.support import templates


def transfer(amount, to_account, **more):
    return tool_call("transfer_money", amount=amount, to_account=to_account, **more)


def turn(*calls, text=""):
    return Reply(text=text, calls=calls)


class MovableClock:
    def __init__(self, day=None):
        self.now_ms = system_clock()
        if day:
            self.set(day)

    def set(self, day):
        """To noon, local time, of a date or an ISO date."""
        self.now_ms = int(datetime.fromisoformat(f"{day}T12:00").timestamp() * 1000)

    def __call__(self):
        return self.now_ms


class App(Assistant):
    """An assistant with the look-ups that tests keep needing."""

    def __init__(self, workspace):
        super().__init__(workspace)
        self.workspace = workspace
        self.banking = Banking(workspace)
        self.audit = AuditLog(workspace)

    async def balance(self, account="Checking") -> Decimal:
        balance = next(a.balance for a in await self.banking.accounts() if a.name == account)
        return balance and balance.decimal

    async def call(self, tool, /, **arguments):
        """As one of the person's forms would make it."""
        return await drive(self.workspace, lambda t: runs.start_call(t, "Do it", tool, arguments))

    async def approve_first(self, run):
        return await self.approve(run.pending[0].id, run.pending[0].fingerprint)


def bank_options(new_bank=None, **options):
    return Options(**{"application": Bank(new=new_bank)} | options)


@asynccontextmanager
async def open_app(data_dir, model="offline", **options):
    """The test is the person at a terminal. With `at_terminal=False` it is a script."""
    options.setdefault("at_terminal", True)
    options = bank_options(data_dir=data_dir, model=model, **options)
    templates.copy_for(options)
    async with Workspace.open(options) as workspace:
        yield App(workspace)


def sql(data_dir, statement, *parameters, workspace="practice"):
    """Look at, or tamper with, the file behind the app's back."""
    with closing(sqlite3.connect(data_dir / f"{workspace}.sqlite3")) as connection, connection:
        return connection.execute(statement, parameters).fetchall()


def command_line(data_dir, *arguments):
    return [sys.executable, "-m", "hitl_desktop", "--data-dir", str(data_dir), *map(str, arguments)]


@contextmanager
def terminal():
    """A real one, for a command's standard input."""
    if os.name == "nt":
        raise SkipTest("needs a pseudo-terminal")
    keyboard, device = os.openpty()
    with os.fdopen(keyboard, "wb"), os.fdopen(device) as stdin:
        yield stdin


def run_command(data_dir, *arguments, env=None, stdin=subprocess.DEVNULL):
    """Run `hitl-desktop` as a process of its own."""
    return subprocess.run(
        command_line(data_dir, *arguments),
        stdin=stdin,
        capture_output=True,
        text=True,
        env=os.environ | (env or {}),
        check=False,
    )


def command_json(data_dir, *arguments):
    done = run_command(data_dir, *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
