"""The exact calls that the person has allowed in advance, each with Revoke."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from hitl_desktop.engine.services.allowances import Allowance, Allowances
from hitl_desktop.ui.context import Context
from hitl_desktop.ui.kit.formats import format_time, plural, shortened, worded
from hitl_desktop.ui.kit.layout import STRETCH, Card, boxed, clear, column, row
from hitl_desktop.ui.kit.page import EmptyState
from hitl_desktop.ui.kit.tasks import give_way, start
from hitl_desktop.ui.kit.text import Button, ElidedLabel, Label, named

TAB = "Allowed calls"

_TICK_MS = 30_000
_SUMMARY_CHARS = 200
_CALLERS = {"assistant": "For the assistant", "agents": "For every outside agent"}
_ABOUT = "These exact calls run without asking until their time is over. Each use is logged."
_HOW = (
    "When a Python or MCP tool asks, you can allow that exact call for a time. "
    "A tool of the bank is never allowed in advance."
)


class AllowancesPage(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._allowances = context, Allowances(context.workspace)
        self._shown: list[Allowance] | None = None
        self._cards = column()
        everything = Button("Revoke all", lambda: start(self, self._allowances.revoke_all()))
        top = row(Label(_ABOUT, tone="muted", wrap=True), everything, spacing=16, grows=0)
        self._list = boxed(column(top, self._cards, spacing=12))
        self._empty = EmptyState("clock", "No call is allowed in advance", _HOW)
        self.setLayout(column(self._list, self._empty, STRETCH))
        self._list.hide()
        self._empty.hide()
        ageing = QTimer(self, interval=_TICK_MS)
        ageing.timeout.connect(context.watch(self, self._load))
        ageing.start()

    async def _load(self) -> None:
        listed = await self._allowances.in_force()
        if listed == self._shown:
            return
        self._shown = listed
        self._list.setVisible(bool(listed))
        self._empty.setVisible(not listed)
        clear(self._cards)
        for position, each in enumerate(listed, start=1):
            self._cards.addWidget(self._card(each))
            if position % 10 == 0:
                await give_way()

    def _card(self, allowance: Allowance) -> Card:
        summary = shortened(worded(allowance.summary), _SUMMARY_CHARS)
        used = f"Used {plural(allowance.uses, 'time')}" if allowance.uses else "Not used yet"
        terms = f"{_CALLERS[allowance.callers]}, until {format_time(allowance.until)} · {used}"
        lines = column(
            ElidedLabel(summary, "strong"),
            ElidedLabel(allowance.gist or "No arguments", "mono"),
            ElidedLabel(terms, "small", "muted"),
            spacing=1,
        )
        revoke = Button("Revoke", lambda: start(self, self._allowances.revoke(allowance.id)))
        buttons = row(named(revoke, f"Revoke {summary}"), spacing=4)
        if request := allowance.request:
            details = Button("Details", lambda: self._context.open_request(request), "link")
            buttons.insertWidget(0, named(details, f"Details of {summary}"))
        return Card(row(lines, buttons, spacing=12, grows=0), margin=12)
