from datetime import date
from decimal import Decimal

import pytest

from hitl_desktop.bank.formats.statements import records
from hitl_desktop.core.errors import Refusal
from tests.support.statements import (
    IBAN,
    THEIR_IBAN,
    WRITERS,
    as_camt,
    as_ofx,
    entry,
    read,
    rows_of,
)

SHOP = entry("2024-03-14", "-12.50", "Corner Shop", "Bread", "T1")


def mt940(lines):
    return f":20:X\n:25:{IBAN}\n:28C:1\n:60F:C231230EUR100,00\n{lines}\n:62F:C240102EUR90,00\n-"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"%PDF-1.7", "This is a PDF"),
        (b"PK\x03\x04...", "archive or workbook is damaged"),
        (b"<html><body>Please log in</body></html>", "no bank statement"),
        (b"Dear customer,\nthank you.\n", "no bank statement"),
        (bytes(range(256)) * 4, "not text"),
        (b"<OFX><STATUS><CODE>15500<MESSAGE>Wrong PIN</STATUS></OFX>", "no statement.*Wrong PIN"),
    ],
)
def test_another_kind_of_file_is_named(data, message):
    with pytest.raises(Refusal, match=message):
        read(data)


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_too_many_rows_are_refused(write, monkeypatch):
    monkeypatch.setattr(records, "MAX_ROWS", 2)
    with pytest.raises(Refusal, match="over 2 rows"):
        read(write([SHOP] * 3))


def test_ofx_keeps_the_day_as_written_and_text_as_text():
    text = as_ofx([SHOP]).replace("Corner Shop", "R&D&copy &amp; 1 < 2").replace("-12.50", "-12,5")
    (row,) = rows_of(read(text)[0])
    assert (row.day, row.amount) == (date(2024, 3, 14), Decimal("-12.5"))
    assert row.counterparty == "R&D&copy & 1 < 2"


def test_ofx_without_signs_takes_them_from_the_type_and_says_so():
    reading, _ = read(as_ofx([SHOP]).replace("-12.50", "12.50"))
    assert rows_of(reading)[0].amount == Decimal("-12.50")
    assert "no minus signs" in reading.warnings[0]


def test_ofx_transfers_do_not_rename_the_account():
    to = f"<BANKACCTTO><ACCTID>{THEIR_IBAN}</BANKACCTTO></STMTTRN>"
    (statement,) = read(as_ofx([SHOP]).replace("</STMTTRN>", to))[0].statements
    assert (statement.number, statement.rows[0].counterparty_iban) == (IBAN, THEIR_IBAN)


@pytest.mark.parametrize(
    ("write", "good", "bad", "line"),
    [
        ("ofx", "-12.50", "lots", 8),
        ("ofx", "20240314233000", "20241414", 8),
        ("camt", ">12.50<", ">NaN<", 6),
        ("camt", "<CdtDbtInd>DBIT</CdtDbtInd>", "", 6),
        ("camt", "BOOK", "BOKO", 6),
        ("camt", "</Sts>", "</Stx>", 6),
        ("mt940", "D12,50", "X12,50", 5),
        ("mt940", ":61:240314", ":61:241414", 5),
    ],
)
def test_a_bad_entry_is_refused_with_its_line(write, good, bad, line):
    with pytest.raises(Refusal, match=f"Line {line}: "):
        read(WRITERS[write]([SHOP]).replace(good, bad))


def test_camt_keeps_what_matching_a_payment_needs():
    structured = "<Strd><CdtrRefInf><Ref>RF18539007547034</Ref></CdtrRefInf></Strd></RmtInf>"
    (statement,) = read(as_camt([SHOP]).replace("</RmtInf>", structured))[0].statements
    (row,) = statement.rows
    assert (statement.number, statement.holder) == (IBAN, "Erika Muster")
    assert (statement.opening, statement.closing.amount) == (1000, Decimal("987.50"))
    assert (row.end_to_end_id, row.counterparty_iban) == ("E2ET1", THEIR_IBAN)
    assert (row.reference, row.bank_id, row.memo) == ("RF18539007547034", "T1", "Bread")


def test_a_camt_batch_is_one_row_that_keeps_each_payment():
    second = '<TxDtls><Refs><EndToEndId>B</EndToEndId></Refs><Amt Ccy="EUR">2.50</Amt></TxDtls>'
    (row,) = rows_of(read(as_camt([SHOP]).replace("</NtryDtls>", f"{second}</NtryDtls>"))[0])
    assert row.amount == Decimal("-12.50")
    assert row.end_to_end_id.split("\n") == ["E2ET1", "B"]


def test_camt_with_a_namespace_prefix_or_in_utf_16_reads_alike():
    plain = as_camt([SHOP])
    head, body = plain.split("\n", 1)
    prefixed = body.replace("<", "<c:").replace("<c:/", "</c:").replace("xmlns=", "xmlns:c=")
    assert read(f"{head}\n{prefixed}") == read(plain)
    assert read(plain.replace("UTF-8", "UTF-16").encode("utf-16")) == read(plain)


def test_xml_entities_and_deep_nesting_are_refused():
    doctype = '<!DOCTYPE d [<!ENTITY a "aaaa">]>\n<Document'
    with pytest.raises(Refusal, match="DOCTYPE"):
        read(as_camt([SHOP]).replace("<Document", doctype))
    with pytest.raises(Refusal, match="nested too deeply"):
        read(as_camt([SHOP]).replace("<Sts>", "<a>" * 50))


def test_mt940_reversals_and_bookings_across_new_year():
    lines = ":61:2312310102RC10,00NTRFNONREF\n:61:2401021231RDR4,NTRFNONREF\n:61:230230D1,NCHG"
    assert [(str(row.day), row.amount) for row in rows_of(read(mt940(lines))[0])] == [
        ("2024-01-02", -10),
        ("2023-12-31", 4),
        ("2023-02-28", -1),
    ]


def test_mt940_in_a_swift_envelope_with_slashed_details():
    details = f":86:/EREF/E-1//CNTP/{THEIR_IBAN}/BYLADEM1/Corner\n Shop///REMI/STRD/CUR/1234/"
    text = "{1:F01BANK}{2:I940X}{4:\n" + mt940(f":61:240102D10,00NTRFEREF//B1\n{details}") + "}"
    (row,) = rows_of(read(text)[0])
    assert (row.counterparty, row.counterparty_iban) == ("Corner Shop", THEIR_IBAN)
    assert (row.end_to_end_id, row.reference, row.bank_id) == ("E-1", "1234", "B1")


def test_padding_after_a_wrapped_mt940_line_does_not_split_a_word():
    text = WRITERS["mt940"]([SHOP])
    assert read(text.replace("\r\n", "  \r\n")) == read(text)


def test_a_time_in_the_banks_closing_message_is_no_start_of_a_statement():
    text = mt940(":61:240102D10,00NTRFNONREF").removesuffix("-") + ":86:Made at 10:20:30\n-"
    assert len(rows_of(read(text)[0])) == 1
    with pytest.raises(Refusal, match="cut off"):
        read(f"{text}\n:20:NEXT\n:25:{IBAN}")
