"""What a message can refer to in one workspace."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, lru_cache
from itertools import accumulate, dropwhile
from typing import Any

from rapidfuzz import fuzz
from sqlalchemy import JSON, Executable, func, select
from sqlmodel import Session, col

from hitl_desktop.bank.accounts import accounts_by_id, payers
from hitl_desktop.bank.bills.standing import all_bills
from hitl_desktop.bank.chat.lexicon import nicknames, word_list
from hitl_desktop.bank.chat.meaning import Result
from hitl_desktop.bank.chat.topics import trades
from hitl_desktop.bank.payees import all_payees
from hitl_desktop.bank.payments.paid_before import not_saved
from hitl_desktop.bank.payments.schedules import all_schedules
from hitl_desktop.bank.spending.merchants import name_as_written
from hitl_desktop.bank.tables import EntryRow
from hitl_desktop.core.when.customs import Customs
from hitl_desktop.core.words import bare, fold
from hitl_desktop.engine.storage.memo import remembered

MAX_NAME_WORDS = 6
_MAX_MEMO_CHARS = 80
_LEAST_LIKENESS = 60
_CACHED_NAMES = 16_384


@dataclass(frozen=True, slots=True)
class Party:
    kind: str
    """`account`, `payee`, `biller`, `merchant` or `category`."""
    name: str
    key: str = ""
    """A merchant's, as the tools take it."""
    categories: frozenset[str] = frozenset()
    written: str = ""
    words: str = ""
    """Of a merchant's name and latest memo, folded, each between spaces."""
    rows: int = 0
    net: int = 0
    """Their sum, in minor units."""
    latest: date | None = None


class Index:
    """Finds parties by any run of words of their names, wherever the spaces fall."""

    def __init__(self, parties: Iterable[Party]) -> None:
        self.parties = tuple(parties)
        self.whole: dict[str, list[Party]] = defaultdict(list)
        self.parts: dict[str, list[Party]] = defaultdict(list)
        self.starts: dict[str, list[Party]] = defaultdict(list)
        self.words: set[str] = set()
        for party in self.parties:
            starts = accumulate(party.key.split(), "{} {}".format)
            others = (name for each in starts for name in nicknames().get(each, ()))
            for name in dict.fromkeys(filter(None, (party.key, party.name, party.written))):
                self._add(party, name)
            for name in others:
                self.whole[name.replace(" ", "")].append(party)
                self.words.update(name.split())

    @cached_property
    def trades(self) -> dict[Party, set[tuple[str, str]]]:
        return {each: trades(each.key, each.words) for each in self.parties}

    def _add(self, party: Party, name: str) -> None:
        keys, starts, parts = _runs_of(name)
        self.words.update(keys, ["".join(keys)])
        self.whole["".join(keys)].append(party)
        for index, runs in ((self.starts, starts), (self.parts, parts)):
            for run in runs:
                index[run].append(party)


@lru_cache(maxsize=_CACHED_NAMES)
def _runs_of(name: str) -> tuple[list[str], list[str], list[str]]:
    """Its words, the runs of them that begin it, and all runs. Each new row indexes anew."""
    words = bare(name.replace("&", " n ")).split()[:MAX_NAME_WORDS]
    keys = ["and" if each == "n" else each for each in words]
    starts = accumulate(dropwhile(word_list("in_any_name").__contains__, keys))
    return keys, [*starts], [run for n in range(len(keys)) for run in accumulate(keys[n:])]


