"""Records what the statements say of each order. Only a row makes an order paid or returned."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date

from sqlalchemy import ColumnElement, delete
from sqlmodel import Session, col, select

from hitl_desktop.bank.payments.booking_types import return_reason
from hitl_desktop.bank.payments.duplicates import SAME_PERIOD
from hitl_desktop.bank.payments.matching import Entry, Fit, fitting_rows
from hitl_desktop.bank.payments.orders import Order, all_orders, find_order
from hitl_desktop.bank.payments.tables import MatchRow, Verdict
from hitl_desktop.bank.spending.categories import TRANSFER, Categorizer
from hitl_desktop.bank.tables import EntryRow
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.phrases import Phrase, Value
from hitl_desktop.engine.approvals import audit
from hitl_desktop.engine.approvals.requests import THE_APP, Decider

_MAX_QUESTIONS_PER_ORDER = 5


@dataclass(slots=True)
class Reconciled:
    paid: set[str] = field(default_factory=set)
    unclear: set[str] = field(default_factory=set)
    """Both hold the ids of orders."""
    warnings: list[str] = field(default_factory=list)


def reconcile(session: Session, among: ColumnElement[bool], now_ms: int) -> Reconciled:
    """Match the rows that `among` picks, such as those of one import."""
    picked = col(MatchRow.entry_id).in_(select(EntryRow.id).where(among))
    session.exec(delete(MatchRow).where(col(MatchRow.verdict) == "unclear", picked))
    orders = [each for each in all_orders(session) if not each.is_withdrawn]
    matcher = _Matcher(session, now_ms, orders)
    if orders:
        # A return may have come in before its debit was known.
        matcher.match(among | (col(EntryRow.amount_minor) > 0))
    session.flush()
    return matcher.result


def forget_removed_rows(session: Session, now_ms: int) -> None:
    """Call it in the transaction that undoes an import."""
    gone = select(MatchRow).where(col(MatchRow.entry_id).not_in(select(EntryRow.id)))
    for match in session.exec(gone).all():
        _unmatch(session, find_order(session, match.order_id), match, now_ms)


def answer_match(
    session: Session, order_id: str, entry_id: int | None, by: Decider, now_ms: int
) -> None:
    """The person names the row that paid the order or, with None, says that none of them did.

    A row that was refused can be named after all. For an order that seems paid twice, the answer
    says which debit is its own.
    """
    order = find_order(session, order_id)
    doubted = order.matched("paid") if order.times_paid > 1 else order.matched("unclear")
    if entry_id is not None and order.state != "paid":
        taken = set(session.exec(select(MatchRow.entry_id).where(MatchRow.verdict == "paid")))
        debits = (m for m in order.matched("other") if _entry(session, m).amount_minor < 0)
        doubted += [each for each in debits if each.entry_id == entry_id and entry_id not in taken]
    if not doubted:
        raise Refusal("nothing_unclear", "This payment has no unclear match.")
    ids = [each.entry_id for each in doubted]
    if entry_id is not None and entry_id not in ids:
        listed = ", ".join(map(str, ids))
        raise Refusal("unknown_match", f"The transactions that may be this payment are: {listed}.")
    for match in doubted:
        match.verdict = "paid" if match.entry_id == entry_id else "other"
    event = "payment_not_matched" if entry_id is None else "payment_matched"
    _log(session, by, now_ms, event, order, entry_id, by="person", via=by.via)
    reconcile(session, col(EntryRow.id).in_(ids), now_ms)


def reopen_order(session: Session, order_id: str, by: Decider, now_ms: int) -> None:
    """Take back the match that made an order returned or paid. It is not made again."""
    order = find_order(session, order_id)
    order.require("reopen")
    returns = order.matched("returned")
    taken_back = returns if order.state == "returned" else order.matched("paid") + returns
    if returns:
        _categorize(session, order, is_returned=False)
    for match in taken_back:
        match.verdict = "other"
        _log(session, by, now_ms, "payment_reopened", order, match.entry_id, via=by.via)
    reconcile(session, col(EntryRow.id).in_([each.entry_id for each in taken_back]), now_ms)


class _Matcher:
    def __init__(self, session: Session, now_ms: int, orders: list[Order]) -> None:
        self.result = Reconciled()
        self._session, self._now_ms, self._orders = session, now_ms, orders
        self._holders: dict[int, list[tuple[Order, MatchRow]]] = defaultdict(list)
        for order in orders:
            for match in order.matched("paid") + order.matched("returned"):
                self._holders[match.entry_id].append((order, match))

    def match(self, among: ColumnElement[bool]) -> None:
        entries: dict[int, Entry] = {}
        fits: dict[int, list[tuple[Order, Fit]]] = defaultdict(list)
        for order, entry, fit in fitting_rows(self._session, self._orders, among):
            entries[entry.id] = entry
            fits[entry.id].append((order, fit))
        for entry in entries.values():
            self._by_id(entry, [order for order, fit in fits[entry.id] if fit == "id"])
        for entry in sorted(entries.values(), key=lambda each: each.amount_minor > 0):
            if not self._holders[entry.id]:
                by_details = self._by_details if entry.amount_minor < 0 else self._return_by_details
                by_details(entry, fits[entry.id])

        questions: dict[str, list[tuple[bool, int]]] = defaultdict(list)
        for entry in entries.values():
            for order, fit in fits[entry.id]:
                is_free = entry.amount_minor < 0 and not self._holders[entry.id]
                if is_free and _lacks_debit(order) and _is_unjudged(order, entry):
                    questions[order.row.id].append((fit == "amount", entry.id))
        for order_id, rows in questions.items():
            self.result.unclear.add(order_id)
            self._session.add_all(
                MatchRow(order_id=order_id, entry_id=entry_id, verdict="unclear")
                for _, entry_id in sorted(rows)[:_MAX_QUESTIONS_PER_ORDER]
            )

    def _by_id(self, entry: Entry, orders: list[Order]) -> None:
        """Several orders share a row where the bank booked their file as one sum."""
        for order in orders:
            if _is_unjudged(order, entry):
                self._record(order, entry, "id")
        # A richer format has given the id of a row that another order took by its details.
        for holder in list(self._holders[entry.id]) if orders else ():
            if not any(holder[0] is each for each in orders):
                self._holders[entry.id].remove(holder)
                _unmatch(self._session, *holder, self._now_ms)

    def _by_details(self, entry: Entry, fits: list[tuple[Order, Fit]]) -> None:
        sure = [order for order, fit in fits if fit == "details" and _is_unjudged(order, entry)]
        # With no order left to want the row, it is a second debit of one that is paid.
        chosen = [order for order in sure if _lacks_debit(order)] or [
            order for order in sure if order.state == "paid"
        ][-1:]
        is_wanted = any(
            fit == "likely" and _lacks_debit(order) and _is_unjudged(order, entry)
            for order, fit in fits
        )
        if len(chosen) == 1 and not (is_wanted and chosen[0].state == "paid"):
            self._record(chosen[0], entry, "details")

    def _return_by_details(self, entry: Entry, fits: list[tuple[Order, Fit]]) -> None:
        """Of like payments, such as each month's rent, it undoes the last one before it.

        While that one's debit is not known, the return waits for it.
        """
        sure = [order for order, fit in fits if fit == "details"]
        alike = sure or ([] if not fits or self._has_other_debit(entry) else [o for o, _ in fits])
        left = {order.row.id: self._left_on(order, entry.day) for order in alike}
        sent = [order for order in alike if left[order.row.id]]
        last = max(sent, key=lambda each: (left[each.row.id], each.state == "paid"), default=None)
        if last and last.state == "paid" and _is_unjudged(last, entry):
            self._record(last, entry, "details")

    def _left_on(self, order: Order, until: date) -> date | None:
        """The last day on which its money left the account, or may have."""
        days = [_entry(self._session, each).day for each in order.matched("paid")]
        if not days and (order.state == "exported" or order.matched("unclear")):
            days = [order.earliest_day]
        return max((each for each in days if each <= until), default=None)

    def _has_other_debit(self, credit: Entry) -> bool:
        """One that is no order's, and that the credit may just as well undo."""
        debits = select(EntryRow.id).where(
            EntryRow.account_id == credit.account_id,
            EntryRow.amount_minor == -credit.amount_minor,
            col(EntryRow.day).between(credit.day - SAME_PERIOD, credit.day),
        )
        return not all(self._holders[each] for each in self._session.exec(debits))

    def _record(self, order: Order, entry: Entry, fit: Fit) -> None:
        session, payment = self._session, order.payment
        verdict: Verdict = "paid" if entry.amount_minor < 0 else "returned"
        for question in order.matched("unclear"):
            order.matches.remove(question)
            session.delete(question)
        match = MatchRow(order_id=order.row.id, entry_id=entry.id, verdict=verdict)
        session.add(match)
        order.matches.append(match)
        self._holders[entry.id].append((order, match))

        what: dict[str, Value] = {
            "amount": payment.amount,
            "name": payment.to_name,
            "day": entry.day,
        }
        event = "payment_matched"
        details = {"by": str(fit)}
        if verdict == "returned":
            text = f"{entry.booking_type} {entry.memo}"
            match.reason = details["reason"] = return_reason(entry.return_reason, text)
            event = "payment_returned"
            self.result.warnings.append(Phrase("import.came_back", **what, reason=match.reason))
        elif order.times_paid > 1:
            event = "payment_debited_again"
            self.result.warnings.append(Phrase("import.paid_again", **what))
        (self.result.paid.add if order.state == "paid" else self.result.paid.discard)(order.row.id)
        if order.matched("returned"):
            _categorize(session, order, is_returned=True)
        _log(session, THE_APP, self._now_ms, event, order, entry.id, **details)


