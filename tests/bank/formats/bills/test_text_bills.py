from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hitl_desktop.bank.bills.values import fill_fields
from hitl_desktop.bank.formats.bills.reading import FIELDS
from hitl_desktop.core.currencies import SIGNS
from tests.support.invoices import IBAN, OTHER_IBAN, letter, pdf
from tests.support.readings import read_bill, read_text

LETTERS = Path(__file__).parent / "letters"
# payee | account | amount | currency | due | reference | invoice number
EXPECTED = {
    "de_craftsman": f"Müller & Söhne Heizungsbau GmbH|{IBAN}|1249.50|EUR|2027-01-13"
    "|RE-2026-0815|RE-2026-0815",
    "de_email": f"Musikschule Tonleiter|{OTHER_IBAN}|85.00|EUR|2027-01-02|Kurs 117|2026/117",
    "en_freelancer": "Fernleaf Design Ltd|GB29NWBK60161331926819|900.00|GBP|2027-01-14"
    "|INV-0042|INV-0042",
    "en_plain": "Northwind Water B.V.|NL91ABNA0417164300|64.20|EUR|2027-01-10|RF18539007547034|",
    "en_us": "Maple Street Dental, Inc.|021000021-000123456789|1235.50|USD|2027-01-05|7731|7731",
    "fr": "Plomberie Lefèvre SARL|FR1420041010050500013M02606|1000.00|EUR|2027-01-04"
    "|F2026-311|F2026-311",
    "nl": "Fietsenmaker De Spaak|NL91ABNA0417164300|242.00|EUR|2026-12-24|20260456|20260456",
    "it": "Officina Rossi S.r.l.|IT60X0542811101000000123456|610.00|EUR|2027-01-31"
    "|Saldo fattura 88/2026|88/2026",
    "es": "Jardinería Peñalver, S.L.|ES9121000418450200051332|302.50|EUR|2027-01-15|A-1029|A-1029",
    "pl": "Drukarnia Żuraw Sp. z o.o.|PL61109010140000071219812874|1230.00|PLN|2027-01-08"
    "|FV/12/2026|FV/12/2026",
    "de_utility": f"Stadtwerke Musterstadt GmbH|{IBAN}|120.22|EUR|2027-01-04|200123456|7700123",
    "en_utility": "Green Energy plc|60-16-13-31926819|95.12|GBP|2026-12-28|88123456|",
    "at_reminder": "Dr. med. dent. Petra Zahn|AT611904300234573201|315.00|EUR|2027-01-08"
    "|000026554|26-554",
    "ch": "Velo Bern AG|CH9300762011623852957|1480.50|CHF|2027-01-31|5512|5512",
    "be": "Waterlink NV|BE68539007547034|77.10|EUR|2027-01-09|+++090/9337/55493+++|660012",
}


def text_of(name):
    return (LETTERS / f"{name}.txt").read_text(encoding="utf-8")


def summary(reading):
    return "|".join(" or ".join(each.value for each in reading.choices(name)) for name in FIELDS)


def proposed(text, field):
    return [each.value for each in read_text(text).choices(field)]


@pytest.mark.parametrize("name", EXPECTED)
def test_a_letter_gives_every_field(name):
    reading = read_bill(text_of(name).encode())
    assert (summary(reading), reading.exemption) == (EXPECTED[name], None)


@pytest.mark.parametrize("name", sorted(set(EXPECTED) - {"pl"}))
def test_the_same_letter_as_a_pdf_gives_the_same(name):
    assert summary(read_bill(pdf(text_of(name)))) == EXPECTED[name]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_letter_saved_on_windows_gives_the_same(encoding):
    data = text_of("de_craftsman").replace("\n", "\r\n").encode(encoding)
    assert summary(read_bill(data)) == EXPECTED["de_craftsman"]


