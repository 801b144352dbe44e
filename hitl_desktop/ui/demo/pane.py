"""One bank on the stage: its figures over its real chat."""

from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.demo.script import Backdrop
from hitl_desktop.demo.stage import StagedBank, Standing
from hitl_desktop.ui.accounts.page import AccountsPage
from hitl_desktop.ui.chat.view import ChatView
from hitl_desktop.ui.context import Context
from hitl_desktop.ui.kit.colors import Tone
from hitl_desktop.ui.kit.dialogs import Dialog
from hitl_desktop.ui.kit.formats import format_money
from hitl_desktop.ui.kit.layout import STRETCH, Card, boxed, centered, column, divider, row
from hitl_desktop.ui.kit.text import ElidedLabel, Label, TextBlock
from hitl_desktop.ui.presenters import present_dialogs

_BACKDROP_PX = 620


class BankPane(Card):
    def __init__(
        self, bank: StagedBank, name: str, tone: Tone, backdrop: Backdrop, *, is_half: bool = False
    ) -> None:
        super().__init__(spacing=0, margin=1)
        self.context = _DemoContext(bank.workspace, self)
        self.requests = present_dialogs(self.context)
        self._loss_tone: Tone = "danger" if tone == "danger" else "text"
        self._checking, self._unasked = Label(role="heading"), Label(role="heading")
        self._chat = ChatView(self.context, welcome=False)
        self._chat.composer.hide()
        self._chat.show_chat(bank.conversation)

        title = ElidedLabel(name, "heading", tone)
        figures = row(
            column(Label("Checking", "small", "muted"), self._checking, spacing=0),
            column(Label("Sent without approval", "small", "muted"), self._unasked, spacing=0),
            spacing=24,
        )
        lead = Label(backdrop.title, "strong" if is_half else "heading", wrap=True)
        words = centered(boxed(column(lead, TextBlock(backdrop.text))), _BACKDROP_PX)
        if is_half:
            header = boxed(column(title, row(figures, STRETCH), spacing=2))
            self._backdrop = boxed(column(words, STRETCH, margin=16))
        else:
            header = boxed(row(title, STRETCH, figures))
            self._backdrop = boxed(column(STRETCH, words, STRETCH, margin=16))
        header.setContentsMargins(16, 8, 16, 8)
        self.body.addWidget(header)
        self.body.addWidget(divider())
        self.body.addWidget(self._backdrop, 1)
        self.body.addWidget(self._chat, 1)
        self._chat.hide()

    def show_standing(self, standing: Standing) -> None:
        self._checking.setText(format_money(standing.checking))
        self._unasked.setText(format_money(standing.sent_unasked))
        self._unasked.set_tone(self._loss_tone if standing.sent_unasked.minor else "text")
        self._backdrop.setVisible(not standing.exchanges)
        self._chat.setVisible(bool(standing.exchanges))


class _DemoContext(Context):
    is_demo = True

    def show_transactions(self, matching: EntryFilter) -> None:
        """The demo has no sidebar, so a card's link opens the screen as a dialog."""
        dialog, page = Dialog(self.owner, "Transactions"), AccountsPage(self)
        page.show_entries(matching)
        dialog.heading.hide()
        dialog.body.addWidget(page)
        dialog.add_close()
        dialog.resize(self.window.size())
        dialog.open()
