"""What holds for an outside agent, and for the front ends that one with a shell can use."""

from typing import ClassVar

from sqlmodel import Session

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.review import Reason
from hitl_desktop.engine.approvals.requests import Decider
from hitl_desktop.engine.loop.tables import RunRow
from hitl_desktop.engine.storage.settings import StoredSetting

WINDOW = "window"
ORIGIN_PREFIX = "agent:"


class Access(StoredSetting):
    key: ClassVar[str] = "outside_access"

    agents_allowed: bool = False
    """In My money. The practice bank is always open to them."""
    window_only: bool = False
    scripts_allowed: bool = False
    """In My money. In the practice bank, a script stands in for the person."""
    offered_servers: tuple[str, ...] = ()
    """The ids of the MCP servers whose tools outside agents may ask to run."""

    def require(self, by: Decider, deed: str) -> None:
        """Refuse unless `by` may do what is the person's to do, such as "approve this"."""
        if self.window_only and by.via != WINDOW:
            raise Refusal("window_only", f"Only the window may {deed}.")
        if by.is_script and not self.scripts_allowed:
            raise Refusal(
                "scripts_not_allowed",
                f"In My money, a script may not {deed}. Do it in the window or with a command at "
                "a terminal, or allow scripts in the window's Settings, under Outside agents.",
            )


def agent_of(origin: str) -> str | None:
    """The name that the agent gave itself."""
    return origin.removeprefix(ORIGIN_PREFIX) if origin.startswith(ORIGIN_PREFIX) else None


def is_window_only(session: Session, run: RunRow) -> bool:
    return agent_of(run.origin) is not None or Access.load(session).window_only


def reasons_from_outside(session: Session, run: RunRow) -> list[Reason]:
    """Where the words may not be the person's, no reader can find an order in them."""
    if agent_of(run.origin) is not None:
        return [Reason.of("outside_agent")]
    is_from_elsewhere = run.origin == "model" and run.via != WINDOW
    must_ask = is_from_elsewhere and Access.load(session).window_only
    return [Reason.of("window_only")] if must_ask else []
