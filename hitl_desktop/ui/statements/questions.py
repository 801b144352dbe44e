"""The questions about a file, each with the control that answers it."""

from collections.abc import Sequence
from operator import attrgetter

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from hitl_desktop.bank.formats.statements.questions import Question
from hitl_desktop.core.text import visible
from hitl_desktop.ui.kit.formats import worded
from hitl_desktop.ui.kit.layout import Card, column, row
from hitl_desktop.ui.kit.text import Label, named

FIELD_WIDTH_PX = 260
_USUAL_CURRENCIES = ("EUR", "USD", "GBP", "CHF", "CAD", "AUD", "SEK", "NOK", "DKK", "PLN", "JPY")
_wording = attrgetter("text", "excerpt", "choices")


class QuestionRow(QWidget):
    def __init__(self, question: Question) -> None:
        super().__init__()
        self.question = question
        self.field = named(QComboBox(), question.key.replace("_", " ").capitalize())
        self.field.setAccessibleDescription(visible(question.text))
        self.field.setFixedWidth(FIELD_WIDTH_PX)
        if question.choices:
            self.field.setPlaceholderText("Choose…")
            for choice in question.choices:
                self.field.addItem(visible(choice.label), choice.value)
            self.field.setCurrentIndex(self.field.findData(question.answer))
        else:
            self.field.setEditable(True)
            self.field.addItems(_USUAL_CURRENCIES)
            self.field.setCurrentIndex(-1)
            self.field.setEditText(question.answer or "")
            if edit := self.field.lineEdit():
                named(edit, "Currency code").setPlaceholderText("Choose, or type a code")
        words = column(Label(worded(question.text), wrap=True), spacing=3)
        if question.excerpt:
            words.addWidget(Label(worded(question.excerpt), "small", "muted", wrap=True))
        if question.settled_by == "memory":
            words.addWidget(Label("As you answered for an earlier file", "small", "muted"))
        layout = row(words, self.field, spacing=16, grows=0)
        self.setLayout(layout)

    @property
    def answer(self) -> str:
        if self.question.choices:
            return str(self.field.currentData() or "")
        return self.field.currentText().strip()


class Questions(Card):
    """Shows what the person has to settle or has settled, and on request what the file did."""

    answered = Signal()

    def __init__(self) -> None:
        super().__init__(spacing=14, margin=14)
        self.answers: dict[str, str] = {}
        self._rows: dict[str, QuestionRow] = {}
        self._shows_all = False

    @property
    def has_hidden(self) -> bool:
        return any(each.isHidden() for each in self._rows.values())

    def show_all(self) -> None:
        self._shows_all = True
        self._reveal()

    def ask(self, questions: Sequence[Question]) -> None:
        """Rows stay while their question does, so that the focus and typed text do too."""
        asked = {question.key: question for question in questions}
        for key, old in list(self._rows.items()):
            new = asked.get(key)
            if new is None or _wording(new) != _wording(old.question):
                self._rows.pop(key).deleteLater()
                old.hide()
        for position, question in enumerate(questions):
            if question.key not in self._rows:
                self._add(position, QuestionRow(question))
        self._reveal()

    def _add(self, position: int, added: QuestionRow) -> None:
        def take_answer() -> None:
            self.answers[added.question.key] = added.answer
            if not added.answer:
                del self.answers[added.question.key]
            self.answered.emit()

        self._rows[added.question.key] = added
        self.body.insertWidget(position, added)
        added.field.currentTextChanged.connect(take_answer)

    def _reveal(self) -> None:
        for each in self._rows.values():
            each.setVisible(self._shows_all or each.question.settled_by != "file")
        self.setVisible(any(not each.isHidden() for each in self._rows.values()))
