"""Importing this module needs no Qt, so that `run_qt` can say what is missing."""

from pathlib import Path

from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.ui.app import run_qt


def run_demo(options: Options, folder: Path) -> int:
    """Show the demo in this process. `options` give only the theme and the configured model."""

    async def main() -> int:
        from hitl_desktop.ui.demo.window import DemoWindow

        await DemoWindow(options, folder).run()
        return 0

    return run_qt(main, folder)
