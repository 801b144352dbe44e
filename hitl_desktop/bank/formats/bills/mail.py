"""Opens an e-mail as a mail program saves it."""

import re
from email import message_from_bytes, policy
from email.headerregistry import BaseHeader
from email.message import EmailMessage
from html import unescape

from hitl_desktop.bank.formats.bills.sorting import is_picture
from hitl_desktop.core.errors import Refusal

MAX_ATTACHMENTS = 10
MAX_HEADER_LENGTH = 8_000

_MIN_PHOTO_BYTES = 20_000  # Smaller pictures are logos.
_HEADERS = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?(?i:content-type: *(?:text|multipart)/)")
_HEAD_BYTES = 65_536
_HTML_TO_TEXT = (
    (r"<(style|script|title)\b[^>]{0,200}>[^<]*|\s+", " "),
    (r"</t[dh]>", "   "),
    (r"<(?:br|/p|/div|/tr|/li|/h\d)\b[^<>]*> *", "\n"),
    (r"<[^<>]*>", ""),
)


def is_mail(data: bytes) -> bool:
    return _HEADERS.match(data[:_HEAD_BYTES]) is not None


def open_mail(data: bytes) -> tuple[str, list[bytes]]:
    """The text, under its sender, subject and date, and the attachments that may be bills."""
    try:
        mail = message_from_bytes(data, policy=policy.default.clone(header_factory=_header))
        files = [
            content
            for part in mail.walk()
            if isinstance(content := part.get_payload(decode=True), bytes)
            and _may_be_bill(part.get_filename(""), content)
        ]
        head = "".join(f"{name}: {mail[name]}\n" for name in ("From", "Subject") if mail[name])
        if sent := mail["Date"] and mail["Date"].datetime:
            head += f"Sent: {sent:%Y-%m-%d}\n"
        text = f"{head}\n{_body(mail)}"
    except Refusal:
        raise
    except Exception as error:  # A damaged header can make the parser raise nearly any type.
        raise Refusal("damaged_file", f"The e-mail is damaged: {error}.") from None
    if len(files) > MAX_ATTACHMENTS:
        raise Refusal("file_too_large", f"The e-mail has more than {MAX_ATTACHMENTS} attachments.")
    return text, files


def _header(name: str, value: str) -> BaseHeader:
    """The parser's time grows with the square of a header's length."""
    if len(value) > MAX_HEADER_LENGTH:
        message = f"A header of the e-mail is longer than {MAX_HEADER_LENGTH:,} characters."
        raise Refusal("file_too_large", message)
    header: BaseHeader = policy.default.header_factory(name, value)
    return header


def _may_be_bill(name: str, content: bytes) -> bool:
    is_photo = is_picture(content) and len(content) >= _MIN_PHOTO_BYTES
    return is_photo or name.lower().endswith((".pdf", ".xml"))


def _body(mail: EmailMessage) -> str:
    part = mail.get_body(("plain", "html"))
    if part is None:
        return ""
    text: str = part.get_content()
    if part.get_content_subtype() == "plain":
        return text
    for pattern, replacement in _HTML_TO_TEXT:
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return unescape(text)
