"""Which merchant a transaction belongs to, and which category."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import Literal, get_args

from sqlmodel import Session, col, select

from hitl_desktop.bank.spending import keywords
from hitl_desktop.bank.spending.tables import CategoryRule
from hitl_desktop.bank.tables import EntryRow, distinct_values
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.reference import LEGAL_FORMS
from hitl_desktop.core.text import single_line, without_umlaut_e
from hitl_desktop.core.words import fold

Category = Literal[
    "groceries",
    "dining",
    "transport",
    "housing",
    "utilities",
    "subscriptions",
    "shopping",
    "health",
    "entertainment",
    "travel",
    "insurance",
    "cash",
    "fees",
    "taxes",
    "income",
    "transfer",
    "other",
]
CATEGORIES: tuple[Category, ...] = get_args(Category)
TRANSFER: Category = "transfer"
"""Money between the person's own accounts, which is neither spending nor income."""

MAX_CATEGORY_CHARS = 40

_IN_USE = distinct_values(col(EntryRow.category))
_MAX_NAME_WORDS = 4
_MAX_READ_CHARACTERS = 200
_WORD = re.compile(r"[^\W_]+(?:&[^\W_]+)?")
_PROCESSOR = re.compile(r"^(?:sq|tst|sp|pp|paypal|sumup|zettle|iz|izettle|google) ?\* ?(?=\w)")
_PAID_THROUGH = re.compile(
    r"(?i)(?:einkauf bei|purchase (?:at|from)|achat chez|compra en) ([^,/]+)"
)
# A bank's "Transfer" is any transfer, and not one between the person's own accounts.
_NO_CATEGORY = re.compile(
    r"(?i)transfer|berweisung|virement|\b(?:pos|card|debit|credit|deposit|ach)\b"
)
# What banks write before the name: "POS DEBIT", "CARD PAYMENT TO", "PRLV SEPA".
_PREAMBLE = frozenset(
    "pos debit credit card checkcard purchase payment authorized recurring direct ach visa "  # noqa: SIM905
    "mastercard contactless to from at on the www sepa lastschrift kartenzahlung prlv cb carte "
    "paiement achat compra pago pagamento bea".split()
)


def _index(rules: Mapping[str, str]) -> dict[str, str]:
    return {word: category for category, words in rules.items() for word in words.split()}


_BRANDS = _index(keywords.BRANDS)
_KINDS = _index(keywords.KINDS)
_OWN_MONEY = _index({TRANSFER: keywords.OWN_MONEY})
_PAY = _index({"income": keywords.PAY})
_PAY_OR_CARD = _PAY | _index({TRANSFER: keywords.CARD_PAID})
_REFUND = _index({"refund": keywords.REFUND})
_STATED = (
    {each: each for each in CATEGORIES if each != TRANSFER}
    | _KINDS
    | _PAY
    | _OWN_MONEY
    | _index(keywords.STATED)
)


def merchant_key(counterparty: str, memo: str) -> str:
    """What one merchant's transactions share: `POS REWE Markt 4711 Köln` is `rewe markt`."""
    if counterparty[:6].lower() == "paypal" and (shop := _PAID_THROUGH.search(memo)):
        counterparty = shop[1]
    return _name_in((counterparty.strip() or memo)[:_MAX_READ_CHARACTERS])


@lru_cache(maxsize=4096)
def _name_in(text: str) -> str:
    words = _WORD.findall(_PROCESSOR.sub("", fold(text)))
    name: list[str] = []
    for word in words:
        if word in LEGAL_FORMS or not (word.isalpha() or "&" in word):
            if name:
                break  # A branch number, a date or a reference follows the name.
            if word in _BRANDS:
                name.append(word)
        elif name or word not in _PREAMBLE:
            name.append(word)
    return " ".join((name or words)[:_MAX_NAME_WORDS])


class Categorizer:
    """The person's corrections first, then what the file says, then the built-in rules."""

    def __init__(self, corrections: Mapping[str, str]) -> None:
        self._corrections = corrections

    @classmethod
    def load(cls, session: Session) -> "Categorizer":
        return cls(dict(session.exec(select(CategoryRule.merchant, CategoryRule.category)).all()))

    def category(self, merchant: str, words: str, amount_minor: int, stated: str = "") -> str:
        """`merchant` is a `merchant_key`, and `words` are the row's booking type and memo.

        `stated` is the file's own category. A refund goes in the category of what was bought.
        """
        if merchant in self._corrections:
            return self._corrections[merchant]
        came_in = amount_minor > 0 and (_match(words, _PAY) or _match(merchant, _PAY_OR_CARD))
        found = came_in or _match(merchant, _OWN_MONEY) or _match(words, _OWN_MONEY)
        said = _stated(stated)
        if said == "income" and amount_minor < 0:  # Such as "Interest charges".
            said = None
        if found := found or said or _match(merchant, _BRANDS):
            return found
        if amount_minor > 0 and not (_match(words, _REFUND) or _match(merchant, _REFUND)):
            return "income"
        return _match(merchant, _KINDS) or _match(words, _KINDS) or "other"


def is_shop(text: str) -> bool:
    """Whether a row's text names a business that people pay, and that seldom pays them."""
    found = _match(text, _BRANDS) or _match(text, _KINDS)
    return found not in (None, "housing", "taxes", "insurance") and not _match(text, _REFUND)


def category_meant(text: str) -> str | None:
    """The built-in category that words such as "rent" or "Food & Drink" stand for."""
    return _match(text, _STATED)


def checked_category(name: str) -> str:
    """A built-in category, or the name for one of the person's own."""
    name = " ".join(
        single_line(name, what="category", max_length=MAX_CATEGORY_CHARS).lower().split()
    )
    if not any(map(str.isalpha, name)):
        raise Refusal("bad_category", "A category's name needs a letter.")
    return next((each for each in CATEGORIES if each in (f"{name}s", f"{name[:-1]}ies")), name)


def all_categories(session: Session) -> list[str]:
    """The built-in ones, then those that the person or a file has named."""
    return list(dict.fromkeys((*CATEGORIES, *categories_in_use(session))))


def categories_in_use(session: Session) -> list[str]:
    return sorted(session.connection().scalars(_IN_USE))


@lru_cache(maxsize=1024)
def _stated(text: str) -> str | None:
    """One that means no built-in category becomes a category of the person's own."""
    meant = TRANSFER if "credit card payment" in text.lower() else category_meant(text)
    if meant is None and not _NO_CATEGORY.search(text):
        with suppress(Refusal):
            return checked_category(text)
    return None if meant == "other" else meant


def _match(text: str, rules: Mapping[str, str]) -> str | None:
    return next(
        (rules[term] for term in _terms(text[:_MAX_READ_CHARACTERS]) if term in rules), None
    )


@lru_cache(maxsize=4096)
def _terms(text: str) -> tuple[str, ...]:
    """Pairs come first, so that Uber Eats is dining although Uber is transport."""
    words = _WORD.findall(fold(text))
    respelled = (without_umlaut_e(each) for each in words if each[6:])
    return (*map("_".join, pairwise(words)), *words, *respelled)
