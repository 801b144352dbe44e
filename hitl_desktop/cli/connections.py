"""The subcommands for feeds and folders that bring statements and bills by themselves."""

import getpass
import sys
from dataclasses import asdict
from pathlib import Path
from shlex import quote

from hitl_desktop.bank.services.connections import Connections
from hitl_desktop.cli.bills import taken_lines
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
    parser = add_command(
        subcommands, "connections", "list, add or remove feeds and folders", list_connections
    )
    parser.set_defaults(only_in="own")
    actions = parser.add_subparsers(title="actions", metavar="ACTION")
    summary = "add a folder, or a feed, whose set-up token is read from standard input"
    parser = add_command(actions, "add", summary, add)
    parser.add_argument("kind", choices=["simplefin", "folder"], type=str.lower)
    parser.add_argument("folder", type=Path, nargs="?", metavar="DIR")
    add_command(actions, "remove", "remove one, and keep what it brought", remove, "id")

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


def _token() -> str:
    if at_terminal():
        return getpass.getpass("Set-up token: ")
    return sys.stdin.buffer.read(_MAX_TOKEN_CHARS).decode(errors="replace") if sys.stdin else ""


async def add(command: Command) -> None:
    if (command.kind == "folder") != (command.folder is not None):
        command.usage_error("a folder needs its DIR, and a feed takes none")
    token = "" if command.folder else _token()
    async with command.open() as workspace:
        connections = Connections(workspace)
        if command.folder:
            added = await connections.add_folder(command.folder)
        else:
            added = await connections.add_simplefin(token)
    command.report(
        added, [f"Added {added.name} as {added.id}. To fetch: {command.invocation} sync"]
    )


async def remove(command: Command) -> None:
    async with command.open() as workspace:
        gone = await Connections(workspace).remove(command.id)
    revoke = " Revoke the link at SimpleFIN too." * (gone.kind == "simplefin")
    command.report(gone, [f"Removed {gone.name}. What it brought stays.{revoke}"])


async def sync(command: Command) -> int:
    """One that fails stops no other."""
    answers = dict(command.answers or ())
    async with command.open() as workspace:
        connections = Connections(workspace)
        synced = [await connections.sync(each.id, answers) for each in await connections.listed()]
        waiting = await connections.waiting_statements()
    values, lines, notes = [], list[str](), list[str]()
    for each in synced:
        name, result = each.connection.name, each.result
        done = result if result and not result.open_questions else None
        files = each.scan and list(map(asdict, each.scan.taken))
        values.append(asdict(each.connection) | {"import": done and as_json(done), "files": files})
        if each.scan:
            lines += (
                f"From {name}:",
                *(taken_lines(each.scan.taken) if files else ["Nothing is new."]),
            )
            notes += [f"{name}: A file is still being written."] * (not each.scan.is_complete)
        elif done:
            lines += f"From {name}:", *result_lines(done, dry_run=False)
            notes += (f"Note: {said}" for said in warnings_of(done))
        elif result:
            notes += f"{name}: Nothing was imported, as this is open:", *question_lines(result)
        else:
            notes.append(f"{name}: {each.connection.error}")
    notes += (
        f"A statement waits. To see it: {command.invocation} import --dry-run {quote(str(e.path))}"
        for e in waiting
    )
    command.report(values, lines if synced else ["There is no connection."])
    say(notes, error=True)
    return int(any(each["import"] is None and each["files"] is None for each in values))
