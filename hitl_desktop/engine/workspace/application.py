"""What an application, such as the bank, gives the engine."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, TypeVar

from sqlmodel import Session

from hitl_desktop.core.paths import WorkspaceName
from hitl_desktop.core.settings import title_of
from hitl_desktop.engine.approvals.tables import RequestRow
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.tables import RunRow
from hitl_desktop.engine.loop.tools import Tool
from hitl_desktop.engine.models.local.query import Completion, Query
from hitl_desktop.engine.models.protocol import Model, ModelError

T = TypeVar("T")

Complete = Callable[[Query], Awaitable[Completion]]


class Read(Protocol):
    def __call__(self, work: Callable[[Transaction], T], /) -> Awaitable[T]: ...


@dataclass(frozen=True, kw_only=True)
class Application:
    """As it stands it is only tools and instructions. A subclass overrides what else it has."""

    tools: Iterable[Tool[Any]] = ()
    instructions: str = "Use the tools for every action, and answer briefly."
    has_assistants: ClassVar[bool] = False

    def needs_set_up(self, session: Session, workspace: WorkspaceName) -> bool:
        return False

    def set_up(self, transaction: Transaction) -> None:
        """Fill a workspace that needs it."""

    async def assistant(self, name: str, read: Read, complete: Complete) -> Model:
        """The one named `offline` or `local`. `complete` asks the built-in language model."""
        raise ModelError(
            f"No model is chosen that can use these tools, which the {title_of(name).lower()} "
            "cannot. Choose one in Settings, or give model= in Python."
        )

    def begin_due(self, transaction: Transaction) -> RunRow | None:
        """Start the next call that has fallen due by itself, if there is one."""
        return None

    def may_bring_due(self, tool: str, status: str) -> bool:
        """Whether anything may have fallen due because a call ended so."""
        return False

    def needless_requests(self, transaction: Transaction) -> Sequence[RequestRow]:
        """Those that wait, though nothing is due for them any more."""
        return ()

    def withdraw_needless(self, transaction: Transaction) -> bool:
        """End those requests. Returns whether there were any."""
        return False

    def problems(self, session: Session) -> Iterable[str]:
        """Where its own records disagree with the audit log."""
        return ()
