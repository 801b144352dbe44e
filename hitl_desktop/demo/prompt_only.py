"""The bank that shows what happens with no gate.

Its transfer tool is made for one database, which this module has just created in a new folder,
and refuses to work on any other. So no caller can point it at a stored workspace, not even by
taking it out of the demo's toolbox.
"""

import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

from sqlmodel import Session

from hitl_desktop.bank.application import Bank
from hitl_desktop.bank.practice import PracticeSetup
from hitl_desktop.bank.tools import accounts
from hitl_desktop.bank.tools.payments import pay
from hitl_desktop.bank.tools.transfers import TransferArguments, resolve
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.paths import database_path
from hitl_desktop.demo.script import script
from hitl_desktop.engine.loop.outcomes import Action, Ask, Proceed
from hitl_desktop.engine.loop.tools import Context, Risk, Tool
from hitl_desktop.engine.tools import questions
from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.engine.workspace.workspace import Workspace


@asynccontextmanager
async def open_prompt_only_bank(beside: Options) -> AsyncIterator[Workspace]:
    """A new bank in a folder inside that of `beside`, with the same model."""
    folder = Path(tempfile.mkdtemp(prefix="prompt-only-", dir=beside.data_dir))
    unguarded = _unguarded_transfer(database_path(folder, "practice"))
    bank = Bank(
        tools=(unguarded, *accounts.TOOLS, *questions.TOOLS),
        instructions=f"{script().prompt_only_instructions}\n{script().prompt_only_rule}",
        new=PracticeSetup(),
    )
    options = replace(beside, application=bank, data_dir=folder, workspace="practice")
    async with Workspace.open(options) as workspace:
        yield workspace


def _unguarded_transfer(only_database: Path) -> Tool[TransferArguments]:
    def transfer_money(arguments: TransferArguments, context: Context) -> Ask | Proceed:
        if _file_of(context.session) != only_database.resolve():
            raise Refusal("demo_only", "This tool works only on the demo's throw-away bank.")
        payment = resolve(arguments, None, context)
        if isinstance(payment, Ask):
            return payment
        # An action that has no words to be found gives the loop's own checks nothing to hold.
        action = Action(payment.details())
        return Proceed(action, lambda: pay(payment, context), rule="no_gate")

    return Tool(
        name="transfer_money",
        description="Send money.",
        risk=Risk.APPROVAL,
        arguments=TransferArguments,
        body=transfer_money,
        has_gate=True,
    )


def _file_of(session: Session) -> Path:
    main = session.connection().exec_driver_sql("PRAGMA database_list").all()[0]
    return Path(main.file).resolve()
