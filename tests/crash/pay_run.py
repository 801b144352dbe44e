"""Three routine bills in one dialog, of which the person unticks the second."""

from tests.support.billing import Routine
from tests.support.harness import open_app

NOW_MS = 1_798_200_000_000
AMOUNTS = ("101.00", "102.00", "103.00")


async def play_to_the_end(data_dir):
    async with open_app(data_dir, workspace="own", clock=lambda: NOW_MS) as app:
        own = Routine(app.workspace, data_dir)
        if not await own.statements.imports():
            await own.open_account()
        for n, amount in list(enumerate(AMOUNTS))[len(await own.bills.listed()) :]:
            await own.add(amount=amount, number=f"RE-10{n}", reference=f"RE-10{n}")
        await app.resume()
        if not await own.payments.listed():
            ids = [e.id for e in sorted(await own.bills.listed(), key=lambda e: e.amount.minor)]
            (request,) = await app.pending() or (await own.bills.pay_several(ids)).pending
            await app.approve(request.id, request.fingerprint, without=[ids[1]])
