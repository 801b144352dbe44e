"""OFX and QFX. Version 1 is SGML with optional end tags, and banks' version 2 is often not
well-formed XML either, so both are read as a flat run of tags."""

import html
import itertools
import re
from collections.abc import Iterator
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

from hitl_desktop.bank.formats.statements.amounts import parse_amount
from hitl_desktop.bank.formats.statements.questions import Interview
from hitl_desktop.bank.formats.statements.records import (
    ROWS_PER_REPORT,
    SECURITIES,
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
from hitl_desktop.bank.formats.statements.sheet.odd_rows import listed
from hitl_desktop.bank.formats.statements.sheet.signs import charges_look_positive, is_flipped
from hitl_desktop.core.account_ids import AccountType
from hitl_desktop.core.money import MAX_AMOUNT, Money

# A value runs to the next tag. A bare `<`, as in "price < 5", does not start one.
_TAG = re.compile(r"<(/?[A-Za-z][\w.]*)\s*/?>")
_COMMENT_OR_CDATA = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_ENTITY = re.compile(r"&#?\w{1,8};")
_DAY = re.compile(r"([0-9]{4})-?([0-9]{2})-?([0-9]{2})")
_STATEMENTS = frozenset({"STMTRS", "CCSTMTRS", "INVSTMTRS"})
_RECORDS = frozenset({"STMTTRN", "STMTTRNP", "LEDGERBAL"})
_RECORD_ENDS = (
    _RECORDS
    | {f"/{name}" for name in _RECORDS | _STATEMENTS}
    | {"/BANKTRANLIST", "AVAILBAL", "/OFX"}
)
_MONEY_OUT = frozenset({"DEBIT", "CHECK", "FEE", "SRVCHG", "DIRECTDEBIT"})
# These can be refunds or deposits, but seldom are.
_MOSTLY_OUT = _MONEY_OUT | {"POS", "ATM", "CASH", "REPEATPMT"}
_MONEY_IN = frozenset({"CREDIT", "DEP", "DIRECTDEP", "DIV"})
_KINDS: dict[str, AccountType] = {
    "CHECKING": "checking",
    "SAVINGS": "savings",
    "MONEYMRKT": "savings",
    "CREDITLINE": "card",
}
_SAMPLE_ROWS = 300


def read_ofx(text: str, interview: Interview, progress: Progress) -> Reading:
    reading, statement = Reading("OFX"), None
    status, failures, brokers = dict[str, str](), list[str](), list[Statement]()
    first_day, complete, count = None, False, 0
    for line, name, fields in _records(text, progress):
        value = fields.get(name, "")
        if name in _STATEMENTS:
            statement, complete = Statement(kind="card" if name == "CCSTMTRS" else None), False
            reading.statements.append(statement)
        elif name == "/OFX":
            complete = True
        elif name in ("CODE", "SEVERITY", "MESSAGE"):
            status[name] = tidy(value)
        elif name == "/STATUS":
            if status.get("CODE", "0") != "0" and status.get("SEVERITY", "").upper() != "INFO":
                failures.append(quoted(status.get("MESSAGE") or f"Error {status.get('CODE')}"))
            status = {}
        elif statement is None:
            if name == "STMTTRN":
                raise UnreadableFile("This transaction is outside any statement.", line)
        elif name == "CURDEF":
            statement.currency = tidy(value).upper()
        elif name == "ACCTID":
            statement.number = statement.number or tidy(value)
        elif name == "ACCTTYPE":
            statement.kind = statement.kind or _KINDS.get(tidy(value).upper())
        elif name == "DTSTART":
            first_day = _day(value)
        elif name == "DTEND" and first_day and (last_day := _day(value)):
            statement.period = (first_day, last_day) if first_day <= last_day else None
        elif name == "LEDGERBAL":
            statement.closing = _balance(fields)
        elif name == "STMTTRNP":
            reading.left_out += 1
        elif name == "INVTRAN" and not (brokers and brokers[-1] is statement):
            brokers.append(reading.statements.pop())
        elif name == "STMTTRN":
            check_row_count(count := count + 1)
            _add_row(statement, line, fields)
    if not complete:
        raise UnreadableFile("The file is cut off: it ends before </OFX>.", text.count("\n") + 1)
    if not reading.statements:
        said = f" The bank's message is {failures[0]}." if failures else ""
        raise UnreadableFile(SECURITIES if brokers else f"This OFX file holds no statement.{said}")
    reading.warnings += [f"For another account, the bank says only {e}." for e in failures[:5]]
    reading.warnings += [SECURITIES] * bool(brokers)
    for each in reading.statements:
        each.rows = [row for row in each.rows if row.bank_id not in each.withdrawn]
    if not _sign_unsigned_debits(reading):
        for statement in reading.statements:
            reading.warnings += _check_signs(statement, interview)
    return reading


def _records(text: str, progress: Progress) -> Iterator[tuple[int, str, dict[str, str]]]:
    """Each transaction and balance with the fields inside it, and each other tag by itself."""
    text = _COMMENT_OR_CDATA.sub(_as_plain_text, text)
    line, counted_to = 1, 0
    record: tuple[int, str, dict[str, str]] | None = None
    # The extra tag only gives the last one something to be followed by.
    tags = itertools.chain(_TAG.finditer(text), _TAG.finditer("<END>"))
    for index, (match, following) in enumerate(itertools.pairwise(tags)):
        name, value = match[1].upper(), text[match.end() : following.start()].strip()
        if index % (10 * ROWS_PER_REPORT) == 0:
            progress(match.start() / len(text))
        if "&" in value:
            # Only whole entities: "R&D&copy" is a shop's name, not markup.
            value = _ENTITY.sub(lambda entity: html.unescape(entity[0]), value)
        if record is not None and name not in _RECORD_ENDS:
            if name == "TRNAMT" and name in record[2]:
                raise UnreadableFile("This transaction has two amounts.", record[0])
            record[2].setdefault(name, value)
            continue
        line += text.count("\n", counted_to, match.start())
        counted_to = match.start()
        if record is not None:
            yield record
        elif name == "TRNAMT":
            raise UnreadableFile("This amount is outside any transaction.", line)
        record = (line, name, {}) if name in _RECORDS else None
        if record is None:
            yield line, name, {name: value}


def _as_plain_text(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n") if match[1] is None else html.escape(match[1])


def _add_row(statement: Statement, line: int, fields: dict[str, str]) -> None:
    statement.currency = statement.currency or tidy(fields.get("CURSYM", "")).upper()
    wrong, own_id = tidy_id(fields.get("CORRECTFITID", "")), fields.get("FITID", "")
    is_deletion = wrong and fields.get("CORRECTACTION", "").upper() == "DELETE"
    if is_deletion or wrong not in ("", own_id):
        statement.withdrawn[wrong] = "" if is_deletion else own_id
    if not is_deletion:
        statement.rows.append(_row(line, fields, statement.currency))


def _row(line: int, fields: dict[str, str], currency: str) -> Row:
    posted, written = fields.get("DTPOSTED") or fields.get("DTUSER", ""), fields.get("TRNAMT", "")
    day, amount = _day(posted), _amount(written)
    if day is None:
        raise UnreadableFile(f"This transaction's date, {quoted(posted)}, is no date.", line)
    if amount is None:
        raise UnreadableFile(f"This transaction's amount, {quoted(written)}, is no amount.", line)
    # Under CURRENCY, unlike ORIGCURRENCY, the amount is in that currency and not the account's.
    if "CURRENCY" in fields and fields.get("CURSYM", "").upper() not in ("", currency):
        rate = _amount(fields.get("CURRATE", ""))
        if not rate or rate < 0:
            raise UnreadableFile(f"This amount is not in {currency}, and has no rate.", line)
        amount *= rate
        if abs(amount) <= MAX_AMOUNT:  # A larger one is refused later, with its line.
            amount = amount.quantize(Money(1, currency).decimal, ROUND_HALF_UP)
    name, memo = tidy_name(fields.get("EXTDNAME") or fields.get("NAME", "")), fields.get("MEMO", "")
    number = tidy_id(fields.get("CHECKNUM", ""))
    if number and number not in f"{name} {memo}" and fields.get("TRNTYPE", "").upper() == "CHECK":
        memo = f"Cheque {number} {memo}"
    memo = tidy(memo)
    return Row(
        line,
        day,
        amount,
        counterparty=name or memo,
        memo=memo if name else "",
        counterparty_iban=iban_in(fields.get("ACCTID", "")),
        reference=tidy_id(fields.get("REFNUM", "")),
        bank_id=tidy_id(fields.get("FITID", "")),
        booking_type=tidy_name(fields.get("TRNTYPE", "")),
    )


def _balance(fields: dict[str, str]) -> Balance | None:
    """The tag is compulsory, so banks with nothing to say fill it with zeros, date and all."""
    amount, day = _amount(fields.get("BALAMT", "")), _day(fields.get("DTASOF", ""))
    return None if amount is None or (day is None and not amount) else Balance(amount, day)


def _day(text: str) -> date | None:
    """The day as written: converting time zones would move it away from the bank's own."""
    match = _DAY.match(text)
    try:
        return date(int(match[1]), int(match[2]), int(match[3])) if match else None
    except ValueError:
        return None


def _amount(text: str) -> Decimal | None:
    written = parse_amount(text)
    if written is None:
        return None
    # The specification allows either mark and no grouping, so the last one is the decimal mark.
    mark = "," if written.digits.rfind(",") > written.digits.rfind(".") else "."
    return written.value(mark) if written.fits(mark) else None


def _direction(row: Row) -> int:
    kind = row.booking_type.upper()
    return (kind in _MONEY_IN) - (kind in _MOSTLY_OUT)


def _sign_unsigned_debits(reading: Reading) -> bool:
    """Some banks write no signs at all, and leave the direction to the type."""
    rows = [row for statement in reading.statements for row in statement.rows]
    has_debits = any(row.amount and row.booking_type.upper() in _MONEY_OUT for row in rows)
    if not has_debits or any(row.amount < 0 for row in rows):
        return False
    for row in rows:
        row.amount *= _direction(row) or 1
    reading.warnings.append("The file has no minus signs, so its debits count as money out.")
    return True


def _check_signs(statement: Statement, interview: Interview) -> list[str]:
    """Asks where the types mostly contradict the signs. A few such rows are usually reversals."""
    rows, is_card = statement.rows, statement.kind == "card"
    contrary = [row for row in rows if _direction(row) * row.amount < 0]
    agreeing = sum(_direction(row) * row.amount > 0 for row in rows)
    debits = [row.amount for row in rows if _direction(row) < 0]
    sample = [(f"{row.counterparty} {row.memo}", row.amount) for row in rows[:_SAMPLE_ROWS]]
    if len(contrary) > agreeing or 2 * sum(each > 0 for each in debits) > len(debits):
        example = contrary[0]
    elif is_card and not debits and charges_look_positive(sample, is_card, interview):
        example, contrary = next(row for row in rows if row.amount), rows
    else:
        lines = listed([row.line for row in contrary]) if contrary else ""
        return [f"The type contradicts the sign, which was kept: {lines}."] if lines else []
    name = f"{example.counterparty} ({example.booking_type})"
    if is_flipped(interview, example.line, str(example.amount), name, example.amount, None):
        # Where the credits are right as they stand, only the debits lack their minus.
        is_inverted = contrary is rows or not agreeing or any(row.amount < 0 for row in contrary)
        for row in rows if is_inverted else contrary:
            row.amount = -row.amount
        if is_card:
            statement.closing = None  # Nothing tells whether it is a debt.
    return []
