from datetime import date
from typing import Any, Literal, get_args

from sqlalchemy import JSON, CheckConstraint, Index, String, text
from sqlmodel import Field

from hitl_desktop.engine.storage.tables import APPEND_ONLY, Row, one_of

ExportFormat = Literal["epc-qr", "pain.001", "details", "restored"]
"""`restored` is a guess: the order may have been exported after its backup was made."""
Verdict = Literal["paid", "returned", "unclear", "other"]
ScheduleStep = Literal["approved", "suspended", "cancelled", "begun", "reopened", "skipped", "paid"]
"""The first three are about a whole schedule, and the others about one of its dates."""


class OrderRow(Row, table=True):
    """What was approved. It has no foreign keys, since it outlives its bill."""

    __tablename__ = "payment_order"
    __table_args__ = (
        CheckConstraint(
            "typeof(amount_minor) = 'integer' AND amount_minor > 0", name="order_is_positive"
        ),
        {"info": APPEND_ONLY},
    )

    id: str = Field(primary_key=True)
    call_id: str = Field(unique=True)
    """Unique, so that no call makes two orders."""
    end_to_end_id: str = Field(unique=True)
    created_ms: int
    bill_id: str | None = Field(index=True)
    invoice_number: str
    account_name: str
    payer: str
    payer_account: str
    payee: str
    payee_account: str
    amount_minor: int
    currency: str
    reference: str
    execution_date: date | None = None


class ExportRow(Row, table=True):
    __tablename__ = "payment_export"
    __table_args__ = (
        one_of("payment_export", "format", get_args(ExportFormat)),
        {"info": APPEND_ONLY},
    )

    id: int = Field(default=None, primary_key=True)
    order_id: str = Field(foreign_key="payment_order.id", index=True)
    time_ms: int
    format: ExportFormat = Field(sa_type=String)
    message_id: str | None


class CancellationRow(Row, table=True):
    __tablename__ = "payment_cancellation"
    __table_args__ = ({"info": APPEND_ONLY},)

    order_id: str = Field(foreign_key="payment_order.id", primary_key=True)
    time_ms: int


class ConfirmationRow(Row, table=True):
    """The person's word that an order is paid, until a statement shows it."""

    __tablename__ = "payment_confirmation"

    order_id: str = Field(foreign_key="payment_order.id", primary_key=True)
    time_ms: int


class MatchRow(Row, table=True):
    """What a row is to an order or a bill: its debit, its return, a question, or a no."""

    __tablename__ = "payment_match"
    __table_args__ = (one_of("payment_match", "verdict", get_args(Verdict)),)

    debt_id: str = Field(primary_key=True)
    entry_id: int = Field(primary_key=True)
    """No foreign key: undoing an import removes the row first, and then the match."""
    verdict: Verdict = Field(sa_type=String)
    reason: str = ""
    """The bank's, for a return."""
    evidence: list[str] = Field(default=[], sa_type=JSON)
    amount_minor: int = 0
    """How much of the row goes to a bill. An order takes its own amount."""


class ScheduleRow(Row, table=True):
    """A mandate: the terms that the person approved. Other terms are another schedule."""

    __tablename__ = "schedule"
    __table_args__ = ({"info": APPEND_ONLY},)

    id: str = Field(primary_key=True)
    call_id: str = Field(unique=True)
    payee: str
    """Its saved name, which the terms may spell in other letters."""
    terms: dict[str, Any] = Field(sa_type=JSON)


class ScheduleStepRow(Row, table=True):
    __tablename__ = "schedule_step"
    __table_args__ = (
        one_of("schedule_step", "step", get_args(ScheduleStep)),
        Index(
            "one_payment_per_date",
            *("schedule_id", "day"),
            unique=True,
            sqlite_where=text("step = 'paid'"),
        ),
        {"info": APPEND_ONLY},
    )

    id: int = Field(default=None, primary_key=True)
    schedule_id: str = Field(foreign_key="schedule.id")
    time_ms: int
    step: ScheduleStep = Field(sa_type=String)
    day: date | None = None
    record: str = ""
    """What a paid date became, such as `payment:pay_…`."""
    accepted: list[str] = Field(sa_type=JSON)
    """The findings that the person approved in spite of."""
