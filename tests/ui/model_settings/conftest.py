from contextlib import AsyncExitStack

import pytest

from hitl_desktop.engine.workspace.workspace import Workspace
from hitl_desktop.testing.widgets import wait
from tests.support.harness import bank_options


@pytest.fixture
def workspace(data_dir, loop_errors, monkeypatch):
    for provider in ("ANTHROPIC", "OPENAI"):
        for variable in ("API_KEY", "API_BASE", "BASE_URL"):
            monkeypatch.delenv(f"{provider}_{variable}", raising=False)
    stack = AsyncExitStack()
    yield wait(
        stack.enter_async_context(Workspace.open(bank_options(data_dir=data_dir, via="window")))
    )
    wait(stack.aclose())
