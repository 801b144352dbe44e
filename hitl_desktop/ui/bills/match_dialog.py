"""Puts an unclear match between a debt and a statement to the person."""

from functools import partial

from hitl_desktop.bank.services.matches import Matches, Question
from hitl_desktop.core.account_ids import grouped
from hitl_desktop.ui.context import Context
from hitl_desktop.ui.kit.dialogs import Dialog, accepted
from hitl_desktop.ui.kit.formats import format_date, format_money, plural, worded
from hitl_desktop.ui.kit.layout import Card, Notice, column, row
from hitl_desktop.ui.kit.tasks import start
from hitl_desktop.ui.kit.text import Button, Label, TextBlock


class UnclearMatches(Notice):
    """Hidden while there is none. Its page calls `reload`."""

    def __init__(self, context: Context) -> None:
        review = Button("Review…", lambda: start(self, self._review(), replacing="review"))
        super().__init__("", "warning", review)
        self._context, self._matches = context, Matches(context.workspace)

    async def reload(self) -> int:
        count = len(await self._matches.questions())
        text = f"Your statement may show {plural(count, 'payment')}, but it is not certain."
        self.say(text if count else "")
        return count

    async def _review(self) -> None:
        """An answer can settle other questions, so each is read anew."""
        while questions := await self._matches.questions():
            if not await accepted(MatchDialog(self._context, questions[0])):
                return


class MatchDialog(Dialog):
    def __init__(self, context: Context, question: Question) -> None:
        title = "Did this pay your bill?" if question.is_about_a_bill else "Is this your payment?"
        super().__init__(context.window, title, width_px=560)
        self._matches, self._debt_id, debt = (
            Matches(context.workspace),
            question.debt_id,
            question.debt,
        )
        amount = format_money(debt.amount)
        what = (
            f"The bill is for {amount}, from"
            if question.is_about_a_bill
            else f"You approved {amount} to"
        )
        day = debt.execution_date or debt.due
        about = (
            f"{what} {debt.to_name}" + (f" ({grouped(debt.to_number)})" if debt.to_number else ""),
            f"due on {format_date(day)}" if day else "",
            f"with the reference “{debt.memo}”" if debt.memo else "",
        )
        self.body.addWidget(TextBlock(f"{', '.join(filter(None, about))}. Your statement has:"))
        rows = column()
        for match in question.rows:
            said = f"{format_money(match.amount)} on {format_date(match.date)}"
            words = column(Label(said, "strong"), spacing=1)
            for text in filter(None, (match.counterparty, match.memo)):
                words.addWidget(TextBlock(text))
            if match.why:
                words.addWidget(TextBlock(worded(match.why), "small", "muted"))
            choose = Button("This is it", partial(self._settle, match.transaction))
            choose.setAccessibleName(f"This is it: {said}")
            rows.addWidget(Card(row(words, choose, grows=0), margin=12))
        self.add_scrolling(rows, "Rows of your statement")
        later = Button("Later", self.reject, "quiet")
        self.add_buttons(later, Button("None of these", partial(self._settle, None)))
        later.setFocus()

    def _settle(self, transaction_id: str | None) -> None:
        async def settle() -> None:
            await self._matches.answer(self._debt_id, transaction_id)
            self.accept()

        start(self, settle())
