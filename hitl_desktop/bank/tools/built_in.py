from collections.abc import Iterator
from importlib import import_module
from typing import Any

from hitl_desktop.engine.loop.tools import Tool

_FIRST = ("transfers", "accounts", "payees", "questions", "bills", "spending")
_LATER = ("schedules", "forecast")


class _Tools:
    """A module loads when a search reaches it, so a restored payment waits for no other tool."""

    def __init__(self, *modules: str) -> None:
        self._modules = modules

    def __iter__(self) -> Iterator[Tool[Any]]:
        for module in self._modules:
            yield from import_module(
                f"hitl_desktop.{'engine' if module == 'questions' else 'bank'}.tools.{module}"
            ).TOOLS


BUILT_IN_TOOLS = _Tools(*_FIRST, *_LATER)
RESERVED_TOOLS = _Tools(*_FIRST)
"""Those of the first release. A program may already use any other name, so its tool wins."""
