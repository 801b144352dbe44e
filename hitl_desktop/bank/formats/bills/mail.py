"""Opens an e-mail as a mail program saves it."""

import re
from email import message_from_bytes, policy
from email.headerregistry import BaseHeader
from email.message import EmailMessage, Message
from html import unescape

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.text import plain_line

MAX_ATTACHMENTS = 100
MAX_HEADER_LENGTH = 8_000

_MIN_PHOTO_BYTES = 20_000
_HTML_TO_TEXT = (
    (r"<(style|script|title)\b[^>]{0,200}>[^<]*|\s+", " "),
    (r"</t[dh]>", "   "),
    (r"<(?:br|/p|/div|/tr|/li|/h\d)\b[^<>]*> *", "\n"),
    (r"<[^<>]*>", ""),
)


def open_mail(data: bytes) -> tuple[str, list[tuple[str, bytes]]]:
    """The text, under its sender, subject and date, and each attachment with its name."""
    try:
        mail = message_from_bytes(
            data.removeprefix(b"\xef\xbb\xbf"), policy=policy.default.clone(header_factory=_header)
        )
        files = [
            (plain_line(part.get_filename(""))[-200:] or part.get_content_type(), content)
            for part in mail.walk()
            if isinstance(content := part.get_payload(decode=True), bytes)
            and _is_attachment(part, content)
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


def _is_attachment(part: Message, content: bytes) -> bool:
    """A small picture is a logo, and belongs to the message."""
    if part.get_content_maintype() == "image":
        return len(content) >= _MIN_PHOTO_BYTES
    return bool(part.get_filename()) or part.get_content_maintype() != "text"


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
