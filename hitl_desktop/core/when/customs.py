"""What a person's words for times mean where they live."""

from dataclasses import dataclass
from datetime import date

# The currency is the only sign of the country that a workspace has.
_TAX_YEARS = {"GBP": (4, 6), "AUD": (7, 1), "NZD": (4, 1), "INR": (4, 1), "ZAR": (3, 1)}
_SOUTHERN = ("AUD", "NZD", "ZAR", "ARS", "BRL", "CLP", "UYU")


@dataclass(frozen=True, slots=True)
class Customs:
    tax_year_begins: tuple[int, int] = (1, 1)
    is_southern: bool = False
    payday: date | None = None
    """The latest one."""

    @classmethod
    def of(cls, currency: str, payday: date | None) -> "Customs":
        return cls(_TAX_YEARS.get(currency, (1, 1)), currency in _SOUTHERN, payday)
