"""What is clicked is what was seen: measured in pixels, for any text, width and size of type."""

import asyncio

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QAbstractButton, QLabel

from hitl_desktop.core.review import Fact, Finding, Review
from hitl_desktop.testing.widgets import wait
from hitl_desktop.ui.kit.text import ChoiceButton, ElidedLabel, TextBlock
from hitl_desktop.ui.kit.theme import theme
from hitl_desktop.ui.requests.approval import ApprovalDialog
from hitl_desktop.ui.requests.respond import QuestionDialog
from tests.support.lengths import length

TEXT = st.text("⸻﷽Wi 株😀&<-", min_size=1, max_size=70).filter(str.strip)
HIDING = "bob $900" + "⸻" * 17 + " Yes " + "⸻" * 18


def clipped(root):
    """The app's own line about the expiry may give way, and nothing else."""
    found, area = [], root.scroller.viewport()
    for widget in (
        root.findChildren(QLabel)
        + root.findChildren(TextBlock)
        + root.findChildren(QAbstractButton)
    ):
        if not widget.isVisible() or isinstance(widget, ElidedLabel):
            continue
        if isinstance(widget, TextBlock):
            document = widget.document()
            is_cut = document.idealWidth() > widget.width() + 1
            is_cut |= document.size().height() > widget.height()
        elif isinstance(widget, QLabel) and widget.wordWrap():
            is_cut = widget.heightForWidth(widget.width()) > widget.height()
        else:
            is_cut = (
                not isinstance(widget, ChoiceButton) and widget.sizeHint().width() > widget.width()
            )
            is_cut |= "…" in widget.text() and widget.text() != "Edit…"
        frame = area if area.isAncestorOf(widget) else root
        parent = widget.parentWidget()
        is_cut |= widget.mapTo(frame, QPoint(widget.width(), 0)).x() > frame.width()
        is_cut |= isinstance(parent, ChoiceButton) and not parent.rect().contains(widget.geometry())
        found += [widget.text()] * is_cut
    return found


@pytest.mark.long
def test_no_text_of_a_stranger_is_clipped(window):
    window.view.requests.opens_by_itself = False
    (request,) = wait(window.context.assistant.ask("Send $1,500 to Bob")).pending

    @settings(max_examples=length(10, 25), suppress_health_check=list(HealthCheck))
    @given(
        texts=st.lists(TEXT, min_size=3, max_size=3),
        width=st.integers(760, 1400),
        large=st.booleans(),
    )
    @example([HIDING, "No", "⸻" * 19], 760, True)
    def holds(texts, width, large):
        theme().apply(large_type=large)
        window.resize(width, 600)
        name, memo, label = texts
        summary = f"Send $1,500.00 to {name}"
        review = Review(
            summary,
            request.review.amount,
            (Fact("To", name, "DE1"), Fact(label, memo)),
            request.review.editable,
            tuple(texts),
        )
        findings = [
            Finding("duplicate_payment", "danger", memo, "", "Look.", f"$1.00\n{name}", label),
            Finding("iban_changed", "danger", name, "", "Ask.", "DE89 3704", "DE62 3704"),
        ]
        changes = {"summary": summary, "review": review, "findings": findings, "reasoning": memo}
        for kind in (ApprovalDialog, QuestionDialog):
            shown = kind(window.context, request.model_copy(update=changes), None)
            shown.open()
            for _ in range(4):
                wait(asyncio.sleep(0))
            try:
                assert shown.width() <= window.width()
                assert clipped(shown) == []
            finally:
                shown.reject()

    holds()
