"""Saves both workspaces in today's format, with paused runs, in a folder named after it."""

import asyncio
import shutil
import tempfile
from pathlib import Path

from hitl_desktop.app.assistant import Assistant
from hitl_desktop.bank.bills.store import EMPTY_FORM
from hitl_desktop.bank.services.bills import Bills
from hitl_desktop.bank.services.statements import Statements
from hitl_desktop.engine.approvals.requests import Decider
from hitl_desktop.engine.storage.schema import known_revisions
from hitl_desktop.engine.workspace.workspace import Workspace
from tests.support.harness import bank_options

SAVED_AT_MS = 1_798_200_000_000
STATEMENT = """:20:1
:25:DE89370400440532013000
:28C:1/1
:60F:C261201EUR1000,00
:61:2612021202D49,90NTRFNONREF
:86:Groceries
:62F:C261202EUR950,10
"""
BILL = {"payee": "Brightline Energy", "iban": "NL91ABNA0417164300", "currency": "EUR"}


async def fill_practice(workspace):
    assistant = Assistant(workspace)
    await assistant.ask("Send $20 to alice and $1,500 to bob")
    await assistant.ask("Send some money to alice")


async def fill_own(workspace):
    assistant, statements, bills = Assistant(workspace), Statements(workspace), Bills(workspace)
    path = workspace.options.data_dir / "december.sta"
    path.write_text(STATEMENT)
    await statements.apply(await statements.preview(path, {}, "Main"))
    first = await bills.add(EMPTY_FORM, BILL | {"amount": "84.20", "number": "1"})
    second = await bills.add(EMPTY_FORM, BILL | {"amount": "91.00", "number": "2"})
    (question,) = (await bills.pay(first.id)).pending
    (approval,) = (await assistant.answer(question.id, "Account Holder")).pending
    await assistant.approve(approval.id, approval.fingerprint)
    await bills.pay(second.id)


async def main():
    target = Path(__file__).parent / f"format-{known_revisions()[-1]}"
    target.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        for name, fill in (("practice", fill_practice), ("own", fill_own)):
            options = bank_options(data_dir=Path(folder), workspace=name, clock=lambda: SAVED_AT_MS)
            async with Workspace.open(options) as workspace:
                workspace.person = Decider("person:test", "python")
                await fill(workspace)
            shutil.copy(workspace.database.path, target)


if __name__ == "__main__":
    asyncio.run(main())