@dataclass(frozen=True)
class Known:
    accounts: tuple[str, ...] = ()
    """The first one pays unless another is named."""
    payees: tuple[str, ...] = ()
    currencies: tuple[str, ...] = ()
    bills: tuple[Result, ...] = ()
    schedules: tuple[Result, ...] = ()
    history: Index = field(default_factory=lambda: Index(()))
    """The merchants and categories of all transactions."""
    kinds: Mapping[str, str] = field(default_factory=dict)
    """Of the accounts whose kind a statement or the person has stated."""
    payers: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By currency, the real accounts that would pay."""
    paid_before: tuple[str, ...] = ()
    due_soon: frozenset[str] = frozenset()
    """The ids of the bills that "what is due" means."""

    @property
    def currency(self) -> str:
        return self.currencies[0] if self.currencies else "USD"

    @cached_property
    def customs(self) -> Customs:
        wages = (each for each in self.history.parties if each.categories == {"income"})
        employer = max(wages, key=lambda each: each.net, default=None)
        return Customs.of(self.currency, payday=employer.latest if employer else None)

    @cached_property
    def people(self) -> Index:
        billers = dict.fromkeys(each["payee"] for each in self.bills if each["payee"])
        kinds = {"account": self.accounts, "payee": self.payees, "biller": billers}
        return Index(Party(kind, name) for kind, names in kinds.items() for name in names)


def known(session: Session, now_ms: int) -> Known:
    accounts, bills = accounts_by_id(session).values(), all_bills(session, now_ms)
    real = [each for each in accounts if each.kind == "real"]
    return Known(
        tuple(each.name for each in accounts),
        tuple(each.name for each in sorted(all_payees(session), key=lambda p: not p.trusted)),
        tuple(each.currency for each in accounts),
        tuple(each.summary() for each in bills),
        tuple(each.summary() for each in all_schedules(session) if each.next),
        _history(session, tuple(each.id for each in accounts)),
        {each.name: each.stated_type for each in accounts if each.stated_type},
        {e.currency: [one.name for one in payers(real, e.currency)] for e in real},
        tuple(dict.fromkeys(each.name for each in not_saved(session))),
        frozenset(each.row.id for each in bills if each.is_due_soon),
    )


def merchant(
    key: str, written: str, categories: Iterable[str], memo: str = "", *figures: Any
) -> Party:
    name, words = _spelled(key, written, min(categories), memo[:_MAX_MEMO_CHARS])
    return Party("merchant", name, key, frozenset(categories), written, words, *figures)


@lru_cache(maxsize=_CACHED_NAMES)
def _spelled(key: str, written: str, category: str, memo: str) -> tuple[str, str]:
    name = name_as_written(key, written, category)
    return name, f" {' / '.join(map(bare, (key, written, memo, name)))} "


def similar(name: str, others: Sequence[str]) -> list[str]:
    """The few that are like it, as a whole or in their first words. The likeliest first."""
    likeness = {
        other: max(fuzz.ratio(fold(name), each) for each in (fold(other), *fold(other).split()[:2]))
        for other in others
    }
    ranked = sorted(others, key=likeness.__getitem__, reverse=True)
    return [each for each in ranked[:3] if likeness[each] >= _LEAST_LIKENESS]


@remembered
def _history(session: Session, account_ids: tuple[int, ...]) -> Index:
    rows = session.connection().execute(_merchants_of(account_ids))
    found = [merchant(*row) for row in rows if row.merchant]
    in_use = sorted({category for each in found for category in each.categories})
    return Index((*found, *(Party("category", each) for each in in_use)))


@lru_cache(maxsize=4)
def _merchants_of(account_ids: tuple[int, ...]) -> Executable:
    """Those with the most rows first."""
    categories = func.json_group_array(col(EntryRow.category).distinct(), type_=JSON)
    grouped = (
        select(col(EntryRow.merchant), categories.label("kinds"), func.max(EntryRow.id).label("id"))
        .add_columns(func.count().label("rows"), func.sum(EntryRow.amount_minor).label("net"))
        .add_columns(func.max(EntryRow.day).label("day"))
        .where(col(EntryRow.account_id).in_(account_ids))
        .group_by(col(EntryRow.merchant))
        .subquery()
    )
    latest = (
        select(grouped.c.merchant, col(EntryRow.counterparty), grouped.c.kinds, col(EntryRow.memo))
        .add_columns(grouped.c.rows, grouped.c.net, grouped.c.day)
        .join(grouped, grouped.c.id == EntryRow.id)
    )
    return latest.order_by(grouped.c.rows.desc())
