"""The `bills` subcommands."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hitl_desktop.bank.bills.store import EMPTY_FORM
from hitl_desktop.bank.bills.values import LABELS, STATE
from hitl_desktop.bank.formats.bills.reading import FIELDS
from hitl_desktop.bank.services.bills import Bill, Bills, read_draft
from hitl_desktop.cli.command import (
    Subcommands,
    add_command,
    options_from,
    report,
    say,
    table,
    wants_json,
)
from hitl_desktop.cli.run_text import finding_line, invocation, report_run
from hitl_desktop.core.amounts import UNCLEAR_CURRENCY, Amount, only_amount
from hitl_desktop.core.errors import HitlError
from hitl_desktop.core.iban import grouped
from hitl_desktop.engine.workspace.workspace import Workspace

_MARKS = ("unpaid", "paid", "direct_debit", "credit_note")


def register(subcommands: Subcommands) -> None:
    group = add_command(subcommands, "bills", "list, add and pay bills", list_bills)
    actions = group.add_subparsers(title="actions", metavar="ACTION")

    parser = add_command(actions, "add", "add a PDF, a photo, an e-invoice or typed values", add)
    parser.add_argument("file", type=Path, nargs="?", metavar="FILE")
    _add_field_options(parser)

    parser = add_command(actions, "edit", "settle or correct a bill's values", edit, "id")
    _add_field_options(parser)

    parser = add_command(actions, "pay", "ask for the approval to pay a bill", pay, "id")
    parser.add_argument("--from", dest="account", metavar="ACCOUNT", help="if several fit")
    parser.add_argument("--on", metavar="DATE|due", help="without it, as soon as possible")

    summary = "write a copy of the file that a bill came from"
    parser = add_command(actions, "save", summary, save, "id")
    parser.add_argument("--output", type=Path, required=True, metavar="FILE")

    add_command(actions, "remove", "remove a bill", remove, "id")


def _add_field_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("values, which count before the file's")
    group.add_argument("--payee", metavar="NAME")
    group.add_argument("--iban", help="or a domestic account number")
    group.add_argument("--amount", type=_amount, metavar="N")
    group.add_argument("--currency", metavar="CODE")
    group.add_argument("--due", metavar="YYYY-MM-DD")
    group.add_argument("--reference", metavar="TEXT")
    group.add_argument("--number", metavar="TEXT", help="the invoice number")
    group.add_argument("--mark", choices=_MARKS, help="whether it needs paying")


async def list_bills(arguments: Namespace) -> None:
    async with Workspace.open_to_read(options_from(arguments)) as workspace:
        bills = await Bills(workspace).listed()
    rows = (
        (each.id, each.status, str(each.due or ""), str(each.amount or "?"), each.payee or "?")
        for each in bills
    )
    lines = table(("Bill", "Status", "Due", "Amount", "Payee"), rows, right=["Amount"])
    report(arguments, workspace.name, bills, lines if bills else ["No bills yet."])


async def add(arguments: Namespace) -> None:
    given = _given(arguments)
    if not (arguments.file or given):
        arguments.usage_error("give a FILE, or --payee, --iban, --amount and --currency")
    draft = await read_draft(arguments.file) if arguments.file else EMPTY_FORM
    async with Workspace.open(options_from(arguments)) as workspace:
        bills = Bills(workspace)
        if bill := await bills.added_before(draft):
            say(["This file was added before, so there is no second bill."], error=True)
            if given or arguments.mark:
                bill = await bills.change(bill.id, given, arguments.mark)
        elif not (draft.reading.proposals or given):
            raise HitlError(
                f"{draft.file_name} is a scan with no text to read. Add it again with "
                "--payee, --iban, --amount and --currency, or use the form in the window. "
                + draft.reading.unread
            )
        else:
            bill = await bills.add(draft, given, arguments.mark)
    _report_bill(arguments, workspace.name, bill)


async def edit(arguments: Namespace) -> None:
    async with Workspace.open(options_from(arguments)) as workspace:
        bill = await Bills(workspace).change(arguments.id, _given(arguments), arguments.mark)
    _report_bill(arguments, workspace.name, bill)


async def pay(arguments: Namespace) -> int:
    async with Workspace.open(options_from(arguments)) as workspace:
        run = await Bills(workspace).pay(arguments.id, arguments.account, arguments.on)
    return report_run(arguments, workspace.name, run)


async def save(arguments: Namespace) -> None:
    async with Workspace.open_to_read(options_from(arguments)) as workspace:
        bills = Bills(workspace)
        await bills.save_file(await bills.bill(arguments.id), arguments.output)
    report(
        arguments, workspace.name, {"output": str(arguments.output)}, [f"Wrote {arguments.output}."]
    )


async def remove(arguments: Namespace) -> None:
    async with Workspace.open(options_from(arguments)) as workspace:
        await Bills(workspace).remove(arguments.id)
    report(arguments, workspace.name, {"removed": arguments.id}, [f"Removed {arguments.id}."])


def _amount(text: str) -> Amount:
    if (found := only_amount(text)) is None:
        raise ArgumentTypeError(f"{text!r} is not an amount; write it as 84.20")
    names_several = "$" in text or found.currency == UNCLEAR_CURRENCY
    return replace(found, currency=None) if names_several else found


def _given(arguments: Namespace) -> dict[str, str]:
    typed = {name: getattr(arguments, name) for name in FIELDS}
    if arguments.amount is not None:
        typed["amount"] = f"{arguments.amount.value:f}"
        named = arguments.amount.currency
        if named and (arguments.currency or named).upper() != named:
            raise HitlError(f"The amount is in {named}, but --currency is {arguments.currency}.")
        typed["currency"] = arguments.currency or named
    return {name: value for name, value in typed.items() if value is not None}


def _report_bill(arguments: Namespace, workspace: str, bill: Bill) -> None:
    report(arguments, workspace, bill, _bill_lines(bill))
    say(_next_steps(bill, invocation(arguments, workspace)), error=wants_json(arguments))


def _bill_lines(bill: Bill) -> Iterator[str]:
    reading = bill.draft.reading
    yield f"Bill {bill.id}: {bill.status.replace('_', ' ')}"
    if bill.return_reason:
        yield f"  Its payment came back: {bill.return_reason}."
    if reading.exemption == bill.mark:
        yield f"      > {reading.exemption_passage}"
    values = bill.model_dump(mode="json") | {"iban": grouped(bill.iban or "")}
    for name in FIELDS:
        yield f"  {LABELS[name].capitalize()}: {values[name] or '-'}"
        if name not in bill.given and (reading.source != "e-invoice" or name in bill.questions):
            yield from (f"      > {each.passage}" for each in reading.proposals.get(name, []))


def _next_steps(bill: Bill, command: str) -> Iterator[str]:
    yield from map(finding_line, bill.findings)
    if not bill.findings:
        yield from (f"Warning: {each}" for each in bill.draft.reading.warnings)
    if bill.draft.reading.unread:
        yield bill.draft.reading.unread
    if bill.questions and bill.mark == "unpaid":
        yield from bill.questions.values()
        flags = " ".join(
            f"--{name} {'|'.join(_MARKS) if name == STATE else '...'}" for name in bill.questions
        )
        yield f"Settle it with: {command} bills edit {bill.id} {flags}"
