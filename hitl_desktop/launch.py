"""Opens the window from a Python program."""

import os
from collections.abc import Iterable
from pathlib import Path

from hitl_desktop.app.assistant import application_for
from hitl_desktop.core.paths import WorkspaceName, default_data_dir
from hitl_desktop.engine.loop.tools import Tool
from hitl_desktop.engine.models.protocol import Model
from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.ui import app


def open_window(
    data_dir: str | os.PathLike[str] | None = None,
    *,
    model: str | Model | None = None,
    workspace: WorkspaceName = "practice",
    api_base: str | None = None,
    tools: Iterable[Tool] = (),
    allow_sending: bool = False,
    bank: bool = True,
    instructions: str | None = None,
) -> int:
    """Show the app with these tools beside the bank's, and return its exit status once it closes.

    Call it on the main thread, outside any event loop.
    """
    data_dir = data_dir or os.environ.get("HITL_DATA_DIR") or default_data_dir()
    options = Options(
        application=application_for(workspace, bank=bank, instructions=instructions),
        data_dir=Path(data_dir).expanduser(),
        workspace=workspace,
        model=model,
        api_base=api_base,
        allow_sending=allow_sending,
        via="window",
        tools=tuple(tools),
    )
    return app.run_window(options)
