"""Seeded histories of part payments, credits and pay runs, beside a separate model of each debt."""

import asyncio
from collections import Counter

import pytest

from hitl_desktop.bank.bills.store import EMPTY_FORM
from hitl_desktop.core.money import Money
from tests.simulation.debts import PAYEES, Debt, Payment, written
from tests.simulation.seeds import MOST_HISTORIES, play_histories
from tests.support.billing import MY_IBAN, MY_NAME, Routine
from tests.support.harness import MovableClock, open_app

START = "2027-01-04"
MUST_REACH = {
    *("pay a part", "credit", "pay run", "unticked", "confirm", "cancel", "pay by hand"),
    *("import rows", "undo import", "answered", "settled", *PAYEES),
}


async def add_bill(own, currency, payee, amount, number, mark=None, reference=""):
    values = {"payee": payee, "iban": PAYEES[currency][payee], "amount": amount}
    values |= {"currency": currency, "number": number, "reference": reference or number}
    return await own.bills.add(EMPTY_FORM, values, mark)


async def make_template(folder, currency):
    """Each payee has been paid once, so that their next bills are routine."""
    async with open_app(folder, workspace="own", clock=MovableClock("2026-10-01")) as app:
        own = Routine(app.workspace, folder)
        await own.import_csv(["2026-09-30,Bakery,-3.00,"], currency)
        if currency == "EUR":
            await own.payments.set_payer(MY_NAME, MY_IBAN)
        for number, payee in enumerate(PAYEES[currency]):
            bill = await add_bill(own, currency, payee, "300.00", f"OLD-100{number}")
            order = await own.approve((await own.bills.pay(bill.id)).pending[0])
            await own.payments.confirm(order.id)


