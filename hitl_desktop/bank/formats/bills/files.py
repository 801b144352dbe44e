"""Picks the reader for a file by its content, whatever its name."""

import re

import chardet

from hitl_desktop.bank.formats.bills.e_invoice import read_e_invoice
from hitl_desktop.bank.formats.bills.limits import MAX_TEXT_LENGTH
from hitl_desktop.bank.formats.bills.mail import is_mail, open_mail
from hitl_desktop.bank.formats.bills.merge import merged
from hitl_desktop.bank.formats.bills.page import Page
from hitl_desktop.bank.formats.bills.reading import Document
from hitl_desktop.bank.formats.bills.sorting import is_heic, is_pdf, is_picture
from hitl_desktop.bank.formats.bills.text import read_page
from hitl_desktop.bank.formats.steps import OnStep, Step
from hitl_desktop.core.errors import Refusal

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1250", "cp1252")
_KINDS = "A bill can be a PDF, a picture, a CII or UBL e-invoice, an e-mail or plain text."


def read_bill(data: bytes, on_step: OnStep = lambda _: None) -> Document:
    return _read_mail(data, on_step) if is_mail(data) else _read_file(data, on_step)


def read_text(text: str) -> Document:
    if len(text) > MAX_TEXT_LENGTH:
        raise Refusal("file_too_large", f"The text is longer than {MAX_TEXT_LENGTH:,} characters.")
    page = Page(text)
    return Document(merged(read_page(page)), text=page.text)


def _read_mail(data: bytes, on_step: OnStep) -> Document:
    """The attached bill, as against attached terms or leaflets, or else the message itself."""
    text, files = open_mail(data)

    def read(attachment: bytes) -> Document | None:
        on_step(Step("Reading an attachment"))
        has_pages = is_pdf(attachment) or is_picture(attachment)
        return _read_file(attachment, on_step) if has_pages else read_e_invoice(attachment)

    letter = read_text(text)
    attached = [each for file in files if not is_picture(file) and (each := read(file))]
    if not any(each.reading.proposals.get("amount") for each in (letter, *attached)):
        attached += filter(None, map(read, filter(is_picture, files)))
    bills = [each for each in attached if each.reading.source == "e-invoice"] or [
        each for each in attached if each.reading.proposals.get("amount")
    ]
    # One invoice often comes twice, as a PDF and as XML.
    readings = (each.reading for each in bills)
    if len({(r.value("number"), r.value("amount"), r.value("iban")) for r in readings}) > 1:
        message = "Several attachments could be the bill. Save them, and add each bill by itself."
        raise Refusal("several_bills", message)
    if bills:
        return max(bills, key=lambda each: len(each.pages))
    unread = [each for each in attached if not each.reading.proposals]
    return unread[0] if unread and not letter.reading.is_bill else _require_bill(letter)


def _read_file(data: bytes, on_step: OnStep) -> Document:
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
    return _require_bill(read_text(_decode(data)))


def _require_bill(letter: Document) -> Document:
    if not letter.reading.is_bill:
        raise Refusal("not_a_bill", f"The text has no amount and no account. {_KINDS}")
    return letter


def _decode(data: bytes) -> str:
    if len(data) > MAX_TEXT_LENGTH:
        message = f"The file is no PDF or XML, and as text it is over {MAX_TEXT_LENGTH:,} bytes."
        raise Refusal("file_too_large", message)
    encoding = chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise Refusal("not_a_bill", f"This kind of file cannot be read. {_KINDS}")
    return data.decode(encoding, errors="replace")
