"""Tells the person of the servers' tools that a model has no room for."""

from dataclasses import dataclass

from hitl_desktop.engine.loop.limits import MAX_OFFERED_TOOLS
from hitl_desktop.engine.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class LeftOut:
    names: list[str]
    summary: str
    cause: str


async def left_out_tools(workspace: Workspace) -> LeftOut | None:
    names = await workspace.read(lambda transaction: transaction.toolbox.left_out())
    if not names:
        return None
    count = "1 outside tool is" if len(names) == 1 else f"{len(names)} outside tools are"
    return LeftOut(
        names,
        f"{count} left out, so the assistant cannot use {'it' if len(names) == 1 else 'them'}.",
        f"A model has room for at most {MAX_OFFERED_TOOLS} tools, and for fewer if their "
        "descriptions are long. Switch off those that you do not need.",
    )
