"""Shows how far the reading of a file is, once it takes long enough to wonder."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from hitl_desktop.bank.services.bill_files import BillFinder
from hitl_desktop.ui.kit.dialogs import Dialog, accepted
from hitl_desktop.ui.kit.layout import ProgressBar
from hitl_desktop.ui.kit.text import Button, ElidedLabel, Label

T = TypeVar("T")

_PATIENCE_SECONDS = 0.8


class ReadingDialog(Dialog):
    def __init__(self, parent: QWidget, file_name: str, step: str) -> None:
        super().__init__(parent, "Reading the bill")
        self.step, bar = Label(step, tone="muted"), ProgressBar("Reading the bill")
        bar.show_progress(0, 0)
        for widget in (ElidedLabel(file_name), bar, self.step):
            self.body.addWidget(widget)
        self.add_buttons(Button("Cancel", self.reject))


async def read_with_progress(
    parent: QWidget, file_name: str, finder: BillFinder, read: Awaitable[T]
) -> T | None:
    """None if the person cancels."""
    steps = ["Opening the file"]
    dialog: ReadingDialog | None = None

    def on_progress(step: str) -> None:
        steps.append(step)
        if dialog:
            dialog.step.setText(step)

    finder.on_progress, reading = on_progress, asyncio.ensure_future(read)
    try:
        await asyncio.wait([reading], timeout=_PATIENCE_SECONDS)
        if not reading.done():
            dialog = ReadingDialog(parent, file_name, steps[-1])
            reading.add_done_callback(close := lambda _: dialog.accept())
            try:
                await accepted(dialog)
            finally:
                reading.remove_done_callback(close)
        return reading.result() if reading.done() else None
    finally:
        reading.cancel()
