"""How a workspace is to be opened, and by whom."""

import getpass
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from hitl_desktop.core.clock import Clock, system_clock
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.paths import WORKSPACE_NAMES, WorkspaceName, database_path
from hitl_desktop.engine.approvals.requests import Decider
from hitl_desktop.engine.loop.tools import Tool
from hitl_desktop.engine.models.protocol import Model
from hitl_desktop.engine.workspace.application import Application

FrontEnd = Literal["window", "command", "python", "http"]


@dataclass(frozen=True, kw_only=True)
class Options:
    application: Application
    data_dir: Path
    workspace: WorkspaceName = "practice"
    model: str | Model | None = None
    api_base: str | None = None
    allow_sending: bool = False
    via: FrontEnd = "python"
    at_terminal: bool = False
    """Whether a command's standard input is a terminal, where a person is taken to sit."""
    tools: Sequence[Tool[Any]] = ()
    """A program's own, beside the application's."""
    uses_servers: bool = True
    """Whether the tools of the workspace's MCP servers join them."""
    keeps_backups: bool = True
    lock_wait_s: float = 5
    clock: Clock = system_clock

    @property
    def person(self) -> Decider:
        """In the practice bank, a script stands in for the person. In My money it does not."""
        is_script = self.workspace == "own" and self.via != "window" and not self.at_terminal
        return Decider(
            f"{'script' if is_script else 'person'}:{_login_name()}", self.via, is_script
        )

    @property
    def path(self) -> Path:
        if self.workspace not in WORKSPACE_NAMES:
            known = " or ".join(WORKSPACE_NAMES)
            raise Refusal("unknown_workspace", f"The workspace is {known}, not {self.workspace!r}.")
        return database_path(self.data_dir, self.workspace)


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "unknown"
