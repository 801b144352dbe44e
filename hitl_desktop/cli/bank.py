"""The subcommands that set up and show the bank and its audit log."""

from argparse import Namespace
from pathlib import Path

from hitl_desktop.bank.application import Bank
from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.practice import PracticeSetup
from hitl_desktop.bank.services.banking import Account, Banking
from hitl_desktop.cli.command import (
    Subcommands,
    add_command,
    amount,
    options_from,
    report,
    say,
    table,
    wants_json,
)
from hitl_desktop.core.errors import HitlError
from hitl_desktop.core.iban import grouped
from hitl_desktop.engine.services.access import allow_scripts_from_the_start
from hitl_desktop.engine.services.audit_log import AuditLog
from hitl_desktop.engine.workspace.workspace import Workspace


def register(subcommands: Subcommands) -> None:
    parser = add_command(subcommands, "init", "set up a new workspace", init)
    parser.add_argument("--balance", type=amount, metavar="N", help="in Checking (12000)")
    parser.add_argument("--threshold", type=amount, metavar="N", help="ask above this (1000)")
    parser.add_argument("--daily-limit", type=amount, metavar="N", help="(the threshold)")
    parser.add_argument(
        "--allow-scripts", action="store_true", help="let scripts approve in a new My money"
    )

    group = add_command(subcommands, "accounts", "list, change and delete accounts", accounts)
    actions = group.add_subparsers(title="actions", metavar="ACTION")
    parser = add_command(actions, "set", "rename an account, or give its balance today", change)
    parser.add_argument("account", metavar="NAME")
    parser.add_argument("--name", metavar="NEW")
    parser.add_argument("--balance", type=amount, metavar="N", help="negative for a debt")
    parser = add_command(actions, "delete", "delete an account and its transactions", delete)
    parser.add_argument("account", metavar="NAME")

    parser = add_command(subcommands, "transactions", "list all transactions", transactions)
    parser.add_argument("--account", metavar="NAME")

    parser = add_command(subcommands, "audit", "show, verify or export the audit log", audit)
    parser.add_argument("--verify", action="store_true", help="check the chain and the ledger")
    parser.add_argument("--export", type=Path, metavar="FILE", help="write a .csv or .json file")


async def init(arguments: Namespace) -> None:
    setup = PracticeSetup(arguments.balance, arguments.threshold, arguments.daily_limit)
    options = options_from(arguments, application=Bank(new=setup))
    if options.workspace == "practice" and arguments.allow_scripts:
        raise HitlError("--allow-scripts is for My money: add --workspace own.")
    if options.workspace != "practice":
        if setup != PracticeSetup() or not arguments.allow_scripts:
            raise HitlError(
                "Only the practice bank is set up. Import a statement to fill your own. "
                "For a new one, init takes just --allow-scripts."
            )
        await _init_own(arguments)
        return
    async with Workspace.open(options) as workspace:
        opened, limits = await Banking(workspace).accounts(), await Banking(workspace).limits()
    lines = [
        *_account_lines(opened),
        f"Threshold {limits.threshold:,}, daily limit {limits.daily_limit:,}",
    ]
    report(arguments, workspace.name, {"accounts": opened, **limits.model_dump()}, lines)


async def _init_own(arguments: Namespace) -> None:
    async with Workspace.open(options_from(arguments)) as workspace:
        await allow_scripts_from_the_start(workspace)
        limits = await Banking(workspace).limits()
    value = {"accounts": [], **limits.model_dump(), "allow_scripts": True}
    report(arguments, workspace.name, value, ["Scripts may approve and restore in My money."])


async def accounts(arguments: Namespace) -> None:
    async with Workspace.open_to_read(options_from(arguments)) as workspace:
        listed = await Banking(workspace).accounts()
    report(arguments, workspace.name, listed, _account_lines(listed))


async def change(arguments: Namespace) -> None:
    if arguments.name is None and arguments.balance is None:
        arguments.usage_error("give --name, --balance or both")
    async with Workspace.open(options_from(arguments)) as workspace:
        changed = await Banking(workspace).change_account(
            arguments.account, new_name=arguments.name, balance=arguments.balance
        )
    report(arguments, workspace.name, changed, _account_lines([changed]))


async def delete(arguments: Namespace) -> None:
    async with Workspace.open(options_from(arguments)) as workspace:
        removed = await Banking(workspace).delete_account(arguments.account)
    line = f"Deleted {arguments.account} and its {removed:,} transactions."
    report(arguments, workspace.name, {"deleted": arguments.account, "removed": removed}, [line])


async def transactions(arguments: Namespace) -> None:
    async with Workspace.open_to_read(options_from(arguments)) as workspace:
        entries = await Banking(workspace).transactions(EntryFilter(account=arguments.account))
    entries.reverse()
    if wants_json(arguments):
        report(arguments, workspace.name, [entry.as_json() for entry in entries], ())
        return
    header = ("Date", "Account", "Amount", "Counterparty", "Category", "Memo")
    rows = (
        (str(each.date), each.account, str(each.money), each.counterparty, each.category, each.memo)
        for each in entries
    )
    report(arguments, workspace.name, None, table(header, rows, right=["Amount"]))


async def audit(arguments: Namespace) -> None:
    async with Workspace.open_to_read(options_from(arguments)) as workspace:
        log = AuditLog(workspace)
        lines = [await _export(log, arguments.export)] if arguments.export else []
        check = await log.verify() if arguments.verify else None
        entries = await log.entries() if wants_json(arguments) or not (lines or check) else []
    if entries and not wants_json(arguments):
        rows = (
            (str(e.sequence), f"{e.time.astimezone():%F %T}", e.actor, e.event, e.request or "")
            for e in entries
        )
        lines += table(("No.", "Time", "Actor", "Event", "Request"), rows, right=["No."])
    report(arguments, workspace.name, entries, lines)
    if check and check.problem:
        raise HitlError(check.problem)
    if check:
        verdict = [f"All {check.entries} entries and the ledger agree.", f"Head hash: {check.head}"]
        say(verdict, error=wants_json(arguments))


async def _export(log: AuditLog, path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".json"):
        raise HitlError("The name of the export must end in .csv or .json.")
    await log.export(path, "csv" if suffix == ".csv" else "json")
    return f"Wrote {path}"


def _account_lines(listed: list[Account]) -> list[str]:
    if not listed:
        return ["No accounts yet. Add one with: hitl-desktop import FILE"]
    rows = ((each.name, grouped(each.number), str(each.balance or "unknown")) for each in listed)
    return table(("Account", "Number", "Balance"), rows, right=["Balance"])
