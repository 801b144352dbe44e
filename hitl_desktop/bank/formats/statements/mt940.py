"""SWIFT MT940 statements, with the German and Dutch ways of structuring an entry's details.

The `mt-940` package is not used. It takes a file that is cut off for a whole one, reports no
progress and cannot be cancelled, and is about as slow to parse a file as our whole import is.
"""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from hitl_desktop.bank.formats.statements.records import (
    ROWS_PER_REPORT,
    Balance,
    Progress,
    Reading,
    Row,
    Statement,
    UnreadableFile,
    check_row_count,
    iban_in,
    quoted,
    tidy,
    tidy_id,
    tidy_name,
)

# Only real tags: a time such as "12:30:00" can wrap so that a line of details starts with ":30:".
_FIELD = re.compile(
    r"(?:^[ \t\x01]*|\{4:):(2[015]|25P|28C?|6[02][FM]?|6[145]|86|NS):", re.MULTILINE
)
_END_OF_MESSAGE = re.compile(r"\n-(?:\}|XXX|[ \t\x03]*(?:\n|\Z))")
_LINE_WIDTH = 65
_AMOUNT = r"(?P<amount>[0-9]{1,15}(?:[,.][0-9]{0,8})?)"
_BALANCE = re.compile(rf"(?P<mark>[CD])(?P<day>[0-9]{{6}})(?P<currency>[A-Z]{{3}})? *{_AMOUNT}")
_ENTRY = re.compile(
    r"(?P<value_day>[0-9]{6})(?P<booked>[0-9]{4}| {4})?(?P<mark>R?[CD])[A-Z]?\s?"
    rf"{_AMOUNT}(?:(?P<type>[A-Z][A-Z0-9 ]{{0,3}})(?P<references>.*))?"
    r"(?:\n(?P<extra>(?s:.*)))?",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"[0-9]{0,4}([?~<>^])[0-9]{2}")
_SEPA_KEYS = re.compile(r"(EREF|KREF|MREF|CRED|DEBT|SVWZ|ABWA|ABWE|IBAN|BIC|COAM|OAMT)\+")
_SLASH_KEYS = re.compile(
    r"/(EREF|NAME|REMI|IBAN|BIC|CNTP|BENM|ORDP|TRTP|MARF|CSID|PREF|ISDT|PURP|ADDR|RTRN|ULT[CD])(?=/)"
)


def read_mt940(text: str, progress: Progress) -> Reading:
    reading = Reading("MT940")
    statement: Statement | None = None
    number, previous, line, count, complete = "", "", 1, 0, False
    for line, whole_tag, value in _fields(text, progress):
        tag = whole_tag[:2]
        if tag == "20":
            complete = False
        elif tag == "25":
            number = tidy(value.partition("\n")[0])
        elif tag == "60":
            if statement is not None:
                raise UnreadableFile("The statement before this has no closing balance.", line)
            opening, currency = _balance(line, value)
            if currency:
                number = number.removesuffix(currency).rstrip("/ ")
            statement = Statement(number=number, currency=currency, opening=opening.amount)
            statement.is_partial = whole_tag == "60M"
        elif tag in ("61", "62") and statement is None:
            raise UnreadableFile("No opening balance (:60F:) comes before this line.", line)
        elif statement is None:
            continue
        elif tag == "61":
            check_row_count(count := count + 1)
            statement.rows.append(_row(line, value))
        elif tag == "86" and previous in ("61", "86") and statement.rows:
            _describe(statement.rows[-1], value, again=previous == "86")
        elif tag == "62":
            statement.closing = _balance(line, value)[0]
            if whole_tag == "62M":
                statement.goes_on = statement.is_partial = True
            reading.statements.append(statement)
            statement, complete = None, True
        previous = tag
    if statement is not None or not complete:
        raise UnreadableFile("The file is cut off: it ends before the closing balance.", line)
    return reading


def _fields(text: str, progress: Progress) -> Iterator[tuple[int, str, str]]:
    matches = _FIELD.finditer(text)
    line, counted_to, count = 1, 0, 0
    match = next(matches, None)
    while match is not None:
        following = next(matches, None)
        line += text.count("\n", counted_to, match.start())
        counted_to = match.start()
        if (count := count + 1) % ROWS_PER_REPORT == 0:
            progress(counted_to / len(text))
        value = text[match.end() : following.start() if following else len(text)]
        yield line, match[1], _END_OF_MESSAGE.split(value, 1)[0].strip()
        match = following


