"""A new standing order. It leads to the same approval request as when the assistant asks."""

from typing import get_args

from hitl_desktop.bank.services.banking import Account, Banking
from hitl_desktop.bank.services.schedules import Schedules
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.days import Every, add_months
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.text import visible
from hitl_desktop.ui.context import Context
from hitl_desktop.ui.kit.date_field import DateField
from hitl_desktop.ui.kit.dialogs import Dialog
from hitl_desktop.ui.kit.formats import parse_money
from hitl_desktop.ui.kit.layout import Form, combo_box, line_edit
from hitl_desktop.ui.kit.tasks import end_form


async def open_form(context: Context) -> None:
    banking = Banking(context.workspace)
    accounts = await banking.accounts()
    if not accounts:
        raise Refusal("no_account", "There is no account to pay from. Import a statement first.")
    accounts.sort(key=lambda each: each.kind != "checking")
    payees = [*await banking.payees(), *await banking.paid_before()]
    ScheduleForm(context, accounts, list(dict.fromkeys(each.name for each in payees))).open()


class ScheduleForm(Dialog):
    def __init__(self, context: Context, accounts: list[Account], payees: list[str]) -> None:
        super().__init__(context.owner, "New standing order", width_px=500)
        self._schedules, self._accounts = Schedules(context.workspace), accounts
        next_month = add_months(local_date(context.now_ms()), 1).replace(day=1)
        form = Form()
        self._to = form.add("To", combo_box("To", editable=True))
        self._to.addItems([*payees, *(each.name for each in accounts)])
        self._to.setCurrentText("")
        if field := self._to.lineEdit():
            field.setPlaceholderText("A name or an account number")
        self._amount = form.add("Amount", line_edit("Amount"))
        self._from = form.add("From", combo_box("From"))
        self._from.addItems([f"{visible(each.name)} ({each.currency})" for each in accounts])
        self._every = form.add("Every", combo_box("Every"))
        self._every.addItems(get_args(Every))
        self._every.setCurrentText("month")
        self._start = form.add("First", DateField("First", next_month, "Today"))
        self._end = form.add("Ends", DateField("Ends", no_day="When you cancel it"))
        self._memo = form.add("Memo", line_edit("Memo"))
        self.body.addLayout(form)
        end_form(self, "Review…", self._ask)
        self._to.setFocus()

    async def _ask(self) -> None:
        account = self._accounts[self._from.currentIndex()]
        if not self._to.currentText().strip():
            raise Refusal("no_recipient", "Say whom to pay: a name or an account number.")
        typed = {
            "amount": str(parse_money(self._amount.text(), account.currency).decimal),
            "to_account": self._to.currentText().strip(),
            "from_account": account.name,
            "every": self._every.currentText(),
            "start": self._start.iso() or "today",
            "end": self._end.iso(),
            "memo": self._memo.text().strip(),
        }
        await self._schedules.ask_to_add({name: each for name, each in typed.items() if each})
        self.accept()
