"""A desktop banking assistant that can never move money on its own say-so.

The names in `__all__` are the whole public API. They load on first use, so that importing this
package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from hitl_desktop.core.version import VERSION

if TYPE_CHECKING:
    from hitl_desktop.app.assistant import Assistant
    from hitl_desktop.core.errors import HitlError, Refusal
    from hitl_desktop.engine.loop.tools import Approval, Tool
    from hitl_desktop.engine.services.views import Receipt, Request, Run
    from hitl_desktop.engine.tools.python_tools import Call, Pause, interrupt, restartable, tool
    from hitl_desktop.launch import open_window

__version__ = VERSION
__all__ = [
    "Approval",
    "Assistant",
    "Call",
    "HitlError",
    "Pause",
    "Receipt",
    "Refusal",
    "Request",
    "Run",
    "Tool",
    "interrupt",
    "open_window",
    "restartable",
    "tool",
]

_HOMES = {
    "app.assistant": ("Assistant",),
    "core.errors": ("HitlError", "Refusal"),
    "engine.loop.tools": ("Approval", "Tool"),
    "engine.services.views": ("Receipt", "Request", "Run"),
    "engine.tools.python_tools": ("Call", "Pause", "interrupt", "restartable", "tool"),
    "launch": ("open_window",),
}

if not TYPE_CHECKING:  # A type checker that saw this would accept any misspelt name.

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
