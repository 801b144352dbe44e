"""The dialogs for a question and a confirmation. Neither can be taken for an approval."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from hitl_desktop.ui.kit.colors import Tone
from hitl_desktop.ui.kit.formats import worded
from hitl_desktop.ui.kit.icons import Icon
from hitl_desktop.ui.kit.layout import STRETCH, Notice, column, line_edit, row
from hitl_desktop.ui.kit.text import Button, ChoiceButton, ElidedLabel, Label, TextBlock
from hitl_desktop.ui.kit.theme import set_style
from hitl_desktop.ui.requests.base import RequestDialog
from hitl_desktop.ui.requests.value_block import ValueBlock
from hitl_desktop.ui.requests.wording import expiry, is_asked_by_app


class _RespondDialog(RequestDialog):
    def draw_heading(self, header: QVBoxLayout, icon: str, tone: Tone, title: str) -> None:
        words = column(Label(title, "strong", tone), spacing=0)
        if self.is_waiting:
            words.addWidget(
                ElidedLabel(expiry(self.request, self.context.now_ms()), "small", "muted")
            )
        header.addLayout(row(Icon(icon, tone, 38, disc=True), words, STRETCH, spacing=12))

    def draw_details(self, details: QVBoxLayout) -> None:
        """The words may be the model's, so they scroll and cannot push anything off the screen."""
        details.addWidget(TextBlock(worded(self.request.summary), "heading"))
        for fact in self.request.review.facts:
            if self.request.outcome_unknown:  # The whole call, which may be long.
                details.addWidget(block := ValueBlock("code"))
                self.steps.add(block.write(worded(str(fact.value))))
            else:
                details.addWidget(TextBlock(worded(str(fact.value))))


class QuestionDialog(_RespondDialog):
    title = "Question"

    _answer_field: QLineEdit | None = None

    def draw_header(self, header: QVBoxLayout) -> None:
        if self.request.outcome_unknown:
            self.draw_heading(header, "alert", "warning", "The app needs you to check something")
        elif self.request.is_servers_question:
            self.draw_heading(header, "tool", "warning", "An MCP server has a question")
        elif is_asked_by_app(self.request):
            self.draw_heading(header, "question", "accent", "The app needs a detail")
        else:
            self.draw_heading(header, "question", "muted", "The assistant has a question")

    def draw_details(self, details: QVBoxLayout) -> None:
        if self.request.outcome_unknown or self.request.is_servers_question:
            details.addWidget(Notice(" ".join(map(worded, self.request.explanations)), "warning"))
        super().draw_details(details)
        if self.is_waiting and self.request.review.choices and not self.request.outcome_unknown:
            offered = column(spacing=6)
            for position, choice in enumerate(self.request.choices):
                button = ChoiceButton(choice, partial(self._answer, choice))
                set_style(button, likeliest=position == 0 and not self.request.is_servers_question)
                offered.addWidget(self.decider(button))
            details.addLayout(offered)

    def draw_choices(self, choices: QHBoxLayout) -> None:
        choices.addWidget(Button("Later", self.reject, "quiet"))
        if self.request.outcome_unknown:
            choices.addStretch()
            for choice in self.request.review.choices:
                choices.addWidget(self.decider(Button(choice, partial(self._answer, choice))))
            return
        field = self._answer_field = line_edit("Your answer", placeholder="Type your answer")
        field.returnPressed.connect(lambda: self._answer(field.text()))
        choices.addWidget(field, 1)
        if self.request.is_servers_question:
            choices.addWidget(self.decider(Button("Decline", lambda: self.decline(""))))
        choices.addWidget(self.decider(Button("Answer", lambda: self._answer(field.text()))))

    def first_focus(self) -> QWidget:
        return self._answer_field or self.scroller

    def _answer(self, text: str) -> None:
        if text.strip():
            self.decide(partial(self.context.assistant.answer, self.request.id, text))


class ConfirmationDialog(_RespondDialog):
    title = "Confirmation"

    def draw_header(self, header: QVBoxLayout) -> None:
        self.draw_heading(header, "chat", "muted", "The assistant is checking that it understood")

    def draw_details(self, details: QVBoxLayout) -> None:
        super().draw_details(details)
        note = (
            "These are the assistant's words, unverified. A yes is not an approval: a payment "
            "within your limits may follow, and any other still pauses for you."
        )
        details.addWidget(Notice(note, "muted"))

    def draw_choices(self, choices: QHBoxLayout) -> None:
        reason = line_edit("Reason for saying no", placeholder="If no, why? (optional)")
        choices.addWidget(Button("Later", self.reject, "quiet"))
        choices.addWidget(reason, 1)
        choices.addWidget(self.decider(Button("No", lambda: self.decline(reason.text()))))
        choices.addWidget(self.decider(Button("Yes, go on", self.approve)))
