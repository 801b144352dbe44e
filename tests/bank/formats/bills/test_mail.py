import pytest

from hitl_desktop.core.errors import Refusal
from tests.support.invoices import IBAN, cii, mail, pdf
from tests.support.readings import read_in_child

TEXT = f"{'Danke für den Auftrag. ' * 2}Gesamtbetrag: 1.249,50 €\nIBAN {IBAN}\n"
HTML = f"""<html><head><style>td {{ margin: 1.50em }}</style></head><body><table>
<tr><td>Gesamtbetrag</td>\n<td><b>1.249</b>,50&nbsp;&euro;</td></tr></table><p>IBAN {IBAN}</p>"""
TERMS = pdf("General terms\nGoods remain ours until they are paid for.")


async def read_bill(data):
    return (await read_in_child(data)).reading


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize(
    "data",
    [
        mail(TEXT, cte="quoted-printable"),
        mail(TEXT, cte="base64"),
        mail(TEXT, cte="8bit", charset="iso-8859-15"),
        mail(HTML, subtype="html"),
        mail(TEXT, [("terms.pdf", TERMS), ("logo.png", b"\x89PNG"), ("hours.xml", b"<a/>")]),
    ],
    ids=["quoted-printable", "base64", "latin-9", "html", "other attachments"],
)
async def test_a_saved_mail_is_read_as_its_reader_sees_it(data, line_end):
    reading = await read_bill(data.replace(b"\n", line_end))
    values = [reading.value(name) for name in ("payee", "iban", "amount", "currency")]
    assert values == ["Jörg Weiß", IBAN, "1249.50", "EUR"]


@pytest.mark.parametrize(
    "files",
    [
        [("terms.pdf", TERMS), ("bill.PDF", pdf("Total 119.00 EUR"))],
        [("bill.pdf", pdf("Total 119.00 EUR")), ("bill.xml", cii())],
        [("bill.pdf", pdf(attachments={"factur-x.xml": cii()})), ("bill.xml", cii())],
    ],
)
async def test_an_attached_bill_counts_before_the_message(files):
    assert (await read_bill(mail(TEXT, files))).value("amount") == "119.00"


async def test_an_attached_scan_gets_the_form():
    assert (await read_bill(mail("See the attachment.", [("scan.pdf", pdf())]))).source == "scan"


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (mail(TEXT, [("a.xml", cii()), ("b.xml", cii(amount="5.00"))]), "several_bills"),
        (mail(TEXT, [("a.xml", cii())] * 101), "file_too_large"),
        (mail(TEXT).replace(b"utf-8", b"utf-9"), "damaged_file"),
        (mail("See you on Monday."), "not_a_bill"),
    ],
    ids=["two bills", "many attachments", "unknown encoding", "no bill"],
)
async def test_a_mail_without_one_clear_bill_is_refused(data, code):
    with pytest.raises(Refusal) as refusal:
        await read_bill(data)
    assert refusal.value.code == code
