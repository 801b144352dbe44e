"""The subcommands that make, list and restore backups."""

from argparse import Namespace
from pathlib import Path

from hitl_desktop.app import backups
from hitl_desktop.app.kept_backups import WHY_TITLES, kept_backups
from hitl_desktop.cli.command import Subcommands, add_command, options_from, report, table


def register(subcommands: Subcommands) -> None:
    parser = add_command(subcommands, "backup", "copy the workspace to one file", back_up)
    parser.add_argument("file", type=Path, metavar="FILE")

    add_command(subcommands, "backups", "list the automatic backups, with what each holds", listed)

    parser = add_command(subcommands, "restore", "replace the workspace with a backup", restore)
    parser.add_argument("file", type=Path, metavar="FILE")

    summary = "replace a damaged or missing workspace with a new one"
    add_command(subcommands, "start-afresh", summary, start_afresh)


async def back_up(arguments: Namespace) -> None:
    options, file = options_from(arguments), arguments.file.expanduser()
    await backups.back_up(options, file)
    report(arguments, options.workspace, {"file": str(file)}, [f"Wrote {file}"])


def listed(arguments: Namespace) -> None:
    options = options_from(arguments)
    kept = kept_backups(options)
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
    report(arguments, options.workspace, kept, lines if kept else ["It has no backup yet."])


async def restore(arguments: Namespace) -> None:
    file = arguments.file.expanduser()
    kept = await backups.restore(options_from(arguments), file)
    _report_replaced(arguments, f"Restored {file}", kept)


async def start_afresh(arguments: Namespace) -> None:
    kept = await backups.start_afresh(options_from(arguments))
    _report_replaced(arguments, "Started afresh. The backups are kept.", kept)


def _report_replaced(arguments: Namespace, done: str, kept: Path | None) -> None:
    lines = [done, *([f"What it replaced is in {kept}"] if kept else [])]
    value = {"replaced": str(kept) if kept else None}
    report(arguments, options_from(arguments).workspace, value, lines)
