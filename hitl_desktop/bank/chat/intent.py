"""What a message asks for, and the role of each of its spans, by weights learned from examples.

`packaging/learn.py` makes the weights from `resources/chat/examples`, with the features below.
"""

import gzip
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from hitl_desktop.bank.chat.lexicon import table, word_list
from hitl_desktop.bank.chat.spans import Span, telling
from hitl_desktop.core.paths import resource_path
from hitl_desktop.core.when.atoms import UNITS
from hitl_desktop.core.when.grammar import time_words
from hitl_desktop.core.words import Word

LEARNED = "chat/learned.json.gz"
SCALE = 100
"""Weights are stored as whole hundredths."""
IDLE = "idle"
UNKNOWN = "?"

TOTALS = (
    "total",
    "count",
    "average",
    "compare",
    "by_category",
    "by_merchant",
    "by_month",
    "by_account",
    "by_day",
)
ROWS = ("list", "latest", "first", "largest", "smallest")
PARTS = ("part", "part_compare", "those", "more", "their_total")
TRANSFERS = ("transfer", "transfer_part", "transfer_maybe", "transfer_sum", "again")
BILL_ORDERS = ("pay_bill", "pay_bills", "pay_overdue")
CHANGES = ("add_payee", "update_payee", "delete_payee", "categorize", "cancel_schedule")
_FAMILIES = {
    "history": (*TOTALS, *ROWS, *PARTS, "paid"),
    "transfer": TRANSFERS,
    "pay_bill": BILL_ORDERS,
    "bills": ("bills", "overdue"),
    "balance": ("balance", "afford"),
}
_PREPOSITIONS = ("at", "on", "for", "in", "to", "into", "from", "with", "of", "than", "by", "using")
_SHORT = 6
_SURELY_IDLE = 0.85
_UNUSUAL_WAY = 20


def family(intent: str) -> str:
    """Intents whose answers are so alike that the choice among them needs no question."""
    named = next((name for name, members in _FAMILIES.items() if intent in members), intent)
    return "talk" if "." in intent or intent == "remark" else named


def tagger_of(intent: str) -> str | None:
    if family(intent) in ("talk", "no_order"):
        return None
    return "orders" if intent in (*TRANSFERS, *BILL_ORDERS, *CHANGES) else "look_ups"


def _measure(spans: Sequence[Span]) -> str | None:
    """Of the words such as "priciest", which ask for another figure than the total."""
    words = [Word(each.key * (each.kind == "word"), each.start, each.end) for each in spans]
    return next((e[1] for n in range(len(words)) if (e := table("measures").at(words, n))), None)


def _answers(intent: str, measure: str | None) -> bool:
    is_ranked = intent.startswith("by_") and measure in ("largest", "smallest")
    is_alike = (intent, measure) in (("list", "latest"), ("paid", "latest"), ("compare", "average"))
    return family(intent) != "history" or measure in (None, intent) or is_ranked or is_alike


def symbol(span: Span, vocabulary: Mapping[str, int]) -> str:
    if span.when:
        when = "@coming" if span.when.is_ahead else "@when"
        return "@year" if span.amount else "@every" if span.when.every else when
    if span.amount:
        return "@amount" if span.amount.currency or span.amount.value % 1 else "@number"
    if span.kind == "word":
        return (
            "@number" if span.key[:1].isdigit() else span.key if span.key in vocabulary else UNKNOWN
        )
    return f"@{span.kind}"


def message_features(
    spans: Sequence[Span], vocabulary: Mapping[str, int], after: str = ""
) -> set[str]:
    """`after` is the family of the request before."""
    symbols = [symbol(e, vocabulary) for e in spans if e.kind != "word" or e.key.isalnum()]
    features = {"", *symbols, *map(" ".join, pairwise(["^", *symbols, "$"]))}
    features.add(" ".join(symbols[:_SHORT]) + "…" * (len(symbols) > _SHORT))
    features |= {f"{each[:4]}-" for each in symbols if len(each) > 3 and each.isalpha()}
    content = [each for each in symbols if each not in word_list("small") and each != UNKNOWN]
    features |= {
        f"{a}..{b}" for gap in (1, 2) for a, b in zip(content, content[gap:], strict=False)
    }
    said = [w for e in spans if e.kind in ("topic", "account") for w in e.key.split()]
    features |= {f"={each} {before}" for each in said for before in ("", symbols[0])}
    features |= {"=income" for e in spans if e.topics and e.topics[0].category == "income"}
    features |= {f"measure {_measure(spans)}"}
    return features | {f"length {len(symbols).bit_length()}", f"after {after}"}


def span_features(
    spans: Sequence[Span], intent: str, vocabulary: Mapping[str, int]
) -> Iterator[set[str]]:
    symbols = [symbol(each, vocabulary) for each in spans]
    padded, preposition, verb = ["^", "^", *symbols, "$", "$"], "^", "^"
    for index, span in enumerate(spans):
        far, before, this, after, beyond = padded[index : index + 5]
        around = {"": "", "<": before, ">": after, "<<": far, ">>": beyond, "in": intent}
        around |= {"<2": f"{far} {before}", ">2": f"{after} {beyond}", "<>": f"{before} {after}"}
        around |= {"under": preposition, "after": verb, "family": family(intent)}
        around |= {"is": span.key if span.kind in ("topic", "account") else ""}
        around |= {"cap": str(bool(index) and span.text[:1].isupper())}
        features = {f"{this} {name} {value}" for name, value in around.items()}
        yield features | {f"{name} {around[name]}" for name in ("", "<", ">", "<2", "under")}
        preposition = this if this in _PREPOSITIONS else "." if this in ".?!" else preposition
        is_content = this.isalpha() and this not in word_list("small")
        verb = this if is_content else verb


