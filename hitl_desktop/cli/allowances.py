"""`allowances`: the exact calls that run without asking, for a time."""

import argparse
import re
from datetime import timedelta

from hitl_desktop.cli.command import Command, Subcommands, add_command, table
from hitl_desktop.engine.services.allowances import Allowances

_UNITS = {"m": "minutes", "h": "hours", "d": "days"}


def register(subcommands: Subcommands) -> None:
    parser = add_command(subcommands, "allowances", "list the calls allowed in advance", show)
    actions = parser.add_subparsers(metavar="ACTION")
    parser = add_command(actions, "revoke", "make an allowed call ask again", revoke)
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("id", metavar="ID", nargs="?")
    which.add_argument("--all", action="store_true")


def span(text: str) -> timedelta:
    """An argparse type."""
    if not (found := re.fullmatch(r"([0-9]{1,6}) ?([mhd])", text.strip().lower())):
        raise argparse.ArgumentTypeError(f"{text!r} is not a time; write it as 30m, 8h or 7d")
    return timedelta(**{_UNITS[found[2]]: int(found[1])})


async def show(command: Command) -> None:
    async with command.open_to_read() as workspace:
        await _report(command, Allowances(workspace))


async def revoke(command: Command) -> None:
    async with command.open() as workspace:
        allowances = Allowances(workspace)
        await (allowances.revoke_all() if command.all else allowances.revoke(command.id))
        await _report(command, allowances)


async def _report(command: Command, allowances: Allowances) -> None:
    listed = await allowances.in_force()
    rows = (
        (e.id, e.callers, f"{e.until.astimezone():%Y-%m-%d %H:%M}", str(e.uses), e.tool, e.gist)
        for e in listed
    )
    lines = table(("Id", "For", "Until", "Uses", "Tool", "Arguments"), rows, right=["Uses"])
    command.report(listed, lines if listed else ["No call is allowed in advance."])
