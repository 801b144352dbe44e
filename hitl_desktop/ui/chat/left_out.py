"""Says above the chat that some outside tools are not offered to the model."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from hitl_desktop.engine.services.left_out import LeftOut, left_out_tools
from hitl_desktop.ui.context import Context
from hitl_desktop.ui.kit.layout import Notice, clear, column
from hitl_desktop.ui.kit.text import Button


class LeftOutBanner(QWidget):
    """Once dismissed, it comes back when other tools are left out."""

    def __init__(self, context: Context, page: QWidget) -> None:
        super().__init__(page)
        self._context, self._page = context, page
        self._told: LeftOut | None = None
        self._layout = column(margin=(20, 12, 20, 0))
        self.setLayout(self._layout)
        self.hide()
        # Counting loads every tool, so it waits until the servers have been listed after the start.
        context.changed.connect(self._watch, Qt.ConnectionType.SingleShotConnection)

    def _watch(self) -> None:
        self._context.watch(self._page, self._load)

    async def _load(self) -> None:
        left_out = await left_out_tools(self._context.workspace)
        if left_out == self._told:
            return
        self._told = left_out
        clear(self._layout)
        if left_out:
            show = Button("See which", lambda: self._context.show_settings("Outside tools"))
            buttons = Button("Dismiss", self.hide, "quiet"), show
            self._layout.addWidget(Notice(left_out.summary, "warning", *buttons))
        self.setVisible(left_out is not None)
