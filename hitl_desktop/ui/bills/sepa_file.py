"""Saves a SEPA file, and asks for the payer's address where the file must carry it."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from hitl_desktop.bank.payments.payer import NoAddress
from hitl_desktop.bank.services.payments import Payments
from hitl_desktop.ui.kit.dialogs import Dialog, accepted, choose_save_path
from hitl_desktop.ui.kit.layout import Form, line_edit
from hitl_desktop.ui.kit.tasks import end_form
from hitl_desktop.ui.kit.text import Label

_FILES = "SEPA credit transfers (*.xml)"


async def save_sepa_file(
    parent: QWidget, payments: Payments, ids: Sequence[str], name: str
) -> Path | None:
    path = await choose_save_path(parent, "Save SEPA file", name, _FILES)
    while path:
        try:
            await payments.export(ids, "pain.001", path)
        except NoAddress as lacking:
            if not await accepted(_AddressDialog(parent, payments, lacking.account)):
                return None
        else:
            break
    return path


class _AddressDialog(Dialog):
    def __init__(self, parent: QWidget, payments: Payments, account: str) -> None:
        super().__init__(parent, "Your address", width_px=520)
        why = "A SEPA payment that leaves the EEA must carry it. You are asked only once."
        form = Form()
        typed = form.add("Address", line_edit("Address", placeholder="Street 1, 12345 Town"))
        self.body.addWidget(Label(why, tone="muted", wrap=True))
        self.body.addLayout(form)

        async def save() -> None:
            await payments.set_payer("", account=account, address=typed.text())
            self.accept()

        end_form(self, "Save", save)
        typed.setFocus()
