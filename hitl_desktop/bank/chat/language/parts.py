"""Finds the parts of a transfer in one clause: amount, recipient, paying account and memo.

Every word gets a place or is reported as unknown. Whether the clause orders anything is for
`orders.py` to say.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import pairwise

from hitl_desktop.bank.chat.language.tokens import ACCOUNT, AMOUNT, PAYEE, QUOTED, Token, shape
from hitl_desktop.bank.chat.language.wording import EDGE, PAY_VERB, pattern
from hitl_desktop.core.amounts import Amount, find_amounts


class Kind(Enum):
    PAYEE = auto()
    """A saved payee or an IBAN."""
    UNKNOWN = auto()
    ACCOUNT = auto()
    """As in "to savings", which beside a payee means the payee's account."""
    MY_ACCOUNT = auto()


@dataclass(frozen=True, slots=True)
class Order:
    amount: Amount | None = None
    recipient: str | None = None
    source: str | None = None
    memo: str | None = None
    kind: Kind | None = None
    unplaced_account: str | None = None
    """An own account that was named, but not clearly as the payer or the recipient."""
    says_mine: bool = False
    """That account was called "my", so it is not the payee's."""

    @property
    def is_to_account(self) -> bool:
        return self.kind in (Kind.ACCOUNT, Kind.MY_ACCOUNT)

    def changed(self, change: "Order") -> "Order":
        amount = change.amount or self.amount
        if amount and self.amount and amount.currency is None:
            amount = replace(amount, currency=self.amount.currency)
        named = change if change.recipient else self
        return Order(
            amount,
            named.recipient,
            change.source or self.source,
            change.memo or self.memo,
            named.kind,
            None if change.source else change.unplaced_account or self.unplaced_account,
            not change.source and (change if change.unplaced_account else self).says_mine,
        )

    def merged(self, more: "Order") -> "Order":
        """Like `changed`, but an account that is named beside a payee does not replace them."""
        merged = self.changed(more)
        for account, payee in ((self, more), (more, self)):
            if account.is_to_account and payee.recipient and not payee.is_to_account:
                merged = replace(merged, recipient=payee.recipient, kind=payee.kind)
                if account.kind is Kind.MY_ACCOUNT:
                    merged = replace(merged, unplaced_account=account.recipient)
        return merged


@dataclass(slots=True)
class Parts:
    orders: list[Order] = field(default_factory=list)
    unknown_words: list[str] = field(default_factory=list)
    is_ambiguous: bool = False
    """It has an amount or a recipient that could not be used, such as one of two."""


_RELATIVES = (
    "friend pal buddy mate brother sister mom mum mother dad father son daughter wife husband "
    "partner cousin uncle aunt nephew niece roommate neighbor neighbour colleague mr mrs ms"
)
# Words that change nothing about an order in any arrangement.
_FILLER = frozenset(
    f"""a the my our own to into in onto on of for from toward towards -> → out with by using and
    then also too as well money funds fund cash some sum amount total exactly just only more extra
    another over back across away up aside each both today again instead transfer payment account
    accounts bank iban payee personal it that this him her them his their hers theirs someone
    somebody way 's ' s , : - . ( ) & {_RELATIVES}""".split()
)
# What an answer to the app's question may add: "I want it to go to Bob".
_ANSWER_FILLER = _FILLER | frozenset(
    """i i'd we you want would like need needs make be is should go goes going sent transferred
    use select choose pick take owe name named called recipient all any an yes ok okay thanks
    one""".split()  # noqa: SIM905
)
_NO_NAME = _ANSWER_FILLER | frozenset(
    """what who which how so but because since as at he she they me us myself there here can
    could will do have has get was were are if not no everything half rest same""".split()  # noqa: SIM905
)
_VERB = pattern(PAY_VERB)
_JOINERS = ("and", ",", "then", "plus", "&")

