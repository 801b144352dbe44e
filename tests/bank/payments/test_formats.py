from datetime import date, timedelta

import pytest

from hitl_desktop.bank.payments.bank_days import is_bank_day
from hitl_desktop.bank.payments.epc_qr import epc_png
from hitl_desktop.bank.payments.pain001 import pain001_xml
from hitl_desktop.bank.payments.payment import Payment
from hitl_desktop.bank.payments.sepa import converted, shortened
from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.reference import checked_reference
from tests.support.invoices import IBAN, OTHER_IBAN
from tests.support.payment_files import scan, validated

NOW_MS = 1_798_200_000_000


TODAY = date(2026, 12, 25)


def instruction(**changes):
    """With its texts unconverted, as in an order of format 0001."""
    values = {
        "payer": "Erika Mustermann",
        "from_name": "Main",
        "from_number": OTHER_IBAN,
        "to_name": "Müller & Söhne <GmbH>",
        "to_number": IBAN,
        "amount_minor": 11900,
        "currency": "EUR",
        "memo": "RE-1",
    }
    return shortened(Payment(**values | changes))


def test_texts_are_converted_only_where_sepa_carries_them():
    texts = {"to_name": "Müller & Søn – Łódź", "memo": "RE_1 5 € «x» #7"}
    payment = converted(instruction(**texts))
    assert (payment.to_name, payment.memo) == ("Mueller + Son - Lodz", "RE-1 5 EUR ..x.. .7")
    assert converted(instruction(**texts, currency="CHF")).memo == texts["memo"]


@pytest.mark.parametrize(("days", "asked"), [(10, "2027-01-04"), (-10, "2026-12-25")])
def test_a_file_asks_for_the_payments_day_unless_that_has_passed(days, asked):
    payment = instruction(execution_date=TODAY + timedelta(days))
    assert (
        validated(pain001_xml({"A": payment}, NOW_MS, TODAY, {})).findtext(".//ReqdExctnDt/Dt")
        == asked
    )


def test_a_qr_code_has_the_lines_of_the_guideline():
    assert scan(epc_png(instruction())) == [
        *("BCD", "002", "1", "SCT", "", "Müller & Söhne <GmbH>"),
        *(IBAN, "EUR119.00", "", "", "RE-1"),
    ]


def test_a_creditor_reference_goes_into_the_structured_fields():
    payment = instruction(memo="rf18 5390 0754 7034")
    assert scan(epc_png(payment))[9:] == ["RF18539007547034"]
    root = validated(pain001_xml({"A": payment}, NOW_MS, TODAY, {}))
    assert root.findtext(".//CdtrRefInf/Ref") == "RF18539007547034"
    assert root.find(".//Ustrd") is None


@pytest.mark.parametrize(
    ("iban", "memo", "sent"),
    [
        ("BE68539007547034", "+++090/9337/55493+++", "090933755493"),
        ("NL91ABNA0417164300", "5000 0567 8901 2345", "5000056789012345"),
        ("FI2112345600000785", "12345 61", "1234561"),
    ],
)
def test_a_national_reference_goes_there_too(iban, memo, sent):
    root = validated(pain001_xml({"A": instruction(to_number=iban, memo=memo)}, NOW_MS, TODAY, {}))
    assert root.findtext(".//CdtrRefInf/Ref") == sent


def test_a_belgian_reference_with_wrong_check_digits_is_refused():
    with pytest.raises(Refusal, match="check digits"):
        checked_reference("+++090/9337/55494+++")


@pytest.mark.parametrize(
    ("name", "iban", "sent"),
    [
        ("Kärkkäinen", "FI2112345600000785", "Karkkainen"),
        ("Coöperatie", "NL91ABNA0417164300", "Cooperatie"),
        ("Müller", IBAN, "Mueller"),
    ],
)
def test_a_name_is_spelled_as_the_payees_bank_checks_it(name, iban, sent):
    assert converted(instruction(to_name=name, to_number=iban)).to_name == sent


@pytest.mark.parametrize(
    "iban",
    [
        "AL47212110090000000235698741",
        "MD24AG000225100013104168",
        "ME25505000012345678951",
        "MK07250120000058984",
        "RS35260005601001611379",
    ],
)
def test_the_newer_sepa_countries_get_a_code(iban):
    assert scan(epc_png(instruction(to_number=iban)))[6] == iban


async def test_a_file_that_leaves_the_eea_carries_an_address_and_a_bic(own):
    order = await own.prepare(payee="Uhren AG", iban="CH5604835012345678009")
    with pytest.raises(Refusal, match="your address"):
        await own.payments.export([order.id], "pain.001")
    await own.payments.set_payer("", address="Hauptstraße 5, 1010 Wien")
    root = validated((await own.payments.export([order.id], "pain.001")).data)
    assert [each.text for each in root.find(".//Dbtr/PstlAdr")] == [
        "1010",
        "Wien",
        "AT",
        "Hauptstrasse 5",
    ]
    assert root.findtext(".//CdtrAgt//BICFI")[4:6] == "CH"


@pytest.mark.parametrize("day", [24, 31])
def test_german_banks_are_closed_on_the_eves(day):
    assert not is_bank_day(date(2026, 12, day), instruction(from_number=OTHER_IBAN))


def test_a_creditor_reference_with_wrong_check_digits_is_refused():
    with pytest.raises(Refusal, match="check digits"):
        checked_reference("RF18 5390 0754 7035")


def test_line_breaks_in_a_name_cannot_replace_the_iban():
    lines = scan(epc_png(instruction(to_name=f"Acme\n{OTHER_IBAN}\r\nEUR9\x00\uffff")))
    assert lines[5:8] == [f"Acme {OTHER_IBAN} EUR9", IBAN, "EUR119.00"]


def test_the_widest_values_still_fit_a_qr_code():
    payment = instruction(
        to_name="株" * 99,
        memo="é" * 200,
        to_number="MT84MALT011000012345MTLCAST001S",
        amount_minor=999_999_999_99,
    )
    assert scan(epc_png(payment))[5::5] == [payment.to_name, payment.memo]


def test_a_file_of_several_orders_adds_up_and_has_one_id_in_any_order():
    first, second = instruction(), instruction(amount_minor=1, memo="")
    xml = pain001_xml({"A": first, "B": second}, NOW_MS, TODAY, {})
    root = validated(xml)
    assert [root.findtext(f".//GrpHdr/{tag}") for tag in ("NbOfTxs", "CtrlSum")] == ["2", "119.01"]
    assert xml == pain001_xml({"B": second, "A": first}, NOW_MS, TODAY, {})
    alone = validated(pain001_xml({"A": first}, NOW_MS, TODAY, {}))
    assert alone.findtext(".//MsgId") != root.findtext(".//MsgId")


@pytest.mark.parametrize(
    "changes",
    [
        {"currency": "CHF"},
        {"amount_minor": 10**11},
        {"to_number": "TR330006100519786457841326"},
        {"to_number": "CH4431999123000889012"},
        {"from_number": "12345678"},
    ],
)
def test_what_sepa_cannot_carry_is_refused(changes):
    with pytest.raises(Refusal, match="SEPA"):
        epc_png(instruction(**changes))
    with pytest.raises(Refusal, match="SEPA"):
        pain001_xml({"A": instruction(**changes)}, NOW_MS, TODAY, {})
