"""The QR code of the European Payments Council (EPC069-12), also called GiroCode."""

from io import BytesIO

import segno

from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.sepa import bic_for, require_sepa
from hitl_desktop.core.reference import structured

_PIXELS_PER_MODULE = 8


def epc_payload(payment: Payment) -> str:
    require_sepa(payment)
    reference = structured(payment.memo, payment.to_number[:2])
    lines = [
        "BCD",
        "002",  # The version in which the BIC is optional within the EEA.
        "1",  # UTF-8
        "SCT",
        bic_for(payment.to_number, payment),
        payment.to_name,
        payment.to_number,
        f"EUR{payment.amount.decimal}",
        "",  # Purpose code
        reference.text if reference else "",
        "" if reference else payment.memo,
    ]
    return "\n".join(lines).rstrip("\n")


def epc_png(payment: Payment) -> bytes:
    # The guideline fixes the error correction at level M.
    code = segno.make_qr(
        epc_payload(payment), error="m", mode="byte", encoding="utf-8", boost_error=False
    )
    png = BytesIO()
    code.save(png, kind="png", scale=_PIXELS_PER_MODULE)
    return png.getvalue()
