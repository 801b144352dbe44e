"""Follows a workspace's runs in its database, as the window does."""

from PySide6.QtWidgets import QApplication
from sqlmodel import col, select

from hitl_desktop.engine.loop import recovery
from hitl_desktop.engine.loop.journal import Transaction
from hitl_desktop.engine.loop.tables import RunRow
from hitl_desktop.engine.services.views import Run, run_view
from hitl_desktop.engine.workspace.workspace import Workspace
from hitl_desktop.testing.widgets import until, wait
from hitl_desktop.ui.model_settings.consent import ConsentDialog


def all_runs(workspace: Workspace) -> dict[int, Run]:
    """By id, oldest first."""

    def read(transaction: Transaction) -> dict[int, Run]:
        rows = transaction.session.exec(select(RunRow).order_by(col(RunRow.id))).all()
        return {row.id: run_view(transaction, row) for row in rows}

    return wait(workspace.read(read))


def is_working(workspace: Workspace) -> bool:
    return bool(wait(workspace.read(lambda t: recovery.runs_in(t.session, "running"))))


def rested(workspace: Workspace, run_id: int) -> Run:
    """Wait until the run is done, paused or failed."""
    __tracebackhide__ = True

    def has_rested() -> bool:
        if isinstance(QApplication.activeModalWidget(), ConsentDialog):
            raise AssertionError(
                "The window asks before it sends a chat to this model. Give allow_sending=True."
            )
        return wait(workspace.read(lambda t: t.journal(run_id).run.state)) != "running"

    until(has_rested, failure="The run is still working")
    return all_runs(workspace)[run_id]


def told(run: Run) -> str:
    """How a run went, for the message of a test that fails."""
    lines = [f"The last run is {run.status}. {run.error or ''}".strip()]
    lines += [f"Call: {each.tool} {each.arguments} is {each.status}" for each in run.calls]
    lines += [f"Receipt: {each.message}" for each in run.receipts]
    lines += [] if run.calls else ["The model called no tool."]
    lines += [f"Reply: {run.reply}"] if run.reply else []
    return "\n  ".join(lines)
