"""`model`: install, inspect and remove the built-in language model."""

import sys
from pathlib import Path

from hitl_desktop.app import built_in_model
from hitl_desktop.app.built_in_model import Origin, Progress
from hitl_desktop.cli.command import Command, Subcommands, add_command, say
from hitl_desktop.core.errors import HitlError
from hitl_desktop.engine.models.local import catalog
from hitl_desktop.engine.models.protocol import NotServed


def register(subcommands: Subcommands) -> None:
    parser = add_command(subcommands, "model", "the built-in language model", _status)
    actions = parser.add_subparsers(title="actions", metavar="ACTION")
    install = add_command(actions, "install", "download it; no setting changes", _install)
    origin = install.add_mutually_exclusive_group()
    origin.add_argument("--file", type=Path, metavar="GGUF", help="copy this file instead")
    origin.add_argument(
        "--from-weights", action="store_true", help="convert the publisher's original weights"
    )
    add_command(actions, "status", "say whether it is installed", _status)
    add_command(actions, "remove", "delete it, and any unfinished download", _remove)


async def _install(command: Command) -> None:
    origin: Origin = "weights" if command.from_weights else "gguf"
    if command.file:
        origin = command.file.expanduser()
    elif built_in_model.status().name == catalog.NAME and await built_in_model.is_sound():
        _status(command)
        return
    else:
        size = (catalog.WEIGHTS if command.from_weights else catalog.GGUF).size_bytes
        about = f"{catalog.NAME} by {catalog.PUBLISHER}: {_gigabytes(size)}, {catalog.LICENCE}"
        say([about], error=True)
    shown = ""

    def show(progress: Progress) -> None:
        nonlocal shown
        step = 1 if sys.stderr.isatty() else 10
        percent = progress.total and 100 * progress.done // progress.total // step * step
        line = f"{progress.stage.capitalize()}{f': {percent}%' if progress.total else '…'}"
        if line != shown:
            shown = line
            print(f"{line:<20}", end="\r" if step == 1 else "\n", file=sys.stderr, flush=True)

    try:
        await built_in_model.install(origin, show)
    except NotServed as error:
        if command.from_weights:
            raise
        raise HitlError(
            f"{error} `hitl-desktop model install --from-weights` downloads the original weights "
            f"({_gigabytes(catalog.WEIGHTS.size_bytes)}) and converts them."
        ) from None
    _status(command)


def _status(command: Command) -> None:
    status = built_in_model.status()
    line = f"{status.name} is not installed. `hitl-desktop model install` downloads it."
    if status.installed:
        line = (
            f"{status.name} is installed ({_gigabytes(status.bytes)}). "
            "Use it with --model local, or choose it in Settings."
        )
    command.report(status, [line], names_workspace=False)


async def _remove(command: Command) -> None:
    await built_in_model.remove()
    _status(command)


def _gigabytes(size_bytes: int) -> str:
    return f"{size_bytes / 1e9:.1f} GB"
