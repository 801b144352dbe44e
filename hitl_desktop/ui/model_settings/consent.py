"""Says what a model on another machine will get, before it gets anything."""

from PySide6.QtWidgets import QWidget

from hitl_desktop.bank.application import has_bank
from hitl_desktop.core.paths import WorkspaceName
from hitl_desktop.engine.workspace.workspace import Workspace
from hitl_desktop.ui.kit.dialogs import Dialog, accepted
from hitl_desktop.ui.kit.icons import Icon
from hitl_desktop.ui.kit.layout import STRETCH, Notice, beside, column
from hitl_desktop.ui.kit.text import Button, Label, TextBlock

_SENT = (
    "What you write, and the recent messages of that chat",
    "What the assistant looks up: balances, account numbers, transactions and their memos, "
    "payees and bills",
    "The payments that it proposes, your decisions on them, and the results of connected tools",
)
_SENT_WITH_NO_BANK = (
    _SENT[0],
    "The calls that it makes, your decisions on them, and their results",
)


def ask_before_sending(window: QWidget, workspace: Workspace) -> None:
    """Covers every way that a run reaches a model: a message, a decision, a retry or HTTP."""

    async def ask(model: str, recipient: str) -> bool:
        bank = workspace.name if has_bank(workspace.options) else None
        return await accepted(ConsentDialog(window, model, recipient, bank))

    workspace.sending.ask = ask


class ConsentDialog(Dialog):
    def __init__(
        self, parent: QWidget, model: str, recipient: str, bank: WorkspaceName | None
    ) -> None:
        super().__init__(parent, "Send data to a model on another computer?", width_px=500)
        intro = TextBlock(f"{model} does not run on this computer. To use it, {recipient} gets:")
        parts = _SENT if bank else _SENT_WITH_NO_BANK
        sent = (beside(Icon("arrow-right", "muted"), Label(each, wrap=True)) for each in parts)
        if bank is None:
            whose = Notice("A tool's result can hold anything that the tool can read.", "warning")
        elif bank == "own":
            whose = Notice("This workspace holds your real accounts.", "warning")
        else:
            whose = Notice("The practice bank's data is made up. What you type is still sent.")
        terms = Label(
            "Their terms decide how long they keep it. The model still cannot approve anything. "
            "You are asked once for this recipient in this workspace.",
            tone="muted",
            wrap=True,
        )
        self.body.addLayout(column(intro, column(*sent), whose, terms, STRETCH, spacing=12))
        self.add_buttons(
            Button("Don't send", self.reject), Button("Allow sending", self.accept, "primary")
        )
        # It opens just after Enter sent a message, and the next key must decide nothing.
        intro.setFocus()
