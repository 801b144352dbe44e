from email.message import EmailMessage

import pytest

from hitl_desktop.core.errors import Refusal
from tests.support.invoices import IBAN, cii, pdf
from tests.support.readings import read_bill

TEXT = f"{'Danke für den Auftrag. ' * 2}Gesamtbetrag: 1.249,50 €\nIBAN {IBAN}\n"
HTML = f"""<html><head><style>td {{ margin: 1.50em }}</style></head><body><table>
<tr><td>Gesamtbetrag</td>\n<td><b>1.249</b>,50&nbsp;&euro;</td></tr></table><p>IBAN {IBAN}</p>"""
TERMS = pdf("General terms\nGoods remain ours until they are paid for.")


def mail(text=TEXT, files=(), **content):
    message = EmailMessage()
    message["From"] = "Jörg Weiß <joerg@example.com>"
    message.set_content(text, **content)
    for name, data in files:
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message.as_bytes()


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize(
    "data",
    [
        mail(cte="quoted-printable"),
        mail(cte="base64"),
        mail(cte="8bit", charset="iso-8859-15"),
        mail(HTML, subtype="html"),
        mail(files=[("terms.pdf", TERMS), ("logo.png", b"\x89PNG"), ("hours.xml", b"<a/>")]),
    ],
    ids=["quoted-printable", "base64", "latin-9", "html", "other attachments"],
)
def test_a_saved_mail_is_read_as_its_reader_sees_it(data, line_end):
    reading = read_bill(data.replace(b"\n", line_end))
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
def test_an_attached_bill_counts_before_the_message(files):
    assert read_bill(mail(files=files)).value("amount") == "119.00"


def test_an_attached_scan_gets_the_form():
    assert read_bill(mail("See the attachment.", [("scan.pdf", pdf())])).source == "scan"


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (mail(files=[("a.xml", cii()), ("b.xml", cii(amount="5.00"))]), "several_bills"),
        (mail(files=[("a.xml", cii())] * 11), "file_too_large"),
        (mail().replace(b"utf-8", b"utf-9"), "damaged_file"),
        (mail("See you on Monday."), "not_a_bill"),
    ],
    ids=["two bills", "many attachments", "unknown encoding", "no bill"],
)
def test_a_mail_without_one_clear_bill_is_refused(data, code):
    with pytest.raises(Refusal) as refusal:
        read_bill(data)
    assert refusal.value.code == code
