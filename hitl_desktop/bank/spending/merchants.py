"""From the name that a person or a model gives to merchants' keys, and back."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from string import capwords

from sqlalchemy import JSON, bindparam, exists, func, select
from sqlmodel import Session, col

from hitl_desktop.bank.spending.categories import merchant_key
from hitl_desktop.bank.tables import AccountRow, EntryRow, distinct_values
from hitl_desktop.core.words import fold

MAX_MATCHES = 500

_MAX_CODE_LETTERS = 3  # Such as "GA" or "ATM", before a machine's number.
_MERCHANT = col(EntryRow.merchant)
_KEYS = distinct_values(_MERCHANT)
_GIVEN = func.json_each(bindparam("keys", type_=JSON)).table_valued("value")
_IS_OWN = (col(EntryRow.account_id) + 0).in_(
    select(col(AccountRow.id)).where(col(AccountRow.kind) != "outside")
)
_OWN_KEYS = select(_GIVEN.c.value).where(exists().where(_GIVEN.c.value == _MERCHANT, _IS_OWN))
_LATEST = (
    select(col(EntryRow.counterparty), col(EntryRow.category))
    .where(bindparam("merchant") == _MERCHANT)
    .order_by(col(EntryRow.day).desc())
    .limit(1)
)


class Merchants:
    """Reads the keys once, for any number of names."""

    def __init__(self, session: Session) -> None:
        self._session = session

    @cached_property
    def keys(self) -> dict[str, str]:
        """Each with its words run together."""
        keys = self._session.connection().scalars(_KEYS).all()
        return {each: each.replace(" ", "").replace("&", "") for each in keys}

    def named(self, name: str) -> tuple[str, ...]:
        """Those with the name as whole words: "uber" finds `uber trip`, and "bob" not `bobcat`.

        Banks put spaces and apostrophes anywhere, so "Joe's" finds `joe s` and `joes`.
        """
        spellings = {re.sub(r"[\W_]", "", each) for each in (fold(name), merchant_key(name, ""))}
        found = [name] if name and name in self.keys else []
        for letters in sorted(filter(None, spellings)):
            having = (key for key, joined in self.keys.items() if letters in joined)
            found += [key for key in having if _has_as_words(key, letters)]
        if name in self.keys:  # "Warehouse" is then not the Chemist Warehouse.
            found = [each for each in found if each.removeprefix("refund ").startswith(name)]
        return self.own(found)[:MAX_MATCHES]

    def own(self, keys: Sequence[str]) -> tuple[str, ...]:
        """The ledger's outside account has the person's own accounts as its merchants."""
        given = {"keys": list(dict.fromkeys(keys))}
        return tuple(self._session.connection().scalars(_OWN_KEYS, given)) if keys else ()


def _has_as_words(key: str, letters: str) -> bool:
    words = key.replace("&", "").split()
    return any(letters in accumulate(words[start:]) for start in range(len(words)))


def display_name(session: Session, merchant: str) -> str:
    latest = session.connection().execute(_LATEST, {"merchant": merchant}).first()
    written, category = latest or ("", "")
    return name_as_written(merchant, written, category)


def name_as_written(merchant: str, written: str, category: str) -> str:
    """The bank's spelling, unless that adds branch numbers and the like to the key."""
    is_plain = not (written.isupper() or re.search(r"[\d/*#]", written))
    if is_plain and fold(written).startswith(merchant.partition(" ")[0]) and written:
        return written
    if category == "cash" and len(merchant) <= _MAX_CODE_LETTERS:
        return "Cash machine"
    return re.sub(r" Com\b", ".com", capwords(merchant)) or "Unnamed"
