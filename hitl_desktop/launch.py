"""Opens the window from a Python program."""

import os
from collections.abc import Iterable
from dataclasses import replace

from hitl_desktop.core.paths import WorkspaceName, default_data_dir
from hitl_desktop.engine.services.driver import program_options
from hitl_desktop.engine.tools.python_tools import Tool


def open_window(
    data_dir: str | os.PathLike[str] | None = None,
    *,
    model: str | None = None,
    workspace: WorkspaceName = "practice",
    api_base: str | None = None,
    tools: Iterable[Tool] = (),
    allow_sending: bool = False,
) -> int:
    """Show the app with these tools beside its own, and return its exit status once it closes.

    Call it on the main thread, outside any event loop.
    """
    from hitl_desktop.ui.app import run_window

    data_dir = data_dir or os.environ.get("HITL_DATA_DIR") or default_data_dir()
    options = program_options(data_dir, model, workspace, api_base, tools, allow_sending)
    return run_window(replace(options, via="window"))
