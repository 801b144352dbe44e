"""The heart of the public API: the engine's driver, opened on the bank."""

import os
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import Self

from hitl_desktop.bank.application import Bank
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.paths import WorkspaceName
from hitl_desktop.engine.loop.tools import Tool
from hitl_desktop.engine.models.protocol import Model
from hitl_desktop.engine.services.driver import Driver
from hitl_desktop.engine.workspace.application import Application
from hitl_desktop.engine.workspace.options import Options
from hitl_desktop.engine.workspace.workspace import Workspace


class Assistant(Driver):
    """Asks, and settles what pauses. Get one from `Assistant.open`."""

    @classmethod
    @asynccontextmanager
    async def open(
        cls,
        data_dir: str | os.PathLike[str],
        *,
        model: str | Model | None = None,
        workspace: WorkspaceName = "practice",
        api_base: str | None = None,
        tools: Iterable[Tool] = (),
        allow_sending: bool = False,
        bank: bool = True,
        instructions: str | None = None,
    ) -> AsyncIterator[Self]:
        """Own a workspace for the length of an `async with` block. `tools` join the bank's."""
        options = Options(
            application=application_for(workspace, bank=bank, instructions=instructions),
            data_dir=Path(data_dir).expanduser(),
            workspace=workspace,
            model=model,
            api_base=api_base,
            allow_sending=allow_sending,
            tools=tuple(tools),
        )
        async with Workspace.open(options) as opened:
            yield cls(opened)


def application_for(
    workspace: WorkspaceName, *, bank: bool, instructions: str | None
) -> Application:
    if workspace == "own" and not bank:
        # Only the bank keeps real debts and payments right when a request is declined or expires.
        raise Refusal("needs_bank", 'The workspace "own" needs the bank. Leave workspace out.')
    application = Bank() if bank else Application()
    return replace(application, instructions=instructions) if instructions else application
