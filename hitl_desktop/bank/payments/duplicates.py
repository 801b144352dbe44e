"""Whether a payment would settle a debt that an earlier one settled, or may have."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from itertools import pairwise

from hitl_desktop.bank.payments.history import Record, RecordState
from hitl_desktop.bank.payments.matching import SAME_PERIOD, score
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.core.phrases import Phrase, Value, lines
from hitl_desktop.core.reference import is_creditor_reference, mentions, run_together
from hitl_desktop.core.review import Finding, Level

_SAME_WEEK = timedelta(4)
_MAX_SHOWN = 3
_MONTH_DAYS = range(25, 37)
_STILL_RUNNING = timedelta(100)
_MAX_DRIFT_PERCENT = 30
_UNCONFIRMED: tuple[RecordState, ...] = ("prepared", "exported", "cancelled", "lost")

_Likeness = tuple[Level, Callable[[], Finding]]


def duplicate_findings(payment: Payment, earlier: Sequence[Record], since: date) -> list[Finding]:
    """`earlier` went to the same payee, oldest first. The debt is known to date from `since`."""
    records = [each for each in earlier if each.state != "returned"]
    found = list(_paid_automatically(payment, records, since)) if payment.is_real else []
    told = {each.record for each in found}
    alike: dict[Level, list[Callable[[], Finding]]] = {"danger": [], "warning": []}
    for record in reversed(_in_its_period(payment, _may_repeat(payment, records))):
        if record.id not in told and (likeness := _compare(payment, record, since)):
            alike[likeness[0]].append(likeness[1])
            if len(alike["danger"]) == _MAX_SHOWN:
                break
    # Wording a finding costs more than finding it, so only those that are shown are worded.
    found += (word() for word in (alike["danger"] + alike["warning"])[:_MAX_SHOWN])
    return sorted(found, key=lambda each: each.level != "danger")[:_MAX_SHOWN]


def unsure_findings(payment: Payment, debits: Sequence[Record], since: date) -> list[Finding]:
    """`debits` have the same amount, and may or may not have gone to the same payee."""
    recent = [each for each in _in_its_period(payment, debits) if each.day > since - SAME_PERIOD]
    key = "duplicate_payment.unsure"
    return [
        _finding(key, "warning", each, payment, name=each.payment.to_name, day=each.day)
        for each in recent[-_MAX_SHOWN:]
    ]


def _may_repeat(payment: Payment, records: Sequence[Record]) -> list[Record]:
    """A quick sieve before the score: the amount, the bill or an invoice's number is there."""
    minor, text = (
        payment.amount_minor,
        run_together(f"{payment.invoice_number or ''} {payment.memo}"),
    )
    number = run_together(payment.invoice_number or "")
    return [
        each
        for each in records
        if (past := each.payment).amount_minor == minor
        or (past.bill_id and (past.bill_id == payment.bill_id or _has_number(text, past)))
        or (number and number in run_together(past.to_name) + run_together(past.memo))
    ]


def _has_number(text: str, past: Payment) -> bool:
    return bool(past.invoice_number) and run_together(past.invoice_number) in text


def _in_its_period(payment: Payment, records: Sequence[Record]) -> list[Record]:
    """A standing order is meant to repeat, so only what lies near one date can be the same debt."""
    if payment.every is None or payment.execution_date is None:
        return list(records)
    day, near = payment.execution_date, _SAME_WEEK if payment.every == "week" else SAME_PERIOD
    return [r for r in records if r.state == "scheduled" or abs(r.day - day) < near]


def _finding(key: str, level: Level, record: Record, payment: Payment, **values: Value) -> Finding:
    def described(each: Payment) -> Phrase:
        return lines([Phrase("amount", amount=each.amount) if each.amount_minor else "", each.memo])

    return replace(
        Finding.of(key, level, record.id, **values),
        advice=Phrase("advice.change_at_bank" if record.automatic else "advice.look_first"),
        earlier=described(record.payment),
        now=described(payment),
    )


def _compare(payment: Payment, record: Record, since: date) -> _Likeness | None:
    def found(key: str, level: Level, **values: Value) -> _Likeness:
        was = partial(Phrase, f"was.{record.state}", day=record.day)
        return level, lambda: _finding(key, level, record, payment, was=was(), **values)

    past = record.payment
    likeness = score(payment, past)
    if likeness.has("invoice", "short_invoice"):
        if number := past.invoice_number or payment.invoice_number:
            return found("duplicate_invoice", "danger", number=number)
        return found("duplicate_invoice.bill", "danger")
    if not likeness.has("amount"):
        return None
    same_reference = likeness.has("reference") or mentions(payment.memo, past.memo)
    if level := _level(payment, record, since, same_reference=same_reference):
        return found(
            "duplicate_payment.reference" if same_reference else "duplicate_payment", level
        )
    return None


def _level(payment: Payment, record: Record, since: date, *, same_reference: bool) -> Level | None:
    """How likely an earlier payment of the same amount is to be for the same debt."""
    past = record.payment
    is_recent, is_other_period = record.day > since - SAME_PERIOD, False
    if payment.due and past.due:
        is_other_period = abs(payment.due - past.due) >= SAME_PERIOD
        is_recent = not is_other_period
    is_other_invoice = bool(payment.invoice_number and past.invoice_number)
    if same_reference:
        if is_recent:
            return "warning" if is_other_invoice else "danger"
        # A customer number recurs on each new invoice. A creditor reference seldom does.
        is_new_invoice = payment.invoice_number and not is_creditor_reference(payment.memo)
        return None if is_new_invoice else "warning"
    if is_other_invoice or is_other_period:
        return None
    if is_recent:
        is_likely = payment.bill_id or past.bill_id or record.day >= since
        return "danger" if is_likely and not (payment.memo and past.memo) else "warning"
    is_open_question = record.state in _UNCONFIRMED or (payment.bill_id and past.bill_id)
    return "warning" if is_open_question else None


def _paid_automatically(
    payment: Payment, records: Sequence[Record], since: date
) -> Iterator[Finding]:
    """The amount may differ a little: a rent rises, and a phone bill varies."""
    rows = [
        each
        for each in records
        if each.id.startswith("transaction:")
        and each.payment.currency == payment.currency
        and abs(each.payment.amount_minor - payment.amount_minor) * 100
        <= payment.amount_minor * _MAX_DRIFT_PERCENT
    ]
    series = [each for each in rows if each.automatic][-3:] or rows[-3:]
    if not series or series[-1].day < since - _STILL_RUNNING:
        return
    last, gaps = series[-1], [(b.day - a.day).days for a, b in pairwise(series)]
    is_monthly = bool(gaps) and all(gap in _MONTH_DAYS for gap in gaps)
    paid: dict[str, Value] = {
        "amount": last.payment.amount,
        "name": payment.to_name,
        "day": last.day,
    }
    if last.automatic:
        is_sure = last.automatic == "standing order" or last.payment.amount == payment.amount
        key = "duplicate_automatic.monthly" if is_monthly else "duplicate_automatic"
        level: Level = "danger" if is_sure else "warning"
        yield _finding(key, level, last, payment, how=last.automatic, **paid)
    elif is_monthly and len(series) == 3 and len({each.payment for each in series}) == 1:
        yield _finding("duplicate_automatic.likely", "warning", last, payment, **paid)
