"""The `payments` subcommands."""

from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack
from dataclasses import asdict
from pathlib import Path

from hitl_desktop.bank.services.matches import Match
from hitl_desktop.bank.services.payments import CANCEL_WARNING, PaymentOrder, Payments
from hitl_desktop.cli.command import Command, Subcommands, add_command, say, table
from hitl_desktop.cli.run_text import finding_line
from hitl_desktop.core.account_ids import account_id, grouped
from hitl_desktop.core.review import Finding
from hitl_desktop.engine.storage.lock import WorkspaceBusy


def register(subcommands: Subcommands) -> None:
    summary = "list, export and cancel approved payments"
    group = add_command(subcommands, "payments", summary, list_payments)
    actions = group.add_subparsers(title="actions", metavar="ACTION")

    add_command(actions, "show", "show the details to enter at your bank", show, "id")

    parser = add_command(actions, "export", "write a QR code or a SEPA file", export)
    parser.add_argument("ids", nargs="+", metavar="ID", help="a SEPA file can hold several")
    parser.add_argument("--format", choices=("epc-qr", "pain.001"), required=True, type=str.lower)
    parser.add_argument("--output", type=Path, required=True, metavar="FILE")

    add_command(actions, "done", "say that you have paid it at your bank", done, "id")
    add_command(actions, "cancel", "cancel a prepared payment", cancel, "id")

    add_match_options(add_command(actions, "match", "say which row is a payment", match, "id"))
    add_command(actions, "reopen", "take back a match, or your word that it is paid", reopen, "id")

    parser = add_command(actions, "payer", "give or correct your name, IBAN or address", payer)
    parser.add_argument("--name", default="", help="the account holder")
    parser.add_argument("--iban", default="")
    parser.add_argument("--account", metavar="NAME", help="if several fit")
    parser.add_argument("--address", default="", help="for SEPA files that leave the EEA")


def add_match_options(parser: ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("--transaction", type=int, metavar="ID", help="the one that paid it")
    choice.add_argument("--none", action="store_true", help="none of them did")


def match_lines(group: str, debt_id: str, rows: Sequence[Match], only: str = "") -> Iterator[str]:
    if rows:
        yield f"Is {only}one of these {debt_id}? Answer with: {group} match {debt_id}"
        for each in rows:
            about = f"{each.date}  {each.amount}  {each.counterparty}  {each.memo}".rstrip()
            yield f"  --transaction {each.transaction}  {about}  {each.why}".rstrip()
        yield "  --none"


async def list_payments(command: Command) -> None:
    async with command.open_to_read() as workspace:
        payments = await Payments(workspace).listed()
    rows = ((p.id, p.status, str(p.amount), p.payee, grouped(p.iban)) for p in payments)
    lines = table(("Payment", "Status", "Amount", "Payee", "Account"), rows, right=["Amount"])
    lines += [line for each in payments for line in _flags(each)]
    command.report(payments, lines if payments else ["No payments yet."])


async def show(command: Command) -> None:
    async with AsyncExitStack() as stack:
        try:
            workspace = await stack.enter_async_context(command.open(lock_wait_s=0))
        except WorkspaceBusy:
            workspace = await stack.enter_async_context(command.open_to_read(lock_wait_s=0))
        payment = await Payments(workspace).show(command.id)
    if payment.status == "prepared" and payment.exported_at:
        say(["This payment was exported before. Do not pay it twice."], error=True)
    _report_payment(command, payment)


async def export(command: Command) -> None:
    async with command.open() as workspace:
        made = await Payments(workspace).export(command.ids, command.format, command.output)
    result: dict[str, object] = {
        "output": str(command.output),
        "exported_before": bool(made.warnings),
    }
    result["findings"] = [asdict(each) for found in made.findings.values() for each in found]
    command.report(result, [f"Wrote {command.output}"])
    say(made.warnings, error=True)
    for payment_id, findings in made.findings.items():
        say(_finding_lines(payment_id, findings), error=True)


async def done(command: Command) -> None:
    async with command.open() as workspace:
        payment = await Payments(workspace).confirm(command.id)
    _report_payment(command, payment)


async def cancel(command: Command) -> None:
    async with command.open() as workspace:
        payment = await Payments(workspace).cancel(command.id)
    if payment.exported_at:
        say([CANCEL_WARNING], error=True)
    _report_payment(command, payment)


async def reopen(command: Command) -> None:
    async with command.open() as workspace:
        payment = await Payments(workspace).reopen(command.id)
    _report_payment(command, payment)


async def match(command: Command) -> None:
    chosen = None if command.none else str(command.transaction)
    async with command.open() as workspace:
        payment = await Payments(workspace).answer_match(command.id, chosen)
    _report_payment(command, payment)


async def payer(command: Command) -> None:
    async with command.open() as workspace:
        name = await Payments(workspace).set_payer(
            command.name, command.iban, command.account, command.address
        )
    command.report({"account": name}, [f"Saved the payer of {name}."])


def _report_payment(command: Command, payment: PaymentOrder) -> None:
    lines = [
        f"Payment {payment.id}: {payment.status}",
        f"  Payee: {payment.payee}",
        *(f"  {label}: {shown}" for label, shown, _ in account_id(payment.iban).fields),
        f"  Amount: {payment.amount.decimal} {payment.currency}",
        f"  Reference: {payment.reference or '-'}",
        f"  From: {payment.account}  {grouped(payment.payer_iban)}".rstrip(),
        *([f"  When: {payment.execution_date}"] if payment.execution_date else []),
        *([payment.day_warning] if payment.day_warning else []),
        *(f"  Paid on {e.date}: {e.counterparty}. {e.why}".rstrip() for e in payment.debits),
        *_flags(payment),
    ]
    command.report(payment, lines)


def _finding_lines(payment_id: str, findings: list[Finding]) -> Iterator[str]:
    yield from (f"{payment_id}: {finding_line(each)}" for each in findings)
    if any(each.may_pay_twice for each in findings):
        yield f"If it is paid already: payments cancel {payment_id}"


def _flags(payment: PaymentOrder) -> Iterator[str]:
    if payment.return_reason:
        yield f"{payment.id} came back: {payment.return_reason}."
    yield from _finding_lines(payment.id, payment.findings)
    is_paid_twice = payment.status == "paid" and len(payment.debits) > 1 and payment.findings
    if doubted := payment.debits if is_paid_twice else payment.unclear_matches:
        yield from match_lines("payments", payment.id, doubted, "only " * bool(is_paid_twice))
    elif payment.due_today and not payment.unseen:
        yield f"The day of {payment.id} has come. Give it to your bank."
    elif payment.unseen:
        yield f"{payment.id} was to be paid over a week ago, and no statement shows it yet."
