"""Reads payment codes: the EPC QR code (GiroCode) and the Swiss QR-bill."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

import zxingcpp
from PIL import Image

from hitl_desktop.bank.formats.bills.accounts import checked
from hitl_desktop.bank.formats.bills.reading import FIELDS, Box, Field, Proposal, Reading, distinct
from hitl_desktop.bank.formats.bills.state import State, state_by_amount
from hitl_desktop.core.iban import valid_iban
from hitl_desktop.core.reference import checked_qr_reference, checked_reference
from hitl_desktop.core.text import plain_line

# An EPC code names its character set by a digit. One that names UTF-8 often holds Latin-1.
_EPC_ENCODINGS = {str(k): f"iso8859-{n}" for k, n in enumerate((1, 2, 4, 5, 7, 10, 15), start=2)}
_LINES = 34


def read_codes(pages: Sequence[Image.Image]) -> Reading | None:
    """Several codes, as for instalments, give several proposals."""
    codes = [code for number, page in enumerate(pages) for code in _payment_codes(page, number)]
    if not codes:
        return None
    proposals = {name: distinct(code[name] for code in codes if name in code) for name in FIELDS}
    # A Swiss code for 0.00 is a notice that is not to be paid.
    state = state_by_amount(proposals["amount"]) or State()
    return Reading("code", proposals, state.exemption, state.passage)


def _payment_codes(page: Image.Image, number: int) -> Iterator[dict[Field, Proposal]]:
    only_qr = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)
    for code in zxingcpp.read_barcodes(page, only_qr, text_mode=zxingcpp.TextMode.Plain):
        at = code.position
        corners = at.top_left, at.top_right, at.bottom_right, at.bottom_left
        xs, ys = [c.x / page.width for c in corners], [c.y / page.width for c in corners]
        box = Box(number, min(xs), min(ys), max(xs), max(ys))
        if values := _values(code.text, code.bytes):
            yield {
                name: _checked(name, Proposal(value, f"Payment code: {value}", place=box))
                for name, value in values.items()
                if value
            }


def _lines(text: str) -> list[str]:
    return [*map(plain_line, re.split(r"\r?\n|\r", text.lstrip())), *[""] * _LINES]


def _values(text: str, data: bytes) -> dict[Field, str]:
    lines = _lines(text)
    if lines[0] == "BCD" and lines[3] in ("SCT", "INST"):
        if encoding := _EPC_ENCODINGS.get(lines[2]):
            lines = _lines(data.decode(encoding, errors="replace"))
        return {
            "payee": lines[5],
            "iban": lines[6],
            # Some programs write a zero for an amount that the payer is to fill in.
            "amount": lines[7][3:] if lines[7][3:].strip("0.") else "",
            "currency": lines[7][:3] or "EUR",
            "reference": lines[9] or lines[10],
        }
    if lines[0] == "SPC":
        return {
            "iban": lines[3],
            "payee": lines[5],
            "amount": lines[18],
            "currency": lines[19],
            "reference": lines[28] or lines[29],
            **_billing_information(lines[31]),
        }
    return {}


def _billing_information(line: str) -> dict[Field, str]:
    """Swico's syntax: /10/ is the invoice's number, /11/ its date, /40/ "discount:days"."""
    tags = dict(re.findall(r"/(\d\d)/((?:\\.|[^/\\])*)", line)) if line.startswith("//S1") else {}
    values: dict[Field, str] = {"number": re.sub(r"\\(.)", r"\1", tags.get("10", ""))}
    if term := re.search(r"(?:^|;)0:(\d{1,3})(?:;|$)", tags.get("40", "")):
        with suppress(ValueError):
            issued = date.fromisoformat(f"20{tags.get('11')}")
            values["due"] = (issued + timedelta(int(term[1]))).isoformat()
    return values


def _checked(name: Field, proposal: Proposal) -> Proposal:
    if name == "iban":
        return checked(valid_iban, proposal)
    if name == "reference":
        is_swiss = re.fullmatch("[0-9]{27}", proposal.value)
        return checked(checked_qr_reference if is_swiss else checked_reference, proposal)
    if name != "amount":
        return proposal
    if not re.fullmatch(r"[0-9]{0,12}(?:\.[0-9]{1,2})?", proposal.value):
        return replace(proposal, fault=f"The code's amount {proposal.value} is not a number.")
    return replace(proposal, value=f"{Decimal(proposal.value):.2f}")
