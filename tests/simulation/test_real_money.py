"""Seeded histories of bills, exports, statements and restores, beside a separate bank."""

import asyncio

import pytest

from tests.simulation.household import Household
from tests.simulation.seeds import MOST_HISTORIES, play_histories
from tests.support.billing import Routine, debit
from tests.support.harness import MovableClock, open_app

START_MS = 1_798_200_000_000
STEPS = (8, 12, 16, 30)

MUST_REACH = {
    *("second copy", "transfer", "export", "cancel", "pay by hand", "strangers debit"),
    *("import statement", "undo import", "answer", "reopen", "restore", "asked anew"),
    *("approved with no finding", "debt handed over again", "paid bill", "returned order"),
}


def clock():
    moving = MovableClock()
    moving.now_ms = START_MS
    return moving


async def make_template(folder):
    async with open_app(folder, workspace="own", clock=clock()) as app:
        own = Routine(app.workspace, folder)
        await own.import_rows(debit(own.day(-90), "3.00", name="Bakery", iban=""))


@pytest.mark.long
@pytest.mark.timeout(180 + 10 * MOST_HISTORIES)
def test_no_debt_reaches_the_bank_twice_untold_and_no_bill_is_paid_falsely(tmp_path):
    template, folder = tmp_path / "template", tmp_path / "history"
    asyncio.run(make_template(template))

    def play(random, note):
        household = Household(folder, clock(), random.choice, note)
        asyncio.run(household.play(random.choice(STEPS)))
        return +household.seen

    play_histories(play, template, folder, MUST_REACH)
