"""The `schedules` and `forecast` subcommands."""

from collections.abc import Iterator

from hitl_desktop.bank.services.forecast import AccountForecast, forecasts
from hitl_desktop.bank.services.schedules import Schedules, ScheduleView
from hitl_desktop.bank.upcoming import MAX_DAYS
from hitl_desktop.cli.command import Command, Subcommands, add_command, table
from hitl_desktop.cli.run_text import report_run


def register(subcommands: Subcommands) -> None:
    group = add_command(subcommands, "schedules", "list, skip and cancel standing orders", listed)
    actions = group.add_subparsers(title="actions", metavar="ACTION")
    add_command(actions, "cancel", "end a schedule", cancel, "id")
    add_command(actions, "skip", "leave out a schedule's next date", skip, "id")
    summary = "ask for the approval to run a suspended schedule again"
    add_command(actions, "approve", summary, approve, "id")

    parser = add_command(subcommands, "forecast", "show what each account will hold", forecast)
    parser.add_argument("--days", type=int, default=MAX_DAYS, metavar="N", help=f"({MAX_DAYS})")


async def listed(command: Command) -> None:
    async with command.open_to_read() as workspace:
        found = await Schedules(workspace).listed()
    command.report(found, _lines(found) if found else ["No schedules yet."])


async def cancel(command: Command) -> None:
    async with command.open() as workspace:
        changed = await Schedules(workspace).cancel(command.id)
    command.report(changed, _lines([changed]))


async def skip(command: Command) -> None:
    async with command.open() as workspace:
        changed = await Schedules(workspace).skip(command.id)
    command.report(changed, _lines([changed]))


async def approve(command: Command) -> int:
    async with command.open() as workspace:
        run = await Schedules(workspace).ask_to_resume(command.id)
    return report_run(command, run)


async def forecast(command: Command) -> None:
    async with command.open_to_read() as workspace:
        found = await forecasts(workspace, command.days)
    lines = [line for each in found for line in _forecast_lines(each)]
    command.report(found, lines or ["No accounts yet."])


def _lines(found: list[ScheduleView]) -> list[str]:
    rows = ((e.id, e.status, e.every, str(e.next or ""), str(e.amount), e.payee) for e in found)
    return table(("Schedule", "Status", "Every", "Next", "Amount", "Payee"), rows, right=["Amount"])


def _forecast_lines(ahead: AccountForecast) -> Iterator[str]:
    yield ""
    if ahead.balance is None or ahead.lowest_balance is None:
        yield f"{ahead.account}: the balance is unknown. Give it with `accounts set`."
    else:
        now, lowest = ahead.balance, ahead.lowest_balance
        yield f"{ahead.account}: {now} now, and at its lowest {lowest} on {ahead.lowest_on}."
    if (everyday := ahead.everyday_spending).minor:
        yield f"This includes everyday spending, estimated at {everyday} a month."
    rows = [
        (str(e.date), str(e.amount), "estimated" if e.estimated else e.kind, e.name)
        for e in ahead.events
    ]
    if rows:
        yield from table(("Date", "Amount", "Kind", "Name"), rows, right=["Amount"])
