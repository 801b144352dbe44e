"""The exact calls that the person has allowed in advance, each with Revoke."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout

from hitl_desktop.engine.services.allowances import Allowance, Allowances
from hitl_desktop.ui.context import Context
from hitl_desktop.ui.kit.formats import format_count, format_time, shortened, worded
from hitl_desktop.ui.kit.layout import STRETCH, Card, clear, column, divider, row
from hitl_desktop.ui.kit.tasks import give_way, start
from hitl_desktop.ui.kit.text import Button, ElidedLabel, Label, named

_TICK_MS = 30_000
_SUMMARY_CHARS = 200
_LINES_AT_ONCE = 10
_CALLERS = {"assistant": "For the assistant", "agents": "For every outside agent"}
_USES = {0: "Not used yet", 1: "Used once"}
_ABOUT = "These exact calls run without asking until their time is over. Each use is logged."


class AllowancesCard(Card):
    """Hidden while there are none."""

    def __init__(self, context: Context) -> None:
        self._context, self._allowances = context, Allowances(context.workspace)
        self._shown: list[Allowance] | None = None
        self._lines = column()
        everything = Button(
            "Revoke all", lambda: start(self, self._allowances.revoke_all()), "quiet"
        )
        top = row(Label("Allowed calls", "heading"), STRETCH, everything)
        super().__init__(top, Label(_ABOUT, tone="muted", wrap=True), self._lines)
        self.hide()
        ageing = QTimer(self, interval=_TICK_MS)
        ageing.timeout.connect(context.watch(self, self._load, while_hidden=True))
        ageing.start()

    async def _load(self) -> None:
        listed = await self._allowances.in_force()
        if listed == self._shown:
            return
        self._shown = listed
        self.setVisible(bool(listed))
        clear(self._lines)
        for position, each in enumerate(listed, start=1):
            self._lines.addWidget(divider())
            self._lines.addLayout(self._line(each))
            if position % _LINES_AT_ONCE == 0:
                await give_way()

    def _line(self, allowance: Allowance) -> QHBoxLayout:
        summary = shortened(worded(allowance.summary), _SUMMARY_CHARS)
        used = _USES.get(allowance.uses, f"Used {format_count(allowance.uses)} times")
        terms = f"{_CALLERS[allowance.callers]}, until {format_time(allowance.until)} · {used}"
        words = column(
            ElidedLabel(summary, "strong"),
            ElidedLabel(allowance.gist or "No arguments", "mono"),
            Label(terms, "small", "muted", wrap=True),
            spacing=1,
        )
        revoke = Button("Revoke", lambda: start(self, self._allowances.revoke(allowance.id)))
        buttons = row(named(revoke, f"Revoke {summary}"), spacing=4)
        if request := allowance.request:
            details = Button("Details", lambda: self._context.open_request(request), "link")
            buttons.insertWidget(0, named(details, f"Details of {summary}"))
        return row(words, buttons, spacing=12, grows=0)
