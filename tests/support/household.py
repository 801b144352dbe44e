"""A made-up household on 25 December 2026: a German giro account, a US card and four bills."""

from decimal import Decimal

from hitl_desktop.bank.services.banking import Banking
from hitl_desktop.bank.services.bill_files import read_draft
from hitl_desktop.bank.services.bills import Bills
from hitl_desktop.bank.services.payments import Payments
from hitl_desktop.bank.services.statements import Statements
from tests.support.paths import ROOT

FILES = ROOT / "tests" / "household" / "files"
TODAY = "2026-12-25"
BILLS = ("utility.pdf", "dentist.pdf", "rent.pdf", "music-school.eml")


async def import_file(workspace, name):
    statements, answers = (
        Statements(workspace),
        {"currency": "USD"} if "card" in name else {"in_balance": "all"},
    )
    return await statements.apply(await statements.preview(FILES / name, answers))


async def move_in(workspace, *, balance="4000.00", bills=()):
    for name in ("giro.csv", "card.csv"):
        await import_file(workspace, name)
    await Payments(workspace).set_payer("Jana Beispiel", account="Account 3000")
    if balance:
        await Banking(workspace).change_account(
            "Account 3000", new_name="Giro", balance=Decimal(balance)
        )
    for name in bills:
        await Bills(workspace).add(await read_draft(FILES / name))
