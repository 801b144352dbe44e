"""What a file holds: its figures, and its first rows."""

from collections.abc import Sequence

from PySide6.QtWidgets import QLayout, QSizePolicy, QWidget

from hitl_desktop.bank.services.statements import AccountPreview, Preview, PreviewRow
from hitl_desktop.core.account_ids import grouped
from hitl_desktop.core.phrases import lines
from hitl_desktop.ui.kit.colors import Tone
from hitl_desktop.ui.kit.formats import format_count, format_date, format_money, plural
from hitl_desktop.ui.kit.layout import STRETCH, Card, Notice, clear, column, row
from hitl_desktop.ui.kit.tables import Column, Table
from hitl_desktop.ui.kit.text import ElidedLabel, Label

_MIN_TABLE_HEIGHT_PX = 120


def _tone(each: PreviewRow) -> Tone:
    return "muted" if each.is_duplicate else "text"


def _amount_tone(each: PreviewRow) -> Tone:
    return "positive" if each.money.minor > 0 and not each.is_duplicate else _tone(each)


_COLUMNS: Sequence[Column[PreviewRow]] = (
    Column("Date", lambda each: format_date(each.day), 11, tone=_tone),
    Column("Name", lambda each: each.counterparty, tone=_tone),
    Column("Memo", lambda each: each.memo, tone=lambda each: "muted"),
    Column("Amount", lambda each: format_money(each.money, signed=True), 12, True, _amount_tone),
    Column("Status", lambda each: "Already there" if each.is_duplicate else "New", 11, tone=_tone),
)


class Summary(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._accounts = column(spacing=8)
        self._warnings = Notice("", "warning")
        self.table = Table("Rows in the file", _COLUMNS)
        self.table.setMinimumHeight(_MIN_TABLE_HEIGHT_PX)
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self._footnote = Label("", "small", "muted", wrap=True)
        layout = column(
            self._accounts, self._warnings, self.table, self._footnote, spacing=10, grows=2
        )
        self.setLayout(layout)

    def show_preview(self, preview: Preview) -> None:
        clear(self._accounts)
        for account in preview.accounts:
            self._accounts.addWidget(_figures(account))
        self._warnings.say(lines(preview.warnings))
        self.table.set_rows(preview.rows, keep_place=False)
        self.table.setVisible(bool(preview.rows))
        notes = []
        if len(preview.rows) < (count := preview.added + preview.duplicates):
            notes.append(f"Showing {format_count(len(preview.rows))} of {plural(count, 'row')}.")
        if preview.not_booked:
            notes.append(f"Left out: {plural(preview.not_booked, 'pending or cancelled row')}.")
        self._footnote.setText(" ".join(notes))
        self._footnote.setVisible(bool(notes))


def _figures(account: AccountPreview) -> Card:
    days = dict.fromkeys(format_date(day) for day in (account.first_day, account.last_day) if day)
    closing = account.closing_balance
    figures = {
        "New": format_count(account.added),
        "Already there": format_count(account.duplicates),
        "Dates": " – ".join(days) or "None",
        "Total": format_money(account.total, signed=True),
        "Closing balance": format_money(closing) if closing else "Not given",
    }
    line = row(spacing=16)
    # Fixed shares, so that the figures of several accounts line up.
    for (title, value), share in zip(figures.items(), (2, 3, 7, 4, 4), strict=True):
        figure = column(Label(title, "small", "muted"), Label(value, "strong"), spacing=1)
        line.addLayout(figure, share)
    heading = row(
        ElidedLabel(account.name, "strong"),
        ElidedLabel(grouped(account.number), tone="muted"),
        STRETCH,
        Label("New account" if account.is_new else "", "small", "accent"),
    )
    card = Card(heading, line, margin=14)
    # Wrapped questions above it would otherwise squeeze it.
    card.body.setSizeConstraints(
        QLayout.SizeConstraint.SetDefaultConstraint, QLayout.SizeConstraint.SetMinimumSize
    )
    return card