class History:
    def __init__(self, own, currency, random, note):
        self.own, self.currency, self.random, self.note = own, currency, random, note
        self.debts, self.imports, self.seen = {}, [], Counter([currency])
        self.small_change = random.sample(range(1, 100), 99)

    async def play(self):
        for _ in range(self.random.choice((6, 9, 14))):
            step = self.random.choice(self._possible_steps())
            self.note(f"{step.__name__} on {self.own.day()}")
            await step()
            self.seen.update((step.__name__.replace("_", " "), "steps"))
            await self._answer()
            shown = {each.id: each.outstanding.minor for each in await self.own.bills.listed()}
            assert {e: shown[e] for e in self.debts} == {
                bill_id: debt.outstanding for bill_id, debt in self.debts.items()
            }
        self.seen["settled"] += sum(not each.outstanding for each in self.debts.values())

    def _possible_steps(self):
        payable, unsent = self._payable(), self._unsent()
        weights = {
            self.new_bill: 100 if not self.debts else 4 if len(payable) < 2 else 1,
            self.pay: bool(payable),
            self.pay_a_part: 2 * bool(payable),
            self.pay_run: 4 * (len(payable) > 1),
            self.credit: bool(payable),
            self.pay_by_hand: bool(payable),
            self.give_to_the_bank: 3 * bool(unsent),
            self.confirm: 2 * bool(unsent),
            self.cancel: bool(unsent),
            self.import_rows: 4 * any(e.booked and not e.is_imported for e in self._payments()),
            self.undo_import: bool(self.imports),
            self.wait: 1,
        }
        return [step for step, weight in weights.items() for _ in range(weight)]

    def _payments(self):
        return [each for debt in self.debts.values() for each in debt.payments]

    def _payable(self):
        """Not where the rest equals an earlier part, as it can after an undone import."""
        left = {bill_id: debt.unprepared for bill_id, debt in self.debts.items()}
        parts = {bill_id: [e.cents for e in debt.payments] for bill_id, debt in self.debts.items()}
        return [e for e, cents in left.items() if cents > 0 and cents not in parts[e]]

    def _unsent(self):
        return [each for each in self._payments() if not each.booked]

    def _part_of(self, debt):
        """No two parts are alike, since nobody could then tell which row is which."""
        return min(
            self.random.randrange(debt.unprepared // 100 + 1) * 100 + self.small_change.pop(),
            debt.unprepared,
        )

    async def new_bill(self):
        payee, cents = (
            self.random.choice(list(PAYEES[self.currency])),
            self.random.randrange(5000, 80000),
        )
        debt = Debt(payee, f"INV-{4100 + 17 * len(self.debts)}", cents)
        self.note(debt)
        bill = await add_bill(self.own, self.currency, payee, written(cents), debt.number)
        self.debts[bill.id] = debt

    async def credit(self):
        debt = self.debts[self.random.choice(self._payable())]
        cents, number = self._part_of(debt), f"CN-{len(self.small_change)}"
        self.note((debt.number, cents))
        await add_bill(
            self.own, self.currency, debt.payee, written(cents), number, "credit_note", debt.number
        )
        debt.credited += cents

    async def pay(self):
        await self._approve_all(await self.own.bills.pay(self.random.choice(self._payable())))

    async def pay_a_part(self):
        bill_id = self.random.choice(self._payable())
        part = Money(self._part_of(self.debts[bill_id]), self.currency)
        await self._approve_all(await self.own.bills.pay(bill_id, amount=part.decimal), part.minor)

    async def pay_run(self):
        await self._approve_all(await self.own.bills.pay_several(self._payable()))

    async def _approve_all(self, run, part=None):
        """Each yes must make exactly the payments that its dialog had ticked."""
        while run.pending:
            request = run.pending[0]
            shown = request.details.get("payments", [request.details])
            ids = [each["bill_id"] for each in shown]
            without = self.random.sample(ids, self.random.randrange(len(ids)))
            self.seen.update(["shared dialog"] * (len(ids) > 1) + ["unticked"] * len(without))
            wanted = {e: part or self.debts[e].unprepared for e in ids if e not in without}
            self.note([(self.debts[bill_id].number, cents) for bill_id, cents in wanted.items()])
            known = {each.id for each in await self.own.payments.listed()}
            run = await self.own.assistant.approve(request.id, request.fingerprint, without=without)
            made = [each for each in await self.own.payments.listed() if each.id not in known]
            assert [(each.bill, each.amount.minor) for each in made] == list(wanted.items())
            for order in made:
                Payment(self.debts[order.bill], order.amount.minor, order.id)

    async def pay_by_hand(self):
        debt = self.debts[self.random.choice(self._payable())]
        self.note((debt.number, Payment(debt, self._part_of(debt), booked=self.own.day()).cents))

    async def give_to_the_bank(self):
        payment = self.random.choice(self._unsent())
        await self.own.payments.export([payment.order], "details")
        payment.booked = self.own.day()

    async def confirm(self):
        payment = self.random.choice(self._unsent())
        await self.own.payments.confirm(payment.order)
        payment.booked, payment.is_confirmed = self.own.day(), True

    async def cancel(self):
        payment = self.random.choice(self._unsent())
        await self.own.payments.cancel(payment.order)
        payment.debt.payments.remove(payment)

    async def import_rows(self):
        booked = sorted((e for e in self._payments() if e.booked), key=lambda each: each.booked)
        new = [each for each in booked if not each.is_imported]
        rows = [each.row for each in booked]
        self.note(rows)
        self.imports.append((await self.own.import_csv(rows, self.currency), new))
        for each in new:
            each.is_imported = True

    async def undo_import(self):
        import_id, payments = self.imports.pop()
        await self.own.statements.undo(import_id)
        for each in payments:
            each.is_imported = False

    async def wait(self):
        self.own.wait(self.random.choice((1, 3, 9)))

    async def _answer(self):
        """The person knows what each row was for."""
        matches = self.own.matches
        while questions := await matches.questions():
            asked, debt = questions[0], self.debts.get(questions[0].debt_id)
            own = (
                e
                for e in self._payments()
                if e.order == asked.debt_id or (e.debt is debt and not e.order)
            )
            meant = {(each.debt.number, -each.cents) for each in own if each.is_imported}
            right = [e.transaction for e in asked.rows if (e.memo, e.amount.minor) in meant]
            self.note(
                ("asked", asked.debt.memo, asked.debt_id, [e.amount for e in asked.rows], right)
            )
            await matches.answer(asked.debt_id, next(iter(right), None))
            self.seen["answered"] += 1


@pytest.mark.long
@pytest.mark.timeout(180 + 10 * MOST_HISTORIES)
def test_what_is_outstanding_is_always_what_a_separate_model_says(tmp_path):
    template, folder = tmp_path / "template", tmp_path / "history"
    for currency in PAYEES:
        asyncio.run(make_template(template / currency, currency))

    async def play(random, note):
        currency = random.choice(list(PAYEES))
        async with open_app(folder / currency, workspace="own", clock=MovableClock(START)) as app:
            history = History(Routine(app.workspace, folder), currency, random, note)
            await history.play()
            assert (await app.audit.verify()).problem is None
        return +history.seen

    play_histories(lambda *how: asyncio.run(play(*how)), template, folder, MUST_REACH)
