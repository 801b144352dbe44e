"""A forgetful person pays bills through the app, and a separate bank says what really happened."""

from collections import Counter, namedtuple
from contextlib import AsyncExitStack
from datetime import timedelta

from hitl_desktop.app import backups
from hitl_desktop.bank.bills.standing import all_bills
from hitl_desktop.bank.bills.store import EMPTY_FORM
from hitl_desktop.engine.approvals import requests
from hitl_desktop.engine.services.inbox import Inbox
from tests.simulation.bank import Bank, Booking, Debt
from tests.support.billing import Routine
from tests.support.harness import open_app

_PAYEES = (("Müller & Söhne GmbH", "DE89370400440532013000"), ("Acme BV", "NL91ABNA0417164300"))
_AWAY_FROM_THE_APP = ("pay_by_hand", "strangers_debit", "bank_books", "bank_returns", "back_up")
_MONTHS = ("January", "December", "March", "April")
# With nothing but its amount to go by, a later payment cannot be told from the next month's.
_BARE_FOR = timedelta(20)

_Bill = namedtuple("_Bill", "id status")


class Household:
    def __init__(self, folder, clock, pick, note):
        self.folder, self.clock, self.pick, self.note = folder, clock, pick, note
        self.bank, self.seen = Bank(pick(("camt", "camt", "csv"))), Counter()
        self.debts, self.debt_of = [], {}
        """`debt_of` is by the id of a bill, a request's conversation or an order."""
        self.warned, self.imports, self.backup = set(), {}, None
        self.has_judged = False
        self.open_app = AsyncExitStack()

    async def play(self, steps):
        async with self.open_app:
            await self._start()
            await self._look()
            for _ in range(steps):
                step = self.pick(self._possible_steps())
                self.note(f"{step.__name__} on {self.own.day()}")
                await step()
                self.seen.update((step.__name__.replace("_", " "), "steps"))
                if step.__name__ not in _AWAY_FROM_THE_APP:
                    await self._look()
            assert (await self.app.audit.verify()).problem is None

    def _possible_steps(self):
        is_open = [each for each in self.orders if each.status == "prepared"]
        unexported = [each for each in is_open if not each.exported_at]
        is_behind = len(self.bank.bookings) > len(self._imported())
        weights = {
            self.new_bill: 1 if self.debts else 100,
            self.second_copy: bool(self.debts),
            self.pay_bill: 6 * bool(self._payable()),
            self.transfer: 2 * bool(self._transferable()),
            self.approve: 10 * bool(self.pending),
            self.export: 10 * bool(unexported) + bool(is_open),
            self.cancel: 2 * bool(is_open),
            self.pay_by_hand: bool(self._transferable()),
            self.strangers_debit: bool(is_open),
            self.bank_books: 8 * bool(self.bank.queue),
            self.bank_returns: 2 * bool(self.bank.standing()),
            self.import_statement: 8 * is_behind,
            self.undo_import: bool(self.imports),
            self.answer: 3 * any(each.unclear_matches for each in self.orders),
            self.reopen: any(each.status == "paid" for each in self.orders),
            self.back_up: self.backup is None,
            self.restore: self.backup is not None,
            self.wait: 1,
        }
        return [step for step, weight in weights.items() for _ in range(weight)]

    async def new_bill(self):
        count = len(self.debts)
        number, reference = self.pick(
            [
                (f"RE-{count}7", f"Kunde 7 RE-{count}7"),
                (f"RE-{count}7", f"Order {count}55"),
                ("", str(12 + count)),
                ("", f"{_MONTHS[count % 4]}{' again' * (count // 4)}"),
                ("", ""),
            ]
        )
        # The bank's rows could not tell two bare debts of one amount apart, and nor could anyone.
        amount = self.pick(("50.00", "119.00")) if reference and count < 4 else f"{60 + count}.00"
        self.debts.append(Debt(*self.pick(_PAYEES), amount, number, reference, self.own.day()))
        await self._add_bill(self.debts[-1])

    async def second_copy(self):
        debt = self.pick(self.debts)
        reminder = {"number": f"M{len(self.debt_of)}", "reference": f"Reminder {debt.number}"}
        await self._add_bill(debt, **self.pick([{}, reminder] if debt.number else [{}]))

    async def pay_bill(self):
        bill = self.pick(self._payable())
        self.debt_of[(await self.own.bills.pay(bill.id)).conversation] = self.debt_of[bill.id]

    async def transfer(self):
        debt = self.pick(self._transferable())
        request = await self.own.transfer(debt.amount, debt.iban, memo=debt.reference)
        self.debt_of[request.conversation] = debt

    async def approve(self):
        """The person approves whatever is shown, so only the findings stand in the way."""
        request = await Inbox(self.app.workspace).request(self.pick(self.pending))
        self.note(f"  {request.details} {request.findings}")
        run = await self.app.approve(request.id, request.fingerprint)
        self.seen["asked anew"] += bool(run.pending)
        known = {each.id for each in self.orders}
        for order in [each for each in await self.own.payments.listed() if each.id not in known]:
            debt = self.debt_of[order.id] = self.debt_of[request.conversation]
            if _tells_of_a_duplicate(request.findings):
                self.warned.add(order.id)
                assert self._has_like(order, debt), "Nothing like it was ever paid."
            else:
                self.seen["approved with no finding"] += 1

    async def export(self):
        is_open = [each for each in self.orders if each.status == "prepared"]
        order = self.pick(is_open + 3 * [each for each in is_open if not each.exported_at])
        debt, form = self.debt_of[order.id], self.pick(("pain.001", "details"))
        made = await self.own.payments.export([order.id], form)
        self.note(f"  {order.id} {order.reference!r} as {form}: {made.findings}")

        assert made.warnings or order.id not in debt.handed, "A second export was not told."
        if self._others_for(debt, order):
            self.seen["debt handed over again"] += 1
            assert order.id in self.warned or _tells_of_a_duplicate(made.findings[order.id])
        debt.handed.add(order.id)
        if form == "pain.001":
            self.bank.upload(made.data, order.id, debt)
        else:
            typed = (debt.payee, order.iban, str(order.amount.decimal), order.reference)
            self.bank.queue.append(Booking(*typed, debt=debt, order=order.id))

    async def cancel(self):
        await self.own.payments.cancel(
            self.pick([o for o in self.orders if o.status == "prepared"]).id
        )

    async def pay_by_hand(self):
        debt = self.pick(self._transferable())
        self.bank.queue.append(
            Booking(debt.payee, debt.iban, debt.amount, debt.reference, debt=debt)
        )
        await self.bank_books()

    async def strangers_debit(self):
        order = self.pick(self.orders)
        memo = self.pick((f"Card 28.{order.reference}.2026", f"Membership {order.reference}"))
        self.bank.queue.append(Booking("Fitness First", "", str(order.amount.decimal), memo))

    async def bank_books(self):
        self.bank.book(self.own.day())

    async def bank_returns(self):
        self.bank.send_back(self.pick(self.bank.standing()), self.own.day())

    async def import_statement(self):
        import_id = await self.own.import_file(self.bank.statement())
        self.imports[import_id] = len(self.bank.bookings)
        self.note(f"  {self.bank.bookings}")

    async def undo_import(self):
        import_id = self.pick(list(self.imports))
        await self.own.statements.undo(import_id)
        del self.imports[import_id]

    async def answer(self):
        """Truthfully: a row is the order's if the bank booked it for that order's debt."""
        order = self.pick([each for each in self.orders if each.unclear_matches])
        mine = {(b.day, b.memo) for b in self.bank.standing() if b.order == order.id}
        named = (m for m in order.unclear_matches if "fitness" not in m.counterparty.lower())
        chosen = next((m.transaction for m in named if (m.date, m.memo) in mine), None)
        await self.own.payments.answer_match(order.id, chosen)
        self.has_judged = True

    async def reopen(self):
        await self.own.payments.reopen(self.pick([o for o in self.orders if o.status == "paid"]).id)
        self.has_judged = True

    async def back_up(self):
        await backups.back_up(self.app.workspace.options, self.folder / "backup")
        self.backup = dict(self.imports)

    async def restore(self):
        await self.open_app.aclose()
        await backups.restore(self.app.workspace.options, self.folder / "backup")
        self.imports, self.backup = self.backup, None
        await self._start()

    async def wait(self):
        self.own.wait(self.pick((1, 2, 9, 31)))

    async def _look(self):
        def read(t):
            """Without their findings, which are slow to make and count only at an approval."""
            bills = [_Bill(each.row.id, each.status) for each in all_bills(t.session, t.now_ms)]
            waiting = requests.waiting(t.session)
            return bills, [e.id for e in waiting if requests.status_at(e, t.now_ms) == "pending"]

        self.bills, self.pending = await self.app.workspace.read(read)
        self.orders, imported = await self.own.payments.listed(), self._imported()
        for bill in self.bills:
            if bill.status == "paid":
                self.seen["paid bill"] += 1
                assert any(b.debt is self.debt_of[bill.id] and not b.undoes for b in imported)
        undone = {each.undoes for each in imported}
        for order in self.orders:
            by_id = [b for b in imported if b.end_to_end == order.end_to_end_id and not b.undoes]
            debt = self.debt_of[order.id]
            debits = [b for b in imported if b.debt is debt and not b.undoes]
            if order.status == "returned":
                self.seen["returned order"] += 1
                assert any(each in undone for each in debits)
            if by_id and self.bank.file_format == "camt" and not self.has_judged:
                if by_id[0] not in undone:
                    assert order.status == "paid" or len(debits) > 1
                elif len(debits) == 1:
                    assert order.status == "returned"

    def _others_for(self, debt, order):
        """Whether the bank has or had more for this debt than came back, by what the app knows."""
        rows = [each for each in self._imported() if each.debt is debt and each.order != order.id]
        returns = sum(bool(each.undoes) for each in rows)
        # A statement may not tell which of two like payments it shows, so they are only counted.
        return max(len(debt.handed - {order.id}), len(rows) - returns) > returns

    def _has_like(self, order, debt):
        """Whether a duplicate finding can have a cause, so that flagging everything would fail."""
        if order.payee.replace(" ", "") == order.iban and any(
            each.amount == debt.amount for each in self._imported()
        ):
            return True  # A statement with only names cannot rule out an account with none.
        ordered = [d for key, d in self.debt_of.items() if key[:4] == "pay_" and key != order.id]
        earlier = ordered + [each.debt for each in self.bank.bookings if each.debt]
        return any((d.iban, d.amount) == (debt.iban, debt.amount) for d in earlier)

    def _imported(self):
        return self.bank.bookings[: max(self.imports.values(), default=0)]

    def _payable(self):
        return [each for each in self.bills if each.status in ("due", "overdue")]

    def _transferable(self):
        return [d for d in self.debts if d.reference or self.own.day() - d.born < _BARE_FOR]

    async def _add_bill(self, debt, **changes):
        values = {
            key: getattr(debt, key) for key in ("payee", "iban", "amount", "number", "reference")
        }
        values |= {"currency": "EUR", "due": str(debt.born + timedelta(14)), **changes}
        self.note(f"  {values}")
        self.debt_of[(await self.own.bills.add(EMPTY_FORM, values)).id] = debt

    async def _start(self):
        opening = open_app(self.folder, workspace="own", clock=self.clock, keeps_backups=False)
        self.app = await self.open_app.enter_async_context(opening)
        self.own = Routine(self.app.workspace, self.folder)


def _tells_of_a_duplicate(findings):
    return any(each.code.startswith("duplicate_") for each in findings)
