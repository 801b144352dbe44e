"""Rebuilds what the chat has learned from resources/chat/examples. It takes about two minutes.

python packaging/learn.py
"""

import gzip
import hashlib
import json
import re
import sys
from collections import Counter
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise
from pathlib import Path
from random import Random

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from hitl_desktop.bank.chat import intent  # noqa: E402
from hitl_desktop.bank.chat.known import Index, Known, merchant  # noqa: E402
from hitl_desktop.bank.chat.spans import Finder, Span, telling  # noqa: E402
from hitl_desktop.bank.chat.topics import topics  # noqa: E402
from hitl_desktop.core.words import keys_in, listed, read_table  # noqa: E402

DATA = ROOT / "resources" / "chat"
TODAY = date(2026, 6, 17)
SAMPLES = 8
LEAST_WEIGHT = 12
CHOICE = re.compile(r"\(([^()\[\]]*)\)|\[([^()\[\]]*)\]")
MARK = re.compile(r"\{(\w+)(?::(\w+))?\}|<([^<>]*):(\w+)>")
# What a message comes after, in proportion. Most parts of a request build on one.
AFTER = {
    None: ("", "", "", "", "history", "transfer"),
    **dict.fromkeys(intent.PARTS, ("history", "history", "history", "history", "")),
    **dict.fromkeys(("transfer_part", "again"), ("transfer", "transfer", "")),
}
FILLERS = read_table("chat/fillers.toml")
KNOWN = Known(
    ("Checking", "Savings"),
    tuple(listed(FILLERS["payees"])),
    history=Index(merchant(e.lower(), e, ["other"]) for e in listed(FILLERS["merchants"])),
)


@dataclass(frozen=True)
class Example:
    label: str
    direction: str
    spans: list[Span]
    roles: list[str]
    after: str


def digest():
    """Of all that is learned from, so that a test can tell when the weights are out of date."""
    files = sorted([*DATA.glob("*.toml"), *DATA.glob("examples/*.txt")])
    texts = (
        each.read_text(encoding="utf-8") for each in files if each.stem not in ("replies", "chains")
    )
    return hashlib.sha256("".join(texts).encode()).hexdigest()


