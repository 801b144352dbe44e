"""The base of the classes that front ends call."""

from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from sqlmodel import Session

from hitl_desktop.engine.approvals.requests import Decider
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
