"""Tells kinds of file apart by their first bytes, and a bill from a bank statement."""

import re
from pathlib import PurePath

HEAD_BYTES = 65_536

_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|RIFF....WEBP", re.DOTALL)
_MAIL = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:From .*\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?"
    rb"(?i:content-type: *(?:text|multipart|application)/|message-id:|mime-version:)"
)
_INVOICE_ROOT = re.compile(rb"<(?:\w+:)?(?:CrossIndustry\w+|Invoice|CreditNote)[\s>]")
_STATEMENT = re.compile(rb"BkToCstmr|OFXHEADER|<OFX|!Type:|^:(?:20|60F):", re.MULTILINE)
_STATEMENT_ROW = re.compile(
    rb"""(?:^|[;,\t])"?\d{1,4}[./-]\d\d?[./-]\d{1,4}"?[;,\t].*[;,\t]""", re.MULTILINE
)
_TABLE_SUFFIXES = (".csv", ".tsv", ".xls", ".xlsx", ".ods")


def is_pdf(data: bytes) -> bool:
    return b"%PDF-" in data[:1024]


def is_picture(data: bytes) -> bool:
    return _PICTURE.match(data) is not None


def is_heic(data: bytes) -> bool:
    return data[4:11] in (b"ftyphei", b"ftypmif")


def is_mail(data: bytes) -> bool:
    return _MAIL.match(data[:HEAD_BYTES]) is not None


def is_statement(name: str, data: bytes) -> bool:
    text = data[:HEAD_BYTES].replace(b"\0", b"")
    if is_pdf(data) or is_picture(data) or is_mail(data) or _INVOICE_ROOT.search(text):
        return False
    has_rows = _STATEMENT.search(text) or len(_STATEMENT_ROW.findall(text)) > 1
    return bool(has_rows) or PurePath(name).suffix.lower() in _TABLE_SUFFIXES
