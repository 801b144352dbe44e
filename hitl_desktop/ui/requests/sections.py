"""The parts of the approval dialog. Every value of the call is shown whole."""

import json
from collections.abc import Callable
from datetime import date

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextBlockFormat, QTextCursor
from PySide6.QtWidgets import QFrame, QGridLayout, QLayout, QWidget

from hitl_desktop.core.iban import grouped
from hitl_desktop.core.money import Money
from hitl_desktop.core.review import Fact
from hitl_desktop.core.text import visible
from hitl_desktop.engine.services.transcript import Exchange
from hitl_desktop.engine.services.views import Request
from hitl_desktop.ui.kit.colors import Tone
from hitl_desktop.ui.kit.formats import format_date, format_money, shortened, worded
from hitl_desktop.ui.kit.layout import STRETCH, Item, boxed, column, divider, panel, row
from hitl_desktop.ui.kit.text import Button, Label, TextBlock, chars_px, fits
from hitl_desktop.ui.kit.theme import set_style

_HANGING_PX = 56
_LABEL_CHARS = 18
_QUOTED_MESSAGE_CHARS = 300


def facts(dialog: QWidget, request: Request, drawn: dict[str, list[TextBlock]]) -> QLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(20)
    grid.setVerticalSpacing(5)
    grid.setColumnStretch(1, 1)
    for position, fact in enumerate(request.review.facts):
        line, drawn[fact.label] = 2 * position, _value(fact)
        value = column(*drawn[fact.label], spacing=1)
        grid.addWidget(divider(), line, 0, 1, 2)
        if fits(dialog, visible(fact.label), chars_px(dialog, _LABEL_CHARS)):
            grid.addWidget(Label(fact.label, tone="muted"), line + 1, 0, Qt.AlignmentFlag.AlignTop)
            grid.addLayout(value, line + 1, 1)
        else:  # An outside tool names its own arguments.
            stacked = column(TextBlock(fact.label, tone="muted"), value, spacing=1)
            grid.addLayout(stacked, line + 1, 0, 1, 2)
    return grid


def _value(fact: Fact) -> list[TextBlock]:
    value, lines = fact.value, []
    if isinstance(value, Money):
        tone: Tone = "danger" if value.minor < 0 else "text"
        lines.append(TextBlock(format_money(value), "strong", tone))
    elif isinstance(value, date):
        lines.append(TextBlock(format_date(value)))
    else:
        lines.append(TextBlock(value, "strong" if fact.number else "body"))
    if fact.number:
        lines.append(TextBlock(grouped(fact.number), "mono"))
    if fact.source:
        lines.append(TextBlock(fact.source, "small", "warning"))
    return lines


def reasons(request: Request) -> QWidget:
    """Quiet, so that colour is left for what the checks found."""
    said = zip(request.reasons, request.explanations, strict=True)
    texts = [text for code, text in said if code != "always_asks" or len(request.reasons) == 1]
    title = Label("Why it paused", "strong", "muted")
    return _panel(title, *(TextBlock(worded(each)) for each in texts))


def exact_call(request: Request, is_open: bool, on_fold: Callable[[bool], object]) -> QLayout:
    call = {"tool": request.tool, "arguments": request.arguments}
    if request.details != request.arguments:
        call["resolved"] = request.details
    exact = _panel(
        _hanging(TextBlock(json.dumps(call, indent=2, ensure_ascii=False), "code")),
        TextBlock(f"Fingerprint {request.fingerprint}", "code", "muted"),
    )
    toggle = Button("Hide the exact call" if is_open else "Show the exact call", kind="link")
    set_style(toggle, flush=True)
    if not is_open:
        exact.hide()

    def fold() -> None:
        exact.setVisible(exact.isHidden())
        toggle.setText(f"{'Show' if exact.isHidden() else 'Hide'} the exact call")
        on_fold(not exact.isHidden())

    toggle.clicked.connect(fold)
    return column(toggle, exact, spacing=6)


def _hanging(block: TextBlock) -> TextBlock:
    """Set wrapped lines in, so that the rest of a long value cannot pose as another argument."""
    style = QTextBlockFormat()
    style.setLeftMargin(_HANGING_PX)
    style.setTextIndent(-_HANGING_PX)
    everything = QTextCursor(block.document())
    everything.select(QTextCursor.SelectionType.Document)
    everything.mergeBlockFormat(style)
    return block


def reasoning(request: Request, exchange: Exchange | None) -> QWidget:
    whose = "assistant" if request.agent is None else "agent"
    title = row(
        Label(f"The {whose}'s reasoning", "strong", "muted"),
        Label("· unverified", tone="muted"),
        STRETCH,
        spacing=5,
    )
    words = column(title, spacing=3)
    if request.reasoning.strip():
        words.addWidget(TextBlock(request.reasoning.strip()))
    else:
        words.addWidget(Label("It gave none.", tone="muted"))
    if exchange is not None and exchange.origin == "model":
        quoted = shortened(exchange.message, _QUOTED_MESSAGE_CHARS)
        words.addWidget(TextBlock(f"In reply to: “{quoted}”", "small", "muted"))
    return boxed(words)


def _panel(*items: Item) -> QFrame:
    return panel("muted", column(*items, spacing=4, margin=(12, 9, 12, 10)))
