"""The words that banks use in CSV files, in the main European languages.

A word matches whole, in any letter case and with or without accents. A `*` stands for the rest of
a word, as in `*saldo*`, and a `_` for a space.
"""

import re
import unicodedata
from functools import cached_property, lru_cache

from hitl_desktop.core.text import without_umlaut_e

_LETTERS = str.maketrans({"ø": "o", "æ": "a", "ł": "l", "đ": "d", "ı": "i"})  # noqa: RUF001
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z][a-z]|ID\b)")


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Lower-case words without accents or digits. `Währung` and `Waehrung` fold alike."""
    text = unicodedata.normalize("NFKD", _CAMEL_CASE.sub(" ", text).casefold()).translate(_LETTERS)
    text = "".join(each for each in text if not unicodedata.combining(each))
    return without_umlaut_e(" ".join(re.findall(r"[^\W\d_]+", text)))


class Words:
    def __init__(self, words: str) -> None:
        self._words = words.split()

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        options = (
            r"\w*".join(" ?".join(fold(piece).split()) for piece in word.split("*"))
            for word in self._words
        )
        return re.compile(rf"\b(?:{'|'.join(options)})\b")

    def within(self, text: str) -> bool:
        return self._pattern.search(fold(text[:200])) is not None

    def equal(self, text: str) -> bool:
        return len(text) <= 200 and self._pattern.fullmatch(fold(text)) is not None


# Columns of dates.
DATE = Words(
    """*date* *datum* data dato *dato dag *dag fecha* *tag päivä* *päivä tarih* dia day timestamp
    created* completed* finished* posted booked* buchung valuta wertstellung дата 日付 日期"""
)
BOOKING_DATE = Words(
    """book* post* complet* finish* clear* settle* process* buchung* boek* verrekening verwerk*
    comptab* contab* bokf* bogf* kirjaus* księgowa* zaúčtov* könyvel* lançamento"""
)
VALUE_DATE = Words(
    """value valuta* valeur valor wert* rente* interest arvo* érték* waluty due fällig* effective
    statement export* download*"""
)

# Columns of numbers.
AMOUNT = Words(
    """*amount* amt *betrag* umsatz *bedrag* montant* importe* importo* valor montante monto
    *belopp* *beløb* *beløp* määrä* summa suma sumă *kwota* částka objem čiastka összeg* tutar*
    iznos znesek gross brutto brut lordo bruto net netto neto sum value total сумма 金額 金额"""
)
NET = Words("net netto neto")
DEBIT = Words(
    """debit* debet* withdraw* out outflow* outgoing* spent expense* charges payments dr soll
    belastung* lastschrift* ausgang* ausgabe* auszahlung* abgang af uit débit* dépense* retrait*
    cargo* debe gasto* addebit* uscit* dare saída* uttag* ut hævet obciąż* wydat* terhelés* výdaj*
    расход"""
)
CREDIT = Words(
    """credit* kredit* deposit* paid_in money_in inflow* incoming* income received lodg* receipts cr
    haben gutschrift* eingang* einnahme* einzahlung* bij crédit* recette* dépôt* abono* haber
    ingreso* accredit* entrat* avere entrada* insättning* inn indsat innskudd uznani* wpływ*
    jóváírás* příj* приход"""
)
BALANCE = Words(
    "*balance* bal *saldo* kontostand solde sold egyenleg zůstatok zůstatek bakiye остаток"
)
FEE = Words(
    "fee fees gebühr* entgelt* frais comisi* commission* kosten avgift* gebyr* poplat* opłat*"
)
FOREIGN = Words(
    """orig* oorspr* ursprung* foreign fremd* local instructed exchange* rate *kurs* koers taux
    cambio target transfer_amount étrang* původní einzel* detail* individual sous tax vat mwst
    shipping insurance compensation auslagen* limit fx"""
)

# Columns of text.
CURRENCY = Words(
    """currency ccy *währung whg valuta* valuutta munt* devise monn* moneda moeda divisa měna mena
    waluta deviza* pénznem валюта"""
)
STATUS = Words("status state statut état estado stato stav tila balance_impact")
HOLDER = Words("*holder *inhaber* *houder titulaire titular* intestatario card_member owner")
ACCOUNT = Words(
    """*account* acct *konto* *rekening* compte cuenta conto conta iban *számla* *účt* *účet
    *rachun* tilinumero produit"""
)
OTHER_SIDE = Words(
    """counter* partner* tegen* gegen* contre* contra* contro* proti* mot* mod* zahlungsbeteiligte*
    kontrahent* ellen* remote other"""
)
NAME = Words("*name naam nom nombre nome namn navn nimi nazwa název név neve bezeichnung")
PAYEE = Words(
    """payee beneficiar* recipient merchant vendor target_name *empfänger* begünstigte* händler
    begunstigde handelaar bénéficiaire commerçant comercio esercente mottagare mottaker modtager
    saaja* odbiorc* příjemce kedvezményezett favorecido"""
)
PAYER = Words(
    """payer sender source_name auftraggeber* zahlungspflichtige* absender* opdrachtgever émetteur
    ordenante ordinante avsändare avsender afsender maksaja* nadawc*"""
)
DESCRIPTION = Words(
    """descri* desc *beschreibung* *text *tekst detail* narrati* particulars omschrijving* libell*
    intitulé concepto* movimiento causale histórico lançamento rubrik beskriv* forklaring selitys
    otsikko opis popis részletek leírás aciklama title описание 摘要"""
)
REMITTANCE = Words(
    """memo reference ref* reason purpose message* remittance* subject verwendungszweck* vwz
    *zweck betreff mitteilung* mededeling* communication motif meddelande melding besked viesti
    tytuł* zpráva poznámka közlemény observaci* info*"""
)
NOTE = Words("note notes remark* comment* notiz* kommentar*")
KIND = Words("*type* *typ *typen *art tipo* típusa soort* transaction transaktion* vorgang rodzaj")
CATEGORY = Words("category *kategori* categor*")
CODE = Words("id code group")
NOT_TEXT = Words(
    """id code bic swift blz bank* mandat* machtiging* gläubiger* creditor sammler* category
    *kategori* categor* address adres* email country city zone card* karten* client customer"""
)
BANK_ID = Words(
    """transaction_id txn_id id_transak* transaktions_nr transaktions_id transaktionscode fitid
    transaction_number n_de_transaction unique_id transactiereferentie buchungsreferenz"""
)
END_TO_END_ID = Words("end_to_end* eref kundenreferenz sepa_reference")
STRUCTURED_REFERENCE = Words(
    "betalingskenmerk gestructureerde* structur* creditor_reference viite viitenumero kid ocr"
)
CARD = Words("card* *karte* carte tarjeta carta cartão *kaart* visa mastercard amex")

# Values.
MONEY_OUT = Words(
    """debit debet d dr db dbit out outflow outgoing withdrawal expense purchase fee sent s soll
    belastung ausgang af débito cargo addebito uscita saída uttag kiadás terhelés odchozí"""
)
MONEY_IN = Words(
    """credit kredit c cr k crdt in inflow incoming deposit income refund received h haben
    gutschrift eingang bij crédito abono accredito entrata entrada insättning bevétel jóváírás
    příchozí"""
)
BOOKED = Words(
    """booked posted complete* cleared settled executed success* *gebucht umsatz_gebucht
    abgeschlossen geboekt voltooid geaccepteerd accepté* terminé* comptabilisé* completad*
    contabilizzat* bokförd utført udført"""
)
NOT_BOOKED = Words(
    """pending processing authori* hold scheduled uncleared declined denied failed cancel* reverted
    rejected void* expired memo vorgemerkt* umsatz_vorgemerkt ausstehend offen abgelehnt storniert
    in_behandeling in_afwachting geweigerd en_attente en_cours refusé* annul* pendiente rechazad*
    in_sospeso in_attesa non_contabilizzat* pendente reserver* reservation prel* venter afventer
    varaus oczekuj* blokada"""
)
OPENING = Words(
    """opening_balance beginning_balance* starting_balance start_balance previous_balance
    balance_brought_forward brought_forward balance_forward anfangssaldo startsaldo alter_kontostand
    alter_saldo letzter_kontostand beginsaldo solde_initial ancien_solde solde_précédent
    saldo_inicial saldo_anterior saldo_iniziale ingående_saldo saldo_początkowe"""
)
CLOSING = Words(
    """closing_balance ending_balance end_balance new_balance ledger_balance current_balance
    account_balance balance_carried_forward carried_forward endsaldo schlusssaldo neuer_kontostand
    neuer_saldo kontostand eindsaldo solde_final nouveau_solde saldo_final saldo_finale saldo_do_dia
    utgående_saldo saldo_końcowe"""
)
UNBOOKED_BALANCE = Words("available verfügbar* disponi* beschikbaar* pending vorgemerkt*")
TOTAL = Words("total* subtotal* sum summe* *summe gesamt* totaal* totale somme suma summa razem")
SECTION = Words(
    """page seite pagina página sida side strona continued fortsetzung vervolg suite sheet tabelle
    blad feuil hoja foglio ark"""
)
BOOKING_TYPE = Words(
    """check cheque dslip transfer xfer payment card pos atm ach direct standing order online bill
    sale *lastschrift *überweisung *zahlung dauerauftrag virement prélèvement carte transferencia
    recibo bonifico pagamento overboeking incasso betaalautomaat"""
)
CARD_PAYMENT = Words(
    "thank_you payment_received autopay* auto_pay directpay* ihre_zahlung* votre_paiement"
)
PURCHASE = Words("purchase sale")
INCOME = Words(
    """salary payroll wage* pension interest dividend* deposit* refund* income gehalt* lohn* zins*
    gutschrift* erstattung* salaris rente salaire intérêt* nómina stipendio lön løn"""
)
