"""The shapes that banks' exports have. Each holds the same two made-up transactions."""

# ruff: noqa: E501 - A row cannot wrap.

from datetime import date
from decimal import Decimal

import pytest

from tests.support.statements import IBAN, THEIR_IBAN, read, rows_of

EXPECTED = {
    (date(2024, 3, 14), Decimal("-12.50"), "Corner Shop"),
    (date(2024, 3, 25), Decimal("1200.00"), "Acme"),
}

LAYOUTS = {
    "a direction word beside signed amounts, and one separator too many": """\
Details,Posting Date,Description,Amount,Type,Balance,Check or Slip #
CREDIT,03/25/2024,"Acme",1200.00,ACH_CREDIT,1287.50,,
DEBIT,03/14/2024,"Corner Shop",-12.50,DEBIT_CARD,87.50,,
""",
    "the day of purchase before the day of posting": """\
Transaction Date,Post Date,Description,Category,Type,Amount,Memo
03/12/2024,03/14/2024,Corner Shop,Groceries,Sale,-12.50,
03/24/2024,03/25/2024,Acme,,Return,1200.00,
""",
    "a card number, debits and credits": """\
Transaction Date,Posted Date,Card No.,Description,Category,Debit,Credit
2024-03-12,2024-03-14,1234,Corner Shop,Dining,12.50,
2024-03-24,2024-03-25,1234,Acme,Payment/Credit,,1200.00
""",
    "credits written with a minus": """\
Status,Date,Description,Debit,Credit
Cleared,03/14/2024,Corner Shop,12.50,
Cleared,03/25/2024,Acme,,-1200.00
Pending,03/26/2024,Fuel,40.00,
""",
    "unsigned amounts and a type": """\
Account Number,Transaction Description,Transaction Date,Transaction Type,Transaction Amount,Balance
4321,Acme,03/25/24,Credit,1200,1287.5
4321,Corner Shop,03/14/24,Debit,12.5,87.5
""",
    "no header, and a cheque number": """\
"03/14/2024","-12.50","*","1041","Corner Shop"
"03/25/2024","1200.00","*","","Acme"
""",
    "no header, two amount columns and a balance": """\
03/14/2024,Corner Shop,12.50,,87.50
03/25/2024,Acme,,1200.00,1287.50
""",
    "no header, tabs, and the balance before and after": """\
123456789\tEUR\t20240314\t100,00\t87,50\t20240314\t-12,50\tCorner Shop
123456789\tEUR\t20240325\t87,50\t1287,50\t20240325\t1200,00\tAcme
""",
    "a summary above, and an opening row without an amount": """\
Description,,Summary Amt.
Beginning balance as of 03/01/2024,,"100.00"
Total credits,,"1,200.00"
Total debits,,"-12.50"
Ending balance as of 03/31/2024,,"1,287.50"

Date,Description,Amount,Running Bal.
03/01/2024,Beginning balance as of 03/01/2024,,"100.00"
03/14/2024,"Corner Shop","-12.50","87.50"
03/25/2024,"Acme","1,200.00","1,287.50"
""",
    "a local amount beside the booked one": """\
Transaction ID,Date,Time,Type,Name,Emoji,Category,Amount,Currency,Local amount,Local currency,Notes and #tags,Address,Receipt,Description,Category split,Money Out,Money In
tx_1,14/03/2024,09:15:00,Card payment,Corner Shop,,Groceries,-12.50,GBP,-14.60,EUR,,,,CORNER SHOP 12,,-12.50,
tx_2,25/03/2024,01:00:00,Faster payment,Acme,,Income,1200.00,GBP,1200.00,GBP,,,,PAY,,,1200.00
""",
    "a fee on top, and rows that never went through": """\
Type,Product,Started Date,Completed Date,Description,Amount,Fee,Currency,State,Balance
TOPUP,Current,2024-03-24 10:00:00,2024-03-25 08:00:01,Acme,1200.00,0.00,EUR,COMPLETED,1287.50
CARD_PAYMENT,Current,2024-03-15 10:00:00,,Taxi,-9.00,0.00,EUR,REVERTED,
CARD_PAYMENT,Current,2024-03-15 11:00:00,,Hotel,-90.00,0.00,EUR,PENDING,
ATM,Current,2024-03-13 10:00:00,2024-03-14 08:00:00,Corner Shop,-12.50,0.00,EUR,COMPLETED,87.50
""",
    "gross, fee and net": """\
"Date","Time","TimeZone","Name","Type","Status","Currency","Gross","Fee","Net","From Email Address","Transaction ID","Balance","Balance Impact"
"14/03/2024","10:00:00","CET","Corner Shop","General Authorization","Completed","EUR","-12,50","0,00","-12,50","a@example.org","1A","100,00","Memo"
"14/03/2024","10:00:00","CET","Corner Shop","Express Checkout Payment","Completed","EUR","-12,50","0,00","-12,50","a@example.org","1B","87,50","Debit"
"25/03/2024","10:00:00","CET","Acme","General Payment","Completed","EUR","1.230,00","-30,00","1.200,00","b@example.org","1C","1.287,50","Credit"
""",
    "fees that the amount includes": """\
"Transfer ID",Date,Amount,Currency,Description,"Payment Reference","Running Balance","Exchange From","Exchange To","Exchange Rate","Payer Name","Payee Name","Payee Account Number",Merchant,"Total fees"
T-2,25-03-2024,1200.00,EUR,"Received money",,1287.50,,,,Acme,,,,0.40
C-1,14-03-2024,-12.50,EUR,"Card transaction",,87.50,EUR,USD,1.08,,,,"Corner Shop",0.00
""",
    "the currency in the heading, and the partner's IBAN": f"""\
"Booking Date","Value Date","Partner Name","Partner Iban",Type,"Payment Reference","Account Name","Amount (EUR)","Original Amount","Original Currency","Exchange Rate"
2024-03-14,2024-03-13,"Corner Shop",,Presentment,,"Main Account",-12.5,13.6,USD,0.92
2024-03-25,2024-03-25,Acme,{THEIR_IBAN},"Credit Transfer",March,"Main Account",1200,,,
""",
    "Af and Bij": f"""\
"Datum";"Naam / Omschrijving";"Rekening";"Tegenrekening";"Code";"Af Bij";"Bedrag (EUR)";"Mutatiesoort";"Mededelingen";"Saldo na mutatie";"Tag"
"20240325";"Acme";"NL91ABNA0417164300";"{THEIR_IBAN}";"OV";"Bij";"1200,00";"Overschrijving";"Loon";"1287,50";""
"20240314";"Corner Shop";"NL91ABNA0417164300";"";"BA";"Af";"12,50";"Betaalautomaat";"Pas 001";"87,50";""
""",
    "two-digit years, and the status under Info": f"""\
"Auftragskonto";"Buchungstag";"Valutadatum";"Buchungstext";"Verwendungszweck";"Glaeubiger ID";"Mandatsreferenz";"Kundenreferenz (End-to-End)";"Sammlerreferenz";"Lastschrift Ursprungsbetrag";"Auslagenersatz Ruecklastschrift";"Beguenstigter/Zahlungspflichtiger";"Kontonummer/IBAN";"BIC (SWIFT-Code)";"Betrag";"Waehrung";"Info"
"{IBAN}";"26.03.24";"26.03.24";"KARTE";"Tanken";"";"";"";"";"";"";"Tankstelle";"";"";"-40,00";"EUR";"Umsatz vorgemerkt"
"{IBAN}";"25.03.24";"25.03.24";"LOHN";"Lohn";"";"";"E-7";"";"";"";"Acme";"{THEIR_IBAN}";"BYLADEM1001";"1200,00";"EUR";"Umsatz gebucht"
"{IBAN}";"14.03.24";"14.03.24";"KARTE";"Einkauf";"";"";"";"";"";"";"Corner Shop";"{THEIR_IBAN}";"BYLADEM1001";"-12,50";"EUR";"Umsatz gebucht"
""",
    "both parties named, and the account above": f"""\
"Girokonto";"{IBAN}"
""
"Kontostand vom 31.03.2024:";"1.287,50 €"
""
"Buchungsdatum";"Wertstellung";"Status";"Zahlungspflichtige*r";"Zahlungsempfänger*in";"Verwendungszweck";"Umsatztyp";"IBAN";"Betrag (€)";"Gläubiger-ID";"Mandatsreferenz";"Kundenreferenz"
"25.03.24";"25.03.24";"Gebucht";"Acme";"Erika Muster";"Lohn";"Eingang";"{THEIR_IBAN}";"1.200";"";"";""
"14.03.24";"14.03.24";"Gebucht";"Erika Muster";"Corner Shop";"";"Ausgang";"{THEIR_IBAN}";"-12,5";"";"";""
""",
    "S and H in a column without a name, and balances below": """\
Buchungstag;Valuta;Empfänger/Zahlungspflichtiger;Vorgang/Verwendungszweck;Währung;Umsatz;
25.03.2024;25.03.2024;Acme;"Gutschrift
Lohn März";EUR;1.200,00;H
14.03.2024;14.03.2024;Corner Shop;Karte;EUR;12,50;S

01.03.2024;;;Anfangssaldo;EUR;100,00;H
31.03.2024;;;Endsaldo;EUR;1.287,50;H
""",
    "Soll and Haben, and the balance in a footer": """\
Umsätze Girokonto;;;Kundennummer: 123 4567890
01.03.2024 - 31.03.2024
Letzter Kontostand;;;;100,00;EUR
Buchungstag;Wert;Umsatzart;Begünstigter / Auftraggeber;Betrag;Soll;Haben;Währung
14.03.2024;14.03.2024;Karte;Corner Shop;;-12,50;;EUR
25.03.2024;25.03.2024;Gutschrift;Acme;;;1.200,00;EUR
Kontostand;31.03.2024;;;1.287,50;EUR
""",
    "account numbers under sender and recipient": """\
Bokföringsdag;Belopp;Avsändare;Mottagare;Namn;Rubrik;Saldo;Valuta;
Reserverat;-99,00;1234 56 78901;;;Kiosk;;SEK;
2024/03/25;1 200,00;;1234 56 78901;;Acme;1287,50;SEK;
2024/03/14;−12,50;1234 56 78901;;;Corner Shop;87,50;SEK;
""",
    "no header, below a line with the balance": """\
"Compte de chèques";"****1234";"Solde au";31/03/2024;1 287,50
14/03/2024;Corner Shop;;;-12,50
25/03/2024;Acme;;;1 200,00
""",
    "French debits and credits": """\
Date;Libellé;Débit euros;Crédit euros;
14/03/2024;Corner Shop;12,50;;
25/03/2024;Acme;;1\u00a0200,00;
""",
    "a collective entry with its items below": """\
Kontonummer:;0235 00123456.40;
IBAN:;CH93 0076 2011 6238 5295 7;
Anfangssaldo:;100.00;
Schlusssaldo:;1287.50;
Bewertet in:;CHF;

Abschlussdatum;Abschlusszeit;Buchungsdatum;Valutadatum;Währung;Belastung;Gutschrift;Einzelbetrag;Saldo;Transaktions-Nr.;Beschreibung1;Beschreibung2;Fussnoten;
2024-03-25;;2024-03-25;2024-03-25;CHF;;1'200.00;;1'287.50;99A;Acme;Lohn;;
2024-03-13;;2024-03-14;2024-03-14;CHF;-12.50;;;87.50;98A;Corner Shop;Sammelbuchung;;
2024-03-13;;;;CHF;;;-10.00;;;Brot;;;
;;2024-03-14;2024-03-14;CHF;;;-2.50;;98A;Milch;;;
""",
    "formulas for text, and a disclaimer": """\
Konto:;="CH9300762011623852957"
Währung:;="CHF"

Buchungsdatum;Avisierungstext;Gutschrift in CHF;Lastschrift in CHF;Valuta;Saldo in CHF
25.03.2024;Acme;1200;;25.03.2024;1287.5
14.03.2024;Corner Shop;;-12.5;14.03.2024;

Disclaimer:
Dies ist kein Kontoauszug.
""",
    "month names, paid out and paid in": """\
"Account Name:","Everyday ****12345"
"Account Balance:","£1287.50"
"Available Balance: ","£1787.50"

"Date","Transaction type","Description","Paid out","Paid in","Balance"
"14 Mar 2024","Contactless Payment","Corner Shop","£12.50","","£87.50"
"25 Mar 2024","Bank credit","Acme","","£1200.00","£1287.50"
""",
    "amounts under Value": """\
Date, Type, Description, Value, Balance, Account Name, Account Number
14/03/2024,POS,"Corner Shop",-12.50,87.50,"'Everyday","'600000-12345678",
25/03/2024,BAC,"Acme",1200.00,1287.50,"'Everyday","'600000-12345678",
""",
    "Spanish": """\
F. VALOR;FECHA OPERACIÓN;CONCEPTO;IMPORTE (€);SALDO (€)
13/03/2024;14/03/2024;Corner Shop;-12,50;87,50
24/03/2024;25/03/2024;Acme;1.200,00;1.287,50
""",
    "Italian": """\
Data contabile;Data valuta;Descrizione;Entrate;Uscite
14 marzo 2024;13 marzo 2024;Corner Shop;;-12,50
25 marzo 2024;25 marzo 2024;Acme;+1.200,00;
Totale;;;1.200,00;-12,50
""",
    "Polish, with the currency after the amount": """\
#Data operacji;#Opis operacji;#Kategoria;#Kwota;
2024-03-14;Corner Shop;Żywność;-12,50 PLN;
2024-03-25;Acme;Wpływy;1 200,00 PLN;
""",
    "Finnish": """\
Kirjauspäivä;Arvopäivä;Määrä EUROA;Laji;Selitys;Saaja/Maksaja;Saajan tilinumero;Viite;Viesti
14.3.2024;14.3.2024;-12,50;162;KORTTI;Corner Shop;;;
25.3.2024;25.3.2024;+1200,00;710;PALKKA;Acme;;;
""",
    "headings in a language with no known words": """\
Kuupäev;Selgitus;Käive;Jääk
14.03.2024;Corner Shop;-12,50;87,50
25.03.2024;Acme;1200,00;1287,50
""",
    "a direction and the two ends of a transfer": """\
ID,Status,Direction,"Created on","Finished on","Source fee amount","Source fee currency","Source name","Source amount (after fees)","Source currency","Target name","Target amount (after fees)","Target currency"
C-1,COMPLETED,OUT,"2024-03-13 15:20:30","2024-03-14 15:20:30",0.00,CHF,"Erika Muster",12.50,CHF,"Corner Shop",21.53,AUD
C-2,CANCELLED,OUT,"2024-03-15 15:20:30","2024-03-15 15:20:30",,,"Erika Muster",8.00,CHF,Taxi,8.00,CHF
T-3,COMPLETED,IN,"2024-03-24 02:48:20","2024-03-25 01:33:37",0.00,CHF,Acme,1200.0,CHF,"Erika Muster",1200.0,CHF
""",
    "positive debits and negative credits, each named": """\
Transaction date,Description,Card number,Currency,Amount,Debit/Credit,Status
14.03.2024,Corner Shop,1234,CHF,12.50,Debit,Posted
25.03.2024,Acme,1234,CHF,-1200.00,Credit,Posted
""",
    "a trailing minus and a header that repeats on each page": """\
Date|Text|Amount
Mar 14, 2024|Corner Shop|12.50-
Date|Text|Amount
Mar 25, 2024|Acme|1,200.00
""",
    "a table of pending rows before the booked ones": """\
Vorgemerkte Umsätze
Buchungstag;Empfänger;Betrag
26.03.2024;Tankstelle;-40,00

Gebuchte Umsätze
Buchungstag;Empfänger;Betrag
14.03.2024;Corner Shop;-12,50
25.03.2024;Acme;1200,00
""",
    "the holder's name beside the other party's": """\
Rekeningnummer;Naam;Munt;Datum;Omschrijving;Valuta;Bedrag;Naam tegenpartij
BE68539007547034;Erika Muster;EUR;14/03/2024;Corner Shop;14/03/2024;-12,50;
BE68539007547034;Erika Muster;EUR;25/03/2024;Loon;25/03/2024;1200,00;Acme
""",
    "a code under Reference, and the name further on": """\
Transaction Date,Reference,Debit Amount,Credit Amount,Transaction Ref1
14 Mar 2024,MST, 12.50, ,Corner Shop
25 Mar 2024,ICT, ,1200.00,Acme
""",
    "From and To": """\
Datetime,Status,From,To,Amount (total)
2024-03-14T10:00:00,Complete,Bob,Corner Shop,- $12.50
2024-03-25T10:00:00,Complete,Acme,Bob,"+ $1,200.00"
""",
    "each row saved as one cell": """\
"Date,Description,Amount"
"2024-03-14,""Corner Shop"",-12.50"
"2024-03-25,Acme,""1,200.00\"""
""",
    "timestamps": """\
id,created,amount,currency,description
1,2024-03-14T23:30:00.123+01:00,-12.50,GBP,Corner Shop
2,2024-03-25 01:00:00 +0000,1200.00,GBP,Acme
""",
}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_a_layout_is_read_without_a_question(text):
    reading, asked = read(text)
    rows = rows_of(reading)
    assert (asked, reading.warnings, len(rows)) == ([], [], 2)
    assert {(row.day, row.amount, row.counterparty) for row in rows} == EXPECTED
    (statement,) = reading.statements
    if any(written in text for written in ("287.5", "287,5")):
        assert statement.closing.amount == Decimal("1287.50")
        assert statement.opening in (None, Decimal(100))


