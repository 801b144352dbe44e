"""The base of the classes that front ends call."""

from collections.abc import Callable, Mapping
from typing import TypeVar, TypeVarTuple

from sqlmodel import Session

from hitl_desktop.engine.approvals.requests import Decider
from hitl_desktop.engine.loop import runs
from hitl_desktop.engine.services.driver import drive
from hitl_desktop.engine.services.views import Run
from hitl_desktop.engine.workspace.workspace import Workspace

T = TypeVar("T")
Ts = TypeVarTuple("Ts")


class Service:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._person = workspace.person

    async def _change(self, work: Callable[[Session, *Ts, Decider, int], T], *values: *Ts) -> T:
        """Commit `work(session, *values, person, now_ms)`."""
        person = self._person
        return await self._workspace.write(lambda t: work(t.session, *values, person, t.now_ms))

    async def _call(self, message: str, tool: str, arguments: Mapping[str, object]) -> Run:
        """Make the call that the assistant would, so that it meets the same gate and log."""
        return await drive(self._workspace, lambda t: runs.start_call(t, message, tool, arguments))
