"""Finds the amounts in what a person typed, in a chat, a form or a command.

A spelling with two readings, such as `1.200` or "two fifty", gives no amount at all, and a
negative one stays negative. Both make the caller ask, which is cheaper than a wrong payment.
"""

import re
from dataclasses import dataclass
from decimal import Decimal

from hitl_desktop.core.currencies import DECIMALS, SIGNS, SYMBOLS
from hitl_desktop.core.iban import find_ibans
from hitl_desktop.core.numerals import NUMBER_WORDS, SCALES, read_digits, read_words

UNCLEAR_CURRENCY = "XXX"
"""ISO 4217's code for no currency: given for a name such as "pesos", which is not one code."""

_NAMES = {
    "USD": "$ usd dollar dollars buck bucks",
    "EUR": "eur euro euros",
    "GBP": "gbp pound pounds quid sterling",
    "JPY": "¥ jpy yen",
    "CHF": "chf franc francs franken",
    "CAD": "cad canadian",
    "AUD": "aud australian",
    "NZD": "nzd",
    "HKD": "hkd",
    "SGD": "sgd singapore",
    "MXN": "mxn mexican",
    "BRL": "brl reais",
    "INR": "inr rupee rupees",
    "CNY": "cny rmb yuan",
    "KRW": "krw",
    "PLN": "pln zł zloty zlotys",
    "SEK": "sek",
    "NOK": "nok",
    "DKK": "dkk",
    "CZK": "czk kč",
    "HUF": "huf forint",
    UNCLEAR_CURRENCY: "peso pesos kr krona kronor krone kroner crowns lira rand ruble rubles "
    "roubles dinar dinars dirham dirhams shekel shekels baht naira won ₿ "
    "btc bitcoin bitcoins eth ether ethereum usdt usdc doge dogecoin sats",
}
CURRENCY_WORDS = {name: code for code, names in _NAMES.items() for name in names.split()} | {
    sign.lower(): code for sign, code in SIGNS.items()
}
_HUNDREDTHS = {"cent": None, "cents": None, "¢": None, "c": None, "p": "GBP", "pence": "GBP"}

MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:tember|t)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_LABEL = re.compile(
    rf"{MONTH}|#|nr|number|invoice|ref|reference|order|room|apt|unit|id|last|past|next|top|page"
)
_UNIT = re.compile(
    rf"{MONTH}|%|percent|times|x|am|pm|(?:second|minute|hour|day|week|month|year|transaction)s?"
)
_VAGUE = frozenset({"few", "couple", "several", "some", "many"})
_MAX_BARE_DIGITS = 9  # More, with no separator or currency, is an account or phone number.

