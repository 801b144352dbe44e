"""The tools that read and categorise transactions. Their answers carry a card for the window."""

from typing import Any

from hitl_desktop.bank.tools.spending import categorizing, listing, summary
from hitl_desktop.engine.loop.tools import Tool

TOOLS: tuple[Tool[Any], ...] = (listing.TOOL, summary.TOOL, categorizing.TOOL)
