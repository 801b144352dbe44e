from datetime import date
from typing import Literal, get_args

from sqlalchemy import JSON, CheckConstraint, Index, Select, String, func, select, text
from sqlalchemy.orm import Mapped
from sqlmodel import Field

from hitl_desktop.core.account_ids import AccountType
from hitl_desktop.core.reference import bare_words
from hitl_desktop.core.text import name_key
from hitl_desktop.engine.storage.tables import APPEND_ONLY, Row, one_of

AccountKind = Literal["practice", "real", "outside"]
"""`outside` is the rest of the world: the other side of money that enters or leaves the ledger."""

_TYPE_WORDS: dict[AccountType, set[str]] = {
    "card": {"card", "credit", "visa", "mastercard", "amex", "creditcard", "kreditkarte"},
    "savings": {"savings", "saving", "saver", "isa", "sparkonto", "tagesgeld", "spaarrekening"},
}


def type_by_name(name: str) -> AccountType:
    words = set(bare_words(name))
    named = (each for each, signs in _TYPE_WORDS.items() if words & signs)
    return "checking" if "debit" in words else next(named, "checking")


class AccountRow(Row, table=True):
    __tablename__ = "account"
    __table_args__ = (
        one_of("account", "kind", get_args(AccountKind)),
        CheckConstraint("kind != 'practice' OR balance_minor >= 0", name="account_not_overdrawn"),
    )

    id: int = Field(default=None, primary_key=True)
    name: str
    name_key: str = Field(unique=True)
    number: str
    """Empty where no statement gave one."""
    currency: str
    kind: AccountKind = Field(sa_type=String)
    balance_minor: int | None = None
    balance_day: date | None = None
    """The day that a real account's balance is from."""
    holder: str = ""
    typed_minor: int | None = None
    typed_ms: int | None = None
    """The balance that the person last typed, and when."""
    former_keys: list[str] = Field(
        default=[], sa_type=JSON, sa_column_kwargs={"server_default": "[]"}
    )
    """Its names before a renaming. Orders, and files that give no number, still use them."""
    stated_type: AccountType | None = Field(default=None, sa_type=String)
    """By the person or a statement."""
    address: str = Field(default="", sa_column_kwargs={"server_default": ""})
    """The holder's, as typed."""

    @property
    def type(self) -> AccountType:
        """Where nobody has stated it, the name is all there is to go by."""
        return self.stated_type or type_by_name(self.name)

    def is_called(self, name: str) -> bool:
        return name_key(name) in (self.name_key, *self.former_keys)


class PayeeRow(Row, table=True):
    __tablename__ = "payee"

    id: int = Field(default=None, primary_key=True)
    name: str
    name_key: str = Field(unique=True)
    number: str
    trusted: bool = False


class TransferRow(Row, table=True):
    """A movement in the practice ledger. It has two entries, which add up to nothing."""

    __tablename__ = "transfer"
    __table_args__ = (
        CheckConstraint(
            "typeof(amount_minor) = 'integer' AND amount_minor > 0", name="transfer_is_positive"
        ),
        {"info": APPEND_ONLY},
    )

    id: int = Field(default=None, primary_key=True)
    call_id: str | None = Field(unique=True)
    """Unique, so that no call pays twice. None in the bank's opening history."""
    created_ms: int = Field(index=True)
    from_account_id: int = Field(foreign_key="account.id")
    to_account_id: int = Field(foreign_key="account.id")
    to_number: str
    amount_minor: int
    unapproved: bool
    """True if the gate let it through without a person, so that it counts for the daily limit."""


class EntryRow(Row, table=True):
    """One line of an account: half of a transfer, or a row of an imported statement."""

    __tablename__ = "entry"
    __table_args__ = (
        CheckConstraint("typeof(amount_minor) = 'integer'", name="entry_is_whole"),
        Index("entry_totals", "account_id", "day", "amount_minor", "category", "merchant"),
        Index("entry_by_merchant", "merchant", "day"),
        Index("entry_by_category", "category", "merchant", "account_id", "day", "amount_minor"),
        Index("entry_by_account", "account_id", "day"),
        Index(
            "entry_by_payee",
            *("counterparty_number", "counterparty", "account_id", "day", "amount_minor"),
            sqlite_where=text("amount_minor < 0"),
        ),
    )

    id: int = Field(default=None, primary_key=True)
    account_id: int = Field(foreign_key="account.id")
    day: date
    amount_minor: int
    """Negative for money out."""
    counterparty: str
    counterparty_number: str = ""
    memo: str
    reference: str = ""
    end_to_end_id: str = ""
    merchant: str
    category: str
    booking_type: str = Field(default="", sa_column_kwargs={"server_default": ""})
    """In the bank's own words or codes."""
    return_reason: str = Field(default="", sa_column_kwargs={"server_default": ""})
    transfer_id: int | None = Field(default=None, foreign_key="transfer.id")


def distinct_values(column: Mapped[str]) -> Select[str]:
    """Hops through an index that begins with the column, where DISTINCT reads all of it."""
    hop = select(func.min(column).label("value")).cte(recursive=True)
    following = select(func.min(column)).where(column > hop.c.value).scalar_subquery()
    hops = hop.union_all(select(following).where(hop.c.value.is_not(None)))
    return select(hops.c.value).where(hops.c.value.is_not(None))
