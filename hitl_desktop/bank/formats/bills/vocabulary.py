"""What bills call things, in English, German, French, Dutch, Italian, Spanish, Portuguese,
Polish and the Nordic languages. Within a list, a longer phrase comes before its beginning.
"""

import re

from hitl_desktop.bank.formats.bills.page import words

LANGUAGES = ("en", "de", "de_AT", "fr", "nl", "it", "es", "pt", "pl", "sv", "da", "nb")

_NUMBER = r"(?:number|nummer|numéro|num\.?|nr\.?|no\.?|n\.?\s?[°º]|n\.|#|id)"
_INVOICE = "(?:invoice|bill|rechnung|facture|factuur|fattura|factura|fatura|faktura(?: vat)?)"
_CREDIT_NOTE = (
    "credit (?:note|memo)|gutschrift|stornorechnung|(?:facture d')?avoir|note de crédit"
    "|credit ?(?:nota|factuur)|nota (?:di|de) credito|factura de abono|kredit(?:nota|faktura)"
)

# Amounts, from the surest label to the vaguest.
AMOUNT_DUE = words(
    "(?:amount|balance|total|sum) (?:now )?(?:due|payable|outstanding|owing|owed|to pay)",
    "(?:outstanding|remaining|open|payable|due) (?:amount|balance)|(?:left|still) to pay",
    r"to pay(?=\s*:|\s\s)|payment amount",
    "zu zahlen(?:der (?:gesamt|rechnungs)?betrag)?|zahl(?:ungs)?betrag|überweisungsbetrag",
    "(?:offener|fälliger) (?:rechnungs|gesamt)?betrag|rest(?:betrag|forderung|zahlung|summe)",
    "nachzahlung(?:sbetrag)?|gesamtforderung",
    "(?:net|reste|total|montant|somme|solde|ttc) à (?:payer|régler)",
    "(?:montant|solde|restant|total) dû(?!.(?!au|le|ttc|en|eur)[a-z])|montant prélevé",
    "te (?:betalen|voldoen)(?: bedrag)?|openstaand bedrag",
    "(?:totale|importo) (?:da pagare|dovuto)|netto a pagare",
    "(?:total|importe|valor) a pagar|importe pendiente",
    "do zapłaty|att betala|[aå]t? betale|til betaling",
)
GROSS_TOTAL = words(
    "(?:gesamt|warm)miete(?: monatlich)?|total(?: monthly)? rent",
    r"grand total|(?:invoice|gross) (?:total|amount)|total (?:amount|gross)",
    r"(?:totaa?le?|summe|gesamt) \(?(?:in[ck]l\w*|inc|brutto)",
    "(?:rechnungs|gesamt|brutto|end|rechnungsend)(?:betrag|summe)|gesamtpreis|rechnungsbeitrag",
    r"(?:total|montant) t\.?t\.?c|montant total|(?:totaal|factuur)(?:bedrag|totaal)",
    "totale (?:fattura|documento)|importo totale|total (?:de la |da )?fac?tura",
    "(?:importe|valor) total|należność ogółem|totalbelopp",
)
TOTAL = words(
    "total[et]?|totaal|amount|balance|summe|gesamt|brutto|betrag|montant|bedrag|importo|importe",
    "valor|razem|kwota|belopp|beløp|i alt",
)
PAYMENT_REQUEST = words(
    "(?:please|kindly) (?:pay|transfer|remit|send|wire)|überweisen sie|zahlen sie",
    "(?:merci de|veuillez) (?:régler|payer|virer)|gelieve|(?:wij )?verzoeken(?: wij)? u",
)
PREPAYMENT = words(
    "(?:amount|already|less) paid|paid(?: to date)?|deposit|prepa(?:id|yment)|payments? received",
    "anzahlung|vorauszahlung(?:en)?|(?:bereits )?[bg]ezahlt|acompte|déjà (?:payé|réglé)",
    "aanbetaling|reeds (?:betaald|voldaan)|acconto|anticipo|zapłacono",
)
DEDUCTION = words(
    r"less|minus|paid|received|deposit|(?<!ohne.)abz\w*|[a-z]*zahlungen|anzahlung|[bg]ezahlt|acompte|déjà",
    "af|aanbetaling|betaald|voldaan|vergoed",
)
LATE_FEE = words(
    "(?:late(?: payment)?|reminder) (?:fee|charge)s?|mahn(?:gebühr(?:en)?|kosten|spesen)",
    "säumniszuschlag|frais de (?:relance|rappel)|(?:aanmanings|herinnerings|incasso)kosten",
)
REMINDER = words(
    "reminder|(?<!ohne.)mahnung|zahlungserinnerung|relance|(?:betalings)?herinnering|aanmaning"
)
CREDIT_BALANCE = words(
    "(?<!unser.)(?:ihr )?guthaben|erstattungsbetrag|amount to be refunded|we owe you|in credit",
    "te ontvangen|krijgt terug|trop-perçu|en votre faveur",
)
_TAX = r"vat|tax(?:es|able)?|mwst|ust|\w*steuer|tva|btw|iva|moms|mva|alv|dph|gst"
TAX = words(_TAX, r"\d ?%")
PART_OF_TOTAL = words(
    r"net|netto|neto|sub|sous|zwischen|excl\w*|exkl\w*|ex|before|ohne|hors|h\.?t|imponibile",
    f"{_TAX}|sin",
    r"previous|last|paid|received|discount|skonto|rabatt|shipping|hours|monthly|monatlich\w*",
    r"labou?r|parts|materials?|after(?=.\d\d?/|.due)|lohn\w*|arbeits\w*",
)
TAX_INCLUDED = words(r"in[ck]l\w*|inc|brutto|gross|ttc|with|con|enthält")
OF_WHICH = words(
    r"in[ck]l\w*|of which|davon|darin|enthält|einschließlich|dont|compris|daarin|waarvan",
    "di cui|compres[oa]",
)
DISCOUNT = words(
    "(?<!ohne.)(?<!kein.)skonto[a-z]*|(?<!without.)discount|(?<!sans.)escompte|korting"
)
EARLY_DISCOUNT = words("skonto")
FOR_PAYING_EARLY = words("skonto[a-z]*|discount|escompte|[a-z]*korting|sconto|descuento")
CLAUSE_END = re.compile(r"[,;]\s|\n|\s(?:oder|or|ou|of(?= binnen))\s")
ACCOUNT_OF_A_BANK = words("iban|sort code|routing|bsb")

