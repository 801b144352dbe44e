"""What the `hitl` fixture is: it opens windows, and leaves the process as it found it."""

import asyncio
import gc
import os
from collections.abc import Awaitable, Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

import pytest
from keyring.backends import fail
from PySide6.QtCore import QLocale

from hitl_desktop.app.assistant import application_for
from hitl_desktop.core.paths import WorkspaceName, default_data_dir
from hitl_desktop.engine.loop.tools import Tool
from hitl_desktop.engine.models.protocol import Model
from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.testing import widgets
from hitl_desktop.testing.app import App
from hitl_desktop.ui.kit.theme import borrowed_app

T = TypeVar("T")


class Kit:
    def __init__(
        self,
        loop: asyncio.AbstractEventLoop,
        folder: Path,
        monkeypatch: pytest.MonkeyPatch,
        at_end: Callable[[Callable[[], object]], object],
    ) -> None:
        self.errors: list[dict[str, Any]] = []
        """What the window did not expect. The test fails if any is left here."""
        self._loop, self._folder, self._at_end = loop, folder, at_end
        self._apps: list[App] = []
        self._started: ExitStack | None = None
        # Asking `keyring` for its backend, to put it back later, would load the person's.
        monkeypatch.setattr("keyring.core._keyring_backend", fail.Keyring())  # type: ignore[no-untyped-call]
        monkeypatch.setattr("hitl_desktop.engine.models.keys._in_memory", {})
        monkeypatch.setattr("hitl_desktop.ui.requests.base.ARM_DELAY_MS", 0)
        if not os.environ.get("HITL_MODEL_DIR"):
            monkeypatch.setenv("HITL_MODEL_DIR", str(folder / "models"))

    def open(
        self,
        data_dir: str | os.PathLike[str] | None = None,
        *,
        model: str | Model | None = None,
        workspace: WorkspaceName = "practice",
        api_base: str | None = None,
        tools: Iterable[Tool] = (),
        allow_sending: bool = False,
        bank: bool = True,
        instructions: str | None = None,
    ) -> App:
        """Takes the arguments of `open_window`. With no `data_dir`, it opens a new folder."""
        options = Options(
            application=application_for(workspace, bank=bank, instructions=instructions),
            data_dir=Path(data_dir or self._folder / f"data-{len(self._apps) + 1}").expanduser(),
            workspace=workspace,
            model=model,
            api_base=api_base,
            allow_sending=allow_sending,
            via="window",
            tools=tuple(tools),
        )
        app = self.show(options)
        app.listen()
        return app

    def show(self, options: Options, size: tuple[int, int] | None = None) -> App:
        """As `open`, for the project's own tests, which also set such options as the clock."""
        if options.data_dir.resolve().is_relative_to(default_data_dir().resolve()):
            raise ValueError(f"{options.data_dir} holds your real data. Leave data_dir out.")
        self.start()
        app = App(options, size)
        self._apps.append(app)
        app.launch()
        return app

    def wait(self, awaitable: Awaitable[T]) -> T:
        """Run a coroutine beside the window. `asyncio.run` cannot, while the window's loop runs."""
        self.start()
        return widgets.wait(awaitable)

    def until(self, condition: Callable[[], T | None], timeout_s: float = widgets.TIMEOUT_S) -> T:
        """Let the window work until `condition()` is truthy, and return what it gave."""
        self.start()
        return widgets.until(condition, timeout_s)

    def start(self) -> None:
        """Run asyncio on Qt's loop until the test ends.

        Begun as late as can be, it ends before the test's other fixtures, whose own loops it
        would keep from running.
        """
        if self._started is not None:
            return
        self._started = stack = ExitStack()
        self._at_end(stack.close)
        stack.callback(self._raise_errors)
        stack.enter_context(borrowed_app())
        QLocale.setDefault(QLocale("en_US"))  # So that amounts and dates read alike everywhere.
        self._loop.set_exception_handler(lambda _, context: self.errors.append(context))
        asyncio._set_running_loop(self._loop)
        stack.callback(asyncio._set_running_loop, None)
        stack.callback(self._end_tasks)

    def close(self) -> None:
        """Close every window, as the end of the test does."""
        for app in self._apps:
            app.close()

    def _end_tasks(self) -> None:
        self.close()
        for app in self._apps:
            app.delete_windows()
        for task in asyncio.all_tasks(self._loop):
            task.cancel()
        widgets.until(lambda: not asyncio.all_tasks(self._loop))
        gc.collect(1)  # A bare task reports its error when it is collected.

    def _raise_errors(self) -> None:
        for context in self.errors:
            raise context.get("exception") or AssertionError(context["message"])