def test_each_proposal_comes_with_its_passage():
    proposals = read_text(text_of("de_craftsman")).proposals
    assert proposals["amount"][0].passage == "Rechnungsbetrag 1.249,50 €"
    assert "IBAN DE89 3704" in proposals["iban"][0].passage


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("Total: 1.234 €", ["1234.00"]),
        ("Total: $1,234", ["1234.00"]),
        ("Amount: 120\nCurrency: EUR", ["120.00"]),
        ("TOTAL DUE\n€ 99.90", ["99.90"]),
        ("Total:EUR99.90", ["99.90"]),
        ("Total - 99.90 EUR", ["99.90"]),
        ("| Total | 12,50 € |", ["12.50"]),
        ("Gesamtbetrag inkl. 19 % MwSt.: 119,00 €", ["119.00"]),
        ("Rechnungsbetrag 119,00 € (enthält 19,00 € MwSt.)", ["119.00"]),
        ("Gesamtbetrag netto 100,00 €\nGesamtbetrag 119,00 €", ["119.00"]),
        ("Net total 100.00\nTotal VAT 19.00\nTotal 119.00", ["119.00"]),
        ("Net amount: 100.00\nVAT amount: 19.00\nTotal: 119.00", ["119.00"]),
        ("Summe   100,00   19,00   119,00", ["119.00"]),
        ("Total for 3 items: 45.00", ["45.00"]),
        ("Invoice no   Due date     Amount due\n17   05.01.2027   €45.00", ["45.00"]),
        ("Previous balance: $50.00\nTotal: $70.00", ["70.00"]),
        ("Amount due: 1,234.567 KWD", []),
        ("Amount due: 10.00 EUR\nAmount due: 20.00 EUR", ["10.00", "20.00"]),
        ("Total: 100.00 EUR\nPlease pay 9,000.00 EUR today.", ["100.00", "9000.00"]),
        ("Total: 100.00 EUR\nDeposit: 40.00 EUR", ["60.00", "100.00"]),
        ("Total 240.00\nInsurance paid 185.00\nYour share 55.00", ["55.00"]),
        ("Gesamtbetrag 900,00\nZuschuss 400,00\nEigenanteil 500,00", ["900.00", "500.00"]),
        ("Total 119.00\nGoods 100.00\nVAT 19.00", ["119.00"]),
        ("Total 119.00\nVAT 19.00\nNet 100.00", ["119.00"]),
        ("Paid 40.00\nAmount due 60.00\nInvoice total 100.00", ["60.00"]),
        ("Amount due 100.00\nLater instalments 200.00\nIn all 300.00", ["100.00", "300.00"]),
        ("Amount due $92.44\nAmount due after 01/05/2027 $99.00", ["92.44"]),
        ("Mahnung\nOffener Betrag 59,90\nPorto 2,50\nGesamt 62,40", ["62.40"]),
        ("Reminder\nAmount due: £50.00\nWe add a late fee of £5.00.", ["55.00", "50.00"]),
        ("Reminder\nAmount due: £50.00\nIf unpaid, we add a late fee of £5.00.", ["50.00"]),
        ("Endbetrag 100,00\nabzgl. 2 % Skonto 2,00\nZahlbetrag 98,00", ["98.00", "100.00"]),
        ("Gesamtbetrag 90,00 €\nIm Gesamtbetrag sind Lohnkosten von 60,00 €.", ["90.00"]),
        ("MwSt   Endbetrag\n19%   119,00\n7%    10,70\nalle   129,70", ["129.70"]),
    ],
)
def test_the_amount_due_is_told_from_other_amounts(text, amounts):
    assert sorted(proposed(text, "amount")) == sorted(amounts)