DUE_DATE = words(
    "due date|date due(?!.date)",
    "(?<!amount.)(?<!total.)(?<!balance.)(?<!was.)due(?: (?:on or before|on|by|before))?",
    "(?:pay|payable|payment|be paid) (?:by|before|until|deadline)|(?:no|not) later than",
    "fälligkeit(?:sdatum|stag)?|fällig(?: (?:am|bis|zum))*|zahlungs(?:ziel|frist|termin)",
    "zahlbar(?: (?:bis|zum|am))*|(?:bis )?spätestens(?: (?:am|zum))?",
    "(?:date d')?échéance|date limite(?: de (?:paiement|règlement))?|avant le|au plus tard le",
    "exigible le",
    "verval(?:datum|dag)|uiterlijk(?: op)?|uiterste betaaldatum|betalen voor",
    "scadenza|entro il|vencimi?ento|fecha límite(?: de pago)?|antes del",
    "termin (?:płatności|zapłaty)|förfallo(?:datum|dag)|forfal[dl]sdato",
)
NOT_A_DEADLINE = words(
    r"valid\w*|gültig|geldig|valable|expir\w+|renew\w*|from|since|starts?|ab|seit|vanaf|dal|desde",
    r"à partir|termin|appointment|rendez-vous|afspraak|deliver\w*|liefer\w*|livraison",
    "offer|angebot",
)
LATER_BILL = words(r"abschlag\w*|abschläge|monatlich\w*|nächste\w*|monthly|next|prochaine?")
UNTIL = words(
    "by|before|until|bis(?: zum)?|voor|jusqu'au|d'ici le|hasta el|até",
    "erstmal(?:s|ig) (?:am|zum)|(?:the )?first (?:time|one) on|pour la première fois le",
)
ABOUT_PAYING = words(
    r"pay\w*|transfer|remit|settle|\w*zahl\w*|überweis\w*|begleich\w*|abzug|netto|régl\w+",
    r"betal\w+|voldoen|(?:over)?maken|pag\w+|fällig|virement",
)
TERM_IN_DAYS = words(
    r"(?:within|in|innerhalb(?: von)?|binnen|sous|dans les|a|entro|en|plazo de) (\d{1,3})"
    " (?:days|(?:kalender)?tagen?|jours|dagen|giorni|días)",
    r"(?:terms?|zahlungsziel|zahlungsfrist|betalingstermijn):? (\d{1,3}) (?:days|tage|dagen)",
    r"net ?(\d{1,2})(?![\d.,%]\d|\d| ?[%€])|(\d{1,3}) (?:tage|days) net(?:to)?",
)
ABOUT_TERMS = words("due|terms?|fällig|net|échéance|scadenza|vencimi?ento")
ISSUE_DATE = words(
    "invoice date|date of (?:issue|invoice)|issue date|issued(?: on)?",
    "(?:rechnungs|beleg|nota)datum",
    "date de (?:la )?factur(?:e|ation)|factuurdatum|data (?:fattura|wystawienia)|vom",
    r"(?:^|(?<=\s\s))(?:date|datum|data|fecha)|(?<=[a-z],.)(?:den|le)(?=.\d)",
)
SENT = words("^sent(?=:)")

