"""Puts an unclear match between a payment and a statement to the person."""

from functools import partial

from hitl_desktop.bank.services.payments import PaymentOrder, Payments
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.iban import grouped
from hitl_desktop.ui.context import Context
from hitl_desktop.ui.kit.dialogs import Dialog
from hitl_desktop.ui.kit.formats import format_date, format_money, to_ms
from hitl_desktop.ui.kit.layout import Card, column, row
from hitl_desktop.ui.kit.tasks import start
from hitl_desktop.ui.kit.text import Button, Label, TextBlock


class MatchDialog(Dialog):
    def __init__(self, context: Context, payment: PaymentOrder) -> None:
        super().__init__(context.window, "Is this your payment?", width_px=560)
        self._payments, self._payment = Payments(context.workspace), payment
        approved = format_date(local_date(to_ms(payment.created_at)))
        reference = f", with the reference “{payment.reference}”" if payment.reference else ""
        self.body.addWidget(
            TextBlock(
                f"On {approved} you approved {format_money(payment.amount)} to {payment.payee} "
                f"({grouped(payment.iban)}){reference}. Your statement has:"
            )
        )
        rows = column()
        for match in payment.unclear_matches or payment.debits:
            about = f"{format_money(match.amount)} on {format_date(match.date)}"
            words = column(Label(about, "strong"), spacing=1)
            for text in filter(None, (match.counterparty, match.memo)):
                words.addWidget(TextBlock(text, tone="muted"))
            choose = Button("This is it", partial(self._settle, match.transaction))
            choose.setAccessibleName(f"This is it: {about}")
            line = row(words, choose, grows=0)
            rows.addWidget(Card(line, margin=12))
        self.add_scrolling(rows, "Rows of your statement")
        later = Button("Later", self.reject, "quiet")
        self.add_buttons(later, Button("None of these", partial(self._settle, None)))
        later.setFocus()

    def _settle(self, transaction_id: str | None) -> None:
        async def settle() -> None:
            await self._payments.answer_match(self._payment.id, transaction_id)
            self.accept()

        start(self, settle())
