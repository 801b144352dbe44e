"""Changes a real account's name, kind or balance, or deletes it."""

from decimal import Decimal

from hitl_desktop.bank.services.banking import Account, Banking
from hitl_desktop.core.account_ids import AccountType
from hitl_desktop.ui.context import Context
from hitl_desktop.ui.kit.dialogs import Dialog, confirm
from hitl_desktop.ui.kit.formats import format_money, parse_money
from hitl_desktop.ui.kit.layout import Form, combo_box, line_edit
from hitl_desktop.ui.kit.tasks import end_form, start
from hitl_desktop.ui.kit.text import Button, Label

_KINDS: dict[AccountType, str] = {
    "checking": "Current or checking account",
    "savings": "Savings account",
    "card": "Credit card",
}


async def edit_account(context: Context, name: str) -> None:
    for account in await Banking(context.workspace).accounts():
        if account.name == name:
            AccountDialog(context, account).open()


class AccountDialog(Dialog):
    def __init__(self, context: Context, account: Account) -> None:
        super().__init__(context.owner, "Change this account", width_px=480)
        self._banking, self._account = Banking(context.workspace), account
        known = format_money(account.balance) if account.balance else f"In {account.currency}"
        form = Form()
        self._name = form.add("Name", line_edit("Name", account.name))
        self._kind = form.add("Kind", combo_box("Kind"))
        self._kind.addItems(list(_KINDS.values()))
        self._kind.setCurrentText(_KINDS[account.kind])
        self._balance = form.add("Balance today", line_edit("Balance today", placeholder=known))
        hint = "Type what your bank shows now, with a minus for a debt. Later imports carry it on."
        self.body.addLayout(form)
        self.body.addWidget(Label(hint, "small", "muted", wrap=True))
        self.buttons.insertWidget(0, Button("Delete account…", self._delete_soon, "quiet"))
        self._problem = end_form(self, "Save", self._change)
        self._balance.setFocus()

    async def _change(self) -> None:
        name = self._name.text()
        new_name, balance = None if name == self._account.name else name, self._typed_balance()
        kind = list(_KINDS)[self._kind.currentIndex()]
        if new_name is not None or balance is not None or kind != self._account.kind:
            # What is shown holds, though a new name may suggest another kind.
            await self._banking.change_account(
                self._account.name, new_name=new_name, balance=balance, kind=kind
            )
        self.accept()

    def _typed_balance(self) -> Decimal | None:
        text = self._balance.text().strip()
        if not text:
            return None
        size = parse_money(text.lstrip("+-−"), self._account.currency).decimal
        return -size if text[0] in "-−" else size

    def _delete_soon(self) -> None:
        start(self, self._delete(), on_error=self._problem.say)

    async def _delete(self) -> None:
        name = self._account.name
        text = f"{name} and its transactions leave the app. Your statement files stay as they are."
        if await confirm(self, "Delete this account?", text, "Delete account", danger=True):
            await self._banking.delete_account(name)
            self.accept()