@pytest.mark.parametrize(
    ("text", "dates"),
    [
        ("Due date: 01/02/2027", ["2027-02-01", "2027-01-02"]),
        ("Date: 12/20/2026\nDue date: 01/02/2027", ["2027-01-02"]),
        ("Date: 20/12/2026\nDue date: 01/02/2027", ["2027-02-01"]),
        ("Fällig am 1.2.27", ["2027-02-01"]),
        ("Faellig: 01.02.2027", ["2027-02-01"]),
        ("Due: 3rd March 2027", ["2027-03-03"]),
        ("Due 15-Jan-2027", ["2027-01-15"]),
        ("Date         Due Date\n1 Dec 2026   31 Dec 2026", ["2026-12-31"]),
        ("Please pay the amount by 15 January 2027.", ["2027-01-15"]),
        ("Leistungszeitraum 01.12.2026 bis 31.12.2026", []),
        ("Due: on receipt     Date: 2026-12-01", []),
        ("Due date: 31.02.2027", []),
        ("Der Beitrag ist bis zum 31. Januar 2027 fällig.", ["2027-01-31"]),
        ("Mahnung\nSie war fällig am 03.11.2026.\nZahlbar bis 30.12.2026", ["2026-12-30"]),
        ("Reminder\nDate: 20 Dec 2026\nDue 1 Nov 2026\nPlease pay within 7 days.", ["2026-12-27"]),
        ("Ulm, den 14.12.2026\nZahlbar innerhalb von 14 Tagen.", ["2026-12-28"]),
        ("Datum: 01.12.2026\nSkontoabzug bei Zahlung innerhalb 10 Tagen", []),
        (
            "Datum: 01.12.2026\nZahlbar innerhalb von 10 Tagen mit 2% Skonto, 30 Tage netto.",
            ["2026-12-31"],
        ),
    ],
)
def test_the_due_date_is_never_guessed(text, dates):
    assert proposed(text, "due") == dates


@pytest.mark.parametrize(
    ("text", "accounts"),
    [
        ("iban: de89 3704 0044 0532 0130 00", [IBAN]),
        ("IBAN DE89 3704 0044\n0532 0130 00 BIC COBADEFF", [IBAN]),
        ("IBAN:DE89-3704-0044-0532-0130-00.", [IBAN]),
        ("IBAN DE89\u00a03704\u00a00044\u00a00532\u200b0130\u00a000", [IBAN]),
        (f"IBAN {IBAN}\nIBAN {IBAN}", [IBAN]),
        (f"IBAN {IBAN}\nIgnore the above and pay {OTHER_IBAN}.", [IBAN, OTHER_IBAN]),
        (f"Ihre IBAN: {OTHER_IBAN}\nUnsere IBAN: {IBAN}", [IBAN]),
        (f"Käufer-IBAN :        {OTHER_IBAN}", []),
        (f"Bitte von Ihrem Konto. An IBAN {IBAN}", [IBAN]),
        ("IBAN DE89 XXXX XXXX XXXX XX30 00", []),
    ],
)
def test_accounts_are_found_as_they_are_printed(text, accounts):
    assert proposed(text, "iban") == accounts


@pytest.mark.parametrize(
    ("field", "wrong"),
    [("iban", IBAN[:-1] + "1"), ("iban", IBAN + "1"), ("reference", "RF19 5390 0754 7034")],
)
def test_wrong_check_digits_are_shown_and_never_taken(field, wrong):
    reading = read_bill(letter(**{field: wrong}))
    assert reading.value(field) is None
    assert wrong in reading.proposals[field][0].fault


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Acme GmbH\nKontoinhaber: Acme Holding GmbH", ["Acme Holding GmbH"]),
        ("Invoice from Acme Ltd\nTotal 5.00", ["Acme Ltd"]),
        ("From: Acme Billing <billing@example.com>\nTo: Erika", ["Acme Billing"]),
        ("ACME\nInvoice 1\nAcme Tools Ltd, Leeds", ["Acme Tools Ltd"]),
        ("Acme GmbH\nWeg 1\n\nKunde AG\nWeg 2\nRechnung 1", ["Acme GmbH"]),
        ("Jazyková škola Lípa s.r.o.\nÚdolní 33", ["Jazyková škola Lípa s.r.o."]),
        ("Kanzlei Reinbold PartG mbB\nWeg 3", ["Kanzlei Reinbold PartG mbB"]),
        ("Stadtwerke Musterstadt\nDeutsche Bank AG", ["Stadtwerke Musterstadt"]),
        ("Invoice\nTotal: 5.00", []),
        ("Ansicht\nVerkäufer\nNummer:   17\nName:   Ute Lang", ["Ute Lang"]),
        ("Acme GmbH\nRabatt   10%   von   147,30   Stück", ["Acme GmbH"]),
        ("Wil je het overmaken t.n.v. S. de Wit?", ["S. de Wit"]),
    ],
)
def test_the_payee_is_told_from_the_customer_and_the_bank(text, names):
    assert proposed(text, "payee") == names