# These match the shape of the tokens before or after one token.
_DETERMINERS = r"(?: (?:my|our|the|own|personal|primary|main|a|this|that))*"
_FROM = pattern(rf"(?:^| )(?:from|out of|off){_DETERMINERS}$")
_FROM_ACCOUNT = pattern(rf"(?:from|out of){_DETERMINERS} #")
_USING = pattern(
    r"(?:^| )(?:use|using|with|via|through|select|choose|pick|debit|charge|draw\w* on|dip into"
    r"|(?:it|that|money|funds) (?:is|'s|are) in)"
    rf"{_DETERMINERS}$"
)
_TO = pattern(rf"(?:^| )(?:to|into|onto|towards?|->|→){_DETERMINERS}(?: payee)?$")
_TO_AFTER_VERB = pattern(rf"(?:^| )(?:in|on|up|for){_DETERMINERS}$")
_TO_NAME = pattern(r"(?:^| )(?:(?:to|into|onto|towards?|->|→)(?: (?:my|our|the))?|(?:on|in) my)$")
_SOMEONE_ELSES = pattern(
    r"(?:^| )(?:their|his|her|an?|any|some|another|other|(?<!it )'s?|' s|to @)(?: [a-z]+)??$"
)
_OF_PAYEE = pattern(
    r"(?:account )?(?:of|for|belonging to|owned by) (?:(?:my \w+ )?@|him|her\b|them)"
)
_VAGUE_AMOUNT = pattern(
    r"(?:^| )(?:(?:half|third|quarter|fifth|tenth|percent|%|part|most|rest) of|about|around"
    r"|roughly|approximately|up to|at least|at most|than|all|double|twice|half|~)$"
)
_MEMO = pattern(
    r"(?:\( )?(?:(?:with|and) (?:the |a )?)?(?:(?:memo|note|reference|ref|message|description)"
    r"(?: saying| of| is)?(?: :)?|re(?: :)?|as an?|to cover|(?P<for>for)) |(?=\"$)"
)
_NO_MEMO = pattern(r"(?:(?:an?|the) (?:amount|sum|total) of )?¤(?:$| (?:to|into|from|,|and) )")
_AS_OWED = pattern(r"(?:that |what )?i (?:still )?owe")


def read_parts(text: str, tokens: list[Token], *, after_verb: bool, is_answer: bool) -> Parts:
    """`after_verb` lets an unknown word be a name, as in "pay | zoe 20"."""
    parts = Parts()
    filler = _ANSWER_FILLER if is_answer else _FILLER
    for piece in _pieces(tokens):
        _Piece(text, piece, parts, filler, after_verb).read()
    return parts


def _pieces(tokens: list[Token]) -> Iterator[list[Token]]:
    """Cut "20 to Alice and 30 to Bob" before each further amount that has its own recipient."""
    amounts = [index for index, token in enumerate(tokens) if token.symbol == AMOUNT]
    vague = (i for i in range(len(tokens)) if shape(tokens[i : i + 3]) == "some money to")
    amounts = sorted([*amounts, *vague])
    start = 0
    for earlier, later in pairwise(amounts):
        joiners = [i for i in range(earlier, later) if tokens[i].symbol in _JOINERS]
        if not joiners:
            continue
        following = shape(tokens[joiners[-1] + 1 :])
        if re.match(
            r"some money to|[^¤]*¤ (?:more )?(?:to|into|in|from|for @)|.+ ¤(?:$| (?:,|and|for))",
            following,
        ):
            yield tokens[start : joiners[-1]]
            start = joiners[-1] + 1
    yield tokens[start:]


