"""Rows that two imports stored twice: the offer to merge them, and the list to choose from."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QWidget

from hitl_desktop.bank.services.statements import Statements
from hitl_desktop.bank.statements.doubles import Double
from hitl_desktop.ui.context import Context
from hitl_desktop.ui.kit.dialogs import Dialog, accepted, show_message
from hitl_desktop.ui.kit.formats import plural, worded
from hitl_desktop.ui.kit.layout import STRETCH, Card, Notice, column, row
from hitl_desktop.ui.kit.tasks import end_form, start
from hitl_desktop.ui.kit.text import Button, Label, named

_MAX_LISTED = 100


class DoublesOffer(Notice):
    def __init__(self, context: Context) -> None:
        self._statements = Statements(context.workspace)
        review = Button("Review…", lambda: start(self, review_doubles(context, self)))
        dismiss = Button(
            "Dismiss", lambda: start(self, self._statements.dismiss_doubles()), "quiet"
        )
        super().__init__("", "warning", review, dismiss)
        context.watch(self, self._load, while_hidden=True)

    async def _load(self) -> None:
        count = await self._statements.doubles_to_offer()
        self.say(
            f"Earlier imports seem to have stored {plural(count, 'row')} twice." if count else ""
        )


async def review_doubles(context: Context, parent: QWidget) -> None:
    statements = Statements(context.workspace)
    if not (found := await statements.doubles()):
        show_message(parent, "No doubles", "No row seems to be stored twice.")
    else:
        await accepted(DoublesDialog(parent, statements, found))


class DoublesDialog(Dialog):
    def __init__(self, parent: QWidget, statements: Statements, found: Sequence[Double]) -> None:
        super().__init__(parent, "Rows that may be stored twice", width_px=680)
        self._statements, self._ticks = statements, dict[str, QCheckBox]()
        ranked = sorted(found, key=lambda each: each.is_sure)
        self._unlisted = [each.id for each in ranked[_MAX_LISTED:] if each.is_sure]
        told = "Each ticked pair becomes one row, with your category and matches."
        if self._unlisted:
            told += f" So do {plural(len(self._unlisted), 'more sure pair')}."
        told += " You can undo it under File › Imported files."
        self.body.addWidget(Label(told, tone="muted", wrap=True))
        self.add_scrolling(column(*map(self._card, ranked[:_MAX_LISTED]), STRETCH), "Pairs of rows")
        end_form(self, "Merge", self._merge)

    def _card(self, double: Double) -> Card:
        tick = self._ticks[double.id] = named(QCheckBox(), f"Merge {worded(double.removed)}")
        tick.setChecked(double.is_sure)
        words = column(
            Label(f"Stays: {worded(double.kept)}", wrap=True),
            Label(f"Goes: {worded(double.removed)}", wrap=True),
            Label(f"{double.account}. {worded(double.why)}", "small", "muted", wrap=True),
            spacing=2,
        )
        return Card(row(tick, words, spacing=12, grows=1), margin=12)

    async def _merge(self) -> None:
        if ids := [each for each, tick in self._ticks.items() if tick.isChecked()] + self._unlisted:
            await self._statements.merge(ids)
        self.accept()
