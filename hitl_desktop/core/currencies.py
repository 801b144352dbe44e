"""The currencies, with their decimals and signs.

Stored amounts are minor units, so a code is never removed here and its decimals never change.
That is why no library supplies them: libraries drop a currency when its country does.
"""

# From ISO 4217, as of January 2026.
_IN_USE = {
    0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
    2: "AED AFN ALL AMD AOA ARS AUD AWG AZN BAM BBD BDT BMD BND BOB BOV BRL BSD BTN BWP BYN "
    "BZD CAD CDF CHE CHF CHW CNY COP COU CRC CUP CVE CZK DKK DOP DZD EGP ERN ETB EUR FJD "
    "FKP GBP GEL GHS GIP GMD GTQ GYD HKD HNL HTG HUF IDR ILS INR IRR JMD KES KGS KHR KPW "
    "KYD KZT LAK LBP LKR LRD LSL MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MXV MYR "
    "MZN NAD NGN NIO NOK NPR NZD PAB PEN PGK PHP PKR PLN QAR RON RSD RUB SAR SBD SCR SDG "
    "SEK SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TOP TRY TTD TWD TZS UAH USD "
    "USN UYU UZS VED VES WST XAD XCD XCG YER ZAR ZMW ZWG",
    3: "BHD IQD JOD KWD LYD OMR TND",
    4: "CLF UYW",
}
# Those that the euro replaced, and others that went out of use since 2005.
_WITHDRAWN = {
    0: "BYR TRL",
    2: "ANG ATS AZM BEF BGN CSD CUC CYP DEM EEK ESP FIM FRF GHC GRD HRK IEP ITL LTL LUF LVL MRO "
    "MTL MZM NLG PTE ROL SDD SIT SKK SLL STD TMM VEB VEF ZMK ZWD ZWL",
}

DECIMALS = {
    code: places
    for table in (_IN_USE, _WITHDRAWN)
    for places, codes in table.items()
    for code in codes.split()
}
WITHDRAWN = frozenset(" ".join(_WITHDRAWN.values()).split())

_DOLLARS = (
    "USD ARS AUD BBD BMD BND BSD BZD CAD CLP COP FJD GYD HKD JMD KYD LRD MXN NAD NZD SBD SGD SRD "
    "TTD TWD UYU XCD"
)
DOLLARS = tuple(_DOLLARS.split())
"""Written with a bare `$` at home, according to Unicode's CLDR."""

SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£"}
"""What the app itself writes. Any other currency is shown by its code."""

SIGNS = {
    # A code begins with its country: NZ$, and in French $NZ.
    **{sign: code for code in DOLLARS for sign in (f"{code[:2]}$", f"${code[:2]}")},
    **{"A$": "AUD", "C$": "CAD", "EC$": "XCD", "J$": "JMD", "MEX$": "MXN", "MOP$": "MOP"},
    **{"N$": "NAD", "NT$": "TWD", "R$": "BRL", "RD$": "DOP", "S$": "SGD"},
    **{sign: code for code, sign in SYMBOLS.items() if sign != "$"},
    **{"E£": "EGP", "CN¥": "CNY", "JP¥": "JPY", "₹": "INR", "₩": "KRW"},
    **{"₪": "ILS", "₺": "TRY", "₴": "UAH", "₽": "RUB", "₱": "PHP", "₦": "NGN", "฿": "THB"},
    **{"₫": "VND", "₡": "CRC", "₾": "GEL"},
}
"""Each names one currency. The readers of bills, statements and the chat all know these."""
