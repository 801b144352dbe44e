"""The subcommands that bring statements in, and take transactions out."""

from pathlib import Path

from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.services.statements import Job, Statements
from hitl_desktop.cli.command import Command, Subcommands, add_command, say, table
from hitl_desktop.cli.import_text import (
    ANSWERS,
    add_answers,
    as_json,
    question_lines,
    result_lines,
    warnings_of,
)
from hitl_desktop.core.errors import HitlError


def register(subcommands: Subcommands) -> None:
    parser = add_command(subcommands, "import", "import a statement into your own accounts", run)
    parser.set_defaults(only_in="own")
    parser.add_argument(
        "file", type=_path, metavar="FILE", help="CSV, Excel, OFX, QFX, QIF, CAMT, MT940 or ZIP"
    )
    parser.add_argument("--account", metavar="NAME", help="the account to fill or create")
    parser.add_argument("--dry-run", action="store_true", help="only show what would be added")
    add_answers(parser, *ANSWERS)

    parser = add_command(subcommands, "imports", "list the imported files, or undo one", imports)
    parser.set_defaults(only_in="own")
    parser.add_argument("--undo", metavar="ID", help="take this import back")

    parser = add_command(subcommands, "doubles", "list rows that two imports stored", doubles)
    parser.set_defaults(only_in="own")
    parser.add_argument("--merge", nargs="*", metavar="ID", help="merge these, or the sure ones")

    parser = add_command(subcommands, "export", "write transactions to a CSV file", export)
    parser.add_argument("file", type=_path, metavar="FILE")
    parser.add_argument("--account", metavar="NAME")


async def run(command: Command) -> None:
    answers = {key: answer for key, answer in command.answers or () if answer}
    async with command.open_to_read() if command.dry_run else command.open() as workspace:
        statements = Statements(workspace)
        result = await statements.read(command.file, answers, command.account)
        if command.dry_run or any(" " in each for each in answers):
            result = await statements.plan(result, Job())
        unasked = answers.keys() - ANSWERS.keys() - {each.key for each in result.questions}
        if unasked and not result.open_questions:
            raise HitlError(f"Nothing was imported: there is no question about {min(unasked)}.")
        try:
            result = result if command.dry_run else await statements.apply(result)
        except HitlError:
            if not result.open_questions:
                raise
    if result.open_questions:
        lead = "Nothing was imported, as the file leaves this open:"
        raise HitlError("\n".join([lead, *question_lines(result)]))
    command.report(as_json(result), result_lines(result, command.dry_run))
    say((f"Note: {each}" for each in warnings_of(result)), error=True)


async def doubles(command: Command) -> None:
    async with command.open_to_read() if command.merge is None else command.open() as workspace:
        statements = Statements(workspace)
        if command.merge is not None:
            ids = command.merge or [e.id for e in await statements.doubles() if e.is_sure]
            merged = await statements.merge(ids) if ids else None
            back = f"Merged: {len(ids):,}. To take it back: hitl-desktop imports --undo {merged}"
            command.report({"id": merged, "merged": len(ids)}, [back if ids else "None is sure."])
            return
        found = await statements.doubles()
    lines = [
        line
        for each in found
        for line in (
            f"{each.id}: {'Surely' if each.is_sure else 'Perhaps'} twice in {each.account}",
            *(f"  {said}" for said in (f"Stays: {each.kept}", f"Goes: {each.removed}", each.why)),
        )
    ]
    command.report(found, lines or ["No row seems to be stored twice."])


async def imports(command: Command) -> None:
    if command.undo is not None:
        async with command.open() as workspace:
            undone = await Statements(workspace).undo(command.undo)
        lines = [f"Removed: {undone.removed:,}. Kept, as another import has them: {undone.kept:,}."]
        command.report(undone, lines + [f"Back: {undone.restored:,}."] * bool(undone.restored))
        return
    async with command.open_to_read() as workspace:
        listed = await Statements(workspace).imports()
    rows = (
        (e.id, f"{e.time.astimezone():%F %H:%M}", e.file, ", ".join(e.accounts), f"{e.added:,}")
        for e in listed
    )
    lines = table(("Id", "Time", "File", "Accounts", "Added"), rows, right=["Id", "Added"])
    command.report(listed, lines if listed else ["Nothing has been imported."])


async def export(command: Command) -> None:
    async with command.open_to_read() as workspace:
        matching = EntryFilter(account=command.account)
        count = await Statements(workspace).export(command.file, matching)
    value = {"file": str(command.file), "transactions": count}
    command.report(value, [f"Wrote {command.file}. Transactions: {count:,}."])


def _path(text: str) -> Path:
    return Path(text).expanduser()
