"""A prepared payment in the chat: its state now, and the way to its QR code."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from hitl_desktop.bank.services.payments import Payments
from hitl_desktop.ui.bills.handover import HandoverDialog
from hitl_desktop.ui.bills.payment_sheet import show_payment
from hitl_desktop.ui.bills.wording import payment_state, sheet_button
from hitl_desktop.ui.context import Context
from hitl_desktop.ui.kit.layout import STRETCH, boxed, row
from hitl_desktop.ui.kit.tasks import start
from hitl_desktop.ui.kit.text import Button, Label


def payment_card(context: Context, card: Mapping[str, object]) -> QWidget:
    if isinstance(ids := card.get("ids"), list):
        show = Button("Give to your bank…", lambda: HandoverDialog(context, len(ids)).open())
        return boxed(row(show, STRETCH))
    payment_id, state = str(card["id"]), Label("", "small")
    button = Button("Show payment", lambda: start(context.owner, show_payment(context, payment_id)))
    widget = boxed(row(button, state, STRETCH, spacing=10))

    async def reload() -> None:
        payment = await Payments(context.workspace).payment(payment_id)
        text, tone = payment_state(payment)
        state.setText(text)
        state.set_tone(tone)
        button.setText(sheet_button(payment))

    context.watch(widget, reload)
    return widget
