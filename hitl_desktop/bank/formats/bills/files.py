"""Picks the reader for a file by its content, whatever its name."""

import re

import chardet

from hitl_desktop.bank.formats.bills.e_invoice import read_e_invoice
from hitl_desktop.bank.formats.bills.limits import MAX_TEXT_LENGTH
from hitl_desktop.bank.formats.bills.merge import merged
from hitl_desktop.bank.formats.bills.page import Page
from hitl_desktop.bank.formats.bills.reading import Document
from hitl_desktop.bank.formats.bills.sorting import is_heic, is_pdf, is_picture
from hitl_desktop.bank.formats.bills.text import read_page
from hitl_desktop.bank.formats.steps import OnStep
from hitl_desktop.core.errors import Refusal

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1250", "cp1252")
_KINDS = "A bill can be a PDF, a picture, a CII or UBL e-invoice, an e-mail or plain text."


def read_bill(data: bytes, on_step: OnStep = lambda _: None) -> Document:
    """A picture that gives nothing is no error, so that its values can be typed beside it."""
    if not data.strip():
        raise Refusal("empty_file", "The file is empty.")
    if is_pdf(data) or is_picture(data):
        from hitl_desktop.bank.formats.bills import printed  # Slow, and text needs none of it.

        return (printed.read_pdf if is_pdf(data) else printed.read_picture)(data, on_step)
    if is_heic(data):
        raise Refusal("not_a_bill", "This is a HEIC photo. Export it as JPEG, and add that.")
    # A byte order mark may come first, and UTF-16 puts zeros between the characters.
    if re.match(rb"[\xef\xbb\xbf\xff\xfe\0\s]*<\0?[?!\w]", data[:1024]):
        if document := read_e_invoice(data):
            return document
        raise Refusal("not_a_bill", f"This XML is not an invoice that can be read. {_KINDS}")
    letter = read_text(_decode(data))
    if not letter.reading.is_bill:
        raise Refusal("not_a_bill", "The text has no amount to pay and no account.")
    return letter


def read_text(text: str) -> Document:
    if len(text) > MAX_TEXT_LENGTH:
        raise Refusal("file_too_large", f"The text is longer than {MAX_TEXT_LENGTH:,} characters.")
    page = Page(text)
    return Document(merged(read_page(page)), text=page.text)


def _decode(data: bytes) -> str:
    if len(data) > MAX_TEXT_LENGTH:
        message = f"The file is no PDF or XML, and as text it is over {MAX_TEXT_LENGTH:,} bytes."
        raise Refusal("file_too_large", message)
    encoding = chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise Refusal("not_a_bill", f"This kind of file cannot be read. {_KINDS}")
    return data.decode(encoding, errors="replace")
