"""The subcommands that make, list and restore backups."""

from pathlib import Path

from hitl_desktop.app import backups
from hitl_desktop.app.kept_backups import WHY_TITLES, kept_backups
from hitl_desktop.cli.command import Command, Subcommands, add_command, table


def register(subcommands: Subcommands) -> None:
    parser = add_command(subcommands, "backup", "copy the workspace to one file", back_up)
    parser.add_argument("file", type=Path, metavar="FILE")

    add_command(subcommands, "backups", "list the automatic backups, with what each holds", listed)

    parser = add_command(subcommands, "restore", "replace the workspace with a backup", restore)
    parser.add_argument("file", type=Path, metavar="FILE")

    summary = "replace a damaged or missing workspace with a new one"
    add_command(subcommands, "start-afresh", summary, start_afresh)


async def back_up(command: Command) -> None:
    file = command.file.expanduser()
    await backups.back_up(command.options(), file)
    command.report({"file": str(file)}, [f"Wrote {file}"])


def listed(command: Command) -> None:
    kept = kept_backups(command.options())
    rows = (
        (
            f"{each.time.astimezone():%F %H:%M}",
            WHY_TITLES[each.why],
            *(f"{count:,}" for count in (each.accounts, each.rows, each.bills)),
            str(each.file),
        )
        for each in kept
    )
    counts = ("Accounts", "Rows", "Bills")
    lines = table(("Made", "Kind", *counts, "File"), rows, right=counts)
    command.report(kept, lines if kept else ["It has no backup yet."])


async def restore(command: Command) -> None:
    file = command.file.expanduser()
    kept = await backups.restore(command.options(), file)
    _report_replaced(command, f"Restored {file}", kept)


async def start_afresh(command: Command) -> None:
    kept = await backups.start_afresh(command.options())
    _report_replaced(command, "Started afresh. The backups are kept.", kept)


def _report_replaced(command: Command, done: str, kept: Path | None) -> None:
    lines = [done, *([f"What it replaced is in {kept}"] if kept else [])]
    command.report({"replaced": str(kept) if kept else None}, lines)
