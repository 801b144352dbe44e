"""A monthly order: one paid with the yes, one on time, and two missed."""

from hitl_desktop.bank.services.schedules import Schedules
from tests.support.harness import MovableClock, open_app

TERMS = {"amount": 700, "to_account": "Carol", "every": "month", "start": "2027-01-31"}
DAYS = ("2027-01-31", "2027-02-28", "2027-05-02")


async def open_on(data_dir, day):
    """The person sets the order up if it is not there, and approves what waits."""
    async with open_app(data_dir, clock=MovableClock(day)) as app:
        await app.resume()
        if not (await app.pending() or await Schedules(app.workspace).listed()):
            await app.call("schedule_payment", **TERMS, end="2027-12-31")
        while pending := await app.pending():
            await app.approve(pending[0].id, pending[0].fingerprint)


async def play_to_the_end(data_dir):
    for day in DAYS:
        await open_on(data_dir, day)
