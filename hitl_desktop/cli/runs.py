"""The subcommands that ask and decide."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from datetime import datetime

from hitl_desktop.app.assistant import Assistant
from hitl_desktop.cli.allowances import span
from hitl_desktop.cli.command import Command, Subcommands, add_command, at_terminal, say
from hitl_desktop.cli.run_text import (
    pending_lines,
    report_errors,
    report_run,
    request_lines,
    run_lines,
)
from hitl_desktop.core.errors import HitlError
from hitl_desktop.engine.services.inbox import Inbox
from hitl_desktop.engine.services.left_out import left_out_tools
from hitl_desktop.engine.services.views import Request, Run
from hitl_desktop.engine.storage.lock import WorkspaceBusy


def register(subcommands: Subcommands) -> None:
    parser = add_command(subcommands, "ask", "send a message to the assistant", ask, "text")
    parser.add_argument("--conversation", metavar="ID", help="go on with this chat")

    add_command(subcommands, "pending", "list the requests that wait for you", pending)

    parser = add_command(subcommands, "approve", "approve one request", approve, "id")
    parser.add_argument("--fingerprint", metavar="F", help="without it, a terminal asks you")
    parser.add_argument(
        "--allow-for", type=span, metavar="TIME", help="allow this exact call for 30m, 8h, 7d, …"
    )
    parser.add_argument(
        "--without", action="append", default=[], metavar="BILL", help="leave it out of a pay run"
    )

    parser = add_command(subcommands, "decline", "decline one request", decline, "id")
    parser.add_argument("--reason", metavar="TEXT", help="tell the assistant why")

    add_command(subcommands, "answer", "answer a question", answer, "id", "text")

    parser = add_command(subcommands, "cancel", "end a chat's waiting or failed run", cancel)
    parser.add_argument("conversation", metavar="CHAT")

    add_command(subcommands, "resume", "carry on with what was cut off or has fallen due", resume)


async def ask(command: Command) -> int:
    async with command.open() as workspace:
        assistant, chat = Assistant(workspace), command.conversation
        if chat and any(each.conversation == chat for each in await assistant.pending()):
            say(["This chat waits for a decision, so the message was not sent."], error=True)
        elif left_out := await left_out_tools(workspace):
            say([f"{left_out.summary} To see which: {command.invocation} servers"], error=True)
        return report_run(command, await assistant.ask(command.text, chat))


def approve(command: Command) -> int:
    """The question is asked outside the event loop, which would hold back Ctrl+C."""
    fingerprint = command.fingerprint
    if fingerprint is None:
        if not at_terminal():
            command.usage_error("--fingerprint is needed when no terminal can ask you")
        fingerprint = _ask_at_terminal(command)
    how = {"allow_for": command.allow_for, "without": command.without}
    return asyncio.run(_decide(command, lambda it: it.approve(command.id, fingerprint, **how)))


async def decline(command: Command) -> int:
    return await _decide(command, lambda it: it.decline(command.id, command.reason))


async def answer(command: Command) -> int:
    return await _decide(command, lambda it: it.answer(command.id, command.text))


async def cancel(command: Command) -> int:
    return await _run(command, lambda it: it.cancel(command.conversation))


async def pending(command: Command) -> None:
    async with command.open_to_read() as workspace:
        requests = await Assistant(workspace).pending()
    lines = pending_lines(requests, command.invocation)
    command.report(requests, lines if requests else ["Nothing waits for you."])


async def resume(command: Command) -> int:
    async with command.open() as workspace:
        runs = await Assistant(workspace).resume()
    lines = [line for run in runs for line in run_lines(run, command.invocation)]
    command.report(runs, lines or ["Nothing to resume."])
    return report_errors(runs)


async def _run(command: Command, act: Callable[[Assistant], Awaitable[Run]]) -> int:
    async with command.open() as workspace:
        return report_run(command, await act(Assistant(workspace)))


async def _decide(command: Command, act: Callable[[Assistant], Awaitable[Run]]) -> int:
    try:
        return await _run(command, act)
    except WorkspaceBusy:
        # Whoever holds the lock may have decided this very request, and be waiting for the model.
        status = (await _read_request(command)).status
        if status == "pending":
            raise
        raise HitlError(f"This request was already decided: it is {status}.") from None


async def _read_request(command: Command) -> Request:
    async with command.open_to_read() as workspace:
        return await Inbox(workspace).request(command.id)


def _ask_at_terminal(command: Command) -> str:
    """Returns the fingerprint of what was shown. The lock is not held while the person reads."""
    request = asyncio.run(_read_request(command))
    if request.status != "pending" or request.kind == "question" or request.window_only:
        return request.fingerprint  # Approving it fails, and says why.
    say(request_lines(request), error=True)
    if command.allow_for and request.may_be_allowed:
        until = datetime.now().astimezone() + command.allow_for
        say([f"A yes also allows this exact call until {until:%Y-%m-%d %H:%M}."], error=True)
    left_out = (each.group for each in request.review.parts if each.key in command.without)
    say((f"{each} is left out." for each in left_out), error=True)
    print("Type yes to approve: ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise HitlError("Not approved. The request still waits.")
    return request.fingerprint
