"""Adds to a reading what the workspace knows: of the person, and of the bill's sender.

It can name a payee, which lets the checks compare its account. It never puts an account on a bill
that the bill does not show, and never settles a disagreement within a file.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from sqlmodel import Session

from hitl_desktop.bank.accounts import accounts_by_id
from hitl_desktop.bank.bills.standing import bill_rows
from hitl_desktop.bank.bills.tables import BillRow
from hitl_desktop.bank.bills.values import STATE
from hitl_desktop.bank.formats.bills.days import month_numbers
from hitl_desktop.bank.formats.bills.evidence import backed, ranked
from hitl_desktop.bank.formats.bills.reading import (
    CUSTOMER,
    FIELDS,
    REQUIRED,
    SURE,
    Field,
    Proposal,
    Reading,
)
from hitl_desktop.bank.payments import history
from hitl_desktop.core.account_ids import account_key
from hitl_desktop.core.reference import bare_words, mentions, names_payee, run_together, same_payee

_COLLECTED_LATELY = timedelta(100)
_LANGUAGES = ("en", "de", "fr", "nl", "it", "es")
_TELLING_DIGITS = 6
_MIN_LIKENESS = 0.5
_BILLS_THAT_TEACH = 24
_BY_CHANCE = {"learned", "usual_term", "repeated", "largest"}


def informed(session: Session, reading: Reading, today: date, own_id: str = "") -> Reading:
    if not reading.proposals:
        return reading
    # A code, and a reading of an earlier release, leave out the fields that they do not have.
    reading = replace(reading, proposals={name: reading.proposals.get(name, []) for name in FIELDS})
    reading = _without_the_person(session, reading)
    rows = [row for row, _ in bill_rows(session).values() if row.payee and row.id != own_id]
    theirs = _from_the_same_sender(reading, rows)
    reading = _with_known_name(session, reading, theirs)
    answered = [each for each in theirs if each.given or _has_own_state(each)]
    for row in answered[-_BILLS_THAT_TEACH:]:
        reading = _with_lessons(reading, row)
    return _with_direct_debit(session, _with_own_currency(session, reading), today)


def _with_own_currency(session: Session, reading: Reading) -> Reading:
    """A sign that several currencies share is that of the person's accounts, if only one fits."""
    held = {each.currency for each in accounts_by_id(session).values()}
    fitting = [each for each in reading.choices("currency") if each.value in held]
    if len(fitting) != 1 or fitting[0].doubt or "shared_sign" not in fitting[0].evidence:
        return reading
    return _backing(reading, "currency", fitting[0], "own_currency")


def _has_own_state(row: BillRow) -> bool:
    return bool(row.reading.get("suspected")) or row.exemption != row.reading["exemption"]


def _without_the_person(session: Session, reading: Reading) -> Reading:
    accounts = accounts_by_id(session).values()
    holders = [each.holder for each in accounts if " " in each.holder]
    own: dict[Field, list[Proposal]] = {
        "payee": [
            each
            for each in reading.proposals["payee"]
            if any(same_payee(each.value, e) or mentions(each.value, e) for e in holders)
        ],
        "iban": [
            each
            for each in reading.proposals["iban"]
            if account_key(each.value) in {account_key(e.number) for e in accounts if e.number}
        ],
    }
    for name, found in own.items():
        if found and not reading.warnings:
            # A code or an e-invoice that pays the person may be one that they wrote themselves.
            stated = [
                replace(e, fault=f"{e.value} is your own.") for e in found if "stated" in e.evidence
            ]
            others = [each for each in reading.proposals[name] if each not in found]
            if name == "payee":
                others[:1] = [
                    backed(name, e, "only_other") for e in others[:1] if "first" in e.evidence
                ]
            reading = _with(reading, name, stated + others)
    if own["iban"] and not (reading.choices("iban") or reading.exemption or reading.suspected):
        return replace(reading, suspected="direct_debit", exemption_passage=own["iban"][0].passage)
    return reading


def _from_the_same_sender(reading: Reading, rows: Sequence[BillRow]) -> list[BillRow]:
    """Oldest first. None if they do not agree on who that is."""
    name, marks = reading.value("payee"), set(reading.marks)
    accounts = {account_key(each.value) for each in reading.choices("iban")}

    def is_same(row: BillRow) -> bool:
        read_as = [each["value"] for each in row.reading["proposals"].get("payee", ())[:1]]
        if name:
            return same_payee(name, row.payee) or ("payee" in row.given and name in read_as)
        shared = marks.intersection(row.reading.get("marks", ()))
        customers = (each.removeprefix(CUSTOMER) for each in shared if each.startswith(CUSTOMER))
        is_customer = any(len(each) >= _TELLING_DIGITS for each in customers)
        is_named = any(same_payee(each.value, row.payee) for each in reading.choices("payee"))
        return is_customer or is_named or len(shared) > 1 or account_key(row.account) in accounts

    found = list(filter(is_same, rows))
    corrected = [each for each in found if "payee" in each.given] or found
    return found if all(same_payee(e.payee, corrected[-1].payee) for e in corrected) else []


