"""Payment codes, printed slips, and what happens where the parts of a file disagree."""

from pathlib import Path

import pytest

from tests.support.invoices import IBAN, OTHER_IBAN, cii, epc_code, letter, pdf_with_code, picture
from tests.support.readings import read_bill, values_of

SAMPLES = Path(__file__).parent / "samples"
QR_IBAN, QR_REFERENCE = "CH4431999123000889012", "210000000003139471430009017"


def swiss_code(amount="1949.75", reference=QR_REFERENCE, billing=""):
    creditor = ["S", "Robert Schneider AG", "Rue du Lac", "1268", "2501", "Biel", "CH"]
    debtor = ["S", "Pia Rutschmann", "Marktgasse", "28", "9400", "Rorschach", "CH"]
    payment = [amount, "CHF", *debtor, "QRR", reference, "Auftrag", "EPD", billing]
    return "\r\n".join(["SPC", "0200", "1", QR_IBAN, *creditor, *[""] * 7, *payment])


def test_an_epc_code_counts_before_the_text_and_the_text_adds_the_due_date():
    data = pdf_with_code(letter(payee="M&S", reference="RE-1").decode(), epc_code())
    assert values_of(reading := read_bill(data)) == (
        f"Müller & Söhne GmbH|{IBAN}|119.00|EUR|2027-01-15|Kunde 7 RE-1|RE-1"
    )
    assert (reading.source, reading.warnings) == ("code", ())


@pytest.mark.parametrize(("digit", "encoding"), [("1", "utf-8"), ("3", "iso8859-2")])
def test_an_epc_code_is_read_in_the_character_set_that_it_names(digit, encoding):
    code = epc_code(payee="Łódź Ciepło").replace("\n1\n", f"\n{digit}\n").encode(encoding)
    assert read_bill(pdf_with_code("Total 119.00 EUR", code)).value("payee") == "Łódź Ciepło"


def test_a_swiss_code_names_the_creditor_and_gives_its_billing_information():
    code = swiss_code(billing="//S1/10/10201409/11/261201/40/2:10;0:30")
    assert values_of(read_bill(pdf_with_code("Total CHF 1949.75", code))) == (
        f"Robert Schneider AG|{QR_IBAN}|1949.75|CHF|2026-12-31|"
        "21 00000 00003 13947 14300 09017|10201409"
    )


@pytest.mark.parametrize(
    ("field", "data"),
    [
        ("iban", pdf_with_code(letter().decode(), epc_code(iban=OTHER_IBAN))),
        ("amount", pdf_with_code(letter().decode(), epc_code(amount="191.00"))),
        ("iban", pdf_with_code("", epc_code(iban=OTHER_IBAN), attachments={"x.xml": cii()})),
        ("amount", pdf_with_code("", epc_code(amount="1.19"), attachments={"x.xml": cii()})),
    ],
    ids=["code and text: account", "code and text: amount", "xml: account", "xml: amount"],
)
def test_parts_that_disagree_give_a_warning_and_no_value(field, data):
    reading = read_bill(data)
    assert (reading.value(field), len(reading.proposals[field])) == (None, 2)
    assert len(reading.warnings) == 1


@pytest.mark.parametrize(
    ("field", "code"),
    [
        ("iban", epc_code(iban=IBAN[:-1] + "1")),
        ("amount", epc_code(amount="1e9")),
        ("reference", swiss_code(reference=QR_REFERENCE[:-1] + "8")),
    ],
    ids=["iban", "amount", "reference"],
)
def test_a_faulty_value_in_a_code_is_never_taken(field, code):
    assert read_bill(pdf_with_code("Total 119.00", code)).proposals[field][0].fault


def test_a_code_that_is_no_payment_is_passed_over():
    reading = read_bill(pdf_with_code(letter().decode(), "https://example.org/review"))
    assert (reading.source, reading.value("amount")) == ("text", "119.00")


def test_words_that_call_a_bill_with_a_code_paid_make_a_question():
    reading = read_bill(pdf_with_code(letter(more="Paid in full.").decode(), epc_code()))
    assert (reading.exemption, reading.suspected) == (None, "paid")


def test_without_the_extra_a_code_is_still_read_and_the_reading_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr("hitl_desktop.bank.formats.bills.ocr.find_spec", lambda _: None)
    reading = read_bill(picture(letter().decode(), code=epc_code(), degrees=97, kind="JPEG"))
    assert values_of(reading) == f"Müller & Söhne GmbH|{IBAN}|119.00|EUR||Kunde 7 RE-1|"
    assert "hitl-desktop[ocr]" in reading.unread


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("swiss-slip.pdf", "Turnverein Arvenwil|CH9300762011623852957|120.00|CHF"),
        ("swiss-net-total.pdf", "Malerei Arve GmbH|CH9300762011623852957|1621.50|CHF"),
        ("swiss-net-total.txt", "Velowerk Lärche GmbH|CH9300762011623852957|259.45|CHF"),
    ],
)
def test_a_slips_heading_is_no_payee_and_a_sum_before_tax_is_no_amount(name, expected):
    assert values_of(read_bill((SAMPLES / name).read_bytes())).startswith(expected)


def test_a_row_that_sets_the_total_against_a_means_of_payment_says_that_it_is_paid():
    assert read_bill((SAMPLES / "paid-by-ideal.txt").read_bytes()).exemption == "paid"


@pytest.mark.parametrize("code", [epc_code(), epc_code(text="")], ids=["code", "page"])
def test_a_stated_reference_wins_over_the_number_of_an_e_invoice_that_has_none(code):
    text = letter(reference="Kunde 7 RE-1" if code.endswith("\n") else "").decode()
    data = pdf_with_code(text, code, attachments={"factur-x.xml": cii(reference="")})
    assert read_bill(data).value("reference") == "Kunde 7 RE-1"


@pytest.mark.parametrize(("box", "amount"), [("7", None), ("7.00", "7.00")])
def test_a_mark_in_the_empty_box_of_a_slip_is_no_amount(box, amount):
    slip = f"Zahlteil\nKonto / Zahlbar an\n{QR_IBAN}\nVelo AG\nWährung   Betrag\nCHF       {box}\n"
    assert read_bill(slip.encode()).value("amount") == amount