def _lacks_debit(order: Order) -> bool:
    return not order.matched("paid")


def _is_unjudged(order: Order, entry: Entry) -> bool:
    return all(each.entry_id != entry.id for each in order.matches)


def _unmatch(session: Session, order: Order, match: MatchRow, now_ms: int) -> None:
    if match.verdict == "returned":
        _categorize(session, order, is_returned=False)
    if match.verdict in ("paid", "returned"):
        _log(session, THE_APP, now_ms, "payment_unmatched", order, match.entry_id)
    order.matches.remove(match)
    session.delete(match)


def _categorize(session: Session, order: Order, *, is_returned: bool) -> None:
    """A return and the debit that it undoes are neither income nor spending."""
    returns, categorizer = order.matched("returned"), Categorizer.load(session)
    for match in returns + order.matched("paid")[: len(returns)]:
        entry = session.get(EntryRow, match.entry_id)
        # A row of a whole batch stays what it is.
        if entry and -entry.amount_minor <= order.payment.amount_minor:
            usual = categorizer.category(
                entry.merchant, f"{entry.booking_type} {entry.memo}", entry.amount_minor
            )
            entry.category = TRANSFER if is_returned else usual


def _entry(session: Session, match: MatchRow) -> EntryRow:
    return session.get_one(EntryRow, match.entry_id)


def _log(
    session: Session,
    actor: Decider,
    now_ms: int,
    event: str,
    order: Order,
    entry_id: int | None,
    **more: str,
) -> None:
    details = {"payment": order.row.id, "transaction": entry_id and str(entry_id), **more}
    audit.record(session, now_ms, actor.name, event, details)
