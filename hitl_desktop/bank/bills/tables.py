from datetime import date
from typing import Any, get_args

from sqlalchemy import JSON, String
from sqlmodel import Field

from hitl_desktop.bank.formats.bills.reading import Exemption
from hitl_desktop.engine.storage.tables import Row, one_of


class BillRow(Row, table=True):
    """A value that is missing or in doubt is empty, and `questions` says why."""

    __tablename__ = "bill"
    __table_args__ = (one_of("bill", "exemption", get_args(Exemption)),)

    id: str = Field(primary_key=True)
    created_ms: int
    file_name: str = ""
    file_sha256: str | None = Field(default=None, unique=True)
    reading: dict[str, Any] = Field(sa_type=JSON)
    """What the file proposed, with the passages."""
    given: dict[str, str] = Field(sa_type=JSON)
    """What the person typed or chose, which overrides the file."""
    questions: dict[str, str] = Field(sa_type=JSON)

    payee: str = ""
    account: str = ""
    amount_minor: int | None = None
    currency: str = ""
    due: date | None = None
    reference: str = ""
    number: str = ""
    exemption: Exemption | None = Field(default=None, sa_type=String)
    paid_ms: int | None = None
    """When the practice ledger paid it. A real bill takes its status from its orders."""


class BillFileRow(Row, table=True):
    """The file as it was added, and its text if it has no pages."""

    __tablename__ = "bill_file"

    bill_id: str = Field(primary_key=True, foreign_key="bill.id")
    text: str
    content: bytes


class BillPageRow(Row, table=True):
    """Drawn once by the reader, so that the window never opens a stranger's file."""

    __tablename__ = "bill_page"

    bill_id: str = Field(primary_key=True, foreign_key="bill.id")
    number: int = Field(primary_key=True)
    jpeg: bytes
