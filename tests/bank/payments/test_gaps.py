"""After a restore over a damaged file, only statements of the days in between lift the warning."""

from contextlib import asynccontextmanager

import pytest

from hitl_desktop.app import backups
from tests.support.billing import Routine, debit
from tests.support.harness import MovableClock, bank_options, open_app

OTHER = "DE89370400440532013000"


@pytest.fixture
async def reopen(data_dir, tmp_path):
    """Backed up on 10 March, holding 900 at the end of February, and restored on 20 March."""
    clock = MovableClock("2026-03-10")
    options = bank_options(data_dir=data_dir, workspace="own", via="window", clock=clock)

    @asynccontextmanager
    async def reopen(restoring=None):
        if restoring:
            await backups.restore(options, tmp_path / restoring)
        async with open_app(data_dir, workspace="own", via="window", clock=clock) as app:
            yield Routine(app.workspace, tmp_path)

    async with reopen() as own:
        await own.import_rows(debit("2026-02-10", "100.00"), closing=("900.00", "2026-02-28"))
        await backups.back_up(options, tmp_path / "march")
    (data_dir / "own.sqlite3").write_bytes(b"damaged" * 1000)
    clock.set("2026-03-20")
    await backups.restore(options, tmp_path / "march")
    clock.set("2026-04-02")
    return reopen


async def show(own, *days, **account):
    rows = (debit(day, "1.00", name="Bakery", iban="") for day in days)
    return await own.import_rows(*rows, **account)


async def warns(own):
    request = await own.transfer(from_account="Account 3201")
    return "restored" in [each.code for each in request.findings]


@pytest.mark.parametrize(
    ("days", "account", "is_lifted"),
    [
        (("2025-03-01", "2025-03-31"), {"iban": OTHER}, False),
        (("2026-03-01", "2026-03-31"), {"iban": OTHER}, False),
        (("2025-03-01", "2025-03-31"), {}, False),
        (("2026-03-10", "2026-03-19"), {}, False),
        (("2026-03-11", "2026-03-20"), {}, False),
        (("2026-04-01",), {}, False),
        (("2026-03-15",), {"closing": ("780.00", "2026-03-31")}, False),
        (("2026-03-15",), {"closing": ("899.00", "2026-03-31")}, True),
        (("2026-03-10", "2026-03-20"), {}, True),
    ],
)
async def test_only_that_accounts_statement_of_those_days_lifts_it(
    reopen, days, account, is_lifted
):
    async with reopen() as own:
        await show(own, *days, **account)
        assert await warns(own) != is_lifted


async def test_statements_add_up_in_any_order_and_an_undo_brings_it_back(reopen):
    async with reopen() as own:
        later = await show(own, "2026-03-15", "2026-03-25")
        assert await warns(own)
        await show(own, "2026-03-05", "2026-03-14")
        assert not await warns(own)
        await own.statements.undo(later)
        assert await warns(own)


async def test_another_restore_does_not_lift_it(reopen):
    async with reopen(restoring="march") as own:
        assert await warns(own)
        await show(own, "2026-03-10", "2026-03-20")
        assert not await warns(own)
