"""`doctor`: what works on this machine, and how to mend what does not."""

import asyncio
import tempfile
from argparse import SUPPRESS
from collections.abc import Iterator, Sequence
from pathlib import Path

from hitl_desktop.app.doctor import Diagnosis, examine
from hitl_desktop.cli.command import Command, Subcommands, add_command
from hitl_desktop.core.errors import HitlError
from hitl_desktop.ui.app import run_qt


def register(subcommands: Subcommands) -> None:
    summary = "check Qt, the data folder, the databases, the keyring and the model"
    parser = add_command(subcommands, "doctor", summary, _doctor)
    parser.add_argument("--start-qt", action="store_true", help=SUPPRESS)  # For its own child.


def _doctor(command: Command) -> int:
    if command.start_qt:
        return _start_qt()
    findings = asyncio.run(examine(command.options()))
    command.report(findings, _lines(findings))
    if failed := [finding.check for finding in findings if finding.status == "failed"]:
        raise HitlError(f"These checks failed: {', '.join(failed)}.")
    return 0


def _start_qt() -> int:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as log_folder:
        return run_qt(lambda: asyncio.sleep(0, result=0), Path(log_folder))


def _lines(findings: Sequence[Diagnosis]) -> Iterator[str]:
    width = max(len(finding.check) for finding in findings)
    for finding in findings:
        head = f"{finding.status:<7}  {finding.check:<{width}}  "
        yield head + finding.detail
        for line in (finding.fix or "").splitlines():
            yield " " * len(head) + line
