"""The subcommands that set up and show the bank and its audit log."""

from pathlib import Path
from typing import get_args

from hitl_desktop.bank.application import Bank
from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.practice import PracticeSetup
from hitl_desktop.bank.services.banking import Account, Banking
from hitl_desktop.cli.command import Command, Subcommands, add_command, amount, say, table
from hitl_desktop.core.account_ids import AccountType, grouped
from hitl_desktop.core.errors import HitlError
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
    parser = add_command(actions, "set", "change an account's name, kind or balance", change)
    parser.add_argument("account", metavar="NAME")
    parser.add_argument("--name", metavar="NEW")
    parser.add_argument("--balance", type=amount, metavar="N", help="today's, negative for a debt")
    parser.add_argument("--kind", choices=get_args(AccountType), type=str.lower)
    parser = add_command(actions, "delete", "delete an account and its transactions", delete)
    parser.add_argument("account", metavar="NAME")

    parser = add_command(subcommands, "transactions", "list all transactions", transactions)
    parser.add_argument("--account", metavar="NAME")

    parser = add_command(subcommands, "audit", "show, verify or export the audit log", audit)
    parser.add_argument("--verify", action="store_true", help="check the chain and the ledger")
    parser.add_argument("--export", type=Path, metavar="FILE", help="write a .csv or .json file")


async def init(command: Command) -> None:
    setup = PracticeSetup(command.balance, command.threshold, command.daily_limit)
    options = command.options(application=Bank(new=setup))
    if options.workspace == "practice" and command.allow_scripts:
        raise HitlError("--allow-scripts is for My money: add --workspace own.")
    if options.workspace != "practice":
        if setup != PracticeSetup() or not command.allow_scripts:
            raise HitlError(
                "Only the practice bank is set up. Import a statement to fill your own. "
                "For a new one, init takes just --allow-scripts."
            )
        await _init_own(command)
        return
    async with Workspace.open(options) as workspace:
        opened, limits = await Banking(workspace).accounts(), await Banking(workspace).limits()
    lines = [
        *_account_lines(opened),
        f"Threshold {limits.threshold:,}, daily limit {limits.daily_limit:,}",
    ]
    command.report({"accounts": opened, **limits.model_dump()}, lines)


async def _init_own(command: Command) -> None:
    async with command.open() as workspace:
        await allow_scripts_from_the_start(workspace)
        limits = await Banking(workspace).limits()
    value = {"accounts": [], **limits.model_dump(), "allow_scripts": True}
    command.report(value, ["Scripts may approve and restore in My money."])


async def accounts(command: Command) -> None:
    async with command.open_to_read() as workspace:
        listed = await Banking(workspace).accounts()
    command.report(listed, _account_lines(listed))


async def change(command: Command) -> None:
    if (command.name, command.balance, command.kind) == (None, None, None):
        command.usage_error("give --name, --balance or --kind")
    async with command.open() as workspace:
        changed = await Banking(workspace).change_account(
            command.account, new_name=command.name, balance=command.balance, kind=command.kind
        )
    command.report(changed, _account_lines([changed]))


async def delete(command: Command) -> None:
    async with command.open() as workspace:
        removed = await Banking(workspace).delete_account(command.account)
    line = f"Deleted {command.account} and its {removed:,} transactions."
    command.report({"deleted": command.account, "removed": removed}, [line])


async def transactions(command: Command) -> None:
    async with command.open_to_read() as workspace:
        entries = await Banking(workspace).transactions(EntryFilter(account=command.account))
    entries.reverse()
    if command.json:
        command.report([entry.as_json() for entry in entries], ())
        return
    header = ("Date", "Account", "Amount", "Counterparty", "Category", "Memo")
    rows = (
        (str(each.date), each.account, str(each.money), each.counterparty, each.category, each.memo)
        for each in entries
    )
    command.report(None, table(header, rows, right=["Amount"]))


async def audit(command: Command) -> None:
    async with command.open_to_read() as workspace:
        log = AuditLog(workspace)
        lines = [await _export(log, command.export)] if command.export else []
        check = await log.verify() if command.verify else None
        entries = await log.entries() if command.json or not (lines or check) else []
    if entries and not command.json:
        rows = (
            (str(e.sequence), f"{e.time.astimezone():%F %T}", e.actor, e.event, e.request or "")
            for e in entries
        )
        lines += table(("No.", "Time", "Actor", "Event", "Request"), rows, right=["No."])
    command.report(entries, lines)
    if check and check.problem:
        raise HitlError(check.problem)
    if check:
        verdict = [f"All {check.entries} entries and the ledger agree.", f"Head hash: {check.head}"]
        say(verdict, error=command.json)


async def _export(log: AuditLog, path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".json"):
        raise HitlError("The name of the export must end in .csv or .json.")
    await log.export(path, "csv" if suffix == ".csv" else "json")
    return f"Wrote {path}"


def _account_lines(listed: list[Account]) -> list[str]:
    if not listed:
        return ["No accounts yet. Add one with: hitl-desktop import FILE"]
    rows = ((e.name, e.kind, grouped(e.number), str(e.balance or "unknown")) for e in listed)
    return table(("Account", "Kind", "Number", "Balance"), rows, right=["Balance"])
