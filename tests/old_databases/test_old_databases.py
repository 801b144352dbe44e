import shutil
from decimal import Decimal
from pathlib import Path

import pytest

from hitl_desktop.app.backups import restore
from hitl_desktop.bank.services.bills import Bills
from hitl_desktop.bank.services.payments import Payments
from hitl_desktop.core.clock import DAY_MS
from hitl_desktop.engine.storage.schema import known_revisions
from tests.old_databases.make import SAVED_AT_MS
from tests.support.billing import Routine, debit, duplicates
from tests.support.harness import bank_options, open_app


@pytest.fixture(params=known_revisions())
def open_saved(request, data_dir):
    shutil.copytree(Path(__file__).parent / f"format-{request.param}", data_dir)
    return lambda name: open_app(data_dir, workspace=name, clock=lambda: SAVED_AT_MS + DAY_MS)


async def test_the_practice_banks_paused_runs_resume(open_saved):
    async with open_saved("practice") as app:
        approval, question = await app.pending()
        assert (approval.summary, question.kind) == ("Send $1,500.00 to Bob", "question")

        paid = await app.approve(approval.id, approval.fingerprint)
        answered = await app.answer(question.id, "30")

        assert [each.status for each in paid.receipts + answered.receipts] == ["completed"] * 3
        assert await app.balance() == 12_000 - 20 - 1_500 - 30
        assert (await app.audit.verify()).problem is None


async def test_statements_bills_orders_and_a_paused_payment_open_whole(open_saved):
    async with open_saved("own") as app:
        bills = Bills(app.workspace)
        assert await app.balance("Main") == Decimal("950.10")
        assert sorted(each.status for each in await bills.listed()) == ["due", "prepared"]

        (request,) = await app.pending()
        await app.approve(request.id, request.fingerprint)

        assert [each.status for each in await bills.listed()] == ["prepared", "prepared"]
        assert (await app.audit.verify()).problem is None


# Written by the release of format 0001: an exported order, a waiting bill and a waiting transfer,
# all with texts outside SEPA's character set. The backup is from before the export.
PAYMENTS = Path(__file__).parent / "format-0001-payments"


def open_own(data_dir):
    return open_app(data_dir, workspace="own", clock=lambda: SAVED_AT_MS)


async def test_an_old_order_stays_as_it_was_and_old_requests_are_made_anew(data_dir):
    shutil.copytree(PAYMENTS, data_dir)
    async with open_own(data_dir) as app:
        payments, requests = Payments(app.workspace), await app.pending()
        (exported,) = await payments.listed()
        again = await payments.export([exported.id], "pain.001")
        assert (again.data, len(again.warnings)) == ((PAYMENTS / "exported.xml").read_bytes(), 1)
        assert [each.origin for each in requests] == ["person", "model"]
        assert all("renewed" in each.reasons and "checks" not in each.details for each in requests)
        assert [each.code for each in requests[0].findings] == ["iban_changed"]

        for request in requests:
            run = await app.approve(request.id, request.fingerprint)
            assert run.receipts[0].status == "prepared"
        assert [(each.payee, each.reference) for each in (await payments.listed())[1:]] == [
            (each.details["to_name"], each.details["memo"]) for each in requests
        ]
        assert (await app.audit.verify()).problem is None


async def test_an_old_request_is_asked_anew_for_a_danger_that_it_never_showed(data_dir):
    shutil.copytree(PAYMENTS, data_dir)
    async with open_own(data_dir) as app:
        own, (request, _) = Routine(app.workspace, data_dir), await app.pending()
        await own.import_rows(
            debit(own.day(-1), "7.00", memo="RE-2", iban=request.details["to_number"])
        )
        (new,) = (await app.approve(request.id, request.fingerprint)).pending
        assert (duplicates(new), new.details["memo"]) == (
            [("duplicate_invoice", "danger")],
            "Kunde-7 RE-2",
        )


async def test_an_old_backup_restores_with_its_order_as_possibly_exported(data_dir):
    shutil.copytree(PAYMENTS, data_dir)
    options = bank_options(data_dir=data_dir, workspace="own", via="window")
    await restore(options, data_dir / "own.backup")
    async with open_own(data_dir) as app:
        (order,) = await Payments(app.workspace).listed()
        assert (order.status, bool(order.exported_at)) == ("prepared", True)
        assert (await app.audit.verify()).problem is None
