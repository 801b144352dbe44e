"""The search field and the choices above the transactions."""

from collections.abc import Iterable
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from hitl_desktop.bank.entries import EntryFilter, Named
from hitl_desktop.bank.services.banking import Account
from hitl_desktop.bank.spending.categories import CATEGORIES
from hitl_desktop.core.iban import compact
from hitl_desktop.core.text import name_key, visible
from hitl_desktop.ui.kit.formats import format_date, plural
from hitl_desktop.ui.kit.layout import Notice, column, combo_box, line_edit, row
from hitl_desktop.ui.kit.text import Button

_MAX_SEARCH_CHARS = 200
_CHOICE_CHARS = 11
_NAMES_TOLD = 3


class FilterBar(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._rest = EntryFilter()
        self.search = line_edit("Search transactions", placeholder="Name, memo or amount")
        self.search.setMaxLength(_MAX_SEARCH_CHARS)
        self._account = _choice("Account", "All accounts")
        self._category = _choice("Category", "All categories")
        self.offer_categories(CATEGORIES)
        self._rest_told = Notice("", "accent", Button("Show all", self.reset, "link"))
        self.setLayout(column(row(self.search, self._account, self._category), self._rest_told))
        self.search.textEdited.connect(self.edited)
        self._account.currentIndexChanged.connect(self.edited)
        self._category.currentIndexChanged.connect(self.edited)

    @property
    def matching(self) -> EntryFilter:
        return replace(
            self._rest,
            search=self.search.text(),
            account=self._account.currentData(),
            category=self._category.currentData(),
        )

    def offer_categories(self, categories: Iterable[str]) -> None:
        for category in categories:
            if self._category.findData(category) < 0:
                self._category.addItem(visible(category.capitalize()), category)

    def offer_accounts(self, accounts: list[Account]) -> None:
        offered = [self._account.itemData(each) for each in range(1, self._account.count())]
        if [each.name for each in accounts] == offered:
            return
        chosen = self._account.currentData() or ""
        with QSignalBlocker(self._account):
            self._account.setCurrentIndex(0)
            self._account.model().removeRows(1, len(offered))
            for position, account in enumerate(accounts, start=1):
                self._account.addItem(visible(account.name), account.name)
                # A linked filter names its account as the model did.
                if name_key(chosen) == name_key(account.name) or (
                    chosen and compact(chosen) == account.number
                ):
                    self._account.setCurrentIndex(position)

    def show_filter(self, matching: EntryFilter) -> None:
        """What the fields cannot show is told in a line below them."""
        self._rest = matching
        self.search.setText(matching.search)
        for choice, value in (
            (self._account, matching.account),
            (self._category, matching.category),
        ):
            with QSignalBlocker(choice):
                if value and choice.findData(value) < 0:
                    choice.addItem(visible(value), value)
                choice.setCurrentIndex(max(choice.findData(value), 0))
        told = " · ".join(_without_a_field(matching))
        self._rest_told.say(told and f"Only: {told}")
        self.edited.emit()

    def reset(self) -> None:
        self.show_filter(EntryFilter())
        self.search.setFocus()


def _choice(name: str, anything: str) -> QComboBox:
    choice = combo_box(name, width_chars=_CHOICE_CHARS)
    choice.addItem(anything, None)
    return choice


def _without_a_field(matching: EntryFilter) -> list[str]:
    first, last, merchants = matching.first_day, matching.last_day, matching.merchants
    days = [f"{word} {format_date(day)}" for word, day in (("from", first), ("to", last)) if day]
    parts = (
        matching.direction and f"money {matching.direction}",
        " ".join(days),
        matching.merchant is not None and f"“{matching.merchant or 'no name'}”",
        merchants is not None
        and (f"“{merchants[0]}”" if len(merchants) == 1 else plural(len(merchants), "merchant")),
        matching.any_of and _listed(matching.any_of),
        matching.excluding and f"without {_listed(matching.excluding)}",
        matching.min_amount and f"at least {matching.min_amount}",
        matching.max_amount and f"at most {matching.max_amount}",
        matching.currency and f"in {matching.currency}",
        matching.without_transfers and "without transfers between your accounts",
    )
    return [part for part in parts if isinstance(part, str) and part]


def _listed(named: Named) -> str:
    names = [*named.categories, *(f"“{each}”" for each in (*named.merchants, *named.searches))]
    more = len(names) - _NAMES_TOLD
    return ", ".join(names[:_NAMES_TOLD]) + (f" and {more} more" if more > 0 else "")
