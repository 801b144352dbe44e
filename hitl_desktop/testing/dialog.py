"""A request's real dialog, read and clicked as by a person."""

from PySide6.QtWidgets import QAbstractButton, QCheckBox, QLineEdit
from shiboken6 import isValid

from hitl_desktop.engine.services.views import Run
from hitl_desktop.engine.workspace.workspace import Workspace
from hitl_desktop.testing import runs
from hitl_desktop.testing.widgets import click, control, press, until
from hitl_desktop.ui.requests.approval import ApprovalDialog
from hitl_desktop.ui.requests.base import RequestDialog


class Dialog:
    """`summary`, `rows` and `request` are as they were when it opened, and outlast it."""

    def __init__(self, widget: RequestDialog, workspace: Workspace) -> None:
        self.widget, self._workspace = widget, workspace
        self.request = widget.request
        self.summary = widget.headline
        self.rows = widget.rows if isinstance(widget, ApprovalDialog) else {}

    def __repr__(self) -> str:
        return f"<Dialog {self.summary!r}>"

    def approve(self) -> Run:
        """Scroll through every value, tick what a danger asks for, click, and wait for the run."""
        __tracebackhide__ = True
        widget = self._open_for("approve", "approval", "confirmation")
        if not isinstance(widget, ApprovalDialog):
            click(widget, "Yes, go on")
            return self._decided()
        if widget.lacks_tool:
            raise AssertionError(f"Cannot approve {self!r}: the window lacks {self.request.tool}.")
        for box in widget.findChildren(QCheckBox):
            if box.text().startswith("I have checked") and not box.isChecked():
                press(box)

        def is_read() -> bool:
            if not widget.is_all_seen:
                widget.show_more()
            return widget.approve_button.isEnabled()

        until(is_read, failure="Approve is still disabled")
        press(widget.approve_button)
        return self._decided()

    def decline(self, reason: str = "") -> Run:
        __tracebackhide__ = True
        questions = ["question"] if "server_question" in self.request.reasons else []
        widget = self._open_for("decline", "approval", "confirmation", *questions)
        if not questions:
            control(widget, "Reason for", QLineEdit).setText(reason)
        name = "No" if self.request.kind == "confirmation" else "Decline"
        buttons = widget.findChildren(QAbstractButton)
        press(next(e for e in buttons if e.isVisible() and e.text() == name))
        return self._decided()

    def answer(self, text: str) -> Run:
        """Click the choice with this text, or else type it."""
        __tracebackhide__ = True
        widget = self._open_for("answer", "question")
        if text in self.request.choices:
            press(control(widget, text, QAbstractButton))
        elif self.request.outcome_unknown or not text.strip():
            raise AssertionError(f"{text!r} is no answer. The choices: {self.request.choices}")
        else:
            control(widget, "Your answer", QLineEdit).setText(text)
            click(widget, "Answer")
        return self._decided()

    @property
    def _is_open(self) -> bool:
        return isValid(self.widget) and self.widget.isVisible()

    def _open_for(self, deed: str, *kinds: str) -> RequestDialog:
        __tracebackhide__ = True
        if not self._is_open:
            raise AssertionError(f"{self!r} has closed. Get the next one from app.dialog().")
        if self.request.kind not in kinds:
            why = " ".join(self.request.explanations)
            raise AssertionError(f"Cannot {deed} the {self.request.kind} {self.summary!r}. {why}")
        if not self.widget.is_waiting:
            raise AssertionError(f"Cannot {deed} {self!r}: it is {self.widget.request.status}.")
        if deed != "decline" and self.widget.lacks_tool:
            raise AssertionError(f"Cannot {deed}: the window has no tool {self.request.tool}.")
        return self.widget

    def _decided(self) -> Run:
        __tracebackhide__ = True
        until(lambda: not self._is_open or self.widget.problem.text(), failure=f"{self!r} is open")
        if self._is_open:
            raise AssertionError(f"The app refused: {self.widget.problem.text()}")
        return runs.rested(self._workspace, self.request.run_id)