@pytest.mark.parametrize(
    ("layout", "number", "currency"),
    [
        ("Af and Bij", "NL91ABNA0417164300", "EUR"),
        ("two-digit years, and the status under Info", IBAN, "EUR"),
        ("both parties named, and the account above", IBAN, "EUR"),
        ("a collective entry with its items below", "CH9300762011623852957", "CHF"),
        ("formulas for text, and a disclaimer", "CH9300762011623852957", "CHF"),
        ("the currency in the heading, and the partner's IBAN", "", "EUR"),
        ("a local amount beside the booked one", "", "GBP"),
        ("a direction and the two ends of a transfer", "", "CHF"),
        ("account numbers under sender and recipient", "", "SEK"),
        ("Polish, with the currency after the amount", "", "PLN"),
        ("French debits and credits", "", "EUR"),
        ("a card number, debits and credits", "", ""),
    ],
)
def test_the_own_account_and_its_currency_are_told_from_the_other_partys(layout, number, currency):
    (statement,) = read(LAYOUTS[layout])[0].statements
    assert (statement.number, statement.currency) == (number, currency)


def test_a_row_keeps_what_matching_a_payment_needs():
    reading, _ = read(LAYOUTS["two-digit years, and the status under Info"])
    row = rows_of(reading)[0]
    assert (row.end_to_end_id, row.counterparty_iban, row.memo) == ("E-7", THEIR_IBAN, "Lohn LOHN")
    assert reading.left_out == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_give_the_same_rows(encoding, line_end):
    text = "Buchungstag;Empfänger;Betrag (€)\n14.03.2024;Bäckerei Müller;-3,50\n"
    reading, _ = read(text.replace("\n", line_end).encode(encoding))
    assert [(row.counterparty, row.amount) for row in rows_of(reading)] == [
        ("Bäckerei Müller", Decimal("-3.50"))
    ]
    assert reading.statements[0].currency == "EUR"