def _with_known_name(session: Session, reading: Reading, theirs: list[BillRow]) -> Reading:
    known, shown = history.known_accounts(session), reading.choices("payee")
    corrected = [each for each in theirs if "payee" in each.given]
    if corrected or (theirs and not reading.value("payee")):
        name, code = (corrected or theirs)[-1].payee, "learned" if corrected else "known_sender"
    elif not reading.value("payee") and (holder := known.get(reading.value("iban") or "")):
        name, code = holder, "known_account"
    else:
        name, code = "", ""
    # A page that names another payee of the person's must be checked as that payee's.
    others = [e for e in shown if any(same_payee(e.value, each) for each in known.values())]
    if not name or any(not same_payee(each.value, name) for each in others):
        is_open = not (name or reading.value("payee") or others[1:])
        return (
            _backing(reading, "payee", others[0], "known_name") if others and is_open else reading
        )
    same = [
        each for each in shown if names_payee(name, each.value) or names_payee(each.value, name)
    ]
    if not (same or corrected) and any(each.points >= SURE for each in shown):
        return reading
    proposal = same[0] if same else Proposal(name, "", points=0, evidence=())
    return _backing(reading, "payee", proposal, code, name if corrected else proposal.value)


def _with_lessons(reading: Reading, row: BillRow) -> Reading:
    """What the person answered or corrected on that bill holds where this one looks the same."""
    earlier = Reading.from_json(row.reading)
    for name in FIELDS:
        read = earlier.value(name)
        is_open = read is None and (earlier.choices(name) or name in (*REQUIRED, "iban"))
        was_asked = name in row.given and (is_open or (read or "") != row.given[name])
        if was_asked and name != "payee" and not (reading.warnings or earlier.warnings):
            for proposal in _as_before(name, row.given[name], earlier, reading):
                reading = _backing(reading, name, proposal, "learned")
    said, says = earlier.suspected or earlier.exemption, reading.suspected or reading.exemption
    passages = (set(bare_words(each.exemption_passage)) for each in (earlier, reading))
    is_alike = said == says and (not said or _likeness(*passages) >= _MIN_LIKENESS)
    was_answered = STATE not in row.questions and (earlier.suspected or row.exemption != said)
    # The person may have paid that one themselves, which says nothing of the next.
    if is_alike and was_answered and row.exemption in {None, said, "direct_debit"} - {"paid"}:
        return replace(reading, exemption=row.exemption, suspected=None)
    return reading


def _as_before(name: Field, value: str, earlier: Reading, reading: Reading) -> Iterator[Proposal]:
    then, now = earlier.proposals.get(name, []), [e for e in reading.proposals[name] if not e.fault]
    key = run_together if name != "amount" else lambda each: Decimal(each.lstrip("-") or 0)
    chosen = next((each for each in then if not each.fault and key(each.value) == key(value)), None)
    unshown = Proposal(value, "", points=0, evidence=())
    if name == "iban":
        # Only among the very same accounts, or where the bill has the typed one's digits.
        is_same = {each.value for each in then} == {each.value for each in reading.proposals[name]}
        digits = account_key(value)[-_TELLING_DIGITS:]
        is_shown = not value or any(digits in each for each in reading.marks)
        is_same = is_same and earlier.speaks_of_account == reading.speaks_of_account
        if is_same and (chosen or is_shown):
            yield next((each for each in now if each.value == value), unshown)
    elif name == "currency":
        if [each.value for each in then] == [each.value for each in now]:
            yield next((each for each in now if each.value == value), unshown)
    elif chosen and now:
        likeness = [_likeness(_look(chosen), _look(each)) for each in now]
        if max(likeness) >= _MIN_LIKENESS and likeness.count(max(likeness)) == 1:
            yield now[likeness.index(max(likeness))]
    elif not value:
        looks = [_look(each) for each in earlier.choices(name)]
        if all(
            any(_likeness(_look(e), each) >= _MIN_LIKENESS for each in looks)
            for e in reading.choices(name)
        ):
            yield unshown
    elif name == "reference":
        # It holds again if its numbers are the person's own, and nothing in it is that bill's.
        numbers = [each for each in bare_words(value) if not each.isalpha()]
        is_dated = any(each in month_numbers(_LANGUAGES) for each in bare_words(value))
        if not is_dated and all(any(each in mark for mark in reading.marks) for each in numbers):
            yield unshown


def _with_direct_debit(session: Session, reading: Reading, today: date) -> Reading:
    """A statement that shows the payee collecting settles a hint, or else raises the question."""
    name, account = reading.value("payee"), reading.value("iban") or ""
    if reading.exemption or not name or reading.suspected not in (None, "direct_debit"):
        return reading
    records = history.to_payee(session, name, account)
    for last in [each for each in records if each.state in ("paid", "returned")][-1:]:
        is_collected = last.state == "paid" and last.automatic == "direct debit"
        if is_collected and today - last.day < _COLLECTED_LATELY:
            passage = (
                f"Your statement shows a direct debit by {last.payment.to_name} on {last.day}."
            )
            noted = replace(reading, exemption_passage=passage)
            if reading.suspected:
                return replace(noted, exemption="direct_debit", suspected=None)
            return reading if account else replace(noted, suspected="direct_debit")
    return reading


def _backing(
    reading: Reading, name: Field, proposal: Proposal, code: str, value: str = ""
) -> Reading:
    # What is hard to read in one picture stays so, unless the workspace spells it.
    doubt = proposal.doubt if name != "payee" and "picture" in proposal.doubt else ""
    won = backed(name, replace(proposal, value=value or proposal.value, doubt=doubt), code)
    others = [each for each in reading.proposals[name] if each != proposal]
    if code == "learned":
        others = [replace(each, points=min(each.points, won.points - SURE)) for each in others]
    return _with(reading, name, [won, *others])


def _with(reading: Reading, name: Field, proposals: list[Proposal]) -> Reading:
    return replace(reading, proposals={**reading.proposals, name: ranked(proposals)})


def _look(proposal: Proposal) -> set[str]:
    return {*proposal.context.split(), *proposal.evidence} - _BY_CHANCE


def _likeness(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(len(one | other), 1)
