"""The `bills` subcommands."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from hitl_desktop.bank.bills.store import EMPTY_FORM
from hitl_desktop.bank.bills.values import LABELS, STATE
from hitl_desktop.bank.formats.bills.reading import FIELDS
from hitl_desktop.bank.services.bill_files import BillFinder, read_draft, with_folders_opened
from hitl_desktop.bank.services.bills import Bill, Bills, Taken
from hitl_desktop.bank.services.matches import Matches
from hitl_desktop.cli.command import Command, Subcommands, add_command, amount, say, table
from hitl_desktop.cli.payments import add_match_options, match_lines
from hitl_desktop.cli.run_text import finding_line, report_run
from hitl_desktop.core.account_ids import KINDS, grouped
from hitl_desktop.core.amounts import UNCLEAR_CURRENCY, Amount, only_amount
from hitl_desktop.core.errors import HitlError

_MARKS = ("unpaid", "paid", "direct_debit", "credit_note")


def register(subcommands: Subcommands) -> None:
    group = add_command(subcommands, "bills", "list, add and pay bills", list_bills)
    actions = group.add_subparsers(title="actions", metavar="ACTION")

    parser = add_command(actions, "add", "add a PDF, a photo, an e-invoice or typed values", add)
    parser.add_argument("file", type=Path, nargs="?", metavar="FILE")
    _add_field_options(parser)

    parser = add_command(
        actions, "import", "add the bills of many files, archives and e-mails", import_files
    )
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE")

    parser = add_command(actions, "edit", "settle or correct a bill's values", edit, "id")
    _add_field_options(parser)

    parser = add_command(actions, "pay", "ask for the approval to pay bills", pay)
    parser.add_argument("ids", nargs="+", metavar="ID", help="several are a pay run")
    parser.add_argument("--amount", type=amount, metavar="N", help="to pay a part of one bill")
    parser.add_argument("--from", dest="account", metavar="ACCOUNT", help="if several fit")
    parser.add_argument("--on", metavar="DATE|due", help="without it, as soon as possible")

    add_match_options(add_command(actions, "match", "say which row paid a bill", match, "id"))
    add_command(actions, "reopen", "take back a match with a statement", reopen, "id")
    add_command(actions, "show", "show a bill and what is left of it", show, "id")

    summary = "write a copy of the file that a bill came from"
    parser = add_command(actions, "save", summary, save, "id")
    parser.add_argument("--output", type=Path, required=True, metavar="FILE")

    add_command(actions, "remove", "remove a bill", remove, "id")


def _add_field_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("values, which count before the file's")
    group.add_argument("--payee", metavar="NAME")
    group.add_argument("--account", "--iban", dest="iban", metavar="ACCOUNT", help=KINDS)
    group.add_argument("--amount", type=_amount, metavar="N")
    group.add_argument("--currency", metavar="CODE")
    group.add_argument("--due", metavar="YYYY-MM-DD")
    group.add_argument("--reference", metavar="TEXT")
    group.add_argument("--number", metavar="TEXT", help="the invoice number")
    group.add_argument("--mark", choices=_MARKS, help="whether it needs paying")


async def list_bills(command: Command) -> None:
    async with command.open_to_read() as workspace:
        bills = await Bills(workspace).listed()
    rows = (
        (
            e.id,
            e.status,
            str(e.due or ""),
            *(str(n or "?") for n in (e.amount, e.outstanding, e.payee)),
        )
        for e in bills
    )
    header = ("Bill", "Status", "Due", "Amount", "Outstanding", "Payee")
    lines = table(header, rows, right=["Amount", "Outstanding"])
    lines += [line for e in bills for line in match_lines("bills", e.id, e.unclear_matches)]
    command.report(bills, lines if bills else ["No bills yet."])


async def add(command: Command) -> None:
    given = _given(command)
    if not (command.file or given):
        command.usage_error("give a FILE, or --payee, --amount and --currency")
    draft = await read_draft(command.file) if command.file else EMPTY_FORM
    async with command.open() as workspace:
        bills = Bills(workspace)
        if bill := await bills.added_before(draft):
            say(["This file was added before, so there is no second bill."], error=True)
            if given or command.mark:
                bill = await bills.change(bill.id, given, command.mark)
        elif not (draft.reading.is_bill or given):
            raise HitlError(
                f"{draft.file_name} has no amount and no account to read. Add it again with "
                "--payee, --account, --amount and --currency, or use the form in the window. "
                + draft.reading.unread
            )
        else:
            bill = await bills.add(await bills.informed(draft), given, command.mark)
    _report_bill(command, bill)


async def import_files(command: Command) -> int:
    """It fails if a file gives no bill, although the others are added."""
    async with command.open() as workspace:
        bills, by_file = Bills(workspace), []
        with closing(BillFinder()) as finder:
            for path in await with_folders_opened(command.files):
                by_file.append([(await bills.take_in([e]))[0] async for e in finder.in_file(path)])
        taken = [each for some in by_file for each in some]
        first = {each.bill_id: each for each in reversed(taken)}
        found = {each.id: each for each in await bills.some(lambda e: e.row.id in first)}
    values = [
        found[each.bill_id].model_dump(mode="json") | {"file": each.name, "outcome": each.outcome}
        for each in taken
        if each.bill_id in found and first[each.bill_id] is each
    ]
    command.report(values, taken_lines(taken))
    notes = [f"{each.name}: {each.reason}" for each in taken if each.reason and command.json]
    for bill in found.values():
        notes += (f"{bill.id}: {each}" for each in map(finding_line, bill.findings))
    if any(each.outcome == "needs_answer" for each in taken):
        notes.append(f"To see a bill's questions: {command.invocation} bills show ID")
    say(notes, error=command.json)
    return int(not all(any(each.bill_id for each in some) for some in by_file))


def taken_lines(taken: list[Taken]) -> list[str]:
    rows = ((e.outcome.replace("_", " "), e.bill_id or "", e.name, e.reason) for e in taken)
    return table(("Outcome", "Bill", "File", "Why"), rows)


async def edit(command: Command) -> None:
    async with command.open() as workspace:
        bill = await Bills(workspace).change(command.id, _given(command), command.mark)
    _report_bill(command, bill)


async def pay(command: Command) -> int:
    if command.amount is not None and len(command.ids) > 1:
        command.usage_error("--amount is for one bill")
    async with command.open() as workspace:
        bills, how = Bills(workspace), (command.account, command.on)
        if len(command.ids) > 1:
            run = await bills.pay_several(command.ids, *how)
        else:
            run = await bills.pay(command.ids[0], *how, command.amount)
    return report_run(command, run)


async def show(command: Command) -> None:
    async with command.open_to_read() as workspace:
        _report_bill(command, await Bills(workspace).bill(command.id))


async def match(command: Command) -> None:
    async with command.open() as workspace:
        await Bills(workspace).bill(command.id)
        await Matches(workspace).answer(
            command.id, None if command.none else str(command.transaction)
        )
        _report_bill(command, await Bills(workspace).bill(command.id))


async def reopen(command: Command) -> None:
    async with command.open() as workspace:
        await Bills(workspace).bill(command.id)
        await Matches(workspace).reopen(command.id)
        _report_bill(command, await Bills(workspace).bill(command.id))


async def save(command: Command) -> None:
    async with command.open_to_read() as workspace:
        bills = Bills(workspace)
        await bills.save_file(await bills.bill(command.id), command.output)
    command.report({"output": str(command.output)}, [f"Wrote {command.output}."])


async def remove(command: Command) -> None:
    async with command.open() as workspace:
        await Bills(workspace).remove(command.id)
    command.report({"removed": command.id}, [f"Removed {command.id}."])


def _amount(text: str) -> Amount:
    if (found := only_amount(text)) is None:
        raise ArgumentTypeError(f"{text!r} is not an amount; write it as 84.20")
    names_several = "$" in text or found.currency == UNCLEAR_CURRENCY
    return replace(found, currency=None) if names_several else found


def _given(command: Command) -> dict[str, str]:
    typed = {name: getattr(command, name) for name in FIELDS}
    if command.amount is not None:
        typed["amount"] = f"{command.amount.value:f}"
        named = command.amount.currency
        if named and (command.currency or named).upper() != named:
            raise HitlError(f"The amount is in {named}, but --currency is {command.currency}.")
        typed["currency"] = command.currency or named
    return {name: value for name, value in typed.items() if value is not None}


def _report_bill(command: Command, bill: Bill) -> None:
    command.report(bill, _bill_lines(bill))
    say(_next_steps(bill, command.invocation), error=command.json)


def _bill_lines(bill: Bill) -> Iterator[str]:
    reading = bill.draft.reading
    yield f"Bill {bill.id}: {bill.status.replace('_', ' ')}"
    if bill.return_reason:
        yield f"  Its payment came back: {bill.return_reason}."
    if reading.exemption == bill.mark:
        yield f"      > {reading.exemption_passage}"
    values = bill.model_dump(mode="json") | {"iban": grouped(bill.account or "")}
    for name in FIELDS:
        yield f"  {LABELS[name].capitalize()}: {values[name] or '-'}"
        if name not in bill.given and (reading.source != "e-invoice" or name in bill.questions):
            yield from (f"      > {each.passage}" for each in reading.choices(name) if each.passage)
    yield from (f"  {label}: {sum_}" for label, sum_ in bill.sum_lines)
    if bill.discount:
        yield f"  Discount: {bill.discount}, if paid by {bill.discount_until}"
    for each in bill.matches:
        yield f"  Paid on {each.date}: {each.counterparty}. {each.why}".rstrip()


def _next_steps(bill: Bill, invocation: str) -> Iterator[str]:
    yield from map(finding_line, bill.findings)
    yield from match_lines("bills", bill.id, bill.unclear_matches)
    if not bill.findings:
        yield from (f"Warning: {each}" for each in bill.draft.reading.warnings)
    if bill.draft.reading.unread:
        yield bill.draft.reading.unread
    if bill.stored.needs_answer:
        yield from bill.questions.values()
        flags = " ".join(
            f"--{name} {'|'.join(_MARKS) if name == STATE else '...'}" for name in bill.questions
        )
        yield f"Settle it with: {invocation} bills edit {bill.id} {flags}"
