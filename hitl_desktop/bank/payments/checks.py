"""The checks of a payment. They read the history alone, so no model has a say in them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from sqlmodel import Session

from hitl_desktop.bank.accounts import accounts_by_id, match_account
from hitl_desktop.bank.bills.standing import StoredBill, bills_by_id
from hitl_desktop.bank.payees import all_payees, lookalikes, saved_accounts, with_accounts
from hitl_desktop.bank.payments import history
from hitl_desktop.bank.payments.bank_days import is_bank_day
from hitl_desktop.bank.payments.bill_checks import about_the_bill
from hitl_desktop.bank.payments.duplicates import duplicate_findings, unsure_findings
from hitl_desktop.bank.payments.funds import shortfall
from hitl_desktop.bank.payments.history import Record, Restored, record_of
from hitl_desktop.bank.payments.matching import SAME_PERIOD, score, telling_kinds
from hitl_desktop.bank.payments.orders import OPEN, Order
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.core.account_ids import account_key, grouped
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.iban import compact
from hitl_desktop.core.money import Money
from hitl_desktop.core.phrases import Phrase
from hitl_desktop.core.reference import bare_words, names_payee, same_payee
from hitl_desktop.core.review import Finding
from hitl_desktop.engine.storage.memo import remembered

UNUSUAL_FACTOR = 3
_RECENT_PAYMENTS = 12
# Anyone can send a bill that says "paid", and a cancelled order was perhaps a fraud's.
_MEANT = (*OPEN, "paid")


@remembered
def check(
    session: Session, today: date, payment: Payment, order: Record | None = None
) -> Sequence[Finding]:
    """Run when a request is made, shown and approved, and when its `order` is shown or exported."""
    bill, own_ids = bills_by_id(session, today).get(payment.bill_id), {order and order.id}
    if bill and bill.balance.replaced_by:
        bill = bills_by_id(session, today)[bill.balance.replaced_by.id]
    own_ids.add(f"bill:{payment.bill_id}")
    theirs = history.to_payee(session, payment.to_name, payment.to_number)
    earlier = [each for each in theirs if each.id not in own_ids]
    meant = [each for each in earlier if each.state in _MEANT]
    added = local_date(bill.row.created_ms) if bill else None
    days = (order.day if order else today, payment.due, payment.execution_date, added)
    since, told, nameless = min(filter(None, days)), *_by_amount(session, today, payment, earlier)
    rivals = _rivals(session, today, payment, sorted(earlier + told, key=lambda each: each.day))
    other_parts = _other_parts(bill, payment, order) if bill else set()
    return [
        *(about_the_bill(session, bill, payment, order) if bill else ()),
        *_about_the_account(session, payment, meant),
        *duplicate_findings(
            payment, [each for each in rivals if each.id not in other_parts], since
        ),
        *unsure_findings(payment, nameless, since),
        *_about_returns(payment, earlier),
        *(_about_the_amount(payment, meant) if payment.bill_id else ()),
        *_about_the_money(session, today, payment, order),
        *(() if order else _about_the_day(payment, today)),
    ]


def check_bill(session: Session, bill: StoredBill) -> list[Finding]:
    """The dangers of a bill that nobody has asked to pay yet."""
    is_real = all(each.kind == "real" for each in accounts_by_id(session).values())
    terms = {"payer": "" if is_real else None, "amount_minor": bill.coming[0][1], "due": bill.due}
    found = check(session, bill.today, bill.payment.model_copy(update=terms))
    return [each for each in found if each.level == "danger"]


def check_order(session: Session, today: date, order: Order) -> list[Finding]:
    """What the person should know of an order now, without the notes."""
    if order.shown_state == "prepared":
        record = history.completed(session, record_of(order))
        return [e for e in check(session, today, record.payment, record) if e.level != "note"]
    return list(_paid_twice(session, today, order)) if order.state == "paid" else []


def was_paid_before(session: Session, payment: Payment) -> bool:
    """Whether a statement, or the person, says that money went to this very account or name."""
    key, theirs = (
        account_key(payment.to_number),
        history.to_payee(session, payment.to_name, payment.to_number),
    )
    paid = (each.payment for each in theirs if each.state == "paid")
    return any(not key or account_key(each.to_number) == key for each in paid)


def _other_parts(bill: StoredBill, payment: Payment, order: Record | None) -> set[str]:
    """Payments towards one bill repeat nothing while they stay within what it asks for."""
    left = bill.balance.unprepared - (0 if order or payment.schedule_id else payment.amount_minor)
    return {each.record for each in bill.balance.parts} if left >= 0 else set()


def _by_amount(
    session: Session, today: date, payment: Payment, earlier: Sequence[Record]
) -> tuple[list[Record], list[Record]]:
    """Rows that its reference tells of, and those that a payee with no known name may have had."""
    names = history.names_of(session, payment.to_name, payment.to_number)
    is_nameless = all(compact(each) == compact(grouped(payment.to_number)) for each in names)
    if not (is_nameless or telling_kinds(payment)):
        return [], []
    known = {each.id for each in earlier}
    rows = [each for each in history.of_amount(session, payment, today) if each.id not in known]
    told = [e for e in rows if score(payment, e.payment).has("checked_reference", "long_reference")]
    return told, [e for e in rows if is_nameless and not e.payment.to_number and e not in told]


def _paid_twice(session: Session, today: date, order: Order) -> Iterator[Finding]:
    def twice(key: str, record: str, **more: int) -> Finding:
        amount, name = order.payment.amount, order.payment.to_name
        found = Finding.of(key, "danger", record, amount=amount, name=name, **more)
        return replace(found, advice=Phrase("advice.ask_back"))

    if order.times_paid > 1:
        record = f"transaction:{order.matched('paid')[-1].entry_id}"
        yield twice("duplicate_debit", record, times=order.times_paid)
    bill = bills_by_id(session, today).get(order.row.bill_id)
    paid = [each for each in bill.balance.parts if each.is_paid] if bill else []
    if bill and sum(each.minor for each in paid) > bill.balance.total:
        others = (each.record for each in paid if each.record != record_of(order).id)
        yield from (twice("duplicate_debit.orders", each) for each in others)


def _rivals(
    session: Session, today: date, payment: Payment, earlier: Sequence[Record]
) -> Iterator[Record]:
    """What may pay the same debt. A schedule's own instalments are each for another period."""

    def is_apart(other: Payment) -> bool:
        """Two standing orders with references of their own, as for two children's lessons."""
        both = payment.schedule_id and other.every and payment.memo and other.memo
        return bool(both) and bare_words(payment.memo) != bare_words(other.memo)

    made_by = history.instalments(session)
    for record in earlier:
        schedule = made_by.get(record.id)
        if not schedule or not (schedule.row.id == payment.schedule_id or is_apart(schedule.terms)):
            yield record
    day = payment.execution_date or today
    is_new_series = payment.every and not payment.schedule_id
    for record in history.scheduled_near(session, payment, today):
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


