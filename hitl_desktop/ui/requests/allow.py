"""The choice to let an approval hold for the same call, each time it comes."""

from collections.abc import Callable
from datetime import timedelta

from PySide6.QtWidgets import QCheckBox, QWidget

from hitl_desktop.engine.services.views import Request
from hitl_desktop.ui.kit.formats import format_time
from hitl_desktop.ui.kit.layout import STRETCH, column, combo_box, row
from hitl_desktop.ui.kit.text import Label, named

_SPANS = {
    "15 minutes": timedelta(minutes=15),
    "1 hour": timedelta(hours=1),
    "8 hours": timedelta(hours=8),
    "1 day": timedelta(days=1),
    "7 days": timedelta(days=7),
    "30 days": timedelta(days=30),
}
_FOR_ASSISTANT = "the assistant can make this call, with these very values, without asking."
_FOR_AGENTS = (
    "every outside agent can make this call, with these very values, without asking: "
    "their names cannot be checked."
)


class AllowChoice(QWidget):
    """It starts unticked in every dialog, and does nothing until the request is approved."""

    def __init__(self, request: Request, now_ms: Callable[[], int]) -> None:
        super().__init__()
        self._now_ms, self._is_of_an_agent = now_ms, request.agent is not None
        whom = ", by any outside agent," if self._is_of_an_agent else ""
        self._tick = named(QCheckBox(f"Allow this exact call{whom} for"), "Allow this exact call")
        self._time = combo_box("How long to allow it", width_chars=9)
        self._time.addItems(list(_SPANS))
        self._time.setCurrentText("1 hour")
        self._meaning = Label(role="small", tone="warning", wrap=True)
        self.setLayout(column(row(self._tick, self._time, STRETCH), self._meaning, spacing=4))
        self._tick.toggled.connect(self._explain)
        self._time.currentIndexChanged.connect(self._explain)
        self._explain()

    @property
    def span(self) -> timedelta | None:
        return _SPANS[self._time.currentText()] if self._tick.isChecked() else None

    def _explain(self) -> None:
        span = self.span
        self._time.setEnabled(span is not None)
        self._meaning.setVisible(span is not None)
        if span is not None:
            until = format_time(self._now_ms() + span // timedelta(milliseconds=1))
            who_can = _FOR_AGENTS if self._is_of_an_agent else _FOR_ASSISTANT
            self._meaning.setText(f"Until {until}, {who_can} You can revoke this in Settings.")