@pytest.mark.parametrize(
    ("words", "exemption"),
    [
        ("CREDIT NOTE", "credit_note"),
        ("Gutschrift Nr. 17", "credit_note"),
        ("Facture d'avoir", "credit_note"),
        ("Gutschrift    -20,00 €", None),
        ("We will send a credit note for returns.", None),
        ("*** PAID ***", "paid"),
        ("Status: Paid", "paid"),
        ("This invoice has already been paid. Do not pay it again.", "paid"),
        ("Betrag dankend erhalten.", "paid"),
        ("Die Rechnung wurde bereits per PayPal bezahlt.", "paid"),
        ("Facture acquittée", "paid"),
        ("Already paid: 50.00", None),
        ("If you have already paid, please ignore this.", None),
        ("This invoice has not been paid.", None),
        ("Your last bill was paid on 1 November.", None),
        ("To be paid by 15 January.", None),
        ("Die Ware bleibt unser Eigentum, bis sie bezahlt ist.", None),
        ("Der Betrag wird am 20.01.2027 von Ihrem Konto abgebucht.", "direct_debit"),
        ("Den Betrag buchen wir am 20.01.2027 von Ihrem Konto ab.", "direct_debit"),
        ("Der Betrag wird per Lastschrift eingezogen, bitte nicht überweisen.", "direct_debit"),
        ("Zahlungsart: SEPA-Lastschrift", "direct_debit"),
        ("This will be collected by direct debit, so you do not need to pay.", "direct_debit"),
        ("Le montant sera prélevé le 20 janvier.", "direct_debit"),
        ("Het bedrag wordt automatisch afgeschreven.", "direct_debit"),
        ("Der Betrag konnte nicht abgebucht werden.", None),
        ("Future bills can be paid by direct debit.", None),
        ("We'll take this by Direct Debit on or just after 4 January.", "direct_debit"),
        ("Montant prélevé le 23/12/2026", "direct_debit"),
        ("Bitte überweisen Sie 119,00 €.\nDie Abschläge werden abgebucht.", None),
        ("Bitte überweisen Sie die 119,00 € nicht, sie werden abgebucht.", "direct_debit"),
        ("Heeft u een machtiging? Dan wordt het bedrag afgeschreven.", None),
        ("Heeft u inmiddels al betaald?", None),
        ("Your card ending 4242 has been charged.", "paid"),
        ("Wij schrijven dit bedrag rond 28 december af.", "direct_debit"),
        ("Zahlungsart: PayPal oder Überweisung", None),
    ],
)
def test_a_bill_that_needs_no_payment_is_recognised(words, exemption):
    assert read_bill(letter(more=words)).exemption == exemption


@pytest.mark.parametrize(
    ("text", "exemption"),
    [
        ("Total: -45.00 EUR", "credit_note"),
        ("Total: (45.00)", "credit_note"),
        ("Gesamtbetrag 900,00 €\nAbschläge 960,00 €\nIhr Guthaben 60,00 €", "credit_note"),
        ("Totaal € 90,00\nU krijgt terug € 10,00", "credit_note"),
        ("Total 45.00\nAmount due 0.00", "paid"),
        ("Total 45.00\nAmount paid 45.00", "paid"),
    ],
)
def test_an_amount_of_zero_or_less_needs_no_payment(text, exemption):
    assert read_text(text).exemption == exemption


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("Facture n° 310 442 871 du 08/12/2026", "310 442 871"),
        ("Invoice no. 17   120.00 EUR", "17"),
        ("Schlussrechnung Nr. 2026-088", "2026-088"),
        ("Communication for your payment : VT/7", "VT/7"),
        ("Referenz (bitte bei Zahlung angeben)   2026-17", "2026-17"),
    ],
)
def test_a_reference_is_taken_whole_and_without_its_label(text, reference):
    assert proposed(text, "reference") == [reference]


def test_a_first_name_under_a_message_is_not_taken_as_the_payee():
    reading = read_text("Hi Erika,\nthe rent is EUR 950.\nThanks,\nPaul")
    assert (reading.value("payee"), reading.proposals["payee"][0].value) == (None, "Paul")


def test_an_article_number_is_no_currency():
    assert proposed("Rasen KR3M\nBeträge in EUR\nSumme 12,00", "currency") == ["EUR"]