def templates():
    for path in sorted(DATA.glob("examples/*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("== "):
                label, _, direction = line[3:].partition(" ")
            elif line.strip() and not line.startswith("#"):
                yield label, direction, line


def chosen(template, random):
    def pick(match):
        is_left_out = match[2] is not None and random.random() < 0.45
        return "" if is_left_out else random.choice((match[1] or match[2] or "").split("|"))

    while CHOICE.search(template):
        template = CHOICE.sub(pick, template)
    return " ".join(template.split())


def filled(template, random, fillers, role=None):
    """The text in pieces, each with its role."""
    end = 0
    for mark in MARK.finditer(template):
        yield template[end : mark.start()], role or intent.IDLE
        end = mark.end()
        if mark[3]:
            yield mark[3], mark[4]
            continue
        slot = FILLERS["slots"][mark[1]]
        filler = chosen(random.choice(fillers[mark[1]]), random)
        yield from filled(filler, random, fillers, mark[2] or role or slot.get("role"))
    yield template[end:], role or intent.IDLE


def idle_words(lines):
    """How many examples have each word outside their slots."""
    texts = (MARK.sub(" ", line).replace("|", " ") for line in lines)
    keys = (set(keys_in(re.sub(r"[()\[\]]", " ", each))) for each in texts)
    return Counter(key for each in keys for key in each)


def idle_pairs():
    texts = (chosen(line, Random(n)) for *_, line in templates() for n in range(SAMPLES))
    pairs = (pair for text in texts for pair in pairwise(["^", *keys_in(MARK.sub(" @ ", text))]))
    return {" ".join(pair) for pair in pairs if "@" not in pair and pair[1].isalpha()}


def examples(finder):
    lines = list(templates())
    said = sorted(" ".join(each) for each in topics().values)
    fillers = {name: listed(slot["fills"]) for name, slot in FILLERS["slots"].items()}
    # A word such as "mortgage" must also be seen where it is only what money went on.
    fillers["topic"] += said + [each for each in said if each in finder.vocabulary] * 8
    remarks = [line for label, _, line in lines if label == "remark"]
    for label, direction, line in lines:
        random = Random(line)  # So that a new line leaves the others' samples as they were.
        for number in range(SAMPLES if CHOICE.search(line) else SAMPLES // 2):
            template = chosen(line, random)
            if number == 0 and label not in ("remark", *intent.PARTS):
                both = [chosen(random.choice(remarks), random), template]
                template = f"{random.choice('.,. ')} ".join(both[:: random.choice([1, 1, -1])])
            template += random.choice(["", "", ".", "?" * (intent.tagger_of(label) != "orders")])
            pieces = list(filled(template, random, fillers))
            text = "".join(piece for piece, _ in pieces)
            spans = telling(finder.spans(text.lower() if random.random() < 0.4 else text))
            by_letter = [role for piece, role in pieces for _ in piece]
            roles = [role_of(each, by_letter) for each in spans]
            spans = with_strangers(spans, roles, finder.vocabulary, random)
            after = random.choice(AFTER.get(label, AFTER[None]))
            yield Example(label, direction, spans, roles, after)


def role_of(span, roles):
    marked = [each for each in roles[span.start : span.end] if each != intent.IDLE]
    return marked[-1] if marked else "when" if span.when else intent.IDLE


def with_strangers(spans, roles, vocabulary, random):
    """Rare words drop out as often as people bring one that no example has."""

    def is_dropped(span, role):
        count = vocabulary.get(span.key, 0)
        return span.kind == "word" and role == intent.IDLE and random.random() < 0.4 / (1 + count)

    return [
        replace(e, key="") if is_dropped(e, r) else e for e, r in zip(spans, roles, strict=True)
    ]


def fitted(features, labels, strength, weights=None):
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    counts = Counter(feature for each in features for feature in each)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(
        {f: intent.share(each) for f in each if counts[f] > 1} for each in features
    )
    model = LogisticRegression(C=strength, fit_intercept=False, max_iter=200).fit(
        matrix, labels, weights
    )
    kept = {}
    for name, column in zip(vectorizer.feature_names_, model.coef_.T, strict=True):
        whole = (column * intent.SCALE).round().astype(int).tolist()
        if pairs := [n for pair in enumerate(whole) if abs(pair[1]) >= LEAST_WEIGHT for n in pair]:
            kept[name] = pairs
    return {"labels": model.classes_.tolist(), "weights": kept}


def tagger(name, found):
    lines = (line for label, _, line in templates() if intent.tagger_of(label) == name)
    remarks = (line for label, _, line in templates() if label == "remark")
    vocabulary = idle_words([*lines, *remarks])
    features, roles = [], []
    for each in (each for each in found if intent.tagger_of(each.label) == name):
        for index, of_span in enumerate(intent.span_features(each.spans, each.label, vocabulary)):
            this = intent.symbol(each.spans[index], vocabulary)
            features.append(intent.with_history(of_span, this, each.roles[:index]))
        roles += each.roles
    return fitted(features, roles, 1) | {"vocabulary": dict(vocabulary)}


def idle_places(found, vocabulary):
    for each in (each for each in found if intent.family(each.label) == "history"):
        for role, (_, places) in zip(
            each.roles, intent.places(each.spans, vocabulary), strict=True
        ):
            yield from places if role == intent.IDLE else ()


def main():
    vocabulary, pairs = idle_words(line for *_, line in templates()), idle_pairs()
    found = list(examples(Finder(KNOWN, TODAY, vocabulary, pairs)))
    features = [intent.message_features(each.spans, vocabulary, each.after) for each in found]
    # A short message has few words to be known by, and a rare intent few examples.
    sizes = Counter(each.label for each in found)
    weights = [(1 + 2 * (len(e.spans) < 6)) * max(1, 300 / sizes[e.label]) ** 0.5 for e in found]
    directed = [(f, e.direction) for f, e in zip(features, found, strict=True) if e.direction]
    models = {
        "intent": fitted(features, [each.label for each in found], 2, weights),
        "direction": fitted(*zip(*directed, strict=True), 3),
        **{name: tagger(name, found) for name in ("look_ups", "orders")},
    }
    stored = {"digest": digest(), "vocabulary": dict(vocabulary), "models": models}
    stored |= {"pairs": sorted(pairs), "places": sorted(set(idle_places(found, vocabulary)))}
    text = json.dumps(stored, separators=(",", ":"), sort_keys=True)
    path = ROOT / "resources" / intent.LEARNED
    path.write_bytes(gzip.compress(text.encode(), mtime=0))
    print(f"Learned from {len(found):,} sentences: {path.stat().st_size:,} bytes in {path.name}")


if __name__ == "__main__":
    main()
