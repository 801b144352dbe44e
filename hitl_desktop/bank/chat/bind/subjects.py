"""What a question is about: merchants, categories, or words that the workspace does not know."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from hitl_desktop.bank.chat.known import Party
from hitl_desktop.bank.chat.lexicon import Topic, is_brand, says_its_trade, with_plurals, word_list
from hitl_desktop.bank.chat.meaning import Result
from hitl_desktop.bank.chat.reading import Reading
from hitl_desktop.bank.chat.spans import Span
from hitl_desktop.core.words import bare

_MAX_NAMES = 50
_MAX_RIVALS = 3


@dataclass(frozen=True, slots=True)
class Subject:
    said: str
    spans: tuple[Span, ...]
    merchants: tuple[Party, ...] = ()
    categories: tuple[str, ...] = ()
    """Beside merchants, the one that they are a part of."""
    is_wider: bool = False
    """The category holds more than was asked for."""
    readings: tuple[Topic, ...] = ()
    """If its first span has several meanings here, as "gas" may."""
    rivals: tuple[Party, ...] = ()
    """Busier merchants of that category whose names do not say what they sell."""

    @property
    def names(self) -> list[str]:
        """As the tools take them."""
        keys = [each.key for each in self.merchants]
        return [self.said] if len(keys) > _MAX_NAMES else keys or [*self.categories] or [self.said]

    def fits(self, *texts: str | None) -> bool:
        """Whether a bill or a standing order with these texts is meant."""
        words = f" {bare(' '.join(filter(None, texts)))} "
        signs = [sign for span in self.spans for topic in span.topics for sign in topic.signs]
        names = [party.name for span in self.spans for party in span.parties]
        phrases = [*signs, *map(bare, names), *(bare(each.text) for each in self.spans)]
        return any(_has(words, each) for each in phrases)


def subjects(reading: Reading, role: str = "what") -> list[Subject]:
    return [each for item in _items(reading, role) for each in _resolved(reading, item)]


def filters(found: list[Subject]) -> Result:
    """The arguments that pick the transactions of any of them."""
    names = list(dict.fromkeys(name for each in found for name in each.names))[:_MAX_NAMES]
    if len(found) == 1 and found[0].merchants and found[0].categories:
        return filters([replace(found[0], categories=())]) | {"category": found[0].categories[0]}
    if len(names) == 1:
        return {"category" if names[0] in found[0].categories else "merchant": names[0]}
    return {"any_of": names} if names else {}


def _items(reading: Reading, role: str) -> list[list[Span]]:
    """One thing is "coffee at Costa" or "Kim, our cleaner", and two are "coffee and Costa"."""
    joiners, items = {*word_list("joiners"), *"," * reading.uses("joiners")}, [list[Span]()]
    for each, span in reading.slots:
        is_telling = span.topics or (span.key not in word_list("small") and reading.typed([span]))
        if span.kind == "word" and span.key in joiners:
            items.append([])
        elif each == role and is_telling:
            items[-1].append(span)
    return list(filter(None, items))


def _resolved(reading: Reading, item: list[Span]) -> Iterator[Subject]:
    """A name says more than a topic, and a topic more than a word that only stands beside it."""
    named = [each for each in item if each.parties]
    topical = [each for each in item if each.topics and not each.parties]
    strange = [each for each in item if each not in (*named, *topical)]
    if apart := [each for each in strange if not _is_part_of(each, named or topical, reading)]:
        yield Subject(reading.typed(apart), tuple(item))
    elif named:
        wanted = {topic.category for each in topical for topic in each.topics}
        for span in named:
            own = [each.name for each in span.names("category")]
            merchants = () if own else tuple(span.names("merchant"))
            held = {category for each in merchants for category in each.categories}
            narrowed = sorted(wanted & held)[:1] if len(held) > 1 else []
            yield Subject(span.text, tuple(item), merchants, tuple(own or narrowed))
    else:
        read = [_of_topic(Subject(reading.typed(item), (e, *item)), reading) for e in topical]
        best = max(reversed(read), key=lambda each: bool(each.merchants))
        if len({each.categories for each in read}) > 1 and not _are_adjacent(topical, reading):
            yield Subject(best.said, tuple(item))
        else:
            is_narrowed = len(item) > 1 and bool(best.categories) and not best.merchants
            yield replace(best, is_wider=best.is_wider or is_narrowed)


def _are_adjacent(spans: list[Span], reading: Reading) -> bool:
    return not any(reading.text[a.end : b.start].strip(" -") for a, b in pairwise(spans))


def _is_part_of(word: Span, others: list[Span], reading: Reading) -> bool:
    """As "organic" is of "organic food", unlike "Lidl" in "food at Lidl" or "Lidl food"."""
    gaps = [reading.text[min(e.end, word.end) : max(e.start, word.start)] for e in others]
    is_proper = word.text[:1].isupper() or is_brand(word.key) or word.kind != "word"
    return any(not gap.strip(" -") for gap in gaps) and bool(others[0].parties or not is_proper)


def _of_topic(subject: Subject, reading: Reading) -> Subject:
    span, is_income = subject.spans[0], reading.direction == "in"
    topics = [e for e in span.topics if (e.category == "income") == is_income] or [*span.topics]
    if whole := [each.category for each in topics if each.is_whole]:
        return replace(subject, categories=tuple(whole))
    matched = {topic: found for topic in topics if (found := _merchants_of(topic, span, reading))}
    if not matched:
        category = [each.category for each in topics if each.category != "other"][:1]
        return replace(subject, categories=tuple(category), is_wider=bool(category))
    topic, merchants = next(iter(matched.items()))
    categories = (topic.category,) * all(topic.category in each.categories for each in merchants)
    readings = tuple(matched) if len(set(matched.values())) > 1 else ()
    busier = takewhile(lambda each: each not in merchants, reading.known.history.parties)
    inside = (each for each in busier if each.categories == {*categories} - {"other"})
    rivals = tuple(each for each in inside if not says_its_trade(each.words))
    subject = replace(subject, merchants=merchants, categories=categories)
    return replace(subject, readings=readings, rivals=rivals[:_MAX_RIVALS])


def _merchants_of(topic: Topic, span: Span, reading: Reading) -> tuple[Party, ...]:
    """A sign such as "shell" means little outside its category, and the word itself more."""
    parties = reading.known.history.parties
    named = [each for each in parties if _has(each.words, span.key)]
    signs = {f" {each} " for each in topic.signs}
    signed = [each for each in parties if any(sign in each.words for sign in signs)]
    inside = [each for each in dict.fromkeys(named + signed) if topic.category in each.categories]
    unsorted = [each for each in signed if "other" in (topic.category, *each.categories)]
    return tuple(inside if inside or len(span.topics) > 1 else named or unsorted)


def _has(words: str, phrase: str) -> bool:
    if not phrase or phrase[:-1] not in words:
        return False
    return any(f" {each} " in words for each in (phrase, *with_plurals(phrase.removesuffix("s"))))
