"""A seeded walk through the window. WALK_STEPS sets its length, and WALK_SEED picks another."""

import os
from random import Random

import pytest
from PySide6.QtWidgets import QApplication, QCheckBox, QLineEdit

from hitl_desktop.bank.bills.store import EMPTY_FORM, PAYABLE
from hitl_desktop.bank.services.bills import Bills
from hitl_desktop.core.clock import DAY_MS
from hitl_desktop.engine.services.inbox import Inbox
from hitl_desktop.engine.services.request_list import RequestList
from hitl_desktop.testing.widgets import click, control, until, wait
from hitl_desktop.ui.requests.approval import ApprovalDialog
from hitl_desktop.ui.requests.base import RequestDialog
from hitl_desktop.ui.requests.edit import EditDialog
from tests.support.billing import TYPED, Routine
from tests.support.harness import MovableClock
from tests.support.lengths import length
from tests.support.ui import dialog

STEPS = length(20, 60, "WALK_STEPS")


class Walk:
    """Between steps no dialog is open, and none opens by itself."""

    def __init__(self, open_window, random):
        self.open_window, self.random, self.clock = open_window, random, MovableClock()
        self.window = None
        self.restart()

    @property
    def workspace(self):
        return self.window.context.workspace

    def waiting(self):
        return wait(self.window.context.assistant.pending())

    def ask(self):
        message = self.random.choice(("Send 15 to NL91ABNA0417164300", "Send some money to Bob"))
        wait(self.window.context.assistant.ask(message))

    def pay_bill(self):
        currency = "EUR" if self.workspace.name == "own" else "USD"
        values = TYPED | {"currency": currency, "amount": self.random.choice(("1", "2", "3"))}
        bills = Bills(self.workspace)
        wait(bills.pay(wait(bills.add(EMPTY_FORM, values)).id))

    def void(self):
        bills = Bills(self.workspace)
        billed = {each.arguments.get("bill_id") for each in self.waiting()}
        for bill in [b for b in wait(bills.listed()) if b.id in billed and b.status in PAYABLE][:1]:
            wait(bills.change(bill.id, {"amount": str(bill.amount.decimal + 1)}))

    def later(self):
        if shown := self._open_any(self.waiting()):
            click(shown, "Later")

    def open_decided(self):
        if shown := self._open_any(wait(RequestList(self.workspace).decided(limit=10))):
            click(shown, "Close")

    def edit(self):
        if shown := self._open_any(
            [r for r in self.waiting() if "amount" in r.arguments and r.kind == "approval"]
        ):
            click(shown, "Edit…")
            amount = shown.request.review.amount.minor // 100 + 1
            control(dialog(EditDialog), "Amount", QLineEdit).setText(str(amount))
            click(dialog(), "Review changes")
            self._closes(shown)

    def decide(self, requests=None):
        if not (shown := self._open_any(requests or self.waiting())):
            return
        if not isinstance(shown, ApprovalDialog):
            control(shown, "Your answer").setText("2")
            click(shown, "Answer")
        elif requests or self.random.random() < 0.3:
            click(shown, "Decline")
        else:
            for tick in filter(QCheckBox.isVisible, shown.findChildren(QCheckBox)):
                tick.setChecked(True)
            click(shown, shown.approve_button.accessibleName())
        self._closes(shown)

    def expire(self):
        shown = self._open_any(self.waiting())
        self.clock.now_ms += self.random.choice((3, 8)) * DAY_MS
        wait(Inbox(self.workspace).record_expiries())
        if shown:
            shown.reject()

    def switch(self):
        self._settle(
            wait(self.window.open_workspace("own" if self.workspace.name != "own" else "practice"))
        )

    def restart(self):
        name = self.workspace.name if self.window else "own"
        if self.window:
            wait(self.window.aclose())
            self.window.deleteLater()
        self.window = self.open_window(workspace=name, clock=self.clock)
        self._settle(self.window.context)

    def close_all(self):
        def is_clear():
            if modal := QApplication.activeModalWidget():
                modal.reject()
            return not modal and self.window.view.requests.dialog is None

        self.waiting()  # A read lets what follows a decision arrive.
        until(is_clear)

    def _settle(self, _):
        self.window.view.requests.opens_by_itself = False
        self.close_all()

    def _open_any(self, requests):
        if not requests:
            return None
        wanted = self.random.choice(requests).id
        self.window.context.open_request(wanted)

        def is_shown():
            modal = QApplication.activeModalWidget()
            if isinstance(modal, RequestDialog) and modal.request.id == wanted:
                return modal
            if modal:  # What followed an earlier decision.
                modal.reject()
                self.window.context.open_request(wanted)
            return None

        return until(is_shown)

    def _closes(self, shown):
        until(lambda: self.window.view.requests.dialog is not shown)


@pytest.mark.long
@pytest.mark.timeout(180 + STEPS)
def test_no_walk_raises_or_strands_a_request(open_window, tmp_path):
    walk = Walk(open_window, Random(os.environ.get("WALK_SEED", "1")))
    wait(Routine(walk.workspace, tmp_path).open_account())
    steps = [walk.ask, walk.pay_bill, walk.decide] * 3 + [walk.later, walk.void, walk.edit] * 2
    steps += [walk.open_decided, walk.open_decided, walk.expire, walk.switch, walk.restart]
    # From a shuffled deck, so that a short walk has every kind of step.
    deck = [step for _ in range(STEPS) for step in walk.random.sample(steps, len(steps))]
    for step in deck[:STEPS]:
        step()
        walk.close_all()
    for _ in range(2):
        while waiting := walk.waiting():
            walk.decide(waiting)
            walk.close_all()
        walk.switch()
    assert walk.waiting() == []
