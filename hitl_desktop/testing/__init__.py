"""Tests a gated tool in the real window. The pytest fixture `hitl` needs no import.

pytest loads this package for every suite, so it imports neither Qt nor the database.
"""

from hitl_desktop.testing.scripted import ScriptedModel, tool_call

__all__ = ["ScriptedModel", "tool_call"]