REFERENCE = words(
    r"(?:payment|transfer|remittance|creditor) ref(?:erence|\.)?|(?:quot(?:e|ing)|use|with)"
    r" (?:the )?ref(?:erence|\.)?",
    r"quoting(?=\s\S*\d)|reference(?=\s[\"“])",
    "verwendungszwecks?|zahlungs(?:referenz|zweck|grund)|kassenzeichen",
    "référence à rappeler",
    "référence (?:de|du) (?:paiement|virement)|communication(?: structurée)?|libellé du virement",
    r"betalingskenmerk|(?:gestructureerde )?mededeling|o\.v\.v\.?|onder vermelding van",
    "causale|referencia de pago|tytuł(?:em| przelewu)|ocr(?:-?nummer)?|kid|viitenumero",
)
PLAIN_REFERENCE = words(
    r"(?:^|(?<=\s\s))(?:reference|referenz|referentie|referencia|kenmerk|concepto|ref\.?"
    r"|account reference|aktenzeichen)(?=\s*:|\s\s|\s\(|$)"
)
OWN_REFERENCE = words(r"our ref(?:erence|\.)?|unser zeichen|ons kenmerk|n(?:otre |/)réf\.?")
INVOICE_NUMBER = words(
    rf"(?:{_INVOICE}|{_CREDIT_NOTE}|rechnungs|rechn\.|re\.?|rg\.?|beleg)(?: |-)?{_NUMBER}",
    f"(?:[a-z]{{1,12}}rechnung|nota|note d'honoraires) ?{_NUMBER}",
    f"{_NUMBER} (?:de |da |della )?(?:la )?{_INVOICE}|numer faktury",
)
INVOICE_TITLE = words(_INVOICE)
CREDIT_NOTE = words(_CREDIT_NOTE)