class _Piece:
    """The words of one transfer. Each step takes out the tokens that it has placed."""

    def __init__(
        self, text: str, tokens: list[Token], parts: Parts, filler: frozenset[str], after_verb: bool
    ) -> None:
        self._text, self._tokens, self._parts = text, tokens, parts
        self._filler, self._after_verb = filler, after_verb
        self._placed: set[Token] = set()

    def read(self) -> None:
        currency = self._take_currency()
        order = Order(memo=self._take_memo())
        for index, token in enumerate(self._tokens):
            if token.symbol == ACCOUNT:
                order = order.changed(self._account(index))
            elif _FROM.search(self._before(index)) and token.symbol == PAYEE:
                self._parts.is_ambiguous = True  # Money cannot be fetched from a payee.
                self._placed.add(token)
            elif _FROM.search(self._before(index)) and self._is_unknown(index):
                order = replace(order, source=self._take_name(index))
        recipients = list(self._recipients())
        if amount := self._amount():
            order = replace(order, amount=replace(amount, currency=currency or amount.currency))
        if len(recipients) > 1 and not {"each", "both"} & {t.symbol for t in self._tokens}:
            recipients, self._parts.is_ambiguous = [], True
        self._parts.orders += [order.merged(each) for each in recipients] or [order]
        self._parts.unknown_words += self._unknown_words()

    def _before(self, index: int) -> str:
        return shape(self._tokens[max(index - 6, 0) : index])

    def _after(self, index: int) -> str:
        return shape(self._tokens[index + 1 :])

    def _symbol(self, index: int) -> str:
        return self._tokens[index].symbol if 0 <= index < len(self._tokens) else ""

    def _is_unknown(self, index: int) -> bool:
        symbol = self._symbol(index)
        is_word = symbol[:1].isalpha() and self._tokens[index] not in self._placed
        return is_word and symbol not in _NO_NAME and not _VERB.fullmatch(symbol)

    def _is_capitalized(self, index: int) -> bool:
        return self._tokens[index].text[0].isupper() and not self._text.isupper()

    def _take_currency(self) -> str | None:
        """A currency may be named apart from its amount: "20 to Bob in euros"."""
        for index, (first, second) in enumerate(pairwise(self._tokens)):
            named = find_amounts(f"1 {second.text}") if first.symbol == "in" else []
            if named and named[0].currency:
                del self._tokens[index : index + 2]
                return named[0].currency
        return None

    def _take_memo(self) -> str | None:
        tokens = self._tokens
        for start in range(len(tokens)):
            head, marker = shape(tokens[:start]), _MEMO.match(shape(tokens[start:]))
            if marker is None or re.search(r"\b(?:to|from)$", head):
                continue
            first = start + marker[0].count(" ")
            rest = shape(tokens[first:])
            has_recipient = bool(re.search(r"@|#|\bto \w|^\w+ ¤", _FROM_ACCOUNT.sub("", head)))
            gives_amount = AMOUNT not in head and _NO_MEMO.match(rest)
            is_theirs = head.endswith(ACCOUNT) and rest in ("him", "her", "them")
            gives_payee = is_theirs or (
                not has_recipient and re.match(r"(?:my \w+ )?@(?! ')", rest)
            )
            if (marker["for"] and (gives_amount or gives_payee)) or not (head or marker[0]):
                continue
            end = self._memo_end(first, AMOUNT in head, has_recipient) if marker["for"] else None
            memo = tokens[first:end]
            self._tokens = tokens[:start] + tokens[first + len(memo) :]
            # In "22 for the cab and 37 for dinner", the memo would swallow a second amount.
            self._parts.is_ambiguous |= bool(marker["for"]) and "and ¤ for" in shape(memo)
            typed = self._text[memo[0].start : memo[-1].end] if memo else ""
            return typed.strip(EDGE + "\"'()") or None
        return None

    def _memo_end(self, first: int, has_amount: bool, has_recipient: bool) -> int | None:
        """The rest of the order may follow: "20 for lunch to Bob", "for lunch from savings"."""
        for index in range(first, len(self._tokens)):
            token, rest = self._tokens[index], shape(self._tokens[index:])
            if (
                re.match(rf"(?:from|out of|using|use|with){_DETERMINERS} (?:#|\w+ account)", rest)
                or (not has_recipient and token.symbol in ("to", "into"))
                or (not has_amount and token.amount and token.amount.currency)
            ):
                return index
        return None

    def _account(self, index: int) -> Order:
        name, before = self._tokens[index].text, self._before(index)
        self._placed.add(self._tokens[index])
        if _FROM.search(before) or _USING.search(before):
            return Order(source=name)
        is_mine = bool(re.search(r"\b(?:my|our)(?: \w+)?$", before))
        if not is_mine and (_SOMEONE_ELSES.search(before) or _OF_PAYEE.match(self._after(index))):
            self._parts.is_ambiguous |= bool(re.search(r"\bfrom \S+(?: 's?)?$", before))
            return Order()
        is_object = self._after_verb and re.match(r"(?:by |with )?¤", self._after(index))
        has_verb = self._after_verb or re.search(rf"¤|\b{PAY_VERB}\b", before)
        if _TO.search(before) or is_object or (has_verb and _TO_AFTER_VERB.search(before)):
            return Order(recipient=name, kind=Kind.MY_ACCOUNT if is_mine else Kind.ACCOUNT)
        if re.match(r"(?:account )?(?:to|into) ", self._after(index)):
            return Order(source=name)
        return Order(unplaced_account=name, says_mine=is_mine)

    def _recipients(self) -> Iterator[Order]:
        has_payee = any(token.symbol == PAYEE for token in self._tokens)
        seen = set()
        for index, token in enumerate(self._tokens):
            if token in self._placed:
                continue
            if token.symbol == PAYEE and not self._begins_longer_name(index):
                self._placed.add(token)
                found = Order(recipient=token.text, kind=Kind.PAYEE)
            elif token.symbol == PAYEE or self._is_unknown_recipient(index, has_payee):
                found = Order(recipient=self._take_name(index), kind=Kind.UNKNOWN)
            else:
                continue
            if (key := str(found.recipient).casefold()) not in seen:
                seen.add(key)
                yield found

    def _begins_longer_name(self, index: int) -> bool:
        """Neither "Bob Smith" nor "Bob's mother" is the payee Bob."""
        if self._symbol(index + 1) == "'s":
            is_account = {self._symbol(index + 3), self._symbol(index + 4)} & {ACCOUNT, "account"}
            is_paid = not self._before(index) or _TO_NAME.search(self._before(index))
            return self._symbol(index + 2) in _RELATIVES.split() or bool(
                is_paid and self._is_unknown(index + 2) and not is_account
            )
        return self._is_unknown(index + 1) and (
            self._is_capitalized(index + 1) or self._tokens[index].text.islower()
        )

    def _is_unknown_recipient(self, index: int, has_payee: bool) -> bool:
        is_quoted = self._symbol(index) == QUOTED
        if not (is_quoted or self._is_unknown(index)):
            return False
        before, after = self._before(index), self._after(index)
        if re.match(r"(?:'s? )?#", after) or re.search(r"^\w+ account", after):
            return False  # "To any functional account."
        if is_quoted or self._is_capitalized(index):
            beside = re.search(rf"(?:^|\b(?:{_RELATIVES.replace(' ', '|')})|and|¤)$", before)
            return bool(_TO_NAME.search(before) or (self._after_verb and beside))
        if has_payee or not self._after_verb:
            return False
        return bool(_TO_NAME.search(before)) or (
            before in ("", "back") and not re.search(r"\bto\b|#", after)
        )

    def _take_name(self, first: int) -> str:
        last = first
        while True:
            following = self._symbol(last + 1)
            links = following in ("and", "of", "&", ".", "'s") and "each" not in self._after(last)
            relative = following == "'s" and self._symbol(last + 2) in _RELATIVES.split()
            if self._is_unknown(last + 1) or following == PAYEE:
                last += 1
            elif relative or (links and self._is_unknown(last + 2)):
                last += 2
            else:
                break
        self._placed.update(self._tokens[first : last + 1])
        return self._text[self._tokens[first].start : self._tokens[last].end].strip('"')

    def _amount(self) -> Amount | None:
        found = [(i, token.amount) for i, token in enumerate(self._tokens) if token.amount]
        if not found:
            return None
        index, amount = found[0]
        counts_things = amount.currency is None and self._is_unknown(index + 1)
        differ = len({each.value for _, each in found}) > 1
        if differ or counts_things or _VAGUE_AMOUNT.search(self._before(index)):
            self._parts.is_ambiguous = True
            return None
        return amount

    def _unknown_words(self) -> list[str]:
        left = [each for each in self._tokens if each not in self._placed and not each.amount]
        words = _AS_OWED.sub("", shape(left)).split()
        verbs_allowed = self._filler is _ANSWER_FILLER
        return [
            word
            for word in words
            if word not in self._filler and not (verbs_allowed and _VERB.fullmatch(word))
        ]
