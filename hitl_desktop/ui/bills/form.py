"""The form for a bill. The file stands beside the values that were read from it."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from functools import partial

from PySide6.QtCore import QEvent, QLocale, QObject, QSize, Qt
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from hitl_desktop.bank.bills.store import Draft, Mark
from hitl_desktop.bank.bills.values import BLOCKING, LABELS, STATE, FilledBill, state_question
from hitl_desktop.bank.formats.bills.reading import FIELDS, Field, Proposal, Source
from hitl_desktop.bank.services.bills import fill_draft
from hitl_desktop.core.account_ids import grouped
from hitl_desktop.core.errors import HitlError
from hitl_desktop.ui.bills.document import DocumentView
from hitl_desktop.ui.kit.date_field import DateField
from hitl_desktop.ui.kit.dialogs import Dialog
from hitl_desktop.ui.kit.formats import format_typed_date, parse_date, parse_money
from hitl_desktop.ui.kit.layout import (
    STRETCH,
    Notice,
    boxed,
    column,
    combo_box,
    line_edit,
    row,
    scrolling,
)
from hitl_desktop.ui.kit.tasks import submit
from hitl_desktop.ui.kit.text import Button, Label, TextBlock

Save = Callable[[Mapping[str, str], Mark], Awaitable[object]]

_MARKS: dict[Mark, str] = {
    "unpaid": "To be paid",
    "paid": "Already paid",
    "direct_debit": "Collected by direct debit or autopay",
    "credit_note": "A credit note",
}
_HINTS: dict[Field, str] = {
    "iban": "IBAN, or bank code and number. Optional",
    "currency": "EUR",
    "due": "Optional",
    "reference": "Optional",
    "number": "Optional",
}
_PROPOSED = "These values are proposals. Check each against its place on the bill."
_INTRODUCTIONS: dict[Source, str] = {
    "e-invoice": "These values come from the e-invoice in the file.",
    "code": "The payment's values come from the code on the bill.",
    "slip": _PROPOSED,
    "text": _PROPOSED,
    "scan": "These values were recognised in a picture. Check each against its place on it.",
}
_NARROW_PX = 520
_WIDE_PX = 1080
_TALL_PX = 760


class BillForm(Dialog):
    def __init__(
        self,
        parent: QWidget,
        draft: Draft,
        filled: FilledBill,
        mark: Mark | None,
        *,
        action_label: str,
        save: Save,
        save_copy: Callable[[], object] | None = None,
    ) -> None:
        """With no `mark`, the person has to say whether the bill needs paying."""
        super().__init__(parent, "Check the bill" if draft.file_name else "The bill's details")
        self._draft, self._save = draft, save
        self._fields: dict[Field, QLineEdit] = {}
        self._choices: list[Button] = []
        self._needs_account = "iban" in filled.questions and bool(
            draft.reading.proposals.get("iban")
        )
        self._problem = Notice("", "danger")
        self.document = DocumentView(draft, save_copy) if draft.pages or draft.text else None

        reading = draft.reading
        self._mark = combo_box("State")
        self._mark.setPlaceholderText("Choose…")
        self._mark.addItems(list(_MARKS.values()))
        self._mark.setCurrentIndex(list(_MARKS).index(mark) if mark else -1)
        rows: list[tuple[QWidget, QVBoxLayout]] = [
            (self._field(name, filled), self._evidence(name, filled)) for name in FIELDS
        ]
        why = [_passage(reading.exemption_passage)] if reading.exemption_passage else []
        if mark is None:
            why = [TextBlock(state_question(reading)[STATE], "small", "warning")]
        # That a bill needs no paying matters more than any of its values.
        rows.insert(0 if why else len(rows), (self._mark, column(*why)))
        inside = boxed(column(*_notices(draft), _grid(rows), STRETCH, spacing=10))
        inside.setContentsMargins(0, 0, 6, 0)
        both = row(spacing=18)
        if self.document:
            both.addWidget(self.document, 1)
        both.addWidget(scrolling(inside, "The bill's values"), 1)
        self.body.addLayout(both, 1)
        self.body.addWidget(self._problem)

        self._done = Button(action_label, self._submit, "primary")
        self._done.setDefault(True)
        self._cancel = Button("Cancel", self.reject)
        self.add_buttons(self._cancel, self._done)
        (self._fields[next(iter(filled.questions), "payee")] if mark else self._mark).setFocus()
        size = QSize(_WIDE_PX, _TALL_PX) if self.document else self._narrow_size(inside)
        self.resize(size.boundedTo(self.screen().availableSize() - QSize(40, 60)))

    def _narrow_size(self, inside: QWidget) -> QSize:
        self.ensurePolished()
        height = max(inside.heightForWidth(_NARROW_PX - 60), inside.minimumSizeHint().height())
        return QSize(_NARROW_PX, height + 8 * self.fontMetrics().height())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn and self.document:
            name = next(name for name, edit in self._fields.items() if edit is watched)
            self.document.view.show_field(name)
        return False

    def set_read_only(self) -> None:
        for field in self._fields.values():
            field.setReadOnly(True)
        for control in (self._mark, *self._choices):
            control.setEnabled(False)
        self._done.hide()
        self._done.setDefault(False)
        self._cancel.setText("Close")

    def _field(self, name: Field, filled: FilledBill) -> QLineEdit:
        label, shown = LABELS[name].capitalize(), _shown(name, filled.values[name])
        edit = self._fields[name] = DateField(label) if name == "due" else line_edit(label)
        edit.setPlaceholderText(_HINTS.get(name, ""))
        edit.setText(shown)
        edit.setCursorPosition(0)
        edit.installEventFilter(self)
        return edit

    def _evidence(self, name: Field, filled: FilledBill) -> QVBoxLayout:
        layout, proposals = column(spacing=6), self._draft.reading.proposals.get(name, [])
        if question := filled.questions.get(name):
            asked = "Which of these is it?" if len(proposals) > 1 else question
            layout.addWidget(TextBlock(asked, "small", "warning"))
        if len(proposals) > 1 or (question and proposals and proposals[0].doubt):
            for proposal in proposals:
                layout.addLayout(self._choice(name, proposal))
        elif proposals and (question or name == "amount" or not self._is_marked(name)):
            layout.addWidget(_passage(proposals[0].passage))
        return layout

    def _is_marked(self, name: Field) -> bool:
        """A currency stands beside its amount."""
        place = self._draft.reading.proposals[name][0].place
        return bool(self.document and (place or name == "currency"))

    def _choice(self, name: Field, proposal: Proposal) -> QHBoxLayout:
        shown = _shown(name, proposal.value)
        use = Button("Use", partial(self._fields[name].setText, shown))
        use.setAccessibleName(f"Use {shown}")
        use.setEnabled(not proposal.fault)
        self._choices.append(use)
        words = column(TextBlock(shown, "strong"), _passage(proposal.passage), spacing=0)
        if proposal.fault:
            words.addWidget(TextBlock(proposal.fault, "small", "danger"))
        return row(use, words, spacing=10, grows=1)

    def _submit(self) -> None:
        submit(self._done, self._store(), self._problem.say)

    async def _store(self) -> None:
        given = {str(name): edit.text().strip() for name, edit in self._fields.items()}
        if self._mark.currentIndex() < 0:
            raise HitlError("Choose a state: is this bill to be paid?")
        mark = list(_MARKS)[self._mark.currentIndex()]
        if given["due"]:
            given["due"] = parse_date(given["due"]).isoformat()
        if given["amount"]:
            if not given["currency"]:
                raise HitlError("The currency is missing.")
            size = parse_money(given["amount"].removeprefix("-"), given["currency"].upper())
            given["amount"] = f"{'-' if given['amount'].startswith('-') else ''}{size.decimal}"
        questions = (await fill_draft(self._draft, given)).questions
        if self._needs_account and not given["iban"]:
            questions["iban"] = "The account is missing."
        if mark == "unpaid" and (missing := [questions[f] for f in BLOCKING if f in questions]):
            raise HitlError(" ".join(missing))
        await self._save(given, mark)
        self.accept()


def _notices(draft: Draft) -> Iterator[Notice]:
    reading = draft.reading
    yield from (Notice(each, "danger") for each in reading.warnings)
    if reading.source == "scan" and not reading.proposals:
        text = f"{draft.file_name} is a scan with no text to read. Please type its details."
        yield Notice(f"{text} {reading.unread}".strip(), "warning")
    elif reading.proposals and not reading.warnings:
        yield Notice(f"{_INTRODUCTIONS[reading.source]} {reading.unread}".strip())


def _grid(rows: list[tuple[QWidget, QVBoxLayout]]) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(14)
    grid.setVerticalSpacing(8)
    grid.setColumnStretch(1, 1)
    for position, (field, evidence) in enumerate(rows):
        label = Label(field.accessibleName(), tone="muted")
        label.setContentsMargins(0, 7, 0, 0)
        grid.addWidget(label, position, 0, Qt.AlignmentFlag.AlignTop)
        evidence.insertWidget(0, field)
        evidence.setSpacing(4)
        grid.addLayout(evidence, position, 1)
    return grid


def _shown(name: Field, value: str) -> str:
    if name == "amount":
        return value.replace(".", QLocale().decimalPoint())
    if name == "due" and value:
        with suppress(ValueError):
            return format_typed_date(date.fromisoformat(value))
    return grouped(value) if name == "iban" else value


def _passage(text: str) -> TextBlock:
    return TextBlock(f"“{text}”", "small", "muted")