def _balance(line: int, value: str) -> tuple[Balance, str]:
    match = _BALANCE.match(value.upper())
    if match is None:
        raise UnreadableFile(f"{quoted(value)} is no balance.", line)
    day = None if match["day"] == "000000" else _day(line, match["day"])
    return Balance(_amount(match), day), match["currency"] or ""


def _row(line: int, value: str) -> Row:
    match = _ENTRY.fullmatch(value)
    if match is None:
        raise UnreadableFile(f"{quoted(value)} is no statement entry.", line)
    day = _day(line, match["value_day"])
    if booked := (match["booked"] or "").strip():
        # The booking day has no year, and may lie across New Year from the value day.
        years = round((day.month - int(booked[:2])) / 12)
        day = _day(line, f"{(day.year + years) % 100:02}{booked}")
    row = Row(line, day, _amount(match), booking_type=tidy_name(match["type"] or ""))
    row.bank_id = tidy_id((match["references"] or "").partition("//")[2])
    extra = tidy(match["extra"] or "")
    row.counterparty_iban = iban_in(extra)
    row.memo = "" if row.counterparty_iban else extra
    return row


def _amount(match: re.Match[str]) -> Decimal:
    size = Decimal(match["amount"].replace(",", "."))
    # RC reverses a credit, so it is money out.
    return -size if match["mark"].upper() in ("D", "RC") else size


def _day(line: int, digits: str) -> date:
    year, month, day = int(digits[:2]), int(digits[2:4]), int(digits[4:])
    year += 2000 if year < 80 else 1900
    # Banks that count interest on 30-day months date it 30 February.
    last_day = 29 if year % 4 == 0 else 28
    try:
        return date(year, month, last_day if month == 2 and day in (29, 30) else day)
    except ValueError:
        raise UnreadableFile(f"{quoted(digits)} is no date.", line) from None


def _describe(row: Row, details: str, *, again: bool) -> None:
    # Lines wrap in the middle of words. Spaces past the full width are padding.
    lines = details.split("\n")
    unwrapped = "".join(line[:_LINE_WIDTH] + line[_LINE_WIDTH:].rstrip() for line in lines)
    if numbered := _NUMBERED.match(unwrapped):
        _describe_numbered(row, unwrapped, numbered[1])
    elif _SLASH_KEYS.match(unwrapped):
        _describe_slashed(row, unwrapped)
    else:
        row.memo = tidy(f"{row.memo} {details}" if again else details) or row.memo


def _describe_numbered(row: Row, details: str, separator: str) -> None:
    """`?20` to `?29` and `?60` on hold the purpose, `?31` the account, `?32` and `?33` the name."""
    fields = _keyed(re.split(rf"{re.escape(separator)}([0-9]{{2}})", details))
    purpose = "".join(text for key, text in fields.items() if key[0] in "26")
    pieces = _SEPA_KEYS.split(purpose)
    sepa = _keyed(pieces)
    account = fields.get("38") or fields.get("31") or sepa.get("IBAN", "")
    row.counterparty = tidy_name(fields.get("32", "") + fields.get("33", ""))
    row.counterparty_iban = iban_in(account)
    row.end_to_end_id = tidy_id(sepa.get("EREF", "")) or tidy_id(sepa.get("KREF", ""))
    row.booking_type = tidy_name(f"{row.booking_type} {fields.get('00', '')}")
    row.memo = tidy(sepa.get("SVWZ", purpose) or fields.get("00", ""))


def _describe_slashed(row: Row, details: str) -> None:
    pieces = _keyed(_SLASH_KEYS.split(details))
    fields = {key: text.removeprefix("/").rstrip("/") for key, text in pieces.items()}
    # /CNTP/ holds the account, the bank, the name and the town.
    account, _, name, *_ = [*fields.get("CNTP", "").split("/"), "", ""]
    account = fields.get("IBAN", account)
    row.counterparty = tidy_name(fields.get("NAME", name))
    row.counterparty_iban = iban_in(account) or row.counterparty_iban
    row.end_to_end_id = tidy_id(fields.get("EREF", "")) or tidy_id(fields.get("PREF", ""))
    row.booking_type = tidy_name(f"{row.booking_type} {fields.get('TRTP', '')}")
    row.return_reason = tidy(fields.get("RTRN", ""))
    remittance = fields.get("REMI", "").removeprefix("USTD//")
    if remittance.startswith("STRD/"):
        remittance = row.reference = tidy(remittance.rpartition("/")[2])
    row.memo = tidy(remittance) or row.memo


def _keyed(pieces: list[str]) -> dict[str, str]:
    return dict(zip(pieces[1::2], pieces[2::2], strict=True))
