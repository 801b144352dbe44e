"""The checks of a payment. They read the history alone, so no model has a say in them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from hitl_desktop.bank.accounts import match_account
from hitl_desktop.bank.bills.tables import BillRow
from hitl_desktop.bank.payees import lookalikes, with_accounts
from hitl_desktop.bank.payments.bank_days import is_bank_day
from hitl_desktop.bank.payments.duplicates import SAME_PERIOD, duplicate_findings, unsure_findings
from hitl_desktop.bank.payments.funds import shortfall
from hitl_desktop.bank.payments.history import History, Record, payment_of, record_of
from hitl_desktop.bank.payments.orders import OPEN, Order
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.sepa import converted
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.iban import compact, grouped
from hitl_desktop.core.money import Money
from hitl_desktop.core.phrases import Phrase
from hitl_desktop.core.reference import bare_words, same_payee
from hitl_desktop.core.review import Finding

UNUSUAL_FACTOR = 3
_RECENT_PAYMENTS = 12


def check(history: History, payment: Payment, order: Order | None = None) -> list[Finding]:
    """Run when a request is made, shown and approved, and when its `order` is shown or exported."""
    own_ids = {f"bill:{payment.bill_id}", order and record_of(order).id}
    earlier = [each for each in history.to_payee_of(payment) if each.id not in own_ids]
    # Anyone can send a bill that says "paid", and a cancelled order was perhaps a fraud's.
    meant = [each for each in earlier if each.state in (*OPEN, "paid")]
    bill, today = history.bills.get(payment.bill_id), order.day if order else history.today
    known = (
        today,
        payment.due,
        payment.execution_date,
        local_date(bill.created_ms) if bill else None,
    )
    since = min(filter(None, known))
    return [
        *(_about_the_bill(payment, bill) if bill else ()),
        *_about_the_account(history, payment, meant),
        *duplicate_findings(payment, list(_rivals(history, payment, earlier)), since),
        *unsure_findings(payment, history.perhaps_to_payee_of(payment), since),
        *_about_returns(payment, earlier),
        *(_about_the_amount(payment, meant) if payment.bill_id else ()),
        *_about_the_money(history, payment, order),
        *(() if order else _about_the_day(payment, history.today)),
    ]


def check_bill(history: History, bill: BillRow) -> list[Finding]:
    """The dangers of a bill that nobody has asked to pay yet."""
    is_real = all(each.kind == "real" for each in history.accounts.values())
    payment = payment_of(bill).model_copy(update={"payer": "" if is_real else None})
    return [each for each in check(history, payment) if each.level == "danger"]


def check_order(history: History, order: Order) -> list[Finding]:
    """What the person should know of an order now, without the notes."""
    if order.state in OPEN:
        payment = history.completed(record_of(order)).payment
        return [each for each in check(history, payment, order) if each.level != "note"]
    return list(_paid_twice(history, order)) if order.state == "paid" else []


def _paid_twice(history: History, order: Order) -> Iterator[Finding]:
    def twice(key: str, record: str, **more: int) -> Finding:
        amount, name = order.payment.amount, order.payment.to_name
        found = Finding.of(key, "danger", record, amount=amount, name=name, **more)
        return replace(found, advice=Phrase("advice.ask_back"))

    if order.times_paid > 1:
        record = f"transaction:{order.matched('paid')[-1].entry_id}"
        yield twice("duplicate_debit", record, times=order.times_paid)
    for other in history.orders if order.row.bill_id else ():
        is_same_bill = other.payment.bill_id == order.payment.bill_id
        if is_same_bill and other.state == "paid" and other.row.id != order.row.id:
            yield twice("duplicate_debit.orders", record_of(other).id)


def _rivals(history: History, payment: Payment, earlier: Sequence[Record]) -> Iterator[Record]:
    """What may pay the same debt. A schedule's own instalments are each for another period."""

    def is_apart(other: Payment) -> bool:
        """Two standing orders with references of their own, as for two children's lessons."""
        both = payment.schedule_id and other.every and payment.memo and other.memo
        return bool(both) and bare_words(payment.memo) != bare_words(other.memo)

    for record in earlier:
        schedule = history.instalments.get(record.id)
        if not schedule or not (schedule.row.id == payment.schedule_id or is_apart(schedule.terms)):
            yield record
    day = payment.execution_date or history.today
    is_new_series = payment.every and not payment.schedule_id
    for record in history.scheduled_near(payment):
        is_near = abs(record.day - day) < SAME_PERIOD
        is_rival = is_near or (is_new_series if record.payment.every else record.payment.bill_id)
        if is_rival and not is_apart(record.payment):
            yield record