ACCOUNT_HOLDER = words(
    "payee(?: name)?|beneficiary(?: name)?|account (?:holder|name)|pay(?:able)? to|remit to",
    "(?<!zum.)kontoinhaber(?:in)?(?!(?:in)?/(?:auftraggeber|zahler))|empfängerin name/firma",
    "zahlungsempfänger: name, vorname/firma",
    "zahlungsempfänger(?:in)?|begünstigter|zugunsten(?: von)?",
    "bénéficiaire|titulaire(?: du compte)?|à l'ordre de",
    r"t\.n\.v\.?|ten name van|begunstigde|rekeninghouder",
    "intestat(?:o a|ario)|intestazione|beneficiario|titular|odbiorca|betalningsmottagare",
)
RECIPIENT = words(
    r"empfänger|recipient|(?<!^)inhaber(?:in)?(?=:)|inhaber(?:in)?(?=:[^\d\n]*$|\s\s)"
)
SELLER = words(
    r"(?:^|(?<=\s\s))(?:from|seller|supplier|vendor|issued by|biller|company|(?:von|van|de)(?= ?:)"
    r"|von(?=\s+an$)|van(?=\s+aan$)"
    "|absender|rechnungs(?:er)?steller|verkäufer|lieferant|émetteur|fournisseur|vendeur"
    r"|leverancier|fornitore|emisor|proveedor|sprzedawca|dodavatel|myyjä|säljare|fornecedor"
    r"|cedente(?:/prestatore)?(?: \(fornitore\))?)(?=\s*:|\s\s|$)"
)
BUYER = words(
    r"(?:^|(?<=\s\s))(?:(?:bill(?:ed)?|invoiced?|sold|ship) to|to|customer|client|buyer|an|kunde"
    "|rechnungs(?:empfänger|adresse|anschrift)|facturé à|destinataire|aan|klant|cliente"
    r"|nabywca|odběratel|cessionario\S*(?: \(cliente\))?"
    r"|(?:kontoinhaber(?:in)?/)?auftraggeber(?:in)?"
    r"|angaben zum kontoinhaber(?:/zahler)?)(?=\s*:|\s\s|$)|spett\.le"
)
# On a slip that goes back with the payment, "To" names the payee.
RETURN_SLIP = words("^ *(?:payment|remittance|credit) (?:advice|slip)")
BANK = words(r"\w*bank\w*|sparkasse|banque|banc[ao]|bic|swift|iban")
GREETING = words(
    "dear|hello|hi|hallo|sehr geehrter?|liebe[rs]?|guten tag|bonjour|madame|monsieur|geachte",
    "beste|gentile|estimad[oa]|herrn?|frau|mrs?|ms",
)
PROFESSIONAL_TITLE = words(r"(?:dr|dra|dott|dott\.ssa|prof|avv|ing|arch|mag|dipl|lic)\.?|maître")
FAREWELL = words(
    "(?:kind|best) regards|regards|(?:yours )?sincerely|yours faithfully",
    "^(?:(?:many )?thanks|best|cheers),$",
    r"(?:mit )?\w+ grüßen?|cordialement|bien à vous|met vriendelijke groet(?:en)?",
    "cordiali saluti|atentamente",
)
NOT_A_NAME = words(
    f"{_INVOICE}|{_CREDIT_NOTE}|{_NUMBER}|rechnungs\\w+|\\w+rechnung|page|seite|date|datum|copy",
    "kopie|original|reminder|mahnung|\\w*erinner\\w+|statement|receipt|quittung|total|paid",
    "avis d'échéance|aviso de pago|fee note|fecha|montant|importe|importo|bedrag|betrag",
)
_PAYERS_ACCOUNT = (
    "your (?:iban|(?:bank )?account)|ihre[mrs]? (?:iban|kontos?|bankverbindung)|ihr konto"
    "|votre (?:compte|iban)|uw (?:iban|rekening)|su cuenta|(?:suo|vostro) conto"
)
PAYERS_ACCOUNT = words(_PAYERS_ACCOUNT, "(?:customer|buyer|payer|debtor|käufer|kunden)(?:'s)?.iban")

