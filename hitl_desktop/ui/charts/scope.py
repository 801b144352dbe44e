"""The line above a look-up's card. It says the period, accounts and filter, and changes each."""

from collections.abc import Callable, Coroutine, Iterator
from datetime import date, timedelta
from typing import Any

from PySide6.QtWidgets import QWidget

from hitl_desktop.bank.entries import EntryFilter
from hitl_desktop.bank.services.look_again import LookAgain, Offer
from hitl_desktop.bank.spending.cards import Scope
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.days import add_months
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.when.period import Period, months_ending
from hitl_desktop.core.when.read import read_period
from hitl_desktop.ui.context import Context
from hitl_desktop.ui.kit.date_field import DateField
from hitl_desktop.ui.kit.dialogs import Dialog
from hitl_desktop.ui.kit.drop_down import DropDown, Option
from hitl_desktop.ui.kit.formats import format_decimal
from hitl_desktop.ui.kit.layout import STRETCH, Form, line_edit, row
from hitl_desktop.ui.kit.tasks import end_form, start

_USUAL_PERIODS = ("This month", "Last month", "Last 3 months", "This year", "Last year", "All time")
_NAMES_TOLD = 3
_EARLIEST = date(1900, 1, 1)

_Options = Iterator[Option | None]


class ScopeBar(QWidget):
    def __init__(self, context: Context, call_id: str, scope: Scope, *, so_far: bool) -> None:
        super().__init__()
        self._context, self._call_id, self._scope = context, call_id, scope
        self._again = LookAgain(context.workspace)
        period = f"{scope.period} so far" if so_far else str(scope.period or "All time")
        buttons = (
            self._drop_down("Period", _sentence(period), self._periods),
            self._drop_down("Accounts", scope.rows.account or "All accounts", self._accounts),
            self._drop_down("Filter", filter_words(scope) or "Everything", self._filters),
        )
        self.setLayout(row(*buttons, STRETCH, spacing=6))

    @property
    def _today(self) -> date:
        return local_date(self._context.now_ms())

    def _drop_down(self, name: str, value: str, options: Callable[[Offer], _Options]) -> DropDown:
        async def open_menu() -> None:
            offer = await self._again.offer(self._call_id)
            button.drop([Option(offer.obstacle)] if offer.obstacle else options(offer))

        button = DropDown(name, value, lambda: start(self, open_menu(), replacing="menu"))
        return button

    def _option(
        self,
        text: str,
        look: Callable[[str, Any], Coroutine[Any, Any, object]],
        value: object,
        is_current: bool = False,
    ) -> Option:
        return Option(
            text, lambda: start(self._context.owner, look(self._call_id, value)), is_current
        )

    def _periods(self, _: Offer) -> _Options:
        shown, look = self._scope.period, self._again.for_period
        for words in _USUAL_PERIODS:
            period = read_period(words.lower(), self._today)
            yield self._option(words, look, period, period == shown)
        yield None
        if shown and _EARLIEST < shown.first <= self._today:
            for word, steps in (("Earlier", -1), ("Later", 1)):
                if beside := _shifted(shown, steps, self._today):
                    yield self._option(f"{word}: {beside}", look, beside)
        yield Option("Other…", self._ask_period)

    def _accounts(self, offer: Offer) -> _Options:
        shown, look = self._scope.rows.account, self._again.for_account
        yield self._option("All accounts", look, None, shown is None)
        yield None
        yield from (self._option(each, look, each, each == shown) for each in offer.accounts)

    def _filters(self, offer: Offer) -> _Options:
        scope, look = self._scope, self._again.for_category
        yield self._option("Everything", look, None, not filter_words(scope))
        yield Option("Merchant…", self._ask_merchant)
        yield None
        only = None if scope.names or scope.excluded else scope.rows.category
        yield from (self._option(e.capitalize(), look, e, e == only) for e in offer.categories)

    def _ask_period(self) -> None:
        dialog, form = Dialog(self, "Another period", width_px=360), Form()
        shown = self._scope.period or self._scope.statements or months_ending(self._today, 1)
        first = form.add("From", DateField("From", shown.first if shown.first > date.min else None))
        last = form.add("To", DateField("To", min(shown.last, max(self._today, shown.first))))

        async def look() -> None:
            begins, ends = first.day(), last.day()
            if not (begins and ends and begins <= ends):
                raise Refusal("bad_period", "Give both days, the earlier one first.")
            await self._again.for_period(self._call_id, Period(begins, ends))
            dialog.accept()

        _open(dialog, form, first, look)

    def _ask_merchant(self) -> None:
        dialog, form = Dialog(self, "Only one merchant", width_px=400), Form()
        name = form.add("Name", line_edit("Name", placeholder="A shop, a person or a memo’s word"))

        async def look() -> None:
            await self._again.for_merchant(self._call_id, name.text())
            dialog.accept()

        _open(dialog, form, name, look)


def _open(
    dialog: Dialog, form: Form, focus: QWidget, look: Callable[[], Coroutine[Any, Any, None]]
) -> None:
    dialog.body.addLayout(form)
    end_form(dialog, "Show", look)
    focus.setFocus()
    dialog.open()


def _shifted(period: Period, steps: int, today: date) -> Period | None:
    """As long as this one, and right before or after it. None if that is still to come."""
    first, last = period.first, period.last
    if (steps > 0 and last >= today) or last - first > first - date.min:
        return None
    months = (last.year - first.year) * 12 + last.month - first.month + 1
    if period == months_ending(last, months):
        return months_ending(add_months(last, steps * months), months)
    length = (last - first + timedelta(1)) * steps
    return Period(first + length, last + length)


def filter_words(scope: Scope) -> str:
    """Empty where nothing narrows the look-up."""
    names = _some(scope.names, scope.names_left_out)
    parts = (
        ": ".join(filter(None, (scope.rows.category, names))),
        scope.excluded and f"without {_some(scope.excluded, 0)}",
        _amounts(scope.rows),
    )
    return _sentence(" · ".join(each for each in parts if isinstance(each, str) and each))


def _some(names: list[str], left_out: int) -> str:
    if len(names) + left_out <= _NAMES_TOLD:
        return ", ".join(names)
    told = names[: _NAMES_TOLD - 1]
    return f"{', '.join(told)} and {len(names) + left_out - len(told)} more"


def _amounts(rows: EntryFilter) -> str:
    low, high = (each and format_decimal(each) for each in (rows.min_amount, rows.max_amount))
    if low and high:
        return f"amount {low}" if low == high else f"amounts {low} to {high}"
    return f"amounts from {low}" if low else f"amounts up to {high}" if high else ""


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
