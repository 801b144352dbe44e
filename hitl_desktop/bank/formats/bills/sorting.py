"""Tells kinds of file apart by their first bytes, and a dropped bill from a bank statement."""

import re
from contextlib import suppress
from pathlib import Path

_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|RIFF....WEBP", re.DOTALL)
_HEAD_BYTES = 65_536
_INVOICE_ROOT = re.compile(rb"<(?:\w+:)?(?:CrossIndustry\w+|Invoice|CreditNote)[\s>]")
_STATEMENT = re.compile(
    rb"BkToCstmr|OFXHEADER|<OFX|!Type:|\APK\x03\x04|^:(?:20|60F):", re.MULTILINE
)
_STATEMENT_ROW = re.compile(
    rb"""(?:^|[;,\t])"?\d{1,4}[./-]\d\d?[./-]\d{1,4}"?[;,\t].*[;,\t]""", re.MULTILINE
)
_TEXT_SUFFIXES = ("", ".txt", ".text", ".eml", ".md")


def is_pdf(data: bytes) -> bool:
    return b"%PDF-" in data[:1024]


def is_picture(data: bytes) -> bool:
    return _PICTURE.match(data) is not None


def is_heic(data: bytes) -> bool:
    return data[4:11] in (b"ftyphei", b"ftypmif")


def is_probably_bill(path: Path) -> bool:
    head = b""
    with suppress(OSError):  # Whichever reader gets the file will name the cause.
        if path.is_file():
            with path.open("rb") as file:
                head = file.read(_HEAD_BYTES)
    if is_pdf(head) or is_picture(head) or is_heic(head):
        return True
    text = head.replace(b"\0", b"")
    if _INVOICE_ROOT.search(text):
        return True
    is_statement = _STATEMENT.search(text) or len(_STATEMENT_ROW.findall(text)) > 1
    return path.suffix.lower() in _TEXT_SUFFIXES and not is_statement
