"""Parses the command line, runs one subcommand, and turns errors into exit statuses."""

import argparse
import asyncio
import inspect
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from hitl_desktop.cli.command import Command, add_common_options, say
from hitl_desktop.core.errors import HitlError
from hitl_desktop.core.settings import Settings
from hitl_desktop.core.version import VERSION
from hitl_desktop.ui.app import run_window

_INTERRUPTED = 130


def run(argv: Sequence[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A receipt prints on any terminal.
    command = _parse(argv)
    try:
        status = command.handler(command)
        return int((asyncio.run(status) if inspect.iscoroutine(status) else status) or 0)
    except HitlError as error:
        say(f"hitl-desktop: {error}".split("\n"), error=True)
        return 1
    except KeyboardInterrupt:
        say(["Interrupted. What was done stays done: see `pending` and `resume`."], error=True)
        return _INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has left. Python would report it again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def _parse(argv: Sequence[str]) -> Command:
    """The window should open quickly, so the commands are loaded only when one may be meant."""
    parser = _parser()
    command, others = parser.parse_known_args(argv, Command())
    if not others:
        return command

    from hitl_desktop.cli import (
        allowances,
        backups,
        bank,
        bills,
        connections,
        demo,
        doctor,
        mcp,
        model,
        payments,
        runs,
        schedules,
        serve,
        servers,
        statements,
    )

    parser.add_argument("-h", "--help", action="help", help="show this help and exit")
    subcommands = parser.add_subparsers(title="commands", metavar="COMMAND")
    about_money = (runs, bank, statements, connections, backups, bills, payments, schedules)
    for module in (*about_money, model, servers, allowances, serve, mcp, demo, doctor):
        module.register(subcommands)
    return parser.parse_args(argv, Command())


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hitl-desktop",
        description="A banking assistant that never moves money on its own say-so. "
        "With no command, it opens the window.",
        add_help=False,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {VERSION}")
    add_common_options(parser)
    parser.set_defaults(handler=_open_window)
    return parser


def _open_window(command: Command) -> int:
    options = command.options(via="window")
    if command.option("workspace") is None:
        with suppress(HitlError):  # The window reports damaged settings, where they can be seen.
            options = replace(options, workspace=Settings.load(options.data_dir).last_workspace)
    return run_window(options)
