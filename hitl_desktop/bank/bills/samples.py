"""The practice bank's bills."""

import tomllib
from dataclasses import asdict
from datetime import timedelta
from decimal import Decimal

from sqlmodel import Session

from hitl_desktop.bank.bills.tables import BillRow
from hitl_desktop.bank.formats.bills.reading import Reading
from hitl_desktop.core.clock import local_date
from hitl_desktop.core.ids import new_id
from hitl_desktop.core.money import Money
from hitl_desktop.core.paths import resource_path


def add_sample_bills(session: Session, currency: str, now_ms: int) -> None:
    """Stored as they stand: checking them would load the IBAN registry at every first start."""
    listed = tomllib.loads(resource_path("practice_bills.toml").read_text(encoding="utf-8"))
    for sample in listed["bills"]:
        due = local_date(now_ms) + timedelta(sample.pop("due_in_days"))
        row = BillRow(
            id=new_id("bill"),
            created_ms=now_ms,
            reading=asdict(Reading("form")),
            given={**sample, "currency": currency, "due": due.isoformat()},
            questions={},
            payee=sample["payee"],
            account=sample["iban"],
            amount_minor=Money.from_decimal(Decimal(sample["amount"]), currency).minor,
            currency=currency,
            due=due,
            reference=sample["reference"],
            number=sample["number"],
        )
        session.add(row)
