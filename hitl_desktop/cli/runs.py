"""The subcommands that ask and decide."""

import asyncio
import sys
from argparse import Namespace
from collections.abc import Awaitable, Callable

from hitl_desktop.app.assistant import Assistant
from hitl_desktop.cli.command import (
    Subcommands,
    add_command,
    at_terminal,
    options_from,
    report,
    say,
)
from hitl_desktop.cli.run_text import (
    invocation,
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
from hitl_desktop.engine.workspace.workspace import Workspace


def register(subcommands: Subcommands) -> None:
    parser = add_command(subcommands, "ask", "send a message to the assistant", ask, "text")
    parser.add_argument("--conversation", metavar="ID", help="go on with this chat")

    add_command(subcommands, "pending", "list the requests that wait for you", pending)

    parser = add_command(subcommands, "approve", "approve one request", approve, "id")
    parser.add_argument("--fingerprint", metavar="F", help="without it, a terminal asks you")

    parser = add_command(subcommands, "decline", "decline one request", decline, "id")
    parser.add_argument("--reason", metavar="TEXT", help="tell the assistant why")

    add_command(subcommands, "answer", "answer a question", answer, "id", "text")

    parser = add_command(subcommands, "cancel", "end a chat's waiting or failed run", cancel)
    parser.add_argument("conversation", metavar="CHAT")

    add_command(subcommands, "resume", "carry on with what was cut off or has fallen due", resume)


async def ask(arguments: Namespace) -> int:
    async with Workspace.open(options_from(arguments)) as workspace:
        assistant, chat = Assistant(workspace), arguments.conversation
        if chat and any(each.conversation == chat for each in await assistant.pending()):
            say(["This chat waits for a decision, so the message was not sent."], error=True)
        elif left_out := await left_out_tools(workspace):
            command = invocation(arguments, workspace.name)
            say([f"{left_out.summary} To see which: {command} servers"], error=True)
        return report_run(arguments, workspace.name, await assistant.ask(arguments.text, chat))


def approve(arguments: Namespace) -> int:
    """The question is asked outside the event loop, which would hold back Ctrl+C."""
    fingerprint = arguments.fingerprint
    if fingerprint is None:
        if not at_terminal():
            arguments.usage_error("--fingerprint is needed when no terminal can ask you")
        fingerprint = _ask_at_terminal(arguments)
    return asyncio.run(_decide(arguments, lambda it: it.approve(arguments.id, fingerprint)))


async def decline(arguments: Namespace) -> int:
    return await _decide(arguments, lambda it: it.decline(arguments.id, arguments.reason))


async def answer(arguments: Namespace) -> int:
    return await _decide(arguments, lambda it: it.answer(arguments.id, arguments.text))


async def cancel(arguments: Namespace) -> int:
    return await _run(arguments, lambda it: it.cancel(arguments.conversation))


async def pending(arguments: Namespace) -> None:
    async with Workspace.open_to_read(options_from(arguments)) as workspace:
        requests = await Assistant(workspace).pending()
    lines = pending_lines(requests, invocation(arguments, workspace.name))
    report(arguments, workspace.name, requests, lines if requests else ["Nothing waits for you."])


async def resume(arguments: Namespace) -> int:
    async with Workspace.open(options_from(arguments)) as workspace:
        runs = await Assistant(workspace).resume()
    command = invocation(arguments, workspace.name)
    lines = [line for run in runs for line in run_lines(run, command)]
    report(arguments, workspace.name, runs, lines or ["Nothing to resume."])
    return report_errors(runs)


async def _run(arguments: Namespace, act: Callable[[Assistant], Awaitable[Run]]) -> int:
    async with Workspace.open(options_from(arguments)) as workspace:
        return report_run(arguments, workspace.name, await act(Assistant(workspace)))


async def _decide(arguments: Namespace, act: Callable[[Assistant], Awaitable[Run]]) -> int:
    try:
        return await _run(arguments, act)
    except WorkspaceBusy:
        # Whoever holds the lock may have decided this very request, and be waiting for the model.
        status = (await _read_request(arguments)).status
        if status == "pending":
            raise
        raise HitlError(f"This request was already decided: it is {status}.") from None


async def _read_request(arguments: Namespace) -> Request:
    async with Workspace.open_to_read(options_from(arguments)) as workspace:
        return await Inbox(workspace).request(arguments.id)


def _ask_at_terminal(arguments: Namespace) -> str:
    """Returns the fingerprint of what was shown. The lock is not held while the person reads."""
    request = asyncio.run(_read_request(arguments))
    if request.status != "pending" or request.kind == "question" or request.window_only:
        return request.fingerprint  # Approving it fails, and says why.
    say(request_lines(request), error=True)
    print("Type yes to approve: ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise HitlError("Not approved. The request still waits.")
    return request.fingerprint
