"""What every subcommand shares: its options, its workspace, and how it prints."""

import argparse
import json
import os
import sys
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from pydantic_core import to_jsonable_python

from hitl_desktop.bank.application import Bank
from hitl_desktop.core.amounts import only_amount
from hitl_desktop.core.errors import HitlError
from hitl_desktop.core.paths import WORKSPACE_NAMES, WorkspaceName, default_data_dir
from hitl_desktop.core.shell_words import join_command
from hitl_desktop.core.text import visible
from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.engine.workspace.workspace import Workspace

if TYPE_CHECKING:
    Subcommands: TypeAlias = argparse._SubParsersAction[argparse.ArgumentParser]
else:
    Subcommands = Any


class Command(argparse.Namespace):
    """One call of a subcommand: its parsed arguments, and what every handler does with them."""

    json = allow_sending = False
    only_in: WorkspaceName | None = None
    """Set by a subcommand that works in one workspace, whichever is named."""

    def option(self, name: str) -> str | None:
        """A common option, from the command line or else the environment."""
        return getattr(self, name, None) or os.environ.get(f"HITL_{name.upper()}") or None

    def options(self, **overrides: Any) -> Options:
        data_dir = self.option("data_dir")
        workspace = (self.option("workspace") or "practice").lower()
        if workspace not in WORKSPACE_NAMES:
            raise HitlError(f"HITL_WORKSPACE is practice or own, not {workspace!r}.")
        given: dict[str, Any] = {
            "data_dir": Path(data_dir).expanduser() if data_dir else default_data_dir(),
            "workspace": self.only_in or workspace,
            "model": self.option("model"),
            "api_base": self.option("api_base"),
            "allow_sending": self.allow_sending,
            "via": "command",
            "application": Bank(),
            "at_terminal": at_terminal(),
        }
        return Options(**given | overrides)

    def open(self, **overrides: Any) -> AbstractAsyncContextManager[Workspace]:
        return Workspace.open(self.options(**overrides))

    def open_to_read(self, **overrides: Any) -> AbstractAsyncContextManager[Workspace]:
        return Workspace.open_to_read(self.options(**overrides))

    def report(self, value: object, lines: Iterable[str], *, names_workspace: bool = True) -> None:
        """Print `value` with `--json`, and `lines` without it."""
        if names_workspace:
            say([f"Workspace: {self.options().workspace}"], error=self.json)
        if self.json:
            print(json.dumps(to_jsonable_python(value), indent=2))
        else:
            say(lines)

    @property
    def invocation(self) -> str:
        """How a printed command begins, so that it reaches this workspace when it is pasted."""
        words, workspace = ["hitl-desktop"], self.options().workspace
        if data_dir := getattr(self, "data_dir", None):
            words += ["--data-dir", data_dir]
        if workspace != "practice" or self.option("workspace"):
            words += ["--workspace", workspace]
        return join_command(words)


Handler = Callable[[Command], Awaitable[int | None] | int | None]
"""Returns the exit status, or None for success. Only a coroutine function gets an event loop."""


def add_common_options(parser: argparse.ArgumentParser) -> None:
    """They go before or after a subcommand, so neither place may set a default over the other."""
    group = parser.add_argument_group("common options", argument_default=argparse.SUPPRESS)
    group.add_argument("--data-dir", metavar="DIR", help="where workspaces are (HITL_DATA_DIR)")
    group.add_argument(
        "--workspace",
        choices=WORKSPACE_NAMES,
        type=str.lower,
        help="the practice bank or your own accounts (HITL_WORKSPACE)",
    )
    group.add_argument("--model", help="offline, local, or any litellm model name (HITL_MODEL)")
    group.add_argument("--api-base", metavar="URL", help="the model's server (HITL_API_BASE)")
    group.add_argument(
        "--allow-sending", action="store_true", help="let chats go to a model on another computer"
    )
    group.add_argument("--json", action="store_true", help="print one JSON value")


def add_command(
    subcommands: Subcommands, name: str, summary: str, handler: Handler, *texts: str
) -> argparse.ArgumentParser:
    """`texts` name its positional arguments."""
    parser = subcommands.add_parser(name, help=summary, description=summary)
    add_common_options(parser)
    for text in texts:
        parser.add_argument(text, metavar=text.upper())
    parser.set_defaults(handler=handler, usage_error=parser.error)
    return parser


def at_terminal() -> bool:
    if sys.stdin is None or not sys.stdin.isatty():
        return False
    if sys.platform == "win32":  # There NUL passes for a terminal, but has no console mode.
        import ctypes
        import msvcrt

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdin.fileno()))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return True


def amount(text: str) -> Decimal:
    """An argparse type for an amount as people type it: `1500`, `1,500.00`, `$1.5k`."""
    found = only_amount(text)
    if found is None:
        raise argparse.ArgumentTypeError(f"{text!r} is not an amount; write it as 1500.00")
    return found.value


def say(lines: Iterable[str], *, error: bool = False) -> None:
    """Strangers' text can hold escape codes and line breaks, so each line is made visible."""
    for line in lines:
        print(visible(line), file=sys.stderr if error else sys.stdout)


def table(
    header: Sequence[str], rows: Iterable[Sequence[str]], *, right: Sequence[str] = ()
) -> list[str]:
    """Aligned columns. Those named in `right` hold numbers."""
    cells = [header, *([visible(cell) for cell in row] for row in rows)]
    widths = [max(len(row[column]) for row in cells) for column in range(len(header))]
    return [
        "  ".join(
            cell.rjust(width) if name in right else cell.ljust(width)
            for cell, width, name in zip(row, widths, header, strict=True)
        ).rstrip()
        for row in cells
    ]
