from decimal import Decimal

import pytest

from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.practice import PracticeSetup
from hitl_desktop.core.clock import DAY_MS, local_date
from hitl_desktop.core.iban import valid_iban
from tests.support.harness import MovableClock, open_app


@pytest.mark.parametrize("balance", ["0", "150.25", "12000", "1000000"])
async def test_months_of_history_add_up_to_the_balances(data_dir, balance):
    clock = MovableClock()
    async with open_app(data_dir, clock=clock, new_bank=PracticeSetup(Decimal(balance))) as app:
        for account, expected in (("Checking", Decimal(balance)), ("Savings", 3000)):
            entries = await app.banking.transactions(EntryFilter(account=account))
            assert await app.balance(account) == sum(e.money.decimal for e in entries) == expected
            assert entries[0].date < local_date(clock.now_ms - DAY_MS)
            assert entries[-1].date < local_date(clock.now_ms - 90 * DAY_MS)
        assert (await app.audit.verify()).problem is None


async def test_every_number_is_valid_and_only_alice_and_bob_are_trusted(data_dir):
    async with open_app(data_dir) as app:
        payees = await app.banking.payees()
        numbers = [each.number for each in [*payees, *await app.banking.accounts()]]
    assert [valid_iban(number) for number in numbers] == numbers
    assert [each.name for each in payees if each.trusted] == ["Alice", "Bob"]
