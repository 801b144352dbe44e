"""What is owed, in plain Python. It imports nothing of the app."""

from dataclasses import dataclass, field
from datetime import date

PAYEES = {
    "EUR": {"Müller & Söhne GmbH": "DE89370400440532013000", "Acme BV": "NL91ABNA0417164300"},
    "GBP": {"Aire Valley Water": "40-27-15 81726354", "Otley Dental Care": ""},
    "USD": {"Scioto Gas": "routing 021000021 account 4400123", "Priya Raman": ""},
    "AUD": {"Yarra Plumbing": "BSB 062-000 12345678", "Koala Childcare": "083-004 998877665"},
}


def written(cents):
    return f"{cents // 100}.{cents % 100:02}"


@dataclass(eq=False)
class Debt:
    payee: str
    number: str
    cents: int
    credited: int = 0
    payments: list = field(default_factory=list)

    @property
    def outstanding(self):
        paid = sum(each.cents for each in self.payments if each.is_confirmed or each.is_imported)
        return max(self.cents - self.credited - paid, 0)

    @property
    def unprepared(self):
        """As far as the app can know."""
        known = (each.cents for each in self.payments if each.order or each.is_imported)
        return self.cents - self.credited - sum(known)


@dataclass(eq=False)
class Payment:
    debt: Debt
    cents: int
    order: str = ""
    """Empty for one that the person made at the bank, without the app."""
    booked: date | None = None
    is_confirmed: bool = False
    is_imported: bool = False

    def __post_init__(self):
        self.debt.payments.append(self)

    @property
    def row(self):
        return f"{self.booked},{self.debt.payee.upper()},-{written(self.cents)},{self.debt.number}"