PAID = words(
    r"(?:^|(?<=\s\s)|(?<=\*)|(?<=\*\s)|(?<=-\s)|(?<=status:\s))"
    r"(?:paid|bezahlt|payée?|acquittée?|betaald|voldaan|pagat[ao]|pagad[ao]|zapłacono)"
    r"(?=[\s*!.-]*$|\s\s+[a-z])",
    "paid in full|(?:has|have) (?:already )?been paid|(?:is |was )?already paid|paid with thanks",
    "paid (?:by|via|with|in) (?:credit card|debit card|card|paypal|cash)|paid on",
    "payment (?:has been |was )?received|no (?:further )?payment (?:is )?(?:due|required|needed)",
    r"(?:payment method|zahl(?:ungs)?(?:art|weise)|betaal(?:methode|wijze)|mode de paiement)"
    r"\s*:?\s+(?:paypal|ideal|(?:credit|kredit) ?(?:card|karte)|carte bancaire)(?=$|\s\s)",
    r"(?:card|paypal) (?:\w+ ){0,3}(?:has been|was) charged|(?:was|been) charged to your",
    "nothing to pay|do not pay(?= this|[.!]|$)",
    r"dankend erhalten|(?:betrag|zahlung) (?:\w+ ){0,2}erhalten|bezahlt (?:am|per|mit|via)",
    r"(?:bereits|wurde|ist) (?:[\w.]+ ){0,5}(?:bezahlt|beglichen)",
    r"haben (?:[\w.]+ ){0,4}(?:per|mit|via) \w+ [bg]ezahlt",
    "facture (?:acquittée|payée|réglée)|déjà (?:payée?|réglée?)|(?:payée?|réglée?) (?:le|par)",
    "(?:reeds|is|al) (?:betaald|voldaan)|betaald (?:via|met|op)|già pagat[ao]|ya pagad[ao]",
    r"fac?t?tura pag(?:at|ad)?a|paga[td][ao] (?:con|il|el)|zapłacono(?=:\s+[a-z])",
)
_MEANS = (
    "paypal|ideal|visa|master ?card|maestro|amex|american express|(?:credit|debit|kredit|giro|ec)"
    "(?: |-)?(?:card|karte)|carte(?: bancaire| bleue)?|cb|carta|tarjeta|cartão|kart[aąe]|card|kort"
    "|twint|bancontact|klarna|sofort|stripe|(?:apple|google|amazon) ?pay|bizum|swish|vipps|blik"
    "|mobilepay|mb way|cash|bar(?:zahlung)?|espèces|contanti?|efectivo|gotówk[aą]|pin(?:betaling)?"
)
MEANS_OF_PAYMENT = words(_MEANS)
ABOUT_HAVING_PAID = words(
    "paid(?! in by)|settled|[bg]ezahlt|beglichen|payée?|réglée?|acquittée?|encaissée?|betaald",
    "voldaan|pagat[ao]|saldat[ao]|quietanzat[ao]|pagad[ao]|cobrad[ao]|abonad[ao]|liquidad[ao]",
    "(?:za|o)płacon[oay]|betal[dt]|maksettu|uhrazen[oa]|zaplacen[oa]|quittung|^ *receipt for",
    "thank you for your payment|(?:ihre|die) zahlung (?:ist|haben)|zahlungseingang am",
    "paypal|klarna|stripe|(?:apple|google|amazon) ?pay",
    rf"(?:{_MEANS})(?:\W{{1,4}}[a-z]+){{0,3}}\W{{1,24}}(?:x+.?)*\d{{4}}(?![\d.,/-]|\s?\d{{5}})",
    rf"(?:payment|method|\w*zahl\w+|paiement|règlement|beta\w+|pag\w+):\s+(?:{_MEANS})",
)
BY_TRANSFER = words(
    r"(?:bank|wire|credit) transfer|online banking|\w*überweis\w+|over(?: te )?maken|virement",
    r"bonifico|transferencia|ingres[aeo]r?|przelew\w*",
)
ABOUT_DIRECT_DEBIT = words(
    r"direct debit|auto-?pay|\w*lastschrift\w*|\w*einzug\w*|abbuch\w+|belast\w+ (?:wir|ihr\w*)",
    r"mandat\w*|rum|lsv|prélev\w+|\w*incass\w+|machtiging|domicili[aeë]\w+|addebit\w+|sdd|adeudos?",
    r"carg(?:o en|aremos)|adeudará\w*|débito dire\w+|polecen\w+ zapłaty|autogiro",
    r"avtalegiro|betalingsservice|suora\w+|inkas\w+",
    r"nothing (?:you need|for you) to do|nichts (?:weiter )?(?:zu )?tun",
)
DEBITED_ACCOUNT = words(
    # A bill has no other cause to name the reader's own account, often with most of it hidden.
    rf"(?:{_PAYERS_ACCOUNT})\W{{1,3}}[a-z]{{2}}\d\d|(?:[a-z]{{2}}\d\d|iban\W)[\d ]*[*x•]{{4}}\S*",
)
# In a sentence with one of these, a way to pay is one among several.
OFFER = words(
    r"or|also|accept\w*|oder|auch|möglich|nutzen|erteilen|ou|aussi|of(?=.via|.per|.met)|ook|o",
    "oppure|anche|también|lub|eller|tai|nebo|switch to|set up|why not|mit einem|pensez",
    "attiva",
)
_LAST_TIME = r"last|previous|letzte\w*|vorig\w*|précédente?"
LAST_TIME = words(_LAST_TIME)
EARLIER_PAYMENT = words(_LAST_TIME, "deposit|anzahlung|acompte")
DIRECT_DEBIT = words(
    "(?:collected|taken|paid|debited|collect|take) (?:[\\w.,£€]+ ){0,8}(?:sepa )?direct debit",
    r"(?:be|is) (?:automatically )?(?:debited|charged to your)|we(?: will|'ll) (?:debit|collect)",
    r"you(?: pay|'re paying| are paying) by direct debit",
    r"(?:we(?: will|'ll) take|be taken) (?:[\w.,£€]+ ){0,4}from your (?:bank )?account",
    r"abgebucht|eingezogen|buchen (?:[\w.,€*-]+ ){1,20}ab|ziehen (?:[\w.,€*-]+ ){1,20}ein",
    r"(?:abbuchung|einzug) erfolgt|erfolgt (?:per|durch) (?:sepa-?)?\w*-?(?:lastschrift|einzug)",
    r"(?:method|terms|payment|zahl(?:ungs)?(?:art|weise)|zahlung|règlement|paiement|betaalwijze"
    r"|pagamento|pago)\s*:?\s+(?:par |per |by )?(?:sepa(?: |-))?(?:direct debit|(?:basis)?-?"
    "lastschrift|bankeinzug|prélèvement|(?:automatische )?incasso|addebito|rid|sdd"
    "|domiciliación|domiciliad[oa])",
    "(?:ser(?:a|ont|ez)|montant) prélevée?s?",
    r"schrijven (?:[\w.,€*-]+ ){1,16}af|afgeschreven|geïncasseerd|(?:sarà|verrà) addebitat[oa]",
    "se cargará|será cargad[oa]|recibo domiciliado",
)
# In a sentence with one of these, "paid" or "direct debit" is an offer, a failure or a maybe.
HEDGE = words(
    "if|unless|once|until|when|should|must|can|could|may|not|never|unpaid|partly|partially",
    r"to be paid|after(?!.\d\d?\W)|those|enroll?|sign up|future|then|dann|dan|allen",
    "künftig[a-z]*|falls|wenn|sofern|sobald|sollten?|können|kann|konnten?|möchten|nicht",
    "teilweise|zum teil|(?:in|settled|paid|its) (?:part|share)|bleibt",
    "returned|bounced|zurück\\w*|rejetée?|impayée?|gestorneerd|devuelto|insolut[oa]",
    "si|pas|pu|pouvez|indien|als|mocht|niet|kunt|non|qualora",
)
# The same sentence may well add "do not transfer it", which is no hedge.
DO_NOT_PAY = words(
    r"(?:do|need|does) not (?:need to |have to )?(?:pay|transfer|do|take|make|send)",
    r"nicht (?:zu |mehr |selbst )?überweisen|überweisen sie (?:[\w.,€]+ ){0,8}nicht",
)
