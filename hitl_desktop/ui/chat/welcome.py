"""What an empty chat shows: the idea in two sentences, and messages to try."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from hitl_desktop.ui.context import Context
from hitl_desktop.ui.kit.icons import Icon
from hitl_desktop.ui.kit.layout import STRETCH, Item, boxed, centered, column, row, scrolling
from hitl_desktop.ui.kit.text import Label, Tile

_TITLES = {"practice": "It can ask. Only you can say yes.", "own": "Ask about your own money"}
_TEXTS = {
    "practice": "The assistant works with a practice bank here. Small payments to people you trust "
    "go through. Anything riskier pauses until you decide, even if you quit the app.",
    "own": "Answers come from the statements that you import. The app has no bank login: a payment "
    "is only prepared, after you approve it, for you to take to your bank.",
}
_PROMPTS = {
    "practice": (
        ("What's my balance?", "Only reads, so it just runs"),
        ("Send $20 to Alice", "Within your limits"),
        ("Send $1,500 to Bob", "Pauses for your approval"),
        ("What did I spend last month?", "Totals come from the app"),
    ),
    "own": (
        ("What's my balance?", "From your latest statements"),
        ("What did I spend last month?", "By category"),
        ("What subscriptions do I have?", "Finds recurring charges"),
    ),
}
_NO_BANK = (
    "The assistant works only with the tools below. A risky call pauses until you decide, even if "
    "you quit the app."
)


class Welcome(QWidget):
    def __init__(self, context: Context, send: Callable[[str], object]) -> None:
        super().__init__()
        name = context.workspace.name
        offer: Item
        if context.has_bank:
            words, offer = _TEXTS[name], _messages_to_try(context, send)
        else:
            from hitl_desktop.ui.chat.tool_list import ToolList  # Most launches need none.

            words, offer = _NO_BANK, ToolList(context)
        title = Label(_TITLES[name], "title", wrap=True)
        text = Label(words, tone="muted", wrap=True)
        for label in (title, text):
            label.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        picture = row(STRETCH, Icon("shield", "accent", 56, disc=True), STRETCH)
        content = column(picture, column(title, text, spacing=6), offer, spacing=18)
        page = column(STRETCH, centered(boxed(content), 540), STRETCH, margin=20)
        self.setLayout(page if context.has_bank else column(scrolling(boxed(page), "Welcome")))


def _messages_to_try(context: Context, send: Callable[[str], object]) -> QGridLayout:
    name = context.workspace.name
    tiles = [Tile(text, note, partial(send, text)) for text, note in _PROMPTS[name]]
    if name == "own":
        note = "Or drop files on this window"
        tiles.insert(0, Tile("Import statements…", note, context.import_statements))
    grid = QGridLayout()
    grid.setSpacing(10)
    for position, tile in enumerate(tiles):
        grid.addWidget(tile, *divmod(position, 2))
    return grid
