"""ISO 20022 account reports, statements and notifications (CAMT.052, 053, 054), any version.

The XML is streamed, and each entry is flattened to `{path: text}`, so memory follows the rows
and not the markup.
"""

import re
from datetime import date
from decimal import Decimal
from typing import NoReturn
from xml.parsers import expat

from hitl_desktop.bank.formats.statements.records import (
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

Fields = dict[str, str]

_CHUNK_BYTES = 1 << 16
_MAX_DEPTH = 40
_MAX_PATH_LENGTH = 400
_AMOUNT = re.compile(r"\+?(?:[0-9]{1,18}(?:\.[0-9]{0,8})?|\.[0-9]{1,8})")
_STATEMENTS = frozenset({"Stmt", "Rpt", "Ntfctn"})
_RECORDS = _STATEMENTS | {"Bal", "Ntry", "TxDtls"}
_BATCH_IDS = ("/NtryDtls/Btch/PmtInfId", "/Btch/PmtInfId", "/NtryDtls/Btch/MsgId", "/Btch/MsgId")
_BOOKING_TYPE = (
    "/BkTxCd/Domn/Fmly/Cd",
    "/BkTxCd/Domn/Fmly/SubFmlyCd",
    "/BkTxCd/Prtry/Cd",
    "/AddtlNtryInf",
)
_SIGNS = {"CRDT": 1, "DBIT": -1}
_ENDS_EARLY = frozenset(
    expat.errors.codes[message]
    for message in (
        expat.errors.XML_ERROR_NO_ELEMENTS,
        expat.errors.XML_ERROR_UNCLOSED_TOKEN,
        expat.errors.XML_ERROR_PARTIAL_CHAR,
    )
)


def read_camt(data: bytes, progress: Progress) -> Reading:
    return _Reader().read(data.lstrip(), progress)


class _Reader:
    def __init__(self) -> None:
        self._reading = Reading("CAMT")
        self._paths = [""]
        self._text: list[str] = []
        self._fields: Fields = {}
        # The line of each record that is open, and the fields of the one around it.
        self._outer: list[tuple[int, Fields]] = []
        self._payments: list[Fields] = []
        self._balances: list[tuple[int, Fields]] = []
        self._rows: dict[str, list[Row]] = {}
        self._row_count = 0
        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartDoctypeDeclHandler = self._refuse_doctype
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._text.append

    def read(self, data: bytes, progress: Progress) -> Reading:
        try:
            for start in range(0, len(data), _CHUNK_BYTES):
                progress(start / len(data))
                self._parser.Parse(data[start : start + _CHUNK_BYTES], False)
            self._parser.Parse(b"", True)
        except expat.ExpatError as error:
            cause = f"The XML is damaged: {expat.ErrorString(error.code)}."
            cut_off = "The file is cut off: its XML does not end."
            raise UnreadableFile(
                cut_off if error.code in _ENDS_EARLY else cause, error.lineno
            ) from None
        except (LookupError, ValueError):
            raise UnreadableFile("The XML declares an encoding that cannot be read.", 1) from None
        finally:
            del self._parser  # Its handlers point back here, and would keep every row alive.
        if not self._reading.statements:
            raise UnreadableFile("This CAMT file holds no statement.")
        return self._reading

    def _refuse_doctype(self, *_: object) -> NoReturn:
        # Entities can only be declared in a DOCTYPE, so none is ever expanded or fetched.
        line = self._parser.CurrentLineNumber
        raise UnreadableFile("The XML has a DOCTYPE, which no bank statement has.", line)

    def _start(self, tag: str, attributes: Fields) -> None:
        if ":" in tag:
            tag = tag.rpartition(":")[2]
        if tag in _RECORDS:
            self._outer.append((self._parser.CurrentLineNumber, self._fields))
            self._fields, path = {}, ""
        else:
            path = f"{self._paths[-1]}/{tag}"
            if attributes:
                self._fields[f"{path}@Ccy"] = attributes.get("Ccy", "").strip().upper()
        self._paths.append(path)
        self._text.clear()
        if len(self._paths) > _MAX_DEPTH or len(path) > _MAX_PATH_LENGTH:
            raise UnreadableFile("The XML is nested too deeply.", self._parser.CurrentLineNumber)

    def _end(self, tag: str) -> None:
        path = self._paths.pop()
        if not path:
            self._end_record(tag.rpartition(":")[2])
        elif self._text:
            if text := "".join(self._text).strip():
                earlier = self._fields.get(path)
                self._fields[path] = text if earlier is None else tidy(f"{earlier} {text}")
            self._text.clear()

    def _end_record(self, tag: str) -> None:
        fields = self._fields
        line, self._fields = self._outer.pop()
        if tag == "TxDtls":
            self._payments.append(fields)
        elif tag == "Bal":
            self._balances.append((line, fields))
        elif tag == "Ntry":
            if not self._outer:
                raise UnreadableFile("This entry is outside any statement.", line)
            self._end_entry(line, fields)
            self._payments = []
        else:
            self._end_statement(tag, fields)
            self._balances, self._rows = [], {}

    def _end_entry(self, line: int, entry: Fields) -> None:
        status = (_first(entry, "/Sts", "/Sts/Cd", "/Sts/Prtry") or "BOOK").upper()
        if status in ("PDNG", "INFO", "FUTR"):
            self._reading.left_out += 1
        elif status == "BOOK":
            self._row_count += 1
            check_row_count(self._row_count)
            rows = self._rows.setdefault(entry.get("/Amt@Ccy", ""), [])
            rows.append(_row(line, entry, self._payments, self._fields.get("/Acct/Id/IBAN")))
        else:
            raise UnreadableFile(f"This entry's status, {quoted(status)}, is unknown.", line)

    def _end_statement(self, tag: str, fields: Fields) -> None:
        paths = ("/Acct/Id/IBAN", "/Acct/Id/Othr/Id", "/Acct/Id/PrtryAcct/Id", "/Acct/Id/BBAN")
        stated = [balance.get("/Amt@Ccy", "") for _, balance in self._balances]
        account_currency = fields.get("/Acct/Ccy", "").upper() or next(iter(stated), "")
        first, last = (_day(fields.get(f"/FrToDt/{each}", "")) for each in ("FrDtTm", "ToDtTm"))
        pages = {k.rpartition("Pgntn/")[2]: v for k, v in (self._fields | fields).items()}
        is_last = pages.get("LastPgInd", "true") in ("true", "1")
        is_one_of_several = not is_last or pages.get("PgNb", "1").lstrip("0") not in ("", "1")
        for currency, rows in (self._rows or {"": []}).items():
            statement = Statement(
                number=tidy(_first(fields, *paths)),
                holder=tidy(fields.get("/Acct/Ownr/Nm", "")),
                currency=currency or account_currency,
                rows=rows,
                period=(first, last) if first and last and first <= last else None,
                is_partial=tag == "Ntfctn" or is_one_of_several,
            )
            opening = self._balance(statement.currency, "OPBD", "PRCD")
            statement.opening = opening.amount if opening else None
            statement.closing = self._balance(statement.currency, "CLBD", "ITBD")
            statement.goes_on = not is_last and self._is_carried_over()
            self._reading.statements.append(statement)

    def _is_carried_over(self) -> bool:
        """One message's pages may also hold whole statements."""
        marks = (each.get("/Tp/SubTp/Cd") for _, each in self._balances if _is_closing(each))
        return all(each == "INTM" for each in marks)

    def _balance(self, currency: str, *kinds: str) -> Balance | None:
        for kind in kinds:
            for line, fields in reversed(self._balances):
                code = _first(fields, "/Tp/CdOrPrtry/Cd", "/Tp/Cd")
                if code == kind and fields.get("/Amt@Ccy", currency) == currency:
                    day = _day(_first(fields, "/Dt/Dt", "/Dt/DtTm"))
                    return Balance(_signed_amount(line, fields), day)
        return None


def _is_closing(balance: Fields) -> bool:
    return _first(balance, "/Tp/CdOrPrtry/Cd", "/Tp/Cd") == "CLBD"


def _row(line: int, entry: Fields, payments: list[Fields], own_iban: str | None) -> Row:
    written = _first(entry, "/BookgDt/Dt", "/BookgDt/DtTm", "/ValDt/Dt", "/ValDt/DtTm")
    day, amount = _day(written), _signed_amount(line, entry)
    if day is None:
        raise UnreadableFile(f"This entry's date, {quoted(written)}, is no date.", line)
    only = payments[0] if len(payments) == 1 else {}
    is_return = any(path.startswith("/RtrInf/") for path in only)
    # A reversal or a return keeps the roles of the payment that it undoes, at most banks.
    paid_out = (amount < 0) != (is_return or entry.get("/RvslInd") in ("true", "1"))
    side, other_side = ("Cdtr", "Dbtr") if paid_out else ("Dbtr", "Cdtr")
    if is_return and only.get(f"/RltdPties/{side}Acct/Id/IBAN", own_iban) == own_iban:
        side = other_side if any(f"/{other_side}/" in path for path in only) else side
    if len(payments) == 1:
        row = _payment(Row(line, day, amount), payments[0], side)
    else:
        parts = [_payment(Row(line, day, amount), each, side) for each in payments]
        names = ", ".join(dict.fromkeys(part.counterparty for part in parts if part.counterparty))
        memos = "; ".join(part.memo for part in parts if part.memo)
        ids = "\n".join(part.end_to_end_id for part in parts if part.end_to_end_id)
        row = Row(line, day, amount, tidy(names), tidy(memos), end_to_end_id=ids)
    row.memo = row.memo or tidy(entry.get("/AddtlNtryInf", ""))
    row.bank_id = tidy_id(entry.get("/AcctSvcrRef", "")) or row.bank_id
    row.end_to_end_id = row.end_to_end_id or tidy_id(_first(entry, *_BATCH_IDS))
    kinds = (only.get(path) or entry.get(path, "") for path in _BOOKING_TYPE)
    is_mandated = "/Refs/MndtId" in only
    row.booking_type = tidy_name(" ".join([*kinds, "RDDT" * is_mandated, "RRTN" * is_return]))
    if is_return:
        code = _first(only, "/RtrInf/Rsn/Cd", "/RtrInf/Rsn/Prtry", "/RtrInf/RtrRsn/Cd")
        row.return_reason = tidy(f"{code} {only.get('/RtrInf/AddtlInf', '')}")
    return row


def _payment(row: Row, fields: Fields, side: str) -> Row:
    party = f"/RltdPties/{side}"
    row.counterparty = tidy_name(_first(fields, f"{party}/Nm", f"{party}/Pty/Nm"))
    row.counterparty_iban = iban_in(fields.get(f"{party}Acct/Id/IBAN", ""))
    row.reference = tidy(
        _first(fields, "/RmtInf/Strd/CdtrRefInf/Ref", "/RmtInf/Strd/CdtrRefInf/CdtrRef")
    )
    memo = _first(fields, "/RmtInf/Ustrd", "/RmtInf/Strd/AddtlRmtInf", "/AddtlTxInf")
    row.memo = tidy(memo) or row.reference
    # A card's acquirer or a payment service only passes the money on.
    ultimate = f"/RltdPties/Ultmt{side}"
    if name := tidy_name(_first(fields, f"{ultimate}/Nm", f"{ultimate}/Pty/Nm")):
        through = f"(via {row.counterparty})" * (row.counterparty not in ("", name))
        row.counterparty, row.memo = name, tidy(f"{row.memo} {through}")
    row.end_to_end_id = tidy_id(fields.get("/Refs/EndToEndId", "")) or tidy_id(
        fields.get("/Refs/PmtInfId", "")
    )
    row.bank_id = tidy_id(fields.get("/Refs/AcctSvcrRef", ""))
    return row


def _signed_amount(line: int, fields: Fields) -> Decimal:
    written, direction = fields.get("/Amt", ""), fields.get("/CdtDbtInd", "").upper()
    # Some banks sign a debit twice, with a minus as well as with DBIT.
    size = written.removeprefix("-") if direction == "DBIT" else written
    if not _AMOUNT.fullmatch(size):
        raise UnreadableFile(f"The amount {quoted(written)} is no amount.", line)
    if direction not in _SIGNS:
        raise UnreadableFile("This amount is marked neither CRDT nor DBIT.", line)
    return Decimal(size) * _SIGNS[direction]


def _day(text: str) -> date | None:
    try:
        return date.fromisoformat(text[:10])
    except ValueError:
        return None


def _first(fields: Fields, *paths: str) -> str:
    for path in paths:
        if path in fields:
            return fields[path]
    return ""
