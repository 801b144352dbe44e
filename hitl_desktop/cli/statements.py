"""The subcommands that bring statements in, and take transactions out."""

from argparse import ArgumentTypeError
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.formats.statements.questions import Question, Topic, answer_key
from hitl_desktop.bank.services.statements import Job, Preview, Statements
from hitl_desktop.cli.command import Command, Subcommands, add_command, say, table
from hitl_desktop.core.errors import HitlError

_ANSWERS: dict[Topic, str] = {
    "currency": "CODE",
    "date_order": "dmy|mdy|ymd",
    "signs": "as-written|flipped",
    "decimal_mark": "point|comma",
    "fees": "included|extra",
    "date_column": "N",
    "amount_column": "N[,N]",
    "row": "in|out|book|skip",
    "in_balance": "all/none/N",
}


def register(subcommands: Subcommands) -> None:
    parser = add_command(subcommands, "import", "import a statement into your own accounts", run)
    parser.set_defaults(only_in="own")
    parser.add_argument(
        "file", type=_path, metavar="FILE", help="CSV, Excel, OFX, QFX, QIF, CAMT, MT940 or ZIP"
    )
    parser.add_argument("--account", metavar="NAME", help="the account to fill or create")
    parser.add_argument("--dry-run", action="store_true", help="only show what would be added")
    asked = parser.add_argument_group(
        "answers, for where a file leaves something open",
        "In a file with several tables, 2:ANSWER answers for the second.",
    )
    for topic, values in _ANSWERS.items():
        asked.add_argument(
            _flag(topic),
            action="append",
            dest="answers",
            type=partial(_answer, topic),
            metavar=f"LINE:{values}" if topic == "row" else values,
        )

    parser = add_command(subcommands, "imports", "list the imported files, or undo one", imports)
    parser.set_defaults(only_in="own")
    parser.add_argument("--undo", metavar="ID", help="take this import back")

    parser = add_command(subcommands, "export", "write transactions to a CSV file", export)
    parser.add_argument("file", type=_path, metavar="FILE")
    parser.add_argument("--account", metavar="NAME")


async def run(command: Command) -> None:
    answers = {key: answer for key, answer in command.answers or () if answer}
    async with command.open_to_read() if command.dry_run else command.open() as workspace:
        statements = Statements(workspace)
        result = await statements.read(command.file, answers, command.account)
        if result.open_questions:
            asked = (line for each in result.open_questions for line in _question_lines(each))
            raise HitlError(
                "\n".join(["Nothing was imported, as the file leaves this open:", *asked])
            )
        unasked = answers.keys() - _ANSWERS.keys() - {each.key for each in result.questions}
        if unasked:
            raise HitlError(f"Nothing was imported: there is no question about {min(unasked)}.")
        if command.dry_run:
            result = await statements.plan(result, Job())
        else:
            result = await statements.apply(result)
    warnings = [*_remembered(result), *result.warnings, *result.payments.warnings]
    command.report(_as_json(result, warnings), _result_lines(result, command.dry_run))
    say((f"Note: {each}" for each in warnings), error=True)


async def imports(command: Command) -> None:
    if command.undo is not None:
        async with command.open() as workspace:
            undone = await Statements(workspace).undo(command.undo)
        lines = [f"Removed: {undone.removed:,}. Kept, as another import has them: {undone.kept:,}."]
        command.report(undone, lines)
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


def _answer(topic: Topic, text: str) -> tuple[str, str]:
    place, _, answer = text.lower().rpartition(":")
    if "|" in _ANSWERS[topic] and answer not in _ANSWERS[topic].split("|"):
        raise ArgumentTypeError(f"invalid choice: {answer!r} (choose from {_ANSWERS[topic]})")
    if topic == "row" and not place:
        raise ArgumentTypeError(f"name the line too, as in 5:{answer}")
    return answer_key(topic, place), answer


def _flag(topic: Topic) -> str:
    return f"--{topic.replace('_', '-')}"


def _option(question: Question, answer: str | None) -> str:
    place = f"{question.place}:" if question.place else ""
    return f"{_flag(question.topic)} {place}{answer}"


def _question_lines(question: Question) -> Iterator[str]:
    yield question.text
    if question.excerpt:
        yield f"  It reads: {question.excerpt}"
    options = {_option(question, each.value): each.label for each in question.choices}
    for option, label in options.items():
        yield f"  {option:<{max(map(len, options))}}  {label}"
    if not question.choices:
        yield f"  {_option(question, 'CODE')}, such as EUR or USD"


def _remembered(result: Preview) -> list[str]:
    used = [_option(q, q.answer) for q in result.questions if q.settled_by == "memory"]
    return [f"Read with your earlier answers for this layout: {' '.join(used)}"] if used else []


def _result_lines(result: Preview, dry_run: bool) -> Iterator[str]:
    counts = f"{result.added:,}. Already there: {result.duplicates:,}."
    yield f"{'Would add' if dry_run else 'Added'}: {counts}"
    if result.not_booked:
        yield f"Left out as pending or cancelled: {result.not_booked:,}."
    if result.payments.paid:
        yield f"Payments now paid: {len(result.payments.paid):,}."
    if result.payments.unclear:
        yield f"Payments that it may show: {len(result.payments.unclear):,}. See: payments"
    header = ("Account", "New rows", "From", "To", "Total", "Closing balance")
    rows = [
        (
            f"{each.name} (new)" if each.is_new else each.name,
            f"{each.added:,}",
            str(each.first_day or ""),
            str(each.last_day or ""),
            str(each.total),
            str(each.closing_balance or "not given"),
        )
        for each in result.accounts
    ]
    if rows:
        yield from table(header, rows, right=["New rows", "Total", "Closing balance"])
    if result.import_id:
        yield f"To take it back: hitl-desktop imports --undo {result.import_id}"


def _as_json(result: Preview, warnings: list[str]) -> dict[str, Any]:
    accounts = [
        {
            "name": each.name,
            "currency": each.total.currency,
            "first_date": each.first_day,
            "last_date": each.last_day,
            "total": each.total.decimal,
            "closing_balance": each.closing_balance.decimal if each.closing_balance else None,
        }
        for each in result.accounts
    ]
    return {
        "id": result.import_id,
        "added": result.added,
        "duplicates": result.duplicates,
        "not_booked": result.not_booked,
        "accounts": accounts,
        "warnings": warnings,
    }