def _about_the_account(
    session: Session, payment: Payment, meant: Sequence[Record]
) -> Iterator[Finding]:
    name, number, key = payment.to_name, payment.to_number, account_key(payment.to_number)
    parties = list({(e.payment.to_name, e.payment.to_number): 0 for e in reversed(meant)})[::-1]
    by_name = [its for their_name, its in parties if same_payee(name, their_name)]
    saved = _saved_numbers(session, name)
    used = [each for each in saved + by_name if each]
    is_own = bool(number) and match_account(accounts_by_id(session).values(), number) is not None
    if number and not is_own:
        is_saved = key in map(account_key, saved)
        if used and account_key(used[-1]) != key and (by_name or not is_saved):
            values = {"name": name, "number": grouped(used[-1])}
            changed = Finding.of("iban_changed", "danger", f"account:{used[-1]}", **values)
            yield with_accounts(changed, used[-1], number)
        # Many statements leave numbers out, so only the app's own records show that there was none.
        elif not used and (
            saved or any(e.payment.is_real and not e.payment.to_number for e in meant)
        ):
            changed = Finding.of("iban_changed.from_name", "danger", "account:", name=name)
            yield with_accounts(changed, "", number)
        elif not used and (billed := history.billed_before(session, payment)):
            values = {"name": name, "number": grouped(billed)}
            changed = Finding.of("iban_changed.billed", "danger", f"account:{billed}", **values)
            yield with_accounts(changed, billed, number)
        if not any(account_key(its) == key for _, its in parties):
            yield from _lookalikes(session, number)
    is_known = by_name or saved or any(not its and names_payee(n, name) for n, its in parties)
    if (payment.bill_id or not number) and not is_known:
        holder = history.known_accounts(session).get(number, "")
        code = "new_payee.known_account" if holder else "new_payee"
        yield Finding.of(code, "note", name=name, holder=holder)
    if payment.is_real and compact(name) == compact(grouped(number)):
        yield Finding.of("no_name", "note")


@remembered
def _saved_numbers(session: Session, name: str) -> list[str]:
    """With an empty one for a payee who is saved by name alone."""
    saved = [
        *saved_accounts(session).items(),
        *(("", e.name) for e in all_payees(session) if not e.number),
    ]
    return [number for number, holder in saved if same_payee(name, holder)]


@remembered
def _lookalikes(session: Session, number: str) -> list[Finding]:
    return lookalikes(number, history.known_accounts(session))[:1]


def _about_returns(payment: Payment, earlier: Sequence[Record]) -> Iterator[Finding]:
    key, ended = account_key(payment.to_number), ("paid", "returned")
    to_account = (e for e in reversed(earlier) if account_key(e.payment.to_number) == key)
    last = next((each for each in to_account if each.state in ended), None)
    if last and last.state == "returned":
        reason = last.return_reason or ""
        yield Finding.of("returned", "warning", last.id, day=last.day, reason=reason)


def _about_the_amount(payment: Payment, meant: Sequence[Record]) -> Iterator[Finding]:
    others = (each.payment for each in meant if each.payment.bill_id != payment.bill_id)
    amounts = [each.amount_minor for each in others if each.currency == payment.currency]
    if recent := sorted(amounts[-_RECENT_PAYMENTS:]):
        usual = Money(recent[(len(recent) - 1) // 2], payment.currency)
        if payment.amount_minor > UNUSUAL_FACTOR * usual.minor:
            yield Finding.of("unusual_amount", "warning", usual=usual, name=payment.to_name)


def _about_the_money(
    session: Session, today: date, payment: Payment, order: Record | None
) -> Iterator[Finding]:
    source = match_account(accounts_by_id(session).values(), payment.from_name)
    restored = Restored.load(session)
    if restored.has_gap and not (source and source.id in restored.covered):
        days = tuple(Phrase("money.days", first=e.first, last=e.last) for e in restored.gaps)
        yield Finding.of("restored", "warning", account=payment.from_name, days=days)
    if source and source.currency != payment.currency:
        record = f"account:{source.number}"
        yield Finding.of("converted", "note", record, account=source.name, currency=source.currency)
    elif short := shortfall(session, today, [payment], order.id if order else None):
        yield short.finding
