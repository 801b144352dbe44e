"""A payee's account, in any of its forms. It is stored as one text, which is empty for a name."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from hitl_desktop.core.errors import Refusal
from hitl_desktop.core.iban import compact, find_ibans, looks_like_iban, valid_iban
from hitl_desktop.core.reference import payee_key

Kind = Literal["iban", "sort_code", "routing", "bsb", "other", "name"]
AccountType = Literal["checking", "savings", "card"]
"""Of the person's own accounts."""

KINDS = "an IBAN, or a sort code, routing number or BSB with the account number"
BY_NAME = "paid by name alone"


class _Scheme(NamedTuple):
    label: str
    currency: str
    groups: tuple[int, ...]
    """The digits of the bank's code, as it is written."""
    lengths: range
    """Of the account number."""


_SCHEMES: dict[Kind, _Scheme] = {
    "sort_code": _Scheme("Sort code", "GBP", (2, 2, 2), range(8, 9)),
    "routing": _Scheme("Routing number", "USD", (9,), range(4, 18)),
    "bsb": _Scheme("BSB", "AUD", (3, 3), range(5, 10)),
}
_BANK = r"(?:(?P<sort_code>sort ?-?code)|(?P<routing>routing|aba)|(?P<bsb>bsb))"
_LEAD = r"(?: (?:number|no))?(?: is)?\W{0,3}"
_CODE = rf"\b{_BANK}{_LEAD}(?P<code>\d{{9}}|\d\d\d[- ]?\d\d\d|\d\d[- ]\d\d[- ]\d\d|\d+)"
_NUMBER = rf"(?:\b(?:account|acct|acc|a/c){_LEAD})"
_AND = r"\W{1,3}(?:(?:and|with) )?"
_LABELLED = re.compile(_CODE, re.IGNORECASE)
_IN_A_SENTENCE = re.compile(
    rf"{_NUMBER}\d{{4,17}}{_AND}{re.sub(r'[?]P<[a-z_]+>', '?:', _CODE)}"
    rf"|(?:{_CODE}|\b\d\d-\d\d-\d\d|\b\d\d\d-\d\d\d|\b\d{{9}}){_AND}{_NUMBER}?\d{{4,17}}\b",
    re.IGNORECASE,
)
_OTHER = re.compile(r"[0-9][0-9./-]{4,33}")
_MOST_DIFFERENCES = {"iban": 4, "domestic": 2}


class AccountId(NamedTuple):
    kind: Kind
    number: str
    bank: str = ""
    """As it is written, such as `40-27-15`."""

    @property
    def stored(self) -> str:
        return f"{self.bank}-{self.number}" if self.bank else self.number

    @property
    def key(self) -> str:
        """Equal for two spellings of one account."""
        return re.sub(r"[^0-9A-Z]", "", self.stored)

    @property
    def fields(self) -> list[tuple[str, str, str]]:
        """As a bank's form asks for it: each label, with the text to show and to copy."""
        if self.kind not in _SCHEMES:
            return [("Account", grouped(self.number), self.number)] if self.number else []
        bank = _SCHEMES[self.kind].label, self.bank, self.bank.replace("-", "")
        return [bank, ("Account number", self.number, self.number)]


@lru_cache(maxsize=16_384)
def account_id(stored: str) -> AccountId:
    if not stored or looks_like_iban(stored):
        return AccountId("iban" if stored else "name", stored)
    found = _domestic(stored, "")
    return found if found and not _fault(found) else AccountId("other", stored)


def checked_account(text: str, currency: str = "", *, any_other: bool = False) -> str:
    """The form to store. `any_other` also takes a number whose country's rules are not known."""
    if not text.strip():
        return ""
    if re.match(r"(?:IBAN\W*)?[A-Z]{2}[0-9]", compact(text)):
        return valid_iban(re.sub(r"(?i)^\s*iban\W*", "", text))
    if found := _domestic(text, currency):
        if fault := _fault(found):
            raise Refusal("invalid_account", fault)
        return found.stored
    if not (any_other and _OTHER.fullmatch(compact(text))):
        code = "invalid_account" if any_other else "invalid_iban"
        raise Refusal(code, f"{text!r} is not an account. Give {KINDS}.")
    return "-".join(text.replace("-", " ").split())


