from contextlib import suppress
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hitl_desktop.bank.formats.bills.limits import MAX_FILE_BYTES
from hitl_desktop.bank.formats.bills.reading import FIELDS
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.files import load_file
from tests.support.invoices import IBAN, OTHER_IBAN, cii, letter, pdf, picture, ubl
from tests.support.lengths import length
from tests.support.readings import read_bill

VALUES = ["Müller & Söhne GmbH", IBAN, "119.00", "EUR", "2027-01-15", "Kunde 7 RE-1", "RE-1"]
each_syntax = pytest.mark.parametrize(
    "build", [cii, partial(cii, version=1), ubl], ids=["cii", "zugferd1", "ubl"]
)


def values(data):
    reading = read_bill(data)
    return [reading.value(name) for name in FIELDS]


@each_syntax
def test_an_e_invoice_gives_every_field(build):
    assert values(build()) == VALUES
    assert read_bill(build()).exemption is None


@pytest.mark.parametrize("name", ["factur-x.xml", "ZUGFeRD-invoice.xml", "XRECHNUNG.XML"])
def test_the_e_invoice_in_a_pdf_counts_before_its_text(name):
    data = pdf("Acme Ltd\nTotal: 119.00 EUR", attachments={"a.xml": b"<timesheet/>", name: cii()})
    assert values(data) == VALUES


def test_a_minimal_profile_takes_the_account_from_the_page():
    data = pdf(f"IBAN {IBAN}", attachments={"factur-x.xml": cii(iban="")})
    assert values(data) == VALUES


def test_an_e_invoice_is_read_though_its_page_cannot_be():
    data = pdf("\n".join(["x" * 1000] * 40), attachments={"factur-x.xml": cii()})
    assert values(data) == VALUES
    assert "could not be read" in read_bill(data).warnings[0]


def test_a_page_that_shows_another_account_than_its_xml_is_flagged():
    reading = read_bill(pdf(f"IBAN {OTHER_IBAN}", attachments={"factur-x.xml": cii()}))
    assert "DE02 1203" in reading.warnings[0]
    assert "DE89 3704" in reading.warnings[0]


@each_syntax
def test_without_an_amount_due_the_prepaid_part_comes_off_the_total(build):
    assert read_bill(build(amount="")).value("amount") == "4000.00"


@each_syntax
def test_payment_terms_give_a_missing_due_date(build):
    data = build(due="", terms="Zahlbar innerhalb 30 Tagen netto, 3% Skonto innerhalb 10 Tagen")
    assert read_bill(data).value("due") == "2027-01-14"


@each_syntax
@pytest.mark.parametrize(
    ("changes", "exemption"),
    [
        ({"type_code": "381"}, "credit_note"),
        ({"type_code": "384", "amount": "-8.79"}, "credit_note"),
        ({"amount": "0.00"}, "paid"),
        ({"means": "48"}, "paid"),
        ({"means": "59"}, "direct_debit"),
        ({"means": "1", "terms": "Der Betrag wird per Lastschrift eingezogen."}, "direct_debit"),
    ],
)
def test_an_e_invoice_that_needs_no_payment_is_recognised(build, changes, exemption):
    assert read_bill(build(**changes)).exemption == exemption


def test_of_two_due_dates_the_one_without_a_discount_counts():
    early = b"<b:DueDate>2026-12-20</b:DueDate><b:DueDate>"
    data = ubl(terms="2% Skonto bei früher Zahlung").replace(b"<b:DueDate>", early)
    assert b"2026-12-20" in data
    assert read_bill(data).value("due") == "2027-01-15"


def test_a_ubl_credit_note_is_one_whatever_its_code():
    assert read_bill(ubl(root="CreditNote")).exemption == "credit_note"


@each_syntax
@pytest.mark.parametrize(
    ("field", "wrong"),
    [("iban", IBAN[:-1] + "1"), ("amount", "NaN"), ("amount", "1,190"), ("reference", "RF001")],
)
def test_a_faulty_value_is_never_taken(build, field, wrong):
    reading = read_bill(build(**{field: wrong}))
    assert reading.value(field) is None
    assert wrong in reading.proposals[field][0].fault


def test_line_breaks_and_direction_marks_in_a_name_are_dropped():
    assert read_bill(ubl(payee=f"Acme\n{OTHER_IBAN}\u202e")).value("payee") == f"Acme {OTHER_IBAN}"


def test_a_pdf_that_is_locked_only_against_editing_is_read():
    assert values(pdf(letter().decode(), password="")) == VALUES


@pytest.mark.parametrize("data", [pdf(), picture()], ids=["pdf", "png"])
def test_a_blank_scan_proposes_nothing(data):
    reading = read_bill(data)
    assert (reading.source, reading.proposals) == ("scan", {})


BOMB = b'<!DOCTYPE Invoice [<!ENTITY a "aaaa">]><Invoice><ID>&a;</ID></Invoice>'
REFUSED = {
    "empty": (b" \n", "empty_file"),
    "entities": (BOMB, "xml_entities"),
    "entities in a PDF": (pdf(attachments={"factur-x.xml": BOMB}), "xml_entities"),
    "cut XML": (cii()[:900], "damaged_file"),
    "cut PDF": (pdf("Total 5.00")[:300], "damaged_file"),
    "cut picture": (picture("Total 5.00")[:200], "damaged_file"),
    "unknown encoding": (cii().replace(b"UTF-8", b"UTF-9"), "damaged_file"),
    "password": (pdf("Total 5.00", password="secret"), "encrypted_file"),
    "other XML": (b"<Document><BkToCstmrStmt/></Document>", "not_a_bill"),
    "deep XML": (b"<a>" * 50_000 + b"</a>" * 50_000, "not_a_bill"),
    "prose": (b"See you on Monday.", "not_a_bill"),
    "archive": (b"PK\x03\x04\0\0\0\x81", "not_a_bill"),
    "many tags": (b"<a>" + b"<b/>" * 1_000_000, "file_too_large"),
    "long text": (b"Total 5.00\n" * 50_000, "file_too_large"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_file_is_refused_with_its_cause(name):
    data, code = REFUSED[name]
    with pytest.raises(Refusal) as refusal:
        read_bill(data)
    assert refusal.value.code == code


def test_a_missing_or_oversized_file_is_refused(tmp_path):
    path = tmp_path / "bill.pdf"
    with pytest.raises(Refusal, match="Cannot read"):
        load_file(path, MAX_FILE_BYTES)
    with path.open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(Refusal, match="larger than 25 MiB"):
        load_file(path, MAX_FILE_BYTES)


WHOLE = [cii(), ubl(), pdf(letter().decode(), attachments={"factur-x.xml": cii()})]


@pytest.mark.long
@settings(max_examples=length(50, 150))
@given(st.sampled_from(WHOLE), st.integers(0, 4000), st.integers(0, 40), st.binary(max_size=6))
def test_a_mangled_file_is_read_or_refused(whole, position, cut, junk):
    position %= len(whole)
    with suppress(Refusal):
        reading = read_bill(whole[:position] + junk + whole[position + cut :])
        assert reading.value("iban") in (IBAN, None) or not reading.value("iban").startswith("DE89")
