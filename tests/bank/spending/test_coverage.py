"""Which days imported statements show."""

from datetime import date

import pytest

from hitl_desktop.testing import ScriptedModel, tool_call
from tests.support.billing import Routine, debit
from tests.support.harness import MovableClock, open_app


@pytest.fixture
async def own(data_dir, tmp_path):
    model = ScriptedModel()
    async with open_app(data_dir, model, workspace="own", clock=MovableClock("2027-01-10")) as app:
        own = Routine(app.workspace, tmp_path)

        async def statement(*days, closing):
            rows = [debit(date.fromisoformat(day), "30.00", name="Shop", iban="") for day in days]
            await own.import_rows(*rows, closing=("100.00", date.fromisoformat(closing)))

        async def summary(**arguments):
            model.turns = [tool_call("summarize_spending", **arguments)]
            await app.ask("Go")
            return model.results[-1]

        own.statement, own.summary = statement, summary
        yield own


async def coverage(own, *periods):
    return [(await own.summary(period=each))["coverage"] for each in periods]


async def test_a_statement_covers_its_quiet_months_and_reaches_its_closing_day(own):
    await own.statement("2026-01-01", "2026-09-05", closing="2026-10-31")
    assert await coverage(own, "May 2026", "October 2026", "Q4 2026") == ["whole", "whole", "part"]
    assert (await own.summary())["statements"] == {"first": "2026-01-01", "last": "2026-10-31"}


async def test_a_missing_statement_is_a_hole_that_no_average_counts(own):
    await own.statement("2026-04-01", "2026-05-20", closing="2026-05-31")
    await own.statement("2026-07-01", closing="2026-07-31")
    await own.statement("2026-08-25", closing="2026-08-31")
    found = await coverage(own, "May 2026", "June 2026", "Q2 2026", "August 2026")
    assert found == ["whole", "none", "part", "whole"]
    (total,) = (await own.summary(period="2026", average_per="month"))["totals"]
    assert (total["average"], total["average_over"]) == ("30.00", 4)
