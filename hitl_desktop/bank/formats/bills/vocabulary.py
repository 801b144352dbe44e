"""Finds what a bill's words mean. `resources/bills/README.md` describes the phrases."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, islice

from hitl_desktop.bank.formats.bills.reading import Span
from hitl_desktop.core.paths import resource_path
from hitl_desktop.core.words import listed, read_table

_PLAIN_FORMS = dict(zip("łøđıς’‚–—−\u2011", "lodiσ',----", strict=True))  # noqa: RUF001
_SYNTAX = {
    **{"(": "(?:", ")": ")", "[": "(?:", "]": ")?", "|": "|", "*": r"[^\W\d_]{0,24}"},
    **{" ": "[ -]{0,2}", ".": r"(?:\. ?)?", "…": r"(,?(?: \S+){0,14}?) ", "ß": "(?:ß|ss)"},
    **{"\0": r"\d{1,7}(?![.,]?\d|%)", "ä": "ae?", "ö": "oe?", "ü": "ue?"},
}
_TOKEN = re.compile(r"[^\W\d_]+|\d+|\S")
_FOR_A_SHORT_TEXT = ("de", "fr", "nl", "it", "es")
_MAX_LANGUAGES = 4
_STEM_LETTERS = 6


class _Folded(dict[int, str]):
    def __missing__(self, code: int) -> str:
        lower = unicodedata.normalize("NFD", chr(code).lower())[0]
        return self.setdefault(code, _PLAIN_FORMS.get(lower, lower))


def fold(text: str, table: _Folded = _Folded()) -> str:  # noqa: B008
    """Lower case without accents, at the same length, so positions hold for the original."""
    return text.translate(table)


def languages_of(folded: str) -> tuple[str, ...]:
    """The one that knows most of its words, and then each that knows enough of the rest."""
    stems, found = _stems(folded), list[str]()
    while len(found) < _MAX_LANGUAGES:
        language, known = max(_known_stems().items(), key=lambda each: len(stems.keys() & each[1]))
        # A second language needs two words, or one long one.
        if sum(stems[each] for each in known & stems.keys()) < (10 if found else 1):
            break
        found.append(language)
        stems = {stem: size for stem, size in stems.items() if stem not in known and size > 4}
    return tuple(found)


def meanings_in(
    text: str, languages: tuple[str, ...], is_one_sentence: Callable[[Span], bool]
) -> dict[str, list[Span]]:
    """A phrase inside a longer one has no meaning of its own, unless that is a topic."""
    hits, covers, folded = list[tuple[Span, str]](), defaultdict[int, list[Span]](list), fold(text)
    topics = _tables()["common"]["topics"].split()
    languages += _FOR_A_SHORT_TEXT * (len(text) < 100)  # Too short to tell.
    for meaning, pattern in chain(*map(_patterns, {*languages, "common", "en"})):
        for match in _longest_matches(pattern, folded):
            span = Span(match.start(), match.start() + len(match[0].rstrip(" -")))
            gap = range(*match.span(match.lastindex)) if match.lastindex else range(0)
            if span.start < span.end and (not gap or is_one_sentence(span)):
                hits.append((span, meaning))
                for at in set(range(span.start, span.end)).difference(gap):
                    covers[at] += [span] * (meaning not in topics)
    found = defaultdict[str, list[Span]](list)
    for span, meaning in set(hits):
        outer = (each != span and each.end >= span.end for each in covers[span.start])
        found[meaning] += [span] * (meaning in topics or not any(outer))
    for meaning, shape in _tables()["shapes"].items():
        found[meaning] += (Span(*each.span()) for each in re.finditer(shape, text))
    return {meaning: sorted(spans) for meaning, spans in found.items()}


def _longest_matches(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """A pattern takes the first phrase that fits, which may be the beginning of another."""
    position = 0
    while first := pattern.search(text, position):
        ends = [each.end() for each in islice(_TOKEN.finditer(text, first.end()), 5)]
        longer = (pattern.fullmatch(text, first.start(), end) for end in reversed(ends))
        yield (match := next(filter(None, longer), first))
        position = max(match.end(), position + 1)


def _stems(folded: str) -> dict[str, int]:
    return {each[:_STEM_LETTERS]: len(each) for each in re.findall(r"[^\W\d_]{4,}", folded)}


@cache
def _tables() -> dict[str, dict[str, str]]:
    paths = sorted(resource_path("bills/words").glob("*.toml"))
    tables = {each.stem: read_table(f"bills/words/{each.name}") for each in paths}
    return tables | {"shapes": read_table("bills/shapes.toml")}


@cache
def _known_stems() -> dict[str, set[str]]:
    """English comes first, so that it gets the words that it shares."""
    names = ["en", *(each for each in _tables() if len(each) == 2)]
    return {name: set(_stems(fold(" ".join(_tables()[name].values())))) for name in names}


@cache
def _patterns(language: str) -> list[tuple[str, re.Pattern[str]]]:
    """A common phrase that is built of others is built anew in each language."""
    own = {key: text for key, text in _tables()["common"].items() if "<" in text}
    own |= {key: f"{text}, {own.get(key, '')}" for key, text in _tables()[language].items()}
    every = [_tables()[each] for each in {language, "common", "en"}]

    def spelled(phrase: str) -> str:
        # An optional word takes its space with it.
        phrase = re.sub(r" \[([^][]*)\](?![^ |)])", r"[ (\1)]", phrase.replace("{n}", "\0"))
        phrase = re.sub(r"^\[([^][]*)\] ", r"[(\1) ]", phrase).replace(" … ", "…")
        return "".join(map(mark, re.findall(r"<\w+>|\\?.", phrase)))

    def mark(text: str) -> str:
        if text[0] == "<":
            return any_of(",".join(sorted(each.get(text[1:-1], "") for each in every)))
        return _SYNTAX.get(text) or re.escape(fold(text[-1]))

    def any_of(phrases: str) -> str:
        return f"(?:{'|'.join(map(spelled, listed(phrases))) or '(?!)'})"

    start, end = r"(?<![^\W\d_])(?=\S)", r"(?:(?<![^\W\d_])|(?![^\W\d_]))"
    return [(key, re.compile(start + any_of(own[key]) + end)) for key in own.keys() - {"topics"}]
