"""What an empty chat offers with no bank: the tools that there are, and a model if none is set."""

from functools import partial

from PySide6.QtWidgets import QWidget

from hitl_desktop.core.errors import HitlError
from hitl_desktop.ui.context import Context
from hitl_desktop.ui.kit.formats import plural
from hitl_desktop.ui.kit.layout import STRETCH, Card, Item, Notice, clear, column, divider, row
from hitl_desktop.ui.kit.text import Button, ElidedLabel, Label
from hitl_desktop.ui.kit.theme import set_style

_SHOWN_TOOLS = 4
_NO_MODEL = "The assistant needs a language model."
_RISKS = {"read": "Runs freely", "reversible": "Can be undone", "approval": "Asks first"}


class ToolList(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        choose = Button("Choose a model…", partial(context.show_settings, "Model"), "primary")
        self._no_model = Notice("", "accent", choose)
        self._tools = column()
        self._shown: list[tuple[str, str, str]] | None = None
        self.setLayout(column(self._no_model, self._tools, spacing=10))
        context.watch(self, self._load)

    async def _load(self) -> None:
        workspace = self._context.workspace
        try:
            self._no_model.say(_NO_MODEL if workspace.lacks_model else "")
        except HitlError:  # The sidebar says what is wrong with the settings.
            self._no_model.say(_NO_MODEL)
        tools = await workspace.read(
            lambda t: [
                (tool.name, tool.description, "May ask" if tool.has_gate else _RISKS[tool.risk])
                for spec in t.toolbox.specs()
                if (tool := t.toolbox.get(spec.name))
            ]
        )
        if tools != self._shown:
            self._shown = tools
            clear(self._tools)
            self._tools.addWidget(self._card(tools))

    def _card(self, tools: list[tuple[str, str, str]]) -> Card:
        lines: list[Item] = []
        for name, about, asks in tools[:_SHOWN_TOOLS]:
            first_line = ElidedLabel(about.strip().partition("\n")[0], "small", "muted")
            words = column(ElidedLabel(name, "strong"), first_line, spacing=0)
            lines += [row(words, Label(asks, "small", "muted"), spacing=16, grows=0), divider()]
        count = plural(len(tools), "tool") if tools else "No tools yet"
        if len(tools) > _SHOWN_TOOLS:
            count = f"{_SHOWN_TOOLS} of {count}"
        add = Button("Add more…", partial(self._context.show_settings, "Outside tools"), "link")
        set_style(add, role="small", flush=True)
        return Card(*lines, row(Label(count, "small", "muted"), STRETCH, add), spacing=8, margin=14)