def places(spans: Sequence[Span], vocabulary: Mapping[str, int]) -> Iterator[tuple[str, set[str]]]:
    """Common words can matter too. For each span: its role if no example has it in such a place."""
    symbols, is_object = ["^", *(symbol(each, vocabulary) for each in spans), "$"], False
    for before, word, after in zip(symbols, symbols[1:], symbols[2:], strict=False):
        if word.removesuffix("s") in UNITS:  # "Tax year" is not "which year".
            yield "odd", {f"{before} {word}"}
        elif word in time_words() or word in word_list("denials"):
            yield "odd", {f"{before} {word}", f"{word} {after}"}
        elif is_object and word.isalpha() and word not in word_list("small"):
            yield "what", {f"on {word}"}
        else:
            yield IDLE, set()
        is_object = word in ("at", "on", "in", "for") or (
            is_object and word in ("the", "my", "our")
        )


def with_history(features: set[str], this: str, roles: Sequence[str]) -> set[str]:
    """Adds the roles that the spans before have got."""
    last = roles[-1] if roles else "^"
    return features | {f"role {last}", f"{this} role {last}", *(f"{this} had {e}" for e in roles)}


def share(features: set[str]) -> float:
    """What each counts for, so that a long message is no surer than a short one."""
    return 5 / math.sqrt(len(features))


class Learned:
    def __init__(self, stored: dict[str, Any]) -> None:
        self.vocabulary: dict[str, int] = stored["vocabulary"]
        self.pairs = frozenset(stored["pairs"])
        self.digest: str = stored["digest"]
        self._places = frozenset(stored["places"])
        self._models = stored["models"]

    def intents(self, spans: Sequence[Span], after: str = "") -> list[tuple[str, float]]:
        """The likeliest of each family, with the family's probability. The likeliest first."""
        odds = self._odds("intent", message_features(telling(spans), self.vocabulary, after))
        families: dict[str, tuple[str, float]] = {}
        measure = _measure(spans)
        for intent in sorted(odds, key=lambda e: (_answers(e, measure), odds[e]), reverse=True):
            best, total = families.get(family(intent), (intent, 0))
            families[family(intent)] = best, total + odds[intent]
        return sorted(families.values(), key=lambda each: -each[1])

    def direction(self, spans: Sequence[Span]) -> str:
        """Unless the words are clear, money goes the way that it mostly has with whom they name."""
        odds = self._odds("direction", message_features(spans, self.vocabulary))
        ways = {party.net > 0 for each in spans for party in each.names("merchant")}
        if len(ways) == 1:
            odds["out" if ways.pop() else "in"] /= _UNUSUAL_WAY
        return max(odds, key=odds.__getitem__)

    def knows(self, word: Span) -> bool:
        return word.key.isalnum() and symbol(word, self.vocabulary) != UNKNOWN

    def strangers(self, spans: Sequence[Span], intent: str) -> int:
        """How many of a look-up's words no example of one has."""
        words = [each.key for each in spans if each.kind == "word" and each.key.isalpha()]
        known = self._models["look_ups"]["vocabulary"]
        return sum(each not in known for each in words) if tagger_of(intent) == "look_ups" else 0

    def roles(self, spans: Sequence[Span], intent: str) -> list[str]:
        if (name := tagger_of(intent)) is None:
            return [IDLE] * len(spans)
        vocabulary, roles = self._models[name]["vocabulary"], list[str]()
        leaves_out = any(each.key in word_list("leaves_out") for each in spans)
        for span, features in zip(spans, span_features(spans, intent, vocabulary), strict=True):
            this = symbol(span, vocabulary)
            odds = self._odds(name, with_history(features, this, roles))
            # What could narrow an answer is left out only if that is nearly certain.
            if (
                (name == "look_ups" or intent in BILL_ORDERS)
                and this[0] in "@?"
                and odds[IDLE] < _SURELY_IDLE
            ):
                odds[IDLE] = 0
            odds["not"] = odds.get("not", 0) * leaves_out
            roles.append(max(odds, key=odds.__getitem__))
        for index, (role, found) in enumerate(places(spans, self.vocabulary)):
            if family(intent) == "history" and roles[index] == IDLE and not found & self._places:
                roles[index] = role
        return roles

    def _odds(self, name: str, features: set[str]) -> dict[str, float]:
        labels, weights = self._models[name]["labels"], self._models[name]["weights"]
        scores = [0] * len(labels)
        for feature in features:
            pairs = weights.get(feature, ())
            for label, weight in zip(pairs[::2], pairs[1::2], strict=True):
                scores[label] += weight
        top = max(scores)
        powers = [math.exp((each - top) * share(features) / SCALE) for each in scores]
        return {label: each / sum(powers) for label, each in zip(labels, powers, strict=True)}


@cache
def learned() -> Learned:
    return Learned(json.loads(gzip.decompress(resource_path(LEARNED).read_bytes())))
