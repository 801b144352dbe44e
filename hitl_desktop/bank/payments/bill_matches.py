"""Finds the rows that paid a bill without the app, or were collected for it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from sqlmodel import Session

from hitl_desktop.bank.accounts import accounts_by_id
from hitl_desktop.bank.bills.balance import is_same_sender
from hitl_desktop.bank.bills.standing import BOOKING_DAYS, StoredBill, bills_by_id, find_bill
from hitl_desktop.bank.bills.tables import BillRow
from hitl_desktop.bank.payments.debits import Booked, debits_to, rows_of_amount, rows_with
from hitl_desktop.bank.payments.matches import (
    Match,
    drop_matches,
    holders,
    matches_by_debt,
    store_match,
    with_verdict,
)
from hitl_desktop.bank.payments.matching import (
    LONG_AFTER,
    SAME_PERIOD,
    Score,
    Timing,
    score,
    telling_kinds,
)
from hitl_desktop.bank.payments.recording import (
    Fit,
    Reconciled,
    as_return,
    best_of,
    categorize,
    is_of_a_bill,
    log_match,
    questions_for,
    require_among,
)
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.money import Money
from hitl_desktop.core.reference import payee_key
from hitl_desktop.engine.approvals.requests import THE_APP, Decider

_COLLECTED_WITHIN = timedelta(7)
_LONG_BEFORE = timedelta(366)
_WHOSE = ("account", "name", "checked_reference", "long_reference", "invoice")


def match_bills(
    session: Session, now_ms: int, like: BillRow | None = None, result: Reconciled | None = None
) -> None:
    """All bills, or those of one sender. Their questions are made anew."""
    if all(each.kind != "real" for each in accounts_by_id(session).values()):
        return
    today, result = local_date(now_ms), result or Reconciled()

    def chosen() -> list[StoredBill]:
        bills = bills_by_id(session, today).values()
        return [e for e in bills if not like or e.row.id == like.id or is_same_sender(e.row, like)]

    # Each round can open the way for another: a next instalment, a return, a second try.
    while True:
        bills = chosen()
        fits = [fit for bill in bills if _is_owed(bill) for fit in _debits(session, bill)]
        found = [*_sure(fits), *(each for bill in bills for each in _returns(session, bill))]
        if not found:
            break
        _record(session, {each.row.id: each for each in bills}, found, now_ms, result)

    by_bill = defaultdict(list)
    for fit in fits:
        by_bill[fit.debt_id].append(fit)
    asked = {question for each in by_bill.values() for question in questions_for(each)}
    stored = {match for bill in bills for match in with_verdict(bill.matches, "unclear")}
    drop_matches(session, stored - asked)
    for question in asked - stored:
        store_match(session, question)
    result.unclear.update(by_bill)


def open_amounts(session: Session, now_ms: int) -> set[tuple[str, Money]]:
    """What bills still ask for, with the keys of their payees."""
    bills = bills_by_id(session, local_date(now_ms)).values()
    return {(payee_key(e.row.payee), e.money(minor)) for e in bills for _, minor in e.coming}


def answer_bill(
    session: Session, bill_id: str, entry_id: int | None, by: Decider, now_ms: int
) -> None:
    """The person names a row that went towards the bill or, with None, says that none did."""
    bill = find_bill(session, bill_id, now_ms)
    doubted = with_verdict(bill.matches, "unclear")
    if entry_id is not None and _is_owed(bill):  # A row that was refused can be named after all.
        refused = [
            e.entry_id for e in with_verdict(bill.matches, "other") if e.entry_id == entry_id
        ]
        free = [each for each in rows_with(session, refused) if _left_of(session, each) > 0]
        doubted += [each for each in bill.matches if free and each.entry_id == entry_id]
    require_among(doubted, entry_id, "bill")
    for match in doubted:
        if entry_id is None:
            store_match(session, match.refused())
        elif match.entry_id == entry_id:
            (row,) = rows_with(session, [entry_id])
            is_converted = row.payment.currency != bill.row.currency
            owed = bill.balance.outstanding
            asked = bill.coming[0][1] if bill.coming else owed
            store_match(
                session, match.chosen(asked if is_converted else min(_left_of(session, row), owed))
            )
    event = "payment_not_matched" if entry_id is None else "payment_matched"
    log_match(session, by, now_ms, event, bill_id, entry_id, by="person", via=by.via)
    _drop_answered(session)
    match_bills(session, now_ms)


def reopen_bill(session: Session, bill_id: str, by: Decider, now_ms: int) -> None:
    """Take back the latest match. It is not made again."""
    bill = find_bill(session, bill_id, now_ms)
    last = max(with_verdict(bill.matches, "paid", "returned"), key=_in_order, default=None)
    if last is None or "ledger" in last.evidence:
        raise Refusal("not_matched", f"Bill {bill_id} has no match to take back.")
    _categorize(session, last, is_returned=False)
    store_match(session, last.refused())
    log_match(session, by, now_ms, "payment_reopened", bill_id, last.entry_id, via=by.via)
    match_bills(session, now_ms)


def unmatch_bill(session: Session, match: Match, now_ms: int) -> None:
    _categorize(session, match, is_returned=False)
    if match.verdict in ("paid", "returned"):
        log_match(session, THE_APP, now_ms, "payment_unmatched", match.debt_id, match.entry_id)
    drop_matches(session, [match])


def _is_owed(bill: StoredBill) -> bool:
    return bool(bill.coming) or bill.status == "prepared"


def _debits(session: Session, bill: StoredBill) -> Iterator[Fit]:
    """Where all of a bill is prepared, a row is asked about only if it names the invoice."""
    debt, added = bill.payment, local_date(bill.row.created_ms)
    due = bill.due or added
    first, last = min(due, added) - _LONG_BEFORE, max(due, added) + LONG_AFTER
    rows = {e.entry.id: e for e in debits_to(session, (debt.to_name,), debt.to_number)}
    if telling_kinds(debt):
        for minor in {bill.balance.unprepared, *(each for _, each in bill.coming[:1])} - {0}:
            rows |= {each.entry.id: each for each in rows_of_amount(session, -minor, bill.today)}
    for each in (*bill.matches, *(match for order in bill.orders for match in order.matches)):
        if each.verdict != "unclear" or each.debt_id != bill.row.id:
            rows.pop(each.entry_id, None)
    for row in rows.values():
        day = row.entry.day
        is_recent = day > min(due, added) - SAME_PERIOD
        if not (first <= day <= last and (is_recent or debt.invoice_number)):
            continue
        if (left := _left_of(session, row)) <= 0:
            continue
        coming = bill.balance.coming(due, day - BOOKING_DAYS)
        asked = coming[0][1] if coming else bill.balance.outstanding
        paid = row.payment.amount_minor
        minor = paid if paid in (asked, bill.balance.unprepared) else asked
        found = score(debt.model_copy(update={"amount_minor": minor}), row.payment)
        # No other month's payment has this invoice's number.
        timing = "timely" if found.has("invoice") else _timing(bill, day)
        found = Score(found.evidence | {timing})
        is_part = timing != "late" and day >= added and found.has("reference")
        if not coming:
            yield from [Fit(bill.row.id, row.entry, found, "ask")] * found.has("invoice")
        elif (
            timing != "early" and found.has(*_WHOSE) and (found.has("amount", "invoice") or is_part)
        ):
            verdict = "ask" if found.verdict == "sure" and left < paid else found.verdict
            yield from [Fit(bill.row.id, row.entry, found, verdict)] * (verdict != "no")


def _timing(bill: StoredBill, day: date) -> Timing:
    """A row from before the bill was added may be a late payment of the one before."""
    added = local_date(bill.row.created_ms)
    due = bill.due or added
    if bill.status == "direct_debit" and bill.due and abs(day - due) <= _COLLECTED_WITHIN:
        return "timely"
    if day <= due - SAME_PERIOD:
        return "near" if day >= added else "early"
    return "late" if day > max(due, added) + SAME_PERIOD else "timely" if day >= added else "near"


def _left_of(session: Session, row: Booked) -> int:
    """What of a debit no debt has taken. An order takes all of it."""
    held = holders(session).get(row.entry.id, ())
    is_shared = all(is_of_a_bill(each.debt_id) for each in held)
    return -row.entry.amount_minor - sum(each.amount_minor for each in held) if is_shared else 0


def _sure(fits: Sequence[Fit]) -> list[Match]:
    """At most one row for each bill: the oldest that no other bill fits as well."""
    by_row, found = defaultdict(list), dict[str, Match]()
    for fit in sorted(fits, key=lambda each: (each.entry.day, each.entry.id)):
        if fit.verdict == "sure":
            by_row[fit.entry.id].append(fit)
    for chosen in filter(None, map(best_of, by_row.values())):
        found.setdefault(chosen.debt_id, chosen.as_match("paid", -chosen.entry.amount_minor))
    return list(found.values())


def _returns(session: Session, bill: StoredBill) -> Iterator[Match]:
    """Only the last debit can come back, and only within its period."""
    last = max(with_verdict(bill.matches, "paid", "returned"), key=_in_order, default=None)
    if last is None or last.verdict == "returned":
        return
    debt = bill.payment.model_copy(update={"amount_minor": last.amount_minor})
    judged = {each.entry_id for each in bill.matches}
    for row in rows_of_amount(session, last.amount_minor, bill.today):
        is_free = row.entry.id not in judged and row.entry.id not in holders(session)
        if is_free and last.day <= row.entry.day < last.day + SAME_PERIOD:
            fit = as_return(bill.row.id, debt, row)
            if fit.verdict != "no":
                yield fit.as_match("returned", last.amount_minor)
                return


def _record(
    session: Session,
    bills: dict[str, StoredBill],
    found: Sequence[Match],
    now_ms: int,
    result: Reconciled,
) -> None:
    for match in {each.entry_id: each for each in found}.values():
        store_match(session, match)
        event, details = "payment_matched", {"by": "details"}
        result.paid.add(match.debt_id)
        if match.verdict == "returned":
            event, details["reason"] = "payment_returned", match.reason
            debt = bills[match.debt_id].payment
            result.came_back(debt.model_copy(update={"amount_minor": match.amount_minor}), match)
            result.paid.discard(match.debt_id)
            _categorize(session, match, is_returned=True)
        log_match(session, THE_APP, now_ms, event, match.debt_id, match.entry_id, **details)
    for debt_id in _drop_answered(session):
        result.unclear.discard(debt_id)


def _drop_answered(session: Session) -> set[str]:
    """An order's question goes once a bill has the row. Returns the orders with none left."""
    taken, orders = holders(session), matches_by_debt(session).items()
    asked = {id_: with_verdict(e, "unclear") for id_, e in orders if not is_of_a_bill(id_)}
    drop_matches(session, [e for each in asked.values() for e in each if e.entry_id in taken])
    return {id_ for id_, each in asked.items() if all(e.entry_id in taken for e in each)}


def _categorize(session: Session, back: Match, *, is_returned: bool) -> None:
    if back.verdict == "returned":
        debits = with_verdict(matches_by_debt(session).get(back.debt_id, ()), "paid")
        undone = [each for each in debits if each.amount_minor == back.amount_minor]
        categorize(session, [back, *undone[:1]], back.amount_minor, is_returned=is_returned)


def _in_order(match: Match) -> tuple[date, int]:
    return match.day, match.entry_id
