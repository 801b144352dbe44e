"""One bill: exported, cancelled, prepared again, paid, returned, undone and restored."""

from hitl_desktop.app import backups
from tests.support.billing import Routine, debit
from tests.support.harness import bank_options, open_app

NOW_MS = 1_798_200_000_000


async def _open_account(own):
    if not await own.statements.imports():
        await own.open_account()


async def _add_bill(own):
    if not await own.bills.listed():
        await own.add(due="2099-01-01")


async def _prepare(own):
    (bill,) = await own.bills.listed()
    while bill.status == "due":
        if not (await own.assistant.pending() or await own.assistant.resume()):
            await own.bills.pay(bill.id)
        for request in await own.assistant.pending():
            await own.assistant.approve(request.id, request.fingerprint)
        (bill,) = await own.bills.listed()


async def _back_up(own):
    await backups.back_up(own.workspace.options, own.folder / "backup")


async def _export(own):
    (order,) = await own.payments.listed()
    await own.payments.export([order.id], "pain.001", own.folder / "sepa.xml")


async def _cancel(own):
    (order,) = await own.payments.listed()
    if order.status == "prepared":
        await own.payments.cancel(order.id)


async def _import(own, count, **more):
    if len(await own.statements.imports()) < count:
        first = next(each for each in await own.payments.listed() if each.exported_at)
        await own.import_rows(debit(own.day(count), end_to_end=first.end_to_end_id, **more))


async def _undo(own):
    if len(imports := await own.statements.imports()) == 3:
        await own.statements.undo(imports[0].id)


# Each can be repeated, as a person would after a crash.
_STEPS = (
    *(_open_account, _add_bill, _prepare, _back_up, _export, _cancel, _prepare),
    lambda own: _import(own, 2),
    lambda own: _import(own, 3, returned="AC04"),
    _undo,
)


def steps_done(data_dir):
    return len(list(data_dir.glob("step-*")))


async def play_to_the_end(data_dir):
    if steps_done(data_dir) < len(_STEPS):
        async with open_app(data_dir, workspace="own", clock=lambda: NOW_MS) as app:
            for number, step in list(enumerate(_STEPS))[steps_done(data_dir) :]:
                await step(Routine(app.workspace, data_dir))
                (data_dir / f"step-{number}").touch()
    options = bank_options(
        data_dir=data_dir, workspace="own", at_terminal=True, clock=lambda: NOW_MS
    )
    await backups.restore(options, data_dir / "backup")
