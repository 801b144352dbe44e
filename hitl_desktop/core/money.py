"""Exact amounts: a whole number of a currency's smallest unit."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from hitl_desktop.core.currencies import DECIMALS, SYMBOLS
from hitl_desktop.core.errors import Refusal

# Far above any household's money, and low enough that sums stay inside SQLite's integers.
MAX_AMOUNT = Decimal(10**12)


def decimal_places(currency: str) -> int:
    if currency not in DECIMALS:
        raise Refusal("unknown_currency", f"{currency!r} is not a currency code.")
    return DECIMALS[currency]


@dataclass(frozen=True, slots=True)
class Money:
    minor: int
    currency: str

    @classmethod
    def from_decimal(cls, amount: Decimal, currency: str) -> "Money":
        """Convert without rounding, or refuse."""
        if not amount.is_finite() or amount.copy_abs() > MAX_AMOUNT:
            raise Refusal("bad_amount", f"An amount must be a number up to {MAX_AMOUNT:,}.")
        places = decimal_places(currency)
        rounded = amount.quantize(Decimal(1).scaleb(-places))
        if rounded != amount:
            raise Refusal("bad_amount", f"{currency} amounts have at most {places} decimals.")
        return cls(int(rounded.scaleb(places)), currency)

    @property
    def decimal(self) -> Decimal:
        """With exactly the currency's decimals, so `str()` of it is the JSON form: `-120.00`."""
        return Decimal(self.minor).scaleb(-decimal_places(self.currency))

    def __str__(self) -> str:
        """The form for the app's own English sentences: `$1,500.00` or `CHF 20.00`."""
        sign = "-" if self.minor < 0 else ""
        symbol = SYMBOLS.get(self.currency, f"{self.currency} ")
        return f"{sign}{symbol}{abs(self.decimal):,}"


def totals(amounts: Iterable[Money | None]) -> list[Money]:
    """One sum for each currency."""
    sums: Counter[str] = Counter()
    for each in filter(None, amounts):
        sums[each.currency] += each.minor
    return [Money(minor, currency) for currency, minor in sums.items()]