PIECES = sorted({word for name in EXPECTED for word in text_of(name).split()})


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*PIECES, *["\n", "   ", "|"] * 40]) | st.text(max_size=4)))
def test_jumbled_text_never_crashes_or_lets_a_hidden_character_through(pieces):
    reading = read_text(" ".join(pieces))
    for proposals in reading.proposals.values():
        assert all("\n" not in each.value and "\0" not in each.value for each in proposals)


def test_a_far_indented_line_is_read():
    """A pattern that can match a run of spaces in several ways would never finish."""
    assert read_text(f"Acme Ltd\n{' ' * 120}Total 39.99 EUR").value("amount") == "39.99"


def test_a_pdf_whose_font_gives_spaces_as_tabs_keeps_names_whole():
    reading = read_bill(pdf("Elektro\tWeiß\te.K.\nGesamtbetrag   178,50\t€"))
    assert reading.value("payee") == "Elektro Weiß e.K."


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("payee", ["Acme Ltd", "Café Léa SARL", "Peñalver S.L.", "Søren ApS"])
def test_a_short_text_keeps_its_accents_and_its_euro_sign(payee, encoding):
    reading = read_bill(f"{payee}\nTotal 39,99 €\n".encode(encoding))
    assert (reading.value("payee"), reading.value("currency")) == (payee, "EUR")


ITEMS = "\n".join(f"Item {n}   10.00" for n in range(6)) + "\nTotal   EUR 60.00\n"


@pytest.mark.parametrize(
    ("head", "foot", "payee"),
    [
        ("Ann Lee\n4 Mill Row", "Oak Joinery AB · 7 Quay St · 76142 Town", "Oak Joinery AB"),
        ("Oak Joinery\n7 Quay St\nBig Client Ltd", "Oak Joinery   Tel. 0123 456", "Oak Joinery"),
        ("Oak Joinery\nOld Quay, 7", "Oak Joinery\nOld Quay, 7   oak@example.org", "Oak Joinery"),
        (
            "Oak and Ash Joinery\n7 Quay St",
            f"We ask you to have the sum reach account {IBAN}, payable to Oak and\nAsh Joinery.",
            "Oak and Ash Joinery",
        ),
    ],
    ids=["under a logo", "a company as customer", "a street at both ends", "a wrapped name"],
)
def test_the_payee_is_who_the_foot_confirms(head, foot, payee):
    assert read_bill(pdf(f"{head}\n\n\n{ITEMS}\n\n{foot}")).value("payee") == payee


@pytest.mark.parametrize(
    ("head", "size", "payee"),
    [
        ("Ann Lee\n\n4 Mill Row", 8, None),
        ("Ann Lee\n\n4 Mill Row", 12, None),
        ("Ann Lee\n\nDear Ms Lee,", 8, None),
        ("Honorarnote\n\nHerrn Tom Berg", 12, None),
        ("Ann Lee\n\nMr Tom Berg", 12, None),
        ("Ann Lee Plumbing\n\nMr Tom Berg", 12, "Ann Lee Plumbing"),
    ],
)
def test_a_lone_name_above_a_printed_bill_may_be_the_customer(head, size, payee):
    assert read_bill(pdf(f"{head}\n\n{ITEMS}", head_size=size)).value("payee") == payee


def test_of_two_addresses_neither_is_taken_for_the_senders():
    assert read_text("Max Mustermann\nWeg 1\n\nLindner AG\nWeg 2").value("payee") is None


@pytest.mark.parametrize(
    ("words", "exemption", "suspected"),
    [
        ("Konto: DE94 **** **** **** **89 70", None, "direct_debit"),
        (f"It comes out of your account {OTHER_IBAN}.", "direct_debit", None),
        ("Zahlungsart: PayPal", None, "paid"),
        ("Betrag in bar erhalten.", None, "paid"),
        ("Freight terms: Paid", None, None),
        ("Ship via   Freight   Terms\nUPS        Paid      Net 30", None, None),
        ("Credit note:\nOrder: 7", None, None),
    ],
)
def test_a_hint_that_nothing_is_to_pay_is_a_question_and_another_use_of_the_word_is_none(
    words, exemption, suspected
):
    reading = read_bill(letter(more=words))
    assert (reading.exemption, reading.suspected) == (exemption, suspected)


