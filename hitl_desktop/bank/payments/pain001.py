"""SEPA credit transfer files: ISO 20022 pain.001.001.09."""

import hashlib
from collections.abc import Iterable, Mapping
from datetime import date
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hitl_desktop.bank.payments.payer import Address
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.sepa import bic_for, require_sepa
from hitl_desktop.core.clock import to_datetime
from hitl_desktop.core.money import Money
from hitl_desktop.core.reference import structured

NAMESPACE = "urn:iso:std:iso:20022:tech:xsd:pain.001.001.09"


def message_id(end_to_end_ids: Iterable[str]) -> str:
    """The same orders always give the same id, by which a bank knows a file sent twice."""
    digest = hashlib.sha256(" ".join(sorted(end_to_end_ids)).encode()).hexdigest()
    return f"HITL{digest[:28].upper()}"


def pain001_xml(
    payments: Mapping[str, Payment],
    created_ms: int,
    today: date,
    addresses: Mapping[str, Address | None],
) -> bytes:
    """One file for these payments. They and their payers' addresses are keyed by end-to-end id."""
    for payment in payments.values():
        require_sepa(payment)
    ordered = sorted(payments.items())
    total = Money(sum(each.amount.minor for each in payments.values()), "EUR")

    document = Element("Document", xmlns=NAMESPACE)
    initiation = SubElement(document, "CstmrCdtTrfInitn")
    header = SubElement(initiation, "GrpHdr")
    _add(header, "MsgId", message_id(payments))
    _add(header, "CreDtTm", to_datetime(created_ms).isoformat(timespec="seconds"))
    _add(header, "NbOfTxs", str(len(ordered)))
    _add(header, "CtrlSum", str(total.decimal))
    _add(header, "InitgPty/Nm", ordered[0][1].payer)
    # A block for each order keeps its ids the same in whichever file it travels.
    for end_to_end_id, payment in ordered:
        block = SubElement(initiation, "PmtInf")
        _add_payer(block, end_to_end_id, payment, today, addresses.get(end_to_end_id))
        _add_transfer(SubElement(block, "CdtTrfTxInf"), end_to_end_id, payment)
    indent(document)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(document, "unicode")}\n'.encode()


def _add_payer(
    block: Element, block_id: str, payment: Payment, today: date, address: Address | None
) -> None:
    _add(block, "PmtInfId", block_id)
    _add(block, "PmtMtd", "TRF")
    _add(block, "BtchBookg", "false")  # A statement row for each payment, so it can be matched.
    _add(block, "NbOfTxs", "1")
    _add(block, "CtrlSum", str(payment.amount.decimal))
    _add(block, "PmtTpInf/SvcLvl/Cd", "SEPA")
    # Some banks refuse a day that has passed.
    _add(block, "ReqdExctnDt/Dt", max(today, payment.execution_date or today).isoformat())
    payer = _add(block, "Dbtr")
    _add(payer, "Nm", payment.payer)
    if address:
        place = _add(payer, "PstlAdr")
        for name, text in zip(("PstCd", "TwnNm", "Ctry", "AdrLine"), address, strict=True):
            if text:
                _add(place, name, text)
    _add(block, "DbtrAcct/Id/IBAN", payment.from_number)
    bic = bic_for(payment.from_number, payment)
    _add(block, f"DbtrAgt/FinInstnId/{'BICFI' if bic else 'Othr/Id'}", bic or "NOTPROVIDED")
    _add(block, "ChrgBr", "SLEV")


def _add_transfer(transfer: Element, end_to_end_id: str, payment: Payment) -> None:
    _add(transfer, "PmtId/EndToEndId", end_to_end_id)
    _add(transfer, "Amt/InstdAmt", str(payment.amount.decimal)).set("Ccy", "EUR")
    if bic := bic_for(payment.to_number, payment):
        _add(transfer, "CdtrAgt/FinInstnId/BICFI", bic)
    _add(transfer, "Cdtr/Nm", payment.to_name)
    _add(transfer, "CdtrAcct/Id/IBAN", payment.to_number)
    if checked := structured(payment.memo, payment.to_number[:2]):
        reference = _add(transfer, "RmtInf/Strd/CdtrRefInf")
        kind = _add(reference, "Tp")
        _add(kind, "CdOrPrtry/Cd", "SCOR")
        if checked.issuer:
            _add(kind, "Issr", checked.issuer)
        _add(reference, "Ref", checked.text)
    elif payment.memo:
        _add(transfer, "RmtInf/Ustrd", payment.memo)


def _add(parent: Element, path: str, text: str | None = None) -> Element:
    for name in path.split("/"):
        parent = SubElement(parent, name)
    parent.text = text
    return parent