_SIGN = "|".join(re.escape(each) for each in SIGNS if len(each) > 1)
_TOKEN = re.compile(
    r"(?P<digits>[0-9]{1,3}(?:[ \u00a0\u202f][0-9]{3}(?![0-9]))+(?:[.,][0-9]+)*"
    r"|(?:(?<![\w.])\.)?[0-9]+(?:[.,'’][0-9]+)*)"
    rf"|(?:{_SIGN})(?![a-z])|(?-i:[A-Z]{{1,2}})[$£]|[^\W\d_]+|\S",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Amount:
    value: Decimal
    currency: str | None
    """The ISO code, if a currency was named."""
    start: int
    end: int


def find_amounts(text: str) -> list[Amount]:
    """Every amount in the text, in order. `text[start:end]` includes its currency and sign."""
    return _Reader(text).amounts()


def only_amount(text: str) -> Amount | None:
    """The amount in a field that holds one and nothing else: `1500`, `1,500.00`, `$1.5k`."""
    text = text.strip()
    return next((a for a in find_amounts(text) if (a.start, a.end) == (0, len(text))), None)


class _Reader:
    def __init__(self, text: str) -> None:
        characters = list(text)
        for start, end in find_ibans(text):
            characters[start:end] = "~" * (end - start)
        self._tokens = list(_TOKEN.finditer("".join(characters)))
        self._words = [token[0].lower() for token in self._tokens]
        self._shouted = text.isupper()
        self._taken = 0  # Tokens before this one belong to an earlier amount.

    def amounts(self) -> list[Amount]:
        found = []
        index = 0
        while index < len(self._words):
            value, after = self._number(index)
            if value is not None and (amount := self._amount(value, index, after)):
                found.append(amount)
            index = max(after, self._taken, index + 1)
        return found

    def _word(self, index: int) -> str:
        return self._words[index] if 0 <= index < len(self._words) else ""

    def _is_digits(self, index: int) -> bool:
        return 0 <= index < len(self._tokens) and self._tokens[index].lastgroup == "digits"

    def _touches(self, index: int) -> bool:
        """True if no space parts this token from the one before it."""
        inside = 0 < index < len(self._tokens)
        return inside and self._tokens[index - 1].end() == self._tokens[index].start()

    def _number(self, index: int) -> tuple[Decimal | None, int]:
        """The number that starts here, if it has one reading, and the index after it."""
        lead = None
        after = index
        if self._is_digits(index):
            lead, after = read_digits(self._words[index]), index + 1
            if lead is not None and self._word(after) in ("k", "m"):
                return lead * (1000 if self._word(after) == "k" else 10**6), after + 1
            if lead is None or self._word(after) not in SCALES:
                return lead, after
        words = []
        while self._continues_number(after, begun=after > index):
            if self._word(after) != "-":
                words.append(self._word(after))
            after += 1
        return (read_words(words, lead) if words else None), after

    def _continues_number(self, index: int, *, begun: bool) -> bool:
        word, following = self._word(index), self._word(index + 1)
        if word == "a":
            return following in SCALES or (begun and following == "half")
        if word == "and":
            after_scale = self._word(index - 1) in SCALES and following in NUMBER_WORDS
            return begun and (after_scale or (following, self._word(index + 2)) == ("a", "half"))
        if word in ("-", "point"):
            return begun and following in NUMBER_WORDS
        return word in NUMBER_WORDS

    def _currency(self, index: int) -> str | None:
        word = self._word(index)
        if word in CURRENCY_WORDS:
            return CURRENCY_WORDS[word]
        if word.endswith(("$", "£")):  # Such as Z$, which is not the usual dollar.
            return UNCLEAR_CURRENCY
        # Rarer codes count only in capitals, as many are also words: ALL, TRY, RON.
        if len(word) != 3 or self._shouted or word == "bob" or not self._tokens[index][0].isupper():
            return None
        return word.upper() if word.upper() in DECIMALS else None

    def _amount(self, value: Decimal, number: int, number_end: int) -> Amount | None:
        first, negative = self._sign(number)
        has_prefix = first > self._taken and self._word(first - 1) != "won"  # "I won 20."
        prefix = self._currency(first - 1) if has_prefix else None
        if prefix:
            first, negative_too = self._sign(first - 1)
            negative = negative or negative_too
        value, suffix, after = self._suffix(value, number_end, has_prefix=bool(prefix))
        self._taken = after
        if prefix and suffix and prefix != suffix and self._word(first) != "$":
            return None
        named = bool(prefix) or after > number_end
        if self._is_part_of_something(first, after) or self._word(first - 1) in _VAGUE:
            return None
        if not named and self._is_not_money(number, number_end):
            return None
        start, end = self._tokens[first].start(), self._tokens[after - 1].end()
        return Amount(-value if negative else value, suffix or prefix, start, end)

    def _sign(self, index: int) -> tuple[int, bool]:
        before = self._word(index - 1)
        dash = before in ("-", "−", "–") and self._touches(index)
        if index > self._taken and (dash or before in ("minus", "negative")):
            return index - 1, True
        return index, False

    def _suffix(
        self, value: Decimal, index: int, *, has_prefix: bool
    ) -> tuple[Decimal, str | None, int]:
        word = self._word(index)
        if word in _HUNDREDTHS and (len(word) > 1 or self._touches(index)):
            return value / 100, _HUNDREDTHS[word], index + 1
        at = index + 1 if word in ("in", "us", "american", "swiss", "british") else index
        currency = self._currency(at)
        opens_next = self._is_digits(at + 1) and (has_prefix or self._touches(at + 1))
        if currency and not (opens_next and not self._touches(at)):
            index = at + 1
            if second := None if self._is_digits(index + 1) else self._currency(index):
                # "Canadian dollars" and "dollars Canadian" are both CAD.
                currency, index = (second if currency == "USD" else currency), index + 1
        else:
            currency = None
        if currency or has_prefix:
            cents, after = self._number(index + (self._word(index) == "and"))
            if cents is not None and cents < 100 and self._word(after) in ("cent", "cents"):
                return value + cents / 100, currency, after + 1
        return value, currency, index

    def _is_part_of_something(self, first: int, after: int) -> bool:
        """True inside a word, date, time, range or sum: `B52`, `3rd`, `12/25`, `20-30`."""
        for edge, step in ((first, -1), (after, 1)):
            near = edge - 1 if step < 0 else edge
            if not self._touches(edge):
                continue
            word, beyond = self._word(near), near + step
            if word.isalnum() or word == "_" or self._is_digits(near):
                # A currency sign is a boundary of its own, as in `send$20`.
                if step > 0 or self._word(first) not in SYMBOLS.values():
                    return True
            elif word in "-–/:*+^×" and self._touches(max(near, beyond)):
                joins_word = word in "-/" and self._word(beyond).isalpha()
                if joins_word or self._is_digits(beyond) or self._currency(beyond):
                    return True
        return False

    def _is_not_money(self, number: int, after: int) -> bool:
        """For a number with no currency: a count, a label, a year or the pronoun "one"."""
        word, before = self._word(number), self._word(number - 1)
        if _LABEL.fullmatch(before) or _UNIT.fullmatch(self._word(after)):
            return True
        if not self._is_digits(number):
            alone = after == number + 1 and len(self._words) > 1
            return alone and (word == "one" or word in SCALES)
        if not word.isdigit():
            return " " in word  # `1 200` may be two numbers.
        is_year = len(word) == 4 and word.startswith(("19", "20"))
        after_day = before == "," and bool(re.fullmatch(MONTH, self._word(number - 3)))
        return (
            (is_year and (before in ("in", "since", "during") or after_day))
            or (is_year and bool(re.fullmatch(MONTH, self._word(number - 2))))
            or len(word) > _MAX_BARE_DIGITS
        )
