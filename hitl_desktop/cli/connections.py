"""The subcommands for feeds that bring statements by themselves."""

import getpass
import sys
from dataclasses import asdict

from hitl_desktop.bank.services.connections import Connections
from hitl_desktop.cli.command import Command, Subcommands, add_command, at_terminal, say, table
from hitl_desktop.cli.import_text import (
    add_answers,
    as_json,
    question_lines,
    result_lines,
    warnings_of,
)

_MAX_TOKEN_CHARS = 10_000


def register(subcommands: Subcommands) -> None:
    parser = add_command(subcommands, "connections", "list, add or remove feeds", list_connections)
    parser.set_defaults(only_in="own")
    actions = parser.add_subparsers(title="actions", metavar="ACTION")
    summary = "add a connection; the set-up token is read from standard input"
    add_command(actions, "add", summary, add).add_argument(
        "kind", choices=["simplefin"], type=str.lower
    )
    add_command(actions, "remove", "remove one, and keep its rows", remove, "id")

    parser = add_command(subcommands, "sync", "fetch from every connection once", sync)
    parser.set_defaults(only_in="own")
    add_answers(parser, "into", "doubtful")


async def list_connections(command: Command) -> None:
    async with command.open_to_read() as workspace:
        listed = await Connections(workspace).listed()
    rows = (
        (e.id, e.kind, e.name, f"{e.last_sync.astimezone():%F %H:%M}" if e.last_sync else "never")
        for e in listed
    )
    lines = table(("Id", "Kind", "Name", "Last sync"), rows)
    lines += [f"{each.id}: {each.error}" for each in listed if each.error]
    command.report(listed, lines if listed else ["There is no connection."])


async def add(command: Command) -> None:
    if at_terminal():
        token = getpass.getpass("Set-up token: ")
    else:
        token = (
            sys.stdin.buffer.read(_MAX_TOKEN_CHARS).decode(errors="replace") if sys.stdin else ""
        )
    async with command.open() as workspace:
        added = await Connections(workspace).add_simplefin(token)
    command.report(
        added, [f"Added {added.name} as {added.id}. To fetch: {command.invocation} sync"]
    )


async def remove(command: Command) -> None:
    async with command.open() as workspace:
        gone = await Connections(workspace).remove(command.id)
    command.report(gone, [f"Removed {gone.name}. Its rows stay. Revoke the link at SimpleFIN too."])


async def sync(command: Command) -> int:
    """One that fails stops no other."""
    answers = dict(command.answers or ())
    async with command.open() as workspace:
        connections = Connections(workspace)
        synced = [await connections.sync(each.id, answers) for each in await connections.listed()]
    values, lines, notes = [], list[str](), list[str]()
    for each in synced:
        name, result = each.connection.name, each.result
        done = result if result and not result.open_questions else None
        values.append(asdict(each.connection) | {"import": done and as_json(done)})
        if done:
            lines += f"From {name}:", *result_lines(done, dry_run=False)
            notes += (f"Note: {said}" for said in warnings_of(done))
        elif result:
            notes += f"{name}: Nothing was imported, as this is open:", *question_lines(result)
        else:
            notes.append(f"{name}: {each.connection.error}")
    command.report(values, lines if synced else ["There is no connection."])
    say(notes, error=True)
    return int(not all(each["import"] for each in values))
