"""Records what the statements say of each order, and then of each bill."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from sqlalchemy import ColumnElement, delete
from sqlmodel import Session, col, select

from hitl_desktop.bank.payments.bill_matches import match_bills, open_amounts, unmatch_bill
from hitl_desktop.bank.payments.debits import Entry
from hitl_desktop.bank.payments.matches import (
    Match,
    drop_matches,
    holders,
    matches_by_debt,
    store_match,
)
from hitl_desktop.bank.payments.matching import SAME_PERIOD
from hitl_desktop.bank.payments.order_rows import fitting_rows
from hitl_desktop.bank.payments.orders import Order, all_orders, find_order
from hitl_desktop.bank.payments.recording import (
    Fit,
    Reconciled,
    best_of,
    categorize,
    is_of_a_bill,
    log_match,
    questions_for,
    require_among,
)
from hitl_desktop.bank.payments.tables import ConfirmationRow, MatchRow
from hitl_desktop.bank.tables import EntryRow
from hitl_desktop.core.phrases import Phrase
from hitl_desktop.core.reference import payee_key
from hitl_desktop.engine.approvals.requests import THE_APP, Decider


def reconcile(session: Session, among: ColumnElement[bool], now_ms: int) -> Reconciled:
    """Match the rows that `among` picks, such as those of one import."""
    picked = col(MatchRow.entry_id).in_(select(EntryRow.id).where(among))
    session.exec(delete(MatchRow).where(col(MatchRow.verdict) == "unclear", picked))
    result = Reconciled()
    if orders := [each for each in all_orders(session) if not each.is_withdrawn]:
        # A return may have come in before its debit was known.
        _Matcher(session, now_ms, orders, result).match(among | (col(EntryRow.amount_minor) > 0))
    match_bills(session, now_ms, result=result)
    return result


def forget_removed_rows(session: Session, now_ms: int) -> None:
    """Call it in the transaction that undoes an import."""
    gone = [e for found in matches_by_debt(session).values() for e in found if e.day == date.min]
    for match in gone:
        if is_of_a_bill(match.debt_id):
            unmatch_bill(session, match, now_ms)
        else:
            _unmatch(session, find_order(session, match.debt_id), match, now_ms)
    match_bills(session, now_ms)


def answer_match(
    session: Session, order_id: str, entry_id: int | None, by: Decider, now_ms: int
) -> None:
    """The person names the row that paid the order or, with None, says that none of them did.

    A row that was refused can be named after all. For an order that seems paid twice, the answer
    says which debit is its own.
    """
    order = find_order(session, order_id)
    doubted = order.matched("paid") if order.times_paid > 1 else order.matched("unclear")
    if entry_id is not None and order.state != "paid" and entry_id not in holders(session):
        refused = (each for each in order.matched("other") if each.entry_id == entry_id)
        doubted += [e for e in refused if session.get_one(EntryRow, entry_id).amount_minor < 0]
    require_among(doubted, entry_id, "payment")
    for match in doubted:
        store_match(session, match.chosen() if match.entry_id == entry_id else match.refused())
    event = "payment_not_matched" if entry_id is None else "payment_matched"
    log_match(session, by, now_ms, event, order_id, entry_id, by="person", via=by.via)
    reconcile(session, col(EntryRow.id).in_([each.entry_id for each in doubted]), now_ms)


def reopen_order(session: Session, order_id: str, by: Decider, now_ms: int) -> None:
    """Take back what made an order returned or paid. A match is not made again."""
    order = find_order(session, order_id)
    order.require("reopen")
    session.exec(delete(ConfirmationRow).where(col(ConfirmationRow.order_id) == order_id))
    if order.is_confirmed:
        log_match(session, by, now_ms, "payment_reopened", order_id, None, via=by.via)
        match_bills(session, now_ms)
        return
    returns = order.matched("returned")
    taken_back = returns if order.state == "returned" else order.matched("paid") + returns
    _categorize(session, order, is_returned=False)
    for match in taken_back:
        store_match(session, match.refused())
        log_match(session, by, now_ms, "payment_reopened", order_id, match.entry_id, via=by.via)
    reconcile(session, col(EntryRow.id).in_([each.entry_id for each in taken_back]), now_ms)


class _Matcher:
    def __init__(
        self, session: Session, now_ms: int, orders: Sequence[Order], result: Reconciled
    ) -> None:
        self._session, self._now_ms, self._result = session, now_ms, result
        self._orders = {each.row.id: each for each in orders}
        self._holders = defaultdict(list, {row: list(e) for row, e in holders(session).items()})
        self._billed = open_amounts(session, now_ms)

    def match(self, among: ColumnElement[bool]) -> None:
        rows = list(fitting_rows(self._session, list(self._orders.values()), among))
        for fits in rows:
            self._by_id([each for each in fits if each.verdict == "sure" and each.score.has("id")])
        for fits in sorted(rows, key=lambda each: each[0].entry.amount_minor > 0):
            if not self._holders[fits[0].entry.id]:
                (self._by_details if fits[0].entry.amount_minor < 0 else self._return)(fits)

        questions = defaultdict(list)
        for fit in (each for fits in rows for each in fits):
            if fit.entry.amount_minor < 0 and not self._holders[fit.entry.id] and self._wants(fit):
                questions[fit.debt_id].append(fit)
        self._result.unclear.update(questions)
        for question in (each for fits in questions.values() for each in questions_for(fits)):
            store_match(self._session, question)

    def _is_unjudged(self, fit: Fit) -> bool:
        return all(each.entry_id != fit.entry.id for each in self._orders[fit.debt_id].matches)

    def _wants(self, fit: Fit) -> bool:
        return not self._orders[fit.debt_id].matched("paid") and self._is_unjudged(fit)

    def _by_id(self, fits: list[Fit]) -> None:
        """Several orders share a row where the bank booked their file as one sum."""
        for fit in filter(self._is_unjudged, fits):
            self._record(fit)
        # A richer format has given the id of a row that another debt took by its details.
        for held in list(self._holders[fits[0].entry.id]) if fits else ():
            if all(held.debt_id != each.debt_id for each in fits):
                self._holders[held.entry_id].remove(held)
                if order := self._orders.get(held.debt_id):
                    self._orders[held.debt_id] = _unmatch(self._session, order, held, self._now_ms)
                else:
                    unmatch_bill(self._session, held, self._now_ms)

    def _by_details(self, fits: list[Fit]) -> None:
        sure = [each for each in fits if each.verdict == "sure" and self._is_unjudged(each)]
        if wanting := list(filter(self._wants, sure)):
            chosen = best_of(wanting)
        elif any(self._wants(e) and e.score.has("id", "account", "name", "invoice") for e in fits):
            chosen = None
        else:  # With no debt left to want the row, it is a second debit of one that is paid.
            chosen = next(filter(self._may_be_twice, reversed(sure)), None)
        if chosen:
            self._record(chosen)

    def _may_be_twice(self, fit: Fit) -> bool:
        order = self._orders[fit.debt_id]
        is_billed = (payee_key(order.row.payee), order.payment.amount) in self._billed
        return order.state == "paid" and not is_billed

    def _return(self, fits: list[Fit]) -> None:
        """Of like payments, such as each month's rent, it undoes the last one before it.

        While that one's debit is not known, the return waits for it.
        """
        credit, orders = fits[0].entry, self._orders
        sure = [each for each in fits if each.verdict == "sure"]
        alike = sure or ([] if self._has_other_debit(credit) else fits)
        left = {each.debt_id: _left_on(orders[each.debt_id], credit.day) for each in alike}
        last = max(
            (each for each in alike if left[each.debt_id]),
            key=lambda each: (left[each.debt_id], orders[each.debt_id].state == "paid"),
            default=None,
        )
        if last and orders[last.debt_id].state == "paid" and self._is_unjudged(last):
            self._record(last)

    def _has_other_debit(self, credit: Entry) -> bool:
        """One that is no order's, and that the credit may just as well undo."""
        debits = select(EntryRow.id).where(
            EntryRow.account_id == credit.account_id,
            EntryRow.amount_minor == -credit.amount_minor,
            col(EntryRow.day).between(credit.day - SAME_PERIOD, credit.day),
        )
        held = (self._holders[each] for each in self._session.exec(debits))
        return not all(any(match.debt_id in self._orders for match in each) for each in held)

    def _record(self, fit: Fit) -> None:
        session, result, order = self._session, self._result, self._orders[fit.debt_id]
        match = fit.as_match("paid" if fit.entry.amount_minor < 0 else "returned")
        drop_matches(session, order.matched("unclear"))
        store_match(session, match)
        kept = (each for each in order.matches if each.verdict != "unclear")
        order = self._orders[fit.debt_id] = replace(order, matches=(*kept, match))
        self._holders[match.entry_id].append(match)

        event, details = "payment_matched", {"by": "id" if fit.score.has("id") else "details"}
        if match.verdict == "returned":
            event, details["reason"] = "payment_returned", match.reason
            result.came_back(order.payment, match)
        elif order.times_paid > 1:
            event, amount, name = "payment_debited_again", order.payment.amount, order.row.payee
            result.warnings.append(
                Phrase("import.paid_again", amount=amount, name=name, day=match.day)
            )
        (result.paid.add if order.state == "paid" else result.paid.discard)(fit.debt_id)
        _categorize(session, order, is_returned=True)
        log_match(session, THE_APP, self._now_ms, event, fit.debt_id, match.entry_id, **details)


def _left_on(order: Order, until: date) -> date | None:
    """The last day on which its money left the account, or may have."""
    days = [each.day for each in order.matched("paid")]
    if not days and (order.state == "exported" or order.matched("unclear")):
        days = [order.earliest_day]
    return max((each for each in days if each <= until), default=None)


def _unmatch(session: Session, order: Order, match: Match, now_ms: int) -> Order:
    if match.verdict == "returned":
        _categorize(session, order, is_returned=False)
    if match.verdict in ("paid", "returned"):
        log_match(session, THE_APP, now_ms, "payment_unmatched", order.row.id, match.entry_id)
    drop_matches(session, [match])
    return replace(order, matches=[each for each in order.matches if each != match])


def _categorize(session: Session, order: Order, *, is_returned: bool) -> None:
    if returns := order.matched("returned"):
        rows = returns + order.matched("paid")[: len(returns)]
        categorize(session, rows, order.row.amount_minor, is_returned=is_returned)