def looks_like_account(text: str) -> bool:
    return looks_like_iban(text) or _domestic(text, "") is not None


def find_accounts(text: str) -> list[tuple[int, int]]:
    """The start and end of everything shaped like one, valid or not."""
    return find_ibans(text) + [each.span() for each in _IN_A_SENTENCE.finditer(text)]


@lru_cache(maxsize=16_384)
def account_key(stored: str) -> str:
    return account_id(stored).key


def party_key(name: str, stored: str) -> str:
    """Who gets the money: the account or, with none, the name."""
    return stored or f"name:{payee_key(name)}"


def grouped(stored: str) -> str:
    """For people to read and compare. Never masked."""
    found = account_id(stored)
    if found.kind == "iban" and stored == compact(stored):
        return " ".join(stored[start : start + 4] for start in range(0, len(stored), 4))
    return f"{found.bank} {found.number}" if found.bank else stored


def nearly_matches(number: str, known: str) -> bool:
    """True for another account that a quick look would take for the known one."""
    are_ibans = account_id(number).kind == account_id(known).kind == "iban"
    # An IBAN's check digits follow from the rest, so they are left out of the count.
    one, other = (each[4:] if are_ibans else account_key(each) for each in (number, known))
    if account_key(number) == account_key(known) or len(one) != len(other):
        return False
    most = _MOST_DIFFERENCES["iban" if are_ibans else "domestic"]
    return one[-8:] == other[-8:] or sum(map(str.__ne__, one, other)) <= most


def _domestic(text: str, currency: str) -> AccountId | None:
    """By its label or else by how its digits are grouped, which the currency must not belie."""
    kinds: list[Kind]
    if label := _LABELLED.search(text):
        kinds = [each for each in _SCHEMES if label[each]]
        rest = text[: label.start()] + text[label.end() :]
        bank, number = (re.sub(r"\D", "", each) for each in (label["code"], rest))
    elif re.fullmatch(rf"(?i)[0-9][0-9 ,/-]+(?:{_NUMBER}[0-9 ]+)?", text.strip()):
        groups = re.findall(r"[0-9]+", text)
        sizes, digits = tuple(map(len, groups)), "".join(groups)
        fitting = [k for k, each in _SCHEMES.items() if currency in ("", each.currency)]
        kinds = [each for each in fitting if _is_grouped_as(_SCHEMES[each], sizes)]
        cut = sum(_SCHEMES[kinds[0]].groups) if kinds else 0
        bank, number = digits[:cut], digits[cut:]
    else:
        return None
    if not kinds:
        return None
    parts = re.fullmatch("".join(f"(.{{{n}}})" for n in _SCHEMES[kinds[0]].groups), bank)
    return AccountId(kinds[0], number, "-".join(parts.groups()) if parts else bank)


def _is_grouped_as(scheme: _Scheme, sizes: tuple[int, ...]) -> bool:
    code = sum(scheme.groups)
    is_long_enough = sum(sizes) - code in scheme.lengths
    if sizes[:-1] == scheme.groups:
        return True
    return is_long_enough and (sizes[0] == code or sizes[:2] == scheme.groups[:2])


def _fault(found: AccountId) -> str | None:
    """Only a routing number has a check digit that needs no table of banks."""
    scheme, bank = _SCHEMES[found.kind], found.bank.replace("-", "")
    name, lengths = scheme.label if found.kind == "bsb" else scheme.label.lower(), scheme.lengths
    if len(bank) != sum(scheme.groups):
        return f"A {name} has {sum(scheme.groups)} digits, and {found.bank} has {len(bank)}."
    if len(found.number) not in lengths:
        wanted = f"{lengths[0]} to {lengths[-1]}" if len(lengths) > 1 else lengths[0]
        return f"The account number that goes with a {name} has {wanted} digits."
    weighted = sum(int(digit) * (3, 7, 1)[n % 3] for n, digit in enumerate(bank))
    if found.kind == "routing" and weighted % 10:
        return f"{bank} is not a routing number: its check digit is wrong."
    return None