def _about_the_day(payment: Payment, today: date) -> Iterator[Finding]:
    day, due = payment.execution_date, payment.due
    if day is None:
        return
    if day < today and (payment.schedule_id or payment.bill_id):
        yield Finding.of("late", "note", day=day)
    elif day < today:
        yield Finding.of("day_passed", "note")
    elif payment.is_real and not payment.every and not is_bank_day(day, payment):
        yield Finding.of("closed_day", "note", day=day)
    if due and day > max(due, today) and not payment.schedule_id:
        yield Finding.of("after_due_date", "warning", due=due)


def disagreements(bill: BillRow, account: str) -> list[Finding]:
    """It stays after the person has chosen a value, since the file may be a forgery."""
    if not (warnings := bill.reading["warnings"]):
        return []
    finding = Finding.of("file_disagrees", "danger", f"bill:{bill.id}", warnings=tuple(warnings))
    in_file = [each["value"] for each in bill.reading["proposals"].get("iban", ())]
    others = [each for each in in_file if each != account] if account and len(in_file) > 1 else []
    return [
        with_accounts(finding, others[-1], account) if others else with_accounts(finding, "", "")
    ]


def _about_the_bill(payment: Payment, bill: BillRow) -> Iterator[Finding]:
    yield from disagreements(bill, payment.to_number)
    whole = converted(payment.model_copy(update={"to_name": bill.payee, "memo": bill.reference}))
    names, references = (bill.payee, whole.to_name), (bill.reference, whole.memo)
    if payment.to_name not in names or payment.memo not in references:
        yield Finding.of("shortened", "note", f"bill:{bill.id}")


def _about_the_account(
    history: History, payment: Payment, meant: Sequence[Record]
) -> Iterator[Finding]:
    name, number, known = payment.to_name, payment.to_number, history.known_accounts
    by_name = [each.payment for each in meant if same_payee(name, each.payment.to_name)]
    saved = [each for each, holder in history.saved_accounts.items() if same_payee(name, holder)]
    used = saved + [each.to_number for each in by_name if each.to_number]
    is_own = any(each.number == number for each in history.accounts.values())
    if used and used[-1] != number and not is_own and (by_name or number not in saved):
        last = used[-1]
        changed = Finding.of(
            "iban_changed", "danger", f"account:{last}", name=name, number=grouped(last)
        )
        yield with_accounts(changed, last, number)
    if not (is_own or any(each.payment.to_number == number for each in meant)):
        yield from lookalikes(number, known)[:1]
    if payment.bill_id and not (by_name or saved):
        holder = known.get(number, "")
        key = "new_payee.known_account" if holder else "new_payee"
        yield Finding.of(key, "note", name=name, holder=holder)
    if payment.is_real and compact(name) == number:
        yield Finding.of("no_name", "note")


def _about_returns(payment: Payment, earlier: Sequence[Record]) -> Iterator[Finding]:
    to_account = (each for each in earlier if each.payment.to_number == payment.to_number)
    for last in [each for each in to_account if each.state in ("paid", "returned")][-1:]:
        if last.state == "returned":
            yield Finding.of(
                "returned", "warning", last.id, day=last.day, reason=last.return_reason or ""
            )


def _about_the_amount(payment: Payment, meant: Sequence[Record]) -> Iterator[Finding]:
    amounts = [r.payment.amount_minor for r in meant if r.payment.currency == payment.currency]
    if recent := sorted(amounts[-_RECENT_PAYMENTS:]):
        usual = Money(recent[(len(recent) - 1) // 2], payment.currency)
        if payment.amount_minor > UNUSUAL_FACTOR * usual.minor:
            yield Finding.of("unusual_amount", "warning", usual=usual, name=payment.to_name)


def _about_the_money(history: History, payment: Payment, order: Order | None) -> Iterator[Finding]:
    source = match_account(list(history.accounts.values()), payment.from_name)
    restored = history.restored
    if restored.has_gap and not (source and source.id in restored.covered):
        days = tuple(Phrase("money.days", first=e.first, last=e.last) for e in restored.gaps)
        yield Finding.of("restored", "warning", account=payment.from_name, days=days)
    if source and source.currency != payment.currency:
        record = f"account:{source.number}"
        yield Finding.of("converted", "note", record, account=source.name, currency=source.currency)
    elif source and (short := shortfall(history, payment, order)):
        yield Finding("low_balance", "warning", short.text, f"account:{source.number}")
