"""What every reader gives: plain records that know nothing of the database."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import lru_cache

from hitl_desktop.core.account_ids import AccountType
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.iban import compact, looks_like_iban

MAX_FILE_BYTES = 100 * 2**20
MAX_ROWS = 1_000_000
MAX_COLUMNS = 200
MAX_TEXT_LENGTH = 2_000

FORMATS = "Statements can be CSV, Excel, OFX, QFX, QIF, CAMT or MT940, or a ZIP archive of those."
SECURITIES = "The file holds trades in securities, and such an account is not read."

# Told how much of the work is done, from 0 to 1. It stops the work by raising.
Progress = Callable[[float], None]
ROWS_PER_REPORT = 500

_CONTROLS = re.compile(r"\x1b\[[0-9;]{0,20}m|[\x00-\x1f\x7f-\x9f]")
_PLACEHOLDERS = frozenset({"NOTPROVIDED", "NOT PROVIDED", "NONREF", "NOREF", "N/A", "0", "-"})


class UnreadableFile(Refusal):
    CODE = "unreadable_statement"

    def __init__(self, cause: str, line: int | None = None) -> None:
        message = cause if line is None else f"Line {line}: {cause}"
        super().__init__(self.CODE, message)


class NoStatement(UnreadableFile):
    """Another kind of file, which an archive or a workbook may hold beside its statements."""


@dataclass(frozen=True, slots=True)
class Balance:
    amount: Decimal
    day: date | None = None


@dataclass(slots=True)
class Row:
    """One booked entry. Money out is negative."""

    line: int
    day: date
    amount: Decimal
    counterparty: str = ""
    memo: str = ""
    counterparty_iban: str = ""
    # For a batch that the bank booked as one entry, each payment's id on a line of its own.
    end_to_end_id: str = ""
    reference: str = ""
    bank_id: str = ""
    # In the bank's own words or codes, such as "DAUERAUFTRAG" or "STDO".
    booking_type: str = ""
    # The bank's code and words, for a payment that came back.
    return_reason: str = ""
    # The bank's or the finance program's own, in its words.
    category: str = ""
    # The running balance after it, and the card that made it, where the file has such columns.
    balance: Decimal | None = None
    card: str = ""


@dataclass(slots=True)
class Statement:
    """One account's rows in one currency. What the file does not say is empty."""

    number: str = ""
    name: str = ""
    holder: str = ""
    currency: str = ""
    kind: AccountType | None = None
    opening: Decimal | None = None
    closing: Balance | None = None
    rows: list[Row] = field(default_factory=list)
    # The first and last day that it says it covers.
    period: tuple[date, date] | None = None
    # It may lack rows of its days, as a notification does.
    is_partial: bool = False
    # More pages follow, so `closing` is only carried over.
    goes_on: bool = False
    # The ids of earlier rows that the bank takes back, each with that of its replacement, if any.
    withdrawn: dict[str, str] = field(default_factory=dict)
    # A feed's id for the account, which is no number of the bank's.
    feed_key: str = ""
    # In a file with several tables or archived files: its number, and its format and layout.
    part: int = 0
    style: tuple[str, str] | None = None

    @property
    def identity(self) -> tuple[str, str]:
        """Equal for a file's statements of one account. Savings may share a checking number."""
        which = self.feed_key or compact(self.number) or self.name
        return which, "savings" * bool(self.number and self.kind == "savings")


@dataclass(slots=True)
class Reading:
    format: str
    statements: list[Statement] = field(default_factory=list)
    # Rows that are not booked: pending, declined or cancelled.
    left_out: int = 0
    warnings: list[str] = field(default_factory=list)


def tidy(text: str) -> str:
    """One line of bounded length, without the padding and controls that banks leave in."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _CONTROLS.sub(" ", text))
        text = " ".join(text.split())
    elif "  " in text:
        text = " ".join(text.split())
    return text.strip()[:MAX_TEXT_LENGTH]


@lru_cache(maxsize=4096)
def tidy_name(text: str) -> str:
    """Names recur, and the cache lets their rows share one string."""
    return tidy(text)


@lru_cache(maxsize=4096)
def iban_in(text: str) -> str:
    """The IBAN without spaces, or nothing if this is another kind of account number."""
    return compact(text) if looks_like_iban(text) else ""


def tidy_id(text: str) -> str:
    """An id, or nothing where the bank wrote a word for "none"."""
    text = tidy(text)
    return "" if text.upper() in _PLACEHOLDERS else text


def quoted(text: str) -> str:
    """A piece of the file, short and harmless enough for a message."""
    return repr(text if len(text) <= 40 else f"{text[:40]}…")


def check_row_count(count: int) -> None:
    if count > MAX_ROWS:
        raise UnreadableFile(f"The file has over {MAX_ROWS:,} rows. Export a shorter period.")


def share_of(progress: Progress, index: int, count: int) -> Progress:
    """Reports for one of `count` equal parts of the work."""
    return lambda done: progress((index + done) / count)