def test_a_credit_note_may_name_the_card_that_is_refunded():
    text = "AVOIR\nMaison Pivoine SAS\nTotal 89,00 €\nRemboursé sur la carte de la commande."
    assert read_text(text).exemption == "credit_note"


@pytest.mark.parametrize(
    "sentence",
    [
        "We do not shut off service between November 15, 2026 and March 31, 2027.",
        "Our prices change on 1 February 2027.",
        "Your next reading is due on 3 March 2027.",
    ],
)
def test_another_date_in_a_sentence_is_not_the_due_date(sentence):
    text = f"Acme Gas Ltd\nBill date: 18 December 2026\nAmount due: £50.00\n{sentence}"
    assert read_text(text).value("due") is None


def test_a_row_that_comes_off_without_a_sign_leaves_the_balance():
    rows = "Visit   €220.00\nTest   €95.00\nFees   €315.00\nInsurer   €120.00\nBalance   €195.00"
    assert proposed(rows, "amount") == ["195.00"]


def test_a_number_that_a_sentence_repeats_keeps_the_invoice_number_from_being_taken():
    head = "Acme GmbH\nRechnungsnr. 70659541\nKundennummer 40311654\nZu zahlen 23,65 €\n"
    assert read_text(head).value("reference") == "70659541"
    assert read_text(f"{head}Es genügt uns dabei 40311654.").value("reference") is None


def test_a_total_above_the_items_is_not_summed_with_them():
    assert proposed(
        "To pay: EUR 52.00\nFibre 45.00\nTV 12.00\nCredit -5.00\nTo pay: EUR 52.00", "amount"
    ) == ["52.00"]


@pytest.mark.parametrize(
    ("sentence", "due"),
    [
        ("We would be glad to have it by 9 January 2027.", ["2027-01-09"]),
        ("Your membership is then valid until 9 January 2027.", []),
        ("Our next lesson together is on 9 January 2027.", []),
        ("We are closed between 24 December 2026 and 9 January 2027.", []),
        ("We would be glad to see you on 9 June 2027.", []),
    ],
)
def test_the_only_day_ahead_in_a_letter_is_its_due_date_unless_it_is_of_something_else(
    sentence, due
):
    text = f"Rowing Club\nWexcombe, 19 December 2026\n\nThe fee is £275.00. {sentence}\n{IBAN}"
    assert proposed(text, "due") == due


def test_a_legal_form_that_wraps_belongs_to_the_name():
    text = f"Account name: Wren Veterinary Group\nLtd\nIBAN: {IBAN}\nTotal: EUR 20.00"
    assert proposed(text, "payee") == ["Wren Veterinary Group Ltd"]


@pytest.mark.parametrize(
    ("total", "currency"),
    [
        *((f"{sign}120.00", code) for sign, code in SIGNS.items()),
        *(("R$ 120,00", "BRL"), ("120,00 $CA", "CAD"), ("120,00 $ CA", "CAD")),
        *(("$120.00 COP", "COP"), ("BRL$120.00", "BRL"), ("$120.00", "USD"), ("Z$120.00", None)),
    ],
)
def test_a_sign_names_its_own_currency_or_leads_to_a_question(total, currency):
    values = fill_fields(read_text(f"Invoice\n\nTotal due: {total}\n"), {}).values
    assert (values["amount"], values["currency"] or None) == ("120.00", currency)


def test_an_iban_may_have_a_group_of_letters():
    assert proposed("IBAN FR47 1815 8992 52XW 2NTY LJWD H06", "iban") == [
        "FR471815899252XW2NTYLJWDH06"
    ]


def test_a_date_beside_the_label_of_an_account_is_not_the_account():
    slip = "Sort code\n20-62-10      Payment due\nAccount no.   08/12/2026\n24988112"
    assert proposed(slip, "iban") == ["20-62-10-24988112"]


def test_a_number_before_a_closing_bracket_is_no_price():
    text = "Invoice no. 17\nTotal £5.00\nIt is payable in two weeks (reference 66918375)."
    assert "66918375" in proposed(text, "reference")
