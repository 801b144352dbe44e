"""Who may use a workspace besides the window. Once it is in use, only the window changes that."""

from collections.abc import Callable

from sqlmodel import select

from hitl_desktop.core.errors import Refusal
from hitl_desktop.engine.approvals import allowances, audit, requests
from hitl_desktop.engine.approvals.requests import Decider
from hitl_desktop.engine.approvals.tables import AllowanceRow, AuditRow, RequestRow
from hitl_desktop.engine.loop import recovery
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.mcp_callers import WINDOW, Access, agent_of
from hitl_desktop.engine.storage import series
from hitl_desktop.engine.workspace.workspace import Workspace

_EVENTS = {
    "agents_allowed": ("agents_revoked", "agents_allowed"),
    "window_only": ("window_only_off", "window_only_on"),
    "scripts_allowed": ("scripts_revoked", "scripts_allowed"),
}
# Whoever loses a right also loses the allowances that rest on it.
_ENDS_ALLOWANCES: dict[str, Callable[[AllowanceRow], bool]] = {
    "agents_revoked": lambda each: each.for_agents,
    "window_only_on": lambda each: each.granted_via != WINDOW,
    "scripts_revoked": lambda each: each.granted_by.startswith("script:"),
}


async def access_of(workspace: Workspace) -> Access:
    return await workspace.read(lambda t: Access.load(t.session))


async def set_access(workspace: Workspace, **changes: bool) -> None:
    if workspace.person.via != WINDOW:
        raise Refusal("window_only", "Only the window changes who may use a workspace.")
    await workspace.write(lambda t: change_access(t, workspace.person, **changes))


async def allow_scripts_from_the_start(workspace: Workspace) -> None:
    def allow(transaction: Transaction) -> None:
        has_log = transaction.session.exec(select(AuditRow.sequence).limit(1)).first()
        if has_log or series.has_backups(workspace.database.path):
            raise Refusal(
                "exists",
                "My money is not new, so only the window's Settings can allow scripts.",
            )
        change_access(transaction, workspace.person, scripts_allowed=True)

    await workspace.write(allow)


def keep_the_stricter(transaction: Transaction, by: Decider, replaced: Access) -> None:
    """After a restore. Neither a backup nor what it replaces brings a consent or lifts a rule."""
    restored = Access.load(transaction.session)
    offered = tuple(each for each in restored.offered_servers if each in replaced.offered_servers)
    if offered != restored.offered_servers:
        restored.model_copy(update={"offered_servers": offered}).save(transaction.session)
    change_access(
        transaction,
        by,
        agents_allowed=restored.agents_allowed and replaced.agents_allowed,
        window_only=restored.window_only or replaced.window_only,
        scripts_allowed=restored.scripts_allowed and replaced.scripts_allowed,
    )


def change_access(transaction: Transaction, by: Decider, **changes: bool) -> None:
    session = transaction.session
    before = Access.load(session)
    if changes.get("agents_allowed") and not before.agents_allowed:
        # An agent's shell may have a terminal, and pass for the person.
        changes["window_only"] = True
    after = before.model_copy(update=changes)
    after.save(session)
    for name, events in _EVENTS.items():
        if (value := getattr(after, name)) != getattr(before, name):
            event = events[value]
            audit.record(session, transaction.now_ms, by.name, event, {"via": by.via})
            if applies := _ENDS_ALLOWANCES.get(event):
                allowances.end_where(session, applies, "access_changed", by, transaction.now_ms)
            if event == "agents_revoked":
                for request in waiting_for_agents(transaction):
                    recovery.end(transaction.journal(request.run_id), "cancelled", by)


def waiting_for_agents(transaction: Transaction) -> list[RequestRow]:
    pending = requests.pending(transaction.session, transaction.now_ms)
    return [e for e in pending if agent_of(transaction.journal(e.run_id).run.origin) is not None]
