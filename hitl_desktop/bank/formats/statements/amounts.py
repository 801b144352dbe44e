"""Amounts as banks write them: `-1.234,50`, `(12.00)`, `£5.00 CR`, `1'200.–`, `7,00-`."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from hitl_desktop.core.currencies import DECIMALS, SIGNS

# Signs that several currencies share, such as `$` and `kr`, name none of them.
_SYMBOLS = {
    **dict.fromkeys(["$", "¥", "円", "KR", "DKR", "RS", "R"], ""),
    **{"EURO": "EUR", "EUROS": "EUR", "FR": "CHF", "ZŁ": "PLN", "KČ": "CZK", "FT": "HUF"},
    **{"LEI": "RON", "TL": "TRY", "ЛВ": "BGN", "KN": "HRK"},
    **SIGNS,
}
_MARKS = {"CR": 1, "C": 1, "H": 1, "BIJ": 1, "DR": -1, "DB": -1, "D": -1, "S": -1, "AF": -1}
_LOOKALIKES = str.maketrans("−–—‐‑’‘`", "-----'''")  # noqa: RUF001

_PLAIN = re.compile(
    r"(-?)((?:[0-9]{1,15}(?:[.,][0-9]{1,2})?)|[1-9][0-9]{0,2}"
    r"(?:(?:,[0-9]{3}){1,4}\.|(?:\.[0-9]{3}){1,4},)[0-9]{2})"
)
_PARTS = re.compile(r"([^0-9]*?)([.,]?[0-9](?:[0-9.,' ]*[0-9])?(?:E[+-]?[0-9]{1,2})?)([^0-9]*)")
_WHOLE_UNITS = re.compile(r"(?<=[0-9])[.,]--?")
_TOKENS = re.compile(r"[-+()]|[^-+()\s]+")
_SHAPES = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{group}' ][0-9]{{2,3}})*[{group}' ][0-9]{{3}})"
        rf"(?:[{mark}][0-9]+(?:E[+-]?[0-9]+)?)?"
    )
    for mark, group in (".,", ",.")
}
_MAX_LENGTH = 48


class Written(NamedTuple):
    """An amount taken apart. Its value waits for the file's decimal mark."""

    digits: str
    # 1 or -1 if the amount carries a sign or a mark, else 0.
    sign: int = 0
    # True if a word such as CR gave the sign, which leaves no doubt about the direction.
    marked: bool = False
    currency: str = ""

    def fits(self, decimal_mark: str) -> bool:
        return _SHAPES[decimal_mark].fullmatch(self.digits) is not None

    def value(self, decimal_mark: str) -> Decimal:
        grouping = "," if decimal_mark == "." else "."
        digits = self.digits.replace(grouping, "").replace("'", "").replace(" ", "")
        size = Decimal(digits.replace(",", "."))
        return -size if self.sign < 0 else size


@lru_cache(maxsize=1024)
def currency_of(text: str) -> str | None:
    """The code for a code or a sign; empty for a shared sign; None for anything else."""
    text = unicodedata.normalize("NFKC", text).upper().strip(". ")
    if text in _SYMBOLS:
        return _SYMBOLS[text]
    return text if text in DECIMALS else None


def parse_amount(text: str) -> Written | None:
    if plain := _PLAIN.fullmatch(text):
        return Written(plain[2], -1 if plain[1] else 0)
    if len(text) > _MAX_LENGTH:
        return None
    text = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES).upper()
    parts = _PARTS.fullmatch(_WHOLE_UNITS.sub("", text))
    if parts is None:
        return None
    tokens = _TOKENS.findall(f"{parts[1]} {parts[3]}")
    if tokens.count("(") != tokens.count(")") or tokens.count("-") + tokens.count("+") > 1:
        return None
    sign, mark, currency = 0, 0, ""
    for token in tokens:
        if token in "-()+":
            sign = 1 if token == "+" else -1
        elif token.rstrip(".") in _MARKS:
            mark = _MARKS[token.rstrip(".")]
        elif (code := currency_of(token)) is not None:
            currency = code or currency
        else:
            return None
    written = Written(parts[2], mark or sign, bool(mark), currency)
    return written if written.fits(".") or written.fits(",") else None
